//! Nothing is lost, leaked or waved through.

mod config_edits;
mod dependencies;
mod gates;
mod inputs;
mod outputs;
mod secrets;
mod switches;

use std::fs;

use serde_json::{Value, json};

use crate::live::{MOCK, Ran};
use crate::support::Scratch;

/// Runs a command line, split as a shell would.
fn run(scratch: &Scratch, line: &str) -> Ran {
    let words = shell_words::split(line).unwrap();
    let mut command = scratch.command(&Vec::from_iter(words.iter().map(String::as_str)));
    command.env("PATH", std::env::var("PATH").unwrap()).output().unwrap().into()
}

fn read(scratch: &Scratch, name: &str) -> String {
    fs::read_to_string(scratch.path(name)).unwrap()
}

/// An entry for a server that lists what `tools.json` holds.
fn mock_entry(mut variables: Value) -> Value {
    variables["ON_START"] = "TOOLS=$(cat tools.json)".into();
    json!({"command": "sh", "args": [MOCK], "env": variables})
}

fn configure(scratch: &Scratch, entry: Value) {
    scratch.write(".mcp.json", json!({"mcpServers": {"s": entry}}).to_string());
}
