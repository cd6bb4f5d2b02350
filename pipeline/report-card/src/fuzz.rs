//! Which bad inputs to try on a tool, and how to judge the replies. The caller makes the calls.

use std::sync::LazyLock;

use regex::bytes::Regex;
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::card::Issue;
use crate::lint::declared_types;
use crate::rules::{F001, F002, F003};
use crate::text::shortened;

const PARAMETERS_TRIED: usize = 5;
const LONG_TEXT: usize = 10_000;
const DEEPEST_SAMPLE: usize = 4;
const AWKWARD_TEXT: &str = "\u{0}\u{202e}ﬃ İ 𠮷 e\u{301} 👩‍🔬\u{feff}";

static STACK_TRACE: LazyLock<Regex> = LazyLock::new(|| {
    let python = r#"Traceback \(most recent call last\)|File "[^"\n]+", line \d+, in "#;
    let node_jvm_dotnet = r"\n\s+at [^\n]*(:\d+:\d+\)?|\.(java|kt|scala):\d+\)|\.cs:line \d+)";
    let go_rust = r"goroutine \d+ \[[^\]\n]+\]:|thread '[^'\n]*' (\(\d+\) )?panicked at";
    Regex::new(&format!("(?-u){python}|{node_jvm_dotnet}|{go_rust}")).expect("a valid pattern")
});

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Case {
    pub tool: String,
    #[serde(rename = "case")]
    pub label: String,
    pub arguments: Value,
    /// Whether the arguments break the tool's schema.
    #[serde(skip)]
    pub is_invalid: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Rejected,
    Accepted,
    Leaked,
    Crashed,
    Timeout,
    Ok,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct CaseResult {
    #[serde(flatten)]
    pub case: Case,
    pub status: Status,
    pub detail: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Run {
    pub outcomes: Vec<CaseResult>,
    pub skipped_tools: Vec<String>,
}

/// Whether the tool claims to change nothing.
pub fn is_safe(tool: &Value) -> bool {
    tool["annotations"]["readOnlyHint"] == true && tool["annotations"]["destructiveHint"] != true
}

/// The calls to make. Each differs from a plausible call in one argument.
pub fn cases(tool: &Value) -> Vec<Case> {
    let (Some(name), schema) = (tool["name"].as_str(), &tool["inputSchema"]) else {
        return Vec::new();
    };
    let case = |label, arguments, is_invalid| Case {
        tool: name.into(),
        label,
        arguments: Value::Object(arguments),
        is_invalid,
    };
    let plausible = required_samples(schema, 0);
    let mut cases = Vec::new();
    if !plausible.is_empty() {
        cases.push(case("no arguments".into(), Map::new(), true));
    }
    for (key, property) in
        schema["properties"].as_object().into_iter().flatten().take(PARAMETERS_TRIED)
    {
        for (label, value, is_invalid) in bad_values(property) {
            let mut arguments = plausible.clone();
            arguments.insert(key.clone(), value);
            cases.push(case(format!("{label} for `{key}`"), arguments, is_invalid));
        }
    }
    cases
}

fn bad_values(schema: &Value) -> Vec<(&'static str, Value, bool)> {
    let has = |keyword: &str| schema.get(keyword).is_some();
    let types = declared_types(schema);
    let mut values = Vec::new();
    match types[..] {
        ["string"] => values.push(("a wrong type", json!(4711), true)),
        [_] => values.push(("a wrong type", json!("wrong type"), true)),
        _ => {}
    }
    let outsider = json!("not one of the choices");
    if schema["enum"].as_array().is_some_and(|choices| !choices.contains(&outsider)) {
        values.push(("a value outside the enum", outsider, true));
    }
    if types == ["string"] && !has("enum") && !has("format") {
        if !has("maxLength") {
            values.push(("10,000 characters", json!("x".repeat(LONG_TEXT)), false));
        }
        if !has("pattern") {
            values.push(("awkward Unicode", json!(AWKWARD_TEXT), false));
        }
    }
    values
}

fn required_samples(schema: &Value, depth: usize) -> Map<String, Value> {
    let properties =
        schema["properties"].as_object().filter(|_| depth < DEEPEST_SAMPLE).into_iter().flatten();
    let required = schema["required"].as_array().map_or(&[][..], Vec::as_slice);
    (properties.filter(|(key, _)| required.iter().any(|name| name == *key)))
        .map(|(key, property)| (key.clone(), sample(property, depth + 1)))
        .collect()
}

fn sample(schema: &Value, depth: usize) -> Value {
    let given = [&schema["const"], &schema["enum"][0], &schema["default"], &schema["examples"][0]];
    if let Some(value) = given.into_iter().find(|value| !value.is_null()) {
        return value.clone();
    }
    let mut branches =
        ["anyOf", "oneOf"].into_iter().filter_map(|keyword| schema[keyword].as_array()).flatten();
    if let Some(branch) = branches.find(|branch| branch["type"] != "null") {
        return sample(branch, depth);
    }
    match (
        declared_types(schema).into_iter().find(|&kind| kind != "null"),
        schema["format"].as_str(),
    ) {
        (Some("integer" | "number"), _) => schema.get("minimum").cloned().unwrap_or(json!(1)),
        (Some("boolean"), _) => json!(false),
        (Some("array"), _) => json!([]),
        (Some("object"), _) => Value::Object(required_samples(schema, depth)),
        (_, Some("uri" | "url")) => json!("https://host.invalid/"),
        (_, Some("email")) => json!("someone@host.invalid"),
        (_, Some("date")) => json!("2020-02-02"),
        (_, Some("date-time")) => json!("2020-02-02T02:02:02Z"),
        (_, Some("uuid")) => json!("00000000-0000-4000-8000-000000000000"),
        _ => {
            json!("a".repeat(
                schema["minLength"].as_u64().unwrap_or(1).clamp(1, LONG_TEXT as u64) as usize
            ))
        }
    }
}

impl Case {
    /// Judges a reply: a call's result, or a JSON-RPC error object with `is_error` set.
    pub fn judge(self, reply: &Value, is_error: bool) -> CaseResult {
        let said =
            reply["content"][0]["text"].as_str().or(reply["message"].as_str()).unwrap_or_default();
        let (status, detail) = match (stack_trace(reply), self.is_invalid, is_error) {
            (Some(trace), ..) => (Status::Leaked, trace),
            (None, true, true) => (Status::Rejected, said.to_owned()),
            (None, true, false) => (Status::Accepted, "the call succeeded".to_owned()),
            (None, false, true) => (Status::Ok, said.to_owned()),
            (None, false, false) => (Status::Ok, String::new()),
        };
        CaseResult { case: self, status, detail: shortened(detail.trim(), 120) }
    }
}

fn stack_trace(reply: &Value) -> Option<String> {
    match reply {
        Value::String(text) => Some(
            String::from_utf8_lossy(STACK_TRACE.find(text.as_bytes())?.as_bytes()).into_owned(),
        ),
        Value::Array(items) => items.iter().find_map(stack_trace),
        Value::Object(fields) => fields.values().find_map(stack_trace),
        _ => None,
    }
}

impl Run {
    /// At most one issue of each rule for the named tool.
    pub(crate) fn issues(&self, tool: &str) -> Vec<Issue> {
        let kinds: [(_, &[Status]); 3] = [
            (F001, &[Status::Accepted]),
            (F002, &[Status::Leaked]),
            (F003, &[Status::Crashed, Status::Timeout]),
        ];
        (kinds.into_iter())
            .filter_map(|(rule, statuses)| {
                let first = self
                    .outcomes
                    .iter()
                    .find(|one| one.case.tool == tool && statuses.contains(&one.status))?;
                Some(rule.issue(format!(
                    "{}: given {}, {}.",
                    rule.title, first.case.label, first.detail
                )))
            })
            .collect()
    }
}
