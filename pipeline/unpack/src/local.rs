//! Paths on this machine: what each is, and which of a tree's files belong to its source.

use std::fs::{self, File, Metadata};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use mcp_passport_model::hash::Hasher;

use crate::collect::{Collector, Halt};
use crate::{Problem, manifest};

pub(crate) const ARCHIVE_SUFFIXES: [&str; 16] = [
    ".tar.gz", ".tgz", ".tar.bz2", ".tbz2", ".tbz", ".tar.xz", ".txz", ".tar", ".whl", ".zip",
    ".crate", ".difypkg", ".mcpb", ".dxt", ".jar", ".nupkg",
];
const FOREIGN_FOLDERS: [&str; 7] =
    [".git", ".hg", ".svn", "node_modules", "__pycache__", "site-packages", "__MACOSX"];
/// Without their extensions or a leading dot.
const REPOSITORY_FILES: [&str; 6] =
    ["readme", "license", "licence", "gitignore", "github", "dockerfile"];
/// How many scripts of a folder are searched for imports of each other, and how far.
const MOST_SCRIPTS_READ: usize = 50;
const IMPORT_BYTES: u64 = 16 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Archive,
    Script,
    /// A folder that is one project.
    Tree,
    /// Any other folder. Its children are inputs.
    Folder,
    Other,
}

impl Kind {
    pub fn of(path: &Path) -> Self {
        let name = file_name(path).to_ascii_lowercase();
        if path.is_dir() {
            if is_one_project(path) { Self::Tree } else { Self::Folder }
        } else if !path.is_file() {
            Self::Other
        } else if is_archive(&name) {
            Self::Archive
        } else if language_of(&name).is_some() {
            Self::Script
        } else {
            Self::Other
        }
    }
}

fn is_archive(name: &str) -> bool {
    ARCHIVE_SUFFIXES.iter().any(|suffix| name.to_ascii_lowercase().ends_with(suffix))
}

/// Whether a folder has a manifest, or else what only a repository or one program has.
fn is_one_project(folder: &Path) -> bool {
    let children = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut names: Vec<String> =
        children.map(|it| it.file_name().to_string_lossy().into()).collect();
    names.sort();
    let is_usual = |name: &String| {
        let stem = name.trim_start_matches('.').split('.').next().unwrap_or_default();
        REPOSITORY_FILES.iter().any(|usual| usual.eq_ignore_ascii_case(stem))
    };
    let holds_archives = || {
        let below = names.iter().flat_map(|name| fs::read_dir(folder.join(name))).flatten();
        let below = below.flatten().map(|entry| entry.file_name().to_string_lossy().into_owned());
        names.iter().cloned().chain(below).any(|name| is_archive(&name))
    };
    names.iter().any(|name| manifest::is_manifest(name) || name == "src" || name == ".git")
        || (names.iter().any(is_usual) || has_linked_scripts(folder, &names)) && !holds_archives()
}

/// Whether one of a folder's scripts imports something that lies beside it.
fn has_linked_scripts(folder: &Path, names: &[String]) -> bool {
    let imports_a_neighbour = |script: &String| {
        let mut head = Vec::new();
        _ = File::open(folder.join(script)).map(|it| it.take(IMPORT_BYTES).read_to_end(&mut head));
        let head = String::from_utf8_lossy(&head);
        let is_beside = |module: &str| {
            let mut others = names.iter().filter(|name| *name != script);
            others.any(|name| name == module || name.strip_suffix(".py") == Some(module))
        };
        let modules =
            head.lines().filter_map(|it| it.strip_prefix("from ").or(it.strip_prefix("import ")));
        let mut modules = modules.filter_map(|rest| rest.split([' ', '.']).next());
        let is_relative = ["from \"./", "from './", "require(\"./", "require('./"];
        is_relative.iter().any(|start| head.contains(start)) || modules.any(is_beside)
    };
    let scripts =
        names.iter().filter(|name| language_of(name).is_some() && folder.join(name).is_file());
    scripts.take(MOST_SCRIPTS_READ).any(imports_a_neighbour)
}

/// The last part of a path, also for `.`.
pub fn file_name(path: &Path) -> String {
    let named = if path.file_name().is_some() {
        path.into()
    } else {
        path.canonicalize().unwrap_or_default()
    };
    named.file_name().map_or("root".into(), |name| name.to_string_lossy().into_owned())
}

