//! Indexing and slicing.

use super::membership;
use super::objects::*;
use super::{Table, attributes, calls, classes, deeper, errors, unknowns};
use crate::M;
use crate::builtins::{dicts, lists, numbers};
use crate::engine::{Flow, ObjectId, Signal, Type, Value};

pub fn new_slice(m: &mut M, [start, stop, step]: [Value; 3]) -> Value {
    new_instance(m, SLICE, [("start", start), ("stop", stop), ("step", step)])
}

pub fn get(m: &mut M, object: Value, key: Value) -> Flow {
    split!(m, object => get(m, object, key.clone()));
    let object = unknowns::used(m, object);
    let class = class_of(m, &object);
    if is_core(class) || object.doubt().is_some() {
        return get_stored(m, object, key);
    }
    if let Some(method) = attributes::lookup_named(m, class, "__getitem__") {
        return deeper(m, |m| calls::apply(m, method, [object, key]));
    }
    let Some(generic) = as_class(m, &object) else {
        return calls::special(m, &object, "__getitem__", [key])?
            .map_or_else(|| unsupported(m, &object), Ok);
    };
    match attributes::lookup_named(m, generic, "__class_getitem__") {
        Some(method) => {
            let method = attributes::bind(m, method, &Value::Undefined, generic)?;
            calls::apply(m, method, [key])
        }
        None if may_be_generic(m, generic) => Ok(membership::generic_alias(m, object, key)),
        None => Ok(super::unchecked(m, "a subscript of this class")),
    }
}

/// Whether the real class, or one of its bases, may take type arguments.
fn may_be_generic(m: &M, class: ObjectId) -> bool {
    let is_generic = |it: &ObjectId| {
        !matches!(*it, INT | BOOL | FLOAT | STR | BYTES | OBJECT)
            && super::imports::defines_in_model(m, *it)
    };
    ancestors(m, class).iter().any(is_generic) || classes::unknown_base(m, class).is_some()
}

fn unsupported(m: &mut M, object: &Value) -> Flow {
    match class_info(m, class_of(m, object)).map(|info| (info.model.clone(), info.name.clone())) {
        Some((None, class)) => {
            Err(errors::fail(m, "TypeError", format!("'{class}' object is not subscriptable")))
        }
        _ => Ok(super::unchecked(m, "this subscript")),
    }
}

enum Selection {
    One(usize),
    /// The positions, and where an empty run of them lies.
    Many(Vec<usize>, usize),
    Unknown(Value),
}

fn select(m: &mut M, key: Value, length: usize) -> Flow<Selection> {
    let key = numbers::index(m, key)?;
    let length = length as i64;
    if let Some(index) = numbers::integer(&key) {
        let index = if index < 0 { index + length } else { index };
        return if (0..length).contains(&index) {
            Ok(Selection::One(index as usize))
        } else {
            Err(out_of_range(m))
        };
    }
    if let Some(cause) = key.doubt() {
        unknowns::may_fail_for(m, cause);
        return Ok(Selection::Unknown(key));
    }
    if class_of(m, &key) != SLICE {
        return Err(errors::fail(m, "TypeError", "indices must be integers or slices"));
    }
    let mut parts =
        ["start", "stop", "step"].map(|name| field(m, &key, name).unwrap_or(Value::Null));
    for part in &mut parts {
        *part = numbers::index(m, part.clone())?;
        if numbers::integer(part).is_none() && !part.is_nullish() && part.doubt().is_none() {
            return Err(errors::fail(m, "TypeError", "slice indices must be integers"));
        }
    }
    if numbers::integer(&parts[2]) == Some(0) {
        return Err(errors::fail(m, "ValueError", "slice step cannot be zero"));
    }
    if let Some(doubt) = parts.iter().find(|part| part.doubt().is_some()) {
        return Ok(Selection::Unknown(doubt.clone()));
    }
    let [start, stop, step] = parts.each_ref().map(numbers::integer);
    let step = step.filter(|step| *step != 0).unwrap_or(1).clamp(-length - 1, length + 1);
    let (lowest, highest) = if step > 0 { (0, length) } else { (-1, length - 1) };
    let clamp =
        |index: i64| (if index < 0 { index + length } else { index }).clamp(lowest, highest);
    let start = start.map_or(if step > 0 { lowest } else { highest }, clamp);
    let stop = stop.map_or(if step > 0 { highest } else { lowest }, clamp);
    let positions = std::iter::successors(Some(start), |at| Some(at + step));
    let positions = positions.take_while(|at| if step > 0 { *at < stop } else { *at > stop });
    let positions: Vec<usize> = positions.map(|at| at as usize).collect();
    m.spend(positions.len() / 4)?;
    Ok(Selection::Many(positions, start.max(0) as usize))
}

fn out_of_range(m: &mut M) -> Signal {
    errors::fail(m, "IndexError", "index out of range")
}

