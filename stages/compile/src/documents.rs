//! The files that say what a snapshot is: its licence, how to cite it, its datasheet, and its
//! description in Croissant.

use mcp_passport_model::Json;
use mcp_passport_store::snapshot::{CoverageTable, Manifest, REPOSITORY, TABLES};
use mcp_passport_store::stamp;
use mcp_passport_store::table::{Column, ColumnType};
use serde_json::json;

const LICENCE: &str = "DATA-LICENSE.md";
const TEMPLATES: [(&str, &str); 3] = [
    (LICENCE, include_str!("../documents/DATA-LICENSE.md")),
    ("CITATION.cff", include_str!("../documents/CITATION.cff")),
    ("DATASHEET.md", include_str!("../documents/DATASHEET.md")),
];
/// The tables of `docs/benchmarks.md`, which a test keeps equal.
pub const ACCURACY: &str = include_str!("../documents/accuracy.md");
const CROISSANT_START: &str = include_str!("../documents/croissant.json");

/// Changes whenever the same manifest may give other documents.
pub fn recipe() -> String {
    stamp(&(TEMPLATES, ACCURACY, CROISSANT_START, REPOSITORY, crate::tables::layout()))
}

/// Each file's name and text. `manifest` lists the data files.
pub fn all(manifest: &Manifest, date: Option<&str>) -> Vec<(&'static str, String)> {
    let version = &manifest.dataset_version;
    let home =
        REPOSITORY.map(|it| format!("https://github.com/{it}/releases/tag/dataset-{version}"));
    let stated = [("date-released", date), ("url", home.as_deref())];
    let stated =
        stated.iter().filter_map(|(key, value)| Some(format!("{key}: \"{}\"\n", (*value)?)));
    let rows = |table: &str| manifest.row_counts.get(table).copied().unwrap_or_default();
    let statuses =
        manifest.statuses.iter().map(|(status, count)| format!("| `{status}` | {count} |\n"));
    let values = [
        ("{{version}}", version.clone()),
        ("{{date and address}}\n", stated.collect()),
        ("{{packages}}", rows("packages").to_string()),
        ("{{releases}}", rows("releases").to_string()),
        ("{{tools}}", rows("tools").to_string()),
        ("{{statuses}}\n", statuses.collect()),
        ("{{accuracy}}\n", ACCURACY.into()),
        ("{{coverage}}\n", CoverageTable(&manifest.coverage).to_string()),
    ];
    let filled =
        |text: &str| values.iter().fold(text.to_owned(), |text, (key, it)| text.replace(key, it));
    let mut documents = Vec::from_iter(TEMPLATES.map(|(name, text)| (name, filled(text))));
    let start = serde_json::from_str(&filled(CROISSANT_START)).expect("the template is JSON");
    documents.push(("croissant.json", format!("{:#}\n", croissant(start, manifest, date, home))));
    documents
}

fn croissant(
    mut dataset: Json,
    manifest: &Manifest,
    date: Option<&str>,
    home: Option<String>,
) -> Json {
    for (key, value) in [("datePublished", date), ("url", home.as_deref())] {
        value.into_iter().for_each(|value| dataset[key] = value.into());
    }
    let files = manifest.files.iter().map(|(name, digest)| {
        let format = match name.rsplit('.').next() {
            Some("parquet") => "application/x-parquet",
            Some("gz") => "application/gzip",
            _ => "application/octet-stream",
        };
        json!({
            "@type": "cr:FileObject",
            "@id": name,
            "name": name,
            "contentUrl": name,
            "contentSize": format!("{} B", digest.bytes),
            "encodingFormat": format,
            "sha256": digest.sha256,
        })
    });
    let tables = TABLES.iter().map(|(table, about, columns)| {
        json!({
            "@type": "cr:RecordSet",
            "@id": table,
            "name": table,
            "description": about.trim(),
            "field": columns.iter().filter_map(|column| field(table, column)).collect::<Json>(),
        })
    });
    dataset["distribution"] = files.collect();
    dataset["recordSet"] = tables.collect();
    dataset
}

/// Croissant's readers take no struct from a column, so those are left out.
fn field(table: &str, Column { name, kind, doc, .. }: &Column) -> Option<Json> {
    let item = if let ColumnType::List(item) = kind { item } else { kind };
    let data_type = match item {
        ColumnType::Text | ColumnType::Json => "sc:Text",
        ColumnType::Integer => "sc:Integer",
        ColumnType::Float => "sc:Float",
        ColumnType::Boolean => "sc:Boolean",
        ColumnType::Timestamp => "sc:Date",
        ColumnType::List(_) | ColumnType::Struct(_) => return None,
    };
    Some(json!({
        "@type": "cr:Field",
        "@id": format!("{table}/{name}"),
        "name": name,
        "description": doc.trim(),
        "dataType": data_type,
        "repeated": item != kind,
        "source": { "fileObject": { "@id": format!("{table}.parquet") }, "extract": { "column": name } },
    }))
}
