//! rust-mcp-sdk, with the types of rust-mcp-schema. `#[mcp_tool]` and the derive are part of the
//! analyzer.

macro_rules! tool_box {
    ($name:ident, [$($tool:ident),* $(,)?]) => {
        pub enum $name { $($tool($tool),)* }

        impl $name {
            fn tools() -> _ { vec![$($tool::tool()),*] }
            fn get_tools() -> _ { Self::tools() }
        }
    };
}

#[wire]
#[derive(Clone, Default)]
pub struct Tool {
    name: String,
    title: Option<String>,
    description: Option<String>,
    input_schema: _,
    output_schema: Option<_>,
    annotations: Option<ToolAnnotations>,
    execution: Option<_>,
    #[serde(skip_serializing_if = "is_unset", default)]
    icons: Vec<_>,
    #[serde(rename = "_meta")]
    meta: Option<Map>,
}

/// Older releases lack some lists altogether.
fn is_unset(list: _) -> bool {
    host::is_absent(list) || list.is_empty()
}

#[wire]
#[derive(Clone, Default)]
pub struct ToolAnnotations {
    title: Option<String>,
    read_only_hint: Option<bool>,
    destructive_hint: Option<bool>,
    idempotent_hint: Option<bool>,
    open_world_hint: Option<bool>,
}

#[wire]
#[derive(Clone)]
pub struct ToolInputSchema {
    #[serde(rename = "type")]
    kind: String,
    properties: Option<HashMap<String, Map>>,
    #[serde(skip_serializing_if = "is_unset", default)]
    required: Vec<String>,
    #[serde(rename = "$schema")]
    schema: Option<String>,
}
pub type ToolOutputSchema = ToolInputSchema;

impl ToolInputSchema {
    #[cfg(not(since = "2"))]
    fn new(required: _, properties: _, schema: _) -> Self {
        Self { kind: "object", required, properties, schema }
    }

    #[cfg(since = "2")]
    fn new(schema: _, extra: _) -> _ {
        let whole = extra.unwrap_or(json!({}));
        whole.insert("type", "object");
        whole.extend(schema.map(|schema| ("$schema", schema)));
        whole
    }
}

pub fn derived_tool(schema: _, meta: _, task_support: _, icons: _) -> Tool {
    let required = schema.get("required").unwrap_or(vec![]);
    Tool {
        input_schema: ToolInputSchema {
            kind: "object",
            required,
            properties: schema.get("properties"),
            schema: None,
        },
        meta: meta.map(|text| serde_json::from_str(text).unwrap()),
        execution: task_support.map(|support| json!({ "taskSupport": support })),
        icons,
        ..Tool::default()
    }
}

#[wire]
#[derive(Clone)]
pub struct Prompt {
    name: String,
    title: Option<String>,
    description: Option<String>,
    #[serde(skip_serializing_if = "is_unset")]
    arguments: Vec<PromptArgument>,
    #[serde(skip_serializing_if = "is_unset")]
    icons: Vec<_>,
    #[serde(rename = "_meta")]
    meta: Option<Map>,
}

#[wire]
#[derive(Clone)]
pub struct PromptArgument {
    name: String,
    title: Option<String>,
    description: Option<String>,
    required: Option<bool>,
}

#[wire]
#[derive(Clone)]
pub struct Resource {
    uri: Option<String>,
    uri_template: Option<String>,
    name: String,
    title: Option<String>,
    description: Option<String>,
    mime_type: Option<String>,
    size: Option<i64>,
    annotations: Option<_>,
    #[serde(skip_serializing_if = "is_unset")]
    icons: Vec<_>,
    #[serde(rename = "_meta")]
    meta: Option<Map>,
}
pub type ResourceTemplate = Resource;

