//! What changed under a version that was already published, between two catalogs.

use std::collections::{BTreeSet, HashSet};

use anyhow::Result;
use mcp_passport_model::diff::{self, Change, Class, Diff, Kind, Severity, Subject};
use mcp_passport_model::{Passport, Release};
use serde::Serialize;

use crate::Catalog;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum IncidentType {
    HashTamper,
    ToolAdded,
    ToolRemoved,
    InstallScript,
    NewEffect,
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
    pub caveats: Vec<String>,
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
    /// Packages that the later catalog lacks, or newly knows to be gone from their registry.
    pub removed_packages: Vec<String>,
    pub removed_releases: Vec<RemovedRelease>,
    /// Releases whose record differs while their archive and dependencies do not.
    pub reanalyzed_releases: u64,
    /// Releases whose record differs in a way that could not be judged.
    pub not_compared: Vec<String>,
}

/// A release that the later catalog lacks, or newly knows to be gone.
#[derive(Clone, Debug, Serialize)]
pub struct RemovedRelease {
    pub package_name: String,
    pub version: String,
    /// The package has a new release, as in a catalog that keeps only the newest.
    pub is_superseded: bool,
}

/// Which packages a comparison is about.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    Everything,
    /// The later side is one passport, and says nothing of other packages.
    OnePackage,
}

pub fn compare(old: &Catalog, new: &Catalog, extent: Extent) -> Result<Report> {
    let mut report = Report::default();
    let mut seen = HashSet::new();
    for passport in new.passports() {
        let passport = passport?;
        let before = match passport.purl.parse() {
            Ok(purl) => old.by_purl(&purl)?,
            Err(_) => old.named(&passport.package_name)?.pop(),
        };
        if let Some(before) = before {
            report.add_package(&before, &passport);
            seen.insert((before.purl, before.package_name));
        }
    }
    if extent == Extent::Everything && seen.len() < old.len() {
        for passport in old.passports() {
            let Passport { purl, package_name, .. } = passport?;
            if seen.insert((purl, package_name.clone())) {
                report.removed_packages.push(package_name);
            }
        }
    }
    if report.packages_compared == 0 {
        report.not_compared.push("everything: the two sides have no package in common".into());
    }
    report.incident_count = report.incidents.len();
    report.is_clean = report.incidents.is_empty();
    report.has_tamper_incidents =
        report.incidents.iter().any(|incident| incident.incident_type != IncidentType::ToolRemoved);
    Ok(report)
}

impl Report {
    /// Whether it shows that every published version is still there, and is what it was.
    pub fn rules_out_tampering(&self) -> bool {
        // Only a source tree can differ in nothing but these: another archive is a change too.
        let is_edit = |change: &Change| change.class == Class::Internal;
        let is_harmless =
            |it: &ContentChange| it.changes.iter().all(is_edit) && it.not_compared.is_empty();
        !self.has_tamper_incidents
            && self.not_compared.is_empty()
            && self.content_changes.iter().all(is_harmless)
            && self.removed_packages.is_empty()
            && self.removed_releases.iter().all(|release| release.is_superseded)
    }

    fn add_package(&mut self, old: &Passport, new: &Passport) {
        let incidents_before = self.incidents.len();
        for release in &new.versions {
            if let Some(earlier) = counterpart(release, new, old).filter(|it| *it != release) {
                self.add_release(&new.package_name, earlier, release);
            }
        }
        let is_new = |release: &Release| counterpart(release, new, old).is_none();
        let has_new_releases = new.versions.iter().any(is_new);
        if has_new_releases {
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
                    caveats: diff.caveats,
                });
            }
        }
        self.add_removals(old, new, has_new_releases);
        self.packages_compared += 1;
        self.unaltered_packages += u64::from(self.incidents.len() == incidents_before);
    }

    fn add_removals(&mut self, old: &Passport, new: &Passport, is_superseded: bool) {
        if new.is_gone() && !old.is_gone() {
            return self.removed_packages.push(new.package_name.clone());
        }
        let is_gone = |passport: &Passport, release: &Release| {
            passport.withdrawal(release).is_some_and(|withdrawal| withdrawal.is_gone())
        };
        for release in old.versions.iter().filter(|release| !is_gone(old, release)) {
            if counterpart(release, old, new).is_none_or(|later| is_gone(new, later)) {
                self.removed_releases.push(RemovedRelease {
                    package_name: new.package_name.clone(),
                    version: release.version.clone(),
                    is_superseded,
                });
            }
        }
    }

    fn add_release(&mut self, name: &str, old: &Release, new: &Release) {
        let digests = old.info.artifact_digest.as_ref().zip(new.info.artifact_digest.as_ref());
        let has_same_bytes = digests.is_some_and(|(old, new)| old == new);
        let moved = diff::moved_dependencies(old, new);
        let is_read_anew = old.server.analyzer_version != new.server.analyzer_version
            || old.server.analyzed_with != new.server.analyzed_with;
        let mut diff = diff::releases(old, new);
        if has_same_bytes && moved.is_empty() && is_read_anew {
            self.reanalyzed_releases += 1;
            diff = Diff::default();
        } else {
            let incidents = incidents(name, old, new, &diff.changes);
            if !incidents.is_empty() {
                return self.incidents.extend(incidents);
            }
        }
        let is_unseen = |change: &Change| {
            !old.info
                .other_digests
                .iter()
                .chain(&old.info.artifact_digest)
                .any(|it| change.old == *it)
        };
        diff.changes.extend(diff::history_entry(None, new).changes.into_iter().filter(is_unseen));
        let has_lost_sight = !diff::are_comparable(old, new)
            || old.toolset_canonical_hash != new.toolset_canonical_hash
            || !new.knows("/tools")
            || new.may_hide_tools() && (!moved.is_empty() || !old.may_hide_tools());
        let has_lost_sight = has_lost_sight && old.knows("/tools") && !has_same_bytes;
        if digests.is_some() && !has_same_bytes || !diff.changes.is_empty() {
            self.content_changes.push(ContentChange {
                package_name: name.into(),
                version: new.version.clone(),
                old_digest: old.info.artifact_digest.clone(),
                new_digest: new.info.artifact_digest.clone(),
                changes: diff.changes,
                not_compared: diff.not_compared,
            });
        } else if has_lost_sight || !moved.is_empty() {
            let note = |why| format!("{name} {}{}: {why}", new.version, through(&moved));
            self.not_compared.extend(diff.not_compared.first().map(note));
        }
    }
}

