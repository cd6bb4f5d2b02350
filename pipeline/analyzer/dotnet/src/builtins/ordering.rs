//! Collections whose entries are known while their order is not, and the doubt that spreads from
//! walking one.

use std::rc::Rc;

use super::collections::size;
use crate::engine::walk::{self, Visit};
use crate::engine::{Cause, Flow, ObjectId, Type, Unknown, Value};
use crate::runtime::{Machine, Net, type_of, unknown_from_any};

const UNORDERED: &str = "<unordered>";
const HAS_HOLE: &str = "<has hole>";
const HASHED: &[&str] = &[
    "ConcurrentDictionary",
    "ConcurrentBag",
    "ImmutableDictionary",
    "ImmutableHashSet",
    "FrozenDictionary",
    "FrozenSet",
];

/// Why a collection's order is not known.
pub fn doubt(m: &Machine, collection: &Value) -> Option<Value> {
    let id = collection.as_object().filter(|_| size(m, collection) > Some(1))?;
    if let Some(cause) = m.heap[id].properties.named(UNORDERED).and_then(Value::doubt) {
        return Some(Unknown::new(cause.clone(), Type::Defined).into());
    }
    type_of(m, collection)?
        .is_any(HASHED)
        .then(|| unknown_from_any(m, &[], Type::Defined, "the order of a hashed collection"))
}

pub fn mark(m: &mut Machine, collection: &Value, doubt: Option<Value>) {
    if let Some((id, doubt)) = collection.as_object().zip(doubt) {
        m.heap.edit(id).properties.set(&UNORDERED.into(), doubt);
    }
}

pub fn note_unordered(m: &mut Machine, collection: ObjectId, cause: &Rc<Cause>) {
    mark(m, &collection.into(), Some(Unknown::new(cause.clone(), Type::Defined).into()));
}

pub fn inherit(m: &mut Machine, collection: &Value, source: &Value) {
    mark(m, collection, doubt(m, source));
}

/// A dictionary or set puts its next entry where the removed one was.
pub fn note_removal(m: &mut Machine, id: ObjectId) {
    m.heap.edit(id).properties.set(&HAS_HOLE.into(), true.into());
}

pub fn note_addition(m: &mut Machine, id: ObjectId) {
    let properties = &m.heap[id].properties;
    if !properties.is_empty() && properties.named(HAS_HOLE).is_some() {
        let doubt = unknown_from_any(m, &[], Type::Defined, "the order of entries after a removal");
        mark(m, &id.into(), Some(doubt));
    }
}

/// Runs a loop.
pub fn walk(m: &mut Machine, source: &Value, visit: Visit<Net>) -> Flow {
    let disorder = doubt(m, source);
    walk::current_items(m, source, source, disorder.as_ref().and_then(Value::doubt), visit)
}
