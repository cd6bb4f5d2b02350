//! Arithmetic. Whole numbers are held as `long`, and a `float` as the `double` that has the same
//! digits.

use mcp_passport_analyzer_engine::arithmetic::{integers, reals};

use crate::builtins::text;
use crate::prelude::*;
use crate::syntax::literals::single;

/// What the source says of an operand. Each is promoted to those after it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Width {
    Int,
    Unstated,
    Long,
    Float,
    Double,
    Text,
}

impl Width {
    pub fn of_result(operator: &str, left: Width, right: Width) -> Width {
        match (left.min(right), left.max(right)) {
            _ if matches!(operator, "<<" | ">>" | ">>>") => left,
            (Width::Unstated, Width::Float) => Width::Unstated,
            (_, wider) => wider,
        }
    }
}

pub fn whole(value: &Value) -> Option<i64> {
    match value {
        Value::Int(number) => Some(*number),
        Value::Symbol(text) => text.chars().next().map(|c| c as i64),
        // Class files have no booleans.
        Value::Bool(flag) => Some((*flag).into()),
        _ => None,
    }
}

pub fn real(value: &Value) -> Option<f64> {
    if let Value::Float(number) = value {
        Some(*number)
    } else {
        whole(value).map(|number| number as f64)
    }
}

pub fn fits_int(number: i64) -> bool {
    i32::try_from(number).is_ok()
}

/// The `double` that a `float` becomes.
pub fn widened(value: Value) -> Value {
    if let Value::Float(number) = value { Value::Float((number as f32).into()) } else { value }
}

/// Whether the number may be a `float` that has other digits as a `double`.
pub fn may_be_widened(m: &Machine, value: &Value) -> bool {
    m.runtime.lookalikes.widths.contains(value) && !widened(value.clone()).is(value)
}

/// A number as a primitive type holds it. None for other values and types.
pub fn convert(value: &Value, ty: &str) -> Option<Value> {
    let number = match *value {
        Value::Float(number) if ty == "long" => number as i64,
        Value::Float(number) => (number as i32).into(),
        Value::Int(_) | Value::Symbol(_) => whole(value)?,
        _ => return None,
    };
    Some(match ty {
        "long" => Value::Int(number),
        "int" => Value::Int((number as i32).into()),
        "short" => Value::Int((number as i16).into()),
        "byte" => Value::Int((number as i8).into()),
        "double" => Value::Float(real(value)?),
        "float" => single(real(value)? as f32),
        _ => return None,
    })
}

fn whole_result(operator: &str, x: i64, y: i64, width: Width) -> Option<i64> {
    let exact = match (operator, width) {
        ("<<", Width::Int) => x << (y & 31),
        (">>", Width::Int) => x >> (y & 31),
        (">>>", Width::Int) => (x as u32 >> (y & 31)).into(),
        ("<<", Width::Long) => x << (y & 63),
        (">>", Width::Long) => x >> (y & 63),
        (">>>", Width::Long) => (x as u64 >> (y & 63)) as i64,
        ("<<" | ">>", _) if (0..32).contains(&y) => integers(operator, x, y)?,
        (">>>", _) if (0..32).contains(&y) && x >= 0 => x >> y,
        ("<<" | ">>" | ">>>", _) => return None,
        _ => integers(operator, x, y)?,
    };
    match width {
        Width::Int => Some((exact as i32).into()),
        // An `int` would have overflowed, and a `long` would not.
        Width::Unstated if !fits_int(exact) && fits_int(x) && fits_int(y) => None,
        _ => Some(exact),
    }
}

fn real_result(operator: &str, operands: [&Value; 2], widths: [Width; 2]) -> Option<Value> {
    let operand = |at: usize| match widths[at] {
        Width::Float => real(&widened(operands[at].clone())),
        _ => real(operands[at]),
    };
    let exact = reals(operator, operand(0)?, operand(1)?)?;
    if widths[0].max(widths[1]) != Width::Float {
        return Some(Value::Float(exact));
    }
    let may_be_double =
        (0..2).any(|at| widths[at] == Width::Unstated && matches!(operands[at], Value::Float(_)));
    Some(single(exact as f32)).filter(|rounded| !may_be_double || rounded.is(&Value::Float(exact)))
}

pub fn arithmetic(
    m: &mut Machine,
    operator: &str,
    [a, b]: [&Value; 2],
    widths: [Width; 2],
) -> Flow {
    let is_text = |value: &Value| {
        value.as_str().is_some()
            || value.as_unknown().is_some_and(|unknown| unknown.ty == Sort::Text)
    };
    if operator == "+" && (is_text(a) || is_text(b) || widths.contains(&Width::Text)) {
        return text::join(m, &[a.clone(), b.clone()], "");
    }
    let width = Width::of_result(operator, widths[0], widths[1]);
    let result = match whole(a).zip(whole(b)).filter(|_| width < Width::Float) {
        Some((_, 0)) if matches!(operator, "/" | "%") => {
            return Err(m.fail("ArithmeticException", "division by zero".into()));
        }
        Some((x, y)) => whole_result(operator, x, y, width).map(|number| {
            if matches!(a, Value::Bool(_)) { (number != 0).into() } else { Value::Int(number) }
        }),
        None => {
            let may_be_float = |at: usize| {
                let operand = [a, b][at];
                widths[at] == Width::Unstated
                    && matches!(operand, Value::Float(_))
                    && m.runtime.lookalikes.widths.contains(operand)
            };
            let narrow = [0, 1].map(|at| if may_be_float(at) { Width::Float } else { widths[at] });
            let as_floats = real_result(operator, [a, b], narrow);
            real_result(operator, [a, b], widths)
                .filter(|it| as_floats.is_some_and(|other| other.is(it)))
        }
    };
    let lookalikes = &mut m.runtime.lookalikes;
    let is_inherited =
        width == Width::Unstated && [a, b].iter().any(|it| lookalikes.widths.contains(it));
    if is_inherited || matches!(width, Width::Long | Width::Float) {
        result.iter().for_each(|result| lookalikes.widths.note(result));
    }
    Ok(result.unwrap_or_else(|| {
        m.unknown_from_any(
            [a, b],
            Sort::Defined,
            &format!("this use of `{operator}` is not modelled"),
        )
    }))
}
