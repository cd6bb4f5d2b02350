//! Paths on this machine: what each is, and which of a tree's files belong to its source.

use std::fs::{self, File, Metadata};
use std::io;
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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Archive,
    Script,
    /// A folder with a package manifest, `src/` or `.git`.
    Tree,
    /// Any other folder. Its children are inputs.
    Folder,
    Other,
}

impl Kind {
    pub fn of(path: &Path) -> Self {
        let name = file_name(path).to_ascii_lowercase();
        if path.is_dir() {
            let mut children =
                fs::read_dir(path).into_iter().flatten().flatten().map(|entry| entry.file_name());
            let marks_tree =
                |name: &str| manifest::is_manifest(name) || name == "src" || name == ".git";
            if children.any(|name| marks_tree(&name.to_string_lossy())) {
                Self::Tree
            } else {
                Self::Folder
            }
        } else if !path.is_file() {
            Self::Other
        } else if ARCHIVE_SUFFIXES.iter().any(|suffix| name.ends_with(suffix)) {
            Self::Archive
        } else if language_of(&name).is_some() {
            Self::Script
        } else {
            Self::Other
        }
    }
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
