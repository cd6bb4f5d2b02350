//! Vectors, slices and iterators, which are all lists. An iterator is worked out in full when it is
//! made.
//!
//! Methods that take a function are in the standard library's model.

use super::{maps, order, strings, text};
use crate::Machine;
use crate::engine::{Flow, Kind, ObjectId, Value};
use crate::project::types::Ty;
use crate::runtime::methods::Call;
use crate::runtime::places::Location;
use crate::runtime::text_types::TextType;
use crate::runtime::values::{Class, Presence, Values, beside, inner};
use crate::runtime::{Special, call_method, coerce, iteration, places, text_types};

pub fn items(m: &mut Machine, iterable: &Value) -> Flow<Vec<Value>> {
    let is_lent = places::location(m, iterable).is_some();
    let value = m.read(iterable.clone());
    if is_lent && places::is_in_doubt(m, iterable) {
        // The items are not lent one by one, so what is written to them cannot be followed.
        let items = m.items(&value)?;
        places::forget_place(m, iterable, &m.cause_from(&value, ""))?;
        return Ok(items);
    }
    if value.doubt().is_some() {
        return m.items(&value);
    }
    Ok(match value.as_object().map(|id| (id, &m.heap[id].kind)) {
        Some((id, Kind::List(_))) if is_lent => references(m, id),
        Some((_, Kind::List(items))) => items.clone(),
        Some((id, Kind::Map(_))) => maps::items(m, id, is_lent),
        Some((_, &Kind::Special(Special::Range(from, Some(to))))) => {
            m.reserve_items(to.saturating_sub(from).max(0) as usize)?;
            (from..to).map(Value::Int).collect()
        }
        _ if m.is_untyped_default(&value) => Vec::new(),
        Some((id, _)) if is_lent && m.class(&value) == Some(Class::Present) => {
            vec![Location::Field(id, "0".into()).into_value(m)]
        }
        None if let (Some(TextType::Characters), Some(text)) =
            (text_types::of(m, &value), value.as_str()) =>
        {
            text.chars().map(|each| strings::character(m, each)).collect()
        }
        None if let (Some(TextType::Bytes), Some(text)) =
            (text_types::of(m, &value), value.as_str()) =>
        {
            m.reserve_items(text.len())?;
            text.bytes().map(|byte| Value::Int(byte.into())).collect()
        }
        _ if m.instance(&value).is_some() => {
            let list = m.deeper(|m| call_method(m, value.clone(), "into_iter", Vec::new(), &[]))?;
            if m.instance(&list).is_some() {
                vec![Value::any_entries(&m.cause_from(&list, "this iterator"))]
            } else {
                m.items(&list)?
            }
        }
        Some((_, Kind::Special(_))) => {
            vec![Value::any_entries(&m.cause_from(&value, "this iterator"))]
        }
        _ => match m.outcome(&value) {
            Presence::Present(item) => vec![item],
            _ => Vec::new(),
        },
    })
}

fn references(m: &mut Machine, id: ObjectId) -> Vec<Value> {
    let items = m.heap[id].list().cloned().unwrap_or_default();
    items
        .iter()
        .enumerate()
        .map(|(at, entry)| beside(entry, Location::Item(id, at).into_value(m)))
        .collect()
}

/// The items of anything that can be iterated. A failure has none.
fn items_of(m: &mut Machine, value: &Value) -> Flow<Vec<Value>> {
    if matches!(m.outcome(value), Presence::Absent(_)) { Ok(Vec::new()) } else { m.items(value) }
}

pub fn store(m: &mut Machine, list: &Value, items: Vec<Value>) -> Value {
    if let Some(stored) = list.as_object().and_then(|id| m.heap.edit(id).list_mut()) {
        *stored = items;
    }
    Value::Undefined
}

