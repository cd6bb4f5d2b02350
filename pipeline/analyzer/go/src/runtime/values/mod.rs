//! Making and copying values.

mod conversion;

use std::rc::Rc;

use super::{Go, NIL, Special, nils, sharing};
use crate::Machine;
use crate::engine::walk::Visit;
use crate::engine::{
    Cause, Flow, Hint, Key, Kind, ObjectId, Signal, Str, Type, Unknown, Value, cause,
};
use crate::project::types::*;
pub use conversion::{adopt, coerce, convert, has_type};

pub fn allocate(m: &mut Machine, ty: TypeId, kind: Kind<Go>) -> ObjectId {
    m.allocate(Some(ObjectId(ty)), kind)
}

pub fn list(m: &mut Machine, ty: TypeId, items: Vec<Value>) -> Value {
    allocate(m, ty, Kind::List(items)).into()
}

pub fn unmodelled(m: &Machine, what: &str) -> Value {
    m.unknown(cause::UNMODELLED_FEATURE, format!("{what} is not modelled"))
}

pub fn beyond_63_bits(m: &Machine) -> Value {
    unmodelled(m, "arithmetic beyond 63 bits")
}

pub fn unknown(cause: &Rc<Cause>) -> Value {
    Unknown::new(cause.clone(), Type::Any).into()
}

pub fn panic(m: &mut Machine, message: &str) -> Signal {
    m.throw(format!("panic: {message}").into())
}

/// An operation that checks its operand may panic, if that is not known.
pub fn may_panic_on(m: &mut Machine, operand: &Value) {
    if let Some(cause) = operand.doubt() {
        m.may_fail(cause);
    }
}

pub fn special<'a>(m: &'a Machine, value: &Value) -> Option<&'a Special> {
    if let Kind::Special(special) = &m.heap[value.as_object()?].kind { Some(special) } else { None }
}

pub fn object_type(m: &Machine, id: ObjectId) -> TypeId {
    m.heap[id].parent.map_or(UNRESOLVED, |ty| ty.0)
}

/// A value's dynamic type. None for nil and for unknowns of no evident type.
pub fn type_of(m: &Machine, value: &Value) -> Option<TypeId> {
    match value {
        Value::Bool(_) => Some(BOOL),
        Value::Int(_) => Some(INT),
        Value::Float(_) => Some(FLOAT64),
        Value::Str(_) => Some(STRING),
        Value::Object(id) => Some(object_type(m, *id)),
        Value::Unknown(unknown) if unknown.ty == Type::Text => Some(STRING),
        Value::Unknown(unknown) if unknown.ty == Type::Bool => Some(BOOL),
        _ => None,
    }
}

/// The type of a value that is in a box.
pub fn box_type(m: &Machine, value: &Value) -> Option<TypeId> {
    let id = value.as_object()?;
    matches!(m.heap[id].kind, Kind::Special(Special::Boxed)).then(|| object_type(m, id))
}

/// The value without its box.
pub fn plain(m: &Machine, value: &Value) -> Value {
    if let Value::Object(id) = value
        && let Kind::Special(Special::Boxed) = m.heap[*id].kind
        && let Some(inner) = m.heap[*id].properties.get(&m.runtime.inner)
    {
        return inner.value.clone();
    }
    value.clone()
}

/// The value on the assumption that it is not nil, for a use that would panic otherwise.
pub fn assumed(value: Value) -> Value {
    match value.as_unknown().map(|unknown| &unknown.hint) {
        Some(Hint::Candidate(object)) => (*object).into(),
        _ => value,
    }
}

/// Does something with each value that this one, or the one in its box, may be.
pub fn each(m: &mut Machine, value: &Value, action: Visit<Go>) -> Flow {
    let inner = plain(m, value);
    if !inner.has_alternatives() {
        return action(m, value.clone());
    }
    m.split(&inner, &mut |m, one| {
        let one = like(m, value, one);
        action(m, one)
    })
}

/// The value on a path where it is not nil.
pub fn without_nil(m: &mut Machine, unknown: &Unknown) -> Value {
    let Hint::OneOf(all) = &unknown.hint else { return unknown.assuming(true) };
    let is_set = |one: &&Value| nils::is_held(m, one) || !plain(m, one).is_nullish();
    let settle = |one: &Value| one.as_unknown().map_or_else(|| one.clone(), |it| it.assuming(true));
    let rest: Vec<Value> = all.iter().filter(is_set).map(settle).collect();
    m.any_of(rest, &unknown.cause)
}

/// The value on a path where it is nil. A slice or map keeps its type.
pub fn nil_of(m: &Machine, unknown: &Rc<Unknown>) -> Value {
    let value = Value::Unknown(unknown.clone());
    let mut objects = value.objects().map(Value::from);
    objects.find(|one| !marked(m, one, NIL).is(&false.into())).unwrap_or(Value::Null)
}

