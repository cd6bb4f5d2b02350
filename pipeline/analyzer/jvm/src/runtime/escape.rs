//! What code without a model can do with the program's objects.

use mcp_passport_analyzer_engine::Exposure;
use mcp_passport_analyzer_engine::summary::Changes;

use super::calls::{call_value, is_callable};
use super::overloads::{self, Candidate};
use super::{classes, names};
use crate::builtins::{READ_ONLY, views};
use crate::prelude::*;
use crate::syntax::Field;
use crate::syntax::kotlin::READ_ONLY_PROPERTY;

pub fn exposure(m: &Machine, object: &Value) -> Exposure {
    match (m.special_in(object), m.tag(object)) {
        (Some(Special::Bound(_)), _) => Exposure::Callable,
        (Some(Special::Instance(_)), _) | (_, "StringBuilder" | "Holder") => Exposure::Mutable,
        _ if is_callable(m, object) => Exposure::Callable,
        (_, "Optional" | "Pair" | "Entry" | "Stream" | "Collector") => Exposure::Immutable,
        _ if !m.is_list(object) && !m.is_map(object) => Exposure::Closed,
        _ if m.get(object, READ_ONLY).is(&true.into()) => Exposure::Immutable,
        _ => Exposure::Mutable,
    }
}

pub fn references(special: &Special, found: &mut Vec<Value>) {
    match special {
        Special::Frame(frame) => found.extend(frame.values()),
        Special::Receiving(function, _) => found.push(function.clone()),
        Special::Bound(method) => found.push(method.this.clone()),
        Special::Reference(context, target, _) => {
            found.extend(context.receivers.iter().map(|(_, receiver)| receiver.clone()));
            found.extend(target.clone());
        }
        _ => {}
    }
}

/// The methods that a library can know of: those that may implement one of its types, and those
/// that bear an annotation.
pub fn methods(m: &mut Machine, object: &Value) -> Vec<Value> {
    let Some((id, class)) = object.as_object().zip(m.class_of(object)) else { return Vec::new() };
    if let Some(known) = m.runtime.bound_methods.get(&id) {
        return known.clone();
    }
    let lineage = m.runtime.program.lineage(&class);
    let has_library_type = classes::has_library_type(m, object);
    let mut methods = Vec::new();
    for class in &lineage.0 {
        let is_known = |method: &&Rc<Method>| {
            let has = |word| method.modifiers.has(word);
            let may_implement = match Site::of(class).is_kotlin() {
                true => has("override"),
                false => (has("public") || has("protected")) && !has("static"),
            };
            let is_marked = method.modifiers.annotations.iter().any(|annotation| {
                !matches!(&*annotation.name, "Override" | "Deprecated" | "SuppressWarnings")
            });
            method.body.is_some()
                && !method.name.starts_with('<')
                && (is_marked || has_library_type && may_implement)
        };
        for method in class.methods.iter().filter(is_known) {
            methods.push(m.special(Special::Bound(Candidate::new(class, method, object))));
        }
    }
    m.runtime.bound_methods.insert(id, methods.clone());
    methods
}

/// The object may now hold anything that code without a model could have put there.
pub fn forget(m: &mut Machine, object: &Value, cause: &Rc<Cause>) {
    let Some(id) = object.as_object() else { return };
    let Some(class) = m.class_of(object) else {
        return m
            .forget(views::source(m, object).and_then(|it| it.as_object()).unwrap_or(id), cause);
    };
    m.runtime.escaped.insert(id);
    let is_fixed = |field: &Field| {
        ["final", "static", READ_ONLY_PROPERTY].iter().any(|word| field.modifiers.has(word))
    };
    let lineage = m.runtime.program.lineage(&class);
    let open = lineage.0.iter().filter(|class| class.kind != ClassKind::Record);
    for field in open.flat_map(|class| &class.fields).filter(|field| !is_fixed(field)) {
        let old = names::stored(m, object, field);
        if !old.doubt().is_some_and(|earlier| Rc::ptr_eq(earlier, cause)) {
            let new = m.any_of([old, Unknown::new(cause.clone(), Sort::Any).into()], cause);
            m.set(object, &field.key, new);
        }
    }
}

/// A library that is told of a class may hand out an object of it, as an injector does.
pub fn expose_class(m: &mut Machine, class: &Rc<Class>, cause: &Rc<Cause>) {
    if m.runtime.exposed_classes.insert(class.name.clone()) {
        let id = m.allocate_on_all_paths(None, Kind::Special(Special::Instance(class.clone())));
        m.heap.edit_on_all_paths(id, |object| object.open = Some(cause.clone()));
        m.runtime.escaped.insert(id);
    }
}

