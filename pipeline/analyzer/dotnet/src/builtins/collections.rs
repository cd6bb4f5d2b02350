//! Arrays, lists, sets and dictionaries. Queries over them are modelled in C#.

use std::rc::Rc;

use super::ordering;
use super::strings::ignores_case;
use crate::engine::{
    Arguments, Cause, Flow, Key, Kind, Map, ObjectId, Str, Type, Unknown, Value, limits,
};
use crate::project::types::Ty;
use crate::runtime::operators::{compares_by_value, equals};
use crate::runtime::{
    Invocation, Machine, Net, call_instance, convert, default_of, get_member, narrow, record,
    throw, type_object, type_of, unknown_from_any,
};

const IGNORES_CASE: &str = "<ignores case>";
const PLAIN_KEYS_PER_STEP: usize = 16;

/// A list that has no type yet.
pub fn list(m: &mut Machine, items: Vec<Value>) -> Value {
    m.allocate(None, Kind::List(items)).into()
}

pub fn map(m: &mut Machine, fields: Vec<(Str, Value)>) -> Value {
    let entries: Map = fields
        .into_iter()
        .map(|(key, value)| (Key::Str(key.clone()), (key.into(), value)))
        .collect();
    m.allocate(None, Kind::Map(Box::new(entries))).into()
}

pub fn pair(m: &mut Machine, key: Value, value: Value) -> Value {
    record(m, "KeyValuePair", vec![("Key".into(), key), ("Value".into(), value)])
}

pub fn is_untyped(m: &Machine, id: ObjectId) -> bool {
    m.heap[id].parent.is_none() && m.heap[id].list().is_some()
}

/// The library collection that a type is, or derives from.
fn collection_type(m: &Machine, ty: &Ty) -> Option<Ty> {
    let program = m.runtime.program();
    let ancestry = program.ancestry(ty).into_iter().enumerate();
    ancestry
        .filter(|(at, base)| *at == 0 || !program.is_interface(base))
        .map(|(_, base)| base)
        .find(|base| base.is_list() || base.is_map())
}

pub fn storage(m: &Machine, ty: &Ty) -> Option<Kind<Net>> {
    collection_type(m, ty)
        .map(|ty| if ty.is_map() { Kind::Map(Box::default()) } else { Kind::List(Vec::new()) })
}

/// `ImmutableArray<T>.Empty` and the like.
pub fn empty(m: &mut Machine, ty: &Ty, name: &str) -> Option<Value> {
    let kind = storage(m, ty).filter(|_| name == "Empty")?;
    let parent = type_object(m, ty);
    Some(m.allocate(Some(parent), kind).into())
}

pub fn element_type(m: &Machine, collection: &Value) -> Ty {
    let ty = type_of(m, collection).and_then(|ty| collection_type(m, &ty));
    ty.and_then(|ty| ty.arguments.last().cloned()).unwrap_or_else(Ty::inferred)
}

/// A `new()` that is a key, or is searched for, takes the collection's type for it.
pub fn typed_key(m: &mut Machine, id: ObjectId, key: &Value) -> Flow {
    if !matches!(crate::runtime::special(m, key), Some(crate::runtime::Special::AwaitingType(..))) {
        return Ok(key.clone());
    }
    match type_of(m, &id.into())
        .and_then(|ty| collection_type(m, &ty)?.arguments.first().cloned())
        .filter(|ty| !ty.is("Object") && !ty.is_open())
    {
        Some(ty) => convert(m, key.clone(), &ty),
        None => Ok(crate::runtime::abandon(m, key)),
    }
}

/// What `FirstOrDefault` gives for nothing. A query's result has lost its type, so an entry may
/// stand for it.
pub fn default_element(m: &mut Machine, collection: &Value) -> Value {
    let Some(items) = collection.as_object().and_then(|id| m.heap[id].list()) else {
        return Value::Null;
    };
    let declared = Some(element_type(m, collection)).filter(|ty| !ty.is_open() && !ty.is("Object"));
    declared.or_else(|| type_of(m, items.first()?)).map_or(Value::Null, |ty| default_of(m, &ty))
}

