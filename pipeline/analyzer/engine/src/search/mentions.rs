//! Which program a package's own files tell users to start.

use std::cmp::Reverse;

use serde_json::Value as Json;

use crate::Package;
use crate::front_end::Entry;

/// Manifests for clients and hosts. All that they name is meant to be started.
const SERVER_MANIFESTS: &[&str] =
    &["server.json", "manifest.json", "fastmcp.json", "smithery.yaml", ".mcp.json", "mcp.json"];
const RUNNERS: &[&str] = &[
    "bun", "bunx", "cargo", "deno", "dotnet", "fastmcp", "go", "java", "mcp", "node", "npx",
    "pipx", "python", "python3", "ts-node", "tsx", "uv", "uvx",
];
const OUTPUT_FOLDERS: &[&str] = &["dist/", "build/", "lib/", "out/", "src/"];

/// Where a word was found, the weakest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Strength {
    StartScript,
    ReadmeCommand,
    Dockerfile,
    ReadmeConfig,
    McpScript,
    ServerManifest,
}

/// The entry points in the order in which to look for the main server: those that the manifest
/// declares before the others, and then by who names them.
pub(super) fn ranked(package: &Package, entries: &[Entry]) -> Vec<Entry> {
    let mut entries = entries.to_vec();
    let mentions = if entries.len() > 1 { mentions(package) } else { Vec::new() };
    entries.sort_by_cached_key(|entry| {
        let own = mentions.iter().filter(|(_, word)| names(word, entry));
        // A README shows how to use each of a package's commands, servers or not.
        let least = if entry.is_declared { Strength::Dockerfile } else { Strength::StartScript };
        let strongest = own.map(|(strength, _)| *strength).filter(|it| *it >= least).max();
        (!entry.is_declared, Reverse(strongest))
    });
    entries
}

/// The words of the commands that the package's own files give for starting it.
pub fn named_programs(package: &Package) -> Vec<String> {
    mentions(package).into_iter().map(|(_, word)| word).collect()
}

fn mentions(package: &Package) -> Vec<(Strength, String)> {
    let mut found = Vec::new();
    let mut add = |strength, text: &str| {
        found.extend(words(text).map(|word| (strength, word.to_owned())));
    };
    for text in SERVER_MANIFESTS.iter().filter_map(|path| package.text(path)) {
        // Sentences are descriptions.
        let values = text.split(['"', '\'']).filter(|value| !value.contains(char::is_whitespace));
        values.for_each(|value| add(Strength::ServerManifest, value));
    }
    let manifest = package.text("package.json").and_then(|text| serde_json::from_str(text).ok());
    let manifest: Json = manifest.unwrap_or_default();
    for (name, command) in manifest["scripts"].as_object().into_iter().flatten() {
        let has = |wanted: &[&str]| name.split([':', '-']).any(|word| wanted.contains(&word));
        let command = command.as_str().filter(|_| !has(&["test", "build"])).unwrap_or_default();
        if has(&["mcp", "stdio"]) {
            add(Strength::McpScript, command);
        } else if has(&["start", "serve", "server", "dev"]) {
            add(Strength::StartScript, command);
        }
    }
    let dockerfile = package.text("Dockerfile").unwrap_or_default().lines();
    for line in dockerfile.filter(|line| line.starts_with("CMD") || line.starts_with("ENTRYPOINT"))
    {
        add(Strength::Dockerfile, line);
    }
    for readme in readmes(package) {
        for (at, _) in readme.match_indices("\"command\"") {
            add(Strength::ReadmeConfig, readme[at..].split([']', '}']).next().unwrap_or_default());
        }
        for piece in readme.split(['\n', '`']) {
            let command = words(piece).skip_while(|word| !RUNNERS.contains(word)).skip(1);
            command.for_each(|word| add(Strength::ReadmeCommand, word));
        }
    }
    found
}

/// A wheel keeps its README in its metadata.
fn readmes(package: &Package) -> impl Iterator<Item = &str> {
    let is_readme = |path: &&String| {
        path.ends_with(".dist-info/METADATA")
            || !path.contains('/') && path.to_ascii_lowercase().starts_with("readme")
    };
    package.files.keys().filter(is_readme).filter_map(|path| package.text(path))
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| !c.is_alphanumeric() && !"._-/\\".contains(c));
    words.map(|word| word.trim_end_matches(['.', '/'])).filter(|word| !word.is_empty())
}

/// Whether a word is an entry point's command, a path to its file or to what that is compiled to,
/// or its module.
fn names(word: &str, entry: &Entry) -> bool {
    let path = word.replace('\\', "/");
    let last = path.rsplit('/').next().unwrap_or_default();
    if entry.command.as_deref() == Some(last) {
        return true;
    }
    let Some((stem, extension)) = entry.file.rsplit_once('.') else { return false };
    let stem = OUTPUT_FOLDERS.iter().find_map(|folder| stem.strip_prefix(folder)).unwrap_or(stem);
    let is_file = path.rsplit_once('.').is_some_and(|(named, ending)| {
        let is_compiled = extension.ends_with("ts") && ending.ends_with("js");
        let is_same = named == stem || named.ends_with(&format!("/{stem}"));
        is_same && (ending == extension || is_compiled)
    });
    let module = stem.trim_end_matches("/__main__").replace('/', ".");
    is_file || extension == "py" && stem.contains('/') && word.trim_start_matches("src.") == module
}
