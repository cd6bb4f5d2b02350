use std::path::{Path, PathBuf};

use serde_json::json;

use super::{Call, window};
use crate::world::time;
use crate::{Package, Release, Response};

pub(super) fn api(call @ Call { world, origin, request, path }: Call) -> Option<Response> {
    let parts: Vec<_> = path.split('/').collect();
    if parts == ["search", "repositories"] {
        return search(call);
    }
    let [kind, owner, name, ref rest @ ..] = parts[..] else { return None };
    if let ["releases", rest @ ..] = rest {
        return releases(world.published.as_ref()?, rest);
    }
    let package = world.get("github", &format!("{owner}/{name}"))?;
    Some(match (kind, rest) {
        ("repos", []) => Response::json(summary(package)),
        ("repos", ["commits", "HEAD"]) => Response::ok(package.releases.last()?.commit.clone()),
        ("repos", ["tags"]) => {
            let number = request.number("page", 1);
            let size = request.number("per_page", 30).min(100);
            let tag = |release: &Release| json!({"name": release.version, "commit": {"sha": release.commit}});
            let page = Response::json(
                window(&package.releases, (number - 1) * size, size).iter().map(tag).collect(),
            );
            let link = format!(
                "<{origin}/github/{path}?per_page={size}&page={}>; rel=\"next\"",
                number + 1
            );
            if number * size < package.releases.len() { page.header("Link", link) } else { page }
        }
        ("repos", ["tarball", commit]) => {
            Response::redirect(&format!("{origin}/github/codeload/{owner}/{name}/{commit}"))
        }
        ("codeload", [commit]) => Response::archive(
            package.releases.iter().find(|release| release.commit == *commit)?.served(),
        ),
        _ => return None,
    })
}

fn releases(folder: &Path, path: &[&str]) -> Option<Response> {
    const MOST_FILES: usize = 1000;
    let listed = |folder: &Path| {
        let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
        let mut paths = Vec::from_iter(entries.map(|entry| entry.path()));
        paths.sort();
        paths
    };
    let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    if let ["assets", id] = path {
        let id: usize = id.parse().ok()?;
        let files = listed(listed(folder).get(id / MOST_FILES)?);
        return Some(Response::ok(std::fs::read(files.get(id % MOST_FILES)?).ok()?));
    }
    let release = |(number, folder): (usize, PathBuf)| {
        let files = (number * MOST_FILES..).zip(listed(&folder));
        json!({
            "tag_name": name(&folder).split_once('_').map(|(_, tag)| tag),
            "draft": false,
            "published_at": time(number as u64).to_string(),
            "assets": Vec::from_iter(files.map(|(id, file)| json!({"id": id, "name": name(&file)}))),
        })
    };
    Some(Response::json(listed(folder).into_iter().enumerate().map(release).collect()))
}

fn summary(package: &Package) -> serde_json::Value {
    json!({
        "full_name": package.name,
        "description": package.description,
        "pushed_at": time(package.serial).to_string(),
        "language": package.language,
        "stargazers_count": package.downloads,
    })
}

fn search(Call { world, request, .. }: Call) -> Option<Response> {
    let words: Vec<_> = request.text("q").split(' ').collect();
    let qualifier = |name: &str| words.iter().find_map(|word| word.strip_prefix(name));
    let is_text =
        |word: &&str| !["created:", "pushed:", "in:"].iter().any(|name| word.starts_with(name));
    let mut hits = world
        .search("github", &words.iter().copied().filter(is_text).collect::<Vec<_>>().join(" "));
    if let Some((from, to)) = qualifier("created:").and_then(|range| range.split_once("..")) {
        hits.retain(|package| (from..=to).contains(&package.releases[0].date().as_str()));
    }
    if let Some(since) = qualifier("pushed:>=") {
        hits.retain(|package| time(package.serial).to_string().as_str() >= since);
    }
    let size = request.number("per_page", 30).min(100);
    let start = (request.number("page", 1) - 1) * size;
    if start >= 1000 {
        return Some(Response::status(422));
    }
    let items = Vec::from_iter(window(&hits, start, size).iter().map(|package| summary(package)));
    Some(Response::json(
        json!({"total_count": hits.len(), "incomplete_results": false, "items": items}),
    ))
}
