//! Arithmetic and the other operators.

use super::membership;
use super::objects::*;
use super::{attributes, calls, errors, imports, unknowns};
use crate::M;
use crate::builtins::format::TextBuilder;
use crate::builtins::{lists, numbers};
use crate::engine::{Arguments, Flow, Type, Unknown, Value, cause};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    MatrixMultiply,
    Divide,
    FloorDivide,
    Remainder,
    Power,
    ShiftLeft,
    ShiftRight,
    Or,
    Xor,
    And,
}

impl Operator {
    /// The method, its mirror image, and its form that works in place.
    fn methods(self) -> [&'static str; 3] {
        match self {
            Operator::Add => ["__add__", "__radd__", "__iadd__"],
            Operator::Subtract => ["__sub__", "__rsub__", "__isub__"],
            Operator::Multiply => ["__mul__", "__rmul__", "__imul__"],
            Operator::MatrixMultiply => ["__matmul__", "__rmatmul__", "__imatmul__"],
            Operator::Divide => ["__truediv__", "__rtruediv__", "__itruediv__"],
            Operator::FloorDivide => ["__floordiv__", "__rfloordiv__", "__ifloordiv__"],
            Operator::Remainder => ["__mod__", "__rmod__", "__imod__"],
            Operator::Power => ["__pow__", "__rpow__", "__ipow__"],
            Operator::ShiftLeft => ["__lshift__", "__rlshift__", "__ilshift__"],
            Operator::ShiftRight => ["__rshift__", "__rrshift__", "__irshift__"],
            Operator::Or => ["__or__", "__ror__", "__ior__"],
            Operator::Xor => ["__xor__", "__rxor__", "__ixor__"],
            Operator::And => ["__and__", "__rand__", "__iand__"],
        }
    }
}

pub fn large_integer(m: &M) -> Value {
    let cause = m.cause(cause::UNMODELLED_FEATURE, "integers beyond 64 bits are not modelled");
    Unknown { truthy: Some(true), ..Unknown::new(cause, Type::Number) }.into()
}

pub fn binary(m: &mut M, operator: Operator, a: Value, b: Value) -> Flow {
    split!(m, a => binary(m, operator, a, b.clone()));
    split!(m, b => binary(m, operator, a.clone(), b));
    if let Some(result) = on_primitives(m, operator, &a, &b)? {
        return Ok(result);
    }
    let a = unknowns::used(m, a);
    let b = unknowns::used(m, b);
    let is_type =
        |value: &Value| matches!(class_of(m, value), TYPE | UNION | GENERIC_ALIAS | NONE_TYPE);
    if operator == Operator::Or && is_type(&a) && is_type(&b) {
        return membership::union(m, [a, b]);
    }
    let names = operator.methods();
    let [own, inherited] =
        [&b, &a].map(|it| attributes::lookup_named(m, class_of(m, it), names[1]));
    let overrides = own.is_some_and(|own| inherited.is_none_or(|it| !it.is(&own)));
    let sides =
        if overrides { super::compare::by_priority(m, &a, &b) } else { [(0, &a, &b), (1, &b, &a)] };
    let is_one_class = class_of(m, &a) == class_of(m, &b);
    for (side, receiver, other) in sides {
        let name = names[side];
        if receiver.doubt().is_none()
            && !(side == 1 && is_one_class)
            && let Some(result) = calls::special(m, receiver, name, [other.clone()])?
            && !result.is(&NOT_IMPLEMENTED.into())
        {
            return Ok(result);
        }
    }
    let a = unboxed(m, a);
    let b = unboxed(m, b);
    if let Some(result) = on_primitives(m, operator, &a, &b)? {
        return Ok(result);
    }
    if let Some(doubt) = a.as_unknown().or(b.as_unknown()) {
        // A library's operator can reach an object that is its other operand, as a call would.
        let is_reached = |it: &Value| {
            it.doubt().is_none() && !is_core(class_of(m, it)) && as_class(m, it).is_none()
        };
        if doubt.cause.dependency.is_some()
            && !m.runtime.is_in_model
            && [&a, &b].into_iter().any(is_reached)
        {
            unknowns::call(m, doubt, Arguments::new(Value::Undefined, [a.clone(), b.clone()]))?;
        } else if operator != Operator::Or {
            unknowns::may_fail(m, doubt);
        }
        return Ok(doubt.derive(Type::Defined));
    }
    if let Some(model) =
        [&a, &b].into_iter().find_map(|value| class_info(m, class_of(m, value))?.model.as_ref())
    {
        let what = format!("this operator on `{model}`");
        return Ok(super::unchecked(m, &what));
    }
    if [&a, &b].iter().any(|it| is_instance(m, it, BYTES)) {
        return Ok(super::unchecked(m, "this operator on bytes"));
    }
    let a = class_name(m, &a);
    let b = class_name(m, &b);
    Err(errors::fail(m, "TypeError", format!("unsupported operand types: '{a}' and '{b}'")))
}

