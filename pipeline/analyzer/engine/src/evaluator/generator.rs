//! Generators and other lazy sequences, which are run to their end when they are first asked.
//!
//! The stretch after each item is a task of its own, which a reader waits for when it asks for the
//! next item. So a reader that could tell the difference puts everything in doubt.

use super::branch::Side;
use super::{Failures, Flow, Language, Machine, Pause, Signal, Task, Value, cause, limits};

/// What a reader needs, besides the items, to keep to the real order.
#[derive(Clone, Copy, Debug)]
pub struct Ahead(pub u32);

#[derive(Clone)]
pub(super) struct Stretches {
    /// The task after each item.
    tasks: Vec<Option<Task>>,
    failures: Option<Failures>,
}

/// How a generator ended.
pub enum End {
    Returned(Value),
    Threw(Value),
    /// It was left, and this entry stands for the rest of its items.
    Unknown(Value),
}

impl<L: Language> Machine<L> {
    /// Runs a generator's body, which keeps each item and then calls [`yielded`](Self::yielded).
    pub fn run_ahead(&mut self, body: Side<L>) -> Flow<(End, Ahead)> {
        let ahead = Ahead(self.generators.len() as u32);
        self.generators.push(Stretches { tasks: Vec::new(), failures: None });
        self.running.push(ahead);
        let waiting = self.waiting.len();
        let (result, failures) = self.holding_failures(&mut |m| m.pausable(body).0);
        self.running.pop();
        let stretches = &mut self.generators[ahead.0 as usize];
        stretches.failures = failures;
        let has_yielded = !stretches.tasks.is_empty();
        let end = match result {
            Ok(value) => End::Returned(value),
            Err(Signal::Throw(error)) => End::Threw(error),
            Err(Signal::Suspend(_) | Signal::Stuck | Signal::Exit(_)) if has_yielded => {
                let cause = self.cause(cause::LIMIT, "a generator does not end");
                // The signal passed the labels that these wait at.
                if self.waiting.drain(waiting..).next().is_some() {
                    self.doubt_everything(&cause);
                }
                End::Unknown(Value::any_entries(&cause))
            }
            Err(signal) => return Err(signal),
        };
        Ok((end, ahead))
    }

    /// The innermost running generator has given an item. An endless one is left here.
    pub fn yielded(&mut self) -> Flow<()> {
        let Some(ahead) = self.running.last().copied() else { return Ok(()) };
        let task = self.pause(Pause::Long);
        let tasks = &mut self.generators[ahead.0 as usize].tasks;
        tasks.push(task);
        if tasks.len() >= limits::YIELDS { Err(Signal::Suspend(Value::Undefined)) } else { Ok(()) }
    }

    /// A reader asks for the item after so many, or with `usize::MAX` for all of them.
    pub fn resume(&mut self, ahead: Ahead, taken: usize) {
        let Stretches { tasks, failures } = &self.generators[ahead.0 as usize];
        let failures = *failures;
        let due = tasks[..taken.min(tasks.len())].last().copied().flatten();
        if let Some(task) = due {
            self.take_turn(task);
        }
        if let Some(failures) = failures {
            self.raise_failures(failures);
        }
    }
}
