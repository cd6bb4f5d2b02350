//! Dictionaries and sets. A set is a map whose values say only whether each member is certain.

use std::hash::BuildHasher;
use std::rc::Rc;

use rustc_hash::FxBuildHasher;

use super::lists;
use crate::M;
use crate::engine::{Arguments, Cause, Flow, Key, Kind, ObjectId, Str, Type, Value, cause};
use crate::runtime::objects::*;
use crate::runtime::{
    Table, attributes, calls, compare, deeper, errors, iteration, subscripts, unchecked,
    unfollowed, unknowns,
};

/// Sets `doubt` if the key is not wholly known.
fn key_of(m: &mut M, value: &Value, doubt: &mut Option<Rc<Cause>>) -> Flow<Key> {
    let Value::Object(id) = value else {
        *doubt = doubt.take().or_else(|| value.doubt().cloned());
        return Ok(if let Value::Bool(truth) = value {
            Key::Int(i64::from(*truth))
        } else {
            Key::of(value)
        });
    };
    let class = class_of(m, value);
    let hash = if is_core(class) || class == TYPE {
        None
    } else {
        attributes::overriding(m, class, "__hash__")
    };
    if hash.as_ref().is_some_and(Value::is_nullish) {
        return Err(errors::fail(m, "TypeError", "unhashable type"));
    }
    match hash.filter(|hash| {
        class_of(m, hash) == FUNCTION && !matches!(special(m, value), Some(Special::Boxed(_)))
    }) {
        Some(hash) => {
            let outer = std::mem::replace(&mut m.runtime.is_hashing, true);
            let hash = deeper(m, |m| calls::apply(m, hash, [value.clone()]));
            m.runtime.is_hashing = outer;
            let hash = hash?;
            *doubt = doubt.take().or_else(|| hash.doubt().cloned());
            if attributes::overriding(m, class, "__eq__").is_none() {
                return Ok(Key::Object(*id));
            }
            let first = m
                .runtime
                .hashed
                .entry((class, Key::of(&hash)))
                .or_insert_with(|| value.clone())
                .clone();
            let is_own = !m.runtime.is_in_model && !first.is(value);
            if is_own && !compare::equal(m, first, value.clone())?.is(&true.into()) {
                unfollowed(m, "a hash that unequal keys share");
            }
            Ok(Key::Tuple([Key::Undefined, Key::of(&hash)].into()))
        }
        None => stored_key(m, *id, doubt),
    }
}

fn stored_key(m: &mut M, id: ObjectId, doubt: &mut Option<Rc<Cause>>) -> Flow<Key> {
    let value = Value::from(id);
    let (parts, is_set) = match &m.heap[id].kind {
        Kind::Special(Special::Boxed(inner)) => return Ok(Key::of(inner)),
        Kind::Special(Special::Bytes(bytes)) => {
            return Ok(Key::Tuple([Key::Undefined, Key::Str(bytes.clone())].into()));
        }
        Kind::Special(Special::Method(parts)) => {
            return Ok(Key::Tuple([Key::of(&parts.0), Key::of(&parts.1)].into()));
        }
        Kind::List(items) if is_instance(m, &value, TUPLE) => (items.clone(), false),
        Kind::Map(_) if is_instance(m, &value, FROZENSET) => (keys(m, id), true),
        _ if matches!(class_of(m, &value), LIST | DICT | SET | DICT_VIEW) => {
            return Err(errors::fail(
                m,
                "TypeError",
                format!("unhashable type: '{}'", class_name(m, &value)),
            ));
        }
        _ if class_of(m, &value) == SLICE => {
            *doubt = unchecked(m, "hashing a slice").doubt().cloned();
            return Ok(Key::Object(id));
        }
        _ => return Ok(Key::Object(id)),
    };
    let mut keys = Vec::with_capacity(parts.len());
    deeper(m, |m| {
        m.spend(parts.len())?;
        parts
            .iter()
            .try_for_each(|part| key_of(m, part, doubt).map(|key| keys.push(key)))
            .map(|()| Value::Null)
    })?;
    if is_set {
        keys.sort_by_key(|key| FxBuildHasher.hash_one(key));
    }
    Ok(Key::Tuple(keys.into()))
}

