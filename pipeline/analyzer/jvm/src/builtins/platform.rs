//! The environment, exceptions and small holders of a value.

use super::{Answer, Miss, REWORDED, kotlin, maps, optionals, threads};
use crate::prelude::*;
use crate::runtime::numbers::{self, Width};
use crate::runtime::{calls, operators};

fn variable(m: &mut Machine, name: &Value, default: Value) -> Answer {
    let value = m.read_variable(name.as_str().ok_or(Miss::Unknown)?);
    Ok(match value.as_unknown() {
        Some(unknown) if value.may_be_unset() => {
            m.any_of([unknown.derive(Sort::Text), default], &unknown.cause)
        }
        _ if value.is_nullish() => default,
        _ => value,
    })
}

pub fn system_properties(m: &mut Machine) -> Value {
    let properties =
        m.runtime.singletons.get("system properties").cloned().unwrap_or_else(|| {
            m.on_all_paths(|m| Ok(m.map("Map", Vec::new()))).unwrap_or_default()
        });
    m.runtime.singletons.insert("system properties", properties.clone());
    properties
}

fn property(m: &mut Machine, a: &Args) -> Answer {
    let name = a.text(0)?;
    let properties = system_properties(m);
    let is_machines = ["user.", "os.", "java.", "file.", "path.", "line."]
        .iter()
        .any(|start| name.starts_with(start));
    Ok(maps::get_or(m, &properties, &a.get(0), &mut |m| {
        Ok(if is_machines {
            m.unknown_text(cause::MACHINE_STATE, format!("depends on the system property {name}"))
        } else {
            a.get(1)
        })
    })?)
}

pub fn construct(m: &mut Machine, class: &str, a: &Args) -> Answer {
    Ok(match class {
        "Object" | "Any" => m.library_object("Object", &[]),
        "AtomicReference" => m.library_object("Holder", &[("value", a.get(0))]),
        "AtomicBoolean" => {
            m.library_object("Holder", &[("value", a.find("", 0).unwrap_or(false.into()))])
        }
        "AtomicInteger" | "AtomicLong" => {
            m.library_object("Holder", &[("value", a.find("", 0).unwrap_or(Value::Int(0)))])
        }
        "Thread" => m.library_object("Thread", &[("task", threads::task_among(m, a))]),
        "Runnable" | "Supplier" | "Function" | "BiFunction" | "Consumer" | "Comparator"
            if calls::is_callable(m, &a.last()) =>
        {
            a.last()
        }
        "CommandLine" => m.library_object("CommandLine", &[("command", a.get(0))]),
        _ => return Err(Miss::Absent),
    })
}

pub fn call_static(m: &mut Machine, name: &str, a: &Args) -> Answer {
    Ok(match name {
        "System.getenv" if a.len() == 0 => m.singleton("Environment"),
        "System.getenv" => variable(m, &a.get(0), Value::Null)?,
        "System.getProperty" => property(m, a)?,
        "System.setProperty" => {
            let properties = system_properties(m);
            m.send(&properties, "put", &a.values)?
        }
        "Boolean.getBoolean" => {
            property(m, a).and_then(|value| Ok(m.send(&value, "toBoolean", &[])?))?
        }
        "System.exit" | "exitProcess" => {
            return Err(Signal::Exit(matches!(a.get(0), Value::Int(0))).into());
        }
        "Objects.isNull" => operators::same(m, &a.get(0), &Value::Null),
        "Objects.nonNull" => m.negate(operators::same(m, &a.get(0), &Value::Null))?,
        "Objects.equals" => operators::equal(m, &a.get(0), &a.get(1))?,
        "Objects.requireNonNullElse" => {
            let value = optionals::of(m, a.get(0));
            m.send(&value, "orElse", &[a.get(1)])?
        }
        "CompletableFuture.completedFuture" => m.library_object("Holder", &[("value", a.get(0))]),
        "Caffeine.newBuilder" => m.library_object("Cache", &[]),
        _ if name.ends_with(".now")
            || [
                "System.currentTimeMillis",
                "System.nanoTime",
                "UUID.randomUUID",
                "ZoneId.systemDefault",
                "Files.exists",
                "Paths.get",
                "Path.of",
            ]
            .contains(&name) =>
        {
            let cause = m.cause(cause::MACHINE_STATE, format!("comes from `{name}`"));
            let library =
                if name.contains("Path") { "java.nio.file.Path" } else { "java.lang.Object" };
            let made = Unknown {
                hint: Hint::Member(library.into()),
                ..Unknown::new(cause, Sort::Defined)
            };
            let made = Value::from(made);
            m.derive_from(&made, a.all());
            made
        }
        _ => return Err(Miss::Absent),
    })
}

