//! Iterators and generators. Both are worked out in full when first used, and then handed out item
//! by item.

use super::objects::*;
use super::{Table, calls, deeper, errors, unknowns};
use crate::M;
use crate::builtins::{dicts, lists};
use crate::engine::walk::{self, Visit};
use crate::engine::{Arguments, Flags, Flow, Kind, ObjectId, Signal, Type, Value, cause};
use crate::runtime::Python;

/// An endless generator is left after so many items, and the rest are unknown.
const MOST_YIELDS: usize = 20_000;
/// The field that holds the error an iterator ends with.
const FAILURE: &str = "\0failure";

pub fn items(m: &mut M, iterable: &Value) -> Flow<Vec<Value>> {
    if is_core(class_of(m, iterable)) {
        return stored_items(m, iterable);
    }
    let iterator = iterator(m, iterable.clone())?;
    let (items, failure) = items_until_failure(m, &iterator)?;
    failure.map_or(Ok(items), Err)
}

/// What an iterator has left, and the error that it then raises. A reader that stops early never
/// meets the error.
fn items_until_failure(m: &mut M, iterator: &Value) -> Flow<(Vec<Value>, Option<Signal>)> {
    let id = match iterator {
        Value::Object(id) if matches!(class_of(m, iterator), ITERATOR | GENERATOR) => *id,
        _ if iterator.doubt().is_some() || is_core(class_of(m, iterator)) => {
            return Ok((m.items(iterator)?, None));
        }
        _ => return Ok((step_through(m, iterator)?, None)),
    };
    start(m, id)?;
    let mut items = m.heap.edit(id).list_mut().map(std::mem::take).unwrap_or_default();
    items.reverse();
    Ok((items, take_failure(m, id)))
}

/// A `for` loop. An iterator that other code may hold gives up its items one by one.
pub fn each(m: &mut M, iterable: &Value, is_shared: bool, visit: Visit<Python>) -> Flow {
    match (class_of(m, iterable), iterable) {
        (LIST, Value::Object(list)) => walk::list(m, *list, visit)?,
        (ITERATOR | GENERATOR, &Value::Object(id)) if is_shared => {
            start(m, id)?;
            while let Some(item) = m.heap.edit(id).list_mut().and_then(Vec::pop) {
                walk::entry(m, item, visit)?;
            }
            take_failure(m, id).map_or(Ok(()), Err)?;
        }
        _ => m.for_each(iterable, visit)?,
    }
    Ok(Value::Null)
}

/// Whether some item passes a test. An iterator keeps the items after the first that does.
pub fn has_item(m: &mut M, iterable: Value, test: &mut dyn FnMut(&mut M, Value) -> Flow) -> Flow {
    let source = if is_core(class_of(m, &iterable)) { iterable } else { iterator(m, iterable)? };
    let (items, failure) = items_until_failure(m, &source)?;
    let mut items = items.into_iter();
    let mut answer = Value::Bool(false);
    while let Some(item) = items.next() {
        let passes = test(m, certain(item.clone()))?;
        match (m.decide(&passes)?, &item) {
            (Ok(false), _) => {}
            (Ok(true), Value::Maybe(maybe)) => answer = unknowns::of(&maybe.guard, Type::Bool),
            (Ok(true), _) => {
                if let (ITERATOR | GENERATOR, Some(id)) = (class_of(m, &source), source.as_object())
                {
                    m.heap.edit(id).kind = Kind::List(items.rev().collect());
                }
                return Ok(true.into());
            }
            (Err(unknown), _) => answer = unknown.derive(Type::Bool),
        }
    }
    failure.map_or(Ok(answer), Err)
}

/// Visits the keys and values of `mapping.items()`.
pub fn each_entry(
    m: &mut M,
    mapping: Value,
    visit: &mut dyn FnMut(&mut M, [Value; 2]) -> Flow,
) -> Flow {
    let Some(dict) = mapping.as_object().filter(|_| class_of(m, &mapping) == DICT) else {
        let pairs = calls::call_method(
            m,
            &m.runtime.project.names.intern("items"),
            Arguments::new(mapping, []),
        )?;
        m.for_each(&pairs, &mut |m, pair| {
            let mut parts = unpack(m, &pair, 2, None)?;
            visit(m, [0, 1].map(|at| std::mem::take(&mut parts[at])))
        })?;
        return Ok(Value::Null);
    };
    let entries = dicts::entries(m, dict);
    m.spend(entries.len())?;
    for (key, value) in entries {
        match value {
            Value::Maybe(maybe) => {
                m.perhaps(&maybe.guard, &mut |m| visit(m, [key.clone(), maybe.value.clone()]))?
            }
            value => visit(m, [key, value])?,
        };
    }
    Ok(Value::Null)
}

