//! A policy's verdict on one server. A rule that cannot be decided is never taken as met.

mod rules;

use std::fmt;

use mcp_passport_model::Release;
use mcp_passport_model::advisory::Advisory;
use serde::Serialize;

use super::{Exception, Policy, UNKNOWN};
use crate::finding::Finding;
use crate::runner::Package;
pub(super) use rules::{license_names, network_host};

pub struct Day {
    /// YYYY-MM-DD.
    pub date: String,
    /// Since the epoch.
    pub number: i64,
}

/// What is known of a server.
#[derive(Clone, Default)]
pub struct Subject<'a> {
    /// Its name in a config, as it is shown.
    pub name: Option<&'a str>,
    pub package: Option<&'a Package>,
    pub remote: Option<Remote>,
    pub release: Option<&'a Release>,
    /// Whether `release` is the one that runs, and not only the likeliest.
    pub is_certain: bool,
    /// Days since the epoch.
    pub released_on: Option<i64>,
    pub license: Option<&'a str>,
    /// Those that apply to it; `None` if they were not checked.
    pub advisories: Option<&'a [Advisory]>,
    /// The variables that its config sets.
    pub variables: Vec<&'a str>,
    pub findings: Vec<&'a Finding>,
    /// What could not be compared in its upgrade.
    pub not_compared: Option<&'a str>,
    pub was_probed: bool,
}

#[derive(Clone)]
pub struct Remote {
    /// Not fit to show. `None` if a variable decides it.
    pub host: Option<String>,
    pub shown: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Allow,
    NotKnown,
    Deny,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Reason {
    pub rule: &'static str,
    pub outcome: Outcome,
    pub evidence: String,
    /// The reason and the last day of the exception that lifts it.
    pub excused: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Verdict {
    pub verdict: Outcome,
    /// The gravest first.
    pub reasons: Vec<Reason>,
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["allow", "not known", "deny"][*self as usize])
    }
}

impl Verdict {
    /// The reasons that stand, those with the same evidence on one line.
    pub fn lines(&self) -> Vec<(Outcome, String)> {
        let mut groups: Vec<(&Reason, Vec<&str>)> = Vec::new();
        let key = |it: &Reason| (it.outcome, it.evidence.clone(), it.excused.clone());
        for reason in &self.reasons {
            match groups.iter_mut().find(|(first, _)| key(first) == key(reason)) {
                Some((_, rules)) => rules.push(reason.rule),
                None => groups.push((reason, vec![reason.rule])),
            }
        }
        let line = |(reason, rules): (&Reason, Vec<&str>)| {
            let text = format!("{}: {}", rules.join(", "), reason.evidence);
            match &reason.excused {
                Some(excuse) => (Outcome::Allow, format!("{text} (excused: {excuse})")),
                None => (reason.outcome, text),
            }
        };
        groups.into_iter().map(line).collect()
    }

    /// The exception that lifts the denial that a finding caused.
    pub fn excuse_for(&self, finding: &Finding) -> Option<&str> {
        let is_its_own = |it: &&Reason| match it.rule {
            "deny.advisories" => finding.check == "advisory" && it.outcome == Outcome::Deny,
            _ => it.evidence == rules::evidence_of(finding),
        };
        self.reasons.iter().filter(is_its_own).find_map(|reason| reason.excused.as_deref())
    }
}

impl Subject<'_> {
    /// The version that runs, if that is known.
    fn version(&self) -> Option<&str> {
        let resolved = self.release.filter(|_| self.is_certain).map(|it| it.version.as_str());
        resolved.or_else(|| self.package.filter(|package| package.pinned)?.version.as_deref())
    }
}

impl Exception {
    fn covers(&self, subject: &Subject, reason: &Reason) -> bool {
        let is_named = |rule: &String| {
            rule == reason.rule || rule == UNKNOWN && reason.outcome == Outcome::NotKnown
        };
        // Under the same name, another index may hold anything.
        let package = subject.package.filter(|package| package.public);
        let is_its_package = (self.package.as_ref().zip(package))
            .is_some_and(|(pattern, it)| pattern.matches(it, subject.version()) == Some(true));
        let is_its_name = self.server.is_some() && self.server.as_deref() == subject.name;
        (is_its_package || is_its_name)
            && self.rules.as_ref().is_none_or(|rules| rules.iter().any(is_named))
    }
}

impl Policy {
    pub fn judge(&self, subject: &Subject, today: &Day) -> Verdict {
        let mut reasons = self.reasons(subject, today.number);
        for reason in reasons.iter_mut().filter(|reason| reason.outcome != Outcome::Allow) {
            let covering = self.exceptions.iter().filter(|it| it.covers(subject, reason));
            match covering.max_by_key(|exception| &exception.expires) {
                Some(Exception { reason: why, expires, .. }) if *expires >= today.date => {
                    reason.excused = Some(format!("{why}, until {expires}"));
                }
                Some(Exception { expires, .. }) => {
                    reason.evidence += &format!("; its exception ran out on {expires}");
                }
                None => {}
            }
        }
        reasons.sort_by_key(|it| (it.excused.is_some(), std::cmp::Reverse(it.outcome)));
        let standing = reasons.iter().filter(|reason| reason.excused.is_none());
        let verdict = standing.map(|reason| reason.outcome).max().unwrap_or(Outcome::Allow);
        Verdict { verdict, reasons }
    }
}
