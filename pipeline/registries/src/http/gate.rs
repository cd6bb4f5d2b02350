//! One host's pace: its rate, its concurrency, the pauses it asked for, and whether it is down.

use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::Instant;

use crate::{Error, Result};

/// After this many requests in a row have used up their attempts, the host counts as down.
const FAILURES_UNTIL_DOWN: u32 = 8;
const DOWN_FOR: Duration = Duration::from_secs(600);
/// A longer pause is waited out only while other hosts are being worked on.
const LONG_PAUSE: Duration = Duration::from_secs(125);
/// With no request to any host for this long, nothing else is being worked on.
const SILENCE: Duration = Duration::from_secs(15);

/// What all gates share.
pub(super) struct Clock {
    /// Above 1 only in a simulation.
    speed: f64,
    longest_wait: Duration,
    last_start: Mutex<Instant>,
}

impl Clock {
    pub(super) fn new(speed: f64, longest_wait: Duration) -> Self {
        Self { speed, longest_wait, last_start: Instant::now().into() }
    }

    /// How long a span of the services' time takes.
    pub(super) fn real(&self, span: Duration) -> Duration {
        span.div_f64(self.speed)
    }

    fn last_start(&self) -> MutexGuard<'_, Instant> {
        self.last_start.lock().expect("no holder panics")
    }
}

pub(super) struct Gate {
    host: String,
    slots: Semaphore,
    interval: Duration,
    clock: Arc<Clock>,
    state: Mutex<State>,
}

struct State {
    next_start: Instant,
    /// The end of its last long pause.
    resumes: Option<Instant>,
    down: Option<(Instant, String)>,
    failures: u32,
}

impl Gate {
    pub(super) fn new(host: String, interval: Duration, slots: usize, clock: Arc<Clock>) -> Self {
        let state = State { next_start: Instant::now(), resumes: None, down: None, failures: 0 };
        Self { host, slots: Semaphore::new(slots), interval, clock, state: state.into() }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("no holder panics")
    }

    /// Waits until a request may start. It holds its slot until the permit is dropped.
    pub(super) async fn enter(&self) -> Result<SemaphorePermit<'_>> {
        let permit = self.slots.acquire().await.expect("the semaphore stays open");
        loop {
            let wake = {
                let mut state = self.state();
                let now = Instant::now();
                if let Some((_, why)) = state.down.as_ref().filter(|(until, _)| *until > now) {
                    return Err(Error::HostDown(why.clone()));
                }
                if state.next_start <= now {
                    state.next_start = now + self.clock.real(self.interval);
                    *self.clock.last_start() = now;
                    return Ok(permit);
                }
                let is_long = state.resumes > Some(now + self.clock.real(LONG_PAUSE));
                let silent = *self.clock.last_start() + self.clock.real(SILENCE);
                if is_long && silent <= now {
                    return Err(Error::Paused(format!("the quota of {} is spent", self.host)));
                }
                if is_long { silent.min(state.next_start) } else { state.next_start }
            };
            tokio::time::sleep_until(wake).await;
        }
    }

    /// Holds back every request to the host.
    pub(super) fn pause(&self, wait: Duration) {
        let mut state = self.state();
        let until = Instant::now() + self.clock.real(wait);
        if wait > self.clock.longest_wait {
            state.down =
                Some((until, format!("{} asked for a pause of {} s", self.host, wait.as_secs())));
        } else {
            state.next_start = state.next_start.max(until);
            state.resumes = state.resumes.max((wait > LONG_PAUSE).then_some(until));
        }
    }

    /// When its last long pause ends, or ended.
    pub(super) fn resumes(&self) -> Option<std::time::Instant> {
        self.state().resumes.map(Instant::into_std)
    }

    pub(super) fn answered(&self) {
        self.state().failures = 0;
    }

    pub(super) fn failed(&self, error: &Error) {
        let mut state = self.state();
        state.failures += 1;
        if state.failures >= FAILURES_UNTIL_DOWN {
            let until = Instant::now() + self.clock.real(DOWN_FOR);
            state.down = Some((until, format!("{} keeps failing: {error}", self.host)));
        }
    }
}
