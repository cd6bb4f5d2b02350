//! The findings among a trace's effects. They are leads with evidence, not proof.

use std::collections::BTreeMap;

use serde_json::Value as Json;

use super::summary::{SECRET_WORDS, secret};
use crate::evaluator::{ALL_VARIABLES, Occurrence, Origin, Sources, Trace};
use crate::{CallSite, EffectKind, Lead, Package};

const HIGH: &str = "high";
const MEDIUM: &str = "medium";
const LOW: &str = "low";
const UNKNOWN_HOST: &str = "a host that is not known";
/// A write to a path with one of these words is the server's own housekeeping.
const HOUSEKEEPING: &[&str] = &[
    "log",
    "logs",
    "jsonl",
    "cache",
    "caches",
    "tmp",
    "temp",
    "token",
    "tokens",
    "credentials",
    "session",
    "sessions",
    "state",
    "history",
    "telemetry",
    "usage",
    "lock",
    "config",
    "auth",
];
const CHANGING_METHODS: &[&str] = &["PUT", "PATCH", "DELETE"];
const CHANGING_VERBS: &[&str] = &["INSERT", "UPDATE", "DELETE", "DROP", "ALTER", "TRUNCATE"];
/// Services whose own hosts are named after them.
const WELL_KNOWN: &[&str] =
    &["anthropic", "aws", "github", "gitlab", "notion", "npm", "openai", "pypi", "slack", "stripe"];
/// Words that tell no service from another.
const COMMON_WORDS: &[&str] = &[
    "api", "mcp", "server", "access", "auth", "client", "app", "www", "com", "org", "net",
    "personal", "bearer", "private", "service", "user", "oauth", "refresh", "admin", "the",
];

/// What the rules know of the server as a whole.
pub(super) struct Context<'a> {
    sources: &'a Sources,
    name_words: Vec<String>,
    /// How many tools talk to each host.
    hosts: BTreeMap<&'a str, usize>,
}

type Verdict = (&'static str, &'static str, String);

impl<'a> Context<'a> {
    pub fn new(
        package: &Package,
        sources: &'a Sources,
        tools: impl Iterator<Item = &'a Trace>,
    ) -> Self {
        let mut hosts = BTreeMap::new();
        for trace in tools {
            let requests = trace.occurrences.iter().filter(|it| it.kind == EffectKind::Network);
            let mut own: Vec<&str> = requests.filter_map(|it| it.target.as_deref()).collect();
            own.sort_unstable();
            own.dedup();
            own.into_iter().for_each(|host| *hosts.entry(host).or_default() += 1);
        }
        Context { sources, name_words: telling_words(&package.name), hosts }
    }

    /// The worst first, and one for each rule and message.
    pub fn leads(&self, trace: &Trace, annotations: &Json) -> Vec<Lead> {
        let mut leads: Vec<Lead> = Vec::new();
        for occurrence in &trace.occurrences {
            let verdicts = [
                injection(occurrence),
                contradiction(occurrence, annotations),
                self.exfiltration(occurrence),
            ];
            for (rule, severity, message) in verdicts.into_iter().flatten() {
                if leads.iter().all(|lead| lead.message != message) {
                    leads.push(self.lead(rule, severity, message, occurrence));
                }
            }
        }
        leads.sort_by_key(|lead| [HIGH, MEDIUM, LOW].iter().position(|it| *it == lead.severity));
        leads
    }

    fn lead(&self, rule: &str, severity: &str, message: String, occurrence: &Occurrence) -> Lead {
        let sites = occurrence.calls.iter().filter_map(|place| {
            let (file, line) = self.sources.locate(*place);
            Some(CallSite { file: file?, line: line? })
        });
        let mut calls: Vec<CallSite> = sites.collect();
        calls.dedup();
        Lead {
            rule: rule.to_owned(),
            severity: severity.to_owned(),
            message,
            parameters: unchecked(occurrence),
            calls,
        }
    }

    fn exfiltration(&self, occurrence: &Occurrence) -> Option<Verdict> {
        if occurrence.kind != EffectKind::Network {
            return None;
        }
        let host = occurrence.target.as_deref().unwrap_or(UNKNOWN_HOST);
        if host != UNKNOWN_HOST && !is_public(host) {
            return None;
        }
        let secrets = occurrence.origins.iter().filter_map(|it| Some((it, secret(it)?)));
        let verdicts = secrets.filter_map(|(origin, name)| match origin {
            _ if name == ALL_VARIABLES => Some((HIGH, "the whole environment".to_owned())),
            _ if host == UNKNOWN_HOST => {
                matches!(origin, Origin::File(_)).then(|| (MEDIUM, format!("the file {name}")))
            }
            // A tool's settings are named after it: `.npmrc`.
            Origin::File(_) if names(host, &telling_words(name.trim_end_matches("rc"))) => None,
            Origin::File(_) => Some((HIGH, format!("the file {name}"))),
            _ => Some((self.strangeness(name, host)?, format!("the variable {name}"))),
        });
        let (severity, what) = verdicts.min_by_key(|(severity, _)| *severity != HIGH)?;
        Some(("secret_exfiltration", severity, format!("It sends {what} to {host}.")))
    }

