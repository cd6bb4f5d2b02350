//! The second stage: turns each listing into the releases that it holds, with a source bundle for
//! each.

pub mod archives;
pub mod disk;

mod asked;
mod local;
mod published;
mod remote;
mod sketch;

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

use anyhow::Result;
use mcp_passport_model::Status;
use mcp_passport_registries::{Release, contradict};
use mcp_passport_store::bundle::{Bundle, Bundles};
use mcp_passport_store::checkpoint::{Checkpoint, CheckpointWriter, Inputs, Stamps};
use mcp_passport_store::work::{CRAWL, FETCH, Fetched, LOCAL_SOURCE, Listing, Visit};
use mcp_passport_store::{JsonText, Run, Shard, Shelf, ShortDigest, Slot, Tally, stamp};
use mcp_passport_unpack::{self as unpack, Unpacked};

use asked::Asked;
use published::Published;
pub use remote::{Downloads, Setback};

/// Changes whenever the same download may give other bundles or facts.
const VERSION: u32 = 1;
/// The same for what costs little to do again: local inputs, and downloads that gave no bundle.
const RETRY_VERSION: u32 = 3;

/// Puts a listing whose last download failed behind all others.
const LAST: i64 = 1 << 40;

/// Each source's listings on the shelf, with their priorities.
type Queues = BTreeMap<String, Vec<(i64, Slot)>>;

/// Without `downloads`, only local listings are read.
pub fn run(run: &Run, downloads: Option<&Downloads>) -> Result<Tally> {
    let crawl = Checkpoint::require(&run.layout, CRAWL)?;
    let own = Checkpoint::open(&run.layout, FETCH)?;
    let writer = CheckpointWriter::new(own.clone(), Inputs::from([(CRAWL.into(), crawl.digest())]));
    let own_paths = run.layout.own_paths();
    let visited = own.stamps::<Visit>()?;
    let fetcher = Fetcher { run, bundles: Bundles::open(&run.layout), writer, own_paths, visited };
    fetcher.bundles.sweep();

    let mut shelf = Shelf::new(&run.layout.work())?;
    let (mut queues, reused) = fetcher.plan(&crawl, &own, downloads, &mut shelf)?;
    queues.values_mut().for_each(|queue| queue.sort_unstable());
    let mut tally =
        local::read(&fetcher, queues.remove(LOCAL_SOURCE).unwrap_or_default(), &mut shelf)?;
    if let Some(downloads) = downloads {
        tally = tally + downloads.fetch(&fetcher, queues, shelf)?;
    }
    let committed = fetcher.writer.close(tally.left == 0)?;
    if tally.done > 0 {
        disk::remove_unnamed(run, &committed)?;
    }
    Ok(Tally { reused, ..tally })
}

struct Fetcher<'a> {
    run: &'a Run,
    bundles: Bundles,
    writer: CheckpointWriter,
    own_paths: Vec<PathBuf>,
    /// The listings that have had a visit.
    visited: Stamps,
}

/// What is kept in memory of a visit.
struct Visited {
    /// Absent if one of its bundles is gone.
    input: Option<ShortDigest>,
    has_bundles: bool,
    digests: Vec<String>,
    generation: i64,
}

