//! Exceptions. What may fail forks to its handler, and cleanup runs on every path that passes it.

use std::rc::Rc;

use super::branch::{BLOCKED, END, Path, Side};
use super::history::Mark;
use super::{Cause, Flow, Halt, Label, Language, Machine, Signal, Type, Unknown, Value, cause};

/// What runs once an error is caught.
pub type Handler<'a, L> = &'a mut dyn FnMut(&mut Machine<L>, Value) -> Flow;

/// The ways in which a promise, task or generator may have failed, kept until it is asked.
#[derive(Clone, Copy, Debug)]
pub struct Failures(pub u32);

#[derive(Clone)]
pub(super) struct Held {
    paths: Vec<Path>,
    /// The state when the code that may have failed was done.
    end: Mark,
}

impl<L: Language> Machine<L> {
    /// Whether an error thrown now would be caught.
    pub fn has_handler(&self) -> bool {
        self.handler_base.is_some()
    }

    /// An unknown error may be thrown here.
    pub fn may_fail(&mut self, cause: &Rc<Cause>) {
        let Some(base) = self.handler_base else { return };
        let is_repeat = self.failing[base..].last().is_some_and(|last| {
            last.value.doubt().is_some()
                && last.state.log == self.heap.log.len()
                && last.state.serving == self.serving
        });
        if !is_repeat {
            let error =
                Unknown { truthy: Some(true), ..Unknown::new(cause.clone(), Type::Defined) };
            self.may_throw(error.into(), cause);
        }
    }

    /// This error may be thrown here.
    pub fn may_throw(&mut self, error: Value, guard: &Rc<Cause>) {
        if self.has_handler() {
            let state = self.mark();
            let parted = state.moment;
            self.failing.push(Path { value: error, state, guard: guard.clone(), parted });
        }
    }

    /// Runs `body`, and `handler` on every path on which it throws. Code that matches on
    /// [`Signal::Throw`] instead sees only the path that was followed last.
    pub fn catching(&mut self, body: Side<L>, handler: Handler<L>) -> Flow {
        let (result, failed) = self.collect_failures(body);
        let result = unless_halted(result)?;
        let others = self.beside(by_progress(failed), &mut |m, _, error| handler(m, error))?;
        let mut result = match result {
            Err(Signal::Throw(error)) => {
                self.note_caught(&error);
                handler(self, error)
            }
            result => result,
        };
        for other in others {
            result = self.meet(other, result);
        }
        result
    }

    fn collect_failures(&mut self, body: Side<L>) -> (Flow, Vec<Path>) {
        let base = self.failing.len();
        let outer = self.handler_base.replace(base);
        let result = body(self);
        self.handler_base = outer;
        (result, self.failing.split_off(base))
    }

    /// Runs `body`, then `cleanup` on every path that leaves it.
    pub fn with_cleanup(&mut self, body: Side<L>, cleanup: Side<L>) -> Flow {
        let base = self.waiting.len();
        let (result, failed) =
            if self.has_handler() { self.collect_failures(body) } else { (body(self), Vec::new()) };
        let result = unless_halted(result)?;

        self.beside(by_progress(failed), &mut |m, _, error| {
            cleanup(m)?;
            Err(Signal::Throw(error))
        })?;
        let leaves = |(label, _): &mut (Label, Path)| ![END, BLOCKED].contains(label);
        let (labels, jumped): (Vec<_>, Vec<_>) = self.waiting.extract_if(base.., leaves).unzip();
        let jumped = jumped.into_iter().map(|path| vec![path]).collect();
        self.beside(jumped, &mut |m, at, value| {
            cleanup(m)?;
            Err(Signal::Jump(labels[at], value))
        })?;

        if matches!(result, Ok(_) | Err(Signal::Throw(_) | Signal::Jump(..))) {
            cleanup(self)?;
        }
        result
    }

    /// Follows each group of paths for a stretch, as one, and comes back to the current path. Gives
    /// those that go on.
    fn beside(
        &mut self,
        groups: Vec<Vec<Path>>,
        stretch: &mut dyn FnMut(&mut Self, usize, Value) -> Flow,
    ) -> Flow<Vec<Path>> {
        let mut others = Vec::new();
        if groups.is_empty() {
            return Ok(others);
        }
        let current = self.mark();
        let places = (self.place, self.throw_place);
        let last_caught = self.seen.last_caught.clone();
        for (at, group) in groups.into_iter().enumerate() {
            self.spend(8)?;
            let guard = group[0].guard.clone();
            let value = self.gather(group);
            let start = self.mark();
            self.guards.push(guard.clone());
            let result = stretch(self, at, value);
            self.guards.pop();
            // A failure that ends the program is not worth a line among the assumptions.
            let assumed = self.seen.assumed.len();
            others.extend(self.set_aside(result, &guard, &start)?);
            self.seen.assumed.truncate(assumed);
            self.restore(&current);
        }
        (self.place, self.throw_place) = places;
        self.seen.last_caught = last_caught;
        Ok(others)
    }

    /// Runs code whose errors are not thrown now, but where its outcome is asked for. The result is
    /// that of the path that was followed last.
    pub fn holding_failures(&mut self, body: Side<L>) -> (Flow, Option<Failures>) {
        let (result, paths) = self.collect_failures(body);
        if paths.is_empty() {
            return (result, None);
        }
        if !matches!(result, Ok(_) | Err(Signal::Throw(_))) {
            // No outcome is left to ask.
            if self.has_handler() {
                self.failing.extend(paths);
            }
            return (result, None);
        }
        let end = self.mark();
        self.held.push(Held { paths, end });
        (result, Some(Failures((self.forgotten_failures + self.held.len()) as u32 - 1)))
    }

    /// Lets go of the states that held failures lead back to.
    pub(super) fn forget_failures(&mut self) {
        self.forgotten_failures += self.held.drain(..).len();
    }

    /// Throws here, beside the current path, what was held.
    pub fn raise_failures(&mut self, failures: Failures) {
        if !self.has_handler() {
            return;
        }
        let Some(position) = (failures.0 as usize).checked_sub(self.forgotten_failures) else {
            return self.may_fail(&self.cause(cause::ERROR, "something earlier may have failed"));
        };
        let Held { paths, end } = &self.held[position];
        let guard = paths[0].guard.clone();
        let has_gone_on = end.log != self.heap.log.len();
        self.heap.copied += paths.len();
        self.failing.extend(paths.iter().cloned());
        // The handler also sees what has been done since.
        if has_gone_on {
            self.may_fail(&guard);
        }
    }
}

/// Fails with a signal that ends every path.
fn unless_halted(result: Flow) -> Flow<Flow> {
    match result {
        Err(Signal::Halt(halt)) if halt != Halt::Listed => Err(Signal::Halt(halt)),
        Err(suspend @ Signal::Suspend(_)) => Err(suspend),
        result => Ok(result),
    }
}

/// The paths that have not started a server, and those that have.
fn by_progress(paths: Vec<Path>) -> Vec<Vec<Path>> {
    let (started, before): (Vec<_>, Vec<_>) =
        paths.into_iter().partition(|path| path.state.serving.has_started());
    [before, started].into_iter().filter(|group| !group.is_empty()).collect()
}
