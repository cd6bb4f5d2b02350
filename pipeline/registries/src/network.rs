//! The registries as the stages use them: from plain threads, under a time budget.

use std::path::Path;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use crate::{Error, Overrides, Queries, Registries, Result, Settings, Source};

/// How many of a source's packages are worked on at once. Each host's own limits apply on top.
const THREADS_PER_SOURCE: usize = 6;
const POLL: Duration = Duration::from_millis(50);

pub struct Network {
    registries: Registries,
    runtime: Option<tokio::runtime::Runtime>,
}

impl Network {
    /// Reads the settings and queries that apply to `root`. Nothing is contacted yet.
    pub fn open(root: &Path, overrides: &Overrides, shards: u32) -> Result<Self> {
        let mut settings = Settings::load(root, overrides)?;
        settings.shards = shards;
        let queries = Queries::load(&root.join("data").join("discovery.toml"))?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let runtime = runtime
            .map_err(|error| Error::Settings(format!("cannot set up networking: {error}")))?;
        Ok(Self { registries: Registries::new(settings, queries), runtime: Some(runtime) })
    }

    /// Waits for an answer, unless `should_stop` says so first.
    pub fn wait<T>(
        &self,
        answer: impl Future<Output = T>,
        should_stop: impl Fn() -> bool,
    ) -> Option<T> {
        self.runtime.as_ref()?.block_on(async {
            let mut answer = std::pin::pin!(answer);
            loop {
                match tokio::time::timeout(POLL, &mut answer).await {
                    Ok(answer) => return Some(answer),
                    Err(_) if should_stop() => return None,
                    Err(_) => {}
                }
            }
        })
    }

    /// How long a span of the services' time takes, which is less in a simulation.
    pub fn real_time(&self, span: Duration) -> Duration {
        self.client.real_time(span)
    }

    /// When the next quota that is spent comes back.
    pub fn next_resumption(&self) -> Option<Instant> {
        let ends = self.client.long_pauses().into_iter().map(|(_, end)| end);
        ends.filter(|end| *end > Instant::now()).min()
    }

    /// Whether a source's quota has run out in this run.
    pub fn is_short_of_quota(&self, source: Source) -> bool {
        self.client.long_pauses().iter().any(|(service, _)| service == source.name())
    }

    /// Works through one source's items in order, several at a time, until they end or `work`
    /// fails.
    pub fn each<T, E: Send>(
        items: impl Iterator<Item = T> + Send,
        work: impl Fn(T) -> std::result::Result<(), E> + Sync,
    ) -> std::result::Result<(), E> {
        let threads = items.size_hint().1.unwrap_or(usize::MAX).min(THREADS_PER_SOURCE);
        let items = Mutex::new(Some(items));
        let lock = || items.lock().unwrap_or_else(PoisonError::into_inner);
        let next = || lock().as_mut()?.next();
        Self::at_once(0..threads, |_| {
            std::iter::from_fn(next).try_for_each(&work).inspect_err(|_| *lock() = None)
        })
    }

    /// Gives each item a thread of its own, so that a slow source holds up no other.
    pub fn at_once<T: Send, E: Send>(
        items: impl IntoIterator<Item = T>,
        work: impl Fn(T) -> std::result::Result<(), E> + Sync,
    ) -> std::result::Result<(), E> {
        std::thread::scope(|scope| {
            let threads: Vec<_> =
                items.into_iter().map(|item| scope.spawn(|| work(item))).collect();
            threads.into_iter().try_for_each(|thread| {
                thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            })
        })
    }
}

impl std::ops::Deref for Network {
    type Target = Registries;

    fn deref(&self) -> &Registries {
        &self.registries
    }
}

impl Drop for Network {
    /// A name lookup that hangs must not keep the process from ending.
    fn drop(&mut self) {
        self.runtime.take().into_iter().for_each(tokio::runtime::Runtime::shutdown_background);
    }
}
