//! Operators, equality, and the methods that every value has.

use std::rc::Rc;

use super::conversions::enum_value;
use super::{
    Delegate, Invocation, Machine, Special, cast, concatenate, default_of, enum_number, make,
    special, throw, type_info, type_of, unknown_from_any,
};
use crate::engine::arithmetic::{holds, integers, reals};
use crate::engine::{Flow, Hint, ObjectId, Type, Value, cause};
use crate::project::types::{Category, Ty};

/// The methods that wait for a task, or come before an `await`.
pub const WAITS: &[&str] =
    &["ConfigureAwait", "GetAwaiter", "GetResult", "AsTask", "Wait", "WaitAsync", "Unwrap"];

fn number(m: &Machine, value: &Value) -> Option<f64> {
    match value {
        Value::Float(number) => Some(*number),
        Value::Bool(flag) => Some(f64::from(*flag)),
        Value::Str(text) if text.chars().count() == 1 => {
            text.chars().next().map(|c| f64::from(c as u32))
        }
        _ => enum_number(m, value).map(|number| number as f64),
    }
}

/// None when it is not known.
pub fn equals(m: &Machine, a: &Value, b: &Value) -> Option<bool> {
    match (a, b) {
        _ if a.is(b) || (a.is_nullish() && b.is_nullish()) => Some(true),
        (Value::Unknown(unknown), other) | (other, Value::Unknown(unknown)) => {
            let is_users = *unknown.cause.kind == *cause::CONFIGURATION
                && unknown.truthy == Some(true)
                && matches!(unknown.hint, Hint::None);
            let differs = match other {
                Value::Null | Value::Undefined => unknown.ty != Type::Any,
                Value::Str(text) => {
                    unknown.ty == Type::Text
                        && (is_users || (text.is_empty() && unknown.truthy == Some(true)))
                }
                _ => false,
            };
            differs.then_some(false)
        }
        (Value::Str(_), Value::Str(_)) | (Value::Int(_), Value::Int(_)) => Some(false),
        (Value::Object(x), Value::Object(y))
            if m.heap[*x].parent == m.heap[*y].parent && compares_by_value(m, a) =>
        {
            // A tuple's names for its elements and a record's constructor parameters are no part of
            // its value.
            let parts = |id: &ObjectId| {
                m.heap[*id].properties.iter().filter(|field| {
                    !matches!(field.value, Value::Symbol(_)) && !field.key.ends_with(">P")
                })
            };
            let fields = parts(x).map(|field| {
                let other = &m.heap[*y].properties.get(&field.key)?.value;
                if field.value.as_object().is_some() && compares_by_value(m, &field.value) {
                    field.value.is(other).then_some(true)
                } else {
                    equals(m, &field.value, other)
                }
            });
            let fields: Vec<_> =
                fields.chain((parts(x).count() != parts(y).count()).then_some(None)).collect();
            let has_own_rule = type_of(m, a)
                .and_then(|ty| ty.id())
                .is_some_and(|id| !m.runtime.program().members(id).is_record);
            if has_own_rule {
                None
            } else if fields.contains(&Some(false)) {
                Some(false)
            } else {
                (!fields.contains(&None)).then_some(true)
            }
        }
        (Value::Object(_), Value::Str(_) | Value::Int(_)) if declares_operators(m, a) => None,
        (Value::Str(_) | Value::Int(_), Value::Object(_)) if declares_operators(m, b) => None,
        _ => Some(number(m, a).zip(number(m, b)).is_some_and(|(a, b)| a == b)),
    }
}

fn declares_operators(m: &Machine, value: &Value) -> bool {
    let members =
        type_of(m, value).and_then(|ty| ty.id()).map(|id| m.runtime.program().members(id));
    members
        .is_some_and(|members| members.methods.iter().any(|method| method.name.starts_with("op_")))
}

pub fn compares_by_value(m: &Machine, value: &Value) -> bool {
    let Some(ty) = type_of(m, value) else { return false };
    let program = m.runtime.program();
    let declares_equality = |id| {
        let members = program.members(id);
        members.is_record
            || members
                .methods
                .iter()
                .any(|method| method.name.starts_with("op_") || *method.name == *"Equals")
    };
    ty.is_any(&["ValueTuple", "Anonymous", "KeyValuePair"])
        || program.category(&ty) == Some(Category::Struct)
        || ty.id().is_some_and(declares_equality)
}

/// What the source says of an operand that its value does not.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operand {
    Other,
    Char,
    Int32,
    UInt32,
    Long,
}

