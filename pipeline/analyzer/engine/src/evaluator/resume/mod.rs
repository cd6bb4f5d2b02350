//! Resumes a start-up from the last point before it would differ from an earlier one.
//!
//! A run leaves waypoints: copies of the machine between two statements. The calls that lead to one
//! are on the native stack, which cannot be copied. So a later run starts as usual, and each time it
//! enters a block that holds a waypoint of its route, it becomes that copy and goes on from there.

mod frames;
mod pages;
mod waypoints;

use std::rc::Rc;

pub(super) use frames::{Births, SharedFrames};
pub(super) use pages::Pages;
pub use waypoints::Waypoints;

use super::{Flow, Frame, Language, Machine, Node, Scenario, Sources, Value};
use crate::front_end::Entry;

/// A waypoint is left once it saves so many steps, and this share of all that were taken.
const LEAST_SAVING: u64 = 10_000;
const LEAST_SHARE: u64 = 8;

/// One arrival at a block. No two have the same count of steps.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Arrival {
    block: usize,
    steps: u64,
    objects: u32,
    frames: u32,
}

struct Waypoint<L: Language> {
    machine: Machine<L>,
    arrival: Arrival,
    /// The position of the statement that comes next.
    statement: usize,
    /// The last one before the arrival.
    previous: Option<Rc<Waypoint<L>>>,
    /// The frames that were made from there to the arrival, and were still in use.
    frames: Vec<Rc<Frame>>,
}

impl<L: Language> Waypoint<L> {
    fn route_back(self: Rc<Self>) -> impl Iterator<Item = Rc<Self>> {
        std::iter::successors(Some(self), |waypoint| waypoint.previous.clone())
    }
}

/// The waypoints of one start-up.
struct Progress<L: Language> {
    all: Rc<Waypoints<L>>,
    entry: Entry,
    /// Those to be followed, the nearest last.
    ahead: Vec<Rc<Waypoint<L>>>,
    /// The latest that was followed or left.
    latest: Option<Rc<Waypoint<L>>>,
    /// Those that this run has left. Of several with no new setting read between them, the last.
    left: Vec<Rc<Waypoint<L>>>,
}

/// Set during start-up, except where the native stack holds a part of the machine's state.
pub(super) struct Route<L: Language>(Option<Box<Progress<L>>>);

impl<L: Language> Route<L> {
    #[inline(always)]
    pub fn is_open(&self) -> bool {
        self.0.is_some()
    }
}

impl<L: Language> Default for Route<L> {
    fn default() -> Self {
        Route(None)
    }
}

/// The copy of a machine is on no route.
impl<L: Language> Clone for Route<L> {
    fn clone(&self) -> Self {
        Route(None)
    }
}

impl<L: Language> Machine<L> {
    /// Lets the start-up that follows resume from the waypoints of earlier runs, and leave its own.
    ///
    /// Copies share their values. So the language must change nothing in place outside the heap, the
    /// frames and its own fields, and must not tell equal texts apart by their addresses.
    pub fn follow(&mut self, all: &Rc<Waypoints<L>>, entry: &Entry) {
        let furthest = all.furthest(entry, &self.scenario);
        self.route = Route(Some(Box::new(Progress {
            all: all.clone(),
            entry: entry.clone(),
            ahead: furthest.into_iter().flat_map(Waypoint::route_back).collect(),
            latest: None,
            left: Vec::new(),
        })));
        self.heap.births = Some(Births::default());
        self.expect_frames();
    }

    /// No further waypoint is followed or left.
    pub(super) fn leave_route(&mut self) {
        self.heap.births = None;
        if let Some(progress) = self.route.0.take() {
            progress.all.add(progress.entry, progress.left);
        }
    }

    /// A copy that does not run, from which others can [start](Self::start_copy).
    pub fn parked_copy(&mut self) -> Self {
        self.heap.shared.count = self.heap.now().frames;
        self.clone()
    }

