//! `Optional`, which is a list of at most one item.

use super::{Answer, Miss};
use crate::prelude::*;

pub fn of(m: &mut Machine, value: Value) -> Value {
    let items = match &value {
        Value::Null | Value::Undefined => Vec::new(),
        Value::Unknown(unknown) if unknown.ty == Sort::Any => {
            vec![unknown.defined().maybe(&unknown.cause)]
        }
        _ => vec![value],
    };
    m.list("Optional", items)
}

pub fn call(m: &mut Machine, this: &Value, name: &str, a: &Args) -> Answer {
    let items = m.items(this)?;
    let (value, is_present) = match &items[..] {
        [] => (Value::Null, false.into()),
        [Value::Maybe(maybe)] => {
            (maybe.value.clone(), Unknown::new(maybe.guard.clone(), Sort::Bool).into())
        }
        [Value::Maybe(maybe), ..] => (
            Unknown::new(maybe.guard.clone(), Sort::Any).into(),
            Unknown::new(maybe.guard.clone(), Sort::Bool).into(),
        ),
        [value, ..] => (value.clone(), true.into()),
    };
    Ok(match name {
        "isPresent" => is_present,
        "ifPresent" | "ifPresentOrElse" => m.choose(
            &is_present,
            &mut |m| m.apply(&a.get(0), std::slice::from_ref(&value)),
            &mut |m| {
                if a.len() > 1 { m.apply(&a.get(1), &[]) } else { Ok(Value::Null) }
            },
        )?,
        "or" => {
            m.choose(&is_present, &mut |_| Ok(this.clone()), &mut |m| m.apply(&a.get(0), &[]))?
        }
        "get" | "orElse" | "orElseGet" | "orElseThrow" | "getOrNull" => {
            m.choose(&is_present, &mut |_| Ok(value.clone()), &mut |m| match name {
                "orElse" | "getOrNull" => Ok(a.get(0)),
                "orElseGet" => m.apply(&a.get(0), &[]),
                _ if a.len() == 0 => {
                    Err(m.fail("NoSuchElementException", "no value is present".into()))
                }
                _ => m.apply(&a.get(0), &[]).and_then(|error| Err(m.throw(error))),
            })?
        }
        _ => return Err(Miss::Absent),
    })
}
