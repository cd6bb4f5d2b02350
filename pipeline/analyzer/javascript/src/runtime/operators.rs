//! Unary and binary operators. On an unknown they give an unknown, unless what is known of it
//! decides.

use std::cmp::Ordering;

use oxc_ast::ast::{BinaryOperator, UnaryOperator};

use super::convert::{self, to_int32};
use super::{Special, bigint, call, errors, object};
use crate::Machine;
use crate::engine::{Arguments, Flow, HOLE, Hint, Kind, Type, Unknown, Value, cause};

type OnBigInts = fn(i64, i64) -> Option<i64>;

pub fn for_operator(operator: BinaryOperator) -> fn(&mut Machine, Value, Value) -> Flow {
    match operator {
        BinaryOperator::StrictEquality => strict_equal,
        BinaryOperator::StrictInequality => {
            |m, a, b| strict_equal(m, a, b).and_then(|equal| m.negate(equal))
        }
        BinaryOperator::Equality => loose_equal,
        BinaryOperator::Inequality => {
            |m, a, b| loose_equal(m, a, b).and_then(|equal| m.negate(equal))
        }
        BinaryOperator::LessThan => |m, a, b| compare(m, a, b, Ordering::is_lt),
        BinaryOperator::LessEqualThan => |m, a, b| compare(m, a, b, Ordering::is_le),
        BinaryOperator::GreaterThan => |m, a, b| compare(m, a, b, Ordering::is_gt),
        BinaryOperator::GreaterEqualThan => |m, a, b| compare(m, a, b, Ordering::is_ge),
        BinaryOperator::Addition => add,
        BinaryOperator::Subtraction => subtract,
        BinaryOperator::Multiplication => {
            |m, a, b| arithmetic(m, &a, &b, |x, y| x * y, i64::checked_mul)
        }
        BinaryOperator::Division => |m, a, b| arithmetic(m, &a, &b, |x, y| x / y, i64::checked_div),
        BinaryOperator::Remainder => {
            |m, a, b| arithmetic(m, &a, &b, |x, y| x % y, i64::checked_rem)
        }
        BinaryOperator::Exponential => |m, a, b| arithmetic(m, &a, &b, power, bigint::power),
        BinaryOperator::ShiftLeft => {
            |m, a, b| bitwise(m, &a, &b, |x, y| x.wrapping_shl(y as u32), bigint::shift_left)
        }
        BinaryOperator::ShiftRight => |m, a, b| {
            bitwise(
                m,
                &a,
                &b,
                |x, y| x.wrapping_shr(y as u32),
                |x, y| bigint::shift_left(x, y.checked_neg()?),
            )
        },
        BinaryOperator::ShiftRightZeroFill => |m, a, b| {
            numeric(m, &a, &b, |x, y| (to_int32(x) as u32).wrapping_shr(to_int32(y) as u32).into())
        },
        BinaryOperator::BitwiseOR => |m, a, b| bitwise(m, &a, &b, |x, y| x | y, |x, y| Some(x | y)),
        BinaryOperator::BitwiseXOR => {
            |m, a, b| bitwise(m, &a, &b, |x, y| x ^ y, |x, y| Some(x ^ y))
        }
        BinaryOperator::BitwiseAnd => {
            |m, a, b| bitwise(m, &a, &b, |x, y| x & y, |x, y| Some(x & y))
        }
        BinaryOperator::In => contains,
        BinaryOperator::Instanceof => instance_of,
    }
}

pub fn for_unary_operator(operator: UnaryOperator) -> fn(&mut Machine, Value) -> Flow {
    const ZERO: Value = Value::Float(0.0);
    match operator {
        UnaryOperator::UnaryPlus => |m, a| numeric(m, &a, &ZERO, |x, _| x),
        UnaryOperator::UnaryNegation => |m, a| change(m, a, |x| -x, i64::checked_neg),
        UnaryOperator::BitwiseNot => |m, a| change(m, a, |x| (!to_int32(x)).into(), |x| Some(!x)),
        UnaryOperator::LogicalNot => Machine::negate,
        UnaryOperator::Typeof => type_of,
        UnaryOperator::Void | UnaryOperator::Delete => |_, _| Ok(Value::Undefined),
    }
}

#[inline]
pub fn numeric(m: &mut Machine, a: &Value, b: &Value, operation: impl Fn(f64, f64) -> f64) -> Flow {
    if let (Value::Float(x), Value::Float(y)) = (a, b) {
        return Ok(Value::Float(operation(*x, *y)));
    }
    Ok(match (convert::to_number(m, a)?, convert::to_number(m, b)?) {
        (Ok(x), Ok(y)) => Value::Float(operation(x, y)),
        (Err(unknown), _) | (_, Err(unknown)) => unknown.derive(Type::Number),
    })
}

