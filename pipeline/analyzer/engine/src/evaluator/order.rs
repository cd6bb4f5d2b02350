//! Code that runs at another time than where it is written: tasks, threads, promises, generators.
//!
//! Such code is run at once, ahead of its time, as a task. That gives the real result unless the
//! task and the code that it overtook touch the same location and one of them writes it. Each
//! stretch of evaluation is checked for that, and a clash puts everything in doubt.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::branch::Side;
use super::footprint::{self, Footprint, Location};
use super::history::{Mark, Moment};
use super::{Cause, Flow, Language, Machine, ObjectId, Place, Signal, Value, cause, limits};

const REASON: &str = "depends on when a task or generator runs";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Task(pub u32);

/// The tasks that have been run, but may really come after the current code.
pub(super) type Unordered = Rc<Vec<Task>>;

/// How long code that pauses may have to wait.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pause {
    /// It goes on before any request is read, as after a promise that has settled.
    Brief,
    /// It waits for a timer, another thread, the network or a reader, and may be late for the lists.
    Long,
}

#[derive(Clone)]
struct Record {
    footprint: Footprint,
    /// The tasks that it waited for.
    after: FxHashSet<Task>,
    pause: Pause,
    place: Place,
    /// The function that it is a part of, if that can be run again.
    function: Option<ObjectId>,
    /// Whether it may not have run at all, so that what it writes is in doubt already.
    is_optional: bool,
    /// While it has paused only once, and for nothing but its turn: the code that put it in line.
    /// Whatever that code puts in line later comes after it.
    queued_by: Option<Option<Task>>,
}

/// A call that may pause.
#[derive(Clone)]
struct Activation {
    task: Option<Task>,
    /// What was unordered when it first paused, and the number of its first task.
    outside: Option<(Unordered, u32)>,
}

#[derive(Clone, Default)]
pub(super) struct Order {
    pub unordered: Unordered,
    tasks: Vec<Record>,
    activations: Vec<Activation>,
    /// Where the stretch that is being watched began.
    stretch: Option<Mark>,
    /// How many callers would go on if this path waited for ever.
    blockable: u32,
    /// The functions of tasks that may have read what was written after they ran.
    outdated: Vec<ObjectId>,
    /// Effects are gathered in any order.
    is_ignored: bool,
}

impl Order {
    pub fn is_in_task(&self) -> bool {
        self.blockable > 0
    }

    pub fn enter_blockable(&mut self) {
        self.blockable += 1;
    }

    pub fn leave_blockable(&mut self) {
        self.blockable -= 1;
    }

    fn current(&self) -> Option<Task> {
        self.activations.iter().rev().find_map(|activation| activation.task)
    }

    fn record(&mut self, task: Task) -> &mut Record {
        &mut self.tasks[task.0 as usize]
    }

    /// A request can come only now, so whatever led here comes before the lists.
    pub fn note_serving(&mut self) {
        for activation in &self.activations {
            if let Some(task) = activation.task {
                self.tasks[task.0 as usize].pause = Pause::Brief;
            }
        }
    }
}

/// The order as it stood before set-up that belongs to no task.
pub(super) struct Suspended {
    activations: Vec<Activation>,
    stretch: Option<Mark>,
    unordered: Unordered,
    reads: footprint::Reads,
    watched: Moment,
}

impl<L: Language> Machine<L> {
    /// Runs a call that may [`pause`](Self::pause). If it did, gives the task to
    /// [`wait_for`](Self::wait_for) where its end is awaited.
    pub fn pausable(&mut self, body: Side<L>) -> (Flow, Option<Task>) {
        self.order.activations.push(Activation { task: None, outside: None });
        let result = body(self);
        if self.order.activations.last().is_some_and(|activation| activation.task.is_some()) {
            self.end_stretch();
        }
        let Some(Activation { task, outside: Some((outside, first)) }) =
            self.order.activations.pop()
        else {
            return (result, None);
        };
        let own = (first..self.order.tasks.len() as u32).map(Task);
        self.order.unordered = union(&outside, self.order.unordered.iter().copied().chain(own));
        self.count_search(self.order.unordered.len());
        self.begin_stretch();
        (result, task)
    }

