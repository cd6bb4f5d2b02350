//! Seeded properties of the hashes, over generated tools.

use fastrand::Rng;
use mcp_passport_model::Json;
use mcp_passport_model::hash::{ToolHashes, ToolsetHashes, contract_hash};
use serde_json::json;

const SEEDS: u64 = 150;

fn words(random: &mut Rng) -> String {
    (0..random.usize(2..5))
        .map(|_| ["tide", "潮", "🌊", "a\"b", "é"][random.usize(..5)])
        .collect::<Vec<_>>()
        .join(" ")
}

fn object(random: &mut Rng, depth: u8) -> Json {
    let names = &["a", "type", "description"][..random.usize(1..4)];
    let properties: Json = names.iter().map(|name| (*name, schema(random, depth))).collect();
    json!({ "type": "object", "properties": properties, "required": names })
}

fn schema(random: &mut Rng, depth: u8) -> Json {
    let mut schema = match random.u8(..if depth == 0 { 3 } else { 5 }) {
        0 => json!({ "type": "string", "default": words(random) }),
        1 => json!({ "type": "integer", "minimum": random.u8(1..) }),
        2 => json!({ "type": "string", "enum": ["low", "high", "slack"] }),
        3 => json!({ "type": "array", "items": schema(random, depth - 1) }),
        _ => object(random, depth - 1),
    };
    schema["description"] = words(random).into();
    schema
}

fn tool(random: &mut Rng) -> Json {
    let hints = json!({ "readOnlyHint": random.bool(), "openWorldHint": random.bool() });
    json!({ "name": "t", "description": words(random), "inputSchema": object(random, 2), "annotations": hints })
}

/// With `loosely`, also the order of lists and the spaces in descriptions change.
fn shuffled(value: &Json, random: &mut Rng, loosely: bool) -> Json {
    match value {
        Json::Object(fields) => {
            let mut fields: Vec<_> = fields.iter().collect();
            random.shuffle(&mut fields);
            let field = |(key, value): (&String, &Json)| match value.as_str() {
                Some(text) if loosely && key == "description" => {
                    (key.clone(), text.replace(' ', "\n  ").into())
                }
                _ => (key.clone(), shuffled(value, random, loosely)),
            };
            fields.into_iter().map(field).collect()
        }
        Json::Array(items) if loosely => items.iter().rev().cloned().collect(),
        other => other.clone(),
    }
}

fn leaves(value: &Json, pointer: &str) -> Vec<String> {
    match value {
        Json::Object(fields) => {
            fields.iter().flat_map(|(key, v)| leaves(v, &format!("{pointer}/{key}"))).collect()
        }
        Json::Array(items) => {
            (0..items.len()).flat_map(|at| leaves(&items[at], &format!("{pointer}/{at}"))).collect()
        }
        _ => vec![pointer.to_owned()],
    }
}

#[test]
fn order_and_white_space_change_no_hash() {
    for seed in 0..SEEDS {
        let random = &mut Rng::with_seed(seed);
        let tool = tool(random);
        let other = json!({ "name": "u", "inputSchema": {} });
        let spaced = serde_json::to_string_pretty(&shuffled(&tool, random, false)).unwrap();
        assert_eq!(
            json!(ToolHashes::of_source(&spaced).unwrap()),
            json!(ToolHashes::of(&tool)),
            "seed {seed}"
        );
        let loose = shuffled(&tool, random, true);
        let [before, after] =
            [[tool, other.clone()], [other, loose]].map(|tools| ToolsetHashes::of(&tools));
        assert_eq!(
            before.toolset_contract_hash.unwrap(),
            after.toolset_contract_hash.unwrap(),
            "seed {seed}"
        );
    }
}

#[test]
fn an_edit_of_any_value_changes_the_contract() {
    for seed in 0..SEEDS {
        let tool = tool(&mut Rng::with_seed(seed));
        let hash = contract_hash(&tool);
        // The root is always an object, and an enum's values say their own type.
        let is_implied = |pointer: &String| {
            let schema = pointer.strip_suffix("/type");
            schema.is_some_and(|at| {
                at == "/inputSchema" || tool.pointer(&format!("{at}/enum")).is_some()
            })
        };
        for pointer in leaves(&tool, "").into_iter().filter(|pointer| !is_implied(pointer)) {
            let mut edited = tool.clone();
            let leaf = edited.pointer_mut(&pointer).unwrap();
            *leaf = match &*leaf {
                Json::Bool(flag) => json!(!flag),
                Json::Number(number) => json!(number.as_u64().unwrap() + 1),
                _ if pointer.ends_with("/type") => json!("boolean"),
                text => json!(format!("{}!", text.as_str().unwrap())),
            };
            assert_ne!(contract_hash(&edited), hash, "seed {seed}, {pointer}");
        }
    }
}

#[test]
fn a_value_of_the_wrong_shape_anywhere_does_not_panic() {
    let odd = json!([null, -1, 1e300, "", "#", "#/properties/a", [], [[]], {}, { "$ref": "#" }, { "anyOf": [{}] }]);
    let keys = [
        "$ref",
        "$defs",
        "allOf",
        "anyOf",
        "type",
        "enum",
        "items",
        "properties",
        "required",
        "nullable",
    ];
    for seed in 0..SEEDS * 4 {
        let random = &mut Rng::with_seed(seed);
        let mut tool = tool(random);
        for _ in 0..4 {
            let leaf = random.choice(leaves(&tool, "")).unwrap();
            let (parent, _) = leaf.rsplit_once('/').unwrap();
            let value = random.choice(odd.as_array().unwrap()).unwrap().clone();
            match tool.pointer_mut(parent).unwrap() {
                Json::Object(fields) => {
                    fields.insert(random.choice(keys).unwrap().to_owned(), value);
                }
                list => *list = value,
            }
        }
        let [one, other] =
            [shuffled(&tool, random, false), tool].map(|tool| json!(ToolHashes::of(&tool)));
        assert_eq!(one, other, "seed {seed}");
    }
}

#[test]
fn the_order_of_keys_settles_nothing_in_an_odd_schema() {
    for schema in [
        json!({ "description": { "a": 1, "b": 2 } }),
        json!({ "title": [{ "a": 1, "b": 2 }] }),
        json!({ "const": "a", "enum": ["a", "b"] }),
        json!({ "items": [{ "type": "string" }], "prefixItems": [{ "type": "number" }] }),
    ] {
        let hash = |schema: &Json| contract_hash(&json!({ "name": "t", "inputSchema": schema }));
        assert!(
            (0..8)
                .all(|seed| hash(&shuffled(&schema, &mut Rng::with_seed(seed), false))
                    == hash(&schema)),
            "{schema}"
        );
    }
}