fn hash_of(key: &Key, doubt: Option<Rc<Cause>>) -> Value {
    match (key, doubt) {
        (_, Some(cause)) => unknowns::of(&cause, Type::Number),
        (Key::Int(number), _) => Value::Int(*number),
        _ => Value::Int((FxBuildHasher.hash_one(key) >> 8) as i64),
    }
}

pub fn hash(m: &mut M, value: &Value) -> Flow {
    let mut doubt = None;
    let key = key_of(m, value, &mut doubt)?;
    let is_exact = matches!(key, Key::Int(0..0x1000_0000_0000_0000));
    if !is_exact && !m.runtime.is_hashing && !m.runtime.is_in_model {
        doubt.get_or_insert_with(|| m.cause(cause::MACHINE_STATE, "depends on a hash"));
    }
    Ok(hash_of(&key, doubt))
}

/// The hash that takes no notice of `__hash__`.
pub fn stored_hash(m: &mut M, value: &Value) -> Flow {
    let Some(id) = value.as_object() else { return hash(m, value) };
    let mut doubt = None;
    stored_key(m, id, &mut doubt).map(|key| hash_of(&key, doubt))
}

/// The object whose fields a dictionary shows.
fn owner(m: &M, dict: ObjectId) -> Option<ObjectId> {
    if let Kind::Special(Special::Namespace(owner)) = m.heap[dict].kind {
        Some(owner)
    } else {
        None
    }
}

/// Why there may be entries beyond those listed.
pub fn doubt(m: &M, dict: ObjectId) -> Option<Rc<Cause>> {
    let holder = owner(m, dict).unwrap_or(dict);
    m.heap[holder].open.clone().filter(|_| m.heap[holder].parent != Some(FUNCTION))
}

/// The value under a key. It is a [`Value::Maybe`] if it is not known whether the key is there.
pub fn lookup(m: &mut M, dict: ObjectId, key: &Value) -> Flow<Option<Value>> {
    let mut key_doubt = None;
    let found = match (key_of(m, key, &mut key_doubt)?, owner(m, dict)) {
        (Key::Str(name), Some(owner)) => m.heap[owner]
            .properties
            .get(&name)
            .filter(|field| !field.flags.hidden)
            .map(|field| field.value.clone()),
        (key, _) => {
            m.heap[dict].map().and_then(|map| map.get(&key)).map(|(_, value)| value.clone())
        }
    };
    let holder = owner(m, dict).unwrap_or(dict);
    let is_hopeless = key.as_unknown().is_some_and(|key| unknowns::is_user_value(key))
        || m.heap[dict].map().is_some_and(|it| it.is_empty());
    Ok(match (found, key_doubt.filter(|_| !is_hopeless), doubt(m, dict)) {
        (Some(Value::Maybe(maybe)), _, Some(cause)) => {
            let options = m.heap[holder].unlisted().into_iter().chain([maybe.value.clone()]);
            Some(m.any_of(options, &cause).maybe(&maybe.guard))
        }
        (Some(found), ..) => Some(found),
        (None, Some(cause), _) => {
            Some(m.read_anywhere(holder, None, &cause).another().maybe(&cause))
        }
        (None, None, cause) => {
            cause.and_then(|cause| Some(m.heap[holder].unlisted()?.maybe(&cause)))
        }
    })
}

/// The value may be a [`Value::Maybe`], for a store that may not happen.
pub fn store(m: &mut M, dict: ObjectId, key: Value, mut value: Value) -> Flow<()> {
    if let Value::Maybe(maybe) = &value
        && let Some(old) = lookup(m, dict, &key)?
    {
        let guard = maybe.guard.clone();
        value = m.merge_values(&maybe.value.clone(), &old, &guard);
    }
    let mut key_doubt = None;
    let hashed = key_of(m, &key, &mut key_doubt)?;
    let holder = owner(m, dict).unwrap_or(dict);
    match &key_doubt {
        Some(_) if key.as_unknown().is_some_and(|key| unknowns::is_user_value(key)) => {
            m.heap.edit(holder).open = key_doubt
        }
        Some(cause) => {
            // With an entry for each unknown key, a loop that stores them would never settle.
            let is_new = m.heap[dict].map().is_some_and(|map| !map.contains_key(&hashed));
            let has_others = m.heap[holder].strays.is_some();
            m.write_anywhere(holder, value.inner(), cause);
            if is_new && has_others {
                return Ok(());
            }
        }
        None => {}
    }
    match (hashed, owner(m, dict)) {
        (Key::Str(name), Some(owner)) => m.heap.edit(owner).properties.set(&name, value),
        (hashed, _) => {
            if let Some(map) = m.heap.edit(dict).map_mut() {
                map.entry(hashed).or_insert((key, Value::Null)).1 = value;
            }
        }
    }

    Ok(())
}

