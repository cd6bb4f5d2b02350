//! From one type to another: assignment, conversion and assertion.

use super::{
    allocate, beyond_63_bits, boxed, copy, is_struct, list, object_type, plain, type_of, unknown,
    unmodelled, unmodelled_member, zero,
};
use crate::Machine;
use crate::engine::{Flow, Hint, Kind, ObjectId, Type, Unknown, Value};
use crate::project::types::*;
use crate::runtime::unmodelled::library_path;
use crate::runtime::{Special, access, collections, nils};

/// A number as a basic type holds it.
fn fit(m: &Machine, value: Value, basic: TypeId) -> Value {
    match (value, basic) {
        (Value::Int(number), FLOAT32) => Value::Float((number as f32).into()),
        (Value::Float(number), FLOAT32) => Value::Float((number as f32).into()),
        (Value::Int(number), FLOAT64) => Value::Float(number as f64),
        (Value::Float(number), INT..=UINTPTR) if number.abs() >= i64::MAX as f64 => {
            beyond_63_bits(m)
        }
        (Value::Int(..0), UINT | UINT64 | UINTPTR) => beyond_63_bits(m),
        (Value::Float(number), INT..=UINTPTR) => fit(m, Value::Int(number as i64), basic),
        (Value::Int(number), INT..=UINTPTR) => Value::Int(match BASICS[basic as usize] {
            "int8" => (number as i8).into(),
            "int16" => (number as i16).into(),
            "int32" => (number as i32).into(),
            "uint8" => (number as u8).into(),
            "uint16" => (number as u16).into(),
            "uint32" => (number as u32).into(),
            _ => number,
        }),
        (Value::Unknown(text), STRING) if matches!(text.ty, Type::Any | Type::Defined) => {
            text.derive(Type::Text)
        }
        (value, _) => value,
    }
}

/// The value as it is once assigned to something of this type.
pub fn coerce(m: &mut Machine, value: Value, ty: TypeId) -> Value {
    match (&value, ty) {
        (Value::Str(_), STRING)
        | (Value::Bool(_), BOOL)
        | (Value::Int(_), INT)
        | (Value::Maybe(_), _) => return value,
        (Value::Object(id), _) if nils::is_typed(m, *id) => {
            match (m.runtime.program.is_interface(ty), nils::is_held(m, &value)) {
                (true, false) => return nils::hold(m, *id),
                (false, true) => {
                    let released = nils::release(m, *id);
                    return coerce(m, released, ty);
                }
                (true, true) => return value,
                (false, false) if object_type(m, *id) == ty => return value,
                (false, false) => {}
            }
        }
        (Value::Object(id), _) if object_type(m, *id) == ty => return value,
        // A declared type tells which library's summaries hold for the value's methods.
        (Value::Unknown(unknown), _)
            if matches!(unknown.hint, Hint::None)
                && let Some(path) = library_path(m, ty)
                && !m.runtime.program.is_modelled(ty) =>
        {
            return Unknown { hint: Hint::Member(path.into()), ..(**unknown).clone() }.into();
        }
        (Value::Unknown(_), _)
            if value.has_alternatives() && !m.runtime.program.has_methods(ty) =>
        {
            return value;
        }
        (_, ANY | ERROR) => return value,
        _ => {}
    }
    let underlying = m.runtime.program.underlying(ty);
    let inner = plain(m, &value);
    let inner = match &*m.runtime.program.types.shape(underlying) {
        Shape::Basic(basic) if matches!(ty, BOOL | INT | FLOAT64 | STRING) => {
            return fit(m, inner, *basic);
        }
        Shape::Basic(basic) => fit(m, inner, *basic),
        Shape::Slice(BYTE) => inner,
        Shape::Slice(_) | Shape::Map(..) | Shape::Array(..) => {
            let inner = if inner.is_nullish() { zero(m, underlying) } else { inner };
            if underlying == ty {
                return inner;
            }
            inner
        }
        Shape::Function { .. } if !inner.is_nullish() && m.runtime.program.has_methods(ty) => inner,
        Shape::Function { .. } => return inner,
        Shape::Struct(_) if is_struct(m, &value) => {
            let value = copy(m, value);
            value
                .as_object()
                .into_iter()
                .for_each(|id| m.heap.edit(id).parent = Some(ObjectId(ty)));
            return value;
        }
        _ => return value,
    };
    boxed(m, ty, inner)
}

