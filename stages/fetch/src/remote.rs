//! Listings that are releases in a registry. Each source has its own queue, so a slow one holds up
//! no other.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fmt;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result};
use mcp_passport_model::text::{count, visible};
use mcp_passport_model::{Purl, Status};
use mcp_passport_registries::{Error, Network, PackageId, Release, Source};
use mcp_passport_store::work::{FETCH, Fetched, Listing};
use mcp_passport_store::{Progress, Shelf, ShortDigest, Tally};
use serde::Serialize;

use crate::archives::{self, Member};
use crate::{Fetcher, Queues, disk};

/// After this many, it is the crawler that is refused, and the rest is left for a later run.
const REFUSALS_IN_A_ROW: u64 = 50;

/// What became of a download.
enum Outcome {
    Stored,
    Left,
    Refused,
    /// The source's other downloads would fare no better in this turn.
    Halted,
}

/// The downloads of one run, over all its turns of fetching.
pub struct Downloads<'a> {
    network: &'a Network,
    sources: BTreeSet<Source>,
    count: AtomicU64,
    /// Listings that got no answer, and those whose answer may not last. Only a later run tries
    /// them again.
    failed: Mutex<HashSet<ShortDigest>>,
    unsettled: Mutex<HashSet<ShortDigest>>,
    setbacks: Mutex<BTreeMap<Source, Setback>>,
    /// The sources that have packages still to be described.
    undescribed: Mutex<BTreeSet<Source>>,
    /// Those whose last turn did not get through their packages' latest releases.
    behind: Mutex<BTreeSet<Source>>,
}

/// A source's downloads that are left for a later run.
#[derive(Clone, Debug, Serialize)]
pub struct Setback {
    pub source: Source,
    pub failures: u64,
    pub first_error: String,
}

impl fmt::Display for Setback {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let source = format!("{}:", self.source);
        let failures = count(self.failures, "download");
        write!(f, "{source:<11}{failures} put off, first: {}", visible(&self.first_error))
    }
}

