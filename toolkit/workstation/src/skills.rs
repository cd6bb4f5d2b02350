//! Skill bundles: folders with a `SKILL.md`, whose text reaches the model as a tool's description
//! does.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use mcp_passport_model::hash::{Hasher, sha256};
use mcp_passport_report_card::Subject;

use crate::finding::{self, Finding};
use crate::machine::find_below;
use crate::{Machine, Problem, formats, redact};

const MOST_FILES: usize = 10_000;
const PROJECT_FOLDERS: [&str; 2] = [".claude/skills", ".agents/skills"];

/// The hash of each file, by its path in the bundle.
pub type Files = BTreeMap<String, String>;

#[derive(Default)]
pub struct Skills {
    /// By `skills:PATH`.
    pub bundles: BTreeMap<String, Files>,
    /// Each `SKILL.md`, by the id of the folder that was searched and its path there.
    pub(crate) manifests: BTreeMap<String, BTreeMap<String, String>>,
    /// The ids' beginnings that this search covers.
    roots: Vec<String>,
    pub findings: Vec<Finding>,
    pub problems: Vec<Problem>,
}

impl Skills {
    /// Whether a bundle of this id would have been found.
    pub(crate) fn covers(&self, id: &str) -> bool {
        let is_below = |root: &String| {
            id.strip_prefix(root.as_str())
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('/') || root.ends_with(':'))
        };
        self.roots.iter().any(is_below)
            && !self.problems.iter().any(|problem| id.ends_with(&problem.file))
    }
}

/// The usual folders: the current project's, and with `user` the home folder's.
pub fn usual_folders(machine: &Machine, user: bool) -> Vec<PathBuf> {
    let at_home = PROJECT_FOLDERS.iter().filter(|_| user).map(|folder| machine.home.join(folder));
    PROJECT_FOLDERS.iter().map(PathBuf::from).chain(at_home).collect()
}

pub fn find(machine: &Machine, folders: &[PathBuf]) -> Skills {
    let current = std::env::current_dir().unwrap_or_default();
    let shown = |path: &Path| {
        let relative = path.strip_prefix(".").or(path.strip_prefix(&current)).unwrap_or(path);
        machine.shown(relative).replace('\\', "/").trim_end_matches('/').to_owned()
    };
    let id = |path: &Path| format!("skills:{}", shown(path));
    let mut skills =
        Skills { roots: folders.iter().map(|folder| id(folder)).collect(), ..Skills::default() };
    for folder in folders {
        let mut manifests = BTreeMap::new();
        let patterns = ["SKILL.md", "*/SKILL.md", "*/*/SKILL.md", "*/*/*/SKILL.md"];
        for manifest in patterns.iter().flat_map(|pattern| find_below(folder, pattern)) {
            let bundle = manifest.parent().unwrap_or(&manifest);
            let mut files = Files::new();
            if skills.bundles.contains_key(&id(bundle)) {
                continue;
            }
            let text = formats::read_text(&manifest)
                .map_err(|fault| format!("its SKILL.md {}", fault.message));
            let hashed = read(bundle, "", &id(bundle), &mut files, &mut skills.findings);
            match hashed.map_err(|error| format!("cannot be read: {error}")).and(text) {
                Ok(text) => {
                    manifests.insert(
                        manifest.strip_prefix(folder).unwrap_or(&manifest).display().to_string(),
                        text,
                    );
                    skills.bundles.insert(id(bundle), files);
                }
                Err(message) => skills.problems.push(Problem {
                    client: None,
                    file: shown(bundle),
                    line: None,
                    message,
                }),
            }
        }
        skills.manifests.insert(id(folder), manifests);
    }
    skills
}

fn read(
    folder: &Path,
    prefix: &str,
    id: &str,
    files: &mut Files,
    findings: &mut Vec<Finding>,
) -> io::Result<()> {
    let mut children =
        fs::read_dir(folder)?.map(|child| Ok(child?.path())).collect::<io::Result<Vec<_>>>()?;
    children.sort();
    for path in children {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if [".git", ".DS_Store", "__pycache__"].contains(&&*name) {
            continue;
        }
        if files.len() >= MOST_FILES {
            return Err(io::Error::other(format!("it has more than {MOST_FILES} files")));
        }
        let shown = if redact::file_name(&name) == name {
            name.to_string()
        } else {
            format!("{} {}", redact::WITHHELD, &sha256(&*name)["sha256:".len()..][..8])
        };
        let relative = format!("{prefix}{shown}");
        if path.is_symlink() && !path.is_file() {
            files.insert(relative, sha256(fs::read_link(&path)?.as_os_str().as_encoded_bytes()));
        } else if path.is_dir() {
            read(&path, &format!("{relative}/"), id, files, findings)?;
        } else if let Some(text) = formats::read_text(&path).ok().filter(|_| name.ends_with(".md"))
        {
            findings.extend(finding::poisoning(
                &format!("{id}/{relative}"),
                &Subject { instructions: Some(&text), ..Subject::default() },
            ));
            // A checkout on Windows changes line ends, and nothing that a model reads.
            files.insert(relative, sha256(text.replace("\r\n", "\n")));
        } else if path.is_file() {
            let mut hasher = Hasher::default();
            io::copy(&mut File::open(&path)?, &mut hasher)?;
            files.insert(relative, hasher.finish());
        }
    }
    Ok(())
}
