//! A Gradle script is a program, so only what it states in literals is taken.

use super::Build;
use crate::Folder;

/// What a project is published as.
pub struct Coordinates {
    pub group: Option<String>,
    pub name: Option<String>,
    pub version: Option<String>,
}

impl Build {
    /// Adds a script, a file of properties or a version catalog.
    pub fn add_script(&mut self, text: &str) {
        statements(text).for_each(|line| self.add_statement(line));
    }

    fn add_statement(&mut self, line: &str) {
        let is_used = ["implementation", "api"].iter().any(|start| line.starts_with(start));
        let words = quoted(line);
        match words[..] {
            [path] if is_used && line.contains("project(") => {
                self.used_projects.push(path.rsplit(':').next().unwrap_or(path).to_owned());
            }
            [name, second, ..] if line.contains("module") || line.contains("group") => {
                let name =
                    if name.contains(':') { name.to_owned() } else { format!("{name}:{second}") };
                let sign = if line.contains("version.ref") { "$" } else { "" };
                self.add_artifact(&name, &format!("{sign}{}", words[words.len() - 1]), is_used);
            }
            [coordinates, ..] if let Some((group, rest)) = coordinates.split_once(':') => {
                let (artifact, version) = rest.split_once(':').unwrap_or((rest, ""));
                let property = line.split_once("property(").map(|(_, name)| quoted(name));
                let property = property.and_then(|name| name.first().or(words.get(1)).copied());
                let version = property.map_or(version.to_owned(), |name| format!("${name}"));
                self.add_artifact(&format!("{group}:{artifact}"), &version, is_used);
            }
            [name, value] => self.set(name, value),
            _ if let Some((name, value)) = line.split_once('=') => {
                let name = name.split_whitespace().last().unwrap_or_default();
                self.set(name, words.last().unwrap_or(&value.trim()));
            }
            _ => {}
        }
    }
}

/// The lines that are neither comments nor for tests.
pub fn statements(script: &str) -> impl Iterator<Item = &str> {
    let is_skipped = |line: &str| ["//", "#", "test"].iter().any(|start| line.starts_with(start));
    script.lines().map(str::trim).filter(move |line| !is_skipped(line))
}

fn quoted(line: &str) -> Vec<&str> {
    line.split(['"', '\'']).skip(1).step_by(2).collect()
}

/// None if the folder has no build script.
pub fn coordinates(folder: Folder) -> Option<Coordinates> {
    let build = script(folder, "build")?;
    // `version = appVersion`, or `version = "$appVersion"`.
    let by_constant = || {
        let mut lines = build.lines();
        let line = lines.find_map(|line| line.strip_prefix("version")?.trim().strip_prefix('='))?;
        let name = line.trim().trim_matches(['"', '$', '{', '}']);
        let is_name = !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_');
        is_name.then(|| assigned_literal(&build, name).or_else(|| setting(folder, name)))?
    };
    let settings = script(folder, "settings").unwrap_or_default();
    Some(Coordinates {
        group: setting(folder, "group"),
        name: assigned_literal(&settings, "rootProject.name"),
        version: setting(folder, "version").or_else(by_constant),
    })
}

fn script(folder: Folder, name: &str) -> Option<String> {
    let mut endings = ["gradle.kts", "gradle"].iter();
    endings.find_map(|ending| folder.text(&format!("{name}.{ending}"))).map(String::from)
}

/// A setting of the project, or of one around it.
fn setting(folder: Folder, key: &str) -> Option<String> {
    // Tasks have a `group` too, which is indented and has no dot.
    let of_project = |line: &str| {
        assigned_literal(line, key).filter(|value| line.starts_with(key) || value.contains('.'))
    };
    let of_properties =
        |line: &str| Some(line.strip_prefix(key)?.trim().strip_prefix('=')?.trim().to_owned());
    folder.outwards().find_map(|outer| {
        let build = script(outer, "build").unwrap_or_default();
        let mut lines = build.lines().filter(|line| line.trim_start().starts_with(key));
        let assigned = lines.find_map(of_project);
        assigned.or_else(|| outer.text("gradle.properties")?.lines().find_map(of_properties))
    })
}

/// The first string literal that a script assigns to `key`.
fn assigned_literal(script: &str, key: &str) -> Option<String> {
    script.match_indices(key).find_map(|(at, _)| {
        let continues_a_name =
            script[..at].ends_with(|c: char| c.is_alphanumeric() || c == '_' || c == '.');
        let after =
            script[at + key.len()..].strip_prefix([' ', '=']).filter(|_| !continues_a_name)?;
        let value = after.trim_start_matches([' ', '=']);
        let quote = value.chars().next().filter(|quote| matches!(quote, '"' | '\''))?;
        let literal = value[1..].split_once(quote)?.0.trim();
        (!literal.is_empty() && !literal.contains(['$', '\n'])).then(|| literal.to_owned())
    })
}
