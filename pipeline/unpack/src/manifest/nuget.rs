//! NuGet's `.csproj` and `.nuspec`.

use globset::GlobBuilder;
use mcp_passport_manifest::msbuild::{Project, SHARED_SETTINGS, stem};
use mcp_passport_manifest::xml::Document;
use mcp_passport_manifest::{self as manifest, ancestors, parent};
use mcp_passport_model::PackageInfo;

use super::{Folder, Reading, named};
use crate::{Files, Unpacked};

/// Far more projects than one program refers to.
const MOST_REFERENCES: usize = 500;

/// What a project's build reads outside its folder: the nearest shared settings, and under
/// `.referenced/` the project files that it refers to, directly or not. Those say what each is
/// called and depends on.
pub fn surroundings(files: &Files, folder: &str) -> Files {
    let nearest =
        |name: &str| ancestors(folder).find_map(|outer| files.get(&format!("{outer}{name}")));
    let mut found: Files = SHARED_SETTINGS
        .iter()
        .filter_map(|name| Some((name.to_string(), nearest(name)?.clone())))
        .collect();
    let below = files.range(folder.to_owned()..).map_while(|(path, _)| path.strip_prefix(folder));
    let mut unread: Vec<String> = below
        .filter(|name| name.ends_with(".csproj") && !name.contains('/'))
        .map(|name| format!("{folder}{name}"))
        .collect();
    while let Some(path) = unread.pop().filter(|_| found.len() < MOST_REFERENCES) {
        let folder = manifest::Folder { files, path: parent(&path) };
        let Ok(project) = Project::read(folder, &path[folder.path.len()..]) else { continue };
        let references = project.items("ProjectReference", "Include").into_iter();
        let references = references.filter(|(_, item)| item.written("OutputItemType").is_none());
        let targets = references.flat_map(|(_, item)| {
            let named = |key| referenced(files, &path, item.written(key).unwrap_or_default());
            let excluded = named("Exclude");
            named("Include").into_iter().filter(move |target| !excluded.contains(target))
        });
        for target in targets.filter(|target| *target != path) {
            let name = format!(".referenced/{}", target.rsplit('/').next().unwrap_or_default());
            if files
                .get(&target)
                .is_some_and(|contents| found.insert(name, contents.clone()).is_none())
            {
                unread.push(target);
            }
        }
    }
    found
}

/// The files that a project names in a list of paths. A path may have wildcards, and may start with
/// a property for some folder.
fn referenced(files: &Files, project: &str, paths: &str) -> Vec<String> {
    let mut found = Vec::new();
    for path in paths.split(';').map(str::trim).filter(|path| !path.is_empty()) {
        let path = path.trim_start_matches("$(MSBuildThisFileDirectory)");
        let pattern = match path.rsplit_once(')') {
            Some((_, rest)) if path.starts_with("$(") => format!("**/{}", resolve("", rest)),
            _ => resolve(project, path),
        };
        if !pattern.contains('*') {
            found.push(pattern);
        } else if let Ok(glob) = GlobBuilder::new(&pattern).literal_separator(true).build() {
            let glob = glob.compile_matcher();
            let is_named = |path: &&String| path.ends_with(".csproj") && glob.is_match(path);
            found.extend(files.keys().filter(is_named).cloned());
        }
    }
    found
}

/// Whether a `.nupkg` keeps code that analysis reads at this path: not the platform's, a native
/// library or a translation.
pub fn is_assembly(path: &str) -> bool {
    (path.starts_with("tools/") || path.starts_with("lib/net"))
        && path.ends_with(".dll")
        && !["/runtimes/", "/System.", ".resources.dll"].iter().any(|part| path.contains(part))
}

/// A path that is written relative to a file.
fn resolve(file: &str, relative: &str) -> String {
    let mut parts: Vec<&str> = file.split('/').collect();
    for part in std::iter::once("..").chain(relative.split(['/', '\\'])) {
        match part {
            ".." => {
                parts.pop();
            }
            "." | "" => {}
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

pub fn read(folder: Folder) -> Reading {
    let file =
        |suffix: &str| folder.paths().find(|path| path.ends_with(suffix) && !path.contains('/'));
    Ok(match (file(".csproj"), file(".nuspec")) {
        (Some(file), _) => Some(of_project(&Project::read(*folder, file)?)),
        (_, Some(file)) => folder.parsed(file, Document::parse)?.map(|it| of_nuspec(&it, file)),
        _ => None,
    })
}

fn of_project(project: &Project) -> Unpacked {
    let stated = |name| project.stated(name).map(str::to_owned);
    let mut unpacked = named("nuget", project.id());
    unpacked.version = stated("Version").unwrap_or_default();
    unpacked.package = PackageInfo {
        description: stated("Description"),
        author: stated("Authors"),
        license: stated("PackageLicenseExpression"),
        homepage_url: stated("PackageProjectUrl"),
        repository_url: stated("RepositoryUrl"),
        ..PackageInfo::default()
    };
    let references = project.items("ProjectReference", "Include").into_iter();
    let paths = references.filter_map(|(_, item)| item.written("Include"));
    let projects = paths.map(|path| (stem(path).to_owned(), format!("file:{path}")));
    unpacked.release.dependencies = project.packages().chain(projects).collect();
    unpacked
}

fn of_nuspec(nuspec: &Document, file: &str) -> Unpacked {
    let stated = |name| nuspec.get(&format!("/metadata/{name}"));
    let mut unpacked = named("nuget", stated("id").as_deref().unwrap_or(stem(file)));
    unpacked.version = stated("version").unwrap_or_default();
    unpacked.package = PackageInfo {
        description: stated("description"),
        author: stated("authors"),
        license: stated("license"),
        homepage_url: stated("projectUrl"),
        repository_url: stated("repository/@url"),
        ..PackageInfo::default()
    };
    let dependencies = nuspec.elements("/dependency");
    unpacked.release.dependencies = dependencies
        .filter_map(|it| Some((it.get("@id")?, it.get("@version").unwrap_or_default())))
        .collect();
    unpacked
}