    /// A run that goes on from this parked copy.
    pub fn start_copy(&self, sources: Rc<Sources>, scenario: Scenario) -> Self {
        let mut machine = self.clone();
        machine.sources = sources;
        machine.begin(scenario);
        machine
    }

    /// Runs code on a machine that is parked otherwise.
    pub(super) fn unparked<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        self.heap.shared.set_parked(false);
        let result = run(self);
        self.heap.shared.set_parked(true);
        result
    }

    /// Runs the statements of a block during start-up.
    #[inline(never)]
    pub(super) fn eval_on_route(&mut self, block: &[Node<L>], frame: &Rc<Frame>) -> Flow {
        let now = self.heap.now();
        let steps = self.steps();
        let address = block.as_ptr() as usize;
        let arrival = Arrival { block: address, steps, objects: now.objects, frames: now.frames };
        let next = self.route.0.as_ref().and_then(|progress| progress.ahead.last());
        let is_due = next.is_some_and(|next| next.arrival.steps <= steps);
        let first = if is_due { self.skip_ahead(arrival) } else { 0 };
        let mut due = self.next_waypoint();
        let mut last = Value::Undefined;
        for (statement, node) in block.iter().enumerate().skip(first) {
            if self.steps() >= due && self.leave_waypoint(arrival, statement) {
                due = self.next_waypoint();
            }
            last = self.eval(node, frame)?;
        }
        Ok(last)
    }

    #[inline(always)]
    fn next_waypoint(&self) -> u64 {
        self.steps() + LEAST_SAVING + self.steps() / LEAST_SHARE
    }

    /// Becomes the next waypoint's machine, and gives the statement to go on from.
    #[cold]
    fn skip_ahead(&mut self, arrival: Arrival) -> usize {
        let Some(mut progress) = self.route.0.take() else { return 0 };
        let births = self.heap.births.take();
        let is_on_course = births.as_ref().is_some_and(Births::has_given_all);
        let next = progress.ahead.pop().filter(|next| is_on_course && next.arrival == arrival);
        // What the search has learnt since, such as a file's text, may lead a run another way.
        let Some(next) = next else { return 0 };
        let skipped_steps = self.skipped_steps + next.machine.steps() - self.steps();
        self.heap.shared.set_parked(true);
        *self = next.machine.start_copy(self.sources.clone(), self.scenario.clone());
        self.skipped_steps = skipped_steps;
        let statement = next.statement;
        progress.latest = Some(next);
        self.route = Route(Some(progress));
        self.heap.births = births;
        self.expect_frames();
        statement
    }

    fn expect_frames(&mut self) {
        let next = self.route.0.as_ref().and_then(|progress| progress.ahead.last());
        if let (Some(next), Some(births)) = (next, &mut self.heap.births) {
            births.expect(&next.frames);
        }
    }

    /// False if none can be left here. A mark on the native stack could not be copied.
    #[inline(never)]
    fn leave_waypoint(&mut self, arrival: Arrival, statement: usize) -> bool {
        let is_leading = self.route.0.as_ref().is_some_and(|progress| progress.ahead.is_empty());
        if !is_leading || self.heap.is_logging() {
            return false;
        }
        if !self.is_small_enough_to_keep() || self.heap.births.is_none() {
            self.leave_route();
            return false;
        }
        let machine = self.parked_copy();
        let (Some(progress), Some(births)) = (&mut self.route.0, &self.heap.births) else {
            return false;
        };
        let mut earlier = progress.latest.take().into_iter().flat_map(Waypoint::route_back);
        let previous = earlier.find(|it| it.machine.steps() < arrival.steps);
        let first_frame = previous.as_ref().map_or(0, |it| it.machine.heap.now().frames);
        let frames = births.alive(first_frame, arrival.frames);
        let settings = machine.seen.count_settings();
        progress.left.pop_if(|last| last.machine.seen.count_settings() == settings);
        let waypoint = Rc::new(Waypoint { machine, arrival, statement, previous, frames });
        progress.left.push(waypoint.clone());
        progress.latest = Some(waypoint);
        true
    }
}
