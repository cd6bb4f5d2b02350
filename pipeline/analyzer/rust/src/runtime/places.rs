//! Places that can be written to, which is what `&mut` refers to.

use std::rc::Rc;

use super::text_types::{self, TextType};
use super::values::{Class, Values, beside, inner};
use super::{Rust, Special, calls, coerce, iteration};
use crate::Machine;
use crate::builtins::maps;
use crate::engine::walk::Visit;
use crate::engine::{Cause, Flow, Frame, Hint, ObjectId, Str, Type, Unknown, Value};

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

impl PartialEq for Location {
    fn eq(&self, other: &Location) -> bool {
        match (self, other) {
            (Location::Variable(a, x), Location::Variable(b, y)) => Rc::ptr_eq(a, b) && x == y,
            (Location::Field(a, x), Location::Field(b, y)) => a == b && x == y,
            (Location::Item(a, x), Location::Item(b, y)) => a == b && x == y,
            (Location::Entry(a, x), Location::Entry(b, y)) => a == b && x.is(y),
            (Location::JsonText(a), Location::JsonText(b)) => a == b,
            _ => false,
        }
    }
}

impl Location {
    /// The object that it is a part of.
    pub fn owner(&self) -> Option<ObjectId> {
        match self {
            Location::Variable(..) => None,
            Location::Field(id, _) | Location::Item(id, _) | Location::Entry(id, _) => Some(*id),
            Location::JsonText(json) => json.owner(),
        }
    }

