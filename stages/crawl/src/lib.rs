//! The first stage: lists what there is to fetch.
//!
//! A source is a function that hands packages and listings to a [`Recorder`]. What was listed once
//! stays listed.

mod advisories;
mod local;
mod remote;

use std::collections::BTreeSet;
use std::fmt;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use anyhow::{Result, ensure};
use mcp_passport_model::Json;
use mcp_passport_model::text::count;
use mcp_passport_registries::{Network, PackageId, Source, Target};
use mcp_passport_store::checkpoint::{Checkpoint, CheckpointWriter, Inputs, Stamps};
use mcp_passport_store::work::{CRAWL, ListedPackage, Listing};
use mcp_passport_store::{Layout, Run, Tally, say, stamp};
use serde::Serialize;

pub use advisories::AdvisorySources;
use remote::Crawler;
pub use remote::SourceReport;
pub use remote::rows;

const GENERATION: &str = "generation";
/// Set once a registry has been read into this root.
const HAS_REGISTRIES: &str = "has_registries";

/// With no source, a run goes on with what earlier runs listed, or starts from the built-in
/// samples.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Sources {
    /// Archives, scripts, source trees, or folders of those [default on a first run: the built-in
    /// samples]
    #[arg(long, value_name = "PATH", num_args = 1..)]
    pub from: Vec<PathBuf>,
    /// Packages by their package URL; one without a version means all its releases
    #[arg(long = "package", value_name = "PURL", num_args = 1..)]
    pub packages: Vec<Target>,
    /// Registries to crawl: npm, pypi, cargo, maven, nuget, go, github, docker, official
    #[arg(long = "source", value_name = "NAME", num_args = 1.., value_delimiter = ',')]
    pub named: Vec<Source>,
    /// Crawl every registry that has an address
    #[arg(long)]
    pub all: bool,
    /// Only look for new releases of known packages; with no source named, in every registry
    #[arg(long)]
    pub update_existing: bool,
    /// Look for new packages too; with no source named, in every registry
    #[arg(long)]
    pub discover_new: bool,
    /// Ask the registries about at most this many packages in this run
    #[arg(long, value_name = "N")]
    pub limit: Option<usize>,
    /// Read every listing from its start, and ask for every known package afresh
    #[arg(long, alias = "clear-checkpoint")]
    pub ignore_checkpoint: bool,
}

impl Sources {
    /// The registries to crawl.
    pub fn chosen(&self) -> BTreeSet<Source> {
        let implies_all = (self.update_existing || self.discover_new)
            && self.named.is_empty()
            && self.packages.is_empty()
            && self.from.is_empty();
        if self.all || implies_all {
            Source::ALL.into()
        } else {
            self.named.iter().copied().collect()
        }
    }

    fn discovers(&self) -> bool {
        self.all || self.discover_new || !self.update_existing
    }

    fn names_a_registry(&self) -> bool {
        !self.packages.is_empty() || !self.chosen().is_empty()
    }

    /// The registries whose listed releases this run may download. With `--from` alone there are
    /// none.
    pub fn reach(&self, layout: &Layout) -> Result<BTreeSet<Source>> {
        let mut sources = self.chosen();
        let goes_on = !self.names_a_registry()
            && self.from.is_empty()
            && *Checkpoint::open(layout, CRAWL)?.cursor(HAS_REGISTRIES) == true;
        if goes_on || sources.contains(&Source::Official) {
            return Ok(Source::ALL.into());
        }
        sources.extend(self.packages.iter().map(|target| target.id.source));
        Ok(sources)
    }
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Summary {
    /// Listings that are new or changed, and that are not.
    #[serde(flatten)]
    pub tally: Tally,
    /// Every source was read to its end.
    pub finished: bool,
    pub sources: Vec<SourceReport>,
    /// For each path that was named and held no input, the reason.
    pub empty_paths: Vec<String>,
}

impl Summary {
    /// Adds the failures met while listing dependencies.
    pub fn add_reports(&mut self, reports: Vec<SourceReport>) {
        for report in reports
            .into_iter()
            .filter(|report| report.failures > 0 || !report.not_covered.is_empty())
        {
            self.finished &= report.failures == 0;
            match self.sources.iter_mut().find(|known| known.source == report.source) {
                Some(known) => {
                    known.failures += report.failures;
                    known.first_error = known.first_error.take().or(report.first_error);
                }
                None => self.sources.push(report),
            }
        }
    }