/// The ecosystem whose manifests claim a source file.
pub fn language_of(path: &str) -> Option<&'static str> {
    Some(match path.rsplit_once('.')?.1 {
        "js" | "mjs" | "cjs" | "jsx" | "ts" | "mts" | "cts" | "tsx" => "npm",
        "py" => "pypi",
        "rs" => "cargo",
        "go" => "golang",
        "java" | "kt" => "maven",
        "cs" => "nuget",
        _ => return None,
    })
}

/// Whether a folder holds installed or generated files: dependencies, a virtual environment, a
/// cache.
pub fn is_foreign_folder(folder: &Path) -> bool {
    FOREIGN_FOLDERS.contains(&&*file_name(folder))
        || ["pyvenv.cfg", "CACHEDIR.TAG", "conda-meta"]
            .iter()
            .any(|marker| folder.join(marker).exists())
}

/// Whether a path in a source tree is installed, or holds its owner's credentials, and so is no
/// part of the source.
pub(crate) fn is_private(path: &str) -> bool {
    path.split('/').any(|part| FOREIGN_FOLDERS.contains(&part)) || is_environment(path)
}

/// Whether a file sets up its owner's machine. A server's defaults are what it does without these.
pub(crate) fn is_environment(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or_default();
    let is_example = ["example", "sample", "template"].iter().any(|word| name.contains(word));
    matches!(name, ".npmrc" | ".pypirc" | ".netrc" | ".envrc" | ".dev.vars" | ".DS_Store")
        || (name.starts_with(".env.") || name.ends_with(".env")) && !is_example
}

/// Changes whenever a file or a tree may have. It reads no contents.
pub fn revision(path: &Path, exclude: &[PathBuf]) -> io::Result<String> {
    let mut hasher = Hasher::default();
    let mut note = |name: &str, about: &Metadata| {
        hasher.update(format!("{name}\0{}\0{:?}\0", about.len(), about.modified().ok()));
        #[cfg(unix)]
        {
            use std::os::unix::fs::MetadataExt;
            hasher.update(format!("{}.{}\0", about.ctime(), about.ctime_nsec()));
        }
    };
    if path.is_dir() {
        // A tree that cannot be walked is listed all the same, and reading it records why.
        _ = walk(path, "", exclude, &mut |name, _, about| {
            note(name, about);
            Ok(())
        });
    } else {
        note("", &path.metadata()?);
    }
    Ok(hasher.finish())
}

pub(crate) fn read_tree(root: &Path, collector: &mut Collector) -> Result<(), Halt> {
    let root = root.canonicalize().map_err(|error| Problem::unreadable("the folder", &error))?;
    walk(&root, "", collector.options.exclude, &mut |name, path, about| {
        collector.entry(0)?;
        if about.is_file() {
            return collector.file(name, about.len(), || {
                Ok(File::open(path).map_err(|e| Problem::unreadable(name, &e))?)
            });
        }
        match path.canonicalize().as_deref().map(|target| target.strip_prefix(&root)) {
            Ok(Ok(inside)) => collector.link(name, &inside.to_string_lossy()),
            Ok(Err(_)) => {
                let problem = Problem::refused(format!("the link {name} leads out of the package"));
                collector.unreadable(name.to_owned(), problem)?;
            }
            Err(_) => {}
        }
        Ok(())
    })
}

type Visitor<'a> = dyn FnMut(&str, &Path, &Metadata) -> Result<(), Halt> + 'a;

/// Visits files and links in name order. It follows no link.
fn walk(folder: &Path, prefix: &str, exclude: &[PathBuf], visit: &mut Visitor) -> Result<(), Halt> {
    let unreadable =
        |error| Problem::unreadable(if prefix.is_empty() { "the folder" } else { prefix }, &error);
    let mut entries = fs::read_dir(folder)
        .and_then(Iterator::collect::<io::Result<Vec<_>>>)
        .map_err(unreadable)?;
    entries.sort_by_cached_key(fs::DirEntry::file_name);
    for entry in entries {
        let name = format!("{prefix}{}", entry.file_name().to_string_lossy());
        let path = entry.path();
        if exclude.contains(&path) {
            continue;
        }
        let about = entry.metadata().map_err(unreadable)?;
        if about.is_dir() {
            if !is_foreign_folder(&path) {
                walk(&path, &format!("{name}/"), exclude, visit)?;
            }
        } else if (about.is_file() || about.is_symlink()) && !is_private(&name) {
            visit(&name, &path, &about)?;
        }
    }
    Ok(())
}
