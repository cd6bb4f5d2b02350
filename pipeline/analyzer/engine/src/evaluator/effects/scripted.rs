//! A server that reads its requests in a loop cannot be asked again once the loop has ended. Each of
//! its tools gets a run of its own, in which a call takes the place of the lists.

use serde_json::json;

use super::super::{Language, Machine, Value};
use super::Trace;

/// Stands for the arguments in a request's text. The call begins when it is parsed as JSON.
pub const ARGUMENTS: &str = "mcp-passport-any-arguments";

impl<L: Language> Machine<L> {
    /// The request, if this run is for a call.
    pub fn scripted_call(&mut self) -> Option<String> {
        self.seen.reads_requests_in_loop = true;
        let params = json!({ "name": self.scenario.call.as_ref()?.name, "arguments": ARGUMENTS });
        let request =
            json!({ "jsonrpc": "2.0", "id": 3, "method": "tools/call", "params": params });
        Some(request.to_string())
    }

    pub(in super::super) fn begin_scripted_call(&mut self) -> Value {
        let Some(call) = self.scenario.call.clone() else { return ARGUMENTS.into() };
        if !self.is_calling() {
            self.tracing.tool = Some(0);
            self.seen.trace = Trace::default();
        }
        self.arguments_for(0, &call)
    }
}
