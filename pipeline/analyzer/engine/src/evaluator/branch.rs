//! Branches on unknown conditions: run one side, undo it, run the other, merge.
//!
//! A side that jumps waits at its label while the other goes on, and one that throws waits at its
//! handler. Only a side that ends the program before it serves is taken as not taken.

use std::rc::Rc;

use super::history::{Mark, Moment, Serving};
use super::{Cause, Flow, Halt, Label, Language, Machine, Signal, Type, Unknown, Value};

/// Where the paths meet that serve until the program ends.
pub(super) const END: Label = Label::MAX;
/// Where the paths meet that wait for ever: the end of their task, or else of the program.
pub(super) const BLOCKED: Label = Label::MAX - 1;
/// Where the paths meet that leave a loop with an unknown bound.
pub(super) const LEAVE: Label = Label::MAX - 2;

/// The report names no more conditions than this.
const MOST_ASSUMED: usize = 64;

/// A path that has been set aside while another is followed.
#[derive(Clone)]
pub(super) struct Path {
    /// Its result, or the error that it throws.
    pub value: Value,
    pub state: Mark,
    pub guard: Rc<Cause>,
    /// What was made after this was made on one side only.
    pub parted: Moment,
}

pub type Side<'a, L> = &'a mut dyn FnMut(&mut Machine<L>) -> Flow;

impl<L: Language> Machine<L> {
    /// Explores both outcomes of an unknown condition.
    pub fn fork(&mut self, guard: &Rc<Cause>, first: Side<L>, second: Side<L>) -> Flow {
        if self.guards.len() >= self.fork_depth {
            self.cut_forks += 1;
            self.doubt_everything(guard);
            return Ok(Unknown::new(guard.clone(), Type::Any).into());
        }
        self.spend(8)?;
        self.guards.push(guard.clone());
        let result = self.explore(guard, first, second);
        self.guards.pop();
        result
    }

    /// Whether evaluation is outside every branch on an unknown condition.
    pub fn is_certain(&self) -> bool {
        self.guards.is_empty()
    }

    /// How many other paths have yet to meet this one. Code that leaves it as it was ran on every
    /// path that entered it and did not fail.
    pub fn open_paths(&self) -> usize {
        self.guards.len() + self.waiting.len()
    }

    /// Runs code that may or may not run.
    pub fn perhaps(&mut self, guard: &Rc<Cause>, body: Side<L>) -> Flow {
        self.fork(guard, &mut |m| body(m).map(|_| Value::Undefined), &mut |_| Ok(Value::Undefined))
    }

    fn explore(&mut self, guard: &Rc<Cause>, first: Side<L>, second: Side<L>) -> Flow {
        let start = self.mark();
        let result = first(self);
        let other = self.set_aside(result, guard, &start)?;
        self.restore(&start);
        drop(start);
        let result = second(self);
        match other {
            Some(other) => self.meet(other, result),
            None => result,
        }
    }

    /// Sends the current path, which left the others at `start`, to where its result leads. Gives
    /// it back if it goes on from here, and fails with a signal that ends every path.
    pub(super) fn set_aside(
        &mut self,
        result: Flow,
        guard: &Rc<Cause>,
        start: &Mark,
    ) -> Flow<Option<Path>> {
        let path = |m: &mut Self, value| Path {
            value,
            state: m.mark(),
            guard: guard.clone(),
            parted: start.moment,
        };
        let is_serving = self.serving.has_started();
        let (label, value) = match result {
            Ok(value) => return Ok(Some(path(self, value))),
            Err(Signal::Jump(label, value)) => (label, value),
            Err(Signal::Throw(error)) if self.handler_base.is_some() => {
                let failed = path(self, error);
                self.failing.push(failed);
                return Ok(None);
            }
            Err(Signal::Halt(Halt::Listed)) => (END, Value::Undefined),
            Err(signal @ (Signal::Halt(_) | Signal::Suspend(_))) => return Err(signal),
            Err(Signal::Dropped) => return Ok(None),
            Err(Signal::Stuck) if is_serving || self.order.is_in_task() => {
                (BLOCKED, Value::Undefined)
            }
            Err(_) if is_serving && !start.serving.has_started() => (END, Value::Undefined),
            Err(_) => {
                self.assume(guard);
                return Ok(None);
            }
        };
        let waiting = path(self, value);
        self.waiting.push((label, waiting));
        Ok(None)
    }

    /// Brings a path that stands at this point together with the current one.
    pub(super) fn meet(&mut self, other: Path, current: Flow) -> Flow {
        let value = match current {
            Ok(value) => value,
            ended => {
                self.set_aside(ended, &other.guard, &other.state)?;
                self.restore(&other.state);
                return Ok(other.value);
            }
        };
        if self.serving.has_started() == other.state.serving.has_started() {
            self.note_rival(&other);
            return Ok(self.merge_path(&other, &value));
        }
        // The path that yields a server is the one assumed.
        self.assume(&other.guard);
        if self.serving.has_started() {
            return Ok(value);
        }
        self.restore(&other.state);
        Ok(other.value)
    }

    fn note_rival(&mut self, other: &Path) {
        if let (Serving::Server(one), Serving::Server(another)) =
            (self.serving, other.state.serving)
            && one != another
        {
            self.seen.rivalry.get_or_insert_with(|| other.guard.clone());
        }
    }

    /// Runs code at whose end the paths meet that jump to the label.
    #[inline]
    pub fn labeled(&mut self, label: Label, body: impl FnOnce(&mut Self) -> Flow) -> Flow {
        let base = self.waiting.len();
        let result = body(self);
        self.arrive(label, base, result)
    }

    /// Whether this path has started a server, or waits for requests.
    pub fn has_started(&self) -> bool {
        self.serving.has_started()
    }

    /// Ends a labeled node: joins the paths, from `base` on, that wait for this label.
    #[inline]
    pub(super) fn arrive(&mut self, label: Label, base: usize, result: Flow) -> Flow {
        let result = match result {
            Err(Signal::Jump(target, value)) if target == label => Ok(value),
            other => other,
        };
        if self.waiting.len() == base { result } else { self.join(label, base, result) }
    }

    #[cold]
    fn join(&mut self, label: Label, base: usize, mut result: Flow) -> Flow {
        let arrived: Vec<_> = self.waiting.extract_if(base.., |(at, _)| *at == label).collect();
        for (_, path) in arrived.into_iter().rev() {
            result = self.meet(path, result);
        }
        result
    }

    /// Records a condition without which there is no server.
    pub fn assume(&mut self, guard: &Rc<Cause>) {
        let assumed = &mut self.seen.assumed;
        let is_same = |earlier: &Rc<Cause>| earlier.reason == guard.reason;
        let is_new = assumed.len() < MOST_ASSUMED && !assumed.iter().any(is_same);
        if is_new && !self.escapes.is_calling_back() {
            assumed.push(guard.clone());
        }
    }
}
