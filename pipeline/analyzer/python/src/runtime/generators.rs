//! Generators. One is left at a `yield`, and later enters its body again and seeks that place.
//!
//! All of its state is in the heap, so it can be undone and merged. A loop's reader would lose
//! track of a generator that is left on only some paths, so there it runs ahead as a task until the
//! paths have met.

use std::rc::Rc;

use super::functions::{self, Closure};
use super::objects::*;
use super::{Python, Table, errors, iteration};
use crate::builtins::lists;
use crate::engine::walk::{self, Visit};
use crate::engine::{
    Arguments, End, Flow, Frame, Label, ObjectId, Pause, Signal, Slot, Value, cause,
};
use crate::{M, Node};

/// Where the paths meet that leave a generator's body.
pub const LEAVE: Label = Label::MAX / 2;

/// An object that holds the place where it was left, or [`END`].
const STATE: &str = "\0state";
const RESULT: &str = "\0result";
/// Set while items wait that it has given ahead of their time.
const AHEAD: &str = "\0ahead";
const START: i64 = -1;

#[derive(Clone)]
enum Demand {
    /// One item, in return for a value.
    Send(Value),
    /// One item, in return for an error.
    Throw(Value),
    /// As few items as can be, in this list.
    Few(Value),
    /// Every item, in this list.
    All(Value),
}

/// A generator that is running.
#[derive(Clone)]
pub struct Step {
    generator: ObjectId,
    demand: Demand,
    open_paths: usize,
    has_paused: bool,
}

/// A `yield` in the source.
#[derive(Clone, Copy)]
pub struct Site {
    /// Holds the offset of a `yield` while the body is being left there, or seeks it.
    pub sought: Slot,
    pub offset: u32,
    /// Whether the body can find its way back here.
    pub is_resumable: bool,
}

/// One object for each place, so that paths which meet keep the places as alternatives.
fn place(m: &mut M, offset: i64) -> Value {
    if let Some(known) = m.runtime.yield_places.get(&offset) {
        return known.clone();
    }
    let place = new_special(m, OBJECT, Special::Boxed(Value::Int(offset)));
    m.runtime.yield_places.insert(offset, place.clone());
    place
}

pub fn new(m: &mut M, body: Body, frame: Rc<Frame>) -> Value {
    let start = place(m, START);
    let generator = new_special(m, GENERATOR, Special::Generator(body, frame));
    generator.objects().for_each(|id| hide(m, id, STATE, start.clone()));
    generator
}

#[derive(Clone)]
pub enum Body {
    Function(Rc<Closure>),
    Expression { code: Rc<crate::Code>, sought: Slot, is_model: bool },
}

fn unfollowed(m: &mut M) -> Value {
    super::unfollowed(m, "this use of a generator")
}

/// Gives an item, or [`END`].
fn resume(m: &mut M, id: ObjectId, demand: &Demand) -> Flow {
    if m.runtime.generators.iter().any(|step| step.generator == id) {
        return Err(errors::fail(m, "ValueError", "generator already executing"));
    }
    let state = field(m, &id.into(), STATE).unwrap_or_default();
    if state.objects().next().is_none() || m.heap[id].properties.named(AHEAD).is_some() {
        return Ok(unfollowed(m));
    }
    m.split(&state, &mut |m, state| {
        let offset = if let Value::Int(offset) = unboxed(m, state) { Some(offset) } else { None };
        if let (Some(START), Demand::Send(sent)) = (offset, demand)
            && !sent.is_nullish()
        {
            return Err(errors::fail(m, "TypeError", "a generator must start with None"));
        }
        hide(m, id, STATE, END.into());
        hide(m, id, RESULT, Value::Null);
        match (offset, demand) {
            (None | Some(START), Demand::Throw(error)) => Err(m.throw(error.clone())),
            (None, _) => Ok(END.into()),
            (Some(offset), _) => enter(m, id, offset, demand.clone()),
        }
    })
}

fn enter(m: &mut M, generator: ObjectId, offset: i64, demand: Demand) -> Flow {
    let Some(Special::Generator(body, frame)) = special(m, &generator.into()).cloned() else {
        return Ok(END.into());
    };
    let sought = if offset == START { Value::Null } else { Value::Int(offset) };
    let open_paths = m.open_paths();
    m.runtime.generators.push(Step { generator, demand, open_paths, has_paused: false });
    let result = match body {
        Body::Function(closure) => {
            m.heap.store(&frame, closure.function.signature.shape().names.len() as u32, sought);
            functions::enter(m, &closure, &frame)
        }
        Body::Expression { code, sought: slot, is_model } => {
            m.store(&frame, slot, sought);
            m.deeper(|m| super::as_model(m, is_model, |m| m.eval(&code.body, &frame)))
        }
    };
    m.runtime.generators.pop();
    match result {
        Err(Signal::Throw(error)) if errors::is_a(m, &error, "StopIteration") => {
            Err(errors::fail(m, "RuntimeError", "generator raised StopIteration"))
        }
        result => result,
    }
}