fn step_through(m: &mut M, iterator: &Value) -> Flow<Vec<Value>> {
    let mut items = Vec::new();
    while items.len() < MOST_YIELDS {
        match step(m, iterator)? {
            Some(Value::Unknown(item)) => {
                return Ok(items.into_iter().chain([Value::any_entries(&item.cause)]).collect());
            }
            Some(item) => items.push(item),
            None => return Ok(items),
        }
    }
    items.push(Value::any_entries(&m.cause(cause::LIMIT, "an iterator gives too many items")));
    Ok(items)
}

fn step(m: &mut M, iterator: &Value) -> Flow<Option<Value>> {
    let result = match calls::special(m, iterator, "__next__", []) {
        Ok(None) => calls::special(m, iterator, "__anext__", [])
            .and_then(|it| it.map(|it| calls::await_value(m, it)).transpose()),
        result => result,
    };
    match result {
        Err(Signal::Throw(end))
            if ["StopIteration", "StopAsyncIteration"]
                .iter()
                .any(|it| errors::is_a(m, &end, it)) =>
        {
            Ok(None)
        }
        Ok(None) => Err(errors::fail(m, "TypeError", "the object is not an iterator")),
        result => result,
    }
}

fn stored_items(m: &mut M, iterable: &Value) -> Flow<Vec<Value>> {
    if let Some(items) = sequence(m, iterable) {
        return Ok(items.clone());
    }
    if let Some(map) = as_map(m, iterable) {
        return Ok(dicts::keys(m, map));
    }
    match (unboxed(m, iterable.clone()), special(m, iterable).cloned()) {
        (Value::Str(text), _) => {
            m.reserve_items(text.len())?;
            Ok(text.chars().map(|letter| letter.to_string().into()).collect())
        }
        (_, Some(Special::Bytes(bytes))) => {
            m.reserve_items(bytes.len())?;
            Ok(bytes.chars().map(|byte| Value::Int(byte as i64)).collect())
        }
        (Value::Unknown(unknown), _) => Ok(vec![Value::any_entries(&unknown.cause)]),
        _ => Err(not_iterable(m, iterable)),
    }
}

fn not_iterable(m: &mut M, value: &Value) -> Signal {
    let class = class_name(m, value);
    errors::fail(m, "TypeError", format!("'{class}' object is not iterable"))
}

/// `iter`.
pub fn iterator(m: &mut M, iterable: Value) -> Flow {
    let iterable = unknowns::used(iterable);
    if iterable.doubt().is_some() || matches!(class_of(m, &iterable), ITERATOR | GENERATOR) {
        return Ok(iterable);
    }
    for name in ["__iter__", "__aiter__"] {
        if let Some(iterator) = calls::special(m, &iterable, name, [])? {
            return Ok(iterator);
        }
    }
    let class = class_of(m, &iterable);
    if super::attributes::lookup_named(m, class, "__getitem__").is_some() {
        let by_index = super::imports::helper(m, "_language", "items_by_index")?;
        return calls::apply(m, by_index, [iterable]);
    }
    if class_info(m, class).is_some_and(|info| info.model.is_some()) {
        return Ok(super::unmodelled(m, "iterating over this object"));
    }
    Err(not_iterable(m, &iterable))
}

/// An iterator keeps the items that are left, the next one last.
pub fn new_iterator(m: &mut M, mut items: Vec<Value>, source: &Value) -> Value {
    items.reverse();
    lists::ordered_like(m, ITERATOR, items, source)
}

