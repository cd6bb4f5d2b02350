//! Lists, tuples and ranges. A list's `open` field says why the order of its items is not known.

use std::cmp::Ordering;
use std::rc::Rc;

use super::{dicts, numbers};
use crate::M;
use crate::engine::{Arguments, Cause, Flow, ObjectId, Type, Unknown, Value, cause};
use crate::runtime::compare::Order;
use crate::runtime::objects::*;
use crate::runtime::{Table, calls, compare, errors, subscripts, unknowns};

/// A longer range is not worth spelling out.
const RANGE_ITEMS: i128 = 200_000;
/// The field that says why the order of a dictionary or an iterator is not known.
const ORDER: &str = "\0order";

/// Why one of the entries may be absent.
pub fn gap(items: &[Value]) -> Option<&Rc<Cause>> {
    items
        .iter()
        .find_map(|item| if let Value::Maybe(maybe) = item { Some(&maybe.guard) } else { None })
}

/// Why it is not known in what order the items come. A set's order changes from run to run.
pub fn order_doubt(m: &M, iterable: &Value) -> Option<Rc<Cause>> {
    let object = &m.heap[dicts::walked(m, iterable).or(iterable.as_object())?];
    match object.map() {
        Some(set)
            if set.len() > 1
                && !is_instance(m, iterable, DICT)
                && class_of(m, iterable) != DICT_VIEW =>
        {
            Some(m.cause(cause::MACHINE_STATE, "depends on the order of a set"))
        }
        None if object.list().is_some() => object.open.clone(),
        _ => object.properties.named(ORDER)?.doubt().cloned(),
    }
}

/// Notes that a sequence or dictionary is in no known order if `source` is in none.
pub fn inherit_order(m: &mut M, target: &Value, source: &Value) {
    if let Some((id, doubt)) = target.as_object().zip(order_doubt(m, source)) {
        note_unordered(m, id, doubt);
    }
}

pub fn note_unordered(m: &mut M, id: ObjectId, doubt: Rc<Cause>) {
    if m.heap[id].list().is_some() {
        m.heap.edit(id).open = Some(doubt);
    } else if m.heap[id].map().is_none() || is_instance(m, &id.into(), DICT) {
        hide(m, id, ORDER, unknowns::of(&doubt, Type::Any));
    }
}

/// A sequence whose order is as well known as that of `source`.
pub fn ordered_like(m: &mut M, class: ObjectId, items: Vec<Value>, source: &Value) -> Value {
    let list = new_sequence(m, class, items);
    inherit_order(m, &list, source);
    list
}

/// In an unknown order, any item may come at any turn.
pub fn blurred_if_unordered(m: &mut M, source: Value) -> Flow {
    let Some(doubt) = order_doubt(m, &source) else { return Ok(source) };
    let items = m.items(&source)?.into_iter().chain([unknowns::of(&doubt, Type::Any)]);
    let any = m.any_of(items.collect::<Vec<_>>(), &doubt);
    Ok(new_sequence(m, TUPLE, vec![any.maybe(&doubt)]))
}

/// How many entries there are, some of which may be absent.
pub fn count<'v>(entries: impl Iterator<Item = &'v Value>, mut doubt: Option<Rc<Cause>>) -> Value {
    let mut certain = 0;
    for entry in entries {
        match entry {
            Value::Maybe(maybe) => doubt = doubt.or_else(|| Some(maybe.guard.clone())),
            _ => certain += 1,
        }
    }
    match doubt {
        Some(cause) => {
            Unknown { truthy: (certain > 0).then_some(true), ..Unknown::new(cause, Type::Number) }
                .into()
        }
        None => Value::Int(certain),
    }
}

