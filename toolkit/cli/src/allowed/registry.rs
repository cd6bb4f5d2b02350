//! The official registry's read API, version 0.1, as files for any static host.

use std::collections::BTreeMap;

use mcp_passport_model::text::{excerpt, names_a_secret};
use mcp_passport_model::{Json, Release, version};
use mcp_passport_workstation::policy::Policy;
use serde_json::json;

use super::{Export, slug};
use crate::scan::Server;

/// Some releases of VS Code pass over an entry that names any other.
const SCHEMA: &str = "https://static.modelcontextprotocol.io/schemas/2025-09-29/server.schema.json";
const META: &str = "io.modelcontextprotocol.registry/official";
const LONGEST_DESCRIPTION: usize = 100;
/// The API requires a date.
const UNDATED: &str = "1970-01-01T00:00:00Z";

pub fn export(servers: &[&Server], policy: &Policy) -> Export {
    let mut export = Export::default();
    let mut by_name = BTreeMap::<String, BTreeMap<String, _>>::new();
    for (server, entry) in export.each(servers, |server| entry(server, policy)) {
        let [name, version] = ["name", "version"].map(|it| entry[it].as_str().unwrap_or_default());
        let ecosystem = server.shown.package.as_ref().map_or("", |package| &package.ecosystem);
        let date = server.known.release.as_ref().and_then(|it| it.info.release_date.as_deref());
        let date = date.unwrap_or(UNDATED);
        let about =
            json!({"status": "active", "publishedAt": date, "updatedAt": date, "isLatest": false});
        let versions = by_name.entry(name.to_owned()).or_default();
        let item = json!({"server": entry, "_meta": {META: about}});
        versions.insert(version.to_owned(), (version::sort_key(ecosystem, version), item));
    }
    let list = |items: &[Json]| json!({ "servers": items, "metadata": { "count": items.len() } });
    let mut latest = Vec::new();
    for (name, versions) in by_name {
        let mut ranked = Vec::from_iter(versions.into_values());
        ranked.sort_by(|(a, _), (b, _)| b.cmp(a));
        let mut versions = Vec::from_iter(ranked.into_iter().map(|(_, item)| item));
        versions[0]["_meta"][META]["isLatest"] = true.into();
        let folder = format!("v0.1/servers/{name}/versions");
        for item in &versions {
            let version = item["server"]["version"].as_str().unwrap_or_default();
            export.files.insert(format!("{folder}/{version}"), item.clone());
        }
        export.files.insert(format!("{folder}/latest"), versions[0].clone());
        // A list's address is also a folder, so the list is that folder's index.
        export.files.insert(format!("{folder}/index.html"), list(&versions));
        latest.push(versions.swap_remove(0));
    }
    export.files.insert("v0.1/servers/index.html".into(), list(&latest));
    export
}

fn entry(server: &Server, policy: &Policy) -> Result<Json, String> {
    let Server { entry, shown, known, .. } = server;
    let (own_name, version, key, way) = match (&shown.package, entry.settings.is_remote()) {
        (_, true) => {
            let url = entry.plain_url(shown, |host| policy.names_remote(host));
            let url = url.filter(|url| !url.contains('*')).ok_or("its URL may hold a secret")?;
            let kind = if shown.transport == "sse" { "sse" } else { "streamable-http" };
            let name = format!("remote/{}", slug(url.split_once("://").map_or("", |it| it.1)));
            (name, "1.0.0".to_owned(), "remotes", json!({ "type": kind, "url": url }))
        }
        (Some(package), _) if package.public => {
            let version = known.version(package).ok_or("its version is not known")?;
            let name = format!("{}/{}", package.ecosystem, slug(&package.name));
            let way = way_to_install(server, version)?;
            let is_safe = |c: char| c.is_ascii_alphanumeric() || ".-_+".contains(c);
            let version = version.replace(|c| !is_safe(c), "-");
            (name, version.trim_start_matches('.').to_owned(), "packages", way)
        }
        _ => return Err("it names no public package or URL".into()),
    };
    let is_name = |name: &&String| {
        name.split('/').count() == 2
            && name.split('/').all(|part| !part.trim_matches('.').is_empty())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || "./-_".contains(c))
    };
    let official = known.registry_entries.first().filter(|_| known.registry == Some("listed"));
    let name = official.filter(is_name).cloned().unwrap_or(format!("local.{own_name}"));
    let about = known.passport.as_ref().and_then(|passport| passport.description.as_deref());
    let about = excerpt(about.filter(|it| !it.trim().is_empty()).unwrap_or(&shown.name), 90);
    let description = String::from_iter(about.chars().take(LONGEST_DESCRIPTION));
    Ok(json!({
        "$schema": SCHEMA, "name": name, "description": description, "version": version, key: [way],
    }))
}

fn way_to_install(server: &Server, version: &str) -> Result<Json, String> {
    let package = server.shown.package.as_ref().ok_or("it names no package")?;
    let (registry, runner) = match package.ecosystem.as_str() {
        "npm" => ("npm", "npx"),
        "pypi" => ("pypi", "uvx"),
        "nuget" => ("nuget", "dnx"),
        "docker" => ("oci", "docker"),
        other => return Err(format!("the registry's format has no {other} packages")),
    };
    let release = server.known.release.as_ref();
    let mut variables = release.map(Release::variables).unwrap_or_default();
    variables.retain(|_, is_required| *is_required);
    let set = server.shown.env.keys().filter(|name| !name.starts_with('['));
    variables.extend(set.map(|name| (name.as_str(), true)));
    let variable =
        |name| json!({"name": name, "isRequired": true, "isSecret": names_a_secret(name)});
    let launch = release.and_then(|release| release.server.launch.as_ref());
    let argument = |word: &String| match word.as_str() {
        "<value>" => json!({"type": "positional", "valueHint": "value", "isRequired": true}),
        _ => json!({"type": "positional", "value": word}),
    };
    let identifier = match (registry, version.contains(':')) {
        ("oci", true) => format!("{}@{version}", package.name),
        ("oci", false) => format!("{}:{version}", package.name),
        _ => package.name.clone(),
    };
    Ok(json!({
        "registryType": registry, "identifier": identifier, "version": version,
        "runtimeHint": runner, "transport": { "type": "stdio" },
        "packageArguments": launch.iter().flat_map(|it| &it.args).map(argument).collect::<Json>(),
        "environmentVariables": variables.into_keys().map(variable).collect::<Json>(),
    }))
}