    pub fn read(&self, m: &Machine) -> Value {
        match self {
            Location::Variable(frame, index) => m.heap.load(frame, *index),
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
                let value = maps::get(m, *id, key).map_or(value.clone(), |old| beside(&old, value));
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

pub fn is_lent(m: &Machine, value: &Value) -> bool {
    value.objects().any(|id| location(m, &id.into()).is_some())
}

/// Whether using the value takes [`each`].
pub fn has_alternatives(value: &Value) -> bool {
    value.has_alternatives() || candidate(value).is_some()
}

fn candidate(value: &Value) -> Option<ObjectId> {
    if let Hint::Candidate(id) = value.as_unknown()?.hint { Some(id) } else { None }
}

/// Does something with each value that this one may be.
pub fn each(m: &mut Machine, value: &Value, action: Visit<Rust>) -> Flow {
    match (candidate(value), value.as_unknown()) {
        (Some(id), Some(unknown)) => {
            m.for_one_of(&[id.into(), unknown.derive(Type::Any)], &unknown.cause, action)
        }
        _ => m.split(value, action),
    }
}

/// Whether the place, or what it holds, is one of several. An `Option` that is `Some` or nothing
/// is used as it is.
pub fn is_in_doubt(m: &Machine, place: &Value) -> bool {
    let held = m.read(place.clone());
    held.has_alternatives()
        || candidate(&held).is_some_and(|id| m.class(&id.into()) != Some(Class::Present))
}

/// Does something with a place for each value that it may hold, while it holds that one.
pub fn narrow(m: &mut Machine, place: &Value, action: Visit<Rust>) -> Flow {
    let held = m.read(place.clone());
    let location = last_location(m, place).filter(|_| !is_lent(m, &held));
    each(m, &held, &mut |m, one| match &location {
        Some(location) => {
            location.write(m, one)?;
            action(m, place.clone())
        }
        None => action(m, one),
    })
}

/// Writes behind any number of references. A plain object stands for a reference to itself.
pub fn assign(m: &mut Machine, target: &Value, value: Value) -> Flow<()> {
    let held = m.read(target.clone());
    if is_lent(m, &held) || target.has_alternatives() {
        let mut write_one =
            |m: &mut Machine, one: Value| assign(m, &one, value.clone()).map(|()| Value::Undefined);
        return each(m, &held, &mut write_one).map(drop);
    }
    let Some(place) = last_location(m, target) else {
        if let Value::Unknown(owner) = target {
            return m.escape(&value, owner);
        }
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
    if has_alternatives(&object) {
        return each(m, &object, &mut |m, one| field(m, one, name));
    }
    for _ in 0..MOST_DEREFS {
        let Some(id) = object.as_object() else { break };
        if m.heap[id].properties.get(name).is_some() {
            return Ok(Location::Field(id, name.clone()).into_value(m));
        }
        let Some(target) = dereference(m, &object)? else { break };
        object = m.read(target);
    }
    Ok(match object {
        Value::Unknown(owner) => owner.part(&format!(".{name}")).into(),
        _ => m.unmodelled(&format!("the field `{name}` of this value")),
    })
}

/// `container[key]`: a reference where that can be written to, else a value.
pub fn index(m: &mut Machine, place: Value, key: Value, is_for_writing: bool) -> Flow {
    if is_in_doubt(m, &place) {
        return narrow(m, &place, &mut |m, place| index(m, place, key.clone(), is_for_writing));
    }
    let mut container = m.read(place.clone());
    if is_for_writing && matches!(container, Value::Null) {
        let class = maps::json_class(m);
        container = maps::new(m, class, []);
        assign(m, &place, container.clone())?;
    }
    if let (Some(id), true) = (container.as_object(), m.is_map(&container)) {
        if is_for_writing {
            let is_certain =
                maps::get(m, id, &key).is_some_and(|entry| !matches!(entry, Value::Maybe(_)));
            let found = maps::look_up(m, id, &key);
            let is_json = m.class(&container).is_some_and(Class::is_json);
            if !is_certain && (is_json || found.is_some()) {
                // Only JSON makes an entry that is missing. Any other map would panic.
                let entry = found.map_or(Value::Null, |it| {
                    if is_json { it.present() } else { inner(&it).clone() }
                });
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
        .filter(|items| !items.iter().any(|item| matches!(item, Value::Maybe(_))))
        .filter(|_| !iteration::is_shuffled(m, &container));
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
    let cause = m.cause_from(if key.doubt().is_some() { &key } else { &container }, "this index");
    match container {
        Value::Str(_) if is_for_writing => forget_place(m, &place, &cause)?,
        _ if is_for_writing => forget(m, &container, &cause),
        Value::Object(id)
            if m.heap[id].list().is_some() && range.is_none() && m.special(&key).is_none() =>
        {
            // A JSON array gives null past its end, and an unknown key may be a range.
            let other = Unknown::new(cause.clone(), Type::Any).into();
            return Ok(m.read_anywhere(id, Some(other), &cause));
        }
        _ => {}
    }
    Ok(Unknown::new(cause, Type::Any).into())
}

/// Code without a model may have put anything in a place. A collection keeps its entries in doubt.
pub fn forget_place(m: &mut Machine, place: &Value, cause: &Rc<Cause>) -> Flow<()> {
    let held = m.read(place.clone());
    let is_collection = m.as_list(&held).is_some() || m.is_map(&held);
    if is_collection
        || held.as_object().is_some_and(|id| super::unmodelled::is_cell(m, id))
        || maps::of_entry(m, &held).is_some()
    {
        forget(m, &held, cause);
        return Ok(());
    }
    let path = held.as_unknown().and_then(|it| it.library_path()).cloned();
    let hint = path.map_or(Hint::None, Hint::Member);
    assign(m, place, Unknown { hint, ..Unknown::new(cause.clone(), Type::Any) }.into())
}

/// Makes an object's contents unknown, because code that is not modelled may have changed them.
pub fn forget(m: &mut Machine, value: &Value, cause: &Rc<Cause>) {
    let Some(id) = value.as_object() else { return };
    if let Some(map) = maps::of_entry(m, value).filter(|map| m.is_map(map)) {
        forget(m, &map, cause);
    }
    if m.as_list(value).is_some() || m.is_map(value) {
        return m.forget(id, cause);
    }
    for field in m.heap[id].properties.iter().cloned().collect::<Vec<_>>() {
        if m.as_list(&field.value).is_some() || m.is_map(&field.value) {
            forget(m, &field.value, cause);
        } else {
            m.heap
                .edit(id)
                .properties
                .set(&field.key, Unknown::new(cause.clone(), Type::Any).into());
        }
    }
}