pub fn stored_length(m: &mut M, value: &Value) -> Option<Value> {
    let length = match (&unboxed(m, value.clone()), special(m, value)) {
        (Value::Str(text), _) | (_, Some(Special::Bytes(text))) => {
            Value::Int(if text.is_ascii() { text.len() } else { text.chars().count() } as i64)
        }
        (Value::Unknown(unknown), _) => {
            let truthy = unknown.truthy.filter(|_| unknown.ty == Type::Text);
            Unknown { truthy, ..Unknown::new(unknown.cause.clone(), Type::Number) }.into()
        }
        _ => match sequence(m, value) {
            Some(items) => count(items.iter(), None),
            None => dicts::length(m, dicts::walked(m, value)?),
        },
    };
    // A limit that this passes is met at the next step.
    m.spend(numbers::integer(&length).unwrap_or(0) as usize / 64).ok();
    Some(length)
}

pub fn length(m: &mut M, value: Value) -> Flow {
    crate::runtime::split!(m, value => length(m, value));
    let value = unknowns::used(m, value);
    value
        .as_unknown()
        .filter(|it| it.ty != Type::Text)
        .into_iter()
        .for_each(|it| unknowns::may_fail(m, it));
    let is_stored = is_core(class_of(m, &value)) || value.doubt().is_some();
    let length = if is_stored {
        stored_length(m, &value)
    } else {
        calls::special(m, &value, "__len__", [])?
    };
    length.ok_or_else(|| {
        errors::fail(
            m,
            "TypeError",
            format!("object of type '{}' has no len()", class_name(m, &value)),
        )
    })
}

fn edit<'m>(m: &'m mut M, list: &Value) -> Option<&'m mut Vec<Value>> {
    m.heap.edit(list.as_object()?).list_mut()
}

pub fn append(m: &mut M, list: Value, item: Value) -> Flow {
    let length = edit(m, &list).map_or(0, |items| {
        items.push(item);
        items.len()
    });
    if length > crate::engine::limits::LIST_ITEMS { m.reserve_items(length) } else { m.spend(1) }
        .map(|()| Value::Null)
}

pub fn extend(m: &mut M, list: Value, iterable: Value) -> Flow {
    for item in m.items(&iterable)? {
        append(m, list.clone(), item)?;
    }
    inherit_order(m, &list, &iterable);
    Ok(Value::Null)
}

fn copy_of(m: &mut M, arguments: &Arguments) -> Flow<(ObjectId, Vec<Value>)> {
    let items = sequence(m, &arguments.this).cloned().unwrap_or_default();
    m.spend(items.len())?;
    Ok((if is_instance(m, &arguments.this, TUPLE) { TUPLE } else { LIST }, items))
}

fn concatenate(m: &mut M, arguments: Arguments, is_mirrored: bool) -> Flow {
    let other = arguments.get(0);
    let class = if is_instance(m, &arguments.this, TUPLE) { TUPLE } else { LIST };
    if !is_instance(m, &other, class) && other.doubt().is_none() {
        return Ok(NOT_IMPLEMENTED.into());
    }
    let (class, own) = copy_of(m, &arguments)?;
    let result = ordered_like(m, class, own, &arguments.this);
    if is_mirrored {
        let before = m.items(&other)?;
        edit(m, &result)
            .into_iter()
            .for_each(|items| drop(items.splice(0..0, before.iter().cloned())));
        return Ok(result);
    }
    extend(m, result.clone(), other).map(|_| result)
}

fn repeat(m: &mut M, arguments: Arguments) -> Flow {
    let Some(times) = numbers::integer(&numbers::index(m, arguments.get(0))?) else {
        return Ok(NOT_IMPLEMENTED.into());
    };
    let (class, items) = copy_of(m, &arguments)?;
    let length = items.len().saturating_mul(usize::try_from(times).unwrap_or(0));
    m.reserve_items(length)?;
    Ok(new_sequence(m, class, items.into_iter().cycle().take(length).collect()))
}

