//! Loops and iterators. An iterator is a list, worked out ahead as a task that its reader waits for.

use super::places::{self};
use super::values::Values;
use crate::Machine;
use crate::engine::walk::Visit;
use crate::engine::{Cause, Flow, Value, cause};

/// Marks a hash map or set, and a list that is in the order of one.
pub const SHUFFLED: &str = "\0shuffled";
pub const ITERATOR: &str = "\0iterator";
/// Marks a `Value::Array`.
pub const JSON: &str = "\0json";

/// Methods that call their function only when an item is asked for.
const LAZY: &[&str] =
    &["map", "filter", "filter_map", "flat_map", "inspect", "take_while", "map_while"];
/// Methods that pass on every item that is asked for.
const PASSING: &[&str] =
    &["iter", "into_iter", "cloned", "copied", "enumerate", "flatten", "chain"];
/// Methods that ask for every item.
const EXHAUSTING: &[&str] = &[
    "collect",
    "collect_vec",
    "count",
    "sum",
    "fold",
    "for_each",
    "last",
    "unzip",
    "partition",
    "extend",
    "join",
    "sorted",
];
/// Methods whose result hangs on where each item is.
const POSITIONAL: &[&str] = &[
    "join",
    "concat",
    "first",
    "last",
    "get",
    "next",
    "nth",
    "peek",
    "pop",
    "take",
    "skip",
    "enumerate",
    "zip",
    "windows",
    "position",
    "truncate",
    "remove",
    "dedup",
    "take_while",
];

pub fn mark(m: &mut Machine, value: &Value, mark: &str) {
    if let Some(id) = value.as_object().filter(|_| !is_marked(m, value, mark)) {
        m.heap.edit(id).properties.set(&mark.into(), true.into());
    }
}

pub fn unmark(m: &mut Machine, value: &Value, mark: &str) {
    if let Some(id) = value.as_object().filter(|_| is_marked(m, value, mark)) {
        m.heap.edit(id).properties.remove(&mark.into());
    }
}

pub fn is_marked(m: &Machine, value: &Value, mark: &str) -> bool {
    value.as_object().is_some_and(|id| m.heap[id].properties.named(mark).is_some())
}

pub fn is_shuffled(m: &Machine, value: &Value) -> bool {
    let count =
        |id| m.heap[id].list().map_or_else(|| m.heap[id].map().map_or(0, |it| it.len()), Vec::len);
    is_marked(m, value, SHUFFLED) && value.as_object().is_some_and(|id| count(id) > 1)
}

pub fn shuffled_cause(m: &Machine) -> std::rc::Rc<Cause> {
    m.cause(
        cause::MACHINE_STATE,
        "depends on the order of a hash map, which differs from run to run",
    )
}

/// Whether the method's result cannot be known, because the receiver's order is not.
pub fn needs_order(m: &Machine, this: &Value, name: &str) -> bool {
    POSITIONAL.contains(&name) && m.as_list(this).is_some() && is_shuffled(m, this)
}

/// Calls a method of a list or map, and keeps track of what it means for order.
pub fn around_method(
    m: &mut Machine,
    this: &Value,
    name: &str,
    values: &[Value],
    run: &mut dyn FnMut(&mut Machine) -> Flow,
) -> Flow {
    let first_object = m.heap.len();
    let sources: Vec<Value> =
        [this].into_iter().chain(values).map(|it| m.read(it.clone())).collect();
    let is_mixed = sources.iter().any(|source| is_shuffled(m, source));
    let pending = |source: &Value| m.runtime.pending.get(&source.as_object()?).cloned();
    let mut tasks: Vec<_> = sources.iter().filter_map(pending).flatten().collect();
    let result = if LAZY.contains(&name) {
        let (result, task) = m.work_ahead(run);
        task.into_iter().for_each(|task| m.take_turn_if_idle(task));
        tasks.extend(task);
        result?
    } else {
        run(m)?
    };
    let is_new_list = m.as_list(&result).is_some()
        && result.as_object().is_some_and(|id| id.0 as usize >= first_object);
    if EXHAUSTING.contains(&name) {
        tasks.into_iter().for_each(|task| m.take_turn(task));
    } else if let Some(id) = result
        .as_object()
        .filter(|_| is_new_list && (LAZY.contains(&name) || PASSING.contains(&name)))
    {
        mark(m, &result, ITERATOR);
        m.runtime.pending.insert(id, tasks);
    }
    match name {
        "extend" | "append" | "extend_from_slice" if is_mixed && m.as_list(this).is_some() => {
            mark(m, this, SHUFFLED)
        }
        _ if is_mixed && is_new_list && !name.starts_with("sorted") => mark(m, &result, SHUFFLED),
        _ => {}
    }
    Ok(result)
}

/// A `for` loop.
pub fn for_each(m: &mut Machine, source: &Value, visit: Visit<super::Rust>) -> Flow {
    let held = m.read(source.clone());
    let is_used_up = places::is_lent(m, source) && is_marked(m, &held, ITERATOR);
    let items = m.items(if is_used_up { &held } else { source })?;
    if is_used_up {
        places::forget(m, &held, &m.cause_from(&Value::Null, "what is left of this iterator"));
    }
    if is_shuffled(m, &held) {
        let cause = shuffled_cause(m);
        m.in_any_order(items.len(), &cause, &mut |m, at| m.visit_entry(items[at].clone(), visit))?;
    } else {
        items.into_iter().try_for_each(|item| m.visit_entry(item, visit).map(drop))?;
    }
    let tasks = held.as_object().and_then(|id| m.runtime.pending.get(&id)).cloned();
    tasks.into_iter().flatten().for_each(|task| m.take_turn(task));
    Ok(Value::Undefined)
}
