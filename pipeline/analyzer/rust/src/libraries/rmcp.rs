//! rmcp's attribute macros. They are expanded to source that calls the model in `models/rmcp`.

use std::rc::Rc;

use semver::Version;

use super::{Expansion, catalog};
use crate::project::item::Item;
use crate::project::program::Program;
use crate::syntax::attributes::Attributes;
use crate::syntax::{Snippet, Syntax, literal};

const HINTS: [&str; 5] =
    ["title", "read_only_hint", "destructive_hint", "idempotent_hint", "open_world_hint"];
/// Attributes that are no macros, and so are still there when one below them is expanded.
const INERT: [&str; 9] =
    ["allow", "expect", "warn", "deny", "deprecated", "inline", "must_use", "doc", "skip"];

fn since(version: &Version, least: &str) -> bool {
    *version >= catalog::version(least)
}

fn optional(source: Option<&str>) -> String {
    source.map_or_else(|| "None".to_owned(), |source| format!("Some({source})"))
}

/// The description that doc comments give: their lines, trimmed, without the empty ones.
fn documentation(version: &Version, attributes: &Attributes) -> Option<String> {
    let mut lines = Vec::new();
    let mut is_past_marker = false;
    for attribute in &attributes.0 {
        let source = attribute
            .value
            .as_ref()
            .filter(|_| attribute.name == "doc")
            .map(|value| value.text.as_str());
        match (attribute.name.as_str(), source.map(|source| (source, literal::string(source)))) {
            (_, Some((_, Some(line)))) if line.trim().is_empty() => {}
            (_, Some((_, Some(line)))) => lines.push(format!("{:?}", line.trim())),
            (_, Some((source, None))) if since(version, "0.7") => lines.push(source.to_owned()),
            ("tool" | "prompt", _) => is_past_marker = true,
            ("cfg", _) => {}
            // Before 3.12, any attribute that the macro sees makes it forget the lines so far.
            (name, _) if !since(version, "3.12") && (is_past_marker || INERT.contains(&name)) => {
                lines.clear()
            }
            _ => {}
        }
    }
    (!lines.is_empty()).then(|| format!("concat!({})", lines.join(", \"\\n\", ")))
}

fn argument_of<'a>(ty: &'a Syntax, wrapper: &str) -> Option<&'a Syntax> {
    let arguments = ty
        .field("type_arguments")
        .filter(|_| ty.kind() == "generic_type" && ty.last_name() == wrapper);
    arguments?.named().next()
}

/// `NAME_tool_attr` or `NAME_prompt_attr`, for a function that is marked as a tool or prompt.
pub fn definition_function(program: &Program, function: &Item) -> Option<String> {
    let kind = ["tool", "prompt"].into_iter().find(|kind| function.attributes.has(kind))?;
    let version = program.version_of("rmcp").filter(|_| function.kind() == "function_item")?;
    let given = function.attributes.within(&[kind]);
    let written_name = function.syntax.field("name")?.text();
    let own_name =
        format!("{:?}", if since(&version, "3.14") { &function.name } else { written_name });
    let name = given.source("name").unwrap_or(&own_name);
    let head = format!("fn {}_{kind}_attr()", function.name);
    let mut types = function.parameters().filter_map(|parameter| parameter.field("type"));
    let parameters = types
        .find(|ty| ty.kind() != "reference_type" && ty.last_name() == "Parameters")
        .map(Syntax::text);
    if !since(&version, "0.2") && parameters.is_none() {
        return Some(format!(
            "{head} {{ {} }}",
            first_series_tool(program, function, name, &given)
        ));
    }
    let documentation = documentation(&version, &function.attributes);
    let [title, icons, meta] = ["title", "icons", "meta"].map(|key| optional(given.source(key)));
    let description = optional(given.source("description").or(documentation.as_deref()));
    let shared = format!(
        "name: {name}, title: {title}, description: {description}, icons: {icons}, meta: {meta}"
    );
    let code = |key: &str| given.get(key).and_then(|meta| meta.code()).map(|code| code.text);
    if kind == "prompt" {
        let derived =
            parameters.map(|ty| format!("::rmcp::cached_arguments_from_schema::<{ty}>()"));
        let arguments = code("arguments").or(derived).unwrap_or_else(|| optional(None));
        return Some(format!("{head} {{ ::rmcp::Prompt {{ {shared}, arguments: {arguments} }} }}"));
    }
    let input = code("input_schema").or(parameters.map(|ty| format!("::rmcp::input_of::<{ty}>()")));
    let input = input.unwrap_or_else(|| "::rmcp::schema_for_empty_input()".to_owned());
    let result = function.syntax.field("return_type").filter(|_| since(&version, "0.4"));
    let json = result.and_then(|ty| argument_of(argument_of(ty, "Result").unwrap_or(ty), "Json"));
    let output =
        code("output_schema").or(json.map(|ty| format!("::rmcp::output_of::<{}>()", ty.text())));
    let annotations = given.get("annotations").map(|hints| {
        let fields = HINTS.map(|hint| {
            let value = hints
                .list
                .get(hint)
                .map(|meta| meta.value.as_ref().map_or("true", |value| &value.text));
            format!("{hint}: {}", optional(value))
        });
        format!("::rmcp::ToolAnnotations {{ {} }}", fields.join(", "))
    });
    let support =
        given.get("execution").map(|execution| optional(execution.list.source("task_support")));
    let execution = support.map(|support| format!("::rmcp::ToolExecution::named({support})"));
    let [output, annotations, execution] =
        [output, annotations, execution].map(|source| optional(source.as_deref()));
    Some(format!(
        "{head} {{ ::rmcp::Tool {{ {shared}, input_schema: {input}, output_schema: {output}, \
         annotations: {annotations}, execution: {execution} }} }}"
    ))
}

