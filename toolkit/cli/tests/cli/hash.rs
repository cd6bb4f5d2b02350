use serde_json::{Value as Json, json};

use crate::support::{Scratch, tool};

#[test]
fn the_documented_vectors_hold() {
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/hash-vectors.json");
    let vectors: Json = serde_json::from_str(&std::fs::read_to_string(file).unwrap()).unwrap();
    assert_eq!(Scratch::new().json(&["hash", file]), vectors["hashes"]);
    for (tool, text) in vectors["tools"]
        .as_array()
        .unwrap()
        .iter()
        .zip(vectors["contract_texts"].as_array().unwrap())
    {
        assert_eq!(
            *text,
            mcp_passport_model::json::rfc8785(
                &mcp_passport_model::contract::contract_form(tool).unwrap()
            )
        );
    }
}

#[test]
fn a_list_hashes_alike_however_it_is_saved() {
    let scratch = Scratch::new();
    let tools = json!([tool("潮", "Tide.")]);
    let utf16 =
        format!("\u{feff}{tools:#}\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let wrapped = [
        json!({ "tools": tools }),
        json!({ "jsonrpc": "2.0", "id": 1, "result": { "tools": tools } }),
    ];
    scratch.write("plain.json", tools.to_string());
    for bytes in
        wrapped.map(|json| format!("\u{feff}{json}").into_bytes()).into_iter().chain([utf16])
    {
        scratch.write("other.json", bytes);
        assert_eq!(scratch.json(&["hash", "other.json"]), scratch.json(&["hash", "plain.json"]));
    }
}

#[test]
fn what_is_not_a_whole_list_is_not_hashed() {
    let scratch = Scratch::new();
    let deep = "[".repeat(100_000);
    let cases = [
        (r#"{"tools": [], "nextCursor": "2"}"#, "nextCursor"),
        (r#"{"error": {"code": -32603}}"#, "expected a list of tools"),
        ("[1]", "tool 1 is not an object"),
        ("[{", "line 1"),
        (&deep, "recursion limit"),
    ];
    for (text, cause) in cases {
        scratch.write("tools.json", text);
        assert!(scratch.error(&["hash", "tools.json"]).contains(cause), "{cause}");
    }
}
