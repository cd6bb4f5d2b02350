//! Functions written in Python: their calls, attributes and decorators.

use std::rc::Rc;

use super::objects::{self, *};
use super::{Python, calls, errors, generators, unknowns, variables};
use crate::M;
use crate::engine::{
    Arguments, Flags, Flow, Frame, Function, Kind, ObjectId, Signal, Str, Type, Unknown, Value,
};
use crate::lower::NAMESPACE;

/// Attributes that are not part of a function's `__dict__`.
pub const INTRINSIC: [&str; 6] =
    ["__name__", "__qualname__", "__doc__", "__module__", "__annotations__", "__defaults__"];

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
    let values = match bind(m, closure, arguments, slots as usize) {
        // The real function may take more than its model.
        Err(Signal::Throw(error))
            if closure.function.signature.is_model() && !m.runtime.is_in_model =>
        {
            errors::blame_model(m, &error);
            return errors::as_fault(m, &error).ok_or(Signal::Throw(error));
        }
        values => values?,
    };
    let frame = m.heap.frame(Some(closure.frame.clone()), values, slots);
    let definition = &closure.function.signature;
    Ok(match (definition.shape().is_generator, definition.is_async) {
        (false, false) => return enter(m, closure, &frame),
        (false, true) => new_special(m, COROUTINE, Special::Coroutine(closure.clone(), frame)),
        (true, _) => generators::new(m, generators::Body::Function(closure.clone()), frame),
    })
}

/// Runs a function's body. An error that a model did not mean to raise goes no further.
#[inline]
pub fn enter(m: &mut M, closure: &Closure, frame: &Rc<Frame>) -> Flow {
    let definition = &closure.function.signature;
    let leaves_models = definition.is_model() && !m.runtime.is_in_model;
    let result = super::as_model(m, definition.is_model(), |m| m.invoke(&closure.function, frame));
    match &result {
        Err(Signal::Throw(Value::Object(error)))
            if leaves_models && definition.name.starts_with("__get") =>
        {
            errors::clear_model(m, *error);
            result
        }
        Err(Signal::Throw(error)) if leaves_models => errors::as_fault(m, error).map_or(result, Ok),
        _ => result,
    }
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
    let shifted_values = if shift.is_some() { rest.clone() } else { Vec::new() };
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
            (None, _)
                if keywords.iter().any(|(earlier, value)| {
                    *earlier == name && !matches!(value, Value::Maybe(_))
                }) && !m.runtime.is_in_model =>
            {
                return Err(mismatch(m, closure, &format!("got '{name}' twice")));
            }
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
            (Some(cause), default) => {
                let default = default.filter(|it| it.objects().next().is_some());
                let options = shifted_values.iter().chain(default).cloned();
                m.any_of(options.chain([unknowns::of(cause, Type::Any)]), cause)
            }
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
            let annotations =
                super::deeper(m, |m| super::as_model(m, true, |m| m.eval(&code.body, &frame)))?;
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

/// Sets a function's `__defaults__`, `__kwdefaults__` or `__code__`.
pub fn replace_part(m: &mut M, id: ObjectId, key: &Str, value: Value) -> Flow {
    let (Some(old), false) =
        (closure(m, &id.into()), !key.ends_with("defaults__") || value.doubt().is_some())
    else {
        return Ok(super::unfollowed(m, "replacing a function's code"));
    };
    let shape = old.function.signature.shape();
    let mut defaults = old.defaults.clone();
    defaults.resize(shape.named, Value::Undefined);
    if key.as_str() == "__defaults__" {
        let mut given = sequence(m, &value).cloned().unwrap_or_default();
        defaults[..shape.positional]
            .iter_mut()
            .rev()
            .for_each(|it| *it = given.pop().unwrap_or_default().present());
    } else {
        for (default, name) in defaults.iter_mut().zip(&shape.names).skip(shape.positional) {
            *default = variables::find(m, &value, name).unwrap_or_default();
        }
    }
    if !m.is_certain() {
        super::unfollowed(m, "replacing a function's defaults on some paths");
    }
    let new = Closure { function: old.function.clone(), frame: old.frame.clone(), defaults };
    m.heap.edit(id).kind = Kind::Special(Special::Function(Rc::new(new)));
    Ok(Value::Null)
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
    // One with an unknown name stands for all that a decorator may have added. It comes first, so
    // that storing it under that name puts no other in doubt.
    if let Some(cause) = function.as_object().and_then(|id| m.heap[id].open.clone()) {
        let added = vec![unknowns::of(&cause, Type::Text), Value::Int(3)];
        parameters.insert(0, new_sequence(m, TUPLE, added));
    }
    Ok(new_sequence(m, LIST, parameters))
}

/// Applies a decorator. One without a model gives anything, though most keep a function's name.
pub fn decorate(m: &mut M, decorator: Value, target: Value) -> Flow {
    split!(m, target => decorate(m, decorator.clone(), target));
    let is_unmodelled = decorator.doubt().is_some() && decorator.objects().next().is_none();
    let result = calls::apply(m, decorator, [target.clone()])?;
    let (Value::Unknown(unknown), Some(id), true) = (&result, target.as_object(), is_unmodelled)
    else {
        return Ok(result);
    };
    match objects::special(m, &target).cloned() {
        Some(Special::Class(info)) => {
            let unknown_base =
                Some(Rc::new(Unknown { ty: Type::Defined, ..Unknown::clone(unknown) }));
            m.heap.edit(id).kind =
                Kind::Special(Special::Class(Rc::new(Class { unknown_base, ..(*info).clone() })));
            return Ok(target);
        }
        Some(Special::Function(_)) => {
            m.heap.edit(id).open = Some(unknown.cause.clone());
            hide(m, id, "__doc__", unknown.derive(Type::Any));
        }
        _ => {}
    }
    Ok(m.any_of([target, result.clone()], &unknown.cause))
}

pub fn needs_no_arguments(m: &M, function: &Value) -> bool {
    let (function, bound) = match special(m, function) {
        Some(Special::Method(parts)) => (&parts.1, 1),
        _ => (function, 0),
    };
    closure(m, function).is_some_and(|closure| {
        let has_default =
            |at: usize| closure.defaults.get(at).is_some_and(|it| !matches!(it, Value::Undefined));
        (bound..closure.function.signature.shape().named).all(has_default)
    })
}
