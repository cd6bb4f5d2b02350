//! Loops, and the iterator protocol.

use super::objects::*;
use super::{Python, Table, calls, cursors, errors, generators, imports, tasks, unknowns};
use crate::M;
use crate::builtins::{dicts, lists};
use crate::engine::walk::{self, Visit};
use crate::engine::{Arguments, Flow, ObjectId, Side, Signal, Type, Value, cause, limits};

/// So many turns that might each have been the last are followed one by one.
const MOST_DOUBTFUL_TURNS: usize = 64;

pub fn items(m: &mut M, iterable: &Value) -> Flow<Vec<Value>> {
    if is_core(class_of(m, iterable)) {
        return stored_items(m, iterable);
    }
    let iterator = iterator(m, iterable.clone())?;
    let list = new_sequence(m, LIST, Vec::new());
    match iterator {
        Value::Object(id) if class_of(m, &iterator) == GENERATOR => {
            generators::drain(m, id, list.clone())?
        }
        _ => each(m, &iterator, &mut |m, item| lists::append(m, list.clone(), item))?,
    };
    Ok(sequence(m, &list).cloned().unwrap_or_default())
}

/// A `for` loop of the package's. The order of a set changes from run to run.
pub fn each_as_ordered(m: &mut M, iterable: &Value, visit: Visit<Python>) -> Flow {
    let Some(doubt) = lists::order_doubt(m, iterable) else { return each(m, iterable, visit) };
    let items = m.items(iterable)?;
    m.in_any_order(items.len(), &doubt, &mut |m, at| m.visit_entry(items[at].clone(), visit))?;
    Ok(Value::Null)
}

/// A `for` loop.
pub fn each(m: &mut M, iterable: &Value, visit: Visit<Python>) -> Flow {
    let class = class_of(m, iterable);
    match iterable {
        Value::Unknown(unknown)
            if iterable.objects().any(|id| !is_core(class_of(m, &id.into()))) =>
        {
            let options = unknowns::alternatives(iterable);
            m.for_one_of(&options, &unknown.cause, &mut |m, option| each(m, &option, visit))?;
        }
        Value::Unknown(unknown) => {
            unknowns::may_fail(m, unknown);
            m.for_each(iterable, visit)?;
        }
        &Value::Object(id) if class == LIST => walk::list(m, id, visit)?,
        &Value::Object(id) if class == ITERATOR => cursors::each(m, id, visit)?,
        &Value::Object(id) if class == GENERATOR => {
            until_end(m, &mut |m| generators::advance(m, id, visit))?;
        }
        _ if let Some(map) = dicts::walked(m, iterable).filter(|_| is_core(class)) => {
            let size = dicts::size(m, map);
            walk::current_items(m, iterable, &map.into(), None, &mut |m, item| {
                visit(m, item).and_then(|_| check_size(m, map, size))
            })?;
        }
        _ if is_core(class) => m.for_each(iterable, visit)?,
        _ => {
            let iterator = iterator(m, iterable.clone())?;
            return each_of_iterator(m, &iterator, visit);
        }
    }
    Ok(Value::Null)
}

/// A loop in a library's model. Whatever it makes of an unknown entry ends as a gap, so one turn
/// stands for any number.
pub fn each_once(m: &mut M, iterable: &Value, visit: Visit<Python>) -> Flow {
    let is_stored = iterable.doubt().is_some() || is_core(class_of(m, iterable));
    if !is_stored || sequence(m, iterable).is_some_and(|items| lists::gap(items).is_none()) {
        return each(m, iterable, visit);
    }
    for entry in m.items(iterable)? {
        match entry {
            Value::Maybe(maybe) => {
                m.perhaps(&maybe.guard, &mut |m| visit(m, maybe.value.clone()))?
            }
            item => visit(m, item)?,
        };
    }
    Ok(Value::Null)
}

pub type Each = fn(&mut M, &Value, Visit<Python>) -> Flow;

/// A loop over what `iter` gave.
pub fn each_of_iterator(m: &mut M, iterator: &Value, visit: Visit<Python>) -> Flow {
    if iterator.doubt().is_some() || matches!(class_of(m, iterator), ITERATOR | GENERATOR) {
        return each(m, iterator, visit);
    }
    until_end(m, &mut |m| {
        let item = next_or_end(m, iterator.clone())?;
        on_step(m, &item, &mut |_| Ok(Value::Null), visit)?;
        Ok(item)
    })
}

