//! Calls into code that cannot be read, and the causes that they leave.

use super::calls::is_callable;
use crate::builtins;
use crate::prelude::*;
use mcp_passport_analyzer_engine::Arguments;

/// Keeps a function that something else may call later.
pub fn defer(m: &mut Machine, function: &Value) -> Value {
    m.seen.deferred.push(function.clone());
    m.unknown(cause::RUN_TIME_INPUT, "comes from another thread")
}

pub fn missing_library(m: &Machine, path: &str) -> Rc<Cause> {
    let program = &m.runtime.program;
    let modules = &program.build.missing_modules;
    let root = |name: &str| name.split('.').take(2).collect::<String>();
    let is_own = !path.contains('.')
        || path.starts_with(char::is_uppercase)
        || program.files.first().is_some_and(|file| root(&file.package) == root(path));
    let is_named = |module: &&String| {
        module.rsplit([':', '-', '.']).next().is_some_and(|word| path.contains(word))
    };
    let dependency = modules
        .iter()
        .find(is_named)
        .or(modules.first())
        .filter(|_| is_own)
        .map(|name| name.as_str().into());
    Rc::new(Cause {
        dependency,
        ..(*m.cause(cause::UNMODELLED_LIBRARY, format!("comes from `{path}`, which has no model")))
            .clone()
    })
}

pub fn unmodelled_call(m: &mut Machine, path: &str, args: &Args) -> Value {
    let callee = Unknown {
        hint: Hint::Member(path.into()),
        ..Unknown::new(missing_library(m, path), Sort::Any)
    };
    unknown_call(m, &callee, crate::syntax::last_segment(path), args)
}

/// A call into code that is not known, which may keep the functions and servers that it is given.
pub fn unknown_call(m: &mut Machine, callee: &Unknown, name: &str, args: &Args) -> Value {
    if !["trace", "debug", "info", "warn", "error", "println", "print", "addShutdownHook"]
        .contains(&name)
    {
        m.note_unmodelled_call(callee, &Arguments::new(Value::Null, args.all().cloned()));
        let is_server = |value: &Value| {
            m.tag(value) == "ServerBuilder"
                || (m.tag(value) == "Server" && !matches!(callee.hint, Hint::Member(_)))
        };
        if args.all().any(is_server) {
            m.seen.escapes.push(callee.cause.clone());
        }
        // Another module of the same project may well fill what it is given.
        if callee.cause.dependency.is_some() {
            args.all().for_each(|value| builtins::forget(m, value, &callee.cause));
        }
        let functions: Vec<Value> =
            args.all().filter(|value| is_callable(m, value)).cloned().collect();
        m.seen.deferred.extend(functions);
    }
    let hint =
        if matches!(callee.hint, Hint::Member(_)) { callee.hint.clone() } else { Hint::None };
    Unknown { hint, ..Unknown::new(callee.cause.clone(), Sort::Any) }.into()
}

/// A module of the same project, whose classes a framework would scan too.
pub fn missing_module(m: &Machine, module: &str) -> Rc<Cause> {
    let cause = m.cause(cause::UNMODELLED_LIBRARY, format!("the module {module} may add to it"));
    Rc::new(Cause { dependency: Some(module.into()), ..(*cause).clone() })
}

pub fn damaged(m: &Machine, place: Place) -> Rc<Cause> {
    Rc::new(Cause { place, ..(*m.cause(cause::SYNTAX, "a declaration cannot be read")).clone() })
}
