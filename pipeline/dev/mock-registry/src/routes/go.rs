use serde_json::json;

use super::{Call, window};
use crate::archives::go_hash;
use crate::{Package, Response, World};

/// Only a path with its capitals escaped names a module.
fn module<'a>(world: &'a World, escaped: &str) -> Option<&'a Package> {
    world.get("go", &escaped.replace('!', "")).filter(|_| !escaped.contains(char::is_uppercase))
}

pub(super) fn proxy(Call { world, path, .. }: Call) -> Option<Response> {
    let (escaped, file) = path.split_once("/@")?;
    let package = module(world, escaped)?;
    let info = |version: &str| {
        Some(Response::json(json!({"Version": version, "Time": package.release(version)?.date()})))
    };
    if file == "latest" {
        return info(&package.releases.last()?.version);
    } else if file == "v/list" {
        let tagged =
            package.releases.iter().rev().filter(|release| !release.version.starts_with("v0.0.0-"));
        return Some(Response::ok(
            tagged.map(|release| format!("{}\n", release.version)).collect::<String>(),
        ));
    }
    match file.strip_prefix("v/")?.rsplit_once('.')? {
        (version, "info") => info(version),
        (version, "zip") => Some(Response::archive(package.release(version)?.served())),
        (_, "mod") => {
            let retractions = package.releases.iter().filter_map(|release| {
                release.yanked.as_ref().map(|why| format!("retract {} // {why}\n", release.version))
            });
            Some(Response::ok(format!(
                "module {}\n{}",
                package.name,
                retractions.collect::<String>()
            )))
        }
        _ => None,
    }
}

pub(super) fn checksums(Call { world, path, .. }: Call) -> Option<Response> {
    let (escaped, version) = path.strip_prefix("lookup/")?.split_once('@')?;
    let package = module(world, escaped)?;
    let name = &package.name;
    let hash = go_hash(&package.release(version)?.archive);
    Some(Response::ok(format!(
        "1\n{name} {version} {hash}\n{name} {version}/go.mod h1:\n\ngo.sum database tree\n"
    )))
}

pub(super) fn index(Call { world, request, .. }: Call) -> Option<Response> {
    let releases = world.all("go").flat_map(|package| {
        package.releases.iter().map(|release| (release.date(), &package.name, &release.version))
    });
    let mut rows: Vec<_> =
        releases.filter(|(date, ..)| date.as_str() >= request.text("since")).collect();
    rows.sort();
    let line = |(date, path, version): &(String, &String, &String)| {
        format!("{}\n", json!({"Path": path, "Version": version, "Timestamp": date}))
    };
    Some(Response::ok(
        window(&rows, 0, request.number("limit", 2000).min(2000))
            .iter()
            .map(line)
            .collect::<String>(),
    ))
}

pub(super) fn importers(Call { world, request, path, .. }: Call) -> Option<Response> {
    let is_official = path.starts_with("v1/imported-by/github.com/modelcontextprotocol/");
    let users = world.all("go").filter(|package| package.uses_sdk && is_official);
    let paths: Vec<_> = users.map(|package| format!("{}/cmd/serve", package.name)).collect();
    let start = request.number("token", 0);
    let size = request.number("limit", 100).min(1000);
    let next = (start + size < paths.len()).then(|| (start + size).to_string());
    Some(Response::json(
        json!({"importedBy": {"items": window(&paths, start, size), "total": paths.len(), "nextPageToken": next}}),
    ))
}