/// Runs a picocli command with no options given. A default that an annotation gives is not
/// converted, but unknown.
fn execute(m: &mut Machine, command: &Value) -> Answer {
    let class = m.class_of(command).ok_or(Miss::Unknown)?;
    for field in &class.fields {
        let is_set = |annotation: &crate::syntax::Annotation| {
            annotation.arguments.iter().any(|argument| {
                matches!(argument.name.as_deref(), Some("defaultValue" | "required"))
            })
        };
        if ["Parameters", "Mixin", "Spec"].iter().any(|name| field.modifiers.is_marked(name))
            || field.modifiers.annotations.iter().any(is_set)
        {
            m.set(
                command,
                &field.key,
                m.unknown(cause::CONFIGURATION, "depends on a command-line option"),
            );
        }
    }
    m.apply(command, &[])?;
    Ok(Value::Int(0))
}

pub fn call(m: &mut Machine, this: &Value, name: &str, a: &Args) -> Answer {
    let value = m.get(this, "value");
    let error = m.get(this, "error");
    let store = |m: &mut Machine, value: Value| {
        m.set(this, "value", value.clone());
        value
    };
    Ok(match (m.tag(this), name) {
        ("Environment", "get" | "getOrDefault") => variable(m, &a.get(0), a.get(1))?,
        ("Environment", "toMap") => this.clone(),
        ("Environment", "containsKey") => {
            let value = variable(m, &a.get(0), Value::Null)?;
            m.negate(operators::same(m, &value, &Value::Null))?
        }
        ("Throwable", "getMessage" | "getLocalizedMessage")
            if !m.get(this, REWORDED).is_nullish() =>
        {
            m.unknown_text(cause::UNMODELLED_FEATURE, "the text of this error is not modelled")
        }
        ("Throwable", "getMessage" | "getLocalizedMessage") => m.get(this, "message"),
        ("Holder", "get" | "getValue" | "getType" | "await" | "join") => value,
        ("Holder", "getGroupValues") => m.get(this, "groupValues"),
        ("Holder", "set") => store(m, a.get(0)),
        ("Holder", "getAndSet") => Some(store(m, a.get(0))).map_or(Value::Null, |_| value),
        ("Holder", "compareAndSet") => m.choose(
            &operators::same(m, &value, &a.get(0)),
            &mut |m| Ok(Some(store(m, a.get(1))).is_some().into()),
            &mut |_| Ok(false.into()),
        )?,
        ("Holder", "incrementAndGet" | "getAndIncrement") => {
            let next = numbers::arithmetic(m, "+", [&value, &Value::Int(1)], [Width::Unstated; 2])
                .map(|next| store(m, next))?;
            if name == "incrementAndGet" { next } else { value }
        }

        ("Lazy", "getValue") => match m.get(this, "function") {
            Value::Null => value,
            function => m.set_up_if(m.open_guard(), |m| {
                let value = m.apply(&function, &[])?;
                m.set(this, "function", Value::Null);
                Ok(store(m, value))
            })?,
        },
        ("Result", "getOrNull") => value,
        ("Result", "exceptionOrNull") => error,
        ("Result", "map" | "mapCatching") if !error.is_nullish() => this.clone(),
        ("Result", "mapCatching") => {
            kotlin::catching(m, &mut |m| m.apply(&a.get(0), std::slice::from_ref(&value)))?
        }
        ("Result", "map") => m
            .apply(&a.get(0), &[value])
            .map(|value| m.library_object("Result", &[("value", value)]))?,
        ("Result", "isSuccess" | "isFailure") => {
            (error.is_nullish() == (name == "isSuccess")).into()
        }
        ("Result", "getOrThrow" | "getOrElse" | "getOrDefault") if error.is_nullish() => value,
        ("Result", "getOrThrow") => return Err(m.throw(error).into()),
        ("Result", "getOrDefault") => a.get(0),
        ("Result", "getOrElse") => m.apply(&a.get(0), &[error])?,
        ("Result", "onSuccess" | "onFailure") => {
            if error.is_nullish() == (name == "onSuccess") {
                m.apply(&a.get(0), &[if error.is_nullish() { value } else { error }])?;
            }
            this.clone()
        }
        ("Cache", "build") => m.library_object("Cache", &[("loader", a.last())]),
        ("Cache", "get") => {
            m.apply(&a.find("", 1).unwrap_or(m.get(this, "loader")), &[a.get(0)])?
        }
        ("Cache", "maximumSize" | "expireAfterAccess" | "expireAfterWrite") => this.clone(),
        ("CommandLine", "execute") => execute(m, &m.get(this, "command"))?,
        ("CommandLine", _) if name.starts_with("set") => this.clone(),
        _ => return Err(Miss::Absent),
    })
}
