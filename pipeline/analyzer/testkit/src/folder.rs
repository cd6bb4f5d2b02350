//! Reads an unpacked package from disk.

use std::fs;
use std::path::Path;

use mcp_passport_analyzer_engine::{Package, needs_content};

const MANIFESTS: [(&str, &str); 7] = [
    ("go.mod", "golang"),
    ("Cargo.toml", "cargo"),
    ("pom.xml", "maven"),
    ("build.gradle", "maven"),
    ("build.gradle.kts", "maven"),
    (".csproj", "nuget"),
    (".nuspec", "nuget"),
];

pub fn read_package(root: &Path) -> Package {
    let mut package = Package::default();
    add_files(&mut package, root, "");
    identify(package, &root.file_name().unwrap_or_default().to_string_lossy())
}

/// Fills in the ecosystem, name and version.
pub fn identify(mut package: Package, default_name: &str) -> Package {
    package.name = default_name.to_owned();
    package.ecosystem = "generic".to_owned();
    if let Some(manifest) = package.text("package.json") {
        let manifest: serde_json::Value =
            serde_json::from_str(manifest).expect("package.json is JSON");
        package.name = manifest["name"].as_str().unwrap_or_default().to_owned();
        package.version = manifest["version"].as_str().unwrap_or_default().to_owned();
        package.ecosystem = "npm".to_owned();
    } else if package
        .files
        .keys()
        .any(|path| path == "pyproject.toml" || path.ends_with(".dist-info/METADATA"))
    {
        package.ecosystem = "pypi".to_owned();
    } else if let Some((_, ecosystem)) =
        MANIFESTS.iter().find(|(ending, _)| package.files.keys().any(|path| path.ends_with(ending)))
    {
        package.ecosystem = (*ecosystem).to_owned();
    }
    package
}

fn add_files(package: &mut Package, folder: &Path, prefix: &str) {
    for entry in fs::read_dir(folder).expect("a readable folder").flatten() {
        let path = format!("{prefix}{}", entry.file_name().to_string_lossy());
        if entry.path().is_dir() {
            add_files(package, &entry.path(), &format!("{path}/"));
        } else {
            let contents = if needs_content(&path) {
                fs::read(entry.path()).expect("a readable file")
            } else {
                vec![]
            };
            package.files.insert(path, contents.into());
        }
    }
}
