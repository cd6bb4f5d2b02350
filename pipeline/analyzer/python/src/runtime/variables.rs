//! Global and class variables. Their namespace is a module or a dictionary.

use std::cell::Cell;

use super::objects::{self, BUILTINS, DICT, Special, certain};
use super::{errors, subscripts};
use crate::M;
use crate::builtins::dicts;
use crate::engine::{Flow, Key, Kind, Str, Type, Unknown, Value};

#[inline]
pub fn find(m: &M, namespace: &Value, key: &Str) -> Option<Value> {
    let object = &m.heap[namespace.as_object()?];
    let entry = match &object.kind {
        Kind::Map(map) => map.get(&Key::Str(key.clone())).map(|(_, value)| value),
        Kind::Special(Special::Namespace(owner)) => {
            m.heap[*owner].properties.get(key).map(|field| &field.value)
        }
        _ => object.properties.get(key).map(|field| &field.value),
    };
    entry.cloned().map(certain)
}

#[inline]
pub fn load_global(m: &mut M, namespace: &Value, key: &Str, guess: &Cell<usize>) -> Flow {
    if let Some(module) = namespace.as_object().map(|id| &m.heap[id])
        && matches!(module.kind, Kind::Special(Special::Module(_)))
        && let Some(field) = module
            .properties
            .get_near(key, guess)
            .or_else(|| m.heap[BUILTINS].properties.get_near(key, guess))
    {
        let value = field.value.clone();
        return Ok(super::unknowns::there(m, value));
    }
    match find(m, namespace, key).or_else(|| find(m, &BUILTINS.into(), key)) {
        Some(value) => Ok(value),
        None => missing_global(m, namespace, key),
    }
}

#[cold]
fn missing_global(m: &mut M, namespace: &Value, key: &Str) -> Flow {
    match namespace.as_object().and_then(|id| dicts::doubt(m, id)) {
        Some(cause) => Ok(Unknown::new(cause, Type::Any).into()),
        None => Err(errors::fail(m, "NameError", format!("name '{key}' is not defined"))),
    }
}

/// Storing undefined deletes the name.
pub fn store(m: &mut M, namespace: &Value, key: &Str, value: Value) -> Flow<()> {
    let Some(id) = namespace.as_object() else { return Ok(()) };
    match (objects::special(m, namespace), value) {
        (Some(Special::Module(_)), Value::Undefined) => {
            m.heap.edit(id).properties.remove(key);
        }
        (Some(Special::Module(_)), value) => m.heap.edit(id).properties.set(key, value),
        (_, Value::Undefined) => {
            dicts::remove(m, id, &key.clone().into())?;
        }
        (_, value) => {
            subscripts::set(m, namespace.clone(), key.clone().into(), value)?;
        }
    }
    Ok(())
}

/// Notes an annotation in the dictionary that a class body keeps under `table`.
pub fn annotate(m: &mut M, namespace: &Value, table: &Str, key: &Str, annotation: Value) -> Flow {
    let annotations = match find(m, namespace, table) {
        Some(annotations) => annotations,
        None => {
            let annotations = Value::from(objects::new_dict(m, 4));
            store(m, namespace, table, annotations.clone())?;
            annotations
        }
    };
    subscripts::set(m, annotations, key.clone().into(), annotation)
}

pub fn as_dictionary(m: &mut M, namespace: Value) -> Flow {
    Ok(match namespace.as_object() {
        Some(id) if objects::as_map(m, &namespace).is_none() => {
            objects::new_special(m, DICT, Special::Namespace(id))
        }
        _ => namespace,
    })
}

/// Reads a local variable, which may have no value yet.
pub fn bound(m: &mut M, value: Value) -> Flow {
    match value {
        Value::Undefined => Err(errors::fail(m, "UnboundLocalError", "a variable has no value")),
        value => Ok(value),
    }
}
