//! Checking and bundling a folder of passports, on every core.
//!
//! A verdict is reused while its file's time and size are the same or, failing that, its checksum.

mod bundle;
mod check;
mod one_line;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use mcp_passport_model::json::without_lone_surrogates;
use mcp_passport_model::text;
use mcp_passport_store::durable;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use twox_hash::XxHash3_64;

use crate::open::cache_file;
use crate::source;

pub use bundle::{Bundled, snapshot};

/// Changes whenever the same file may get another verdict, or other bytes in a snapshot.
const RULES_VERSION: u32 = 3;

#[derive(Clone, Copy, Debug, Default, clap::Args)]
#[group(id = "cache")]
pub struct Options {
    /// Neither read nor write the cache
    #[arg(long)]
    pub no_cache: bool,
    /// Read every file again, and renew the cache
    #[arg(long)]
    pub force: bool,
    /// How many files to work on at once [default: one per core]
    #[arg(long, value_name = "N")]
    pub workers: Option<std::num::NonZero<u16>>,
}

/// What is known of one file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Verdict {
    /// Relative to the folder.
    file: String,
    stat: (u64, u64),
    /// Absent if the file could not be read. SHA-256 would cost more than checking it again.
    checksum: Option<u64>,
    /// Absent if the file is no passport at all.
    identity: Option<check::Identity>,
    errors: Vec<String>,
    /// Where the last snapshot has it.
    segment: Option<bundle::Segment>,
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
struct Cache {
    rules_version: u32,
    /// The last snapshot made from the folder, and its `stat`.
    snapshot: Option<(PathBuf, (u64, u64))>,
    verdicts: Vec<Verdict>,
}

struct Scan<'a> {
    folder: &'a Path,
    options: Options,
    cache: Cache,
}

impl<'a> Scan<'a> {
    fn new(folder: &'a Path, options: Options) -> Result<Self> {
        ensure!(
            folder.is_dir(),
            "there is no folder of passports at {}; name one with --dir",
            folder.display()
        );
        let file = cache_file("verdicts", folder).filter(|_| !options.no_cache && !options.force);
        let cache = file
            .and_then(|file| durable::read_json::<Cache>(&file).ok()?)
            .filter(|cache| cache.rules_version == RULES_VERSION);
        Ok(Self { folder, options, cache: cache.unwrap_or_default() })
    }

    /// Each file's verdict, and whether it was reused. `keep` is given the text of each passport
    /// that is read.
    fn run(
        &self,
        is_reusable: impl Fn(&Verdict) -> bool + Sync,
        keep: impl Fn(&mut Verdict, &str) -> Result<()> + Sync,
    ) -> Result<Vec<(Verdict, bool)>> {
        let cached: HashMap<_, _> = self
            .cache
            .verdicts
            .iter()
            .filter(|v| is_reusable(v))
            .map(|v| (v.file.as_str(), v))
            .collect();
        let judge = |(path, stat): &(PathBuf, (u64, u64))| {
            let file =
                path.strip_prefix(self.folder).unwrap_or(path).to_string_lossy().into_owned();
            let earlier = cached.get(file.as_str()).copied();
            if let Some(earlier) = earlier.filter(|earlier| earlier.stat == *stat) {
                return Ok((earlier.clone(), true));
            }
            let bytes = match source::read_bytes(path) {
                Ok(bytes) => bytes,
                // With no `stat`, it is tried again next time.
                Err(error) => {
                    return Ok((
                        Verdict { file, errors: vec![error.to_string()], ..Verdict::default() },
                        false,
                    ));
                }
            };
            let checksum = Some(XxHash3_64::oneshot(&bytes));
            if let Some(earlier) = earlier.filter(|earlier| earlier.checksum == checksum) {
                return Ok((Verdict { stat: *stat, ..earlier.clone() }, true));
            }
            let text = text::decode(&bytes);
            let text = text.as_deref().map(without_lone_surrogates);
            let (identity, errors) = check::passport(text.as_deref());
            let mut verdict =
                Verdict { file, stat: *stat, checksum, identity, errors, segment: None };
            if let Some(text) = text.filter(|_| verdict.identity.is_some()) {
                keep(&mut verdict, &text)?;
            }
            Ok((verdict, false))
        };
        let threads = self.options.workers.map_or(0, |workers| workers.get().into());
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .context("cannot start threads")?;
        let files = source::files(self.folder)?;
        pool.install(|| files.par_iter().map(judge).collect())
    }

    /// The cache only saves time, so failing to write it is no error.
    fn save(self, verdicts: Vec<Verdict>, snapshot: Option<(PathBuf, (u64, u64))>) {
        let cache = Cache { rules_version: RULES_VERSION, snapshot, verdicts };
        if let Some(file) = cache_file("verdicts", self.folder)
            .filter(|_| !self.options.no_cache && cache != self.cache)
        {
            _ = serde_json::to_vec(&cache).map(|bytes| durable::write(&file, &bytes));
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Problem {
    pub file: String,
    pub error: String,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Validation {
    pub valid: usize,
    pub invalid: usize,
    /// Files whose verdict was reused.
    pub cached: usize,
    pub errors: Vec<Problem>,
}

/// Checks that each passport has the fields, types and hash formats that mcp-fingerprints' schema
/// requires.
pub fn validate(folder: &Path, options: Options) -> Result<Validation> {
    let scan = Scan::new(folder, options)?;
    let (verdicts, reused): (Vec<_>, Vec<_>) =
        scan.run(|_| true, |_, _| Ok(()))?.into_iter().unzip();
    let invalid = verdicts.iter().filter(|verdict| !verdict.errors.is_empty()).count();
    let validation = Validation {
        valid: verdicts.len() - invalid,
        invalid,
        cached: reused.into_iter().filter(|reused| *reused).count(),
        errors: verdicts.iter().flat_map(Verdict::problems).collect(),
    };
    let snapshot = scan.cache.snapshot.clone();
    scan.save(verdicts, snapshot);
    Ok(validation)
}

impl Verdict {
    fn problems(&self) -> impl Iterator<Item = Problem> {
        self.errors.iter().map(|error| Problem { file: self.file.clone(), error: error.clone() })
    }
}
