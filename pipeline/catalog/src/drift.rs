//! What changed under a version that was already published, between two catalogs.

use anyhow::Result;
use mcp_passport_model::diff::{self, Change, Kind, Severity, Subject};
use mcp_passport_model::{Passport, Release};
use serde::Serialize;

use crate::Catalog;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum IncidentType {
    HashTamper,
    ToolAdded,
    ToolRemoved,
}

#[derive(Clone, Debug, Serialize)]
pub struct Incident {
    pub package_name: String,
    pub version: String,
    pub incident_type: IncidentType,
    pub severity: Severity,
    pub details: String,
    /// The toolset's contract hash where both sides have one, else its canonical hash.
    pub old_hash: Option<String>,
    pub new_hash: Option<String>,
    pub affected_tools: Vec<String>,
    pub changes: Vec<Change>,
}

/// A release whose archive is another, with no known change in what it serves.
#[derive(Clone, Debug, Serialize)]
pub struct ContentChange {
    pub package_name: String,
    pub version: String,
    pub old_digest: Option<String>,
    pub new_digest: Option<String>,
    pub changes: Vec<Change>,
    /// Unless this is empty, the contract may have changed too.
    pub not_compared: Vec<String>,
}

/// What a new version changed.
#[derive(Clone, Debug, Serialize)]
pub struct NewRelease {
    pub package_name: String,
    pub version: String,
    pub previous_version: Option<String>,
    pub severity: Option<Severity>,
    pub changes: Vec<Change>,
    pub not_compared: Vec<String>,
}

/// mcp-fingerprints' report, with more keys after `incidents`.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Report {
    pub packages_compared: u64,
    pub unaltered_packages: u64,
    pub version_bumps: u64,
    /// There are no incidents.
    pub is_clean: bool,
    pub has_tamper_incidents: bool,
    pub incident_count: usize,
    pub incidents: Vec<Incident>,
    pub content_changes: Vec<ContentChange>,
    pub new_releases: Vec<NewRelease>,
    /// Releases whose record differs while their archive does not: the analyzer or a dependency
    /// changed.
    pub reanalyzed_releases: u64,
    /// Releases whose record differs in a way that could not be judged.
    pub not_compared: Vec<String>,
}

pub fn compare(old: &Catalog, new: &Catalog) -> Result<Report> {
    let mut report = Report::default();
    for passport in new.passports() {
        let passport = passport?;
        let before = match passport.purl.parse() {
            Ok(purl) => old.by_purl(&purl)?,
            Err(_) => old.named(&passport.package_name)?.pop(),
        };
        if let Some(before) = before {
            report.add_package(&before, &passport);
        }
    }
    report.incident_count = report.incidents.len();
    report.is_clean = report.incidents.is_empty();
    report.has_tamper_incidents =
        report.incidents.iter().any(|incident| incident.incident_type != IncidentType::ToolRemoved);
    Ok(report)
}

impl Report {
    /// Whether something differs that may hide an incident.
    pub fn has_blind_spots(&self) -> bool {
        !self.not_compared.is_empty()
            || self.content_changes.iter().any(|change| !change.not_compared.is_empty())
    }

    fn add_package(&mut self, old: &Passport, new: &Passport) {
        let incidents_before = self.incidents.len();
        for release in &new.versions {
            if let Some(earlier) =
                old.release(&release.version).filter(|earlier| *earlier != release)
            {
                self.add_release(&new.package_name, earlier, release);
            }
        }
        let is_new = |release: &Release| old.release(&release.version).is_none();
        if new.versions.iter().any(is_new) {
            for (previous, release, diff) in
                new.history().into_iter().filter(|(_, release, _)| is_new(release))
            {
                self.version_bumps += 1;
                self.new_releases.push(NewRelease {
                    package_name: new.package_name.clone(),
                    version: release.version.clone(),
                    previous_version: previous.map(|previous| previous.version.clone()),
                    severity: diff.severity(),
                    changes: diff.changes,
                    not_compared: diff.not_compared,
                });
            }
        }
        self.packages_compared += 1;
        self.unaltered_packages += u64::from(self.incidents.len() == incidents_before);
    }

    fn add_release(&mut self, name: &str, old: &Release, new: &Release) {
        let digests = old.info.artifact_digest.as_ref().zip(new.info.artifact_digest.as_ref());
        let method = |release: &Release| {
            (release.server.analyzer_version, release.server.analyzed_with.clone())
        };
        if digests.is_some_and(|(old, new)| old == new) && method(old) != method(new) {
            self.reanalyzed_releases += 1;
            return;
        }
        let diff = diff::releases(old, new);
        let (served, packaged): (Vec<_>, Vec<_>) =
            diff.changes.into_iter().partition(|change| change.subject != Subject::Package);
        let hashes = match old.toolset_contract_hash.clone().zip(new.toolset_contract_hash.clone())
        {
            Some((before, after))
                if before != after || old.toolset_canonical_hash == new.toolset_canonical_hash =>
            {
                (before, after)
            }
            _ => (old.toolset_canonical_hash.clone(), new.toolset_canonical_hash.clone()),
        };
        let is_whole = |release: &Release| {
            release.knows("/tools")
                && (release.is_second_hand() || release.toolset_contract_hash.is_some())
        };
        let hash_moved = hashes.0 != hashes.1
            && diff::are_comparable(old, new)
            && is_whole(old)
            && is_whole(new);
        let of_kind = |kind| {
            served
                .iter()
                .filter(|c| (c.subject, c.kind) == (Subject::Tool, kind))
                .cloned()
                .collect::<Vec<_>>()
        };
        let added = of_kind(Kind::Added);
        let removed = of_kind(Kind::Removed);
        let is_tamper = hash_moved || served.len() > added.len() + removed.len();
        let incidents = [
            (
                IncidentType::HashTamper,
                Severity::Critical,
                "What it serves changed",
                is_tamper,
                [&served[..], &packaged].concat(),
            ),
            (IncidentType::ToolAdded, Severity::High, "Tools were added", !added.is_empty(), added),
            (
                IncidentType::ToolRemoved,
                Severity::Medium,
                "Tools were removed",
                !removed.is_empty(),
                removed,
            ),
        ];
        let count_before = self.incidents.len();
        for (incident_type, severity, what, _, changes) in
            incidents.into_iter().filter(|incident| incident.3)
        {
            let tools = changes
                .iter()
                .filter(|change| change.subject == Subject::Tool)
                .map(|change| change.name.clone());
            self.incidents.push(Incident {
                package_name: name.into(),
                version: new.version.clone(),
                incident_type,
                severity,
                details: format!("{what} without a new version."),
                old_hash: Some(hashes.0.clone()),
                new_hash: Some(hashes.1.clone()),
                affected_tools: Vec::from_iter(tools.collect::<std::collections::BTreeSet<_>>()),
                changes,
            });
        }
        if self.incidents.len() > count_before {
            return;
        }
        if digests.is_some_and(|(old, new)| old != new) {
            self.content_changes.push(ContentChange {
                package_name: name.into(),
                version: new.version.clone(),
                old_digest: old.info.artifact_digest.clone(),
                new_digest: new.info.artifact_digest.clone(),
                changes: packaged,
                not_compared: diff.not_compared,
            });
        } else if digests.is_none() && old.knows("/tools") && hashes.0 != hashes.1 {
            self.not_compared.extend(
                diff.not_compared.first().map(|why| format!("{name} {}: {why}", new.version)),
            );
        }
    }
}
