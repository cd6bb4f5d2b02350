//! Reading and writing the properties of objects.

mod listing;

use std::rc::Rc;

pub use listing::{copy_fields, describe, entries, has, own_keys};

use super::{
    JavaScript, Role, SPECIAL_KEY, Special, call, convert, integrity, type_error, unknowns,
};
use crate::Machine;
use crate::builtins::string;
use crate::engine::{
    Arguments, Cause, Flags, Flow, Hint, Kind, Language, ObjectId, Property, Str, Type, Unknown,
    Value,
};

/// Longer lists are taken to be tables without doubtful entries in their middle.
const SCANNED_ENTRIES: usize = 256;

pub fn new_object(m: &mut Machine) -> ObjectId {
    m.allocate(Some(m.runtime.prototypes.object), Kind::Plain)
}

pub fn new_array(m: &mut Machine, items: Vec<Value>) -> ObjectId {
    m.allocate(Some(m.runtime.prototypes.array), Kind::List(items))
}

pub fn record<const N: usize>(m: &mut Machine, fields: [(&str, Value); N]) -> Value {
    let fields = fields
        .into_iter()
        .map(|(key, value)| (m.runtime.program.names.intern(key), value))
        .collect();
    JavaScript::new_record(m, fields)
}

/// An object of which any property may exist, for something unknown that others inherit from.
pub fn open_object(m: &mut Machine, cause: &Rc<Cause>) -> ObjectId {
    let id = new_object(m);
    m.heap.edit(id).open = Some(cause.clone());
    id
}

pub fn set_parent(m: &mut Machine, id: ObjectId, parent: &Value) {
    let parent = match parent {
        Value::Unknown(unknown) => Some(open_object(m, &unknown.cause)),
        parent => parent.as_object(),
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

#[inline]
pub fn lookup<'m>(m: &'m Machine, id: ObjectId, key: &Str) -> Option<&'m Property> {
    chain(m, id).find_map(|link| m.heap[link].properties.get(key))
}

/// Why the positions in a list are not certain.
pub fn gap_in(items: &[Value]) -> Option<&Rc<Cause>> {
    let scanned = items.iter().take(SCANNED_ENTRIES).chain(items.last());
    scanned
        .into_iter()
        .find_map(|item| if let Value::Maybe(maybe) = item { Some(&maybe.guard) } else { None })
}

/// How many entries there are, if that is known.
pub fn count<'v>(
    mut entries: impl ExactSizeIterator<Item = &'v Value>,
    doubt: Option<&Rc<Cause>>,
) -> Value {
    match doubt {
        None => Value::Float(entries.len() as f64),
        Some(cause) => {
            let truthy = entries.any(|entry| !matches!(entry, Value::Maybe(_))).then_some(true);
            Unknown { truthy, ..Unknown::new(cause.clone(), Type::Number) }.into()
        }
    }
}

#[inline]
pub fn get(m: &mut Machine, target: &Value, key: &Str) -> Flow {
    match target {
        Value::Object(id) => get_from(m, *id, key, target),
        _ => get_of_primitive(m, target, key),
    }
}

fn get_of_primitive(m: &mut Machine, target: &Value, key: &Str) -> Flow {
    let prototypes = m.runtime.prototypes;
    match target {
        Value::Str(text) if *key == m.runtime.keys.length => {
            Ok(Value::Float(string::length(text) as f64))
        }
        Value::Str(text) => match array_index(key) {
            Some(index) => Ok(string::unit_at(text, index)),
            None => get_from(m, prototypes.string, key, target),
        },
        Value::Float(_) | Value::Int(_) => get_from(m, prototypes.number, key, target),
        Value::Bool(_) => get_from(m, prototypes.boolean, key, target),
        Value::Symbol(text) if key.as_str() == "description" => {
            Ok(convert::symbol_description(text).into())
        }
        Value::Symbol(_) => get_from(m, prototypes.symbol, key, target),
        Value::Unknown(unknown) => unknowns::member(m, unknown, key),
        Value::Undefined | Value::Null => {
            if key.starts_with(SPECIAL_KEY) {
                return Ok(Value::Undefined);
            }
            type_error(m, format!("reads `{key}` of undefined"))
        }
        _ => get_from(m, prototypes.object, key, target),
    }
}

