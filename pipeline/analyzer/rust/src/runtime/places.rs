//! Places that can be written to, which is what `&mut` refers to.

use std::rc::Rc;

use super::text_types::{self, TextType};
use super::values::{Class, Values, beside, inner};
use super::{Special, calls, coerce};
use crate::Machine;
use crate::builtins::maps;
use crate::engine::{Flow, Frame, ObjectId, Str, Type, Value};

/// How many `Deref` steps lead to a field or method.
pub const MOST_DEREFS: usize = 4;

#[derive(Clone)]
pub enum Location {
    Variable(Rc<Frame>, u32),
    Field(ObjectId, Str),
    Item(ObjectId, usize),
    Entry(ObjectId, Value),
    /// The text inside a JSON value.
    JsonText(Box<Location>),
}

impl Location {
    pub fn read(&self, m: &Machine) -> Value {
        match self {
            Location::Variable(frame, index) => frame.get(*index),
            Location::Field(id, name) => m.get(&(*id).into(), name),
            Location::Item(id, at) => m.heap[*id]
                .list()
                .and_then(|items| items.get(*at))
                .map(inner)
                .cloned()
                .unwrap_or_default(),
            Location::Entry(id, key) => {
                maps::get(m, *id, key).as_ref().map_or(Value::Null, |entry| inner(entry).clone())
            }
            Location::JsonText(json) => text_types::plain(m, json.read(m)),
        }
    }

    pub fn into_value(self, m: &mut Machine) -> Value {
        m.new_special(Special::Reference(self))
    }

    pub fn write(&self, m: &mut Machine, value: Value) -> Flow<()> {
        match self {
            Location::Variable(frame, index) => m.heap.store(frame, *index, value),
            Location::Field(id, name) => {
                let value = match m.instance(&(*id).into()) {
                    Some(owner) => coerce::to_field(m, value, &owner.ty, owner.position, name)?,
                    None => value,
                };
                m.heap.edit(*id).properties.set(name, value);
            }
            Location::Item(id, at) => {
                if let Some(entry) =
                    m.heap.edit(*id).list_mut().and_then(|items| items.get_mut(*at))
                {
                    *entry = beside(entry, value);
                }
            }
            Location::Entry(id, key) => {
                maps::insert(m, *id, key.clone(), value);
            }
            Location::JsonText(json) => {
                let value = text_types::typed(m, value, TextType::Json);
                json.write(m, value)?;
            }
        }
        Ok(())
    }
}

pub fn location(m: &Machine, value: &Value) -> Option<Location> {
    if let Some(Special::Reference(location)) = m.special(value) {
        Some(location.clone())
    } else {
        None
    }
}

/// Writes behind any number of references. A plain object stands for a reference to itself.
pub fn assign(m: &mut Machine, target: &Value, value: Value) -> Flow<()> {
    let Some(place) = last_location(m, target) else {
        if let (Some(id), Some(source)) = (target.as_object(), value.as_object()) {
            let source = m.heap[source].clone();
            let object = m.heap.edit(id);
            object.parent = source.parent;
            object.properties = source.properties;
            object.kind = source.kind;
            object.open = source.open;
        }
        return Ok(());
    };
    place.write(m, value)
}

fn last_location(m: &Machine, target: &Value) -> Option<Location> {
    std::iter::successors(location(m, target), |place| location(m, &place.read(m)))
        .take(MOST_DEREFS + 1)
        .last()
}

/// What the pattern `Value::String` binds: a reference, if the JSON value is given by one.
pub fn json_text(m: &mut Machine, json: &Value) -> Value {
    match last_location(m, json) {
        Some(text @ Location::JsonText(_)) => text.into_value(m),
        Some(json) => Location::JsonText(Box::new(json)).into_value(m),
        None => text_types::plain(m, json.clone()),
    }
}

/// A reference to a value that has no place of its own.
pub fn temporary(m: &mut Machine, value: Value) -> Value {
    Location::Variable(m.heap.frame(None, vec![value], 1), 0).into_value(m)
}

/// What a type's `Deref` gives.
pub fn dereference(m: &mut Machine, value: &Value) -> Flow<Option<Value>> {
    let Some(instance) = m.instance(value) else { return Ok(None) };
    if let Some(member) = m.program().find_member(&instance.ty, "deref", Some("Deref"), &|_| true) {
        return calls::call_member(m, &member, vec![value.clone()], &[]).map(Some);
    }
    let is_derived = instance.item.attributes.derives("Deref");
    Ok(instance.variant().newtype().filter(|_| is_derived).map(|_| m.get(value, "0")))
}

