//! The official Java SDK, from 0.8 to 2.

use super::handlers::{self, Handler};
use super::{by_version, data, server, uses};
use crate::builtins::{Answer, Miss, json};
use crate::prelude::*;

const NAME: &str = "io.modelcontextprotocol.sdk:mcp";
/// Each record's constructors, over all versions. No two of a record have as many parameters.
const CONSTRUCTORS: &[(&str, &[&[&str]])] = &[
    (
        "Tool",
        &[
            &["name", "description", "inputSchema"],
            &["name", "description", "inputSchema", "annotations"],
            &["name", "title", "description", "inputSchema", "outputSchema", "annotations", "meta"],
            &[
                "name",
                "title",
                "description",
                "inputSchema",
                "outputSchema",
                "annotations",
                "meta",
                "icons",
            ],
        ],
    ),
    (
        "JsonSchema",
        &[&["type", "properties", "required", "additionalProperties"], data::SCHEMA_FIELDS],
    ),
    (
        "ToolAnnotations",
        &[&[
            "title",
            "readOnlyHint",
            "destructiveHint",
            "idempotentHint",
            "openWorldHint",
            "returnDirect",
        ]],
    ),
    (
        "Prompt",
        &[
            &["name", "description", "arguments"],
            &["name", "title", "description", "arguments"],
            &["name", "title", "description", "arguments", "meta"],
            &["name", "title", "description", "arguments", "meta", "icons"],
        ],
    ),
    (
        "PromptArgument",
        &[&["name", "description", "required"], &["name", "title", "description", "required"]],
    ),
    (
        "Resource",
        &[
            &["uri", "name", "description", "mimeType", "annotations"],
            &["uri", "name", "description", "mimeType", "size", "annotations"],
            &["uri", "name", "title", "description", "mimeType", "size", "annotations"],
            &["uri", "name", "title", "description", "mimeType", "size", "annotations", "meta"],
            &[
                "uri",
                "name",
                "title",
                "description",
                "mimeType",
                "size",
                "annotations",
                "meta",
                "icons",
            ],
        ],
    ),
    (
        "ResourceTemplate",
        &[
            &["uriTemplate", "name", "description", "mimeType", "annotations"],
            &["uriTemplate", "name", "title", "description", "mimeType", "annotations"],
            &["uriTemplate", "name", "title", "description", "mimeType", "annotations", "meta"],
            &[
                "uriTemplate",
                "name",
                "title",
                "description",
                "mimeType",
                "annotations",
                "meta",
                "icons",
            ],
        ],
    ),
    ("Annotations", &[&["audience", "priority"], &["audience", "priority", "lastModified"]]),
    (
        "Implementation",
        &[
            &["name", "version"],
            &["name", "title", "version"],
            &["name", "title", "version", "description", "icons", "websiteUrl"],
        ],
    ),
    (
        "ServerCapabilities",
        &[
            &["experimental", "logging", "prompts", "resources", "tools"],
            &["completions", "experimental", "logging", "prompts", "resources", "tools"],
        ],
    ),
];

/// A tool's input schema, from its text, a map or a `JsonSchema`.
pub fn input_schema(m: &mut Machine, given: &Value) -> Flow {
    let is_text = given.as_str().is_some() || given.doubt().is_some();
    let parsed = if is_text { json::parse(m, given, false) } else { Ok(given.clone()) };
    let schema = crate::builtins::or_unknown(
        m,
        parsed,
        &Value::Null,
        "inputSchema",
        &Args::of(std::slice::from_ref(given)),
    )?;
    if !m.is_map(&schema) {
        return Ok(schema);
    }
    let version = uses(
        m,
        NAME,
        "sdk",
        &["io.modelcontextprotocol.sdk:", ":mcp-core", "org.springframework.ai:"],
    );
    let keeps_all = version.map_or(vec![false, true], |version| vec![version[0] >= 2]);
    by_version(m, NAME, &keeps_all, &mut |m, keeps_all| {
        if keeps_all { Ok(schema.clone()) } else { narrowed(m, &schema) }
    })
}

pub fn narrowed(m: &mut Machine, schema: &Value) -> Flow {
    let answer = data::from_json(m, "McpSchema.JsonSchema", schema);
    let record =
        crate::builtins::or_unknown(m, answer, &Value::Null, "inputSchema", &Args::default())?;
    // Before version 2 the program reads the schema as a record, and JSON is all that is wanted of
    // it otherwise.
    Ok(
        if m.runtime
            .program
            .build
            .version(&["modelcontextprotocol", "springframework.ai"])
            .is_some()
        {
            record
        } else {
            data::wire_form(m, &record).unwrap_or(record)
        },
    )
}

fn transport(m: &mut Machine, class: &str) -> Option<Value> {
    let class = class.trim_end_matches(".Builder");
    let is_transport =
        class.ends_with("ServerTransportProvider") || class.ends_with("ServerTransport");
    let kind = if class.starts_with("Stdio") {
        "stdio"
    } else if class.contains("Sse") {
        "sse"
    } else {
        "streamable-http"
    };
    is_transport.then(|| m.library_object("TransportBuilder", &[("kind", kind.into())]))
}

