//! The items and length of an array.
//!
//! An array is a list while it has no hole and its items are plain. Otherwise it is sparse: an
//! ordinary object with a `length`. An `arguments` object is a list with a mark.

use std::rc::Rc;

use super::descriptor::{self, Descriptor, Own};
use super::{define, integrity, proxy};
use crate::Machine;
use crate::engine::{Cause, Flags, Flow, Kind, ObjectId, Str, Type, Unknown, Value};
use crate::runtime::{Special, convert, errors};

/// In a longer list, entries in doubt are looked for only at its start and end.
const SCANNED_ENTRIES: usize = 512;
const LENGTH: Flags = Flags { fixed: true, ..Flags::HIDDEN };

pub fn index(key: &str) -> Option<usize> {
    let first = *key.as_bytes().first()?;
    let is_canonical = first.is_ascii_digit() && (first != b'0' || key.len() == 1);
    let index = is_canonical.then(|| key.parse::<u32>().ok()).flatten()?;
    (index < u32::MAX).then_some(index as usize)
}

#[inline]
pub fn number_index(key: &Value) -> Option<usize> {
    match key {
        Value::Float(number) if f64::from(*number as u32) == *number => Some(*number as usize),
        _ => None,
    }
}

pub fn is_arguments(m: &Machine, id: ObjectId) -> bool {
    m.heap[id].properties.get(&m.runtime.keys.arguments).is_some()
}

pub fn is_array(m: &Machine, id: ObjectId) -> bool {
    match m.heap[id].kind {
        Kind::List(_) => !is_arguments(m, id),
        Kind::Special(Special::Sparse) => true,
        _ => proxy::parts(m, id).is_some_and(|(target, _)| is_array(m, target)),
    }
}

pub(super) fn is_special_key(m: &Machine, id: ObjectId, key: &Str) -> bool {
    matches!(m.heap[id].kind, Kind::List(_) | Kind::Special(Special::Sparse))
        && (*key == m.runtime.keys.length || index(key).is_some())
}

/// Why the positions in a list are not certain.
pub fn gap_in(items: &[Value]) -> Option<&Rc<Cause>> {
    let mut scanned = items.iter().take(SCANNED_ENTRIES).chain(items.last());
    scanned.find_map(|item| if let Value::Maybe(maybe) = item { Some(&maybe.guard) } else { None })
}

/// Why the order of a list of objects is not known. They are all there, as a list of tools needs.
pub fn order_doubt(m: &Machine, id: ObjectId) -> Option<Rc<Cause>> {
    super::slot(m, id, &m.runtime.keys.unordered)?.doubt().cloned()
}

pub fn length_of(items: &[Value]) -> Value {
    count(items.iter(), gap_in(items))
}

/// How many entries there are, if that is known.
pub fn count<'v>(
    mut entries: impl ExactSizeIterator<Item = &'v Value>,
    doubt: Option<&Rc<Cause>>,
) -> Value {
    let Some(cause) = doubt else { return Value::Float(entries.len() as f64) };
    let truthy = entries.any(|entry| !matches!(entry, Value::Maybe(_))).then_some(true);
    Unknown { truthy, ..Unknown::new(cause.clone(), Type::Number) }.into()
}

/// The item of a list, or None past its end.
#[inline]
pub fn item(m: &mut Machine, id: ObjectId, index: usize) -> Option<Value> {
    let items = m.heap[id].list()?;
    if !m.heap[id].properties.is_empty()
        && let Some(cause) = order_doubt(m, id)
    {
        return (index < items.len()).then(|| m.read_anywhere(id, None, &cause));
    }
    match gap_in(&items[..items.len().min(index + 1)]).cloned() {
        None => items.get(index).cloned(),
        Some(cause) => {
            // Nothing after as many certain entries can be at this position.
            let mut certain = 0;
            let candidates = items.iter().take_while(|item| {
                let is_in_reach = certain <= index;
                certain += usize::from(!matches!(item, Value::Maybe(_)));
                is_in_reach
            });
            let candidates: Vec<Value> = candidates.cloned().collect();
            let absent = (certain <= index).then_some(Value::Undefined);
            Some(m.any_of(candidates.into_iter().chain(absent), &cause))
        }
    }
}

/// Replaces or appends an item of a list. False if the write is not as simple as that.
#[inline]
pub fn set_item(m: &mut Machine, id: ObjectId, index: usize, value: &Value) -> bool {
    let object = &m.heap[id];
    let Some(items) = object.list() else { return false };
    let is_simple = object.properties.is_empty()
        && index <= items.len()
        && gap_in(&items[..items.len().min(index + 1)]).is_none();
    if is_simple {
        put(m, id, index, value.clone());
    }
    is_simple
}

fn put(m: &mut Machine, id: ObjectId, index: usize, value: Value) {
    if let Some(items) = m.heap.edit(id).list_mut() {
        match items.get_mut(index) {
            Some(item) => *item = value,
            None => items.push(value),
        }
    }
}

/// An array of holes.
pub fn make_empty(m: &mut Machine, id: ObjectId, length: u32) {
    make_sparse(m, id);
    define(m, id, &m.runtime.keys.length.clone(), Value::Float(length.into()), LENGTH);
    make_dense(m, id);
}