pub fn new_array(m: &mut Machine, length: Value, ty: &Ty) -> Flow {
    let (Value::Int(count), Some(element)) = (&length, ty.arguments.first()) else {
        return Ok(unknown_from_any(m, &[&length], Type::Defined, "this array"));
    };
    m.reserve_items(*count as usize)?;
    let items = (0..*count).map(|_| default_of(m, element)).collect();
    let parent = type_object(m, ty);
    Ok(m.allocate(Some(parent), Kind::List(items)).into())
}

/// A collection's constructor: a comparer, a capacity, or entries to copy.
pub fn fill(m: &mut Machine, arguments: &Arguments) -> Flow {
    let Some(id) = arguments.this.as_object().filter(|_| size(m, &arguments.this).is_some()) else {
        return Ok(Value::Null);
    };
    let values: Vec<Value> = arguments
        .positional
        .iter()
        .chain(arguments.named.iter().map(|(_, value)| value))
        .cloned()
        .collect();
    if ignores_case(m, &values) {
        m.heap.edit(id).properties.set(&IGNORES_CASE.into(), true.into());
    }
    let is_json = type_of(m, &arguments.this).is_some_and(|ty| ty.is("JsonArray"));
    for value in values {
        let may_be_sequence = value.as_str().is_some()
            || value.as_unknown().is_some_and(|unknown| unknown.ty != Type::Number);
        if size(m, &value).is_some() || (may_be_sequence && !is_json) {
            ordering::inherit(m, &arguments.this, &value);
            m.for_each(&value, &mut |m, item| add(m, id, item))?;
        } else if is_json
            || matches!(
                crate::runtime::special(m, &value),
                Some(crate::runtime::Special::Reference(_))
            )
        {
            // A span is made of one variable by its address.
            let item = crate::runtime::dereference(m, value)?;
            add(m, id, item)?;
        } else if value.as_object().is_some() && crate::runtime::enum_number(m, &value).is_none() {
            forget(
                m,
                &id.into(),
                &crate::runtime::unmodelled(m, "this argument of a collection's constructor"),
            );
        }
    }
    Ok(Value::Null)
}

pub fn size(m: &Machine, value: &Value) -> Option<usize> {
    let object = &m.heap[value.as_object()?];
    object.list().map(Vec::len).or(object.map().map(Map::len))
}

pub fn doubt_entries_after(m: &mut Machine, collection: &Value, kept: usize, guard: &Rc<Cause>) {
    let Some(id) = collection.as_object().filter(|_| size(m, collection) > Some(kept)) else {
        return;
    };
    let doubt = |entry: &mut Value| *entry = entry.clone().maybe(guard);
    match &mut m.heap.edit(id).kind {
        Kind::List(items) => items.iter_mut().skip(kept).for_each(doubt),
        Kind::Map(entries) => {
            entries.values_mut().skip(kept).map(|(_, value)| value).for_each(doubt)
        }
        _ => {}
    }
}

/// After a change that is not modelled, nothing in a collection is certain.
pub fn forget(m: &mut Machine, collection: &Value, unknown: &Value) {
    if let (Some(id), Some(cause)) =
        (collection.as_object().filter(|_| size(m, collection).is_some()), unknown.doubt())
    {
        doubt_entries_after(m, collection, 0, cause);
        let object = m.heap.edit(id);
        object.open = Some(cause.clone());
        object.list_mut().into_iter().for_each(|items| items.push(Value::any_entries(cause)));
    }
}

