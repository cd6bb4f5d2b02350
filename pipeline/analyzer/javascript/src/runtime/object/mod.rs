//! Objects and their properties.

pub mod array;
pub mod descriptor;
pub mod function;
pub mod integrity;
mod listing;
pub mod proxy;
mod read;
mod write;

use std::rc::Rc;

pub use listing::{copy_fields, entries, has, own_keys};
pub use read::{get, get_computed, get_from, get_super};
pub use write::{assign, define_computed, delete, remove, set, set_computed};

use super::{JavaScript, SPECIAL_KEY, Special};
use crate::Machine;
use crate::engine::{Cause, Flags, Kind, Language, ObjectId, Property, Str, Value};

pub fn new_object(m: &mut Machine) -> ObjectId {
    m.allocate(Some(m.runtime.prototypes.object), Kind::Plain)
}

pub fn new_array(m: &mut Machine, items: Vec<Value>) -> ObjectId {
    m.allocate(Some(m.runtime.prototypes.array), Kind::List(items))
}

pub fn record<const N: usize>(m: &mut Machine, fields: [(&str, Value); N]) -> Value {
    let names = &m.runtime.program.names;
    let fields = fields.into_iter().map(|(key, value)| (names.intern(key), value)).collect();
    JavaScript::new_record(m, fields)
}

/// An object of which any property may exist, for something unknown that others inherit from.
fn open_object(m: &mut Machine, unknown: &Value, cause: &Rc<Cause>) -> ObjectId {
    let id = new_object(m);
    let object = m.heap.edit(id);
    object.open = Some(cause.clone());
    object.strays = Some(Rc::new(unknown.clone()));
    id
}

pub fn set_parent(m: &mut Machine, id: ObjectId, parent: &Value) {
    let parent = match parent.doubt() {
        Some(cause) => Some(open_object(m, parent, cause)),
        None => parent.as_object(),
    };
    if !parent.is_some_and(|parent| chain(m, parent).any(|link| link == id)) {
        m.heap.edit(id).parent = parent;
    }
}

/// An object and its prototypes.
#[inline]
pub fn chain(m: &Machine, id: ObjectId) -> impl Iterator<Item = ObjectId> {
    std::iter::successors(Some(id), |link| m.heap[*link].parent)
}

/// A stored property of the object or of a prototype.
#[inline]
pub fn lookup<'m>(m: &'m Machine, id: ObjectId, key: &Str) -> Option<&'m Property> {
    chain(m, id).find_map(|link| m.heap[link].properties.get(key))
}

/// One of the runtime's own fields of an object, which may be an entry in doubt.
pub fn slot(m: &Machine, id: ObjectId, key: &Str) -> Option<Value> {
    m.heap[id].properties.get(key).map(|property| property.value.clone())
}

pub fn set_slot(m: &mut Machine, id: ObjectId, key: &Str, value: Value) {
    define(m, id, key, value, Flags::HIDDEN);
}

/// Makes or replaces a property, without any of the language's checks.
pub fn define(m: &mut Machine, id: ObjectId, key: &Str, value: Value, flags: Flags) {
    m.heap.edit(id).properties.define(key, value, flags);
}

pub fn define_accessor(m: &mut Machine, id: ObjectId, key: &Str, accessor: Special, flags: Flags) {
    let accessor = m.allocate(None, Kind::Special(accessor));
    define(m, id, key, accessor.into(), Flags { accessor: true, ..flags });
}

pub fn key_value(key: &Str) -> Value {
    if key.starts_with(SPECIAL_KEY) { Value::Symbol(key.clone()) } else { Value::Str(key.clone()) }
}

/// Whether a key is a private name, or one of the runtime's own.
pub fn is_private(key: &str) -> bool {
    key.strip_prefix(SPECIAL_KEY).is_some_and(|rest| rest.starts_with('#'))
}