/// Gives what [`lookup`] would have.
pub fn remove(m: &mut M, dict: ObjectId, key: &Value) -> Flow<Option<Value>> {
    let Some(found) = lookup(m, dict, key)? else { return Ok(None) };
    let mut key_doubt = None;
    let key = key_of(m, key, &mut key_doubt)?;
    m.spend(m.heap[dict].map().map_or(0, |map| map.len() / 16))?;
    if let (Key::Str(name), Some(owner)) = (&key, owner(m, dict)) {
        m.heap.edit(owner).properties.remove(name);
    } else if let Some(map) = m.heap.edit(dict).map_mut()
        && let (None, Some(cause)) = (map.shift_remove(&key), key_doubt)
    {
        map.values_mut().for_each(|(_, value)| *value = value.clone().maybe(&cause));
    }
    Ok(Some(found))
}

fn listed(m: &M, dict: ObjectId) -> Vec<(Value, Value)> {
    match owner(m, dict) {
        Some(owner) => (m.heap[owner].properties.iter().filter(|field| !field.flags.hidden))
            .map(|field| (field.key.clone().into(), field.value.clone()))
            .collect(),
        None => m.heap[dict].map().map(|map| map.values().cloned().collect()).unwrap_or_default(),
    }
}

/// Keys and values. The value of an entry that may be absent is a [`Value::Maybe`].
pub fn entries(m: &M, dict: ObjectId) -> Vec<(Value, Value)> {
    let mut entries = listed(m, dict);
    entries.extend(other_entries(m, dict));
    entries
}

/// An entry that stands for all those that are not listed.
fn other_entries(m: &M, dict: ObjectId) -> Option<(Value, Value)> {
    let cause = doubt(m, dict)?;
    let value = m.heap[owner(m, dict).unwrap_or(dict)].unlisted()?;
    Some((unknowns::of(&cause, Type::Any), value.maybe(&cause)))
}

/// The entries whose keys are known, with the keys as JSON spells them.
pub fn fields(m: &M, dict: ObjectId) -> Vec<(Str, Value)> {
    let name = |key: Value| match unboxed(m, key) {
        Value::Str(name) => Some(name),
        Value::Int(number) => Some(number.to_string().into()),
        Value::Bool(truth) => Some(truth.to_string().into()),
        Value::Float(number) => Some(super::numbers::float_text(number).into()),
        _ => None,
    };
    listed(m, dict).into_iter().filter_map(|(key, value)| Some((name(key)?, value))).collect()
}

/// `item`, as certain as the entry that has this value.
fn as_certain_as(item: Value, value: &Value) -> Value {
    if let Value::Maybe(maybe) = value { item.maybe(&maybe.guard) } else { item }
}

pub fn keys(m: &M, dict: ObjectId) -> Vec<Value> {
    if let (Some(map), None) = (m.heap[dict].map(), &m.heap[dict].open) {
        return map.values().map(|(key, value)| as_certain_as(key.clone(), value)).collect();
    }
    entries(m, dict).into_iter().map(|(key, value)| as_certain_as(key, &value)).collect()
}

pub fn length(m: &M, dict: ObjectId) -> Value {
    match m.heap[dict].map() {
        Some(map) => lists::count(map.values().map(|(_, value)| value), doubt(m, dict)),
        None => lists::count(listed(m, dict).iter().map(|(_, value)| value), doubt(m, dict)),
    }
}

