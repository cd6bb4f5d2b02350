//! What `sync` and `merge` must never lose, mistake or give away.

mod files;
mod identity;
mod knowledge;
mod merging;
mod secrets;

use serde_json::{Value as Json, json};

use crate::support::{Scratch, tool};

fn listing(name: &str) -> Json {
    json!([tool(name, "Does it.")])
}

/// Each release as `KEY VERSION STATUS TOOLS`.
fn outline(scratch: &Scratch, root: &str) -> Vec<String> {
    let mut lines = Vec::new();
    for (key, passport) in scratch.passports(root).as_object().unwrap() {
        for release in passport["versions"].as_array().unwrap() {
            let tools = release["tool_signatures"].as_array().unwrap().iter();
            let words = [&release["version"], &release["status"]].into_iter();
            let words = words.chain(tools.map(|tool| &tool["name"]));
            let words: Vec<_> = words.map(|word| word.as_str().unwrap()).collect();
            lines.push(format!("{key} {}", words.join(" ")));
        }
    }
    lines.sort();
    lines
}

fn remove(scratch: &Scratch, name: &str) {
    let path = scratch.path(name);
    std::fs::remove_file(&path).or_else(|_| std::fs::remove_dir_all(&path)).unwrap();
}
