//! What code without a model may do with the values that it can reach.
//!
//! Data is forgotten, and a function is called any number of times. The code may keep either, so
//! both happen once more before the lists are read. A [`Summary`] says where less can happen.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::alternatives::Parts;
use super::branch::{BLOCKED, Side};
use super::summary::{Calls, Changes, Effect, Gives};
use super::{
    Arguments, Cause, Flow, Halt, Hint, Kind, Language, Machine, ObjectId, Signal, Str, Summary,
    Type, Unknown, Value, cause, limits,
};

/// A path into a library grows no longer than this.
const PATH_BYTES: usize = 200;
/// Options hold a high-level server, which holds a low-level one, which holds the handle.
const STEPS_TO_HANDLE: u32 = 3;

/// What code without a model can do with an object.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Exposure {
    /// Change it, and what it holds.
    Mutable,
    /// Change only what it holds.
    Immutable,
    /// Call it.
    Callable,
    /// Nothing that a listing could show: it is a modelled library's own, such as a schema.
    Closed,
}

/// A value that a library has been given, and what it may do with it.
#[derive(Clone)]
struct Given {
    value: Value,
    /// Stands for whatever the library hands to a function that it calls.
    argument: Rc<Unknown>,
    may_change: bool,
    calls: Calls,
}

#[derive(Clone, Default)]
pub(super) struct Escapes {
    kept: Vec<Given>,
    /// The code of the functions that are being called back.
    active: Vec<usize>,
    /// Functions that set out to start a server, and are left to the front end.
    starters: Vec<Given>,
    /// The code of those that the front end has run.
    spent: Vec<usize>,
    /// Objects that lost their identity among too many alternatives.
    lost: Vec<Given>,
    is_last_round: bool,
    steps: u64,
}

impl Escapes {
    pub fn is_calling_back(&self) -> bool {
        !self.active.is_empty()
    }

    /// Each call of a tool has its own steps, and leaves nothing for later.
    pub fn begin_call(&mut self) {
        *self = Escapes { is_last_round: true, ..Escapes::default() };
    }
}

impl Unknown {
    /// A field, method or result of this one. `ending` continues its path, as `.name` or `()` does.
    pub fn part(&self, ending: &str) -> Unknown {
        let longer = |path: &Str| match path.len() < PATH_BYTES {
            true => format!("{path}{ending}").into(),
            false => path.clone(),
        };
        let hint = self.library_path().map(longer).map_or(Hint::None, Hint::Member);
        Unknown {
            hint,
            origins: self.origins.clone(),
            ..Unknown::new(self.cause.clone(), Type::Any)
        }
    }
}

impl<L: Language> Machine<L> {
    /// Whether the code now running was called by code without a model.
    pub fn is_calling_back(&self) -> bool {
        self.escapes.is_calling_back()
    }