/// Whether a listing comes after every package's latest release.
fn is_history(priority: i64) -> bool {
    priority > 0
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<'a> Downloads<'a> {
    /// Takes the releases of these sources, and dependencies from any.
    pub fn new(network: &'a Network, sources: BTreeSet<Source>) -> Self {
        let (count, failed, unsettled, setbacks, undescribed, behind) = Default::default();
        Self { network, sources, count, failed, unsettled, setbacks, undescribed, behind }
    }

    /// While one of these is short of quota, its packages' older releases wait.
    pub fn set_undescribed(&self, sources: impl Iterator<Item = Source>) {
        *lock(&self.undescribed) = sources.collect();
    }

    /// The sources whose quota did not reach to their packages' latest releases.
    pub fn awaiting_quota(&self) -> BTreeSet<Source> {
        let behind = lock(&self.behind);
        behind.iter().copied().filter(|source| self.network.is_short_of_quota(*source)).collect()
    }

    /// How many archives have been downloaded.
    pub fn count(&self) -> u64 {
        self.count.load(Relaxed)
    }

    pub fn setbacks(&self) -> Vec<Setback> {
        lock(&self.setbacks).values().cloned().collect()
    }

    pub(crate) fn reaches(&self, listing: &Listing) -> bool {
        let is_in_scope = listing.is_needed
            || listing.source.parse().is_ok_and(|source| self.sources.contains(&source));
        is_in_scope && !lock(&self.unsettled).contains(&ShortDigest::of(&listing.key))
    }

    pub(crate) fn fetch(&self, fetcher: &Fetcher, queues: Queues, shelf: Shelf) -> Result<Tally> {
        let total = queues.values().map(Vec::len).sum::<usize>() as u64;
        let shelf = Mutex::new(shelf);
        let done = AtomicU64::new(0);
        let progress = Progress::new(FETCH, total);
        let budget = &fetcher.run.budget;
        lock(&self.behind).clear();
        Network::at_once(queues, |(source, queue)| {
            let source: Source = source.parse().map_err(anyhow::Error::msg)?;
            let has_begun = AtomicBool::new(false);
            let is_halted = AtomicBool::new(false);
            let refusals = AtomicU64::new(0);
            let is_undescribed = lock(&self.undescribed).contains(&source);
            let may_start = |(priority, _): &(i64, _)| {
                let must_wait = is_history(*priority)
                    && is_undescribed
                    && self.network.is_short_of_quota(source);
                let has_room = || !budget.is_spent() && !disk::is_low(fetcher.run);
                let is_over = budget.is_overdrawn() || is_halted.load(Relaxed) || must_wait;
                !is_over && (!has_begun.swap(true, Relaxed) || has_room())
            };
            Network::each(
                queue.into_iter().take_while(may_start),
                |(priority, slot)| -> Result<()> {
                    let listing: Listing = lock(&shelf).get(slot)?;
                    let outcome = self.fetch_one(fetcher, source, &listing)?;
                    let is_behind = matches!(outcome, Outcome::Halted) && !is_history(priority);
                    lock(&self.behind).extend(is_behind.then_some(source));
                    match outcome {
                        Outcome::Stored => {
                            done.fetch_add(1, Relaxed);
                            refusals.store(0, Relaxed);
                        }
                        Outcome::Left => {}
                        Outcome::Refused if refusals.fetch_add(1, Relaxed) < REFUSALS_IN_A_ROW => {}
                        Outcome::Refused | Outcome::Halted => is_halted.store(true, Relaxed),
                    }
                    progress.advance();
                    Ok(())
                },
            )
        })?;
        let done = done.into_inner();
        Ok(Tally { done, reused: 0, left: total - done })
    }

    fn fetch_one(&self, fetcher: &Fetcher, source: Source, listing: &Listing) -> Result<Outcome> {
        let key = ShortDigest::of(&listing.key);
        let name = &listing.location;
        if lock(&self.failed).contains(&key) {
            return Ok(Outcome::Left);
        }
        let id = PackageId::new(source, name)
            .with_context(|| format!("{} names no package", listing.key))?;
        let release: Release = listing.release.clone().unwrap_or_default().parse()?;
        let store = |members: Vec<Member>, is_settled: bool| -> Result<Outcome> {
            let stated = members.first().map(|member| &member.unpacked.release.registry_digests);
            let digests =
                stated.filter(|stated| !stated.is_empty()).unwrap_or(&release.digests).clone();
            let rows = members.into_iter().map(|member| row(fetcher, source, listing, member));
            fetcher.store(listing, rows.collect::<Result<_>>()?, digests, is_settled)?;
            lock(&self.unsettled).extend((!is_settled).then_some(key));
            Ok(Outcome::Stored)
        };
        if let Some(member) = archives::without_archive(name, &release) {
            // A listing without an archive may get one back.
            return store(vec![member], !release.remotes.is_empty());
        }
        let download = async {
            self.network.settings().endpoint(source.name())?;
            self.network.download(&id, &release).await
        };
        match self.network.wait(download, fetcher.run.budget.patience()) {
            None | Some(Err(Error::Paused(_))) => Ok(Outcome::Halted),
            Some(Ok(download)) => {
                self.count.fetch_add(download.archive.is_some().into(), Relaxed);
                let is_verified = !download.digests.is_empty();
                // The pool bounds how many archives lie unpacked at once.
                fetcher.run.pool.install(|| {
                    let members = fetcher.unpacking(|options| {
                        archives::members(&id, name, &release, download, options)
                    });
                    let Ok(members) = members else { return Ok(Outcome::Left) };
                    // Bytes that no digest vouches for may be a mirror's page of apology.
                    let problem = members.first().and_then(|first| first.unpacked.problem.as_ref());
                    let is_corrupt =
                        problem.is_some_and(|problem| problem.status == Status::Failed);
                    store(members, is_verified || !is_corrupt)
                })
            }
            Some(Err(error)) => match archives::failure(name, &error) {
                // An archive may reach a CDN late, a mirror may recover, an endpoint may be added.
                Some(member) => store(vec![member], matches!(error, Error::Refused(_))),
                None => {
                    lock(&self.failed).insert(key);
                    let first = || Setback { source, failures: 0, first_error: error.to_string() };
                    lock(&self.setbacks).entry(source).or_insert_with(first).failures += 1;
                    if matches!(error, Error::Unavailable(_) | Error::Rejected { .. }) {
                        fetcher.store_failure(listing)?;
                    }
                    let is_refused = matches!(error, Error::Rejected { status: 403, .. });
                    Ok(if is_refused { Outcome::Refused } else { Outcome::Left })
                }
            },
        }
    }
}

fn row(fetcher: &Fetcher, source: Source, listing: &Listing, member: Member) -> Result<Fetched> {
    let Member { name, unpacked, is_helper } = member;
    let release = &unpacked.release;
    let is_tree = matches!(source, Source::Github | Source::Docker);
    let identity = Fetched {
        purl: Purl::new(source.ecosystem(), &name).package(),
        version: listing.version.clone().unwrap_or_default(),
        known_as: is_tree.then(|| unpacked.purl().package()),
        // As for a local archive, so that a copy which differs from the registry's shows.
        variant: match release.artifact_kind.as_deref() {
            Some("wheel") => release.artifact_file.clone(),
            kind => kind.map(str::to_owned),
        },
        dependency_only: listing.dependency_only || is_helper,
        name,
        ..Fetched::default()
    };
    fetcher.row(listing, unpacked, identity)
}