    /// The rest of the innermost [`pausable`](Self::pausable) call really runs later. Gives the task
    /// that it is part of. Outside any such call nothing is overtaken.
    pub fn pause(&mut self, pause: Pause) -> Option<Task> {
        let earlier = self
            .order
            .activations
            .last()
            .filter(|_| !self.escapes.is_calling_back() && self.heeds_order())?
            .task;
        self.end_stretch();
        let order = &mut self.order;
        let task = match earlier {
            Some(task) if pause == Pause::Brief => task,
            _ => {
                let task = Task(order.tasks.len() as u32);
                // It comes after whatever its caller has waited for.
                let enclosing = order.current().map(|it| order.record(it).pause);
                let pause = enclosing.filter(|it| *it == Pause::Long).unwrap_or(pause);
                let is_optional = self.escapes.is_calling_back()
                    || order.current().is_some_and(|it| order.record(it).is_optional);
                let mut after = FxHashSet::default();
                after.extend(order.current());
                let footprint = Footprint::default();
                order.tasks.push(Record {
                    footprint,
                    after,
                    pause,
                    place: self.place,
                    function: None,
                    is_optional,
                    queued_by: None,
                });
                task
            }
        };
        let unordered = order.unordered.clone();
        let activation = order.activations.last_mut()?;
        activation.task = Some(task);
        activation.outside.get_or_insert((unordered, task.0));
        self.begin_stretch();
        earlier.into_iter().for_each(|earlier| self.order.record(earlier).queued_by = None);
        Some(task)
    }

    /// A brief pause, after which tasks go on in the order in which they paused.
    pub fn pause_in_line(&mut self) {
        let queuer = self.order.current();
        let Some(task) = self.pause(Pause::Brief) else { return };
        let is_ahead = |it: &Task| self.order.tasks[it.0 as usize].queued_by == Some(queuer);
        let ahead: Vec<Task> = self.order.unordered.iter().copied().filter(is_ahead).collect();
        let record = self.order.record(task);
        record.queued_by = Some(queuer).filter(|queuer| *queuer != Some(task));
        record.after.extend(&ahead);
        if !ahead.is_empty() {
            self.order_after(ahead);
        }
    }

    /// The current task waits for more than its turn.
    pub fn lose_turn(&mut self) {
        if let Some(task) = self.order.current() {
            self.order.record(task).queued_by = None;
        }
    }

    /// Runs a thread or a background task to its end. It may throw or wait for ever, and the
    /// program goes on.
    pub fn spawn(&mut self, body: Side<L>) -> Flow<Option<Task>> {
        let (result, task) = self.pausable(&mut |m| {
            m.pause(Pause::Long);
            m.to_any_end(body)
        });
        result.map(|_| task)
    }

    /// The same, for a task that calls `function`. If it has only read what later code writes, and
    /// nothing waits for it, it is called again before the lists are read.
    pub fn spawn_function(&mut self, function: ObjectId, body: Side<L>) -> Flow<Option<Task>> {
        let first = self.order.tasks.len();
        let task = self.spawn(&mut |m| m.within_task_budget(body))?;
        for record in &mut self.order.tasks[first..] {
            record.function.get_or_insert(function);
        }
        Ok(task)
    }

    /// Background work that takes too long is left out, which puts everything in doubt. A task that
    /// builds a server may take as long as the program.
    pub(super) fn within_task_budget(&mut self, body: Side<L>) -> Flow {
        let servers = self.seen.servers.len();
        let serving = self.serving;
        let place = self.place;
        let mut is_serving = false;
        let mut watched = |m: &mut Self| {
            let result = body(m);
            is_serving = m.seen.servers.len() > servers || m.serving != serving;
            result
        };
        if let Some(result) = self.try_within(limits::TASK_STEPS, &mut watched) {
            return result;
        }
        self.seen.servers.truncate(servers);
        if is_serving {
            return body(self);
        }
        self.place = place;
        self.skip(cause::LIMIT, "a task is too long to follow".to_owned());
        Err(Signal::Stuck)
    }

    pub(super) fn run_outdated_tasks(&mut self) -> Flow<()> {
        self.end_stretch();
        let functions = self.order.outdated.clone();
        let order = self.suspend_order();
        let result =
            functions.into_iter().try_for_each(|function| self.run_task_again(function, REASON));
        self.resume_order(order);
        self.begin_stretch();
        result
    }

