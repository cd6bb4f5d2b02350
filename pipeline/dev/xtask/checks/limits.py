"""Try each limit of docs/limits.md just past its bound, with CPU time and memory capped.

usage: limits.py MCP_PASSPORT
"""

import gzip
import io
import json
import os
import resource
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

MIB = 1 << 20
CPU_SECONDS = 60
MEMORY_MIB = 1024
MANIFEST = {
    "name": "kit-mcp",
    "version": "1.0.0",
    "bin": "a.js",
    "dependencies": {"@modelcontextprotocol/sdk": "1"},
}
SERVER = """
const { Server } = require("@modelcontextprotocol/sdk/server/index.js");
const { StdioServerTransport } = require("@modelcontextprotocol/sdk/server/stdio.js");
const { ListToolsRequestSchema } = require("@modelcontextprotocol/sdk/types.js");
const tool = { name: "t", inputSchema: { type: "object" } };
let tools = [tool];
%s
const server = new Server({ name: "s", version: "1" }, { capabilities: { tools: {} } });
server.setRequestHandler(ListToolsRequestSchema, () => ({ tools }));
server.connect(new StdioServerTransport());
"""
LIVE_SERVER = """
import json, sys
for request in map(json.loads, sys.stdin):
    reply = {"jsonrpc": "2.0", "id": request.get("id")}
    if request["method"] == "initialize":
        reply["result"] = {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}},
                           "serverInfo": {}}
    elif request["method"] == "tools/list":
        reply["result"] = %s
    else:
        reply["error"] = {"code": -32601, "message": "Method not found"}
    if "id" in request:
        print(json.dumps(reply), flush=True)
"""

Arguments = list[str]
# A file's contents, or the size of one that holds only spaces.
Files = Iterable[tuple[str, str | int]]


def tarball(files: Files, manifest: object = MANIFEST) -> Arguments:
    with tarfile.open("kit.tgz", "w:gz", compresslevel=1) as archive:
        for name, contents in [("package.json", json.dumps(manifest)), *files]:
            data = b" " * contents if isinstance(contents, int) else contents.encode()
            entry = tarfile.TarInfo(f"package/{name}")
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return ["analyze", "--explain", "kit.tgz"]


def zipped(files: Iterable[tuple[str, str]]) -> Arguments:
    with zipfile.ZipFile("kit.zip", "w") as archive:
        for name, contents in files:
            archive.writestr(name, contents)
    return ["analyze", "--explain", "kit.zip"]


def sparse(name: str, size: int, *command: str) -> Arguments:
    with open(name, "wb") as file:
        file.truncate(size)
    return [*command, name]


def written(name: str, text: str, *command: str) -> Arguments:
    Path(name).write_text(text)
    return [*command, name]


def declares(size: int) -> Arguments:
    entry = tarfile.TarInfo("package/a.png")
    entry.size = size
    Path("kit.tgz").write_bytes(gzip.compress(entry.tobuf()))
    return ["analyze", "kit.tgz"]


def server(start_up: str, *files: tuple[str, str | int]) -> Arguments:
    return tarball([("a.js", SERVER % start_up), *files])


def synced(arguments: Arguments) -> Arguments:
    return ["sync", "--from", arguments[-1]]


def live(result: str) -> Arguments:
    return ["tools", "--timeout", "60", "--", sys.executable, "-c", LIVE_SERVER % result]


def nested(levels: int) -> str:
    return (
        f"let s = {{}}; for (let i = 0; i < {levels}; i++) s = {{ items: s }}; "
        "tool.inputSchema.properties = { s };"
    )


def hashed(schema: object) -> Arguments:
    return written("tools.json", json.dumps([{"name": "t", "inputSchema": schema}]), "hash")


