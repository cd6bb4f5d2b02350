//! The last stage: publishes the accepted rows, on top of the previous snapshot, as a new snapshot
//! with its reports.
//!
//! Packages are rendered in small blocks, which are kept. A run renders those that have changed, and
//! copies all of them into the new files. `docs/architecture.md` says how to add a table.

mod accepted;
mod assemble;
mod audit;
mod batches;
mod blocks;
mod claims;
mod clock;
mod counts;
mod dataset;
mod definitions;
mod delta;
mod documents;
mod earlier;
mod gather;
mod imports;
mod job;
mod layers;
mod links;
mod loss;
mod memory;
mod package;
mod passports;
mod plan;
mod publish;
mod records;
mod render;
mod reports;
mod risks;
mod shrinkage;
mod similar;
mod site;
mod supersede;
mod tables;

use std::collections::BTreeMap;
use std::fmt;
use std::num::NonZero;
use std::path::PathBuf;

use anyhow::{Context, Result};
use mcp_passport_model::text::count;
use mcp_passport_store::checkpoint::{Checkpoint, Inputs};
use mcp_passport_store::snapshot::{Coverage, Manifest, Snapshot};
use mcp_passport_store::work::VALIDATE;
use mcp_passport_store::{Layout, Run, Timestamp, note, stamp};
use serde::Serialize;

use blocks::{Blocks, Damaged};
use clock::{Clock, OutOfTime};
use job::Job;
pub use memory::last_duration;
use memory::{Compiled, Memory};

/// Changes whenever the same rows may give other files, also through an edit to grading, comparing
/// or indexing. Blocks of another version are rendered again.
const VERSION: u32 = 27;

#[derive(Clone, Debug, clap::Args)]
#[group(id = "compile")]
pub struct Options {
    /// How many of each package's newest distinct toolsets passports.json.gz spells out
    #[arg(long, value_name = "N", default_value = "5")]
    pub full_toolsets: NonZero<usize>,
    /// The most that the web catalog may hold, in megabytes; the least used servers lose their pages
    #[arg(long, value_name = "MB", default_value = "900")]
    pub site_budget: u64,
    /// Snapshot folders whose releases join this one's, such as those of other shards
    #[arg(long, value_name = "DIR", num_args = 1..)]
    pub merge: Vec<PathBuf>,
    /// Succeed although a shard is missing. Its packages stay as the last snapshot has them
    #[arg(long)]
    pub allow_missing_shards: bool,
    /// Refuse to publish if packages, releases, known servers or tools fall by more than this many
    /// percent
    #[arg(long, value_name = "PERCENT", value_parser = clap::value_parser!(u8).range(..=100))]
    pub max_shrink: Option<u8>,
    /// Set by `merge --use-up`.
    #[arg(skip)]
    pub uses_up_inputs: bool,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Summary {
    /// Absent if the run stopped first; then the last snapshot stands.
    pub dataset_version: Option<String>,
    /// It differs from the snapshot that was the latest.
    pub is_new: bool,
    pub snapshot: PathBuf,
    pub reports: PathBuf,
    pub row_counts: BTreeMap<String, u64>,
    pub statuses: BTreeMap<String, u64>,
    pub coverage: Coverage,
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(version) = &self.dataset_version else {
            return write!(f, "Stopped before a snapshot was published.");
        };
        let rows = |table: &str| self.row_counts.get(table).copied().unwrap_or_default();
        let outcomes: Vec<_> =
            self.statuses.iter().map(|(status, releases)| format!("{releases} {status}")).collect();
        writeln!(f, "Packages:  {}, in {}", rows("packages"), count(rows("releases"), "release"))?;
        writeln!(
            f,
            "Outcomes:  {}",
            if outcomes.is_empty() { "none".into() } else { outcomes.join(", ") }
        )?;
        writeln!(
            f,
            "Tools:     {}, with {}",
            rows("release_tools"),
            count(rows("tools"), "distinct definition")
        )?;
        if rows("quarantine") > 0 {
            writeln!(
                f,
                "Left out:  {}; quarantine.parquet says why",
                count(rows("quarantine"), "record")
            )?;
        }
        writeln!(
            f,
            "Snapshot:  {} ({version}{})",
            self.snapshot.display(),
            if self.is_new { "" } else { ", unchanged" }
        )?;
        write!(f, "Reports:   {}", self.reports.display())
    }
}

