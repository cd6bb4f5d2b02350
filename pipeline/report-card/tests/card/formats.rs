use mcp_passport_report_card::render::{self, Place};
use serde_json::json;

use crate::{card, tool};

#[test]
fn a_servers_text_stays_text() {
    let card = card(&[tool(json!({"name": "<img> [a](b) @all a|b `x\u{1b}]0;t\u{202e}\n# h"}))]);
    let terminal = render::terminal(&card);
    assert!(
        terminal.contains(r"x\u{1b}]0;t\u{202e}\n# h") && !terminal.contains("\u{1b}]"),
        "{terminal}"
    );
    let markdown = render::markdown(&card);
    let outside_code: String = markdown.split('`').step_by(2).collect();
    assert!(!outside_code.contains(['<', '[', '@', '\u{1b}', '\u{202e}']), "{markdown}");
    assert!(markdown.contains(r"`a\|b`") && !markdown.contains("\n# h"), "{markdown}");
}

#[test]
fn json_keeps_the_compatible_keys() {
    let json = serde_json::to_value(card(&[tool(json!({"annotations": null}))])).unwrap();
    assert_eq!(
        (&json["server"], &json["score"], &json["grade"]),
        (&json!("tides"), &json!(90), &json!("A"))
    );
    assert_eq!(json["counts"], json!({"error": 0, "warning": 1, "info": 0}));
    assert_eq!(json["fuzz"], json!({"outcomes": [], "skipped_tools": []}));
    assert_eq!(json["total_tokens"], json["tools"][0]["tokens"]);
    let issue = json["tools"][0]["issues"][0].as_object().unwrap();
    assert_eq!(Vec::from_iter(issue.keys()), ["rule", "severity", "message", "fix", "tool"]);
}

#[test]
fn sarif_points_at_the_source() {
    let card = card(&[tool(json!({"description": null}))]);
    let log = render::sarif(
        &card,
        |tool| tool.map(|_| Place { file: "src/my server.py".into(), line: 12 }),
        str::to_owned,
    );
    let result = &log["runs"][0]["results"][0];
    assert_eq!((&result["ruleId"], &result["level"]), (&json!("D001"), &json!("error")));
    let expected =
        json!({"artifactLocation": {"uri": "src/my%20server.py"}, "region": {"startLine": 12}});
    assert_eq!(result["locations"][0]["physicalLocation"], expected);
}
