//! `Copy` and `Clone`.

use super::Special;
use super::unmodelled::is_cell;
use super::values::{Class, Values, beside, inner};
use crate::Machine;
use crate::engine::{Flow, Hint, Kind, ObjectId, Value};

/// Whether the value may be `Copy`, and has parts to change. Copying one that is really moved does
/// no harm.
pub fn is_copied(m: &Machine, value: &Value) -> bool {
    let Some(id) = value.as_object() else { return false };
    match m.class(value) {
        Some(class) => matches!(class, Class::Tuple | Class::Present | Class::Array),
        None if m.heap[id].properties.is_empty() => false,
        None => m.instance(value).is_some_and(|own| own.item.attributes.derives("Copy")),
    }
}

pub fn copy(m: &mut Machine, value: Value) -> Flow {
    if value.has_alternatives() && value.objects().any(|id| is_copied(m, &id.into())) {
        return m.split(&value, &mut copy);
    }
    match value.as_object().filter(|_| is_copied(m, &value)) {
        Some(id) => rebuild(m, id, |m, part| copy(m, part.clone())),
        None => Ok(value),
    }
}

/// The same items, in a list that is no array.
pub fn to_vector(m: &mut Machine, value: Value) -> Value {
    match m.as_list(&value).filter(|_| m.class(&value) == Some(Class::Array)).cloned() {
        Some(items) => m.list(items),
        None => value,
    }
}

/// A deep copy. A value that is not `Clone` can only have been reached through a pointer, and so is
/// shared.
pub fn clone(m: &mut Machine, value: &Value) -> Flow {
    if let Some(unknown) = value.as_unknown()
        && let Hint::Candidate(id) = unknown.hint
    {
        return Ok(clone(m, &id.into())?.maybe(&unknown.cause).present());
    }
    let value = m.read(value.clone());
    if value.has_alternatives() {
        return m.split(&value, &mut |m, one| clone(m, &one));
    }
    if m.is_untyped_default(&value) {
        return Ok(m.new_special(Special::Default));
    }
    let Some(id) = value.as_object() else { return Ok(value) };
    let is_shared = match m.instance(&value) {
        _ if m.runtime.pointed_cells.contains(&id) => true,
        Some(own) => own.variant().fields.is_empty() || !own.item.attributes.derives("Clone"),
        None => {
            m.class(&value) == Some(Class::SharedMap)
                || matches!(m.heap[id].kind, Kind::Special(_) | Kind::Closure(..))
        }
    };
    if is_shared { Ok(value) } else { rebuild(m, id, clone) }
}

/// A deep copy that shares the cells, whether or not the value is `Clone`.
pub fn duplicate(m: &mut Machine, value: &Value) -> Flow {
    let is_owned = |id: &ObjectId| {
        !is_cell(m, *id) && !matches!(m.heap[*id].kind, Kind::Special(_) | Kind::Closure(..))
    };
    match value.as_object().filter(is_owned) {
        Some(id) => rebuild(m, id, duplicate),
        None if value.has_alternatives() => m.split(value, &mut |m, one| duplicate(m, &one)),
        None => Ok(value.clone()),
    }
}

/// Notes that a shared pointer now leads to the value, so that clones share its cells.
pub fn note_pointed(m: &mut Machine, value: &Value) {
    let mut pending: Vec<ObjectId> = value.objects().collect();
    while let Some(id) = pending.pop().filter(|_| m.spend(1).is_ok()) {
        if is_cell(m, id) {
            m.runtime.pointed_cells.insert(id);
        } else {
            pending.extend(m.heap[id].values().flat_map(Value::objects));
        }
    }
}

fn rebuild(m: &mut Machine, id: ObjectId, part: fn(&mut Machine, &Value) -> Flow) -> Flow {
    m.deeper(|m| {
        let mut object = m.heap[id].clone();
        for field in object.properties.iter().cloned().collect::<Vec<_>>() {
            object.properties.set(&field.key, part(m, &field.value)?);
        }
        for entry in object.list_mut().into_iter().flatten() {
            *entry = beside(entry, part(m, inner(entry))?);
        }
        for (_, entry) in object.map_mut().into_iter().flat_map(|map| map.values_mut()) {
            *entry = beside(entry, part(m, inner(entry))?);
        }
        m.spend(object.list().map_or(0, Vec::len) + object.map().map_or(0, |map| map.len()))?;
        let copy = m.allocate(object.parent, object.kind);
        if m.runtime.results.contains(&id) {
            m.runtime.results.insert(copy);
        }
        let made = m.heap.edit(copy);
        made.properties = object.properties;
        made.open = object.open;
        made.place = object.place;
        Ok(copy.into())
    })
}