    /// What was asked for by name and gave nothing.
    pub fn complaints(&self, asked: &Sources) -> Vec<String> {
        let empty =
            self.sources.iter().filter_map(|report| Some((report.source, report.gave_nothing()?)));
        let is_all_empty = asked.named.is_empty()
            && !asked.chosen().is_empty()
            && empty.clone().count() == self.sources.len();
        let sources = empty.filter(|(source, _)| is_all_empty || asked.named.contains(source));
        let packages = self.sources.iter().flat_map(|report| &report.not_found);
        let packages = packages.map(|(purl, why)| format!("{purl} gave nothing: {why}"));
        sources
            .map(|(source, why)| format!("{source} gave nothing: {why}"))
            .chain(packages)
            .chain(self.empty_paths.iter().cloned())
            .collect()
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ending = if self.finished { "" } else { "; stopped before the end" };
        write!(
            f,
            "{} listed, {} new or changed{ending}",
            count(self.tally.done + self.tally.reused, "input"),
            self.tally.done
        )
    }
}

/// `network` is needed only if `sources` names a registry.
pub fn run(run: &Run, sources: &Sources, network: Option<&Network>) -> Result<Summary> {
    let checkpoint = Checkpoint::open(&run.layout, CRAWL)?;
    let mut paths = sources.from.clone();
    if paths.is_empty()
        && !sources.names_a_registry()
        && !checkpoint.exists()
        && !run.previous.exists()
        && !run.layout.imports().exists()
    {
        say!("note: no source was given, so this run reads the built-in samples; see --help");
        paths.push(local::write_samples(&run.layout)?);
    }
    let recorder = Recorder::new(checkpoint.clone())?;
    let empty_paths = local::list(run, &paths, &recorder)?;
    let has_read_paths = paths.is_empty() || !run.budget.is_overdrawn();
    // With nothing listed, the root stays as new.
    let has_nothing = empty_paths.len() == paths.len() && !sources.names_a_registry();
    ensure!(empty_paths.is_empty() || !has_nothing, empty_paths.join("; "));
    let mut reports = Vec::new();
    if let Some(network) = network.filter(|_| sources.names_a_registry()) {
        recorder.set_cursor(HAS_REGISTRIES, true.into())?;
        let crawler = Crawler::new(run, network, sources, &recorder, &checkpoint)?;
        crawler.crawl()?;
        reports = crawler.close()?;
    }
    let tally = recorder.close(has_read_paths)?;
    let is_read =
        |report: &SourceReport| !report.is_covered || !(report.was_stopped || report.failures > 0);
    let finished = has_read_paths && reports.iter().all(is_read);
    Ok(Summary { tally, finished, sources: reports, empty_paths })
}

/// Lists the dependencies that `extract` has asked for, and tells how many listings are new or
/// changed.
/// `asked` holds the packages that this run has already looked up for this purpose.
pub fn list_needs(
    run: &Run,
    network: &Network,
    asked: &mut BTreeSet<PackageId>,
) -> Result<(u64, Vec<SourceReport>)> {
    let needs = remote::Needs::read(&run.layout)?;
    if needs.is_empty() {
        return Ok((0, Vec::new()));
    }
    let checkpoint = Checkpoint::open(&run.layout, CRAWL)?;
    let options = Sources::default();
    let recorder = Recorder::new(checkpoint.clone())?;
    let crawler = Crawler::new(run, network, &options, &recorder, &checkpoint)?;
    crawler.list_needs(needs, asked)?;
    let reports = crawler.close()?;
    Ok((recorder.close(true)?.done, reports))
}

/// Takes what the sources find, from any thread, and writes what is news.
pub struct Recorder {
    writer: CheckpointWriter,
    /// Rises with each crawl that reaches its end, so an interrupted one and its sequel count as
    /// one.
    generation: i64,
    seen: Mutex<Seen>,
}

struct Seen {
    packages: Stamps,
    listings: Stamps,
    tally: Tally,
}

impl Recorder {
    fn new(checkpoint: Checkpoint) -> Result<Self> {
        let packages = checkpoint.stamps::<ListedPackage>()?;
        let listings = checkpoint.stamps::<Listing>()?;
        Ok(Self {
            generation: checkpoint.cursor(GENERATION).as_i64().unwrap_or_default() + 1,
            seen: Seen { packages, listings, tally: Tally::default() }.into(),
            writer: CheckpointWriter::new(checkpoint, Inputs::new()),
        })
    }

    /// Fills in `input`.
    pub fn package(&self, package: ListedPackage) -> Result<()> {
        let input = stamp(&package);
        let is_news = self
            .seen
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .packages
            .insert(&package.key, &input);
        if is_news { self.writer.push(ListedPackage { input, ..package }) } else { Ok(()) }
    }

    /// Fills in `input` and `generation`.
    pub fn listing(&self, listing: Listing) -> Result<()> {
        let input = stamp(&listing);
        let mut seen = self.seen.lock().unwrap_or_else(PoisonError::into_inner);
        if seen.listings.insert(&listing.key, &input) {
            seen.tally.done += 1;
            self.writer.push(Listing { input, generation: self.generation, ..listing })
        } else {
            seen.tally.reused += 1;
            Ok(())
        }
    }

    /// Notes where a source should go on from. It is committed with, or after, all that was
    /// recorded before.
    pub fn set_cursor(&self, name: &str, position: Json) -> Result<()> {
        self.writer.append(|batch| {
            batch.set_cursor(name, position);
            Ok(())
        })
    }

    fn close(self, finished: bool) -> Result<Tally> {
        if finished {
            self.set_cursor(GENERATION, self.generation.into())?;
        }
        self.writer.close(finished)?;
        Ok(self.seen.into_inner().unwrap_or_else(PoisonError::into_inner).tally)
    }
}