/// What an interface holds, as a value of its own type.
pub fn out_of_interface(m: &mut Machine, value: Value) -> Value {
    match value {
        Value::Object(id) if nils::is_held(m, &value) => nils::release(m, id),
        _ => copy(m, value),
    }
}

pub fn is_bytes(m: &Machine, value: &Value) -> bool {
    box_type(m, value).is_some_and(|ty| m.runtime.program.underlying(ty) == BYTES)
}

pub fn boxed(m: &mut Machine, ty: TypeId, value: Value) -> Value {
    // Equal scalars share a box, so that branches which agree on one keep it.
    let is_scalar = matches!(value, Value::Bool(_) | Value::Int(_) | Value::Str(_) | Value::Null);
    let key =
        (is_scalar && m.runtime.program.underlying(ty) != BYTES).then(|| (ty, Key::of(&value)));
    if let Some(known) = key.as_ref().and_then(|key| m.runtime.boxes.get(key)) {
        return (*known).into();
    }
    let id = allocate(m, ty, Kind::Special(Special::Boxed));
    refill(m, id, value);
    m.runtime.boxes.extend(key.map(|key| (key, id)));
    id.into()
}

/// Sets what a box or a pointer to a struct holds.
pub fn refill(m: &mut Machine, id: ObjectId, value: Value) {
    m.heap.edit(id).properties.set(&m.runtime.inner, value);
}

/// A result that has the same box, if any, as an operand.
pub fn like(m: &mut Machine, model: &Value, value: Value) -> Value {
    match box_type(m, model) {
        Some(ty) => coerce(m, value, ty),
        None => value,
    }
}

pub fn tuple(m: &mut Machine, items: Vec<Value>) -> Value {
    let id = m.allocate(None, Kind::Special(Special::Tuple));
    for (at, item) in items.into_iter().enumerate() {
        if at == m.runtime.positions.len() {
            m.runtime.positions.push(at.to_string().into());
        }
        m.heap.edit(id).properties.set(&m.runtime.positions[at], item);
    }
    id.into()
}

/// The parts of a call's results, if there are several.
pub fn untuple(m: &Machine, value: &Value) -> Option<Vec<Value>> {
    let id = value.as_object().filter(|_| matches!(special(m, value), Some(Special::Tuple)))?;
    Some(m.heap[id].properties.iter().map(|part| part.value.clone().present()).collect())
}

/// Exactly `count` values from one result.
pub fn spread(m: &Machine, value: Value, count: usize) -> Vec<Value> {
    let mut parts = untuple(m, &value).unwrap_or_default();
    while parts.len() < count {
        parts.push(match &value {
            _ if count == 1 => value.clone(),
            Value::Unknown(whole) if let Hint::OneOf(_) = whole.hint => unknown(&whole.cause),
            Value::Unknown(whole) if parts.is_empty() => {
                Unknown { truthy: None, ty: Type::Any, ..(**whole).clone() }.into()
            }
            Value::Unknown(whole) => whole.part("").into(),
            _ => unmodelled(m, "a call with these results"),
        });
    }
    parts.truncate(count);
    parts
}

pub fn mark(m: &mut Machine, value: &Value, name: &str) {
    if let Some(id) = value.as_object() {
        m.heap.edit(id).properties.set(&name.into(), true.into());
    }
}

/// True, false, or unknown where branches disagree.
pub fn marked(m: &Machine, value: &Value, name: &str) -> Value {
    value
        .as_object()
        .and_then(|id| m.heap[id].properties.named(name))
        .map_or(false.into(), |mark| mark.clone().present())
}

pub fn is_struct(m: &Machine, value: &Value) -> bool {
    value.as_object().is_some_and(|id| matches!(m.heap[id].kind, Kind::Plain))
}

/// An unknown that stands for a value of a type without a model.
pub fn unmodelled_member(m: &Machine, path: &str, name: &str) -> Value {
    if path.is_empty() {
        return unmodelled(m, name);
    }
    m.unmodelled_library(&format!("{path}.{name}"), m.runtime.program.manifest().owner(path))
}

pub fn zero(m: &mut Machine, ty: TypeId) -> Value {
    match ty {
        BOOL => return false.into(),
        INT => return Value::Int(0),
        ANY | ERROR => return Value::Null,
        _ => {}
    }
    let template = m.runtime.zeros.get(&ty).cloned().unwrap_or_else(|| {
        // A struct that contains itself does not compile.
        m.runtime.zeros.insert(ty, Value::Null);
        let template = new_zero(m, ty);
        m.runtime.zeros.insert(ty, template.clone());
        template
    });
    let value = copy(m, template);
    if let Some(id) = value.as_object().filter(|_| is_struct(m, &value)) {
        m.heap.edit(id).place = m.place;
    }
    value
}

