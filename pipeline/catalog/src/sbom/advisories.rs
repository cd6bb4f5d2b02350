//! A release's advisories in each format.

use mcp_passport_model::Json;
use mcp_passport_model::advisory::Advisory;
use serde_json::json;

use super::Described;

fn source(id: &str) -> Json {
    let id = id.replace(|c: char| !c.is_ascii_alphanumeric() && !"-_.:".contains(c), "");
    json!({ "name": "OSV", "url": format!("https://osv.dev/vulnerability/{id}") })
}

impl Described<'_> {
    /// For CycloneDX.
    pub(super) fn vulnerabilities(&self) -> Vec<Json> {
        let version = &self.release.version;
        let entry = |advisory: &Advisory| {
            let is_rated = advisory.malicious || advisory.severity.is_some();
            let severity = if is_rated { json!(advisory.gravity()) } else { json!("unknown") };
            let aliases = advisory.aliases.iter().map(|id| json!({"id": id, "source": source(id)}));
            let fixed = advisory.fixed_after(&self.passport.ecosystem, version);
            super::without_nulls(json!({
                "id": advisory.id,
                "source": source(&advisory.id),
                "references": aliases.collect::<Json>(),
                "ratings": [{ "severity": severity }],
                "description": advisory.summary,
                "recommendation": fixed.map(|fixed| format!("Upgrade to {fixed}")),
                "affects": [{ "ref": self.purl }],
            }))
        };
        self.passport.advisories_of(version).map(entry).collect()
    }

    /// For SPDX.
    pub(super) fn security_references(&self) -> Vec<Json> {
        let reference = |advisory: &Advisory| {
            json!({
                "referenceCategory": "SECURITY",
                "referenceType": "advisory",
                "referenceLocator": source(&advisory.id)["url"],
            })
        };
        self.passport.advisories_of(&self.release.version).map(reference).collect()
    }
}
