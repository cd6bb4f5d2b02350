//! Koin's modules. One object stands for the application, its modules and its scopes.

use crate::builtins::{Answer, Miss, with_receiver};
use crate::prelude::*;
use crate::runtime::types::{self, Fit};
use crate::runtime::{calls, classes};
use crate::syntax::CONSTRUCTOR;

fn definitions(m: &mut Machine) -> Flow<Vec<Value>> {
    let koin = m.singleton("Koin");
    let loaded = m.get(&koin, "loaded");
    if loaded.is_nullish() { Ok(Vec::new()) } else { m.items(&loaded) }
}

fn append(m: &mut Machine, holder: &Value, list: &str, items: Vec<Value>) -> Flow {
    let earlier = m.get(holder, list);
    let all = if earlier.is_nullish() { items } else { [m.items(&earlier)?, items].concat() };
    let all = m.list("List", all);
    m.set(holder, list, all);
    Ok(holder.clone())
}

/// None while the definition is being built.
fn instance(m: &mut Machine, definition: &Value) -> Flow<Option<Value>> {
    if let Value::Null = m.get(definition, "state") {
        m.on_all_paths(|m| {
            m.set(definition, "state", "building".into());
            let koin = m.singleton("Koin");
            let function = m.get(definition, "function");
            let value = match m.special_in(&function).cloned() {
                Some(Special::Reference(context, None, name))
                    if let Some(class) = m.runtime.program.meaning(&context.site, &name).class =>
                {
                    let count = class
                        .methods_named(CONSTRUCTOR)
                        .next()
                        .map_or(0, |method| method.parameters.len());
                    let values: Vec<Value> =
                        (0..count).map(|_| m.library_object("Inferred", &[])).collect();
                    classes::new(m, &context, &Type::of(&class), Args::of(&values))
                }
                _ => calls::call_value(
                    m,
                    &function,
                    Some(koin),
                    Args::of(&[m.unmodelled("a parameter of a Koin definition")]),
                ),
            };
            m.set(definition, "state", if value.is_ok() { "built".into() } else { Value::Null });
            value.inspect(|value| m.set(definition, "value", value.clone()))
        })?;
    }
    Ok(m.get(definition, "state").is(&"built".into()).then(|| m.get(definition, "value")))
}

/// A definition without a written type has the type of what it gives, which only building it shows.
pub fn resolve(m: &mut Machine, ty: &Type, qualifier: &Value, wants_all: bool) -> Flow {
    let ty = &if wants_all { ty.argument(0) } else { ty.clone() };
    let mut all = definitions(m)?;
    if let Some(in_doubt) = all.iter().find(|definition| definition.doubt().is_some()) {
        return Ok(m.unknown_from_any([in_doubt], Sort::Any, ""));
    }
    all.retain(|definition| wants_all || m.get(definition, "qualifier").is(qualifier));
    let is_declared = |m: &Machine, definition: &Value| {
        ["type", "bound"]
            .iter()
            .filter_map(|key| m.type_in(&m.get(definition, key)))
            .any(|own| own.name == ty.name)
    };
    let declared: Vec<Value> =
        all.iter().filter(|definition| is_declared(m, definition)).cloned().collect();
    let mut found: Vec<Value> = Vec::new();
    for definition in declared.iter().rev().take(if wants_all { usize::MAX } else { 1 }).rev() {
        found.extend(instance(m, definition)?);
    }
    if wants_all && !found.is_empty() {
        return Ok(m.list("List", found));
    }
    if let Some(value) = found.pop() {
        return Ok(value);
    }
    // Building the wrong one could need what is being built, so one that names the type goes first.
    all.retain(|definition| m.get(definition, "type").is_nullish() && !wants_all);
    let names_type = |definition: &Value| {
        m.sources
            .excerpt(definition.as_object().map_or(Place::NONE, |id| m.heap[id].place), 80)
            .lines()
            .next()
            .is_some_and(|line| line.contains(ty.simple()))
    };
    all.sort_by_key(|definition| !names_type(definition));
    let is_modelled = ty.class.is_some()
        || ["Server", "List", "Json", "Map", "Set", "String"].contains(&ty.simple());
    for definition in all.into_iter().filter(|_| is_modelled) {
        let value = instance(m, &definition)?.filter(|value| {
            types::fit(m, value, ty) >= Fit::Inherits
                || (m.tag(value) == "Mapper" && ty.simple() == "Json")
        });
        if let Some(value) = value {
            return Ok(value);
        }
    }
    Ok(m.unknown(
        cause::UNMODELLED_LIBRARY,
        format!("no Koin definition is known to give a `{}`", ty.simple()),
    ))
}

pub fn call_static(m: &mut Machine, name: &str, a: &Args) -> Answer {
    if !m.runtime.program.build.has("koin") {
        return Err(Miss::Absent);
    }
    let scope = match name {
        "module" => m.library_object("Koin", &[]),
        "startKoin" | "koinApplication" | "getKoin" | "GlobalContext.get" | "inject" | "get" => {
            m.singleton("Koin")
        }
        "KoinJavaComponent.get" => {
            let ty = m.type_in(&a.get(0)).ok_or(Miss::Unknown)?;
            return Ok(resolve(m, &ty, &Value::Null, false)?);
        }
        "named" => return Ok(a.text(0)?.into()),
        _ => return Err(Miss::Absent),
    };
    if matches!(name, "inject" | "get") {
        return call(m, &scope, name, a, false);
    }
    if calls::is_callable(m, &a.last()) {
        with_receiver(m, &a.last(), &scope)?;
    }
    Ok(scope)
}

pub fn call(m: &mut Machine, this: &Value, name: &str, a: &Args, is_property: bool) -> Answer {
    let qualifier =
        a.find("qualifier", 0).filter(|value| value.as_str().is_some()).unwrap_or(Value::Null);
    Ok(match name {
        "getKoin" => this.clone(),
        _ if is_property => return Err(Miss::Absent),
        "single" | "factory" | "singleOf" | "factoryOf" => {
            let ty = a.types.first().map_or(Value::Null, |ty| m.special(Special::Type(ty.clone())));
            let definition = m.library_object(
                "Koin",
                &[
                    ("function", if name.ends_with("Of") { a.get(0) } else { a.last() }),
                    ("type", ty),
                    ("qualifier", qualifier),
                ],
            );
            append(m, this, "definitions", vec![definition.clone()])?;
            definition
        }
        "bind" => {
            let bound = a.types.first().map_or(a.get(0), |ty| m.special(Special::Type(ty.clone())));
            m.set(this, "bound", bound);
            this.clone()
        }
        "modules" | "includes" => {
            for module in if m.is_list(&a.get(0)) { m.items(&a.get(0))? } else { a.values.clone() }
            {
                let own = m.get(&module.present(), "definitions");
                let own = if own.is_nullish() { Vec::new() } else { m.items(&own)? };
                append(m, this, if name == "modules" { "loaded" } else { "definitions" }, own)?;
            }
            this.clone()
        }
        "get" | "getAll" | "inject" => {
            let wants_all = name == "getAll";
            let value = match a.types.first().cloned() {
                Some(ty) => resolve(
                    m,
                    &if wants_all {
                        Type { arguments: vec![ty], ..Type::library("List") }
                    } else {
                        ty
                    },
                    &qualifier,
                    wants_all,
                )?,
                None => m.library_object(
                    "Inferred",
                    &[("qualifier", qualifier), ("all", wants_all.into())],
                ),
            };
            if name == "inject" { m.library_object("Lazy", &[("value", value)]) } else { value }
        }
        _ => return Err(Miss::Absent),
    })
}
