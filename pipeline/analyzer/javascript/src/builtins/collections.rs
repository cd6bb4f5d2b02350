//! `Map` and `Set`. The weak kinds are the same, since nothing is ever collected.

use rustc_hash::FxHashSet;

use super::{class, constants, function, methods};
use crate::Machine;
use crate::engine::walk::{self, Visit};
use crate::engine::{Arguments, Flow, Key, Kind, Map, ObjectId, Type, Unknown, Value};
use crate::runtime::{JavaScript, Special, iterate, object, operators};

pub fn install(m: &mut Machine) {
    let maps = m.runtime.prototypes.map;
    let sets = m.runtime.prototypes.set;
    let map = class(m, "Map", maps, construct, &[]);
    let set = class(m, "Set", sets, construct, &[]);
    constants(m, m.runtime.global, [("WeakMap", map.into()), ("WeakSet", set.into())]);
    methods(m, maps, &[("get", get), ("set", |m, a| insert(m, &a.this, a.get(0), a.get(1)))]);
    methods(m, sets, &[("add", |m, a| insert(m, &a.this, a.get(0), a.get(0)))]);
    for prototype in [maps, sets] {
        methods(
            m,
            prototype,
            &[
                ("has", has),
                ("delete", delete),
                ("clear", |m, a| {
                    a.this
                        .as_object()
                        .and_then(|id| m.heap.edit(id).map_mut())
                        .into_iter()
                        .for_each(Map::clear);
                    Ok(Value::Undefined)
                }),
                ("keys", |m, a| iterator(m, &a.this, |_, key, _| key)),
                ("values", |m, a| iterator(m, &a.this, |_, _, value| value)),
                ("entries", |m, a| iterator(m, &a.this, pair)),
            ],
        );
        let get = function(m, size);
        object::define_accessor(
            m,
            prototype,
            &"size".into(),
            Special::Accessor { get, set: Value::Undefined },
            true,
        );
    }
}

fn is_set(m: &Machine, id: ObjectId) -> bool {
    object::chain(m, id).any(|link| link == m.runtime.prototypes.set)
}

fn map_of<'m>(m: &'m Machine, this: &Value) -> Option<&'m Map> {
    m.heap[this.as_object()?].map()
}

fn construct(m: &mut Machine, a: Arguments) -> Flow {
    let Value::Object(id) = a.this else { return Ok(Value::Undefined) };
    m.heap.edit(id).kind = Kind::Map(Box::default());
    let is_set = is_set(m, id);
    let zero = Value::Float(0.0);
    let one = Value::Float(1.0);
    if !a.get(0).is_nullish() {
        m.for_each(&a.get(0), &mut |m, item| {
            let (key, value) = match is_set {
                true => (item.clone(), item),
                false => (
                    object::get_computed(m, item.clone(), zero.clone())?,
                    object::get_computed(m, item, one.clone())?,
                ),
            };
            insert(m, &a.this, key, value)
        })?;
    }
    Ok(a.this)
}

fn insert(m: &mut Machine, this: &Value, key: Value, value: Value) -> Flow {
    m.spend(3)?;
    if let Value::Object(id) = this {
        let object = m.heap.edit(*id);
        // An unknown key may equal any other.
        object.open = object.open.take().or_else(|| key.doubt().cloned());
        object.map_mut().map(|map| map.insert(Key::of(&key), (key, value)));
    }
    Ok(this.clone())
}

/// The entry under a key, or the unknown that says whether there is one.
fn entry(m: &mut Machine, this: &Value, key: &Value) -> Flow<Option<Value>> {
    let (Some(map), Value::Object(id)) = (map_of(m, this), this) else { return Ok(None) };
    if let Some((_, value)) = map.get(&Key::of(key)) {
        return Ok(Some(value.clone()));
    }
    // Objects are told apart by identity, and no unknown is taken for one that the program holds.
    if key.as_object().is_some() || (key.doubt().is_none() && m.heap[*id].open.is_none()) {
        return Ok(None);
    }
    let others: Vec<Value> = map.values().map(|(other, _)| other.clone()).collect();
    m.spend(others.len())?;
    for other in others {
        if let Value::Unknown(unknown) = operators::strict_equal(m, other, key.clone())? {
            return Ok(Some(Value::any_entries(&unknown.cause)));
        }
    }
    Ok(None)
}

