//! What a run was seen to do.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};

use super::branch::{BLOCKED, END};
use super::{
    Cause, Flow, Halt, Label, Language, Listing, Machine, Place, Resumable, Scenario, Signal,
    Trace, Value, limits,
};

#[derive(Clone, Copy, Debug)]
pub struct VariableRead {
    pub place: Place,
    pub last_step: u64,
}

#[derive(Clone)]
pub struct Server {
    /// A model's object with `list` and `info` methods.
    pub handle: Value,
    pub is_served: bool,
    pub transport: Option<String>,
}

/// Facts gathered along every path. They are never undone.
#[derive(Clone, Default)]
pub struct Observations {
    pub variables: IndexMap<String, VariableRead>,
    pub servers: Vec<Server>,
    pub transports: IndexSet<String>,
    /// Command lines that an argument parser would accept.
    pub suggested_arguments: IndexSet<Vec<String>>,
    /// Every flag that it would accept, with its values. No words stand for any other argument.
    pub offered_flags: IndexSet<Vec<String>>,
    pub reads_arguments: bool,
    pub reads_requests_in_loop: bool,
    /// Whether it has asked which variables there are.
    pub lists_variables: bool,
    /// Whether it would have gone another way if files outside the package might be there.
    pub asks_for_files: Cell<bool>,
    /// The files that were looked for in vain, the latest last.
    pub missed_files: IndexSet<String>,
    pub connects_as_client: bool,
    pub starts_process: bool,
    /// Whether such a process is no daemon, so that start-up may go on with the files that it writes.
    pub has_run_program: bool,
    /// Functions handed to code that has no model, which may call them later.
    pub deferred: Vec<Value>,
    /// Dependencies without a model that were imported, and those that were called.
    pub imported_dependencies: IndexSet<String>,
    pub called_dependencies: IndexSet<String>,
    /// Calls that handed a server to code that has no model, or gave such code a registration.
    pub escapes: Vec<Rc<Cause>>,
    /// Unknown conditions taken to hold, because only then is there a server.
    pub assumed: Vec<Rc<Cause>>,
    /// Why the effects of some code were not followed, which puts everything in doubt.
    pub skipped_code: Option<Rc<Cause>>,
    /// The first failure of one of our own models.
    pub model_fault: Option<Rc<Cause>>,
    /// The unknown that decides which of two servers is served.
    pub rivalry: Option<Rc<Cause>>,
    pub last_caught: Option<(Value, Place, u64)>,
    pub listing: Option<Listing>,
    pub trace: Trace,
}

impl Observations {
    pub(super) fn note_variable(&mut self, name: &str, place: Place, step: u64) {
        match self.variables.get_mut(name) {
            Some(read) => read.last_step = step,
            None => {
                self.variables.insert(name.to_owned(), VariableRead { place, last_step: step });
            }
        }
    }

    /// Rises when the run asks something new of its scenario.
    pub(super) fn count_settings(&self) -> usize {
        let asked = [self.reads_arguments, self.lists_variables, self.reads_requests_in_loop];
        self.variables.len() + self.missed_files.len() + asked.into_iter().filter(|it| *it).count()
    }

