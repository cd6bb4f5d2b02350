//! A stage's output: Parquet parts that only ever get added, and the JSON manifest that commits
//! them.
//!
//! Every row has a `key`, and the last row written under a key is the one that counts.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{fs, io};

use anyhow::{Context, Result, ensure};
use mcp_passport_model::{Json, Object};
use serde::{Deserialize, Serialize};

use crate::durable::{self, FileDigest};
use crate::table::{Row, TableWriter};
use crate::{Layout, ShortDigest, stamp, table};

/// The version of the working state's layout.
pub const FORMAT_VERSION: u32 = 2;
const MANIFEST: &str = "checkpoint.json";
const PARTS_BEFORE_MERGING: usize = 32;

/// The digest of each thing that a stage's output was made from, by name.
pub type Inputs = BTreeMap<String, String>;

table! {
    struct Stamp in "" {
        key: String,
        input: String,
    }

    struct Key in "" {
        key: String,
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Manifest {
    format_version: u32,
    stage: String,
    /// Nothing is left to do for `inputs`.
    finished: bool,
    inputs: Inputs,
    cursor: Object,
    parts_written: u64,
    tables: BTreeMap<String, Vec<Part>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Part {
    file: String,
    #[serde(flatten)]
    digest: FileDigest,
}

impl Part {
    fn rows(&self) -> u64 {
        self.digest.rows.unwrap_or_default()
    }
}

/// What a stage has committed.
#[derive(Clone, Debug)]
pub struct Checkpoint {
    folder: PathBuf,
    manifest: Manifest,
}

impl Checkpoint {
    /// A stage that never ran has an empty checkpoint.
    pub fn open(layout: &Layout, stage: &str) -> Result<Self> {
        let folder = layout.work().join(stage);
        let fresh =
            Manifest { format_version: FORMAT_VERSION, stage: stage.into(), ..Manifest::default() };
        let manifest = durable::read_json(&folder.join(MANIFEST))?.unwrap_or(fresh);
        ensure!(
            manifest.format_version <= FORMAT_VERSION,
            "{} has format version {}, and this release reads up to {FORMAT_VERSION}; upgrade mcp-passport",
            folder.display(),
            manifest.format_version
        );
        ensure!(
            manifest.format_version > 0 || parts_in(&folder).next().is_some(),
            "{} is not mcp-passport's; move it, or use another --root",
            folder.join(MANIFEST).display()
        );
        Ok(Self { folder, manifest })
    }

    /// Removes a stage's files, and leaves any others in its folder.
    pub fn remove(layout: &Layout, stage: &str) -> Result<()> {
        let folder = layout.work().join(stage);
        let manifest = Some(folder.join(MANIFEST)).filter(|manifest| manifest.exists());
        for path in parts_in(&folder).map(|name| folder.join(name)).chain(manifest) {
            fs::remove_file(&path).with_context(|| format!("cannot remove {}", path.display()))?;
        }
        Ok(())
    }

    /// Why a stage's files cannot be used, if so. A later format is an error, not damage.
    pub fn damage(layout: &Layout, stage: &str) -> Result<Option<anyhow::Error>> {
        match Self::open(layout, stage) {
            Ok(Self { folder, manifest }) if manifest.format_version == 0 => {
                Ok(Some(anyhow::anyhow!("{} lists nothing", folder.join(MANIFEST).display())))
            }
            Ok(Self { folder, manifest }) => {
                let mut parts = manifest.tables.values().flatten();
                Ok(parts.find_map(|part| part.digest.check(&folder.join(&part.file)).err()))
            }
            Err(error) if error.downcast_ref::<io::Error>().is_some_and(is_damage) => {
                Ok(Some(error))
            }
            Err(error) => Err(error),
        }
    }

    /// The checkpoint of a stage that must have run.
    pub fn require(layout: &Layout, stage: &str) -> Result<Self> {
        let checkpoint = Self::open(layout, stage)?;
        ensure!(
            checkpoint.exists(),
            "{} holds nothing; run mcp-passport-{stage} first",
            checkpoint.folder.display()
        );
        Ok(checkpoint)
    }

    pub fn exists(&self) -> bool {
        self.folder.join(MANIFEST).exists()
    }

    /// Changes whenever a row does.
    pub fn digest(&self) -> String {
        stamp(&self.manifest.tables)
    }

    /// Whether its last run ended with nothing left to do.
    pub fn is_finished(&self) -> bool {
        self.manifest.finished
    }

    pub fn is_finished_for(&self, inputs: &Inputs) -> bool {
        self.manifest.finished && self.manifest.inputs == *inputs
    }

    /// Null if it was never set.
    pub fn cursor(&self, name: &str) -> &Json {
        self.manifest.cursor.get(name).unwrap_or(&Json::Null)
    }

    /// The current rows of `R`'s table, in the order written, and how many they are.
    pub fn rows<R: Row>(&self) -> Result<(u64, impl Iterator<Item = Result<R>> + Send + use<R>)> {
        let mut positions = HashMap::new();
        let mut is_current = Vec::new();
        for row in self.all_rows::<Key>(R::TABLE) {
            if let Some(earlier) = positions.insert(ShortDigest::of(&row?.key), is_current.len()) {
                is_current[earlier] = false;
            }
            is_current.push(true);
        }
        let rows = self.all_rows(R::TABLE).zip(is_current);
        let current = rows.filter(|(row, keep)| *keep || row.is_err()).map(|(row, _)| row);
        Ok((positions.len() as u64, current))
    }

    /// The `input` column of `R`'s table, by key.
    pub fn stamps<R: Row>(&self) -> Result<Stamps> {
        let mut stamps = HashMap::new();
        for row in self.all_rows::<Stamp>(R::TABLE) {
            let row = row?;
            stamps.insert(ShortDigest::of(&row.key), ShortDigest::of(&row.input));
        }
        Ok(Stamps(stamps))
    }

    fn parts(&self, table: &str) -> &[Part] {
        self.manifest.tables.get(table).map_or(&[], Vec::as_slice)
    }

    /// How many rows `R`'s table has, with those that later ones replace.
    pub fn rows_written<R: Row>(&self) -> u64 {
        self.parts(R::TABLE).iter().map(Part::rows).sum()
    }

    /// Every row of `R`'s table, the parts that were written last coming first.
    pub fn recent_rows<R: Row>(&self) -> impl Iterator<Item = Result<R>> + Send + use<R> {
        self.rows_of(self.parts(R::TABLE).iter().rev())
    }

    /// Every row of `R`'s table but the first few.
    pub fn rows_from<R: Row>(&self, mut skipped: u64) -> impl Iterator<Item = Result<R>> {
        let mut parts = self.parts(R::TABLE);
        while let Some(rest) = parts.first().and_then(|part| skipped.checked_sub(part.rows())) {
            (parts, skipped) = (&parts[1..], rest);
        }
        self.rows_of(parts.iter()).skip(skipped as usize)
    }

    /// Names the place after this many rows, for as long as those stay where they are.
    pub(crate) fn place<R: Row>(&self, rows: u64, recipe: &str) -> (u64, String) {
        let mut before = 0;
        let parts = self.parts(R::TABLE).iter().take_while(|part| {
            before += part.rows();
            before - part.rows() < rows
        });
        (rows, stamp(&(recipe, Vec::from_iter(parts))))
    }

    fn all_rows<R: Row>(&self, table: &str) -> impl Iterator<Item = Result<R>> + Send + use<R> {
        self.rows_of(self.parts(table).iter())
    }

    fn rows_of<'a, R: Row>(
        &self,
        parts: impl Iterator<Item = &'a Part>,
    ) -> Box<dyn Iterator<Item = Result<R>> + Send> {
        let paths = Vec::from_iter(parts.map(|part| self.folder.join(&part.file)));
        Box::new(paths.into_iter().flat_map(|path| {
            let (rows, error) =
                table::read(&path).map_or_else(|e| (None, Some(Err(e))), |r| (Some(r), None));
            rows.into_iter().flatten().chain(error)
        }))
    }
}

/// The names of the parts in a folder, whole or half written: `TABLE-000001.parquet`.
fn parts_in(folder: &Path) -> impl Iterator<Item = String> + use<> {
    let is_part = |name: &String| {
        let whole = name.strip_suffix(durable::TEMPORARY_EXTENSION).unwrap_or(name);
        let stem = whole.trim_end_matches('.').strip_suffix(".parquet");
        stem.and_then(|stem| stem.split_once('-')).is_some_and(|(table, number)| {
            table.bytes().all(|byte| byte.is_ascii_lowercase())
                && number.len() >= 6
                && number.parse::<u64>().is_ok()
        })
    };
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().into_string().ok()).filter(is_part)
}

/// How `serde_json` reports bad and cut-off text.
fn is_damage(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::InvalidData | io::ErrorKind::UnexpectedEof)
}

