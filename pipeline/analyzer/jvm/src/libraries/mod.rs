//! Models of the MCP SDKs, the frameworks around them and their schema generators.

mod configuration;
pub mod container;
pub mod data;
pub mod descriptors;
pub mod handlers;
mod java_sdk;
mod kenerator;
mod koin;
pub mod kotlin_sdk;
pub mod quarkus;
pub mod server;
mod spring;
mod spring_ai;
mod spring_annotations;
mod spring_starters;
mod spring_web;
mod victools;

use mcp_passport_analyzer_engine::Library;
use mcp_passport_manifest::versions::ChosenBy;

use crate::builtins;
use crate::builtins::{Answer, Miss, OrAsk};
use crate::prelude::*;
use crate::project::build::Version;
use crate::runtime::Context;

/// What a wildcard import brings, where the package matters to a model.
const OFFERED: &[(&str, &[&str])] = &[
    (
        "io.modelcontextprotocol.spec.McpSchema",
        &[
            "Tool",
            "JsonSchema",
            "ToolAnnotations",
            "Prompt",
            "PromptArgument",
            "Resource",
            "ResourceTemplate",
            "Annotations",
            "Role",
            "Implementation",
            "ServerCapabilities",
            "CallToolRequest",
            "CallToolResult",
            "GetPromptRequest",
        ],
    ),
    ("io.modelcontextprotocol.spec", &["McpSchema"]),
    (
        "io.modelcontextprotocol.server",
        &[
            "McpServer",
            "McpServerFeatures",
            "McpStatelessServerFeatures",
            "McpSyncServer",
            "McpAsyncServer",
            "McpSyncServerExchange",
            "McpAsyncServerExchange",
        ],
    ),
    (
        "io.quarkiverse.mcp.server",
        &[
            "Tool",
            "ToolArg",
            "Prompt",
            "PromptArg",
            "Resource",
            "ResourceTemplate",
            "McpLog",
            "McpConnection",
            "RequestId",
            "Progress",
            "Roots",
            "Sampling",
            "Cancellation",
            "RawMessage",
            "Meta",
            "Elicitation",
            "ToolManager",
            "McpServer",
        ],
    ),
    ("org.springframework.ai.tool.annotation", &["Tool", "ToolParam"]),
    ("org.springframework.lang", &["Nullable"]),
    ("dev.langchain4j.agent.tool", &["Tool", "P"]),
    ("io.swagger.v3.oas.annotations.media", &["Schema", "ArraySchema"]),
];

pub fn offers(package: &str, name: &str) -> bool {
    let is_kotlin_sdk = package == "io.modelcontextprotocol.kotlin.sdk.server"
        && [
            "Server",
            "ServerOptions",
            "StdioServerTransport",
            "RegisteredTool",
            "RegisteredPrompt",
            "RegisteredResource",
            "mcp",
            "mcpStreamableHttp",
        ]
        .contains(&name);
    let is_kotlin_type = matches!(
        package,
        "io.modelcontextprotocol.kotlin.sdk" | "io.modelcontextprotocol.kotlin.sdk.types"
    ) && data::is_kotlin_type(name);
    let is_annotation = package.ends_with(".mcp.annotation") && name.starts_with("Mcp");
    is_kotlin_sdk
        || is_kotlin_type
        || is_annotation
        || OFFERED.iter().any(|(known, names)| *known == package && names.contains(&name))
}

/// Whether an object with this tag is surely not of a type that has another name.
pub fn is_distinct(tag: &str, ty: &Type) -> bool {
    data::is_data(tag) && (data::is_data(ty.simple()) || ty.simple().ends_with("Specification"))
}

/// Records that a model was used, and gives the version that it stands for. None if the build does
/// not say.
pub fn uses(m: &Machine, name: &str, role: &str, artifacts: &[&str]) -> Option<Version> {
    let program = &m.runtime.program;
    let (version, numbers) = program.build.version(artifacts).unzip();
    let chosen_by = ChosenBy::declared(version.is_some());
    let library = Library::modelled(name, role, version, chosen_by);
    program.libraries.borrow_mut().insert(name.to_owned(), library);
    numbers
}

/// Works something out for each way that an unknown version might go, and keeps what they agree on.
pub fn by_version<T: Copy>(
    m: &mut Machine,
    library: &str,
    choices: &[T],
    work: &mut dyn FnMut(&mut Machine, T) -> Flow,
) -> Flow {
    let cause = m.cause(
        cause::UNMODELLED_LIBRARY,
        format!("depends on the version of {library}, which the build files do not give"),
    );
    let positions: Vec<Value> = (0..choices.len() as i64).map(Value::Int).collect();
    m.for_one_of(&positions, &cause, &mut |m, position| match position {
        Value::Int(at) => work(m, choices[at as usize]),
        _ => Ok(Value::Null),
    })
}

/// Finishes a call whose type argument was left to the variable or parameter that takes its result.
pub fn infer(m: &mut Machine, pending: &Value, ty: Type) -> Flow {
    koin::resolve(
        m,
        &ty,
        &m.get(pending, "qualifier"),
        matches!(m.get(pending, "all"), Value::Bool(true)),
    )
}

pub fn construct(m: &mut Machine, path: &str, a: &Args) -> Answer {
    let name = builtins::short_name(path);
    if path.starts_with("io.modelcontextprotocol.kotlin.") {
        return kotlin_sdk::construct(m, name, a);
    }
    java_sdk::construct(m, name, a)
        .or_ask(|| spring::construct(m, name, a))
        .or_ask(|| spring_web::construct(m, name, a))
        .or_ask(|| kenerator::construct(m, name))
}

pub fn call_static(m: &mut Machine, context: &Context, path: &str, a: &Args) -> Answer {
    let name = builtins::short_name(path);
    (java_sdk::call_static(m, name, a)
        .or_ask(|| spring::call_static(m, name, a))
        .or_ask(|| spring_ai::call_static(m, name, a)))
    .or_ask(|| {
        if context.site.is_kotlin() {
            koin::call_static(m, name, a).or_ask(|| kotlin_sdk::route(m, name, a))
        } else {
            Err(Miss::Absent)
        }
    })
    .or_ask(|| spring_web::call_static(m, name, a))
    .or_ask(|| kenerator::call_static(m, name, a))
    .or_ask(|| if name == "Quarkus.run" { Ok(quarkus::start(m)?) } else { Err(Miss::Absent) })
}

pub fn call(m: &mut Machine, this: &Value, name: &str, a: &Args, is_property: bool) -> Answer {
    match m.tag(this) {
        "Server" => server::call(m, this, name, a).or_ask(|| kotlin_sdk::call(m, this, name, a)),
        "ServerBuilder" | "TransportBuilder" => java_sdk::call(m, this, name, a),
        "ResponseEntity" => spring_web::call(m, this, name, a),
        "CallToolRequest" => handlers::call(m, this, name),
        "Koin" => koin::call(m, this, name, a, is_property),
        "KSerializer" | "SerialDescriptor" | "SerializersModule" => {
            descriptors::call(m, this, name, a)
        }
        "SchemaSteps" | "SchemaOptions" => kenerator::call(m, this, name, a),
        "SpringApplication" | "ApplicationContext" | "SpringEnvironment" => {
            spring::call(m, this, name, a)
        }
        "ToolCallback" | "ToolCallbackProvider" | "CallbackBuilder" => {
            spring_ai::call(m, this, name, a)
        }
        _ => data::call(m, this, name, a),
    }
}