fn check_size(m: &mut M, map: ObjectId, size: usize) -> Flow {
    if dicts::size(m, map) != size && !m.runtime.is_in_model {
        let error = errors::new(m, "RuntimeError", "it changed size during iteration");
        match dicts::length(m, map).doubt() {
            Some(cause) => m.may_throw(error, cause),
            None => return Err(m.throw(error)),
        }
    }
    Ok(Value::Null)
}

/// Repeats a turn until it gives [`END`].
fn until_end(m: &mut M, turn: Side<Python>) -> Flow {
    let open_paths = m.open_paths();
    for _ in 0..limits::YIELDS * 10 {
        let result = turn(m)?;
        if result.objects().any(|id| id == END) {
            return result.doubt().map_or(Ok(Value::Null), |cause| m.repeat(cause, turn));
        }
        if m.open_paths() > open_paths + MOST_DOUBTFUL_TURNS {
            break;
        }
    }
    let cause = m.cause(cause::LIMIT, "an iterator gives too many items");
    m.repeat(&cause, turn)
}

/// What else than [`END`] the result of a step may be.
pub fn without_end(m: &mut M, result: &Value) -> Option<Value> {
    match result {
        Value::Object(END) => None,
        Value::Unknown(unknown) if result.objects().any(|id| id == END) => {
            let others =
                unknowns::alternatives(result).into_iter().filter(|it| !it.is(&END.into()));
            Some(m.any_of(others, &unknown.cause))
        }
        _ => Some(result.clone()),
    }
}

/// Goes on with the item that a step gave, or with `ended`.
pub fn on_step(m: &mut M, result: &Value, ended: Side<Python>, visit: Visit<Python>) -> Flow {
    match (without_end(m, result), result.doubt()) {
        (None, _) => ended(m),
        (Some(item), Some(cause)) if !item.is(result) => {
            m.fork(cause, ended, &mut |m| visit(m, item.clone()))
        }
        (Some(item), _) => visit(m, item),
    }
}

/// The item that a step gave, or else the result of `ended`.
pub fn unless_ended(m: &mut M, result: &Value, ended: Side<Python>) -> Flow {
    on_step(m, result, ended, &mut |_, item| Ok(item))
}

/// Throws the error with which an iterator ends.
pub fn stop(m: &mut M, iterator: &Value, class: &str) -> Signal {
    let result = Some(generators::result(m, iterator)).filter(|it| !it.is_nullish());
    let error = errors::with_arguments(m, class, result.into_iter().collect());
    m.throw(error)
}

fn next_or_end(m: &mut M, iterator: Value) -> Flow {
    split!(m, iterator => next_or_end(m, iterator));
    match unknowns::used(m, iterator) {
        Value::Unknown(unknown) => {
            unknowns::may_fail(m, &unknown);
            Ok(m.any_of([unknown.part("()").into(), END.into()], &unknown.cause))
        }
        Value::Object(id) if m.heap[id].parent == Some(ITERATOR) => cursors::next(m, id),
        Value::Object(id) if m.heap[id].parent == Some(GENERATOR) => generators::next(m, id),
        iterator => {
            let is_plain =
                super::attributes::lookup_named(m, class_of(m, &iterator), "__next__").is_some();
            let [name, end] = if is_plain {
                ["__next__", "StopIteration"]
            } else {
                ["__anext__", "StopAsyncIteration"]
            };
            let mut step = |m: &mut M| match calls::special(m, &iterator, name, [])? {
                Some(item) if is_plain => Ok(item),
                Some(item) => tasks::await_value(m, item),
                None => Err(errors::fail(m, "TypeError", "the object is not an iterator")),
            };
            errors::replacing(m, end, &mut step, END.into())
        }
    }
}

pub fn next(m: &mut M, iterator: Value, default: Option<Value>) -> Flow {
    let class = class_of(m, &iterator);
    if default.is_none()
        && class > EXCEPTION
        && let Some(item) = calls::special(m, &iterator, "__next__", [])?
    {
        return Ok(item);
    }
    let item = next_or_end(m, iterator.clone())?;
    unless_ended(m, &item, &mut |m| {
        default.clone().ok_or_else(|| stop(m, &iterator, "StopIteration"))
    })
}

