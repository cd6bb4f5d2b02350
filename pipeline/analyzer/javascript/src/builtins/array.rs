//! The array methods that change or cut a list. Those that take a callback are in
//! `runtime/arrays.ts`.

use super::{clamp, class, known, methods, number_or, sorting};
use crate::Machine;
use crate::engine::{Arguments, Flow, ObjectId, Type, Unknown, Value};
use crate::runtime::{convert, integrity, iterate, object, operators};

pub fn install(m: &mut Machine) {
    let prototype = m.runtime.prototypes.array;
    let iterators = m.runtime.prototypes.iterator;
    class(m, "Array", prototype, construct, &[("isArray", is_array)]);
    methods(
        m,
        prototype,
        &[
            ("push", |m, a| insert(m, a, usize::MAX)),
            ("unshift", |m, a| insert(m, a, 0)),
            ("pop", |m, a| remove(m, &a.this, false)),
            ("shift", |m, a| remove(m, &a.this, true)),
            ("slice", slice),
            ("splice", splice),
            ("join", join),
            ("toString", |m, a| join(m, Arguments::new(a.this, []))),
            ("includes", |m, a| search(m, &a, false)),
            ("indexOf", |m, a| search(m, &a, true)),
            ("sort", sorting::sort),
            ("reverse", |m, a| {
                let items = m.items(&a.this)?;
                replace(m, &a.this, items.into_iter().rev().collect())
            }),
            ("values", |m, a| m.items(&a.this).map(|items| iterate::new_iterator(m, items).into())),
        ],
    );
    methods(m, iterators, &[("next", next), ("throw", next)]);
}

/// An array's own items; a subclass instance or an array-like is turned into a list on first use.
pub fn list_of(m: &mut Machine, value: &Value) -> Option<ObjectId> {
    let id = value.as_object()?;
    let id = object::proxy(m, id).map_or(id, |(target, _)| target);
    if matches!(m.heap[id].kind, crate::engine::Kind::Plain) {
        m.heap.edit(id).kind = crate::engine::Kind::List(Vec::new());
    }
    m.heap[id].list().map(|_| id)
}

fn replace(m: &mut Machine, list: &Value, items: Vec<Value>) -> Flow {
    if let Some(old) = list_of(m, list).and_then(|id| m.heap.edit(id).list_mut()) {
        *old = items;
    }
    Ok(list.clone())
}

fn construct(m: &mut Machine, a: Arguments) -> Flow {
    let items = match &a.positional[..] {
        [Value::Float(length)] => {
            m.reserve_items(*length as usize)?;
            vec![Value::Undefined; *length as usize]
        }
        [Value::Unknown(unknown)] => vec![Value::any_entries(&unknown.cause)],
        items => items.to_vec(),
    };
    let array = m.runtime.prototypes.array;
    match a
        .this
        .as_object()
        .filter(|this| object::chain(m, *this).skip(1).any(|link| link == array))
    {
        Some(_) => replace(m, &a.this, items),
        None => Ok(object::new_array(m, items).into()),
    }
}

fn is_array(m: &mut Machine, a: Arguments) -> Flow {
    Ok(match a.get(0) {
        Value::Object(id) => {
            let list = &m.heap[object::proxy(m, id).map_or(id, |(target, _)| target)];
            (list.list().is_some() && list.parent != Some(m.runtime.prototypes.iterator)).into()
        }
        Value::Unknown(unknown) if matches!(unknown.ty, Type::Any | Type::Defined) => {
            unknown.derive(Type::Bool)
        }
        _ => false.into(),
    })
}

fn insert(m: &mut Machine, a: Arguments, position: usize) -> Flow {
    integrity::check_write(m, &a.this, None)?;
    let Some(items) = list_of(m, &a.this).and_then(|id| m.heap.edit(id).list_mut()) else {
        return Ok(a.this);
    };
    let position = position.min(items.len());
    let added = a.positional.len();
    let moved = items.len() - position;
    items.splice(position..position, a.positional);
    let length = items.len();
    if length > crate::engine::limits::LIST_ITEMS {
        m.reserve_items(length)?;
    }
    m.spend(added + moved / 16)?;
    Ok(Value::Float(length as f64))
}

fn remove(m: &mut Machine, list: &Value, first: bool) -> Flow {
    let Some(items) = list_of(m, list).and_then(|id| m.heap.edit(id).list_mut()) else {
        return Ok(Value::Undefined);
    };
    let Some(last) = items.len().checked_sub(1) else { return Ok(Value::Undefined) };
    let (position, neighbour) = if first { (0, 0) } else { (last, last.saturating_sub(1)) };
    let removed = items.remove(position);
    let Value::Maybe(maybe) = &removed else {
        m.spend((last - position) / 16)?;
        return Ok(removed);
    };
    // If that entry was never there, its neighbour has gone instead.
    if let Some(next) = items.get_mut(neighbour) {
        *next = next.clone().maybe(&maybe.guard);
    }
    Ok(Unknown::new(maybe.guard.clone(), Type::Any).into())
}

