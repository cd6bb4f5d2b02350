//! Spring AI's tool callbacks and their schemas.

use super::handlers::{self, Handler};
use super::victools::{self, Options, has_text};
use super::{by_version, data, java_sdk, uses};
use crate::builtins;
use crate::builtins::reflection::Annotations;
use crate::builtins::{Answer, Miss, json, maps, streams};
use crate::prelude::*;
use crate::project::build::Version;
use crate::syntax::Dialect;

pub const NAME: &str = "org.springframework.ai:spring-ai";
pub const DIALECT: &str = "https://json-schema.org/draft/2020-12/schema";
pub const INJECTED: &[&str] = &[
    "McpSyncRequestContext",
    "McpAsyncRequestContext",
    "McpSyncServerExchange",
    "McpAsyncServerExchange",
    "McpTransportContext",
    "McpMeta",
    "CallToolRequest",
];

/// Runs a model for the declared version or, without one, for each that differs.
fn for_version(m: &mut Machine, work: &mut dyn FnMut(&mut Machine, Version) -> Flow) -> Flow {
    let declared = uses(
        m,
        NAME,
        "sdk",
        &["org.springframework.ai:spring-ai-bom", "org.springframework.ai:", ":spring-ai-"],
    );
    by_version(
        m,
        NAME,
        &declared.map_or(vec![[1, 0, 0], [1, 1, 0], [2, 0, 1]], |version| vec![version]),
        work,
    )
}

pub fn options(parameter: &'static str, version: Version) -> Options {
    Options { parameter: Some(parameter), is_recent: version[0] >= 2, has_other_modules: false }
}

fn close(m: &mut Machine, schema: &Value) -> Flow<()> {
    if m.entry(schema, "properties").is_some() && m.entry(schema, "additionalProperties").is_none()
    {
        m.put(schema, "additionalProperties", false.into());
    }
    let inner = if m.is_map(schema) { m.send(schema, "values", &[])? } else { schema.clone() };
    if m.is_list(&inner) {
        m.items(&inner)?.iter().try_for_each(|inner| close(m, inner))
    } else {
        Ok(())
    }
}

pub fn keeps_names(m: &Machine, class: &Class) -> bool {
    class.unit.dialect != Dialect::Java || m.runtime.program.build.keeps_parameter_names()
}

pub fn method_schema(
    m: &mut Machine,
    class: &Class,
    method: &Method,
    parameter: &'static str,
    version: Version,
) -> Flow {
    let options = options(parameter, version);
    let is_callback = parameter == "ToolParam";
    let properties = m.map("Map", Vec::new());
    let required = m.list("List", Vec::new());
    let definitions = m.map("Map", Vec::new());
    let mut takes_request = false;
    for declared in &method.parameters {
        let ty = declared.ty.clone().map(|ty| if declared.is_variadic { ty.array() } else { ty });
        let ty =
            ty.map_or(Type::library("?"), |ty| m.runtime.program.resolve(&Site::of(class), &ty));
        if ty.simple() == "McpTransportContext" && version[0] < 2 {
            return Ok(m.unmodelled("a parameter that only some versions inject"));
        }
        takes_request |= !is_callback && ty.simple() == "CallToolRequest";
        if ty.class.is_none()
            && if is_callback {
                ty.simple() == "ToolContext"
            } else {
                INJECTED.contains(&ty.simple())
            }
            || declared.modifiers.is_marked("McpProgressToken")
        {
            continue;
        }
        let annotations = Annotations::of(m, class, &declared.modifiers)?;
        let rules = victools::spring_rules(m, &annotations, options, ty.is_nullable, false);
        let keeps_names = keeps_names(m, class);
        let Some((description, is_required)) = rules.ok().filter(|_| keeps_names) else {
            return Ok(m.unknown(
                cause::UNMODELLED_FEATURE,
                "the build may not keep the names of parameters, or an annotation's value is \
                 not known",
            ));
        };
        let schema = victools::generate(m, &ty, options)?;
        if is_callback && version >= [1, 0, 3] {
            m.remove(&schema, "format");
        }
        if let Some(own) = options.is_recent.then(|| m.remove(&schema, "$defs")).flatten() {
            maps::put_all(m, &definitions, &own)?;
        }
        if !description.is_nullish() {
            m.put(&schema, "description", description);
        }
        m.put(&properties, declared.name.clone(), schema);
        if is_required {
            m.push(&required, declared.name.clone().into());
        }
    }
    if method.modifiers.has("suspend") && version < [2, 0, 1] {
        return Ok(m.unmodelled("the schema of a suspending function"));
    }
    let dialect = if takes_request && m.items(&properties)?.is_empty() {
        Value::Null
    } else {
        DIALECT.into()
    };
    let definitions = if m.items(&definitions)?.is_empty() { Value::Null } else { definitions };
    let schema = m.record(&[
        ("$schema", dialect),
        ("type", "object".into()),
        ("$defs", definitions),
        ("properties", properties),
        ("required", required),
    ]);
    if is_callback { finished(m, schema, version) } else { as_served(m, schema, version) }
}

