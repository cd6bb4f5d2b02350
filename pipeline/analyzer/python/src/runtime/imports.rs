//! Finding, running and reading modules.

use std::rc::Rc;

use super::objects::*;
use super::{attributes, calls, deeper, errors, unknowns, variables};
use crate::M;
use crate::builtins::host;
use crate::engine::{Flow, Object, ObjectId, Signal, Str, Value, cause};
use crate::project::{Found, Module, Presence};

pub fn module_name(m: &M, module: &Value) -> Str {
    field(m, module, "__name__")
        .and_then(|name| name.as_str().cloned())
        .unwrap_or_else(|| "".into())
}

fn loaded(m: &M, name: &str) -> Option<Value> {
    field(m, &MODULES.into(), name)
}

pub fn is_model(m: &M, name: &str) -> bool {
    loaded(m, name)
        .is_some_and(|module| matches!(special(m, &module), Some(Special::Module(Origin::Model))))
}

pub fn defines_in_model(m: &M, class: ObjectId) -> bool {
    field(m, &class.into(), "__module__")
        .is_none_or(|module| module.as_str().is_some_and(|name| is_model(m, name)))
}

/// A model is loaded once for all paths, as that changes nothing else.
fn register(m: &mut M, name: &Str, module: &Value) {
    if matches!(special(m, module), Some(Special::Module(Origin::Model))) {
        m.heap.edit_on_all_paths(MODULES, |modules| modules.properties.set(name, module.clone()));
    } else {
        m.heap.edit(MODULES).properties.set(name, module.clone());
    }
}

/// A function of a standard-library model.
pub fn helper(m: &mut M, module: &str, name: &str) -> Flow {
    let module = match loaded(m, module) {
        Some(module) => module,
        None => import(m, &module.into(), false)?,
    };
    field(m, &module, name).map_or_else(|| attributes::get(m, module, &name.into()), Ok)
}

pub fn absolute_name(m: &mut M, importer: &Value, name: &Str, level: u32) -> Flow<Str> {
    if level == 0 {
        return Ok(name.clone());
    }
    let package = variables::find(m, importer, &m.runtime.project.names.intern("__package__"));
    let package = package.as_ref().and_then(Value::as_str).filter(|package| !package.is_empty());
    match package.and_then(|package| package.rsplitn(level as usize, '.').nth(level as usize - 1)) {
        Some(base) if name.is_empty() => Ok(base.into()),
        Some(base) => Ok(format!("{base}.{name}").into()),
        None => Err(errors::fail(
            m,
            "ImportError",
            "attempted relative import with no known parent package",
        )),
    }
}

/// `may_fail` says that the importer is ready for the module to be missing.
pub fn import(m: &mut M, name: &Str, may_fail: bool) -> Flow {
    match try_import(m, name, may_fail)? {
        Some(module) => Ok(module),
        None => {
            let error = not_found(m, name);
            Err(m.throw(error))
        }
    }
}

fn not_found(m: &mut M, name: &Str) -> Value {
    let message = format!("No module named '{name}'");
    let error = errors::with_arguments(m, "ModuleNotFoundError", vec![message.into()]);
    error.objects().for_each(|id| hide(m, id, "name", name.clone().into()));
    error
}

fn folders(m: &M, list: &Value) -> Vec<String> {
    let entries = sequence(m, list).into_iter().flatten();
    entries.filter_map(|folder| certain(folder.clone()).as_str().map(ToString::to_string)).collect()
}

/// Where a module would come from. Its parent is imported on the way.
pub fn locate(m: &mut M, name: &Str, may_fail: bool) -> Flow<Result<Found, Option<Value>>> {
    let project = m.runtime.project.clone();
    let Some((parent_name, child)) = name.rsplit_once('.') else {
        m.spend(sequence(m, &SEARCH_PATH.into()).map_or(0, Vec::len) * 4)?;
        let found = project.find_top_module(name, &folders(m, &SEARCH_PATH.into()));
        return Ok(found.ok_or_else(|| without_source(m, name, may_fail)));
    };
    let mut parent = None;
    deeper(m, |m| {
        try_import(m, &parent_name.into(), may_fail)
            .map(|module| parent = module)
            .map(|()| Value::Null)
    })?;
    let Some(parent) = parent else { return Ok(Err(None)) };
    if let Some(module) = loaded(m, name) {
        return Ok(Err(Some(module)));
    }
    let path = field(m, &parent, "__path__").map(|path| folders(m, &path)).unwrap_or_default();
    Ok(match (&parent, special(m, &parent)) {
        (Value::Unknown(unknown), _) => Err(Some(unknowns::member(unknown, child))),
        (_, Some(Special::Module(Origin::Model))) => {
            project.find_model(name).ok_or_else(|| Some(m.unmodelled_library(name, None)))
        }
        (_, Some(Special::Module(Origin::Namespace))) => {
            project.find_in(child, &path).ok_or_else(|| without_source(m, name, may_fail))
        }
        _ => project.find_in(child, &path).ok_or_else(|| {
            project.is_generated(child, &path).then(|| m.unmodelled_library(name, None))
        }),
    })
}

