//! `Map` and `Set`. The weak kinds are much the same, since nothing is ever collected.

use super::{alias, class, getters, instance, methods, refuse, tag};
use crate::engine::{Arguments, Flow, Key, Kind, Map, ObjectId, Type, Unknown, Value};
use crate::runtime::cursor::{self, Form};
use crate::runtime::object::{self, array};
use crate::runtime::{Mode, call, iterate, operators, random, unknowns};
use crate::{Machine, Native};

/// A collection's brand, which its methods ask for.
const MAP: i64 = 0;
const SET: i64 = 1;
const WEAK_MAP: i64 = 2;
const WEAK_SET: i64 = 3;

fn of_maps<const BRAND: i64>() -> Vec<(&'static str, Native)> {
    vec![
        ("get", |m, a| {
            with(m, &a, BRAND, &|m, id, key| Ok(entry(m, id, &key)?.unwrap_or_default().present()))
        }),
        ("set", |m, a| with(m, &a, BRAND, &|m, id, key| insert(m, id, key, a.get(1)))),
        ("has", |m, a| with(m, &a, BRAND, &has)),
        ("delete", |m, a| with(m, &a, BRAND, &delete)),
    ]
}

fn of_sets<const BRAND: i64>() -> Vec<(&'static str, Native)> {
    vec![
        ("add", |m, a| with(m, &a, BRAND, &|m, id, key| insert(m, id, key.clone(), key))),
        ("has", |m, a| with(m, &a, BRAND, &has)),
        ("delete", |m, a| with(m, &a, BRAND, &delete)),
    ]
}

