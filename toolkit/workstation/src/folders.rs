//! The folders that an entry's arguments name. They are withheld, so a widened one is told from
//! their kinds, and from keyed digests of what lies above them.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::Entry;

const PROJECT_NAMES: [&str; 5] =
    ["${workspaceFolder}", "${workspaceRoot}", "${CLAUDE_PROJECT_DIR}", "${PWD}", "$PWD"];
const HOME_NAMES: [&str; 6] =
    ["${HOME}", "${env:HOME}", "${userHome}", "${USERPROFILE}", "%USERPROFILE%", "$HOME"];
const HOMES: [&str; 2] = ["/home", "/Users"];
const MOST_STEPS_UP: usize = 4;

/// A kind of folder, the narrowest first. It says nothing of the folder's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reach {
    Elsewhere,
    InProject,
    Project,
    AboveProject,
    Home,
    Root,
}

impl Reach {
    fn of(folder: &str) -> Self {
        match folder {
            "/" => Self::Root,
            "~" => Self::Home,
            "." => Self::Project,
            _ if HOMES.contains(&folder) => Self::Home,
            _ if folder.split('/').all(|part| part == "..") => Self::AboveProject,
            _ if folder.starts_with("./") => Self::InProject,
            _ => Self::Elsewhere,
        }
    }

    /// Whether it takes in more than `before`, whichever folders the two are.
    pub fn is_wider_than(self, before: Self) -> bool {
        self > before && (self >= Self::Home || before != Self::Elsewhere)
    }

    pub fn in_words(self) -> &'static str {
        match self {
            Self::Elsewhere | Self::InProject => "a folder above it",
            Self::Project => "the whole project",
            Self::AboveProject => "a folder above the project",
            Self::Home => "the home folder",
            Self::Root => "the whole file system",
        }
    }
}

impl Entry {
    /// Each in one spelling: from `/`, `~`, `.` or `..`, with no steps back.
    pub(crate) fn folders(&self) -> BTreeSet<String> {
        let words = self.settings.args.iter().flat_map(|word| word.split([',', '=']));
        // `cmd` takes `/c` as a flag.
        let paths = words.filter(|word| !(word.len() == 2 && word.starts_with('/')));
        paths.filter_map(normal_form).collect()
    }

    pub(crate) fn widest_folder(&self) -> Option<Reach> {
        self.folders().iter().map(|folder| Reach::of(folder)).max()
    }

    /// The folders that hold one of its folders, and lie within none of them.
    pub(crate) fn folders_above(&self) -> BTreeSet<String> {
        let project = self.folder().and_then(|folder| normal_form(&folder.to_string_lossy()));
        let own = self.folders();
        let with_project = |folder: &str| {
            let mut found = above(folder);
            if folder.starts_with("./") || folder == "." {
                found.extend(project.iter().flat_map(|it| above(&format!("{it}/-"))));
            }
            found
        };
        let is_new = |folder: &String| {
            !own.contains(folder) && !above(folder).iter().any(|outer| own.contains(outer))
        };
        own.iter().flat_map(|folder| with_project(folder)).filter(is_new).collect()
    }
}

fn above(folder: &str) -> Vec<String> {
    let ends = folder.match_indices('/').map(|(at, _)| at).filter(|at| *at > 0);
    let mut found = Vec::from_iter(ends.map(|end| folder[..end].to_owned()));
    let steps_up = folder.split('/').take_while(|part| *part == "..").count();
    found.retain(|outer| !outer.ends_with(".."));
    if folder.starts_with('.') {
        let first = steps_up + usize::from(steps_up == 0 || folder.ends_with(".."));
        found.extend((first..=MOST_STEPS_UP).map(|steps| vec![".."; steps].join("/")));
    }
    found.extend(HOMES.iter().filter(|_| folder.starts_with('~')).map(|home| home.to_string()));
    found.extend((folder != "/").then(|| "/".to_owned()));
    found
}

fn normal_form(word: &str) -> Option<String> {
    let mut path = word.replace('\\', "/");
    for (names, short) in [(&PROJECT_NAMES[..], "."), (&HOME_NAMES[..], "~")] {
        if let Some(rest) = names.iter().find_map(|name| path.strip_prefix(name)) {
            path = format!("{short}{rest}");
        }
    }
    let has_drive = path.get(1..3) == Some(":/") && path.starts_with(char::is_alphabetic);
    // After a colon, a volume names its place in the container.
    let path = path[if has_drive { 2 } else { 0 }..].split(':').next()?;
    let (start, rest) = path.split_once('/').unwrap_or((path, ""));
    if path.is_empty() || !["", ".", "..", "~"].contains(&start) {
        return None;
    }
    let mut parts = vec![start];
    for part in rest.split('/').filter(|part| !["", "."].contains(part)) {
        match (part, parts[parts.len() - 1]) {
            ("..", "") => {}
            ("..", ".") => parts = vec![".."],
            ("..", "~") => parts = vec!["", "home"],
            ("..", last) if last != ".." => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    Some(match parts[..] {
        [""] => "/".to_owned(),
        ["", "home" | "Users", _, ref rest @ ..] | ["", "root", ref rest @ ..] => {
            [&["~"], rest].concat().join("/")
        }
        _ => parts.join("/"),
    })
}