/// The next run renders them again. Tells how many bytes that freed.
pub fn remove_blocks(layout: &Layout) -> u64 {
    Blocks::open(layout).remove_unless(|_| false)
}

pub fn run(run: &Run, options: &Options) -> Result<Summary> {
    let open = |folder: &PathBuf| {
        Snapshot::open(folder)?.with_context(|| format!("{} holds no snapshot", folder.display()))
    };
    let merged = options.merge.iter().map(open).collect::<Result<Vec<_>>>()?;
    let summary = compile(run, options, &merged)?;
    // What the shards hold is kept in any case, as a later merge can only add to it.
    layers::check_shards(run, &merged, options.allow_missing_shards)
        .context("the merge is not whole")?;
    Ok(summary)
}

fn compile(run: &Run, options: &Options, merged: &[Snapshot]) -> Result<Summary> {
    let layout = &run.layout;
    let memory = Memory::open(run)?;
    let clock = Clock::start(&run.budget, memory.has_stalled());
    let searches = counts::searches(run, merged)?;
    let has_snapshot = run.previous.snapshot.is_some() || !merged.is_empty();
    let accepted = if has_snapshot {
        Checkpoint::open(layout, VALIDATE)
    } else {
        Checkpoint::require(layout, VALIDATE)
    }?;
    let merged_versions: Vec<_> =
        merged.iter().map(|snapshot| &snapshot.manifest.dataset_version).collect();
    let settings = stamp(&(
        VERSION,
        options.full_toolsets,
        options.site_budget,
        site::grader::is_built_in(),
        &searches,
        merged_versions,
        run.shard,
        memory.crawl_digest(),
        imports::revision(layout)?,
        risks::revision(layout),
        Timestamp::source_date()?,
    ));
    let inputs =
        Inputs::from([(VALIDATE.into(), accepted.digest()), ("settings".into(), settings)]);
    let last_version = run.previous.snapshot.as_ref().map(|it| &it.manifest.dataset_version);
    let summary = |manifest: Manifest| Summary {
        is_new: last_version != Some(&manifest.dataset_version) || run.previous.whole().is_none(),
        dataset_version: Some(manifest.dataset_version),
        snapshot: layout.latest(),
        reports: layout.reports(),
        row_counts: manifest.row_counts,
        statuses: manifest.statuses,
        coverage: manifest.coverage,
    };
    let reports = reports::revision(layout);
    if last_version.is_some_and(|version| memory.is_current(&inputs, version, &reports))
        && let Some(last) = run.previous.whole()
    {
        return Ok(summary(last.manifest.clone()));
    }
    merged.iter().try_for_each(Snapshot::verify_for_merge)?;

    let job = Job {
        run,
        clock: &clock,
        options,
        accepted: &accepted,
        merged,
        memory: &memory,
        searches: &searches,
        reports: &reports,
    };
    let outcome = job.publish().or_else(|error| {
        if options.uses_up_inputs {
            return Err(error);
        }
        note(&format!("{}; every block is rendered again", error.downcast::<Damaged>()?));
        job.publish()
    });
    if clock.has_overrun() {
        note("the time budget is too short for a snapshot of this size, so this run took longer");
    }
    let (manifest, reports) = match outcome {
        Err(error) if error.is::<OutOfTime>() => {
            memory.save_attempt(inputs, &clock)?;
            return Ok(Summary::default());
        }
        outcome => outcome?,
    };
    let spent = clock.started.elapsed();
    let compiled = Compiled { manifest: &manifest, accepted: &accepted, merged, reports, spent };
    memory.save(inputs, &compiled)?;
    Ok(summary(manifest))
}
