//! The lock file: what a project's servers listed when they were pinned. It holds nothing of one
//! machine, so that it can be committed. The digests of withheld values stay with the user who
//! pinned, in [`LocalDigests`].

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use mcp_passport_model::diff::Kind;
use mcp_passport_model::{Json, Object, hash};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::compare::{Author, Difference, Digests, Drift, Record, Upgrade, compare};
use crate::coverage::Absence;
use crate::discover::{file_name, resolved};
use crate::finding::{Finding, Severity};
use crate::keys::DigestKey;
use crate::skills::{Files, Skills};
use crate::{Coverage, Entry, Machine, formats, toolprint};

pub const FILE_NAME: &str = "mcp-passport.lock";
const TOOLPRINT_FILE_NAME: &str = "toolprint.lock";
const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct Lock {
    lock_format: u32,
    hash_version: u32,
    servers: BTreeMap<String, Record>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    skills: BTreeMap<String, Files>,
}

impl Default for Lock {
    fn default() -> Self {
        Self {
            lock_format: FORMAT,
            hash_version: hash::RECIPE_VERSION,
            servers: BTreeMap::new(),
            skills: BTreeMap::new(),
        }
    }
}

pub enum Pins {
    Ours(Lock),
    /// toolprint's entries, by its ids.
    Toolprint(Object),
}

/// What a scan found, to hold against a lock.
pub struct Found<'a> {
    pub records: &'a [Record],
    /// The entry of each record.
    pub entries: Vec<&'a Entry>,
    pub coverage: Coverage,
    pub skills: Option<&'a Skills>,
}

#[derive(Default)]
pub struct Verdict {
    pub findings: Vec<Finding>,
    /// What is pinned and could not be checked.
    pub not_checked: Vec<String>,
    /// Pins that the scan was not asked to look for.
    pub out_of_scope: Vec<String>,
    pub notes: Vec<String>,
    pub upgrades: Vec<Upgrade>,
}

/// The digests of one lock's servers, on the machine that pinned them.
#[derive(Default, Serialize, Deserialize)]
pub struct LocalDigests {
    digest_key: String,
    /// By id: the hash of the pin that they were made with, and the digests.
    servers: BTreeMap<String, (String, Digests)>,
}

impl LocalDigests {
    pub fn path(lock: &Path, machine: &Machine) -> PathBuf {
        let digest = hash::sha256(resolved(lock).as_os_str().as_encoded_bytes());
        machine
            .own_folder()
            .join("pins")
            .join(&digest["sha256:".len()..][..32])
            .with_extension("json")
    }

    /// None are as good as those of another key, or a damaged file: the check then says what it
    /// left out.
    pub fn read(lock: &Path, machine: &Machine, key: Option<&DigestKey>) -> Self {
        let digest_key = key.map(DigestKey::id).unwrap_or_default();
        let stored = formats::read_strict(&Self::path(lock, machine))
            .ok()
            .and_then(|file| Self::deserialize(file).ok());
        stored
            .filter(|stored| stored.digest_key == digest_key)
            .unwrap_or(Self { digest_key, ..Self::default() })
    }

    /// Someone else may have pinned it since.
    fn of(&self, pin: &Record) -> Digests {
        let stored = self
            .servers
            .get(&pin.shown.id)
            .filter(|(hash, _)| *hash == hash::wire_hash(&json!(pin)));
        stored.map(|(_, digests)| digests.clone()).unwrap_or_default()
    }
}

/// The nearest lock at or above `folder`. Within one folder, ours comes before toolprint's.
pub fn nearest(folder: &Path) -> Option<PathBuf> {
    let folder = resolved(folder);
    folder
        .ancestors()
        .flat_map(|folder| [FILE_NAME, TOOLPRINT_FILE_NAME].map(|name| folder.join(name)))
        .find(|file| file.exists())
}

pub fn read(path: &Path, machine: &Machine) -> Result<Pins> {
    let read = || -> Result<Pins> {
        let file = formats::read_strict(path)?;
        if file["lockfileVersion"] == 1 {
            return Ok(Pins::Toolprint(
                file["servers"].as_object().context("it has no `servers`")?.clone(),
            ));
        }
        ensure!(
            file["lock_format"].as_u64().is_none_or(|format| format == u64::from(FORMAT)),
            "it is in a format of a later release; update mcp-passport"
        );
        let is_whole = |lock: &Lock| {
            lock.servers.iter().all(|(id, pin)| *id == pin.shown.id && pin.live.is_some())
        };
        Lock::deserialize(&file)
            .ok()
            .filter(is_whole)
            .map(Pins::Ours)
            .ok_or(anyhow!("it is no lock file, or it is damaged"))
    };
    read().with_context(|| format!("cannot use the lock {}", machine.shown(path)))
}

