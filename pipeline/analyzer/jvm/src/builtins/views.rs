//! Collections that show another one: a map's keys, values and entries, a list cut or reversed, an
//! array as a list.
//!
//! A view holds no items. It reads its source each time, and changes to it go there.

use super::lists::{self, flagged};
use super::{READ_ONLY, maps};
use crate::prelude::*;

const SOURCE: &str = "<source>";
const PART: &str = "<part>";
const START: &str = "<start>";
const END: &str = "<end>";

pub fn source(m: &Machine, view: &Value) -> Option<Value> {
    let properties = &m.heap[view.as_object()?].properties;
    if properties.is_empty() { None } else { properties.named(SOURCE).cloned() }
}

fn view(m: &mut Machine, tag: &'static str, source: &Value) -> Value {
    let view = m.list(tag, Vec::new());
    m.set(&view, SOURCE, source.clone());
    flagged(m, view, READ_ONLY, !m.get(source, READ_ONLY).is_nullish())
}

/// The part is a map's `keys`, `values` or `entries`, or a list `reversed`.
pub fn of_part(m: &mut Machine, source: &Value, part: &str) -> Value {
    let view = view(m, if matches!(part, "keys" | "entries") { "Set" } else { "List" }, source);
    m.set(&view, PART, part.into());
    view
}

pub fn of_array(m: &mut Machine, array: &Value) -> Value {
    view(m, "List", array)
}

/// A part of a part shows the first list, so that views do not nest.
pub fn of_range(m: &mut Machine, list: &Value, start: usize, end: usize) -> Option<Value> {
    let source = source(m, list);
    let offset = range(m, list, 0)?.start;
    let view = view(m, "List", source.as_ref().unwrap_or(list));
    m.set(&view, START, Value::Int((offset + start) as i64));
    m.set(&view, END, Value::Int((offset + end) as i64));
    Some(view)
}

fn range(m: &Machine, view: &Value, length: usize) -> Option<std::ops::Range<usize>> {
    match (m.get(view, START), m.get(view, END)) {
        _ if !m.get(view, PART).is_nullish() => None,
        (Value::Null, _) => Some(0..length),
        (Value::Int(start), Value::Int(end)) => Some(start as usize..end as usize),
        _ => None,
    }
}

/// Where a view lies among its source's items. An entry that may be absent shifts those after it.
fn position(m: &Machine, view: &Value, all: &[Value]) -> Option<std::ops::Range<usize>> {
    let is_placed = |range: &std::ops::Range<usize>| {
        m.get(view, START).is_nullish()
            || all
                .get(..range.end)
                .is_some_and(|items| !items.iter().any(|item| matches!(item, Value::Maybe(_))))
    };
    range(m, view, all.len()).filter(is_placed)
}

pub fn items(m: &mut Machine, view: &Value, source: &Value) -> Flow<Vec<Value>> {
    let part = m.get(view, PART);
    let Some(part) = part.as_str() else {
        let all = m.items(source)?;
        return match position(m, view, &all) {
            Some(range) => Ok(all[range].to_vec()),
            None => m.items(&m.unknown_from_any(&all, Sort::Any, "a part of a list is not known")),
        };
    };
    match part.as_str() {
        "entries" => return maps::entries(m, source),
        "reversed" => return Ok(m.items(source)?.into_iter().rev().collect()),
        _ => {}
    }
    let (pairs, open) = maps::pairs(m, source);
    let half = |(key, value): (Value, Value)| match value {
        _ if part.as_str() == "values" => value,
        Value::Maybe(maybe) => key.maybe(&maybe.guard),
        _ => key,
    };
    let strays = maps::stray_values(m, source).filter(|_| part.as_str() == "values");
    Ok(pairs
        .into_iter()
        .map(half)
        .chain(strays)
        .chain(open.as_ref().map(Value::any_entries))
        .collect())
}

/// Writes a view's new items to its source.
pub fn replace_items(m: &mut Machine, view: &Value, source: &Value, items: Vec<Value>) -> Flow<()> {
    let mut all = m.items(source)?;
    let Some(range) = position(m, view, &all) else {
        crate::runtime::escape::forget(
            m,
            source,
            &m.cause(cause::UNMODELLED_FEATURE, "this change through a view is not modelled"),
        );
        return Ok(());
    };
    if !m.get(view, START).is_nullish() {
        m.set(view, END, Value::Int((range.start + items.len()) as i64));
    }
    all.splice(range, items);
    lists::replace_items(m, source, all)
}