/// Turns a list into the generator that gave its items and then ended so.
pub fn replay(m: &mut M, list: Value, ending: Flow) -> Flow {
    let failure = match ending {
        Ok(_) => None,
        Err(Signal::Throw(error)) => Some(error),
        Err(signal) => return Err(signal),
    };
    if let Some(id) = list.as_object() {
        let generator = m.heap.edit(id);
        generator.parent = Some(GENERATOR);
        generator.list_mut().into_iter().for_each(|items| items.reverse());
        failure
            .into_iter()
            .for_each(|error| generator.properties.define(&FAILURE.into(), error, Flags::HIDDEN));
    }
    Ok(list)
}

fn take_failure(m: &mut M, id: ObjectId) -> Option<Signal> {
    m.heap[id].properties.named(FAILURE)?;
    m.heap.edit(id).properties.remove(&FAILURE.into()).map(|error| Signal::Throw(certain(error)))
}

/// Runs a generator that has not started, with `sink` to yield to.
fn run(m: &mut M, id: ObjectId, sink: Value) -> Option<Flow> {
    let Some(Special::Pending(closure, frame)) = special(m, &id.into()).cloned() else {
        return None;
    };
    m.heap.edit(id).kind = Kind::List(Vec::new());
    m.heap.store(&frame, closure.function.signature.shape().names.len() as u32, sink);
    Some(deeper(m, |m| m.invoke(&closure.function, &frame)))
}

fn start(m: &mut M, id: ObjectId) -> Flow<()> {
    let ending = match run(m, id, id.into()) {
        None => return Ok(()),
        Some(Err(Signal::Suspend(_) | Signal::Stuck)) => {
            let rest = Value::any_entries(&m.cause(cause::LIMIT, "a generator does not end"));
            lists::append(m, id.into(), rest)
        }
        Some(ending) => ending,
    };
    replay(m, id.into(), ending).map(drop)
}

/// Runs a context manager's generator as far as its first `yield`.
pub fn first_yield(m: &mut M, arguments: Arguments) -> Flow {
    let generator = arguments.get(0);
    match generator.as_object().and_then(|id| run(m, id, Value::Null)) {
        Some(Err(Signal::Suspend(value))) => Ok(value),
        Some(Ok(_)) => Err(errors::fail(m, "RuntimeError", "generator didn't yield")),
        Some(failure) => failure,
        None => next(m, generator, None),
    }
}

/// `yield`.
pub fn give(m: &mut M, sink: Value, value: Value) -> Flow {
    match sink.as_object().and_then(|id| m.heap[id].list()) {
        Some(items) if items.len() < MOST_YIELDS => lists::append(m, sink, value),
        _ => Err(Signal::Suspend(value.present())),
    }
}

/// `yield from`.
pub fn give_all(m: &mut M, sink: Value, iterable: Value) -> Flow {
    for item in m.items(&iterable)? {
        give(m, sink.clone(), item)?;
    }
    Ok(Value::Null)
}

pub fn next(m: &mut M, iterator: Value, default: Option<Value>) -> Flow {
    let item = match unknowns::used(iterator) {
        Value::Unknown(unknown) => Some(unknown.derive(Type::Any)),
        Value::Object(id) if matches!(m.heap[id].parent, Some(ITERATOR | GENERATOR)) => {
            start(m, id)?;
            let order = m.heap[id].open.clone();
            match (m.heap.edit(id).list_mut().and_then(Vec::pop), order) {
                (Some(Value::Maybe(maybe)), _) => Some(Value::any_entries(&maybe.guard).present()),
                (Some(_), Some(order)) => Some(unknowns::of(&order, Type::Any)),
                (None, _) => take_failure(m, id).map_or(Ok(None), Err)?,
                (item, None) => item,
            }
        }
        iterator => step(m, &iterator)?,
    };
    item.or(default).ok_or_else(|| errors::fail(m, "StopIteration", Value::Null))
}

