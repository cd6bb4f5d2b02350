//! Equality, arithmetic and casts.

use super::methods::Call;
use super::values::{Class, Presence, Truth, Values, from_truth};
use super::{call_method, calls, floats, integers, places};
use crate::Machine;
use crate::builtins::{order, text};
use crate::engine::{Flow, Hint, Kind, Type, Value, arithmetic, cause};
use crate::project::types::Ty;
use crate::syntax::literal;

pub fn equals(m: &mut Machine, a: Value, b: Value) -> Flow {
    m.deeper(|m| equality(m, a, b))
}

pub fn truth_of(m: &mut Machine, value: &Value) -> Flow<Truth> {
    Ok(m.decide(value)?.map_err(|unknown| unknown.cause.clone()))
}

fn equality(m: &mut Machine, a: Value, b: Value) -> Flow {
    let a = m.read(a);
    let b = m.read(b);
    if let Some(member) = m
        .program()
        .find_member(&m.type_of(&a), "eq", Some("PartialEq"), &|_| m.instance(&a).is_some())
    {
        return calls::call_member(m, &member, vec![a, b], &[]);
    }
    if [&a, &b]
        .iter()
        .any(|value| m.class(value) == Some(Class::Present) || matches!(value, Value::Null))
    {
        return match (m.outcome(&a), m.outcome(&b)) {
            (Presence::Present(a), Presence::Present(b)) => equals(m, a, b),
            (Presence::Unknown(_, cause), _) | (_, Presence::Unknown(_, cause)) => {
                Ok(from_truth(Err(cause)))
            }
            (a, b) => Ok(matches!((a, b), (Presence::Absent(_), Presence::Absent(_))).into()),
        };
    }
    let pairs: Vec<(Value, Value)> = match (&a, &b) {
        (Value::Unknown(unknown), other) | (other, Value::Unknown(unknown)) => {
            let is_users =
                unknown.ty == Type::Text && unknown.cause.kind.as_str() == cause::CONFIGURATION;
            let is_no_keyword =
                is_users && matches!(unknown.hint, Hint::None) && unknown.truthy == Some(true);
            return Ok(if is_no_keyword && other.as_str().is_some() {
                false.into()
            } else {
                unknown.derive(Type::Bool)
            });
        }
        (Value::Object(_), Value::Str(text)) if m.is_untyped_default(&a) => {
            return Ok(text.is_empty().into());
        }
        (Value::Object(x), Value::Object(y)) => match (&m.heap[*x].kind, &m.heap[*y].kind) {
            (Kind::List(x), Kind::List(y))
                if x.iter().chain(y).all(|item| !matches!(item, Value::Maybe(_))) =>
            {
                if x.len() != y.len() {
                    return Ok(false.into());
                }
                x.iter().cloned().zip(y.iter().cloned()).collect()
            }
            (Kind::Plain, Kind::Plain) => {
                if m.instance(&a).map(|own| own.position) != m.instance(&b).map(|own| own.position)
                {
                    return Ok(false.into());
                }
                m.heap[*x]
                    .properties
                    .iter()
                    .map(|field| (field.value.clone(), m.get(&b, &field.key)))
                    .collect()
            }
            _ => return Ok(m.unknown_from(&a, Type::Bool, "this comparison")),
        },
        _ if [&a, &b]
            .iter()
            .any(|value| m.special(value).is_some() || m.instance(value).is_some()) =>
        {
            return Ok(m.unknown_from(&a, Type::Bool, "this comparison"));
        }
        _ => return Ok(a.is(&b).into()),
    };
    let mut truth = Ok(true);
    for (a, b) in pairs {
        match equals(m, a, b).and_then(|equal| truth_of(m, &equal))? {
            Ok(false) => return Ok(false.into()),
            part => truth = truth.and(part),
        }
    }
    Ok(from_truth(truth))
}