pub fn items(m: &mut Machine, iterable: &Value) -> Flow<Vec<Value>> {
    if let Value::Str(text) = iterable {
        let half = || unknown_from_any(m, &[], Type::Text, "half of a surrogate pair");
        let unit =
            |unit: u16| char::from_u32(unit.into()).map_or_else(half, |c| c.to_string().into());
        return Ok(text.encode_utf16().map(unit).collect());
    }
    if let Some(id) = iterable.as_object() {
        if let Some(items) = m.heap[id].list() {
            return Ok(items.clone());
        }
        if m.heap[id].map().is_some() {
            return Ok(entries(m, id, pair));
        }
    }
    let inner =
        m.deeper(|m| call_instance(m, Invocation::new("GetEnumerator", iterable.clone(), [])))?;
    if type_of(m, &inner).is_some_and(|ty| ty.is_own()) {
        return drain(m, &inner);
    }
    match inner
        .as_object()
        .and_then(|id| m.heap[id].properties.named("Items"))
        .cloned()
        .unwrap_or(inner)
    {
        inner if size(m, &inner).is_some() => m.items(&inner),
        inner => Ok(unknown_from_any(m, &[&inner], Type::Any, "this sequence")
            .doubt()
            .map(Value::any_entries)
            .into_iter()
            .collect()),
    }
}

/// Runs an enumerator to its end, or to the first step that is not known.
fn drain(m: &mut Machine, enumerator: &Value) -> Flow<Vec<Value>> {
    let mut items = Vec::new();
    loop {
        m.spend(1)?;
        let has_more = call_instance(m, Invocation::new("MoveNext", enumerator.clone(), []))?;
        if !matches!(has_more, Value::Bool(true)) {
            items.extend(has_more.doubt().map(Value::any_entries));
            return Ok(items);
        }
        items.push(get_member(m, enumerator.clone(), &"Current".into())?);
    }
}

fn entries(
    m: &mut Machine,
    id: ObjectId,
    make: fn(&mut Machine, Value, Value) -> Value,
) -> Vec<Value> {
    let stored = m.heap[id].map().cloned().unwrap_or_default();
    let open = m.heap[id].open.clone();
    let made = stored.into_values().map(|(key, value)| match value {
        Value::Maybe(maybe) => make(m, key, maybe.value.clone()).maybe(&maybe.guard),
        value => make(m, key, value),
    });
    made.chain(open.as_ref().map(Value::any_entries)).collect()
}

pub fn folded(m: &Machine, id: ObjectId, value: &Value) -> Value {
    match value {
        Value::Str(text) if m.heap[id].properties.named(IGNORES_CASE).is_some() => {
            text.to_lowercase().into()
        }
        _ => value.clone(),
    }
}

/// The key that an entry is under, or would go under. None when keys compare in a way that is not
/// known.
pub fn entry_key(m: &Machine, id: ObjectId, key: &Value) -> Option<Key> {
    let own = Key::of(&folded(m, id, key));
    if !is_value_key(m, key) {
        return Some(own);
    }
    let rival =
        m.heap[id].map()?.iter().find(|(_, (other, _))| equals(m, other, key) != Some(false));
    rival.map_or(Some(own), |(found, (other, _))| equals(m, other, key).map(|_| found.clone()))
}

/// The entry under a key: None when it is surely absent, and a `Maybe` when it may be.
pub fn look_up(m: &mut Machine, id: ObjectId, key: &Value) -> Flow<Option<Value>> {
    let key = &typed_key(m, id, key)?;
    let entry = find_entry(m, id, key);
    if entry.as_ref().is_none_or(|entry| entry.doubt().is_some()) || is_value_key(m, key) {
        pay_for_scan(m, id, key)?;
    }
    Ok(entry)
}

fn is_value_key(m: &Machine, key: &Value) -> bool {
    key.as_object().is_some() && compares_by_value(m, key)
}

pub fn pay_for_scan(m: &mut Machine, id: ObjectId, key: &Value) -> Flow<()> {
    let keys = m.heap[id].map().map_or(0, Map::len);
    m.spend(if is_value_key(m, key) { keys } else { keys / PLAIN_KEYS_PER_STEP })
}

