//! Variables, fields, pointers and method sets.

use std::collections::VecDeque;
use std::rc::Rc;

use super::values::{self, assumed, coerce, is_struct, object_type, plain, special};
use super::{NIL, Special, collections, maps, sharing, slices, unmodelled};
use crate::Machine;
use crate::engine::{Cause, Flow, Frame, Hint, Kind, ObjectId, Signal, Str, Value};
use crate::project::Declared;
use crate::project::types::{ANY, Shape, TypeId, UNRESOLVED};

/// Something that can be assigned to.
#[derive(Clone)]
pub enum Location {
    Slot(Rc<Frame>, u32),
    Field(ObjectId, Str),
    Item(ObjectId, usize),
    /// One of several.
    Either(Rc<[Location]>, Rc<Cause>),
    /// An item of a slice that is in a map's order.
    ShuffledItem(ObjectId, usize),
    /// A map and a key.
    Entry(ObjectId, Value),
    /// A whole struct.
    Whole(ObjectId),
    /// A part of an unknown. Reading gives the value, and what is written escapes.
    Nowhere(Value),
}

pub type Read = fn(&mut Machine, &Location) -> Value;

pub enum Selected {
    Field(ObjectId),
    /// The method, its type arguments, and the receiver as found: a value or a pointer.
    Method(Rc<Declared>, TypeId, Value),
    Unknown(Value),
}

impl PartialEq for Location {
    fn eq(&self, other: &Location) -> bool {
        match (self, other) {
            (Location::Slot(a, x), Location::Slot(b, y)) => Rc::ptr_eq(a, b) && x == y,
            (Location::Field(a, x), Location::Field(b, y)) => a == b && x == y,
            (Location::Item(a, x), Location::Item(b, y)) => a == b && x == y,
            (Location::Entry(a, x), Location::Entry(b, y)) => a == b && x.is(y),
            (Location::Whole(a), Location::Whole(b)) => a == b,
            _ => false,
        }
    }
}

impl Location {
    /// What a pointer to it keeps alive, as far as that can be told without the heap.
    pub fn owners(&self) -> Vec<Value> {
        match self {
            Location::Slot(frame, index) => vec![frame.get(*index)],
            Location::Whole(id) => vec![(*id).into()],
            Location::Either(all, _) => all.iter().flat_map(Location::owners).collect(),
            _ => Vec::new(),
        }
    }
}

