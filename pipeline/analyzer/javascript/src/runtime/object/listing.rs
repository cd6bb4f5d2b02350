//! Which properties an object has, and copies of them.

use std::rc::Rc;

use super::{
    accessor_pair, array_index, chain, define, get, get_from, key_value, proxy, record, set, trap,
};
use crate::Machine;
use crate::engine::{Cause, Flags, Flow, Hint, Language, ObjectId, Str, Type, Unknown, Value};
use crate::runtime::{JavaScript, SPECIAL_KEY, convert, iterate};

/// Whether a property exists: a boolean, or an unknown.
pub fn has(m: &mut Machine, target: &Value, key: &Value, inherits: bool) -> Flow {
    let (id, key) = match (target, convert::to_key(m, key)?) {
        (Value::Unknown(unknown), _) => return Ok(unknown.derive(Type::Bool)),
        (Value::Object(id), Err(unknown)) => {
            let is_empty = JavaScript::is_data(m, *id)
                && m.heap[*id].properties.is_empty()
                && m.heap[*id].list().is_none();
            return Ok(if is_empty && m.heap[*id].open.is_none() {
                false.into()
            } else {
                unknown.derive(Type::Bool)
            });
        }
        (Value::Object(id), Ok(key)) => (*id, key),
        _ => return Ok(false.into()),
    };
    if let Some((inner, handler)) = proxy(m, id) {
        let trapped = trap(m, handler, "has", [inner.into(), key_value(&key)]);
        return trapped.unwrap_or_else(|| has(m, &inner.into(), &key_value(&key), inherits));
    }
    let links = || chain(m, id).take(if inherits { usize::MAX } else { 1 });
    let doubt = match links()
        .find_map(|link| m.heap[link].properties.get(&key))
        .map(|property| &property.value)
    {
        Some(Value::Maybe(maybe)) => Some(&maybe.guard),
        Some(_) => return Ok(true.into()),
        None if let Some(items) = m.heap[id].list() => {
            return Ok((key == m.runtime.keys.length
                || array_index(&key).is_some_and(|index| index < items.len()))
            .into());
        }
        None => links()
            .find_map(|link| m.heap[link].open.as_ref())
            .filter(|_| !key.starts_with(SPECIAL_KEY)),
    };
    Ok(doubt.map_or(false.into(), |cause| Unknown::new(cause.clone(), Type::Bool).into()))
}

/// An object's own keys in JavaScript's order, each with the guard on its presence if it has one.
pub fn own_keys(
    m: &mut Machine,
    id: ObjectId,
    hidden_too: bool,
) -> Flow<Vec<(Str, Option<Rc<Cause>>)>> {
    if let Some((inner, handler)) = proxy(m, id) {
        let Some(listed) = trap(m, handler, "ownKeys", [inner.into()]).transpose()? else {
            return own_keys(m, inner, hidden_too);
        };
        return Ok(m
            .items(&listed)?
            .iter()
            .filter_map(|key| Some((key.as_str()?.clone(), None)))
            .collect());
    }
    let object = &m.heap[id];
    let guard = |value: &Value| {
        if let Value::Maybe(maybe) = value { Some(maybe.guard.clone()) } else { None }
    };
    let items = object
        .list()
        .into_iter()
        .flatten()
        .enumerate()
        .map(|(at, item)| (at.to_string().into(), guard(item)));
    let fields = object.properties.iter().filter(|property| hidden_too || !property.flags.hidden);
    let mut keys: Vec<(Str, _)> =
        items.chain(fields.map(|field| (field.key.clone(), guard(&field.value)))).collect();
    if keys.iter().any(|(key, _)| array_index(key).is_some()) {
        keys.sort_by_key(|(key, _)| array_index(key).unwrap_or(usize::MAX));
    }
    m.spend(keys.len())?;
    Ok(keys)
}

/// The enumerable own fields with their values. One that may be absent is a [`Value::Maybe`].
pub fn entries(m: &mut Machine, id: ObjectId, symbols_too: bool) -> Flow<Vec<(Str, Value)>> {
    let keys = own_keys(m, id, false)?;
    let mut entries = Vec::with_capacity(keys.len());
    for (key, _) in keys.into_iter().filter(|(key, _)| symbols_too || !key.starts_with(SPECIAL_KEY))
    {
        let value = match m.heap[id].properties.get(&key) {
            Some(property) if !property.flags.accessor => property.value.clone(),
            None if let Some(item) =
                m.heap[id].list().and_then(|items| items.get(array_index(&key)?)) =>
            {
                item.clone()
            }
            _ => get_from(m, id, &key, &id.into())?,
        };
        entries.push((key, value));
    }
    Ok(entries)
}

/// `{ ...source }` or, with `assigns`, `Object.assign`.
pub fn copy_fields(m: &mut Machine, target: ObjectId, source: &Value, assigns: bool) -> Flow<()> {
    let (fields, open) = match source {
        Value::Object(id) => (entries(m, *id, true)?, m.heap[*id].open.clone()),
        Value::Unknown(unknown) => match unknown.hint {
            Hint::Candidate(id) => {
                let fields = entries(m, id, true)?
                    .into_iter()
                    .map(|(key, value)| (key, value.maybe(&unknown.cause)));
                (fields.collect(), m.heap[id].open.clone())
            }
            _ if unknown.truthy == Some(false) => return Ok(()),
            _ => (Vec::new(), Some(unknown.cause.clone())),
        },
        Value::Str(_) => {
            return iterate::to_array(m, source.clone())
                .and_then(|it| copy_fields(m, target, &it, assigns));
        }
        _ => return Ok(()),
    };
    if open.is_some() {
        m.heap.edit(target).open = open;
    }
    for (key, value) in fields {
        let value = match (&value, m.heap[target].properties.get(&key)) {
            (Value::Maybe(maybe), Some(earlier)) => {
                m.merge_values(&earlier.value.clone(), &maybe.value, &maybe.guard)
            }
            _ => value,
        };
        if assigns && !matches!(value, Value::Maybe(_)) {
            set(m, &target.into(), &key, value)?;
        } else {
            define(m, target, &key, value, Flags::PLAIN);
        }
    }
    Ok(())
}

/// `Object.getOwnPropertyDescriptor`.
pub fn describe(m: &mut Machine, target: Value, key: Value) -> Flow {
    let exists = has(m, &target, &key, false)?;
    let (Value::Object(id), Ok(key), Value::Bool(true)) =
        (&target, convert::to_key(m, &key)?, &exists)
    else {
        return Ok(exists
            .as_unknown()
            .map_or(Value::Undefined, |unknown| unknown.derive(Type::Any)));
    };
    let enumerable = (
        "enumerable",
        m.heap[*id].properties.get(&key).is_none_or(|field| !field.flags.hidden).into(),
    );
    let configurable = ("configurable", true.into());
    Ok(match accessor_pair(m, *id, &key) {
        Some((get, set)) => record(m, [("get", get), ("set", set), enumerable, configurable]),
        None => {
            let value = get(m, &target, &key)?;
            record(m, [("value", value), ("writable", true.into()), enumerable, configurable])
        }
    })
}