pub fn call(m: &mut Machine, call: &Call) -> Flow<Option<Value>> {
    let this = &call.this;
    let first = call.get(0);
    if let ("push" | "push_back", Some(id)) = (call.name, this.as_object()) {
        let is_json = iteration::is_marked(m, this, iteration::JSON);
        let item = if is_json { coerce::json_leaf(m, first) } else { first };
        m.heap.edit(id).list_mut().into_iter().for_each(|items| items.push(item.clone()));
        return Ok(Some(Value::Undefined));
    }
    let mut items = m.items(this)?;
    Ok(Some(match call.name {
        "iter_mut" => {
            let references = this.as_object().map(|id| references(m, id)).unwrap_or_default();
            m.list(references)
        }
        "collect" | "collect_vec" => {
            let collected = m.allocate(Class::Collected.parent(), Kind::List(items));
            if iteration::is_shuffled(m, this) {
                iteration::mark(m, &collected.into(), iteration::SHUFFLED);
            }
            coerce::coerce(m, collected.into(), call.types.first().unwrap_or(&Ty::Unknown))?
        }
        "is_empty" if items.iter().any(|item| !matches!(item, Value::Maybe(_))) => false.into(),
        "extend" | "extend_from_slice" | "append" | "chain" => {
            items.extend(items_of(m, &first)?);
            match call.name {
                "chain" => return Ok(Some(m.list(items))),
                "append" => {
                    store(m, &first, Vec::new());
                }
                _ => {}
            }
            store(m, this, items)
        }
        "flatten" | "concat"
            if call.name == "flatten" || items.iter().any(|item| m.as_list(item).is_some()) =>
        {
            let mut flat = Vec::new();
            for entry in &items {
                flat.extend(items_of(m, inner(entry))?.into_iter().map(|item| beside(entry, item)));
            }
            m.list(flat)
        }
        "join" if items.iter().any(|item| m.as_list(item).is_some()) => {
            m.unmodelled("joining lists")
        }
        "join" | "concat" => {
            let mut parts = Vec::new();
            for (at, item) in items.into_iter().enumerate() {
                parts.extend((at > 0 && call.name == "join").then(|| first.clone()));
                parts.push(text::display(m, &item.present())?);
            }
            text::concatenate(m, &parts)?
        }
        // The rest of `chars()`. A JSON array holds no characters.
        "as_str"
            if items
                .first()
                .is_some_and(|item| text_types::of(m, item) == Some(TextType::Character)) =>
        {
            text::concatenate(m, &items)?
        }
        "rev" => m.list(items.into_iter().rev().collect()),
        "reverse" => store(m, this, items.into_iter().rev().collect()),
        "clear" => store(m, this, Vec::new()),
        "reserve" | "shrink_to_fit" => Value::Undefined,
        name if name.starts_with("sort") && !name.starts_with("sorted") => {
            return order::sort(m, call, items);
        }
        _ => match items.iter().find(|item| matches!(item, Value::Maybe(_))) {
            None => return by_position(m, call, items),
            Some(entry) if matches!(call.name, "len" | "count" | "is_empty" | "first" | "last") => {
                m.unknown_from(entry, crate::engine::Type::Any, "")
            }
            Some(_) => return Ok(None),
        },
    }))
}

/// Methods that need to know where each item is.
fn by_position(m: &mut Machine, call: &Call, mut items: Vec<Value>) -> Flow<Option<Value>> {
    let this = &call.this;
    let count =
        if let Value::Int(count) = call.get(0) { usize::try_from(count).ok() } else { None };
    let removed = match (call.name, count) {
        ("len" | "count", _) => return Ok(Some(Value::Int(items.len() as i64))),
        ("is_empty", _) => return Ok(Some(items.is_empty().into())),
        ("first" | "peek" | "front", _) => return Ok(Some(m.option(items.first().cloned()))),
        ("last", _) => return Ok(Some(m.option(items.pop()))),
        ("get", Some(at)) => return Ok(Some(m.option(items.get(at).cloned()))),
        ("get_mut" | "first_mut" | "last_mut", _)
            if let Some(id) = m.as_list(this).and(this.as_object()) =>
        {
            let at = match (call.name, count) {
                ("first_mut", _) => 0,
                ("last_mut", _) => items.len().saturating_sub(1),
                (_, Some(at)) => at,
                _ => return Ok(None),
            };
            let item = (at < items.len()).then(|| Location::Item(id, at).into_value(m));
            return Ok(Some(m.option(item)));
        }
        ("get", _) if call.get(0).as_str().is_some() && m.class(this).is_none() => {
            return Ok(Some(Value::Null));
        }
        ("take", Some(count)) => return Ok(Some(m.list(items.into_iter().take(count).collect()))),
        ("skip", Some(count)) => return Ok(Some(m.list(items.into_iter().skip(count).collect()))),
        ("windows", Some(size @ 1..)) => {
            m.reserve_items(items.len().saturating_mul(size))?;
            let windows = items.windows(size).map(|window| m.list(window.to_vec())).collect();
            return Ok(Some(m.list(windows)));
        }
        ("enumerate", _) => {
            let pairs = items
                .into_iter()
                .enumerate()
                .map(|(at, item)| m.tuple(vec![Value::Int(at as i64), item]));
            let pairs = pairs.collect();
            return Ok(Some(m.list(pairs)));
        }
        ("zip", _) => {
            let others = m.items(&call.get(0))?;
            if others.iter().any(|other| matches!(other, Value::Maybe(_))) {
                return Ok(None);
            }
            let pairs = items
                .into_iter()
                .zip(others)
                .map(|(own, other)| m.tuple(vec![own, other]))
                .collect();
            return Ok(Some(m.list(pairs)));
        }
        ("drain", _) if matches!(m.special(&call.get(0)), Some(Special::Range(0, None))) => {
            m.list(std::mem::take(&mut items))
        }
        ("pop", _) => m.option(items.pop()),
        ("next" | "pop_front", _) | ("nth", Some(_)) if m.as_list(this).is_some() => {
            let taken = count.unwrap_or(0) + 1;
            let found = items.get(taken - 1).cloned();
            items.drain(..taken.min(items.len()));
            m.option(found)
        }
        ("remove", Some(at)) if at < items.len() => items.remove(at),
        ("insert", Some(at)) if at <= items.len() => {
            items.insert(at, call.get(1));
            Value::Undefined
        }
        ("truncate", Some(length)) => {
            items.truncate(length);
            Value::Undefined
        }
        _ => return Ok(None),
    };
    store(m, this, items);
    Ok(Some(removed))
}