/// What each row of a table was made from.
#[derive(Default)]
pub struct Stamps(HashMap<ShortDigest, ShortDigest>);

impl Stamps {
    pub fn is_fresh(&self, key: &str, input: &str) -> bool {
        self.0.get(&ShortDigest::of(key)) == Some(&ShortDigest::of(input))
    }

    pub fn contains(&self, key: &str) -> bool {
        self.0.contains_key(&ShortDigest::of(key))
    }

    /// Whether it has a row whose key is not among these.
    pub fn has_other_than(&self, keys: &HashSet<ShortDigest>) -> bool {
        self.0.keys().any(|key| !keys.contains(key))
    }

    /// Notes a stamp, and tells whether it is news.
    pub fn insert(&mut self, key: &str, input: &str) -> bool {
        let input = ShortDigest::of(input);
        self.0.insert(ShortDigest::of(key), input) != Some(input)
    }
}

static OVERLAPS: AtomicUsize = AtomicUsize::new(0);

/// While one lives, stages may run side by side: parts that have been replaced stay, as another
/// stage may be reading them. A later turn or run removes them.
pub struct Overlap(());

impl Overlap {
    pub fn begin() -> Self {
        OVERLAPS.fetch_add(1, SeqCst);
        Self(())
    }
}

impl Drop for Overlap {
    fn drop(&mut self) {
        OVERLAPS.fetch_sub(1, SeqCst);
    }
}