pub fn make_sparse(m: &mut Machine, id: ObjectId) {
    let Some(items) = m.heap[id].list().cloned() else { return };
    if let Some(cause) = gap_in(&items) {
        return m.forget(id, &cause.clone());
    }
    let is_arguments = is_arguments(m, id);
    m.heap.edit(id).kind = if is_arguments { Kind::Plain } else { Kind::Special(Special::Sparse) };
    let length = Value::Float(items.len() as f64);
    m.count_search(items.len() * 8);
    for (index, item) in items.into_iter().enumerate() {
        define(m, id, &index.to_string().into(), item, Flags::PLAIN);
    }
    let flags = Flags { fixed: !is_arguments, ..LENGTH };
    define(m, id, &m.runtime.keys.length.clone(), length, flags);
    integrity::apply_level(m, id);
}

/// An array whose holes have all been filled is a list again.
fn make_dense(m: &mut Machine, id: ObjectId) {
    let properties = &m.heap[id].properties;
    let length = properties.get(&m.runtime.keys.length).filter(|it| !it.flags.read_only);
    let length = length.and_then(|length| number_index(&length.value));
    if length != Some(properties.len() - 1) {
        return;
    }
    let item = |index: usize| {
        let property = properties.get(&index.to_string().into())?;
        let is_plain = property.flags == Flags::PLAIN && !matches!(property.value, Value::Maybe(_));
        is_plain.then(|| property.value.clone())
    };
    if let Some(items) = (0..properties.len() - 1).map(item).collect() {
        let object = m.heap.edit(id);
        object.properties = Default::default();
        object.kind = Kind::List(items);
    }
}

pub fn forget_sparse_length(m: &mut Machine, id: ObjectId, cause: &Rc<Cause>) {
    if matches!(m.heap[id].kind, Kind::Special(Special::Sparse)) {
        let length = Unknown::new(cause.clone(), Type::Number).into();
        m.heap.edit(id).properties.set(&m.runtime.keys.length, length);
    }
}

/// Defines an item or the length.
pub(super) fn define_own(
    m: &mut Machine,
    id: ObjectId,
    key: &Str,
    wanted: Descriptor,
) -> Flow<bool> {
    let Some(index) = index(key) else { return define_length(m, id, wanted) };
    if let Some(items) = m.heap[id].list() {
        if let Some(cause) = gap_in(&items[..items.len().min(index + 1)]).cloned() {
            let position = Unknown::new(cause, Type::Number);
            let value = wanted.value.unwrap_or_else(|| position.derive(Type::Any));
            super::write::set_any(m, id, &position, &value);
            return Ok(true);
        }
        let attributes = [wanted.writable, wanted.enumerable, wanted.configurable];
        let is_plain = |it: &Option<bool>| it.unwrap_or(index < items.len());
        let fits = index < items.len() || index == items.len() && !is_arguments(m, id);
        if let Some(value) =
            wanted.value.clone().filter(|_| fits && attributes.iter().all(is_plain))
            && integrity::level(m, id).is_none()
        {
            put(m, id, index, value);
            return Ok(true);
        }
        make_sparse(m, id);
        return descriptor::define_own(m, id, key, wanted);
    }
    let length_key = m.runtime.keys.length.clone();
    let Own::Present(length, flags) = descriptor::own(m, id, &length_key)? else { return Ok(true) };
    let grows = matches!(length, Value::Float(length) if index as f64 >= length);
    if grows && flags.read_only || !descriptor::define_ordinary(m, id, key, wanted)? {
        return Ok(false);
    }
    if grows {
        m.heap.edit(id).properties.set(&length_key, Value::Float(index as f64 + 1.0));
    }
    make_dense(m, id);
    Ok(true)
}

fn define_length(m: &mut Machine, id: ObjectId, mut wanted: Descriptor) -> Flow<bool> {
    let key = m.runtime.keys.length.clone();
    let mut length = None;
    if let Some(value) = wanted.value.as_ref().filter(|_| !is_arguments(m, id)) {
        let number = match convert::to_number(m, value)? {
            Ok(number) => Value::Float(number + 0.0),
            Err(unknown) => {
                m.forget(id, &unknown.cause);
                forget_sparse_length(m, id, &unknown.cause);
                return Ok(true);
            }
        };
        length = number_index(&number);
        if length.is_none() {
            return Err(errors::throw(
                m,
                "RangeError",
                "an array's length is not valid".to_owned(),
            ));
        }
        wanted.value = Some(number);
    }
    let is_plain = [wanted.writable, wanted.enumerable, wanted.configurable] == [None; 3];
    if let (Some(length), Some(items), true) = (length, m.heap[id].list(), is_plain)
        && length <= items.len()
        && gap_in(&items[..length]).is_none()
        && integrity::level(m, id).is_none()
    {
        m.heap.edit(id).list_mut().into_iter().for_each(|items| items.truncate(length));
        return Ok(true);
    }
    make_sparse(m, id);
    if m.heap[id].list().is_some() {
        return Ok(true);
    }
    if !descriptor::define_ordinary(m, id, &key, wanted)? {
        return Ok(false);
    }
    let Some(length) = length else { return Ok(true) };
    let indices = m.heap[id].properties.iter().filter_map(|it| Some((index(&it.key)?, it.clone())));
    let mut beyond: Vec<_> = indices.filter(|(index, _)| *index >= length).collect();
    beyond.sort_by_key(|(index, _)| std::cmp::Reverse(*index));
    m.spend(beyond.len() * beyond.len() / 16)?;
    for (index, property) in beyond {
        let properties = &mut m.heap.edit(id).properties;
        if property.flags.fixed {
            properties.set(&key, Value::Float(index as f64 + 1.0));
            return Ok(false);
        }
        properties.remove(&property.key);
    }
    make_dense(m, id);
    Ok(true)
}
