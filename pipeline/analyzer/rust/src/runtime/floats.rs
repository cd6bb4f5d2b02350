//! `f32`, which is held as the `f64` of the same value. A run notes which numbers it has seen as
//! one.

use rustc_hash::FxHashMap;

use crate::Machine;
use crate::engine::{Value, arithmetic};

/// Where an `f32` has gone since it was made.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Single {
    Kept,
    InJson,
    Widened,
}

/// By the bits of the number's magnitude.
pub type Singles = FxHashMap<u64, Single>;

fn seen(m: &Machine, number: f64) -> Option<Single> {
    m.runtime.singles.get(&number.abs().to_bits()).copied()
}

fn rounded(number: f64) -> f64 {
    f64::from(number as f32)
}

/// The `f64` that is written with the same digits as this `f32`.
fn shortest(number: f64) -> f64 {
    (number as f32).to_string().parse().unwrap_or(number)
}

/// A number such as 0.5 may be of either type. One such as 0.1 has other bits in each.
fn is_surely_single(m: &Machine, number: f64) -> bool {
    seen(m, number).is_some_and(|single| single != Single::Widened) && shortest(number) != number
}

pub fn single(m: &mut Machine, number: f64) -> Value {
    m.runtime.singles.entry(rounded(number).abs().to_bits()).or_insert(Single::Kept);
    Value::Float(rounded(number))
}

/// Notes that the number, if it is an `f32`, now also stands for an `f64`.
pub fn widen(m: &mut Machine, number: f64, how: Single) {
    if let Some(single) = m.runtime.singles.get_mut(&number.abs().to_bits()) {
        *single = how.max(*single);
    }
}

/// None where the two types are written differently, and it may be either.
pub fn display(m: &Machine, number: f64) -> Option<String> {
    let is_in_json = m.runtime.json_floats.contains(&number.to_bits());
    let as_json = serde_json::Value::from(number).to_string();
    match seen(m, number) {
        _ if is_in_json && as_json != number.to_string() => None,
        Some(Single::Widened | Single::InJson) if shortest(number) != number => None,
        Some(_) => Some((number as f32).to_string()),
        None => Some(number.to_string()),
    }
}

/// Gives each `f32` that is serialized straight to text its own digits.
pub fn shorten(m: &Machine, json: &mut serde_json::Value) {
    match json {
        serde_json::Value::Array(items) => items.iter_mut().for_each(|item| shorten(m, item)),
        serde_json::Value::Object(fields) => {
            fields.values_mut().for_each(|field| shorten(m, field))
        }
        _ => {
            let number = json
                .as_f64()
                .filter(|number| json.is_f64() && seen(m, *number) == Some(Single::Kept));
            number.into_iter().for_each(|number| *json = shortest(number).into());
        }
    }
}

/// Two operands have one type, so a literal beside an `f32` is one too.
pub fn align(m: &Machine, a: f64, b: f64) -> (f64, f64) {
    if is_surely_single(m, a) || is_surely_single(m, b) { (rounded(a), rounded(b)) } else { (a, b) }
}

pub fn calculate(m: &mut Machine, operator: &str, a: f64, b: f64) -> Option<Value> {
    let result = arithmetic::reals(operator, a, b)?;
    let may_be_single = |number| seen(m, number).is_some_and(|single| single != Single::Widened);
    if is_surely_single(m, a) || is_surely_single(m, b) {
        Some(single(m, result))
    } else if may_be_single(a) || may_be_single(b) {
        (rounded(result) == result && shortest(result) == result).then(|| single(m, result))
    } else {
        Some(Value::Float(result))
    }
}
