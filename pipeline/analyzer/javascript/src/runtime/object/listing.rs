//! Which properties an object has, and copies of them.

use std::rc::Rc;

use super::descriptor::{self, Own};
use super::{array, define, function, get_from, is_private, key_value, proxy, set};
use crate::Machine;
use crate::engine::{Cause, Flags, Flow, Hint, ObjectId, Str, Type, Unknown, Value};
use crate::runtime::{Mode, SPECIAL_KEY, convert, errors, unknowns};

/// Whether a property exists: a boolean, or an unknown.
pub fn has(m: &mut Machine, target: &Value, key: &Value, inherits: bool) -> Flow {
    if target.has_alternatives() {
        return m.split(target, &mut |m, target| has(m, &target, key, inherits));
    }
    let key = convert::to_key(m, key)?;
    let id = match convert::to_object(m, target)? {
        Ok(id) => id,
        Err(unknown) => return Ok(unknown.derive(Type::Bool)),
    };
    let key = match key {
        Ok(key) => key,
        Err(key) => {
            let object = &m.heap[id];
            let is_closed =
                object.open.is_none() && matches!(object.kind, crate::engine::Kind::Plain);
            let may_have = object.properties.iter().any(|it| unknowns::may_be_key(&key, &it.key));
            return Ok(if is_closed && !may_have { false.into() } else { key.derive(Type::Bool) });
        }
    };
    let mut doubt = None;
    let mut next = Some(id);
    while let Some(link) = next {
        if let Some((inner, handler)) = proxy::parts(m, link).filter(|_| inherits) {
            return match proxy::trap(m, inner, handler, "has", [inner.into(), key_value(&key)])? {
                Some(answer) => convert::to_boolean(m, answer),
                None => has(m, &inner.into(), &key_value(&key), inherits),
            };
        }
        match descriptor::own(m, link, &key)? {
            Own::Present(..) => return Ok(true.into()),
            Own::Unknown(cause) => doubt = doubt.or(Some(cause)),
            Own::Absent => {}
        }
        next = m.heap[link].parent.filter(|_| inherits);
    }
    Ok(doubt.map_or(false.into(), |cause| Unknown::new(cause, Type::Bool).into()))
}

type Keys = Vec<(Str, Option<Rc<Cause>>)>;

/// An object's own keys in JavaScript's order, each with the guard on its presence if it has one.
pub fn own_keys(m: &mut Machine, id: ObjectId, hidden_too: bool) -> Flow<Keys> {
    if let Some((inner, handler)) = proxy::parts(m, id) {
        return keys_of_proxy(m, id, inner, handler, hidden_too);
    }
    if hidden_too {
        function::add_lazy_fields(m, id)?;
    }
    let object = &m.heap[id];
    let guard = |value: &Value| match value {
        Value::Maybe(maybe) => Some(maybe.guard.clone()),
        _ => None,
    };
    let items = object.list().map_or(&[][..], Vec::as_slice);
    let gap = array::gap_in(items);
    let mut keys: Keys = (0..items.len()).map(|at| (at.to_string().into(), gap.cloned())).collect();
    if hidden_too && object.list().is_some() {
        keys.push((m.runtime.keys.length.clone(), None));
    }
    let is_listed = |key: &Str, flags: Flags| !flags.hidden || hidden_too && !is_private(key);
    let fields = object.properties.iter().filter(|field| is_listed(&field.key, field.flags));
    keys.extend(fields.map(|field| (field.key.clone(), guard(&field.value))));
    let rank = |key: &Str| match key.starts_with(SPECIAL_KEY) {
        true => usize::MAX,
        false => array::index(key).unwrap_or(usize::MAX - 1),
    };
    if keys.iter().any(|(key, _)| rank(key) != usize::MAX - 1) {
        keys.sort_by_key(|(key, _)| rank(key));
    }
    m.spend(keys.len())?;
    Ok(keys)
}

