//! Going back to an earlier state. The heap's log is a history, so a [`Mark`] in it names a whole
//! state.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::branch::Side;
use super::footprint::Location;
use super::heap::{Logged, Undo};
use super::order::Unordered;
use super::{Flow, Halt, Kind, Language, Machine, ObjectId, Signal};

/// A state that evaluation can return to or merge with. Writes are logged while one exists.
#[derive(Clone)]
pub(super) struct Mark {
    pub log: usize,
    pub moment: Moment,
    pub serving: Serving,
    pub unordered: Unordered,
    _keeps_log: Rc<KeepsLog>,
}

/// Lives as long as one mark and its copies.
pub(super) struct KeepsLog {
    _marks: Rc<()>,
}

/// Tells the objects and frames made before a point from those made after it.
#[derive(Clone, Copy, Default)]
pub(super) struct Moment {
    pub objects: u32,
    pub frames: u32,
    pub epoch: u32,
}

/// How far a path has come with starting a server.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Serving {
    No,
    /// It waits for requests, though the server behind it is not known yet.
    Listens,
    /// The position of the server among those that the run has built.
    Server(usize),
}

impl Serving {
    pub fn has_started(self) -> bool {
        self != Serving::No
    }
}

impl<L: Language> Machine<L> {
    pub(super) fn mark(&mut self) -> Mark {
        let heap = &mut self.heap;
        heap.drop_unused_log();
        heap.last_mark();
        heap.epoch += 1;
        let keeps_log = Rc::new(KeepsLog { _marks: heap.marks.clone() });
        heap.mark_epochs.push((heap.epoch, Rc::downgrade(&keeps_log)));
        Mark {
            log: heap.log.len(),
            moment: heap.now(),
            serving: self.serving,
            unordered: self.order.unordered.clone(),
            _keeps_log: keeps_log,
        }
    }

    /// Runs code within a budget of steps. Gives None, with all that it did undone, if that is spent.
    pub(super) fn try_within(&mut self, steps: u64, body: Side<L>) -> Option<Flow> {
        let start = self.mark();
        let waiting = self.waiting.len();
        let failing = self.failing.len();
        let result = self.with_budget(steps, body);
        let Err(Signal::Halt(Halt::OverBudget)) = result else { return Some(result) };
        self.waiting.truncate(waiting);
        self.failing.truncate(failing);
        self.restore(&start);
        None
    }

    /// How often writes have been undone or merged so far. None while nothing that is done can be
    /// undone.
    pub fn undo_count(&self) -> Option<u32> {
        self.heap.is_logging().then_some(self.heap.undone)
    }

    /// Runs set-up that is done on first use, so that no branch undoes it.
    pub fn on_all_paths(&mut self, run: impl FnOnce(&mut Self) -> Flow) -> Flow {
        let order = self.suspend_order();
        let route = std::mem::take(&mut self.route);
        let log = std::mem::take(&mut self.heap.log);
        let marks = std::mem::take(&mut self.heap.marks);
        let handler_base = self.handler_base.take();
        let waiting = std::mem::take(&mut self.waiting);
        self.heap.epoch += 1;
        let start = self.heap.now();
        let inner = self.heap.set_up.len();
        let result = run(self);
        self.resume_order(order);
        self.route = route;
        self.waiting = waiting;
        self.handler_base = handler_base;
        self.heap.log = log;
        self.heap.marks = marks;
        // What the inner log holds must be logged again.
        self.heap.epoch += 1;
        self.heap.set_up.truncate(inner);
        self.heap.set_up.push(start..self.heap.now());
        result
    }

    /// An object of which a run has one, made on first use.
    pub fn allocate_on_all_paths(&mut self, parent: Option<ObjectId>, kind: Kind<L>) -> ObjectId {
        let made = self.on_all_paths(|m| Ok(m.allocate(parent, kind).into()));
        made.ok().and_then(|made| made.as_object()).expect("allocating cannot fail")
    }

    /// What each location held at the mark, for those that existed then and have been written
    /// since.
    pub(super) fn changes_since(&mut self, mark: &Mark) -> Vec<Undo<L>> {
        self.changes_between(mark, self.heap.log.len())
    }

    /// The same, for the writes before a later position in the log.
    pub(super) fn changes_between(&mut self, mark: &Mark, end: usize) -> Vec<Undo<L>> {
        let mut seen = FxHashSet::default();
        let mut work = end - mark.log;
        let mut changes = Vec::new();
        for entry in &self.heap.log[mark.log..end] {
            match entry {
                Logged::Object(id, old) => {
                    if self.heap.predates(*id, mark.moment) && seen.insert(Location::entries(*id)) {
                        work += old.size() / 4;
                        changes.push(Undo::Object(*id, old.clone()));
                    }
                }
                Logged::Slot(frame, index, old) => {
                    if let Some(frame) = frame.upgrade()
                        && self.heap.frame_predates(&frame, mark.moment)
                        && seen.insert(Location::variable(&frame, *index))
                    {
                        changes.push(Undo::Slot(frame, *index, old.clone()));
                    }
                }
            }
        }
        self.heap.copied += work;
        changes
    }

    pub(super) fn restore(&mut self, mark: &Mark) {
        self.across_tasks(&[&mark.unordered], false, |m| m.undo_since(mark));
    }

    fn undo_since(&mut self, mark: &Mark) {
        self.serving = mark.serving;
        let changes = self.changes_since(mark);
        self.heap.undone += u32::from(!changes.is_empty());
        for change in changes {
            match change {
                Undo::Object(id, old) => self.heap.replace(id, Rc::unwrap_or_clone(old)),
                Undo::Slot(frame, index, old) => self.heap.store(&frame, index, old),
            }
        }
    }
}
