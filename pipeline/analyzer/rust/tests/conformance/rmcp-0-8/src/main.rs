#![allow(dead_code, deprecated)]
mod shapes;

use rmcp::handler::server::{tool::ToolRouter, wrapper::Parameters};
use rmcp::model::*;
use rmcp::{ServerHandler, ServiceExt, tool, tool_handler, tool_router};
use shapes::*;

struct Depot {
    tool_router: ToolRouter<Self>,
}

#[tool_router]
impl Depot {
    /// Sends goods.
    ///
    /// Twice, if need be.
    #[tool(annotations(destructive_hint = false))]
    async fn ship(&self, Parameters(_): Parameters<Shipment>) -> String {
        unreachable!()
    }

    #[tool(name = "plan-route", description = "Plans")]
    fn plan(&self, _: Parameters<Route>) -> rmcp::Json<Place> {
        unreachable!()
    }

    /// Above a condition.
    #[cfg(unix)]
    #[tool]
    fn above_cfg(&self) {}

    /// Above a condition too.
    #[tool]
    #[cfg(unix)]
    fn above_later_cfg(&self) {}

    /// Forgotten.
    #[inline]
    /// Kept.
    #[tool]
    fn split(&self) {}

    /// Above another attribute.
    #[tool]
    #[allow(unused)]
    fn rest(&self) -> String {
        unreachable!()
    }
}

#[tool_handler]
impl ServerHandler for Depot {
    fn get_info(&self) -> ServerInfo {
        ServerInfo {
            instructions: Some("Ship things.".into()),
            capabilities: ServerCapabilities::builder().enable_tools().enable_resources().build(),
            ..Default::default()
        }
    }

    async fn list_resources(
        &self,
        _: Option<PaginatedRequestParam>,
        _: rmcp::service::RequestContext<rmcp::RoleServer>,
    ) -> Result<ListResourcesResult, ErrorData> {
        Ok(ListResourcesResult { resources: vec![RawResource::new("bay://1", "Bay").no_annotation()], next_cursor: None })
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let service = Depot { tool_router: Depot::tool_router() }.serve(rmcp::transport::stdio()).await.unwrap();
    service.waiting().await.unwrap();
}