/// Visits the keys and values of `mapping.items()`.
pub fn each_entry(
    m: &mut M,
    mapping: Value,
    each: Each,
    visit: &mut dyn FnMut(&mut M, [Value; 2]) -> Flow,
) -> Flow {
    let is_plain = |id: &ObjectId| {
        class_of(m, &mapping) == DICT
            && m.heap[*id].map().is_some()
            && m.heap[*id].open.is_none()
            && lists::order_doubt(m, &mapping).is_none()
    };
    let Some(dict) = mapping.as_object().filter(is_plain) else {
        let pairs =
            m.call_method(&m.runtime.project.names.intern("items"), Arguments::new(mapping, []))?;
        return each(m, &pairs, &mut |m, pair| {
            let mut parts = unpack(m, &pair, 2, None)?;
            visit(m, [0, 1].map(|at| std::mem::take(&mut parts[at])))
        });
    };
    let size = dicts::size(m, dict);
    for at in 0..size {
        let entry = m.heap[dict].map().and_then(|map| map.get_index(at));
        let Some((_, (key, value))) = entry.map(|(key, entry)| (key, entry.clone())) else { break };
        m.spend(1)?;
        match value {
            Value::Maybe(maybe) => {
                m.perhaps(&maybe.guard, &mut |m| visit(m, [key.clone(), maybe.value.clone()]))?
            }
            value => visit(m, [key, value])?,
        };
        check_size(m, dict, size)?;
    }
    Ok(Value::Null)
}

/// `any`, or with `wanted` false the opposite of `all`.
pub fn has_truth(m: &mut M, iterable: Value, wanted: bool) -> Flow {
    if !is_core(class_of(m, &iterable)) {
        let search = imports::helper(m, "_iterators", "has_truth")?;
        return calls::apply(m, search, [iterable, wanted.into()]);
    }
    let mut answer = Value::Bool(false);
    for item in m.items(&iterable)? {
        match (m.decide(item.inner())?, &item) {
            (Ok(truth), _) if truth != wanted => {}
            (Ok(_), Value::Maybe(maybe)) => answer = unknowns::of(&maybe.guard, Type::Bool),
            (Ok(_), _) => return Ok(true.into()),
            (Err(unknown), _) => answer = unknown.derive(Type::Bool),
        }
    }
    Ok(answer)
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
        (_, Some(Special::View(dict, part))) => Ok(dicts::viewed(m, dict, part)),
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
    if iterable.doubt().is_some() && iterable.objects().all(|id| is_core(class_of(m, &id.into()))) {
        let items = m.items(&iterable)?;
        return Ok(cursors::of_items(m, items, &Value::Null));
    }
    split!(m, iterable => iterator(m, iterable));
    let iterable = unknowns::used(m, iterable);
    let class = class_of(m, &iterable);
    if matches!(class, ITERATOR | GENERATOR) {
        return Ok(iterable);
    }
    for name in ["__iter__", "__aiter__"] {
        if let Some(iterator) = calls::special(m, &iterable, name, [])? {
            return Ok(iterator);
        }
    }
    if super::attributes::lookup_named(m, class, "__getitem__").is_some() {
        let by_index = imports::helper(m, "_iterators", "items_by_index")?;
        return calls::apply(m, by_index, [iterable]);
    }
    if class_info(m, class).is_some_and(|info| info.model.is_some()) {
        return Ok(super::unchecked(m, "iterating over this object"));
    }
    Err(not_iterable(m, &iterable))
}