/// A library without source or model: an unknown, or None if it would not be installed.
fn without_source(m: &mut M, name: &Str, may_fail: bool) -> Option<Value> {
    let distribution = match m.runtime.project.presence(name) {
        Presence::Standard => None,
        Presence::Undeclared(distribution) if may_fail => return taken_as_absent(m, &distribution),
        Presence::Optional(distribution) if may_fail || m.runtime.catches.import => {
            return taken_as_absent(m, &distribution);
        }
        Presence::Uncertain(distribution) => {
            if may_fail || m.runtime.catches.import {
                let cause = m.cause(
                    cause::MACHINE_STATE,
                    format!("depends on whether `{name}` can be imported"),
                );
                let error = not_found(m, name);
                m.may_throw(error, &cause);
            }
            distribution
        }
        Presence::Installed(distribution)
        | Presence::Optional(distribution)
        | Presence::Undeclared(distribution) => Some(distribution),
    };
    if let Some(distribution) = &distribution {
        m.note_import(name, distribution);
    }
    Some(m.unmodelled_library(name, distribution.as_deref()))
}

/// A passport speaks of an installation with the package's own requirements and no others.
fn taken_as_absent(m: &mut M, distribution: &str) -> Option<Value> {
    let reason = format!("`{distribution}`, which the package does not require, is not installed");
    unknowns::assume(m, cause::MACHINE_STATE, reason);
    None
}

fn try_import(m: &mut M, name: &Str, may_fail: bool) -> Flow<Option<Value>> {
    match m.heap[MODULES].properties.get(name).map(|it| it.value.clone()) {
        Some(Value::Maybe(earlier)) if !is_model(m, name) => {
            let mut afresh = |m: &mut M| {
                m.heap.edit(MODULES).properties.remove(name);
                import(m, name, may_fail)
            };
            let mut again = |m: &mut M| {
                register(m, name, &earlier.value);
                Ok(earlier.value.clone())
            };
            return m.fork(&earlier.guard, &mut afresh, &mut again).map(Some);
        }
        Some(Value::Null) => return Ok(None),
        Some(module) => return Ok(Some(certain(module))),
        None => {}
    }
    let module = match host::native_module(m, name) {
        Some(module) => module,
        None => match locate(m, name, may_fail)? {
            Ok(found) => return load(m, name, &found).map(Some),
            Err(other) => return Ok(other),
        },
    };
    register(m, name, &module);
    Ok(Some(module))
}

/// An import whose name is never used is there for what the module does when it is loaded.
pub fn import_for_effect(m: &mut M, module: Value) -> Flow {
    if let Value::Unknown(library) = &module
        && library.cause.dependency.is_some()
        && !unknowns::is_summarized(library)
    {
        m.doubt_everything(&library.cause);
    }
    Ok(module)
}

fn load(m: &mut M, name: &Str, found: &Found) -> Flow {
    let parent = name.rsplit_once('.');
    let package =
        if found.folders.is_some() { name } else { parent.map_or("", |(parent, _)| parent) };
    let module = new_module(m, name, package, found);
    register(m, name, &module);
    let is_model = is_model(m, name);
    if let Some(source) = &found.module {
        let mut body = |m: &mut M| run(m, &module, source);
        let result = if m.has_handler() && !is_model {
            m.catching(&mut body, &mut |m, error| {
                m.heap.edit(MODULES).properties.remove(name);
                Err(Signal::Throw(error))
            })
        } else {
            body(m)
        };
        if is_model && result.is_err() {
            m.heap.edit_on_all_paths(MODULES, |modules| {
                modules.properties.remove(name);
            });
        }
        result?;
    }
    let module = loaded(m, name).unwrap_or(module);
    if let Some((parent, child)) = parent
        && let Some(Value::Object(parent)) = loaded(m, parent)
    {
        let set = |parent: &mut Object<_>| parent.properties.set(&child.into(), module.clone());
        if is_model { m.heap.edit_on_all_paths(parent, set) } else { set(m.heap.edit(parent)) }
    }
    Ok(module)
}

pub fn new_module(m: &mut M, name: &str, package: &str, found: &Found) -> Value {
    let origin = match &found.module {
        Some(module) if module.path.is_none() => Origin::Model,
        Some(_) => Origin::Package,
        None => Origin::Namespace,
    };
    let module = new_special(m, MODULE, Special::Module(origin));
    let source = found.module.as_ref();
    let path = found
        .folders
        .as_ref()
        .map(|it| new_sequence(m, LIST, it.iter().cloned().map(Value::from).collect()));
    let fields = [
        ("__name__", Some(name.into())),
        (
            "__doc__",
            Some(source.and_then(|source| source.docstring()).map_or(Value::Null, Value::from)),
        ),
        ("__package__", Some(package.into())),
        ("__file__", source.and_then(|source| source.path.clone()).map(Value::from)),
        ("__path__", path),
    ];
    for (name, value) in fields {
        if let (Some(id), Some(value)) = (module.as_object(), value) {
            let key = m.runtime.project.names.intern(name);
            m.heap.edit(id).properties.set(&key, value);
        }
    }
    module
}