/// Adds rows to a stage's output from any thread, and commits them every few seconds.
pub struct CheckpointWriter(Mutex<Batch>);

/// The rows and cursors that the next commit will hold.
pub struct Batch {
    checkpoint: Checkpoint,
    open: BTreeMap<&'static str, (String, TableWriter)>,
    /// For each table that was added to, the way to merge its parts.
    written: BTreeMap<&'static str, fn(&mut Batch) -> Result<()>>,
    last_commit: Instant,
    /// A write failed halfway, so what is in hand must never be committed.
    is_broken: bool,
}

impl CheckpointWriter {
    pub fn new(mut checkpoint: Checkpoint, inputs: Inputs) -> Self {
        checkpoint.manifest.format_version = FORMAT_VERSION;
        checkpoint.manifest.inputs = inputs;
        checkpoint.manifest.finished = false;
        let (open, written) = Default::default();
        Self(Mutex::new(Batch {
            checkpoint,
            open,
            written,
            last_commit: Instant::now(),
            is_broken: false,
        }))
    }

    /// Everything that `write` adds is committed together.
    pub fn append(&self, write: impl FnOnce(&mut Batch) -> Result<()>) -> Result<()> {
        self.lock().guarded(|batch| {
            write(batch)?;
            // Each commit rewrites the list of parts, so they get rarer as it grows.
            let parts =
                batch.checkpoint.manifest.tables.values().map(Vec::len).sum::<usize>() as u32;
            let interval = Duration::from_secs(1) + Duration::from_millis(50) * parts;
            if batch.last_commit.elapsed() >= interval { batch.commit() } else { Ok(()) }
        })
    }

