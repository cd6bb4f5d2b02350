//! What a team decides with: checks, advisories, the policy, the gate and the exports.

mod advisories;
mod checks;
mod effects;
mod exports;
mod policy;

use std::process::Command;

use mcp_passport_model::{PackageInfo, Passport, Purl, Release, analysis};
use serde_json::{Value as Json, json};

use crate::live::Ran;
use crate::support::{Scratch, tool};

pub fn run(scratch: &Scratch, line: &str) -> Ran {
    let words = shell_words::split(line).unwrap();
    let mut command = scratch.command(&Vec::from_iter(words.iter().map(String::as_str)));
    command.env("PATH", std::env::var("PATH").unwrap()).output().unwrap().into()
}

/// A scan of the project against the passports that `publish` wrote.
fn scan(scratch: &Scratch, more: &str) -> Ran {
    run(scratch, &format!("scan --no-auto {more}"))
}

pub fn git(scratch: &Scratch, line: &str) {
    let mut git = Command::new("git");
    git.args(["-c", "user.name=t", "-c", "user.email=t@example.com", "-c", "commit.gpgsign=false"]);
    assert!(
        git.args(line.split(' ')).current_dir(scratch.path("")).output().unwrap().status.success()
    );
}

pub fn npx(spec: &str) -> Json {
    json!({"command": "npx", "args": ["-y", spec]})
}

pub fn configure(scratch: &Scratch, servers: Json) {
    scratch.write(".mcp.json", json!({"mcpServers": servers}).to_string());
}

fn effect(kind: &str, target: impl Into<Json>) -> Json {
    json!({"kind": kind, "target": target.into(), "file": "index.js", "line": 7})
}

/// An effect whose target the caller chooses.
fn steered(kind: &str) -> Json {
    json!({"kind": kind, "parameters": ["where"]})
}

/// A release whose tools have these effects, and no others.
fn release(version: &str, tools: Json) -> Release {
    let tools = tools.as_object().unwrap();
    let at = json!({"method": "evaluated", "file": "index.js", "line": 3});
    let listed = |name: &String| json!({"definition": tool(name, "Does a thing."), "evidence": at});
    let behaviour = |(name, effects): (&String, &Json)| {
        (
            name.clone(),
            json!({"effects": effects, "effects_complete": true, "code_hash": effects.to_string()}),
        )
    };
    let report = json!({
        "outcome": "complete", "analyzer_version": 1, "startup_effects_complete": true,
        "tools": tools.keys().map(listed).collect::<Json>(),
        "behaviours": tools.iter().map(behaviour).collect::<Json>(),
    });
    let mut release =
        Release { version: version.into(), ..analysis::normalize(&report.to_string()) };
    release.info.release_date = Some("2020-01-01T00:00:00Z".into());
    release
}

fn with_lead(mut release: Release) -> Release {
    let calls = json!([{"file": "index.js", "line": 3}, {"file": "run.js", "line": 9}]);
    let lead = json!({
        "rule": "command_injection", "severity": "high", "message": "where reaches a shell",
        "calls": calls,
    });
    release.tools[0].behaviour.findings.push(serde_json::from_value(lead).unwrap());
    release
}

/// Writes an npm package's passport where commands find it.
fn publish(scratch: &Scratch, name: &str, info: Json, releases: Vec<Release>) {
    let info: PackageInfo = serde_json::from_value(info).unwrap();
    let passport = Passport::new(&Purl::new("npm", name), name.into(), info, releases);
    let file = format!("data/fingerprints/{}.json", name.replace('/', "_"));
    scratch.write(&file, json!(passport).to_string());
}

/// The names of the servers that have a finding of this check.
fn fired(report: &Json, check: &str) -> Vec<String> {
    let findings = report["findings"].as_array().unwrap().iter().filter(|it| it["check"] == check);
    let name = |it: &Json| it["server"].as_str().unwrap().split_once(':').unwrap().1.to_owned();
    let mut names = Vec::from_iter(findings.map(name));
    names.sort();
    names
}
