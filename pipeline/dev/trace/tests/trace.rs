use std::fs;
use std::process::{Command, Output};

const MANIFEST: &str = r#"{"name": "kit-mcp", "version": "1.0.0", "bin": "index.js",
    "dependencies": {"@modelcontextprotocol/sdk": "^1.20.0", "names": "1"}}"#;
const SERVER: &str = r#"const { McpServer } = require("@modelcontextprotocol/sdk/server/mcp.js");
const { StdioServerTransport } = require("@modelcontextprotocol/sdk/server/stdio.js");
if (!process.env.KIT_TOKEN) throw new Error("no token\x1b[2J");
const server = new McpServer({ name: "kit", version: "1" });
server.registerTool("greet", { description: require("names").greeting }, () => ({}));
server.connect(new StdioServerTransport());"#;

fn trace(arguments: &[&str]) -> Output {
    let scratch = tempfile::tempdir().unwrap();
    let files = [
        ("kit/package.json", MANIFEST),
        ("kit/index.js", SERVER),
        ("names/package.json", r#"{"name": "names", "version": "1.0.0", "main": "index.js"}"#),
        ("names/index.js", "exports.greeting = 'Greets';"),
    ];
    for (name, text) in files {
        let path = scratch.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    let mut tracer = Command::new(env!("CARGO_BIN_EXE_mcp-passport-trace"));
    tracer.args(arguments).current_dir(&scratch).output().unwrap()
}

#[test]
fn a_trace_shows_each_run_and_the_place_of_each_gap() {
    let text = String::from_utf8(trace(&["text", "kit"]).stdout).unwrap();
    let expected = [
        "Front end for npm",
        "entry point index.js (declared",
        "Run index.js\n  failed at index.js:3",
        "Run KIT_TOKEN=<value> index.js\n  finished",
        "listed tools (1): greet",
        "library @modelcontextprotocol/sdk 1.",
        "needs the source of names",
        "gap in /description at index.js:5",
    ];
    expected.iter().for_each(|part| assert!(text.contains(part), "{part}\n{text}"));
    assert!(!text.contains('\x1b'));
}

#[test]
fn a_dependency_at_hand_is_supplied() {
    let line: serde_json::Value =
        serde_json::from_slice(&trace(&["json", "kit", "names"]).stdout).unwrap();
    assert_eq!(line["report"]["tools"][0]["definition"]["description"], "Greets");
}

#[test]
fn a_missing_path_is_named() {
    let output = trace(&["text", "nowhere"]);
    assert!(!output.status.success());
    assert!(String::from_utf8_lossy(&output.stderr).contains("cannot read nowhere"));
}
