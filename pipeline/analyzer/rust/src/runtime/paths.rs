//! The values of paths: functions, constants, statics and constructors.

use std::rc::Rc;

use super::Special;
use super::calls::{self, Callable};
use super::values::Values;
use crate::engine::{Flow, Value, cause};
use crate::project::item::{Item, Style};
use crate::project::names::{Definition, Namespace, Path};
use crate::project::program::ModuleId;
use crate::project::types::{Bindings, Member, Ty, bound};
use crate::{Machine, lower};

/// Something of a crate that has no model. The crate is asked for if it may hold the rest of the
/// server.
pub fn unmodelled_path(m: &mut Machine, path: &str, is_always_wanted: bool) -> Value {
    let program = m.program();
    let mut declared = program.manifests.iter().flat_map(|manifest| &manifest.dependencies);
    let dependency =
        declared.find(|declared| Some(&*declared.key.replace('-', "_")) == path.split("::").next());
    let wanted = dependency.filter(|dependency| is_always_wanted || program.is_related(dependency));
    m.seen.imported_dependencies.extend(wanted.map(|dependency| dependency.package.clone()));
    let value = m.unmodelled_library(path, wanted.map(|dependency| dependency.package.as_str()));
    // It may be a constant of any type, `false` included.
    value.as_unknown().map_or(value.clone(), |known| {
        crate::engine::Unknown { truthy: None, ..(**known).clone() }.into()
    })
}

pub fn evaluate(m: &mut Machine, path: &Path, module: ModuleId, bindings: &Bindings) -> Flow {
    let program = m.program();
    let names = path.names();
    let Some(last) = path.segments.last() else { return Ok(m.unmodelled("this path")) };
    let arguments: Vec<Ty> =
        last.arguments.iter().map(|node| program.ty(node, module, bindings)).collect();
    let callable = |m: &mut Machine, callable| Ok(m.new_special(Special::Callable(callable)));
    match names[..] {
        ["None"] | [.., "Option", "None"] => return Ok(Value::Null),
        ["Ok"] if program.module(module).owner.manifest.is_some() => {
            return callable(m, Callable::Success);
        }
        ["Some" | "Ok"] | [.., "Option" | "Result" | "anyhow", "Some" | "Ok"] => {
            return callable(m, Callable::Present);
        }
        ["Err"] | [.., "Result", "Err"] => return callable(m, Callable::Error),
        ["host", name] if program.module(module).owner.manifest.is_none() => {
            return callable(m, Callable::Intrinsic(name.to_owned(), arguments));
        }
        ["Self"] => return constructor(m, bound(bindings, "Self").unwrap_or(&Ty::Unknown), 0),
        _ => {}
    }
    let owner = || program.type_of_path(path, names.len() - 1, module, bindings);
    if path.qualifier.is_some() || bound(bindings, names[0]).is_some() {
        let of_trait =
            path.qualifier.as_ref().and_then(|(_, name)| name.clone()).filter(|_| names.len() == 1);
        return associated(m, owner(), &last.name, of_trait, arguments);
    }
    match program.resolve(module, &names, Namespace::Values) {
        Some((Definition::Item(item), _)) if item.is_model && item.name == "PhantomData" => {
            Ok(Value::Undefined)
        }
        Some((Definition::Item(item), used)) if used == names.len() => match item.kind() {
            "function_item" => callable(
                m,
                Callable::Function(
                    Member { item, bindings: Vec::new(), may_be_overridden: false },
                    arguments,
                ),
            ),
            "struct_item" => constructor(m, &Ty::Named(item, arguments), 0),
            _ => constant(m, &item, &Vec::new()),
        },
        Some((Definition::Item(item), _)) if item.kind() == "trait_item" => {
            associated(m, Ty::Unknown, &last.name, Some(item.name.clone()), arguments)
        }
        Some((Definition::Item(_), _)) => associated(m, owner(), &last.name, None, arguments),
        Some((Definition::Variant(item, position), _)) => {
            constructor(m, &Ty::Named(item, Vec::new()), position)
        }
        Some((Definition::Unmodelled(name), _)) => {
            match program.find_member(&owner(), &last.name, None, &|item| !item.is_model) {
                Some(member) if names.len() > 1 => {
                    callable(m, Callable::Function(member, arguments))
                }
                _ => Ok(unmodelled_path(m, &name, false)),
            }
        }
        _ => Ok(m.unknown(
            cause::UNMODELLED_FEATURE,
            format!("`{}` is not declared in any source read", names.join("::")),
        )),
    }
}

