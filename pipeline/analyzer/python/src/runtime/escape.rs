//! What code without a model can do with Python's objects.

use std::rc::Rc;
use std::sync::LazyLock;

use super::objects::*;
use super::{attributes, calls, cursors, functions, imports, tasks, unknowns};
use crate::M;
use crate::engine::{
    Arguments, Cause, Exposure, Flow, Kind, Models, ObjectId, Summaries, Type, Value,
};
use crate::libraries::ModelFiles;

pub static SUMMARIES: LazyLock<Summaries> =
    LazyLock::new(|| Summaries::parse(&ModelFiles::source("summaries.toml").unwrap_or_default()));

/// Modelled classes whose instances are the package's data.
const RECORDS: [&str; 3] = ["mcp.types.", "types.SimpleNamespace", "argparse.Namespace"];

pub fn exposure(m: &M, id: ObjectId) -> Exposure {
    let object = &m.heap[id];
    let class = class_of(m, &id.into());
    match &object.kind {
        Kind::Special(special) => match special {
            Special::Function(_)
            | Special::Method(_)
            | Special::Coroutine(..)
            | Special::Generator(..) => Exposure::Callable,
            Special::Class(info) if info.model.is_none() && is_own(m, id) => Exposure::Mutable,
            Special::Module(Origin::Package) => Exposure::Mutable,
            Special::Namespace(_) | Special::View(..) | Special::Super(..) => Exposure::Immutable,
            _ => Exposure::Closed,
        },
        Kind::List(_) if is_instance(m, &id.into(), TUPLE) || class == RANGE => Exposure::Immutable,
        Kind::Map(_) if is_instance(m, &id.into(), FROZENSET) => Exposure::Immutable,
        Kind::List(_) | Kind::Map(_) => Exposure::Mutable,
        Kind::Plain if matches!(class, ITERATOR | STATIC_METHOD | CLASS_METHOD | PROPERTY) => {
            Exposure::Immutable
        }
        Kind::Plain if object.properties.named("_value_").is_some() => Exposure::Closed,
        Kind::Plain if is_own(m, class) || is_record(m, class) => Exposure::Mutable,
        Kind::Plain if class > EXCEPTION && has_member(m, class, "_is_function") => {
            Exposure::Callable
        }
        _ => Exposure::Closed,
    }
}

fn has_member(m: &M, class: ObjectId, name: &str) -> bool {
    attributes::lookup_named(m, class, name).is_some()
}

fn is_own(m: &M, class: ObjectId) -> bool {
    !imports::defines_in_model(m, class)
}

fn is_record(m: &M, class: ObjectId) -> bool {
    let model = class_info(m, class).and_then(|info| info.model.as_ref());
    model.is_some_and(|model| RECORDS.iter().any(|start| model.starts_with(start)))
}

pub fn references(special: &Special, found: &mut Vec<Value>) {
    match special {
        Special::Function(closure) => {
            found.extend(closure.defaults.iter().cloned().chain(closure.frame.values()));
        }
        Special::Coroutine(_, frame) | Special::Generator(_, frame) => found.extend(frame.values()),
        Special::Method(parts) => found.extend([parts.0.clone(), parts.1.clone()]),
        Special::Super(_, receiver) => found.push(receiver.clone()),
        Special::Namespace(id) | Special::Keywords(id) | Special::View(id, _) => {
            found.push((*id).into());
        }
        _ => {}
    }
}

/// A class can be called, and an instance has the methods that the package gave it.
pub fn methods(m: &mut M, id: ObjectId) -> Flow<Vec<Value>> {
    if class_info(m, id).is_some() {
        return Ok(vec![id.into()]);
    }
    let class = class_of(m, &id.into());
    let own = ancestors(m, class).iter().filter(|class| is_own(m, **class));
    let functions: Vec<Value> = (own.flat_map(|class| m.heap[*class].properties.iter()))
        .filter(|member| !member.key.starts_with("__") || member.key.as_str() == "__call__")
        .map(|member| member.value.inner().clone())
        .filter(|member| class_of(m, member) == FUNCTION)
        .collect();
    functions.into_iter().map(|it| attributes::bind(m, it, &id.into(), class)).collect()
}

