//! Variables, fields, pointers and method sets.

use std::collections::VecDeque;
use std::rc::Rc;

use super::values::{self, assumed, coerce, is_struct, object_type, plain, special};
use super::{Special, collections, sharing, slices, unmodelled};
use crate::Machine;
use crate::engine::{Flow, Frame, Kind, ObjectId, Str, Value};
use crate::project::Declared;
use crate::project::types::{ANY, Shape, TypeId, UNRESOLVED};

/// Something that can be assigned to.
#[derive(Clone)]
pub enum Location {
    Slot(Rc<Frame>, u32),
    Field(ObjectId, Str),
    Item(ObjectId, usize),
    /// Some item from a position on, and the unknown that reading it gives.
    AnyItem(ObjectId, usize, Value),
    /// An item of a slice that is in a map's order.
    ShuffledItem(ObjectId, usize),
    /// A map and a key.
    Entry(ObjectId, Value),
    /// A whole struct.
    Whole(ObjectId),
    /// A part of an unknown. Reading gives the value, and writing does nothing.
    Nowhere(Value),
}

pub enum Selected {
    Field(ObjectId),
    /// The method, its type arguments, and the receiver as found: a value or a pointer.
    Method(Rc<Declared>, TypeId, Value),
    Unknown(Value),
}

impl Location {
    pub fn is(&self, other: &Location) -> bool {
        match (self, other) {
            (Location::Slot(a, x), Location::Slot(b, y)) => Rc::ptr_eq(a, b) && x == y,
            (Location::Field(a, x), Location::Field(b, y)) => a == b && x == y,
            (Location::Item(a, x), Location::Item(b, y)) => a == b && x == y,
            (Location::Whole(a), Location::Whole(b)) => a == b,
            _ => false,
        }
    }
}

pub fn target(m: &Machine, pointer: &Value) -> Option<Location> {
    match special(m, pointer)? {
        Special::Pointer(location) => Some(location.clone()),
        Special::StructPointer => Some(
            match m.heap[pointer.as_object()?].properties.get(&m.runtime.inner)?.value.clone() {
                Value::Object(id) => Location::Whole(id),
                unknown => Location::Nowhere(unknown),
            },
        ),
        _ => None,
    }
}

/// The type that a location is declared with, where that is known.
pub fn declared_type(m: &Machine, location: &Location) -> Option<TypeId> {
    let structure = |id: &ObjectId| m.runtime.program.structure(object_type(m, *id));
    match location {
        Location::Field(id, name) => {
            structure(id).fields().iter().find(|field| field.name == *name).map(|f| f.ty)
        }
        Location::Item(id, _) | Location::ShuffledItem(id, _) | Location::Entry(id, _) => {
            structure(id).element()
        }
        Location::Whole(id) => Some(object_type(m, *id)),
        Location::Slot(..) | Location::AnyItem(..) | Location::Nowhere(_) => None,
    }
}

pub fn read(m: &mut Machine, location: &Location) -> Value {
    match location {
        Location::Slot(frame, index) => frame.get(*index),
        Location::Field(id, name) => match m.heap[*id].properties.get(name) {
            Some(field) => field.value.clone().present(),
            None => values::unmodelled(m, &format!("the field `{name}`")),
        },
        Location::Item(id, at) => collections::item(m, *id, *at),
        Location::Entry(id, key) => collections::lookup(m, *id, key.clone()).0,
        Location::Whole(id) => (*id).into(),
        Location::ShuffledItem(..) => values::unknown(&collections::shuffled_cause(m)),
        Location::AnyItem(.., value) | Location::Nowhere(value) => value.clone(),
    }
}

pub fn write(m: &mut Machine, location: &Location, value: Value) {
    let old = if matches!(location, Location::Entry(..)) { Value::Null } else { read(m, location) };
    let value = match declared_type(m, location) {
        Some(ty) => coerce(m, value, ty),
        None => values::adopt(m, &old, value),
    };
    if let Value::Object(id) = old
        && (m.runtime.addressed.contains(&id) || matches!(location, Location::Whole(_)))
    {
        return overwrite(m, id, &value);
    }
    // Slices of an array see what is assigned to it.
    if let Value::Object(id) = old
        && sharing::is_shared(m, id)
        && values::is_array(m, id)
    {
        slices::copy_into(m, &old, &Value::Int(0), &value).ok();
        return;
    }
    match location {
        Location::Slot(frame, index) => m.heap.store(frame, *index, value),
        Location::Field(id, name) => set_field(m, *id, name, value),
        Location::Item(id, at) | Location::ShuffledItem(id, at) => {
            collections::set_item(m, *id, *at, value)
        }
        Location::AnyItem(id, from, item) => {
            item.doubt().into_iter().for_each(|cause| slices::forget_from(m, *id, *from, cause));
        }
        Location::Entry(id, key) => collections::insert(m, *id, key.clone(), value),
        Location::Whole(_) | Location::Nowhere(_) => {}
    }
}