fn constructor(m: &mut Machine, ty: &Ty, position: usize) -> Flow {
    match ty.declared().and_then(|item| item.variants.get(position)).map(|variant| variant.style) {
        Some(Style::Unit) => {
            let value = m.construct(ty, position, Vec::new());
            super::unmodelled::note_constructed(m, &value).map(|()| value)
        }
        Some(_) => {
            Ok(m.new_special(Special::Callable(Callable::Constructor(ty.clone(), position))))
        }
        None => Ok(m.unmodelled("this constructor")),
    }
}

fn associated(
    m: &mut Machine,
    ty: Ty,
    name: &str,
    of_trait: Option<String>,
    arguments: Vec<Ty>,
) -> Flow {
    if let Some(position) = ty.declared().and_then(|item| item.variant(name)) {
        return constructor(m, &ty, position);
    }
    match m
        .program()
        .find_member(&ty, name, of_trait.as_deref(), &|item| item.kind() == "const_item")
    {
        Some(member) if !member.may_be_overridden => constant(m, &member.item, &member.bindings),
        _ if !name.contains(char::is_lowercase) => Ok(match &ty {
            Ty::Unmodelled(path, _) => unmodelled_path(m, &format!("{path}::{name}"), false),
            _ => m.unmodelled(&format!("the constant `{name}`")),
        }),
        _ => Ok(m.new_special(Special::Callable(Callable::Associated {
            ty,
            name: name.to_owned(),
            of_trait,
            arguments,
        }))),
    }
}

/// A constant is made anew at each use, and a static once.
fn constant(m: &mut Machine, item: &Rc<Item>, bindings: &Bindings) -> Flow {
    let function = lower::function(&m.runtime.program, item);
    if item.kind() != "static_item" {
        return calls::invoke(m, &function, bindings.clone(), Vec::new());
    }
    if item.syntax.child("mutable_specifier").is_some() || item.is_open {
        return Ok(m.unmodelled("a static that is mutable, or that a macro fills,"));
    }
    if let Some(value) = m.runtime.statics.get(&Rc::as_ptr(item)) {
        return Ok(value.clone());
    }
    let value = m.on_all_paths(|m| calls::invoke(m, &function, Vec::new(), Vec::new()))?;
    m.runtime.statics.insert(Rc::as_ptr(item), value.clone());
    Ok(value)
}

/// The struct or variant that a literal or a pattern names.
pub fn variant(
    m: &Machine,
    path: &Path,
    module: ModuleId,
    bindings: &Bindings,
) -> (Ty, Option<usize>) {
    let program = m.program();
    let names = path.names();
    if let Some((Definition::Variant(item, position), _)) =
        program.resolve(module, &names, Namespace::Types)
    {
        return (Ty::Named(item, Vec::new()), Some(position));
    }
    let whole = program.type_of_path(path, names.len(), module, bindings);
    if !matches!(whole, Ty::Unknown) || names.len() < 2 {
        let position = whole.declared().filter(|item| !item.is_enum()).map(|_| 0);
        return (whole, position);
    }
    let owner = program.type_of_path(path, names.len() - 1, module, bindings);
    let position = owner.declared().and_then(|item| item.variant(names[names.len() - 1]));
    (owner, position)
}