    pub fn push(&self, row: impl Row) -> Result<()> {
        self.append(|batch| batch.push(row))
    }

    /// Commits now, and gives a view of all that is committed.
    pub fn commit(&self) -> Result<Checkpoint> {
        let mut batch = self.lock();
        batch.guarded(Batch::commit)?;
        Ok(batch.checkpoint.clone())
    }

    /// Commits for the last time. If `finished`, nothing is left to do, and tables in many parts
    /// are merged.
    pub fn close(self, finished: bool) -> Result<Checkpoint> {
        let mut batch = self.lock();
        batch.checkpoint.manifest.finished = finished;
        batch.guarded(Batch::commit)?;
        if finished {
            for merge_parts in batch.written.clone().into_values() {
                merge_parts(&mut batch)?;
            }
        }
        if OVERLAPS.load(SeqCst) == 0 {
            batch.remove_unlisted_files();
        }
        Ok(batch.checkpoint.clone())
    }

    fn lock(&self) -> MutexGuard<'_, Batch> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Batch {
    pub fn push<R: Row>(&mut self, row: R) -> Result<()> {
        self.writer::<R>()?.push(row)
    }

    /// Drops every row of `R`'s table.
    pub fn clear<R: Row>(&mut self) {
        self.open.remove(R::TABLE);
        self.checkpoint.manifest.tables.remove(R::TABLE);
    }

    /// Notes where to go on from, such as a feed's position.
    pub fn set_cursor(&mut self, name: &str, value: impl Into<Json>) {
        self.checkpoint.manifest.cursor.insert(name.into(), value.into());
    }

    fn guarded(&mut self, action: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        ensure!(!self.is_broken, "an earlier write to {} failed", self.checkpoint.folder.display());
        self.is_broken = true;
        action(self)?;
        self.is_broken = false;
        Ok(())
    }

    fn writer<R: Row>(&mut self) -> Result<&mut TableWriter> {
        use std::collections::btree_map::Entry;
        let table = R::TABLE;
        Ok(match self.open.entry(table) {
            Entry::Occupied(entry) => &mut entry.into_mut().1,
            Entry::Vacant(entry) => {
                self.checkpoint.manifest.parts_written += 1;
                let file = format!("{table}-{:06}.parquet", self.checkpoint.manifest.parts_written);
                let writer = TableWriter::create(&self.checkpoint.folder.join(&file), R::COLUMNS)?;
                self.written.insert(table, Self::merge_parts::<R>);
                &mut entry.insert((file, writer)).1
            }
        })
    }

    fn commit(&mut self) -> Result<()> {
        let Checkpoint { folder, manifest } = &mut self.checkpoint;
        for (table, (file, writer)) in std::mem::take(&mut self.open) {
            manifest
                .tables
                .entry(table.into())
                .or_default()
                .push(Part { file, digest: writer.finish()? });
        }
        durable::write_json(&folder.join(MANIFEST), manifest)?;
        self.last_commit = Instant::now();
        Ok(())
    }

    fn merge_parts<R: Row>(&mut self) -> Result<()> {
        let parts = self.checkpoint.parts(R::TABLE);
        // Rewriting is worth it only when the later parts are many and outweigh the first, which
        // keeps it linear.
        let later_rows: u64 = parts.iter().skip(1).map(Part::rows).sum();
        if parts.len() <= PARTS_BEFORE_MERGING || later_rows < parts[0].rows() {
            return Ok(());
        }
        self.checkpoint.rows::<R>()?.1.try_for_each(|row| self.push(row?))?;
        self.checkpoint.manifest.tables.remove(R::TABLE);
        self.commit()
    }

    fn remove_unlisted_files(&self) {
        let Checkpoint { folder, manifest } = &self.checkpoint;
        durable::sync_folder(folder);
        let listed: HashSet<_> =
            manifest.tables.values().flatten().map(|part| &*part.file).collect();
        for name in parts_in(folder).filter(|name| !listed.contains(&**name)) {
            _ = fs::remove_file(folder.join(name));
        }
    }
}
