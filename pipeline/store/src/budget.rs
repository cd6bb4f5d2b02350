//! When to stop: a deadline, SIGINT or SIGTERM.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use signal_hook::consts::{SIGINT, SIGTERM};

/// How long past the deadline work in flight may still finish.
const GRACE: Duration = Duration::from_millis(1500);
/// How long a wait for the network may last once its share of the budget is spent.
const PATIENCE: Duration = Duration::from_secs(20);

#[derive(Clone, Debug, Default)]
pub struct Budget {
    interrupted: Arc<AtomicBool>,
    deadline: Option<Instant>,
    /// When work in flight is dropped.
    cutoff: Option<Instant>,
}

impl Budget {
    /// From now on SIGINT and SIGTERM spend this budget instead of ending the process.
    pub fn watch_signals(&self) -> std::io::Result<()> {
        [SIGINT, SIGTERM].into_iter().try_for_each(|signal| {
            signal_hook::flag::register(signal, self.interrupted.clone()).map(drop)
        })
    }

    /// A budget that hears the same signals and ends at another time.
    pub fn until(&self, deadline: Option<Instant>) -> Self {
        Self {
            interrupted: self.interrupted.clone(),
            deadline,
            cutoff: deadline.map(|deadline| deadline + GRACE),
        }
    }

    /// A share of this budget: new work stops that far into the time left, and work in flight has
    /// as long as before.
    pub fn share(&self, fraction: f64) -> Self {
        let now = Instant::now();
        let deadline =
            self.deadline.map(|end| now + end.saturating_duration_since(now).mul_f64(fraction));
        Self { deadline, ..self.clone() }
    }

    /// The same, but new work stops after this long at the latest.
    pub fn at_most(&self, span: Duration) -> Self {
        let end = Instant::now() + span;
        Self { deadline: Some(self.deadline.map_or(end, |own| own.min(end))), ..self.clone() }
    }

    /// Sleeps until then, or until it is spent.
    pub fn sleep_until(&self, time: Instant) {
        while Instant::now() < time && !self.is_spent() {
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.deadline
    }

    pub fn is_interrupted(&self) -> bool {
        self.interrupted.load(Ordering::Relaxed)
    }

    /// No new work should start.
    pub fn is_spent(&self) -> bool {
        self.is_interrupted() || self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    /// Tells when to give up a wait that starts now, so that one slow host cannot use up other
    /// work's share.
    pub fn patience(&self) -> impl Fn() -> bool {
        let started = Instant::now();
        move || self.is_overdrawn() || (self.is_spent() && started.elapsed() >= PATIENCE)
    }

    /// Work in flight should be dropped, for the next run to redo.
    pub fn is_overdrawn(&self) -> bool {
        self.is_interrupted() || self.cutoff.is_some_and(|cutoff| Instant::now() >= cutoff)
    }
}
