//! What each ecosystem's manifest says of its package.

pub mod cargo;
pub mod npm;
pub mod python;

mod dify;
mod go;
mod maven;
pub mod nuget;
mod xml;

use std::borrow::Cow;

use mcp_passport_model::text::{decode, excerpt};
use mcp_passport_model::{Json, Object};

use crate::{Files, Problem, Unpacked};

const MAX_MANIFEST_BYTES: usize = 4 << 20;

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

/// A folder among the files of a tree.
#[derive(Clone, Copy)]
pub struct Folder<'a> {
    pub files: &'a Files,
    /// Empty, or with a closing slash.
    pub path: &'a str,
    pub tree_name: &'a str,
}

impl<'a> Folder<'a> {
    /// For a package whose manifest gives it no name.
    fn name(self) -> &'a str {
        self.path.rsplit('/').nth(1).unwrap_or(self.tree_name)
    }

    pub fn text(self, file: &str) -> Option<Cow<'a, str>> {
        let bytes = self.files.get(&format!("{}{file}", self.path))?;
        Some(decode(bytes).unwrap_or_else(|| String::from_utf8_lossy(bytes)))
    }

    /// Relative paths, at any depth.
    fn paths(self) -> impl Iterator<Item = &'a str> {
        self.files
            .range(self.path.to_owned()..)
            .map_while(move |(path, _)| path.strip_prefix(self.path))
    }

    fn outwards(self) -> impl Iterator<Item = Self> {
        crate::split::ancestors(self.path).map(move |path| Self { path, ..self })
    }

    fn parsed<T, E: ToString>(
        self,
        file: &str,
        parse: impl FnOnce(&str) -> Result<T, E>,
    ) -> Result<Option<T>, String> {
        let Some(text) = self.text(file) else { return Ok(None) };
        if text.len() > MAX_MANIFEST_BYTES {
            return Err(format!("{file} is larger than {} MiB", MAX_MANIFEST_BYTES >> 20));
        }
        parse(&text)
            .map(Some)
            .map_err(|error| format!("{file} cannot be read: {}", excerpt(&error.to_string(), 120)))
    }

    fn toml(self, file: &str) -> Result<Option<Json>, String> {
        self.parsed(file, |text| toml::from_str(text).map_err(|error| error.message().to_owned()))
    }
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
    ecosystem_of(path).is_some()
}

/// The packages whose manifests lie in a folder.
pub fn all_in(folder: Folder) -> Vec<Unpacked> {
    if let Some(plugin) = dify::read(folder) {
        return vec![plugin];
    }
    let read = |(ecosystem, reader): (&str, Reader)| {
        reader(folder).unwrap_or_else(|reason| {
            Some(Unpacked {
                problem: Some(Problem::failed(reason)),
                ..named(ecosystem, folder.name())
            })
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

/// A dependency as Cargo, Poetry or uv declare it: its range or, if it is not from the public
/// registry, where it is from.
fn requirement(declared: &Json) -> String {
    let declared = declared.get(0).unwrap_or(declared);
    let places = [
        ("path", "file:"),
        ("git", "git:"),
        ("url", "url:"),
        ("registry", "registry:"),
        ("registry-index", "registry:"),
        ("index", "registry:"),
        ("source", "registry:"),
    ];
    let place = |(key, scheme): (&str, &str)| {
        let place = string(&declared[key]).filter(|it| !it.eq_ignore_ascii_case("pypi"))?;
        Some(format!("{scheme}{place}"))
    };
    let in_workspace = || (declared["workspace"] == true).then(|| "workspace:".to_owned());
    let elsewhere = places.into_iter().find_map(place).or_else(in_workspace);
    elsewhere.or_else(|| string_or(declared, "version")).unwrap_or_default()
}

/// A list of strings, or one string of them with commas between.
fn strings(value: &Json) -> Vec<String> {
    match value {
        Json::String(text) => text.split(',').filter_map(|word| string(&word.into())).collect(),
        value => value.as_array().into_iter().flatten().filter_map(string).collect(),
    }
}

fn entries(value: &Json) -> impl Iterator<Item = (&String, &Json)> {
    value.as_object().map(Object::iter).into_iter().flatten()
}

/// The name in `Name <address> (site)`.
fn person(value: &Json) -> Option<String> {
    let name = string_or(value, "name")?;
    string(&name.split(['<', '(']).next()?.trim().trim_matches('"').into())
        .filter(|name| !name.contains('@'))
}

/// The first string literal that a script assigns to `key`.
fn assigned_literal(source: &str, key: &str) -> Option<String> {
    source.match_indices(key).find_map(|(at, _)| {
        let continues_a_name =
            source[..at].ends_with(|c: char| c.is_alphanumeric() || c == '_' || c == '.');
        let rest = source[at + key.len()..].trim_start_matches(": str").trim_start_matches(' ');
        let rest = rest.strip_prefix('=').unwrap_or(rest).trim_start_matches(' ');
        let quote = rest.chars().next().filter(|quote| matches!(quote, '"' | '\''))?;
        let (literal, _) = rest[1..].split_once(quote)?;
        let is_plain = !continues_a_name
            && rest.len() < source.len() - at - key.len()
            && !literal.contains(['$', '\n']);
        string(&literal.into()).filter(|_| is_plain)
    })
}
