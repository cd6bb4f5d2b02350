//! `Function`.

use super::{class, member, methods, refuse};
use crate::Machine;
use crate::engine::{Arguments, Flow, Kind, Value, cause};
use crate::runtime::{call, convert, cursor, modules, object, operators};

pub fn install(m: &mut Machine) {
    let prototype = m.runtime.prototypes.function;
    m.heap.edit(prototype).kind = Kind::Native(|_, _| Ok(Value::Undefined));
    class(m, "Function", prototype, compile, &[]);
    member(m, prototype, "length", Value::Float(0.0), super::READ_ONLY);
    member(m, prototype, "name", "".into(), super::READ_ONLY);
    methods(
        m,
        prototype,
        &[
            ("call", |m, a| call::call(m, &a.this.clone(), shifted(a))),
            ("apply", |m, a| {
                callable(m, &a.this)?;
                let items =
                    if a.get(1).is_nullish() { Vec::new() } else { list_from(m, &a.get(1))? };
                m.deeper(|m| call::call(m, &a.this, Arguments::new(a.get(0), items)))
            }),
            ("bind", |m, a| {
                callable(m, &a.this)?;
                Ok(call::bind(m, a.this.clone(), shifted(a)))
            }),
            ("toString", |m, a| {
                callable(m, &a.this)?;
                let reason = "a function's source text is not modelled";
                Ok(m.unknown_text(cause::UNMODELLED_FEATURE, reason))
            }),
        ],
    );
    let test = |m: &mut Machine, a: Arguments| operators::inherits_from_class(m, a.get(0), a.this);
    let test = super::named_function(m, "@hasInstance", test);
    super::constants(m, prototype, [("@hasInstance", test.into())]);
}

fn callable(m: &mut Machine, value: &Value) -> Flow<()> {
    if value.doubt().is_some() || call::is_callable(m, value) {
        return Ok(());
    }
    refuse(m, "TypeError", "this is not a function")
}

/// The elements of an array, or of an object that is like one.
pub fn list_from(m: &mut Machine, source: &Value) -> Flow<Vec<Value>> {
    let id = match source {
        Value::Object(id) => *id,
        Value::Unknown(_) => return m.items(source),
        _ => return refuse(m, "TypeError", "a list of arguments is no object"),
    };
    if let Some(items) = m.heap[id].list() {
        return Ok(items.clone());
    }
    match cursor::length_of(m, id)? {
        Ok(length) => {
            m.reserve_items(length)?;
            (0..length)
                .map(|at| object::get_computed(m, id.into(), Value::Float(at as f64)))
                .collect()
        }
        Err(length) => {
            let any =
                m.read_anywhere(id, Some(length.derive(crate::engine::Type::Any)), &length.cause);
            Ok(vec![any.another().maybe(&length.cause)])
        }
    }
}

/// The first argument becomes `this`.
fn shifted(mut arguments: Arguments) -> Arguments {
    arguments.this = match arguments.positional.is_empty() {
        true => Value::Undefined,
        false => arguments.positional.remove(0).present(),
    };
    arguments
}

/// `new Function(…parameters, body)`.
fn compile(m: &mut Machine, a: Arguments) -> Flow {
    let parent = a.this.as_object().and_then(|id| m.heap[id].parent);
    if crate::runtime::class::is_new(&a) && parent != Some(m.runtime.prototypes.function) {
        let reason = "a class that extends `Function` is not modelled";
        return Ok(m.skip(cause::UNMODELLED_FEATURE, reason.to_owned()));
    }
    let mut texts = Vec::new();
    for part in &a.positional {
        match convert::to_text(m, part)? {
            Ok(text) => texts.push(text.to_string()),
            Err(unknown) => {
                m.note_call("eval", &Arguments::new(Value::Undefined, [part.clone()]));
                return Ok(unknown.derive(crate::engine::Type::Defined));
            }
        }
    }
    let body = texts.pop().unwrap_or_default();
    let source =
        format!("module.exports = function anonymous({}\n) {{\n{body}\n}}", texts.join(","));
    // The parser leaves the errors that only strict code has to a later pass, which we do not run.
    if body.contains("use strict") {
        m.may_fail(&m.cause(cause::UNMODELLED_FEATURE, "strict code is made from text"));
    }
    modules::evaluate(m, source)
}
