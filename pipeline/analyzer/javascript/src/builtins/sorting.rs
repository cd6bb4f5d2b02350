//! `Array.prototype.sort`, in the steps that V8 takes for a short array. They decide the outcome
//! when a comparator contradicts itself, as one that gives a boolean does.

use std::rc::Rc;

use crate::Machine;
use crate::engine::{Arguments, Cause, Flow, ObjectId, Value};
use crate::runtime::{call, convert, object};

pub fn sort(m: &mut Machine, id: ObjectId, a: Arguments) -> Flow {
    let comparator = &a.get(0);
    if !matches!(comparator, Value::Undefined | Value::Unknown(_))
        && !call::is_callable(m, comparator)
    {
        return super::refuse(m, "TypeError", "a comparator is no function");
    }
    let items = m.heap[id].list().cloned().unwrap_or_default();
    let (missing, mut sorted): (Vec<_>, Vec<_>) =
        items.into_iter().partition(|item| matches!(item, Value::Undefined));
    let mut doubt = None;
    let mut is_before = |m: &mut Machine, a: &Value, b: &Value| -> Flow<bool> {
        Ok(precedes(m, comparator, inner(a), inner(b))?.unwrap_or_else(|unknown| {
            doubt = Some(unknown.cause.clone());
            false
        }))
    };

    let descends = sorted.len() > 1 && is_before(m, &sorted[1], &sorted[0])?;
    let mut run = sorted.len().min(2);
    while run < sorted.len() && is_before(m, &sorted[run], &sorted[run - 1])? == descends {
        run += 1;
    }
    let rest = sorted.split_off(run);
    if descends {
        sorted.reverse();
    }
    for item in rest {
        let mut low = 0;
        let mut high = sorted.len();
        while low < high {
            let middle = (low + high) / 2;
            if is_before(m, &item, &sorted[middle])? { high = middle } else { low = middle + 1 }
        }
        m.spend(1 + (sorted.len() - low) / 16)?;
        sorted.insert(low, item);
    }

    sorted.extend(missing);
    let object = m.heap.edit(id);
    object.properties.remove(&m.runtime.keys.unordered);
    object.list_mut().into_iter().for_each(|items| *items = std::mem::take(&mut sorted));
    doubt.into_iter().for_each(|cause| doubt_order(m, id, cause));
    Ok(id.into())
}

/// An unknown order matters where the items end up in a text; a list of tools is a set.
fn doubt_order(m: &mut Machine, array: ObjectId, cause: Rc<Cause>) {
    match m.heap.edit(array).list_mut() {
        Some(items) if items.iter().all(|item| inner(item).as_object().is_none()) => {
            items.iter_mut().for_each(|item| *item = item.clone().maybe(&cause));
        }
        _ => {
            let mark = crate::engine::Unknown::new(cause, crate::engine::Type::Any).into();
            object::set_slot(m, array, &m.runtime.keys.unordered.clone(), mark);
        }
    }
}

/// Gives the first array, which was made from the second.
pub fn ordered_like(m: &mut Machine, a: Arguments) -> Flow {
    let cause = a.get(1).as_object().and_then(|source| object::array::order_doubt(m, source));
    if let (Value::Object(made), Some(cause)) = (a.get(0), cause) {
        doubt_order(m, made, cause);
    }
    Ok(a.get(0))
}

fn inner(entry: &Value) -> Value {
    if let Value::Maybe(maybe) = entry { maybe.value.clone() } else { entry.clone() }
}

fn precedes(m: &mut Machine, comparator: &Value, a: Value, b: Value) -> convert::Known<bool> {
    if comparator.is_nullish() {
        let a = convert::to_text(m, &a)?;
        let b = convert::to_text(m, &b)?;
        return Ok(a.and_then(|a| Ok(a.encode_utf16().lt(b?.encode_utf16()))));
    }
    let order = call::call(m, comparator, Arguments::new(Value::Undefined, [a, b]))?;
    Ok(convert::to_number(m, &order)?.map(|order| order < 0.0))
}
