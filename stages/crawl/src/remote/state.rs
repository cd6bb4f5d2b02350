//! What the crawl remembers between runs: each source's cursors, the packages that it knows, and
//! those still to ask for.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use anyhow::Result;
use mcp_passport_model::Json;
use mcp_passport_registries::{Hints, OfficialEntry, Package, PackageId, Signal, Source};
use mcp_passport_store::checkpoint::{Checkpoint, CheckpointWriter};
use mcp_passport_store::work::Registered;
use mcp_passport_store::{JsonText, Layout, Shelf, ShortDigest, Slot, table};
use serde::{Deserialize, Serialize};

/// In runs.
const LONGEST_REST: u32 = 32;

table! {
    struct KnownRow in "known" {
        key: String,
        record: JsonText,
    }

    struct QueueRow in "queue" {
        key: String,
        /// Absent once the task is done.
        task: Option<JsonText>,
    }

    /// A path whose package has been looked for.
    struct ResolvedRow in "resolved" {
        key: String,
    }
}

/// Where a source stands. A round is one pass over its listings.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Position {
    /// A digest of the addresses and the shard that the cursors hold for.
    pub scope: String,
    pub round: u64,
    pub cursors: BTreeMap<String, Json>,
    /// The listings that this round is through with.
    pub read: BTreeSet<String>,
    /// The listings whose cursor is between two pages.
    pub unfinished: BTreeSet<String>,
    /// In this round a feed has named every package that changed.
    pub covers_changes: bool,
    /// Every package is to be asked for afresh, whatever the feeds say.
    pub distrusts_feeds: bool,
    /// The cap that each listing ran into.
    pub cut_short: BTreeMap<String, String>,
    /// The listings that have ever been read to their end.
    pub ended: BTreeSet<String>,
    /// The last run of the queues whose findings it has taken.
    pub taken: i64,
}

/// A package as its registry last described it, and which of its releases are wanted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Known {
    pub id: PackageId,
    #[serde(default)]
    pub package: Package,
    #[serde(default)]
    pub hints: Hints,
    /// All its releases belong in the dataset.
    #[serde(default)]
    pub is_wanted: bool,
    /// Only the last snapshot has spoken of it, so its releases are bare versions that cannot be
    /// listed yet.
    #[serde(default)]
    pub is_from_snapshot: bool,
    /// Single releases that do.
    #[serde(default)]
    pub pinned: BTreeSet<String>,
    /// Releases that the analysis of another package reads.
    #[serde(default)]
    pub needed: BTreeSet<String>,
    /// Its downloads are still to be asked for.
    #[serde(default)]
    pub is_uncounted: bool,
}

impl Known {
    pub fn new(id: PackageId) -> Self {
        let package = Package { name: id.name.clone(), ..Package::default() };
        let (hints, is_wanted, is_from_snapshot, pinned, needed) = Default::default();
        Self {
            id,
            package,
            hints,
            is_wanted,
            is_from_snapshot,
            pinned,
            needed,
            is_uncounted: false,
        }
    }

    /// Whether its registry still had a release of it, when last asked.
    pub fn is_listed(&self) -> bool {
        let mut withdrawals = self.package.releases.iter().map(|release| &release.withdrawal);
        withdrawals.any(|withdrawal| withdrawal.as_ref().is_none_or(|it| it.kind != "removed"))
    }
}

/// A package to ask its registry about.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Task {
    pub id: PackageId,
    pub signal: Signal,
    #[serde(default)]
    pub hints: Hints,
    /// Nothing says that it changed; it is only due for a look. Holds the round, so that the
    /// longest wait ends first.
    #[serde(default)]
    pub routine_since: Option<u64>,
    /// Ignore the validator, and ask for digests that cost a request each.
    #[serde(default)]
    pub is_thorough: bool,
    /// The runs in which it failed. It goes behind those that have not.
    #[serde(default)]
    pub failures: u32,
    /// Its last answer was a refusal that is likely to last.
    #[serde(default)]
    pub is_refused: bool,
    /// How many more runs pass it over.
    #[serde(default)]
    pub rests: u32,
}

