//! NuGet's `.csproj` and `.nuspec`.

use globset::GlobBuilder;
use mcp_passport_model::PackageInfo;

use super::xml::Document;
use super::{Folder, Reading, named};
use crate::Files;
use mcp_passport_manifest::ancestors;

const SHARED_SETTINGS: [&str; 2] = ["Directory.Build.props", "Directory.Packages.props"];
/// Far more projects than one program refers to.
const MOST_REFERENCES: usize = 500;
const MOST_EXPANSIONS: usize = 8;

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
        let Ok(project) =
            Document::parse(String::from_utf8_lossy(&files[&path]).trim_start_matches('\u{feff}'))
        else {
            continue;
        };
        let references = project
            .elements("/ProjectReference")
            .filter(|found| found.get("@OutputItemType").is_none());
        let targets = references.flat_map(|found| {
            let named = |key| referenced(files, &path, &found.get(key).unwrap_or_default());
            let excluded = named("@Exclude");
            named("@Include").into_iter().filter(move |target| !excluded.contains(target))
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

/// A value with each `$(NAME)` replaced. None if one is not known.
fn expanded(mut value: String, setting: &impl Fn(&str) -> Option<String>) -> Option<String> {
    for _ in 0..MOST_EXPANSIONS {
        let Some((before, rest)) = value.split_once("$(") else { return Some(value) };
        let (name, after) = rest.split_once(')')?;
        value = format!("{before}{}{after}", setting(name)?);
    }
    None
}

pub fn read(folder: Folder) -> Reading {
    let file =
        |suffix: &str| folder.paths().find(|path| path.ends_with(suffix) && !path.contains('/'));
    let (file, group, keys) = match (file(".csproj"), file(".nuspec")) {
        (Some(file), _) => (
            file,
            "PropertyGroup",
            [
                "PackageId",
                "Version",
                "Description",
                "Authors",
                "PackageLicenseExpression",
                "PackageProjectUrl",
                "RepositoryUrl",
            ],
        ),
        (_, Some(file)) => (
            file,
            "metadata",
            ["id", "version", "description", "authors", "license", "projectUrl", "repository/@url"],
        ),
        _ => return Ok(None),
    };
    let Some(project) = folder.parsed(file, Document::parse)? else { return Ok(None) };
    let nearest = |name| folder.outwards().find_map(|it| it.parsed(name, Document::parse).ok()?);
    let shared = SHARED_SETTINGS.map(nearest);
    let documents = || std::iter::once(&project).chain(shared.iter().flatten());
    let setting = |key: &str| documents().find_map(|it| it.get(&format!("/{group}/{key}")));
    let [id, version, description, author, license, homepage_url, repository_url] =
        keys.map(|key| expanded(setting(key)?, &setting));
    let stem = |path: &str| {
        path.rsplit(['/', '\\'])
            .next()
            .and_then(|name| name.rsplit_once('.'))
            .map(|(stem, _)| stem.to_owned())
    };
    let mut unpacked = named("nuget", &id.or_else(|| stem(file)).unwrap_or_default());
    unpacked.version = version.unwrap_or_default();
    unpacked.package = PackageInfo {
        description,
        author,
        license,
        homepage_url,
        repository_url,
        ..PackageInfo::default()
    };
    let packages = project.elements("/PackageReference").map(|found| {
        let name = found.get("@Include");
        let mut central = documents().flat_map(|it| it.elements("/PackageVersion"));
        let central = central.find(|it| it.get("@Include") == name);
        let version = found.get("@VersionOverride").or_else(|| found.get("@Version"));
        let version = version.or_else(|| central?.get("@Version"));
        (name, version.and_then(|version| expanded(version, &setting)))
    });
    let projects = project
        .elements("/ProjectReference")
        .filter_map(|found| found.get("@Include"))
        .map(|path| (stem(&path), Some(format!("file:{path}"))));
    let packed =
        project.elements("/dependency").map(|found| (found.get("@id"), found.get("@version")));
    let dependencies = packages.chain(projects).chain(packed);
    unpacked.release.dependencies = dependencies
        .filter_map(|(name, version)| Some((name?, version.unwrap_or_default())))
        .collect();
    Ok(Some(unpacked))
}
