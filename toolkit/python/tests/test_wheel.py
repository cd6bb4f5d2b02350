"""Run against the installed wheel: python -I -m unittest discover -s python/tests"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import unittest
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import mcp_passport

SAMPLES = Path(__file__).resolve().parents[3] / "data" / "samples"


def tide_tools():
    tools = mcp_passport.analyze(SAMPLES / "tide-tables")["versions"][0]["tool_signatures"]
    keys = ("name", "title", "description", "inputSchema", "annotations")
    return [
        {key: tool[key] for key in keys if tool.get(key)}
        for tool in tools
        if not tool["conditional"]
    ]


def reply(request, tools):
    results = {
        "initialize": {
            "protocolVersion": "2025-06-18",
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "t"},
        },
        "tools/list": {"tools": tools},
    }
    unknown = {"error": {"code": -32601, "message": "Method not found"}}
    outcome = {"result": results[request["method"]]} if request["method"] in results else unknown
    return json.dumps({"jsonrpc": "2.0", "id": request.get("id"), **outcome})


class Wheel(unittest.TestCase):
    def setUp(self):
        self.root = Path(self.enterContext(tempfile.TemporaryDirectory()))
        subprocess.run(
            [mcp_passport.binary(), "sync", "--root", self.root], check=True, capture_output=True
        )

    def test_a_snapshot_has_the_passport_that_analysis_gives(self):
        passport = mcp_passport.analyze(SAMPLES / "tide-tables")
        snapshot = mcp_passport.load_snapshot(self.root)
        hashes = [
            p["versions"][0]["toolset_contract_hash"]
            for p in (passport, snapshot.passports[passport["package_name"]])
        ]
        self.assertRegex(hashes[0], "^sha256:")
        self.assertEqual(*hashes)
        self.assertEqual(snapshot.table("tools").read_bytes()[:4], b"PAR1")

    def test_search_diff_and_check_give_the_commands_results(self):
        hits = mcp_passport.search("tide height", 1, catalog=self.root)
        self.assertEqual(
            [hit["package_name"] for hit in hits], ["@mcp-passport-samples/tide-tables"]
        )
        hits = mcp_passport.search(filters={"language": "go"}, catalog=self.root)
        self.assertEqual([hit["ecosystem"] for hit in hits], ["golang"])
        with self.assertRaisesRegex(mcp_passport.Error, "config.json"):
            mcp_passport.search("tide", catalog=self.root, semantic=True, model=self.root)
        releases = [f"sample-field-notes@1.0.{patch}" for patch in (0, 1)]
        self.assertTrue(mcp_passport.diff(*releases, catalog=self.root)["changes"])
        self.assertIn(mcp_passport.check(SAMPLES / "tide-tables")["grade"], "ABCDF")
        self.assertRaisesRegex(mcp_passport.Error, "not a source", mcp_passport.check, "echo hi")

    def test_a_repeated_toolset_is_spelled_out(self):
        for version in ("8.0.0", "9.0.0"):
            tree = shutil.copytree(SAMPLES / "tide-tables", self.root / version)
            manifest = json.loads((tree / "package.json").read_text())
            (tree / "package.json").write_text(json.dumps({**manifest, "version": version}))
            sync = [mcp_passport.binary(), "sync", "--root", self.root, "--from", tree]
            subprocess.run(sync, check=True, capture_output=True)
        passport = mcp_passport.load_snapshot(self.root).passports[manifest["name"]]
        newer, older = (release["tool_signatures"] for release in passport["versions"][:2])
        self.assertTrue(newer)
        self.assertEqual(older, newer)

    def test_bad_input_is_an_error_that_names_it(self):
        snapshot = mcp_passport.load_snapshot(self.root)
        snapshot.table("tools").write_bytes(b"torn")
        self.assertRaisesRegex(mcp_passport.Error, "tools.parquet", snapshot.table, "tools")
        self.assertRaisesRegex(
            mcp_passport.Error, "no snapshot", mcp_passport.load_snapshot, self.root / "data"
        )
        self.assertRaisesRegex(
            mcp_passport.Error, "cannot read --missing", mcp_passport.analyze, "--missing"
        )

    def test_a_started_server_gets_its_variables_and_is_identified(self):
        tools = {"TOOLS": json.dumps(tide_tools())}
        report = mcp_passport.identify_stdio(
            [sys.executable, __file__], catalog=self.root, env=tools
        )
        self.assertEqual(report.match["package_name"], "@mcp-passport-samples/tide-tables")
        self.assertTrue(report.match["layer1_exact_match"])

    def test_a_server_that_fails_has_no_count(self):
        report = mcp_passport.identify_stdio([sys.executable, "-c", "exit(3)"])
        self.assertEqual((report.connection_successful, report.tools_count), (False, None))
        self.assertTrue(report.error)

    def test_a_remote_server_gets_its_headers(self):
        tools, keys = tide_tools(), set()

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                keys.add(self.headers["X-Key"])
                request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                self.send_response(200 if "id" in request else 202)
                self.send_header("Content-Type", "application/json")
                self.end_headers()
                self.wfile.write(reply(request, tools).encode() if "id" in request else b"")

            def log_message(self, *_):
                pass

        server = self.enterContext(HTTPServer(("127.0.0.1", 0), Handler))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        self.addCleanup(server.shutdown)
        report = mcp_passport.identify_http(
            f"http://127.0.0.1:{server.server_port}/mcp", {"X-Key": "a key of mine"}
        )
        self.assertEqual((report.tools_count, keys), (len(tools), {"a key of mine"}))
        self.assertNotIn("a key of mine", json.dumps(report.to_dict()))


if __name__ == "__main__":
    for request in map(json.loads, sys.stdin):
        if "id" in request:
            print(reply(request, json.loads(os.environ["TOOLS"])), flush=True)
