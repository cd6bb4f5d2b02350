mod formats;
mod poisoning;
mod rules;
mod tokens;

use mcp_passport_report_card::{Card, Subject, grade};
use serde_json::{Value, json};

/// A tool that breaks no rule, with `changes` laid over it.
fn tool(changes: Value) -> Value {
    let mut tool = json!({
        "name": "get_tide",
        "description": "Returns the next high water at a harbour.",
        "inputSchema": {"type": "object"},
        "annotations": {"readOnlyHint": true},
    });
    tool.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    tool
}

fn card(tools: &[Value]) -> Card {
    grade(&Subject { server: "tides", tools, ..Subject::default() })
}