#[inline]
pub fn get_from(m: &mut Machine, id: ObjectId, key: &Str, receiver: &Value) -> Flow {
    match lookup(m, id, key) {
        Some(property) if !property.flags.accessor => Ok(property.value.clone().present()),
        Some(property) => {
            let accessor = property.value.clone();
            read_accessor(m, accessor, receiver)
        }
        None => get_absent(m, id, key, receiver),
    }
}

fn read_accessor(m: &mut Machine, accessor: Value, receiver: &Value) -> Flow {
    let Value::Object(id) = accessor else {
        return Ok(accessor
            .doubt()
            .map_or(Value::Undefined, |cause| Unknown::new(cause.clone(), Type::Any).into()));
    };
    match m.heap[id].kind {
        Kind::Special(Special::Binding(ref frame, index, None)) => {
            crate::libraries::lazy::force(m, frame.get(index))
        }
        Kind::Special(Special::Binding(ref frame, index, Some(ref key))) => {
            let module = frame.get(index);
            let key = key.clone();
            // Modules that re-export each other's names would otherwise go round for ever.
            m.deeper(
                |m| if module.is_nullish() { Ok(Value::Undefined) } else { get(m, &module, &key) },
            )
        }
        Kind::Special(Special::Accessor { ref get, .. }) if !get.is_nullish() => {
            let getter = get.clone();
            call::call(m, &getter, Arguments::new(receiver.clone(), []))
        }
        _ => Ok(Value::Undefined),
    }
}

/// Properties that are not stored: lengths, a function's lazy fields, and what proxies and open
/// objects hold.
fn get_absent(m: &mut Machine, id: ObjectId, key: &Str, receiver: &Value) -> Flow {
    let keys = &m.runtime.keys;
    match &m.heap[id].kind {
        Kind::List(items) if *key == keys.length => return Ok(count(items.iter(), gap_in(items))),
        Kind::List(items) if let Some(index) = array_index(key) => {
            return Ok(item_at(items, index));
        }
        Kind::Closure(function, _) if *key == keys.name => {
            return Ok(function.signature.name.clone().into());
        }
        Kind::Closure(function, _) if *key == keys.length => {
            return Ok(Value::Float(function.signature.length.into()));
        }
        Kind::Closure(function, _)
            if *key == keys.prototype && function.signature.role != Role::Arrow =>
        {
            let constructor = keys.constructor.clone();
            let prototype = new_object(m);
            m.heap.edit(prototype).properties.define(&constructor, id.into(), Flags::HIDDEN);
            m.heap.edit_on_all_paths(id, |function| {
                function.properties.define(key, prototype.into(), Flags::HIDDEN)
            });
            return Ok(prototype.into());
        }
        Kind::Special(Special::Bound(bound)) if *key == keys.name => {
            let target = bound.0.clone();
            let name = m.deeper(|m| get(m, &target, key))?;
            return convert::concatenate(m, &["bound ".into(), name]);
        }
        _ if *key == keys.proto => return Ok(m.heap[id].parent.map_or(Value::Null, Value::from)),
        _ => {}
    }
    let exotic =
        chain(m, id).find(|link| m.heap[*link].open.is_some() || proxy(m, *link).is_some());
    let Some(link) = exotic else { return Ok(Value::Undefined) };
    match (proxy(m, link), m.heap[link].open.clone()) {
        (Some((target, handler)), _) => {
            match trap(m, handler, "get", [target.into(), key_value(key), receiver.clone()]) {
                Some(result) => result,
                None => get_from(m, target, key, receiver),
            }
        }
        (None, Some(cause)) if !key.starts_with(SPECIAL_KEY) => {
            Ok(unknowns::absent_member(&cause, key))
        }
        _ => Ok(Value::Undefined),
    }
}

fn item_at(items: &[Value], index: usize) -> Value {
    match gap_in(&items[..index.min(items.len())]) {
        Some(cause) => Unknown::new(cause.clone(), Type::Any).into(),
        None => match items.get(index) {
            Some(Value::Maybe(maybe)) if index + 1 < items.len() => {
                Unknown::new(maybe.guard.clone(), Type::Any).into()
            }
            item => item.cloned().unwrap_or_default().present(),
        },
    }
}

pub fn proxy(m: &Machine, id: ObjectId) -> Option<(ObjectId, ObjectId)> {
    if let Kind::Special(Special::Proxy { target, handler }) = m.heap[id].kind {
        Some((target, handler))
    } else {
        None
    }
}

