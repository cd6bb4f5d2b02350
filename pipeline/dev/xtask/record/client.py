"""Starts a real server with a scratch HOME, and asks it for its lists."""

import contextlib
import json
import os
import queue
import signal
import subprocess
import threading
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Json = dict[str, Any]

PROTOCOL_VERSION = "2025-11-25"
REPLY_SECONDS = 120
MAX_PAGES = 1000
METHOD_NOT_FOUND = -32601
LISTS = {
    "tools": "tools/list",
    "prompts": "prompts/list",
    "resources": "resources/list",
    "resourceTemplates": "resources/templates/list",
}


class RecordingError(Exception):
    pass


@dataclass
class Installed:
    command: list[str]
    ran_with: dict[str, str]
    license: str | None = None


@dataclass
class Launch:
    args: list[str] = field(default_factory=list)
    env: dict[str, str] = field(default_factory=dict)
    offline: bool = False
    protocol_version: str = PROTOCOL_VERSION


def run(command: list[str], folder: Path) -> str:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise RecordingError(f"{' '.join(command)} failed:\n{done.stderr[-2000:]}")
    return done.stdout


def choose_command(names: list[str], package: str, wanted: str | None) -> str:
    if len(names) == 1 and wanted is None:
        return names[0]
    name = wanted or package.split("/")[-1]
    if name not in names:
        raise RecordingError(f"{package} has the commands {names}: name one with --command")
    return name


class Connection:
    """JSON-RPC with a child process, one message a line."""

    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        self.process = process
        self.last_id = 0
        self.messages: queue.Queue[Json | None] = queue.Queue()
        threading.Thread(target=self.read, daemon=True).start()

    def read(self) -> None:
        for line in self.process.stdout or ():
            # Many servers print banners to stdout as well.
            with contextlib.suppress(ValueError):
                if isinstance(message := json.loads(line), dict):
                    self.messages.put(message)
        self.messages.put(None)

    def send(self, message: Json) -> None:
        assert self.process.stdin is not None
        # A server that has exited is reported when its answer is due.
        with contextlib.suppress(BrokenPipeError):
            self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
            self.process.stdin.flush()

    def request(self, method: str, params: Json) -> Json | None:
        """The result, or None when the server does not offer the method."""
        self.last_id += 1
        self.send({"id": self.last_id, "method": method, "params": params})
        while True:
            try:
                message = self.messages.get(timeout=REPLY_SECONDS)
            except queue.Empty:
                raise RecordingError(f"no answer to {method} in {REPLY_SECONDS} s") from None
            if message is None:
                raise RecordingError(f"the server exited before it answered {method}")
            if "method" in message:
                if "id" in message:
                    refusal = {"code": METHOD_NOT_FOUND, "message": "Method not found"}
                    self.send({"id": message["id"], "error": refusal})
            elif message.get("id") == self.last_id:
                if "result" in message:
                    return dict(message["result"])
                if message.get("error", {}).get("code") == METHOD_NOT_FOUND:
                    return None
                raise RecordingError(f"{method} failed: {message.get('error')}")

    def every_page(self, kind: str) -> list[Json]:
        items: list[Json] = []
        params: Json = {}
        for _ in range(MAX_PAGES):
            page = self.request(LISTS[kind], params) or {}
            items += page.get(kind, [])
            if not page.get("nextCursor"):
                return items
            params = {"cursor": page["nextCursor"]}
        raise RecordingError(f"{LISTS[kind]} has more than {MAX_PAGES} pages")


def read_lists(connection: Connection, protocol_version: str) -> Json:
    client = {"name": "mcp-passport-recorder", "version": "1"}
    hello = {"protocolVersion": protocol_version, "capabilities": {}, "clientInfo": client}
    greeting = connection.request("initialize", hello)
    if greeting is None:
        raise RecordingError("the server does not offer initialize")
    connection.send({"method": "notifications/initialized"})
    recording = {key: greeting.get(key) for key in ("serverInfo", "instructions")}
    for kind, method in LISTS.items():
        offered = kind == "tools" or method.split("/")[0] in greeting.get("capabilities", {})
        recording[kind] = connection.every_page(kind) if offered else []
    return recording


def record(installed: Installed, launch: Launch, scratch: Path) -> Json:
    home = scratch / "home"
    empty = scratch / "dir"
    log = scratch / "stderr"
    home.mkdir()
    empty.mkdir()
    env = {"PATH": os.environ["PATH"], "HOME": str(home), "LANG": "C.UTF-8"}
    env |= {name: value.replace("<dir>", str(empty)) for name, value in launch.env.items()}
    command = installed.command + [arg.replace("<dir>", str(empty)) for arg in launch.args]
    if launch.offline:
        command = ["unshare", "-n" if os.geteuid() == 0 else "-rn", *command]
    with log.open("wb") as stderr:
        process = subprocess.Popen(
            command,
            cwd=home,
            env=env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=stderr,
            start_new_session=True,
        )
    try:
        return {
            "ran_with": installed.ran_with,
            **read_lists(Connection(process), launch.protocol_version),
        }
    except RecordingError as error:
        raise RecordingError(f"{error}\n{log.read_text(errors='replace')[-2000:]}") from None
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
