//! `range` loops.

use std::rc::Rc;

use super::collections::{elements, is_shuffled, shuffled_cause};
use super::values::{self, is_bytes, like, marked, object_type, plain};
use super::{CLOSED, Special, access, call, goroutines, nils};
use crate::Machine;
use crate::engine::{Cause, End, Flow, Hint, Key, Kind, ObjectId, Signal, Type, Unknown, Value};
use crate::project::types::{ANY, RUNE, Shape};

/// One turn of a loop. An item that may be absent makes a turn that may not happen.
#[derive(Clone)]
pub struct Turn {
    pub key: Value,
    pub item: Value,
    /// Whether the key and the item stand for any number of others.
    repeats: bool,
    /// Where a map keeps the item, which an earlier turn may change or delete.
    entry: Option<(ObjectId, Key)>,
}

pub type Body<'a> = &'a mut dyn FnMut(&mut Machine, Turn) -> Flow;

fn turn(key: Value, item: Value) -> Turn {
    let repeats = matches!(&item, Value::Maybe(maybe) if maybe.value.doubt().is_some());
    Turn { key, item, repeats, entry: None }
}

fn any_turns(cause: &Rc<Cause>, item: Value) -> Turn {
    turn(values::unknown(cause), item.maybe(cause))
}

/// From an item that may be absent on, an index is not known. It still says where the item is kept.
fn counted(items: Vec<Value>, is_model: bool) -> Vec<Turn> {
    let mut doubt = None;
    let mut count = |(at, item): (i64, Value)| {
        let hint = Hint::Serialized(Value::Int(at));
        let index =
            doubt.clone().map(|cause| Unknown { hint, ..Unknown::new(cause, Type::Number) });
        if let (Value::Maybe(maybe), false) = (&item, is_model) {
            doubt = Some(maybe.guard.clone());
        }
        turn(index.map_or(Value::Int(at), Value::from), item)
    };
    (0..).zip(items).map(&mut count).collect()
}

/// Where the item is kept that an index stands for.
pub fn position(index: &Value) -> Option<usize> {
    match index {
        Value::Int(at) => Some(usize::try_from(*at).unwrap_or(usize::MAX)),
        Value::Unknown(index) if let Hint::Serialized(at @ Value::Int(_)) = &index.hint => {
            position(at)
        }
        _ => None,
    }
}

pub fn run(m: &mut Machine, source: &Value, is_model: bool, body: Body) -> Flow {
    let inner = plain(m, source);
    if inner.has_alternatives() {
        return m.split(&inner, &mut |m, source| run(m, &source, is_model, body));
    }
    if let Some(pointee) = access::target(m, &inner) {
        let array = access::read(m, &pointee);
        let Some(id) = array.as_object() else { return run(m, &array, is_model, body) };
        let count = elements(m, &array).len();
        return run(m, &array, is_model, &mut |m, turn| {
            let item = item_now(m, id, &turn.key, count).unwrap_or(turn.item);
            body(m, Turn { item, ..turn })
        });
    }
    let shuffled = is_shuffled(m, &inner);
    let mut element = None;
    let turns = match &inner {
        Value::Int(count) => {
            m.reserve_items((*count).max(0) as usize)?;
            (0..*count).map(|at| turn(like(m, source, Value::Int(at)), Value::Null)).collect()
        }
        Value::Str(_) if is_bytes(m, source) => counted(elements(m, source), is_model),
        Value::Str(text) => {
            m.reserve_items(text.len())?;
            let mut rune = |rune: char| values::boxed(m, RUNE, Value::Int(rune as i64));
            text.char_indices().map(|(at, it)| turn(Value::Int(at as i64), rune(it))).collect()
        }
        Value::Unknown(unknown) if let Hint::Candidate(id) = unknown.hint => {
            return m.perhaps(&unknown.cause, &mut |m| run(m, &id.into(), is_model, body));
        }
        Value::Unknown(unknown) => vec![any_turns(&unknown.cause, unknown.part("()").into())],
        Value::Object(id) => {
            match (&m.heap[*id].kind, &*m.runtime.program.structure(object_type(m, *id))) {
                (Kind::List(_), Shape::Channel(_)) => return over_channel(m, *id, body),
                (Kind::List(items), Shape::Slice(element)) => {
                    let element = (!is_model).then_some(*element);
                    let count = items.len();
                    let turns = counted(items.clone(), is_model);
                    return visit_all(m, turns, shuffled, &mut |m, mut turn| {
                        let item = item_now(m, *id, &turn.key, count).unwrap_or(turn.item);
                        turn.item = nils::typed(m, item, element);
                        body(m, turn)
                    });
                }
                (Kind::List(items), shape) => {
                    element = shape.element();
                    counted(items.clone(), is_model)
                }
                (Kind::Map(_), shape) => {
                    let element = shape.element().filter(|_| !is_model);
                    return over_map(m, *id, &mut |m, turn| {
                        let item = nils::typed(m, turn.item, element);
                        body(m, Turn { item, ..turn })
                    });
                }
                _ => return over_function(m, &inner, body),
            }
        }
        _ => Vec::new(),
    };
    visit_all(m, turns, shuffled, &mut |m, turn| {
        let item = nils::typed(m, turn.item, element.filter(|_| !is_model));
        body(m, Turn { item, ..turn })
    })
}