/// A method is called on an unknown, which may be one of the objects that have escaped.
pub fn call_escaped(m: &mut Machine, name: &str, args: &Args, cause: &Rc<Cause>) -> Flow<()> {
    let has_method = |object: &Value| {
        let lineage = m.class_of(object).map(|class| m.runtime.program.lineage(&class));
        let mut classes = lineage.iter().flat_map(|lineage| &lineage.0);
        classes.any(|class| class.methods_named(name).any(|method| method.body.is_some()))
    };
    let objects: Vec<Value> =
        m.runtime.escaped.iter().map(|&id| id.into()).filter(has_method).collect();
    m.count_search(m.runtime.escaped.len());
    for object in objects {
        m.perhaps(cause, &mut |m| {
            let context = super::Context::outside();
            super::calls::call_method(m, &context, &object, &name.into(), args.clone())
        })?;
    }
    Ok(())
}

/// Calls a function with `argument` for each parameter, and gives what it returns to the library.
pub fn call_back(m: &mut Machine, function: &Value, argument: &Value) -> Flow {
    let result = call_with(m, function, argument)?;
    if let Some(library) = argument.as_unknown()
        && m.summary_of(library).changes == Changes::All
    {
        m.escape(&result, library)?;
    }
    Ok(result)
}

pub fn call_with(m: &mut Machine, function: &Value, argument: &Value) -> Flow {
    let values: Vec<Value> = (0..arity(m, function)).map(|_| argument.another()).collect();
    let args = Args::of(&values);
    match function.as_object().map(|id| &m.heap[id].kind) {
        Some(Kind::Special(Special::Bound(method))) => {
            let method = method.clone();
            overloads::run(m, &method, method.method.receiver.as_ref().map(|_| argument), args)
        }
        Some(Kind::Closure(lambda, _)) if lambda.signature.1.is_kotlin() => {
            call_value(m, function, Some(argument.clone()), args)
        }
        Some(Kind::Special(Special::Receiving(inner, _))) => call_with(m, &inner.clone(), argument),
        // A subcommand.
        Some(Kind::Special(Special::Instance(_))) => m.apply(function, &[]),
        _ => call_value(m, function, None, args),
    }
}

/// How many arguments a function takes. One, where that is not known.
pub fn arity(m: &Machine, function: &Value) -> usize {
    match function.as_object().map(|id| &m.heap[id].kind) {
        Some(Kind::Closure(lambda, _)) => lambda.signature.0.parameters.len(),
        Some(Kind::Special(Special::Bound(bound))) => bound.method.parameters.len(),
        Some(Kind::Special(Special::Reference(context, target, name))) => {
            arity_of_reference(m, &context.site, target.as_ref(), name).unwrap_or(1)
        }
        _ if m.tag(function) == "Partial" => {
            let given = m.get(function, "values").as_object().and_then(|id| m.heap[id].list());
            arity(m, &m.get(function, "function")).saturating_sub(given.map_or(0, Vec::len))
        }
        _ => 1,
    }
}

fn arity_of_reference(
    m: &Machine,
    site: &Site,
    target: Option<&Value>,
    name: &str,
) -> Option<usize> {
    let (classes, takes_object) = match target.map(|target| m.special_in(target)) {
        None => {
            (names::static_homes(m, site, name).into_iter().map(|home| home.0).collect(), false)
        }
        Some(Some(Special::Instance(class))) => (m.runtime.program.lineage(class).0.clone(), false),
        Some(Some(Special::Statics(class))) => (m.runtime.program.lineage(class).0.clone(), true),
        _ => return None,
    };
    let method = classes.iter().find_map(|class: &Rc<Class>| class.methods_named(name).next())?;
    let has_object = takes_object && !method.modifiers.has("static") && !name.starts_with('<');
    Some(method.parameters.len() + usize::from(has_object || method.receiver.is_some()))
}

/// The functions that a library which changes nothing can find in an argument.
pub fn functions_in(m: &mut Machine, value: &Value) -> Vec<Value> {
    let mut functions = Vec::new();
    let mut objects: Vec<Value> = value.objects().map(Value::from).collect();
    let items = value.as_object().and_then(|id| m.heap[id].list());
    objects.extend(items.into_iter().flatten().flat_map(Value::objects).map(Value::from));
    for object in objects {
        if is_callable(m, &object) {
            functions.push(object);
        } else if m.tag(&object) == "Thread" {
            functions.extend(functions_in(m, &m.get(&object, "task")));
        } else if classes::has_library_type(m, &object) {
            functions.extend(methods(m, &object));
        }
    }
    functions
}
