//! Calls the tools of a server that has been listed.
//!
//! One call may prepare the ground for another, as `connect` does for `query`. What a call changes
//! is therefore kept as something that may have happened, and the tools that had read it are called
//! again.

use std::collections::VecDeque;
use std::hash::{BuildHasher, Hash, Hasher};
use std::rc::Rc;

use rustc_hash::{FxBuildHasher, FxHashSet, FxHasher};

use super::super::alternatives::type_of;
use super::super::branch::Side;
use super::super::footprint::{Footprint, Location};
use super::super::heap::Undo;
use super::super::machine::STEPS;
use super::super::{
    Arguments, Cause, Flow, Halt, Key, Kind, Language, Machine, ObjectId, Place, Signal, Type,
    Unknown, Value, cause, limits,
};
use super::{Origin, Outline, ToolCall, Trace};
use crate::EffectKind;

/// A tool is called no more often than this.
const MOST_CALLS: u32 = 3;
/// While others wait, a call may take so many times its share of the steps that are left.
const SHARES: u64 = 3;
/// What a first call gets even when the others have spent all.
const LEAST_STEPS: u64 = 10_000;

pub(super) const PASSED_OVER: &str = "the call passes the limit on steps that reach no new code";
const LEFT_BEHIND: &str = "it depends on what other calls have left behind";

/// Stands for the number of a tool while the server hears from the client, or ends.
const NO_TOOL: u32 = u32::MAX;

/// A run that has ended with a listed server.
pub trait Resumable {
    /// Prepares for calls from any client. Gives what that makes the server do.
    fn hear_client(&mut self) -> Trace;

    /// What the handlers of signals and of the program's end do. It leaves the server as it was.
    fn trace_end(&mut self) -> Trace;

    /// Gives a trace for each tool, and takes the steps that it spends from `steps`. A `doubt` is a
    /// gap in them all.
    fn call_tools(
        &mut self,
        tools: &[ToolCall],
        doubt: Option<&Rc<Cause>>,
        steps: &mut u64,
    ) -> Vec<Trace>;

    fn outline(&self, file: u32, text: &str, outline: &mut Outline);
}

#[derive(Default)]
struct Progress {
    trace: Trace,
    footprint: Footprint,
    /// Whether a call of it has been halted, so that what it leaves behind is not known.
    was_halted: bool,
    calls: u32,
}

impl Progress {
    fn was_cut(&self) -> bool {
        self.trace.gaps.iter().any(|(gap, _)| *gap.kind == *cause::LIMIT)
    }
}

impl<L: Language> Resumable for Machine<L> {
    fn hear_client(&mut self) -> Trace {
        self.unparked(|m| m.trace_without_tool(&mut |m| L::hear_client(m, m.listed.clone())))
    }

    fn trace_end(&mut self) -> Trace {
        let hooks = std::mem::take(&mut self.tracing.end_hooks);
        let mut call_hooks = |m: &mut Self| {
            let start = m.mark();
            let result = hooks.iter().try_for_each(|hook| m.call_at_end(hook));
            m.restore(&start);
            result.map(|()| Value::Undefined)
        };
        self.unparked(|m| m.trace_without_tool(&mut call_hooks))
    }

    fn call_tools(
        &mut self,
        tools: &[ToolCall],
        doubt: Option<&Rc<Cause>>,
        steps: &mut u64,
    ) -> Vec<Trace> {
        self.unparked(|m| m.call_in_turns(tools, doubt, steps))
    }

    fn outline(&self, file: u32, text: &str, outline: &mut Outline) {
        L::outline(self, file, text, outline);
    }
}

impl<L: Language> Machine<L> {
    fn call_in_turns(
        &mut self,
        tools: &[ToolCall],
        doubt: Option<&Rc<Cause>>,
        steps: &mut u64,
    ) -> Vec<Trace> {
        self.scenario.step_limit = None;
        let mut all: Vec<Progress> = tools.iter().map(|_| Progress::default()).collect();
        if let Some(cause) = doubt {
            all.iter_mut().for_each(|progress| progress.trace.add_gap(cause.clone(), None));
        }
        let mut queue: VecDeque<usize> = (0..tools.len()).collect();
        let mut shapes = FxHashSet::default();
        while let Some(tool) = queue.pop_front() {
            let share = *steps * SHARES / (queue.len() as u64 + SHARES);
            let before = self.steps();
            let least = if all[tool].calls == 0 { LEAST_STEPS } else { 0 };
            self.refuel(share.clamp(least, limits::CALL_STEPS) / L::STEP_COST);
            let news = self.call_tool(tool as u32, &tools[tool], &mut all[tool], &mut shapes);
            *steps = steps.saturating_sub((self.steps() - before) * L::STEP_COST);
            for (reader, progress) in all.iter_mut().enumerate() {
                // One that was cut short would only be cut short again.
                let is_due = !progress.was_cut() && !queue.contains(&reader);
                if !is_due || !progress.footprint.has_read_from(&news) {
                    continue;
                }
                if progress.calls < MOST_CALLS {
                    queue.push_back(reader);
                } else {
                    progress.trace.add_gap(self.cause(cause::ORDER, LEFT_BEHIND), None);
                }
            }
        }
        if all.iter().any(|progress| progress.was_halted) {
            self.doubt_the_unprepared(&mut all);
        }
        all.into_iter().map(|progress| progress.trace).collect()
    }

