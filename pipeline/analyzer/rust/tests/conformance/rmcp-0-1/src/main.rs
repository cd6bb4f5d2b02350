#![allow(dead_code, deprecated, unused_variables)]
mod shapes;

use rmcp::{ServerHandler, ServiceExt, tool};
use shapes::*;

#[derive(Clone)]
struct Depot;

#[tool(tool_box)]
impl Depot {
    #[tool(description = "Sends goods")]
    async fn ship(&self, #[tool(aggr)] shipment: Shipment) -> String {
        unreachable!()
    }

    #[tool(name = "plan-route", description = "Plans")]
    fn plan(&self, #[tool(aggr)] route: Route) -> String {
        unreachable!()
    }

    /// Not a description.
    #[tool]
    fn rest(&self) -> String {
        unreachable!()
    }

    #[tool(description = "Weighs")]
    fn weigh(
        &self,
        #[tool(param)]
        #[schemars(description = "Where")]
        place: Place,
        #[tool(param)] tare: Option<u32>,
    ) -> String {
        unreachable!()
    }
}

#[tool(tool_box)]
impl ServerHandler for Depot {}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    Depot.serve(rmcp::transport::stdio()).await.unwrap().waiting().await.unwrap();
}
