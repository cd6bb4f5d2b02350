#![allow(dead_code, deprecated)]
mod shapes;

use std::borrow::Cow;

use rmcp::handler::server::router::tool::ToolRouter;
use rmcp::handler::server::wrapper::{Json, Parameters};
use rmcp::model::*;
use rmcp::service::RequestContext;
use rmcp::{RoleServer, ServerHandler, ServiceExt, prompt, prompt_handler, prompt_router, tool, tool_handler, tool_router};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use shapes::*;

const TRACK: &str = concat!("Tracks ", "a parcel.");

#[derive(Deserialize)]
struct Colour;

impl JsonSchema for Colour {
    fn schema_name() -> Cow<'static, str> {
        "Colour".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({ "anyOf": [{ "type": "string" }, generator.subschema_for::<Place>()] })
    }
}

fn any_object(_: &mut SchemaGenerator) -> Schema {
    json_schema!({ "type": "object" })
}

fn drop_format(schema: &mut Schema) {
    schema.remove("format");
}

#[derive(Deserialize, JsonSchema)]
#[schemars(inline)]
enum Side {
    Left,
    Right,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(extend("x-order" = ["colour", 2]))]
struct Paint {
    colour: Colour,
    /// Free form.
    #[schemars(schema_with = "any_object")]
    options: Option<serde_json::Value>,
    #[schemars(transform = drop_format, example = 3, title = "Coats")]
    coats: u64,
    brushes: std::num::NonZeroU32,
    #[doc = concat!("Which ", "side.")]
    side: Option<Side>,
}

#[derive(Clone)]
struct Depot {
    tools: ToolRouter<Self>,
}

#[tool_router]
impl Depot {
    /// Sends goods.
    ///
    ///    Twice, if need be.
    #[tool(annotations(title = "Send", read_only_hint = false, idempotent_hint = true))]
    async fn ship(&self, Parameters(_): Parameters<Shipment>) -> String {
        unreachable!()
    }

    #[tool(name = "plan-route", title = "Plan", description = TRACK)]
    fn plan(&self, _: Parameters<Route>) -> Result<Json<Place>, String> {
        unreachable!()
    }

    /// Above another attribute.
    #[tool]
    #[inline]
    fn r#move(&self) {}

    #[tool(description = "Withdrawn")]
    fn burn(&self) {}
}

#[tool_router(router = paint_shop, vis = "pub")]
impl Depot {
    #[tool(description = "Paints")]
    fn paint(&self, _: Parameters<Paint>) {}
}

#[prompt_router]
impl Depot {
    /// Asks the way.
    #[prompt(name = "directions")]
    async fn ask(&self, _: Parameters<Place>) -> Vec<PromptMessage> {
        Vec::new()
    }
}

#[tool_handler(router = self.tools)]
#[prompt_handler]
impl ServerHandler for Depot {
    fn get_info(&self) -> ServerInfo {
        ServerInfo::new(ServerCapabilities::builder().enable_tools().enable_prompts().enable_resources().build())
            .with_instructions(format!("{} has {} tools.", env!("CARGO_PKG_NAME"), self.tools.list_all().len()))
    }

    async fn list_resources(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListResourcesResult, ErrorData> {
        let bay = |n| Resource::new(format!("bay://{n}"), format!("Bay {n}")).with_mime_type("text/plain");
        Ok(ListResourcesResult::with_all_items((1..=2).map(bay).collect()))
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut tools = Depot::tool_router() + Depot::paint_shop();
    if std::env::var("ALLOW_FIRE").is_err() {
        tools.remove_route("burn");
    }
    Depot { tools }.serve(rmcp::transport::stdio()).await?.waiting().await?;
    Ok(())
}