fn get(m: &mut Machine, a: Arguments) -> Flow {
    Ok(entry(m, &a.this, &a.get(0))?.unwrap_or_default().present())
}

fn has(m: &mut Machine, a: Arguments) -> Flow {
    Ok(match entry(m, &a.this, &a.get(0))? {
        Some(Value::Maybe(maybe)) => Unknown::new(maybe.guard.clone(), Type::Bool).into(),
        found => found.is_some().into(),
    })
}

fn delete(m: &mut Machine, a: Arguments) -> Flow {
    let key = a.get(0);
    let existed = has(m, a.clone())?;
    let Some(map) = a.this.as_object().and_then(|id| m.heap.edit(id).map_mut()) else {
        return Ok(existed);
    };
    if let (None, Some(cause)) = (map.shift_remove(&Key::of(&key)), key.doubt()) {
        map.values_mut().for_each(|(_, value)| *value = value.clone().maybe(cause));
    }
    let moved = map.len();
    m.spend(moved / 4)?;
    Ok(existed)
}

fn size(m: &mut Machine, a: Arguments) -> Flow {
    let (Some(map), Value::Object(id)) = (map_of(m, &a.this), &a.this) else {
        return Ok(Value::Undefined);
    };
    let doubt = map.values().find_map(|(_, value)| {
        if let Value::Maybe(maybe) = value { Some(&maybe.guard) } else { None }
    });
    let work = map.len() / 16;
    let size =
        object::count(map.values().map(|(_, value)| value), doubt.or(m.heap[*id].open.as_ref()));
    m.spend(work)?;
    Ok(size)
}

type Make = fn(&mut Machine, Value, Value) -> Value;

fn pair(m: &mut Machine, key: Value, value: Value) -> Value {
    object::new_array(m, vec![key, value]).into()
}

fn item(m: &mut Machine, (key, value): (Value, Value), make: Make) -> Value {
    match value {
        Value::Maybe(maybe) => make(m, key, maybe.value.clone()).maybe(&maybe.guard),
        value => make(m, key, value),
    }
}

fn list(m: &mut Machine, this: &Value, make: Make) -> Vec<Value> {
    let entries: Vec<(Value, Value)> =
        map_of(m, this).into_iter().flat_map(Map::values).cloned().collect();
    entries.into_iter().map(|entry| item(m, entry, make)).collect()
}

fn iterator(m: &mut Machine, this: &Value, make: Make) -> Flow {
    let items = list(m, this, make);
    m.reserve_items(items.len())?;
    Ok(iterate::new_iterator(m, items).into())
}

fn default_form(m: &Machine, id: ObjectId) -> Make {
    if is_set(m, id) { |_, key, _| key } else { pair }
}

/// What spreading the collection gives.
pub fn default_items(m: &mut Machine, id: ObjectId) -> Vec<Value> {
    list(m, &id.into(), default_form(m, id))
}

/// A loop passes over the entries that its body deletes, and reaches those that it adds.
pub fn each(m: &mut Machine, id: ObjectId, visit: Visit<JavaScript>) -> Flow<()> {
    let make = default_form(m, id);
    let mut seen = FxHashSet::default();
    loop {
        let all = m.heap[id].map().into_iter().flat_map(Map::keys);
        let keys: Vec<Key> = all.filter(|key| seen.insert((*key).clone())).cloned().collect();
        if keys.is_empty() {
            return Ok(());
        }
        m.spend(seen.len() / 4)?;
        for key in keys {
            if let Some(entry) = m.heap[id].map().and_then(|map| map.get(&key)).cloned() {
                let item = item(m, entry, make);
                walk::entry(m, item, visit)?;
            }
        }
    }
}
