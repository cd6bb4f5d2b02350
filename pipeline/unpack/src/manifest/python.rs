//! Wheels, source distributions, projects and folders of scripts.

use std::collections::BTreeMap;

use mcp_passport_manifest::python::Manifest;
use mcp_passport_model::PackageInfo;

use super::{Folder, Reading, entries, named, person, string, strings};
use crate::Unpacked;

/// A wheel or an sdist.
pub fn built(folder: Folder) -> Reading {
    let manifest = Manifest::read(*folder);
    let all = |name| manifest.header(name);
    let first = |name| all(name).next().map(str::to_owned);
    let Some(name) = first("Name") else { return Ok(None) };
    let mut unpacked = named("pypi", &name);
    unpacked.version = first("Version").unwrap_or_default();
    unpacked.package = PackageInfo {
        description: first("Summary"),
        author: person(&first("Author").or_else(|| first("Author-email")).into()),
        homepage_url: first("Home-page"),
        license: first("License-Expression")
            .or_else(|| license(first("License"), all("Classifier"))),
        keywords: strings(&first("Keywords").into()),
        ..PackageInfo::default()
    };
    add_urls(&mut unpacked.package, all("Project-URL").filter_map(|entry| entry.split_once(',')));
    // The public index rejects both such a classifier and a local version.
    unpacked.release.private = unpacked.version.contains('+')
        || all("Classifier").any(|classifier| classifier.starts_with("Private ::"));
    unpacked.release.dependencies = manifest.dependencies.declared();
    Ok(Some(unpacked))
}

/// A project as it is in its repository.
pub fn source(folder: Folder) -> Reading {
    if !["pyproject.toml", "setup.py", "setup.cfg"].iter().any(|file| folder.has(file)) {
        return Ok(None);
    }
    let manifest = Manifest::read(*folder);
    if let Some(fault) = manifest.fault {
        return Err(fault);
    }
    let field = |key| manifest.field(key);
    let text = |key| string(field(key));
    let poetry = &manifest.pyproject["tool"]["poetry"];
    let is_project =
        folder.has("setup.py") || manifest.pyproject["project"].is_object() || poetry.is_object();
    let Some(name) = text("name").or(is_project.then(|| folder.name().into())) else {
        return Ok(None);
    };
    let mut unpacked = named("pypi", &name);
    unpacked.version = manifest.version(*folder).unwrap_or_default();
    let classifiers = strings(field("classifiers"));
    unpacked.package = PackageInfo {
        description: text("description"),
        author: person(&field("authors")[0]).or_else(|| text("author")),
        repository_url: string(&poetry["repository"]),
        homepage_url: string(&poetry["homepage"]).or_else(|| text("url")),
        license: license(
            text("license").or_else(|| string(&field("license")["text"])),
            classifiers.iter().map(|c| &**c),
        ),
        keywords: strings(field("keywords")),
        ..PackageInfo::default()
    };
    add_urls(
        &mut unpacked.package,
        entries(field("urls")).filter_map(|(label, url)| Some((&**label, url.as_str()?))),
    );
    Ok(Some(with_dependencies(unpacked, manifest)))
}

/// A folder of scripts beside a `requirements.txt` or a `Pipfile`.
pub fn by_requirements(folder: Folder) -> Option<Unpacked> {
    let is_script = |path: &str| path.ends_with(".py") && path != "conf.py";
    let has_requirements = folder.has("requirements.txt") || folder.has("Pipfile");
    (has_requirements && folder.paths().any(is_script))
        .then(|| with_dependencies(named("generic", folder.name()), Manifest::read(*folder)))
}

/// What a folder's requirements, or its scripts' PEP 723 blocks, ask for.
pub fn declared(folder: Folder) -> BTreeMap<String, String> {
    Manifest::read(*folder).dependencies.declared()
}

fn with_dependencies(mut unpacked: Unpacked, manifest: Manifest) -> Unpacked {
    unpacked.release.dependencies = manifest.dependencies.declared();
    unpacked.resolved = Some(manifest.dependencies);
    unpacked
}

/// The field often holds a licence's whole text; a classifier then names it better.
fn license<'a>(
    stated: Option<String>,
    mut classifiers: impl Iterator<Item = &'a str>,
) -> Option<String> {
    let classified = || {
        classifiers.find(|c| c.starts_with("License ::"))?.rsplit(":: ").next().map(str::to_owned)
    };
    stated.filter(|text| text.len() <= 60 && !text.starts_with("Copyright")).or_else(classified)
}

fn add_urls<'a>(package: &mut PackageInfo, urls: impl Iterator<Item = (&'a str, &'a str)>) {
    for (label, url) in urls {
        let field = match &*label.to_lowercase().replace([' ', '-', '_'], "") {
            "homepage" | "home" => &mut package.homepage_url,
            "repository" | "source" | "sourcecode" | "code" | "github" => {
                &mut package.repository_url
            }
            _ => continue,
        };
        field.get_or_insert_with(|| url.trim().to_owned());
    }
}
