#![allow(dead_code)]
use std::collections::HashMap;
use std::sync::Arc;

use rust_mcp_sdk::macros::{JsonSchema, mcp_tool};
use rust_mcp_sdk::mcp_server::{McpServerOptions, ServerHandler, server_runtime};
use rust_mcp_sdk::schema::{Implementation, ListToolsResult, PaginatedRequestParams, RpcError, ServerCapabilities};
use rust_mcp_sdk::*;
use serde::{Deserialize, Serialize};

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub enum Soil {
    #[serde(rename = "clay")]
    Clay,
    #[json_schema(title = "Sandy")]
    Sand,
    Mixed { parts: u8 },
}

#[mcp_tool(name = "sow", title = "Sow", description = concat!("Sows ", "seeds."), read_only_hint = false, meta = r#"{"a":1}"#)]
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Sow {
    /// The plant,
    ///   by name.
    #[json_schema(min_length = 2, format = "hostname")]
    plant_name: String,
    #[serde(rename = "depthCm")]
    #[json_schema(minimum = 1, maximum = 9, default = 2)]
    depth: Option<u32>,
    /// What it grows in.
    soil: Option<Soil>,
    #[json_schema(max_length = 3)]
    rows: Option<Vec<f64>>,
    tags: HashMap<String, bool>,
    r#type: serde_json::Value,
}

#[mcp_tool(name = "rest", description = "Does nothing.", icons = [(src = "data:,", mime_type = "image/png", sizes = ["8x8"], theme = "dark")])]
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Rest {}

tool_box!(Garden, [Sow, Rest]);

struct Handler;

#[async_trait::async_trait]
impl ServerHandler for Handler {
    async fn handle_list_tools_request(
        &self,
        _: Option<PaginatedRequestParams>,
        _: Arc<dyn McpServer>,
    ) -> std::result::Result<ListToolsResult, RpcError> {
        Ok(ListToolsResult { tools: Garden::tools(), next_cursor: None, meta: None })
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> error::SdkResult<()> {
    let server_info = Implementation {
        name: "garden".into(),
        version: "1".into(),
        title: None,
        description: None,
        icons: vec![],
        website_url: None,
    };
    let capabilities = ServerCapabilities { tools: Some(Default::default()), ..Default::default() };
    let server = server_runtime::create_server(McpServerOptions {
        server_details: schema::InitializeResult { protocol_version: "2025-11-25".into(), server_info, capabilities, instructions: Some("Dig.".into()), meta: None },
        transport: StdioTransport::new(TransportOptions::default())?,
        handler: Handler.to_mcp_server_handler(),
        task_store: None,
        client_task_store: None,
        message_observer: None,
    });
    server.start().await
}
