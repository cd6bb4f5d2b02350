//! The last stage: publishes the accepted rows, on top of the previous snapshot, as a new snapshot
//! with its reports.

mod audit;
mod dataset;
mod delta;
mod imports;
mod links;
mod passports;
mod publish;
mod shrinkage;
mod site;
mod tables;

use std::collections::BTreeMap;
use std::fmt;
use std::num::NonZero;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use mcp_passport_catalog::index::{self, Entry, IndexWriter};
use mcp_passport_model::text::count;
use mcp_passport_store::checkpoint::{Checkpoint, CheckpointWriter, Inputs};
use mcp_passport_store::durable::PendingFile;
use mcp_passport_store::snapshot::{Manifest, Snapshot};
use mcp_passport_store::work::{COMPILE, CRAWL, VALIDATE};
use mcp_passport_store::{Damage, Layout, Run, Timestamp, stamp};
use serde::Serialize;

use audit::Audit;
use dataset::Dataset;
use delta::Delta;
use passports::PassportFile;
use publish::Staging;
use site::Site;
use tables::Tables;

/// Changes whenever the same rows may give other files.
const VERSION: u32 = 3;
const PUBLISHED: &str = "dataset_version";
const MILLISECONDS: &str = "milliseconds";

#[derive(Clone, Debug, clap::Args)]
#[group(id = "compile")]
pub struct Options {
    /// How many of each package's newest distinct toolsets passports.json.gz spells out
    #[arg(long, value_name = "N", default_value = "5")]
    pub full_toolsets: NonZero<usize>,
    /// Snapshot folders whose releases join this one's, such as those of other shards
    #[arg(long, value_name = "DIR", num_args = 1..)]
    pub merge: Vec<PathBuf>,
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

/// How long the last compile took, for planning a time budget.
pub fn last_duration(layout: &Layout) -> Result<Duration> {
    Ok(Duration::from_millis(
        Checkpoint::open(layout, COMPILE)?.cursor(MILLISECONDS).as_u64().unwrap_or_default(),
    ))
}

pub fn run(run: &Run, options: &Options) -> Result<Summary> {
    let started = Instant::now();
    let layout = &run.layout;
    let latest = &run.previous.snapshot;
    let open = |folder: &PathBuf| {
        Snapshot::open(folder)?.with_context(|| format!("{} holds no snapshot", folder.display()))
    };
    let merged = options.merge.iter().map(open).collect::<Result<Vec<_>>>()?;
    let has_snapshot = latest.is_some() || !merged.is_empty();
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
        Checkpoint::open(layout, CRAWL)?.digest(),
        imports::revision(layout)?,
        Timestamp::source_date()?,
    ));
    let inputs =
        Inputs::from([(VALIDATE.into(), accepted.digest()), ("settings".into(), settings)]);
    let own = Checkpoint::open(layout, COMPILE)?;
    let summary = |manifest: Manifest| Summary {
        is_new: whole_previous(run)
            .is_none_or(|last| last.manifest.dataset_version != manifest.dataset_version),
        dataset_version: Some(manifest.dataset_version),
        snapshot: layout.latest(),
        reports: layout.reports(),
        row_counts: manifest.row_counts,
        statuses: manifest.statuses,
    };
    if let Some(last) = whole_previous(run)
        && own.is_finished_for(&inputs)
        && *own.cursor(PUBLISHED) == last.manifest.dataset_version
        && audit::exists(layout)
        && site::exists(layout)
    {
        return Ok(summary(last.manifest.clone()));
    }
    merged.iter().try_for_each(Snapshot::verify)?;

    let earlier: Vec<_> = latest.iter().chain(&merged).collect();
    let manifest = match build(run, options, &accepted, &earlier) {
        Err(error) if error.is::<dataset::OutOfTime>() => None,
        manifest => Some(manifest?),
    };
    let writer = CheckpointWriter::new(own, inputs);
    writer.append(|batch| {
        // An attempt that was cut short asks for more time than it had.
        let spent = started.elapsed() * if manifest.is_some() { 1 } else { 2 };
        batch.set_cursor(MILLISECONDS, spent.as_millis() as u64);
        batch.set_cursor(
            PUBLISHED,
            manifest.as_ref().map(|manifest| manifest.dataset_version.clone()),
        );
        Ok(())
    })?;
    writer.close(manifest.is_some())?;
    Ok(manifest.map(summary).unwrap_or_default())
}

fn whole_previous(run: &Run) -> Option<&Snapshot> {
    run.previous.snapshot.as_ref().filter(|_| run.previous.damage.is_none())
}

fn build(
    run: &Run,
    options: &Options,
    accepted: &Checkpoint,
    earlier: &[&Snapshot],
) -> Result<Manifest> {
    let mut dataset = Dataset::gather(run, accepted, earlier)?;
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
    let mut delta = whole_previous(run).map(|last| Delta::new(&run.layout, last)).transpose()?;
    let mut audit = Audit::default();
    let mut site = Site::new(&run.layout)?;
    while let Some(mut package) = dataset.next_package()? {
        mcp_passport_report_card::grade_passport(&mut package.passport);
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
    if let Some(Damage { cause, lost: Some(last) }) = &run.previous.damage {
        let advice = format!(
            "{cause}: restore it, or delete snapshots/latest to go on without what it held"
        );
        shrinkage::check(last, &manifest, 0, &advice)?;
    }
    let manifest = staging.seal(manifest, dataset.newest_date)?;
    delta.map(|delta| delta.finish(&manifest.dataset_version)).transpose()?;
    staging.publish(&manifest)?;
    audit.write(&run.layout, &manifest)?;
    site.finish(&run.layout, &manifest.dataset_version)?;
    Ok(manifest)
}
