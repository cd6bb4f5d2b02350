//! The methods that change a list or set, directly or through an iterator.

use mcp_passport_analyzer_engine::Side;

use super::lists::{self, certain_items, flagged, replace_items};
use super::{Answer, Miss, UNORDERED, maps, order, sorting, streams, views};
use crate::prelude::*;
use crate::runtime::{Jvm, calls, operators, types};
use crate::syntax::last_segment;

/// An iterator's collection, and the position of its next item there.
const WALKED: &str = "<walked>";
const POSITION: &str = "<position>";
/// Set on an iterator that holds only the item of a loop's current turn.
const IS_LOOPING: &str = "<looping>";

pub fn iterator(m: &mut Machine, collection: &Value) -> Flow {
    let iterator = lists::copy(m, "Stream", collection)?;
    m.set(&iterator, WALKED, collection.clone());
    m.set(&iterator, POSITION, Value::Int(0));
    Ok(iterator)
}

/// Runs a loop's turn for each item of an iterator whose order is not known, and leaves it empty.
pub fn walk_in_any_order(m: &mut Machine, iterator: &Value, turn: Side<Jvm>) -> Flow<()> {
    let collection = m.get(iterator, WALKED);
    if collection.is_nullish() || !order::is_unordered(m, iterator) {
        return Ok(());
    }
    let items = lists::copy(m, "List", iterator)?;
    m.set(iterator, IS_LOOPING, true.into());
    order::for_each(m, &items, &mut |m, item| {
        let position = m.items(&collection)?.iter().position(|it| m.key(it) == m.key(&item));
        m.set(iterator, POSITION, position.map_or(Value::Null, |at| Value::Int(at as i64)));
        replace_items(m, iterator, vec![item])?;
        turn(m)?;
        Ok(if is_past_turn(m, iterator) { Value::Null } else { out_of_step(m) })
    })?;
    m.set(iterator, IS_LOOPING, Value::Null);
    m.set(iterator, POSITION, Value::Null);
    replace_items(m, iterator, Vec::new())
}

/// Whether the iterator has given the item of its loop's turn. What comes next is not known.
pub fn is_past_turn(m: &Machine, iterator: &Value) -> bool {
    let is_empty = |id: ObjectId| m.heap[id].list().is_some_and(Vec::is_empty);
    !m.get(iterator, IS_LOOPING).is_nullish() && iterator.as_object().is_some_and(is_empty)
}

fn out_of_step(m: &mut Machine) -> Value {
    let reason = "a loop that does not take one item in each turn, in an unknown order";
    m.skip(cause::UNMODELLED_FEATURE, format!("{reason} is not modelled"))
}

/// Asks of each item, also of those that may be absent.
pub fn ask(
    m: &mut Machine,
    items: &[Value],
    mut question: impl FnMut(&mut Machine, Value) -> Flow,
) -> Flow<Vec<Value>> {
    let mut verdicts = Vec::new();
    for item in items {
        let mut verdict = None;
        m.visit_entry(item.clone(), &mut |m, item| {
            verdict = Some(question(m, item)?);
            Ok(Value::Null)
        })?;
        verdicts.push(verdict.unwrap_or_else(|| m.unknown_from_any([item], Sort::Bool, "")));
    }
    Ok(verdicts)
}

/// For each item, whether it is among the others.
pub fn among(m: &mut Machine, items: &[Value], others: &[Value]) -> Flow<Vec<Value>> {
    m.spend(items.len() * others.len() / 8)?;
    ask(m, items, |m, item| lists::contains(m, others, &item))
}

/// For each item, whether it is the one that `remove` takes out: in a list, only the first that is
/// equal.
pub fn matching(
    m: &mut Machine,
    collection: &Value,
    items: &[Value],
    wanted: &Value,
) -> Flow<Vec<Value>> {
    let mut matches = ask(m, items, |m, item| operators::equal(m, wanted, &item))?;
    if m.tag(collection).ends_with("Set") {
        return Ok(matches);
    }
    let mut is_still_sought = Value::Bool(true);
    for (item, is_match) in
        items.iter().zip(&mut matches).filter(|(_, is_match)| !is_match.is(&false.into()))
    {
        let is_found = is_match.is(&true.into()) && item.doubt().is_none();
        let doubt = m.unknown_from_any([item, &*is_match], Sort::Bool, "equality is not known");
        if !is_still_sought.is(&true.into()) {
            *is_match = is_still_sought.clone();
        }
        is_still_sought =
            if is_found || is_still_sought.is(&false.into()) { false.into() } else { doubt };
    }
    Ok(matches)
}