    fn doubt_order(&mut self, task: Task) {
        let place = self.order.record(task).place;
        let cause = self.cause(cause::ORDER, REASON);
        self.doubt_everything(&Rc::new(Cause { place, ..Cause::clone(&cause) }));
    }

    /// The task that the current code is part of.
    pub fn current_task(&self) -> Option<Task> {
        self.order.current()
    }

    /// What follows really comes after the task, and after all that it waited for.
    pub fn wait_for(&mut self, task: Task) {
        if !self.order.unordered.contains(&task) {
            return;
        }
        self.lose_turn();
        if self.order.record(task).pause == Pause::Long {
            self.pause(Pause::Long);
        }
        self.take_turn(task);
    }

    /// The same, where the task runs on the current code's behalf and keeps nobody waiting.
    pub fn take_turn(&mut self, task: Task) {
        self.order_after(vec![task]);
        if let Some(current) = self.order.current() {
            self.order.record(current).after.insert(task);
        }
    }

    /// What a query made is reached through its items, and so only after the work on them. This
    /// holds for the tasks within it too.
    pub(super) fn disregard_own(&mut self, first: Task, start: Moment) {
        for record in &mut self.order.tasks[first.0 as usize..] {
            record.footprint.retain(|location| location.predates(&self.heap, start));
        }
    }

    /// The task may never run, or not to its end. That makes no difference if it changes nothing.
    pub fn take_turn_if_idle(&mut self, task: Task) {
        let mut pending = vec![task];
        let mut seen = FxHashSet::default();
        while let Some(next) = pending.pop() {
            if self.order.unordered.contains(&next) && seen.insert(next) {
                let record = self.order.record(next);
                if record.footprint.has_writes() {
                    return;
                }
                pending.extend(&record.after);
            }
        }
        self.take_turn(task);
    }

    /// The path sleeps or waits, so what it does next may be too late for the lists.
    pub fn may_be_late(&mut self, reason: &str) -> Flow {
        if !self.serving.has_started() && !self.order.is_in_task() {
            return Ok(Value::Undefined);
        }
        self.perhaps(&self.cause(cause::ORDER, reason), &mut |_| Err(Signal::Stuck))
    }

    /// The same for a task, of which the rest becomes a task of its own.
    pub fn sleep(&mut self, reason: &str) -> Flow {
        if let Some(task) = self.pause(Pause::Long) {
            self.order.record(task).is_optional = true;
        }
        self.may_be_late(reason)
    }

    /// What follows comes after every task that paused only briefly: the program is idle.
    pub fn wait_for_brief_tasks(&mut self) {
        let is_brief = |task: &Task| self.order.tasks[task.0 as usize].pause == Pause::Brief;
        let brief: Vec<Task> = self.order.unordered.iter().copied().filter(is_brief).collect();
        self.order_after(brief);
    }

    fn order_after(&mut self, mut pending: Vec<Task>) {
        if pending.is_empty() || self.escapes.is_calling_back() {
            return;
        }
        let mut done = FxHashSet::default();
        while done.len() < self.order.unordered.len()
            && let Some(task) = pending.pop()
        {
            if self.order.unordered.binary_search(&task).is_ok() && done.insert(task) {
                pending.extend(&self.order.record(task).after);
            }
        }
        self.count_search(self.order.unordered.len());
        let left = self.order.unordered.iter().copied().filter(|task| !done.contains(task));
        self.set_unordered(Rc::new(left.collect()));
        let is_outdated = |task: &Task| {
            let function = self.order.tasks[task.0 as usize].function;
            function.is_some_and(|function| self.order.outdated.contains(&function))
        };
        if let Some(task) = done.into_iter().filter(is_outdated).min() {
            self.doubt_order(task);
        }
    }

    fn set_unordered(&mut self, unordered: Unordered) {
        if !Rc::ptr_eq(&self.order.unordered, &unordered) && self.order.unordered != unordered {
            self.end_stretch();
            self.order.unordered = unordered;
            self.begin_stretch();
        }
    }

