use serde_json::json;

use super::Call;
use crate::archives::sha256;
use crate::{Package, Release, Response};

pub(super) fn site(Call { world, request, path, .. }: Call) -> Option<Response> {
    let wants_json =
        request.header("accept").contains("vnd.pypi.simple.v1+json") && !world.pypi_is_plain;
    let html =
        |links: String| Response::ok(format!("<!DOCTYPE html><html><body>{links}</body></html>"));
    let requirement =
        |package: &Package| if package.uses_sdk { "mcp[cli]>=1.10" } else { "mcpatch" };
    Some(match path.split('/').collect::<Vec<_>>()[..] {
        ["simple", ""] if wants_json => {
            let project = |package: &Package| json!({"name": package.name.replace('-', "_"), "_last-serial": package.serial});
            Response::json(
                json!({"projects": Vec::from_iter(world.search("pypi", "").into_iter().map(project))}),
            )
        }
        ["simple", ""] => html(
            world
                .all("pypi")
                .map(|package| format!("<a href=\"{0}/\">{0}</a>", package.name))
                .collect(),
        ),
        ["simple", name, ""] => project(world.get("pypi", name)?, wants_json).unwrap_or_else(html),
        ["files", name, version, file] if file.ends_with(".metadata") => {
            let package =
                world.get("pypi", name).filter(|package| package.release(version).is_some())?;
            Response::ok(format!("Name: {name}\nRequires-Dist: {}\n", requirement(package)))
        }
        ["files", name, version, file] if file.ends_with("-none-any.whl") => {
            Response::archive(world.get("pypi", name)?.release(version)?.served())
        }
        ["pypi", name, "json"] if !world.pypi_is_plain => {
            let package = world.get("pypi", name)?;
            Response::json(
                json!({"info": {"summary": package.description, "keywords": null, "requires_dist": [requirement(package)]}}),
            )
        }
        ["integrity", name, _, "provenance"] => {
            let publisher = json!({"kind": "GitHub", "repository": world.get("pypi", name)?.repository, "workflow": "release.yml"});
            Response::json(json!({"attestation_bundles": [{"publisher": publisher}]}))
        }
        _ => return None,
    })
}

/// The project's JSON page, or the links of its HTML one.
fn project(package: &Package, wants_json: bool) -> Result<Response, String> {
    let name = &package.name;
    let file_name = |release: &Release, ending: &str| {
        format!("{}-{}{ending}", name.replace('-', "_"), release.version)
    };
    let url = |release: &Release, ending: &str| {
        format!("../../files/{name}/{}/{}", release.version, file_name(release, ending))
    };
    let files = package
        .releases
        .iter()
        .flat_map(|release| [(release, ".tar.gz"), (release, "-py3-none-any.whl")]);
    if !wants_json {
        let link = |(release, ending): (&Release, &str)| {
            let yanked = release
                .yanked
                .as_ref()
                .map(|why| format!(" data-yanked=\"{why}\""))
                .unwrap_or_default();
            let url = url(release, ending);
            let digest = sha256(&release.archive);
            let text = file_name(release, ending);
            format!(
                "<a href=\"{url}#sha256={digest}\" \
                 data-requires-python=\"&gt;=3.10\"{yanked}>{text}</a><br>"
            )
        };
        return Err(files.map(link).collect());
    }
    let file = |(release, ending): (&Release, &str)| {
        json!({
            "filename": file_name(release, ending),
            "url": url(release, ending),
            "hashes": {"sha256": sha256(&release.archive)},
            "upload-time": release.date(),
            "yanked": release.yanked.as_ref().map_or(json!(false), |why| json!(why)),
            "provenance": release.is_attested.then(|| format!("../../integrity/{name}/{}/provenance", release.version)),
        })
    };
    let page = json!({"name": name, "files": Vec::from_iter(files.map(file)), "project-status": {"status": "active"}});
    Ok(Response::json(page).header("X-PyPI-Last-Serial", package.serial))
}
