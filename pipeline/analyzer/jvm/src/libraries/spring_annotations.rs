//! Spring AI's `@McpTool`, `@McpPrompt` and `@McpResource`.

use super::handlers::{self, Handler};
use super::server;
use super::spring_ai::*;
use super::victools::{self};
use crate::builtins::reflection::Annotations;
use crate::prelude::*;
use crate::project::build::Version;
use crate::runtime::types::basic;

fn annotated_tool(
    m: &mut Machine,
    class: &Class,
    method: &Method,
    tool: &Value,
    version: Version,
) -> Flow {
    let name = text_or(m, tool, "name", method.name.clone().into());
    let given = m.get(tool, "annotations");
    let defaults = [
        ("title", "".into()),
        ("readOnlyHint", false.into()),
        ("destructiveHint", true.into()),
        ("idempotentHint", false.into()),
        ("openWorldHint", true.into()),
    ];
    let hints = m.library_object(
        "ToolAnnotations",
        &defaults.map(|(hint, default)| {
            (hint, Some(m.get(&given, hint)).filter(|value| !value.is_nullish()).unwrap_or(default))
        }),
    );
    let title = text_or(m, tool, "title", text_or(m, &hints, "title", name.clone()));
    let result = method
        .result
        .as_ref()
        .map_or(Type::library("?"), |ty| m.runtime.program.resolve(&Site::of(class), ty));
    let is_milestone = m
        .runtime
        .program
        .build
        .version(&["org.springframework.ai:"])
        .is_some_and(|(text, _)| text.starts_with("1.1.0-M"));
    let output = match m.get(tool, "generateOutputSchema") {
        Value::Null if is_milestone && basic(result.short()) != "String" => {
            m.unmodelled("a milestone release's default for output schemas")
        }
        Value::Null | Value::Bool(false) => Value::Null,
        _ if ["String", "int", "long", "double", "float", "boolean"]
            .contains(&basic(result.short()))
            || matches!(result.simple(), "void" | "Void" | "Unit" | "CallToolResult") =>
        {
            Value::Null
        }
        _ if result.class.as_ref().is_none_or(|class| class.kind == ClassKind::Enum) => {
            m.unmodelled("the output schema of this type")
        }
        _ => {
            let schema = victools::generate(
                m,
                &result,
                options(if version[0] >= 2 { "ToolParam" } else { "McpToolParam" }, version),
            )?;
            m.put(&schema, "$schema", DIALECT.into());
            schema
        }
    };
    let input = method_schema(m, class, method, "McpToolParam", version)?;
    let description =
        Some(m.get(tool, "description")).filter(|text| !text.is_nullish()).unwrap_or("".into());
    Ok(m.library_object(
        "Tool",
        &[
            ("name", name),
            ("title", title),
            ("description", description),
            ("inputSchema", input),
            ("outputSchema", output),
            ("annotations", hints),
        ],
    ))
}

fn prompt(
    m: &mut Machine,
    class: &Class,
    method: &Method,
    prompt: &Value,
    version: Version,
) -> Flow {
    let mut arguments = Vec::new();
    for parameter in &method.parameters {
        let annotations = Annotations::of(m, class, &parameter.modifiers)?;
        let ty = parameter.ty.as_ref().map_or("", |ty| crate::syntax::last_segment(&ty.name));
        if matches!(ty, "GetPromptRequest" | "Map")
            || (version[0] >= 2
                && (INJECTED.contains(&ty) || parameter.modifiers.is_marked("McpProgressToken")))
        {
            continue;
        }
        let own = if keeps_names(m, class) {
            parameter.name.clone().into()
        } else {
            m.unmodelled("a parameter's name that the build may not keep")
        };
        let fields = match annotations.find("McpArg") {
            Some(given) => [
                text_or(m, given, "name", own),
                text_or(m, given, "description", "".into()),
                matches!(m.get(given, "required"), Value::Bool(true)).into(),
            ],
            None => [own, format!("Parameter of type {ty}").into(), false.into()],
        };
        arguments.push(m.library_object(
            "PromptArgument",
            &["name", "description", "required"].into_iter().zip(fields).collect::<Vec<_>>(),
        ));
    }
    let arguments = m.list("List", arguments);
    let text = |m: &Machine, element| text_or(m, prompt, element, "".into());
    Ok(m.library_object(
        "Prompt",
        &[
            ("name", text_or(m, prompt, "name", method.name.clone().into())),
            ("title", text(m, "title")),
            ("description", text(m, "description")),
            ("arguments", arguments),
        ],
    ))
}

pub fn add_annotated(
    m: &mut Machine,
    server: &Value,
    bean: &Value,
    class: &Class,
    is_async: bool,
    is_stateless: bool,
) -> Flow {
    for method in class.methods.iter().filter(|method| {
        ["McpTool", "McpPrompt", "McpResource"].iter().any(|name| method.modifiers.is_marked(name))
    }) {
        let is_reactive = method.result.as_ref().is_some_and(|ty| {
            matches!(crate::syntax::last_segment(&ty.name), "Mono" | "Flux" | "Publisher")
        });
        let needs_session =
            method.parameters.iter().filter_map(|parameter| parameter.ty.as_ref()).any(|ty| {
                ty.name.ends_with("RequestContext") || ty.name.ends_with("ServerExchange")
            });
        let annotations = Annotations::of(m, class, &method.modifiers)?;
        m.place = method.place;
        for (ty, annotation) in annotations.0.iter().filter(|(ty, _)| {
            ty.name.starts_with("org.spring")
                && is_reactive == is_async
                && !(is_stateless && needs_session)
        }) {
            // The annotations moved into Spring AI with its version 2.
            let version =
                if ty.name.starts_with("org.springframework.") { [2, 0, 1] } else { [1, 1, 0] };
            let (kind, definition) = match ty.simple() {
                "McpTool" => ("tools", annotated_tool(m, class, method, annotation, version)?),
                "McpPrompt" => ("prompts", prompt(m, class, method, annotation, version)?),
                "McpResource" => {
                    let uri = m.get(annotation, "uri");
                    let (tag, key) = if uri.as_str().is_some_and(|uri| uri.contains('{')) {
                        ("ResourceTemplate", "uriTemplate")
                    } else {
                        ("Resource", "uri")
                    };
                    let texts = [
                        ("name", method.name.as_str()),
                        ("description", ""),
                        ("mimeType", "text/plain"),
                    ]
                    .map(|(name, default)| (name, text_or(m, annotation, name, default.into())));
                    ("resources", m.library_object(tag, &[&[(key, uri)], &texts[..]].concat()))
                }
                _ => continue,
            };
            if !m.get(annotation, "metaProvider").is_nullish() {
                m.set(&definition, "meta", m.unmodelled("a provider of metadata"));
            }
            if kind == "tools" {
                handlers::keep(m, &definition, Handler::method(bean, method));
            }
            server::add(m, server, kind, &definition)?;
        }
    }
    Ok(Value::Null)
}
