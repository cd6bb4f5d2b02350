//! Conversions between types.

use std::rc::Rc;

use super::{SPECIAL_KEY, call, object, well_known_symbol};
use crate::Machine;
use crate::engine::{Arguments, Flow, Hint, Str, Type, Unknown, Value};

/// Separates a symbol's description from the number that makes it unique.
pub const SYMBOL_SERIAL: char = '\u{2}';

/// A known value, or the unknown that stands in its way.
pub type Known<T> = Flow<Result<T, Rc<Unknown>>>;

pub fn symbol_description(key: &str) -> &str {
    key.trim_start_matches(SPECIAL_KEY).split(SYMBOL_SERIAL).next().unwrap_or_default()
}

pub fn number_text(number: f64) -> String {
    if number == f64::from(number as i32) {
        (number as i32).to_string()
    } else {
        ryu_js::Buffer::new().format(number).to_owned()
    }
}

pub fn parse_number(text: &str) -> f64 {
    let text = text.trim();
    let radix = match text.get(..2) {
        Some("0x" | "0X") => 16,
        Some("0o" | "0O") => 8,
        Some("0b" | "0B") => 2,
        _ if text.is_empty() => return 0.0,
        _ if text.trim_start_matches(['+', '-']).starts_with(char::is_alphabetic)
            && !text.ends_with("Infinity") =>
        {
            return f64::NAN;
        }
        _ => return text.parse().unwrap_or(f64::NAN),
    };
    u128::from_str_radix(&text[2..], radix).map_or(f64::NAN, |number| number as f64)
}

pub fn to_primitive(m: &mut Machine, value: &Value, prefers_text: bool) -> Flow {
    let Value::Object(id) = value else { return Ok(value.clone().present()) };
    let custom = well_known_symbol("toPrimitive");
    if object::lookup(m, *id, &custom).is_some() {
        let hint = if prefers_text { "string" } else { "default" };
        let result = call::method(m, &custom, Arguments::new(value.clone(), [hint.into()]))?;
        return Ok(if result.as_object().is_some() { Value::Undefined } else { result });
    }
    for name in if prefers_text { ["toString", "valueOf"] } else { ["valueOf", "toString"] } {
        let result = call::method(m, &name.into(), Arguments::new(value.clone(), []))?;
        if result.as_object().is_none() {
            return Ok(result);
        }
    }
    Ok("[object Object]".into())
}

pub fn to_text(m: &mut Machine, value: &Value) -> Known<Str> {
    Ok(Ok(match value {
        Value::Str(text) => text.clone(),
        Value::Undefined => "undefined".into(),
        Value::Null => "null".into(),
        Value::Bool(flag) => flag.to_string().into(),
        Value::Int(number) => number.to_string().into(),
        Value::Float(number) => number_text(*number).into(),
        Value::Symbol(key) => format!("Symbol({})", symbol_description(key)).into(),
        Value::Unknown(unknown) => return Ok(Err(unknown.clone())),
        Value::Object(_) | Value::Maybe(_) => {
            let primitive = to_primitive(m, value, true)?;
            return to_text(m, &primitive);
        }
    }))
}

#[inline]
pub fn to_key(m: &mut Machine, value: &Value) -> Known<Str> {
    match value {
        Value::Str(key) | Value::Symbol(key) => Ok(Ok(key.clone())),
        value => to_text(m, value),
    }
}

pub fn to_number(m: &mut Machine, value: &Value) -> Known<f64> {
    Ok(Ok(match value {
        Value::Float(number) => *number,
        Value::Int(number) => *number as f64,
        Value::Undefined | Value::Symbol(_) => f64::NAN,
        Value::Null => 0.0,
        Value::Bool(flag) => f64::from(*flag),
        Value::Str(text) => parse_number(text),
        Value::Unknown(unknown) => return Ok(Err(unknown.clone())),
        Value::Object(_) | Value::Maybe(_) => {
            let primitive = to_primitive(m, value, false)?;
            return to_number(m, &primitive);
        }
    }))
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
        [first, ..] => Unknown::sketched(first.cause.clone(), &text),
    })
}
