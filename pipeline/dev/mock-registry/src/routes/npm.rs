use serde_json::{Map, Value as Json, json};

use super::{Call, window};
use crate::archives::{base64, sha1, sha512_base64};
use crate::{Package, Release, Response};

pub(super) fn registry(Call { world, origin, request, path }: Call) -> Option<Response> {
    if path == "-/v1/search" {
        let hits = world.search("npm", request.text("text"));
        let hit = |package: &&Package| json!({"package": {"name": package.name, "description": package.description}, "downloads": {"monthly": package.downloads}});
        // Deep offsets wrap around.
        let page =
            window(&hits, request.number("from", 0) % 5000, request.number("size", 20).min(250));
        return Some(Response::json(
            json!({"objects": Vec::from_iter(page.iter().map(hit)), "total": hits.len()}),
        ));
    }
    if let Some(release) = path.strip_prefix("-/npm/v1/attestations/") {
        let (name, version) = release.rsplit_once('@')?;
        return attestations(world.get("npm", name)?, version);
    }
    if let Some((name, file)) = path.split_once("/-/") {
        return Some(Response::archive(
            world.get("npm", name)?.release(file.strip_suffix(".tgz")?)?.served(),
        ));
    }
    if let Some(package) = path.strip_suffix("/latest").and_then(|name| world.get("npm", name)) {
        return Some(Response::json(manifest(origin, package, package.releases.last()?)));
    }
    let Some(package) = world.get("npm", path) else {
        let unpublished = world.all("npm").find(|package| package.name == path)?;
        return Some(Response::json(
            json!({"name": unpublished.name, "time": {"unpublished": {}}}),
        ));
    };
    let by_version = |value: &dyn Fn(&Release) -> Json| {
        Map::from_iter(
            package.releases.iter().map(|release| (release.version.clone(), value(release))),
        )
    };
    Some(Response::json(json!({
        "name": package.name,
        "description": package.description,
        "repository": package.repository.as_ref().map(|path| json!({"url": format!("git+https://github.com/{path}.git")})),
        "dist-tags": {"latest": package.releases.last()?.version},
        "time": by_version(&|release| release.date().into()),
        "versions": by_version(&|release| manifest(origin, package, release)),
    })))
}

fn manifest(origin: &str, package: &Package, release: &Release) -> Json {
    let name = &package.name;
    let version = &release.version;
    let attestations =
        json!({"url": format!("https://upstream.test/-/npm/v1/attestations/{name}@{version}")});
    json!({
        "name": name,
        "version": version,
        "description": package.description,
        "deprecated": release.yanked,
        "dependencies": if package.uses_sdk { json!({"@modelcontextprotocol/sdk": "^1.20.0"}) } else { json!({}) },
        "dist": {
            "tarball": format!("{origin}/npm/{name}/-/{version}.tgz"),
            "shasum": sha1(&release.archive),
            "integrity": format!("sha512-{}", sha512_base64(&release.archive)),
            "attestations": release.is_attested.then_some(attestations),
        },
    })
}

fn attestations(package: &Package, version: &str) -> Option<Response> {
    let workflow = json!({"repository": format!("https://github.com/{}", package.repository.as_ref()?), "path": "release.yml"});
    let statement = json!({"predicate": {"buildDefinition": {
        "externalParameters": {"workflow": workflow},
        "resolvedDependencies": [{"digest": {"gitCommit": package.release(version)?.commit}}],
    }}});
    let bundle = json!({"dsseEnvelope": {"payload": base64(statement.to_string().as_bytes())}});
    Some(Response::json(
        json!({"attestations": [{"predicateType": "https://slsa.dev/provenance/v1", "bundle": bundle}]}),
    ))
}

pub(super) fn replicate(Call { world, request, path, .. }: Call) -> Option<Response> {
    let limit = request.number("limit", 1000).min(10_000);
    let reply = match path {
        "" => json!({"update_seq": world.serial}),
        "registry/_changes" => {
            let since = request.number("since", 0) as u64;
            let mut changed: Vec<_> =
                world.all("npm").filter(|package| package.serial > since).collect();
            changed.sort_by_key(|package| package.serial);
            changed.truncate(limit);
            let row = |package: &&Package| json!({"seq": package.serial, "id": package.name, "deleted": package.releases.is_empty()});
            json!({"results": Vec::from_iter(changed.iter().map(row)), "last_seq": changed.last().map_or(since, |last| last.serial)})
        }
        "registry/_all_docs" => {
            let start: String = serde_json::from_str(request.text("startkey")).unwrap_or_default();
            let names = world.all("npm").filter(|package| package.name >= start).take(limit);
            json!({"rows": Vec::from_iter(names.map(|package| json!({"id": package.name})))})
        }
        _ => return None,
    };
    Some(Response::json(reply))
}

pub(super) fn downloads(Call { world, path, .. }: Call) -> Option<Response> {
    let names = Vec::from_iter(path.strip_prefix("downloads/point/last-month/")?.split(','));
    let count = |name: &str| {
        world.get("npm", name).map(|it| json!({"downloads": it.downloads, "package": it.name}))
    };
    match names[..] {
        [name] => count(name).map(Response::json),
        _ if names.len() > 128 || path.contains('@') => Some(Response::status(400)),
        _ => Some(Response::json(names.iter().map(|name| (*name, json!(count(name)))).collect())),
    }
}
