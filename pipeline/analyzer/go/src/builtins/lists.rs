//! Sorting and rewriting slices, which must keep items that may be absent as they are.

use std::cmp::Ordering;

use crate::Machine;
use crate::engine::{Flow, Native, ObjectId, Value};
use crate::runtime::values::{self, plain};
use crate::runtime::{Go, SHUFFLED, Special, call, collections, maps, operators, sharing, slices};

/// Up to this length Go's unstable sorts are insertion sorts, which are stable.
const MOST_INSERTED: usize = 12;

pub fn function(name: &str) -> Option<Native<Go>> {
    Some(match name {
        "Sort" => |m, a| sort(m, &a.get(0), &a.get(1), false),
        "SortStable" => |m, a| sort(m, &a.get(0), &a.get(1), true),
        "Reverse" => |m, a| {
            let items = collections::elements(m, &a.get(0)).into_iter().rev().collect();
            reorder(m, &a.get(0), items, true).map(|_| Value::Null)
        },
        "Rewrite" => |m, a| rewrite(m, a.get(0), a.get(1)),
        "Clip" => |m, a| {
            let count =
                slices::list_of(m, &a.get(0)).and_then(|id| m.heap[id].list()).map_or(0, Vec::len);
            match count {
                0 => Ok(a.get(0)),
                _ => slices::slice(
                    m,
                    a.get(0),
                    [Value::Undefined, Value::Undefined, Value::Int(count as i64)],
                ),
            }
        },
        "Shuffle" => |m, a| {
            let list = match values::special(m, &a.get(0)) {
                Some(Special::Collector(list)) => (*list).into(),
                _ => plain(m, &a.get(0)),
            };
            values::mark(m, &list, SHUFFLED);
            Ok(Value::Null)
        },
        "Register" => |m, a| {
            a.get(0).objects().for_each(|id| maps::register(m, id, a.get(1), a.get(2)));
            Ok(Value::Null)
        },
        "Ordered" => |m, a| {
            let map = plain(m, &a.get(0));
            let Some(entries) = map.as_object().and_then(|id| m.heap[id].map()) else {
                return Ok(map);
            };
            let entry = |(_, value): &(Value, Value)| value.clone();
            let open =
                map.as_object().and_then(|id| m.heap[id].open.as_ref()).map(Value::any_entries);
            let items = entries.values().map(entry).chain(open).collect();
            Ok(values::list(m, crate::project::types::ANY_LIST, items))
        },
        _ => return None,
    })
}

/// A stable sort by `less(i, j)`, which is asked about the items where they first stood. Nil stands
/// for `<`.
fn sort(m: &mut Machine, slice: &Value, less: &Value, is_stable: bool) -> Flow {
    if plain(m, slice).doubt().is_some() {
        return m.call_any_time(less, "depends on a slice that is not known").map(|()| Value::Null);
    }
    let items = collections::elements(m, slice);
    let precedes = |m: &mut Machine, pair: [usize; 2]| match less {
        Value::Null => {
            let [a, b] = pair.map(|at| {
                if let Value::Maybe(maybe) = &items[at] {
                    maybe.value.clone()
                } else {
                    items[at].clone()
                }
            });
            m.spend(1).and_then(|()| operators::binary(m, "<", a, b))
        }
        _ => call::with(m, less, pair.map(|at| Value::Int(at as i64))),
    };
    let order = m.sort(items.len(), &mut |m, later, earlier| {
        Ok(match precedes(m, [later, earlier])? {
            Value::Bool(true) => Some(Ordering::Less),
            Value::Bool(false) => Some(Ordering::Greater),
            _ => None,
        })
    })?;
    let mut is_in_doubt = order.is_none();
    let order = order.unwrap_or_else(|| (0..items.len()).collect());
    // Items that tie end in an order that is not known, unless they started in a known one and keep
    // it.
    if !less.is_nullish()
        && (collections::is_shuffled(m, slice) || (!is_stable && items.len() > MOST_INSERTED))
    {
        for pair in order.windows(2).filter(|pair| !items[pair[0]].is(&items[pair[1]])) {
            let answer = precedes(m, [pair[0], pair[1]])?;
            is_in_doubt |= !matches!(answer, Value::Bool(true));
        }
    }
    let sorted = order.iter().map(|at| items[*at].clone()).collect();
    match reorder(m, slice, sorted, !is_in_doubt)? {
        Some(id) if is_in_doubt => values::mark(m, &id.into(), SHUFFLED),
        Some(id) => {
            m.heap.edit(id).properties.remove(&SHUFFLED.into());
        }
        None => {}
    }
    Ok(Value::Null)
}

/// Gives a slice its items in a new order. The result is its list, which a slice of bytes lacks.
fn reorder(
    m: &mut Machine,
    slice: &Value,
    items: Vec<Value>,
    is_sure: bool,
) -> Flow<Option<ObjectId>> {
    let count = items.len();
    m.spend(count / 8)?;
    let Some(id) = slices::list_of(m, slice) else {
        if let Some(bytes) = slice.as_object().filter(|_| count > 1 && values::is_bytes(m, slice)) {
            let known = items
                .iter()
                .map(|item| collections::byte_of(m, item).filter(|_| is_sure))
                .collect();
            sharing::write_bytes(m, bytes, collections::text_of(m, known));
        }
        return Ok(None);
    };
    m.heap.edit(id).kind = crate::engine::Kind::List(items);
    sharing::publish(m, id, 0..count, is_sure);
    Ok(Some(id))
}

/// Lays `new` over the start of `old`'s array if it fits, and zeroes the rest of `old`.
fn rewrite(m: &mut Machine, old: Value, new: Value) -> Flow {
    let (Some(id), Some(new_id)) = (slices::list_of(m, &old), slices::list_of(m, &new)) else {
        return Ok(new);
    };
    if id == new_id {
        return Ok(new);
    }
    let before = collections::elements(m, &old);
    let after = collections::elements(m, &new);
    if let Some(cause) = collections::first_maybe(&before).or(collections::first_maybe(&after)) {
        let kept = before.iter().zip(&after).take_while(|(a, b)| a.is(b)).count();
        slices::forget_from(m, id, kept, cause);
        return Ok(new);
    }
    let start = slices::slice(m, old, [Value::Undefined, Value::Int(0), Value::Undefined])?;
    if let Some(start) = slices::list_of(m, &start) {
        // It may be a cut of `old` already, and a list has one place on an array.
        if !sharing::is_shared(m, new_id) && !after.is_empty() {
            sharing::note_append(m, start, new_id, true);
        }
        slices::clear_from(m, id, after.len());
    }
    Ok(new)
}