/// A value for a variable, whose type is known only from what it held before.
pub fn adopt(m: &mut Machine, old: &Value, value: Value) -> Value {
    let Some(ty) = type_of(m, old).filter(|_| matches!(old, Value::Object(_) | Value::Float(_)))
    else {
        return value;
    };
    let fits = match (&*m.runtime.program.structure(ty), &value) {
        (Shape::Basic(basic), Value::Str(_)) => *basic == STRING,
        (Shape::Basic(basic), Value::Int(_) | Value::Float(_)) => (INT..=FLOAT64).contains(basic),
        (Shape::Slice(_) | Shape::Map(..), Value::Null) => true,
        (_, Value::Object(id)) => object_type(m, *id) == m.runtime.program.underlying(ty),
        _ => false,
    };
    if fits { coerce(m, value, ty) } else { value }
}

/// `T(value)`.
pub fn convert(m: &mut Machine, value: Value, ty: TypeId) -> Flow {
    if value.has_alternatives() {
        return m.split(&value, &mut |m, one| convert(m, one, ty));
    }
    let inner = plain(m, &value);
    let character =
        |code: i64| u32::try_from(code).ok().and_then(char::from_u32).unwrap_or('\u{fffd}');
    let converted = match (&*m.runtime.program.structure(ty), &inner) {
        (Shape::Basic(STRING), Value::Int(code)) => character(*code).to_string().into(),
        (Shape::Basic(STRING), Value::Null) => "".into(),
        (Shape::Basic(STRING), Value::Unknown(text))
            if matches!(text.hint, Hint::Serialized(_)) =>
        {
            inner
        }
        (Shape::Basic(STRING), Value::Object(_)) => {
            let runes = collections::elements(m, &inner);
            let text = runes.iter().map(|rune| {
                if let Value::Int(code) = plain(m, rune) { Some(character(code)) } else { None }
            });
            text.collect::<Option<String>>()
                .map_or_else(|| unmodelled(m, "a text of unknown runes"), Value::from)
        }
        (Shape::Slice(RUNE), Value::Str(text)) => {
            m.reserve_items(text.len())?;
            let runes = text.chars().map(|rune| boxed(m, RUNE, Value::Int(rune as i64))).collect();
            list(m, m.runtime.program.underlying(ty), runes)
        }
        (Shape::Slice(BYTE), _) => return Ok(boxed(m, ty, inner)),
        (Shape::Slice(_), Value::Unknown(other)) if other.ty == Type::Text => {
            other.derive(Type::Defined)
        }
        (Shape::Pointer(_), Value::Null) => return Ok(boxed(m, ty, Value::Null)),
        (Shape::Pointer(_), _) => match access::target(m, &inner) {
            Some(location) if type_of(m, &inner) != Some(ty) => {
                allocate(m, ty, Kind::Special(Special::Pointer(location))).into()
            }
            _ => inner,
        },
        (Shape::Unmodelled(path, name), _) => {
            unmodelled_member(m, path, name).doubt().map_or(Value::Null, unknown)
        }
        _ => value,
    };
    Ok(coerce(m, converted, ty))
}

/// Whether a value's dynamic type is, or implements, a type. The answer may be unknown.
pub fn has_type(m: &mut Machine, value: &Value, ty: TypeId) -> Value {
    let program = m.runtime.program.clone();
    let Some(actual) = type_of(m, value) else {
        return value.as_unknown().map_or(false.into(), |unknown| unknown.derive(Type::Bool));
    };
    let answer = match &*program.structure(ty) {
        _ if actual == ty => Some(true),
        Shape::Interface { .. } => program.implements(actual, ty),
        Shape::Unmodelled(..)
            if value.as_object().is_some() && !matches!(actual, ANY_LIST | ANY_MAP | STRINGS) =>
        {
            None
        }
        // Functions do not keep the names of their types.
        Shape::Function { .. } if program.underlying(ty) == actual => Some(true),
        _ => Some(false),
    };
    answer.map_or_else(|| unmodelled(m, "a test against a type of another library"), Value::from)
}
