//! Holding a scan's servers against the policy.

use std::path::{Path, PathBuf};

use anyhow::Result;
use mcp_passport_model::diff::Severity as Gravity;
use mcp_passport_model::{Json, Passport, Purl, Release};
use mcp_passport_report_card::{Card, CodeFinding};
use mcp_passport_store::Timestamp;
use mcp_passport_workstation::Scope;
use mcp_passport_workstation::finding::{self, Finding, Severity};
use mcp_passport_workstation::hazards::host_of;
use mcp_passport_workstation::policy::{self, Outcome, Policy, Remote, Subject, Verdict};
use mcp_passport_workstation::runner::Package;

use super::{Scan, Server};

pub const DAY_IN_MILLISECONDS: i64 = 24 * 3600 * 1000;

#[derive(Clone, Default, clap::Args)]
pub struct PolicyArgs {
    /// The policy [default: the repository's mcp-passport.policy.toml]
    #[arg(long, value_name = "FILE")]
    pub policy: Option<PathBuf>,
    /// Give no verdicts, although there is a policy
    #[arg(long, conflicts_with = "policy")]
    no_policy: bool,
}

impl PolicyArgs {
    pub fn file(&self, project: &Path) -> Option<PathBuf> {
        self.policy.clone().or_else(|| policy::nearest(project)).filter(|_| !self.no_policy)
    }

    pub fn read(&self, project: &Path) -> Result<Option<Policy>> {
        self.file(project).map(|file| Policy::read(&file)).transpose()
    }
}

pub fn today() -> policy::Day {
    let now = Timestamp::now();
    policy::Day { date: now.date(), number: now.0 / DAY_IN_MILLISECONDS }
}

fn released_on(release: &Release) -> Option<i64> {
    Some(Timestamp::parse(release.info.release_date.as_deref()?)?.0 / DAY_IN_MILLISECONDS)
}

impl Server {
    /// Whether a client here may start it. A disabled one counts: not every client honours that.
    pub fn is_configured(&self) -> bool {
        !matches!(self.entry.scope, Scope::OtherProject(_) | Scope::Installed)
    }
}

impl Scan {
    pub fn subject<'a>(&'a self, server: &'a Server) -> Subject<'a> {
        let Server { shown, known, entry, .. } = server;
        let upgrades = self.upgrades.iter().filter(|upgrade| upgrade.server == shown.id);
        let remote = |(url, shown): (String, String)| Remote { host: host_of(&url), shown };
        Subject {
            name: Some(&shown.name),
            package: shown.package.as_ref(),
            remote: entry.url().zip(shown.url.clone()).map(remote),
            release: known.release.as_ref(),
            is_certain: known.passport.as_ref().is_some_and(|passport| passport.is_certain)
                && !entry.fetches_unpinned_code(),
            released_on: known.release.as_ref().and_then(released_on),
            license: known.passport.as_ref().and_then(|passport| passport.license.as_deref()),
            advisories: known.advisories.as_deref(),
            variables: shown.env.keys().map(String::as_str).collect(),
            findings: self.findings.iter().filter(|it| it.server == shown.id).collect(),
            not_compared: upgrades.flat_map(|it| &it.diff.not_compared).next().map(|it| &**it),
            was_probed: server.lists().is_some(),
        }
    }

    /// Gives each server its verdict. A finding that has an exception is marked as excused.
    pub fn judge(&mut self, policy: &Policy) {
        let today = today();
        let verdict =
            |it: &Server| it.is_configured().then(|| policy.judge(&self.subject(it), &today));
        let verdicts = Vec::from_iter(self.servers.iter().map(verdict));
        for (server, verdict) in self.servers.iter_mut().zip(verdicts) {
            for finding in self.findings.iter_mut().filter(|it| it.server == server.shown.id) {
                let excuse = verdict.as_ref().and_then(|verdict| verdict.excuse_for(finding));
                finding.suppressed = finding.suppressed.take().or(excuse.map(str::to_owned));
            }
            server.verdict = verdict;
        }
    }

    pub fn verdicts(&self) -> impl Iterator<Item = (&Server, &Verdict)> {
        self.servers.iter().filter_map(|server| Some((server, server.verdict.as_ref()?)))
    }

    pub fn worst_verdict(&self) -> Option<Outcome> {
        self.verdicts().map(|(_, verdict)| verdict.verdict).max()
    }
}

/// The verdict on what `check` read. `passport` has the one release, if that was source.
pub fn of_card(policy: &Policy, card: &Card, passport: Option<&Passport>) -> Verdict {
    let release = passport.map(|passport| &passport.versions[0]);
    let package = passport.zip(release).map(|(passport, release)| Package {
        ecosystem: passport.ecosystem.clone(),
        name: passport.purl.parse().map_or(passport.package_name.clone(), |it: Purl| it.name),
        version: Some(release.version.clone()),
        pinned: true,
        public: true,
    });
    let advisories = passport.zip(release).filter(|(passport, _)| passport.advisories.is_some());
    let advisories =
        advisories.map(|(all, it)| Vec::from_iter(all.advisories_of(&it.version).cloned()));
    let mut findings = finding::from_poisoning(&card.server, &card.poisoning);
    let mut note = |check, severity: Gravity, message: String| {
        findings.push(Finding::new(check, severity.into(), &card.server, message, &Json::Null));
    };
    for CodeFinding { label, lead, .. } in &card.findings {
        note("code-finding", lead.gravity(), format!("{label}: {}: {}", lead.rule, lead.message));
    }
    card.vulnerabilities
        .iter()
        .flatten()
        .for_each(|it| note("advisory", it.severity, it.message.clone()));
    let subject = Subject {
        package: package.as_ref(),
        release,
        is_certain: true,
        released_on: release.and_then(released_on),
        license: passport.and_then(|passport| passport.info.license.as_deref()),
        advisories: advisories.as_deref(),
        findings: findings.iter().collect(),
        was_probed: passport.is_none(),
        ..Subject::default()
    };
    policy.judge(&subject, &today())
}

/// The reasons against a server, for a format that has only findings.
pub fn as_findings(id: &str, verdict: &Verdict) -> Vec<Finding> {
    let finding = |(outcome, text): (Outcome, String)| {
        let severity = if outcome == Outcome::Deny { Severity::High } else { Severity::Medium };
        Finding::new("policy", severity, id, format!("{outcome}: {text}"), &Json::Null)
    };
    verdict
        .lines()
        .into_iter()
        .filter(|(outcome, _)| *outcome != Outcome::Allow)
        .map(finding)
        .collect()
}

/// The verdict on one line, and its reasons indented below.
pub fn in_words(id: &str, verdict: &Verdict) -> Vec<String> {
    let reasons = verdict.lines().into_iter().map(|(outcome, text)| match outcome {
        Outcome::NotKnown if verdict.verdict != outcome => format!("    not known: {text}"),
        _ => format!("    {text}"),
    });
    [format!("{:<10}{id}", verdict.verdict)].into_iter().chain(reasons).collect()
}