pub fn binary(m: &mut Machine, operator: &str, a: Value, b: Value) -> Flow {
    let (a, b) = match (a, b) {
        (Value::Float(a), Value::Float(b)) => {
            <[f64; 2]>::from(floats::align(m, a, b)).map(Value::Float).into()
        }
        operands => operands,
    };
    let in_doubt = if a.doubt().is_some() { &a } else { &b };
    let known = match (operator, &a, &b) {
        ("==", ..) => return equals(m, a, b),
        ("!=", ..) => return equals(m, a, b).and_then(|equal| m.negate(equal)),
        ("<" | "<=" | ">" | ">=", ..) => {
            let holds = order::compare(m, &a, &b).map(|order| arithmetic::holds(operator, order));
            return Ok(holds.map_or_else(
                || m.unknown_from(in_doubt, Type::Bool, "this comparison"),
                Value::Bool,
            ));
        }
        ("+", ..) if m.type_of(&a).builtin() == "String" => return text::concatenate(m, &[a, b]),
        ("+", ..) if m.instance(&a).is_some() => return call_method(m, a, "add", vec![b], &[]),
        (_, Value::Int(a), Value::Int(b)) => arithmetic::integers(operator, *a, *b).map(Value::Int),
        (_, Value::Float(a), Value::Float(b)) => floats::calculate(m, operator, *a, *b),
        (_, Value::Bool(a), Value::Bool(b)) => {
            arithmetic::integers(operator, (*a).into(), (*b).into()).map(|bit| (bit != 0).into())
        }
        _ => None,
    };
    Ok(known.unwrap_or_else(|| {
        m.unknown_from(in_doubt, Type::Any, &format!("`{operator}` on these values"))
    }))
}

pub fn unary(m: &mut Machine, operator: &str, value: Value) -> Flow {
    Ok(match (operator, &value) {
        ("*", _) => places::dereference(m, &value)?.unwrap_or(value),
        ("-", Value::Int(number)) => Value::Int(number.wrapping_neg()),
        ("-", Value::Float(number)) => Value::Float(-number),
        ("!", _) => m.negate(value)?,
        _ => m.unknown_from(&value, Type::Any, "this negation"),
    })
}

pub fn numeric_method(m: &mut Machine, call: &Call) -> Option<Value> {
    match (call.name, &call.this, call.get(0)) {
        ("pow", Value::Int(base), Value::Int(power)) => {
            let result = Value::Int(base.checked_pow(power.try_into().ok()?)?);
            Some(integers::checked(m, result, [(&call.this, false); 2]))
        }
        _ => order::call(m, call),
    }
}

/// An enum's discriminant, where each one that is written is a literal.
pub fn discriminant(item: &crate::project::item::Item, position: usize) -> Option<i64> {
    item.variants[..=position].iter().try_fold(-1_i64, |before, variant| {
        match &variant.discriminant {
            Some(written) => literal::number(written.text())
                .and_then(|n| if let Value::Int(n) = n { Some(n) } else { None }),
            None => before.checked_add(1),
        }
    })
}

pub fn cast(m: &mut Machine, value: Value, ty: &Ty) -> Flow {
    let number = match (&value, ty.family()) {
        (Value::Int(number), "i64") => Some(*number),
        (Value::Float(number), "i64") => Some(*number as i64),
        (Value::Bool(flag), "i64") => Some((*flag).into()),
        (_, "i64") => m.instance(&value).and_then(|own| discriminant(&own.item, own.position)),
        (Value::Int(_), "String") => None,
        (Value::Float(number), _) if ty.builtin() == "f64" => {
            floats::widen(m, *number, floats::Single::Widened);
            return Ok(value);
        }
        _ => return super::coerce::coerce(m, value, ty),
    };
    let fitting = number.filter(|number| ty.holds(*number));
    fitting.into_iter().for_each(|number| integers::note(m, number, ty));
    Ok(fitting.map_or_else(|| m.unknown_from(&value, Type::Any, "this cast"), Value::Int))
}
