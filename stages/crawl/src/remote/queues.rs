//! The queues that one run fills from the listings, and that the shards then work off.
//!
//! They hold every likely candidate ever found, so a shard that lost its state starts from them
//! alone. What a feed or the list of all names gave is kept for a few runs.

use std::collections::{BTreeMap, HashMap, HashSet};

use anyhow::Result;
use mcp_passport_model::Purl;
use mcp_passport_registries::{Candidate, OfficialEntry, Signal, Source};
use mcp_passport_store::checkpoint::{Checkpoint, CheckpointWriter};
use mcp_passport_store::snapshot::Snapshot;
use mcp_passport_store::{JsonText, ShortDigest, Timestamp, table};
use serde::{Deserialize, Serialize};

const CURSOR: &str = "queues";
const RUNS_KEPT: usize = 5;

table! {
    struct FoundRow in "found" {
        key: String,
        /// The run that wrote it.
        run: i64,
        is_lasting: bool,
        finding: JsonText,
    }

    struct Published in "packages" {
        purl: String,
    }
}

#[derive(Serialize, Deserialize)]
pub enum Finding {
    Candidate(Candidate),
    Entry(OfficialEntry),
}

/// Each run is named by when it started.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Runs {
    /// Those whose findings are all there, oldest first.
    kept: Vec<i64>,
    /// The last one whose findings are not.
    pub forgotten: i64,
    pub rounds: BTreeMap<Source, Rounds>,
}

/// For one source, the last run in which a round of its listings ended, and in which one ended that
/// left its changes unknown, or its feeds in doubt.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Rounds {
    pub ended: i64,
    pub uncovered: i64,
    pub distrusted: i64,
}

impl Runs {
    pub fn of(queues: &Checkpoint) -> Result<Self> {
        Ok(serde_json::from_value::<Option<_>>(queues.cursor(CURSOR).clone())?.unwrap_or_default())
    }

    pub fn last(&self) -> i64 {
        self.kept.last().copied().unwrap_or_default()
    }
}

/// What the runs after `taken` found.
pub fn findings(queues: &Checkpoint, taken: i64) -> Result<impl Iterator<Item = Result<Finding>>> {
    let rows = queues.rows::<FoundRow>()?.1;
    let news = rows.filter(move |row| row.as_ref().map_or(true, |row| row.run > taken));
    Ok(news.map(|row| Ok(row?.finding.parse()?)))
}

pub struct QueueWriter<'a> {
    writer: &'a CheckpointWriter,
    runs: Runs,
    /// A digest of each lasting finding, by that of its key.
    lasting: HashMap<ShortDigest, ShortDigest>,
    /// The packages that a shard may know.
    known: HashSet<ShortDigest>,
    pub shards: u32,
}

fn package_key(purl: &str) -> ShortDigest {
    ShortDigest::of(&Purl::published_with(purl).to_lowercase())
}

impl<'a> QueueWriter<'a> {
    /// Starts a run, and drops what is kept no longer.
    pub fn open(
        queues: &Checkpoint,
        writer: &'a CheckpointWriter,
        snapshot: Option<&Snapshot>,
        shards: u32,
    ) -> Result<Self> {
        let mut runs = Runs::of(queues)?;
        runs.kept.push(Timestamp::now().0.max(runs.last() + 1));
        if runs.kept.len() > RUNS_KEPT {
            runs.forgotten = runs.kept.remove(0);
        }
        let mut this =
            Self { writer, runs, lasting: HashMap::new(), known: HashSet::new(), shards };
        writer.append(|batch| {
            batch.clear::<FoundRow>();
            for row in queues.rows::<FoundRow>()?.1 {
                let row = row?;
                if row.is_lasting {
                    this.note(&row, &row.finding.parse()?);
                }
                if row.is_lasting || row.run > this.runs.forgotten {
                    batch.push(row)?;
                }
            }
            batch.set_cursor(CURSOR, serde_json::to_value(&this.runs)?);
            Ok(())
        })?;
        for row in snapshot.map(Snapshot::rows::<Published>).transpose()?.into_iter().flatten() {
            this.known.insert(package_key(&row?.purl));
        }
        Ok(this)
    }

    /// Tells whether it is news.
    fn note(&mut self, row: &FoundRow, finding: &Finding) -> bool {
        if let Finding::Candidate(candidate) = finding {
            self.known.insert(package_key(&candidate.id.purl().package()));
        }
        let digest = ShortDigest::of(&row.finding.0);
        self.lasting.insert(ShortDigest::of(&row.key), digest) != Some(digest)
    }

    pub fn add_entry(&mut self, entry: &OfficialEntry) -> Result<()> {
        let key = format!("entry {}@{}", entry.name, entry.version);
        self.add(key, &Finding::Entry(entry.clone()), true)
    }

    pub fn add_candidate(&mut self, candidate: Candidate) -> Result<()> {
        let Candidate { id, signal, changed, hints } = &candidate;
        let is_known = || self.known.contains(&package_key(&id.purl().package()));
        if *signal == Signal::IfKnown && !is_known() {
            return Ok(());
        }
        // Listings know different things of one package, and none may replace another's.
        let key = format!("{id} {signal:?} {} {}", hints.usage.is_some(), hints.code.is_some());
        let is_lasting = *signal == Signal::Likely;
        if *changed || !is_lasting {
            self.add(format!("{key} {changed}"), &Finding::Candidate(candidate.clone()), false)?;
        }
        if is_lasting {
            self.add(key, &Finding::Candidate(Candidate { changed: false, ..candidate }), true)?;
        }
        Ok(())
    }

    fn add(&mut self, key: String, finding: &Finding, is_lasting: bool) -> Result<()> {
        let row =
            FoundRow { key, run: self.runs.last(), is_lasting, finding: JsonText::of(finding) };
        if !is_lasting || self.note(&row, finding) { self.writer.push(row) } else { Ok(()) }
    }

    pub fn end_round(&mut self, source: Source, is_covered: bool, is_trusted: bool) -> Result<()> {
        let run = self.runs.last();
        let rounds = self.runs.rounds.entry(source).or_default();
        rounds.ended = run;
        rounds.uncovered = if is_covered { rounds.uncovered } else { run };
        rounds.distrusted = if is_trusted { rounds.distrusted } else { run };
        self.writer.append(|batch| {
            batch.set_cursor(CURSOR, serde_json::to_value(&self.runs)?);
            Ok(())
        })
    }
}
