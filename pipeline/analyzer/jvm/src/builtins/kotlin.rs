//! What every object offers, and Kotlin's top-level functions. Coroutines run at once, to their
//! end.

use super::{Answer, Miss, READ_ONLY, lists, reflection, scalars, text};
use crate::prelude::*;
use crate::runtime::{Context, calls, classes, operators, types};

pub fn is_universal(name: &str) -> bool {
    ["let", "also", "apply", "run", "use", "takeIf", "takeUnless", "to", "runCatching"]
        .contains(&name)
}

pub fn with_receiver(m: &mut Machine, function: &Value, receiver: &Value) -> Flow {
    calls::call_value(m, function, Some(receiver.clone()), Args::default())
}

fn catching(m: &mut Machine, result: Flow) -> Flow {
    match result {
        Err(Signal::Throw(error)) => Ok(m.library_object("Result", &[("error", error)])),
        // What is unknown may as well have failed.
        result => result.map(|value| {
            if value.doubt().is_some() {
                m.unknown_from_any([&value], Sort::Defined, "")
            } else {
                m.library_object("Result", &[("value", value)])
            }
        }),
    }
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
    let takes_function = is_kotlin && calls::is_callable(m, &function) && a.len() == 1;
    Ok(match (name, m.class_of(this)) {
        ("let" | "use", _) if takes_function => m.apply(&function, std::slice::from_ref(this))?,
        ("also", _) if takes_function => {
            m.apply(&function, std::slice::from_ref(this)).map(|_| this.clone())?
        }
        ("apply", _) if takes_function => {
            with_receiver(m, &function, this).map(|_| this.clone())?
        }
        ("run", _) if takes_function => with_receiver(m, &function, this)?,
        ("runCatching", _) if takes_function => {
            let result = with_receiver(m, &function, this);
            catching(m, result)?
        }
        ("takeIf" | "takeUnless", _) if takes_function => {
            let test = m.apply(&function, std::slice::from_ref(this))?;
            let test = if name == "takeIf" { test } else { m.negate(test)? };
            m.choose(&test, &mut |_| Ok(this.clone()), &mut |_| Ok(Value::Null))?
        }
        ("launch" | "async", _) if is_kotlin && calls::is_callable(m, &function) => {
            call_static(m, name, a)?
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
    Err(m.fail(class, message))
}

pub fn call_static(m: &mut Machine, name: &str, a: &Args) -> Answer {
    let first = a.get(0);
    let function = a.last();
    Ok(match name {
        "run" | "synchronized" | "runBlocking" | "withContext" | "coroutineScope"
        | "supervisorScope" | "withTimeout"
            if calls::is_callable(m, &function) =>
        {
            m.apply(&function, &[])?
        }
        "launch" | "async" => match m.apply(&function, &[]) {
            Err(Signal::Stuck | Signal::Throw(_)) => {
                m.unmodelled("a coroutine that does not finish")
            }
            result => result.map(|value| m.library_object("Holder", &[("value", value)]))?,
        },
        "with" => with_receiver(m, &function, &first)?,
        "runCatching" => {
            let result = m.apply(&function, &[]);
            catching(m, result)?
        }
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
        "error" | "TODO" => failure(m, "IllegalStateException", a)?,
        "require" | "check" => m.choose(&first, &mut |_| Ok(Value::Null), &mut |m| {
            failure(
                m,
                if name == "check" { "IllegalStateException" } else { "IllegalArgumentException" },
                a,
            )
        })?,
        "requireNotNull" | "checkNotNull" | "Objects.requireNonNull" => match &first {
            Value::Null => failure(m, "IllegalArgumentException", a)?,
            other => other.as_unknown().map_or(first.clone(), |unknown| types::defined(unknown)),
        },
        "typeOf" => m.special(Special::Type(a.types.first().cloned().ok_or(Miss::Unknown)?)),
        _ => return crate::libraries::descriptors::call_static(m, name, a),
    })
}
