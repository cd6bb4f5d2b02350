//! Calls into code that cannot be read, and the causes that they leave.

use std::sync::LazyLock;

use mcp_passport_analyzer_engine::summary::{Calls, Changes};
use mcp_passport_analyzer_engine::{Arguments, Summaries, Summary};

use super::escape;
use crate::prelude::*;
use crate::syntax::qualified;

pub static SUMMARIES: LazyLock<Summaries> =
    LazyLock::new(|| Summaries::parse(include_str!("../../models/summaries.toml")));

/// The summaries name each class of these that can keep or change an argument.
const NAMED_IN_FULL: &[&str] =
    &["java.util", "java.util.concurrent", "java.util.function", "java.util.stream"];

/// A name with the package that the imports of the running code give it, as far as the summaries
/// tell. One that `is_free` is no member of a receiver, so some import must bring it.
fn with_package(m: &Machine, path: &str, is_free: bool) -> String {
    let first = path.split(['.', '(']).next().unwrap_or_default();
    let is_qualified =
        path[first.len()..].starts_with('.') && first.starts_with(char::is_lowercase);
    let unit = m.runtime.program.unit_at(m.place).filter(|_| !is_qualified);
    let Some(unit) = unit.filter(|_| SUMMARIES.find(path).is_none()) else { return path.into() };
    if let Some((_, import)) = unit.imports.iter().find(|(local, _)| local == first) {
        return format!("{import}{}", &path[first.len()..]);
    }
    let address = |path: &str| SUMMARIES.find(path).map(std::ptr::from_ref);
    let is_library = |package: &&str| !m.runtime.program.has_package(package);
    let wildcards = || unit.wildcards.iter().map(String::as_str).filter(is_library);
    let names_it = |package: &&str| address(&qualified(package, path)) != address(package);
    let named = wildcards().chain(["java.lang", "kotlin"]).find(names_it);
    let package =
        named.or_else(|| widest(wildcards().filter(|it| is_free && !NAMED_IN_FULL.contains(it))));
    qualified(package.unwrap_or_default(), path).to_string()
}

/// The package whose summary allows for those of all the others, if each has one.
fn widest<'a>(packages: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let summaries = packages.map(|package| Some((package, SUMMARIES.find(package)?)));
    let summaries: Vec<(&str, &Summary)> = summaries.collect::<Option<_>>()?;
    let covers = |wide: &Summary, other: &Summary| {
        wide.changes == other.changes
            && wide.effect == other.effect
            && (wide.fails || !other.fails)
            && [other.calls, Calls::AnyTime].contains(&wide.calls)
    };
    let widest =
        summaries.iter().find(|(_, wide)| summaries.iter().all(|(_, other)| covers(wide, other)));
    widest.map(|(package, _)| *package)
}

pub fn has_summary(m: &Machine, path: &str) -> bool {
    SUMMARIES.find(&with_package(m, path, false)).is_some()
}

/// Calls a library's function or constructor.
pub fn call_library(m: &mut Machine, path: &str, this: &Value, args: &Args) -> Flow {
    call_at(m, path, missing_library(m, path), this, args)
}

/// Calls a method of an unknown.
pub fn call_unknown(m: &mut Machine, receiver: &Unknown, name: &str, args: &Args) -> Flow {
    let owner = match (receiver.library_path(), receiver.ty) {
        (Some(path), _) => path,
        (_, Sort::Text) => "java.lang.String",
        (_, Sort::Number | Sort::Bool) => "java.lang.Number",
        _ => "",
    };
    let path = if owner.is_empty() { String::new() } else { format!("{owner}.{name}") };
    let result = call_from(m, &path, receiver.part(""), &Value::Null, args)?;
    if result.as_unknown().is_some_and(|result| m.summary_of(result).changes == Changes::All) {
        escape::call_escaped(m, name, args, &receiver.cause)?;
    }
    Ok(result)
}

/// An empty path says nothing of the callee.
pub fn call_at(m: &mut Machine, path: &str, cause: Rc<Cause>, this: &Value, args: &Args) -> Flow {
    call_from(m, path, Unknown::new(cause, Sort::Any), this, args)
}

/// The result has the cause and the origins of `source`.
fn call_from(m: &mut Machine, path: &str, source: Unknown, this: &Value, args: &Args) -> Flow {
    let hint = match path {
        "" => Hint::None,
        _ => Hint::Member(with_package(m, path, true).into()),
    };
    let callee = Unknown { hint, ..source };

    let summary = m.summary_of(&callee);
    let mut values: Vec<Value> = args.all().chain([this]).cloned().collect();
    let sent = Arguments::new(Value::Null, values.clone());
    if summary.changes == Changes::Nothing {
        values = values.iter().flat_map(|value| escape::functions_in(m, value)).collect();
    } else {
        if values.iter().any(|value| matches!(m.tag(value), "ServerBuilder" | "Server")) {
            m.seen.escapes.push(callee.cause.clone());
        }
        let types = values.iter().filter_map(|value| m.type_in(value)).chain(args.types.clone());
        for class in types.filter_map(|ty| ty.class).collect::<Vec<_>>() {
            escape::expose_class(m, &class, &callee.cause);
        }
    }
    m.call_reaching(&callee, summary, &sent, &Arguments::new(Value::Null, values))
}

/// An unknown of a declared type, whose summary then holds for its methods.
pub fn of_type(unknown: &Unknown, ty: &Type) -> Value {
    Unknown { hint: Hint::Member(ty.name.clone()), ..unknown.clone() }.into()
}

pub fn missing_library(m: &Machine, path: &str) -> Rc<Cause> {
    let program = &m.runtime.program;
    let modules = &program.build.missing_modules;
    let root = |name: &str| name.split('.').take(2).collect::<String>();
    let is_own = !path.contains('.')
        || path.starts_with(char::is_uppercase)
        || program.files.first().is_some_and(|file| root(&file.package) == root(path));
    let is_named = |module: &&String| {
        module.rsplit([':', '-', '.']).next().is_some_and(|word| path.contains(word))
    };
    let dependency = modules
        .iter()
        .find(is_named)
        .or(modules.first())
        .filter(|_| is_own)
        .map(|name| name.as_str().into());
    Rc::new(Cause {
        dependency,
        ..(*m.cause(cause::UNMODELLED_LIBRARY, format!("comes from `{path}`, which has no model")))
            .clone()
    })
}

/// A module of the same project, whose classes a framework would scan too.
pub fn missing_module(m: &Machine, module: &str) -> Rc<Cause> {
    let cause = m.cause(cause::UNMODELLED_LIBRARY, format!("the module {module} may add to it"));
    Rc::new(Cause { dependency: Some(module.into()), ..(*cause).clone() })
}

pub fn damaged(m: &Machine, place: Place) -> Rc<Cause> {
    Rc::new(Cause { place, ..(*m.cause(cause::SYNTAX, "a declaration cannot be read")).clone() })
}