    fn trace_without_tool(&mut self, event: Side<L>) -> Trace {
        self.scenario.step_limit = None;
        self.refuel(limits::CALL_STEPS / L::STEP_COST);
        self.begin_call(NO_TOOL);
        let guard = self.cause(cause::RUN_TIME_INPUT, "depends on the client");
        let result = self.perhaps(&guard, &mut |m| m.to_any_end(event));
        self.end_call(result);
        std::mem::take(&mut self.seen.trace)
    }

    /// Gives the locations that now hold a kind of value that they have not held before.
    fn call_tool(
        &mut self,
        tool: u32,
        call: &ToolCall,
        progress: &mut Progress,
        shapes: &mut FxHashSet<u64>,
    ) -> Footprint {
        self.begin_call(tool);
        self.seen.trace = std::mem::take(&mut progress.trace);
        self.seen.trace.checked.clear();
        progress.calls += 1;
        let start = self.mark();
        let guard = self.cause(cause::RUN_TIME_INPUT, "depends on an earlier call");
        let (result, reads) = self.reading_from(&start, |m| {
            m.perhaps(&guard, &mut |m| m.to_any_end(&mut |m| m.dispatch(tool, call)))
        });
        progress.footprint = Footprint::of(self, reads, &[]);
        progress.was_halted |= result.is_err();
        let mut changes = if result.is_ok() { self.changes_since(&start) } else { Vec::new() };
        changes.retain(|change| self.is_news(change, shapes));
        let news = Footprint::of(self, Default::default(), &changes);
        if changes.is_empty() {
            self.restore(&start);
        }
        self.end_call(result);
        progress.trace = std::mem::take(&mut self.seen.trace);
        news
    }

    /// A tool may seem to do nothing only because the call that prepares it was halted.
    fn doubt_the_unprepared(&self, all: &mut [Progress]) {
        for Progress { trace, .. } in all {
            let does_nothing =
                trace.occurrences.iter().all(|it| it.kind == EffectKind::Environment);
            if does_nothing && trace.gaps.is_empty() {
                trace.add_gap(self.cause(cause::ORDER, LEFT_BEHIND), None);
            }
        }
    }

    /// Lets go of every other path, and so of the history that leads back to them.
    pub(in super::super) fn forget_other_paths(&mut self) {
        self.waiting.clear();
        self.failing.clear();
        self.forget_failures();
        self.ignore_order();
        self.heap.drop_unused_log();
    }

    fn begin_call(&mut self, tool: u32) {
        self.tracing.tool = Some(tool);
        self.tracing.found_at = self.steps();
        self.note_advance();
        self.fork_depth = limits::FORK_DEPTH;
        self.place = Place::NONE;
        self.forget_other_paths();
        self.guards.clear();
        self.calls.clear();
        self.summarized.clear();
        self.cut_calls = 0;
        self.handler_base = None;
        self.escapes.begin_call();
    }

    fn dispatch(&mut self, tool: u32, call: &ToolCall) -> Flow {
        let arguments = self.arguments_for(tool, call);
        let request = Arguments::new(self.listed.clone(), [call.name.as_str().into(), arguments]);
        let mut error = None;
        let mut has_answered = false;
        let mut answer = |m: &mut Self| {
            let answer = L::call_tool(m, request.clone()).and_then(|it| L::await_value(m, it))?;
            has_answered = true;
            Ok(answer)
        };
        self.catching(&mut answer, &mut |m, thrown| {
            error = Some((thrown, m.throw_place));
            Ok(Value::Undefined)
        })?;
        // More likely than a tool that cannot work is a fault in what it was given.
        if let Some((error, place)) = error.filter(|_| !has_answered) {
            let reason = format!("every call fails: {}", L::describe_error(self, &error));
            self.place = place;
            self.note_unfollowed(&self.cause(cause::ERROR, reason), None);
        }
        Ok(Value::Undefined)
    }

    fn end_call(&mut self, result: Flow) {
        let mut causes: Vec<_> = self.seen.skipped_code.take().into_iter().collect();
        causes.extend(self.seen.model_fault.take());
        if let Err(Signal::Halt(halt)) = result {
            let what = if let Halt::Limit(what) = halt { what } else { STEPS };
            causes.push(self.cause(cause::LIMIT, format!("the call passes the limit on {what}")));
        }
        if self.seen.trace.reached.is_empty() && self.tracing.tool != Some(NO_TOOL) {
            causes.push(self.cause(cause::UNREACHED, "the tool's handler was not reached"));
        }
        for cause in causes {
            let library = cause.dependency.clone();
            self.seen.trace.add_gap(cause, library);
        }
    }

