//! Software bills of materials: CycloneDX 1.6 and SPDX 2.3.
//!
//! A manifest declares ranges, not versions, so a dependency is a component without a version, and
//! its range is noted beside it.

mod advisories;
pub mod library;

use std::collections::BTreeSet;

use mcp_passport_model::{Json, Passport, Purl, Release, hash, version};
use serde_json::json;

use library::Library;

const TOOL: &str = "mcp-passport";

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Cyclonedx,
    Spdx,
}

pub struct Sbom {
    format: Format,
    components: Vec<Json>,
    relations: Vec<Json>,
    vulnerabilities: Vec<Json>,
    servers: BTreeSet<String>,
    libraries: BTreeSet<Library>,
}

/// What both formats say of a release.
struct Described<'a> {
    passport: &'a Passport,
    release: &'a Release,
    purl: String,
    dependencies: Vec<(String, String)>,
}

impl Sbom {
    pub fn new(format: Format) -> Self {
        Self {
            format,
            components: Vec::new(),
            relations: Vec::new(),
            vulnerabilities: Vec::new(),
            servers: BTreeSet::new(),
            libraries: BTreeSet::new(),
        }
    }

    pub fn add(&mut self, passport: &Passport, release: &Release) {
        let package =
            passport.purl.parse().unwrap_or_else(|_| Purl::new("generic", &passport.package_name));
        let purl = standard_purl(&package, &release.version);
        if !self.servers.insert(purl.clone()) {
            return;
        }
        let mut dependencies = Vec::new();
        for (library, range) in library::declared(&package.at(&release.version), release) {
            dependencies.push((library.reference.clone(), range));
            self.libraries.insert(library);
        }
        let described = Described { passport, release, purl, dependencies };
        match self.format {
            Format::Cyclonedx => self.add_cyclonedx(described),
            Format::Spdx => self.add_spdx(described),
        }
    }

    fn add_cyclonedx(&mut self, described: Described) {
        let Described { passport, purl, dependencies, .. } = &described;
        self.vulnerabilities.extend(described.vulnerabilities());
        let facts = described
            .facts()
            .into_iter()
            .map(|(name, value)| json!({ "name": format!("mcp:{name}"), "value": value }));
        let ranges = dependencies
            .iter()
            .map(|(library, range)| json!({ "name": "mcp:requires", "value": format!("{library} {range}").trim() }));
        let links =
            [("vcs", &passport.info.repository_url), ("website", &passport.info.homepage_url)];
        let links = links
            .into_iter()
            .filter_map(|(kind, url)| Some(json!({ "type": kind, "url": web_address(url)? })));
        let license = |text: &String| match license_expression(text) {
            Some(expression) => json!([{ "expression": expression }]),
            None => json!([{ "license": { "name": text } }]),
        };
        self.components.push(without_nulls(json!({
            "type": "application", "bom-ref": purl, "name": passport.package_name, "version": described.version(), "purl": purl,
            "description": passport.info.description,
            "licenses": passport.info.license.as_ref().map(license),
            "hashes": described.checksum().map(|hex| json!([{ "alg": "SHA-256", "content": hex }])),
            "externalReferences": links.collect::<Json>(),
            "properties": facts.chain(ranges).collect::<Json>(),
        })));
        self.relations.push(
            json!({ "ref": purl, "dependsOn": dependencies.iter().map(|(library, _)| library).collect::<Vec<_>>() }),
        );
    }

    fn add_spdx(&mut self, described: Described) {
        let Described { passport, purl, dependencies, .. } = &described;
        let facts: Vec<_> =
            described.facts().into_iter().map(|(name, value)| format!("{name}: {value}")).collect();
        let mut package = spdx_package(&passport.package_name, purl, Some(purl));
        let details = without_nulls(json!({
            "versionInfo": described.version(), "primaryPackagePurpose": "APPLICATION",
            "description": passport.info.description, "homepage": web_address(&passport.info.homepage_url),
            "licenseDeclared": passport.info.license.as_ref().and_then(|text| license_expression(text)).unwrap_or("NOASSERTION"),
            "checksums": described.checksum().map(|hex| json!([{ "algorithm": "SHA256", "checksumValue": hex }])),
            "comment": facts.join("\n"),
        }));
        package
            .as_object_mut()
            .into_iter()
            .for_each(|fields| fields.extend(details.as_object().cloned().unwrap_or_default()));
        if let Some(references) = package["externalRefs"].as_array_mut() {
            references.extend(described.security_references());
        }
        self.components.push(package);
        let relation = |from: String, kind: &str, to: &str| json!({ "spdxElementId": from, "relationshipType": kind, "relatedSpdxElement": spdx_id(to) });
        self.relations.push(relation("SPDXRef-DOCUMENT".into(), "DESCRIBES", purl));
        for (library, range) in dependencies {
            let mut depends = relation(spdx_id(purl), "DEPENDS_ON", library);
            depends["comment"] =
                format!("Declared range: {}", if range.is_empty() { "any" } else { range }).into();
            self.relations.push(depends);
        }
    }

