//! Functions written in Python: their calls, attributes and decorators.

use std::rc::Rc;

use super::objects::{self, *};
use super::{Python, calls, errors, unknowns, variables};
use crate::M;
use crate::engine::{
    Arguments, Flags, Flow, Frame, Function, Hint, Kind, ObjectId, Signal, Str, Type, Unknown,
    Value,
};
use crate::lower::NAMESPACE;

/// Attributes that are not part of a function's `__dict__`.
pub const INTRINSIC: [&str; 6] =
    ["__name__", "__qualname__", "__doc__", "__module__", "__annotations__", "__defaults__"];

/// Libraries whose decorators keep a function's name, docstring and signature.
const TRANSPARENT_LIBRARIES: &[&str] = &[
    "aiocache",
    "aiolimiter",
    "async_lru",
    "asyncache",
    "backoff",
    "beartype",
    "cachetools",
    "circuitbreaker",
    "ddtrace",
    "diskcache",
    "fastapi",
    "flask",
    "joblib",
    "langfuse",
    "logfire",
    "loguru",
    "numba",
    "opentelemetry",
    "prometheus_client",
    "ratelimit",
    "retry",
    "retrying",
    "sentry_sdk",
    "stamina",
    "starlette",
    "tenacity",
    "typeguard",
    "weave",
];

pub struct Closure {
    pub function: Rc<Function<Python>>,
    pub frame: Rc<Frame>,
    /// By parameter; undefined or missing where there is none.
    pub defaults: Vec<Value>,
}

pub fn new_function(
    m: &mut M,
    function: Rc<Function<Python>>,
    frame: Rc<Frame>,
    defaults: Vec<Value>,
) -> Value {
    new_special(m, FUNCTION, Special::Function(Rc::new(Closure { function, frame, defaults })))
}

pub fn closure(m: &M, value: &Value) -> Option<Rc<Closure>> {
    if let Some(Special::Function(closure)) = special(m, value) {
        Some(closure.clone())
    } else {
        None
    }
}

pub fn call(m: &mut M, closure: &Rc<Closure>, arguments: Arguments) -> Flow {
    let slots = closure.function.code().slots;
    let values = bind(m, closure, arguments, slots as usize)?;
    let frame = m.heap.frame(Some(closure.frame.clone()), values, slots);
    let definition = &closure.function.signature;
    let class = match (definition.shape().is_generator, definition.is_async) {
        (false, false) => return m.invoke(&closure.function, &frame),
        (false, true) => COROUTINE,
        (true, _) => GENERATOR,
    };
    Ok(new_special(m, class, Special::Pending(closure.clone(), frame)))
}

/// The parameters' values, in the order of their slots.
fn bind(m: &mut M, closure: &Closure, arguments: Arguments, capacity: usize) -> Flow<Vec<Value>> {
    let shape = closure.function.signature.shape();
    let Arguments { this, positional, named, open } = arguments;
    let mut values = Vec::with_capacity(capacity);
    if !matches!(this, Value::Undefined) {
        values.push(this);
    }
    values.extend(positional);
    // After an argument that may be absent, it is not known which parameter gets what.
    let shifted =
        values.iter().take(shape.positional).position(|value| matches!(value, Value::Maybe(_)));
    let shift = shifted.and_then(|at| values[at].doubt().cloned());
    let rest = match (shifted, &shift) {
        (Some(at), Some(cause)) => {
            values.split_off(at).into_iter().map(|value| value.maybe(cause)).collect()
        }
        _ if values.len() > shape.positional => values.split_off(shape.positional),
        _ => Vec::new(),
    };
    if !shape.has_rest && rest.iter().any(|value| !matches!(value, Value::Maybe(_))) {
        return Err(mismatch(m, closure, "got too many positional arguments"));
    }
    values.resize(shape.named, Value::Undefined);
    let mut keywords = Vec::new();
    for (name, value) in named {
        let at = (shape.positional_only..shape.named).find(|at| shape.names[*at] == name);
        match (at, value) {
            (Some(at), _) if !matches!(values[at], Value::Undefined) => {
                return Err(mismatch(
                    m,
                    closure,
                    &format!("got multiple values for argument '{name}'"),
                ));
            }
            (Some(at), Value::Maybe(maybe)) => {
                values[at] = match closure.defaults.get(at) {
                    None | Some(Value::Undefined) => maybe.value.clone(),
                    Some(default) => m.merge_values(&maybe.value, default, &maybe.guard),
                };
            }
            (Some(at), value) => values[at] = value,
            (None, value) if shape.has_keywords => keywords.push((name, value)),
            (None, Value::Maybe(_)) => {}
            (None, _) => {
                return Err(mismatch(
                    m,
                    closure,
                    &format!("got an unexpected keyword argument '{name}'"),
                ));
            }
        }
    }
    for (at, value) in
        values.iter_mut().enumerate().filter(|(_, value)| matches!(value, Value::Undefined))
    {
        let doubt = shift.as_ref().filter(|_| at < shape.positional).or(open.as_ref());
        *value = match (doubt, closure.defaults.get(at)) {
            (Some(cause), _) => unknowns::of(cause, Type::Any),
            (None, None | Some(Value::Undefined)) => {
                return Err(mismatch(
                    m,
                    closure,
                    &format!("missing required argument '{}'", shape.names[at]),
                ));
            }
            (None, Some(default)) => default.clone(),
        };
    }
    if shape.has_rest {
        values.push(new_sequence(m, TUPLE, rest));
    }
    if shape.has_keywords {
        let keywords = new_record(m, keywords);
        if let (Some(id), true) = (keywords.as_object(), open.is_some()) {
            m.heap.edit(id).open = open;
        }
        values.push(keywords);
    }
    Ok(values)
}