pub fn power(base: f64, exponent: f64) -> f64 {
    let is_undefined = exponent.is_nan() || base.abs() == 1.0 && exponent.is_infinite();
    if is_undefined { f64::NAN } else { base.powf(exponent) }
}

/// An operator on one number or `BigInt`.
#[inline]
pub fn change(
    m: &mut Machine,
    a: Value,
    on_number: fn(f64) -> f64,
    on_bigint: fn(i64) -> Option<i64>,
) -> Flow {
    Ok(match convert::to_numeric(m, a)? {
        Value::Float(x) => Value::Float(on_number(x)),
        Value::Int(x) => bigint::or_too_large(m, on_bigint(x)),
        other => other.as_unknown().map_or(other.clone(), |unknown| unknown.derive(Type::Number)),
    })
}

/// An operator that takes two numbers or two `BigInt`s.
#[inline]
fn arithmetic(
    m: &mut Machine,
    a: &Value,
    b: &Value,
    on_numbers: impl Fn(f64, f64) -> f64,
    on_bigints: OnBigInts,
) -> Flow {
    if let (Value::Float(x), Value::Float(y)) = (a, b) {
        return Ok(Value::Float(on_numbers(*x, *y)));
    }
    match (convert::to_numeric(m, a.clone())?, convert::to_numeric(m, b.clone())?) {
        (Value::Int(x), Value::Int(y)) => Ok(bigint::or_too_large(m, on_bigints(x, y))),
        (Value::Int(_), Value::Unknown(other)) | (Value::Unknown(other), Value::Int(_)) => {
            Ok(other.derive(Type::Defined))
        }
        (a, b) => numeric(m, &a, &b, on_numbers),
    }
}

fn bitwise(
    m: &mut Machine,
    a: &Value,
    b: &Value,
    on_numbers: fn(i32, i32) -> i32,
    on_bigints: OnBigInts,
) -> Flow {
    arithmetic(m, a, b, |x, y| on_numbers(to_int32(x), to_int32(y)).into(), on_bigints)
}

fn subtract(m: &mut Machine, a: Value, b: Value) -> Flow {
    arithmetic(m, &a, &b, |x, y| x - y, i64::checked_sub)
}

pub fn add(m: &mut Machine, a: Value, b: Value) -> Flow {
    if let (Value::Float(x), Value::Float(y)) = (&a, &b) {
        return Ok(Value::Float(x + y));
    }
    let terms =
        [convert::to_primitive(m, &a, "default")?, convert::to_primitive(m, &b, "default")?];
    let is_text = |term: &Value| {
        term.as_str().is_some() || term.as_unknown().is_some_and(|u| u.ty == Type::Text)
    };
    if terms.iter().any(is_text) {
        return convert::concatenate(m, &terms);
    }
    match terms.iter().filter_map(Value::as_unknown).find(|unknown| unknown.ty != Type::Number) {
        Some(unknown) => Ok(unknown.derive(Type::Defined)),
        None => arithmetic(m, &terms[0], &terms[1], |x, y| x + y, i64::checked_add),
    }
}

fn compare(m: &mut Machine, a: Value, b: Value, holds: fn(Ordering) -> bool) -> Flow {
    if let (Value::Float(x), Value::Float(y)) = (&a, &b) {
        return Ok(x.partial_cmp(y).is_some_and(holds).into());
    }
    let a = convert::to_primitive(m, &a, "number")?;
    let b = convert::to_primitive(m, &b, "number")?;
    if let (Value::Str(x), Value::Str(y)) = (&a, &b) {
        return Ok(holds(x.encode_utf16().cmp(y.encode_utf16())).into());
    }
    if let (Value::Int(x), Value::Int(y)) = (&a, &b) {
        return Ok(holds(x.cmp(y)).into());
    }
    if [&a, &b].iter().any(|it| matches!(it, Value::Int(_))) {
        let reason = "comparing a `BigInt` with another type is not modelled";
        return Ok(Unknown::new(m.cause(cause::UNMODELLED_FEATURE, reason), Type::Bool).into());
    }
    // An unknown number that is known not to be zero is a length.
    let is_positive =
        |unknown: &Unknown| unknown.ty == Type::Number && unknown.truthy == Some(true);
    Ok(match (convert::to_number(m, &a)?, convert::to_number(m, &b)?) {
        (Ok(x), Ok(y)) => x.partial_cmp(&y).is_some_and(holds).into(),
        (Err(length), Ok(0.0)) if is_positive(&length) => holds(Ordering::Greater).into(),
        (Err(unknown), _) | (_, Err(unknown)) => unknown.derive(Type::Bool),
    })
}