impl Task {
    pub fn new(id: PackageId, signal: Signal) -> Self {
        let (hints, routine_since, is_thorough, failures, is_refused, rests) = Default::default();
        Self { id, signal, hints, routine_since, is_thorough, failures, is_refused, rests }
    }

    /// After a refusal it is passed over by no run, then by 1, 3, 7 and so on.
    pub fn fail(&mut self, is_refused: bool) {
        let rests = (1 << self.failures.min(LONGEST_REST.ilog2())) - 1;
        self.rests = if is_refused && self.is_refused { rests } else { 0 };
        self.failures += 1;
        self.is_refused = is_refused;
    }
}

/// Records lie on a shelf, so that memory holds only names.
pub struct State<'a> {
    writer: &'a CheckpointWriter,
    shelf: Shelf,
    known: HashMap<PackageId, Slot>,
    uncounted: BTreeSet<PackageId>,
    queue: HashMap<PackageId, Task>,
    queue_has_changed: bool,
    resolved: HashSet<ShortDigest>,
    /// The official registry's entries, by name and version.
    entries: HashMap<String, BTreeMap<String, Slot>>,
}

impl<'a> State<'a> {
    pub fn load(
        layout: &Layout,
        checkpoint: &Checkpoint,
        writer: &'a CheckpointWriter,
    ) -> Result<Self> {
        #[derive(Deserialize)]
        struct Identified {
            id: PackageId,
            #[serde(default)]
            is_uncounted: bool,
        }
        let shelf = Shelf::new(&layout.work())?;
        let (known, uncounted, queue, queue_has_changed, resolved, entries) = Default::default();
        let mut state =
            Self { writer, shelf, known, uncounted, queue, queue_has_changed, resolved, entries };
        for row in checkpoint.rows::<KnownRow>()?.1 {
            let record = row?.record;
            let Identified { id, is_uncounted } = record.parse()?;
            state.uncounted.extend(is_uncounted.then(|| id.clone()));
            state.known.insert(id, state.shelf.put_bytes(record.0.as_bytes())?);
        }
        for row in checkpoint.rows::<QueueRow>()?.1 {
            let task = row?.task.map(|task| task.parse::<Task>()).transpose()?;
            state.queue.extend(task.map(|task| (task.id.clone(), task)));
        }
        for row in checkpoint.rows::<ResolvedRow>()?.1 {
            state.resolved.insert(ShortDigest::of(&row?.key));
        }
        for row in checkpoint.rows::<Registered>()?.1 {
            state.shelve_entry(&row?.entry.parse()?)?;
        }
        Ok(state)
    }

    pub fn known(&mut self, id: &PackageId) -> Result<Option<Known>> {
        self.known.get(id).map(|slot| self.shelf.get(*slot)).transpose()
    }

    pub fn knows(&self, id: &PackageId) -> bool {
        self.known.contains_key(id)
    }

    pub fn known_ids(&self, source: Source) -> impl Iterator<Item = &PackageId> {
        self.known.keys().filter(move |id| id.source == source)
    }

    pub fn uncounted(&self, source: Source) -> Vec<PackageId> {
        self.uncounted.iter().filter(|id| id.source == source).cloned().collect()
    }

    pub fn remember(&mut self, known: &Known) -> Result<()> {
        self.uncounted.remove(&known.id);
        self.uncounted.extend(known.is_uncounted.then(|| known.id.clone()));
        let record = JsonText::of(known);
        self.known.insert(known.id.clone(), self.shelf.put_bytes(record.0.as_bytes())?);
        self.writer.push(KnownRow { key: known.id.to_string(), record })
    }

