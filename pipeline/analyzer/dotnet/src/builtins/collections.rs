//! Arrays, lists, sets and dictionaries. Queries over them are modelled in C#.

use std::rc::Rc;

use super::ordering;
use super::strings::ignores_case;
use crate::engine::{Arguments, Flow, Key, Kind, Map, ObjectId, Str, Type, Unknown, Value, limits};
use crate::project::types::Ty;
use crate::runtime::operators::{compares_by_value, equals};
use crate::runtime::{
    Invocation, Machine, Net, call_instance, convert, default_of, get_member, is_called_by_package,
    narrow, record, throw, type_object, type_of, unknown_from_any,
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

/// A `new()` that is a key, or is searched for, takes the collection's type for it. Among objects,
/// a number that may be in a box of another width is not known to equal any.
pub fn typed_key(m: &mut Machine, id: ObjectId, key: &Value) -> Flow {
    let awaits_type =
        matches!(crate::runtime::special(m, key), Some(crate::runtime::Special::AwaitingType(..)));
    if !awaits_type && !m.runtime.widths.contains(key) {
        return Ok(key.clone());
    }
    let ty =
        type_of(m, &id.into()).and_then(|ty| collection_type(m, &ty)?.arguments.first().cloned());
    match ty.filter(|ty| !ty.is("Object") && !ty.is_open()) {
        Some(ty) if awaits_type => convert(m, key.clone(), &ty),
        Some(_) => Ok(key.clone()),
        None if awaits_type => Ok(crate::runtime::abandon(m, key)),
        None => Ok(unknown_from_any(m, &[], Type::Number, "the width of a boxed number")),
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
                id,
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

/// After a change that is not modelled, nothing in a collection is certain.
fn forget(m: &mut Machine, id: ObjectId, unknown: &Value) {
    unknown.doubt().into_iter().for_each(|cause| m.forget(id, cause));
}

pub fn items(m: &mut Machine, iterable: &Value) -> Flow<Vec<Value>> {
    if m.is_query(iterable) {
        return m.items_of_query(iterable);
    }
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
    let stray = open.as_ref().zip(m.heap[id].strays.as_deref()).map(|(cause, value)| {
        (Unknown::new(cause.clone(), Type::Defined).into(), value.clone().maybe(cause))
    });
    let made = stored.into_values().chain(stray).map(|(key, value)| match value {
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
    let entry = match (find_entry(m, id, key), m.heap[id].unlisted()) {
        // Another key may equal this one, or another value may have been put under it.
        (Some(Value::Maybe(maybe)), _) if key.doubt().is_some() || is_value_key(m, key) => {
            Some(m.read_anywhere(id, Some(maybe.value.clone()), &maybe.guard).maybe(&maybe.guard))
        }
        (Some(Value::Maybe(maybe)), Some(other)) => {
            Some(m.any_of([maybe.value.clone(), other], &maybe.guard).maybe(&maybe.guard))
        }
        (entry, _) => entry,
    };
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
        let inner = item.inner();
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

fn is_range(m: &Machine, index: &Value) -> bool {
    type_of(m, index).is_some_and(|ty| ty.is("Range"))
}

pub fn get_item(m: &mut Machine, object: Value, index: Value) -> Flow {
    if object.has_alternatives() {
        return m.split_defined(&object, &mut |m, one| get_item(m, one, index.clone()));
    }
    let object = narrow(m, object);
    if let Some(id) = object.as_object().filter(|&id| m.heap[id].map().is_some()) {
        let is_json = type_of(m, &object).is_some_and(|ty| ty.is("JsonObject"));
        return match look_up(m, id, &index)? {
            Some(entry @ Value::Maybe(_)) if is_json => Ok(entry.present()),
            Some(Value::Maybe(maybe)) => {
                m.may_fail(&maybe.guard);
                Ok(maybe.value.clone())
            }
            Some(value) => Ok(value),
            None if is_json => Ok(Value::Null),
            None => Err(throw(m, "KeyNotFoundException", "a key is not in the dictionary")),
        };
    }
    if object.as_str().is_none() && (size(m, &object).is_none() || index.as_str().is_some()) {
        return call_instance(m, Invocation::new("get_Item", object, [index]));
    }
    let items = m.items(&object)?;
    let any_item = |m: &mut Machine, doubt: &Value| {
        let (Some(id), Some(cause), false) =
            (object.as_object(), doubt.doubt(), is_range(m, &index))
        else {
            return doubt.clone();
        };
        m.may_fail(cause);
        m.read_anywhere(id, None, cause)
    };
    if let Some(doubt) = ordering::doubt(m, &object) {
        return Ok(any_item(m, &doubt));
    }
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
        (None, None) => {
            let inputs = [&index, in_doubt.map_or(&index, |at| &items[at])];
            Ok(any_item(m, &unknown_from_any(m, &inputs, Type::Any, "this index")))
        }
        _ if type_of(m, &object).is_some_and(|ty| ty.is("List")) => {
            Err(throw(m, "ArgumentOutOfRangeException", "an index is out of range"))
        }
        _ => Err(throw(m, "IndexOutOfRangeException", "an index is out of range")),
    }
}

pub fn set_item(m: &mut Machine, object: Value, index: Value, value: Value) -> Flow {
    if object.has_alternatives() {
        return m
            .split_defined(&object, &mut |m, one| set_item(m, one, index.clone(), value.clone()));
    }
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
    if let Some(cause) = index.doubt() {
        m.write_anywhere(id, &value, cause);
        return Ok(value);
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
        _ => forget(m, id, &unknown_from_any(m, &[&index], Type::Any, "this index")),
    }
    Ok(value)
}

pub fn member(m: &mut Machine, object: &Value, name: &str) -> Flow<Option<Value>> {
    let Some(id) = object.as_object().filter(|_| size(m, object).is_some()) else {
        return Ok(None);
    };
    let is_map = m.heap[id].map().is_some();
    let values = move |m: &mut Machine| match m.heap[id].list() {
        Some(items) => items.clone(),
        None => entries(m, id, |_, _, value| value),
    };
    Ok(Some(match name {
        "Count" | "Length" | "IsEmpty" => {
            let values = values(m);
            match values.iter().find(|value| matches!(value, Value::Maybe(_))) {
                Some(in_doubt) => unknown_from_any(m, &[in_doubt], Type::Defined, ""),
                None if name == "IsEmpty" => values.is_empty().into(),
                None => Value::Int(values.len() as i64),
            }
        }
        "Keys" | "Values" if is_map || name == "Values" => {
            let shows_keys = name == "Keys";
            let work = move |m: &mut Machine| {
                let items = if shows_keys { entries(m, id, |_, key, _| key) } else { values(m) };
                let view = list(m, items);
                ordering::inherit(m, &view, &id.into());
                if !shows_keys {
                    crate::engine::walk::note_view(m, &view, id.into());
                }
                Ok(view)
            };
            if is_called_by_package(m) { m.query(Rc::new(work))? } else { work(m)? }
        }
        _ => return Ok(None),
    }))
}
