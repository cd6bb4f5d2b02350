//! What one run of a stage works with: folders, the lock, the budget and the worker threads.

use std::fmt;
use std::fs::{self, File, TryLockError};
use std::io::Write;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::str::FromStr;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use mcp_passport_model::Purl;
use mcp_passport_model::text::visible;
use rayon::iter::{ParallelBridge, ParallelIterator};
use serde::{Deserialize, Serialize};

use crate::progress::Progress;
use crate::say;
use crate::snapshot::folder;
use crate::{Budget, Previous, ShortDigest, recovery};

/// The options that `sync` and every stage binary take.
#[derive(Clone, Debug, clap::Args)]
pub struct RunArgs {
    /// The folder that holds data/, snapshots/ and reports/
    #[arg(long, value_name = "DIR", default_value = ".")]
    pub root: PathBuf,
    /// Checkpoint and stop after this long; 0 is no limit
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub time_budget: Option<Duration>,
    /// How many packages to work on at once [default: one per core]
    #[arg(long, value_name = "N")]
    pub workers: Option<NonZero<u16>>,
    /// Take only the I-th of N disjoint sets of packages
    #[arg(long, value_name = "I/N")]
    pub shard: Option<Shard>,
    /// Print the summary as JSON
    #[arg(long)]
    pub json: bool,
}

fn seconds(text: &str) -> Result<Duration> {
    Ok(Duration::try_from_secs_f64(text.parse()?)?)
}

/// Where things are below the root.
#[derive(Clone, Debug)]
pub struct Layout(pub PathBuf);

impl Layout {
    pub fn work(&self) -> PathBuf {
        self.0.join("data").join("work")
    }

    /// Keeps other runs out of the root until it is dropped.
    pub fn lock(&self) -> Result<File> {
        lock(&self.work())
    }

    /// Loose passports, which join the dataset as they are.
    pub fn imports(&self) -> PathBuf {
        self.0.join("data").join("fingerprints")
    }

    pub fn snapshots(&self) -> PathBuf {
        self.0.join("snapshots")
    }

    pub fn latest(&self) -> PathBuf {
        self.snapshots().join(folder::LATEST)
    }

    pub fn reports(&self) -> PathBuf {
        self.0.join("reports")
    }

    /// The reports, and the grading page that may be added to them.
    pub fn report_paths(&self) -> [PathBuf; 5] {
        ["index.html", "catalog", "ecosystem-audit.md", "ecosystem-audit.html", "grade"]
            .map(|name| self.reports().join(name))
    }

    /// What runs write, as absolute paths. A source tree that holds the root must not take these
    /// in, and must keep its own files beside them.
    pub fn own_paths(&self) -> Vec<PathBuf> {
        let absolute = Self(self.0.canonicalize().unwrap_or_else(|_| self.0.clone()));
        let snapshots = absolute.snapshots();
        let names =
            folder::versions(&snapshots).chain([folder::LATEST, folder::DELTAS].map(Into::into));
        let published = names.map(|name| snapshots.join(name));
        published.chain(absolute.report_paths()).chain([absolute.work()]).collect()
    }
}

/// One of N disjoint sets of packages, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Shard {
    index: u32,
    count: u32,
}

impl Shard {
    /// `package` is a purl without a version. Some registries ignore case, so the shards do too.
    pub fn holds(self, package: &str) -> bool {
        let digest = ShortDigest::of(&Purl::published_with(package).to_ascii_lowercase());
        digest.bucket(self.count.max(1).into()) + 1 == u64::from(self.index)
    }

    pub fn count(self) -> u32 {
        self.count
    }

    /// Every shard of its split.
    pub fn all(self) -> impl Iterator<Item = Self> {
        (1..=self.count).map(move |index| Self { index, ..self })
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

impl Default for Shard {
    fn default() -> Self {
        Self { index: 1, count: 1 }
    }
}

impl FromStr for Shard {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let numbers = text
            .split_once('/')
            .and_then(|(index, count)| Some((index.parse().ok()?, count.parse().ok()?)));
        match numbers {
            Some((index, count)) if (1..=count).contains(&index) => Ok(Self { index, count }),
            _ => bail!("expected I/N with I from 1 to N, such as 2/4"),
        }
    }
}

/// What became of one item of a stage's work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    Done,
    /// Its stored result still holds.
    Reused,
    /// It is for a later run.
    Left,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Tally {
    pub done: u64,
    pub reused: u64,
    pub left: u64,
}

impl std::ops::Add for Tally {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            done: self.done + other.done,
            reused: self.reused + other.reused,
            left: self.left + other.left,
        }
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} done, {} unchanged, {} left", self.done, self.reused, self.left)
    }
}

