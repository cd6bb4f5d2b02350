//! Maven's `pom.xml`, or a Gradle script in its place.

use std::collections::BTreeMap;

use mcp_passport_manifest::maven::{Build, gradle, inherited};
use mcp_passport_manifest::xml::Document;
use mcp_passport_model::PackageInfo;

use super::{Folder, Reading, named};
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
        return Ok(of_gradle(folder));
    };
    let (Some(group), Some(artifact)) = (inherited(&pom, "groupId"), pom.get("/artifactId")) else {
        return Ok(None);
    };
    if pom.get("/packaging").as_deref() == Some("pom") {
        return Ok(None);
    }
    let mut build = Build::default();
    build.add_pom(&pom);
    let own = build.artifacts.len();
    let outer = folder.outwards().skip(1);
    for pom in outer.filter_map(|outer| outer.parsed("pom.xml", Document::parse).ok()?) {
        build.add_pom(&pom);
    }
    let expanded = |written: String| build.expanded(&written).map(str::to_owned);
    let mut unpacked = named("maven", &format!("{group}:{artifact}"));
    unpacked.version = inherited(&pom, "version").and_then(expanded).unwrap_or_default();
    unpacked.package = PackageInfo {
        display_name: pom.get("/name").and_then(expanded),
        description: pom.get("/description"),
        repository_url: pom.get("/scm/url"),
        homepage_url: pom.get("/url"),
        license: pom.get("/licenses/license/name"),
        ..PackageInfo::default()
    };
    unpacked.release.dependencies = dependencies(&build, own);
    Ok(Some(unpacked))
}

fn of_gradle(folder: Folder) -> Option<Unpacked> {
    let gradle::Coordinates { group, name, version } = gradle::coordinates(*folder)?;
    let name = name.unwrap_or_else(|| folder.name().into());
    let mut unpacked = named("maven", &group.map_or(name.clone(), |it| format!("{it}:{name}")));
    unpacked.version = version.unwrap_or_default();
    let mut build = Build::default();
    let mut own = None;
    for outer in folder.outwards() {
        let scripts = INHERITED.iter().filter(|name| !name.ends_with(".xml"));
        scripts.filter_map(|name| outer.text(name)).for_each(|script| build.add_script(&script));
        own.get_or_insert(build.artifacts.len());
    }
    unpacked.release.dependencies = dependencies(&build, own?);
    Some(unpacked)
}

/// The first `own` artifacts are those that the module's own files name.
fn dependencies(build: &Build, own: usize) -> BTreeMap<String, String> {
    let used = build.artifacts[..own].iter().filter(|it| it.is_used && !it.name.starts_with(':'));
    let version = |name| build.version_of(name).unwrap_or_default().to_owned();
    used.map(|artifact| (artifact.name.clone(), version(&artifact.name))).collect()
}
