//! `scan` and `pin`, in a scratch home.

mod baselines;
mod inventory;
mod locks;
mod probes;
mod secrets;

use std::fs;

use serde_json::{Value, json};

use crate::live::{MOCK, Ran};
use crate::support::{Scratch, tool};

pub fn run(scratch: &Scratch, args: &[&str]) -> Ran {
    let patience: &[&str] = if args.contains(&"--timeout") { &[] } else { &["--timeout", "120"] };
    let mut command =
        scratch.command(&[&args[..1], &["--home", "home"], patience, &args[1..]].concat());
    fs::create_dir_all(scratch.path("home")).unwrap();
    let path = format!("{}:{}", scratch.path("bin").display(), std::env::var("PATH").unwrap());
    command.env("PATH", path).output().unwrap().into()
}

/// Puts a shell script first on the path.
pub fn program(scratch: &Scratch, name: &str, script: &str) {
    // Copied by another process: a file that this one wrote could still be open in a fork, and then
    // cannot be run.
    scratch.write("bin/source", format!("#!/bin/sh\n{script}\n"));
    let mut install = std::process::Command::new("install");
    assert!(
        install
            .args(["-m", "755", "source", name])
            .current_dir(scratch.path("bin"))
            .status()
            .unwrap()
            .success()
    );
}

/// One field of each object in a list.
fn column(list: &Value, pointer: &str) -> Value {
    list.as_array()
        .unwrap()
        .iter()
        .map(|row| row.pointer(pointer).cloned().unwrap_or_default())
        .collect()
}

fn configure(scratch: &Scratch, servers: Value) {
    scratch.write(".mcp.json", json!({"mcpServers": servers}).to_string());
}

/// A project with one server, whose tools are in a file, so that they can change while the config
/// does not.
fn project(tools: &Value) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("tools.json", tools.to_string());
    configure(
        &scratch,
        json!({"tides": {"command": "sh", "args": [MOCK], "env": {"ON_START": "TOOLS=$(cat tools.json)"}}}),
    );
    scratch
}

fn tools() -> Value {
    let properties = json!({"unit": {"type": "string", "enum": ["m"], "default": "m"}, "at": {"type": "object", "properties": {"x": {"type": "number"}}}});
    let first = json!({"name": "a", "title": "A", "description": "Gets.", "annotations": {"destructiveHint": true}, "inputSchema": {"type": "object", "properties": properties}});
    json!([first, tool("b", "Lists.")])
}