#[derive(Clone)]
pub struct Run {
    pub layout: Layout,
    pub budget: Budget,
    pub shard: Shard,
    pub pool: Arc<rayon::ThreadPool>,
    pub previous: Arc<Previous>,
    /// The working state may be older than the last snapshot.
    pub has_lost_track: bool,
    _lock: Arc<File>,
}

impl Run {
    /// Takes the root's lock, which the system releases however the process ends, and starts the
    /// clock.
    pub fn start(args: &RunArgs) -> Result<Self> {
        let limit = args.time_budget.filter(|limit| !limit.is_zero());
        let budget =
            Budget::default().until(limit.and_then(|limit| Instant::now().checked_add(limit)));
        budget.watch_signals()?;
        let layout = Layout(args.root.clone());
        let lock = layout.lock()?;
        recovery::drop_damaged_stages(&layout)?;
        let previous = recovery::previous_snapshot(&layout)?.into();
        let has_lost_track = recovery::has_lost_track(&layout)?;
        let threads = args.workers.map_or(0, |workers| workers.get().into());
        let pool =
            rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(8 << 20).build()?;
        Ok(Self {
            layout,
            budget,
            shard: args.shard.unwrap_or_default(),
            pool: pool.into(),
            previous,
            has_lost_track,
            _lock: lock.into(),
        })
    }

    pub fn within(&self, budget: Budget) -> Self {
        Self { budget, ..self.clone() }
    }

    /// Works through `total` items on every worker until the budget is spent.
    /// Unless interrupted it goes on until one is done, so that even the shortest budget makes
    /// progress.
    pub fn drive<T: Send>(
        &self,
        label: &str,
        (total, items): (u64, impl Iterator<Item = Result<T>> + Send),
        work: impl Fn(T) -> Result<Step> + Sync,
    ) -> Result<Tally> {
        let progress = Progress::new(label, total);
        let done = AtomicU64::new(0);
        let reused = AtomicU64::new(0);
        let may_start = |_: &_| {
            !self.budget.is_overdrawn() && (done.load(Relaxed) == 0 || !self.budget.is_spent())
        };
        self.pool.install(|| {
            items.take_while(may_start).par_bridge().try_for_each(|item| -> Result<()> {
                match work(item?)? {
                    Step::Done => _ = done.fetch_add(1, Relaxed),
                    Step::Reused => _ = reused.fetch_add(1, Relaxed),
                    Step::Left => {}
                }
                progress.advance();
                Ok(())
            })
        })?;
        let done = done.into_inner();
        let reused = reused.into_inner();
        Ok(Tally { done, reused, left: total.saturating_sub(done + reused) })
    }
}

fn lock(work: &Path) -> Result<File> {
    let open = |()| File::options().create(true).append(true).open(work.join("lock"));
    let file = fs::create_dir_all(work).and_then(open);
    let file = file.with_context(|| format!("cannot write to {}", work.display()))?;
    // A killed run's lock can outlive it by a moment, in a worker that it was just starting.
    for _ in 0..10 {
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(30)),
            result => {
                return result
                    .map(|()| file)
                    .with_context(|| format!("cannot lock {}", work.display()));
            }
        }
    }
    bail!("another run holds the lock on {}; wait for it to end", work.display())
}

/// The whole of a stage binary: starts a run, and prints the stage's summary or its error.
pub fn stage_main<S: Serialize + fmt::Display>(
    args: &RunArgs,
    stage: impl FnOnce(&Run) -> Result<S>,
) -> ExitCode {
    let summary = Run::start(args).and_then(|run| stage(&run));
    match summary.and_then(|summary| {
        Ok(if args.json { serde_json::to_string(&summary)? } else { summary.to_string() })
    }) {
        Ok(text) if writeln!(std::io::stdout(), "{text}").is_ok() => ExitCode::SUCCESS,
        Ok(_) => ExitCode::FAILURE,
        Err(error) => {
            say!("error: {}", visible(&format!("{error:#}")));
            ExitCode::FAILURE
        }
    }
}
