//! The arithmetic that languages with fixed-width numbers share. `None` is a result that is not
//! known.

use std::cmp::Ordering;

pub fn integers(operator: &str, x: i64, y: i64) -> Option<i64> {
    match operator {
        "+" => x.checked_add(y),
        "-" => x.checked_sub(y),
        "*" => x.checked_mul(y),
        "/" => x.checked_div(y),
        "%" => x.checked_rem(y),
        "&" => Some(x & y),
        "|" => Some(x | y),
        "^" => Some(x ^ y),
        "<<" => x.checked_mul(2_i64.checked_pow(y.try_into().ok()?)?),
        ">>" => x.checked_shr(y.try_into().ok()?),
        _ => None,
    }
}

pub fn reals(operator: &str, x: f64, y: f64) -> Option<f64> {
    match operator {
        "+" => Some(x + y),
        "-" => Some(x - y),
        "*" => Some(x * y),
        "/" => Some(x / y),
        "%" => Some(x % y),
        _ => None,
    }
}

/// Whether `<`, `<=`, `>` or `>=` holds between operands in this order.
pub fn holds(operator: &str, order: Ordering) -> bool {
    match order {
        Ordering::Less => operator.starts_with('<'),
        Ordering::Equal => operator.ends_with('='),
        Ordering::Greater => operator.starts_with('>'),
    }
}
