//! Static fields, and when they are initialized.

use std::rc::Rc;

use super::members::{field_type, find_field, method_group};
use super::{Machine, convert, default_of, external, run};
use crate::builtins::collections;
use crate::engine::{Flow, Signal, Str, Value, cause};
use crate::project::types::{Field, Method, STATIC_CONSTRUCTOR, Ty};

/// Each use of a generic type with other arguments has fields of its own.
fn arguments_key(owner: &Ty) -> String {
    owner.arguments.iter().map(Ty::key).collect()
}

fn static_key(owner: &Ty, name: &str) -> Str {
    format!("{}{}.{name}", owner.id().unwrap_or_default(), arguments_key(owner)).into()
}

pub fn get_static(m: &mut Machine, ty: &Ty, name: &Str) -> Flow {
    let Some((field, owner)) = find_field(m, ty, name) else {
        let group =
            method_group(m, ty, name, &Value::Null).or_else(|| collections::empty(m, ty, name));
        return Ok(group.unwrap_or_else(|| external(m, &format!("{}.{name}", ty.name))));
    };
    if field.getter.is_some() {
        return run(m, field.getter.as_ref(), Value::Null, &owner, []);
    }
    if !field.modifiers.is_constant {
        run_static_constructor(m, &owner)?;
    }
    let key = static_key(&owner, name);
    match m.heap[m.runtime.statics].properties.get(&key).map(|field| field.value.clone()) {
        Some(Value::Maybe(maybe)) => {
            let initial = initial_value(m, &field, &owner, &key)?;
            Ok(m.merge_values(&maybe.value, &initial, &maybe.guard))
        }
        Some(value) => Ok(value),
        None => initial_value(m, &field, &owner, &key),
    }
}

/// It is worked out once, whichever branch asks first.
fn initial_value(m: &mut Machine, field: &Field, owner: &Ty, key: &Str) -> Flow {
    if let Some(value) = m.runtime.initial_statics.get(key) {
        return Ok(value.clone());
    }
    let result = m.on_all_paths(|m| {
        // A field that is read while it is being initialized has its default.
        let default = default_of(m, &field.ty);
        m.runtime.initial_statics.insert(key.clone(), default);
        let value = run(m, field.initial.as_ref(), Value::Null, owner, [])?;
        convert(m, value, &field_type(m, field, owner))
    });
    match &result {
        Ok(value) => m.runtime.initial_statics.insert(key.clone(), value.clone()),
        Err(_) => m.runtime.initial_statics.remove(key),
    };
    result
}

/// A static constructor in the source also runs before the type's first call or instance.
pub fn run_written_constructor(m: &mut Machine, ty: &Ty) -> Flow<()> {
    let Some(id) = ty.id().filter(|_| ty.is_own()) else { return Ok(()) };
    if m.runtime.program().members(id).has_written_static_constructor {
        run_static_constructor(m, ty)
    } else {
        Ok(())
    }
}

/// One field's initializer may fill another, so all run in order. What goes wrong in one shows when
/// it is read.
fn run_initializers(m: &mut Machine, owner: &Ty, fields: &[&Field]) -> Flow<()> {
    let place = m.place;
    // A field that is read before its turn has its default.
    for field in fields {
        let default = default_of(m, &field.ty);
        m.runtime.initial_statics.insert(static_key(owner, &field.name), default);
    }
    for field in fields {
        let key = static_key(owner, &field.name);
        m.runtime.initial_statics.remove(&key);
        if let Err(halt @ Signal::Halt(_)) = initial_value(m, field, owner, &key) {
            return Err(halt);
        }
    }
    m.place = place;
    Ok(())
}

fn run_static_constructor(m: &mut Machine, owner: &Ty) -> Flow<()> {
    let Some(id) =
        owner.id().filter(|id| m.runtime.initialized.insert((*id, arguments_key(owner))))
    else {
        return Ok(());
    };
    let members = m.runtime.program().members(id);
    let constructor = members.methods.iter().find(|method| *method.name == *STATIC_CONSTRUCTOR);
    let is_initialized = |field: &&Field| {
        field.modifiers.is_static && !field.modifiers.is_constant && field.initial.is_some()
    };
    let fields: Vec<&Field> =
        members.fields.iter().map(|field| &**field).filter(is_initialized).collect();
    if constructor.is_none() && (fields.is_empty() || !owner.is_own()) {
        return Ok(());
    }
    m.set_up_if(m.open_guard(), |m| {
        initialize(m, owner, &fields, constructor).map(|()| Value::Null)
    })
    .map(drop)
}

fn initialize(
    m: &mut Machine,
    owner: &Ty,
    fields: &[&Field],
    constructor: Option<&Rc<Method>>,
) -> Flow<()> {
    run_initializers(m, owner, fields)?;
    let result = run(
        m,
        constructor.and_then(|constructor| constructor.body.as_ref()),
        Value::Null,
        owner,
        [],
    );
    // What it wrote becomes the initial state, which no branch undoes.
    let all =
        owner.id().map(|id| m.runtime.program().members(id).fields.clone()).unwrap_or_default();
    for field in
        all.iter().filter(|field| field.modifiers.is_static && !field.modifiers.is_constant)
    {
        let key = static_key(owner, &field.name);
        let statics = m.runtime.statics;
        let written = m.heap.edit(statics).properties.remove(&key).map(Value::present);
        let failed = matches!(result, Err(Signal::Throw(_)))
            .then(|| m.unknown(cause::ERROR, "a static constructor fails"));
        if let Some(value) = written.or(failed) {
            m.runtime.initial_statics.insert(key, value);
        }
    }
    result.map(drop)
}

pub fn set_static(m: &mut Machine, ty: &Ty, name: &Str, value: Value) -> Flow {
    let Some((field, owner)) = find_field(m, ty, name) else {
        if let Value::Unknown(owner) = external(m, &format!("{}.{name}", ty.name)) {
            super::escape::store(m, &owner, &value)?;
        }
        return Ok(value);
    };
    let value = convert(m, value, &field_type(m, &field, &owner))?;
    if field.setter.is_some() {
        return run(m, field.setter.as_ref(), Value::Null, &owner, [value.clone()]).map(|_| value);
    }
    run_static_constructor(m, &owner)?;
    let statics = m.runtime.statics;
    m.heap.edit(statics).properties.set(&static_key(&owner, name), value.clone());
    Ok(value)
}
