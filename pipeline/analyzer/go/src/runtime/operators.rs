//! Arithmetic, comparison and concatenation.

use std::cmp::Ordering;

use super::values::{self, is_struct, plain};
use super::{NIL, access};
use crate::Machine;
use crate::engine::{Flow, HOLE, Hint, ObjectId, Type, Unknown, Value, arithmetic, cause};
use crate::project::types::MOST_NESTING;

/// Whether this is a text that the user supplies, which is taken to equal none of the program's
/// keywords.
pub fn is_user_text(unknown: &Unknown) -> bool {
    unknown.ty == Type::Text
        && unknown.truthy == Some(true)
        && &*unknown.cause.kind == cause::CONFIGURATION
}

pub fn is_nil(m: &Machine, value: &Value) -> Value {
    match plain(m, value) {
        Value::Unknown(ref unknown) if let Hint::OneOf(all) = &unknown.hint => {
            let first = is_nil(m, &all[0]);
            if all.iter().all(|one| is_nil(m, one).is(&first)) {
                first
            } else {
                unknown.derive(Type::Bool)
            }
        }
        Value::Unknown(unknown) if unknown.truthy == Some(true) || unknown.ty != Type::Any => {
            false.into()
        }
        Value::Unknown(unknown) => unknown.derive(Type::Bool),
        inner @ Value::Object(_) => values::marked(m, &inner, NIL),
        inner => inner.is_nullish().into(),
    }
}

/// `a == b`; with `is_deep`, as `reflect.DeepEqual` has it.
pub fn equal(m: &mut Machine, a: &Value, b: &Value, is_deep: bool, depth: u32) -> Flow {
    m.spend(1)?;
    match (a, b) {
        (Value::Str(x), Value::Str(y)) => return Ok((x == y).into()),
        (Value::Null, other) | (other, Value::Null) => return Ok(is_nil(m, other)),
        _ => {}
    }
    if let (Some(x), Some(y)) = (values::box_type(m, a), values::box_type(m, b))
        && x != y
    {
        return Ok(false.into());
    }
    let a = plain(m, &a.clone().present());
    let b = plain(m, &b.clone().present());
    Ok(match (&a, &b) {
        _ if a.is(&b) => true.into(),
        (several, other) | (other, several)
            if several.has_alternatives() && other.doubt().is_none() =>
        {
            m.split(several, &mut |m, one| equal(m, &one, other, is_deep, depth + 1))?
        }
        (Value::Unknown(unknown), other) | (other, Value::Unknown(unknown)) => match other {
            Value::Str(_) if is_user_text(unknown) => false.into(),
            Value::Str(text) if unknown.ty == Type::Text && !could_be(unknown, text) => {
                false.into()
            }
            Value::Int(0) if unknown.ty == Type::Number && unknown.truthy == Some(true) => {
                false.into()
            }
            _ => unknown.derive(Type::Bool),
        },
        (Value::Int(x), Value::Float(y)) | (Value::Float(y), Value::Int(x)) => {
            (*x as f64 == *y).into()
        }
        (Value::Object(_), Value::Object(_)) if depth > MOST_NESTING => {
            values::unmodelled(m, "so deep a comparison")
        }
        (Value::Object(x), Value::Object(y)) if m.heap[*x].parent == m.heap[*y].parent => {
            let first = &m.heap[*x];
            let second = &m.heap[*y];
            let pairs: Vec<(Value, Value)> = match (access::target(m, &a), access::target(m, &b)) {
                (Some(x), Some(y)) if is_deep => vec![(access::read(m, &x), access::read(m, &y))],
                (Some(x), Some(y)) => return Ok((x == y).into()),
                _ if matches!((is_nil(m, &a), is_nil(m, &b)), (Value::Bool(x), Value::Bool(y)) if x != y) =>
                {
                    return Ok(false.into());
                }
                _ if is_struct(m, &a) => first
                    .properties
                    .iter()
                    .zip(second.properties.iter())
                    .map(|(x, y)| (x.value.clone(), y.value.clone()))
                    .collect(),
                _ if [*x, *y].iter().any(|id| has_doubtful_entries(m, *id)) => {
                    return Ok(values::unmodelled(m, "a comparison of maps with unknown entries"));
                }
                _ => match (first.list(), second.list(), first.map(), second.map()) {
                    (Some(x), Some(y), ..)
                        if x.iter().chain(y).any(|item| matches!(item, Value::Maybe(_))) =>
                    {
                        return Ok(values::unmodelled(
                            m,
                            "a comparison of lists of unknown length",
                        ));
                    }
                    (Some(x), Some(y), ..) if x.len() == y.len() => {
                        x.iter().cloned().zip(y.iter().cloned()).collect()
                    }
                    (.., Some(x), Some(y))
                        if x.len() == y.len() && x.keys().all(|key| y.contains_key(key)) =>
                    {
                        x.iter().map(|(key, entry)| (entry.1.clone(), y[key].1.clone())).collect()
                    }
                    _ => return Ok(false.into()),
                },
            };
            let mut answer = Value::Bool(true);
            for (x, y) in pairs {
                match equal(m, &x, &y, is_deep, depth + 1)? {
                    Value::Bool(true) => {}
                    Value::Bool(false) => return Ok(false.into()),
                    unknown => answer = unknown,
                }
            }
            answer
        }
        _ => false.into(),
    })
}

