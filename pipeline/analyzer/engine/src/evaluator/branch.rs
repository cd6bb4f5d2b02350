//! Branches on unknown conditions: run one side, undo it, run the other, merge.
//!
//! The heap's log is a history, so a [`Mark`] in it names a whole state. A side that fails (throws,
//! exits or hangs) is assumed not taken. A side that jumps waits at its label while the other goes
//! on.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::heap::Undo;
use super::{Cause, Flow, Label, Language, Machine, Signal, Type, Unknown, Value, limits};

/// A state that evaluation can return to or merge with, until it is released.
pub(super) struct Mark {
    log: usize,
    objects: u32,
    epoch: u32,
    serving: bool,
}

/// A path that has reached a jump.
pub(super) struct Path {
    label: Label,
    value: Value,
    state: Mark,
    guard: Rc<Cause>,
}

type Side<'a, L> = &'a mut dyn FnMut(&mut Machine<L>) -> Flow;

impl<L: Language> Machine<L> {
    /// Explores both outcomes of an unknown condition.
    pub fn fork(&mut self, guard: &Rc<Cause>, first: Side<L>, second: Side<L>) -> Flow {
        if self.guards.len() >= limits::FORK_DEPTH {
            self.seen.skipped_code.get_or_insert_with(|| guard.clone());
            return Ok(Unknown::new(guard.clone(), Type::Any).into());
        }
        self.spend(8)?;
        self.guards.push(guard.clone());
        let result = self.explore(guard, first, second);
        self.guards.pop();
        result
    }

    /// Whether every path that reaches a server passes through here.
    pub fn is_certain(&self) -> bool {
        self.guards.is_empty()
    }

    /// How often writes have been undone or merged so far. None while nothing that is done can be
    /// undone.
    pub fn undo_count(&self) -> Option<u32> {
        (self.heap.open_marks > 0).then_some(self.heap.undone)
    }

    /// Runs set-up that is done on first use, so that no branch undoes it.
    pub fn on_all_paths(&mut self, run: impl FnOnce(&mut Self) -> Flow) -> Flow {
        let log = std::mem::take(&mut self.heap.log);
        let open_marks = std::mem::take(&mut self.heap.open_marks);
        let result = run(self);
        self.heap.log = log;
        self.heap.open_marks = open_marks;
        result
    }

    /// Runs code that may or may not run.
    pub fn perhaps(&mut self, guard: &Rc<Cause>, body: Side<L>) -> Flow {
        self.fork(guard, &mut |m| body(m).map(|_| Value::Undefined), &mut |_| Ok(Value::Undefined))
    }

    fn explore(&mut self, guard: &Rc<Cause>, first: Side<L>, second: Side<L>) -> Flow {
        let start = self.mark();
        let first_result = first(self);
        let has_failed =
            matches!(first_result, Err(Signal::Throw(_) | Signal::Exit(_) | Signal::Stuck));
        let has_started_serving = self.serving && !start.serving;
        if matches!(first_result, Err(Signal::Halt(_) | Signal::Suspend(_)))
            || (has_failed && has_started_serving)
        {
            self.release(start);
            return first_result;
        }
        let first_end = self.mark();
        self.restore(&start);
        self.release(start);
        let first_value = match first_result {
            Ok(value) => value,
            Err(Signal::Jump(label, value)) => {
                self.waiting.push(Path { label, value, state: first_end, guard: guard.clone() });
                return second(self);
            }
            Err(_) => {
                self.release(first_end);
                return second(self);
            }
        };
        let second_result = second(self);
        self.meet(first_value, first_end, guard, second_result)
    }

    /// Brings a path that stands at this point together with the current one.
    fn meet(&mut self, value: Value, state: Mark, guard: &Rc<Cause>, current: Flow) -> Flow {
        let result = match current {
            Err(Signal::Halt(_) | Signal::Suspend(_)) => current,
            // The path that yields a server is the one assumed.
            _ if self.serving && !state.serving => {
                self.assume(guard);
                current
            }
            Ok(current) if self.serving == state.serving => {
                self.merge_state(&state, guard);
                Ok(self.merge_values(&value, &current, guard))
            }
            current => {
                if state.serving && !self.serving {
                    self.assume(guard);
                } else if let Err(Signal::Jump(label, value)) = current {
                    let state = self.mark();
                    self.waiting.push(Path { label, value, state, guard: guard.clone() });
                }
                self.restore(&state);
                Ok(value)
            }
        };
        self.release(state);
        result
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
        let arrived: Vec<Path> =
            self.waiting.extract_if(base.., |path| path.label == label).collect();
        for path in arrived.into_iter().rev() {
            result = self.meet(path.value, path.state, &path.guard, result);
        }
        result
    }

    fn assume(&mut self, guard: &Rc<Cause>) {
        self.count_search(self.seen.assumed.len());
        if !self.seen.assumed.iter().any(|earlier| Rc::ptr_eq(earlier, guard)) {
            self.seen.assumed.push(guard.clone());
        }
    }

    /// Takes the branches now open as given, because a server is listed from inside them.
    pub(super) fn assume_open_branches(&mut self) {
        let waiting = self.waiting.iter().map(|path| &path.guard);
        for guard in self.guards.iter().chain(waiting).cloned().collect::<Vec<_>>() {
            self.assume(&guard);
        }
    }

    fn mark(&mut self) -> Mark {
        let heap = &mut self.heap;
        heap.open_marks += 1;
        heap.epoch += 1;
        Mark {
            log: heap.log.len(),
            objects: heap.len() as u32,
            epoch: heap.epoch,
            serving: self.serving,
        }
    }

    fn release(&mut self, _mark: Mark) {
        self.heap.open_marks -= 1;
        if self.heap.open_marks == 0 {
            self.heap.log.clear();
        }
    }

    /// What each location held at the mark, for those that existed then and have been written
    /// since.
    fn changes_since(&mut self, mark: &Mark) -> Vec<Undo<L>> {
        let mut seen = FxHashSet::default();
        let mut work = self.heap.log.len() - mark.log;
        let changes = self.heap.log[mark.log..]
            .iter()
            .filter_map(|entry| match entry {
                Undo::Object(id, old) => {
                    (id.0 < mark.objects && seen.insert((0, id.0))).then(|| {
                        work += old.size();
                        Undo::Object(*id, old.clone())
                    })
                }
                Undo::Slot(frame, index, old) => (frame.born < mark.epoch
                    && seen.insert((Rc::as_ptr(frame) as usize, *index)))
                .then(|| Undo::Slot(frame.clone(), *index, old.clone())),
            })
            .collect();
        self.heap.copied += work;
        self.heap.undone += 1;
        changes
    }

    fn restore(&mut self, mark: &Mark) {
        self.serving = mark.serving;
        for change in self.changes_since(mark) {
            match change {
                Undo::Object(id, old) => self.heap.replace(id, *old),
                Undo::Slot(frame, index, old) => self.heap.store(&frame, index, old),
            }
        }
    }

    fn merge_state(&mut self, mark: &Mark, guard: &Rc<Cause>) {
        for change in self.changes_since(mark) {
            match change {
                Undo::Object(id, old) => {
                    let current = self.heap[id].clone();
                    let merged = self.merge_objects(&old, current, guard, 0);
                    self.heap.replace(id, merged);
                }
                Undo::Slot(frame, index, old) => {
                    let merged = self.merge_values(&old, &frame.get(index), guard);
                    self.heap.store(&frame, index, merged);
                }
            }
        }
    }
}
