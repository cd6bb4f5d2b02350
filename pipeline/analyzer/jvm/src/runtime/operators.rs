//! Operators and equality.

use std::cmp::Ordering;

use mcp_passport_analyzer_engine::arithmetic::holds;

use super::lookalikes::{self, TextTag};
use super::numbers::{Width, arithmetic, real, whole};
use super::{Context, calls, classes, names, types};
use crate::builtins;
use crate::prelude::*;

/// `widths` has an entry for each operand of an arithmetic operator.
pub fn apply(
    m: &mut Machine,
    context: &Context,
    operator: &str,
    values: &[Value],
    widths: &[Width],
) -> Flow {
    // An operator may change its left side, or ask which object it is.
    if values.first().is_some_and(Value::has_alternatives) && !matches!(operator, "array" | "!!") {
        return m.split(&values[0], &mut |m, first| {
            apply(m, context, operator, &[&[first], &values[1..]].concat(), widths)
        });
    }
    let width = |at: usize| widths.get(at).copied().unwrap_or(Width::Unstated);
    let send = |m: &mut Machine, name: &str| {
        calls::call_method(m, context, &values[0], &name.into(), Args::of(&values[1..]))
    };
    Ok(match (operator, values) {
        ("array", _) => m.list("Array", values.to_vec()),
        ("new array", [Value::Int(size @ 0..), Value::Str(element)]) => {
            m.reserve_items(*size as usize)?;
            let zero = if element.starts_with(char::is_lowercase) && !element.contains('.') {
                Value::Int(0)
            } else {
                Value::Null
            };
            let zero =
                types::coerce(m, zero, &crate::syntax::TypeName::plain(element), &context.site)?;
            let array = m.list("Array", vec![zero; *size as usize]);
            types::coerce(
                m,
                array,
                &crate::syntax::TypeName::plain(element).array(),
                &context.site,
            )?
        }
        ("partial", [function, given @ ..]) => {
            let given = m.list("List", given.to_vec());
            m.library_object("Partial", &[("function", function.clone()), ("values", given)])
        }
        ("[]", [map, key]) if m.is_map(map) && m.runtime.lookalikes.widths.contains(key) => {
            let key = lookalikes::unknown(m, Sort::Number);
            calls::call_method(m, context, map, &"get".into(), Args::of(&[key]))?
        }
        ("[]", _) => send(m, "get")?,
        ("[]=", [.., value]) => send(m, "set").map(|_| value.clone())?,
        ("class", [value]) => builtins::reflection::class_of(m, value),
        ("!", [value]) => m.negate(value.clone())?,
        ("!!", [Value::Null]) => {
            return Err(m.fail("NullPointerException", "a value is null".into()));
        }
        ("!!", [value]) => value.as_unknown().map_or(value.clone(), |unknown| unknown.defined()),
        ("-", [value]) => arithmetic(m, "*", [value, &Value::Int(-1)], [width(0), Width::Int])?,
        ("~", [value]) => arithmetic(m, "^", [value, &Value::Int(-1)], [width(0), Width::Int])?,
        ("+", [value])
            if m.class_of(value).is_some()
                || !context.receivers.is_empty() && value.as_str().is_some() =>
        {
            send(m, "unaryPlus")?
        }
        ("==" | "!=", [Value::Str(a), Value::Str(b)]) if a == b && !a.is(b) => {
            m.unknown_from_any([], Sort::Bool, "the identity of a text is not modelled")
        }
        ("==", [a, b]) => same(m, a, b),
        ("!=", [a, b]) => m.negate(same(m, a, b))?,
        ("equals", [a, b]) => equal(m, a, b)?,
        ("case", [subject, value, name]) => match m.get(subject, "<name>") {
            constant @ Value::Str(_) => constant.is(name).into(),
            _ => equal(m, subject, value)?,
        },
        // Gives whether the target was changed in place.
        ("+=" | "-=", [target, operand])
            if (m.is_list(target) || m.is_map(target))
                && m.get(target, builtins::READ_ONLY).is_nullish()
                && m.tag(target) != "Array" =>
        {
            let is_several =
                builtins::lists::is_several(m, operand) || (m.is_map(target) && m.is_map(operand));
            let names = if operator == "+=" { ["add", "addAll"] } else { ["remove", "removeAll"] };
            send(m, names[usize::from(is_several)]).map(|_| true.into())?
        }
        ("+=" | "-=" | "*=" | "/=" | "%=", [target, _]) => {
            let is_own = operator == "+="
                && m.class_of(target)
                    .is_some_and(|class| class.methods_named("plusAssign").next().is_some());
            if is_own { send(m, "plusAssign").map(|_| true.into())? } else { false.into() }
        }
        ("<" | ">" | "<=" | ">=", [a, b]) => match compare(m, a, b) {
            Some(order) => holds(operator, order).into(),
            None => m.unknown_from_any(values, Sort::Bool, "a comparison is not modelled"),
        },
        ("compare", [a, b]) => compare(m, a, b).map_or_else(
            || m.unknown_from_any(values, Sort::Number, "a comparison is not modelled"),
            |order| Value::Int(order as i64),
        ),
        (_, [first, rest @ ..]) => {
            let mut total = first.clone();
            let mut so_far = width(0);
            for (at, value) in rest.iter().enumerate() {
                let name = ["plus", "minus", "times", "div", "rem"]
                    .get("+-*/%".find(operator).unwrap_or(usize::MAX));
                total = match name.filter(|_| {
                    context.site.is_kotlin()
                        && total.as_object().is_some()
                        && m.doubt(&total).is_none()
                }) {
                    Some(name) => calls::call_method(
                        m,
                        context,
                        &total,
                        &(*name).into(),
                        Args::of(std::slice::from_ref(value)),
                    )?,
                    None if context.site.is_kotlin()
                        && matches!((&total, value), (Value::Symbol(_), Value::Int(_))) =>
                    {
                        m.unmodelled("arithmetic on characters")
                    }
                    None if so_far != Width::Text
                        && lookalikes::tag_of(m, &total) == Some(TextTag::AnyEmpty) =>
                    {
                        lookalikes::unknown(m, Sort::Defined)
                    }
                    None => arithmetic(m, operator, [&total, value], [so_far, width(at + 1)])?,
                };
                so_far = Width::of_result(operator, so_far, width(at + 1));
            }
            total
        }
        _ => m.unmodelled(operator),
    })
}