/// The items whose verdict is the wanted one.
pub fn select(
    m: &mut Machine,
    items: Vec<Value>,
    verdicts: &[Value],
    wanted: bool,
) -> Flow<Vec<Value>> {
    let mut kept = Vec::new();
    for (item, verdict) in items.into_iter().zip(verdicts) {
        kept.extend(streams::keep_if(m, item, verdict, wanted)?);
    }
    Ok(kept)
}

/// Keeps the items whose verdict is the wanted one, and gives whether the collection has changed.
fn retain(
    m: &mut Machine,
    this: &Value,
    items: Vec<Value>,
    verdicts: &[Value],
    wanted: bool,
) -> Flow {
    let mut has_changed = Value::Bool(false);
    for (item, verdict) in
        items.iter().zip(verdicts).filter(|(_, verdict)| !verdict.is(&wanted.into()))
    {
        if item.doubt().is_none() && verdict.doubt().is_none() {
            has_changed = true.into();
            break;
        }
        has_changed = m.unknown_from_any([item, verdict], Sort::Bool, "");
    }
    match views::source(m, this).filter(|source| m.is_map(source)) {
        Some(map) => {
            m.spend(items.len() * items.len() / 64)?;
            for ((key, value), verdict) in maps::pairs(m, &map).0.into_iter().zip(verdicts) {
                match streams::keep_if(m, value, verdict, wanted)?.pop() {
                    Some(value) => m.put(&map, key, value),
                    None => {
                        m.remove(&map, key);
                    }
                }
            }
        }
        None => select(m, items, verdicts, wanted).and_then(|kept| replace_items(m, this, kept))?,
    }
    Ok(has_changed)
}

fn splice(
    m: &mut Machine,
    this: &Value,
    position: usize,
    removed: usize,
    added: Option<Value>,
) -> Answer {
    let mut items = certain_items(m, this)?;
    items.get(position..position + removed).ok_or(Miss::Unknown)?;
    let old = items.splice(position..position + removed, added).next();
    replace_items(m, this, items)?;
    Ok(old.unwrap_or(Value::Null))
}

/// Java's `remove` takes a position if it is given an `int`, and an item if it is given an
/// `Integer`.
fn removes_by_position(m: &mut Machine, this: &Value, a: &Args) -> Answer<bool> {
    let is_number = matches!(a.get(0), Value::Int(_)) || a.get(0).doubt().is_some();
    if !is_number || m.tag(this) != "List" || m.runtime.program.is_kotlin_at(m.place) {
        return Ok(false);
    }
    let declared = a.declared.as_ref().and_then(|declared| declared.types.first()?.as_ref());
    match declared.map(|ty| last_segment(&ty.name)) {
        Some(name) => Ok(matches!(name, "int" | "short" | "byte")),
        None if m.items(this)?.iter().any(|item| matches!(item.inner(), Value::Int(_))) => {
            Err(Miss::Unknown)
        }
        None => Ok(a.get(0).as_unknown().is_none_or(|unknown| unknown.ty != Sort::Text)),
    }
}

fn next(m: &mut Machine, this: &Value) -> Answer {
    if is_past_turn(m, this) {
        return Ok(out_of_step(m));
    }
    if views::source(m, this).is_some() || order::is_unordered(m, this) {
        return Err(Miss::Unknown);
    }
    if let Value::Int(position) = m.get(this, POSITION) {
        m.set(this, POSITION, Value::Int(position + 1));
    }
    splice(m, this, 0, 1, None)
}

