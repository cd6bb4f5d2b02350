//! Working off the queue: asking a registry for each package's releases.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use anyhow::Result;
use mcp_passport_registries::{
    self as registries, Candidate, Error, Lookup, Network, Package, PackageId, Signal, Source,
    Target,
};
use mcp_passport_store::Progress;

use super::removals::says_gone;
use super::state::{Known, Task, with_news};
use super::{Crawler, lock, rows};

/// How many of a package's newest releases have their digests asked for again, where each costs a
/// request.
const DIGESTS_RECHECKED: usize = 20;
/// After this many, it is the crawler that is refused, and the rest is left for a later run.
const REFUSALS_IN_A_ROW: usize = 50;

impl Crawler<'_> {
    /// Describes the waiting packages: likely ones before doubtful ones, news before routine, the
    /// most used first, and those that have failed last.
    pub(super) fn work_off(&self, source: Source) -> Result<()> {
        let mut tasks: Vec<Task> = {
            let state = self.state();
            let put_off = lock(&self.session.put_off);
            state.tasks(source).filter(|task| !put_off.contains(&task.id)).cloned().collect()
        };
        for task in tasks.extract_if(.., |task| task.rests > 0) {
            lock(&self.session.put_off).insert(task.id.clone());
            self.state().amend(&task.id, |task| task.rests -= 1)?;
        }
        tasks.sort_by_cached_key(|task| {
            let weight = task.hints.usage.map_or(0, |usage| usage.weight());
            (
                task.failures,
                task.signal == Signal::Unscreened,
                task.routine_since,
                Reverse(weight),
                task.id.clone(),
            )
        });
        let progress = Progress::new(source.name(), tasks.len() as u64);
        let budget = &self.run.budget;
        let is_held_back = lock(&self.session.held_back).contains(&source);
        let has_begun = AtomicBool::new(false);
        let is_down = AtomicBool::new(false);
        let may_start = |_: &Task| {
            let is_at_limit = self
                .options
                .limit
                .is_some_and(|limit| self.session.started.fetch_add(1, Relaxed) >= limit);
            let is_stopped = is_at_limit
                || is_held_back
                || budget.is_overdrawn()
                || (has_begun.swap(true, Relaxed) && budget.is_spent());
            self.report(source, |report| report.was_stopped |= is_stopped);
            !is_stopped && !is_down.load(Relaxed)
        };
        let has_resolved = AtomicBool::new(false);
        let refusals = AtomicUsize::new(0);
        Network::each(tasks.into_iter().take_while(may_start), |task| -> Result<()> {
            lock(&self.session.put_off).insert(task.id.clone());
            match self.perform(&task)? {
                Some(Ok(())) => {
                    refusals.store(0, Relaxed);
                    has_resolved.fetch_or(task.signal == Signal::Inside, Relaxed);
                }
                // It has not had its try, so a later turn takes it up.
                None | Some(Err(Error::Paused(_))) => {
                    lock(&self.session.put_off).remove(&task.id);
                    is_down.store(true, Relaxed);
                }
                Some(Err(Error::HostDown(_))) => is_down.store(true, Relaxed),
                Some(Err(error)) => {
                    let is_refused = matches!(error, Error::Rejected { status: 403, .. });
                    let in_a_row = refusals.fetch_add(is_refused.into(), Relaxed);
                    is_down.fetch_or(in_a_row >= REFUSALS_IN_A_ROW, Relaxed);
                    self.state().amend(&task.id, |task| task.fail(is_refused))?;
                }
            }
            progress.advance();
            Ok(())
        })?;
        drop(progress);
        // Resolving a path queues its package.
        if has_resolved.into_inner() { self.work_off(source) } else { Ok(()) }
    }

    /// An answer, noted in the source's report. `None` if the budget ran out first.
    pub(super) fn ask<T>(
        &self,
        source: Source,
        answer: impl Future<Output = registries::Result<T>>,
    ) -> Option<registries::Result<T>> {
        let answer = self.network.wait(answer, self.run.budget.patience());
        self.report(source, |report| match &answer {
            Some(Ok(_)) => report.answers += 1,
            Some(Err(error)) => report.note(error),
            None => report.was_stopped = true,
        });
        answer
    }

    /// Does one task. It stays in the queue unless its answer was whole.
    fn perform(&self, task: &Task) -> Result<Option<registries::Result<()>>> {
        let id = &task.id;
        let known = self.state().known(&task.id)?;
        let mut is_wanted =
            task.signal == Signal::Likely || known.as_ref().is_some_and(|known| known.is_wanted);
        if task.signal == Signal::Inside || (task.signal == Signal::Unscreened && !is_wanted) {
            let package = match self.ask(id.source, self.network.screen(id)) {
                Some(Ok(package)) => package,
                other => return Ok(other.map(|failure| failure.map(drop))),
            };
            let is_itself = package.as_ref() == Some(id) && self.outbox.is_none();
            is_wanted |= is_itself && self.holds(id);
            if let Some(id) = package.filter(|_| !is_itself) {
                self.take_candidate(Candidate {
                    id,
                    signal: Signal::Likely,
                    changed: false,
                    hints: task.hints.clone(),
                })?;
            }
        }
        let outcome = if is_wanted || known.is_some() {
            self.refresh(task, |known| known.is_wanted |= is_wanted)?
        } else {
            Some(Ok(true))
        };
        // What can never be read, such as an oversized document, would otherwise be asked for on
        // every run.
        if matches!(outcome, Some(Ok(true) | Err(Error::Refused(_)))) {
            let mut state = self.state();
            if task.signal == Signal::Inside {
                state.set_resolved(id)?;
            }
            state.finish(task)?;
            lock(&self.session.put_off).remove(id);
        }
        Ok(outcome.map(|outcome| outcome.map(drop)))
    }

    /// Asks for a package's releases and records them, after `choose` has said which are wanted.
    /// The answer is `false` if optional facts are missing from it, or it has yet to be believed.
    pub(super) fn refresh(
        &self,
        task: &Task,
        choose: impl FnOnce(&mut Known),
    ) -> Result<Option<registries::Result<bool>>> {
        let id = &task.id;
        let known = self.state().known(&task.id)?;
        let hints = with_news(
            &known.as_ref().map(|known| known.hints.clone()).unwrap_or_default(),
            task.hints.clone(),
        );
        let validator = known
            .as_ref()
            .and_then(|known| known.package.validator.as_deref())
            .filter(|_| !task.is_thorough);
        let describe = async {
            let mut lookup = self.network.describe(id, validator, &hints).await?;
            if task.is_thorough
                && let Lookup::Found(package) = &mut lookup
            {
                for release in package.releases.iter_mut().rev().take(DIGESTS_RECHECKED) {
                    release.digests = self.network.stated_digests(id, release).await?;
                }
            }
            Ok(lookup)
        };
        let lookup = match self.ask(id.source, describe) {
            Some(Ok(Lookup::Gone(_))) if known.is_none() => return Ok(Some(Ok(true))),
            Some(Ok(lookup)) => lookup,
            other => return Ok(other.map(|failure| failure.map(|_| false))),
        };
        let mut is_whole = true;
        if let Lookup::Found(package) = &lookup {
            is_whole = package.incomplete.is_none();
            self.report(id.source, |report| {
                report
                    .cut_short
                    .extend(package.cut_short.clone().map(|cap| (id.name.clone(), cap)));
                package
                    .incomplete
                    .iter()
                    .for_each(|why| report.note(&Error::Unavailable(why.clone())));
            });
        }
        let is_gone = says_gone(&lookup);
        let mut testimonies = lock(&self.testimonies);
        let testimony = testimonies.entry(id.source).or_default();
        testimony.has_shown_one |= !is_gone;
        if is_gone && known.as_ref().is_some_and(Known::is_listed) {
            testimony.gone.push((task.clone(), lookup));
            drop(testimonies);
            self.update(id, choose)?;
            return Ok(Some(Ok(false)));
        }
        drop(testimonies);
        self.record(task, lookup, choose)?;
        Ok(Some(Ok(is_whole)))
    }

    /// Takes a registry's answer for what is known of a package.
    pub(super) fn record(
        &self,
        task: &Task,
        lookup: Lookup,
        choose: impl FnOnce(&mut Known),
    ) -> Result<()> {
        self.update(&task.id, |known| {
            let old = std::mem::take(&mut known.package);
            known.package = match lookup {
                Lookup::Found(package) => rows::with_history(*package, old, None),
                Lookup::Unchanged => old,
                Lookup::Gone(why) => rows::with_history(
                    Package { releases: Vec::new(), validator: None, ..old.clone() },
                    old,
                    Some(&why),
                ),
            };
            // A serial only guards against a cached copy. Kept, it would reject a registry that was
            // rebuilt.
            let hints = with_news(&known.hints, task.hints.clone());
            known.hints = registries::Hints { serial: None, ..hints };
            known.is_from_snapshot = false;
            choose(known);
            let is_stale = known.package.usage.is_none() || task.is_thorough;
            let has_a_passport = known.is_wanted || !known.pinned.is_empty();
            known.is_uncounted = has_a_passport && is_stale && known.hints.usage.is_none();
        })
    }

    /// Changes what is known of a package, and records its rows.
    pub(super) fn update(&self, id: &PackageId, change: impl FnOnce(&mut Known)) -> Result<()> {
        let mut state = self.state();
        let before = state.known(id)?;
        let mut known = before.clone().unwrap_or_else(|| Known::new(id.clone()));
        change(&mut known);
        if !known.is_from_snapshot {
            if known.is_wanted || !known.pinned.is_empty() {
                self.recorder.package(rows::package(&known))?;
            }
            rows::listings(&known).try_for_each(|listing| self.recorder.listing(listing))?;
        }
        // Last, because a stored validator says that the rows above are there.
        if before.as_ref() == Some(&known) { Ok(()) } else { state.remember(&known) }
    }

    /// A package from `--package`: all its releases, or the one that the purl names.
    pub(super) fn describe_target(&self, Target { id, version }: &Target) -> Result<()> {
        if !self.holds(id) {
            return Ok(());
        }
        let mut problem = Some("the registry does not have it".to_owned());
        let task = Task { is_thorough: true, ..Task::new(id.clone(), Signal::Likely) };
        let outcome = self.refresh(&task, |known| {
            let Some(version) = version else {
                known.is_wanted = true;
                problem = None;
                return;
            };
            let release = known.package.release_named(id.source, version);
            problem = release.is_none().then(|| format!("it has no release {version}"));
            if let Some(release) = release {
                known.pinned.insert(release.version.clone());
                if !known.package.releases.contains(&release) {
                    known.package.releases.push(release);
                }
            }
        })?;
        let problem = outcome
            .and_then(|outcome| outcome.map_or_else(|error| Some(error.to_string()), |_| problem));
        self.report(id.source, |report| {
            report.not_found.extend(problem.map(|why| (id.purl().package(), why)))
        });
        Ok(())
    }
}