/// The values for so many targets of an assignment, one of which may be starred.
pub fn unpack(m: &mut M, value: &Value, count: usize, star: Option<usize>) -> Flow<Vec<Value>> {
    let mut items = m.items(&unknowns::used(value.clone()))?;
    if let Some(order) = lists::order_doubt(m, value).filter(|_| items.len() > 1) {
        items = vec![Value::any_entries(&order)];
    }
    if let Some(gap) = lists::gap(&items).cloned() {
        let known = items
            .iter()
            .take(star.unwrap_or(count))
            .take_while(|item| !matches!(item, Value::Maybe(_)))
            .count();
        let rest = items.split_off(known);
        items.resize_with(count, || unknowns::of(&gap, Type::Any));
        if star == Some(known) && known + 1 == count {
            items[known] = new_sequence(m, LIST, rest);
        }
        return Ok(items);
    }
    match star {
        None if items.len() == count => {}
        Some(star) if items.len() + 1 >= count => {
            let middle = items.drain(star..star + items.len() + 1 - count).collect();
            items.insert(star, new_sequence(m, LIST, middle));
        }
        _ => {
            return Err(errors::fail(
                m,
                "ValueError",
                format!("cannot unpack {} values into {count}", items.len()),
            ));
        }
    }
    Ok(items)
}

pub fn enumerate(m: &mut M, arguments: Arguments) -> Flow {
    let source = calls::option(&arguments, 0, "iterable");
    let first = calls::option(&arguments, 1, "start");
    let mut doubt = lists::order_doubt(m, &source).or_else(|| first.doubt().cloned());
    let mut pairs = Vec::new();
    for (at, item) in m.items(&source)?.into_iter().enumerate() {
        let position =
            crate::builtins::numbers::integer(&first).unwrap_or(0).saturating_add(at as i64);
        let position =
            doubt.as_ref().map_or(Value::Int(position), |cause| unknowns::of(cause, Type::Number));
        let pair = new_sequence(m, TUPLE, vec![position, certain(item.clone())]);
        pairs.push(match item {
            Value::Maybe(maybe) => pair.maybe(doubt.insert(maybe.guard.clone())),
            _ => pair,
        });
    }
    Ok(new_iterator(m, pairs, &Value::Null))
}

pub fn zip(m: &mut M, arguments: Arguments) -> Flow {
    let sources: Vec<Value> = arguments.positional.iter().map(|it| it.clone().present()).collect();
    let unordered = sources
        .iter()
        .find(|source| lists::order_doubt(m, source).is_some())
        .unwrap_or(&Value::Null);
    if let (SET | FROZENSET, Some(order)) =
        (class_of(m, unordered), lists::order_doubt(m, unordered))
    {
        return Ok(new_iterator(m, vec![Value::any_entries(&order)], &Value::Null));
    }
    let mut columns = sources.iter().map(|source| m.items(source)).collect::<Flow<Vec<_>>>()?;
    m.spend(sources.len() * sources.len() / 16)?;
    // An iterator that is given several times deals out its items in turn.
    for (first, source) in
        sources.iter().enumerate().filter(|(_, it)| matches!(class_of(m, it), ITERATOR | GENERATOR))
    {
        let turns: Vec<usize> = (0..sources.len()).filter(|at| sources[*at].is(source)).collect();
        if turns.len() > 1 && turns[0] == first {
            for (item, column) in
                std::mem::take(&mut columns[first]).into_iter().zip(turns.iter().cycle())
            {
                columns[*column].push(item);
            }
        }
    }
    let is_uneven = columns.iter().any(|column| column.len() != columns[0].len())
        && columns.iter().all(|column| lists::gap(column).is_none());
    if is_uneven && calls::option(&arguments, usize::MAX, "strict").is(&true.into()) {
        return Err(errors::fail(m, "ValueError", "the arguments of zip() differ in length"));
    }
    let mut rows = Vec::new();
    for at in 0..columns.iter().map(Vec::len).min().unwrap_or(0) {
        let row: Vec<Value> = columns.iter().map(|column| column[at].clone()).collect();
        if let Some(gap) = lists::gap(&row) {
            rows.push(Value::any_entries(gap));
            break;
        }
        rows.push(new_sequence(m, TUPLE, row));
    }
    Ok(new_iterator(m, rows, unordered))
}

pub const ITERABLE: Table = &[("__iter__", |m, a| {
    let items = stored_items(m, &a.this)?;
    m.spend(items.len())?;
    Ok(new_iterator(m, items, &a.this))
})];

pub const ITERATOR_METHODS: Table = &[
    ("__iter__", |_, a| Ok(a.this)),
    ("__aiter__", |_, a| Ok(a.this)),
    ("__next__", |m, a| next(m, a.this, None)),
    ("__anext__", |m, a| next(m, a.this, None)),
];