fn find_entry(m: &Machine, id: ObjectId, key: &Value) -> Option<Value> {
    let object = &m.heap[id];
    let found = entry_key(m, id, key);
    let key = folded(m, id, key);
    if let Some((_, value)) = found.and_then(|found| object.map()?.get(&found)) {
        return Some(value.clone());
    }
    let rival = object
        .map()?
        .values()
        .map(|(other, _)| other)
        .find(|other| equals(m, other, &key) != Some(false));
    let cause = rival.and_then(|other| {
        unknown_from_any(m, &[other, &key], Type::Any, "a key that is compared by value")
            .doubt()
            .cloned()
    });
    cause.or(object.open.clone()).as_ref().map(Value::any_entries)
}

pub fn presence(entry: Option<&Value>) -> Value {
    match entry {
        Some(Value::Maybe(maybe)) => Unknown::new(maybe.guard.clone(), Type::Bool).into(),
        entry => entry.is_some().into(),
    }
}

pub fn contains(m: &mut Machine, id: ObjectId, wanted: &Value) -> Flow {
    let wanted = &typed_key(m, id, wanted)?;
    let mut answer = Value::Bool(false);
    let wanted = folded(m, id, wanted);
    for item in m.items(&id.into())? {
        let inner = if let Value::Maybe(maybe) = &item { &maybe.value } else { &item };
        match equals(m, &folded(m, id, inner), &wanted) {
            Some(true) if !matches!(item, Value::Maybe(_)) => return Ok(true.into()),
            Some(false) => {}
            _ => answer = unknown_from_any(m, &[&item, &wanted], Type::Bool, "this comparison"),
        }
    }
    Ok(answer)
}

pub fn append(m: &mut Machine, list: Value, item: Value) -> Flow {
    if let Some(length) = size(m, &list).filter(|length| *length >= limits::LIST_ITEMS) {
        m.reserve_items(length + 1)?;
    }
    list.as_object().into_iter().for_each(|id| ordering::note_addition(m, id));
    list.as_object()
        .and_then(|id| m.heap.edit(id).list_mut())
        .into_iter()
        .for_each(|items| items.push(item.clone()));
    Ok(Value::Null)
}

pub fn is_set(m: &Machine, id: ObjectId) -> bool {
    type_of(m, &id.into()).and_then(|ty| collection_type(m, &ty)).is_some_and(|ty| ty.is_set())
}

pub fn add(m: &mut Machine, id: ObjectId, item: Value) -> Flow {
    if m.heap[id].map().is_some() {
        let key = get_member(m, item.clone(), &"Key".into())?;
        let value = get_member(m, item, &"Value".into())?;
        return set_item(m, id.into(), key, value);
    }
    let item = convert(m, item, &element_type(m, &id.into()))?;
    let is_present = if is_set(m, id) { contains(m, id, &item)? } else { false.into() };
    match is_present.doubt() {
        _ if matches!(is_present, Value::Bool(true)) => {}
        Some(cause) => {
            append(m, id.into(), item.maybe(cause))?;
        }
        None => {
            append(m, id.into(), item)?;
        }
    }
    m.negate(is_present)
}

/// A position from an integer or a `^` index.
fn position(m: &Machine, index: &Value, length: usize) -> Option<usize> {
    match (index, index.as_object().and_then(|id| m.heap[id].properties.named("FromEnd"))) {
        (Value::Int(at), _) => Some(*at as usize),
        (_, Some(Value::Int(back))) => Some(length.wrapping_sub(*back as usize)),
        _ => None,
    }
}

