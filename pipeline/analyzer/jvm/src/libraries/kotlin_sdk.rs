//! The official Kotlin SDK, from 0.4 on. Version 0.8 moved the protocol's types and reordered their
//! parameters.

use super::handlers::{self, Handler};
use super::{data, server, uses};
use crate::builtins::{Answer, Miss, with_receiver};
use crate::prelude::*;
use crate::project::build::Version;
use crate::runtime::calls;

const NAME: &str = "io.modelcontextprotocol:kotlin-sdk";

fn version(m: &Machine) -> Version {
    let has_moved_types =
        || m.runtime.program.files.iter().any(|file| file.mentions("kotlin.sdk.types"));
    uses(m, NAME, "sdk", &["io.modelcontextprotocol:kotlin-sdk"])
        .unwrap_or_else(|| if has_moved_types() { [0, 15, 0] } else { [0, 7, 0] })
}

fn schema(m: &mut Machine, is_old: bool, a: &Args) -> Answer {
    let has_dialect = !is_old && version(m) >= [0, 12, 0] && !m.is_map(&a.get(0));
    let schema = data::from_arguments(
        m,
        "ToolSchema",
        if has_dialect {
            &["schema", "properties", "required", "defs"]
        } else {
            &["properties", "required", "defs"]
        },
        a,
    )?;
    if is_old && m.get(&schema, "properties").is_nullish() {
        let empty = m.map("JsonObject", Vec::new());
        m.set(&schema, "properties", empty);
    }
    m.set(&schema, "type", "object".into());
    Ok(schema)
}

pub fn construct(m: &mut Machine, class: &str, a: &Args) -> Answer {
    let is_old = || version(m) < [0, 8, 0];
    let (tag, fields): (_, &[&str]) = match class {
        "Server" => {
            version(m);
            let info = a.find("serverInfo", 0).unwrap_or(Value::Null);
            let options = a.find("options", 1).unwrap_or(Value::Null);
            let server = server::new(
                m,
                info,
                a.find("instructionsProvider", usize::MAX / 2)
                    .or(a.find("instructions", 2))
                    .unwrap_or(Value::Null),
            );
            m.set(&server, "capabilities", m.get(&options, "capabilities"));
            server::register(m, &server)?;
            if let Some(block) = a.find("block", 3).or(a.has_trailing_lambda.then(|| a.last())) {
                with_receiver(m, &block, &server)?;
            }
            return Ok(server);
        }
        "Client" => {
            m.seen.connects_as_client = true;
            return Err(Miss::Absent);
        }
        "StdioServerTransport" => {
            return Ok(m.library_object("Transport", &[("kind", "stdio".into())]));
        }
        "SseServerTransport" | "SSEServerTransport" => {
            return Ok(m.library_object("Transport", &[("kind", "sse".into())]));
        }
        "Tool.Input" | "Tool.Output" | "ToolSchema" => return schema(m, class != "ToolSchema", a),
        "RegisteredTool" | "RegisteredPrompt" | "RegisteredResource" => {
            let definition = a.named.first().map_or(a.get(0), |(_, value)| value.clone());
            return Ok(m.library_object("Specification", &[("definition", definition)]));
        }
        "Tool" if is_old() && version(m) < [0, 7, 0] => {
            ("Tool", &["name", "description", "inputSchema", "outputSchema", "annotations"])
        }
        "Tool" if is_old() => (
            "Tool",
            &["name", "title", "description", "inputSchema", "outputSchema", "annotations"],
        ),
        "Tool" => (
            "Tool",
            &[
                "name",
                "inputSchema",
                "description",
                "outputSchema",
                "title",
                "annotations",
                "icons",
            ],
        ),
        "ToolAnnotations" => {
            let hints = data::from_arguments(
                m,
                "ToolAnnotations",
                &["title", "readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint"],
                a,
            )?;
            for (at, (name, default)) in [
                ("readOnlyHint", false),
                ("destructiveHint", true),
                ("idempotentHint", false),
                ("openWorldHint", true),
            ]
            .into_iter()
            .enumerate()
            {
                if version(m) < [0, 8, 0] && a.find(name, at + 1).is_none() {
                    m.set(&hints, name, default.into());
                }
            }
            return Ok(hints);
        }
        "Prompt" => ("Prompt", &["name", "description", "arguments", "title", "icons", "meta"]),
        "PromptArgument" => ("PromptArgument", &["name", "description", "required", "title"]),
        "Resource" if is_old() => (
            "Resource",
            &["uri", "name", "description", "mimeType", "title", "size", "annotations"],
        ),
        "Resource" => (
            "Resource",
            &[
                "uri",
                "name",
                "description",
                "mimeType",
                "size",
                "title",
                "annotations",
                "icons",
                "meta",
            ],
        ),
        "ResourceTemplate" => (
            "ResourceTemplate",
            &[
                "uriTemplate",
                "name",
                "description",
                "mimeType",
                "title",
                "annotations",
                "icons",
                "meta",
            ],
        ),
        "Annotations" => ("Annotations", &["audience", "priority", "lastModified"]),
        "Implementation" => {
            ("Implementation", &["name", "version", "title", "websiteUrl", "icons"])
        }
        "ServerOptions" => ("ServerOptions", &["capabilities", "enforceStrictCapabilities"]),
        "ServerCapabilities" if a.len() == 0 => ("ServerCapabilities", &[]),
        _ => return Err(Miss::Absent),
    };
    data::from_arguments(m, tag, fields, a)
}

