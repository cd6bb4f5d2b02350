import argparse, os
from pathlib import PurePosixPath, Path
parser = argparse.ArgumentParser()
parser.add_argument("--port", "-p", type=int, default="80")
parser.add_argument("--read-only", action="store_true")
parser.add_argument("--cache", action=argparse.BooleanOptionalAction, default=True)
parser.add_argument("--tag", action="append")
parser.add_argument("-v", action="count", default=0)
commands = parser.add_subparsers(dest="command")
serve = commands.add_parser("serve")
serve.add_argument("roots", nargs="*")
serve.set_defaults(mode="stdio")
for words in ([], ["--port=1", "--no-cache", "--tag", "a", "--tag", "b", "-v", "-v"], ["--read-only", "serve", "x", "y"], ["serve"]):
    print(sorted(vars(parser.parse_args(words)).items()))
print(parser.parse_known_args(["--other"])[1])
os.environ.setdefault("PASSPORT_SET", "1")
print(os.getenv("PASSPORT_UNSET", "default"), "PASSPORT_UNSET" in os.environ, os.environ["PASSPORT_SET"])
path = PurePosixPath("a//b") / "c.tar.gz"
print(path, path.parent, path.stem, path.suffix, path.parts, path.with_suffix(".x"), path.relative_to("a"), os.path.normpath("/a/../../b/."), os.path.splitext(".rc"))
here = Path(__file__).resolve()
print(here.is_file(), (here.parent / "absent").exists(), here.read_text().splitlines()[0], here in list(here.parent.glob("*.py")))