/// The release of `other` that has the version of a release of `own`.
fn counterpart<'a>(release: &Release, own: &Passport, other: &'a Passport) -> Option<&'a Release> {
    let found = &other.versions[other.position(&release.version)?];
    (found.version == release.version || own.release(&found.version).is_none()).then_some(found)
}

fn through(dependencies: &[&str]) -> String {
    match dependencies {
        [] => String::new(),
        _ => format!(", with {}", dependencies.join(", ")),
    }
}

/// The toolset's contract hashes where both sides have one, unless only the canonical ones differ.
fn toolset_hashes<'a>(old: &'a Release, new: &'a Release) -> [&'a String; 2] {
    let canonical = [&old.toolset_canonical_hash, &new.toolset_canonical_hash];
    match (&old.toolset_contract_hash, &new.toolset_contract_hash) {
        (Some(before), Some(after)) if before != after || canonical[0] == canonical[1] => {
            [before, after]
        }
        _ => canonical,
    }
}

/// `changes` are those between two records of one version.
fn incidents(name: &str, old: &Release, new: &Release, changes: &[Change]) -> Vec<Incident> {
    let [old_hash, new_hash] = toolset_hashes(old, new);
    let is_whole = |release: &Release| {
        release.knows("/tools")
            && (release.is_second_hand() || release.toolset_contract_hash.is_some())
    };
    let hash_moved =
        old_hash != new_hash && diff::are_comparable(old, new) && is_whole(old) && is_whole(new);
    let type_of = |change: &Change| match (change.subject, change.kind) {
        (Subject::Tool, Kind::Added) => Some(IncidentType::ToolAdded),
        (Subject::Tool, Kind::Removed) => Some(IncidentType::ToolRemoved),
        (_, Kind::InstallScript) => Some(IncidentType::InstallScript),
        (_, Kind::Content) => None,
        _ if change.class == Class::Internal => {
            (change.severity >= Severity::High).then_some(IncidentType::NewEffect)
        }
        _ => Some(IncidentType::HashTamper),
    };
    let cause = through(&diff::moved_dependencies(old, new));
    let incident = |(incident_type, severity, what): (IncidentType, Severity, &str)| {
        let is_its_own = |change: &Change| type_of(change) == Some(incident_type);
        let is_tamper = incident_type == IncidentType::HashTamper;
        if !(changes.iter().any(is_its_own) || is_tamper && hash_moved) {
            return None;
        }
        let changes =
            Vec::from_iter(changes.iter().filter(|it| is_tamper || is_its_own(it)).cloned());
        let tools = changes.iter().filter(|change| change.subject == Subject::Tool);
        Some(Incident {
            package_name: name.into(),
            version: new.version.clone(),
            incident_type,
            severity,
            details: format!("{what} without a new version{cause}."),
            old_hash: Some(old_hash.clone()),
            new_hash: Some(new_hash.clone()),
            affected_tools: Vec::from_iter(BTreeSet::from_iter(tools.map(|it| it.name.clone()))),
            changes,
        })
    };
    let kinds = [
        (IncidentType::HashTamper, Severity::Critical, "What it serves changed"),
        (IncidentType::InstallScript, Severity::Critical, "An install script changed"),
        (IncidentType::NewEffect, Severity::Critical, "What it can do changed"),
        (IncidentType::ToolAdded, Severity::High, "Tools were added"),
        (IncidentType::ToolRemoved, Severity::Medium, "Tools were removed"),
    ];
    kinds.into_iter().filter_map(incident).collect()
}