fn remove_current(m: &mut Machine, iterator: &Value) -> Answer {
    let collection = m.get(iterator, WALKED);
    m.is_list(&collection).then_some(()).ok_or(Miss::Unknown)?;
    let items = m.items(&collection)?;
    match m.get(iterator, POSITION) {
        Value::Int(next @ 1..) if !items.iter().any(|item| matches!(item, Value::Maybe(_))) => {
            let verdicts: Vec<Value> =
                (1..=items.len() as i64).map(|at| (at == next).into()).collect();
            m.set(iterator, POSITION, Value::Int(next - 1));
            retain(m, &collection, items, &verdicts, false)?;
        }
        _ => crate::runtime::escape::forget(
            m,
            &collection,
            &m.cause(cause::UNMODELLED_FEATURE, "what an iterator removes is not known"),
        ),
    }
    Ok(Value::Null)
}

fn add_all(m: &mut Machine, this: &Value, source: &Value) -> Flow {
    let mut has_changed = Value::Bool(false);
    for item in m.items(source)? {
        let is_new = match item.doubt().filter(|_| !item.inner().is(&item)).cloned() {
            Some(guard) => {
                lists::add(m, this, item).map(|_| Unknown::new(guard, Sort::Bool).into())?
            }
            None => lists::add(m, this, item)?,
        };
        if !has_changed.is(&true.into()) && !is_new.is(&false.into()) {
            has_changed = is_new;
        }
    }
    flagged(
        m,
        this.clone(),
        UNORDERED,
        order::is_unordered(m, source) && !m.tag(this).starts_with("Tree"),
    );
    Ok(has_changed)
}

pub fn call(m: &mut Machine, this: &Value, name: &str, a: &Args) -> Answer {
    let first = a.get(0);
    Ok(match (name, a.len()) {
        ("add" | "addLast" | "offer", 1) => lists::add(m, this, first)?,
        ("addAll", 1) => add_all(m, this, &first)?,
        ("add", 2) => splice(m, this, a.index(0)?, 0, Some(a.get(1)))?,
        ("set", 2)
            if let Some((id, cause)) = this.as_object().zip(first.doubt())
                && views::source(m, this).is_none() =>
        {
            m.may_fail(cause);
            let old = m.read_anywhere(id, None, cause);
            m.write_anywhere(id, &a.get(1), cause);
            old
        }
        ("set", 2) => {
            let item = types::as_element(m, this, a.get(1));
            splice(m, this, a.index(0)?, 1, Some(item))?
        }
        ("removeFirst", 0) if !order::is_unordered(m, this) => splice(m, this, 0, 1, None)?,
        ("next" | "nextElement", 0) => next(m, this)?,
        ("remove", 0) => remove_current(m, this)?,
        ("remove" | "removeAt", 1) if name == "removeAt" || removes_by_position(m, this, a)? => {
            (!order::is_unordered(m, this)).then_some(()).ok_or(Miss::Unknown)?;
            splice(m, this, a.index(0)?, 1, None)?
        }
        ("clear", 0) | ("remove" | "removeAll" | "removeIf" | "retainAll", 1) => {
            let items = m.items(this)?;
            let verdicts = match name {
                "clear" => vec![true.into(); items.len()],
                "remove" => matching(m, this, &items, &first)?,
                _ if name == "removeIf" || calls::is_callable(m, &first) => {
                    ask(m, &items, |m, item| m.apply(&first, &[item]))?
                }
                _ => m.items(&first).and_then(|others| among(m, &items, &others))?,
            };
            retain(m, this, items, &verdicts, name == "retainAll")?
        }
        ("sort" | "sortDescending", 0)
        | ("sort" | "sortWith" | "sortBy" | "sortByDescending", 1) => {
            let (items, is_known) = sorting::sorted(m, this, name, &first)?;
            replace_items(m, this, items)?;
            let holder = views::source(m, this).unwrap_or(this.clone());
            if !is_known || (holder.is(this) && order::is_unordered(m, this)) {
                m.set(&holder, UNORDERED, if is_known { Value::Null } else { true.into() });
            }
            Value::Null
        }
        ("reverse", 0) => {
            let items = m.items(this)?.into_iter().rev().collect();
            replace_items(m, this, items).map(|()| Value::Null)?
        }
        _ => return Err(Miss::Absent),
    })
}