fn over_map(m: &mut Machine, id: ObjectId, body: Body) -> Flow {
    let object = &m.heap[id];
    let entries = object.map().cloned().unwrap_or_default();
    let turn_for = |(hashed, (key, item)): (&Key, &(Value, Value))| {
        let turn = turn(key.clone(), item.clone());
        let repeats = turn.repeats && key.doubt().is_some();
        Turn { repeats, entry: Some((id, hashed.clone())), ..turn }
    };
    let more = object.open.as_ref().zip(object.unlisted()).map(|(cause, it)| any_turns(cause, it));
    visit_all(m, entries.iter().map(turn_for).chain(more).collect(), entries.len() > 1, body)?;

    // An entry that the loop adds may get a turn too.
    let mut now = m.heap[id].map().into_iter().flatten();
    if now.any(|(hashed, _)| !entries.contains_key(hashed)) {
        let cause = shuffled_cause(m);
        let item = m.read_anywhere(id, None, &cause);
        visit(m, &any_turns(&cause, item), body)?;
    }
    Ok(Value::Undefined)
}

/// What a slice holds by the time that a loop over its `count` items reaches one.
fn item_now(m: &Machine, id: ObjectId, index: &Value, count: usize) -> Option<Value> {
    // Merging branches may have moved the items.
    let items = m.heap[id].list().filter(|items| items.len() == count)?;
    Some(items.get(position(index)?)?.inner().another())
}

fn over_channel(m: &mut Machine, id: ObjectId, body: Body) -> Flow {
    let (items, shuffled) = goroutines::drain(m, id);
    let received = |item: Value| Turn { key: item.inner().clone(), ..turn(Value::Null, item) };
    visit_all(m, items.into_iter().map(received).collect(), shuffled, body)?;
    if marked(m, &id.into(), CLOSED).is(&true.into()) {
        return Ok(Value::Undefined);
    }
    let pair = goroutines::receive(m, id.into())?;
    let more = values::spread(m, pair, 2).remove(1);
    let turns = more.doubt().map(|cause| any_turns(cause, more.clone()));
    visit_all(m, turns.into_iter().collect(), false, body)
}

fn over_function(m: &mut Machine, iterator: &Value, body: Body) -> Flow {
    // The iterator hands its items over as through a channel.
    let channel = m.runtime.program.types.intern(Shape::Channel(ANY));
    let pairs = values::allocate(m, channel, Kind::List(Vec::new()));
    let collector = m.allocate(None, Kind::Special(Special::Collector(pairs)));
    let (end, ahead) = m.run_ahead(&mut |m| call::with(m, iterator, [collector.into()]))?;
    let mut entries = elements(m, &pairs.into());
    if let End::Unknown(rest) = &end {
        entries.push(rest.clone());
    }
    let split = |entry: Value| {
        let mut parts = values::spread(m, entry.inner().clone(), 2);
        let item = parts.remove(1);
        let item = if let Value::Maybe(maybe) = &entry { item.maybe(&maybe.guard) } else { item };
        Turn { repeats: entry.is_any_entries(), ..turn(parts.remove(0), item) }
    };
    let turns = entries.into_iter().map(split).collect();
    let mut taken = 0;
    visit_all(m, turns, is_shuffled(m, &pairs.into()), &mut |m, turn| {
        m.resume(ahead, taken);
        taken += 1;
        body(m, turn)
    })?;
    m.resume(ahead, usize::MAX);
    if let End::Threw(panic) = end { Err(Signal::Throw(panic)) } else { Ok(Value::Undefined) }
}

fn visit(m: &mut Machine, turn: &Turn, body: Body) -> Flow {
    let mut turn = turn.clone();
    if let Some((id, key)) = turn.entry.take() {
        let Some((_, item)) = m.heap[id].map().and_then(|map| map.get(&key)) else {
            return Ok(Value::Undefined);
        };
        turn.item = item.clone();
    }
    let Value::Maybe(maybe) = &turn.item else { return body(m, turn) };
    if !turn.repeats {
        return m.perhaps(&maybe.guard, &mut |m| {
            body(m, Turn { item: maybe.value.clone(), ..turn.clone() })
        });
    }
    m.repeat(&maybe.guard, &mut |m| {
        let key = if let Value::Int(_) = turn.key {
            values::unknown(&maybe.guard)
        } else {
            turn.key.another()
        };
        body(m, Turn { key, item: maybe.value.another(), ..turn.clone() })
    })
}

fn visit_all(m: &mut Machine, turns: Vec<Turn>, is_shuffled: bool, body: Body) -> Flow {
    m.reserve_items(turns.len())?;
    if !is_shuffled {
        return turns.iter().try_fold(Value::Undefined, |_, turn| visit(m, turn, body));
    }
    let cause = shuffled_cause(m);
    m.in_any_order(turns.len(), &cause, &mut |m, at| visit(m, &turns[at], body))
}