    /// `created` is an RFC 3339 time in whole seconds, which SPDX requires.
    pub fn finish(mut self, created: &str) -> Json {
        for Library { reference, name, purl } in &self.libraries {
            self.components.push(match self.format {
                Format::Cyclonedx => without_nulls(
                    json!({ "type": "library", "bom-ref": reference, "name": name, "purl": purl }),
                ),
                Format::Spdx => spdx_package(name, reference, purl.as_deref()),
            });
        }
        let release = env!("CARGO_PKG_VERSION");
        let digest =
            mcp_passport_store::stamp(&(&self.components, created)).split_off("sha256:".len());
        // A version 8 UUID, which may be made from any hash.
        let uuid = format!(
            "{}-{}-8{}-a{}-{}",
            &digest[..8],
            &digest[8..12],
            &digest[12..15],
            &digest[15..18],
            &digest[18..30]
        );
        let (mut document, keys) = match self.format {
            Format::Cyclonedx => (
                json!({
                    "bomFormat": "CycloneDX", "specVersion": "1.6", "serialNumber": format!("urn:uuid:{uuid}"), "version": 1,
                    "metadata": { "timestamp": created, "tools": { "components": [{ "type": "application", "name": TOOL, "version": release }] } },
                }),
                ["components", "dependencies"],
            ),
            Format::Spdx => (
                json!({
                    "spdxVersion": "SPDX-2.3", "dataLicense": "CC0-1.0", "SPDXID": "SPDXRef-DOCUMENT", "name": "MCP servers",
                    "documentNamespace": format!("urn:uuid:{uuid}"),
                    "creationInfo": { "created": created, "creators": [format!("Tool: {TOOL}-{release}")] },
                }),
                ["packages", "relationships"],
            ),
        };
        document[keys[0]] = self.components.into();
        document[keys[1]] = self.relations.into();
        if !self.vulnerabilities.is_empty() {
            document["vulnerabilities"] = self.vulnerabilities.into();
        }
        document
    }
}

impl Described<'_> {
    fn version(&self) -> Option<&str> {
        Some(self.release.version.as_str()).filter(|version| *version != version::UNVERSIONED)
    }

    /// Only an archive's digest can be checked by anyone else.
    fn checksum(&self) -> Option<&str> {
        let info = &self.release.info;
        let digest =
            info.artifact_digest.as_deref().filter(|digest| hash::is_well_formed(digest))?;
        digest
            .strip_prefix("sha256:")
            .filter(|_| !matches!(info.artifact_kind.as_deref(), Some("tree" | "script")))
    }

    fn facts(&self) -> Vec<(&'static str, String)> {
        let release = self.release;
        let mut facts = vec![
            ("status", release.status.to_string()),
            ("toolset_canonical_hash", release.toolset_canonical_hash.clone()),
        ];
        let checked = if self.passport.advisories.is_some() { "checked" } else { "not checked" };
        facts.push(("advisories", checked.into()));
        facts.extend(self.passport.withdrawal(release).map(|it| ("withdrawn", it.kind)));
        facts.extend(
            release.toolset_contract_hash.clone().map(|hash| ("toolset_contract_hash", hash)),
        );
        facts.extend(release.tool_summaries().map(|(name, _, contract, finding)| {
            let label = if finding.conditional.is_some() { "conditional_tool" } else { "tool" };
            (label, format!("{name} {}", contract.unwrap_or_default()).trim_end().to_owned())
        }));
        facts.extend(
            release.required_env_vars.iter().map(|name| ("required_variable", name.clone())),
        );
        facts
    }
}

/// In the standard, a repository's folder is a subpath. Other tools would take it for the name.
fn standard_purl(package: &Purl, version: &str) -> String {
    let text = package.package();
    let repository = Purl::published_with(&text);
    let id = Purl::release_id(repository, version);
    text[repository.len()..].strip_prefix('/').map_or(id.clone(), |folder| format!("{id}#{folder}"))
}

fn spdx_id(purl: &str) -> String {
    format!("SPDXRef-{}", &hash::sha256(purl)["sha256:".len()..][..20])
}

fn spdx_package(name: &str, reference: &str, purl: Option<&str>) -> Json {
    let external = |purl| {
        json!([{
            "referenceCategory": "PACKAGE-MANAGER",
            "referenceType": "purl",
            "referenceLocator": purl,
        }])
    };
    without_nulls(json!({
        "SPDXID": spdx_id(reference),
        "name": name,
        "downloadLocation": "NOASSERTION",
        "filesAnalyzed": false,
        "externalRefs": purl.map(external),
    }))
}

/// The text, if it is an SPDX expression that needs no definitions of its own.
fn license_expression(text: &str) -> Option<&str> {
    spdx::Expression::parse(text).ok().filter(|_| !text.contains("Ref-")).map(|_| text)
}

fn web_address(url: &Option<String>) -> Option<&str> {
    let is_plain = |url: &&str| {
        url.chars().all(|c| c.is_ascii_alphanumeric() || "-._~:/?#@!$&'()*+,;=".contains(c))
    };
    url.as_deref()
        .filter(|url| url.starts_with("https://") || url.starts_with("http://"))
        .filter(is_plain)
}

fn without_nulls(mut object: Json) -> Json {
    object
        .as_object_mut()
        .into_iter()
        .for_each(|fields| fields.retain(|_, value| !value.is_null()));
    object
}
