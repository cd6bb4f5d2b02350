use mcp_passport_model::text::visible;
use serde_json::{Value, json};

use super::place;
use crate::card::Card;
use crate::rules::RULES;

/// From the mildest level to the gravest.
const LEVELS: [&str; 3] = ["note", "warning", "error"];

/// A place in the graded source.
pub struct Place {
    /// A path with `/` between its parts.
    pub file: String,
    pub line: u32,
}

/// The card as a SARIF 2.1.0 log. `locate` gives the place of a tool, or of the server for `None`.
pub fn sarif(card: &Card, locate: impl Fn(Option<&str>) -> Option<Place>) -> Value {
    let result = |rule: &str, level: usize, text: String, tool: Option<&str>| {
        sarif_result(rule, LEVELS[level], &text, tool.unwrap_or(&card.server), locate(tool))
    };
    let issues = card.scored_issues().chain(&card.advisories).map(|issue| {
        let owner = issue.tool.as_ref().map(|tool| format!("{tool}: ")).unwrap_or_default();
        result(
            issue.rule,
            issue.severity as usize,
            format!("{owner}{} {}", issue.message, issue.fix),
            issue.tool.as_deref(),
        )
    });
    let findings = card.poisoning.iter().map(|finding| {
        let text = format!(
            "{} ({}): {}. {}",
            finding.message,
            place(finding),
            finding.evidence,
            finding.fix
        );
        result(
            finding.rule,
            finding.severity as usize,
            text,
            (finding.kind == "tool").then_some(&finding.name),
        )
    });
    let rules = RULES.iter().map(|rule| {
        json!({
            "id": rule.id,
            "shortDescription": {"text": rule.title},
            "help": {"text": rule.fix},
            "defaultConfiguration": {"level": LEVELS[rule.severity as usize]},
        })
    });
    let mut log =
        sarif_log(rules.collect(), issues.chain(findings).collect(), card.unknown.is_empty());
    log["runs"][0]["properties"] =
        json!({"score": card.score, "grade": card.grade, "total_tokens": card.total_tokens});
    log
}

/// A log of one run. `is_complete` says whether everything was checked.
pub fn sarif_log(rules: Vec<Value>, results: Vec<Value>, is_complete: bool) -> Value {
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "mcp-passport", "version": env!("CARGO_PKG_VERSION"), "rules": rules}},
            "invocations": [{"executionSuccessful": is_complete}],
            "results": results,
        }],
    })
}

/// One result, about the tool or server called `subject`.
pub fn sarif_result(
    rule: &str,
    level: &str,
    text: &str,
    subject: &str,
    place: Option<Place>,
) -> Value {
    let mut location = json!({"logicalLocations": [{"name": subject}]});
    if let Some(Place { file, line }) = place {
        location["physicalLocation"] = json!({"artifactLocation": {"uri": uri_reference(&file)}, "region": {"startLine": line.max(1)}});
    }
    // In a SARIF message, brackets make links and braces make placeholders.
    let text = visible(text).replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]");
    let text = text.replace('{', "{{").replace('}', "}}");
    json!({"ruleId": rule, "level": level, "message": {"text": text}, "locations": [location]})
}

fn uri_reference(path: &str) -> String {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte);
    path.bytes()
        .map(
            |byte| {
                if is_plain(byte) { char::from(byte).to_string() } else { format!("%{byte:02X}") }
            },
        )
        .collect()
}