pub fn get_stored(m: &mut M, object: Value, key: Value) -> Flow {
    let object = unboxed(m, object);
    match (&object, special(m, &object)) {
        (Value::Unknown(unknown), _) => {
            // A name in a library that is given types is a generic class.
            if class_of(m, &key) != SLICE
                && (unknowns::library_object(unknown).is_none() || key.as_str().is_some())
            {
                unknowns::may_fail(m, unknown);
            }
            Ok(if unknown.ty == Type::Text {
                unknowns::of(&unknown.cause, Type::Text)
            } else {
                unknown.part("()").into()
            })
        }
        (Value::Str(text), _) => {
            m.spend(if text.is_ascii() { 0 } else { text.len() / 16 })?;
            let letters: Option<Vec<char>> = (!text.is_ascii()).then(|| text.chars().collect());
            let letter = |at: usize| {
                letters.as_ref().map_or_else(|| char::from(text.as_bytes()[at]), |all| all[at])
            };
            Ok(match select(m, key, letters.as_ref().map_or(text.len(), Vec::len))? {
                Selection::One(at) => letter(at).to_string().into(),
                Selection::Many(positions, _) => {
                    positions.into_iter().map(letter).collect::<String>().into()
                }
                Selection::Unknown(doubt) => {
                    doubt.doubt().map_or(Value::Null, |cause| unknowns::of(cause, Type::Text))
                }
            })
        }
        (_, Some(Special::Bytes(bytes))) => {
            let is_slice = class_of(m, &key) == SLICE;
            Ok(match get_stored(m, bytes.clone().into(), key)? {
                Value::Str(part) if is_slice => new_bytes(m, part),
                Value::Str(part) => Value::Int(part.chars().next().map_or(0, |byte| byte as i64)),
                other => {
                    other.as_unknown().map_or(Value::Null, |unknown| unknown.derive(Type::Defined))
                }
            })
        }
        (&Value::Object(id), _) if as_map(m, &object).is_some() => {
            match dicts::lookup(m, id, &key)? {
                Some(Value::Maybe(maybe))
                    if attributes::lookup_named(m, class_of(m, &object), "__missing__")
                        .is_some() =>
                {
                    let mut absent = |m: &mut M| {
                        calls::special(m, &object, "__missing__", [key.clone()])
                            .map(Option::unwrap_or_default)
                    };
                    m.fork(&maybe.guard, &mut absent, &mut |_| Ok(maybe.value.clone()))
                }
                Some(value) => Ok(unknowns::there(m, value)),
                None => {
                    match (calls::special(m, &object, "__missing__", [key.clone()])?, key.doubt()) {
                        (Some(value), _) => Ok(value),
                        (None, Some(cause)) => Ok(unknowns::there(m, Value::any_entries(cause))),
                        (None, None) => Err(errors::fail_with(m, "KeyError", key)),
                    }
                }
            }
        }
        (&Value::Object(id), _) if sequence(m, &object).is_some() => from_sequence(m, id, key),
        _ => unsupported(m, &object),
    }
}

fn from_sequence(m: &mut M, id: ObjectId, key: Value) -> Flow {
    fn items(m: &M, id: ObjectId) -> &[Value] {
        m.heap[id].list().map_or(&[], Vec::as_slice)
    }
    let class =
        [TUPLE, RANGE].into_iter().find(|it| is_instance(m, &id.into(), *it)).unwrap_or(LIST);
    let length = items(m, id).len();
    let is_slice = class_of(m, &key) == SLICE;
    // Positions are certain up to the first entry that may be absent, counting from the end that
    // the index does.
    let counted = match key {
        Value::Int(index) if index >= 0 => &items(m, id)[..length.min(index as usize + 1)],
        Value::Int(index) => &items(m, id)[length.saturating_sub(index.unsigned_abs() as usize)..],
        _ => items(m, id),
    };
    let work = counted.len() / 32;
    let gap = lists::gap(counted).or(m.heap[id].open.as_ref()).cloned();
    m.spend(work)?;
    match (gap, is_slice) {
        (Some(gap), false) => {
            unknowns::may_fail_for(m, &gap);
            return Ok(m.read_anywhere(id, None, &gap).another());
        }
        (Some(gap), true) => {
            let [start, stop, step] =
                ["start", "stop", "step"].map(|name| field(m, &key, name).unwrap_or(Value::Null));
            let start = if start.is_nullish() {
                Some(0)
            } else {
                numbers::integer(&start).and_then(|it| usize::try_from(it).ok())
            };
            let is_tail = |start: &usize| {
                stop.is_nullish()
                    && step.is_nullish()
                    && *start <= length
                    && lists::gap(&items(m, id)[..*start]).is_none()
            };
            let kept = match start
                .filter(is_tail)
                .filter(|start| *start == 0 || m.heap[id].open.is_none())
            {
                Some(start) => items(m, id)[start..].to_vec(),
                None => items(m, id).iter().map(|item| item.clone().maybe(&gap)).collect(),
            };
            return Ok(lists::ordered_like(m, class, kept, &id.into()));
        }
        (None, _) => {}
    }
    Ok(match select(m, key, length)? {
        Selection::One(at) => items(m, id)[at].clone(),
        Selection::Many(positions, _) => {
            let selected = positions.into_iter().map(|at| items(m, id)[at].clone()).collect();
            new_sequence(m, class, selected)
        }
        Selection::Unknown(doubt) => match doubt.doubt() {
            Some(cause) if is_slice => {
                let kept = items(m, id).iter().map(|item| item.clone().maybe(cause)).collect();
                new_sequence(m, class, kept)
            }
            cause => cause.map_or(Value::Null, |cause| m.read_anywhere(id, None, cause).another()),
        },
    })
}

