//! What a tool's call, or a server's start-up, can do.

use std::fmt;

use serde::{Deserialize, Serialize};

/// What a call of one tool can do. It is outside every hash of the tool's definition.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Behaviour {
    pub effects: Vec<Effect>,
    /// True only when nothing else can happen.
    pub effects_complete: bool,
    /// Why more may happen.
    pub effect_gaps: Vec<EffectGap>,
    pub findings: Vec<Lead>,
    /// Of the code that a call can reach, blind to comments, layout and file names.
    pub code_hash: Option<String>,
}

impl Behaviour {
    /// False for a live listing, another tool's record, or a release analysed without effects.
    pub fn is_analyzed(&self) -> bool {
        self.effects_complete || !self.effect_gaps.is_empty() || !self.effects.is_empty()
    }

    pub(crate) fn is_absent(&self) -> bool {
        *self == Self::default()
    }
}

/// What installing and starting a server can do, before any tool is called.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Startup {
    #[serde(rename = "startup_effects")]
    pub effects: Vec<Effect>,
    /// Why more may happen.
    #[serde(rename = "startup_effect_gaps", skip_serializing_if = "Vec::is_empty")]
    pub effect_gaps: Vec<EffectGap>,
    #[serde(rename = "startup_effects_complete")]
    pub effects_complete: bool,
    #[serde(rename = "startup_findings", skip_serializing_if = "Vec::is_empty")]
    pub findings: Vec<Lead>,
}

impl Startup {
    /// As [`Behaviour::is_analyzed`].
    pub fn is_analyzed(&self) -> bool {
        *self != Self::default()
    }

    pub(crate) fn is_absent(&self) -> bool {
        !self.is_analyzed()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EffectKind {
    Network,
    Process,
    FileRead,
    FileWrite,
    Environment,
    Sql,
    /// Text is evaluated as code.
    Code,
}

impl EffectKind {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Network => "network",
            Self::Process => "process",
            Self::FileRead => "file_read",
            Self::FileWrite => "file_write",
            Self::Environment => "environment",
            Self::Sql => "sql",
            Self::Code => "code",
        }
    }
}

impl fmt::Display for EffectKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Effect {
    pub kind: EffectKind,
    /// The host, program, path or variable, as far as known at the default settings. `*` stands for
    /// an unknown piece, and `~` for the home folder.
    #[serde(default)]
    pub target: Option<String>,
    /// The tool's parameters that reach it.
    #[serde(default)]
    pub parameters: Vec<String>,
    #[serde(default)]
    pub file: Option<String>,
    #[serde(default)]
    pub line: Option<u32>,
    /// The HTTP method or SQL verb in capitals, `shell`, `delete`, or an install hook's name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub operation: Option<String>,
    /// The secrets that reach it: variables by name, `*` for the whole environment, and credential
    /// files by path.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub secrets: Vec<String>,
    /// The hard-coded e-mail addresses and hosts in what is sent.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub addresses: Vec<String>,
}

/// Code that could not be followed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct EffectGap {
    /// As a [`Gap`](crate::Gap)'s.
    pub cause: String,
    pub reason: String,
    pub library: Option<String>,
    pub file: Option<String>,
    pub line: Option<u32>,
}

/// An entry of `findings`: something to look into, with its evidence. It is no proof.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Lead {
    /// `command_injection`, `sql_injection`, `code_injection`, `path_traversal`,
    /// `request_forgery`, `hint_contradicted` or `secret_exfiltration`.
    pub rule: String,
    /// `high`, `medium` or `low`.
    pub severity: String,
    pub message: String,
    pub parameters: Vec<String>,
    /// From the handler to the effect.
    pub calls: Vec<CallSite>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct CallSite {
    pub file: String,
    pub line: u32,
}