pub fn run_main(m: &mut M, package: &str, found: &Found) -> Flow {
    let module = new_module(m, "__main__", package, found);
    register(m, &"__main__".into(), &module);
    found.module.as_ref().map_or(Ok(Value::Null), |source| run(m, &module, source)).map(|_| module)
}

/// Runs a source file in a module's namespace.
pub fn run(m: &mut M, module: &Value, source: &Rc<Module>) -> Flow {
    let place = m.place;
    if let (Some((offset, problem)), Some(id)) = (&source.unit.syntax.error, module.as_object()) {
        m.place = source.unit.place(*offset);
        let skipped = m.skip(cause::SYNTAX, format!("a file cannot be read in full: {problem}"));
        m.heap.edit(id).open = skipped.doubt().cloned();
    }
    let code = source.code();
    let frame = m.heap.frame(None, vec![module.clone()], code.slots);
    deeper(m, |m| super::as_model(m, source.unit.is_model(), |m| m.eval(&code.body, &frame)))?;
    m.place = place;
    Ok(Value::Null)
}

pub fn attribute(m: &mut M, module: ObjectId, origin: Origin, key: &Str) -> Flow<Option<Value>> {
    if let Some(field) = m.heap[module].properties.get(key) {
        return Ok(Some(field.value.clone()));
    }
    let object = Value::from(module);
    let name = Str::from(format!("{}.{key}", module_name(m, &object)));
    if let Some(found) = attributes::of_instance(m, &object, key)?.or_else(|| loaded(m, &name)) {
        return Ok(Some(found));
    }
    if origin == Origin::Model && m.runtime.project.find_model(&name).is_some() {
        return try_import(m, &name, false);
    }
    if let Some(hook) = field(m, &object, "__getattr__") {
        let found =
            attributes::unless_missing(m, |m| calls::apply(m, hook.clone(), [key.clone().into()]))?;
        return Ok(found.map(|found| match &found {
            Value::Unknown(unknown)
                if origin == Origin::Model && unknown.library_path().is_some() =>
            {
                unknowns::as_member(unknown).maybe(&unknown.cause)
            }
            _ => found,
        }));
    }
    Ok(match origin {
        _ if matches!(key.as_str(), "__spec__" | "__loader__" | "__builtins__" | "__cached__") => {
            Some(super::unmodelled(m, &format!("`{key}`")))
        }
        _ if key.starts_with("__") && key.as_str() != "__version__" => None,
        Origin::Model => m
            .unmodelled_library(&name, None)
            .as_unknown()
            .map(|unknown| unknowns::as_member(unknown).maybe(&unknown.cause)),
        _ => m.heap[module].open.as_ref().map(Value::any_entries),
    })
}

/// `from module import name`.
pub fn import_name(m: &mut M, module: Value, key: &Str) -> Flow {
    let found = attributes::find(m, &module, key)?;
    if let Some(value) =
        found.clone().filter(|it| !matches!(it, Value::Maybe(_)) || module.doubt().is_some())
    {
        return Ok(certain(value));
    }
    let name = module_name(m, &module);
    let is_package = field(m, &module, "__path__").is_some() && !is_model(m, &name);
    let child =
        if is_package { try_import(m, &format!("{name}.{key}").into(), false)? } else { None };
    if let (Some(Value::Maybe(name)), None, true) = (&found, &child, m.runtime.catches.import) {
        let error = errors::new(m, "ImportError", format!("cannot import name '{key}'"));
        m.may_throw(error, &name.guard);
    }
    let found = match found.map(certain) {
        Some(value) if value.doubt().is_none() => Some(value),
        found => child.or(found),
    };
    found.ok_or_else(|| {
        errors::fail(m, "ImportError", format!("cannot import name '{key}' from '{name}'"))
    })
}

/// `from module import *`.
pub fn import_all(m: &mut M, module: Value, importer: Value) -> Flow {
    let declared = field(m, &module, "__all__");
    split!(m, module => import_all(m, module, importer.clone()));
    let names = match &declared {
        Some(names) => m.items(names)?,
        None if module.doubt().is_none() && class_of(m, &module) != MODULE => {
            return Ok(super::unfollowed(m, "this import"));
        }
        None => attributes::names(m, &module),
    };
    let mut doubt = module.as_object().and_then(|id| m.heap[id].open.clone());
    for name in names {
        match certain(name) {
            Value::Str(name) if declared.is_some() || !name.starts_with('_') => {
                let value = import_name(m, module.clone(), &name)?;
                variables::store(m, &importer, &name, value)?;
            }
            name => doubt = doubt.or_else(|| name.doubt().cloned()),
        }
    }
    let name = module_name(m, &module);
    if is_model(m, &name) {
        doubt = m.unmodelled_library(&name, None).doubt().cloned();
    }
    if let (Some(id), true) = (importer.as_object(), doubt.is_some()) {
        m.heap.edit(id).open = doubt;
    }
    Ok(Value::Null)
}