    pub fn summary_of(&self, callee: &Unknown) -> &'static Summary {
        callee.library_path().map_or(Summary::anything(), |path| self.rows_of(path).summary)
    }

    /// Calls code that has no model. A receiver counts as an argument only if it is given as `this`.
    pub fn call_unmodelled(&mut self, callee: &Unknown, arguments: &Arguments) -> Flow {
        self.call_summarized(callee, self.summary_of(callee), arguments)
    }

    /// The same, where the front end knows more of the callee than its path.
    pub fn call_summarized(
        &mut self,
        callee: &Unknown,
        summary: &Summary,
        arguments: &Arguments,
    ) -> Flow {
        self.call_reaching(callee, summary, arguments, arguments)
    }

    /// The same, where the callee is sent `all`, but can reach into no more than `arguments`.
    pub fn call_reaching(
        &mut self,
        callee: &Unknown,
        summary: &Summary,
        all: &Arguments,
        arguments: &Arguments,
    ) -> Flow {
        self.note_unmodelled_call(all)?;
        self.seen.called_dependencies.extend(callee.cause.dependency.iter().map(Str::to_string));
        let cause = match callee.library_path().is_some() || !callee.cause.place.is_some() {
            true => Rc::new(Cause { place: self.place, ..Cause::clone(&callee.cause) }),
            false => callee.cause.clone(),
        };
        let result = Unknown { cause: cause.clone(), ..callee.part("()") };
        self.trace_call(callee, all, &result);
        // A container's origins grow in place.
        if self.heap.births.is_some() && self.is_container(&result) {
            self.leave_route();
        }
        let argument = Rc::new(result.clone());
        let last = arguments.positional.len().saturating_sub(1);
        let positional = arguments.positional.iter().enumerate().map(|(at, it)| (Some(at), it));
        let others = arguments.named.iter().map(|(_, value)| value).chain([&arguments.this]);
        for (position, value) in positional.chain(others.map(|value| (None, value))) {
            let may_change = match summary.changes {
                Changes::Nothing => false,
                Changes::First => position == Some(0),
                Changes::Second => position == Some(1),
                Changes::Last => position == Some(last),
                Changes::All => true,
            };
            let argument = argument.clone();
            let given = Given { value: value.clone(), argument, may_change, calls: summary.calls };
            self.give(given)?;
        }
        self.seen.starts_process |= summary.effect == Some(Effect::Process);
        if summary.effect == Some(Effect::Exit) {
            return Err(Signal::Exit(false));
        }
        if summary.fails {
            self.may_fail(&cause);
        }
        Ok(match summary.gives {
            Gives::Anything => result.into(),
            Gives::Object => Unknown { ty: Type::Defined, truthy: Some(true), ..result }.into(),
            Gives::Text => result.derive(Type::Text),
            Gives::Truth => result.derive(Type::Bool),
            Gives::Number => result.derive(Type::Number),
            Gives::Argument if arguments.positional.is_empty() => result.into(),
            Gives::Argument => arguments.get(0),
        })
    }

    /// Hands a value to code without a model in some way other than a call, as `owner.key = value`
    /// does.
    pub fn escape(&mut self, value: &Value, owner: &Unknown) -> Flow<()> {
        let summary = self.summary_of(owner);
        self.let_keep(owner, [value]);
        self.give(Given {
            value: value.clone(),
            argument: Rc::new(owner.part("()")),
            may_change: summary.changes == Changes::All,
            calls: summary.calls,
        })
    }

    /// The objects can now be reached through an unknown that does not say so.
    pub(super) fn lose_track_of(&mut self, objects: &[ObjectId], cause: &Rc<Cause>) {
        let argument = Rc::new(Unknown::new(cause.clone(), Type::Any));
        self.escapes.lost.extend(objects.iter().map(|&id| Given {
            value: id.into(),
            argument: argument.clone(),
            may_change: true,
            calls: Calls::AnyTime,
        }));
    }

    fn give(&mut self, given: Given) -> Flow<()> {
        // Any unknown that is called or written to may be one of these.
        for lost in std::mem::take(&mut self.escapes.lost) {
            self.give(lost)?;
        }
        let is_harmless = !given.may_change && given.calls == Calls::Never;
        if is_harmless || given.value.objects().next().is_none() {
            return Ok(());
        }
        let has_functions = self.expose(&given)?;
        let is_kept = given.calls == Calls::AnyTime && (given.may_change || has_functions);
        if is_kept && !self.escapes.is_calling_back() {
            self.escapes.kept.push(given);
        }
        Ok(())
    }

    /// Does all that the library may do with a value. Gives whether it leads to any function.
    fn expose(&mut self, given: &Given) -> Flow<bool> {
        let cause = &given.argument.cause;
        let mut pending = vec![given.value.clone()];
        let mut seen = FxHashSet::default();
        let mut functions = Vec::new();
        let mut mutable = Vec::new();
        while let Some(value) = pending.pop() {
            for id in value.objects().filter(|id| seen.insert(*id)) {
                self.spend(1)?;
                let exposure = L::exposure(self, id);
                match exposure {
                    Exposure::Callable => functions.push(Value::from(id)),
                    Exposure::Closed if given.may_change && self.is_server(id, STEPS_TO_HANDLE) => {
                        self.doubt_everything(cause);
                    }
                    Exposure::Closed => {}
                    Exposure::Mutable | Exposure::Immutable => {
                        let object = &self.heap[id];
                        let held = object.values().filter(|it| it.objects().next().is_some());
                        pending.extend(held.cloned());
                        if let Kind::Special(special) = &object.kind {
                            L::references(special, &mut pending);
                        }
                        if given.may_change {
                            functions.extend(L::methods(self, id)?);
                            mutable.extend((exposure == Exposure::Mutable).then_some(id));
                        }
                    }
                }
            }
        }
        for id in mutable {
            L::forget(self, id, cause);
        }
        match given.calls {
            Calls::Never => {}
            Calls::OnRequest if !self.is_calling() => self.defer_all(&functions),
            Calls::AtEnd if !self.is_calling() => {
                self.tracing.end_hooks.extend_from_slice(&functions)
            }
            Calls::Now | Calls::AnyTime | Calls::OnRequest | Calls::AtEnd => {
                self.call_back_all(&functions, given)?
            }
        }
        Ok(!functions.is_empty())
    }

    fn defer_all(&mut self, functions: &[Value]) {
        if !functions.is_empty() {
            let reason = "functions that a library calls for later events are not followed";
            self.note_unfollowed(&self.cause(cause::UNMODELLED_LIBRARY, reason), None);
        }
        self.seen.deferred.extend_from_slice(functions);
    }

    /// Whether the object is a server's handle, or leads to one in a few steps.
    fn is_server(&mut self, id: ObjectId, steps: u32) -> bool {
        const MOST_FIELDS: usize = 40;
        if self.seen.servers.is_empty() {
            return false;
        }
        self.count_search(self.seen.servers.len());
        if self.seen.servers.iter().any(|server| server.handle.as_object() == Some(id)) {
            return true;
        }
        let fields = self.heap[id].values().take(if steps > 0 { MOST_FIELDS } else { 0 });
        let inner: Vec<ObjectId> = fields.flat_map(Value::objects).collect();
        inner.into_iter().any(|inner| self.is_server(inner, steps - 1))
    }

    /// Any field or entry of the object may now be gone or other, and it may hold more.
    pub fn forget(&mut self, id: ObjectId, cause: &Rc<Cause>) {
        let mut object = self.heap[id].clone();
        let is_in_doubt = |value: &Value| matches!(value, Value::Maybe(_));
        let mut has_changed = false;
        let mut forget = |m: &mut Self, value: &mut Value| {
            if !is_in_doubt(value) {
                *value = m.replaceable(value, cause).maybe(cause);
                has_changed = true;
            }
        };
        for field in object.properties.iter_mut().filter(|field| field.flags.is_plain()) {
            forget(self, &mut field.value);
        }
        match &mut object.kind {
            Kind::List(items) => items.iter_mut().for_each(|item| forget(self, item)),
            Kind::Map(map) => map.values_mut().for_each(|(_, value)| forget(self, value)),
            _ => {}
        }
        match object.list_mut() {
            Some(items) if items.last().is_some_and(Value::is_any_entries) => {}
            Some(items) => {
                items.push(Value::any_entries(cause));
                has_changed = true;
            }
            None => has_changed |= object.open.replace(cause.clone()).is_none(),
        }
        if has_changed {
            self.heap.replace(id, object);
        }
    }

    /// An entry in doubt reads as unknown, but as itself if it is an object. That says too much of
    /// one whose contents are not forgotten.
    fn replaceable(&mut self, value: &Value, cause: &Rc<Cause>) -> Value {
        match value.as_object() {
            Some(id) if L::exposure(self, id) != Exposure::Mutable => {
                let rest = Some(Unknown::new(cause.clone(), Type::Any).into());
                self.combine(Parts { objects: [id].into_iter().collect(), rest }, cause)
            }
            _ => value.clone(),
        }
    }

    fn call_back_all(&mut self, functions: &[Value], given: &Given) -> Flow<()> {
        let start = self.mark();
        let mut pending: Vec<&Value> = functions.iter().collect();
        // One function may prepare the ground for another.
        for _ in 0..functions.len().min(2) {
            let mut called = Vec::new();
            for function in pending {
                if self.call_back(Given { value: function.clone(), ..given.clone() })? {
                    called.push(function);
                }
            }
            pending = called;
            if self.changes_since(&start).is_empty() {
                break;
            }
        }
        Ok(())
    }

    /// Calls a function any number of times. Gives whether that could be followed to its end.
    fn call_back(&mut self, given: Given) -> Flow<bool> {
        let code = self.code_of(&given.value);
        if self.escapes.active.contains(&code) || self.escapes.spent.contains(&code) {
            return Ok(false);
        }
        let cause = given.argument.cause.clone();
        let start = self.mark();
        let servers = self.seen.servers.len();
        let waiting = self.waiting.len();
        let place = self.place;
        self.escapes.active.push(code);
        let mut call = |m: &mut Self| {
            let argument = Unknown::clone(&given.argument).into();
            m.to_any_end(&mut |m| L::call_back(m, &given.value, &argument))
        };
        // It may run at any time, so it overtakes no task.
        let result = self.unwatched(|m| m.within_budget(&mut |m| m.repeat(&cause, &mut call)));
        self.escapes.active.pop();
        self.place = place;
        self.seen.servers.truncate(servers);
        let Err(Signal::Halt(halt @ (Halt::Starts | Halt::OverBudget))) = result else {
            return result.map(|_| true);
        };
        if self.escapes.is_calling_back() {
            return Err(Signal::Halt(halt));
        }
        self.waiting.truncate(waiting);
        self.restore(&start);
        if self.escapes.is_last_round {
            let reason = format!("a function is too long to follow; it {}", cause.reason);
            self.doubt_everything(&Rc::new(Cause { reason, ..Cause::clone(&cause) }));
        } else {
            self.seen.deferred.push(given.value.clone());
            self.escapes.starters.push(given);
        }
        Ok(false)
    }

    /// The same for all closures of one function.
    fn code_of(&self, function: &Value) -> usize {
        let Some(id) = function.as_object() else { return 0 };
        match &self.heap[id].kind {
            Kind::Closure(function, _) => Rc::as_ptr(function) as usize,
            _ => id.0 as usize,
        }
    }

    /// Runs code whose caller goes on whether it returns, throws or waits for ever.
    pub fn to_any_end(&mut self, body: Side<L>) -> Flow {
        let base = self.waiting.len();
        let last_caught = self.seen.last_caught.take();
        self.order.enter_blockable();
        let result = self
            .catching(&mut |m| body(m).map(|_| Value::Undefined), &mut |_, _| Ok(Value::Undefined));
        self.order.leave_blockable();
        self.seen.last_caught = last_caught;
        let result = if let Err(Signal::Stuck) = result { Ok(Value::Undefined) } else { result };
        self.arrive(BLOCKED, base, result)
    }

    fn within_budget(&mut self, body: Side<L>) -> Flow {
        if self.escapes.active.len() > 1 {
            return body(self);
        }
        let before = self.steps();
        let left = limits::ESCAPE_STEPS.saturating_sub(self.escapes.steps);
        let result = self.with_budget(left.min(limits::CALLBACK_STEPS), body);
        self.escapes.steps += self.steps() - before;
        result
    }

    /// Whether building or starting a server counts. A function that a library may call is not
    /// known to run, so one that gets this far is set aside until nothing else serves.
    pub(super) fn may_start_server(&self) -> Flow<bool> {
        match (self.escapes.is_calling_back(), self.escapes.is_last_round) {
            (false, _) => Ok(true),
            (true, true) => Ok(false),
            (true, false) => Err(Signal::Halt(Halt::Starts)),
        }
    }

    /// Does once more what libraries may do with the values that they have kept.
    pub(super) fn escape_again(&mut self) -> Flow<()> {
        self.escapes.is_last_round = true;
        self.run_outdated_tasks()?;
        let starters = std::mem::take(&mut self.escapes.starters);
        // The front end has run those that it took, and they are left alone.
        let (unused, used): (Vec<_>, Vec<_>) = starters.into_iter().partition(|starter| {
            self.seen.deferred.iter().any(|function| function.is(&starter.value))
        });
        self.escapes.spent = used.iter().map(|starter| self.code_of(&starter.value)).collect();
        let mut done = FxHashSet::default();
        let all = [unused, std::mem::take(&mut self.escapes.kept)].concat();
        for given in all.into_iter().chain(std::mem::take(&mut self.escapes.lost)) {
            if given.value.as_object().is_none_or(|id| done.insert((id, given.may_change))) {
                self.expose(&given)?;
            }
        }
        Ok(())
    }

    /// Perhaps calls a task's function once more, with what has been written since it ran.
    pub(super) fn run_task_again(&mut self, function: ObjectId, reason: &str) -> Flow<()> {
        let cause = self.cause(cause::ORDER, reason);
        let function = Value::from(function);
        self.escapes.active.push(self.code_of(&function));
        let result = self.perhaps(&cause, &mut |m| {
            m.to_any_end(&mut |m| {
                m.within_task_budget(&mut |m| L::call_back(m, &function, &Value::Undefined))
            })
        });
        self.escapes.active.pop();
        result.map(drop)
    }

    /// A function that something other than the program calls at a time that is not known, such as
    /// a timer.
    pub fn call_any_time(&mut self, function: &Value, reason: &str) -> Flow<()> {
        self.leave_for(Calls::AnyTime, function, reason)
    }

    /// The same for a handler of a signal or of the program's end.
    pub fn call_at_end(&mut self, function: &Value) -> Flow<()> {
        self.leave_for(Calls::AtEnd, function, "depends on how the program ends")
    }

    fn leave_for(&mut self, calls: Calls, function: &Value, reason: &str) -> Flow<()> {
        let argument = Rc::new(Unknown::new(self.cause(cause::ORDER, reason), Type::Any));
        self.give(Given { value: function.clone(), argument, may_change: false, calls })
    }
}
