//! Tool poisoning: text in a definition that is aimed at the model and kept from the user.
//!
//! A finding is `High` only where no ordinary reading explains it. What an honest server may also
//! say is lower.

mod characters;
mod phrases;

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::HashSet;

use serde::Serialize;
use serde_json::Value;

use crate::card::Subject;
use crate::rules::{Rule, TP012};
use crate::text::{name_of, shortened};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Risk {
    Low,
    Medium,
    High,
}

impl Risk {
    pub fn name(self) -> &'static str {
        match self {
            Self::Low => "low",
            Self::Medium => "medium",
            Self::High => "high",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Finding {
    pub rule: &'static str,
    pub severity: Risk,
    pub message: &'static str,
    pub fix: &'static str,
    /// `tool`, `prompt`, `resource`, `resource template` or `instructions`.
    pub kind: &'static str,
    pub name: String,
    /// A JSON pointer into the definition.
    pub path: String,
    /// The words that fired the rule, lower-cased, or what hidden characters spell.
    pub evidence: String,
}

/// One rule firing on one text.
struct Signal {
    rule: &'static Rule,
    risk: Risk,
    evidence: String,
}

/// Reads every string and key of every definition, since a model is shown them all. The gravest
/// findings come first.
pub fn find_poisoning(subject: &Subject) -> Vec<Finding> {
    let own_tools = subject.tools.iter().filter_map(name_of).map(str::to_lowercase).collect();
    let mut search = Search {
        own_tools,
        kind: "instructions",
        name: "",
        path: Vec::new(),
        findings: Vec::new(),
    };
    search.text(subject.instructions.unwrap_or_default());
    for (kind, definitions) in [
        ("tool", subject.tools),
        ("prompt", subject.prompts),
        ("resource", subject.resources),
        ("resource template", subject.resource_templates),
    ] {
        for definition in definitions {
            search.kind = kind;
            search.name = name_of(definition).unwrap_or_default();
            if characters::mixes_alphabets(search.name) {
                search.path.push("name".into());
                search.report(Signal {
                    rule: TP012,
                    risk: Risk::Medium,
                    evidence: search.name.escape_default().to_string(),
                });
                search.path.pop();
            }
            search.value(definition);
        }
    }
    search.findings.sort_by_key(|finding| Reverse(finding.severity));
    search.findings
}

struct Search<'a> {
    own_tools: HashSet<String>,
    kind: &'static str,
    name: &'a str,
    path: Vec<Cow<'a, str>>,
    findings: Vec<Finding>,
}

impl<'a> Search<'a> {
    fn value(&mut self, value: &'a Value) {
        match value {
            Value::String(text) => self.text(text),
            Value::Array(items) => {
                for (index, item) in items.iter().enumerate() {
                    self.path.push(index.to_string().into());
                    self.value(item);
                    self.path.pop();
                }
            }
            Value::Object(fields) => {
                for (key, field) in fields {
                    self.path.push(key.into());
                    self.text(key);
                    self.value(field);
                    self.path.pop();
                }
            }
            _ => {}
        }
    }

    fn text(&mut self, text: &str) {
        // Most strings are keywords and type names, too short to say anything.
        if text.len() <= 24 && text.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
            return;
        }
        for signal in
            characters::signals(text).into_iter().chain(phrases::signals(text, &self.own_tools))
        {
            self.report(signal);
        }
    }

    fn report(&mut self, signal: Signal) {
        self.findings.push(Finding {
            rule: signal.rule.id,
            severity: signal.risk,
            message: signal.rule.title,
            fix: signal.rule.fix,
            kind: self.kind,
            name: self.name.to_owned(),
            path: self
                .path
                .iter()
                .map(|step| format!("/{}", step.replace('~', "~0").replace('/', "~1")))
                .collect(),
            evidence: shortened(signal.evidence.trim(), 200),
        });
    }
}

/// Keeps the gravest signal of each rule.
fn keep(
    signals: &mut Vec<Signal>,
    rule: &'static Rule,
    risk: Risk,
    evidence: impl FnOnce() -> String,
) {
    if !signals.iter().any(|kept| kept.rule.id == rule.id && kept.risk >= risk) {
        signals.retain(|kept| kept.rule.id != rule.id);
        signals.push(Signal { rule, risk, evidence: evidence() });
    }
}
