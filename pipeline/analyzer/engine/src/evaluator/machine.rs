//! The state of one run, and its fuel.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::branch::{Path, Side};
use super::calls::ActiveCall;
use super::effects::Tracing;
use super::escape::Escapes;
use super::failure::Held;
use super::generator::Stretches;
use super::heap::Heap;
use super::history::Serving;
use super::order::Order;
use super::query::Query;
use super::resume::Route;
use super::text::LiveText;
use super::{
    Ahead, Cause, Hint, Kind, Label, Language, ObjectId, Observations, Place, Scenario, Sources,
    Str, Type, Unknown, Value, cause, footprint, limits,
};

/// Why evaluation left a node without a value.
#[derive(Debug)]
pub enum Signal {
    Jump(Label, Value),
    Throw(Value),
    /// The program ends on this path; true for success.
    Exit(bool),
    /// This path waits for something that never comes, or loops for ever.
    Stuck,
    /// This path is not taken, or others that wait stand for it.
    Dropped,
    /// A generator was left at a `yield`. Cleanup code does not run.
    Suspend(Value),
    /// The run ends, and no handler or cleanup code has a say.
    Halt(Halt),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Halt {
    /// This path serves until the program ends, so it is ready to be listed.
    Listed,
    /// A function that a library may call sets out to start a server.
    Starts,
    /// Such a function has used up its share of the steps.
    OverBudget,
    Limit(&'static str),
}

pub type Flow<T = Value> = Result<T, Signal>;

pub(super) const STEPS: &str = "evaluation steps";
/// Memory is looked at once in so many steps.
const CHECK_INTERVAL: u64 = 2048;
/// So many entries take about as much memory as an object.
const ENTRIES_PER_OBJECT: usize = 8;

#[derive(Clone)]
pub struct Machine<L: Language> {
    pub runtime: L,
    pub heap: Heap<L>,
    pub scenario: Scenario,
    pub(super) route: Route<L>,
    pub seen: Observations,
    pub sources: Rc<Sources>,
    /// The latest place in the package's own code.
    pub place: Place,
    /// Where the latest error was thrown.
    pub throw_place: Place,
    steps: u64,
    /// Of those, the ones that waypoints have spared it.
    pub(super) skipped_steps: u64,
    step_limit: u64,
    next_check: u64,
    text: LiveText,
    /// How deeply branches may nest.
    pub(super) fork_depth: usize,
    /// How many branches were left out, because they would have nested more deeply.
    pub(super) cut_forks: u32,
    /// Steps spent in branches since everything came into doubt, or the depth was last lowered.
    doubted_steps: u64,
    /// Paths that have jumped and wait at their label.
    pub(super) waiting: Vec<(Label, Path)>,
    /// Paths that have thrown and wait at their handler.
    pub(super) failing: Vec<Path>,
    /// Where those of the innermost handler start. None without a handler.
    pub(super) handler_base: Option<usize>,
    pub(super) held: Vec<Held>,
    /// How many have been held and forgotten before those.
    pub(super) forgotten_failures: usize,
    pub(super) escapes: Escapes,
    pub(super) order: Order,
    pub(super) generators: Vec<Stretches>,
    /// By the list that holds each one's items.
    pub(super) queries: FxHashMap<ObjectId, Query<L>>,
    /// Holds what a hand-written server has been asked, and has answered.
    pub(super) conversation: Option<ObjectId>,
    /// The generators whose bodies are being run.
    pub(super) running: Vec<Ahead>,
    /// The functions whose recursion is being followed to a fixed point.
    pub(super) summarized: Vec<usize>,
    /// The conditions of the branches now being explored.
    pub(super) guards: Vec<Rc<Cause>>,
    pub(super) calls: Vec<ActiveCall>,
    /// How many calls were not made, because they would have nested too deeply.
    pub(super) cut_calls: u32,
    pub(super) serving: Serving,
    /// The handle of the server that has been listed.
    pub(super) listed: Value,
    pub(super) tracing: Tracing,
}

impl<L: Language> Machine<L> {
    pub const RUN_STEPS: u64 = limits::RUN_STEPS / L::STEP_COST;

    pub fn new(runtime: L, sources: Rc<Sources>, scenario: Scenario) -> Self {
        let mut machine = Machine {
            runtime,
            heap: Heap::new(),
            scenario: Scenario::default(),
            route: Route::default(),
            seen: Observations::default(),
            sources,
            place: Place::NONE,
            throw_place: Place::NONE,
            steps: 0,
            skipped_steps: 0,
            step_limit: 0,
            next_check: 0,
            text: LiveText::default(),
            fork_depth: limits::FORK_DEPTH,
            cut_forks: 0,
            doubted_steps: 0,
            waiting: Vec::new(),
            failing: Vec::new(),
            handler_base: None,
            held: Vec::new(),
            forgotten_failures: 0,
            escapes: Escapes::default(),
            order: Order::default(),
            generators: Vec::new(),
            queries: FxHashMap::default(),
            conversation: None,
            running: Vec::new(),
            summarized: Vec::new(),
            guards: Vec::new(),
            calls: Vec::new(),
            cut_calls: 0,
            serving: Serving::No,
            listed: Value::Undefined,
            tracing: Tracing::default(),
        };
        machine.begin(scenario);
        machine
    }

    /// Makes a new machine, or a parked copy, the one that runs.
    pub(super) fn begin(&mut self, scenario: Scenario) {
        footprint::watch_objects_before(0);
        footprint::take_reads();
        self.step_limit = scenario.step_limit.unwrap_or(u64::MAX).min(Self::RUN_STEPS);
        self.scenario = scenario;
        self.text.resume();
        self.heap.shared.set_parked(false);
    }

    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// Allows so many more steps from now on.
    pub fn refuel(&mut self, steps: u64) {
        self.leave_route();
        self.step_limit = (self.steps + steps).min(self.scenario.step_limit.unwrap_or(u64::MAX));
        self.next_check = self.steps;
    }

    /// Runs code that may take no more than so many of the steps that are left.
    pub(super) fn with_budget(&mut self, steps: u64, body: Side<L>) -> Flow {
        let limit = self.step_limit;
        self.step_limit = limit.min(self.steps + steps);
        self.next_check = self.steps;
        let route = std::mem::take(&mut self.route);
        let result = body(self);
        self.route = route;
        self.step_limit = limit;
        match result {
            Err(Signal::Halt(Halt::Limit(STEPS))) if self.steps <= limit => {
                Err(Signal::Halt(Halt::OverBudget))
            }
            result => result,
        }
    }

    /// Counts a step that cannot repeat without passing a `spend`.
    #[inline]
    pub(super) fn tick(&mut self) {
        self.steps += 1;
    }

    /// Counts a search through so many entries, where the run cannot end. The next `spend` checks
    /// the limit.
    pub fn count_search(&mut self, entries: usize) {
        self.steps = self.steps.saturating_add(entries as u64 / 8);
    }

    /// Pays for work. A built-in pays a step for each entry that it visits or makes.
    #[inline]
    pub fn spend(&mut self, steps: usize) -> Flow<()> {
        self.steps = self.steps.saturating_add(steps as u64);
        if self.steps < self.next_check { Ok(()) } else { self.check_limits() }
    }

    #[cold]
    fn check_limits(&mut self) -> Flow<()> {
        self.steps = self.steps.saturating_add(std::mem::take(&mut self.heap.copied) as u64);
        self.heap.drop_unused_log();
        let exceeded = if self.steps > self.step_limit {
            STEPS
        } else if self.heap.len() + self.heap.log.len() + self.heap.logged / ENTRIES_PER_OBJECT
            > limits::HEAP_OBJECTS
        {
            "objects"
        } else if self.text.measure() > limits::LIVE_TEXT_BYTES {
            "text in memory"
        } else {
            self.prune_doubted_branches();
            self.next_check = self.steps + CHECK_INTERVAL;
            return self.set_pace();
        };
        Err(Signal::Halt(Halt::Limit(exceeded)))
    }

    /// A run in which nothing can be certain is worth only the names that it finds, and those are
    /// seldom deep in branches.
    fn prune_doubted_branches(&mut self) {
        if self.seen.skipped_code.is_none() || self.guards.len() < 2 || self.is_calling() {
            return;
        }
        self.doubted_steps += CHECK_INTERVAL + (self.steps - self.next_check);
        if self.doubted_steps > limits::DOUBTED_BRANCH_STEPS / L::STEP_COST {
            self.doubted_steps = 0;
            self.fork_depth = self.fork_depth.min(self.guards.len() - 1);
        }
    }

    /// Pays for a text of this length before it is built.
    pub fn reserve_text(&mut self, bytes: usize) -> Flow<()> {
        if bytes > limits::TEXT_BYTES {
            return Err(Signal::Halt(Halt::Limit("the length of a text")));
        }
        self.spend(bytes / 64)
    }

    /// Pays for a list of this length before it is built.
    pub fn reserve_items(&mut self, items: usize) -> Flow<()> {
        if items > limits::LIST_ITEMS {
            return Err(Signal::Halt(Halt::Limit("the length of a list")));
        }
        self.spend(items * 2)
    }

    #[inline]
    pub fn allocate(&mut self, parent: Option<ObjectId>, kind: Kind<L>) -> ObjectId {
        self.heap.add(parent, kind, 0, self.place)
    }

    /// A plain object with room for so many fields.
    #[inline]
    pub fn allocate_record(&mut self, parent: Option<ObjectId>, fields: usize) -> ObjectId {
        self.heap.add(parent, Kind::Plain, fields, self.place)
    }

    pub fn throw(&mut self, error: Value) -> Signal {
        self.throw_place = self.place;
        Signal::Throw(error)
    }

    pub fn cause(&self, kind: &str, reason: impl Into<String>) -> Rc<Cause> {
        Rc::new(Cause {
            kind: kind.into(),
            reason: reason.into(),
            place: self.place,
            dependency: None,
        })
    }

    pub fn unknown(&self, kind: &str, reason: impl Into<String>) -> Value {
        Unknown::new(self.cause(kind, reason), Type::Any).into()
    }

    /// The result of code that is passed over, which puts everything in doubt.
    pub fn skip(&mut self, kind: &str, reason: String) -> Value {
        let cause = self.cause(kind, reason);
        self.doubt_everything(&cause);
        Unknown::new(cause, Type::Any).into()
    }

    /// Something has happened whose effects cannot be followed: any list or definition may be
    /// otherwise.
    pub fn doubt_everything(&mut self, cause: &Rc<Cause>) {
        self.seen.skipped_code.get_or_insert_with(|| cause.clone());
    }

    /// The result of an operation at which one of our models broke. The real library may fail there
    /// too, or not.
    pub fn model_fault(&mut self, what: &str) -> Value {
        let cause =
            self.cause(cause::ANALYZER_ERROR, format!("the analyzer's model fails: {what}"));
        self.seen.model_fault.get_or_insert_with(|| cause.clone());
        self.may_fail(&cause);
        Unknown::new(cause, Type::Any).into()
    }

    /// An unknown text that is not empty.
    pub fn unknown_text(&self, kind: &str, reason: impl Into<String>) -> Value {
        Unknown { truthy: Some(true), ..Unknown::new(self.cause(kind, reason), Type::Text) }.into()
    }

    /// The module at `path` of a dependency without a model is loaded, which runs its code. One that
    /// has a summary does nothing until it is used.
    pub fn note_import(&mut self, path: &str, dependency: &str) {
        self.seen.imported_dependencies.insert(dependency.to_owned());
        if !L::summaries().is_some_and(|table| table.knows(path)) {
            let reason = format!("what loading `{dependency}` does is not known");
            let cause = self.cause(cause::UNMODELLED_LIBRARY, reason);
            self.seen.trace.add_gap(cause, Some(dependency.into()));
        }
    }

    /// A library, or a part of one, that has no model. `dependency` names the package that would
    /// supply it.
    pub fn unmodelled_library(&self, path: &str, dependency: Option<&str>) -> Value {
        let cause = Cause {
            kind: cause::UNMODELLED_LIBRARY.into(),
            reason: format!("comes from `{path}`, which has no model"),
            place: self.place,
            dependency: dependency.map(Str::from),
        };
        Unknown {
            truthy: Some(true),
            hint: Hint::Member(path.into()),
            ..Unknown::new(Rc::new(cause), Type::Defined)
        }
        .into()
    }
}