/// Closes a callback's schema to other properties.
fn finished(m: &mut Machine, schema: Value, version: Version) -> Flow {
    if version[0] >= 2 {
        close(m, &schema)?
    } else {
        m.put(&schema, "additionalProperties", false.into())
    }
    as_served(m, schema, version)
}

fn as_served(m: &mut Machine, schema: Value, version: Version) -> Flow {
    if version[0] >= 2 || !m.is_map(&schema) {
        return Ok(schema);
    }
    let record = java_sdk::narrowed(m, &schema)?;
    Ok(data::wire_form(m, &record).unwrap_or(record))
}

fn type_schema(m: &mut Machine, ty: &Type, version: Version) -> Flow {
    let schema = victools::generate(m, ty, options("ToolParam", version))?;
    m.put(&schema, "$schema", DIALECT.into());
    Ok(schema)
}

pub fn text_or(m: &Machine, annotation: &Value, element: &str, default: Value) -> Value {
    Some(m.get(annotation, element)).filter(has_text).unwrap_or(default)
}

fn callback(m: &mut Machine, name: Value, description: Value, schema: Value) -> Value {
    let definition = m.library_object(
        "ToolDefinition",
        &[("name", name), ("description", description), ("inputSchema", schema)],
    );
    m.library_object("ToolCallback", &[("definition", definition)])
}

/// The callbacks for the `@Tool` methods that an object's own class declares.
fn callbacks_of(m: &mut Machine, object: &Value) -> Flow<Vec<Value>> {
    let object = object.as_unknown().map_or(object.clone(), |unknown| unknown.defined());
    let Some(own) = m.class_of(&object) else {
        return m.items(&m.unknown_from_any(
            [&object],
            Sort::Any,
            "an object with tools is not known",
        ));
    };
    let lineage = m.runtime.program.lineage(&own);
    let mut found = Vec::new();
    let is_alike =
        |a: &Method, b: &Method| a.name == b.name && a.parameters.len() == b.parameters.len();
    for class in lineage
        .0
        .iter()
        .filter(|class| Rc::ptr_eq(class, &own) || class.kind == ClassKind::Interface)
    {
        let is_overridden = |method: &Method| {
            !Rc::ptr_eq(class, &own) && own.methods.iter().any(|other| is_alike(other, method))
        };
        for method in
            class.methods.iter().filter(|method| method.body.is_some() && !is_overridden(method))
        {
            let inherited = lineage.0[1..]
                .iter()
                .flat_map(|class| class.methods.iter().map(move |method| (class, method)))
                .filter(|(_, other)| is_alike(other, method));
            let Some((holder, marked)) = [(class, method)]
                .into_iter()
                .chain(inherited)
                .find(|(_, method)| method.modifiers.is_marked("Tool"))
            else {
                continue;
            };
            let annotations = Annotations::of(m, holder, &marked.modifiers)?;
            let is_functional = method
                .result
                .as_ref()
                .is_some_and(|ty| matches!(ty.name.as_str(), "Function" | "Supplier" | "Consumer"));
            let Some(tool) = annotations
                .find("org.springframework.ai.tool.annotation.Tool")
                .filter(|_| !is_functional)
            else {
                continue;
            };
            m.place = method.place;
            let schema = for_version(m, &mut |m, version| {
                method_schema(m, class, method, "ToolParam", version)
            })?;
            let [name, description] = ["name", "description"]
                .map(|element| text_or(m, tool, element, method.name.clone().into()));
            let callback = callback(m, name, description, schema);
            handlers::keep(m, &m.get(&callback, "definition"), Handler::method(&object, method));
            let may_be_missed = !Rc::ptr_eq(marked, method)
                && uses(m, NAME, "sdk", &["org.springframework.ai:"])
                    .is_none_or(|version| version < [1, 1, 0]);
            found.push(if may_be_missed {
                callback.maybe(&m.cause(
                    cause::UNMODELLED_FEATURE,
                    "some versions do not see an inherited `@Tool`",
                ))
            } else {
                callback
            });
        }
    }
    Ok(found)
}

