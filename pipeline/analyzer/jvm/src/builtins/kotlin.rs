//! What every object offers, and Kotlin's top-level functions.

use mcp_passport_analyzer_engine::Side;

use super::{Answer, Miss, READ_ONLY, lists, reflection, scalars, text, threads};
use crate::prelude::*;
use crate::runtime::{Context, Jvm, calls, classes, operators};

pub fn is_universal(name: &str) -> bool {
    ["let", "also", "apply", "run", "use", "takeIf", "takeUnless", "to", "runCatching"]
        .contains(&name)
}

pub fn with_receiver(m: &mut Machine, function: &Value, receiver: &Value) -> Flow {
    calls::call_value(m, function, Some(receiver.clone()), Args::default())
}

/// Runs code, and gives its `Result`.
pub fn catching(m: &mut Machine, body: Side<Jvm>) -> Flow {
    m.catching(
        &mut |m| body(m).map(|value| m.library_object("Result", &[("value", value)])),
        &mut |m, error| Ok(m.library_object("Result", &[("error", error)])),
    )
}

pub fn call_universal(
    m: &mut Machine,
    context: &Context,
    this: &Value,
    name: &str,
    a: &Args,
) -> Answer {
    let function = a.last();
    let is_kotlin = context.site.is_kotlin();
    let takes_function = is_kotlin && calls::may_be_callable(m, &function) && a.len() == 1;
    Ok(match (name, m.class_of(this)) {
        ("use", Some(_)) if takes_function => m
            .with_cleanup(&mut |m| m.apply(&function, std::slice::from_ref(this)), &mut |m| {
                m.send(this, "close", &[])
            })?,
        ("let" | "use", _) if takes_function => m.apply(&function, std::slice::from_ref(this))?,
        ("also", _) if takes_function => {
            m.apply(&function, std::slice::from_ref(this)).map(|_| this.clone())?
        }
        ("apply", _) if takes_function => {
            with_receiver(m, &function, this).map(|_| this.clone())?
        }
        ("run", _) if takes_function => with_receiver(m, &function, this)?,
        ("runCatching", _) if takes_function => {
            catching(m, &mut |m| with_receiver(m, &function, this))?
        }
        ("takeIf" | "takeUnless", _) if takes_function => {
            let test = m.apply(&function, std::slice::from_ref(this))?;
            let test = if name == "takeIf" { test } else { m.negate(test)? };
            m.choose(&test, &mut |_| Ok(this.clone()), &mut |_| Ok(Value::Null))?
        }
        ("launch" | "async", _) if is_kotlin && calls::is_callable(m, &function) => {
            threads::launch(m, &function, m.doubt(this).is_none())?
        }
        ("to", _) if is_kotlin && a.len() == 1 => m.list("Pair", vec![this.clone(), function]),
        // An interface that a lambda stands for may well name its method `apply` or `run`.
        _ if is_universal(name) && calls::is_callable(m, this) => {
            calls::call_value(m, this, None, a.clone())?
        }
        (_, Some(_))
            if is_universal(name)
                && let Some(inner) = m.delegate(this) =>
        {
            calls::call_value(m, &inner, None, a.clone())?
        }
        ("toString", Some(class)) if classes::is_data(&class) => text::describe(m, this, &class)?,
        ("toString", None) if a.len() == 0 && m.path_in(this).is_none() => text::to_text(m, this)?,
        ("equals", None) if a.len() == 1 => operators::equal(m, this, &function)?,
        ("compareTo", _) if a.len() == 1 && a.named.is_empty() => {
            scalars::compare_to(m, this, &function)?
        }
        _ if a.len() == 0 => return reflection::of_any(m, this, name),
        _ => return Err(Miss::Absent),
    })
}

fn failure(m: &mut Machine, class: &str, a: &Args) -> Flow {
    let message =
        if calls::is_callable(m, &a.last()) { m.apply(&a.last(), &[])? } else { a.last() };
    let error =
        m.library_object("Throwable", &[("class", class.into()), ("message", message.clone())]);
    let error = lists::flagged(m, error, super::REWORDED, message.as_str().is_none());
    Err(m.throw(error))
}

pub fn call_static(m: &mut Machine, name: &str, a: &Args) -> Answer {
    let first = a.get(0);
    let function = a.last();
    Ok(match name {
        "run" | "synchronized" if calls::is_callable(m, &function) => m.apply(&function, &[])?,
        "with" => with_receiver(m, &function, &first)?,
        "runCatching" => catching(m, &mut |m| m.apply(&function, &[]))?,
        "repeat" => lists::range(m, 0, &first, false)
            .and_then(|turns| Ok(m.send(&turns, "forEach", &[function])?))?,
        "lazy" => m.library_object("Lazy", &[("function", function)]),
        "buildString" => {
            let builder = m.library_object("StringBuilder", &[("text", "".into())]);
            with_receiver(m, &function, &builder).map(|_| m.get(&builder, "text"))?
        }
        "buildList" | "buildSet" | "buildMap" => {
            let collection = if name == "buildMap" {
                m.map("Map", Vec::new())
            } else {
                m.list(if name == "buildSet" { "Set" } else { "List" }, Vec::new())
            };
            with_receiver(m, &function, &collection)?;
            lists::flagged(m, collection, READ_ONLY, true)
        }
        "error" => failure(m, "IllegalStateException", a)?,
        "TODO" => return Err(m.fail("NotImplementedError", a.last()).into()),
        "require" | "check" => m.choose(&first, &mut |_| Ok(Value::Null), &mut |m| {
            failure(
                m,
                if name == "check" { "IllegalStateException" } else { "IllegalArgumentException" },
                a,
            )
        })?,
        "requireNotNull" | "checkNotNull" | "Objects.requireNonNull" => {
            let class = match name {
                "requireNotNull" => "IllegalArgumentException",
                "checkNotNull" => "IllegalStateException",
                _ => "NullPointerException",
            };
            match &first {
                Value::Null => failure(m, class, a)?,
                Value::Unknown(unknown) if unknown.ty == Sort::Any => {
                    m.may_fail(&unknown.cause);
                    unknown.defined()
                }
                _ => first,
            }
        }
        "typeOf" => m.special(Special::Type(a.types.first().cloned().ok_or(Miss::Unknown)?)),
        _ => return crate::libraries::descriptors::call_static(m, name, a),
    })
}