/// The values for so many targets of an assignment, one of which may be starred.
pub fn unpack(m: &mut M, value: &Value, count: usize, star: Option<usize>) -> Flow<Vec<Value>> {
    let value = &unknowns::used(m, value.clone());
    let mut items = m.items(value)?;
    if let Some(order) = lists::order_doubt(m, value).filter(|_| items.len() > 1) {
        items = items.into_iter().map(|item| item.maybe(&order)).collect();
    }
    if let Some(gap) = lists::gap(&items).cloned() {
        unknowns::may_fail_for(m, &gap);
        let certain = items.iter().take(star.unwrap_or(count));
        let known = certain.take_while(|item| !matches!(item, Value::Maybe(_))).count();
        let rest = items.split_off(known);
        let any = m.any_of(rest.clone(), &gap);
        items.resize_with(count, || any.another());
        if let Some(star) = star {
            let is_exact = star == known && known + 1 == count;
            let rest = rest.into_iter().map(|item| if is_exact { item } else { item.maybe(&gap) });
            items[star] = new_sequence(m, LIST, rest.collect());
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
            let problem = format!("cannot unpack {} values into {count}", items.len());
            return Err(errors::fail(m, "ValueError", problem));
        }
    }
    Ok(items)
}

pub fn enumerate(m: &mut M, arguments: Arguments) -> Flow {
    let source = calls::option(&arguments, 0, "iterable");
    let first = Some(calls::option(&arguments, 1, "start")).filter(|it| !it.is_nullish());
    let first = first.unwrap_or(Value::Int(0));
    if !is_core(class_of(m, &source)) {
        let numbered = imports::helper(m, "_iterators", "numbered")?;
        let source = iterator(m, source)?;
        let order = lists::order_doubt(m, &source);
        let first = order.map_or(first, |cause| unknowns::of(&cause, Type::Number));
        return calls::apply(m, numbered, [source, first]);
    }
    let cursor = iterator(m, source)?;
    cursor.objects().for_each(|id| cursors::count_from(m, id, first.clone()));
    Ok(cursor)
}

pub fn zip(m: &mut M, arguments: Arguments) -> Flow {
    let sources: Vec<Value> = arguments.positional.iter().map(|it| it.clone().present()).collect();
    let unordered = sources.iter().find(|source| lists::order_doubt(m, source).is_some());
    // The models change no list while they read it.
    let is_fixed = |source: &Value| match class_of(m, source) {
        LIST => m.runtime.is_in_model,
        class => is_core(class) || source.doubt().is_some(),
    };
    let is_strict = calls::option(&arguments, usize::MAX, "strict");
    if unordered.is_none() && !sources.iter().all(is_fixed) {
        let zipped = imports::helper(m, "_iterators", "zipped")?;
        let iterators = sources.into_iter().map(|it| iterator(m, it)).collect::<Flow<_>>()?;
        let iterators = new_sequence(m, TUPLE, iterators);
        return calls::apply(m, zipped, [iterators, is_strict.is(&true.into()).into()]);
    }
    let order = unordered.and_then(|source| lists::order_doubt(m, source));
    let columns = sources.iter().map(|source| m.items(source)).collect::<Flow<Vec<_>>>()?;
    let gap = order.clone().or_else(|| columns.iter().find_map(|it| lists::gap(it)).cloned());
    let is_uneven = gap.is_none() && columns.iter().any(|column| column.len() != columns[0].len());
    if is_uneven && is_strict.is(&true.into()) {
        return Err(errors::fail(m, "ValueError", "the arguments of zip() differ in length"));
    }
    let mut rows = Vec::new();
    for at in 0..columns.iter().map(Vec::len).min().unwrap_or(0) {
        let row: Vec<Value> = columns.iter().map(|column| column[at].clone()).collect();
        if let Some(gap) = order.as_ref().or(lists::gap(&row)) {
            let any = columns.iter().map(|column| m.any_of(column[at..].to_vec(), gap)).collect();
            let any = [new_sequence(m, TUPLE, any), unknowns::of(gap, Type::Any)];
            rows.push(m.any_of(any, gap).maybe(gap));
            break;
        }
        rows.push(new_sequence(m, TUPLE, row));
    }
    Ok(cursors::of_items(m, rows, &Value::Null))
}

pub const ITERABLE: Table = &[("__iter__", |m, a| {
    if sequence(m, &a.this).is_some() {
        return Ok(cursors::over(m, a.this));
    }
    let items = stored_items(m, &a.this)?;
    m.spend(items.len())?;
    Ok(cursors::of_items(m, items, &a.this))
})];

pub const ITERATOR_METHODS: Table =
    &[("__iter__", |_, a| Ok(a.this)), ("__next__", |m, a| next(m, a.this, None))];
