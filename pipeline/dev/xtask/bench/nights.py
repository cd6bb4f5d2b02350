"""Run the scheduled build night after night against the mock registry, on a fast clock.

Each source's size and quotas are divided by one number, which leaves its nights as they are.
Slowed so much, one source's last requests hold up the end of a turn, so measure few at a time.
It needs PyYAML, jq and curl.
"""

import json
import math
import os
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from measure import option_parser
from workflow import Json, Repository, Runner, copy, write_program

ROOT = Path(__file__).resolve().parents[4]
REPOSITORY = "acme/dataset"
FEW = 8
# These have a default, or the runner's clients know them.
UNSET = "npm pypi cargo maven nuget go go-sumdb github docker docker-hub docker-auth official osv"


@dataclass(frozen=True)
class Source:
    packages: int
    releases: int
    scale: int
    # Requests a second, by endpoint, as docs/endpoints.md has them.
    rates: dict[str, float]
    # All the registry's names, where each has to be screened.
    names: int = 0


def sources(github_quota: int) -> dict[str, Source]:
    return {
        "npm": Source(40_000, 10, 400, {"npm": 20}, names=4_500_000),
        "pypi": Source(20_000, 8, 400, {"pypi": 10}, names=700_000),
        "cargo": Source(3_000, 8, 100, {"cargo": 20, "cargo-static": 20, "cargo-api": 1}),
        "maven": Source(500, 10, 50, {"maven": 2}),
        "nuget": Source(1_500, 10, 150, {"nuget": 10}),
        "go": Source(5_000, 8, 250, {"go": 10, "go-sumdb": 10}),
        "github": Source(60_000, 1, github_quota // 250, {"github": 5}),
        "docker": Source(450, 1, 5, {}),
        "official": Source(55_000, 1, 250, {}),
    }


STAND_INS = {
    "rustup": "",
    "cargo": """[ "$1" = build ] || exit 0
mkdir -p target/release
printf '#!/bin/sh\\nexec "$BINARY" "$@"\\n' >target/release/mcp-passport
chmod +x target/release/mcp-passport""",
    "sleep": 'exec /bin/sleep "$(jq -n "$1 / $SPEED")"',
    "date": 'curl -fsS "$GITHUB/rate_limit" | jq .now',
    "gh": """ask() { curl -fsS -H "Authorization: Bearer $GH_TOKEN" "$GITHUB/$1"; }
case "$1 $2" in
  "api rate_limit") ask rate_limit | jq -r "$4" ;;
  "release create")
    draft=$(mktemp -d "$RELEASES/../draft-XXXX")
    for file in "${@:4}"; do
      [ "$file" != --latest ] || break
      ask "repos/$GH_REPO/releases" >/dev/null
      cp "$file" "$draft"
    done
    earlier=$(find "$RELEASES" -mindepth 1 -maxdepth 1 | wc -l)
    mv "$draft" "$RELEASES/$(printf %04d "$earlier")_$3" ;;
  *) exit 1 ;;
esac""",
}


@dataclass
class Simulation:
    folder: Path
    binaries: Path
    speed: int
    nights: int
    has_settings: bool
    # The others have a few packages, and their real rates.
    measured: list[str]

    def __post_init__(self) -> None:
        self.github_quota = 5000 if self.has_settings else 1000
        self.sources = sources(self.github_quota)
        self.releases = self.folder / "releases"
        self.screened: dict[str, int] = {}

    def size(self, name: str) -> int:
        source = self.sources[name]
        return source.packages // source.scale if name in self.measured else FEW

    def plan(self) -> Json:
        sizes = {
            name: {
                "packages": self.size(name),
                "releases": source.releases,
                "others": 300 * self.nights if source.names and name in self.measured else 0,
            }
            for name, source in self.sources.items()
        }
        # More than these nights can get through would only take time to make.
        sizes["github"]["packages"] = min(self.size("github"), 400 * self.nights)
        return {
            "speed": self.speed,
            "github_requests": self.github_quota // self.sources["github"].scale,
            "docker_pulls": 100 // self.sources["docker"].scale,
            "releases": str(self.releases),
            "sources": sizes,
        }

    def checkout(self, runner: Runner, _: dict[str, str]) -> None:
        copy(ROOT / ".github", runner.folder / ".github")
        for folder in ("data", "snapshots", "reports"):
            (runner.folder / folder).mkdir()
        page = 'mkdir -p "$1/grade" && touch "$1/grade/index.html"'
        write_program(runner.folder / "toolkit/grader/build.sh", page)
        queries = (ROOT / "data/discovery.toml").read_text()
        backlog = f"backlog_per_run = {20000 // self.sources['npm'].scale}"
        queries = queries.replace("backlog_per_run = 20000", backlog)
        (runner.folder / "data/discovery.toml").write_text(queries)
        with (runner.folder / ".github/mcp-passport.toml").open("a") as config:
            print(f"clock_speed = {self.speed}", file=config)
            for source in (self.sources[name] for name in self.measured):
                for endpoint, rate in source.rates.items():
                    print(f"[limits.{endpoint}]\nrate = {rate / source.scale}", file=config)

    def repository(self, endpoints: dict[str, str]) -> Repository:
        for name, script in STAND_INS.items():
            write_program(self.folder / "bin" / name, script)
        variables = {f"ENDPOINT_{name.upper().replace('-', '_')}": name for name in endpoints}
        addresses = {key: endpoints[name] for key, name in variables.items()}
        known = [key for key, name in variables.items() if name in UNSET.split()]
        environment = {
            **{f"MCP_PASSPORT_{key}": addresses[key] for key in known},
            "MCP_PASSPORT_ONLY_ENDPOINTS": "1",
            "PATH": f"{self.folder / 'bin'}{os.pathsep}{os.environ['PATH']}",
            "HOME": str(self.folder),
            "BINARY": str(self.binaries / "mcp-passport"),
            "GITHUB": endpoints["github"],
            "RELEASES": str(self.releases),
            "SPEED": str(self.speed),
        }
        settings: Json = {"github": {"repository": REPOSITORY, "token": "of-the-workflow"}}
        if self.has_settings:
            settings |= {"vars": addresses, "secrets": {"CRAWL_GITHUB_TOKEN": "of-a-person"}}
        nothing = "Swatinem/rust-cache actions/attest-build-provenance actions/deploy-pages"
        actions = {
            **dict.fromkeys(nothing.split(), lambda _runner, _inputs: None),
            "actions/checkout": self.checkout,
            "actions/upload-pages-artifact": self.check_site,
        }
        workflow = ROOT / ".github/workflows/dataset.yml"
        return Repository(self.folder, workflow, environment, self.on_the_clock, actions, settings)

    def on_the_clock(self, variables: dict[str, str]) -> dict[str, str]:
        budgets = [name for name in variables if name.endswith("_SECONDS")]
        return variables | {name: str(float(variables[name]) / self.speed) for name in budgets}

    def check_site(self, runner: Runner, inputs: dict[str, str]) -> None:
        if (
            "grade/index.html"
            not in (runner.folder / inputs["path"] / "catalog/index.html").read_text()
        ):
            raise SystemExit("the catalog does not link to the grading page")

    def night(self, repository: Repository, inputs: Json) -> None:
        results = repository.run(inputs)
        if "failure" in results.values():
            for log in sorted(self.folder.glob("runners/*/log")):
                print(f"== {log.parent.name}\n{log.read_text()[-1500:]}")
            raise SystemExit(f"the workflow failed: {results}")

    def run(self, has_trial: bool) -> list[Json]:
        """Each night's coverage, from the manifest that is then the last one published."""
        self.releases.mkdir()
        serve = [str(self.binaries / "examples" / "nights"), json.dumps(self.plan())]
        with subprocess.Popen(
            serve, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        ) as mock:
            assert mock.stdin is not None and mock.stdout is not None
            endpoints = dict(pair.split("=") for pair in mock.stdout.readline().split())
            endpoints["osv"] = endpoints["github"].replace("/github", "/osv")
            repository = self.repository(endpoints)
            if has_trial:
                self.night(repository, {"trial": True})
                if any(self.releases.iterdir()) or (self.folder / "caches").exists():
                    raise SystemExit("the trial run left something behind")
            coverages = []
            for night in range(1, self.nights + 1):
                self.night(repository, {})
                print(file=mock.stdin, flush=True)
                self.screened = json.loads(mock.stdout.readline())
                published = sorted(self.releases.iterdir())
                if not published:
                    raise SystemExit("the first night published nothing")
                coverages.append(
                    json.loads((published[-1] / "manifest.json").read_text())["coverage"]
                )
                summary = (self.folder / "runners/publish-0/summary.md").read_text()
                print(f"Night {night}, with {len(published)} published:\n\n{summary}", flush=True)
            return coverages

    def nights_needed(self, name: str, coverages: list[Json]) -> str:
        """The night on which all was read, or an estimate from the pace so far."""
        source = self.sources[name]
        total = self.size(name) * source.releases
        counts = [night[name]["releases"] - night[name]["pending"] for night in coverages]
        for night, count in enumerate(counts, 1):
            if count >= total:
                return str(night)
        last = coverages[-1][name]
        if not last["pending"] and not last["search"]["waiting"]:
            return f"never: {counts[-1] / total:.0%} is found"
        return f"about {math.ceil(total * len(counts) / max(counts[-1], 1))}"


def main() -> None:
    parser = option_parser(__doc__)
    parser.add_argument("--nights", type=int, default=2)
    parser.add_argument("--speed", type=int, default=100, help="simulated seconds in one")
    parser.add_argument("--settings", action="store_true", help="set every variable and a token")
    parser.add_argument("measured", nargs="*", metavar="SOURCE", help="those at their full size")
    parser.add_argument("--trial", action="store_true", help="start with a trial run")
    parser.add_argument("--keep", type=Path, help="copy the last night's runners here")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        binaries = options.binaries.resolve()
        simulation = Simulation(
            Path(folder),
            binaries,
            options.speed,
            options.nights,
            options.settings,
            options.measured,
        )
        try:
            coverages = simulation.run(options.trial)
        finally:
            if options.keep:
                shutil.copytree(Path(folder, "runners"), options.keep, symlinks=True)
    empty = [name for name in simulation.sources if not coverages[-1][name]["packages"]]
    if empty:
        raise SystemExit(f"nothing was found in {', '.join(empty)}")
    print("| Source | Assumed size | Nights |\n|---|---|---|")
    for name in options.measured:
        source = simulation.sources[name]
        size = f"{source.packages:,} × {source.releases}"
        print(f"| `{name}` | {size} | {simulation.nights_needed(name, coverages)} |")
        if screened := simulation.screened.get(name, 0) * source.scale:
            nights = math.ceil(source.names * options.nights / screened)
            print(f"| `{name}`, screening | {source.names:,} names | about {nights} |")


if __name__ == "__main__":
    main()
