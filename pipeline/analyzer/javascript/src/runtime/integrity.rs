//! Frozen, sealed and non-extensible objects.
//!
//! A write to one is refused only where a `try` is ready for that. Elsewhere it would end a program
//! that is known to start, so it is a model's own bookkeeping.

use super::{object, throw};
use crate::Machine;
use crate::engine::{Flow, Str, Type, Value};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Closed,
    Sealed,
    Frozen,
}

pub fn raise(m: &mut Machine, target: Value, level: Level) -> Flow {
    if let Value::Object(id) = target {
        let current = m.runtime.integrity.entry(id).or_insert(level);
        *current = level.max(*current);
    }
    Ok(target)
}

pub fn reaches(m: &mut Machine, target: Value, level: Level) -> Flow {
    Ok(match target {
        Value::Object(id) => {
            m.runtime.integrity.get(&id).is_some_and(|current| *current >= level).into()
        }
        Value::Unknown(unknown) => unknown.derive(Type::Bool),
        _ => true.into(),
    })
}

/// Throws if the property, or with None a new item, cannot be written.
#[inline]
pub fn check_write(m: &mut Machine, target: &Value, key: Option<&Str>) -> Flow<()> {
    let Some(id) = target.as_object().filter(|_| m.is_closely_guarded()) else { return Ok(()) };
    let Some(&level) = m.runtime.integrity.get(&id) else { return Ok(()) };
    let is_allowed = key.is_some_and(|key| {
        let has_setter = object::lookup(m, id, key).is_some_and(|property| property.flags.accessor);
        let exists = m.heap[id].properties.get(key).is_some() || m.heap[id].list().is_some();
        has_setter || key.starts_with(super::SPECIAL_KEY) || (exists && level < Level::Frozen)
    });
    if is_allowed {
        Ok(())
    } else {
        Err(throw(m, "TypeError", "changes an object that is frozen".to_owned()))
    }
}
