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
use mcp_passport_registries::{Network, Source, Target};
use mcp_passport_store::checkpoint::{Checkpoint, CheckpointWriter, Inputs, Stamps};
use mcp_passport_store::work::{CRAWL, ListedPackage, Listing, QUEUES};
use mcp_passport_store::{Layout, Run, Tally, note, say, stamp};
use serde::Serialize;

pub use advisories::AdvisorySources;
use remote::Crawler;
pub use remote::rows;
pub use remote::{Session, SourceReport};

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
    /// Take the candidates that `queue` left in this root, and read no listing
    #[arg(long, value_name = "DIR")]
    pub queues: Option<PathBuf>,
}

impl Sources {
    /// The registries to crawl.
    pub fn chosen(&self) -> BTreeSet<Source> {
        let implies_all = (self.update_existing || self.discover_new || self.queues.is_some())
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

    /// The registries in which new packages are looked for.
    fn discovered(&self) -> BTreeSet<Source> {
        if self.discovers() { self.chosen() } else { BTreeSet::new() }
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
    /// Whether another turn has something to do: what a spent share of the budget or of a quota
    /// left, or the packages that newly downloaded repositories name.
    pub fn is_due(&self, layout: &Layout, sources: &Sources, session: &Session) -> Result<bool> {
        let was_stopped = self.sources.iter().any(|report| report.was_stopped);
        let may_go_on = session.has_begun() && !session.is_at_limit(sources);
        Ok(may_go_on && (was_stopped || session.has_new_manifests(layout, sources)?))
    }

    fn is_read(&self) -> bool {
        self.sources.iter().all(|it| !it.is_covered || !(it.was_stopped || it.failures > 0))
    }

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
                None => self.sources.push(SourceReport { was_stopped: false, ..report }),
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
pub fn run(
    run: &Run,
    sources: &Sources,
    network: Option<&Network>,
    session: &Session,
) -> Result<Summary> {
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
        let crawler = Crawler::new(run, network, sources, &recorder, &checkpoint, session)?;
        crawler.crawl()?;
        reports = crawler.close()?;
    }
    let tally = recorder.close(has_read_paths)?;
    let mut summary = Summary { tally, finished: false, sources: reports, empty_paths };
    summary.finished = has_read_paths && summary.is_read();
    Ok(summary)
}

/// Another turn at the registries. Tells how many answers it had.
pub fn resume(
    run: &Run,
    sources: &Sources,
    network: &Network,
    session: &Session,
    summary: &mut Summary,
) -> Result<u64> {
    let checkpoint = Checkpoint::open(&run.layout, CRAWL)?;
    let recorder = Recorder::new(checkpoint.clone())?;
    let crawler = Crawler::new(run, network, sources, &recorder, &checkpoint, session)?;
    crawler.crawl()?;
    let reports = crawler.close()?;
    let answers = reports.iter().map(|report| report.answers).sum();
    for mut report in reports {
        let source = report.source;
        let earlier = summary.sources.extract_if(.., |earlier| earlier.source == source);
        earlier.for_each(|earlier| report.follow(earlier));
        summary.sources.push(report);
    }
    summary.sources.sort_by_key(|report| report.source);
    summary.tally.done += recorder.close(true)?.done;
    summary.finished = summary.is_read();
    Ok(answers)
}

/// Reads the listings into queues for this many shards to take.
pub fn fill_queues(
    run: &Run,
    sources: &Sources,
    network: &Network,
    shards: u32,
) -> Result<Summary> {
    if let Some(cause) = Checkpoint::damage(&run.layout, QUEUES)? {
        note(&format!("{cause:#}; the listings are read from their start"));
        Checkpoint::remove(&run.layout, QUEUES)?;
    }
    let checkpoint = Checkpoint::open(&run.layout, QUEUES)?;
    let recorder = Recorder::new(checkpoint.clone())?;
    let session = Session::default();
    let crawler = Crawler::new(run, network, sources, &recorder, &checkpoint, &session)?;
    let mut summary = Summary { sources: crawler.fill_queues(shards)?, ..Summary::default() };
    recorder.close(true)?;
    summary.finished = summary.is_read();
    Ok(summary)
}

/// What came of listing the dependencies.
#[derive(Default)]
pub struct Listed {
    /// Listings that are new or changed.
    pub news: u64,
    /// Some analysis still lacks one.
    pub has_unmet: bool,
    /// Some are left for another turn.
    pub was_stopped: bool,
    pub reports: Vec<SourceReport>,
}

/// Lists the dependencies that `extract` has asked for.
pub fn list_needs(run: &Run, network: &Network, session: &Session) -> Result<Listed> {
    let needs = remote::Needs::read(&run.layout)?;
    if needs.is_empty() {
        return Ok(Listed::default());
    }
    let has_unmet = needs.has_unmet();
    let checkpoint = Checkpoint::open(&run.layout, CRAWL)?;
    let options = Sources::default();
    let recorder = Recorder::new(checkpoint.clone())?;
    let crawler = Crawler::new(run, network, &options, &recorder, &checkpoint, session)?;
    crawler.list_needs(needs)?;
    let reports = crawler.close()?;
    let was_stopped = reports.iter().any(|report| report.was_stopped);
    Ok(Listed { news: recorder.close(true)?.done, has_unmet, was_stopped, reports })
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
