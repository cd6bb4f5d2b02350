//! One record in the OSV schema, as rows.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use mcp_passport_model::advisory::{Advisory, Event, package_key};
use mcp_passport_model::diff::Severity;
use mcp_passport_model::{Json, Purl, secret};
use mcp_passport_registries::osv_ecosystem;
use mcp_passport_store::advisories::Records;
use mcp_passport_store::snapshot::AdvisoryRecordRow;
use mcp_passport_store::{JsonText, Timestamp};
use serde::Deserialize;

const SUMMARY_LENGTH: usize = 200;
const EMBEDDED_MALICIOUS_CODE: &str = "CWE-506";

fn items(list: &Json) -> impl Iterator<Item = &Json> {
    list.as_array().into_iter().flatten()
}

fn texts(list: &Json) -> impl Iterator<Item = String> {
    items(list).filter_map(Json::as_str).map(str::to_owned)
}

/// Adds a record, and says whether the document is one.
pub fn add(record: &Json, records: &mut Records) -> Result<bool> {
    let is_record = ["affected", "modified", "withdrawn"].iter().any(|key| !record[key].is_null());
    let Some(id) = record["id"].as_str().filter(|_| is_record) else { return Ok(false) };
    let row = AdvisoryRecordRow {
        id: id.to_owned(),
        modified_at: record["modified"].as_str().and_then(Timestamp::parse),
        ..AdvisoryRecordRow::default()
    };
    let mut by_package = BTreeMap::new();
    for affected in items(&record["affected"]) {
        if let Some(purl) = package(&affected["package"]) {
            let advisory =
                by_package.entry(package_key(&purl)).or_insert_with(|| about(id, record));
            add_affected(advisory, &purl.ecosystem, affected)?;
        }
    }
    let is_withdrawn = !record["withdrawn"].is_null();
    if is_withdrawn || by_package.is_empty() {
        records.withdraw(&row);
    }
    let with_package = |(purl, advisory)| AdvisoryRecordRow {
        purl,
        advisory: (!is_withdrawn).then(|| JsonText::of(&advisory)),
        ..row.clone()
    };
    records.add(by_package.into_iter().map(with_package).collect());
    Ok(true)
}

fn package(package: &Json) -> Option<Purl> {
    let ecosystem = osv_ecosystem(package["ecosystem"].as_str()?)?;
    Some(Purl::new(ecosystem, package["name"].as_str()?))
}

fn about(id: &str, record: &Json) -> Advisory {
    let mut told = ["summary", "details"].into_iter().filter_map(|key| record[key].as_str());
    let told = told.find(|text| !text.trim().is_empty()).unwrap_or_default();
    let summary = Vec::from_iter(told.split_whitespace().take(SUMMARY_LENGTH)).join(" ");
    let aliases = Vec::from_iter(texts(&record["aliases"]));
    let is_malware =
        aliases.iter().map(String::as_str).chain([id]).any(|id| id.starts_with("MAL-"));
    let mut weaknesses = texts(&record["database_specific"]["cwe_ids"]);
    Advisory {
        id: id.to_owned(),
        summary: secret::redact_tokens(&summary).chars().take(SUMMARY_LENGTH).collect(),
        severity: severity(record),
        malicious: is_malware || weaknesses.any(|weakness| weakness == EMBEDDED_MALICIOUS_CODE),
        published: record["published"].as_str().map(str::to_owned),
        aliases,
        ..Advisory::default()
    }
}

fn add_affected(advisory: &mut Advisory, ecosystem: &str, affected: &Json) -> Result<()> {
    advisory.severity = advisory.severity.max(severity(affected));
    for range in items(&affected["ranges"]).filter(|range| range["type"] != "GIT") {
        let events = Vec::<Event>::deserialize(&range["events"]);
        advisory.ranges.push(events.context("the events of a range are not valid")?);
    }
    let mut listed = Vec::from_iter(texts(&affected["versions"]));
    listed.retain(|version| !advisory.affects(ecosystem, version));
    advisory.versions.extend(listed);
    Ok(())
}

/// The database's own rating, or else that of the gravest CVSS vector.
fn severity(holder: &Json) -> Option<Severity> {
    let named = |name: &str| match name.to_lowercase().as_str() {
        "none" | "low" => Some(Severity::Low),
        "moderate" | "medium" => Some(Severity::Medium),
        "high" => Some(Severity::High),
        "critical" => Some(Severity::Critical),
        _ => None,
    };
    let scored = |rating: &Json| {
        named(rating["score"].as_str()?.parse::<cvss::Cvss>().ok()?.severity().as_str())
    };
    let stated = holder["database_specific"]["severity"].as_str().and_then(named);
    stated.or_else(|| items(&holder["severity"]).filter_map(scored).max())
}