fn keys_of_proxy(
    m: &mut Machine,
    id: ObjectId,
    inner: ObjectId,
    handler: ObjectId,
    hidden_too: bool,
) -> Flow<Keys> {
    let all = match proxy::trap(m, inner, handler, "ownKeys", [inner.into()])? {
        None => own_keys(m, inner, true)?,
        Some(listed) => {
            let mut keys = Keys::new();
            for entry in m.items(&listed)? {
                match entry.inner() {
                    Value::Str(key) | Value::Symbol(key) if keys.iter().all(|it| it.0 != *key) => {
                        keys.push((key.clone(), entry.doubt().cloned()));
                    }
                    Value::Unknown(unknown) => m.heap.edit(id).open = Some(unknown.cause.clone()),
                    _ => {
                        return Err(errors::throw(m, "TypeError", "a key is not valid".to_owned()));
                    }
                }
            }
            keys
        }
    };
    if hidden_too {
        return Ok(all);
    }
    let mut keys = Keys::new();
    for (key, guard) in all {
        match descriptor::own(m, id, &key)? {
            Own::Present(_, flags) if !flags.hidden => keys.push((key, guard)),
            Own::Unknown(cause) => keys.push((key, Some(cause))),
            _ => {}
        }
    }
    Ok(keys)
}

/// The enumerable own fields with their values. One that may be absent is a [`Value::Maybe`].
pub fn entries(m: &mut Machine, id: ObjectId, symbols_too: bool) -> Flow<Vec<(Str, Value)>> {
    let mut keys = own_keys(m, id, false)?;
    keys.retain(|(key, _)| symbols_too || !key.starts_with(SPECIAL_KEY));
    let is_stored = matches!(m.heap[id].kind, crate::engine::Kind::Plain);
    let mut entries = Vec::with_capacity(keys.len());
    for (key, guard) in keys {
        let value = match m.heap[id].properties.get(&key) {
            // An earlier getter has removed or hidden it.
            None if is_stored => continue,
            Some(property) if property.flags.hidden => continue,
            Some(property) if !property.flags.accessor => property.value.clone(),
            _ => guard.iter().fold(get_from(m, id, &key, &id.into())?, Value::maybe),
        };
        entries.push((key, value));
    }
    Ok(entries)
}

/// `{ ...source }` or, with `assigns`, `Object.assign`.
pub fn copy_fields(m: &mut Machine, target: ObjectId, source: &Value, assigns: bool) -> Flow<()> {
    let (id, guard) = match source {
        Value::Object(id) => (*id, None),
        Value::Unknown(unknown) => match unknown.hint {
            Hint::Candidate(id) => (id, Some(&unknown.cause)),
            Hint::OneOf(_) => {
                let mut copy = |m: &mut Machine, source| {
                    copy_fields(m, target, &source, assigns).map(|()| Value::Undefined)
                };
                return m.split(source, &mut copy).map(drop);
            }
            _ if unknown.truthy == Some(false) => return Ok(()),
            _ => {
                allow_any_fields(m, target, &unknown.cause, None);
                return Ok(());
            }
        },
        Value::Str(_) if let Ok(id) = convert::to_object(m, source)? => (id, None),
        _ => return Ok(()),
    };
    let fields = entries(m, id, true)?;
    if let Some(cause) = m.heap[id].open.clone() {
        allow_any_fields(m, target, &cause, m.heap[id].unlisted());
    }
    for (key, value) in fields {
        let value = guard.into_iter().fold(value, Value::maybe);
        let value = match (&value, super::slot(m, target, &key)) {
            (Value::Maybe(maybe), Some(earlier)) => {
                m.merge_values(&earlier, &maybe.value, &maybe.guard)
            }
            _ => value,
        };
        if assigns && !matches!(value, Value::Maybe(_)) {
            let mode = m.runtime.mode.at_least_strict();
            let mode = std::mem::replace(&mut m.runtime.mode, mode);
            let result = set(m, &target.into(), &key, value);
            m.runtime.mode = mode;
            result?;
        } else {
            define(m, target, &key, value, Flags::PLAIN);
        }
    }
    Ok(())
}

/// Fields that are not known have been copied over those that the object had.
fn allow_any_fields(m: &mut Machine, target: ObjectId, cause: &Rc<Cause>, values: Option<Value>) {
    // A model copies a schema's fields, and that the result is open is its gap.
    if m.runtime.mode == Mode::Library {
        m.heap.edit(target).open = Some(cause.clone());
        return;
    }
    let anything = || Unknown::new(cause.clone(), Type::Any).into();
    m.write_anywhere(target, &values.unwrap_or_else(anything), cause);
}
