use serde_json::json;

use super::{Call, window};
use crate::archives::sha256;
use crate::{Package, Release, Response};

pub(super) fn index(Call { world, origin, path, .. }: Call) -> Option<Response> {
    Some(match path.split('/').collect::<Vec<_>>()[..] {
        ["config.json"] => Response::json(
            json!({"dl": format!("{origin}/cargo/files"), "api": format!("{origin}/cargo-api")}),
        ),
        ["files", name, version, "download"] => {
            Response::archive(world.get("cargo", name)?.release(version)?.served())
        }
        [first, second, name] if name.starts_with(&format!("{first}{second}")) => {
            let line = |release: &Release| {
                let row = json!({"name": name, "vers": release.version, "cksum": sha256(&release.archive), "yanked": release.yanked.is_some()});
                format!("{row}\n")
            };
            Response::ok(world.get("cargo", name)?.releases.iter().map(line).collect::<String>())
        }
        _ => return None,
    })
}

pub(super) fn api(Call { world, request, path, .. }: Call) -> Option<Response> {
    let size = request.number("per_page", 10);
    if request.header("user-agent").is_empty() || size > 100 {
        return Some(Response::status(if size > 100 { 400 } else { 403 }));
    }
    let reply = match path.strip_prefix("api/v1/crates")?.split('/').collect::<Vec<_>>()[..] {
        [""] => {
            let query = request.text("q");
            let sort = request.text("sort");
            let start = request.number("seek", 0);
            let hits = world.search("cargo", query);
            let end = if sort.is_empty() { hits.len().min(1000) } else { hits.len() };
            let next = (start + size < end)
                .then(|| format!("?q={query}&sort={sort}&per_page={size}&seek={}", start + size));
            let hit = |hit: &&Package| json!({"name": hit.name, "description": hit.description, "downloads": hit.downloads});
            json!({"crates": Vec::from_iter(window(&hits, start, size).iter().map(hit)), "meta": {"total": hits.len(), "next_page": next}})
        }
        ["", sdk, "reverse_dependencies"] => {
            let all: Vec<_> =
                world.all("cargo").filter(|package| package.uses_sdk && sdk == "rmcp").collect();
            let page = window(&all, (request.number("page", 1) - 1) * size, size);
            json!({
                "dependencies": Vec::from_iter(page.iter().map(|package| json!({"crate_id": sdk, "version_id": package.serial}))),
                "versions": Vec::from_iter(page.iter().map(|package| json!({"crate": package.name, "id": package.serial}))),
                "meta": {"total": all.len()},
            })
        }
        ["", name, "versions"] => {
            let package = world.get("cargo", name)?;
            let version = |release: &Release| {
                let publisher = json!({"provider": "github", "repository": package.repository, "sha": release.commit});
                json!({
                    "num": release.version, "created_at": release.date(), "yank_message": release.yanked,
                    "downloads": package.downloads, "trustpub_data": release.is_attested.then_some(publisher),
                })
            };
            json!({"versions": Vec::from_iter(package.releases.iter().rev().map(version))})
        }
        _ => return None,
    };
    Some(Response::json(reply))
}