fn next(m: &mut Machine, a: Arguments) -> Flow {
    let first = a.this.as_object().and_then(|id| m.heap[id].list()?.first().cloned());
    let (value, done) = match &first {
        None => (object::get(m, &a.this, &m.runtime.keys.outcome.clone())?, true.into()),
        Some(Value::Maybe(maybe)) => {
            (remove(m, &a.this, true)?, Unknown::new(maybe.guard.clone(), Type::Bool).into())
        }
        Some(_) => (remove(m, &a.this, true)?, false.into()),
    };
    Ok(object::record(m, [("value", value), ("done", done)]))
}

fn slice(m: &mut Machine, a: Arguments) -> Flow {
    let items = m.items(&a.this)?;
    let bounds = (number_or(m, a.get(0), 0.0)?, number_or(m, a.get(1), f64::INFINITY)?);
    let in_doubt = |cause| items.iter().map(|item| item.clone().maybe(cause)).collect();
    let cut = match &bounds {
        (Ok(start), Ok(end)) => {
            let from = clamp(*start, items.len());
            let to = clamp(*end, items.len());
            let counted = if *start >= 0.0 && *end >= items.len() as f64 {
                &items[..from]
            } else {
                &items[..]
            };
            object::gap_in(counted).map_or_else(|| items[from..to.max(from)].to_vec(), in_doubt)
        }
        (Err(unknown), _) | (_, Err(unknown)) => in_doubt(&unknown.cause),
    };
    Ok(object::new_array(m, cut).into())
}

fn splice(m: &mut Machine, a: Arguments) -> Flow {
    let mut items = m.items(&a.this)?;
    let added = a.positional.iter().skip(2).cloned();
    let default_count = if a.positional.len() == 1 { f64::INFINITY } else { 0.0 };
    let doubt = match (number_or(m, a.get(0), 0.0)?, number_or(m, a.get(1), default_count)?) {
        (Ok(start), Ok(count)) => {
            let from = clamp(start, items.len());
            let to = from + (count.max(0.0) as usize).min(items.len() - from);
            match object::gap_in(&items).filter(|_| to > from && to - from < items.len()) {
                Some(cause) => cause.clone(),
                None => {
                    let removed = items.splice(from..to, added).collect();
                    replace(m, &a.this, items)?;
                    return Ok(object::new_array(m, removed).into());
                }
            }
        }
        (Err(unknown), _) | (_, Err(unknown)) => unknown.cause.clone(),
    };
    replace(m, &a.this, items.into_iter().map(|item| item.maybe(&doubt)).chain(added).collect())?;
    Ok(Unknown::new(doubt, Type::Defined).into())
}

fn join(m: &mut Machine, a: Arguments) -> Flow {
    let separator = if matches!(a.get(0), Value::Undefined) { ",".into() } else { a.get(0) };
    let mut pieces = Vec::new();
    for (position, item) in m.items(&a.this)?.into_iter().enumerate() {
        pieces.extend((position > 0).then(|| separator.clone()));
        pieces.extend((!item.is_nullish()).then_some(item));
    }
    m.deeper(|m| convert::concatenate(m, &pieces))
}

/// `indexOf` or `includes`.
fn search(m: &mut Machine, a: &Arguments, wants_position: bool) -> Flow {
    let items = m.items(&a.this)?;
    let wanted = a.get(0);
    let start = clamp(known!(number_or(m, a.get(1), 0.0), Any), items.len());
    let mut doubt = None;
    let mut shifted = None;
    for (position, item) in items.iter().enumerate().skip(start) {
        let (value, guard) = if let Value::Maybe(maybe) = item {
            (&maybe.value, Some(&maybe.guard))
        } else {
            (item, None)
        };
        shifted = shifted.or(guard);
        // `includes` finds NaN, which equals nothing.
        let is_found = !wants_position && value.is(&wanted);
        let same = if is_found {
            true.into()
        } else {
            operators::strict_equal(m, value.clone(), wanted.clone())?
        };
        match (same, guard) {
            (Value::Bool(true), None) if !wants_position => return Ok(true.into()),
            (Value::Bool(true), None) if doubt.is_none() && shifted.is_none() => {
                return Ok(Value::Float(position as f64));
            }
            (Value::Bool(true), _) => doubt = doubt.or(shifted.cloned()),
            (Value::Unknown(unknown), _) => doubt = doubt.or(Some(unknown.cause.clone())),
            _ => {}
        }
    }
    Ok(match (doubt, wants_position) {
        (Some(cause), _) => {
            Unknown::new(cause, if wants_position { Type::Number } else { Type::Bool }).into()
        }
        (None, true) => Value::Float(-1.0),
        (None, false) => false.into(),
    })
}