fn has_doubtful_entries(m: &Machine, id: ObjectId) -> bool {
    let object = &m.heap[id];
    object.map().is_some()
        && (object.open.is_some()
            || super::maps::has_unknown_keys(m, id)
            || object.values().any(|it| matches!(it, Value::Maybe(_))))
}

fn could_be(unknown: &Unknown, text: &str) -> bool {
    let is_ruled_out = text.is_empty() && unknown.truthy == Some(true);
    !is_ruled_out && unknown.sketch().split(HOLE).all(|piece| text.contains(piece))
}

/// Joins texts, keeping what is known of those that are not.
pub fn concatenate(m: &mut Machine, pieces: &[Value]) -> Flow {
    let mut filled = pieces
        .iter()
        .filter(|piece| !piece.is_nullish() && piece.as_str().is_none_or(|text| !text.is_empty()));
    if let (Some(only @ Value::Unknown(unknown)), None) = (filled.next(), filled.next())
        && unknown.ty == Type::Text
    {
        return Ok(only.clone());
    }
    fn known(piece: &Value) -> &str {
        match piece {
            Value::Str(text) => text,
            Value::Unknown(unknown) => unknown.sketch(),
            Value::Null => "",
            _ => HOLE,
        }
    }
    m.reserve_text(pieces.iter().map(|piece| known(piece).len()).sum())?;
    let text: String = pieces.iter().map(known).collect();
    Ok(match pieces.iter().find(|piece| piece.as_str().is_none() && !piece.is_nullish()) {
        None => text.into(),
        Some(piece) => {
            let cause = piece
                .doubt()
                .cloned()
                .unwrap_or_else(|| m.cause(cause::UNMODELLED_FEATURE, "it is not a text"));
            Unknown::of_parts(cause, &text, pieces)
        }
    })
}

pub fn binary(m: &mut Machine, operator: &str, left: Value, right: Value) -> Flow {
    match operator {
        "==" => return equal(m, &left, &right, false, 0),
        "!=" => return equal(m, &left, &right, false, 0).and_then(|equal| m.negate(equal)),
        _ => {}
    }
    let a = plain(m, &left);
    let b = plain(m, &right);
    if matches!(operator, "<" | "<=" | ">" | ">=") {
        return Ok(compare(m, operator, &a, &b));
    }
    if matches!(operator, "/" | "%" | "<<" | ">>") {
        values::may_panic_on(m, &b);
    }
    let is_text = |value: &Value| values::type_of(m, value) == Some(crate::project::types::STRING);
    let is_shift = matches!(operator, "<<" | ">>");
    let model = if is_shift || values::box_type(m, &left).is_some() { &left } else { &right };
    let result = match (&a, &b) {
        _ if operator == "+" && (is_text(&a) || is_text(&b)) => concatenate(m, &[a, b])?,
        (Value::Int(_), Value::Int(0)) if matches!(operator, "/" | "%") => {
            return Err(values::panic(m, "division by zero"));
        }
        (Value::Int(x), Value::Int(y)) => {
            integer(operator, *x, *y).map_or_else(|| values::beyond_63_bits(m), Value::Int)
        }
        _ => {
            match number(&a).zip(number(&b)).and_then(|(x, y)| arithmetic::reals(operator, x, y)) {
                Some(result) => Value::Float(result),
                _ => a
                    .doubt()
                    .or(b.doubt())
                    .map_or_else(|| values::unmodelled(m, "this arithmetic"), values::unknown),
            }
        }
    };
    Ok(values::like(m, model, result))
}

pub fn number(value: &Value) -> Option<f64> {
    match value {
        Value::Int(number) => Some(*number as f64),
        Value::Float(number) => Some(*number),
        _ => None,
    }
}

fn integer(operator: &str, x: i64, y: i64) -> Option<i64> {
    if operator == "&^" { Some(x & !y) } else { arithmetic::integers(operator, x, y) }
}

fn compare(m: &Machine, operator: &str, a: &Value, b: &Value) -> Value {
    // The length of a text or list that is known not to be empty.
    let is_positive =
        |unknown: &Unknown| unknown.ty == Type::Number && unknown.truthy == Some(true);
    let order = match (a, b) {
        (Value::Int(x), Value::Int(y)) => Some(x.cmp(y)),
        (Value::Str(x), Value::Str(y)) => Some(x.as_str().cmp(y)),
        (Value::Unknown(x), Value::Int(0)) if is_positive(x) => Some(Ordering::Greater),
        (Value::Int(0), Value::Unknown(y)) if is_positive(y) => Some(Ordering::Less),
        _ => number(a).zip(number(b)).and_then(|(x, y)| x.partial_cmp(&y)),
    };
    match (order, a.as_unknown().or(b.as_unknown())) {
        (Some(order), _) => arithmetic::holds(operator, order).into(),
        (None, Some(unknown)) => unknown.derive(Type::Bool),
        (None, None) => values::unmodelled(m, "this comparison"),
    }
}
