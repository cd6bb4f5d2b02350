//! The built-in iterator: a position in a list, which may change while it is read.

use super::objects::*;
use super::{Python, operators, unknowns};
use crate::M;
use crate::builtins::lists;
use crate::engine::walk::{self, Visit};
use crate::engine::{Flow, ObjectId, Type, Value};

const SOURCE: &str = "\0source";
const POSITION: &str = "\0position";
/// The number that `enumerate` gives next.
const COUNT: &str = "\0count";
const EXHAUSTED: Value = Value::Int(i64::MAX);

pub fn over(m: &mut M, list: Value) -> Value {
    let cursor = new_instance(m, ITERATOR, []);
    if let Some(id) = cursor.as_object() {
        hide(m, id, SOURCE, list.clone());
        hide(m, id, POSITION, Value::Int(0));
    }
    lists::inherit_order(m, &cursor, &list);
    cursor
}

/// A cursor over items whose order is as well known as that of `source`.
pub fn of_items(m: &mut M, items: Vec<Value>, source: &Value) -> Value {
    let list = lists::ordered_like(m, TUPLE, items, source);
    over(m, list)
}

/// Makes a new cursor give each item with a number.
pub fn count_from(m: &mut M, id: ObjectId, first: Value) {
    let order = lists::order_doubt(m, &id.into());
    hide(m, id, COUNT, order.map_or(first, |cause| unknowns::of(&cause, Type::Number)));
}

fn source(m: &M, id: ObjectId) -> Value {
    field(m, &id.into(), SOURCE).unwrap_or(Value::Null)
}

fn position(m: &M, id: ObjectId) -> Value {
    field(m, &id.into(), POSITION).unwrap_or(EXHAUSTED)
}

/// Code without a model may have taken any number of items.
pub fn lose_position(m: &mut M, id: ObjectId, unknown: Value) {
    if m.heap[id].properties.named(COUNT).is_some() {
        hide(m, id, COUNT, unknown.clone());
    }
    hide(m, id, POSITION, unknown);
}

/// The next entries, so many at most. At an unknown position, one entry stands for them all.
fn ahead(m: &mut M, id: ObjectId, most: usize) -> Vec<Value> {
    let items = sequence(m, &source(m, id)).map_or(&[][..], Vec::as_slice);
    match position(m, id) {
        Value::Unknown(unknown) => {
            let any = items.iter().cloned().chain([unknown.derive(Type::Any)]).collect::<Vec<_>>();
            vec![m.any_of(any, &unknown.cause).maybe(&unknown.cause)]
        }
        Value::Int(at) => items.iter().skip(at as usize).take(most).cloned().collect(),
        _ => Vec::new(),
    }
}

fn move_past(m: &mut M, id: ObjectId, position: &Value) {
    let next = if let Value::Int(at) = position { Value::Int(at + 1) } else { EXHAUSTED };
    hide(m, id, POSITION, next);
}

fn counted(m: &mut M, id: ObjectId, item: Value) -> Flow {
    let Some(count) = field(m, &id.into(), COUNT) else { return Ok(item) };
    let next = operators::binary(m, operators::Operator::Add, count.clone(), Value::Int(1))?;
    hide(m, id, COUNT, next);
    Ok(new_sequence(m, TUPLE, vec![count, item]))
}

pub fn each(m: &mut M, id: ObjectId, visit: Visit<Python>) -> Flow<()> {
    while let Some(entry) = ahead(m, id, 1).pop() {
        let position = position(m, id);
        // A path that leaves in the middle of any number of items has more of them to come.
        let repeats = matches!(&entry, Value::Maybe(maybe) if maybe.value.doubt().is_some());
        if !repeats {
            move_past(m, id, &position);
        }
        walk::entry(m, entry, &mut |m, item| counted(m, id, item).and_then(|it| visit(m, it)))?;
        if repeats {
            move_past(m, id, &position);
        }
    }
    hide(m, id, POSITION, EXHAUSTED);
    Ok(())
}

/// The next item, or [`END`].
pub fn next(m: &mut M, id: ObjectId) -> Flow {
    let Some(entry) = ahead(m, id, 1).pop() else {
        hide(m, id, POSITION, EXHAUSTED);
        return Ok(END.into());
    };
    let order = lists::order_doubt(m, &id.into());
    let Some(cause) = order.or_else(|| lists::gap(std::slice::from_ref(&entry)).cloned()) else {
        move_past(m, id, &position(m, id));
        return counted(m, id, entry);
    };
    let rest = ahead(m, id, usize::MAX);
    let may_end = rest.iter().all(|entry| matches!(entry, Value::Maybe(_)));
    lose_position(m, id, unknowns::of(&cause, Type::Number));
    let item = m.any_of(rest, &cause);
    let item = counted(m, id, item)?;
    Ok(if may_end { m.any_of([item, END.into()], &cause) } else { item })
}