pub fn update(m: &mut M, dict: ObjectId, other: Value) -> Flow<()> {
    let holder = owner(m, dict).unwrap_or(dict);
    lists::inherit_order(m, &dict.into(), &other);
    if let Some(source) = as_map(m, &other).filter(|_| is_instance(m, &other, DICT)) {
        if let Some(cause) = doubt(m, source) {
            let others = m.heap[owner(m, source).unwrap_or(source)].unlisted().unwrap_or_default();
            m.write_anywhere(holder, &others, &cause);
        }
        let entries = listed(m, source);
        m.spend(entries.len())?;
        entries.into_iter().try_for_each(|(key, value)| store(m, dict, key, value))?;
    } else if let Value::Unknown(unknown) = &other {
        if other.objects().next().is_some() {
            let mut from = |m: &mut M, source: Value| match source.as_unknown() {
                Some(nothing) if nothing.truthy == Some(false) => Ok(Value::Null),
                _ => update(m, dict, source).map(|()| Value::Null),
            };
            return m
                .for_one_of(&unknowns::alternatives(&other), &unknown.cause, &mut from)
                .map(drop);
        }
        m.write_anywhere(holder, &unknown.derive(Type::Any), &unknown.cause);
    } else {
        let keys = calls::special(m, &other, "keys", [])?;
        m.for_each(keys.as_ref().unwrap_or(&other), &mut |m, item| {
            let pair = match keys {
                Some(_) => vec![item.clone(), subscripts::get(m, other.clone(), item)?],
                None => iteration::unpack(m, &item, 2, None)?,
            };
            store(m, dict, pair[0].clone(), pair[1].clone()).map(|()| Value::Null)
        })?;
    }
    Ok(())
}

/// Makes any mapping ready to be spread with `**`.
pub fn as_keywords(m: &mut M, mapping: Value) -> Flow {
    let is_name = |key: &Value| key.doubt().is_some() || is_instance(m, key, STR);
    let dict = match as_map(m, &mapping) {
        Some(dict) if !m.runtime.is_in_model && !keys(m, dict).iter().all(is_name) => {
            return Err(errors::fail(m, "TypeError", "keywords must be strings"));
        }
        Some(dict) => dict,
        None => {
            let dict = new_dict(m, 0);
            update(m, dict, mapping).map(|()| dict)?
        }
    };
    Ok(new_special(m, OBJECT, Special::Keywords(dict)))
}

pub fn add_member(m: &mut M, set: Value, item: Value) -> Flow {
    let Some(set) = set.as_object() else { return Ok(Value::Null) };
    m.spend(1)?;
    store(m, set, certain(item.clone()), as_certain_as(Value::Null, &item)).map(|()| Value::Null)
}

pub fn new_set(m: &mut M, class: ObjectId, items: Vec<Value>) -> Flow {
    let set = Value::from(m.allocate(Some(class), Kind::Map(Box::default())));
    items.into_iter().try_for_each(|item| add_member(m, set.clone(), item).map(drop)).map(|()| set)
}

fn on_map(m: &mut M, arguments: Arguments, run: fn(&mut M, ObjectId, Arguments) -> Flow) -> Flow {
    match (as_map(m, &arguments.this), arguments.this.doubt()) {
        (Some(map), _) => run(m, map, arguments),
        (None, Some(cause)) => Ok(unknowns::of(cause, Type::Any)),
        (None, None) => Err(errors::fail(m, "TypeError", "the method needs a dictionary or set")),
    }
}

/// A value that was found, or else the default.
pub fn or_default(m: &mut M, found: Option<Value>, default: Value) -> Value {
    match found {
        Some(Value::Maybe(maybe)) => m.merge_values(&maybe.value, &default, &maybe.guard),
        found => found.unwrap_or(default),
    }
}

fn default_of(arguments: &Arguments) -> Value {
    if arguments.positional.len() > 1 { arguments.get(1) } else { Value::Null }
}

fn update_with(m: &mut M, dict: ObjectId, arguments: Arguments) -> Flow {
    if !arguments.positional.is_empty() {
        update(m, dict, arguments.get(0))?;
    }
    arguments.named.into_iter().try_for_each(|(key, value)| store(m, dict, key.into(), value))?;
    if let Some(cause) = &arguments.open {
        m.write_anywhere(dict, &unknowns::of(cause, Type::Any), cause);
    }
    Ok(Value::Null)
}

fn new_view(m: &mut M, dict: ObjectId, part: Part) -> Flow {
    Ok(new_special(m, DICT_VIEW, Special::View(dict, part)))
}

