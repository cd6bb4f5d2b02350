//! Calls of functions, closures, constructors and associated functions.

use std::rc::Rc;

use super::values::{Values, by_position};
use super::{
    Rust, Special, call_method, coerce, copies, operators, paths, places, tasks, text_types,
    unmodelled,
};
use crate::builtins::intrinsics;
use crate::engine::{Flow, Function, Kind, Str, Value, cause};
use crate::project::item::Item;
use crate::project::types::{Bindings, Member, Ty, parameters_of};
use crate::syntax::Syntax;
use crate::{Machine, libraries, lower};

#[derive(Clone)]
pub enum Callable {
    Function(Member, Vec<Ty>),
    /// A method and its receiver, of which it is given a copy that shares every cell.
    Bound(Member, Value),
    /// The body of an `async fn`.
    Body(Member),
    Constructor(Ty, usize),
    /// Looked up when it is called, because the arguments may decide which is meant.
    Associated {
        ty: Ty,
        name: String,
        of_trait: Option<String>,
        arguments: Vec<Ty>,
    },
    Present,
    /// The package's own `Ok`.
    Success,
    Error,
    /// A `host::` function, through which models reach the analyzer.
    Intrinsic(String, Vec<Ty>),
}

pub fn call(m: &mut Machine, callee: &Value, mut values: Vec<Value>) -> Flow {
    let callee = m.read(callee.clone());
    if places::has_alternatives(&callee) {
        return places::each(m, &callee, &mut |m, callee| call(m, &callee, values.clone()));
    }
    let callable = match callee.as_object().map(|id| &m.heap[id].kind) {
        Some(Kind::Special(Special::Callable(callable))) => callable.clone(),
        Some(Kind::Closure(function, outer)) => {
            let function = function.clone();
            let outer = outer.clone();
            values.truncate(function.signature.parameters.len());
            let frame = m.heap.frame(Some(outer), values, function.code().slots);
            return m.invoke(&function, &frame);
        }
        _ => return unmodelled::call(m, &callee, &values),
    };
    let first = values.first().cloned().unwrap_or_default();
    match callable {
        Callable::Function(member, types) => call_member(m, &member, values, &types),
        Callable::Constructor(ty, position) => construct(m, &ty, position, by_position(values)),
        Callable::Associated { ty, name, of_trait, arguments } => {
            m.deeper(|m| call_associated(m, &ty, &name, of_trait.as_deref(), values, &arguments))
        }
        Callable::Bound(member, this) => {
            let this = copies::duplicate(m, &this)?;
            values.insert(0, places::temporary(m, this));
            call_member(m, &member, values, &[])
        }
        Callable::Body(member) => {
            invoke(m, &lower::function(&m.runtime.program, &member.item), member.bindings, values)
        }
        Callable::Present => Ok(m.some(first)),
        Callable::Success => {
            let success = m.some(first);
            m.runtime.results.extend(success.as_object());
            Ok(success)
        }
        Callable::Error => Ok(m.error(first)),
        Callable::Intrinsic(name, types) => intrinsics::call(m, &name, values, &types),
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

pub fn call_member(m: &mut Machine, member: &Member, values: Vec<Value>, types: &[Ty]) -> Flow {
    let item = &member.item;
    if member.may_be_overridden {
        return Ok(m.unmodelled(&format!("the macro or syntax that may define `{}`", item.name)));
    }
    if let Some(attribute) = item.attributes.rewriting_function().filter(|_| !item.is_model) {
        let reason = format!("what `#[{}]` makes of a function is not modelled", attribute.name);
        m.skip(cause::UNMODELLED_FEATURE, reason);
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

    let is_async =
        item.syntax.child("function_modifiers").is_some_and(|words| words.text().contains("async"));
    if !is_async {
        return invoke(m, &lower::function(&m.runtime.program, item), bindings, values);
    }
    let body = Callable::Body(Member { bindings, ..member.clone() });
    let body = m.new_special(Special::Callable(body));
    Ok(tasks::future(m, body, values))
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

pub fn parameter_types(m: &Machine, function: &Value) -> Vec<Ty> {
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
    let value = m.construct(&ty, position, typed);
    unmodelled::note_constructed(m, &value)?;
    Ok(value)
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
            unmodelled::call(m, &callee, &values)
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
            if matches!(ty.builtin(), "Rc" | "Arc") {
                copies::note_pointed(m, &first);
            }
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
            unmodelled::call(m, &unknown, &values)
        }
        _ => {
            let receiver = values.remove(0);
            call_method(m, receiver, name, values, types)
        }
    }
}
