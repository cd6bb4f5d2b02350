"""One loopback server for the benchmarks: a folder's files, and an MCP server over HTTP."""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

HANDSHAKE = {
    "protocolVersion": "2025-06-18",
    "capabilities": {"tools": {}},
    "serverInfo": {"name": "made-up", "version": "1.0.0"},
}


@contextmanager
def serving(folder: Path, tools: Path) -> Iterator[str]:
    """Gives the address. A GET takes a file of the folder, and a POST is told of the tools."""
    results = {"initialize": HANDSHAKE, "tools/list": {"tools": json.loads(tools.read_text())}}

    class Handler(SimpleHTTPRequestHandler):
        def __init__(self, *arguments: Any) -> None:
            super().__init__(*arguments, directory=str(folder))

        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            reply = {"jsonrpc": "2.0", "id": request.get("id")}
            if request["method"] in results:
                reply["result"] = results[request["method"]]
            else:
                reply["error"] = {"code": -32601, "message": "Method not found"}
            self.send_response(200 if "id" in request else 202)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            if "id" in request:
                self.wfile.write(json.dumps(reply).encode())

        def log_message(self, format: str, *args: Any) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()
