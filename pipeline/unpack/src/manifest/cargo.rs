//! `Cargo.toml`, with what it inherits from its workspace.

use mcp_passport_model::{Json, PackageInfo};

use super::{Folder, Reading, entries, named, person, requirement, string, strings};

pub fn read(folder: Folder) -> Reading {
    let Some(manifest) = folder.toml("Cargo.toml")? else { return Ok(None) };
    let Some(name) = string(&manifest["package"]["name"]) else { return Ok(None) };
    let root = folder
        .outwards()
        .filter_map(|outer| outer.toml("Cargo.toml").ok()?)
        .find(|root| root["workspace"].is_object());
    let root = root.unwrap_or_default();
    let inherited = |table: &str, key: &str| -> &Json {
        if manifest[table][key]["workspace"] == true {
            &root["workspace"][table][key]
        } else {
            &manifest[table][key]
        }
    };
    let field = |key| inherited("package", key);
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
    for (key, _) in entries(&manifest["dependencies"]) {
        let dependency = inherited("dependencies", key);
        let name = string(&dependency["package"]).unwrap_or_else(|| key.clone());
        let patches = entries(&root["patch"]).chain(entries(&manifest["patch"]));
        let patch = patches.filter_map(|(_, patched)| patched.get(&name)).next();
        unpacked.release.dependencies.insert(name, requirement(patch.unwrap_or(dependency)));
    }
    if let Some(script) =
        string(field("build")).or_else(|| folder.text("build.rs").map(|_| "build.rs".into()))
    {
        unpacked.release.install_scripts.insert("build".into(), script);
    }
    Ok(Some(unpacked))
}
