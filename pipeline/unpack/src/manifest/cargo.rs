//! `Cargo.toml`, with what it inherits from its workspace.

use mcp_passport_manifest::cargo::Manifest;
use mcp_passport_model::PackageInfo;

use super::{Folder, Reading, named, person, string, strings};

pub fn read(folder: Folder) -> Reading {
    let Some(manifest) = Manifest::read(*folder)? else { return Ok(None) };
    let field = |key| manifest.field(key);
    let Some(name) = string(field("name")) else { return Ok(None) };
    let mut unpacked = named("cargo", &name);
    unpacked.version = string(field("version")).unwrap_or_default();
    unpacked.package = PackageInfo {
        description: string(field("description")),
        author: person(&field("authors")[0]),
        repository_url: string(field("repository")),
        homepage_url: string(field("homepage")),
        license: string(field("license")),
        keywords: strings(field("keywords")),
        ..PackageInfo::default()
    };
    let publish = field("publish");
    unpacked.release.private = *publish == false || publish.as_array().is_some_and(Vec::is_empty);
    unpacked.release.dependencies = manifest.declared();
    if let Some(script) =
        string(field("build")).or_else(|| folder.text("build.rs").map(|_| "build.rs".into()))
    {
        unpacked.release.install_scripts.insert("build".into(), script);
    }
    Ok(Some(unpacked))
}
