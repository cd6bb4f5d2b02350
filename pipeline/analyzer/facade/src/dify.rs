//! Dify plugins, whose tools are declared in YAML files. A tool is given as Dify offers it to a
//! model.

use serde_json::{Map, Value as Json, json};

use crate::{Evidence, Gap, Item, Outcome, Package, Report};
use mcp_passport_analyzer_engine::cause;

const MANIFEST: &str = "manifest.yaml";
const DOCUMENT_BYTES: usize = 1 << 20;
const MOST_FILES: usize = 2_000;

/// None if the package is not a Dify plugin.
pub fn report(package: &Package) -> Option<Report> {
    let manifest = read(package, MANIFEST)
        .ok()
        .filter(|it| it["type"] == "plugin" && it["plugins"].is_object())?;
    let mut report = Report {
        language: manifest["meta"]["runner"]["language"].as_str().map(str::to_owned),
        server_info: Some(json!({ "name": manifest["name"], "version": manifest["version"] })),
        ..Report::default()
    };
    let mut waiting: Vec<(String, bool)> =
        paths(&manifest["plugins"]["tools"]).map(|path| (path, true)).collect();
    let mut at = 0;
    while let Some((path, is_provider)) = waiting.get(at).cloned() {
        at += 1;
        let document = if at > MOST_FILES {
            Err(format!("the plugin names over {MOST_FILES} files"))
        } else {
            read(package, &path)
        };
        let outcome = document.and_then(|document| {
            if is_provider {
                waiting.extend(paths(&document["tools"]).map(|path| (path, false)));
            } else {
                report.tools.push(tool(package, &document, &path)?);
            }
            Ok(())
        });
        report.gaps.extend(outcome.err().map(|reason| gap("/tools", cause::SYNTAX, reason, &path)));
        if at > MOST_FILES {
            break;
        }
    }
    let first_gap =
        report.gaps.iter().chain(report.tools.iter().flat_map(|tool| &tool.gaps)).next();
    (report.outcome, report.reason) = match first_gap {
        Some(gap) => (Outcome::Partial, Some(gap.reason.clone())),
        None if report.tools.is_empty() => {
            (Outcome::NoTools, Some("the plugin declares no tools".to_owned()))
        }
        None => (Outcome::Complete, None),
    };
    Some(report)
}

fn read(package: &Package, path: &str) -> Result<Json, String> {
    let text = package.text(path).ok_or_else(|| format!("{path} is missing or is not UTF-8"))?;
    if text.len() > DOCUMENT_BYTES {
        return Err(format!("{path} is larger than {DOCUMENT_BYTES} bytes"));
    }
    let document = serde_yaml_ng::from_str::<serde_yaml_ng::Value>(text)
        .and_then(|mut it| it.apply_merge().map(|()| it));
    let document = document.map_err(|error| format!("{path} is not valid YAML: {error}"))?;
    serde_json::to_value(document).map_err(|error| format!("{path} has no JSON form: {error}"))
}

fn paths(list: &Json) -> impl Iterator<Item = String> {
    list.as_array()
        .into_iter()
        .flatten()
        .filter_map(Json::as_str)
        .map(|path| path.trim_start_matches("./").to_owned())
}

fn gap(path: &str, cause: &str, reason: String, file: &str) -> Gap {
    Gap {
        path: path.to_owned(),
        cause: cause.to_owned(),
        reason,
        file: Some(file.to_owned()),
        line: None,
        known_text: None,
    }
}

fn tool(package: &Package, document: &Json, path: &str) -> Result<Item, String> {
    let name = document["identity"]["name"]
        .as_str()
        .ok_or_else(|| format!("{path} gives its tool no name"))?;
    let mut properties = Map::new();
    let mut required = Vec::new();
    for parameter in document["parameters"].as_array().into_iter().flatten() {
        // The other forms are filled in by the user, and files are handed over by Dify.
        let is_for_model = parameter["form"] == "llm"
            && !["file", "files", "system-files"].iter().any(|it| parameter["type"] == *it);
        if let (Some(name), true) = (parameter["name"].as_str(), is_for_model) {
            properties.insert(name.to_owned(), schema(parameter));
            required.extend(is_true(&parameter["required"]).then_some(name));
        }
    }
    let fields = [
        ("name", name.into()),
        ("title", document["identity"]["label"]["en_US"].clone()),
        ("description", document["description"]["llm"].clone()),
        (
            "inputSchema",
            json!({ "type": "object", "properties": properties, "required": required }),
        ),
        ("outputSchema", document["output_schema"].clone()),
    ];
    let fields = fields
        .into_iter()
        .filter(|(_, value)| !value.is_null())
        .map(|(key, value)| (key.to_owned(), value));
    let source =
        document["extra"]["python"]["source"].as_str().and_then(|source| package.text(source));
    let adds_parameters = source.is_some_and(|source| source.contains("get_runtime_parameters("));
    let reason = || "the tool's code adds parameters at run time".to_owned();
    Ok(Item {
        definition: Json::Object(fields.collect()),
        gaps: adds_parameters
            .then(|| gap("/inputSchema", cause::RUN_TIME_INPUT, reason(), path))
            .into_iter()
            .collect(),
        conditional: None,
        evidence: Evidence {
            method: "manifest".to_owned(),
            file: Some(path.to_owned()),
            line: None,
        },
    })
}

/// Dify reads YAML 1.1, which has more words for true.
fn is_true(value: &Json) -> bool {
    value == true
        || value
            .as_str()
            .is_some_and(|word| ["yes", "on", "true"].contains(&word.to_lowercase().as_str()))
}

fn schema(parameter: &Json) -> Json {
    let kind = parameter["type"].as_str().unwrap_or("string");
    let mut schema = parameter["input_schema"].as_object().cloned().unwrap_or_else(|| {
        let kind =
            if matches!(kind, "select" | "secret-input" | "checkbox") { "string" } else { kind };
        Map::from_iter([("type".to_owned(), kind.into())])
    });
    schema
        .entry("description")
        .or_insert_with(|| parameter["llm_description"].as_str().unwrap_or_default().into());
    let options = parameter["options"].as_array().into_iter().flatten().map(
        |option| match &option["value"] {
            Json::String(text) => text.clone(),
            Json::Bool(truth) => if *truth { "True" } else { "False" }.to_owned(),
            other => other.to_string(),
        },
    );
    let options: Vec<String> = options.collect();
    if kind == "select" && !options.is_empty() {
        schema.insert("enum".to_owned(), options.into());
    }
    schema.into()
}
