//! Package URLs. Reading also takes the spellings that people and mcp-fingerprints use, such as a
//! bare `@scope`.

use std::fmt;
use std::str::FromStr;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

const ENCODED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');

/// The purl types that a passport may have. Where names collide, the earliest keeps the bare name.
pub const ECOSYSTEMS: [&str; 9] =
    ["npm", "pypi", "cargo", "golang", "maven", "nuget", "docker", "github", "generic"];

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Purl {
    /// The purl type.
    pub ecosystem: String,
    /// As the ecosystem's own tools write it: `@scope/name`, `group:artifact`, a module path.
    pub name: String,
    pub version: Option<String>,
}

impl Purl {
    /// Folds the spellings of a name that the ecosystem treats as one.
    pub fn new(ecosystem: &str, name: &str) -> Self {
        let ecosystem = match ecosystem.to_ascii_lowercase() {
            alias if alias == "go" => "golang".to_owned(),
            ecosystem => ecosystem,
        };
        let name = match ecosystem.as_str() {
            "pypi" => {
                let words = name.split(['-', '_', '.']).filter(|word| !word.is_empty());
                words.collect::<Vec<_>>().join("-").to_lowercase()
            }
            "github" => name.to_lowercase(),
            "maven" => name.replacen('/', ":", usize::from(!name.contains(':'))),
            _ => name.to_owned(),
        };
        Self { ecosystem, name, version: None }
    }

    pub fn at(&self, version: &str) -> Self {
        Self { version: Some(version.to_owned()), ..self.clone() }
    }

    /// The text without the version.
    pub fn package(&self) -> String {
        let separator = if self.ecosystem == "maven" { ':' } else { '/' };
        let segments = self
            .name
            .split(separator)
            .map(|segment| utf8_percent_encode(segment, ENCODED).to_string());
        format!("pkg:{}/{}", self.ecosystem, segments.collect::<Vec<_>>().join("/"))
    }

    /// Given the text that names a package, the one that it is published with: for a folder, its
    /// repository.
    pub fn published_with(package: &str) -> &str {
        let folder =
            package.match_indices('/').nth(2).filter(|_| package.starts_with("pkg:github/"));
        folder.map_or(package, |(at, _)| &package[..at])
    }

    /// The text that names a release, given the text that names its package.
    pub fn release_id(package: &str, version: &str) -> String {
        format!("{package}@{}", utf8_percent_encode(version, ENCODED))
    }
}

impl fmt::Display for Purl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.version {
            Some(version) => f.write_str(&Self::release_id(&self.package(), version)),
            None => f.write_str(&self.package()),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InvalidPurl(String);

impl fmt::Display for InvalidPurl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for InvalidPurl {}

impl FromStr for Purl {
    type Err = InvalidPurl;

    /// Qualifiers and a subpath are dropped.
    fn from_str(text: &str) -> Result<Self, InvalidPurl> {
        let invalid = |why: &str| InvalidPurl(format!("{text:?} is not a package URL: {why}"));
        let decode = |part| {
            percent_decode_str(part).decode_utf8().map_err(|_| invalid("an escape is not UTF-8"))
        };
        let rest = text
            .trim()
            .strip_prefix("pkg:")
            .ok_or_else(|| invalid("it does not start with \"pkg:\""))?;
        let rest = rest.split(['?', '#']).next().unwrap_or_default().trim_matches('/');
        let (ecosystem, rest) =
            rest.split_once('/').ok_or_else(|| invalid("it has no name after the type"))?;
        let (name, version) = match rest.rsplit_once('@') {
            Some((name, version)) if !name.is_empty() => {
                (name, Some(decode(version)?.into_owned()))
            }
            _ => (rest, None),
        };
        let purl = Self { version, ..Self::new(ecosystem, &decode(name)?) };
        if !ECOSYSTEMS.contains(&purl.ecosystem.as_str()) {
            Err(invalid(&format!("its type is not one of {}", ECOSYSTEMS.join(", "))))
        } else if purl.name.split('/').any(|segment| matches!(segment.trim(), "" | "." | "..")) {
            Err(invalid("a part of its name is empty or only dots"))
        } else if purl
            .name
            .chars()
            .chain(purl.version.iter().flat_map(|version| version.chars()))
            .any(char::is_control)
        {
            Err(invalid("it holds a control character"))
        } else if purl.version.as_deref() == Some("") {
            Err(invalid("its version is empty"))
        } else {
            Ok(purl)
        }
    }
}
