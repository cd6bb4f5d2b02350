//! What a passport keeps of a release's report card.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Grades {
    /// From 0 to 100. Absent, like `grade` and `tokens`, unless the default tools are all known.
    pub score: Option<u8>,
    pub grade: Option<char>,
    /// The o200k_base tokens of the default tools.
    pub tokens: Option<u64>,
    /// The gravest first.
    pub poisoning: Vec<Poisoning>,
    /// Why the score is not 100, the costliest first. It is for the web catalog, and in no file.
    #[serde(skip)]
    pub deductions: Vec<Deduction>,
}

/// What one rule took off a score.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Deduction {
    pub rule: &'static str,
    pub title: &'static str,
    pub fix: &'static str,
    /// Rounded.
    pub points: usize,
    /// How many tools break the rule. None do if it is about the whole list.
    pub tools: usize,
    /// The names of the first of them.
    pub examples: Vec<String>,
}

/// Text that a poisoning rule objects to.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Poisoning {
    pub rule: String,
    /// `low`, `medium` or `high`.
    pub severity: String,
    pub message: String,
    /// `tool`, `prompt`, `resource` or `instructions`.
    pub kind: String,
    pub name: String,
    /// A JSON pointer into the definition.
    pub path: String,
    pub evidence: String,
}
