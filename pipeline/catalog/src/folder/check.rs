//! One passport against the schema. Only the checked fields are parsed into anything; the rest is
//! scanned past.

use std::borrow::Cow;

use mcp_passport_model::purl::ECOSYSTEMS;
use mcp_passport_model::text::excerpt;
use mcp_passport_model::{Purl, hash};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

const MAX_ERRORS: usize = 20;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Identity {
    pub name: String,
    pub purl: String,
    pub releases: usize,
}

#[derive(Default, Deserialize)]
#[serde(default, expecting = "a passport")]
struct Passport<'a> {
    package_name: Option<String>,
    purl: Option<String>,
    ecosystem: Option<String>,
    #[serde(borrow)]
    versions: Option<Vec<Release<'a>>>,
}

#[derive(Default, Deserialize)]
#[serde(default, expecting = "a version")]
struct Release<'a> {
    version: Option<String>,
    toolset_canonical_hash: Option<String>,
    toolset_contract_hash: Option<String>,
    #[serde(borrow)]
    tool_signatures: Vec<Tool<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, expecting = "a tool signature")]
struct Tool<'a> {
    #[serde(borrow)]
    name: Cow<'a, str>,
    #[serde(borrow)]
    canonical_hash: Cow<'a, str>,
    contract_hash: Option<String>,
    #[serde(rename = "property_keys")]
    _property_keys: Vec<IgnoredAny>,
    #[serde(rename = "required_keys")]
    _required_keys: Vec<IgnoredAny>,
}

pub fn passport(text: Option<&str>) -> (Option<Identity>, Vec<String>) {
    let parsed = match text {
        None => Err("it is neither UTF-8 nor UTF-16".into()),
        Some(text) if !text.trim_start().starts_with('{') => Err("it is not a JSON object".into()),
        // This parser scans past values half as fast again as serde_json does.
        Some(text) => jiter::serde::from_str::<Passport>(text)
            .map_err(|error| excerpt(&error.description(text.as_bytes()), 200)),
    };
    match parsed {
        Err(error) => (None, vec![error]),
        Ok(passport) => {
            let errors = errors(&passport);
            let releases = passport.versions.map_or(0, |versions| versions.len());
            let name = passport.package_name.filter(|name| !name.is_empty());
            (
                name.map(|name| Identity {
                    name,
                    purl: passport.purl.unwrap_or_default(),
                    releases,
                }),
                errors,
            )
        }
    }
}

fn errors(passport: &Passport) -> Vec<String> {
    let mut errors = Vec::new();
    let [name, purl, ecosystem] = [&passport.package_name, &passport.purl, &passport.ecosystem]
        .map(|field| field.as_deref().unwrap_or_default());
    let versions = passport.versions.as_deref().unwrap_or_default();
    let required = [
        ("package_name", name.len()),
        ("purl", purl.len()),
        ("ecosystem", ecosystem.len()),
        ("versions", versions.len()),
    ];
    errors.extend(
        required
            .iter()
            .filter(|(_, length)| *length == 0)
            .map(|(field, _)| format!("{field} is missing or empty")),
    );
    match purl.parse::<Purl>() {
        Err(error) if !purl.is_empty() => errors.push(error.to_string()),
        Ok(_) if purl.contains(char::is_whitespace) => {
            errors.push(format!("the purl {purl:?} holds white space"))
        }
        _ => {}
    }
    // mcp-fingerprints also names Rust's ecosystem after its registry.
    let kind = Purl::new(ecosystem, name).ecosystem;
    if !ecosystem.is_empty() && !ECOSYSTEMS.contains(&kind.as_str()) && !kind.starts_with("crates")
    {
        errors.push(format!("the ecosystem {ecosystem:?} is unknown"));
    }
    for (at, release) in versions.iter().enumerate() {
        let mut require = |holds: bool, place: &dyn Fn() -> String, otherwise: &str| {
            if !holds && errors.len() < MAX_ERRORS {
                errors.push(format!("versions[{at}]{} {otherwise}", place()));
            }
        };
        let whole = &String::new;
        require(
            release.version.as_ref().is_some_and(|version| !version.is_empty()),
            whole,
            "has no version",
        );
        require(
            release.toolset_canonical_hash.as_deref().is_some_and(hash::is_well_formed),
            whole,
            "has no valid toolset_canonical_hash",
        );
        require(
            release.toolset_contract_hash.as_deref().is_none_or(hash::is_well_formed),
            whole,
            "has a malformed toolset_contract_hash",
        );
        for (at, tool) in release.tool_signatures.iter().enumerate() {
            let place = &|| format!(".tool_signatures[{at}]");
            require(!tool.name.is_empty(), place, "has no name");
            require(
                hash::is_well_formed(&tool.canonical_hash),
                place,
                "has no valid canonical_hash",
            );
            require(
                tool.contract_hash.as_deref().is_none_or(hash::is_well_formed),
                place,
                "has a malformed contract_hash",
            );
        }
    }
    errors
}
