//! Integers and floats.

use crate::M;
use crate::engine::{Arguments, Flow, Type, Value, cause};
use crate::runtime::objects::*;
use crate::runtime::operators::{Operator, large_integer};
use crate::runtime::{Table, calls, errors, unchecked, unknowns, unmodelled};

/// `id` gives numbers from here on. They tell objects apart, but their digits are the machine's.
pub const FIRST_ADDRESS: i64 = 0x7a5c_3e91_0000_0000;

pub fn is_address(number: i64) -> bool {
    (FIRST_ADDRESS..FIRST_ADDRESS + (1 << 32)).contains(&number)
}

pub fn integer(value: &Value) -> Option<i64> {
    match value {
        Value::Int(number) => Some(*number),
        Value::Bool(truth) => Some(i64::from(*truth)),
        _ => None,
    }
}

/// A value as an index: the result of its `__index__`, if it has one.
pub fn index(m: &mut M, value: Value) -> Flow {
    let value = unboxed(m, value);
    if class_of(m, &value) <= EXCEPTION {
        return Ok(value);
    }
    Ok(calls::special(m, &value, "__index__", [])?.unwrap_or(value))
}

pub fn float(value: &Value) -> Option<f64> {
    if let Value::Float(number) = value {
        Some(*number)
    } else {
        integer(value).map(|number| number as f64)
    }
}

pub fn address_digits(m: &M, ty: Type) -> Value {
    unknowns::of(&m.cause(cause::MACHINE_STATE, "depends on an object's address"), ty)
}

/// None if the operator does not apply.
pub fn arithmetic(m: &mut M, operator: Operator, a: &Value, b: &Value) -> Flow<Option<Value>> {
    use Operator::*;
    if !m.runtime.is_hashing && [a, b].into_iter().filter_map(integer).any(is_address) {
        return Ok(Some(address_digits(m, Type::Number)));
    }
    if matches!(operator, Divide | FloorDivide | Remainder) && float(b) == Some(0.0) {
        return Err(errors::fail(m, "ZeroDivisionError", "division by zero"));
    }
    if matches!(operator, ShiftLeft | ShiftRight)
        && integer(a).is_some()
        && integer(b).is_some_and(|it| it < 0)
    {
        return Err(errors::fail(m, "ValueError", "negative shift count"));
    }
    if let (Some(x), Some(y)) = (integer(a), integer(b))
        && !(operator == Divide || (operator == Power && y < 0))
    {
        let rounds_down = x.checked_rem(y).is_some_and(|rest| rest != 0 && (rest < 0) != (y < 0));
        let small = u32::try_from(y).ok();
        let result = match operator {
            Add => x.checked_add(y),
            Subtract => x.checked_sub(y),
            Multiply => x.checked_mul(y),
            FloorDivide => x.checked_div(y).map(|quotient| quotient - i64::from(rounds_down)),
            Remainder => x.checked_rem(y).map(|rest| if rounds_down { rest + y } else { rest }),
            Power => small.and_then(|y| x.checked_pow(y)),
            ShiftLeft => small.and_then(|y| x.checked_mul(2_i64.checked_pow(y)?)),
            ShiftRight => small.map(|y| x >> y.min(63)),
            Or => Some(x | y),
            Xor => Some(x ^ y),
            And => Some(x & y),
            Divide | MatrixMultiply => return Ok(None),
        };
        return Ok(Some(match (result, a, b) {
            (Some(bit), Value::Bool(_), Value::Bool(_)) if matches!(operator, Or | Xor | And) => {
                Value::Bool(bit != 0)
            }
            _ => result.map_or_else(|| large_integer(m), Value::Int),
        }));
    }
    let Some((x, y)) = float(a).zip(float(b)) else { return Ok(None) };
    let rest = if x % y != 0.0 && (x % y < 0.0) != (y < 0.0) { x % y + y } else { x % y };
    Ok(Some(Value::Float(match operator {
        Add => x + y,
        Subtract => x - y,
        Multiply => x * y,
        Divide => x / y,
        FloorDivide => ((x - rest) / y).round(),
        Remainder => rest,
        Power if x.powf(y).is_finite() => x.powf(y),
        Power => return Ok(Some(unchecked(m, "this power"))),
        _ => return Ok(None),
    })))
}

/// The shortest text that reads back as the same float.
pub fn float_text(number: f64) -> String {
    if !number.is_finite() {
        return number.to_string().to_lowercase();
    }
    if number != 0.0 && !(1e-4..1e16).contains(&number.abs()) {
        return with_signed_exponent(&format!("{number:e}"));
    }
    if number.fract() == 0.0 { format!("{number:.1}") } else { number.to_string() }
}

fn with_signed_exponent(text: &str) -> String {
    let Some((digits, exponent)) = text.split_once('e') else { return text.to_owned() };
    format!("{digits}e{:+03}", exponent.parse::<i32>().unwrap_or(0))
}

