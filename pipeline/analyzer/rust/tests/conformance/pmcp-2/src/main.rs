#![allow(dead_code)]
use pmcp::types::ToolInfo;
use pmcp::{RequestHandlerExtra, Server, ToolHandler, TypedSyncTool};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Deserialize, JsonSchema)]
enum Crust {
    Soft,
    Hard,
}

/// A loaf.
#[derive(Deserialize, JsonSchema)]
struct Loaf {
    /// How it ends up.
    crust: Crust,
    spare: Option<Crust>,
    grams: Option<u32>,
}

struct Oven(bool);

#[async_trait::async_trait]
impl ToolHandler for Oven {
    async fn handle(&self, _: Value, _: RequestHandlerExtra) -> pmcp::Result<Value> {
        unreachable!()
    }

    fn metadata(&self) -> Option<ToolInfo> {
        self.0.then(|| ToolInfo::new("heat", Some("Heats".into()), json!({ "type": "object" })))
    }
}

async fn bake(_: Loaf, _: RequestHandlerExtra) -> pmcp::Result<Value> {
    unreachable!()
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> pmcp::Result<()> {
    let slice = |_: Loaf, _| Ok(Value::Null);
    Server::builder()
        .name("bakery")
        .version("1")
        .tool("heat", Oven(true))
        .tool("cool", Oven(false))
        .tool_typed_with_description("bake", "Bakes", bake)
        .tool("slice", TypedSyncTool::new("slice", slice).with_description("Slices").destructive().idempotent())
        .tool("weigh", TypedSyncTool::new("weigh", slice).read_only().open_world())
        .build()?
        .run_stdio()
        .await
}
