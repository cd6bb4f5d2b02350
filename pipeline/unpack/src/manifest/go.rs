//! `go.mod`. It states no version of its own.

use super::{Folder, Reading, named};

pub fn read(folder: Folder) -> Reading {
    let Some(text) = folder.text("go.mod") else { return Ok(None) };
    let mut unpacked = named("golang", folder.name());
    let mut block = "";
    for line in text.lines().filter(|line| !line.contains("// indirect")) {
        let words = line
            .split("//")
            .next()
            .unwrap_or_default()
            .split_whitespace()
            .map(|word| word.trim_matches('"'));
        match (block, &words.collect::<Vec<_>>()[..]) {
            (_, [directive, "("]) => block = directive,
            (_, [")"]) => block = "",
            ("", ["module", path]) => unpacked.name = path.to_string(),
            ("", ["require", path, version]) | ("require", [path, version]) => {
                unpacked.release.dependencies.insert(path.to_string(), version.to_string());
            }
            _ => {}
        }
    }
    Ok(Some(unpacked))
}
