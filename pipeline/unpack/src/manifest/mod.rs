//! What each ecosystem's manifest says of its package.

pub mod cargo;
pub mod npm;
pub mod python;

mod dify;
mod go;
mod maven;
pub mod nuget;

use std::cell::RefCell;
use std::ops::Deref;

use mcp_passport_manifest::{self as manifest, entries};
use mcp_passport_model::Json;
use mcp_passport_model::text::excerpt;

use crate::{Files, Problem, Unpacked};

/// The package that a folder's manifest describes, if it has one, or why the manifest cannot be
/// read.
pub type Reader = fn(Folder) -> Reading;
type Reading = Result<Option<Unpacked>, String>;

const READERS: [(&str, Reader); 6] = [
    ("npm", npm::read),
    ("pypi", python::source),
    ("cargo", cargo::read),
    ("golang", go::read),
    ("maven", maven::read),
    ("nuget", nuget::read),
];

/// The files in which packages are looked for.
pub struct Tree<'a> {
    files: &'a Files,
    name: &'a str,
    npm: RefCell<manifest::npm::Reader>,
}

impl<'a> Tree<'a> {
    pub fn new(files: &'a Files, name: &'a str) -> Self {
        Self { files, name, npm: RefCell::default() }
    }

    /// `path` is empty, or has a closing slash.
    pub fn folder(&'a self, path: &'a str) -> Folder<'a> {
        Folder { plain: manifest::Folder { files: self.files, path }, tree: self }
    }
}

#[derive(Clone, Copy)]
pub struct Folder<'a> {
    plain: manifest::Folder<'a>,
    tree: &'a Tree<'a>,
}

impl<'a> Deref for Folder<'a> {
    type Target = manifest::Folder<'a>;

    fn deref(&self) -> &Self::Target {
        &self.plain
    }
}

impl<'a> Folder<'a> {
    /// For a package whose manifest gives it no name.
    fn name(self) -> &'a str {
        self.path.rsplit('/').nth(1).unwrap_or(self.tree.name)
    }
}

/// The problem of a manifest that cannot be read. A parser's message may quote it.
pub fn unreadable(reason: &str) -> Problem {
    Problem::failed(excerpt(reason, 160))
}

pub fn ecosystem_of(path: &str) -> Option<&'static str> {
    Some(match path.rsplit('/').next()? {
        "package.json" | "deno.json" => "npm",
        "pyproject.toml" | "setup.py" | "setup.cfg" => "pypi",
        "Cargo.toml" => "cargo",
        "go.mod" => "golang",
        "pom.xml" | "build.gradle" | "build.gradle.kts" => "maven",
        name if name.ends_with(".csproj") || name.ends_with(".nuspec") => "nuget",
        "manifest.yaml"
        | "requirements.txt"
        | "settings.gradle"
        | "settings.gradle.kts"
        | "go.work" => "generic",
        name if name.ends_with(".sln") => "generic",
        _ => return None,
    })
}

pub fn is_manifest(path: &str) -> bool {
    ecosystem_of(path).is_some() || path.rsplit('/').next() == Some("Pipfile")
}

/// The packages whose manifests lie in a folder.
pub fn all_in(folder: Folder) -> Vec<Unpacked> {
    if let Some(plugin) = dify::read(folder) {
        return vec![plugin];
    }
    let read = |(ecosystem, reader): (&str, Reader)| {
        reader(folder).unwrap_or_else(|reason| {
            Some(Unpacked { problem: Some(unreadable(&reason)), ..named(ecosystem, folder.name()) })
        })
    };
    READERS.into_iter().filter_map(read).collect()
}

pub fn named(ecosystem: &str, name: &str) -> Unpacked {
    Unpacked { ecosystem: ecosystem.into(), name: name.trim().into(), ..Unpacked::default() }
}

fn string(value: &Json) -> Option<String> {
    value.as_str().map(str::trim).filter(|text| !text.is_empty()).map(str::to_owned)
}

/// A field that is a string, or an object that holds the string under `key`.
fn string_or(value: &Json, key: &str) -> Option<String> {
    string(value).or_else(|| string(&value[key]))
}

/// A list of strings, or one string of them with commas between.
fn strings(value: &Json) -> Vec<String> {
    match value {
        Json::String(text) => text.split(',').filter_map(|word| string(&word.into())).collect(),
        value => value.as_array().into_iter().flatten().filter_map(string).collect(),
    }
}

/// The name in `Name <address> (site)`.
fn person(value: &Json) -> Option<String> {
    let name = string_or(value, "name")?;
    string(&name.split(['<', '(']).next()?.trim().trim_matches('"').into())
        .filter(|name| !name.contains('@'))
}