    fn is_news(&self, change: &Undo<L>, shapes: &mut FxHashSet<u64>) -> bool {
        let mut is_new = |location: &dyn Fn(&mut FxHasher), value: &Value| {
            let mut hasher = FxBuildHasher.build_hasher();
            location(&mut hasher);
            self.hash_shape(value, &mut hasher);
            shapes.insert(hasher.finish())
        };
        match change {
            Undo::Slot(frame, index, old) => {
                let location = Location::variable(frame, *index);
                let value = frame.get(*index);
                !old.is(&value) && is_new(&|hasher| location.hash(hasher), &value)
            }
            Undo::Object(id, _) if L::is_synchronized(self, *id) => false,
            Undo::Object(id, old) => {
                let new = &self.heap[*id];
                let mut has_news = false;
                for field in new.properties.iter() {
                    if !old.properties.get(&field.key).is_some_and(|it| it.value.is(&field.value)) {
                        has_news |= is_new(&|hasher| (id, &field.key).hash(hasher), &field.value);
                    }
                }
                for (key, (_, value)) in new.map().into_iter().flatten() {
                    let earlier = old.map().and_then(|map| map.get(key));
                    let name = if let Key::Str(name) = key { Some(name) } else { None };
                    if !earlier.is_some_and(|(_, earlier)| earlier.is(value)) {
                        has_news |= is_new(&|hasher| (id, name).hash(hasher), value);
                    }
                }
                for (at, item) in new.list().into_iter().flatten().enumerate() {
                    let earlier = old.list().and_then(|items| items.get(at));
                    if !earlier.is_some_and(|earlier| earlier.is(item)) {
                        has_news |= is_new(&|hasher| id.hash(hasher), item);
                    }
                }
                has_news
            }
        }
    }

    /// Values of one shape lead to the same code.
    fn hash_shape(&self, value: &Value, hasher: &mut FxHasher) {
        let mut classes: Vec<_> = value.objects().map(|id| self.class_of_shape(id)).collect();
        classes.sort_unstable();
        classes.dedup();
        classes.hash(hasher);
        (type_of(value.inner()) as u8).hash(hasher);
        for origin in value.inner().as_unknown().map(|it| it.all_origins()).unwrap_or_default() {
            if let Origin::Library(path) = origin {
                path.split('(').next().hash(hasher);
            }
        }
    }

    fn class_of_shape(&self, id: ObjectId) -> usize {
        match self.heap.sort_of(id) {
            Kind::Closure(function, _) => Rc::as_ptr(function) as usize,
            _ => self.heap[id].parent.map_or(0, |parent| parent.0 as usize),
        }
    }

    /// Notes that evaluation passes a place in the package.
    #[inline]
    pub fn reach(&mut self, place: Place) {
        if place.is_some() {
            self.tracing.visits += 1;
            if self.tracing.tool.is_some() && self.seen.trace.reached.insert(place) {
                self.note_advance();
            }
        }
    }

    pub(super) fn note_advance(&mut self) {
        self.tracing.advanced_at = self.steps();
        self.tracing.is_idle = false;
    }

    /// Stands for the result of a function that an idle call has been through already.
    #[cold]
    pub(in super::super) fn pass_over(&mut self) -> Value {
        let cause = self.cause(cause::LIMIT, PASSED_OVER);
        self.note_unfollowed(&cause, None);
        Unknown::new(cause, Type::Any).into()
    }

    /// Goes on to a place, unless it is in a model.
    #[inline]
    pub fn go_to(&mut self, place: Place) {
        if place.is_some() {
            self.place = place;
            self.reach(place);
        }
    }

    /// A call that already has a gap is worth only the effects that it finds, so it hurries on.
    pub(in super::super) fn set_pace(&mut self) -> Flow<()> {
        let has_gap = !self.seen.trace.gaps.is_empty() || self.seen.skipped_code.is_some();
        if !self.is_calling() || !has_gap {
            return Ok(());
        }
        if self.steps() - self.tracing.found_at > limits::FRUITLESS_STEPS {
            return Err(Signal::Halt(Halt::Limit(STEPS)));
        }
        self.tracing.is_idle = self.steps() - self.tracing.advanced_at > limits::IDLE_STEPS;
        Ok(())
    }

    /// Whether a tool is being called.
    pub fn is_calling(&self) -> bool {
        self.tracing.tool.is_some()
    }

    /// Whether files outside the package may be there.
    pub fn may_have_files(&self) -> bool {
        self.seen.asks_for_files.set(true);
        self.is_traced()
    }

    /// Whether the run is made for its effects.
    #[inline]
    pub(in super::super) fn is_traced(&self) -> bool {
        self.is_calling() || self.scenario.has_files
    }
}
