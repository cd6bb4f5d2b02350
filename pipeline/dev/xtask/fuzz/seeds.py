"""Fill a corpus from the project's own test data.

usage: seeds.py CORPUS TARGET|.ENDING
"""

import hashlib
import io
import json
import subprocess
import sys
import tarfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

TRACKED = [
    Path(name) for name in subprocess.check_output(["git", "ls-files"], text=True).splitlines()
]


def tools() -> Iterator[object]:
    for path in TRACKED:
        if path.name == "recording.json":
            yield from json.loads(path.read_bytes()).get("tools", [])[:8]


def archives() -> Iterator[bytes]:
    for sample in filter(Path.is_dir, Path("data/samples").iterdir()):
        as_tar = io.BytesIO()
        as_zip = io.BytesIO()
        # Stored plain, so that a change to the bytes is a change to a manifest.
        with tarfile.open(fileobj=as_tar, mode="w") as tar, zipfile.ZipFile(as_zip, "w") as zipped:
            for path in filter(lambda path: path.parent == sample, TRACKED):
                tar.add(path, f"package/{path.name}")
                zipped.write(path, path.name)
        yield from (as_tar.getvalue(), as_zip.getvalue())


def sessions() -> Iterator[bytes]:
    hello = {
        "protocolVersion": "2025-06-18",
        "capabilities": {"tools": {}},
        "serverInfo": {"name": "s"},
    }
    for tool in list(tools())[::20]:
        unknown = {"code": -32601, "message": ""}
        outcomes: list[dict[str, object]] = [
            {"error": unknown},
            {"result": hello},
            {"result": {"tools": [tool]}},
        ]
        lines = [
            json.dumps({"jsonrpc": "2.0", "id": n, **outcome})
            for n, outcome in enumerate(outcomes, 1)
        ]
        yield ("0" + "\n".join([*lines, ""])).encode()
        for kind, body in (
            ("application/json", "%s"),
            ("text/event-stream", "id: 1\ndata: %s\n\n"),
        ):
            replies = [
                f"HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-type: {kind}\r\n\r\n{body % x}"
                for x in lines
            ]
            replies.insert(2, "HTTP/1.1 202 Accepted\r\nconnection: close\r\n\r\n")
            yield ("1" + "\0".join(replies)).encode()


def configs() -> Iterator[bytes]:
    lines = [
        "cmd /c npx -y --registry=http://localhost @acme/tides@1.2.0 --token t",
        "uvx --python 3.12 --from tides[all]==1.0 tides",
        "docker run -i --rm -e KEY -v a:b acme/tides:1@sha256:00",
        "env A=1 pnpm dlx mcp-remote https://user:word@example.org/mcp?key=1",
        "go run acme.test/tides@v1.0.0",
    ]
    for command, *args in map(str.split, lines):
        entry = {"command": command, "args": args, "env": {"KEY": "value"}, "disabled": False}
        yield (
            b"0"
            + json.dumps(
                {"mcpServers": {"a": entry, "b": {"url": args[-1], "headers": {"A": "b"}}}}
            ).encode()
        )
        yield f"1[mcp_servers.a]\ncommand = '{command}'\nargs = {args}\n".encode()
        yield f"2extensions:\n  a: &a\n    cmd: {command}\n    args: {args}\n  b: *a\n".encode()


def seeds(target: str) -> Iterator[bytes]:
    if target == "archive":
        yield from archives()
    elif target == "config":
        yield from configs()
    elif target == "protocol":
        yield from sessions()
    elif target == "schema":
        yield from (json.dumps(tool).encode() for tool in tools())
    else:
        yield from (
            path.read_bytes()
            for path in TRACKED
            if path.suffix == target and "models" not in path.parts
        )


if __name__ == "__main__":
    for seed in seeds(sys.argv[2]):
        Path(sys.argv[1], hashlib.sha256(seed).hexdigest()).write_bytes(seed)