impl Fetcher<'_> {
    /// The listings that need work, and how many do not.
    fn plan(
        &self,
        crawl: &Checkpoint,
        own: &Checkpoint,
        downloads: Option<&Downloads>,
        shelf: &mut Shelf,
    ) -> Result<(Queues, u64)> {
        let mut visits = HashMap::new();
        for visit in own.rows::<Visit>()?.1 {
            let Visit { key, input, bundles, digests, generation } = visit?;
            let input = bundles
                .iter()
                .all(|digest| self.bundles.contains(digest))
                .then(|| ShortDigest::of(&input));
            let has_bundles = !bundles.is_empty();
            visits
                .insert(ShortDigest::of(&key), Visited { input, has_bundles, digests, generation });
        }
        let mut queues = Queues::new();
        let mut reused = 0;
        let mut published = Published::new(self.run.previous.snapshot.as_ref());
        let asked = Asked::read(&self.run.layout)?;
        for listing in crawl.rows::<Listing>()?.1 {
            let mut listing = listing?;
            // What was needed once is not downloaded again for a result that is published.
            listing.is_needed = listing.is_needed && asked.includes(&listing);
            if listing.dependency_only && !listing.is_needed {
                continue;
            }
            let release: Option<Release> =
                listing.release.as_ref().map(JsonText::parse).transpose()?;
            let is_ours = listing.is_needed
                || listing.purl.as_ref().is_none_or(|purl| self.run.shard.holds(purl));
            if !is_ours
                || (release.is_some()
                    && !downloads.is_some_and(|downloads| downloads.reaches(&listing)))
            {
                continue;
            }
            let is_done = match (visits.get(&ShortDigest::of(&listing.key)), &release) {
                // What an input gave stays when the input is gone.
                (Some(visit), None) if visit.input.is_some() && local::is_gone(&listing) => true,
                (Some(visit), release) => {
                    listing.priority +=
                        if visit.input == Some(ShortDigest::of("")) { LAST } else { 0 };
                    // Whatever a registry serves now must outrank what it served before.
                    listing.generation = listing
                        .generation
                        .max(release.as_ref().map_or(0, |_| visit.generation + 1));
                    visit.input == Some(ShortDigest::of(&self.stamp(&listing, visit.has_bundles)))
                        && release
                            .as_ref()
                            .is_none_or(|release| !contradict(&visit.digests, &release.digests))
                }
                (None, Some(release)) => !listing.is_needed && published.has(&listing, release)?,
                (None, None) => false,
            };
            if is_done {
                reused += 1;
            } else {
                queues
                    .entry(listing.source.clone())
                    .or_default()
                    .push((listing.priority, shelf.put(&listing)?));
            }
        }
        Ok((queues, reused))
    }

    fn stamp(&self, listing: &Listing, has_bundles: bool) -> String {
        // Which of a path's packages are this shard's comes out only when it is read.
        let shard = if listing.purl.is_none() { self.run.shard } else { Shard::default() };
        stamp(&(
            if listing.purl.is_some() && has_bundles { VERSION } else { RETRY_VERSION },
            &listing.key,
            &listing.revision,
            &listing.aliases,
            listing.dependency_only,
            shard,
        ))
    }

    fn unpacking<T>(&self, unpack: impl FnOnce(unpack::Options) -> T) -> T {
        unpack(unpack::Options {
            needs_content: mcp_passport_analyzer::needs_content,
            should_stop: &|| self.run.budget.is_overdrawn(),
            exclude: &self.own_paths,
        })
    }

    /// Commits a listing's rows together with its visit. One that is not `is_settled` is tried
    /// again next time.
    fn store(
        &self,
        listing: &Listing,
        rows: Vec<Fetched>,
        digests: Vec<String>,
        is_settled: bool,
    ) -> Result<()> {
        let bundles: Vec<_> = rows.iter().filter_map(|row| row.bundle.clone()).collect();
        let input =
            if is_settled { self.stamp(listing, !bundles.is_empty()) } else { String::new() };
        self.writer.append(|batch| {
            rows.into_iter().try_for_each(|row| batch.push(row))?;
            batch.push(Visit {
                key: listing.key.clone(),
                input,
                bundles,
                digests,
                generation: listing.generation,
            })
        })
    }

    /// Notes that a first download got no answer, so that it does not keep its place in the queue.
    fn store_failure(&self, listing: &Listing) -> Result<()> {
        if self.visited.contains(&listing.key) {
            return Ok(());
        }
        self.store(listing, Vec::new(), Vec::new(), false)
    }

    /// Stores a package's bundle, and adds what is known of it to `identity`: its purl, version,
    /// name and variant.
    fn row(&self, listing: &Listing, unpacked: Unpacked, identity: Fetched) -> Result<Fetched> {
        let Unpacked { ecosystem, name, version, mut package, release, files, problem, .. } =
            unpacked;
        package.aliases.extend(listing.aliases.iter().cloned());
        package.sources_merged = vec![listing.source.clone()];
        let bundle = Bundle { ecosystem, name, version, files };
        // A folder that is edited keeps one row; an archive that changes keeps one for each
        // content.
        let content = identity.variant.as_ref().and(release.artifact_digest.as_ref());
        Ok(Fetched {
            key: stamp(&(&identity.purl, &identity.version, &listing.key, content)),
            origin: listing.key.clone(),
            generation: listing.generation,
            preference: match release.artifact_kind.as_deref() {
                None | Some("tree" | "script") => 0,
                Some("archive") => 1,
                Some("wheel") => 3,
                Some(_) => 2,
            },
            artifact_digest: release.artifact_digest.clone(),
            bundle: problem.is_none().then(|| self.bundles.put(&bundle)).transpose()?,
            status: problem.as_ref().map(|problem| Status::as_str(problem.status).into()),
            reason: problem.map(|problem| problem.reason),
            package: JsonText::of(&package),
            release: JsonText::of(&release),
            code_sketch: sketch::of_source(&bundle.files),
            ..identity
        })
    }
}
