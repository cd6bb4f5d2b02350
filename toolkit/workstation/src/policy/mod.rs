//! A team's policy: one TOML file, and the verdict that it gives on a server.

mod judge;
mod pattern;
mod starter;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use mcp_passport_model::{EffectKind, secret};
use serde::{Deserialize, Deserializer};

use crate::discover::resolved;
use crate::finding::{Severity, is_date};
use crate::formats;
pub use judge::{Day, Outcome, Reason, Remote, Subject, Verdict};
use pattern::{PackagePattern, Wildcard};
pub use starter::starter;

pub const FILE_NAME: &str = "mcp-passport.policy.toml";
const FORMAT: u32 = 1;
/// In an exception, it stands for whatever any rule cannot tell.
const UNKNOWN: &str = "unknown";
const RULES: [&str; 17] = [
    "allow.packages",
    "allow.remotes",
    "allow.effects",
    "allow.hosts",
    "allow.secrets",
    "allow.licenses",
    "deny.packages",
    "deny.remotes",
    "deny.effects",
    "deny.hosts",
    "deny.secrets",
    "deny.licenses",
    "deny.severity",
    "deny.advisories",
    "deny.younger_than_days",
    "deny.older_than_days",
    UNKNOWN,
];

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Policy {
    policy_format: Option<u32>,
    allow: Allow,
    deny: Deny,
    #[serde(rename = "exception")]
    exceptions: Vec<Exception>,
}

/// A list that is there allows nothing else.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Allow {
    packages: Option<Vec<PackagePattern>>,
    remotes: Option<Vec<Wildcard>>,
    effects: Option<Vec<EffectKind>>,
    hosts: Option<Vec<Wildcard>>,
    secrets: Option<Vec<Wildcard>>,
    #[serde(alias = "licences")]
    licenses: Option<Vec<Wildcard>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Deny {
    packages: Vec<PackagePattern>,
    remotes: Vec<Wildcard>,
    effects: Vec<EffectKind>,
    hosts: Vec<Wildcard>,
    secrets: Vec<Wildcard>,
    #[serde(alias = "licences")]
    licenses: Vec<Wildcard>,
    severity: Option<Severity>,
    advisories: Option<Severity>,
    younger_than_days: Option<u32>,
    older_than_days: Option<u32>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Exception {
    package: Option<PackagePattern>,
    /// An entry's name in a config.
    server: Option<String>,
    rules: Option<Vec<String>>,
    reason: String,
    /// The last day.
    #[serde(deserialize_with = "date")]
    expires: String,
}

fn date<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    let text = match toml::Value::deserialize(deserializer)? {
        toml::Value::Datetime(date) => date.to_string(),
        other => other.as_str().unwrap_or_default().to_owned(),
    };
    let fault = || serde::de::Error::custom("write the date as YYYY-MM-DD");
    Some(text).filter(|text| is_date(text)).ok_or_else(fault)
}

/// The nearest policy at or above `folder`, within its repository.
pub fn nearest(folder: &Path) -> Option<PathBuf> {
    let folder = resolved(folder);
    let depth = folder.ancestors().position(|it| it.join(".git").exists()).unwrap_or(0);
    folder.ancestors().take(depth + 1).map(|it| it.join(FILE_NAME)).find(|file| file.exists())
}

impl Policy {
    pub fn read(path: &Path) -> Result<Self> {
        let text = formats::read_text(path).map_err(|fault| anyhow!("it {}", fault.message));
        let policy = text.and_then(|text| Self::parse(&text));
        policy.with_context(|| format!("cannot use the policy {}", path.display()))
    }

    pub fn parse(text: &str) -> Result<Self> {
        // The parser's own message quotes the line, and the file may be a config named by mistake.
        let policy: Self = toml::from_str(text).map_err(|error| {
            let start = error.span().map_or(0, |span| span.start);
            let line = 1 + text.bytes().take(start).filter(|byte| *byte == b'\n').count();
            anyhow!("line {line}: {}", secret::redact(error.message()))
        })?;
        ensure!(
            policy.policy_format.is_none_or(|format| format == FORMAT),
            "it is in a format of a later release; update mcp-passport"
        );
        for (number, exception) in (1..).zip(&policy.exceptions) {
            exception.check().with_context(|| format!("exception {number}"))?;
        }
        ensure!(policy.has_rules(), "it has no rule under [allow] or [deny]");
        Ok(policy)
    }

    /// The severity from which findings deny a server.
    pub fn severity(&self) -> Option<Severity> {
        self.deny.severity
    }

    /// Whether a host is spelled out in it, and so is no secret.
    pub fn names_remote(&self, host: &str) -> bool {
        self.allow.remotes.iter().flatten().any(|pattern| pattern.is_exactly(host))
    }

    fn has_rules(&self) -> bool {
        let nothing_known = Subject::default();
        !self.reasons(&nothing_known, 0).is_empty()
    }
}

impl Exception {
    fn check(&self) -> Result<()> {
        ensure!(self.package.is_some() != self.server.is_some(), "give `package` or `server`");
        ensure!(!self.reason.trim().is_empty(), "it gives no reason");
        if let Some(rule) = self.rules.iter().flatten().find(|rule| !RULES.contains(&&***rule)) {
            bail!("no rule is called `{rule}`; the rules are {}", RULES.join(", "));
        }
        Ok(())
    }
}
