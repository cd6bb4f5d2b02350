//! Which package a declared dependency is. A name gets a purl only where the manifest takes it
//! from the ecosystem's registry.

use mcp_passport_model::secret::redact;
use mcp_passport_model::{Purl, Release};

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Library {
    /// Unique in a document.
    pub reference: String,
    pub name: String,
    pub purl: Option<String>,
}

/// The dependencies of the release that `purl` names, each with its requirement.
pub fn declared(purl: &Purl, release: &Release) -> Vec<(Library, String)> {
    let ecosystem = ecosystem(purl, release);
    let library = |(name, requirement): (&String, &String)| {
        let (name, requirement) = unaliased(name, requirement);
        let is_named = name.split(':').all(|part| !part.is_empty());
        let library = match ecosystem.filter(|_| is_named && is_range(requirement)) {
            Some(ecosystem) => {
                let purl = Purl::new(ecosystem, name);
                Library { reference: purl.package(), purl: Some(purl.package()), name: purl.name }
            }
            None => Library { reference: format!("{purl}#{name}"), name: name.into(), purl: None },
        };
        (library, redact(requirement).into_owned())
    };
    let mut libraries = Vec::from_iter(release.info.dependencies.iter().map(library));
    libraries.sort();
    libraries.dedup_by(|a, b| a.0 == b.0);
    libraries
}

/// A repository, an image or a script depends on packages of its language.
fn ecosystem<'a>(purl: &'a Purl, release: &Release) -> Option<&'a str> {
    if !matches!(purl.ecosystem.as_str(), "generic" | "github" | "docker") {
        return Some(&purl.ecosystem);
    }
    match release.server.language.as_deref()? {
        "javascript" | "typescript" => Some("npm"),
        "python" => Some("pypi"),
        "go" => Some("golang"),
        "rust" => Some("cargo"),
        "java" | "kotlin" => Some("maven"),
        "csharp" => Some("nuget"),
        _ => None,
    }
}

/// npm installs `npm:NAME@RANGE` under any name.
fn unaliased<'a>(name: &'a str, requirement: &'a str) -> (&'a str, &'a str) {
    match requirement.strip_prefix("npm:") {
        Some(range) if range.starts_with(['^', '~', '<', '>', '=', '*']) => (name, range),
        Some(real) => {
            real.rsplit_once('@').filter(|(name, _)| !name.is_empty()).unwrap_or((real, ""))
        }
        None => (name, requirement),
    }
}

/// Whether a requirement is a range or a tag, and not a path, an address or a workspace's package.
fn is_range(requirement: &str) -> bool {
    let is_archive = [".tgz", ".tar", ".tar.gz"].iter().any(|it| requirement.ends_with(it));
    !is_archive && !requirement.starts_with('.') && !requirement.contains([':', '/', '\\', '@'])
}