impl Operand {
    pub fn of(ty: Option<&Ty>) -> Operand {
        match ty.map_or("", Ty::library_name) {
            "Char" => Operand::Char,
            "Int32" => Operand::Int32,
            "UInt32" => Operand::UInt32,
            "Int64" | "UInt64" => Operand::Long,
            _ => Operand::Other,
        }
    }
}

pub fn typed_binary(
    m: &mut Machine,
    sign: &str,
    a: Value,
    b: Value,
    [left, right]: [Operand; 2],
) -> Flow {
    let is_number = |value: &Value, operand| {
        operand == Operand::Char || matches!(value, Value::Int(_) | Value::Float(_))
    };
    let has = |operand| left == operand || (right == operand && !matches!(sign, "<<" | ">>"));
    let exact = match (&a, &b) {
        _ if sign == "+" && has(Operand::Char) && is_number(&a, left) && is_number(&b, right) => {
            let a = character_code(m, a)?;
            let b = character_code(m, b)?;
            return binary(m, sign, a, b);
        }
        (Value::Int(x), Value::Int(y)) if has(Operand::Long) => integers(sign, *x, *y),
        (Value::Int(x), Value::Int(y)) if has(Operand::UInt32) => {
            integers(sign, *x, *y).filter(|it| u32::try_from(*it).is_ok())
        }
        (Value::Int(x), Value::Int(y)) if has(Operand::Int32) && sign == "<<" => {
            Some((*x as i32).wrapping_shl(*y as u32).into())
        }
        _ => None,
    };
    match exact.map(Value::Int) {
        Some(number) if has(Operand::Int32) && sign == "<<" => Ok(number),
        Some(number) => super::with_other_width(m, number),
        None => binary(m, sign, a, b),
    }
}

pub fn negative(m: &mut Machine, value: Value) -> Flow {
    match value {
        Value::Int(number) if !m.runtime.widths.contains(&value) && number != i64::MIN => {
            Ok(Value::Int(-number))
        }
        _ => typed_binary(m, "-", Value::Int(0), value, [Operand::Long; 2]),
    }
}

pub fn character_code(m: &mut Machine, value: Value) -> Flow {
    if value.as_str().is_some() { cast(m, value, &Ty::external("Int32")) } else { Ok(value) }
}

/// None where the result depends on whether the operands have 32 bits or 64.
fn integers_of_any_width(sign: &str, x: i64, y: i64) -> Option<i64> {
    let may_be_narrow = |number: i64| (i64::from(i32::MIN)..=i64::from(u32::MAX)).contains(&number);
    let result = integers(sign, x, y)?;
    let overflows = matches!(sign, "+" | "-" | "*" | "<<") && i32::try_from(result).is_err();
    let shifts_round = matches!(sign, "<<" | ">>") && y >= 32;
    (!(may_be_narrow(x) && may_be_narrow(y) && (overflows || shifts_round))).then_some(result)
}

/// `+` and `-` of delegates.
fn combine(m: &mut Machine, sign: &str, first: Value, last: &Delegate) -> Flow {
    if sign == "-" {
        return Ok(m.skip(
            cause::UNMODELLED_FEATURE,
            "removing a delegate from another is not modelled".to_owned(),
        ));
    }
    let earlier: Vec<Value> =
        (!first.is_nullish()).then_some(first).into_iter().chain(last.earlier.clone()).collect();
    m.reserve_items(earlier.len())?;
    Ok(make(m, Special::Delegate(Rc::new(Delegate { earlier, ..last.clone() }))))
}

/// A result is as wide as an operand.
pub fn binary(m: &mut Machine, sign: &str, a: Value, b: Value) -> Flow {
    let has_other_width = [&a, &b].iter().any(|operand| m.runtime.widths.contains(operand));
    let result = operate(m, sign, a, b)?;
    if has_other_width { super::with_other_width(m, result) } else { Ok(result) }
}

