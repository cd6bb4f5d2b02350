//! A function's `length`, `name` and `prototype`, which are made when first asked for.

use super::{define, get, new_object, slot};
use crate::Machine;
use crate::engine::{Flags, Flow, Kind, ObjectId, Str, Type, Unknown, Value, cause};
use crate::runtime::{Mode, Role, Special, call, convert};

pub const READ_ONLY: Flags = Flags { read_only: true, ..Flags::HIDDEN };

/// Makes the fields, if the key is one of them. Gives whether it did.
#[inline]
pub fn add_lazy_field(m: &mut Machine, id: ObjectId, key: &Str) -> Flow<bool> {
    let keys = &m.runtime.keys;
    if [&keys.name, &keys.length, &keys.prototype].contains(&key) {
        return add_lazy_fields(m, id);
    }
    Ok(false)
}

pub fn add_lazy_fields(m: &mut Machine, id: ObjectId) -> Flow<bool> {
    let is_function = matches!(
        m.heap[id].kind,
        Kind::Closure(..) | Kind::Native(_) | Kind::Special(Special::Bound(_))
    );
    if !is_function || slot(m, id, &m.runtime.keys.has_fields).is_some() {
        return Ok(false);
    }
    let keys = m.runtime.keys.clone();
    let unknown = |m: &Machine, ty| {
        let reason = "the name and length of a built-in function are not modelled";
        Value::from(Unknown::new(m.cause(cause::UNMODELLED_FEATURE, reason), ty))
    };
    let mut prototype = None;
    let (length, name) = match &m.heap[id].kind {
        Kind::Closure(function, _) => {
            let function = function.clone();
            let signature = &function.signature;
            prototype = new_prototype(m, id, signature);
            let length = match signature.mode {
                Mode::BuiltIn => unknown(m, Type::Number),
                _ => Value::Float(signature.length.into()),
            };
            (length, signature.name.clone().into())
        }
        Kind::Special(Special::Bound(bound)) => {
            let bound = bound.clone();
            let name = m.deeper(|m| get(m, &bound.0, &keys.name))?;
            let length = match m.deeper(|m| get(m, &bound.0, &keys.length))? {
                Value::Float(length) => {
                    Value::Float((length.trunc() - bound.1.positional.len() as f64).max(0.0))
                }
                _ => unknown(m, Type::Number),
            };
            let is_text = matches!(name, Value::Str(_) | Value::Unknown(_));
            let name = if is_text { name } else { "".into() };
            (length, convert::concatenate(m, &["bound ".into(), name])?)
        }
        _ => (unknown(m, Type::Number), unknown(m, Type::Text)),
    };
    let mut fields =
        vec![(keys.length.clone(), length, READ_ONLY), (keys.name.clone(), name, READ_ONLY)];
    fields.extend(prototype.map(|(value, flags)| (keys.prototype.clone(), value, flags)));
    fields.push((keys.has_fields.clone(), true.into(), Flags::HIDDEN));
    m.heap.edit_on_all_paths(id, |function| {
        for (key, value, flags) in &fields {
            if function.properties.get(key).is_none() {
                function.properties.define(key, value.clone(), *flags);
            }
        }
    });
    Ok(true)
}

fn new_prototype(
    m: &mut Machine,
    function: ObjectId,
    signature: &crate::runtime::Signature,
) -> Option<(Value, Flags)> {
    let prototypes = m.runtime.prototypes;
    let flags = Flags { fixed: true, ..Flags::HIDDEN };
    if signature.is_generator {
        let parent =
            if signature.is_async { prototypes.async_generator } else { prototypes.generator };
        return Some((m.allocate(Some(parent), Kind::Plain).into(), flags));
    }
    call::is_constructor(m, &function.into()).then(|| {
        let prototype = new_object(m);
        define(m, prototype, &m.runtime.keys.constructor.clone(), function.into(), Flags::HIDDEN);
        (prototype.into(), Flags { read_only: signature.role != Role::Plain, ..flags })
    })
}

/// Names an anonymous function after the computed key that it is stored under.
pub fn name_after(m: &mut Machine, function: &Value, prefix: &str, key: &Value) -> Flow<()> {
    let Value::Object(id) = *function else { return Ok(()) };
    add_lazy_fields(m, id)?;
    let key = match key {
        Value::Symbol(key) => {
            convert::symbol_description(key).map_or("".into(), |it| format!("[{it}]").into())
        }
        key => key.clone(),
    };
    let name_key = m.runtime.keys.name.clone();
    if slot(m, id, &name_key).is_some_and(|name| name.is(&"".into())) {
        let name = convert::concatenate(m, &[prefix.into(), key])?;
        define(m, id, &name_key, name, READ_ONLY);
    }
    Ok(())
}
