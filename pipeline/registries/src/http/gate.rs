//! One host's pace: its rate, its concurrency, the pauses it asked for, and whether it is down.

use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::Instant;

use crate::{Error, Result};

/// After this many requests in a row have used up their attempts, the host counts as down.
const FAILURES_UNTIL_DOWN: u32 = 8;
const DOWN_FOR: Duration = Duration::from_secs(600);

pub(super) struct Gate {
    host: String,
    slots: Semaphore,
    interval: Duration,
    longest_wait: Duration,
    state: Mutex<State>,
}

struct State {
    next_start: Instant,
    down: Option<(Instant, String)>,
    failures: u32,
}

impl Gate {
    pub(super) fn new(
        host: String,
        interval: Duration,
        concurrency: usize,
        longest_wait: Duration,
    ) -> Self {
        let state = Mutex::new(State { next_start: Instant::now(), down: None, failures: 0 });
        Self { host, slots: Semaphore::new(concurrency), interval, longest_wait, state }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("no holder panics")
    }

    /// Waits until a request may start. It holds its slot until the permit is dropped.
    pub(super) async fn enter(&self) -> Result<SemaphorePermit<'_>> {
        let permit = self.slots.acquire().await.expect("the semaphore stays open");
        loop {
            let start = {
                let mut state = self.state();
                let now = Instant::now();
                if let Some((_, why)) = state.down.as_ref().filter(|(until, _)| *until > now) {
                    return Err(Error::HostDown(why.clone()));
                }
                if state.next_start <= now {
                    state.next_start = now + self.interval;
                    return Ok(permit);
                }
                state.next_start
            };
            tokio::time::sleep_until(start).await;
        }
    }

    /// Holds back every request to the host.
    pub(super) fn pause(&self, wait: Duration) {
        let mut state = self.state();
        let until = Instant::now() + wait;
        if wait > self.longest_wait {
            state.down =
                Some((until, format!("{} asked for a pause of {} s", self.host, wait.as_secs())));
        } else {
            state.next_start = state.next_start.max(until);
        }
    }

    pub(super) fn answered(&self) {
        self.state().failures = 0;
    }

    pub(super) fn failed(&self, error: &Error) {
        let mut state = self.state();
        state.failures += 1;
        if state.failures >= FAILURES_UNTIL_DOWN {
            state.down =
                Some((Instant::now() + DOWN_FOR, format!("{} keeps failing: {error}", self.host)));
        }
    }
}
