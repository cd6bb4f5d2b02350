//! Frozen, sealed and non-extensible objects.

use super::{function, proxy, set_slot};
use crate::Machine;
use crate::engine::{Flow, ObjectId, Type, Value};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Closed,
    Sealed,
    Frozen,
}

/// None for an object that is extensible, or may be.
#[inline]
pub fn level(m: &Machine, id: ObjectId) -> Option<Level> {
    match m.heap[id].properties.get(&m.runtime.keys.integrity)?.value {
        Value::Int(level) => {
            [Level::Closed, Level::Sealed, Level::Frozen].get(level as usize).copied()
        }
        _ => None,
    }
}

fn target_of(m: &mut Machine, id: ObjectId) -> Flow<ObjectId> {
    let Some((target, handler)) = proxy::parts(m, id) else {
        function::add_lazy_fields(m, id)?;
        return Ok(id);
    };
    for trap in [
        "preventExtensions",
        "isExtensible",
        "ownKeys",
        "defineProperty",
        "getOwnPropertyDescriptor",
    ] {
        proxy::doubt_trap(m, handler, trap);
    }
    target_of(m, target)
}

pub fn raise(m: &mut Machine, target: Value, wanted: Level) -> Flow {
    if let Value::Object(id) = target {
        let id = target_of(m, id)?;
        let raised = level(m, id).map_or(wanted, |level| level.max(wanted));
        set_slot(m, id, &m.runtime.keys.integrity.clone(), Value::Int(raised as i64));
        apply_level(m, id);
    }
    Ok(target)
}

/// Gives the stored properties the attributes that the object's level implies.
pub fn apply_level(m: &mut Machine, id: ObjectId) {
    let Some(level) = level(m, id).filter(|level| *level >= Level::Sealed) else { return };
    for property in m.heap.edit(id).properties.iter_mut().filter(|it| !super::is_private(&it.key)) {
        property.flags.fixed = true;
        property.flags.read_only |= level == Level::Frozen && !property.flags.accessor;
    }
}

pub fn reaches(m: &mut Machine, target: Value, wanted: Level) -> Flow {
    let id = match target {
        Value::Object(id) => target_of(m, id)?,
        Value::Unknown(unknown) => return Ok(unknown.derive(Type::Bool)),
        _ => return Ok(true.into()),
    };
    let object = &m.heap[id];
    let mark = object.properties.get(&m.runtime.keys.integrity);
    if let Some(cause) = mark.and_then(|it| it.value.doubt()).or(object.open.as_ref()) {
        return Ok(crate::engine::Unknown::new(cause.clone(), Type::Bool).into());
    }
    let Some(level) = level(m, id) else { return Ok(false.into()) };
    let mut properties = object.properties.iter().filter(|it| !super::is_private(&it.key));
    let is_reached = level >= wanted
        || object.list().is_none_or(|items| items.is_empty() && wanted == Level::Sealed)
            && properties.all(|it| {
                it.flags.fixed
                    && (wanted == Level::Sealed || it.flags.accessor || it.flags.read_only)
            });
    Ok(is_reached.into())
}