/// Sets a field. One that a model's wire type lacks may be sent, so it puts the struct in doubt.
pub fn set_field(m: &mut Machine, id: ObjectId, name: &Str, value: Value) {
    if m.heap[id].properties.get(name).is_none() {
        let structure = m.runtime.program.structure(object_type(m, id));
        if structure.fields().iter().any(|field| field.tag.starts_with("json:")) {
            m.heap.edit(id).open =
                values::unmodelled(m, &format!("the field `{name}`")).doubt().cloned();
        }
    }
    m.heap.edit(id).properties.set(name, value);
}

fn overwrite(m: &mut Machine, id: ObjectId, value: &Value) {
    match value {
        Value::Object(source) if is_struct(m, value) => {
            let fields: Vec<_> = m.heap[*source]
                .properties
                .iter()
                .map(|p| (p.key.clone(), p.value.clone()))
                .collect();
            for (name, value) in fields {
                match m.heap[id].properties.get(&name).and_then(|old| old.value.as_object()) {
                    Some(inner) if inner != id && m.runtime.addressed.contains(&inner) => {
                        overwrite(m, inner, &value)
                    }
                    _ => m.heap.edit(id).properties.set(&name, value),
                }
            }
            m.heap.edit(id).open = m.heap[*source].open.clone();
        }
        _ => value
            .doubt()
            .into_iter()
            .for_each(|cause| unmodelled::forget_fields(m, id, cause, true)),
    }
}

/// `&location`.
pub fn address(m: &mut Machine, location: Location) -> Value {
    let value = read(m, &location);
    if let Location::Nowhere(_) | Location::AnyItem(..) | Location::ShuffledItem(..) = location {
        return value;
    }
    let declared = declared_type(m, &location);
    if is_struct(m, &value) && declared != Some(ANY) {
        return pointer_to(m, value, UNRESOLVED);
    }
    if let Location::Field(owner, _) = &location {
        m.runtime.addressed.insert(*owner);
    }
    // A variable that holds nil does not say of what type; `any` is the likeliest.
    let ty = declared.or_else(|| values::type_of(m, &value)).unwrap_or(if value.is_nullish() {
        ANY
    } else {
        UNRESOLVED
    });
    typed_pointer(m, location, ty)
}

pub fn typed_pointer(m: &mut Machine, location: Location, ty: TypeId) -> Value {
    let ty = m.runtime.program.types.intern(Shape::Pointer(ty));
    values::allocate(m, ty, Kind::Special(Special::Pointer(location))).into()
}

/// A pointer to a struct, or to a new variable that holds the value.
pub fn pointer_to(m: &mut Machine, value: Value, ty: TypeId) -> Value {
    let Some(id) = value.as_object().filter(|_| is_struct(m, &value)) else {
        let ty = if ty == UNRESOLVED { values::type_of(m, &value).unwrap_or(ty) } else { ty };
        let frame = m.heap.frame(None, vec![value], 1);
        return typed_pointer(m, Location::Slot(frame, 0), ty);
    };
    if let Some(known) = m.runtime.pointers.get(&id) {
        return (*known).into();
    }
    let ty = m.runtime.program.types.intern(Shape::Pointer(object_type(m, id)));
    let pointer = values::allocate(m, ty, Kind::Special(Special::StructPointer));
    values::refill(m, pointer, value);
    m.runtime.addressed.insert(id);
    m.runtime.pointers.insert(id, pointer);
    pointer.into()
}

/// The location `*pointer`.
pub fn pointee(m: &mut Machine, pointer: Value) -> Flow<Location> {
    let pointer = assumed(plain(m, &pointer));
    match target(m, &pointer) {
        Some(location) => Ok(location),
        None if pointer.is_nullish() => Err(values::panic(m, "nil pointer dereference")),
        None => Ok(Location::Nowhere(pointer.doubt().map_or(pointer.clone(), values::unknown))),
    }
}

