//! What a server's change of version, since a baseline or a lock, changes in the server.

use anyhow::Result;
use mcp_passport_model::diff::{self, Diff};
use mcp_passport_model::text::count;
use mcp_passport_model::{Purl, Release};
use mcp_passport_workstation::compare::{Record, Upgrade};
use mcp_passport_workstation::finding::Finding;
use serde::Serialize;
use serde_json::json;

use super::Scan;

const NAMED_CHANGES: usize = 3;

#[derive(Serialize)]
pub struct Upgraded {
    pub server: String,
    pub old: String,
    pub new: String,
    #[serde(flatten)]
    pub diff: Diff,
}

impl Scan {
    /// Adds a finding for each upgrade that changes something.
    pub fn review_upgrades(&mut self, upgrades: Vec<Upgrade>) -> Result<()> {
        for upgrade in upgrades {
            let server = upgrade.new.shown.id.clone();
            let diff = self.diff_of(&upgrade)?;
            let [old, new] = upgrade.versions;
            if !self.upgrades.iter().any(|it| (&it.server, &it.old) == (&server, &old)) {
                let upgraded = Upgraded { server, old, new, diff };
                self.findings.extend(upgraded.finding());
                self.upgrades.push(upgraded);
            }
        }
        Ok(())
    }

    fn diff_of(&mut self, Upgrade { old, new, versions }: &Upgrade) -> Result<Diff> {
        let releases = self.release_of(old, &versions[0])?.zip(self.release_of(new, &versions[1])?);
        let live = |record: &Record, version: &String| {
            let mut lists = json!(record.live.as_ref()?);
            new.secrets.mask_json(&mut lists);
            Some(Release { version: version.clone(), ..Release::live(&lists) })
        };
        let listed = || live(old, &versions[0]).zip(live(new, &versions[1]));
        let is_comparable = |(old, new): &(Release, Release)| diff::are_comparable(old, new);
        Ok(match releases.clone().filter(is_comparable).or_else(listed).or(releases) {
            Some((old, new)) => diff::releases(&old, &new),
            None => Diff {
                not_compared: vec!["everything, as a passport of one side is not at hand".into()],
                ..Diff::default()
            },
        })
    }

    /// The catalog's record goes before a stored one of the same bytes, which an earlier analyzer
    /// may have made.
    fn release_of(&mut self, record: &Record, version: &str) -> Result<Option<Release>> {
        let stored = record.release.clone().filter(|release| release.version == version);
        let Some(package) = record.shown.package.as_ref().filter(|package| package.public) else {
            return Ok(stored);
        };
        let purl = Purl::new(&package.ecosystem, &package.name).at(version);
        let digest = |release: &Release| release.info.artifact_digest.clone();
        let is_it = |it: &Release| stored.as_ref().is_none_or(|own| digest(own) == digest(it));
        Ok(self.library.release(&purl)?.filter(is_it).or(stored))
    }
}

impl Upgraded {
    fn finding(&self) -> Option<Finding> {
        let Self { server, old, new, diff } = self;
        let severity = diff.severity()?;
        let gravest = diff.changes.iter().take_while(|change| change.severity == severity);
        let named = Vec::from_iter(gravest.take(NAMED_CHANGES).map(|change| change.headline()));
        let changes = count(diff.changes.len(), "change");
        let message = format!("{old} to {new} makes {changes}: {}", named.join("; "));
        Some(Finding::new("risky-upgrade", severity.into(), server, message, &json!(diff.changes)))
    }

    pub fn holes(&self) -> impl Iterator<Item = String> {
        self.diff.not_compared.iter().map(|what| format!("{}: {what}", self.server))
    }
}