fn sort(m: &mut M, arguments: Arguments) -> Flow {
    let key = calls::option(&arguments, usize::MAX, "key");
    let reverse = calls::option(&arguments, usize::MAX, "reverse");
    let (_, items) = copy_of(m, &arguments)?;
    let (is_reversed, mut doubt) = match m.decide(&reverse)? {
        Ok(truth) => (truth, None),
        Err(unknown) => (false, Some(unknown.cause.clone())),
    };
    let mut keys = Vec::with_capacity(items.len());
    for item in &items {
        keys.push(certain(item.clone()));
        if !key.is_nullish() {
            m.visit_entry(item.clone(), &mut |m, item| {
                let result = calls::apply(m, key.clone(), [item])?;
                keys.last_mut().into_iter().for_each(|key| *key = result.clone());
                Ok(Value::Null)
            })?;
        }
    }
    let tie_doubt = order_doubt(m, &arguments.this).filter(|_| !key.is_nullish());
    let mut compare = |m: &mut M, a: usize, b: usize| {
        let (a, b) = if is_reversed { (&keys[b], &keys[a]) } else { (&keys[a], &keys[b]) };
        let answer = compare::order(m, Order::Less, a.clone(), b.clone())?;
        let is_less = m.decide(&answer)?.map_err(|unknown| doubt = Some(unknown.cause.clone()));
        Ok(is_less.ok().map(|is_less| if is_less { Ordering::Less } else { Ordering::Greater }))
    };
    let order = m.sort(items.len(), &mut compare)?;
    // Items with equal keys stay in the order they had.
    let mut has_tie = false;
    for pair in order.iter().flat_map(|it| it.windows(2)).filter(|_| tie_doubt.is_some()) {
        has_tie |= compare(m, pair[0], pair[1])? != Some(Ordering::Less);
    }
    if order.is_none() {
        doubt.get_or_insert_with(|| m.cause(cause::ORDER, "depends on the comparisons of a sort"));
    }
    if let Some(id) = arguments.this.as_object() {
        let list = m.heap.edit(id);
        list.open = doubt.or(tie_doubt.filter(|_| has_tie));
        if let (Some(order), Some(list)) = (order, list.list_mut()) {
            *list = order.into_iter().map(|at| items[at].clone()).collect();
        }
    }
    Ok(Value::Null)
}

fn range(m: &mut M, arguments: Arguments) -> Flow {
    let bounds = (1..arguments.positional.len())
        .map(|at| numbers::index(m, arguments.get(at)).map(|it| numbers::integer(&it)));
    let bounds = bounds.collect::<Flow<Vec<_>>>()?;
    if !arguments.named.is_empty() {
        return Err(errors::fail(m, "TypeError", "range() takes no keyword arguments"));
    }
    let (start, stop, step) = match bounds[..] {
        [Some(stop)] => (0, stop, 1),
        [Some(start), Some(stop)] => (start, stop, 1),
        [Some(start), Some(stop), Some(step)] if step != 0 => (start, stop, step),
        _ => {
            let Some(cause) = arguments.doubt().cloned() else {
                let is_typed = bounds.len() == 3 && bounds.iter().all(Option::is_some);
                return Err(errors::fail(
                    m,
                    if is_typed { "ValueError" } else { "TypeError" },
                    "a range is not valid",
                ));
            };
            return Ok(new_sequence(
                m,
                RANGE,
                vec![unknowns::of(&cause, Type::Number).maybe(&cause)],
            ));
        }
    };
    let span = i128::from(stop) - i128::from(start);
    let stride = i128::from(step);
    let length = ((span + stride - stride.signum()) / stride).max(0);
    m.reserve_items(length.min(RANGE_ITEMS) as usize / 8)?;
    let numbers =
        (0..length.min(RANGE_ITEMS)).map(|at| Value::Int((i128::from(start) + at * stride) as i64));
    let rest = (length > RANGE_ITEMS)
        .then(|| Value::any_entries(&m.cause(cause::LIMIT, "a range is too long")));
    Ok(new_sequence(m, RANGE, numbers.chain(rest).collect()))
}

pub const SIZED: Table =
    &[("__len__", |m, a| Ok(stored_length(m, &a.this).unwrap_or(Value::Int(0))))];

pub const SEQUENCE_METHODS: Table = &[
    ("__add__", |m, a| concatenate(m, a, false)),
    ("__radd__", |m, a| concatenate(m, a, true)),
    ("__mul__", repeat),
    ("__rmul__", repeat),
];