pub fn dereference(m: &mut Machine, pointer: Value) -> Flow {
    let ty = values::type_of(m, &pointer).and_then(|ty| m.runtime.program.structure(ty).element());
    let location = pointee(m, pointer)?;
    let value = read(m, &location);
    // The pointer may have been converted to another type.
    Ok(if let Some(ty) = ty { coerce(m, value, ty) } else { value })
}

/// Finds a field or method, at the shallowest depth of embedding.
pub fn select(m: &mut Machine, value: &Value, name: &Str) -> Option<Selected> {
    const MOST_EMBEDDED: usize = 200;
    let program = m.runtime.program.clone();
    let mut pending = VecDeque::new();
    let mut fallback = None;
    let mut holder = assumed(value.clone());
    for _ in 0..MOST_EMBEDDED {
        if let Value::Object(id) = holder {
            let mut ty = object_type(m, id);
            if let Shape::Pointer(inner) = *program.types.shape(ty) {
                ty = inner;
            }
            let content =
                target(m, &holder).map_or_else(|| holder.clone(), |location| read(m, &location));
            let fields = content.as_object().filter(|_| is_struct(m, &content));
            if let Some(id) = fields.filter(|id| m.heap[*id].properties.get(name).is_some()) {
                return Some(Selected::Field(id));
            }
            if let Some((method, arguments)) = program.own_method(ty, name) {
                return Some(Selected::Method(method, arguments, holder));
            }
            if let Some(id) = fields {
                for field in program.structure(ty).fields().iter().filter(|field| field.is_embedded)
                {
                    pending.push_back(read(m, &Location::Field(id, field.name.clone())));
                }
            }
            if content.doubt().is_some() {
                fallback = fallback.or(Some(content));
            }
        } else if holder.doubt().is_some() {
            fallback = fallback.or(Some(holder));
        }
        let Some(next) = pending.pop_front() else { break };
        holder = assumed(next);
    }
    fallback.map(Selected::Unknown)
}

/// The location `value.name`.
pub fn field(m: &mut Machine, value: Value, name: &Str) -> Flow<Location> {
    Ok(match select(m, &value, name) {
        Some(Selected::Field(id)) => Location::Field(id, name.clone()),
        Some(Selected::Unknown(owner)) => Location::Nowhere(unmodelled::part(&owner, name)),
        _ => match pointee(m, value)? {
            Location::Whole(id) => Location::Field(id, name.clone()),
            Location::Nowhere(Value::Object(id)) => Location::Field(id, name.clone()),
            _ => Location::Nowhere(values::unmodelled(m, &format!("the field `{name}`"))),
        },
    })
}

/// The receiver as a method wants it.
pub fn receiver(m: &mut Machine, method: &Declared, found: Value) -> Flow {
    match (method.has_pointer_receiver(), target(m, &found).is_some()) {
        (true, true) => Ok(found),
        (true, false) if plain(m, &found).is_nullish() && !values::is_bytes(m, &found) => Ok(found),
        (true, false) => Ok(pointer_to(m, found, UNRESOLVED)),
        (false, true) => dereference(m, found).map(|value| values::copy(m, value)),
        (false, false) => Ok(values::copy(m, found)),
    }
}

pub fn member(m: &mut Machine, value: Value, name: &Str) -> Flow {
    Ok(match select(m, &value, name) {
        Some(Selected::Field(id)) => read(m, &Location::Field(id, name.clone())),
        Some(Selected::Method(method, arguments, found)) => {
            let this = receiver(m, &method, found)?;
            bind(m, &method, arguments, this)
        }
        Some(Selected::Unknown(owner)) => unmodelled::part(&owner, name),
        // A method of a nil pointer may well work, but nil does not say what its type is.
        None if plain(m, &value).is_nullish() => {
            values::unmodelled(m, &format!("`{name}` of a nil pointer"))
        }
        None => values::unmodelled(m, &format!("the field or method `{name}`")),
    })
}

pub fn bind(m: &mut Machine, declared: &Declared, arguments: TypeId, this: Value) -> Value {
    let function = declared.function(&m.runtime.program).clone();
    let is_outside_branches = function.signature.constraints.len()
        <= m.runtime.program.types.shape(arguments).parts().len();
    let ty = function.signature.ty;
    let ty = if is_outside_branches {
        m.runtime.program.types.substitute(ty, arguments)
    } else {
        UNRESOLVED
    };
    values::allocate(m, ty, Kind::Special(Special::Bound(function, arguments, this))).into()
}