def cases() -> Iterator[tuple[str, str, Callable[[], Arguments]]]:
    """Each limit's name, the words that its refusal must have, and what makes the input."""
    yield "archive size", "larger than 512 MiB", lambda: sparse("kit.tgz", 512 * MIB + 1, "analyze")
    yield "unpacked size", "more than 1 GiB", lambda: declares(1024 * MIB + 1)
    yield (
        "entries",
        "more than 200000 entries",
        lambda: zipped((f"{n}.png", "") for n in range(200_001)),
    )
    yield "headers", "more than 32 MiB", lambda: tarball([("a" * 33 * MIB, "")])
    yield (
        "text kept",
        "more than 256 MiB",
        lambda: tarball((f"{n}.txt", 32 * MIB) for n in range(8)),
    )
    yield "one file", "larger than 64 MiB", lambda: tarball([("a.js", 64 * MIB + 1)])
    yield "path length", "longer than 1024 bytes", lambda: zipped([("a" * 1025, "")])
    yield "path depth", "100 folders", lambda: zipped([("a/" * 100 + "a", "")])
    yield "a path out", "leads out", lambda: zipped([("../a", "")])
    yield (
        "packages",
        "more than 5000 packages",
        lambda: zipped((f"{n}/package.json", "{}") for n in range(5001)),
    )
    yield "manifest", "larger than 4 MiB", lambda: tarball([], {**MANIFEST, "a": " " * 4 * MIB})
    yield "name", "quarantine", lambda: synced(tarball([], {**MANIFEST, "name": "a" * 513}))

    yield (
        "steps",
        "evaluation steps",
        lambda: server("for (let a = 0; a < 1e5; a++) for (let b = 0; b < 1e5; b++);"),
    )
    yield (
        "objects",
        "limit on",
        lambda: server("for (let a = 0; a < 16; a++) for (let b = 0; b < 1e5; b++) ({});"),
    )
    yield (
        "servers",
        "limit on servers",
        lambda: server("for (let a = 0; a < 1000; a++) new Server({}, {});"),
    )
    yield "one text", "limit on", lambda: server(f"tool.description = 'a'.repeat({32 * MIB + 1});")
    yield (
        "all text",
        "limit on",
        lambda: server(f"const t = [...'abcdefg'].map((c) => c.repeat({30 * MIB}));"),
    )
    yield "one list", "limit on", lambda: server("for (let a = [0]; ; ) a = a.concat(a);")
    yield "an array-like", "too long", lambda: server("tool.a = Array.from({ length: 20001 });")
    yield "one loop", "loop", lambda: server("for (tool.a = 0; tool.a <= 500001; tool.a++);")
    yield (
        "source parsed",
        "40 MiB",
        lambda: server("tools = require('./b.js');", ("b.js", 40 * MIB)),
    )
    yield (
        "calls",
        "nest",
        lambda: server("const f = (n) => (n ? f(n - 1) : 'a'); tool.description = f(401);"),
    )
    yield "syntax", "nest", lambda: server(f"tool.description = {'[' * 601}{']' * 601} + '';")
    yield "definition depth", "too deep", lambda: server(nested(101))
    yield (
        "definition values",
        "too large",
        lambda: server("tool.inputSchema.enum = Array(200001).fill(1);"),
    )
    yield (
        "listed items",
        "length of",
        lambda: server("tools = Array.from({length: 10001}, (_, n) => ({name: 't' + n}));"),
    )
    many = f"const description = 'a'.repeat({MIB}); tools = Array.from({{length: 33}}, (_, n) => ({{...tool, name: 't' + n, description}}));"  # noqa: E501
    yield "definitions of a release", "32 MiB", lambda: server(many)
    yield "a parser's stack", "failed", lambda: server("[" * 8 * MIB)

    subschemas: object = {"properties": {str(n): {} for n in range(20_001)}}
    yield "subschemas", '"contract_hash": null', lambda: hashed(subschemas)
    chain = {
        "$ref": "#/$defs/0",
        "$defs": {str(n): {"items": {"$ref": f"#/$defs/{n + 1}"}} for n in range(201)},
    }
    yield "references", '"contract_hash": null', lambda: hashed(chain)
    yield "a given file", "64 MiB", lambda: sparse("tools.json", 64 * MIB + 1, "hash")
    yield (
        "its nesting",
        "recursion limit",
        lambda: written("tools.json", "[" * 129 + "]" * 129, "check"),
    )
    yield (
        "a passport file",
        "256 MiB",
        lambda: [*sparse("a.json", 256 * MIB + 1)[:0], "validate", "--dir", "."],
    )

    yield "a config", "64 MiB", lambda: sparse("mcp.json", 64 * MIB + 1, "scan", "--config")
    yield (
        "YAML brackets",
        "1000 brackets",
        lambda: written("mcp.yaml", "[" * 1001, "scan", "--config"),
    )
    yield (
        "TOML nesting",
        "mcp.toml",
        lambda: written("mcp.toml", "a = " + "[" * 100_000, "scan", "--config"),
    )
    yield (
        "JSONC nesting",
        "mcp.json",
        lambda: written("mcp.json", "[" * 100_000, "scan", "--config"),
    )

    yield "one message", "32 MiB", lambda: live(f'{{"tools": [], "a": " " * {32 * MIB}}}')
    yield (
        "one list's size",
        "64 MiB",
        lambda: live(f'{{"tools": [{{"a": " " * {MIB}}}], "nextCursor": str(reply)}}'),
    )
    yield "pages", "10000 pages", lambda: live('{"tools": [], "nextCursor": str(reply)}')


def try_case(
    binary: Path, words: str, make: Callable[[], Arguments]
) -> tuple[str | None, float, int]:
    """What is wrong if anything, the CPU seconds, and the largest process's MiB."""

    def cap() -> None:
        resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))

    # A child inherits its parent's peak memory, so the input is made in a process of its own.
    if (maker := os.fork()) == 0:
        Path("arguments").write_text(json.dumps(make()))
        os._exit(0)
    os.waitpid(maker, 0)
    with open("output", "wb") as output:
        arguments, variables = json.loads(Path("arguments").read_text()), {"HOME": os.getcwd()}
        child = subprocess.Popen(
            [binary, *arguments], stdout=output, stderr=output, env=variables, preexec_fn=cap
        )
        _, status, usage = os.wait4(child.pid, 0)
    said, memory = Path("output").read_text(errors="replace"), usage.ru_maxrss >> 10
    fault = None
    if (
        os.waitstatus_to_exitcode(status) not in (0, 1, 2)
        or memory > MEMORY_MIB
        or words not in said
    ):
        fault = (
            f"expected {words!r}; the status is {status}, "
            f"and it said: {said[:300]} … {said[300:][-300:]}"
        )
    return fault, usage.ru_utime + usage.ru_stime, memory


def main() -> None:
    binary, faults = Path(sys.argv[1]).resolve(), 0
    for name, words, make in cases():
        with tempfile.TemporaryDirectory() as scratch:
            os.chdir(scratch)
            fault, seconds, memory = try_case(binary, words, make)
        print(f"{name:26}{seconds:6.2f} s{memory:6} MiB  {fault or ''}", flush=True)
        faults += fault is not None
    sys.exit(1 if faults else 0)


if __name__ == "__main__":
    main()