/// A reference to a field, or an unknown.
pub fn field(m: &mut Machine, object: Value, name: &Str) -> Flow {
    let mut object = m.read(object);
    for _ in 0..MOST_DEREFS {
        let Some(id) = object.as_object() else { break };
        if m.heap[id].properties.get(name).is_some() {
            return Ok(Location::Field(id, name.clone()).into_value(m));
        }
        let Some(target) = dereference(m, &object)? else { break };
        object = m.read(target);
    }
    Ok(m.unknown_from(&object, Type::Any, &format!("the field `{name}` of this value")))
}

/// `container[key]`: a reference where that can be written to, else a value.
pub fn index(m: &mut Machine, place: Value, key: Value, is_for_writing: bool) -> Flow {
    let mut container = m.read(place.clone());
    if is_for_writing && matches!(container, Value::Null) {
        let class = maps::json_class(m);
        container = maps::new(m, class, []);
        assign(m, &place, container.clone())?;
    }
    if let (Some(id), true) = (container.as_object(), m.is_map(&container)) {
        let is_certain =
            maps::get(m, id, &key).is_none_or(|entry| !matches!(entry, Value::Maybe(_)));
        if is_certain && is_for_writing {
            if m.class(&container).is_some_and(Class::is_json) && maps::get(m, id, &key).is_none() {
                let entry = maps::look_up(m, id, &key).map_or(Value::Null, Value::present);
                maps::insert(m, id, key.clone(), entry);
            }
            return Ok(Location::Entry(id, key).into_value(m));
        }
        return Ok(maps::look_up(m, id, &key).map_or(Value::Null, Value::present));
    }
    let range = match m.special(&key) {
        Some(Special::Range(from, to)) => Some((*from as usize, to.map(|to| to as usize))),
        _ => None,
    };
    let items = m
        .as_list(&container)
        .filter(|items| !items.iter().any(|item| matches!(item, Value::Maybe(_))));
    let found = match (&container, &key, range, items) {
        (.., Some((0, None)), _) if is_for_writing => Some(place.clone()),
        (.., Some((0, None)), _) => Some(container.clone()),
        // A slice is a copy, so what is written through it is not known.
        (.., Some(_), _) if is_for_writing => None,
        (Value::Object(id), Value::Int(at), _, Some(items)) if (*at as usize) < items.len() => {
            Some(Location::Item(*id, *at as usize).into_value(m))
        }
        (_, Value::Int(_), _, Some(_)) => return Err(m.throw("an index is out of bounds".into())),
        (.., Some((from, to)), Some(items)) => items
            .get(from..to.unwrap_or(items.len()))
            .map(<[Value]>::to_vec)
            .map(|items| m.list(items)),
        (Value::Str(text), _, Some((from, to)), _) => {
            let ty = text_types::of(m, &container);
            text.get(from..to.unwrap_or(text.len()))
                .map(|part| text_types::typed(m, part.into(), ty))
        }
        (Value::Null | Value::Str(_) | Value::Int(_) | Value::Bool(_), Value::Str(_), ..) => {
            Some(Value::Null)
        }
        _ => None,
    };
    if let Some(found) = found {
        return Ok(found);
    }
    let unknown = m.unknown_from(
        if key.doubt().is_some() { &key } else { &container },
        Type::Any,
        "this index",
    );
    match container {
        Value::Str(_) if is_for_writing => assign(m, &place, unknown.clone())?,
        _ if is_for_writing => forget(m, &container, &unknown),
        _ => {}
    }
    Ok(unknown)
}

/// Makes an object's contents unknown, because code that is not modelled may have changed them.
pub fn forget(m: &mut Machine, value: &Value, unknown: &Value) {
    let (Some(id), Some(cause)) = (value.as_object(), unknown.doubt()) else { return };
    if let Some(map) = maps::of_entry(m, value).filter(|map| m.is_map(map)) {
        forget(m, &map, unknown);
    }
    let object = m.heap.edit(id);
    let names: Vec<Str> = object.properties.iter().map(|field| field.key.clone()).collect();
    names.iter().for_each(|name| object.properties.set(name, unknown.clone()));
    if let Some(items) = object.list_mut() {
        *items = items
            .drain(..)
            .map(|item| item.maybe(cause))
            .chain([Value::any_entries(cause)])
            .collect();
    }
    if let Some(map) = object.map_mut() {
        map.values_mut().for_each(|(_, value)| *value = value.clone().maybe(cause));
        object.open = Some(cause.clone());
    }
}