fn is_specification(class: &str) -> bool {
    let own = class.rsplit('.').next().unwrap_or(class);
    (own.starts_with("Sync") || own.starts_with("Async"))
        && (own.ends_with("Specification") || own.ends_with("Registration"))
}

pub fn construct(m: &mut Machine, class: &str, a: &Args) -> Answer {
    if let Some(class) = class.strip_suffix(".Builder") {
        return call_static(m, &format!("{class}.builder"), a);
    }
    if is_specification(class) {
        handlers::keep(
            m,
            &a.get(0),
            if a.len() > 2 && a.get(1).is_nullish() {
                Handler::OfRequest(a.get(2))
            } else {
                Handler::OfArguments(a.get(1))
            },
        );
        return data::from_arguments(m, "Specification", &["definition"], &Args::of(&[a.get(0)]));
    }
    let Some(record) = class.strip_prefix("McpSchema.") else {
        return transport(m, class).ok_or(Miss::Absent);
    };
    let (tag, forms) = CONSTRUCTORS.iter().find(|(tag, _)| *tag == record).ok_or(Miss::Absent)?;
    let record = data::from_arguments(
        m,
        tag,
        forms.iter().find(|form| form.len() == a.len()).ok_or(Miss::Unknown)?,
        a,
    )?;
    if *tag == "Tool" {
        let schema = input_schema(m, &m.get(&record, "inputSchema"))?;
        m.set(&record, "inputSchema", schema);
    }
    Ok(record)
}

pub fn builder_field<'a>(
    m: &mut Machine,
    product: &str,
    name: &'a str,
    a: &Args,
) -> Answer<(&'a str, Value)> {
    Ok(match (product, name) {
        ("Tool", "inputSchema") => (name, input_schema(m, &a.last())?),
        ("Tool", "outputSchema") if !m.is_map(&a.last()) && !a.last().is_nullish() => (
            name,
            json::parse(m, &a.last(), false)
                .unwrap_or_else(|_| m.unknown_from_any(a.all(), Sort::Any, "a schema is not JSON")),
        ),
        ("Specification", "tool") => ("definition", a.get(0)),
        ("ServerCapabilities", _) => (name, true.into()),
        _ => (name, a.get(0)),
    })
}

pub fn call_static(m: &mut Machine, name: &str, a: &Args) -> Answer {
    if let "McpClient.sync" | "McpClient.async" = name {
        m.seen.connects_as_client = true;
    }
    if let "McpServer.sync" | "McpServer.async" = name {
        let version = uses(m, NAME, "sdk", &["io.modelcontextprotocol.sdk:", ":mcp-core"]);
        let server = server::new(m, Value::Null, Value::Null);
        m.set(
            &server,
            "lists templates apart",
            version.is_none_or(|version| version < [0, 14, 0]).into(),
        );
        let kind = if m.tag(&a.get(0)) == "TransportBuilder" {
            m.get(&a.get(0), "kind")
        } else {
            Value::Null
        };
        return Ok(m.library_object("ServerBuilder", &[("server", server), ("transport", kind)]));
    }
    let class = name.strip_suffix(".builder").ok_or(Miss::Absent)?;
    if is_specification(class) {
        return data::builder(m, "Specification", &["definition"], a);
    }
    let Some(tag) = class.strip_prefix("McpSchema.").and_then(data::tag_of) else {
        return transport(m, class).ok_or(Miss::Absent);
    };
    match (tag, a.len()) {
        ("Tool", 2..) => input_schema(m, &a.last()).map_err(Miss::from).and_then(|schema| {
            data::builder(m, tag, &["name", "inputSchema"], &Args::of(&[a.get(0), schema]))
        }),
        ("Resource", _) => data::builder(m, tag, &["uri", "name"], a),
        ("ResourceTemplate", _) => data::builder(m, tag, &["uriTemplate", "name"], a),
        _ => data::builder(m, tag, &["name", "version"], a),
    }
}

pub fn call(m: &mut Machine, this: &Value, name: &str, a: &Args) -> Answer {
    let server = m.get(this, "server");
    match (name, server::kind_of(name)) {
        _ if crate::builtins::is_universal(name) => return Err(Miss::Absent),
        _ if server.is_nullish() => {}
        ("build", _) => {
            return Ok(server::serve(m, &server, m.get(this, "transport")).map(|_| server)?);
        }
        ("tool" | "toolCall", _) => {
            let handler = if name == "tool" { Handler::OfArguments } else { Handler::OfRequest };
            handlers::keep(m, &a.get(0), handler(a.get(1)));
            server::add(m, &server, "tools", &a.get(0))?;
        }
        (_, Some(kind)) => {
            let entries = match &a.values[..] {
                [only] if m.is_map(only) => m.send(only, "values", &[])?,
                [only] if m.is_list(only) => only.clone(),
                values => m.list("List", values.to_vec()),
            };
            server::add_all(m, &server, kind, &entries)?;
        }
        ("serverInfo", _) => {
            let info = if a.len() == 1 {
                a.get(0)
            } else {
                data::from_arguments(m, "Implementation", &["name", "version"], a)?
            };
            m.set(&server, name, info);
        }
        ("instructions" | "capabilities", _) => m.set(&server, name, a.get(0)),
        _ => {}
    }
    Ok(this.clone())
}
