//! What a scan objects to, the file that excuses findings, and SARIF.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use mcp_passport_model::diff::{self, Change};
use mcp_passport_model::{Json, hash};
use mcp_passport_report_card::render::{Place, sarif_log, sarif_result};
use mcp_passport_report_card::{Risk, Subject, find_poisoning};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::compare::Drift;
use crate::formats;

const CHECKS: [(&str, &str); 16] = [
    ("advisory", "A published advisory applies to the release"),
    ("code-finding", "The source of a tool holds an unsafe path, which is a lead to read"),
    ("inline-secret", "The config spells out a credential"),
    ("look-alike", "The package imitates the name or the tools of a better-known one"),
    ("plain-http", "The server is reached over a network without TLS"),
    ("policy", "The policy denies the server, or cannot tell"),
    ("risky-combination", "One client has private data, untrusted content and a way out"),
    ("risky-upgrade", "The new version changes what the server serves or does"),
    ("shell-download", "The command runs a script that it downloads"),
    ("unknown-package", "The catalog does not know the package"),
    ("baseline-drift", "A server differs from the baseline"),
    ("rug-pull", "A definition differs from the pinned one"),
    ("config-change", "A server is started or reached in another way than was pinned"),
    ("tool-poisoning", "A definition holds text aimed at the model"),
    ("unpinned-version", "The package's version is not fixed, so any later release may run"),
    ("withdrawn-package", "The release is yanked, deprecated or gone from its registry"),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Info,
    Low,
    Medium,
    High,
    Critical,
}

impl From<diff::Severity> for Severity {
    fn from(severity: diff::Severity) -> Self {
        Self::ALL[severity as usize + 1]
    }
}

impl Severity {
    pub const ALL: [Self; 5] = [Self::Info, Self::Low, Self::Medium, Self::High, Self::Critical];

    pub fn name(self) -> &'static str {
        ["info", "low", "medium", "high", "critical"][self as usize]
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Finding {
    /// The same for the same finding, and another once its evidence changes.
    pub id: String,
    pub check: &'static str,
    pub severity: Severity,
    pub server: String,
    pub message: String,
    /// The ignore file's reason, if it excuses this finding.
    pub suppressed: Option<String>,
    /// For a changed definition, the field with its old and new values.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub change: Option<Change>,
}

impl Finding {
    /// `evidence` is whatever the message leaves out and the id must still depend on.
    pub fn new(
        check: &'static str,
        severity: Severity,
        server: &str,
        message: String,
        evidence: &Json,
    ) -> Self {
        let id = hash::wire_hash(&json!([check, server, message, evidence]))["sha256:".len()..]
            [..16]
            .to_owned();
        Self {
            id,
            check,
            severity,
            server: server.to_owned(),
            message,
            suppressed: None,
            change: None,
        }
    }

    pub fn to_sarif(&self, place: Option<Place>) -> Json {
        let level = ["note", "note", "warning", "error", "error"][self.severity as usize];
        let text = format!("{}: {}", self.server, self.message);
        let mut result = sarif_result(self.check, level, &text, &self.server, place);
        result["partialFingerprints"] = json!({"mcpPassport/v1": self.id});
        if let Some(reason) = &self.suppressed {
            result["suppressions"] = json!([{"kind": "external", "justification": reason}]);
        }
        result
    }

