//! Conversions between types.

use std::rc::Rc;

use super::{SPECIAL_KEY, Special, call, errors, object};
use crate::Machine;
use crate::builtins::string;
use crate::engine::{Arguments, Flags, Flow, Hint, Kind, ObjectId, Str, Type, Unknown, Value};

/// Stands for the description of a symbol that has none.
pub const NO_DESCRIPTION: &str = "\u{3}";
/// Separates a symbol's description from the number that makes it unique.
pub const SYMBOL_SERIAL: char = '\u{2}';

/// A known value, or the unknown that stands in its way.
pub type Known<T> = Flow<Result<T, Rc<Unknown>>>;

pub fn symbol_description(key: &str) -> Option<&str> {
    let description = key.trim_start_matches(SPECIAL_KEY).split(SYMBOL_SERIAL).next();
    description.filter(|it| *it != NO_DESCRIPTION)
}

/// A key in words.
pub fn key_text(key: &str) -> &str {
    symbol_description(key).unwrap_or_default()
}

pub fn symbol_text(key: &str) -> Value {
    format!("Symbol({})", key_text(key)).into()
}

pub fn to_boolean(m: &mut Machine, value: Value) -> Flow {
    Ok(m.decide(&value)?.map_or_else(|unknown| unknown.derive(Type::Bool), Value::Bool))
}

/// None for null and undefined.
pub fn prototype_of_primitive(m: &Machine, value: &Value) -> Option<ObjectId> {
    let prototypes = &m.runtime.prototypes;
    Some(match value {
        Value::Str(_) => prototypes.string,
        Value::Float(_) => prototypes.number,
        Value::Int(_) => prototypes.bigint,
        Value::Bool(_) => prototypes.boolean,
        Value::Symbol(_) => prototypes.symbol,
        _ => return None,
    })
}

pub fn to_object(m: &mut Machine, value: &Value) -> Known<ObjectId> {
    match (value.clone().present(), prototype_of_primitive(m, value)) {
        (Value::Object(id), _) => Ok(Ok(id)),
        (Value::Unknown(unknown), _) => Ok(Err(unknown)),
        (_, Some(prototype)) => {
            let id = m.allocate(Some(prototype), Kind::Plain);
            wrap(m, id, value.clone()).map(|()| Ok(id))
        }
        _ => {
            let fault = errors::type_error(m, "uses undefined as an object".to_owned())?;
            to_object(m, &fault)
        }
    }
}

/// Makes an object the wrapper of a primitive.
pub fn wrap(m: &mut Machine, id: ObjectId, value: Value) -> Flow<()> {
    const FIXED: Flags = Flags { read_only: true, fixed: true, ..Flags::PLAIN };
    if let Value::Str(text) = &value {
        let length = string::length(text);
        m.reserve_items(length)?;
        for index in 0..length {
            let unit = string::unit_at(m, text, index);
            object::define(m, id, &index.to_string().into(), unit, FIXED);
        }
        let key = m.runtime.keys.length.clone();
        object::define(m, id, &key, Value::Float(length as f64), Flags { hidden: true, ..FIXED });
    }
    let object = m.heap.edit(id);
    object.open = value.doubt().cloned();
    object.kind = Kind::Special(Special::Primitive(value));
    Ok(())
}

/// The primitive that a value is or wraps.
pub fn unwrapped(m: &Machine, value: &Value) -> Value {
    match value.as_object().map(|id| &m.heap[id].kind) {
        Some(Kind::Special(Special::Primitive(inner))) => inner.clone(),
        _ => value.clone(),
    }
}

pub fn number_text(number: f64) -> String {
    if number == f64::from(number as i32) {
        (number as i32).to_string()
    } else {
        ryu_js::Buffer::new().format(number).to_owned()
    }
}

pub fn parse_number(text: &str) -> f64 {
    let text = text.trim_matches(string::is_space);
    let radix = match text.get(..2) {
        Some("0x" | "0X") => 16,
        Some("0o" | "0O") => 8,
        Some("0b" | "0B") => 2,
        _ if text.is_empty() => return 0.0,
        _ if text.trim_start_matches(['+', '-']).starts_with(char::is_alphabetic)
            && text.trim_start_matches(['+', '-']) != "Infinity" =>
        {
            return f64::NAN;
        }
        _ => return text.parse().unwrap_or(f64::NAN),
    };
    let digits = text[2..].chars().map(|digit| digit.to_digit(radix).map_or(f64::NAN, f64::from));
    digits.reduce(|total, digit| total * f64::from(radix) + digit).unwrap_or(f64::NAN)
}