fn callbacks(m: &mut Machine, objects: Vec<Value>) -> Flow {
    let objects = m.list("List", objects);
    streams::gather(m, &objects, |m, object| callbacks_of(m, &object))
        .map(|found| m.list("Array", found))
}

pub fn call_static(m: &mut Machine, name: &str, a: &Args) -> Answer {
    let values = |m: &mut Machine| {
        if a.len() == 1 && m.is_list(&a.get(0)) { m.items(&a.get(0)) } else { Ok(a.values.clone()) }
    };
    Ok(match name {
        "ToolCallbacks.from" => values(m).and_then(|objects| callbacks(m, objects))?,
        "ToolCallbackProvider.from" => {
            let callbacks = values(m).map(|values| m.list("Array", values))?;
            m.library_object("ToolCallbackProvider", &[("callbacks", callbacks)])
        }
        "MethodToolCallbackProvider.builder"
        | "MethodToolCallback.builder"
        | "FunctionToolCallback.builder" => {
            m.library_object("CallbackBuilder", &[("name", a.get(0))])
        }
        "ToolDefinition.builder" | "DefaultToolDefinition.builder" => {
            data::builder(m, "ToolDefinition", &[], &Args::default())?
        }
        _ if name.starts_with("McpToolUtils.to") && name.contains("ToolSpecification") => {
            let callbacks = values(m).map(|values| m.list("List", values))?;
            let mut tools = streams::gather(m, &callbacks, |m, callback| {
                tool_of(m, &callback)
                    .map(|tool| vec![m.library_object("Specification", &[("definition", tool)])])
            })?;
            if m.is_list(&a.get(0)) || name.ends_with('s') {
                m.list("List", tools)
            } else {
                tools.swap_remove(0)
            }
        }
        _ => return Err(Miss::Absent),
    })
}

pub fn call(m: &mut Machine, this: &Value, name: &str, a: &Args) -> Answer {
    let [objects, definition, description, schema, input] =
        ["toolObjects", "toolDefinition", "description", "inputSchema", "inputType"]
            .map(|name| m.get(this, name));
    Ok(match (m.tag(this), name) {
        ("ToolCallback", "getToolDefinition") => m.get(this, "definition"),
        ("ToolCallbackProvider", "getToolCallbacks") => m.get(this, "callbacks"),
        ("CallbackBuilder", "build") if !objects.is_nullish() => {
            let callbacks = m.items(&objects).and_then(|objects| callbacks(m, objects))?;
            m.library_object("ToolCallbackProvider", &[("callbacks", callbacks)])
        }
        ("CallbackBuilder", "build") if !definition.is_nullish() => {
            m.library_object("ToolCallback", &[("definition", definition)])
        }
        ("CallbackBuilder", "build") => {
            let schema =
                match m.type_in(&input).filter(|ty| !has_text(&schema) && ty.class.is_some()) {
                    Some(ty) => for_version(m, &mut |m, version| {
                        type_schema(m, &ty, version).and_then(|schema| finished(m, schema, version))
                    })?,
                    None => Some(schema)
                        .filter(has_text)
                        .unwrap_or_else(|| m.unmodelled("the schema of a function's input")),
                };
            let description = Some(description)
                .filter(has_text)
                .unwrap_or_else(|| m.unmodelled("a description made from a name"));
            callback(m, m.get(this, "name"), description, schema)
        }
        ("CallbackBuilder", _) if a.len() > 0 && !builtins::is_universal(name) => {
            let value = if name == "toolObjects" {
                a.spread(m, 0).map(|objects| m.list("List", objects))?
            } else {
                a.get(0)
            };
            m.set(this, name, value);
            this.clone()
        }
        _ => return Err(Miss::Absent),
    })
}

pub fn tool_of(m: &mut Machine, callback: &Value) -> Flow {
    let definition = m.send(callback, "getToolDefinition", &[])?;
    let [name, description, mut schema] = ["name", "description", "inputSchema"]
        .map(|field| m.send(&definition, field, &[]).unwrap_or_else(|_| m.unmodelled(field)));
    if !m.is_map(&schema) {
        let parsed = json::parse(m, &schema, false)
            .unwrap_or_else(|_| m.unknown_from_any([&schema], Sort::Any, "a schema is not JSON"));
        schema = for_version(m, &mut |m, version| as_served(m, parsed.clone(), version))?;
    }
    m.place = definition.as_object().map_or(m.place, |id| m.heap[id].place);
    let description = Some(description)
        .filter(has_text)
        .unwrap_or_else(|| m.unmodelled("a description made from a name"));
    Ok(m.library_object(
        "Tool",
        &[("name", name), ("description", description), ("inputSchema", schema)],
    ))
}