    /// A change since a baseline, for a format that has only findings.
    pub fn of_drift(Drift { server, difference }: &Drift) -> Self {
        Self::new(
            "baseline-drift",
            Severity::High,
            server,
            difference.headline(),
            &json!(difference),
        )
    }
}

pub fn poisoning(server: &str, subject: &Subject) -> Vec<Finding> {
    from_poisoning(server, &find_poisoning(subject))
}

/// Two high findings on one item make both critical.
pub fn from_poisoning(server: &str, found: &[mcp_passport_report_card::Finding]) -> Vec<Finding> {
    let finding = |one: &mcp_passport_report_card::Finding| {
        let alike = found.iter().filter(|other| {
            other.severity == Risk::High && (other.kind, &other.name) == (one.kind, &one.name)
        });
        let severity = match one.severity {
            Risk::High if alike.count() > 1 => Severity::Critical,
            Risk::High => Severity::High,
            Risk::Medium => Severity::Medium,
            Risk::Low => Severity::Low,
        };
        let message = format!(
            "{} {}{}: {} {}: {}",
            one.kind, one.name, one.path, one.rule, one.message, one.evidence
        );
        Finding::new("tool-poisoning", severity, server, message, &Json::Null)
    };
    found.iter().map(finding).collect()
}

#[derive(Deserialize)]
struct Excuse {
    id: String,
    reason: String,
    expires: Option<String>,
}

/// Marks the findings that the file excuses on `today` (YYYY-MM-DD). Returns a note for each excuse
/// that has run out or fits nothing.
pub fn suppress(findings: &mut [Finding], ignore_file: &Path, today: &str) -> Result<Vec<String>> {
    let mut apply = || -> Result<Vec<String>> {
        let excuses =
            Vec::<Excuse>::deserialize(&formats::read_strict(ignore_file)?["ignore"]).ok();
        let mut notes = Vec::new();
        for Excuse { id, reason, expires } in excuses
            .context("`ignore` must be a list of objects, each with an `id` and a `reason`")?
        {
            ensure!(!reason.trim().is_empty(), "the entry for {id} gives no reason");
            ensure!(
                expires.as_deref().is_none_or(is_date),
                "the entry for {id} must give `expires` as YYYY-MM-DD"
            );
            let mut excused = findings.iter_mut().filter(|finding| finding.id == id).peekable();
            match expires.filter(|last_day| last_day.as_str() < today) {
                Some(last_day) => {
                    notes.push(format!("the excuse for finding {id} ran out on {last_day}"))
                }
                None if excused.peek().is_none() => {
                    notes.push(format!("the ignore file's {id} is no finding of this scan"))
                }
                None => excused.for_each(|finding| finding.suppressed = Some(reason.clone())),
            }
        }
        Ok(notes)
    };
    apply().with_context(|| format!("cannot use the ignore file {}", ignore_file.display()))
}

/// Marks the findings that an earlier JSON report already had.
pub fn suppress_earlier(findings: &mut [Finding], report: &Path) -> Result<()> {
    let read = || {
        formats::read_strict(report)?["findings"]
            .as_array()
            .cloned()
            .context("it is no report of `scan --json`")
    };
    let earlier = read().with_context(|| format!("cannot use the report {}", report.display()))?;
    for finding in
        findings.iter_mut().filter(|finding| earlier.iter().any(|old| old["id"] == finding.id))
    {
        finding.suppressed.get_or_insert_with(|| "it is in the earlier report".into());
    }
    Ok(())
}

pub(crate) fn is_date(text: &str) -> bool {
    let within = |part: &str, digits: usize, most: u16| {
        part.len() == digits && part.parse().is_ok_and(|number: u16| (1..=most).contains(&number))
    };
    matches!(text.split('-').collect::<Vec<_>>()[..], [year, month, day] if within(year, 4, 9999) && within(month, 2, 12) && within(day, 2, 31))
}

/// `unchecked` says what the scan could not cover. `file_of` gives the config file of a server's
/// id.
pub fn sarif(
    findings: &[Finding],
    unchecked: &[String],
    file_of: impl Fn(&str) -> Option<String>,
) -> Json {
    let result =
        |it: &Finding| it.to_sarif(file_of(&it.server).map(|file| Place { file, line: 1 }));
    let rules = CHECKS.map(|(id, text)| json!({"id": id, "shortDescription": {"text": text}}));
    let mut log =
        sarif_log(rules.into(), findings.iter().map(result).collect(), unchecked.is_empty());
    let notification = |what: &String| json!({"level": "error", "message": sarif_result("", "", what, "", None)["message"]});
    log["runs"][0]["invocations"][0]["toolExecutionNotifications"] =
        unchecked.iter().map(notification).collect();
    log
}