pub fn call(m: &mut Machine, this: &Value, name: &str, a: &Args) -> Answer {
    let (tag, fields): (_, &[&str]) = match name {
        "connect" | "createSession" => {
            let transport = a.find("transport", 0).unwrap_or(Value::Null);
            server::serve(m, this, m.get(&transport, "kind"))?;
            return Ok(m
                .unknown_text(cause::RUN_TIME_INPUT, "belongs to a client's session")
                .as_unknown()
                .map_or(Value::Null, |session| session.derive(Sort::Defined)));
        }
        "onClose" | "onConnect" | "onInitialized" | "close" => return Ok(Value::Null),
        "setRequestHandler" => {
            m.seen.escapes.push(m.cause(
                cause::UNMODELLED_FEATURE,
                "a request handler of the program's own may replace a list",
            ));
            return Ok(Value::Null);
        }
        "addTool" if version(m) < [0, 7, 0] => {
            ("Tool", &["name", "description", "inputSchema", "outputSchema", "toolAnnotations"])
        }
        "addTool" => (
            "Tool",
            &["name", "description", "inputSchema", "title", "outputSchema", "toolAnnotations"],
        ),
        "addPrompt" => ("Prompt", &["name", "description", "arguments"]),
        "addResource" => ("Resource", &["uri", "name", "description", "mimeType"]),
        "addResourceTemplate" => {
            ("ResourceTemplate", &["uriTemplate", "name", "description", "mimeType"])
        }
        _ => return Err(Miss::Absent),
    };
    let named = a
        .named
        .iter()
        .filter(|(name, _)| !name.ends_with("andler") && !name.ends_with("Provider"))
        .cloned()
        .collect();
    let definition = data::from_arguments(m, tag, fields, &Args { named, ..a.clone() })?;
    if tag == "Tool" {
        let handler = a.find("handler", usize::MAX / 2).unwrap_or_else(|| a.last());
        handlers::keep(m, &definition, Handler::Block(handler));
        m.set(&definition, "annotations", m.get(&definition, "toolAnnotations"));
        m.set(&definition, "toolAnnotations", Value::Null);
        if m.get(&definition, "inputSchema").is_nullish() {
            let empty = schema(m, version(m) < [0, 8, 0], &Args::default())?;
            m.set(&definition, "inputSchema", empty);
        }
    } else if tag == "Resource" && m.get(&definition, "mimeType").is_nullish() {
        m.set(&definition, "mimeType", "text/html".into());
    }
    Ok(server::add(m, this, server::kind_of(name).ok_or(Miss::Absent)?, &definition)?)
}

/// The functions that mount a server in Ktor, which builds one for each client.
pub fn route(m: &mut Machine, name: &str, a: &Args) -> Answer {
    let transport = match name {
        "mcp" | "MCP" => "sse",
        "mcpStreamableHttp" | "mcpStatelessStreamableHttp" => "streamable-http",
        _ => return Err(Miss::Absent),
    };
    calls::is_callable(m, &a.last()).then_some(()).ok_or(Miss::Absent)?;
    let built =
        with_receiver(m, &a.last(), &m.unknown(cause::RUN_TIME_INPUT, "belongs to a request"))?;
    let built = m.delegate(&built).unwrap_or(built);
    if m.tag(&built) == "Server" {
        Ok(server::serve(m, &built, transport.into())?)
    } else {
        Err(Miss::Unknown)
    }
}