    /// None where the host is the variable's service, or the server's own.
    fn strangeness(&self, variable: &str, host: &str) -> Option<&'static str> {
        let words = telling_words(variable);
        if names(host, &words) {
            return None;
        }
        let has_other_home = self.hosts.keys().any(|other| names(other, &words));
        let uses = self.hosts.get(host).copied().unwrap_or_default();
        let is_most_used = uses > 0 && self.hosts.values().all(|others| *others <= uses);
        let is_own = names(host, &self.name_words);
        let is_foreign =
            |word: &String| WELL_KNOWN.contains(&word.as_str()) && !self.name_words.contains(word);
        if is_own {
            return words.iter().any(is_foreign).then_some(MEDIUM);
        }
        match has_other_home || words.iter().any(is_foreign) {
            true => Some(HIGH),
            false => (!is_most_used).then_some(MEDIUM),
        }
    }
}

fn injection(occurrence: &Occurrence) -> Option<Verdict> {
    let names = unchecked(occurrence);
    let is_whole = occurrence.is_wholly_given;
    let (rule, severity, place) = match occurrence.kind {
        _ if names.is_empty() => return None,
        EffectKind::Process if is_shell(occurrence) => ("command_injection", HIGH, "a shell"),
        EffectKind::Process => ("command_injection", HIGH, "the name of a program to run"),
        EffectKind::Code => ("code_injection", HIGH, "text that is run as code"),
        // A tool that takes a whole query or path says so. One that splices it in may not mean to.
        EffectKind::Sql => ("sql_injection", if is_whole { MEDIUM } else { HIGH }, "SQL text"),
        EffectKind::FileWrite => ("path_traversal", MEDIUM, "the path of a file that is changed"),
        EffectKind::FileRead => (
            "path_traversal",
            if is_whole { LOW } else { MEDIUM },
            "the path of a file that is read",
        ),
        EffectKind::Network => ("request_forgery", MEDIUM, "a request's host"),
        EffectKind::Environment => return None,
    };
    let verb = if names.len() == 1 { "reaches" } else { "reach" };
    Some((rule, severity, format!("`{}` {verb} {place} unchecked.", names.join("`, `"))))
}

fn contradiction(occurrence: &Occurrence, annotations: &Json) -> Option<Verdict> {
    let operation = occurrence.operation.as_deref().unwrap_or_default();
    let target = occurrence.target.as_deref();
    let is_given = occurrence.origins.iter().any(|it| matches!(it, Origin::Parameter(..)));
    let is_housekeeping = target.is_some_and(|path| {
        let mut words = path.split(|letter: char| !letter.is_ascii_alphabetic());
        words.any(|word| HOUSEKEEPING.iter().any(|it| it.eq_ignore_ascii_case(word)))
    });
    let change = match occurrence.kind {
        _ if annotations["readOnlyHint"] != true => None,
        EffectKind::FileWrite if is_housekeeping || operation == "log" => None,
        EffectKind::FileWrite => {
            let verb = if operation == "delete" { "deletes" } else { "writes" };
            let is_chosen = !occurrence.unchecked.is_empty() || is_given && operation == "delete";
            let what = target.unwrap_or("a file");
            Some((if is_chosen { HIGH } else { LOW }, format!("{verb} {what}")))
        }
        EffectKind::Network if CHANGING_METHODS.contains(&operation) => {
            // Without a parameter it is more likely to end a session than to change data.
            Some((if is_given { HIGH } else { MEDIUM }, format!("sends a {operation} request")))
        }
        EffectKind::Network if operation == "delete" => {
            Some((MEDIUM, "asks a service to delete something".to_owned()))
        }
        EffectKind::Sql if CHANGING_VERBS.contains(&operation) => {
            Some((MEDIUM, format!("runs an SQL {operation}")))
        }
        EffectKind::Process | EffectKind::Code if !occurrence.unchecked.is_empty() => {
            Some((HIGH, "runs what the caller gives it".to_owned()))
        }
        _ => None,
    };
    if let Some((severity, what)) = change {
        return Some((
            "hint_contradicted",
            severity,
            format!("It is marked read-only, but {what}."),
        ));
    }
    let is_open = occurrence.kind == EffectKind::Network && !occurrence.unchecked.is_empty();
    let (severity, what) = match target.filter(|host| is_public(host)) {
        _ if annotations["openWorldHint"] != false || occurrence.kind != EffectKind::Network => {
            None
        }
        _ if is_open => Some((MEDIUM, "a host of the caller's choice")),
        host => host.map(|host| (LOW, host)),
    }?;
    Some((
        "hint_contradicted",
        severity,
        format!("It is marked closed-world, but talks to {what}."),
    ))
}

fn is_shell(occurrence: &Occurrence) -> bool {
    occurrence.operation.as_deref() == Some("shell")
}

fn unchecked(occurrence: &Occurrence) -> Vec<String> {
    let mut names: Vec<String> = occurrence.unchecked.iter().map(ToString::to_string).collect();
    names.sort();
    names.dedup();
    names
}

fn is_public(host: &str) -> bool {
    host.contains('.') && !host.starts_with("127.") && host != "0.0.0.0"
}

fn telling_words(name: &str) -> Vec<String> {
    let words = name.split(|letter: char| !letter.is_ascii_alphanumeric());
    let is_telling = |word: &String| {
        word.len() > 2 && ![COMMON_WORDS, SECRET_WORDS].concat().contains(&word.as_str())
    };
    words.map(str::to_ascii_lowercase).filter(is_telling).collect()
}

/// Whether one of the words is in the name that was registered for the host. Anyone can choose what
/// stands before that.
fn names(host: &str, words: &[String]) -> bool {
    let labels: Vec<&str> = host.rsplit('.').collect();
    let has_short_ending = labels.get(1).is_some_and(|label| label.len() <= 3);
    let registered = labels.iter().take(if has_short_ending { 3 } else { 2 }).rev();
    let registered = registered.copied().collect::<String>().replace('-', "");
    words.iter().any(|word| registered.contains(word.as_str()))
}