/// `NAME_tool_call`, which gives a tool's function what its parameters ask for.
pub fn calling_function(program: &Program, function: &Item) -> Option<String> {
    let is_tool = function.attributes.has("tool") && function.kind() == "function_item";
    program.version_of("rmcp").filter(|_| is_tool)?;
    let types = function.parameters().filter_map(|parameter| parameter.field("type"));
    let given = types.map(|ty| match argument_of(ty, "Parameters") {
        Some(inner) => format!("::rmcp::Parameters(context.parameters::<{}>())", inner.text()),
        None => "::rmcp::request()".to_owned(),
    });
    let receiver = function.takes_self().then(|| "context.service".to_owned());
    let given = receiver.into_iter().chain(given).collect::<Vec<_>>().join(", ");
    let name = function.syntax.field("name")?.text();
    Some(format!("fn {}_tool_call(context: _) {{ Self::{name}({given}) }}", function.name))
}

/// In 0.1, parameters are marked one by one, or one of them stands for all.
fn first_series_tool(program: &Program, function: &Item, name: &str, given: &Attributes) -> String {
    let module = program.module(function.module);
    let parameters =
        function.syntax.field("parameters").map(|list| module.owner.configuration.members(list));
    let mut fields = String::new();
    let mut ty = None;
    let gathered = format!("__{}ToolCallParam", function.name.to_ascii_uppercase());
    for (attributes, parameter) in parameters.iter().flatten() {
        let marker = attributes.within(&["tool"]);
        let written = parameter.field("type").map_or("", Syntax::text);
        if marker.has("param") {
            for kept in attributes.all("serde").chain(attributes.all("schemars")) {
                fields += &format!("#[{}] ", kept.source.text);
            }
            fields +=
                &format!("{}: {written}, ", parameter.field("pattern").map_or("", Syntax::text));
            ty = Some(gathered.as_str());
        } else if marker.has("aggr") || marker.has("req") {
            ty = Some(written);
        }
    }
    let schema = ty.map_or("::rmcp::schema_for_empty_input()".to_owned(), |ty| {
        format!("::rmcp::schema_for_type::<{ty}>()")
    });
    let description = given.source("description").unwrap_or("::rmcp::missing_description()");
    format!(
        "#[derive(JsonSchema)] struct {gathered} {{ {fields} }} \
         ::rmcp::Tool::new({name}, {description}, {schema})"
    )
}

fn router_function(name: &str, kind: &str, functions: &[&str], is_open: bool) -> String {
    let routes: String = functions
        .iter()
        .map(|own| match kind {
            "tool" => format!("router.add_tool(Self::{own}_tool_attr(), Self::{own}_tool_call);"),
            _ => format!("router.add_definition(Self::{own}_{kind}_attr());"),
        })
        .collect();
    let rest = if is_open { "router.add_unknown();" } else { "" };
    format!("fn {name}() {{ let mut router = ::rmcp::ToolRouter::new(); {routes} {rest} router }}")
}