/// `float_digits(number, places, scientific)`, for format specifications.
pub fn digits(m: &mut M, arguments: Arguments) -> Flow {
    let (Some(number), Some(places @ 0..=400)) =
        (float(&arguments.get(0)), integer(&arguments.get(1)))
    else {
        return Ok(unmodelled(m, "this number format"));
    };
    let places = places as usize;
    Ok(match arguments.get(2) {
        _ if !number.is_finite() => float_text(number).into(),
        Value::Bool(true) => with_signed_exponent(&format!("{number:.places$e}")).into(),
        _ => format!("{number:.places$}").into(),
    })
}

/// Makes a text or number an instance of the class that `__new__` was called for.
pub fn boxed(m: &mut M, class: &Value, value: Value) -> Value {
    match as_class(m, class) {
        Some(class) if !is_core(class) => new_special(m, class, Special::Boxed(value)),
        _ => value,
    }
}

fn parse_integer(m: &mut M, text: &str, base: i64) -> Flow {
    let cleaned = text.trim().replace('_', "").to_lowercase();
    let (sign, digits) = cleaned.split_at(usize::from(cleaned.starts_with(['-', '+'])));
    let prefixed =
        [("0x", 16), ("0o", 8), ("0b", 2)].into_iter().filter(|(_, own)| base == 0 || base == *own);
    let plain = (digits, if base == 0 { 10 } else { base.clamp(2, 36) });
    let (digits, base) = prefixed
        .filter_map(|(prefix, base)| Some((digits.strip_prefix(prefix)?, base)))
        .next()
        .unwrap_or(plain);
    if digits.is_empty() || !digits.chars().all(|digit| digit.is_digit(base as u32)) {
        return Err(errors::fail(
            m,
            "ValueError",
            format!("invalid literal for int() with base {base}: '{text}'"),
        ));
    }
    Ok(i64::from_str_radix(&format!("{sign}{digits}"), base as u32)
        .map_or_else(|_| large_integer(m), Value::Int))
}

/// Whether a text keeps clear of the rules for underscores, leading zeros and foreign digits.
fn is_plain_number(text: &str, base: i64) -> bool {
    let is_grouped = text
        .split('_')
        .all(|group| !group.is_empty() && group.bytes().all(|it| it.is_ascii_digit()));
    let has_zero = base == 0
        && text.trim().starts_with('0')
        && text.trim().bytes().all(|it| it.is_ascii_digit());
    text.is_ascii()
        && (!text.contains('_') || is_grouped || !text.contains(|it: char| it.is_ascii_digit()))
        && !has_zero
        && matches!(base, 0 | 2..=36)
}

fn convert(m: &mut M, arguments: &Arguments, to_float: bool) -> Flow {
    let value =
        unboxed(m, arguments.positional.get(1).cloned().map_or(Value::Int(0), Value::present));
    let base = integer(&calls::option(arguments, 2, "base")).unwrap_or(10);
    let number = match (&value, to_float) {
        (Value::Unknown(unknown), _) => {
            if !matches!(unknown.ty, Type::Number | Type::Bool) {
                unknowns::may_fail(m, unknown);
            }
            return Ok(unknowns::of(&unknown.cause, Type::Number));
        }
        (Value::Str(text), _) if !is_plain_number(text, base) => {
            unchecked(m, "reading this number")
        }
        (Value::Float(number), false) if !number.is_finite() => unchecked(m, "this conversion"),
        (Value::Str(text), false) => parse_integer(m, text, base)?,
        (Value::Str(text), true) => match text.trim().replace('_', "").parse() {
            Ok(number) => Value::Float(number),
            Err(_) => {
                return Err(errors::fail(
                    m,
                    "ValueError",
                    format!("could not convert string to float: '{text}'"),
                ));
            }
        },
        (Value::Float(number), false) if number.abs() < 9e18 => Value::Int(*number as i64),
        (Value::Float(_), false) => large_integer(m),
        (Value::Int(_) | Value::Bool(_), false) => Value::Int(integer(&value).unwrap_or(0)),
        (Value::Int(_) | Value::Bool(_) | Value::Float(_), true) => {
            Value::Float(float(&value).unwrap_or(0.0))
        }
        _ => match calls::special(m, &value, if to_float { "__float__" } else { "__int__" }, [])? {
            Some(number)
                if number.doubt().is_some()
                    || is_instance(m, &number, if to_float { FLOAT } else { INT }) =>
            {
                number
            }
            Some(_) => return Err(errors::fail(m, "TypeError", "the result is not a number")),
            None if value.is_nullish()
                || is_core(class_of(m, &value)) && class_of(m, &value) != BYTES =>
            {
                return Err(errors::fail(
                    m,
                    "TypeError",
                    "the argument must be a string or a number",
                ));
            }
            None => unchecked(m, "this conversion to a number"),
        },
    };
    Ok(boxed(m, &arguments.get(0), number))
}

pub const INT_METHODS: Table = &[("__new__", |m, a| convert(m, &a, false))];
pub const FLOAT_METHODS: Table = &[("__new__", |m, a| convert(m, &a, true))];
pub const BOOL_METHODS: Table =
    &[("__new__", |m, a| m.negate(a.get(1)).and_then(|opposite| m.negate(opposite)))];