pub fn get_item(m: &mut Machine, object: Value, index: Value) -> Flow {
    let object = narrow(m, object);
    if let Some(id) = object.as_object().filter(|&id| m.heap[id].map().is_some()) {
        return match look_up(m, id, &index)? {
            Some(Value::Maybe(maybe)) => Ok(maybe.value.clone()),
            Some(value) => Ok(value),
            None if type_of(m, &object).is_some_and(|ty| ty.is("JsonObject")) => Ok(Value::Null),
            None => Err(throw(m, "KeyNotFoundException", "a key is not in the dictionary")),
        };
    }
    if object.as_str().is_none() && (size(m, &object).is_none() || index.as_str().is_some()) {
        return call_instance(m, Invocation::new("get_Item", object, [index]));
    }
    if let Some(doubt) = ordering::doubt(m, &object) {
        return Ok(doubt);
    }
    let items = m.items(&object)?;
    let in_doubt = items.iter().position(|item| matches!(item, Value::Maybe(_)));
    let bounds = index.as_object().and_then(|id| {
        Some([m.heap[id].properties.named("Start")?, m.heap[id].properties.named("End")?])
    });
    let bound = |value: &Value, default| {
        if value.is_nullish() { Some(default) } else { position(m, value, items.len()) }
    };
    let range = bounds
        .and_then(|[start, end]| Some(bound(start, 0)?..bound(end, items.len())?))
        .filter(|_| in_doubt.is_none());
    let at = position(m, &index, items.len())
        .filter(|at| in_doubt.is_none_or(|in_doubt| *at < in_doubt && index.as_object().is_none()));
    match (range.map(|range| items.get(range)), at.map(|at| items.get(at))) {
        (Some(Some(slice)), _) if object.as_str().is_some() => {
            crate::runtime::concatenate(m, slice)
        }
        (Some(Some(slice)), _) => Ok(list(m, slice.to_vec())),
        (_, Some(Some(item))) => Ok(item.clone()),
        (None, None) => Ok(unknown_from_any(
            m,
            &[&index, in_doubt.map_or(&index, |at| &items[at])],
            Type::Any,
            "this index",
        )),
        _ => Err(throw(m, "IndexOutOfRangeException", "an index is out of range")),
    }
}

pub fn set_item(m: &mut Machine, object: Value, index: Value, value: Value) -> Flow {
    let object = narrow(m, object);
    let (Some(id), Some(length)) = (object.as_object(), size(m, &object)) else {
        return call_instance(m, Invocation::new("set_Item", object, [index, value.clone()]))
            .map(|_| value);
    };
    let value = convert(m, value, &element_type(m, &object))?;
    let index = typed_key(m, id, &index)?;
    if is_value_key(m, &index) {
        pay_for_scan(m, id, &index)?;
    }
    let key = entry_key(m, id, &index);
    let at = position(m, &index, length);
    if m.heap[id].map().zip(key.as_ref()).is_some_and(|(entries, key)| !entries.contains_key(key)) {
        ordering::note_addition(m, id);
    }
    match (&mut m.heap.edit(id).kind, key, at) {
        (Kind::Map(entries), Some(key), _) => {
            entries.entry(key).or_insert((index, Value::Null)).1 = value.clone()
        }
        (Kind::List(items), _, Some(at))
            if at < length && !items[..=at].iter().any(|item| matches!(item, Value::Maybe(_))) =>
        {
            items[at] = value.clone()
        }
        _ => forget(m, &object, &unknown_from_any(m, &[&index], Type::Any, "this index")),
    }
    Ok(value)
}

pub fn member(m: &mut Machine, object: &Value, name: &str) -> Option<Value> {
    let id = object.as_object().filter(|_| size(m, object).is_some())?;
    let is_map = m.heap[id].map().is_some();
    let values =
        if is_map { entries(m, id, |_, _, value| value) } else { m.heap[id].list()?.clone() };
    let in_doubt = values.iter().find(|value| matches!(value, Value::Maybe(_)));
    Some(match name {
        "Count" | "Length" | "IsEmpty" if in_doubt.is_some() => {
            unknown_from_any(m, &[in_doubt?], Type::Defined, "")
        }
        "Count" | "Length" => Value::Int(values.len() as i64),
        "IsEmpty" => values.is_empty().into(),
        "Keys" | "Values" if is_map || name == "Values" => {
            let items = if name == "Keys" { entries(m, id, |_, key, _| key) } else { values };
            let view = list(m, items);
            ordering::inherit(m, &view, object);
            view
        }
        _ => return None,
    })
}
