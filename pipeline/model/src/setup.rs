//! What a user must know to install and start a release.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// Whether the server starts with the libraries that an installer would choose today.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct FreshInstall {
    pub starts: Starts,
    /// Why it does not, or why that is not known.
    pub cause: Option<String>,
    /// Further requirements with which it starts, as its ecosystem writes them.
    pub constraints: Vec<String>,
}

impl FreshInstall {
    /// In words, for a release that is known not to start as it is installed.
    pub fn warning(&self) -> Option<String> {
        let cause = self.cause.as_ref().filter(|_| self.starts == Starts::No)?;
        let remedy = match self.constraints.join(" and ") {
            constraints if constraints.is_empty() => constraints,
            constraints => format!("; it starts with {constraints}"),
        };
        Some(format!("a fresh install does not start: {cause}{remedy}"))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Starts {
    Yes,
    No,
    #[default]
    Unknown,
}

/// What makes the server speak another transport than its default one.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct TransportSwitch {
    pub transport: String,
    /// The `bin` or console script name, where another than the launch's is meant.
    pub command: Option<String>,
    /// All of the arguments, and the variables beyond the required ones. One that the user must
    /// supply holds its own name in angle brackets.
    pub args: Vec<String>,
    pub env: BTreeMap<String, String>,
}

/// A variable that a file of the package names. That is its author's word, not a finding.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct StatedVariable {
    pub name: String,
    /// The file that states it, such as `server.json` or `.env.example`.
    pub source: String,
    pub description: Option<String>,
    pub required: bool,
    pub secret: bool,
}