/// The end of a generator's body.
pub fn finish(m: &mut M, result: Value) -> Flow {
    // The built-in iterators that are modelled as generators pass on the result of their source.
    let result =
        if m.runtime.is_in_model { super::unmodelled(m, "an iterator's result") } else { result };
    if let Some(generator) = m.runtime.generators.last().map(|step| step.generator) {
        hide(m, generator, RESULT, if result.is_nullish() { Value::Null } else { result });
    }
    Ok(END.into())
}

/// What a generator has returned.
pub fn result(m: &M, iterator: &Value) -> Value {
    let unknown = || iterator.as_unknown().map_or(Value::Null, |it| it.part("()").into());
    field(m, iterator, RESULT).unwrap_or_else(unknown)
}

/// `yield`.
pub fn give(m: &mut M, frame: &Rc<Frame>, site: Site, item: Value) -> Flow {
    let Some(step) = m.runtime.generators.last().cloned() else { return Ok(unfollowed(m)) };
    let item = match step.demand {
        Demand::All(list) => return lists::append(m, list, item),
        Demand::Few(list) => {
            lists::append(m, list, item)?;
            if !site.is_resumable || m.open_paths() != step.open_paths {
                hide(m, step.generator, AHEAD, true.into());
                return m.yielded().map(|()| Value::Null);
            }
            true.into()
        }
        Demand::Send(_) | Demand::Throw(_) if site.is_resumable => item,
        Demand::Send(_) | Demand::Throw(_) => unfollowed(m),
    };
    let place = place(m, site.offset.into());
    hide(m, step.generator, STATE, place);
    m.store(frame, site.sought, Value::Int(site.offset.into()));
    Err(Signal::Jump(LEAVE, item))
}

/// The value of the `yield` that was sought.
pub fn come_back(m: &mut M, frame: &Rc<Frame>, site: Site) -> Flow {
    m.store(frame, site.sought, Value::Null);
    match m.runtime.generators.last().map(|step| step.demand.clone()) {
        Some(Demand::Send(value)) => Ok(value),
        Some(Demand::Throw(error)) => Err(m.throw(error)),
        _ => Ok(Value::Null),
    }
}

/// `yield from`, for an iterator that may have given some items already.
pub fn give_all(m: &mut M, frame: &Rc<Frame>, site: Site, iterator: &Value) -> Flow {
    let has_begun = !frame.get(site.sought.index).is_nullish();
    m.store(frame, site.sought, Value::Null);
    let demand = match m.runtime.generators.last().map(|step| step.demand.clone()) {
        Some(demand @ (Demand::Send(_) | Demand::Throw(_))) if has_begun => Some(demand),
        Some(Demand::Send(_) | Demand::Throw(_)) => Some(Demand::Send(Value::Null)),
        _ => None,
    };
    match (class_of(m, iterator), iterator, demand) {
        (GENERATOR, &Value::Object(id), Some(demand)) => {
            let item = resume(m, id, &demand)?;
            let mut ended = |m: &mut M| match &demand {
                Demand::Throw(error) if errors::is_a(m, error, "GeneratorExit") => {
                    Err(m.throw(error.clone()))
                }
                _ => Ok(result(m, iterator)),
            };
            return iteration::on_step(m, &item, &mut ended, &mut |m, item| {
                give(m, frame, site, item)
            });
        }
        (ITERATOR, _, Some(Demand::Throw(error))) => return Err(m.throw(error)),
        (_, _, None | Some(Demand::Send(Value::Null))) => {}
        _ => return Ok(unfollowed(m)),
    }
    iteration::each_of_iterator(m, iterator, &mut |m, item| give(m, frame, site, item))?;
    let is_built_in =
        matches!(class_of(m, iterator), ITERATOR | GENERATOR) || iterator.doubt().is_some();
    Ok(if is_built_in { result(m, iterator) } else { super::unmodelled(m, "an iterator's result") })
}

/// The running generator walks an iterator, so its own items come in no better known an order.
pub fn inherit_order(m: &mut M, iterator: &Value) {
    if let Some(generator) = m.runtime.generators.last().map(|step| step.generator) {
        lists::inherit_order(m, &generator.into(), iterator);
    }
}

/// Evaluates a test or an item of the running generator, whose turns over a set cannot be taken
/// again in another order.
pub fn eval_in_turn(m: &mut M, node: &Node, frame: &Rc<Frame>) -> Flow {
    let running = m.runtime.generators.last().map(|step| step.generator.into());
    let doubt = running.and_then(|generator| lists::order_doubt(m, &generator));
    match doubt.filter(|it| *it.kind == *cause::MACHINE_STATE) {
        Some(doubt) => m.in_unrepeatable_turn(frame, &doubt, &mut |m| m.eval(node, frame)),
        None => m.eval(node, frame),
    }
}

