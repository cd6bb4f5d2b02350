//! The registry sources. Listings fill a queue of packages, and each package in the queue is then
//! described.
//!
//! Rows are committed in the order written, so a cursor never gets ahead of the candidates that it
//! stands for, and a task never leaves the queue before its releases are recorded.

mod counts;
mod describe;
mod discover;
mod intake;
mod needs;
mod queues;
mod removals;
mod report;
pub mod rows;
mod searches;
mod state;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Result, ensure};
use mcp_passport_registries::{Network, PackageId, Source};
use mcp_passport_store::checkpoint::Checkpoint;
use mcp_passport_store::work::QUEUES;
use mcp_passport_store::{Layout, Run};

pub use needs::Needs;
pub use report::SourceReport;

use crate::{Recorder, Sources};
use queues::QueueWriter;
use removals::Testimony;
use state::{Position, State};

/// What one run remembers from one turn of crawling to the next.
#[derive(Default)]
pub struct Session {
    has_begun: AtomicBool,
    /// Tasks that it has tried and not finished.
    put_off: Mutex<HashSet<PackageId>>,
    /// The packages that it has looked up as dependencies.
    asked: Mutex<HashSet<PackageId>>,
    rounds_ended: Mutex<BTreeSet<Source>>,
    backlogs_read: Mutex<BTreeSet<Source>>,
    held_back: Mutex<BTreeSet<Source>>,
    /// How many purls in repositories' manifests it has taken.
    manifests: AtomicUsize,
    started: AtomicUsize,
}

impl Session {
    /// The next turn describes nothing of these sources, whose quota goes to downloads first.
    pub fn hold_back(&self, sources: BTreeSet<Source>) {
        *lock(&self.held_back) = sources;
    }

    pub(crate) fn has_begun(&self) -> bool {
        self.has_begun.load(Relaxed)
    }

    pub(crate) fn is_at_limit(&self, sources: &Sources) -> bool {
        sources.limit.is_some_and(|limit| self.started.load(Relaxed) >= limit)
    }

    /// Whether repositories that were downloaded since its last turn name further packages.
    pub(crate) fn has_new_manifests(&self, layout: &Layout, sources: &Sources) -> Result<bool> {
        let named = intake::named_in_trees(layout, &sources.discovered())?;
        Ok(named.len() > self.manifests.load(Relaxed))
    }
}

pub struct Crawler<'a> {
    run: &'a Run,
    network: &'a Network,
    options: &'a Sources,
    recorder: &'a Recorder,
    /// As it was when this run started.
    checkpoint: &'a Checkpoint,
    state: Mutex<State<'a>>,
    reports: Mutex<BTreeMap<Source, SourceReport>>,
    positions: Mutex<BTreeMap<Source, Position>>,
    testimonies: Mutex<BTreeMap<Source, Testimony>>,
    session: &'a Session,
    /// Another run's, which stand in for the listings.
    queues: Option<Checkpoint>,
    /// Where candidates go, if this run only finds them.
    outbox: Option<Mutex<QueueWriter<'a>>>,
}