/// `Object.is`, for values that are known.
pub fn same_value(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Float(x), Value::Float(y)) => {
            x.to_bits() == y.to_bits() || x.is_nan() && y.is_nan()
        }
        _ => a.is(b),
    }
}

#[inline]
pub fn strict_equal(m: &mut Machine, a: Value, b: Value) -> Flow {
    Ok(match (&a, &b) {
        (Value::Float(x), Value::Float(y)) => (x == y).into(),
        _ if a.is(&b) => true.into(),
        // Our models compare only with marks of their own.
        (Value::Symbol(_), _) | (_, Value::Symbol(_)) if !m.runtime.mode.is_package() => {
            false.into()
        }
        (Value::Unknown(unknown), other) | (other, Value::Unknown(unknown))
            if may_equal(unknown, other) =>
        {
            unknown.derive(Type::Bool)
        }
        _ => false.into(),
    })
}

/// Whether an unknown could be converted to this key.
pub fn may_spell(unknown: &Unknown, key: &crate::engine::Str) -> bool {
    match unknown.ty {
        Type::Text => {
            !key.starts_with(super::SPECIAL_KEY) && may_equal(unknown, &key.clone().into())
        }
        Type::Number => key.starts_with(|first: char| first.is_ascii_digit() || first == '-'),
        _ => !key.starts_with(super::SPECIAL_KEY),
    }
}

fn may_equal(unknown: &Unknown, other: &Value) -> bool {
    if let Hint::OneOf(values) = &unknown.hint {
        let may_be = |it: &Value| it.as_unknown().map_or(it.is(other), |it| may_equal(it, other));
        return other.doubt().is_some() || values.iter().any(may_be);
    }
    let (ty, truthy) = match other {
        Value::Undefined | Value::Null => {
            return unknown.ty == Type::Any && unknown.truthy != Some(true);
        }
        Value::Bool(flag) => (Type::Bool, *flag),
        Value::Float(number) => (Type::Number, *number != 0.0 && !number.is_nan()),
        Value::Int(number) => (Type::Number, *number != 0),
        Value::Str(text) => (Type::Text, !text.is_empty()),
        Value::Unknown(_) => return true,
        _ => (Type::Defined, true),
    };
    let fits_hint = match (&unknown.hint, other) {
        (Hint::Candidate(id), _) => !truthy || other.as_object() == Some(*id),
        (Hint::Sketch(sketch), Value::Str(text)) => {
            sketch.split(HOLE).all(|piece| text.contains(piece))
        }
        // A token or address that the user supplies is none of the program's keywords.
        (_, Value::Str(_)) => {
            !(unknown.cause.kind.as_str() == cause::CONFIGURATION
                && unknown.ty == Type::Text
                && unknown.truthy == Some(true))
        }

        _ => true,
    };
    fits_hint
        && unknown.truthy != Some(!truthy)
        && (matches!(unknown.ty, Type::Any | Type::Defined) || unknown.ty == ty)
}

fn loose_equal(m: &mut Machine, a: Value, b: Value) -> Flow {
    match (&a, &b) {
        (Value::Undefined | Value::Null, other) | (other, Value::Undefined | Value::Null) => {
            is_nullish(m, other.clone())
        }
        (Value::Str(_) | Value::Unknown(_), Value::Str(_) | Value::Unknown(_))
        | (Value::Object(_), Value::Object(_)) => {
            // An unknown of another type may be converted to the text.
            let other =
                [&a, &b].into_iter().filter_map(Value::as_unknown).find(|it| it.ty != Type::Text);
            other.map_or_else(
                || strict_equal(m, a.clone(), b.clone()),
                |it| Ok(it.derive(Type::Bool)),
            )
        }
        (Value::Object(_), other) | (other, Value::Object(_)) => {
            let primitive =
                convert::to_primitive(m, if a.as_object().is_some() { &a } else { &b }, "default")?;
            loose_equal(m, primitive, other.clone())
        }
        (Value::Symbol(_), _) | (_, Value::Symbol(_)) => strict_equal(m, a, b),
        _ => compare(m, a, b, Ordering::is_eq),
    }
}

pub fn is_nullish(_: &mut Machine, value: Value) -> Flow {
    Ok(match &value {
        Value::Unknown(unknown) if may_equal(unknown, &Value::Null) => unknown.derive(Type::Bool),
        value => value.is_nullish().into(),
    })
}