fn of_whole<const BRAND: i64>() -> [(&'static str, Native); 5] {
    [
        ("clear", |m, a| {
            let id = this(m, &a.this, BRAND)?;
            let object = m.heap.edit(id);
            object.map_mut().into_iter().for_each(Map::clear);
            object.open = None;
            Ok(Value::Undefined)
        }),
        ("keys", |m, a| this(m, &a.this, BRAND).map(|id| cursor::new(m, id, Form::Keys))),
        ("values", |m, a| this(m, &a.this, BRAND).map(|id| cursor::new(m, id, Form::Values))),
        ("entries", |m, a| this(m, &a.this, BRAND).map(|id| cursor::new(m, id, Form::Entries))),
        ("forEach", |m, a| this(m, &a.this, BRAND).and_then(|id| for_each(m, id, &a))),
    ]
}

pub fn install(m: &mut Machine) {
    let maps = m.runtime.prototypes.map;
    let sets = m.runtime.prototypes.set;
    let weak_maps = object::new_object(m);
    let weak_sets = object::new_object(m);
    let classes: [(&str, ObjectId, Native, _); 4] = [
        ("Map", maps, |m, a| construct(m, a, MAP), of_maps::<MAP>()),
        ("Set", sets, |m, a| construct(m, a, SET), of_sets::<SET>()),
        ("WeakMap", weak_maps, |m, a| construct(m, a, WEAK_MAP), of_maps::<WEAK_MAP>()),
        ("WeakSet", weak_sets, |m, a| construct(m, a, WEAK_SET), of_sets::<WEAK_SET>()),
    ];
    for (name, prototype, construct, natives) in classes {
        let class = class(m, name, prototype, construct, &[]);
        getters(m, class, &[("@species", |_, a| Ok(a.this))]);
        methods(m, prototype, &natives);
        tag(m, prototype, name);
    }
    methods(m, maps, &of_whole::<MAP>());
    methods(m, sets, &of_whole::<SET>());
    getters(m, maps, &[("size", |m, a| size(m, &a.this, MAP))]);
    getters(m, sets, &[("size", |m, a| size(m, &a.this, SET))]);
    alias(m, maps, "@iterator", "entries");
    alias(m, sets, "@iterator", "values");
    alias(m, sets, "keys", "values");
}

fn this(m: &mut Machine, value: &Value, brand: i64) -> Flow<ObjectId> {
    let is_branded = |id: &ObjectId| {
        object::slot(m, *id, &m.runtime.keys.brand).is_some_and(|it| it.is(&Value::Int(brand)))
    };
    match value.objects().next().filter(is_branded) {
        Some(id) => Ok(id),
        None => refuse(m, "TypeError", "a method is called on another type"),
    }
}

/// Does something with the receiver and each key that the first argument may be.
fn with(
    m: &mut Machine,
    a: &Arguments,
    brand: i64,
    action: &dyn Fn(&mut Machine, ObjectId, Value) -> Flow,
) -> Flow {
    if a.this.doubt().is_some() && a.this.objects().next().is_none() {
        return unknowns::unmodelled_use(m, "a collection that is not known", a);
    }
    unknowns::with_object(m, &a.this, &mut |m, receiver| {
        let id = this(m, &receiver, brand)?;
        m.split(&a.get(0), &mut |m, key| match key {
            Value::Float(number) => action(m, id, Value::Float(number + 0.0)),
            key => action(m, id, key),
        })
    })
}

fn construct(m: &mut Machine, a: Arguments, brand: i64) -> Flow {
    let id = instance(m, &a)?;
    m.heap.edit(id).kind = Kind::Map(Box::default());
    object::set_slot(m, id, &m.runtime.keys.brand.clone(), Value::Int(brand));
    if a.get(0).is_nullish() {
        return Ok(a.this);
    }
    let is_set = matches!(brand, SET | WEAK_SET);
    let adder = object::get(m, &a.this, &super::key(m, if is_set { "add" } else { "set" }))?;
    if adder.doubt().is_none() && !call::is_callable(m, &adder) {
        return refuse(m, "TypeError", "a collection cannot be added to");
    }
    iterate::each(m, &a.get(0), false, &mut |m, item| {
        if is_set {
            return call::call(m, &adder, Arguments::new(a.this.clone(), [item]));
        }
        if item.as_object().is_none() && item.doubt().is_none() {
            return refuse(m, "TypeError", "an entry is no object");
        }
        let key = object::get_computed(m, item.clone(), Value::Float(0.0))?;
        let value = object::get_computed(m, item, Value::Float(1.0))?;
        call::call(m, &adder, Arguments::new(a.this.clone(), [key, value]))
    })?;
    Ok(a.this)
}

/// Numbers and `BigInt`s are different keys.
fn key_of(value: &Value) -> Key {
    match value {
        Value::Int(number) => Key::Tuple([Key::Int(*number)].into()),
        Value::Float(number) if number.is_nan() => Key::Float(f64::NAN.to_bits()),
        _ => Key::of(value),
    }
}

/// The entries whose keys may be this one and are not known to be, each with why.
fn rivals(m: &mut Machine, id: ObjectId, key: &Value) -> Flow<Vec<(Key, Value)>> {
    // Objects are told apart by identity, and an unknown is none that the program still holds.
    if key.as_object().is_some() || key.doubt().is_none() && m.heap[id].open.is_none() {
        return Ok(Vec::new());
    }
    let entries = m.heap[id].map().cloned().unwrap_or_default();
    m.spend(entries.len())?;
    let mut rivals = Vec::new();
    for (place, (other, value)) in entries {
        if random::are_distinct(&other, key) {
            continue;
        }
        if let Value::Unknown(unknown) = operators::strict_equal(m, other, key.clone())? {
            rivals.push((place, value.inner().clone().maybe(&unknown.cause)));
        }
    }
    Ok(rivals)
}

fn insert(m: &mut Machine, id: ObjectId, key: Value, value: Value) -> Flow {
    m.spend(3)?;
    let is_set = key.is(&value);
    let replaces = !is_set && m.runtime.mode != Mode::Library;
    for (place, rival) in if replaces { rivals(m, id, &key)? } else { Vec::new() } {
        let held = m.heap[id].map().and_then(|map| map.get(&place)).map(|entry| entry.1.clone());
        let (Some(held), Some(cause)) = (held, rival.doubt()) else { continue };
        let merged = m.merge_values(&held, &value, cause);
        m.heap
            .edit(id)
            .map_mut()
            .and_then(|map| map.get_mut(&place))
            .into_iter()
            .for_each(|entry| entry.1 = merged.clone());
    }
    let object = m.heap.edit(id);
    // An unknown key may equal any other, unless it is random.
    let doubt = key.doubt().filter(|_| random::origin(&key).is_none());
    object.open = object.open.take().or_else(|| doubt.cloned());
    object.map_mut().map(|map| map.insert(key_of(&key), (key, value)));
    Ok(id.into())
}

/// The entry under a key, which may be one in doubt.
fn entry(m: &mut Machine, id: ObjectId, key: &Value) -> Flow<Option<Value>> {
    let object = &m.heap[id];
    let own = object.map().and_then(|map| map.get(&key_of(key))).map(|entry| entry.1.clone());
    if own.as_ref().is_some_and(|it| !matches!(it, Value::Maybe(_))) {
        return Ok(own);
    }
    let has_unknown_key =
        || object.map().is_some_and(|map| map.values().any(|it| it.0.doubt().is_some()));
    let forgotten = object.open.clone().filter(|_| !has_unknown_key());
    let mut found: Vec<Value> =
        own.into_iter().chain(forgotten.iter().map(Value::any_entries)).collect();
    found.extend(rivals(m, id, key)?.into_iter().map(|(_, value)| value));
    let Some(cause) = found.first().and_then(Value::doubt).cloned() else { return Ok(None) };
    Ok(Some(m.any_of(found, &cause).maybe(&cause)))
}

fn has(m: &mut Machine, id: ObjectId, key: Value) -> Flow {
    Ok(match entry(m, id, &key)? {
        Some(Value::Maybe(maybe)) => Unknown::new(maybe.guard.clone(), Type::Bool).into(),
        found => found.is_some().into(),
    })
}

fn delete(m: &mut Machine, id: ObjectId, key: Value) -> Flow {
    let existed = has(m, id, key.clone())?;
    let rivals = rivals(m, id, &key)?;
    let Some(map) = m.heap.edit(id).map_mut() else { return Ok(existed) };
    map.shift_remove(&key_of(&key));
    for (place, in_doubt) in rivals {
        map.get_mut(&place).into_iter().for_each(|entry| entry.1 = in_doubt.clone());
    }
    let moved = map.len();
    m.spend(moved / 4)?;
    Ok(existed)
}

fn size(m: &mut Machine, receiver: &Value, brand: i64) -> Flow {
    let id = this(m, receiver, brand)?;
    let object = &m.heap[id];
    let values: Vec<Value> =
        object.map().into_iter().flat_map(Map::values).map(|it| it.1.clone()).collect();
    let size = array::count(values.iter(), array::gap_in(&values).or(object.open.as_ref()));
    m.spend(values.len() / 8)?;
    Ok(size)
}

fn for_each(m: &mut Machine, id: ObjectId, a: &Arguments) -> Flow {
    let visit = a.get(0);
    if visit.doubt().is_none() && !call::is_callable(m, &visit) {
        return refuse(m, "TypeError", "this is not a function");
    }
    let entries = cursor::new(m, id, Form::Entries);
    iterate::each(m, &entries, false, &mut |m, entry| {
        let key = object::get_computed(m, entry.clone(), Value::Float(0.0))?;
        let value = object::get_computed(m, entry, Value::Float(1.0))?;
        call::call(m, &visit, Arguments::new(a.get(1), [value, key, id.into()]))
    })?;
    Ok(Value::Undefined)
}
