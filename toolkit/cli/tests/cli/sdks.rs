//! The samples, running on the real SDKs. The `live` check installs those and runs these tests.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use crate::live::{Ran, program};
use crate::support::{BINARY, SAMPLES, Scratch};

fn installed(path: &str) -> String {
    format!(
        "{}/{path}",
        std::env::var("LIVE_SERVERS").expect("LIVE_SERVERS names the folder of installed servers")
    )
}

#[test]
#[ignore = "needs Node.js, Python and the SDKs"]
fn each_sample_is_identified_from_its_source_and_one_changed_word_fails_verify() {
    let scratch = Scratch::new();
    scratch.text(&["sync", "--from", SAMPLES]);
    assert!(
        Command::new("cp")
            .arg("-R")
            .arg(SAMPLES)
            .arg(scratch.path("copy"))
            .status()
            .unwrap()
            .success()
    );
    std::os::unix::fs::symlink(installed("node_modules"), scratch.path("node_modules")).unwrap();
    // It reports the missing Node.js types, and writes the JavaScript all the same.
    Command::new(installed("node_modules/.bin/tsc"))
        .current_dir(scratch.path("copy/tide-tables"))
        .output()
        .unwrap();

    let python = installed("python-1/bin/python");
    let notes = [&python, "-Bc", "from field_notes.server import main; main()"];
    let samples: [(&str, &[&str], &str, &str, &str); 6] = [
        ("field-notes-1.0.0", &notes, "sample-field-notes", "1.0.0", "field_notes/server.py"),
        ("field-notes-1.0.1", &notes, "sample-field-notes", "1.0.1", "field_notes/server.py"),
        (
            "greenhouse/src",
            &[&python, "-Bc", "from greenhouse_mcp import main; main()"],
            "sample-greenhouse",
            "0.9.0",
            "greenhouse_mcp/server.py",
        ),
        (
            ".",
            &[&python, "sample_unit_converter.py"],
            "sample_unit_converter",
            "unversioned",
            "sample_unit_converter.py",
        ),
        (
            "shelf-keeper",
            &["node", "server.js"],
            "@mcp-passport-samples/shelf-keeper",
            "0.4.2",
            "tools.js",
        ),
        (
            "tide-tables",
            &["node", "dist/index.js"],
            "@mcp-passport-samples/tide-tables",
            "2.3.0",
            "dist/index.js",
        ),
    ];
    for (folder, command, name, version, file) in samples {
        let folder = scratch.path("copy").join(folder);
        let run = |verb: &[&str]| -> Ran {
            let mut program = program();
            program
                .current_dir(&folder)
                .env("MCP_PASSPORT_CATALOG", scratch.path("snapshots/latest"));
            program
                .args(verb)
                .args([
                    "--json",
                    "--timeout",
                    "120",
                    "--env=LIBRARY_CARD_TOKEN=dummy",
                    "--server-logs",
                    "--",
                ])
                .args(command)
                .output()
                .unwrap()
                .into()
        };
        // One of its descriptions holds the host's name, so its source cannot vouch for all of it.
        let has_gap = name == "sample-greenhouse";
        let found = &run(&["probe"]).json(0)["match"];
        let identity =
            json!([found["package_name"], found["matched_version"], found["layer1_exact_match"]]);
        assert_eq!(identity, json!([name, version, !has_gap]));
        assert_eq!(run(&["verify"]).json(if has_gap { 2 } else { 0 })["version"], version);

        let tools = run(&["tools"]).json(0);
        let description = tools["tools"][usize::from(has_gap)]["description"].as_str().unwrap();
        let opening: String = description.chars().take(14).collect();
        let source = fs::read_to_string(folder.join(file)).unwrap();
        fs::write(
            folder.join(file),
            source.replacen(&opening, &format!("Re{}", opening.to_lowercase()), 1),
        )
        .unwrap();
        let changes =
            &run(&["verify", "--package", &format!("{name}@{version}")]).json(1)["changes"];
        assert_eq!(
            (&changes[0]["path"], &changes[1]),
            (&json!("/description"), &Value::Null),
            "{name}"
        );
    }
}

#[test]
#[ignore = "needs Python and the SDKs"]
fn both_official_python_clients_can_use_serve() {
    let client = r#"
import anyio, sys
from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client
import mcp
async def use(session):
    reply = await session.call_tool("check", {"tools": []})
    print(len((await session.list_tools()).tools), '"grade": "F"' in reply.content[0].text)
async def main():
    server = StdioServerParameters(command=sys.argv[1], args=["serve"])
    if hasattr(mcp, "Client"):
        async with mcp.Client(stdio_client(server)) as client:
            await use(client)
    else:
        async with stdio_client(server) as streams, ClientSession(*streams) as session:
            await session.initialize()
            await use(session)
anyio.run(main)"#;
    for python in ["python-1/bin/python", "python-2/bin/python"] {
        let ran = Ran::from(
            Command::new(installed(python)).args(["-c", client, BINARY]).output().unwrap(),
        );
        assert_eq!(ran.stdout, "4 True\n", "{}", ran.stderr);
    }
}