pub fn set(m: &mut M, object: Value, key: Value, value: Value) -> Flow {
    split!(m, object => set(m, object, key.clone(), value.clone()));
    let object = unknowns::used(m, object);
    if is_core(class_of(m, &object)) || object.doubt().is_some() {
        return change_stored(m, object, key, Some(value));
    }
    calls::special(m, &object, "__setitem__", [key, value])?
        .map_or_else(|| unsupported(m, &object), Ok)
}

pub fn delete(m: &mut M, object: Value, key: Value) -> Flow {
    split!(m, object => delete(m, object, key.clone()));
    let object = unknowns::used(m, object);
    if is_core(class_of(m, &object)) || object.doubt().is_some() {
        return change_stored(m, object, key, None);
    }
    calls::special(m, &object, "__delitem__", [key])?.map_or_else(|| unsupported(m, &object), Ok)
}

/// Replaces entries, or with None removes them.
pub fn change_stored(m: &mut M, object: Value, key: Value, value: Option<Value>) -> Flow {
    if let Some(dict) = as_map(m, &object) {
        match value {
            Some(value) => dicts::store(m, dict, key, value)?,
            None if dicts::remove(m, dict, &key)?.is_none() => {
                return Err(errors::fail_with(m, "KeyError", key));
            }
            None => {}
        }
        return Ok(Value::Null);
    }
    let items = sequence(m, &object).filter(|_| is_instance(m, &object, LIST));
    let (Some(id), Some(items)) = (object.as_object(), items) else {
        let Value::Unknown(owner) = &object else { return unsupported(m, &object) };
        unknowns::may_fail(m, owner);
        return m.escape(&value.unwrap_or_default(), owner).map(|()| Value::Null);
    };
    let length = items.len();
    let gap = lists::gap(items).or(m.heap[id].open.as_ref()).cloned();
    m.spend(length / 32)?;
    let is_slice = class_of(m, &key) == SLICE;
    let step = field(m, &key, "step").filter(|step| !step.is_nullish() && !step.is(&Value::Int(1)));
    let is_extended = is_slice && value.is_some() && step.is_some();
    let added = match value {
        Some(value) if is_slice => m.items(&value)?,
        value => value.into_iter().collect(),
    };
    let is_whole = is_slice
        && ["start", "stop"]
            .iter()
            .all(|name| field(m, &key, name).is_none_or(|it| it.is_nullish()));
    let selection = match gap {
        Some(gap) if !is_whole => Selection::Unknown(unknowns::of(&gap, Type::Any)),
        _ => select(m, key, length)?,
    };
    if let (Selection::Unknown(doubt), [item], false) = (&selection, &added[..], is_slice)
        && let Some(cause) = doubt.doubt()
    {
        m.write_anywhere(id, item, cause);
        return Ok(Value::Null);
    }
    if let Selection::Many(positions, _) = &selection
        && is_extended
        && positions.len() != added.len()
    {
        return Err(errors::fail(m, "ValueError", "the sizes of the slices differ"));
    }
    let Some(items) = m.heap.edit(id).list_mut() else { return Ok(Value::Null) };
    match selection {
        Selection::One(at) => {
            items.splice(at..=at, added);
        }
        Selection::Many(positions, _) if positions.len() == added.len() => {
            positions.into_iter().zip(added).for_each(|(at, item)| items[at] = item);
        }
        Selection::Many(positions, start) => {
            let mut is_kept = vec![true; length];
            positions.into_iter().for_each(|at| is_kept[at] = false);
            let mut is_kept = is_kept.into_iter();
            items.retain(|_| is_kept.next().unwrap_or(true));
            let start = start.min(items.len());
            items.splice(start..start, added);
        }
        Selection::Unknown(doubt) => {
            if let Some(cause) = doubt.doubt() {
                *items = items.drain(..).chain(added).map(|item| item.maybe(cause)).collect();
            }
        }
    }
    Ok(Value::Null)
}

pub const READING: Table = &[("__getitem__", |m, a| get_stored(m, a.this.clone(), a.get(0)))];
pub const WRITING: Table = &[
    ("__setitem__", |m, a| change_stored(m, a.this.clone(), a.get(0), Some(a.get(1)))),
    ("__delitem__", |m, a| change_stored(m, a.this.clone(), a.get(0), None)),
];
