//! Maven's `pom.xml`, or a Gradle script in its place.

use mcp_passport_model::PackageInfo;

use super::xml::Document;
use super::{Folder, Reading, assigned_literal, named};
use crate::Unpacked;

/// A module takes versions and compiler settings from these files in the folders around it.
const INHERITED: [&str; 5] = [
    "pom.xml",
    "build.gradle",
    "build.gradle.kts",
    "gradle.properties",
    "gradle/libs.versions.toml",
];

pub fn read(folder: Folder) -> Reading {
    let outer = folder.outwards().enumerate().skip(1);
    let inherited = outer.flat_map(|(level, outer)| {
        let copy = move |name| {
            Some((
                format!(".outer/{level}/{name}"),
                outer.files.get(&format!("{}{name}", outer.path))?.clone(),
            ))
        };
        INHERITED.into_iter().filter_map(copy)
    });
    Ok(module(folder)?.map(|module| Unpacked { files: inherited.collect(), ..module }))
}

fn module(folder: Folder) -> Reading {
    let in_jar = folder
        .paths()
        .find(|path| path.starts_with("META-INF/maven/") && path.ends_with("/pom.xml"));
    if folder.path.contains("META-INF/") {
        return Ok(None);
    }
    let Some(pom) = folder.parsed(in_jar.unwrap_or("pom.xml"), Document::parse)? else {
        return Ok(gradle(folder));
    };
    let inherited =
        |key: &str| pom.get(&format!("/{key}")).or_else(|| pom.get(&format!("/parent/{key}")));
    let outer: Vec<_> = folder
        .outwards()
        .filter_map(|outer| outer.parsed("pom.xml", Document::parse).ok()?)
        .collect();
    let expanded =
        |value: String| match value.strip_prefix("${").and_then(|name| name.strip_suffix('}')) {
            Some("project.version") => inherited("version"),
            Some("project.groupId") => inherited("groupId"),
            Some(name) => [&pom]
                .into_iter()
                .chain(&outer)
                .find_map(|pom| pom.get(&format!("/properties/{name}"))),
            None => Some(value),
        };
    let (Some(group), Some(artifact)) = (inherited("groupId"), pom.get("/artifactId")) else {
        return Ok(None);
    };
    if pom.get("/packaging").as_deref() == Some("pom") {
        return Ok(None);
    }
    let mut unpacked = named("maven", &format!("{group}:{artifact}"));
    unpacked.version = inherited("version").and_then(expanded).unwrap_or_default();
    unpacked.package = PackageInfo {
        display_name: pom.get("/name").and_then(expanded),
        description: pom.get("/description"),
        repository_url: pom.get("/scm/url"),
        homepage_url: pom.get("/url"),
        license: pom.get("/licenses/license/name"),
        ..PackageInfo::default()
    };
    for dependency in pom
        .elements("/dependencies/dependency")
        .filter(|found| found.0 == "/dependencies/dependency")
    {
        let part = |key| dependency.get(key).and_then(expanded).unwrap_or_default();
        let requirement = match part("scope").as_str() {
            "test" => continue,
            "system" => format!("file:{}", part("systemPath")),
            _ => part("version"),
        };
        let name = format!("{}:{}", part("groupId"), part("artifactId"));
        unpacked.release.dependencies.insert(name, requirement);
    }
    Ok(Some(unpacked))
}

/// A Gradle script is a program, so only what it states in literals is taken.
fn gradle(folder: Folder) -> Option<Unpacked> {
    let script = |folder: mcp_passport_manifest::Folder, name: &str| {
        folder
            .text(&format!("{name}.gradle.kts"))
            .or_else(|| folder.text(&format!("{name}.gradle")))
            .map(String::from)
    };
    let build = script(*folder, "build")?;
    let setting = |key: &str| {
        folder.outwards().find_map(|outer| {
            let build = script(outer, "build").unwrap_or_default();
            // Tasks have a `group` too, which is indented and has no dot.
            let of_project = |line: &str| {
                assigned_literal(line, key)
                    .filter(|value| line.starts_with(key) || value.contains('.'))
            };
            let assigned = build
                .lines()
                .filter(|line| line.trim_start().starts_with(key))
                .find_map(of_project);
            assigned.or_else(|| {
                let properties = outer.text("gradle.properties")?;
                properties.lines().find_map(|line| {
                    Some(line.strip_prefix(key)?.trim().strip_prefix('=')?.trim().to_owned())
                })
            })
        })
    };
    let name = script(*folder, "settings")
        .and_then(|settings| assigned_literal(&settings, "rootProject.name"));
    let name = name.unwrap_or_else(|| folder.name().into());
    let mut unpacked =
        named("maven", &setting("group").map_or(name.clone(), |group| format!("{group}:{name}")));
    // `version = appVersion`, or `version = "$appVersion"`.
    let by_constant = || {
        let line = build
            .lines()
            .find_map(|line| line.strip_prefix("version")?.trim().strip_prefix('='))?;
        let name = line.trim().trim_matches(['"', '$', '{', '}']);
        let is_name = !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_');
        is_name.then(|| assigned_literal(&build, name).or_else(|| setting(name)))?
    };
    unpacked.version = setting("version").or_else(by_constant).unwrap_or_default();
    for line in build
        .lines()
        .map(str::trim)
        .filter(|line| line.starts_with("implementation") || line.starts_with("api"))
    {
        if let [group, artifact, version @ ..] =
            &line.split(['"', '\'']).nth(1).unwrap_or_default().split(':').collect::<Vec<_>>()[..]
            && !group.is_empty()
        {
            let version = version.first().filter(|version| !version.contains('$')).unwrap_or(&"");
            unpacked
                .release
                .dependencies
                .insert(format!("{group}:{artifact}"), version.to_string());
        }
    }
    Some(unpacked)
}
