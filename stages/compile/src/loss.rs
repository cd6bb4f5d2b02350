//! The guard against publishing less than a snapshot held whose records can no longer be read.

use std::collections::HashSet;
use std::fs::File;
use std::io::{BufRead, BufReader};

use anyhow::{Context, Result, ensure};
use flate2::read::GzDecoder;
use mcp_passport_model::precedence::knowledge;
use mcp_passport_model::text::count;
use mcp_passport_model::{Passport, Purl, Status};
use mcp_passport_store::snapshot::{Manifest, PASSPORTS, Snapshot, file_name};
use mcp_passport_store::{ShortDigest, table};
use serde::Deserialize;

use crate::memory::Memory;
use crate::shrinkage;

table! {
    struct Outcome in "releases" {
        purl: String,
        version: String,
        status: String,
    }
}

pub struct Loss<'a> {
    lost: &'a Snapshot,
    cause: &'a str,
    /// The releases that had a result, and have none yet. Absent if no file tells which they were.
    wanted: Option<HashSet<ShortDigest>>,
}

fn with_result(purl: &str, version: &str, status: Status) -> Option<ShortDigest> {
    (knowledge(status) > 0).then(|| ShortDigest::of(&Purl::release_id(purl, version)))
}

impl<'a> Loss<'a> {
    pub fn new(lost: &'a Snapshot, cause: &'a str) -> Self {
        Self { lost, cause, wanted: by_passports(lost).or_else(|_| by_table(lost)).ok() }
    }

    pub fn make_good(&mut self, passport: &Passport) {
        let Some(wanted) = &mut self.wanted else { return };
        for release in &passport.versions {
            with_result(&passport.purl, &release.version, release.status)
                .map(|it| wanted.remove(&it));
        }
    }

    pub fn check(self, memory: &Memory, next: &Manifest) -> Result<()> {
        let folder = self.lost.folder.canonicalize().unwrap_or_else(|_| self.lost.folder.clone());
        let advice = format!(
            "{}: restore it or, to go on without what it held, delete {} and any link to it",
            self.cause,
            folder.display()
        );
        match self.wanted {
            Some(wanted) => ensure!(
                wanted.is_empty(),
                "not published: the results of {} would be lost; {advice}",
                count(wanted.len(), "release")
            ),
            None => ensure!(
                memory.has_published(&self.lost.manifest.dataset_version),
                "not published: what the last snapshot held is not known; {advice}"
            ),
        }
        shrinkage::check(&self.lost.manifest, next, 0, &advice)
    }
}

/// Each passport has a line of its own, and gzip's checksum vouches for them all.
fn by_passports(lost: &Snapshot) -> Result<HashSet<ShortDigest>> {
    #[derive(Deserialize)]
    struct Package {
        purl: String,
        versions: Vec<Release>,
    }
    #[derive(Deserialize)]
    struct Release {
        version: String,
        status: Status,
    }
    let mut wanted = HashSet::new();
    let mut lines =
        BufReader::new(GzDecoder::new(File::open(lost.folder.join(PASSPORTS))?)).lines();
    lines.next().context("it is empty")??;
    for line in lines {
        let line = line?;
        if line.starts_with('"') {
            let member = format!("{{{}}}", line.trim_end_matches(','));
            let member: std::collections::HashMap<String, Package> = serde_json::from_str(&member)?;
            for Package { purl, versions } in member.values() {
                wanted.extend(
                    versions.iter().filter_map(|it| with_result(purl, &it.version, it.status)),
                );
            }
        }
    }
    Ok(wanted)
}

fn by_table(lost: &Snapshot) -> Result<HashSet<ShortDigest>> {
    let name = file_name::<Outcome>();
    lost.manifest.files.get(&name).context("it is not listed")?.check(&lost.folder.join(name))?;
    let mut wanted = HashSet::new();
    for row in lost.rows::<Outcome>()? {
        let Outcome { purl, version, status } = row?;
        wanted.extend(with_result(&purl, &version, serde_json::from_value(status.into())?));
    }
    Ok(wanted)
}
