//! The last stage: publishes the accepted rows, on top of the previous snapshot, as a new snapshot
//! with its reports.

mod audit;
mod claims;
mod dataset;
mod delta;
mod gather;
mod imports;
mod layers;
mod links;
mod loss;
mod memory;
mod passports;
mod publish;
mod reports;
mod shrinkage;
mod site;
mod supersede;
mod tables;

use std::collections::BTreeMap;
use std::fmt;
use std::num::NonZero;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result};
use mcp_passport_catalog::index::{self, Entry, IndexWriter};
use mcp_passport_model::text::count;
use mcp_passport_store::checkpoint::{Checkpoint, Inputs};
use mcp_passport_store::durable::PendingFile;
use mcp_passport_store::snapshot::{Manifest, Snapshot};
use mcp_passport_store::work::VALIDATE;
use mcp_passport_store::{Damage, Run, Timestamp, stamp};
use serde::Serialize;

use audit::Audit;
use delta::Delta;
use loss::Loss;
pub use memory::last_duration;
use memory::{Compiled, Memory};
use passports::PassportFile;
use publish::Staging;
use site::Site;
use tables::Tables;

/// Changes whenever the same rows may give other files.
const VERSION: u32 = 4;

#[derive(Clone, Debug, clap::Args)]
#[group(id = "compile")]
pub struct Options {
    /// How many of each package's newest distinct toolsets passports.json.gz spells out
    #[arg(long, value_name = "N", default_value = "5")]
    pub full_toolsets: NonZero<usize>,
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
    let started = Instant::now();
    let layout = &run.layout;
    let memory = Memory::open(run)?;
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
        merged_versions,
        run.shard,
        memory.crawl_digest(),
        imports::revision(layout)?,
        Timestamp::source_date()?,
    ));
    let inputs =
        Inputs::from([(VALIDATE.into(), accepted.digest()), ("settings".into(), settings)]);
    let summary = |manifest: Manifest| Summary {
        is_new: run
            .previous
            .whole()
            .is_none_or(|last| last.manifest.dataset_version != manifest.dataset_version),
        dataset_version: Some(manifest.dataset_version),
        snapshot: layout.latest(),
        reports: layout.reports(),
        row_counts: manifest.row_counts,
        statuses: manifest.statuses,
    };
    if let Some(last) = run.previous.whole()
        && memory.is_current(&inputs, &last.manifest.dataset_version, &reports::revision(layout))
    {
        return Ok(summary(last.manifest.clone()));
    }
    merged.iter().try_for_each(Snapshot::verify)?;

    let manifest = match build(run, options, &accepted, merged, &memory) {
        Err(error) if error.is::<dataset::OutOfTime>() => {
            memory.save_attempt(inputs, started.elapsed())?;
            return Ok(Summary::default());
        }
        manifest => manifest?,
    };
    let compiled = Compiled {
        manifest: &manifest,
        accepted: &accepted,
        merged,
        reports: reports::revision(layout),
        spent: started.elapsed(),
    };
    memory.save(inputs, &compiled)?;
    Ok(summary(manifest))
}

fn build(
    run: &Run,
    options: &Options,
    accepted: &Checkpoint,
    merged: &[Snapshot],
    memory: &Memory,
) -> Result<Manifest> {
    let damage = run.previous.damage.as_ref();
    let mut loss = damage.and_then(|Damage { cause, lost }| Some(Loss::new(lost.as_ref()?, cause)));
    let mut dataset = gather::dataset(run, accepted, merged, memory, loss.as_ref())?;
    let staging = Staging::new(&run.layout)?;
    let mut tables = Tables::create(staging.folder())?;
    let mut passports = PassportFile::create(
        staging.folder(),
        dataset.package_count(),
        options.full_toolsets.get(),
    )?;
    let mut index = IndexWriter::new(
        PendingFile::create(&staging.folder().join(index::FILE_NAME))?,
        &run.layout.work(),
    )?;
    let mut delta = run.previous.whole().map(|last| Delta::new(&run.layout, last)).transpose()?;
    let mut audit = Audit::default();
    let mut site = Site::new(&run.layout)?;
    while let Some(mut package) = dataset.next_package()? {
        mcp_passport_report_card::grade_passport(&mut package.passport);
        loss.iter_mut().for_each(|loss| loss.make_good(&package.passport));
        let history = package.passport.history();
        tables.add_package(&package, &history)?;
        audit.add(&package.passport, &history);
        site.add(&package.passport, &history)?;
        index.add(Entry::new(package.passport.clone())?)?;
        let member = passports.add(&package.key, package.passport)?;
        delta.iter_mut().try_for_each(|delta| delta.add(&package.key, &member))?;
    }
    dataset.for_each_tool(|id, definition| tables.add_tool(id, definition))?;
    dataset.links.into_index().try_for_each(|row| tables.push(row))?;
    let mut manifest = tables.finish(dataset.quarantine)?;
    manifest.files.extend([
        passports.finish()?,
        (index::FILE_NAME.into(), index.finish(0, Vec::new())?.commit()?),
    ]);
    if let (Some(percent), Some(last)) = (options.max_shrink, &run.previous.snapshot) {
        shrinkage::check(
            &last.manifest,
            &manifest,
            percent,
            "if that is meant, raise --max-shrink",
        )?;
    }
    loss.map(|loss| loss.check(memory, &manifest)).transpose()?;
    (manifest.shards, manifest.based_on) = layers::coverage(run, merged);
    let manifest = staging.seal(manifest, dataset.newest_date)?;
    delta.map(|delta| delta.finish(&manifest.dataset_version)).transpose()?;
    staging.publish(&manifest)?;
    audit.write(&run.layout, &manifest)?;
    site.finish(&run.layout, &manifest.dataset_version)?;
    Ok(manifest)
}
