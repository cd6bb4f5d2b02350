//! The contract form, the hashes and the diff, over any JSON.

#![no_main]

use mcp_passport_model::hash::{ToolHashes, contract_hash};
use mcp_passport_model::{Json, analysis, diff};
use serde_json::json;

fn reversed(value: &Json) -> Json {
    match value {
        Json::Object(fields) => {
            fields.iter().rev().map(|(key, value)| (key.clone(), reversed(value))).collect()
        }
        Json::Array(items) => items.iter().map(reversed).collect(),
        other => other.clone(),
    }
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    _ = ToolHashes::of_source(text);
    let Ok(tool) = serde_json::from_str::<Json>(text) else { return };
    let other = reversed(&tool);
    assert_eq!(
        contract_hash(&tool).ok(),
        contract_hash(&other).ok(),
        "the order of keys changed the hash"
    );
    let plain = json!({ "name": tool["name"], "inputSchema": { "type": "object" } });
    let [release, other, plain] = [tool, other, plain].map(|definition| {
        let tools = json!([{ "definition": definition, "evidence": { "method": "evaluated" } }]);
        analysis::normalize(&json!({ "outcome": "complete", "tools": tools }).to_string())
    });
    assert!(diff::releases(&release, &other).changes.is_empty(), "the order of keys is a change");
    diff::releases(&plain, &release);
});
