//! Nils that have a type.
//!
//! A nil pointer is stored bare, and is given its type where the package reads it. In an interface,
//! a nil of any type is marked as held, and does not equal nil.

use super::access::{self, Location};
use super::values::{self, box_type, marked, object_type};
use super::{Special, operators};
use crate::Machine;
use crate::engine::{Kind, ObjectId, Value};
use crate::project::types::{Shape, TypeId};

const HELD: &str = "\0held";

/// A value that is declared with this type, as it must be should it end up in an interface.
pub fn typed(m: &mut Machine, value: Value, declared: Option<TypeId>) -> Value {
    let is_pointer = |ty: &TypeId| matches!(*m.runtime.program.structure(*ty), Shape::Pointer(_));
    match declared.filter(|ty| matches!(value, Value::Null) && is_pointer(ty)) {
        Some(ty) => values::boxed(m, ty, value),
        None => value,
    }
}

/// What the package reads at a location.
pub fn read(m: &mut Machine, location: &Location) -> Value {
    let value = access::read(m, location);
    let declared = value.is_nullish().then(|| access::declared_type(m, location)).flatten();
    typed(m, value, declared)
}

/// Whether it is a nil pointer, slice or map that knows its type.
pub fn is_typed(m: &Machine, id: ObjectId) -> bool {
    operators::is_nil(m, &id.into()).is(&true.into())
}

pub fn is_held(m: &Machine, value: &Value) -> bool {
    marked(m, value, HELD).is(&true.into())
}

/// A typed nil as an interface holds it.
pub fn hold(m: &mut Machine, id: ObjectId) -> Value {
    let held = duplicate(m, id).into();
    values::mark(m, &held, HELD);
    held
}

/// The nil that an interface holds.
pub fn release(m: &mut Machine, id: ObjectId) -> Value {
    if let Some(ty) = box_type(m, &id.into()) {
        return values::boxed(m, ty, values::plain(m, &id.into()));
    }
    let released = duplicate(m, id);
    m.heap.edit(released).properties.remove(&HELD.into());
    released.into()
}

fn duplicate(m: &mut Machine, id: ObjectId) -> ObjectId {
    let kind = match m.heap[id].kind {
        Kind::List(_) => Kind::List(Vec::new()),
        Kind::Map(_) => Kind::Map(Box::default()),
        _ => Kind::Special(Special::Boxed),
    };
    let copy = values::allocate(m, object_type(m, id), kind);
    m.heap.edit(copy).properties = m.heap[id].properties.clone();
    copy
}
