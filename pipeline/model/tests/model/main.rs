mod advisory;
mod diff;
mod drift;
mod properties;
mod secret;

use mcp_passport_model::analysis::normalize;
use mcp_passport_model::contract::{TooLarge, contract_form};
use mcp_passport_model::hash::{ToolHashes, canonical_text, contract_hash, sha256};
use mcp_passport_model::json::rfc8785;
use mcp_passport_model::{Json, Purl, Release, Status, Tool, text, version};
use serde_json::json;

fn with_property(schema: Json) -> Json {
    json!({ "name": "t", "inputSchema": { "type": "object", "properties": { "p": schema } } })
}

#[test]
fn generator_spellings_share_a_contract() {
    let pairs = [
        (
            json!({"type": ["string", "null"]}),
            json!({"anyOf": [{"type": "string"}, {"type": "null"}], "title": "P"}),
        ),
        (
            json!({"type": "string", "enum": ["b", "a"]}),
            json!({"oneOf": [{"const": "a"}, {"const": "b"}]}),
        ),
        (
            json!({"type": "integer", "format": "uint32", "maximum": 9007199254740991u64}),
            json!({"type": "integer"}),
        ),
        (
            json!({"default": 1.0, "description": " a\n b"}),
            json!({"default": 1, "description": "a b"}),
        ),
        (
            json!({"allOf": [{"$ref": "#/properties/p/$defs/a%20b"}], "$defs": {"a b": {"minimum": 1}}}),
            json!({"minimum": 1}),
        ),
    ];
    for (a, b) in pairs {
        assert_eq!(
            contract_hash(&with_property(a.clone())),
            contract_hash(&with_property(b)),
            "{a}"
        );
    }
}

#[test]
fn declared_differences_change_the_contract() {
    let schemas = [
        json!({"type": "string"}),
        json!({"type": "string", "title": "Port"}),
        json!({"type": "string", "default": ""}),
        json!({"type": "string", "description": "\u{200b}"}),
        json!({"enum": ["a"]}),
        json!({"$ref": "#"}),
        json!(false),
        json!(true),
    ];
    let hashes: std::collections::BTreeSet<_> = schemas
        .iter()
        .map(|schema| contract_hash(&with_property(schema.clone())).unwrap())
        .collect();
    assert_eq!(hashes.len(), schemas.len());
}

#[test]
fn a_schema_that_expands_without_bound_has_no_contract() {
    for (levels, width) in [(40, 2), (5000, 1)] {
        let level = |n: usize| {
            (
                n.to_string(),
                json!({ "allOf": vec![json!({"$ref": format!("#/$defs/{}", n + 1)}); width] }),
            )
        };
        let definitions: Json = (0..levels).map(level).collect();
        let tool =
            json!({ "name": "t", "inputSchema": { "$ref": "#/$defs/0", "$defs": definitions } });
        assert_eq!(contract_form(&tool), Err(TooLarge));
        assert_eq!(Tool::live(tool).finding.gaps[0].cause, "schema_too_large");
    }
}