    /// Goes over to a path whose unordered tasks are these, or with `merges` joins such paths.
    /// The writes that this takes are those tasks' own, so they belong to no stretch.
    pub(super) fn across_tasks<T>(
        &mut self,
        others: &[&Unordered],
        merges: bool,
        change: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let own = self.order.unordered.clone();
        if own.is_empty() && others.iter().all(|other| other.is_empty()) {
            return change(self);
        }
        self.end_stretch();
        let result = change(self);
        // After a meeting of paths, a task is in order only if it is on all.
        let kept = if merges { &own[..] } else { &[] };
        self.order.unordered = union(kept, others.iter().flat_map(|it| it.iter().copied()));
        self.count_search(self.order.unordered.len() * others.len() * 8);
        self.begin_stretch();
        result
    }

    /// A clash can add nothing once everything is in doubt.
    fn heeds_order(&self) -> bool {
        !self.order.is_ignored && self.seen.skipped_code.is_none()
    }

    fn begin_stretch(&mut self) {
        if !self.heeds_order() {
            self.order.unordered = Unordered::default();
        }
        let is_needed = !self.order.unordered.is_empty() || self.order.current().is_some();
        self.order.stretch = is_needed.then(|| self.mark());
        self.watch(self.order.stretch.as_ref().map(|start| start.moment).unwrap_or_default());
    }

    /// Checks what has been touched since the stretch began against every unordered task.
    pub(super) fn end_stretch(&mut self) {
        let Some(start) = self.order.stretch.take() else { return };
        self.watch(Moment::default());
        let changes = self.changes_since(&start);
        let footprint = Footprint::of(self, footprint::take_reads(), &changes);
        let mut work = 0;
        for task in self.order.unordered.clone().iter().copied() {
            let record = &self.order.tasks[task.0 as usize];
            work += footprint.len().min(record.footprint.len()) + 1;
            let is_real = |location: &&Location| !location.is_synchronized(self);
            let clashes: Vec<&Location> =
                footprint.clashes(&record.footprint).filter(is_real).collect();
            let can_run_again =
                record.is_optional || !clashes.iter().any(|it| record.footprint.has_written(it));
            match record.function.filter(|_| can_run_again) {
                _ if clashes.is_empty() => {}
                Some(function) if self.order.outdated.contains(&function) => {}
                Some(function) => self.order.outdated.push(function),
                None => self.doubt_order(task),
            }
        }
        self.count_search(work);
        if let Some(current) = self.order.current() {
            self.order.record(current).footprint.add(footprint);
        }
    }

    /// From now on every task counts as run in its turn.
    pub(super) fn ignore_order(&mut self) {
        let tasks = std::mem::take(&mut self.order.tasks);
        self.order = Order { tasks, is_ignored: true, ..Order::default() };
    }

    /// Also gives the locations from before the mark that the code reads.
    pub(super) fn reading_from<T>(
        &mut self,
        start: &Mark,
        run: impl FnOnce(&mut Self) -> T,
    ) -> (T, footprint::Reads) {
        footprint::take_reads();
        self.watch(start.moment);
        let result = run(self);
        self.watch(Moment::default());
        (result, footprint::take_reads())
    }

    /// Runs the evaluator's own bookkeeping, whose reads are not the program's.
    pub fn unwatched<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        let watched = self.heap.watched;
        self.watch(Moment::default());
        let result = run(self);
        self.watch(watched);
        result
    }

    fn watch(&mut self, older_than: Moment) {
        self.heap.watched = older_than;
        footprint::watch_objects_before(older_than.objects);
    }

    pub(super) fn suspend_order(&mut self) -> Suspended {
        let watched = self.heap.watched;
        self.watch(Moment::default());
        Suspended {
            watched,
            activations: std::mem::take(&mut self.order.activations),
            stretch: self.order.stretch.take(),
            unordered: std::mem::take(&mut self.order.unordered),
            reads: footprint::take_reads(),
        }
    }

    pub(super) fn resume_order(&mut self, suspended: Suspended) {
        self.order.activations = suspended.activations;
        self.order.stretch = suspended.stretch;
        self.order.unordered = suspended.unordered;
        footprint::put_reads(suspended.reads);
        let stretch = self.order.stretch.as_ref().map(|start| start.moment);
        let own = Some(suspended.watched).filter(|_| self.order.is_ignored);
        self.watch(own.or(stretch).unwrap_or_default());
    }
}

fn union(tasks: &[Task], more: impl Iterator<Item = Task>) -> Unordered {
    let mut all: Vec<Task> = tasks.iter().copied().chain(more).collect();
    all.sort_unstable();
    all.dedup();
    Rc::new(all)
}