impl Lock {
    /// Pins what was probed. A server that could not be probed keeps its pin, and one that is gone
    /// loses it.
    pub fn update(&mut self, found: &Found, local: &mut LocalDigests) {
        self.servers.retain(|id, pin| {
            found.records.iter().any(|record| record.shown.id == *id)
                || found.coverage.absence(&pin.shown) != Absence::Removed
        });
        for record in found.records.iter().filter(|record| record.live.is_some()) {
            let mut pin = Record { digests: Digests::new(), release: None, ..record.clone() };
            // The project's folder has another name and place on every machine.
            pin.shown.project = None;
            pin.shown.config_source = file_name(&record.shown.config_source);
            local.servers.insert(
                pin.shown.id.clone(),
                (hash::wire_hash(&json!(pin)), record.digests.clone()),
            );
            self.servers.insert(pin.shown.id.clone(), pin);
        }
        local.servers.retain(|id, _| self.servers.contains_key(id));
        if let Some(skills) = found.skills {
            self.skills.retain(|id, _| !skills.covers(id));
            self.skills.extend(skills.bundles.clone());
        }
    }

    pub fn check(&self, found: &Found, local: &LocalDigests) -> Verdict {
        let pins = Vec::from_iter(
            self.servers.values().map(|pin| Record { digests: local.of(pin), ..pin.clone() }),
        );
        let mut comparison = compare(&pins, found.records, &found.coverage, Author::Ourselves);
        // A project's lock is not expected to know its users' own servers.
        let is_expected = |record: &Record| match record.shown.scope.as_str() {
            "project" | "given" => record.shown.enabled,
            scope => record.shown.enabled && pins.iter().any(|pin| pin.shown.scope == scope),
        };
        comparison.changes.retain(|drift| {
            drift.difference != Difference::ServerAdded
                || found
                    .records
                    .iter()
                    .any(|record| record.shown.id == drift.server && is_expected(record))
        });
        let mut verdict = Verdict {
            findings: comparison.changes.iter().map(finding).collect(),
            not_checked: comparison.not_compared,
            out_of_scope: comparison.out_of_scope,
            notes: Vec::new(),
            upgrades: comparison.upgrades,
        };
        if pins
            .iter()
            .any(|pin| pin.digests.is_empty() && !verdict.out_of_scope.contains(&pin.shown.id))
        {
            verdict.notes.push(
                "withheld values are checked against the lock only where `pin` was run".into(),
            );
        }
        verdict.findings.extend(
            found.skills.map(|skills| check_skills(&self.skills, skills)).unwrap_or_default(),
        );
        let is_left_out = |id: &&String| found.skills.is_none_or(|skills| !skills.covers(id));
        verdict.out_of_scope.extend(self.skills.keys().filter(is_left_out).cloned());
        verdict
    }
}

impl Pins {
    pub fn check(&self, found: &Found, local: &LocalDigests) -> Verdict {
        match self {
            Self::Ours(lock) => lock.check(found, local),
            Self::Toolprint(pins) => toolprint::check(pins, found),
        }
    }
}

pub(crate) fn not_pinned(id: &str) -> Finding {
    Finding::new("rug-pull", Severity::Info, id, "it is not in the lock".into(), &Json::Null)
}

pub fn finding(Drift { server, difference }: &Drift) -> Finding {
    let (check, severity) = match difference {
        Difference::ServerAdded => return not_pinned(server),
        Difference::ServerRemoved | Difference::Version { .. } => ("config-change", Severity::Low),
        Difference::Config { .. } | Difference::FolderWidened { .. } => {
            ("config-change", Severity::High)
        }
        Difference::Contract(change) if change.kind == Kind::Added && change.flags.is_empty() => {
            ("rug-pull", Severity::Low)
        }
        Difference::Contract(_) => ("rug-pull", Severity::High),
    };
    let change =
        if let Difference::Contract(change) = difference { Some(change.clone()) } else { None };
    Finding {
        change,
        ..Finding::new(check, severity, server, difference.headline(), &json!(difference))
    }
}

fn check_skills(pinned: &BTreeMap<String, Files>, skills: &Skills) -> Vec<Finding> {
    let mut findings = Vec::from_iter(
        skills.bundles.keys().filter(|id| !pinned.contains_key(*id)).map(|id| not_pinned(id)),
    );
    let none = Files::new();
    for (id, before) in pinned.iter().filter(|(id, _)| skills.covers(id)) {
        let after = skills.bundles.get(id).unwrap_or(&none);
        for file in before.keys().chain(after.keys().filter(|file| !before.contains_key(*file))) {
            let what = match (before.get(file), after.get(file)) {
                (old, new) if old == new => continue,
                (None, _) => "was added",
                (_, None) => "was removed",
                _ => "has changed",
            };
            findings.push(Finding::new(
                "rug-pull",
                Severity::High,
                id,
                format!("{file} {what}"),
                &json!(after.get(file)),
            ));
        }
    }
    findings
}
