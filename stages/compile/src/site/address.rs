//! Addresses on the site, from the folder `reports/`. `site/app.js` reads them.

use mcp_passport_model::diff::Change;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::changes::id_of;

pub const CATALOG: &str = "catalog/index.html";
pub const GRADER: &str = "grade/index.html";
/// Neither Markdown nor HTML gives a meaning to what this leaves.
const ENCODED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'/').remove(b':');

fn in_catalog(fields: &[(&str, &str)]) -> String {
    let field =
        |(key, value): &(&str, &str)| format!("{key}={}", utf8_percent_encode(value, ENCODED));
    format!("{CATALOG}#{}", Vec::from_iter(fields.iter().map(field)).join("&"))
}

pub fn server(purl: &str) -> String {
    in_catalog(&[("server", purl)])
}

pub fn findings(purl: &str) -> String {
    in_catalog(&[("server", purl), ("section", "findings")])
}

pub fn change(purl: &str, version: &str, change: &Change) -> String {
    in_catalog(&[("server", purl), ("release", version), ("change", &id_of(change))])
}

pub fn figure(chart: &str, label: &str) -> String {
    in_catalog(&[("chart", chart), ("figure", label)])
}