    pub fn is_serving(&self) -> bool {
        self.servers.iter().any(|server| server.is_served)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    Finished,
    /// It exited with success before it served.
    Quit(Place),
    /// An uncaught error or a failing exit, in words.
    Failed(String, Place),
    Limit(&'static str),
}

/// The result of running one entry point under one scenario.
pub struct Run {
    pub ending: Ending,
    pub seen: Observations,
    /// Names of tool definitions that were built but not listed.
    pub unlisted_tools: BTreeSet<String>,
    pub steps: u64,
    /// Of those, the ones that an earlier run had taken for it.
    pub skipped_steps: u64,
    /// Set if a server has been listed, and the run is small enough to keep or is made for calls.
    pub server: Option<Box<dyn Resumable>>,
}

impl Run {
    /// What it counts for in the budgets of a search.
    pub fn cost(&self) -> u64 {
        self.steps - self.skipped_steps
    }
}

/// An exit this soon after a handled error is put down to that error.
const BLAME_WINDOW: u64 = 5_000;

impl<L: Language> Machine<L> {
    /// Lists the server, if that has not happened yet, and closes the run.
    pub fn finish(mut self, result: Flow) -> Run {
        self.leave_route();
        let result = self.join_serving_paths(result);
        if matches!(result, Ok(_) | Err(Signal::Stuck)) && !self.seen.is_serving() {
            // A hand-written server may answer after all its input has been read.
            _ = self.serve_answers();
        }
        let ending = match result {
            Err(Signal::Stuck | Signal::Dropped) if !self.serving.has_started() => {
                Ending::Failed("it waits or loops for ever".to_owned(), self.place)
            }
            Ok(_)
            | Err(
                Signal::Jump(..)
                | Signal::Suspend(_)
                | Signal::Stuck
                | Signal::Dropped
                | Signal::Halt(Halt::Listed | Halt::Starts | Halt::OverBudget),
            ) => Ending::Finished,
            Err(Signal::Exit(true)) if self.serving.has_started() => Ending::Finished,
            Err(Signal::Exit(true)) => Ending::Quit(self.place),
            Err(Signal::Exit(false)) => match self.seen.last_caught.take() {
                Some((error, place, step)) if self.steps() - step < BLAME_WINDOW => {
                    Ending::Failed(L::describe_error(&mut self, &error), place)
                }
                _ => Ending::Failed("it exits with an error".to_owned(), self.place),
            },
            Err(Signal::Throw(error)) => {
                let place = self.throw_place;
                Ending::Failed(L::describe_error(&mut self, &error), place)
            }
            Err(Signal::Halt(Halt::Limit(what))) => Ending::Limit(what),
        };
        let is_wanted = self.serving.has_started()
            || self.scenario.lists_after_failure
            || !matches!(ending, Ending::Failed(..));
        if self.seen.listing.is_none() && is_wanted && self.scenario.call.is_none() {
            self.capture_listing();
        }
        self.end_stretch();
        let is_listed = self.seen.listing.is_some() && !self.scenario.skips_lists;
        let is_searching = is_listed && !self.scenario.is_for_calls;
        let unlisted_tools = if is_searching { self.unlisted_tools() } else { BTreeSet::new() };
        let seen = std::mem::take(&mut self.seen);
        let steps = self.steps();
        let skipped_steps = self.skipped_steps;
        self.forget_other_paths();
        self.heap.log.shrink_to_fit();
        self.heap.shared.set_parked(true);
        let is_kept = self.is_small_enough_to_keep() || self.scenario.is_for_calls;
        let server = (is_listed && is_kept).then(|| Box::new(self) as Box<dyn Resumable>);
        Run { ending, seen, unlisted_tools, steps, skipped_steps, server }
    }

    pub(super) fn is_small_enough_to_keep(&self) -> bool {
        let is_default = self.scenario == Scenario::default();
        let most = if is_default { limits::KEPT_DEFAULT_OBJECTS } else { limits::KEPT_OBJECTS };
        self.heap.len() < most
    }

    /// Merges the paths that were set aside while they served.
    fn join_serving_paths(&mut self, result: Flow) -> Flow {
        let is_end = |label: &Label| [END, BLOCKED].contains(label);
        self.waiting.retain(|(label, path)| is_end(label) && path.state.serving.has_started());
        let Some(guard) = self.waiting.last().map(|(_, path)| path.guard.clone()) else {
            return result;
        };
        self.refuel(limits::LISTING_STEPS / L::STEP_COST);
        self.waiting.iter_mut().for_each(|(label, _)| *label = END);
        let result = match result {
            Ok(_) | Err(Signal::Halt(Halt::Listed)) => Ok(Value::Undefined),
            Err(Signal::Stuck | Signal::Exit(true)) if self.serving.has_started() => {
                Ok(Value::Undefined)
            }
            Err(Signal::Halt(Halt::Limit(_))) => {
                self.doubt_everything(&guard);
                Err(Signal::Dropped)
            }
            Err(Signal::Dropped) => Err(Signal::Dropped),
            Err(_) => {
                self.assume(&guard);
                Err(Signal::Dropped)
            }
        };
        self.arrive(END, 0, result)
    }
}