#[test]
fn numbers_and_keys_follow_each_recipe() {
    let source = r#"{"name":"t","outputSchema":{"\uff5e":[1.0,1e-7,1e16,-0.0,1e21],"\ud83d\ude00":"\u0001\n"}}"#;
    let tool: Json = serde_json::from_str(source).unwrap();
    assert_eq!(
        rfc8785(&tool["outputSchema"]),
        r#"{"😀":"\u0001\n","～":[1,1e-7,10000000000000000,0,1e+21]}"#
    );
    assert!(
        canonical_text(&tool).ends_with(r#"{"～":[1.0,1e-07,1e+16,-0.0,1e+21],"😀":"\u0001\n"}}"#)
    );

    let wide =
        ToolHashes::of_source(r#"{"name":"t","returns":{"n":123456789012345678901234567890}}"#)
            .unwrap();
    let text = r#"{"inputSchema":{"properties":{},"required":[],"type":"object"},"name":"t","outputSchema":{"n":123456789012345678901234567890}}"#;
    assert_eq!(wide.canonical_hash, sha256(text));
}

#[test]
fn a_signature_gives_back_the_whole_definition() {
    let definitions = [
        json!({"name": "a"}),
        json!({"name": "a", "description": "", "inputSchema": {}, "annotations": {}}),
        json!({"name": "a", "inputSchema": {}, "annotations": {"title": "A", "readOnlyHint": true}, "_meta": {"k": 1}}),
        json!({"name": "a", "title": "T", "inputSchema": true, "outputSchema": {}, "annotations": {"readOnlyHint": false}}),
    ];
    for tool in definitions.map(Tool::live) {
        assert_eq!(serde_json::from_value::<Tool>(json!(tool)).unwrap(), tool);
    }
}

fn analysed(
    outcome: &str,
    method: &str,
    tool_gap: Option<&str>,
    list_gap: Option<&str>,
) -> Release {
    let gaps =
        |path: Option<&str>| path.iter().map(|path| json!({ "path": path })).collect::<Json>();
    let tool = json!({ "definition": {"name": "a"}, "gaps": gaps(tool_gap), "evidence": {"method": method} });
    normalize(&json!({ "outcome": outcome, "tools": [tool], "gaps": gaps(list_gap) }).to_string())
}

#[test]
fn only_what_is_known_is_hashed() {
    let known = |release: Release| {
        (release.tools[0].finding.complete, release.toolset_contract_hash.is_some())
    };
    assert_eq!(known(analysed("complete", "evaluated", None, None)), (true, true));
    assert_eq!(
        known(analysed("partial", "evaluated", Some("/outputSchema/x"), Some("/prompts"))),
        (true, true)
    );
    assert_eq!(known(analysed("partial", "evaluated", None, Some("/tools"))), (true, false));
    assert_eq!(known(analysed("partial", "evaluated", Some(""), None)), (false, false));
    assert_eq!(analysed("complete", "readme", None, None).status, Status::Partial);
    for outcome in ["partial", "failed", "not_a_server", "remote_only"] {
        assert_eq!(
            normalize(&json!({ "outcome": outcome }).to_string()).toolset_contract_hash,
            None
        );
    }
    assert_eq!(normalize(r#"{"outcome":"no_tools"}"#).toolset_contract_hash, Some(sha256("[]")));
}

#[test]
fn a_release_survives_json_whole_and_folded() {
    let mut release = analysed("partial", "evaluated", Some("/icons"), Some("/prompts"));
    for _ in 0..2 {
        assert_eq!(serde_json::from_value::<Release>(json!(release)).unwrap(), release);
        assert_eq!(release.toolset_hashes().1, release.toolset_contract_hash);
        release.fold();
    }
}

#[test]
fn purl_spellings_fold() {
    for text in
        ["pkg:npm/@acme%2Ftool@1.0.0", "pkg:NPM/@acme/tool@1.0.0?x=y", "pkg:npm/%40acme/tool@1.0.0"]
    {
        assert_eq!(text.parse::<Purl>().unwrap().to_string(), "pkg:npm/%40acme/tool@1.0.0");
    }
    assert_eq!("pkg:npm/@acme/tool".parse::<Purl>().unwrap().version, None);
    assert_eq!("pkg:maven/org.x/y".parse::<Purl>().unwrap(), Purl::new("maven", "org.x:y"));
    assert_eq!(Purl::new("PyPI", "My_.Tool").package(), "pkg:pypi/my-tool");
    for text in ["npm/a", "pkg:npm", "pkg:gem/a", "pkg:npm/a@", "pkg:npm/../a", "pkg:npm/a%0Ab"] {
        assert!(text.parse::<Purl>().is_err(), "{text}");
    }
}

#[test]
fn versions_follow_their_ecosystem() {
    let orders: [(&str, &[&str]); 3] = [
        ("npm", &["unversioned", "1.0.0-beta.2", "1.0.0-beta.11", "1.0.0", "1.9.0", "1.10.0"]),
        ("pypi", &["1.0.dev1", "1.0a1", "1.0", "1.0.post1", "2025.1.14", "1!0.1"]),
        ("maven", &["1.0-alpha", "1.0.0-rc1", "1.0", "1.0-sp1", "1.0.1", "1.10"]),
    ];
    for (ecosystem, versions) in orders {
        assert!(versions.is_sorted_by_key(|v| version::sort_key(ecosystem, v)), "{ecosystem}");
    }
    assert!(
        version::satisfies("npm", "1.4.0", "^1.2 || ^3")
            && !version::satisfies("npm", "2.0.0", "^1.2")
    );
    assert!(
        version::satisfies("pypi", "1.4", ">=1,<2") && !version::satisfies("pypi", "2.0", "~=1.4")
    );
    assert!(
        version::satisfies("cargo", "0.3.9", "0.3")
            && !version::satisfies("cargo", "0.4.0", ">=0.3, <0.4")
    );
}

#[test]
fn package_text_stays_text() {
    assert_eq!(text::visible("a\u{1b}[2J\u{200b}\n潮"), r"a\u{1b}[2J\u{200b}\n潮");
    assert_eq!(text::markdown_cell("<b>|[x]"), r"\<b\>\|\[x\]");
}
