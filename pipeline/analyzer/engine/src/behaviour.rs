//! The part of a report that says what tools and start-up can do.

use serde::{Deserialize, Serialize};

/// What a call of one tool can do.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Behaviour {
    pub effects: Vec<Effect>,
    /// True only when nothing else can happen.
    pub effects_complete: bool,
    pub effect_gaps: Vec<EffectGap>,
    pub findings: Vec<Lead>,
    pub code_hash: Option<String>,
}

/// What installing and starting the server can do.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Startup {
    pub startup_effects: Vec<Effect>,
    pub startup_effects_complete: bool,
    pub startup_effect_gaps: Vec<EffectGap>,
    pub startup_findings: Vec<Lead>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EffectKind {
    Network,
    Process,
    FileRead,
    FileWrite,
    Environment,
    Sql,
    Code,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Effect {
    pub kind: EffectKind,
    /// The host, program, path or variable, with `*` for an unknown piece.
    pub target: Option<String>,
    pub parameters: Vec<String>,
    pub file: Option<String>,
    pub line: Option<u32>,
    /// The HTTP method, the SQL verb, `shell`, `delete`, or an install hook's name.
    pub operation: Option<String>,
    /// The secret variables and credential files that reach it.
    pub secrets: Vec<String>,
    /// The hard-coded hosts and e-mail addresses in what is sent.
    pub addresses: Vec<String>,
}

/// Code that could not be followed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct EffectGap {
    pub cause: String,
    pub reason: String,
    pub library: Option<String>,
    pub file: Option<String>,
    pub line: Option<u32>,
}

/// Something to look into, with the calls that lead to it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lead {
    pub rule: String,
    pub severity: String,
    pub message: String,
    pub parameters: Vec<String>,
    pub calls: Vec<CallSite>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CallSite {
    pub file: String,
    pub line: u32,
}
