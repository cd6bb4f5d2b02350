use std::collections::BTreeSet;

use mcp_passport_model::CallSite;
use mcp_passport_model::diff::Severity;
use mcp_passport_model::text::visible;
use serde_json::{Value, json};

use super::place;
use crate::rules::RULES;
use crate::{Card, CodeFinding};

/// From the mildest level to the gravest.
const LEVELS: [&str; 3] = ["note", "warning", "error"];

/// A place in the graded source.
pub struct Place {
    /// A path with `/` between its parts.
    pub file: String,
    pub line: u32,
}

/// The card as a SARIF 2.1.0 log. `locate` gives the place of a tool, or of the server for `None`,
/// and `path_of` the path of one of the package's files.
pub fn sarif(
    card: &Card,
    locate: impl Fn(Option<&str>) -> Option<Place>,
    path_of: impl Fn(&str) -> String,
) -> Value {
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
    let level = |severity: Severity| (severity as usize).min(2);
    let in_code = card.findings.iter().map(|CodeFinding { tool, label, lead }| {
        let text = format!("{label}: {}", lead.message);
        let mut result = result(&lead.rule, level(lead.gravity()), text, tool.as_deref());
        let step = |call: &CallSite| physical(Place { file: path_of(&call.file), line: call.line });
        if let Some(last) = lead.calls.last() {
            let steps =
                lead.calls.iter().map(|it| json!({"location": {"physicalLocation": step(it)}}));
            result["locations"][0]["physicalLocation"] = step(last);
            result["codeFlows"] =
                json!([{"threadFlows": [{"locations": steps.collect::<Value>()}]}]);
        }
        result
    });
    let published = card.vulnerabilities.iter().flatten();
    let published =
        published.map(|it| result("advisory", level(it.severity), it.message.clone(), None));
    let leads = BTreeSet::from_iter(card.findings.iter().map(|finding| finding.lead.rule.as_str()));
    let has_advisories = card.vulnerabilities.iter().flatten().next().is_some();
    let other_rules = leads.into_iter().chain(has_advisories.then_some("advisory"));
    let other_rules = other_rules.map(|id| {
        let text = id.replace('_', " ");
        json!({"id": id, "shortDescription": {"text": text}, "properties": {"tags": ["security"]}})
    });
    let results = issues.chain(findings).chain(in_code).chain(published).collect();
    let mut log = sarif_log(rules.chain(other_rules).collect(), results, card.unknown.is_empty());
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
    if let Some(place) = place {
        location["physicalLocation"] = physical(place);
    }
    // In a SARIF message, brackets make links and braces make placeholders.
    let text = visible(text).replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]");
    let text = text.replace('{', "{{").replace('}', "}}");
    json!({"ruleId": rule, "level": level, "message": {"text": text}, "locations": [location]})
}

fn physical(Place { file, line }: Place) -> Value {
    json!({"artifactLocation": {"uri": uri_reference(&file)}, "region": {"startLine": line.max(1)}})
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
