//! A `BigInt` is a [`Value::Int`]. One beyond 64 bits is unknown.

use super::convert;
use super::errors::throw;
use crate::Machine;
use crate::engine::{Arguments, Flow, Type, Unknown, Value, cause};

pub fn or_too_large(m: &mut Machine, number: Option<i64>) -> Value {
    number.map(Value::Int).unwrap_or_else(|| {
        let cause = m.cause(cause::UNMODELLED_FEATURE, "this `BigInt` is not modelled");
        m.may_fail(&cause);
        Unknown::new(cause, Type::Defined).into()
    })
}

/// `BigInt(value)`.
pub fn convert(m: &mut Machine, a: Arguments) -> Flow {
    const EXACT_DOUBLES: f64 = (1_u64 << 53) as f64;
    let value = convert::to_primitive(m, &a.get(0), "number")?;
    match &value {
        Value::Int(_) => return Ok(value),
        Value::Str(text) if let Ok(number) = text.trim().parse() => return Ok(Value::Int(number)),
        _ => {}
    }
    match convert::to_number(m, &value)? {
        Err(unknown) => Ok(unknown.derive(Type::Defined)),
        Ok(number) if number.abs() >= EXACT_DOUBLES => Ok(or_too_large(m, None)),
        Ok(number) if number.fract() == 0.0 => Ok(Value::Int(number as i64)),
        // Hexadecimal digits beyond 128 bits read as NaN.
        Ok(_) if value.as_str().is_some_and(|text| text.starts_with("0x")) => {
            Ok(or_too_large(m, None))
        }
        Ok(_) => {
            let class = match value {
                Value::Str(_) => "SyntaxError",
                Value::Float(_) => "RangeError",
                _ => "TypeError",
            };
            Err(throw(m, class, "the value cannot be converted to a BigInt".to_owned()))
        }
    }
}

pub fn power(base: i64, exponent: i64) -> Option<i64> {
    base.checked_pow(exponent.try_into().ok()?)
}

pub fn shift_left(number: i64, places: i64) -> Option<i64> {
    if places < 0 {
        Some(number >> places.unsigned_abs().min(63))
    } else {
        number.checked_mul(power(2, places)?)
    }
}
