"""Run the commands that the manual and the help show, in a folder with the files that they name.

usage: commands.py MCP_PASSPORT MOCK_REGISTRY, with a Python that has the sample's dependencies
"""

import functools
import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import threading
import zipfile
from collections.abc import Iterator
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

ROOT = Path(__file__).resolve().parents[4]
SAMPLES = ROOT / "data" / "samples"
# Addresses and packages that the manual makes up, and what stands in for each on loopback.
STAND_INS = {
    "%40acme/server": "server-0-mcp",
    "acme-server": "server-1-mcp",
    "https://example.org": "$SITE",
    "--osv": "--osv --endpoint osv=$SITE/osv-mirror",
}
# These need a terminal, a host or a model. A unit test parses them.
NOT_RUN = re.compile(
    r"npx|example\.com|localhost:|\$i\b|merge shard-|--github |--queues |--cache|--semantic"
    r"|mcp-passport (hub|interactive|browse)\b"
)
KIT_SERVER = """
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
const server = new McpServer({ name: "NAME", version: "1.0.0" });
server.tool("NAME-status", "Says whether it runs.", () => ({ content: [] }));
await server.connect(new StdioServerTransport());
"""


def shown_commands(binary: Path) -> Iterator[tuple[str, list[str]]]:
    def commands(text: str) -> list[str]:
        return re.findall(r"^[ $]*(mcp-passport .*)", text, re.MULTILINE)

    for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]:
        yield (
            page.name,
            commands(
                "".join(re.findall(r"```(?:sh|console)\n(.*?)```", page.read_text(), re.DOTALL))
            ),
        )
    for name in re.findall(
        r"^  ([a-z][a-z-]+) ", subprocess.check_output([binary, "--help"], text=True), re.MULTILINE
    ):
        if name not in ("help", binary.name):
            yield (
                f"{name} --help",
                commands(subprocess.check_output([binary, name, "--help"], text=True)),
            )


def furnish_advisories() -> None:
    record = {"id": "EXAMPLE-1", "modified": "2026-01-01T00:00:00Z", "affected": []}
    for folder in ("osv", "osv-mirror/npm"):
        os.makedirs(folder)
    Path("osv/EXAMPLE-1.json").write_text(json.dumps(record))
    with zipfile.ZipFile("all.zip", "w") as dump:
        dump.write("osv/EXAMPLE-1.json", "EXAMPLE-1.json")
    shutil.copy("all.zip", "osv-mirror/npm")
    Path("osv-mirror/ecosystems.txt").write_text("npm\n")


def furnish_kit() -> None:
    """A package with two servers."""
    os.mkdir("kit")
    commands = {name: f"{name}.js" for name in ("kit", "kit-admin")}
    needs = {"@modelcontextprotocol/sdk": "1.20.0"}
    manifest = dict(name="kit", version="1.0.0", type="module", bin=commands, dependencies=needs)
    Path("kit/package.json").write_text(json.dumps(manifest))
    for name, file in commands.items():
        Path("kit", file).write_text(KIT_SERVER.replace("NAME", name))


def furnish_history() -> None:
    git = ["git", "-c", "user.name=CI", "-c", "user.email=ci@example.org"]
    subprocess.run([*git, "init", "--quiet"], check=True)
    subprocess.run([*git, "commit", "--quiet", "--allow-empty", "--message=Start"], check=True)
    subprocess.run([*git, "update-ref", "refs/remotes/origin/main", "HEAD"], check=True)


def furnish(binary: Path) -> None:
    def run(*arguments: str) -> str:
        return subprocess.check_output([binary, *arguments], text=True, stderr=subprocess.DEVNULL)

    shutil.copytree(SAMPLES, "data/samples")
    shutil.copy(SAMPLES / "sample_unit_converter.py", "server.py")
    for folder in ("archives", "data/fingerprints", ".cursor", ".claude/skills/tides"):
        os.makedirs(folder)
    furnish_advisories()
    furnish_kit()
    furnish_history()
    Path(".claude/skills/tides/SKILL.md").write_text(
        "---\nname: tides\ndescription: Reads tide tables\n---\n"
    )
    with tarfile.open("server.tgz", "w:gz") as archive:
        archive.add(SAMPLES / "tide-tables", "package")
    for copy in ("archives", "mailer-1.0.15.tgz", "mailer-1.0.16.tgz"):
        shutil.copy("server.tgz", copy)
    run("sync", "--from", "data/samples", "kit")
    run("dump", "--output", "tools.json", "--", sys.executable, "server.py")
    Path("data/fingerprints/server.json").write_text(run("analyze", "server.py", "--json"))
    config = {"mcpServers": {"units": {"command": "python", "args": ["server.py"]}}}
    Path(".cursor/mcp.json").write_text(json.dumps(config))
    shutil.copytree("snapshots/latest", "previous")


class Files(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


def main() -> None:
    binary, mock = (Path(argument).resolve() for argument in sys.argv[1:])
    faults = ran = passed_over = 0
    with (
        tempfile.TemporaryDirectory() as scratch,
        subprocess.Popen(
            [mock, "10", "1"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        ) as registry,
    ):
        furnished = Path(scratch, "furnished")
        folder = Path(scratch, "page")
        site = HTTPServer(("127.0.0.1", 0), functools.partial(Files, directory=str(furnished)))
        threading.Thread(target=site.serve_forever, daemon=True).start()
        assert registry.stdout
        endpoints = dict(pair.split("=", 1) for pair in registry.stdout.readline().split())
        config = Path(scratch, "mcp-passport.toml")
        config.write_text(
            "[endpoints]\n" + "".join(f'"{name}" = "{url}"\n' for name, url in endpoints.items())
        )
        path = os.pathsep.join([str(binary.parent), str(Path(sys.executable).parent), os.defpath])
        os.environ.clear()
        os.environ.update(PATH=path, HOME=str(folder), SITE=f"http://127.0.0.1:{site.server_port}")
        os.environ.update(MCP_PASSPORT_CONFIG=str(config), MCP_PASSPORT_ONLY_ENDPOINTS="1")
        folder.mkdir()
        os.chdir(folder)
        furnish(binary)
        os.chdir(scratch)
        folder.rename(furnished)

        for place, commands in shown_commands(binary):
            shutil.copytree(furnished, folder, symlinks=True)
            for command in commands:
                if NOT_RUN.search(command):
                    passed_over += 1
                    continue
                for made_up, stand_in in STAND_INS.items():
                    command = command.replace(made_up, stand_in)
                done = subprocess.run(
                    ["bash", "-c", command], cwd=folder, input="", capture_output=True, text=True
                )
                ran += 1
                if done.returncode:
                    faults += 1
                    print(
                        f"{place}: {command}\nexits {done.returncode}: "
                        f"{(done.stdout + done.stderr)[-400:]}"
                    )
            shutil.rmtree(folder)
    print(f"{ran} commands run, {passed_over} passed over")
    sys.exit(1 if faults or not ran else 0)


if __name__ == "__main__":
    main()