/// Calls a proxy's trap, if it has that one.
pub fn trap<const N: usize>(
    m: &mut Machine,
    handler: ObjectId,
    name: &str,
    arguments: [Value; N],
) -> Option<Flow> {
    let function = chain(m, handler).find_map(|link| m.heap[link].properties.named(name))?.clone();
    Some(call::call(m, &function, Arguments::new(handler.into(), arguments)))
}

pub fn key_value(key: &Str) -> Value {
    if key.starts_with(SPECIAL_KEY) { Value::Symbol(key.clone()) } else { Value::Str(key.clone()) }
}

pub fn array_index(key: &str) -> Option<usize> {
    let first = *key.as_bytes().first()?;
    if first.is_ascii_digit() && (first != b'0' || key.len() == 1) {
        key.parse::<u32>().ok().map(|n| n as usize)
    } else {
        None
    }
}

fn number_index(key: &Value) -> Option<usize> {
    match key {
        Value::Float(number) if f64::from(*number as u32) == *number => Some(*number as usize),
        _ => None,
    }
}

pub fn get_computed(m: &mut Machine, target: Value, key: Value) -> Flow {
    match (&target, number_index(&key)) {
        (Value::Object(id), Some(index)) if let Kind::List(items) = &m.heap[*id].kind => {
            return Ok(item_at(items, index));
        }
        (Value::Str(text), Some(index)) => return Ok(string::unit_at(text, index)),
        _ => {}
    }
    match convert::to_key(m, &key)? {
        Ok(key) => get(m, &target, &key),
        Err(unknown) => Ok(unknown.derive(Type::Any)),
    }
}

pub fn get_super(m: &mut Machine, home: &Value, key: &Value, this: &Value) -> Flow {
    match (home.as_object().and_then(|home| m.heap[home].parent), convert::to_key(m, key)?) {
        (Some(parent), Ok(key)) => get_from(m, parent, &key, this),
        _ => Ok(m.unknown(
            crate::engine::cause::UNMODELLED_FEATURE,
            "this use of `super` is not modelled",
        )),
    }
}

/// Assigns a property, and gives the value.
pub fn set(m: &mut Machine, target: &Value, key: &Str, value: Value) -> Flow {
    let id = match target {
        Value::Object(id) => *id,
        Value::Unknown(unknown) if let Hint::Candidate(id) = unknown.hint => id,
        _ => return Ok(value),
    };
    integrity::check_write(m, target, Some(key))?;
    match &m.heap[id].kind {
        Kind::List(_) if *key == m.runtime.keys.length => return resize(m, id, value),
        Kind::List(_) if let Some(index) = array_index(key) => {
            return set_item(m, id, index, value);
        }
        &Kind::Special(Special::Proxy { target: inner, handler }) => {
            let trapped = trap(
                m,
                handler,
                "set",
                [inner.into(), key_value(key), value.clone(), inner.into()],
            );
            trapped.unwrap_or_else(|| set(m, &inner.into(), key, value.clone()))?;
            return Ok(value);
        }
        _ => {}
    }
    match lookup(m, id, key) {
        Some(Property {
            value: Value::Object(accessor),
            flags: Flags { accessor: true, .. },
            ..
        }) => {
            if let Kind::Special(Special::Accessor { set: setter @ Value::Object(_), .. }) =
                &m.heap[*accessor].kind
            {
                call::call(m, &setter.clone(), Arguments::new(id.into(), [value.clone()]))?;
            }
        }
        None if *key == m.runtime.keys.proto => set_parent(m, id, &value),
        Some(property) if property.flags.accessor => {
            m.heap.edit(id).properties.define(key, value.clone(), Flags::PLAIN)
        }
        _ => m.heap.edit(id).properties.set(key, value.clone()),
    }
    Ok(value)
}

fn resize(m: &mut Machine, id: ObjectId, length: Value) -> Flow {
    match (number_index(&length), length.doubt()) {
        (Some(length), _) => {
            m.reserve_items(length)?;
            m.heap
                .edit(id)
                .list_mut()
                .into_iter()
                .for_each(|items| items.resize(length, Value::Undefined));
        }
        (_, Some(cause)) => forget_items(m, id, cause),
        _ => {}
    }
    Ok(length)
}