fn operate(m: &mut Machine, sign: &str, a: Value, b: Value) -> Flow {
    if a.has_alternatives() && !b.is_nullish() {
        return m.split(&a, &mut |m, a| binary(m, sign, a, b.clone()));
    }
    // An event of a library.
    if let (Value::Unknown(event), "+", Some(Special::Delegate(_))) = (&a, sign, special(m, &b)) {
        return super::escape::store(m, event, &b).map(|()| a);
    }
    if matches!(sign, "+" | "-")
        && a.doubt().is_none()
        && let Some(Special::Delegate(last)) = special(m, &b)
    {
        return combine(m, sign, a, &last);
    }
    let is_comparison = matches!(sign, "==" | "!=" | "<" | "<=" | ">" | ">=");
    let is_text = |value: &Value| type_of(m, value).is_some_and(|ty| ty.is("String"));
    let known = match (sign, &a, &b) {
        // The literal `default` takes the other side's type.
        ("==" | "!=", Value::Undefined, other) | ("==" | "!=", other, Value::Undefined)
            if number(m, other).is_some() =>
        {
            Some(((number(m, other) == Some(0.0)) == (sign == "==")).into())
        }
        ("==" | "!=", ..) => equals(m, &a, &b).map(|equal| (equal == (sign == "==")).into()),
        ("+", ..) if is_text(&a) || is_text(&b) => return concatenate(m, &[a, b]),
        ("&" | "|" | "^", Value::Bool(x), Value::Bool(y)) => {
            integers(sign, i64::from(*x), i64::from(*y)).map(|bit| (bit != 0).into())
        }
        _ if a.doubt().is_some() || b.doubt().is_some() => None,
        _ if a.is_nullish() || b.is_nullish() => {
            Some(if is_comparison { false.into() } else { Value::Null })
        }
        _ if is_comparison => {
            let numbers = number(m, &a).zip(number(m, &b));
            numbers.map(|(x, y)| x.partial_cmp(&y).is_some_and(|order| holds(sign, order)).into())
        }
        ("/" | "%", Value::Int(_), Value::Int(0)) => {
            return Err(throw(m, "DivideByZeroException", "division by zero"));
        }
        (_, Value::Float(_), _) | (_, _, Value::Float(_)) => {
            number(m, &a).zip(number(m, &b)).and_then(|(x, y)| reals(sign, x, y)).map(Value::Float)
        }
        _ => {
            let whole = |value: &Value| {
                enum_number(m, value).or_else(|| number(m, value).map(|number| number as i64))
            };
            match (
                whole(&a).zip(whole(&b)).and_then(|(x, y)| integers_of_any_width(sign, x, y)),
                special(m, &a),
            ) {
                (Some(number), Some(Special::Enum(ty, _))) => Some(enum_value(m, &ty, number)),
                (number, _) => number.map(Value::Int),
            }
        }
    };
    Ok(known.unwrap_or_else(|| {
        unknown_from_any(
            m,
            &[&a, &b],
            if is_comparison { Type::Bool } else { Type::Any },
            "this operator",
        )
    }))
}

/// Equal values that are held as objects may still differ in identity or width.
pub fn boxes_are_equal(m: &mut Machine, a: Value, b: Value) -> Flow {
    let is_boxed = a.as_object().is_none() && !a.is_nullish();
    Ok(match binary(m, "==", a, b)? {
        Value::Bool(true) if is_boxed => {
            unknown_from_any(m, &[], Type::Bool, "the identity or width of a boxed value")
        }
        answer => answer,
    })
}

pub fn call(m: &mut Machine, call: &Invocation) -> Flow<Option<Value>> {
    let this = call.arguments.this.clone();
    let first = call.arguments.get(0);
    let receiver = call.written.as_ref().and_then(|written| written.receiver.as_ref());
    let may_be_boxed = super::is_called_by_package(m) && receiver.is_none_or(|ty| ty.is("Object"));
    Ok(Some(match (call.name.as_str(), call.arguments.positional.len()) {
        (name, _) if WAITS.contains(&name) => this,
        ("Dispose" | "DisposeAsync", 0) => Value::Null,
        ("ToString", 0) => concatenate(m, &[this])?,
        ("Equals", 1) if may_be_boxed && number(m, &this).is_some() => {
            boxes_are_equal(m, this, first)?
        }
        ("Equals", 1) => binary(m, "==", this, first)?,
        ("HasFlag", 1) => {
            let common = binary(m, "&", this, first.clone())?;
            binary(m, "==", common, first)?
        }
        ("GetValueOrDefault", 0 | 1) if this.doubt().is_none() => {
            match (this.is_nullish(), call.types.first()) {
                (false, _) => this,
                _ if !first.is_nullish() => first,
                (_, Some(ty)) => default_of(m, ty),
                _ => unknown_from_any(m, &[], Type::Any, "the default of an inferred type"),
            }
        }
        ("GetType", 0)
            if super::is_called_by_package(m)
                && matches!(this, Value::Int(_) | Value::Float(_)) =>
        {
            match receiver.filter(|ty| ty.is_primitive()) {
                Some(ty) => type_info(m, &ty.with(crate::project::types::Nullability::NotNull)),
                None => unknown_from_any(m, &[], Type::Defined, "the width of a boxed number"),
            }
        }
        ("GetType", 0) => match type_of(m, &this) {
            Some(ty) => type_info(m, &ty),
            None => return Ok(None),
        },
        ("MemberwiseClone", 0) => super::copy(m, this)?,
        _ => return Ok(None),
    }))
}
