//! How an item was found, and what about it is not known.

use serde::{Deserialize, Serialize};

/// What a passport adds to the definition of a tool, prompt or resource.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Finding {
    /// The evidence is strong, and no gap touches the contract form.
    pub complete: bool,
    pub gaps: Vec<Gap>,
    /// The guard in words, for an item that the default configuration does not list, or lists
    /// with another definition.
    pub conditional: Option<String>,
    pub evidence: Evidence,
}

/// Something that is not known, and why.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Gap {
    /// A JSON pointer into the definition, or for a release the list in doubt, such as `/tools`.
    pub path: String,
    /// A short, stable name to count by.
    pub cause: String,
    pub reason: String,
    pub file: Option<String>,
    pub line: Option<u32>,
    /// For a text that is known in part: the text, with U+FFFD for each unknown piece.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub known_text: Option<String>,
}

impl Gap {
    pub fn new(path: &str, cause: &str, reason: impl Into<String>) -> Self {
        Self {
            path: path.to_owned(),
            cause: cause.to_owned(),
            reason: reason.into(),
            ..Self::default()
        }
    }

    /// Whether the gap is at, above or below a JSON pointer.
    pub fn overlaps(&self, pointer: &str) -> bool {
        let within = |inner: &str, outer: &str| {
            inner.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        within(pointer, &self.path) || within(&self.path, pointer)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Evidence {
    /// `evaluated`, `manifest` or `live` (strong); `unreached`, `readme` or `imported` (weak).
    pub method: String,
    pub file: Option<String>,
    pub line: Option<u32>,
}

impl Evidence {
    pub fn by(method: &str) -> Self {
        Self { method: method.to_owned(), file: None, line: None }
    }

    pub fn is_strong(&self) -> bool {
        matches!(self.method.as_str(), "evaluated" | "manifest" | "live")
    }
}

/// A record that names no evidence was written by another tool.
impl Default for Evidence {
    fn default() -> Self {
        Self::by("imported")
    }
}