fn new_zero(m: &mut Machine, ty: TypeId) -> Value {
    const MOST_ITEMS: usize = 4096;
    let underlying = m.runtime.program.underlying(ty);
    let value = match &*m.runtime.program.types.shape(underlying) {
        Shape::Basic(BOOL) => false.into(),
        Shape::Basic(STRING) => "".into(),
        Shape::Basic(_) => Value::Int(0),
        Shape::Struct(fields) => {
            let id = allocate(m, ty, Kind::Plain);
            for field in fields {
                let value = zero(m, field.ty);
                m.heap.edit(id).properties.set(&field.name, value);
            }
            return id.into();
        }
        shape @ (Shape::Slice(_) | Shape::Map(..)) if underlying != BYTES => {
            let kind = if matches!(shape, Shape::Slice(_)) {
                Kind::List(Vec::new())
            } else {
                Kind::Map(Box::default())
            };
            let value = allocate(m, underlying, kind).into();
            mark(m, &value, NIL);
            value
        }
        Shape::Array(length, item) if *length <= MOST_ITEMS => {
            let items = (0..*length).map(|_| zero(m, *item)).collect();
            list(m, underlying, items)
        }
        Shape::Array(..) => {
            return m.unknown(cause::LIMIT, format!("an array has more than {MOST_ITEMS} items"));
        }
        Shape::Unmodelled(path, name) => {
            let member = unmodelled_member(m, path, name);
            return member.as_unknown().map_or(Value::Null, |it| it.part("").into());
        }
        _ => Value::Null,
    };
    coerce(m, value, ty)
}

/// The value as assignment passes it on: structs and arrays are duplicated.
pub fn copy(m: &mut Machine, value: Value) -> Value {
    copy_within(m, value, MOST_NESTING)
}

fn copy_within(m: &mut Machine, value: Value, depth: u32) -> Value {
    let id = match &value {
        Value::Object(id) => *id,
        Value::Maybe(maybe) if is_struct(m, &maybe.value) => {
            return copy_within(m, maybe.value.clone(), depth).maybe(&maybe.guard);
        }
        Value::Unknown(unknown)
            if let Hint::OneOf(all) = &unknown.hint
                && value.objects().any(|id| is_copied(m, id) || is_slice(m, id)) =>
        {
            let copies: Vec<Value> =
                all.iter().map(|one| copy_within(m, one.clone(), depth)).collect();
            return copies
                .into_iter()
                .reduce(|a, b| m.merge_values(&a, &b, &unknown.cause))
                .unwrap_or_default();
        }
        _ => return value,
    };
    let ty = object_type(m, id);
    if depth == 0 || m.heap.len() > crate::engine::limits::HEAP_OBJECTS {
        return m.unknown(cause::LIMIT, "a value is too deep or too large to copy");
    }
    match &m.heap[id].kind {
        Kind::Plain => {
            let mut properties = m.heap[id].properties.clone();
            let is_value = |inner: &Value| inner.objects().any(|id| is_copied(m, id));
            properties.iter().for_each(|field| sharing::note_copy(m, &field.value));
            let nested: Vec<(Str, Value)> = properties
                .iter()
                .filter(|p| is_value(&p.value))
                .map(|p| (p.key.clone(), p.value.clone()))
                .collect();
            for (name, inner) in nested {
                properties.set(&name, copy_within(m, inner, depth - 1));
            }
            let open = m.heap[id].open.clone();
            let place = m.heap[id].place;
            let id = allocate(m, ty, Kind::Plain);
            let object = m.heap.edit(id);
            object.properties = properties;
            object.open = open;
            object.place = place;
            id.into()
        }
        Kind::List(items) if is_copied(m, id) => {
            let items =
                items.clone().into_iter().map(|item| copy_within(m, item, depth - 1)).collect();
            list(m, ty, items)
        }
        Kind::Special(Special::Boxed) if is_copied(m, id) => {
            let array = copy_within(m, plain(m, &value), depth - 1);
            boxed(m, ty, array)
        }
        Kind::List(_) | Kind::Special(Special::Boxed) => {
            sharing::note_copy(m, &plain(m, &value));
            value
        }
        _ => value,
    }
}

fn is_copied(m: &Machine, id: ObjectId) -> bool {
    match &m.heap[id].kind {
        Kind::Plain => true,
        Kind::List(items) => !items.is_empty() && is_array(m, id),
        Kind::Special(Special::Boxed) => {
            plain(m, &id.into()).as_object().is_some_and(|inner| is_array(m, inner))
        }
        _ => false,
    }
}

fn is_slice(m: &Machine, id: ObjectId) -> bool {
    matches!(*m.runtime.program.structure(object_type(m, id)), Shape::Slice(_))
}

pub fn is_array(m: &Machine, id: ObjectId) -> bool {
    m.heap[id].list().is_some()
        && matches!(*m.runtime.program.types.shape(object_type(m, id)), Shape::Array(..))
}