/// The map that a loop over this value walks.
pub fn walked(m: &M, value: &Value) -> Option<ObjectId> {
    if let Some(Special::View(dict, _)) = special(m, value) {
        Some(*dict)
    } else {
        as_map(m, value)
    }
}

/// How many entries are listed, whether or not they are certain.
pub fn size(m: &M, dict: ObjectId) -> usize {
    m.heap[dict].map().map_or(0, |map| map.len())
}

/// What a view now shows.
pub fn viewed(m: &mut M, dict: ObjectId, part: Part) -> Vec<Value> {
    match part {
        Part::Keys => keys(m, dict),
        Part::Values => entries(m, dict).into_iter().map(|(_, value)| value).collect(),
        Part::Items => {
            let listed = listed(m, dict);
            let pair = |(key, value): (Value, Value)| {
                let pair = new_sequence(m, TUPLE, vec![key, certain(value.clone())]);
                as_certain_as(pair, &value)
            };
            let mut pairs: Vec<Value> = listed.into_iter().map(pair).collect();
            if let Some((key, Value::Maybe(others))) = other_entries(m, dict) {
                // An entry repeats only if it may be unknown.
                let pair = new_sequence(m, TUPLE, vec![key.clone(), others.value.clone()]);
                pairs.push(m.any_of([pair, key], &others.guard).maybe(&others.guard));
            }
            pairs
        }
    }
}

fn clear(m: &mut M, map: ObjectId, _: Arguments) -> Flow {
    let holder = owner(m, map).unwrap_or(map);
    let object = m.heap.edit(holder);
    match object.map_mut() {
        Some(entries) if holder == map => entries.clear(),
        _ => object.properties = Default::default(),
    }
    object.open = None;
    Ok(Value::Null)
}

pub const DICT_METHODS: Table = &[
    ("__init__", |m, a| on_map(m, a, update_with)),
    ("update", |m, a| on_map(m, a, update_with)),
    ("clear", |m, a| on_map(m, a, clear)),
    ("get", |m, a| {
        on_map(m, a, |m, dict, a| {
            lookup(m, dict, &a.get(0)).map(|it| or_default(m, it, default_of(&a)))
        })
    }),
    ("keys", |m, a| on_map(m, a, |m, dict, _| new_view(m, dict, Part::Keys))),
    ("values", |m, a| on_map(m, a, |m, dict, _| new_view(m, dict, Part::Values))),
    ("items", |m, a| on_map(m, a, |m, dict, _| new_view(m, dict, Part::Items))),
    ("pop", |m, a| {
        on_map(m, a, |m, dict, a| match remove(m, dict, &a.get(0))? {
            found if a.positional.len() > 1 => Ok(or_default(m, found, a.get(1))),
            found => found
                .map(|it| unknowns::there(m, it))
                .ok_or_else(|| errors::fail_with(m, "KeyError", a.get(0))),
        })
    }),
    ("setdefault", |m, a| {
        on_map(m, a, |m, dict, a| {
            let value = match lookup(m, dict, &a.get(0))? {
                found @ (None | Some(Value::Maybe(_))) => or_default(m, found, default_of(&a)),
                Some(value) => return Ok(value),
            };
            store(m, dict, a.get(0), value.clone()).map(|()| value)
        })
    }),
];

pub const SET_METHODS: Table = &[
    ("__init__", |m, a| {
        let items = if a.positional.is_empty() { Vec::new() } else { m.items(&a.get(0))? };
        items
            .into_iter()
            .try_for_each(|item| add_member(m, a.this.clone(), item).map(drop))
            .map(|()| Value::Null)
    }),
    ("add", |m, a| add_member(m, a.this.clone(), a.get(0))),
    ("clear", |m, a| on_map(m, a, clear)),
    ("discard", |m, a| on_map(m, a, |m, set, a| remove(m, set, &a.get(0)).map(|_| Value::Null))),
];

pub const FROZENSET_METHODS: Table = &[("__new__", |m, a| {
    let items = if a.positional.len() > 1 { m.items(&a.get(1))? } else { Vec::new() };
    new_set(m, as_class(m, &a.get(0)).unwrap_or(FROZENSET), items)
})];