pub fn target(m: &Machine, pointer: &Value) -> Option<Location> {
    match special(m, pointer)? {
        Special::Pointer(location) => Some(location.clone()),
        Special::StructPointer => Some(
            match m.heap[pointer.as_object()?].properties.get(&m.runtime.inner)?.value.clone() {
                Value::Object(id) => Location::Whole(id),
                Value::Unknown(ref several) if let Hint::OneOf(all) = &several.hint => {
                    let whole = |it: &Value| {
                        it.as_object()
                            .map_or_else(|| Location::Nowhere(it.clone()), Location::Whole)
                    };
                    Location::Either(all.iter().map(whole).collect(), several.cause.clone())
                }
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
        Location::Either(all, _) => declared_type(m, all.first()?),
        Location::Slot(..) | Location::Nowhere(_) => None,
    }
}

pub fn read(m: &mut Machine, location: &Location) -> Value {
    match location {
        Location::Slot(frame, index) => m.heap.load(frame, *index),
        Location::Field(id, name) => match m.heap[*id].properties.get(name) {
            Some(field) => field.value.clone().present(),
            None => values::unmodelled(m, &format!("the field `{name}`")),
        },
        Location::Item(id, at) => collections::item(m, *id, *at),
        Location::Entry(id, key) => maps::lookup(m, *id, key.clone()).0,
        Location::Whole(id) => (*id).into(),
        Location::ShuffledItem(id, _) => {
            m.read_anywhere(*id, None, &collections::shuffled_cause(m))
        }
        Location::Either(all, cause) => {
            let values: Vec<Value> = all.iter().map(|location| read(m, location)).collect();
            m.any_of(values, cause)
        }
        Location::Nowhere(value) => value.clone(),
    }
}

/// The location that each object gives which a value may be. None if it has no alternatives.
pub fn either(
    m: &mut Machine,
    value: &Value,
    locate: &mut dyn FnMut(&mut Machine, Value) -> Flow<Location>,
) -> Flow<Option<Location>> {
    let Value::Unknown(unknown) = plain(m, value) else { return Ok(None) };
    let Hint::OneOf(values) = &unknown.hint else { return Ok(None) };
    let mut all = Vec::new();
    let mut panic = None;
    for one in values.iter() {
        match locate(m, one.clone()) {
            Ok(location) => all.push(location),
            Err(Signal::Throw(error)) => panic = Some(error),
            Err(signal) => return Err(signal),
        }
    }
    match panic {
        Some(error) if all.is_empty() => return Err(Signal::Throw(error)),
        Some(error) => m.may_throw(error, &unknown.cause),
        None => {}
    }
    Ok(if all.len() == 1 {
        all.pop()
    } else {
        Some(Location::Either(all.into(), unknown.cause.clone()))
    })
}

/// Does something with each location that this one may be, on a path of its own.
pub fn each(
    m: &mut Machine,
    location: &Location,
    action: &mut dyn FnMut(&mut Machine, &Location) -> Flow,
) -> Flow {
    let Location::Either(all, cause) = location else { return action(m, location) };
    let positions: Vec<Value> = (0..all.len() as i64).map(Value::Int).collect();
    m.for_one_of(&positions, cause, &mut |m, at| {
        each(m, &all[super::ranges::position(&at).unwrap_or(0)], action)
    })
}

/// The program's own `location = value`.
pub fn assign(m: &mut Machine, location: &Location, value: Value) -> Flow {
    each(m, location, &mut |m, location| {
        match location {
            Location::Entry(map, _) if values::marked(m, &(*map).into(), NIL).is(&true.into()) => {
                return Err(values::panic(m, "assignment to entry in nil map"));
            }
            Location::Nowhere(Value::Unknown(owner)) => m.escape(&value, owner)?,
            _ => write(m, location, value.clone()),
        }
        Ok(Value::Undefined)
    })
}

/// Whether a pointer leads to the struct, or to one inside it.
fn is_addressed(m: &Machine, id: ObjectId) -> bool {
    let parts = || m.heap[id].values().filter_map(Value::as_object);
    is_struct(m, &id.into())
        && (m.runtime.addressed.contains(&id) || parts().any(|part| is_addressed(m, part)))
}

pub fn write(m: &mut Machine, location: &Location, value: Value) {
    if let Location::Either(..) = location {
        // Only a limit can end this, and the next step meets it again.
        assign(m, location, value).ok();
        return;
    }
    let old = if matches!(location, Location::Entry(..)) { Value::Null } else { read(m, location) };
    let value = match declared_type(m, location) {
        Some(ty) => coerce(m, value, ty),
        None => values::adopt(m, &old, value),
    };
    let value = match location {
        Location::Field(owner, _) if sharing::is_in_two_arrays(m, *owner) => {
            m.merge_values(&old, &value, &sharing::overlap_cause(m))
        }
        _ => value,
    };
    if let Location::Field(owner, name) = location {
        sharing::pass_on_field(m, *owner, name, &value);
    }
    if let Value::Object(id) = old
        && (is_addressed(m, id) || matches!(location, Location::Whole(_)))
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
        Location::Entry(id, key) => maps::insert(m, *id, key.clone(), value),
        Location::Whole(_) | Location::Either(..) | Location::Nowhere(_) => {}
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
                    Some(inner) if inner != id && is_addressed(m, inner) => {
                        overwrite(m, inner, &value)
                    }
                    _ => {
                        sharing::pass_on_field(m, id, &name, &value);
                        m.heap.edit(id).properties.set(&name, value);
                    }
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
    match &location {
        Location::Nowhere(_) => return value,
        Location::Either(all, cause) => {
            let pointers: Vec<Value> = all.iter().map(|one| address(m, one.clone())).collect();
            return m.any_of(pointers, cause);
        }
        Location::ShuffledItem(id, _) => {
            let cause = collections::shuffled_cause(m);
            return address(m, collections::any_item(m, *id, 0, &cause));
        }
        _ => {}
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
    if let Some(location) = either(m, &pointer, &mut pointee)? {
        return Ok(location);
    }
    values::may_panic_on(m, &pointer);
    let pointer = assumed(plain(m, &pointer));
    match target(m, &pointer) {
        Some(location) => Ok(location),
        None if pointer.is_nullish() => Err(values::panic(m, "nil pointer dereference")),
        None => Ok(Location::Nowhere(
            pointer.as_unknown().map_or(pointer.clone(), |it| it.part("").into()),
        )),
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
    values::may_panic_on(m, value);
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
        Some(Selected::Unknown(owner))
            if let Some(location) = either(m, &owner, &mut |m, one| field(m, one, name))? =>
        {
            location
        }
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
        (true, false) if plain(m, &found).is_nullish() && !values::is_bytes(m, &found) => {
            Ok(values::out_of_interface(m, found))
        }
        (true, false) => Ok(pointer_to(m, found, UNRESOLVED)),
        (false, true) => dereference(m, found).map(|value| values::copy(m, value)),
        (false, false) => Ok(values::copy(m, found)),
    }
}

/// `value.name`, where a field is read in the given way.
pub fn member(m: &mut Machine, value: Value, name: &Str, read: Read) -> Flow {
    Ok(match select(m, &value, name) {
        Some(Selected::Field(id)) => read(m, &Location::Field(id, name.clone())),
        Some(Selected::Method(method, arguments, found)) => {
            let this = receiver(m, &method, found)?;
            bind(m, &method, arguments, this)
        }
        // The parts keep their identity, since one may be assigned to next.
        Some(Selected::Unknown(Value::Unknown(ref owner)))
            if let Hint::OneOf(all) = &owner.hint =>
        {
            let present: Vec<&Value> =
                all.iter().filter(|one| !plain(m, one).is_nullish()).collect();
            let parts = present
                .into_iter()
                .map(|one| member(m, one.clone(), name, self::read))
                .collect::<Flow<Vec<_>>>()?;
            m.any_of(parts, &owner.cause)
        }
        Some(Selected::Unknown(owner)) => unmodelled::part(&owner, name),
        // A method of a nil pointer may well work, but nil does not say what its type is.
        None if plain(m, &value).is_nullish() => {
            values::unmodelled(m, &format!("`{name}` of a nil pointer"))
        }
        None => unmodelled::missing_member(m, &value, name),
    })
}

pub fn bind(m: &mut Machine, declared: &Declared, arguments: TypeId, this: Value) -> Value {
    let function = declared.function(&m.runtime.program).clone();
    let is_instantiated = function.signature.constraints.len()
        <= m.runtime.program.types.shape(arguments).parts().len();
    let ty = function.signature.ty;
    let ty = if is_instantiated {
        m.runtime.program.types.substitute(ty, arguments)
    } else {
        UNRESOLVED
    };
    values::allocate(m, ty, Kind::Special(Special::Bound(function, arguments, this))).into()
}