#[derive(Default)]
pub struct ListToolsResult {
    tools: Vec<Tool>,
    next_cursor: Option<String>,
}
#[derive(Default)]
pub struct ListPromptsResult {
    prompts: Vec<Prompt>,
    next_cursor: Option<String>,
}
#[derive(Default)]
pub struct ListResourcesResult {
    resources: Vec<Resource>,
    next_cursor: Option<String>,
}
#[derive(Default)]
pub struct ListResourceTemplatesResult {
    resource_templates: Vec<Resource>,
    next_cursor: Option<String>,
}

#[derive(Clone)]
pub struct InitializeResult {
    server_info: Implementation,
    capabilities: ServerCapabilities,
    instructions: Option<String>,
}
pub type ServerDetails = InitializeResult;

#[wire]
#[derive(Clone)]
pub struct Implementation {
    name: String,
    version: String,
    title: Option<String>,
    description: Option<String>,
    website_url: Option<String>,
}

#[derive(Clone, Default)]
pub struct ServerCapabilities {
    tools: Option<_>,
    prompts: Option<_>,
    resources: Option<_>,
}

pub trait ServerHandler {
    fn handle_list_tools_request(&self) -> _ {
        Ok(ListToolsResult::default())
    }
    fn handle_list_prompts_request(&self) -> _ {
        Ok(ListPromptsResult::default())
    }
    fn handle_list_resources_request(&self) -> _ {
        Ok(ListResourcesResult::default())
    }
    fn handle_list_resource_templates_request(&self) -> _ {
        Ok(ListResourceTemplatesResult::default())
    }
}

impl<T: ServerHandler> ToMcpServerHandler for T {
    fn to_mcp_server_handler(self) -> _ {
        self
    }
}

pub struct StdioTransport;

impl StdioTransport {
    fn new() -> _ {
        Ok(Self)
    }
}

pub struct McpServerOptions {
    server_details: _,
    handler: _,
}

#[cfg(since = "0.8")]
pub fn create_server(options: _) -> _ {
    Runtime { details: options.server_details, handler: options.handler, transport: "stdio" }
}

#[cfg(not(since = "0.8"))]
pub fn create_server(details: _, _: _, handler: _) -> _ {
    Runtime { details, handler, transport: "stdio" }
}

pub mod hyper_server {
    pub fn create_server(details: _, handler: _) -> _ {
        Runtime { details, handler, transport: "streamable-http" }
    }
}

pub struct Runtime {
    details: _,
    handler: _,
    transport: String,
}

impl Runtime {
    fn start(&self) -> _ {
        host::serve(self, self.transport).unwrap().waiting()
    }
    fn start_runtime(&self) -> _ {
        self.start()
    }
    fn info(&self) -> _ {
        json!({ "serverInfo": self.details.server_info, "instructions": self.details.instructions })
    }

    fn list(&self, kind: &str) -> _ {
        let request = host::unknown("run_time_input", "comes with the client's request");
        let (handler, offered) = (self.handler, self.details.capabilities);
        let whole = |page, items| {
            items.iter().chain(
                page.next_cursor
                    .map(|_| host::unknown("unmodelled_feature", "the list has further pages")),
            )
        };
        match kind {
            "tools" => {
                let page =
                    ServerHandler::handle_list_tools_request(handler, request, request, request)
                        .await
                        .unwrap();
                whole(page, page.tools)
            }
            "prompts" if offered.prompts.is_none() => vec![],
            "prompts" => {
                let page =
                    ServerHandler::handle_list_prompts_request(handler, request, request, request)
                        .await
                        .unwrap();
                whole(page, page.prompts)
            }
            _ if offered.resources.is_none() => vec![],
            "resources" => {
                let page = ServerHandler::handle_list_resources_request(
                    handler, request, request, request,
                )
                .await
                .unwrap();
                whole(page, page.resources)
            }
            _ => {
                let page = ServerHandler::handle_list_resource_templates_request(
                    handler, request, request, request,
                )
                .await
                .unwrap();
                whole(page, page.resource_templates)
            }
        }
    }
}