fn on_primitives(m: &mut M, operator: Operator, a: &Value, b: &Value) -> Flow<Option<Value>> {
    let is_text = |value: &Value| {
        value.as_str().is_some() || value.as_unknown().is_some_and(|it| it.ty == Type::Text)
    };
    let is_number = |value: &Value| {
        numbers::float(value).is_some()
            || value.as_unknown().is_some_and(|it| matches!(it.ty, Type::Number | Type::Bool))
    };
    let is_plain = |value: &Value| is_text(value) || value.doubt().is_some();
    Ok(Some(match (operator, a, b) {
        (Operator::Add, ..) if (is_text(a) && is_plain(b)) || (is_plain(a) && is_text(b)) => {
            for unknown in
                [a, b].into_iter().filter_map(Value::as_unknown).filter(|it| it.ty != Type::Text)
            {
                unknowns::may_fail(m, unknown);
            }
            let mut text = TextBuilder::default();
            text.push(m, a)?;
            text.push(m, b)?;
            text.finish()
        }
        (Operator::Multiply, Value::Str(text), Value::Int(times))
        | (Operator::Multiply, Value::Int(times), Value::Str(text)) => {
            let times = usize::try_from(*times).unwrap_or(0);
            m.reserve_text(text.len().saturating_mul(times))?;
            text.repeat(times).into()
        }
        (Operator::Remainder, Value::Str(_), _) => {
            let percent = imports::helper(m, "_format", "percent")?;
            calls::apply(m, percent, [a.clone(), b.clone()])?
        }
        _ if is_number(a) && is_number(b) => match a.as_unknown().or(b.as_unknown()) {
            Some(doubt) => {
                let is_total =
                    matches!(operator, Operator::Add | Operator::Subtract | Operator::Multiply);
                if !is_total
                    && (b.doubt().is_some() || numbers::float(b).is_some_and(|it| it <= 0.0))
                {
                    unknowns::may_fail(m, doubt);
                }
                doubt.derive(Type::Number)
            }
            None => return numbers::arithmetic(m, operator, a, b),
        },
        _ => return Ok(None),
    }))
}

pub fn in_place(m: &mut M, operator: Operator, a: Value, b: Value) -> Flow {
    split!(m, a => in_place(m, operator, a, b.clone()));
    let a = unknowns::used(m, a);
    if let Some(owner) = a.as_unknown().filter(|it| matches!(it.ty, Type::Any | Type::Defined)) {
        m.escape(&b, owner)?;
    }
    match class_of(m, &a) {
        LIST if operator == Operator::Add => lists::extend(m, a.clone(), b).map(|_| a),
        class => match a
            .as_object()
            .and_then(|_| attributes::lookup_named(m, class, operator.methods()[2]))
        {
            Some(method) => match calls::apply(m, method, [a.clone(), b.clone()])? {
                Value::Object(NOT_IMPLEMENTED) => binary(m, operator, a, b),
                result => Ok(result),
            },
            None => binary(m, operator, a, b),
        },
    }
}

pub fn unary(m: &mut M, method: &str, value: Value) -> Flow {
    if value.as_object().is_some()
        && let Some(result) = calls::special(m, &value, method, [])?
    {
        return Ok(result);
    }
    match (method, unboxed(m, value)) {
        ("__neg__", Value::Float(number)) => Ok(Value::Float(-number)),
        ("__pos__", number @ Value::Float(_)) => Ok(number),
        (_, value) if class_of(m, &value) > EXCEPTION => Ok(super::unchecked(m, "this operator")),
        (_, Value::Float(_) | Value::Object(_)) => {
            Err(errors::fail(m, "TypeError", "bad operand type"))
        }
        ("__neg__", value) => binary(m, Operator::Subtract, Value::Int(0), value),
        ("__invert__", value) => binary(m, Operator::Subtract, Value::Int(-1), value),
        (_, value) => binary(m, Operator::Add, Value::Int(0), value),
    }
}
