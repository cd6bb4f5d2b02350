//! Reading a source's listings into the queue.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use anyhow::Result;
use mcp_passport_registries::{
    Candidate, Error, Listing, Package, PackageId, Page, Release, Signal, Source, Target,
    package_of_entries,
};
use mcp_passport_store::{Budget, ShortDigest, stamp, table};

use super::state::{Known, Position, Task, with_news};
use super::{Crawler, lock, rows};

/// Feeds do not tell of deletions, counts or swapped files, so each package gets a thorough look
/// this many rounds apart.
const THOROUGH_EVERY: u64 = 30;
/// After this many listings of one kind have failed in a row without a page, the others of that kind
/// are left for the next round. Each kind may be another service's.
const FAILURES_IN_A_ROW: usize = 3;

/// How the reading of a listing ended.
#[derive(PartialEq)]
enum Ending {
    Read,
    Failed,
    Stopped,
}

impl Crawler<'_> {
    /// Goes on with the source's round. At its end, the packages that no feed vouches for are
    /// queued too.
    pub(super) fn read_listings(&self, source: Source, budget: &Budget) -> Result<Position> {
        let mut position = self.starting_position(source)?;
        if lock(&self.session.rounds_ended).contains(&source) {
            return Ok(position);
        }
        let mut failures = HashMap::new();
        for listing in
            self.network.listings(source).iter().filter(|listing| **listing != Listing::Backlog)
        {
            let failures = failures.entry(std::mem::discriminant(listing)).or_insert(0);
            let is_skipped = !self.options.discovers() || *failures >= FAILURES_IN_A_ROW;
            let name = listing.to_string();
            if is_skipped || position.read.contains(&name) {
                continue;
            }
            let start = position.cursors.get(&name).cloned();
            match self.read_listing(source, listing, &mut position, budget, usize::MAX)? {
                Ending::Failed if position.cursors.get(&name) == start.as_ref() => *failures += 1,
                Ending::Read | Ending::Failed => *failures = 0,
                Ending::Stopped => return Ok(position),
            }
            position.read.insert(name);
        }
        self.end_round(source, &mut position)?;
        self.save(source, &position).map(|()| position)
    }

    pub(super) fn end_round(&self, source: Source, position: &mut Position) -> Result<()> {
        match &self.outbox {
            Some(outbox) => {
                lock(outbox).end_round(source, position.covers_changes, !position.distrusts_feeds)
            }
            None => self.queue_routine_checks(source, position),
        }?;
        lock(&self.session.rounds_ended).insert(source);
        position.covers_changes = false;
        position.distrusts_feeds = false;
        position.round += 1;
        position.read.clear();
        Ok(())
    }

    /// Takes as many names to screen as there is room for, once in a run.
    pub(super) fn read_backlog(&self, source: Source, position: &mut Position) -> Result<()> {
        let per_shard = self.network.queries().backlog_per_run;
        let room = match &self.outbox {
            Some(outbox) => {
                let last = self.run.previous.snapshot.as_ref();
                let search =
                    last.and_then(|it| it.manifest.coverage.get(source.name())?.search.as_ref());
                let waiting = search.map_or(0, |search| search.waiting as usize);
                (per_shard * lock(outbox).shards as usize).saturating_sub(waiting)
            }
            None => per_shard.saturating_sub(self.state().tasks(source).count()),
        };
        if room == 0
            || !self.options.discovers()
            || !self.network.listings(source).contains(&Listing::Backlog)
            || !lock(&self.session.backlogs_read).insert(source)
        {
            return Ok(());
        }
        self.read_listing(source, &Listing::Backlog, position, &self.run.budget, room).map(drop)
    }

    pub(super) fn starting_position(&self, source: Source) -> Result<Position> {
        let settings = self.network.settings();
        let scope = stamp(&(settings.endpoint(source.name())?.base(), self.run.shard));
        let stored: Option<Position> =
            serde_json::from_value(self.checkpoint.cursor(source.name()).clone())?;
        if stored.is_none() && self.outbox.is_none() {
            self.take_over_snapshot(source)?;
        }
        let starts_over = self.options.ignore_checkpoint && !self.session.has_begun();
        let is_usable = |stored: &Position| stored.scope == scope && !starts_over;
        let position = stored.filter(is_usable).unwrap_or(Position {
            scope,
            distrusts_feeds: true,
            ..Position::default()
        });
        self.report(source, |report| report.cut_short.clone_from(&position.cut_short));
        // Listings report their own missing services; this one is used only for counts.
        if source == Source::Npm
            && let Err(error) = settings.endpoint("npm-downloads")
        {
            self.report(source, |report| report.note(&error));
        }
        self.save(source, &position).map(|()| position)
    }

    pub(super) fn save(&self, source: Source, position: &Position) -> Result<()> {
        lock(&self.positions).insert(source, position.clone());
        self.recorder.set_cursor(source.name(), serde_json::to_value(position)?)
    }

    /// With no working state, the last snapshot says which packages and releases there were.
    fn take_over_snapshot(&self, source: Source) -> Result<()> {
        table! {
            struct Published in "packages" {
                purl: String,
                name: String,
                sources: Vec<String>,
            }

            struct PublishedRelease in "releases" {
                purl: String,
                version: String,
            }
        }
        let Some(snapshot) = &self.run.previous.snapshot else { return Ok(()) };
        // Both tables are sorted by purl.
        let mut releases = snapshot.rows::<PublishedRelease>()?.peekable();
        for row in snapshot.rows::<Published>()? {
            let row = row?;
            let is_its_own = |release: &Result<PublishedRelease>| {
                release.as_ref().map_or(true, |release| release.purl == row.purl)
            };
            let release = |release: Result<PublishedRelease>| {
                let version = release?.version;
                let is_floating =
                    version.bytes().rev().take_while(u8::is_ascii_hexdigit).count() >= 12;
                Ok(Release { version, is_floating, ..Release::default() })
            };
            let releases = std::iter::from_fn(|| releases.next_if(is_its_own))
                .map(release)
                .collect::<Result<_>>()?;
            let Ok(Target { id, .. }) = row.purl.parse() else { continue };
            let is_listed =
                id.source == source && row.sources.iter().any(|name| name == source.name());
            if is_listed
                && id.purl().package().eq_ignore_ascii_case(&row.purl)
                && self.holds(&id)
                && !self.state().knows(&id)
            {
                let package = Package { name: row.name, releases, ..Package::default() };
                self.state().remember(&Known {
                    package,
                    is_wanted: true,
                    is_from_snapshot: true,
                    ..Known::new(id)
                })?;
            }
        }
        Ok(())
    }

    /// Reads pages until the listing ends, the budget is spent, or `room` candidates have been
    /// taken.
    fn read_listing(
        &self,
        source: Source,
        listing: &Listing,
        position: &mut Position,
        budget: &Budget,
        mut room: usize,
    ) -> Result<Ending> {
        let name = listing.to_string();
        loop {
            let mut has_begun = false;
            self.report(source, |report| has_begun = report.answers > 0);
            let cursor = position.cursors.get(&name).cloned().unwrap_or_default();
            let may_start = !budget.is_overdrawn() && (!has_begun || !budget.is_spent());

            let ask = || {
                self.network.wait(self.network.page(source, listing, &cursor), budget.patience())
            };
            let page = match may_start.then(ask).flatten() {
                Some(Ok(page)) => page,
                Some(Err(error)) => return Ok(self.after_failure(source, &name, position, &error)),
                None => {
                    self.report(source, |report| report.was_stopped = true);
                    return Ok(Ending::Stopped);
                }
            };
            let own = page.candidates.iter().filter(|candidate| self.holds(&candidate.id));
            room = room.saturating_sub(own.count());
            self.take_page(&page)?;
            let is_first_page = !position.unfinished.contains(&name);
            match page.cut_short {
                Some(cap) => _ = position.cut_short.insert(name.clone(), cap),
                None if is_first_page => _ = position.cut_short.remove(&name),
                None => {}
            }
            position.cursors.insert(name.clone(), page.cursor);
            if page.has_more {
                position.unfinished.insert(name.clone());
            } else {
                position.unfinished.remove(&name);
                position.ended.insert(name.clone());
                position.read.extend((*listing != Listing::Backlog).then(|| name.clone()));
                position.covers_changes |= page.covers_changes;
            }
            self.save(source, position)?;
            self.report(source, |report| {
                report.answers += 1;
                report.cut_short.remove(&name);
                report
                    .cut_short
                    .extend(position.cut_short.get(&name).map(|cap| (name.clone(), cap.clone())));
            });
            if !page.has_more || room == 0 {
                return Ok(Ending::Read);
            }
        }
    }

    fn after_failure(
        &self,
        source: Source,
        listing: &str,
        position: &mut Position,
        error: &Error,
    ) -> Ending {
        // Mirrors often have no search.
        if matches!(error, Error::Missing(_)) && !position.unfinished.contains(listing) {
            self.report(source, |report| report.note(&Error::NotCovered(error.to_string())));
            return Ending::Read;
        }
        self.report(source, |report| report.note(error));
        match error {
            Error::Unavailable(_) | Error::HostDown(_) => return Ending::Failed,
            Error::Paused(_) => return Ending::Stopped,
            // A paging token that has expired would be refused for ever.
            Error::Rejected { status: 400 | 422, .. } | Error::Missing(_)
                if position.unfinished.remove(listing) =>
            {
                position.cursors.remove(listing);
                position.distrusts_feeds = true;
            }
            _ => {}
        }
        Ending::Read
    }

    pub(super) fn take_page(&self, page: &Page) -> Result<()> {
        let mut servers = BTreeSet::new();
        for entry in &page.entries {
            let id = PackageId { source: Source::Official, name: entry.name.clone() };
            if let Some(outbox) = &self.outbox {
                lock(outbox).add_entry(entry)?;
            } else if self.holds(&id) {
                self.state().register(entry)?;
                servers.insert(id);
            } else {
                self.report(Source::Official, |report| report.has_other_shards = true);
            }
        }
        for id in servers {
            let package = package_of_entries(&self.state().entries_of(&id.name)?);
            if package.is_some() || self.state().knows(&id) {
                self.update(&id, |known| {
                    let old = std::mem::take(&mut known.package);
                    let why = package.is_none().then_some("the registry deleted it");
                    let new =
                        package.unwrap_or_else(|| Package { releases: Vec::new(), ..old.clone() });
                    known.package = rows::with_history(new, old, why);
                    known.is_wanted = true;
                    known.is_from_snapshot = false;
                })?;
            }
        }
        page.candidates.iter().try_for_each(|candidate| self.take_candidate(candidate.clone()))
    }

    pub(super) fn take_candidate(&self, candidate: Candidate) -> Result<()> {
        if let Some(outbox) = self.outbox.as_ref().filter(|_| candidate.signal != Signal::Inside) {
            self.report(candidate.id.source, |report| report.has_other_shards = true);
            return lock(outbox).add_candidate(candidate);
        }
        let Candidate { id, signal, changed, hints } = candidate;
        // Which shard a path belongs to is not known until its package is.
        if signal == Signal::Inside {
            let mut state = self.state();
            return if state.is_resolved(&id) {
                Ok(())
            } else {
                state.enqueue(Task::new(id, signal))
            };
        }
        let is_ours = self.holds(&id);
        if !is_ours && signal == Signal::Likely {
            self.report(id.source, |report| report.has_other_shards = true);
        }
        let signal = if is_ours { signal } else { Signal::IfKnown };
        let known = self.state().known(&id)?;
        let is_due = match &known {
            None => signal != Signal::IfKnown,
            Some(known) => {
                let has_new_code = hints.code.is_some() && hints.code != known.hints.code;
                changed || has_new_code || (!known.is_wanted && signal != Signal::IfKnown)
            }
        };
        if is_due {
            self.state().enqueue(Task { hints, ..Task::new(id, signal) })
        } else if let Some((known, usage)) = known.zip(hints.usage)
            && known.hints.usage.is_none_or(|earlier| usage.differs_from(earlier))
        {
            self.update(&id, |known| known.hints = with_news(&known.hints, hints))
        } else {
            Ok(())
        }
    }

    fn queue_routine_checks(&self, source: Source, position: &Position) -> Result<()> {
        // The official registry's listing is the whole description of its packages.
        if source == Source::Official {
            return Ok(());
        }
        let mut state = self.state();
        let tasks = state.known_ids(source).filter_map(|id| {
            let is_its_turn =
                ShortDigest::of(&id.name).bucket(THOROUGH_EVERY) == position.round % THOROUGH_EVERY;
            let is_thorough = position.distrusts_feeds || is_its_turn;
            let task = Task {
                routine_since: Some(position.round),
                is_thorough,
                ..Task::new(id.clone(), Signal::IfKnown)
            };
            (is_thorough || !position.covers_changes).then_some((id.clone(), task))
        });
        tasks.collect::<BTreeMap<_, _>>().into_values().try_for_each(|task| state.enqueue(task))
    }
}
