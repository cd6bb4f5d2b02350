//! How `compile` keeps to a time budget, and still gets somewhere on one that is too short.
//!
//! Rendered blocks are kept, but gathering before and joining after are done anew by every run.
//! So once a run has been stopped in those, the next ones let them take their time.

use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Instant;

use mcp_passport_store::Budget;

#[derive(Debug)]
pub struct OutOfTime;

impl fmt::Display for OutOfTime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the run is out of time")
    }
}

impl std::error::Error for OutOfTime {}

pub struct Clock {
    budget: Budget,
    pub started: Instant,
    may_overrun: bool,
    is_rendering: AtomicBool,
}

impl Clock {
    pub fn start(budget: &Budget, may_overrun: bool) -> Self {
        let is_rendering = false.into();
        Self { budget: budget.clone(), started: Instant::now(), may_overrun, is_rendering }
    }

    pub fn check(&self) -> Result<(), OutOfTime> {
        let is_exempt = self.may_overrun || self.is_rendering.load(Relaxed);
        let is_over = self.budget.is_interrupted() || !is_exempt && self.budget.is_overdrawn();
        if is_over { Err(OutOfTime) } else { Ok(()) }
    }

    /// The budget for rendering. A run that overruns gives it as long as it took to get there.
    pub fn start_rendering(&self) -> Budget {
        self.is_rendering.store(true, Relaxed);
        let least = self.may_overrun.then(|| Instant::now() + self.started.elapsed());
        self.budget.until(self.budget.deadline().map(|end| least.unwrap_or(end).max(end)))
    }

    pub fn end_rendering(&self) {
        self.is_rendering.store(false, Relaxed);
    }

    /// For a run that was stopped: whether the next has to overrun.
    pub fn has_stalled(&self) -> bool {
        self.may_overrun || !self.is_rendering.load(Relaxed) && !self.budget.is_interrupted()
    }

    pub fn has_overrun(&self) -> bool {
        self.may_overrun && self.budget.is_overdrawn()
    }
}