pub const RANGE_METHODS: Table = &[("__new__", range)];

pub const TUPLE_METHODS: Table = &[("__new__", |m, a| {
    let items = if a.positional.len() > 1 { m.items(&a.get(1))? } else { Vec::new() };
    Ok(ordered_like(m, as_class(m, &a.get(0)).unwrap_or(TUPLE), items, &a.get(1)))
})];

pub const LIST_METHODS: Table = &[
    ("__init__", |m, a| {
        edit(m, &a.this).into_iter().for_each(Vec::clear);
        if a.positional.is_empty() { Ok(Value::Null) } else { extend(m, a.this.clone(), a.get(0)) }
    }),
    ("append", |m, a| append(m, a.this.clone(), a.get(0))),
    ("extend", |m, a| extend(m, a.this.clone(), a.get(0))),
    ("sort", sort),
    ("copy", |m, a| copy_of(m, &a).map(|(_, items)| ordered_like(m, LIST, items, &a.this))),
    ("reverse", |m, a| {
        let (_, items) = copy_of(m, &a)?;
        edit(m, &a.this).into_iter().for_each(|list| *list = items.iter().rev().cloned().collect());
        Ok(Value::Null)
    }),
    ("insert", |m, a| {
        let length = sequence(m, &a.this).map_or(0, Vec::len) as i64;
        m.spend(length as usize / 16)?;
        let at = numbers::integer(&a.get(0))
            .map_or(length, |at| if at < 0 { at + length } else { at })
            .clamp(0, length);
        edit(m, &a.this).into_iter().for_each(|items| items.insert(at as usize, a.get(1)));
        let shifting =
            sequence(m, &a.this).and_then(|it| gap(it)).filter(|_| !a.get(0).is(&Value::Int(0)));
        if let (Some(id), Some(cause)) =
            (a.this.as_object(), shifting.or(a.get(0).doubt()).cloned())
        {
            m.heap.edit(id).open = Some(cause);
        }
        Ok(Value::Null)
    }),
    ("pop", |m, a| {
        let at = if a.positional.is_empty() { Value::Int(-1) } else { a.get(0) };
        let is_last_certain = sequence(m, &a.this)
            .and_then(|it| it.last())
            .is_some_and(|it| !matches!(it, Value::Maybe(_)));
        if at.is(&Value::Int(-1)) && is_last_certain && order_doubt(m, &a.this).is_none() {
            return Ok(edit(m, &a.this).and_then(Vec::pop).unwrap_or(Value::Null));
        }
        let item = subscripts::get_stored(m, a.this.clone(), at.clone())?;
        subscripts::change_stored(m, a.this, at, None).map(|_| item)
    }),
    ("remove", |m, a| {
        let (_, mut items) = copy_of(m, &a)?;
        let mut is_in_doubt = false;
        for at in 0..=items.len() {
            let Some(item) = items.get(at).cloned() else {
                if is_in_doubt {
                    break;
                } else {
                    return Err(errors::fail(m, "ValueError", "list.remove(x): x not in list"));
                }
            };
            let same = compare::equal(m, certain(item.clone()), a.get(0))?;
            match m.decide(&same)? {
                Ok(false) => {}
                Ok(true) if !is_in_doubt && !matches!(item, Value::Maybe(_)) => {
                    items.remove(at);
                    break;
                }
                Ok(true) => {
                    let Some(cause) = gap(&items).cloned() else { break };
                    let is_last = !matches!(item, Value::Maybe(_));
                    items[at] = item.maybe(&cause);
                    is_in_doubt = true;
                    if is_last {
                        break;
                    }
                }
                Err(unknown) => {
                    items[at] = item.maybe(&unknown.cause);
                    is_in_doubt = true;
                }
            }
        }
        edit(m, &a.this).into_iter().for_each(|list| *list = std::mem::take(&mut items));
        Ok(Value::Null)
    }),
];