fn list_function(kind: &str, router: &str) -> String {
    let result = if kind == "tool" { "ListToolsResult" } else { "ListPromptsResult" };
    format!(
        "fn list_{kind}s(&self) {{ Ok(::rmcp::{result}::with_all_items({router}.list_all())) }}"
    )
}

/// `tool_box!(Type { a, b } name)` and `tool_box!(@derive name)`.
pub fn tool_box(arguments: &Syntax) -> Option<String> {
    let tokens = arguments.tokens();
    let name = tokens.get(2).map_or("tool_box", Syntax::text);
    if tokens.first()?.text() == "@" {
        return Some(list_function("tool", &format!("Self::{name}()")));
    }
    let functions = tokens.get(1)?.tokens();
    let functions: Vec<&str> =
        functions.iter().map(Syntax::name).filter(|name| *name != ",").collect();
    Some(router_function(name, "tool", &functions, false))
}

pub fn expand_impl(program: &Program, block: &Item) -> Expansion {
    let Some(version) = program.version_of("rmcp").filter(|_| !block.is_model) else {
        return Expansion::default();
    };
    let mut members = String::new();
    let mut beside = None;
    let marked = |kind: &str| -> Vec<&str> {
        let is_marked = |member: &&Rc<Item>| member.attributes.has(kind);
        block.members.iter().filter(is_marked).map(|member| member.name.as_str()).collect()
    };
    let is_broken =
        block.syntax.has_broken_outline() || block.attributes.not_understood().is_some();
    if let Some(tool_box) = block.attributes.within(&["tool"]).get("tool_box") {
        let name = tool_box.value.as_ref().map_or("tool_box", |name| &name.text);
        members += &match block.trait_name() {
            Some(_) => list_function("tool", &format!("Self::{name}()")),
            None => router_function(name, "tool", &marked("tool"), is_broken),
        };
    }
    for kind in ["tool", "prompt"] {
        let router = format!("{kind}_router");
        let handler = format!("{kind}_handler");
        let chosen = |given: &Attributes| {
            given.get("router").and_then(|meta| meta.code()).map(|code| code.text)
        };
        if let Some(attribute) = block.attributes.get(&router) {
            let name = chosen(&attribute.list).unwrap_or(router.clone());
            members += &router_function(&name, kind, &marked(kind), is_broken);
            if attribute.list.has("server_handler") {
                let [generics, ty] = ["type_parameters", "type"]
                    .map(|part| block.syntax.field(part).map_or("", Syntax::text));
                beside = Some(format!(
                    "#[tool_handler(router = Self::{name}())] impl{generics} \
                     ::rmcp::ServerHandler for {ty} {{}}"
                ));
            }
        }
        if let Some(attribute) = block.attributes.get(&handler) {
            let usual = if since(&version, "1.4") {
                format!("Self::{router}()")
            } else {
                format!("self.{router}")
            };
            let router = chosen(&attribute.list).unwrap_or(usual);
            if kind == "prompt" || block.member("list_tools").is_none() {
                members += &list_function(kind, &router);
            }
            if kind == "tool" && block.member("call_tool").is_none() {
                members += &format!(
                    "fn call_tool(&self, request: _) {{ \
                     {router}.call(::rmcp::ToolCallContext::new(self, request)) }}"
                );
            }
        }
    }
    let has_prompts = block.attributes.has("prompt_handler");
    if since(&version, "1.4")
        && block.member("get_info").is_none()
        && (has_prompts || block.attributes.has("tool_handler"))
    {
        let given = block.attributes.within(&["tool_handler"]);
        let [name, own_version, instructions] =
            ["name", "version", "instructions"].map(|key| optional(given.source(key)));
        members += &format!(
            "fn get_info(&self) {{ ::rmcp::generated_info({name}, {own_version}, \
             {instructions}, {has_prompts}, (env!(\"CARGO_CRATE_NAME\"), \
             env!(\"CARGO_PKG_VERSION\"))) }}"
        );
    }
    let snippet = |text: String| Snippet::generated(text, block.syntax.place());
    Expansion {
        members: Some(members).filter(|text| !text.is_empty()).map(snippet),
        beside: beside.map(snippet),
    }
}
