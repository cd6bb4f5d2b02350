use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tower_mcp::extract::{Json, State};
use tower_mcp::{CallToolResult, McpRouter, StdioTransport, ToolBuilder};

/// What to boil.
#[derive(Deserialize, Serialize, JsonSchema)]
struct Water {
    /// How much.
    litres: u32,
    kind: Option<String>,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), tower_mcp::BoxError> {
    let boil = ToolBuilder::new("boil")
        .title("Boil")
        .description("Boil water.")
        .idempotent()
        .output_schema_for::<Water>()
        .handler(|_: Water| async { Ok(CallToolResult::text("hot")) })
        .build();
    let weigh = ToolBuilder::new("weigh")
        .read_only_safe()
        .icon("https://example.org/scale.png")
        .extractor_handler(7, |_: State<u8>, Json(_): Json<Water>| async {
            Ok(CallToolResult::text("heavy"))
        })
        .build();
    let count = ToolBuilder::new("count")
        .extractor_handler(7, |_: State<u8>| async { Ok(CallToolResult::text("7")) })
        .build();
    let pour = ToolBuilder::new("pour")
        .input_schema(serde_json::json!({ "properties": {} }))
        .no_params_handler(|| async { Ok(CallToolResult::text("empty")) })
        .build();
    let router = McpRouter::new()
        .server_info("kettle", "1.0.0")
        .instructions("Boil first.")
        .tools([boil, weigh])
        .merge(McpRouter::new().tool(count).tool_if(true, pour));
    StdioTransport::new(router).run().await?;
    Ok(())
}
