//! Calls of functions, closures, constructors and associated functions.

use std::rc::Rc;

use super::values::{Values, by_position};
use super::{Rust, Special, call_method, coerce, copies, operators, paths, places, text_types};
use crate::builtins::intrinsics;
use crate::engine::{Arguments, Flow, Function, Hint, Kind, Signal, Str, Type, Value};
use crate::project::item::Item;
use crate::project::types::{Bindings, Member, Ty, parameters_of};
use crate::syntax::Syntax;
use crate::{Machine, libraries, lower};

/// Futures of other libraries that finish only when the server shuts down, or that time background
/// work.
const ENDLESS: [&str; 6] = ["ctrl_c", "cancelled", "pending", "notified", "tick", "signal"];
const STEPS_TO_CELL: u32 = 3;

#[derive(Clone)]
pub enum Callable {
    Function(Member, Vec<Ty>),
    Constructor(Ty, usize),
    /// Looked up when it is called, because the arguments may decide which is meant.
    Associated {
        ty: Ty,
        name: String,
        of_trait: Option<String>,
        arguments: Vec<Ty>,
    },
    Present,
    Error,
    /// A `host::` function, through which models reach the analyzer.
    Intrinsic(String, Vec<Ty>),
}

pub fn call(m: &mut Machine, callee: &Value, mut values: Vec<Value>) -> Flow {
    let callee = m.read(callee.clone());
    let callable = match callee.as_object().map(|id| &m.heap[id].kind) {
        Some(Kind::Special(Special::Callable(callable))) => callable.clone(),
        Some(Kind::Closure(function, outer)) => {
            let function = function.clone();
            let outer = outer.clone();
            values.truncate(function.signature.parameters.len());
            let frame = m.heap.frame(Some(outer), values, function.code().slots);
            return m.invoke(&function, &frame);
        }
        _ => return call_unmodelled(m, &callee, "", &values),
    };
    let first = values.first().cloned().unwrap_or_default();
    match callable {
        Callable::Function(member, types) => call_member(m, &member, values, &types),
        Callable::Constructor(ty, position) => construct(m, &ty, position, by_position(values)),
        Callable::Associated { ty, name, of_trait, arguments } => {
            m.deeper(|m| call_associated(m, &ty, &name, of_trait.as_deref(), values, &arguments))
        }
        Callable::Present => Ok(m.some(first)),
        Callable::Error => Ok(m.error(first)),
        Callable::Intrinsic(name, types) => intrinsics::call(m, &name, values, &types),
    }
}

/// A call into code without a model. What it is lent mutably becomes unknown.
pub fn call_unmodelled(m: &mut Machine, callee: &Value, method: &str, values: &[Value]) -> Flow {
    m.runtime.unmodelled_calls += 1;
    let mut name = method;
    if let Some(unknown) = callee.as_unknown() {
        m.note_unmodelled_call(unknown, &Arguments::default());
        if let (Hint::Member(path), "") = (&unknown.hint, method) {
            name = path.rsplit("::").next().unwrap_or_default();
            m.seen.starts_process |= path.ends_with("Command::new") && !path.starts_with("clap");
        }
    }
    if ENDLESS.contains(&name) && values.is_empty() {
        return Ok(m.new_special(Special::Unfinished(Rc::new(Signal::Stuck))));
    }
    let result = m.unknown_from(callee, Type::Any, "this call");
    for value in values {
        if places::location(m, value).is_some() {
            places::assign(m, value, result.clone())?;
        } else if result.doubt().is_some_and(|cause| cause.dependency.is_some()) {
            forget_shared(m, value, &result, STEPS_TO_CELL);
        }
    }
    Ok(result)
}

/// The package's other half may fill a registry that it is given behind a lock.
fn forget_shared(m: &mut Machine, value: &Value, unknown: &Value, steps: u32) {
    let Some(instance) = m.instance(value).filter(|_| steps > 0) else { return };
    if instance.item.is_model && matches!(instance.item.name.as_str(), "Mutex" | "RefCell") {
        return places::forget(m, value, unknown);
    }
    for field in &instance.variant().fields {
        forget_shared(m, &m.get(value, &field.name), unknown, steps - 1);
    }
}

pub fn invoke(
    m: &mut Machine,
    function: &Rc<Function<Rust>>,
    bindings: Bindings,
    mut values: Vec<Value>,
) -> Flow {
    values.truncate(function.signature.parameters.len());
    let types = if bindings.is_empty() {
        Value::Undefined
    } else {
        m.new_special(Special::Types(Rc::new(bindings)))
    };
    values.insert(0, types);
    let frame = m.heap.frame(None, values, function.code().slots);
    m.invoke(function, &frame)
}