/// `hint` is `string`, `number` or `default`.
pub fn to_primitive(m: &mut Machine, value: &Value, hint: &str) -> Flow {
    if value.as_object().is_none() {
        return Ok(value.clone().present());
    }
    let custom = object::get(m, value, &m.runtime.keys.to_primitive.clone())?;
    let names = if hint == "string" { ["toString", "valueOf"] } else { ["valueOf", "toString"] };
    for name in &names[..if custom.is_nullish() { 2 } else { 0 }] {
        let method = object::get(m, value, &m.runtime.program.names.intern(name))?;
        if let Some(unknown) = method.as_unknown().filter(|_| method.objects().next().is_none()) {
            return Ok(unknown.derive(Type::Any));
        }
        if method.doubt().is_some() || call::is_callable(m, &method) {
            let result = m.deeper(|m| call::call(m, &method, Arguments::new(value.clone(), [])))?;
            if result.as_object().is_none() {
                return Ok(result);
            }
        }
    }
    if !custom.is_nullish() {
        let result = call::call(m, &custom, Arguments::new(value.clone(), [hint.into()]))?;
        if result.as_object().is_none() {
            return Ok(result);
        }
    }
    errors::type_error(m, "an object has no primitive value".to_owned())
}

pub fn to_text(m: &mut Machine, value: &Value) -> Known<Str> {
    Ok(Ok(match value {
        Value::Str(text) => text.clone(),
        Value::Undefined => "undefined".into(),
        Value::Null => "null".into(),
        Value::Bool(flag) => flag.to_string().into(),
        Value::Int(number) => number.to_string().into(),
        Value::Float(number) => number_text(*number).into(),
        Value::Symbol(_) => {
            let fault = errors::type_error(m, "uses a symbol as a text".to_owned())?;
            return to_text(m, &fault);
        }
        Value::Unknown(unknown) => return Ok(Err(unknown.clone())),
        Value::Object(_) | Value::Maybe(_) => {
            let primitive = to_primitive(m, value, "string")?;
            return to_text(m, &primitive);
        }
    }))
}

/// The key as a value, so that its conversion happens once.
pub fn to_key_value(m: &mut Machine, key: Value) -> Flow {
    to_primitive(m, &key, "string")
}

#[inline]
pub fn to_key(m: &mut Machine, value: &Value) -> Known<Str> {
    match value {
        Value::Str(key) | Value::Symbol(key) => Ok(Ok(key.clone())),
        Value::Object(_) => {
            let primitive = to_primitive(m, value, "string")?;
            to_key(m, &primitive)
        }
        value => to_text(m, value),
    }
}

pub fn to_number(m: &mut Machine, value: &Value) -> Known<f64> {
    Ok(Ok(match value {
        Value::Float(number) => *number,
        Value::Undefined => f64::NAN,
        Value::Int(_) | Value::Symbol(_) => {
            let fault =
                errors::type_error(m, "uses a symbol or a `BigInt` as a number".to_owned())?;
            return to_number(m, &fault);
        }
        Value::Null => 0.0,
        Value::Bool(flag) => f64::from(*flag),
        Value::Str(text) => parse_number(text),
        Value::Unknown(unknown) => return Ok(Err(unknown.clone())),
        Value::Object(_) | Value::Maybe(_) => {
            let primitive = to_primitive(m, value, "number")?;
            return to_number(m, &primitive);
        }
    }))
}

/// A number or a `BigInt`.
#[inline]
pub fn to_numeric(m: &mut Machine, value: Value) -> Flow {
    Ok(match to_primitive(m, &value, "number")? {
        numeric @ (Value::Float(_) | Value::Int(_)) => numeric,
        Value::Unknown(unknown) if unknown.ty == Type::Number => Value::Unknown(unknown),
        other => to_number(m, &other)?.map_or_else(|it| it.derive(Type::Number), Value::Float),
    })
}

pub fn to_int32(number: f64) -> i32 {
    if number.is_finite() { (number.trunc() % 4_294_967_296.0) as i64 as i32 } else { 0 }
}

/// The values as one text. What is known of it survives an unknown piece.
pub fn concatenate(m: &mut Machine, values: &[Value]) -> Flow {
    let mut text = String::new();
    let mut unknowns: Vec<Rc<Unknown>> = Vec::new();
    for value in values {
        let piece = to_text(m, value)?;
        let piece = match &piece {
            Ok(known) => known.as_str(),
            Err(unknown) => {
                unknowns.push(unknown.clone());
                unknown.sketch()
            }
        };
        if text.len() + piece.len() > crate::engine::limits::TEXT_BYTES {
            m.reserve_text(usize::MAX)?;
        }
        text.push_str(piece);
    }
    m.reserve_text(text.len())?;
    Ok(match &unknowns[..] {
        [] => text.into(),
        // A message with its line ending is still that message.
        [only] if matches!(only.hint, Hint::Serialized(_)) && text.trim() == only.sketch() => {
            Value::Unknown(only.clone())
        }
        [only] if only.ty == Type::Text && text == only.sketch() => Value::Unknown(only.clone()),
        [first, ..] => Unknown::of_pieces(first.cause.clone(), &text, &unknowns),
    })
}
