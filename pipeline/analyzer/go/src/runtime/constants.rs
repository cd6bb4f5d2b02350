//! Untyped constants, which are exact and take the type of what they meet.

use super::operators::{self, number};
use super::values;
use crate::Machine;
use crate::engine::{Flow, Value, arithmetic};
use crate::project::types::{INT, RUNE};

/// A double with more digits than this may be the rounded form of another number.
const MOST_DIGITS: usize = 15;

/// A constant as the other operand's type holds it.
pub fn beside(m: &mut Machine, constant: Value, other: &Value) -> Value {
    match (&constant, other) {
        (Value::Object(_), Value::Int(_) | Value::Float(_)) if is_rune(m, &constant) => {
            values::plain(m, &constant)
        }
        (Value::Object(_), Value::Object(_))
            if is_rune(m, &constant) && number(&values::plain(m, other)).is_some() =>
        {
            values::like(m, other, constant)
        }
        (Value::Float(_), Value::Int(_)) if is_whole(&constant) => values::coerce(m, constant, INT),
        (Value::Float(_), Value::Object(_)) => match values::plain(m, other) {
            Value::Float(_) => values::like(m, other, constant),
            Value::Int(_) if is_whole(&constant) => values::like(m, other, constant),
            _ => constant,
        },
        _ => constant,
    }
}

fn is_rune(m: &Machine, value: &Value) -> bool {
    values::box_type(m, value) == Some(RUNE)
}

fn is_whole(value: &Value) -> bool {
    number(value).is_some_and(|number| number.fract() == 0.0)
}

/// An operation on two constants. Unlike that of variables, `0.1 + 0.2` is `0.3`.
pub fn binary(m: &mut Machine, operator: &str, mut left: Value, mut right: Value) -> Flow {
    // One of them may be typed, and a rune literal yields to it.
    if values::box_type(m, &left).is_some() && values::box_type(m, &right).is_some() {
        left = beside(m, left, &right);
        right = beside(m, right, &left);
    }
    let has_fraction = matches!(left, Value::Float(_)) || matches!(right, Value::Float(_));
    match number(&left).zip(number(&right)) {
        Some((x, y)) if has_fraction && matches!(operator, "+" | "-" | "*" | "/") => {
            Ok(exactly(operator, x, y).map_or_else(
                || values::unmodelled(m, "arithmetic on constants of so many digits"),
                Value::Float,
            ))
        }
        _ => operators::binary(m, operator, left, right),
    }
}

/// The digits and the power of ten.
fn decimal(number: f64) -> Option<(i128, i32)> {
    let text = format!("{number:e}");
    let (digits, power) = text.split_once('e')?;
    let places = digits.split_once('.').map_or(0, |(_, fraction)| fraction.len());
    let digits = digits.replace('.', "").parse().ok().filter(|_| places < MOST_DIGITS)?;
    Some((digits, power.parse::<i32>().ok()? - places as i32))
}

fn exactly(operator: &str, x: f64, y: f64) -> Option<f64> {
    // Negation, and scaling by a power of two, lose nothing.
    match operator {
        "-" if x == 0.0 => return Some(x - y),
        "*" | "/" if y == 2.0 => return arithmetic::reals(operator, x, y),
        _ => {}
    }
    let (x, x_power) = decimal(x)?;
    let (y, y_power) = decimal(y)?;
    let rounded = |digits: i128, power: i32| format!("{digits}e{power}").parse().ok();
    if operator == "*" {
        return rounded(x * y, x_power + y_power);
    }
    let power = x_power.min(y_power);
    let scaled =
        |digits: i128, own: i32| digits.checked_mul(10_i128.checked_pow(own.abs_diff(power))?);
    let x = scaled(x, x_power)?;
    let y = scaled(y, y_power)?;
    match operator {
        "+" => rounded(x.checked_add(y)?, power),
        "-" => rounded(x.checked_sub(y)?, power),
        _ => (y != 0 && x.abs().max(y.abs()) < 1 << f64::MANTISSA_DIGITS)
            .then(|| x as f64 / y as f64),
    }
}
