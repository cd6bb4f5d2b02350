//! `go.mod`. It states no version of its own.

use std::collections::BTreeMap;

use super::{Folder, Reading, named};

pub fn read(folder: Folder) -> Reading {
    let Some(text) = folder.text("go.mod") else { return Ok(None) };
    let mut unpacked = named("golang", folder.name());
    let mut block = "";
    let mut replacements = Vec::new();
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
            ("", ["replace", rule @ ..]) | ("replace", rule) => replacements.push(rule.to_vec()),
            _ => {}
        }
    }
    for rule in replacements {
        replace(&rule, &mut unpacked.release.dependencies);
    }
    Ok(Some(unpacked))
}

/// Applies `OLD [VERSION] => NEW [VERSION]`. Without a version, `NEW` is a folder.
fn replace(rule: &[&str], dependencies: &mut BTreeMap<String, String>) {
    let (old, new) = match rule {
        [old, "=>", new @ ..] if dependencies.contains_key(*old) => (old, new),
        [old, version, "=>", new @ ..]
            if dependencies.get(*old).is_some_and(|it| it == version) =>
        {
            (old, new)
        }
        _ => return,
    };
    dependencies.remove(*old);
    match new {
        [module, version] => dependencies.insert(module.to_string(), version.to_string()),
        folder => dependencies.insert(old.to_string(), format!("file:{}", folder.join(" "))),
    };
}
