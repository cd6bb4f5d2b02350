//! The waypoints that the runs on one package have left.

use std::cell::RefCell;
use std::rc::Rc;

use super::super::{Language, Scenario, limits};
use super::Waypoint;
use crate::front_end::Entry;

/// Those of one run, in the order in which it left them.
struct Trail<L: Language> {
    entry: Entry,
    waypoints: Vec<Rc<Waypoint<L>>>,
}

impl<L: Language> Trail<L> {
    fn objects(&self) -> usize {
        self.waypoints.last().map_or(0, |last| last.machine.heap.len())
    }
}

/// A front end holds this. The trail that was made or followed latest comes last.
pub struct Waypoints<L: Language>(RefCell<Vec<Trail<L>>>);

impl<L: Language> Default for Waypoints<L> {
    fn default() -> Self {
        Waypoints(RefCell::default())
    }
}

impl<L: Language> Waypoints<L> {
    /// For when the same run would now go another way, as with another version of a library.
    pub fn forget(&self) {
        self.0.take();
    }

    /// The furthest one that a run with this scenario would pass.
    pub(super) fn furthest(&self, entry: &Entry, scenario: &Scenario) -> Option<Rc<Waypoint<L>>> {
        let mut trails = self.0.borrow_mut();
        let own = trails.iter().enumerate().filter(|(_, trail)| trail.entry == *entry);
        let passed = own.filter_map(|(at, trail)| {
            let last = trail.waypoints.iter().rfind(|it| it.machine.is_passed_under(scenario))?;
            Some((at, last.clone()))
        });
        let (at, furthest) = passed.max_by_key(|(_, waypoint)| waypoint.machine.steps())?;
        trails[at..].rotate_left(1);
        Some(furthest)
    }

    pub(super) fn add(&self, entry: Entry, waypoints: Vec<Rc<Waypoint<L>>>) {
        let mut trails = self.0.borrow_mut();
        trails.extend((!waypoints.is_empty()).then_some(Trail { entry, waypoints }));
        while trails.iter().map(Trail::objects).sum::<usize>() > limits::KEPT_DEFAULT_OBJECTS {
            trails.remove(0);
        }
    }
}
