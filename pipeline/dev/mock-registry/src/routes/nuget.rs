use serde_json::{Value as Json, json};

use super::{Call, window};
use crate::archives::sha512_base64;
use crate::world::time;
use crate::{Package, Release, Response};

const CATALOG_PAGE: usize = 3;
const REGISTRATION_PAGE: usize = 64;

pub(super) fn feed(Call { world, origin, request, path }: Call) -> Option<Response> {
    let base = format!("{origin}/nuget");
    let changes = || {
        let mut packages: Vec<_> = world.all("nuget").collect();
        packages.sort_by_key(|package| package.serial);
        packages
    };
    let stamp = |package: &Package| time(package.serial).to_string();
    let reply = match path.split('/').collect::<Vec<_>>()[..] {
        ["v3", "index.json"] => {
            let resources = [
                ("SearchQueryService/3.5.0", "query"),
                ("RegistrationsBaseUrl/3.6.0", "registration/"),
                ("RegistrationsBaseUrl/Versioned", "legacy/"),
                ("RegistrationsBaseUrl", "legacy/"),
                ("Catalog/3.0.0", "catalog"),
            ];
            json!({"resources": resources.map(|(kind, path)| json!({"@type": kind, "@id": format!("{base}/{path}")}))})
        }
        ["query"] if request.number("skip", 0) > 3000 || request.number("take", 20) > 1000 => {
            return Some(Response::status(400));
        }
        ["query"] => {
            let mut hits = world.search("nuget", request.text("q"));
            hits.retain(|package| package.uses_sdk || request.text("packageType").is_empty());
            let hit = |hit: &&Package| json!({"id": hit.name, "description": hit.description, "totalDownloads": hit.downloads});
            let page = window(&hits, request.number("skip", 0), request.number("take", 20));
            json!({"totalHits": hits.len(), "data": Vec::from_iter(page.iter().map(hit))})
        }
        ["catalog"] => {
            let page = |(index, page): (usize, &[&Package])| json!({"@id": format!("{base}/catalog/{index}"), "commitTimeStamp": stamp(page[page.len() - 1])});
            json!({"items": Vec::from_iter(changes().chunks(CATALOG_PAGE).enumerate().rev().map(page))})
        }
        ["catalog", index] => {
            let item = |package: &&Package| {
                let kind = if package.releases.is_empty() {
                    "nuget:PackageDelete"
                } else {
                    "nuget:PackageDetails"
                };
                json!({"@type": kind, "nuget:id": package.name, "commitTimeStamp": stamp(package)})
            };
            json!({"items": Vec::from_iter(changes().chunks(CATALOG_PAGE).nth(index.parse().ok()?)?.iter().rev().map(item))})
        }
        ["registration", id, page] => registration(&base, world.get("nuget", id)?, page)?,
        ["leaf", id, version] => {
            json!({"packageHashAlgorithm": "SHA512", "packageHash": sha512_base64(&world.get("nuget", id)?.release(version)?.archive)})
        }
        ["content", id, version] => {
            return Some(Response::archive(world.get("nuget", id)?.release(version)?.served()));
        }
        _ => return None,
    };
    Some(Response::json(reply))
}

fn registration(base: &str, package: &Package, page: &str) -> Option<Json> {
    let id = package.name.to_lowercase();
    let leaf = |release: &Release| {
        let dependency = if package.uses_sdk { "ModelContextProtocol.Core" } else { "Other" };
        json!({
            "packageContent": format!("{base}/content/{id}/{}", release.version),
            "catalogEntry": {
                "@id": format!("{base}/leaf/{id}/{}", release.version),
                "id": package.name,
                "version": release.version,
                "description": package.description,
                "published": if release.yanked.is_some() { "1900-01-01T00:00:00+00:00".into() } else { release.date() },
                "dependencyGroups": [{"dependencies": [{"id": dependency}]}],
            },
        })
    };
    let whole = |releases: &[Release]| json!({"items": Vec::from_iter(releases.iter().map(leaf))});
    let mut pages = package.releases.chunks(REGISTRATION_PAGE);
    if page != "index.json" {
        return pages.nth(page.parse().ok()?).map(whole);
    }
    let entry = |(index, releases)| match package.releases.len() {
        ..128 => whole(releases),
        _ => json!({"@id": format!("{base}/registration/{id}/{index}")}),
    };
    Some(json!({"items": Vec::from_iter(pages.enumerate().map(entry))}))
}