/// Reading an entry that may be absent gives its value, so a forgotten one must hold an unknown.
pub fn forget(m: &mut M, id: ObjectId, cause: &Rc<Cause>) {
    let is_class = class_info(m, id).is_some();
    let fields = m.heap[id].properties.iter().filter(|field| field.flags.is_plain());
    let is_method = |value: &Value| (FUNCTION..=CLASS_METHOD).contains(&class_of(m, value));
    let fields: Vec<_> = fields
        .filter(|field| !(field.key.starts_with("__") || is_class && is_method(&field.value)))
        .filter(|field| !is_anything(&field.value))
        .map(|field| (field.key.clone(), field.value.clone()))
        .collect();
    for (key, value) in fields {
        let value = weakened(m, value, cause);
        m.heap.edit(id).properties.set(&key, value);
    }
    if matches!(m.heap[id].kind, Kind::Plain | Kind::Special(_)) {
        if m.heap[id].open.is_none() {
            m.heap.edit(id).open = Some(cause.clone());
        }
        return;
    }
    let entries = m.heap[id].map().into_iter().flat_map(|map| map.values()).enumerate();
    let known = entries.filter(|(_, (_, value))| !is_anything(value));
    for (at, value) in known.map(|(at, (_, value))| (at, value.clone())).collect::<Vec<_>>() {
        let value = weakened(m, value, cause);
        if let Some(map) = m.heap.edit(id).map_mut() {
            map[at].1 = value;
        }
    }
    m.forget(id, cause);
}

fn is_anything(value: &Value) -> bool {
    let unknown = value.inner().as_unknown();
    unknown.is_some_and(|it| it.ty == Type::Any && it.truthy.is_none())
        && (value.inner().has_alternatives() || value.objects().next().is_none())
}

fn weakened(m: &mut M, value: Value, cause: &Rc<Cause>) -> Value {
    m.any_of([value, unknowns::of(cause, Type::Any)], cause)
}

pub fn call_back(m: &mut M, function: &Value, argument: &Value) -> Flow {
    let mut result = function.clone();
    if !matches!(class_of(m, function), COROUTINE | GENERATOR) {
        // Each parameter that is left over gets an unknown.
        let open = argument.doubt().cloned();
        let positional = open.iter().map(Value::any_entries);
        let arguments =
            Arguments { open: open.clone(), ..Arguments::new(Value::Undefined, positional) };
        result = calls::call(m, result, arguments)?;
    }
    if class_of(m, &result) == GENERATOR {
        m.items(&result)?;
    }
    tasks::await_value(m, result)
}

/// Calls a function as a launcher would that is given no arguments.
pub fn launch(m: &mut M, function: &Value, argument: &Value) -> Flow {
    if !functions::needs_no_arguments(m, function) {
        return call_back(m, function, argument);
    }
    calls::apply(m, function.clone(), []).and_then(|result| tasks::await_value(m, result))
}

/// Even code that changes nothing uses up the iterators that it reads.
pub fn use_up_iterators(m: &mut M, arguments: &Arguments, cause: &Rc<Cause>) {
    let named = arguments.named.iter().map(|(_, value)| value);
    for id in arguments.positional.iter().chain(named).flat_map(Value::objects) {
        if m.heap[id].parent == Some(ITERATOR) {
            cursors::lose_position(m, id, unknowns::of(cause, Type::Number));
        }
    }
}

/// Tasks share modules, which are loaded once, and objects whose models keep them in order.
pub fn is_synchronized(m: &M, id: ObjectId) -> bool {
    let class = class_of(m, &id.into());
    id == MODULES
        || class == GENERATOR
        || matches!(special(m, &id.into()), Some(Special::Module(Origin::Model)))
        || class > EXCEPTION && has_member(m, class, "_is_synchronized")
}