/// The code waits for something, so that other tasks may run.
pub fn pause(m: &mut M) -> Flow<()> {
    let loop_reader =
        m.runtime.generators.iter_mut().rfind(|it| matches!(it.demand, Demand::Few(_)));
    match loop_reader.map(|step| std::mem::replace(&mut step.has_paused, true)) {
        Some(true) => {}
        Some(false) => m.yielded()?,
        // What is part of a task already needs no further one.
        None => {
            m.pause(if m.current_task().is_some() { Pause::Brief } else { Pause::Long });
        }
    }
    Ok(())
}

pub fn next(m: &mut M, id: ObjectId) -> Flow {
    let Some(order) = lists::order_doubt(m, &id.into()) else {
        return resume(m, id, &Demand::Send(Value::Null));
    };
    // In an unknown order, any item may be the first.
    let list = new_sequence(m, LIST, Vec::new());
    drain(m, id, list.clone())?;
    let mut items = sequence(m, &list).cloned().unwrap_or_default();
    if items.len() > 1 {
        hide(m, id, AHEAD, true.into());
    }
    if items.iter().all(|item| matches!(item, Value::Maybe(_))) {
        items.push(END.into());
    }
    Ok(m.any_of(items, &order))
}

pub fn drain(m: &mut M, id: ObjectId, list: Value) -> Flow {
    resume(m, id, &Demand::All(list))
}

/// Visits the next items. Gives [`END`] if there are no more.
pub fn advance(m: &mut M, id: ObjectId, visit: Visit<Python>) -> Flow {
    let list = new_sequence(m, LIST, Vec::new());
    let demand = Demand::Few(list.clone());
    let (end, ahead) = m.run_ahead(&mut |m| resume(m, id, &demand))?;
    let mut entries = m.unwatched(|m| sequence(m, &list).cloned().unwrap_or_default());
    let is_ahead = m.heap[id].properties.named(AHEAD).is_some();
    m.resume(ahead, if is_ahead { 0 } else { usize::MAX });
    let ending = match end {
        End::Returned(value) => Ok(value),
        End::Threw(error) => Err(Signal::Throw(error)),
        End::Unknown(rest) => {
            entries.push(rest);
            Ok(END.into())
        }
    };
    for entry in entries {
        walk::entry(m, entry, visit)?;
    }
    if is_ahead {
        m.resume(ahead, usize::MAX);
        m.heap.edit(id).properties.remove(&AHEAD.into());
    }
    ending
}

/// Whether closing it could run any of its code.
pub fn has_cleanup(m: &M, value: &Value) -> bool {
    let Some(Special::Generator(Body::Function(closure), _)) = special(m, value) else {
        return false;
    };
    let source = closure.function.signature.source();
    source.contains("try") || source.contains("with")
}

/// A loop over a generator that nothing else holds, which is closed when the loop is left.
pub fn each_then_close(m: &mut M, generator: &Value, visit: Visit<Python>) -> Flow {
    let mut close =
        |m: &mut M| m.call_method(&"close".into(), Arguments::new(generator.clone(), []));
    m.with_cleanup(&mut |m| iteration::each(m, generator, visit), &mut close)
}

fn exchange(m: &mut M, generator: &Value, demand: &Demand, end: &'static str) -> Flow {
    let Some(id) = generator.as_object() else { return Ok(unfollowed(m)) };
    let item = resume(m, id, demand)?;
    iteration::unless_ended(m, &item, &mut |m| Err(iteration::stop(m, generator, end)))
}

fn throw(m: &mut M, arguments: &Arguments, end: &'static str) -> Flow {
    if arguments.positional.len() != 1 {
        return Ok(unfollowed(m));
    }
    let error = errors::instance(m, arguments.get(0))?;
    exchange(m, &arguments.this, &Demand::Throw(error), end)
}

pub const METHODS: Table = &[
    ("send", |m, a| exchange(m, &a.this, &Demand::Send(a.get(0)), "StopIteration")),
    ("asend", |m, a| exchange(m, &a.this, &Demand::Send(a.get(0)), "StopAsyncIteration")),
    ("__anext__", |m, a| exchange(m, &a.this, &Demand::Send(Value::Null), "StopAsyncIteration")),
    ("__aiter__", |_, a| Ok(a.this)),
    ("throw", |m, a| throw(m, &a, "StopIteration")),
    ("athrow", |m, a| throw(m, &a, "StopAsyncIteration")),
];

pub const RUNTIME: Table = &[
    ("first_item", |m, a| {
        let Some(id) = a.get(0).as_object().filter(|_| class_of(m, &a.get(0)) == GENERATOR) else {
            return iteration::next(m, a.get(0), None);
        };
        let item = next(m, id)?;
        iteration::unless_ended(m, &item, &mut |m| {
            Err(errors::fail(m, "RuntimeError", "generator didn't yield"))
        })
    }),
    ("finish", |m, a| {
        let demand = match a.get(1) {
            Value::Null => Demand::Send(Value::Null),
            error => Demand::Throw(error),
        };
        m.split(&a.get(0), &mut |m, generator| match generator {
            Value::Object(id) => {
                resume(m, id, &demand).map(|it| super::compare::identical(&it, &END.into()))
            }
            unknown => Ok(unknown),
        })
    }),
];