/// Async code runs at once. If it does not finish, that shows only when it is awaited.
pub fn as_future(m: &mut Machine, result: Flow) -> Flow {
    match result {
        Err(signal @ (Signal::Stuck | Signal::Exit(_) | Signal::Throw(_))) => {
            Ok(m.new_special(Special::Unfinished(Rc::new(signal))))
        }
        result => result,
    }
}

pub fn call_member(m: &mut Machine, member: &Member, values: Vec<Value>, types: &[Ty]) -> Flow {
    let item = &member.item;
    if member.may_be_overridden {
        return Ok(m.unmodelled(&format!("the macro or syntax that may define `{}`", item.name)));
    }
    let mut bindings = member.bindings.clone();
    if item.generics().next().is_some() {
        let (parameters, mut open) = parameters_of(item);
        open.iter_mut().zip(types).for_each(|((_, ty), given)| *ty = given.clone());
        infer(m, item, &[bindings.clone(), parameters].concat(), &values, &mut open);
        bindings.extend(open);
    }
    if bindings.iter().any(|(_, ty)| matches!(ty, Ty::Unknown)) {
        infer_outer(m, item, &values, &mut bindings);
    }
    let result = invoke(m, &lower::function(&m.runtime.program, item), bindings, values);
    let is_async =
        item.syntax.child("function_modifiers").is_some_and(|words| words.text().contains("async"));
    if is_async { as_future(m, result) } else { result }
}

/// Fills in the parameters of an `impl` that the path of the call left out.
fn infer_outer(m: &Machine, item: &Item, values: &[Value], bindings: &mut Bindings) {
    let standing_for_itself =
        |(name, _): &(String, Ty)| (name.clone(), Ty::Unmodelled(name.clone(), Vec::new()));
    let parameters =
        bindings.iter().filter(|(name, _)| name != "Self").map(standing_for_itself).collect();
    infer(m, item, &parameters, values, bindings);
}

/// Fills in type parameters from the arguments, and from the parameters of those that are
/// functions.
fn infer(m: &Machine, item: &Item, parameters: &Bindings, values: &[Value], open: &mut Bindings) {
    let program = m.program();
    let bounds = item.bounds();
    for (parameter, value) in item.parameters().zip(values) {
        let Some(declared) = parameter.field("type") else { continue };
        m.type_of(value).fits(&program.ty(declared, item.module, parameters), false, open);
        let own_bounds =
            bounds.iter().filter(|(name, _)| *name == declared.text()).map(|(_, bound)| *bound);
        for signature in own_bounds.chain([declared]).filter_map(function_type) {
            let expected = signature.field("parameters").into_iter().flat_map(Syntax::named);
            for (expected, given) in expected.zip(parameter_types(m, value)) {
                given.fits(&program.ty(expected, item.module, parameters), false, open);
            }
        }
    }
}

fn function_type(bound: &Syntax) -> Option<&Syntax> {
    match bound.kind() {
        "function_type" => Some(bound),
        "abstract_type" | "bounded_type" | "higher_ranked_trait_bound" => {
            bound.named().find_map(function_type)
        }
        _ => None,
    }
}

fn parameter_types(m: &Machine, function: &Value) -> Vec<Ty> {
    let program = m.program();
    let of_member = |member: &Member| {
        let parameters = member.item.parameters().cloned().collect::<Vec<_>>();
        (parameters, member.item.module, member.bindings.clone())
    };
    let found = match function.as_object().map(|id| &m.heap[id].kind) {
        Some(Kind::Closure(closure, frame)) => {
            let bindings = lower::bindings_in(m, frame, closure.signature.depth);
            Some((
                closure.signature.parameters.clone(),
                closure.signature.module,
                (*bindings).clone(),
            ))
        }
        Some(Kind::Special(Special::Callable(Callable::Function(member, _)))) => {
            Some(of_member(member))
        }
        Some(Kind::Special(Special::Callable(Callable::Associated { ty, name, .. }))) => {
            program.find_member(ty, name, None, &|_| true).as_ref().map(of_member)
        }
        _ => None,
    };
    let Some((parameters, module, bindings)) = found else { return Vec::new() };
    let written = |parameter: &Syntax| {
        parameter.field("type").filter(|_| parameter.kind() == "parameter").cloned()
    };
    parameters
        .iter()
        .map(|node| written(node).map_or(Ty::Unknown, |ty| program.ty(&ty, module, &bindings)))
        .collect()
}

