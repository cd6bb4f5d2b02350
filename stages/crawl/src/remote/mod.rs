//! The registry sources. Listings fill a queue of packages, and each package in the queue is then
//! described.
//!
//! Rows are committed in the order written, so a cursor never gets ahead of the candidates that it
//! stands for, and a task never leaves the queue before its releases are recorded.

mod describe;
mod discover;
mod needs;
mod removals;
mod report;
pub mod rows;
mod state;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::atomic::AtomicUsize;
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::Result;
use mcp_passport_registries::{Network, PackageId, Source};
use mcp_passport_store::Run;
use mcp_passport_store::checkpoint::Checkpoint;

pub use needs::Needs;
pub use report::SourceReport;

use crate::{Recorder, Sources};
use removals::Testimony;
use state::State;

pub struct Crawler<'a> {
    run: &'a Run,
    network: &'a Network,
    options: &'a Sources,
    recorder: &'a Recorder,
    /// As it was when this run started.
    checkpoint: &'a Checkpoint,
    state: Mutex<State<'a>>,
    reports: Mutex<BTreeMap<Source, SourceReport>>,
    /// Tasks that this run has tried and not finished.
    put_off: Mutex<HashSet<PackageId>>,
    testimonies: Mutex<BTreeMap<Source, Testimony>>,
    started: AtomicUsize,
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
    ) -> Result<Self> {
        let state = State::load(&run.layout, checkpoint, &recorder.writer)?.into();
        Ok(Self {
            run,
            network,
            options,
            recorder,
            checkpoint,
            state,
            reports: Mutex::default(),
            put_off: Mutex::default(),
            testimonies: Mutex::default(),
            started: 0.into(),
        })
    }

    /// Reads the packages and sources that were asked for.
    pub fn crawl(&self) -> Result<()> {
        Network::each(self.options.packages.iter(), |target| self.describe_target(target))?;
        let sources = self.options.chosen();
        // Listing stops halfway through the budget, so that what it found also gets described.
        let listing_budget = self.run.budget.share(0.5);
        Network::at_once(
            sources.iter().copied().filter(|source| self.is_covered(*source)),
            |source| {
                let position = self.read_listings(source, &listing_budget)?;
                self.work_off(source)?;
                self.read_backlog(source, position)?;
                self.work_off(source)
            },
        )?;
        // The official registry's entries are tasks for the other sources.
        let all: BTreeSet<_> =
            if sources.contains(&Source::Official) { Source::ALL.into() } else { sources };
        let has_tasks = |source: &Source| self.state().tasks(*source).next().is_some();
        Network::at_once(
            all.into_iter().filter(has_tasks).filter(|source| self.is_covered(*source)),
            |source| self.work_off(source),
        )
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