#[cold]
fn mismatch(m: &mut M, closure: &Closure, problem: &str) -> Signal {
    errors::fail(
        m,
        "TypeError",
        format!("{}() {problem}", closure.function.signature.qualified_name()),
    )
}

pub fn attribute(m: &mut M, function: ObjectId, key: &Str) -> Flow<Option<Value>> {
    let Some(closure) = closure(m, &function.into()) else { return Ok(None) };
    let definition = &closure.function.signature;
    let module = || closure.frame.outer(definition.module_depth()).get(NAMESPACE);
    Ok(Some(match key.as_str() {
        "__name__" => definition.name.clone().into(),
        "__qualname__" => definition.qualified_name().into(),
        "__doc__" => definition.docstring().map_or(Value::Null, Value::from),
        "__module__" => variables::find(m, &module(), &m.runtime.project.names.intern("__name__"))
            .unwrap_or(Value::Null),
        "__globals__" => variables::as_dictionary(m, module())?,
        "__annotations__" => {
            let code = definition.annotations();
            let place = m.place;
            let frame = m.heap.frame(Some(closure.frame.clone()), Vec::new(), code.slots);
            let annotations = super::deeper(m, |m| m.eval(&code.body, &frame))?;
            m.heap.edit(function).properties.define(key, annotations.clone(), Flags::HIDDEN);
            m.place = place;
            annotations
        }
        "__defaults__" | "__kwdefaults__" | "__code__" => {
            let helper = super::imports::helper(m, "_language", "function_attribute")?;
            calls::apply(m, helper, [function.into(), key.clone().into()])?
        }
        _ => return Ok(None),
    }))
}

/// Evaluates a function's annotations now.
pub fn fix_annotations(m: &mut M, function: Value) -> Flow {
    let key = m.runtime.project.names.intern("__annotations__");
    super::attributes::get(m, function.clone(), &key).map(|_| function)
}

/// For `inspect`: each parameter's name and kind, then its default if it has one.
pub fn parameters(m: &mut M, arguments: Arguments) -> Flow {
    let function = arguments.get(0);
    let Some(closure) = closure(m, &function) else { return Ok(Value::Null) };
    let shape = closure.function.signature.shape();
    let rest = (shape.named..shape.names.len()).take(usize::from(shape.has_rest));
    let order = (0..shape.positional).chain(rest.clone()).chain(shape.positional..shape.named);
    let mut parameters = Vec::new();
    for at in order.chain(shape.named + rest.len()..shape.names.len()) {
        let kind = match at {
            _ if at < shape.positional_only => 0,
            _ if at < shape.positional => 1,
            _ if at < shape.named => 3,
            _ if at == shape.named && shape.has_rest => 2,
            _ => 4,
        };
        let default = closure
            .defaults
            .get(at)
            .filter(|default| !matches!(default, Value::Undefined))
            .cloned();
        let parts =
            [shape.names[at].clone().into(), Value::Int(kind)].into_iter().chain(default).collect();
        parameters.push(new_sequence(m, TUPLE, parts));
    }
    parameters.extend(
        function.as_object().and_then(|id| m.heap[id].open.as_ref()).map(Value::any_entries),
    );
    Ok(new_sequence(m, LIST, parameters))
}

/// Applies a decorator. One that is not known is taken to keep what it wraps, but perhaps not its
/// description.
pub fn decorate(m: &mut M, decorator: Value, target: Value) -> Flow {
    let result = calls::apply(m, decorator, [target.clone()])?;
    let (Value::Unknown(unknown), Some(id)) = (&result, target.as_object()) else {
        return Ok(result);
    };
    let library =
        if let Hint::Member(path) = &unknown.hint { path.split(['.', '(']).next() } else { None };
    if library.is_some_and(|library| TRANSPARENT_LIBRARIES.contains(&library)) {
        return Ok(target);
    }
    match objects::special(m, &target).cloned() {
        Some(Special::Class(info)) => {
            let unknown_base = Some(Rc::new(Unknown::new(unknown.cause.clone(), Type::Defined)));
            m.heap.edit(id).kind =
                Kind::Special(Special::Class(Rc::new(Class { unknown_base, ..(*info).clone() })));
        }
        Some(Special::Function(_)) => {
            let key = Str::from("__doc__");
            let docstring = super::attributes::get(m, target.clone(), &key)?;
            let sketch =
                format!("{}{}", docstring.as_str().map_or("", |text| text), crate::engine::HOLE);
            let function = m.heap.edit(id);
            function.open = Some(unknown.cause.clone());
            function.properties.define(
                &key,
                Unknown::sketched(unknown.cause.clone(), &sketch),
                Flags::HIDDEN,
            );
        }
        _ => return Ok(result),
    }
    Ok(target)
}

/// Whether a function looks like the start of a program, and not like a tool or a callback.
pub fn may_be_main(m: &M, function: &Value) -> bool {
    let (function, bound) = match special(m, function) {
        Some(Special::Method(parts)) => (&parts.1, 1),
        _ => (function, 0),
    };
    closure(m, function).is_some_and(|closure| {
        let definition = &closure.function.signature;
        let has_default =
            |at: usize| closure.defaults.get(at).is_some_and(|it| !matches!(it, Value::Undefined));
        (bound..definition.shape().named).all(has_default)
            && definition.name.split('_').any(|word| {
                matches!(word, "main" | "amain" | "run" | "arun" | "serve" | "start" | "cli")
            })
    })
}