    /// Queues a task, or adds what it knows to the one that is waiting.
    pub fn enqueue(&mut self, mut task: Task) -> Result<()> {
        if let Some(waiting) = self.queue.get(&task.id) {
            task.signal = task.signal.min(waiting.signal);
            task.hints = with_news(&waiting.hints, task.hints);
            task.routine_since = task.routine_since.min(waiting.routine_since);
            task.is_thorough |= waiting.is_thorough;
            (task.failures, task.is_refused, task.rests) =
                (waiting.failures, waiting.is_refused, waiting.rests);
            if task == *waiting {
                return Ok(());
            }
        }
        self.store(task)
    }

    /// Changes the task that is waiting, if there is one.
    pub fn amend(&mut self, id: &PackageId, change: impl FnOnce(&mut Task)) -> Result<()> {
        let Some(mut task) = self.queue.get(id).cloned() else { return Ok(()) };
        change(&mut task);
        self.store(task)
    }

    fn store(&mut self, task: Task) -> Result<()> {
        self.queue_has_changed = true;
        self.writer.push(QueueRow { key: task.id.to_string(), task: Some(JsonText::of(&task)) })?;
        self.queue.insert(task.id.clone(), task);
        Ok(())
    }

    /// Takes a task off the queue, unless it was added to meanwhile.
    pub fn finish(&mut self, task: &Task) -> Result<()> {
        if self.queue.get(&task.id) != Some(task) {
            return Ok(());
        }
        self.queue.remove(&task.id);
        self.queue_has_changed = true;
        self.writer.push(QueueRow { key: task.id.to_string(), task: None })
    }

    pub fn tasks(&self, source: Source) -> impl Iterator<Item = &Task> {
        self.queue.values().filter(move |task| task.id.source == source)
    }

    pub fn is_resolved(&self, path: &PackageId) -> bool {
        self.resolved.contains(&ShortDigest::of(&path.to_string()))
    }

    pub fn set_resolved(&mut self, path: &PackageId) -> Result<()> {
        self.resolved.insert(ShortDigest::of(&path.to_string()));
        self.writer.push(ResolvedRow { key: path.to_string() })
    }

    pub fn entry_count(&self) -> usize {
        self.entries.len()
    }

    pub fn entries_of(&mut self, name: &str) -> Result<Vec<OfficialEntry>> {
        self.entries
            .get(name)
            .into_iter()
            .flat_map(BTreeMap::values)
            .map(|slot| self.shelf.get(*slot))
            .collect()
    }

    pub fn register(&mut self, entry: &OfficialEntry) -> Result<()> {
        let slot = self.entries.get(&entry.name).and_then(|versions| versions.get(&entry.version));
        if slot.map(|slot| self.shelf.get::<OfficialEntry>(*slot)).transpose()?.as_ref()
            == Some(entry)
        {
            return Ok(());
        }
        self.shelve_entry(entry)?;
        self.writer.push(super::rows::registered(entry))
    }

    fn shelve_entry(&mut self, entry: &OfficialEntry) -> Result<()> {
        let slot = self.shelf.put(entry)?;
        self.entries.entry(entry.name.clone()).or_default().insert(entry.version.clone(), slot);
        Ok(())
    }

    /// Rewrites the queue without its finished tasks, which would otherwise pile up by the million.
    pub fn close(self) -> Result<()> {
        if !self.queue_has_changed {
            return Ok(());
        }
        self.writer.append(|batch| {
            batch.clear::<QueueRow>();
            let row =
                |task: &Task| QueueRow { key: task.id.to_string(), task: Some(JsonText::of(task)) };
            self.queue.values().try_for_each(|task| batch.push(row(task)))
        })
    }
}

pub fn with_news(old: &Hints, new: Hints) -> Hints {
    Hints {
        usage: new.usage.or(old.usage),
        serial: new.serial.or(old.serial),
        code: new.code.or_else(|| old.code.clone()),
    }
}