pub fn compare(m: &Machine, a: &Value, b: &Value) -> Option<Ordering> {
    match (a, b) {
        (Value::Str(a), Value::Str(b)) => Some(a.encode_utf16().cmp(b.encode_utf16())),
        (Value::Object(_), Value::Object(_)) => {
            whole(&m.get(a, "<ordinal>")).zip(whole(&m.get(b, "<ordinal>"))).map(|(a, b)| a.cmp(&b))
        }
        _ => real(a)?.partial_cmp(&real(b)?),
    }
}

/// Only small whole numbers are sure to share their box.
pub fn may_be_two_boxes(a: &Value, b: &Value) -> bool {
    a.is(b) && real(a).is_some() && !matches!(a, Value::Int(-128..=127))
}

/// Objects by identity, and other values by content.
pub fn same(m: &Machine, a: &Value, b: &Value) -> Value {
    let undecided = || m.unknown_from_any([a, b], Sort::Bool, "a comparison is not modelled");
    match (a, b) {
        (Value::Unknown(unknown), other) | (other, Value::Unknown(unknown)) => {
            let is_supplied = unknown.cause.kind.as_str() == cause::CONFIGURATION
                && unknown.truthy == Some(true)
                && unknown.ty == Sort::Text;
            let differs = (other.is_nullish() && unknown.ty != Sort::Any)
                || (is_supplied && other.as_str().is_some());
            if differs { false.into() } else { undecided() }
        }
        _ if m.path_in(a).is_some() || m.path_in(b).is_some() => match (m.path_in(a), m.path_in(b))
        {
            (Some(a), Some(b)) if builtins::short_name(&a).contains("Kind.") => {
                (builtins::short_name(&a) == builtins::short_name(&b)).into()
            }
            (Some(a), Some(b)) if a == b => true.into(),
            _ => undecided(),
        },
        _ => match (m.type_in(a), m.type_in(b), real(a).zip(real(b))) {
            (Some(a), Some(b), _) if a.name.as_str() == "?" || b.name.as_str() == "?" => {
                undecided()
            }
            (Some(a), Some(b), _) => same_type(&a, &b).into(),
            (.., Some((a, b))) => (a == b).into(),
            _ => (a.is(b) || (a.is_nullish() && b.is_nullish())).into(),
        },
    }
}

fn same_type(a: &Type, b: &Type) -> bool {
    let is_scalar = ["int", "long", "double", "float", "boolean", "char", "Object"]
        .contains(&types::basic(a.short()));
    a.name == b.name
        || (!a.short().is_empty() && a.short() == b.short())
        || (is_scalar
            && types::basic(a.short()) == types::basic(b.short())
            && a.simple().starts_with(char::is_uppercase)
                == b.simple().starts_with(char::is_uppercase))
}

/// `equals`, which tells the boxes of `1`, `1L` and `1.0` apart.
pub fn equal(m: &mut Machine, a: &Value, b: &Value) -> Flow {
    match (a, b) {
        _ if lookalikes::may_differ_in_width(m, a, b) => Ok(lookalikes::unknown(m, Sort::Bool)),
        (Value::Object(x), Value::Object(y)) if x != y && m.class_of(a).is_some() => {
            m.deeper(|m| m.send(a, "equals", std::slice::from_ref(b)))
        }
        _ if m.tag(a) == "Array" => Ok(same(m, a, b)),
        (Value::Str(_), other @ Value::Object(_)) | (other @ Value::Object(_), Value::Str(_))
            if m.class_of(other).is_none()
                && [a, b].iter().any(|it| lookalikes::tag_of(m, it).is_some()) =>
        {
            Ok(lookalikes::unknown(m, Sort::Bool))
        }
        (Value::Object(x), Value::Object(y))
            if x != y && !m.tag(a).is_empty() && !m.tag(b).is_empty() =>
        {
            match m.is_list(a) && m.tag(a) == m.tag(b) && !m.tag(a).ends_with("Set") {
                true => m.deeper(|m| equal_parts(m, a, b)),
                false => Ok(m.unknown_from_any(
                    [a, b],
                    Sort::Bool,
                    "the equality of a library's objects is not modelled",
                )),
            }
        }
        _ => Ok(same(m, a, b)),
    }
}

/// Compares two lists, or two records, part by part.
pub fn equal_parts(m: &mut Machine, a: &Value, b: &Value) -> Flow {
    let (left, right) = match (m.class_of(a), m.class_of(b)) {
        (Some(class), Some(other)) if class.name == other.name => classes::components(&class)
            .iter()
            .map(|field| (names::stored(m, a, field), names::stored(m, b, field)))
            .unzip(),
        (None, None) => (m.items(a)?, m.items(b)?),
        _ => return Ok(same(m, a, b)),
    };
    if left.iter().chain(&right).any(|part| part.doubt().is_some()) {
        return Ok(m.unknown_from_any(left.iter().chain(&right), Sort::Bool, ""));
    }
    for (x, y) in left.iter().zip(&right) {
        match equal(m, x, y)? {
            Value::Bool(true) => {}
            other => return Ok(other),
        }
    }
    Ok((left.len() == right.len()).into())
}
