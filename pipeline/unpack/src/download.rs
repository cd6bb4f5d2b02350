//! Packages whose identity a registry has stated, so that their manifests need not.

use mcp_passport_model::Purl;

use crate::local::{is_private, language_of};
use crate::manifest::{self, Tree};
use crate::{Files, Problem, Unpacked, split};

/// The files below `root`, with the extra ones among them.
pub fn below(root: Option<&str>, files: Files, extra: &[(String, Vec<u8>)]) -> Files {
    let prefix =
        root.filter(|root| !root.is_empty()).map(|root| format!("{root}/")).unwrap_or_default();
    let inside = files
        .into_iter()
        .filter_map(|(path, contents)| Some((path.strip_prefix(&prefix)?.into(), contents)));
    inside.chain(extra.iter().map(|(path, contents)| (path.clone(), contents[..].into()))).collect()
}

pub fn release(purl: &Purl, file_name: &str, files: Files, problem: Option<Problem>) -> Unpacked {
    let kind = match &*purl.ecosystem {
        "maven" if file_name.ends_with("-sources.jar") => Some("sources-jar"),
        "maven" => Some("jar"),
        "nuget" => Some("nupkg"),
        "golang" => Some("module"),
        "generic" => Some("archive"),
        _ => None,
    };
    let package = match kind {
        Some(kind) => {
            let mut found = manifest::all_in(Tree::new(&files, &purl.name).folder(""));
            found.retain(|package| {
                purl.ecosystem == "generic" || package.ecosystem == purl.ecosystem
            });
            let package = found
                .into_iter()
                .next()
                .unwrap_or_else(|| manifest::named(&purl.ecosystem, &purl.name));
            split::finished(package, files, problem, kind)
        }
        None => split::archive(file_name, files, problem).swap_remove(0),
    };
    Unpacked {
        name: purl.name.clone(),
        version: purl.version.clone().unwrap_or_default(),
        ..package
    }
}

pub fn repository(name: &str, files: Files, problem: Option<Problem>) -> Vec<Unpacked> {
    // The host puts the tree in one folder of its own, and any below that are the repository's.
    let inside = files
        .into_iter()
        .filter_map(|(path, contents)| Some((path.split_once('/')?.1.to_owned(), contents)));
    let mut packages =
        split::tree(name, inside.filter(|(path, _)| !is_private(path)).collect(), problem, "tree");
    if let Some(at) = packages
        .iter()
        .position(|package| package.ecosystem == "generic" && package.folder.is_empty())
    {
        let scripts = scripts_in(&packages[at].files);
        // With several, no one of them is the repository's server.
        if scripts.len() > 1 {
            packages.splice(at..=at, scripts);
        }
    }
    packages
}

/// The Python scripts whose own inline metadata asks for an MCP library.
fn scripts_in(files: &Files) -> Vec<Unpacked> {
    let python = files.iter().filter(|(path, _)| language_of(path) == Some("pypi"));
    let script = |(path, contents): (&String, &std::sync::Arc<[u8]>)| {
        let file_name = path.rsplit('/').next().unwrap_or(path);
        Unpacked {
            folder: path.clone(),
            ..split::script(file_name, [(file_name.into(), contents.clone())].into(), None)
        }
    };
    python
        .map(script)
        .filter(|script| script.release.dependencies.keys().any(|name| name.contains("mcp")))
        .collect()
}