/// After a change at an unknown position, any entry may be gone and any may have come.
pub fn forget_items(m: &mut Machine, id: ObjectId, cause: &Rc<Cause>) {
    if let Some(items) = m.heap.edit(id).list_mut() {
        *items = items
            .drain(..)
            .map(|item| item.maybe(cause))
            .chain([Value::any_entries(cause)])
            .collect();
    }
}

fn set_item(m: &mut Machine, id: ObjectId, index: usize, value: Value) -> Flow {
    let length = m.heap[id].list().map_or(0, Vec::len);
    m.reserve_items(index.saturating_sub(length))?;
    if let Some(items) = m.heap.edit(id).list_mut() {
        items.resize(length.max(index + 1), Value::Undefined);
        items[index] = value.clone();
    }
    Ok(value)
}

pub fn set_computed(m: &mut Machine, target: &Value, key: &Value, value: Value) -> Flow {
    let list = target.as_object().filter(|id| m.heap[*id].list().is_some());
    if let (Some(id), Some(index)) = (list, number_index(key)) {
        return set_item(m, id, index, value);
    }
    match (convert::to_key(m, key)?, list, target) {
        (Ok(key), ..) => return set(m, target, &key, value),
        (Err(unknown), Some(id), _) => forget_items(m, id, &unknown.cause),
        (Err(unknown), _, Value::Object(id)) => m.heap.edit(*id).open = Some(unknown.cause.clone()),
        _ => {}
    }
    Ok(value)
}

pub fn define_computed(
    m: &mut Machine,
    id: ObjectId,
    key: &Value,
    value: Value,
    flags: Flags,
) -> Flow<()> {
    match convert::to_key(m, key)? {
        Ok(key) => define(m, id, &key, value, flags),
        Err(unknown) if !flags.hidden => m.heap.edit(id).open = Some(unknown.cause.clone()),
        Err(_) => {}
    }
    Ok(())
}

pub fn define(m: &mut Machine, id: ObjectId, key: &Str, value: Value, flags: Flags) {
    let id = proxy(m, id).map_or(id, |(target, _)| target);
    m.heap.edit(id).properties.define(key, value, flags);
}

pub fn define_accessor(m: &mut Machine, id: ObjectId, key: &Str, accessor: Special, hidden: bool) {
    let accessor = m.allocate(None, Kind::Special(accessor));
    define(m, id, key, accessor.into(), Flags { hidden, accessor: true, ..Flags::PLAIN });
}

/// The getter and setter of an own property.
pub fn accessor_pair(m: &Machine, id: ObjectId, key: &Str) -> Option<(Value, Value)> {
    let property = m.heap[id].properties.get(key).filter(|property| property.flags.accessor)?;
    match &m.heap[property.value.as_object()?].kind {
        Kind::Special(Special::Accessor { get, set }) => Some((get.clone(), set.clone())),
        _ => None,
    }
}

pub fn define_half_accessor(
    m: &mut Machine,
    id: ObjectId,
    key: &Value,
    function: Value,
    is_getter: bool,
    hidden: bool,
) -> Flow<()> {
    if let Ok(key) = convert::to_key(m, key)? {
        let (get, set) = accessor_pair(m, id, &key).unwrap_or_default();
        let (get, set) = if is_getter { (function, set) } else { (get, function) };
        define_accessor(m, id, &key, Special::Accessor { get, set }, hidden);
    }
    Ok(())
}

pub fn delete(m: &mut Machine, target: Value, key: Value) -> Flow {
    let Value::Object(id) = target else { return Ok(true.into()) };
    match (convert::to_key(m, &key)?, proxy(m, id)) {
        (Ok(name), Some((inner, handler))) => {
            let trapped = trap(m, handler, "deleteProperty", [inner.into(), key_value(&name)]);
            return trapped.unwrap_or_else(|| delete(m, inner.into(), key));
        }
        (Ok(key), None) if m.heap[id].properties.get(&key).is_some() => {
            m.spend(m.heap[id].properties.len() / 4)?;
            m.heap.edit(id).properties.remove(&key);
        }
        (Ok(key), None) => {
            let length = m.heap[id].list().map_or(0, Vec::len);
            if let Some(index) = array_index(&key).filter(|index| *index < length) {
                set_item(m, id, index, Value::Undefined)?;
            }
        }
        (Err(unknown), _) => {
            for property in m.heap[id].properties.clone().iter() {
                m.heap
                    .edit(id)
                    .properties
                    .set(&property.key, property.value.clone().maybe(&unknown.cause));
            }
        }
    }
    Ok(true.into())
}
