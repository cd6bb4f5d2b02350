//! The entries of maps. One under an unknown key may be that of any key which it could equal.

use std::rc::Rc;

use super::values::{self, coerce, marked, object_type, plain};
use super::{UNKNOWN_KEYS, operators};
use crate::Machine;
use crate::engine::{Cause, Flow, Key, ObjectId, Type, Unknown, Value, cause};
use crate::project::types::{MOST_NESTING, Shape, TypeId, UNRESOLVED};

/// A key as one map sees it.
struct Search {
    key: Value,
    hashed: Key,
    doubt: Option<Rc<Cause>>,
    value_type: TypeId,
    /// The other entries that may have this key, and why that is not known.
    rivals: Vec<(Key, Rc<Cause>)>,
}

/// A key as the map compares it, and why it is unknown if it is.
fn hash(m: &Machine, value: &Value, depth: u32) -> (Key, Option<Rc<Cause>>) {
    if depth > MOST_NESTING {
        return (Key::of(value), Some(m.cause(cause::LIMIT, "a map's key nests too deep")));
    }
    let inner = plain(m, value);
    let is_compound = |id: &ObjectId| values::is_struct(m, &inner) || values::is_array(m, *id);
    let Some(id) = inner.as_object().filter(is_compound) else {
        let key = Key::of(&inner);
        let key = values::box_type(m, value)
            .map_or(key.clone(), |ty| Key::Tuple([Key::Int(ty.into()), key].into()));
        return (key, inner.doubt().cloned());
    };
    let (mut keys, doubts): (Vec<_>, Vec<_>) =
        m.heap[id].values().map(|part| hash(m, part, depth + 1)).unzip();
    keys.push(Key::Int(object_type(m, id).into()));
    (Key::Tuple(keys.into()), doubts.into_iter().flatten().next())
}

fn search(m: &mut Machine, id: ObjectId, key: Value) -> Search {
    let (key, value_type) = match *m.runtime.program.structure(object_type(m, id)) {
        Shape::Map(key_type, value_type) => (coerce(m, key, key_type), value_type),
        _ => (key, UNRESOLVED),
    };
    let (hashed, doubt) = hash(m, &key, 0);
    let mut rivals = Vec::new();
    if doubt.is_some() || has_unknown_keys(m, id) {
        for (other, (original, _)) in m.heap[id].map().cloned().unwrap_or_default() {
            if other != hashed
                && let Ok(Value::Unknown(answer)) = operators::equal(m, &key, &original, false, 0)
            {
                rivals.push((other, answer.cause.clone()));
            }
        }
    }
    Search { key, hashed, doubt, value_type, rivals }
}

pub fn has_unknown_keys(m: &Machine, id: ObjectId) -> bool {
    !marked(m, &id.into(), UNKNOWN_KEYS).is(&false.into())
}

/// The value under a key, and whether there is one.
pub fn lookup(m: &mut Machine, id: ObjectId, key: Value) -> (Value, Value) {
    let Search { hashed, value_type, rivals, .. } = search(m, id, key);
    let object = &m.heap[id];
    let entry = |key: &Key| Some(object.map()?.get(key)?.1.clone());
    let own = entry(&hashed);
    let cause = match &own {
        Some(Value::Maybe(maybe)) => Some(maybe.guard.clone()),
        Some(value) => return (value.clone(), true.into()),
        None => rivals.first().map(|(_, cause)| cause.clone()).or(object.open.clone()),
    };
    let others = rivals.iter().filter_map(|(key, _)| entry(key));
    let mut candidates: Vec<Value> = others.chain(own).chain(object.unlisted()).collect();
    let zero = values::zero(m, value_type);
    let Some(cause) = cause else { return (zero, false.into()) };
    candidates.push(zero);
    (m.any_of(candidates, &cause), Unknown::new(cause, Type::Bool).into())
}

fn doubt_rivals(m: &mut Machine, id: ObjectId, rivals: &[(Key, Rc<Cause>)]) {
    for (key, cause) in rivals {
        if let Some((_, value)) = m.heap.edit(id).map_mut().and_then(|map| map.get_mut(key)) {
            *value = value.clone().maybe(cause);
        }
    }
}

fn store(m: &mut Machine, id: ObjectId, found: Search, value: Value) {
    if found.doubt.is_some() {
        values::mark(m, &id.into(), UNKNOWN_KEYS);
    }
    m.heap.edit(id).map_mut().map(|map| map.insert(found.hashed, (found.key, value)));
}

pub fn insert(m: &mut Machine, id: ObjectId, key: Value, value: Value) {
    let found = search(m, id, key);
    doubt_rivals(m, id, &found.rivals);
    store(m, id, found, value);
}

/// Adds a definition to a server's registry. One whose name is not known is a gap of its own, and
/// is reported as taken to replace no other.
pub fn register(m: &mut Machine, id: ObjectId, key: Value, value: Value) {
    let found = search(m, id, key);
    if let Some((_, cause)) = found.rivals.first() {
        let reason = format!("no two definitions have one name, though a name {}", cause.reason);
        m.assume(&Rc::new(Cause { reason, ..Cause::clone(cause) }));
    }
    store(m, id, found, value);
}

pub fn delete(m: &mut Machine, map: &Value, key: &Value) -> Flow {
    m.split(&plain(m, map), &mut |m, map| {
        if let Value::Object(id) = values::assumed(map) {
            let Search { hashed, rivals, .. } = search(m, id, key.clone());
            doubt_rivals(m, id, &rivals);
            if m.heap[id].map().is_some_and(|map| map.contains_key(&hashed)) {
                m.heap.edit(id).map_mut().map(|map| map.shift_remove(&hashed));
            }
        }
        Ok(Value::Undefined)
    })
}
