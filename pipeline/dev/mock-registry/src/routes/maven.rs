use serde_json::json;

use super::{Call, window};
use crate::archives::sha1;
use crate::world::time;
use crate::{Package, Response};

pub(super) fn repository(Call { world, path, .. }: Call) -> Option<Response> {
    let package_in = |folder: &str| {
        let (group, artifact) = folder.rsplit_once('/')?;
        world.get("maven", &format!("{}:{artifact}", group.replace('/', ".")))
    };
    let (folder, file) = path.rsplit_once('/')?;
    if file.is_empty() {
        return Some(Response::status(403));
    } else if file == "maven-metadata.xml" {
        let releases = &package_in(folder)?.releases;
        let versions: String = releases
            .iter()
            .map(|release| format!("<version>{}</version>", release.version))
            .collect();
        let latest = &releases.last()?.version;
        return Some(Response::ok(format!(
            "<metadata><versioning><release>{latest}</release><versions>{versions}</versions></versioning></metadata>"
        )));
    }
    let (folder, version) = folder.rsplit_once('/')?;
    let package = package_in(folder)?;
    let release = package.release(version)?;
    let (group, artifact) = package.name.split_once(':')?;
    Some(match file.strip_prefix(&format!("{artifact}-{version}"))? {
        "-sources.jar" => Response::archive(release.served()),
        "-sources.jar.sha1" => Response::ok(sha1(&release.archive)),
        ".pom" => Response::ok(format!(
            "<project><groupId>{group}</groupId><artifactId>{artifact}</artifactId><version>{version}</version></project>"
        ))
        .header("Last-Modified", time(release.serial).strftime("%a, %d %b %Y %H:%M:%S GMT")),
        _ => return None,
    })
}

pub(super) fn search(Call { world, request, .. }: Call) -> Option<Response> {
    let hits = world.search("maven", request.text("q"));
    let rows = request.number("rows", 20).min(100);
    let start = request.number("start", 0) * if world.maven_counts_pages { rows } else { 1 };
    let hit = |package: &&Package| {
        package.name.split_once(':').map(
            |(group, artifact)| json!({"id": package.name, "g": group, "a": artifact, "p": "jar"}),
        )
    };
    Some(Response::json(
        json!({"response": {"numFound": hits.len(), "docs": Vec::from_iter(window(&hits, start, rows).iter().map(hit))}}),
    ))
}