fn open_queues(layout: &Layout) -> Result<Checkpoint> {
    let queues = Checkpoint::open(layout, QUEUES)?;
    ensure!(queues.exists(), "{} holds no queues; run queue there first", layout.0.display());
    Checkpoint::damage(layout, QUEUES)?.map_or(Ok(queues), Err)
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<'a> Crawler<'a> {
    pub fn new(
        run: &'a Run,
        network: &'a Network,
        options: &'a Sources,
        recorder: &'a Recorder,
        checkpoint: &'a Checkpoint,
        session: &'a Session,
    ) -> Result<Self> {
        let queues = options.queues.as_ref().map(|root| open_queues(&Layout(root.clone())));
        let state = State::load(&run.layout, checkpoint, &recorder.writer)?.into();
        Ok(Self {
            run,
            network,
            options,
            recorder,
            checkpoint,
            state,
            reports: Mutex::default(),
            positions: Mutex::default(),
            testimonies: Mutex::default(),
            session,
            queues: queues.transpose()?,
            outbox: None,
        })
    }

    /// Reads the sources' listings into queues for this many shards, and describes nothing.
    pub fn fill_queues(mut self, shards: u32) -> Result<Vec<SourceReport>> {
        let snapshot = self.run.previous.snapshot.as_ref();
        let outbox = QueueWriter::open(self.checkpoint, &self.recorder.writer, snapshot, shards)?;
        self.outbox = Some(outbox.into());
        let sources = self.covered(self.options.chosen());
        self.take_manifests(&sources)?;
        let listing_budget = self.run.budget.share(0.8);
        Network::at_once(sources.clone(), |source| {
            let mut position = self.read_listings(source, &listing_budget)?;
            self.read_backlog(source, &mut position)?;
            // Its only tasks are paths, whose packages are looked for once for all shards.
            self.work_off(source)
        })?;
        Network::at_once(sources, |source| self.work_off(source))?;
        self.record_searches()?;
        self.close()
    }

    /// Reads the packages and sources that were asked for, or goes on with them.
    pub fn crawl(&self) -> Result<()> {
        let targets = self.options.packages.iter().filter(|_| !self.session.has_begun());
        Network::each(targets, |target| self.describe_target(target))?;
        let sources = self.covered(self.options.chosen());
        self.take_manifests(&self.options.discovered())?;
        if let Some(queues) = self.queues.as_ref().filter(|_| !self.session.has_begun()) {
            self.take_queues(queues, &sources)?;
        }
        // Listing stops halfway through the budget, so that what it found also gets described.
        let listing_budget = self.run.budget.share(0.5);
        Network::at_once(sources.iter().copied(), |source| {
            if self.queues.is_none() {
                let mut position = self.read_listings(source, &listing_budget)?;
                self.work_off(source)?;
                self.read_backlog(source, &mut position)?;
            }
            self.work_off(source)
        })?;
        // One source's listings may name another's packages.
        let all = if sources.contains(&Source::Official) { Source::ALL.into() } else { sources };
        let has_tasks = |source: &Source| self.state().tasks(*source).next().is_some();
        let waiting = self.covered(all.iter().copied().filter(has_tasks).collect());
        Network::at_once(waiting, |source| self.work_off(source))?;
        let named = self.options.packages.iter().map(|target| target.id.source);
        Network::at_once(BTreeSet::from_iter(named.chain(all)), |it| self.count_downloads(it))?;
        self.session.has_begun.store(true, Relaxed);
        self.record_searches()
    }

    fn covered(&self, sources: BTreeSet<Source>) -> BTreeSet<Source> {
        sources.into_iter().filter(|source| self.is_covered(*source)).collect()
    }

    fn is_covered(&self, source: Source) -> bool {
        let endpoint = self.network.settings().endpoint(source.name());
        self.report(source, |report| {
            report.is_covered = endpoint.is_ok();
            report.not_covered.extend(endpoint.as_ref().err().map(ToString::to_string));
        });
        endpoint.is_ok()
    }

    fn state(&self) -> MutexGuard<'_, State<'a>> {
        lock(&self.state)
    }

    fn report(&self, source: Source, note: impl FnOnce(&mut SourceReport)) {
        note(lock(&self.reports).entry(source).or_insert_with(|| SourceReport::new(source)));
    }

    fn holds(&self, id: &PackageId) -> bool {
        self.run.shard.holds(&id.purl().package())
    }

    pub fn close(self) -> Result<Vec<SourceReport>> {
        self.settle_removals()?;
        let state = self.state.into_inner().unwrap_or_else(PoisonError::into_inner);
        let mut reports = self.reports.into_inner().unwrap_or_else(PoisonError::into_inner);
        for (source, report) in &mut reports {
            report.packages = if *source == Source::Official { state.entry_count() } else { 0 }
                .max(state.known_ids(*source).count());
            report.waiting = state.tasks(*source).count();
        }
        state.close()?;
        Ok(reports.into_values().collect())
    }
}
