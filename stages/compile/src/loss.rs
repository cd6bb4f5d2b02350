//! The guard against publishing less than a snapshot held whose records can no longer be read.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result, ensure};
use flate2::read::GzDecoder;
use mcp_passport_model::precedence::knowledge;
use mcp_passport_model::text::count;
use mcp_passport_model::{Passport, Purl, Release};
use mcp_passport_store::ShortDigest;
use mcp_passport_store::snapshot::{Manifest, PASSPORTS, ReleaseRecord, Snapshot, file_name};

use crate::gather::EarlierRelease;
use crate::memory::Memory;
use crate::shrinkage;

pub struct Loss<'a> {
    lost: &'a Snapshot,
    cause: &'a str,
    /// Absent if no file tells what it held.
    held: Option<Held>,
}

#[derive(Default)]
struct Held {
    /// Those that the next snapshot does not have yet.
    facts: Mutex<HashSet<ShortDigest>>,
    /// Which working copy had each name.
    claims: HashSet<ShortDigest>,
}

impl Held {
    fn add(&mut self, purl: &str, release: &Release) {
        self.facts.get_mut().unwrap_or_else(PoisonError::into_inner).extend(facts(purl, release));
        self.claims.extend(claim(purl, release));
    }
}

fn about(purl: &str, release: &Release, fact: &str) -> ShortDigest {
    ShortDigest::of(&format!("{} {fact}", Purl::release_id(purl, &release.version)))
}

/// What must not be lost of a release.
fn facts(purl: &str, release: &Release) -> impl Iterator<Item = ShortDigest> {
    let result = (knowledge(release.status) > 0).then_some("result");
    let withdrawal = release.info.withdrawn.is_some().then_some("withdrawal");
    let tampering = (!release.info.other_digests.is_empty()).then_some("tampering");
    [result, withdrawal, tampering].into_iter().flatten().map(|fact| about(purl, release, fact))
}

fn claim(purl: &str, release: &Release) -> Option<ShortDigest> {
    release.info.local_input.as_ref().map(|input| about(purl, release, input))
}

impl<'a> Loss<'a> {
    pub fn new(lost: &'a Snapshot, cause: &'a str) -> Self {
        Self { lost, cause, held: by_table(lost).or_else(|_| by_passports(lost)).ok() }
    }

    /// Whether this working copy had the name that it claims.
    pub fn had_name(&self, purl: &str, release: &Release) -> bool {
        let claim = self.held.as_ref().zip(claim(purl, release));
        claim.is_some_and(|(held, claim)| held.claims.contains(&claim))
    }

    pub fn make_good(&self, purl: &str, records: &[ReleaseRecord]) {
        let Some(held) = &self.held else { return };
        let mut missing = held.facts.lock().unwrap_or_else(PoisonError::into_inner);
        for fact in records.iter().flat_map(|record| facts(purl, &record.release)) {
            missing.remove(&fact);
        }
    }

    pub fn check(self, memory: &Memory, next: &Manifest) -> Result<()> {
        let folder = self.lost.folder.canonicalize().unwrap_or_else(|_| self.lost.folder.clone());
        let advice = format!(
            "{}: restore it or, to go on without what it held, delete {} and any link to it",
            self.cause,
            folder.display()
        );
        match self.held {
            Some(Held { facts, .. }) => {
                let missing = facts.into_inner().unwrap_or_else(PoisonError::into_inner).len();
                ensure!(
                    missing == 0,
                    "not published: {} about releases would be lost; {advice}",
                    count(missing, "fact")
                );
            }
            None => {
                ensure!(
                    memory.has_published(&self.lost.manifest.dataset_version),
                    "not published: what the last snapshot held is not known; {advice}"
                );
                let last = Manifest { row_counts: memory.row_counts(), ..Manifest::default() };
                shrinkage::check(&last, next, 0, &advice)?;
            }
        }
        shrinkage::check(&self.lost.manifest, next, 0, &advice)
    }
}

fn by_table(lost: &Snapshot) -> Result<Held> {
    let name = file_name::<EarlierRelease>();
    lost.manifest.files.get(&name).context("it is not listed")?.check(&lost.folder.join(name))?;
    let mut held = Held::default();
    for row in lost.rows::<EarlierRelease>()? {
        let EarlierRelease { purl, record, .. } = row?;
        held.add(&purl, &record.parse::<ReleaseRecord>()?.release);
    }
    Ok(held)
}

/// Each passport has a line of its own, and gzip's checksum vouches for them all.
fn by_passports(lost: &Snapshot) -> Result<Held> {
    let file = File::open(lost.folder.join(PASSPORTS))?;
    let mut lines = BufReader::new(GzDecoder::new(file)).lines();
    lines.next().context("it is empty")??;
    let mut held = Held::default();
    for line in lines {
        let line = line?;
        if !line.starts_with('"') {
            continue;
        }
        let member = format!("{{{}}}", line.trim_end_matches(','));
        for passport in serde_json::from_str::<HashMap<String, Passport>>(&member)?.values() {
            passport.versions.iter().for_each(|release| held.add(&passport.purl, release));
        }
    }
    Ok(held)
}