/// The value, on a path where it is neither null nor undefined.
pub fn assume_defined(_: &mut Machine, value: Value) -> Flow {
    Ok(match &value {
        Value::Unknown(unknown) if let Hint::Candidate(id) = unknown.hint => id.into(),
        Value::Unknown(unknown) if unknown.ty == Type::Any => {
            Unknown { ty: Type::Defined, ..Unknown::clone(unknown) }.into()
        }
        _ => value,
    })
}

pub fn type_of(m: &mut Machine, value: Value) -> Flow {
    if value.has_alternatives() {
        return m.split(&value, &mut type_of);
    }
    let name = match &value {
        Value::Undefined => "undefined",
        Value::Bool(_) => "boolean",
        Value::Int(_) => "bigint",
        Value::Float(_) => "number",
        Value::Str(_) => "string",
        Value::Symbol(_) => "symbol",
        Value::Object(_) if call::is_callable(m, &value) => "function",
        Value::Null | Value::Object(_) | Value::Maybe(_) => "object",
        Value::Unknown(unknown) if crate::builtins::globals::is_class(unknown) => "function",
        Value::Unknown(unknown) => match unknown.ty {
            Type::Bool => "boolean",
            Type::Number => "number",
            Type::Text => "string",
            // Both "function" and "object" have a `ct`, and "undefined" has not.
            Type::Defined
                if matches!(unknown.hint, Hint::Member(_)) && unknown.truthy == Some(true) =>
            {
                return Ok(Unknown::sketched(unknown.cause.clone(), &format!("{HOLE}ct{HOLE}")));
            }
            _ => return Ok(unknown.derive(Type::Text)),
        },
    };
    Ok(m.runtime.program.names.intern(name).into())
}

/// `key in target`.
pub fn contains(m: &mut Machine, key: Value, target: Value) -> Flow {
    if target.as_object().is_none() && target.doubt().is_none() {
        return errors::type_error(m, "looks for a key in something that is no object".to_owned());
    }
    object::has(m, &target, &key, true)
}

fn instance_of(m: &mut Machine, value: Value, class: Value) -> Flow {
    if value.has_alternatives() {
        return m.split(&value, &mut |m, value| instance_of(m, value, class.clone()));
    }
    if class.as_object().is_some() {
        let custom = object::get(m, &class, &m.runtime.keys.has_instance.clone())?;
        let is_usual =
            custom.as_object().is_some_and(|id| matches!(m.heap[id].kind, Kind::Native(_)));
        if !custom.is_nullish() && !is_usual {
            let answer = call::call(m, &custom, Arguments::new(class, [value]))?;
            return convert::to_boolean(m, answer);
        }
    }
    if class.doubt().is_none() && !call::is_callable(m, &class) {
        return errors::type_error(m, "tests for something that is not a class".to_owned());
    }
    inherits_from_class(m, value, class)
}

pub fn inherits_from_class(m: &mut Machine, value: Value, class: Value) -> Flow {
    match class.as_object().map(|id| &m.heap[id].kind) {
        Some(Kind::Special(Special::Bound(bound))) => {
            return instance_of(m, value, bound.0.clone());
        }
        _ if class.objects().next().is_some() && class.doubt().is_some() => {
            return super::unknowns::with_object(m, &class, &mut |m, it| {
                instance_of(m, value.clone(), it)
            });
        }
        _ if class.doubt().is_none() && !call::is_callable(m, &class) => return Ok(false.into()),
        _ => {}
    }
    let id = match &value {
        Value::Object(id) => *id,
        Value::Unknown(unknown) if matches!(unknown.ty, Type::Any | Type::Defined) => {
            return Ok(unknown.derive(Type::Bool));
        }
        _ => return Ok(false.into()),
    };
    let proxy = object::proxy::parts(m, id);
    proxy
        .into_iter()
        .for_each(|(_, handler)| object::proxy::doubt_trap(m, handler, "getPrototypeOf"));
    let id = proxy.map_or(id, |(target, _)| target);
    Ok(match object::get(m, &class, &m.runtime.keys.prototype.clone())? {
        Value::Object(prototype) => {
            object::chain(m, id).skip(1).any(|link| link == prototype).into()
        }
        // Only what inherits from an unknown class can be an instance of one.
        Value::Unknown(unknown)
            if object::chain(m, id).skip(1).any(|link| m.heap[link].open.is_some()) =>
        {
            unknown.derive(Type::Bool)
        }
        Value::Unknown(_) => false.into(),
        _ => errors::type_error(m, "a class has no prototype".to_owned())?,
    })
}
