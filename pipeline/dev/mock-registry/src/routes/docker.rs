use serde_json::json;

use super::{Call, window};
use crate::archives::sha256;
use crate::{Package, Release, Response};

fn digest(text: &str) -> String {
    format!("sha256:{}", sha256(text.as_bytes()))
}

/// An image's index, its manifest and its config.
fn documents(package: &Package, release: &Release) -> [String; 3] {
    let labels = package.repository.as_ref().map(|repository| {
        json!({
            "org.opencontainers.image.source": format!("https://github.com/{repository}"),
            "org.opencontainers.image.revision": release.commit,
        })
    });
    let run = json!({"Entrypoint": ["node", "index.js"], "Env": ["PATH=/bin", "API_KEY=left-in-image"], "Labels": labels});
    let config = json!({"created": release.date(), "config": run}).to_string();
    let manifest =
        json!({"config": {"digest": digest(&config)}, "layers": [{"digest": digest("layer")}]})
            .to_string();
    let index = json!({"manifests": [
        {"digest": digest("attestation"), "platform": {"os": "unknown", "architecture": "unknown"}},
        {"digest": digest(&manifest), "platform": {"os": "linux", "architecture": "arm64"}},
    ]});
    [index.to_string(), manifest, config]
}

/// Each tag with its release. `latest` is the newest.
fn tags(package: &Package) -> Vec<(&str, &Release)> {
    let versions = package.releases.iter().map(|release| (release.version.as_str(), release));
    versions.chain(package.releases.last().map(|last| ("latest", last))).collect()
}

pub(super) fn token(Call { request, .. }: Call) -> Option<Response> {
    Some(Response::json(json!({"token": request.text("scope")})))
}

pub(super) fn registry(Call { world, origin, request, path }: Call) -> Option<Response> {
    let path = path.strip_prefix("v2/")?;
    if path == "_catalog" {
        return Some(Response::json(
            json!({"repositories": Vec::from_iter(world.all("docker").map(|image| &image.name))}),
        ));
    }
    let (rest, reference) = path.rsplit_once('/')?;
    let (name, kind) = rest.rsplit_once('/')?;
    let scope = format!("repository:{name}:pull");
    if request.header("authorization") != format!("Bearer {scope}") {
        let challenge = format!(
            "Bearer realm=\"{origin}/docker-auth/token\",service=\"mock\",scope=\"{scope}\""
        );
        return Some(Response::status(401).header("WWW-Authenticate", challenge));
    }
    let package = world.get("docker", name)?;
    if kind == "tags" {
        return Some(Response::json(
            json!({"name": name, "tags": Vec::from_iter(tags(package).iter().map(|(tag, _)| tag))}),
        ));
    } else if kind == "manifests" && !request.header("accept").contains("image.index.v1") {
        return None;
    }
    let by_tag = tags(package).into_iter().find(|(tag, _)| *tag == reference);
    let mut all = package.releases.iter().flat_map(|release| documents(package, release));
    let document = by_tag.map(|(_, release)| documents(package, release)[0].clone());
    let document = document.or_else(|| all.find(|document| digest(document) == reference))?;
    Some(Response::ok(document.clone()).header("Docker-Content-Digest", digest(&document)))
}

pub(super) fn hub(Call { world, origin, request, path }: Call) -> Option<Response> {
    let number = request.number("page", 1);
    let size = request.number("page_size", 10).min(100);
    let start = (number - 1) * size;
    if start >= world.hub_search_cap.unwrap_or(1000)
        && request.header("authorization") != "Bearer signed-in"
    {
        return Some(Response::status(403));
    }
    let all: Vec<_> = match path.split('/').collect::<Vec<_>>()[..] {
        ["v2", "auth", "token"] => {
            return Some(Response::json(json!({"access_token": "signed-in"})));
        }
        ["v2", "search", "repositories", ""] => {
            let hit = |image: &Package| json!({"repo_name": image.name, "short_description": image.description, "pull_count": image.downloads});
            world.search("docker", request.text("query")).into_iter().map(hit).collect()
        }
        ["v2", "namespaces", namespace, "repositories", name, "tags"] => {
            let package = world.get("docker", &format!("{namespace}/{name}"))?;
            let tag = |(tag, release): (&str, &Release)| json!({"name": tag, "digest": digest(&documents(package, release)[0]), "tag_last_pushed": release.date()});
            tags(package).into_iter().map(tag).collect()
        }
        _ => return None,
    };
    let next = format!(
        "{origin}/docker-hub/{path}?query={}&page={}&page_size={size}",
        request.text("query"),
        number + 1
    );
    let next = (start + size < all.len()).then_some(next);
    Some(Response::json(
        json!({"count": all.len(), "next": next, "results": window(&all, start, size)}),
    ))
}