/// A struct or variant from its fields, whose types fill in the type parameters that were left out.
pub fn construct(m: &mut Machine, ty: &Ty, position: usize, fields: Vec<(Str, Value)>) -> Flow {
    let mut ty = ty.clone();
    if let Ty::Named(item, arguments) = &mut ty
        && item.generics().next().is_some()
    {
        let (parameters, mut open) = parameters_of(item);
        open.iter_mut().zip(arguments.iter()).for_each(|((_, ty), given)| *ty = given.clone());
        for field in &item.variants[position].fields {
            if let Some((_, value)) = fields.iter().find(|(name, _)| name.as_str() == field.name) {
                m.type_of(value).fits(
                    &m.program().ty(&field.ty, item.module, &parameters),
                    false,
                    &mut open,
                );
            }
        }
        *arguments = open.into_iter().map(|(_, ty)| ty).collect();
    }
    let mut typed = Vec::with_capacity(fields.len());
    for (name, value) in fields {
        typed.push((name.clone(), coerce::to_field(m, value, &ty, position, &name)?));
    }
    Ok(m.construct(&ty, position, typed))
}

pub fn call_associated(
    m: &mut Machine,
    ty: &Ty,
    name: &str,
    of_trait: Option<&str>,
    mut values: Vec<Value>,
    types: &[Ty],
) -> Flow {
    let first = m.read(values.first().cloned().unwrap_or_default());
    let is_of_receiver = matches!(ty, Ty::Unknown) && of_trait.is_some();
    let owner = if is_of_receiver { m.type_of(&first) } else { ty.clone() };
    match name {
        "from" | "try_from" if !is_of_receiver => {
            if let Some(converted) = coerce::convert(m, &first, ty, name)? {
                return Ok(converted);
            }
        }
        _ => {
            let is_wanted = |item: &Item| {
                item.kind() == "function_item" && (!is_of_receiver || item.takes_self())
            };
            if let Some(member) = m.program().find_member(&owner, name, of_trait, &is_wanted) {
                return call_member(m, &member, values, types);
            }
        }
    }
    if let Some(derived) = libraries::derived_function(m, ty, name, &values)? {
        return Ok(derived);
    }
    match (name, ty) {
        (_, Ty::Unmodelled(path, _)) => {
            let callee = paths::unmodelled_path(m, &format!("{path}::{name}"), false);
            call_unmodelled(m, &callee, "", &values)
        }
        ("new", _) if ty.builtin().starts_with("Lazy") => call(m, &first, Vec::new()),
        ("make_mut", _) if ty.is_pointer() && !values.is_empty() => {
            let copy = copies::clone(m, &first)?;
            places::assign(m, &values[0], copy).map(|()| values[0].clone())
        }
        ("unwrap_or_clone", _) if ty.is_pointer() => copies::clone(m, &first),
        ("get_mut", _) if ty.is_pointer() && !values.is_empty() => {
            Ok(m.some(values.swap_remove(0)))
        }
        ("new" | "from" | "pin" | "clone" | "leak" | "force" | "Borrowed" | "Owned", _)
            if ty.is_pointer() =>
        {
            Ok(first)
        }
        ("new", _) if ty.builtin() == "PathBuf" && !values.is_empty() => {
            coerce::coerce(m, first, ty)
        }
        ("from_utf8", _) if first.as_str().is_some() => Ok(m.some(text_types::plain(m, first))),
        ("from_utf8_lossy", _) if first.as_str().is_some() => Ok(text_types::plain(m, first)),
        ("from", _) if ty.builtin() == "f64" => operators::cast(m, first, ty),
        ("default", _) => coerce::default_of(m, ty),
        ("new" | "with_capacity", _) if !ty.builtin().is_empty() => coerce::default_of(m, ty),
        ("from" | "from_iter", _) if ty.declared().is_none() || m.instance(&first).is_some() => {
            coerce::coerce(m, first, ty)
        }
        _ if values.is_empty()
            || ty
                .declared()
                .is_some_and(|_| !m.type_of(&first).fits(ty, true, &mut Vec::new())) =>
        {
            let owner = ty.declared().map_or(ty.builtin(), |item| &item.name);
            let unknown = m.unmodelled(&format!("`{owner}::{name}`"));
            call_unmodelled(m, &unknown, name, &values)
        }
        _ => {
            let receiver = values.remove(0);
            call_method(m, receiver, name, values, types)
        }
    }
}
