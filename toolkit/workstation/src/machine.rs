//! The folders and variables of the machine that is scanned.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::redact;

/// How deep `**` goes.
const MOST_LEVELS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    Linux,
    MacOs,
    Windows,
}

impl Layout {
    pub const NATIVE: Self = if cfg!(windows) {
        Self::Windows
    } else if cfg!(target_os = "macos") {
        Self::MacOs
    } else {
        Self::Linux
    };
}

#[derive(Clone)]
pub struct Machine {
    pub layout: Layout,
    pub home: PathBuf,
    /// Where the system-wide folders are; `None` leaves them out.
    pub root: Option<PathBuf>,
    pub variables: BTreeMap<String, String>,
}

impl Machine {
    /// This machine, if it has a home folder.
    pub fn current() -> Option<Self> {
        let text = |(name, value): (std::ffi::OsString, std::ffi::OsString)| {
            let name = name.into_string().ok()?;
            Some((
                if cfg!(windows) { name.to_uppercase() } else { name },
                value.into_string().ok()?,
            ))
        };
        let variables = std::env::vars_os().filter_map(text).collect();
        Some(Self {
            layout: Layout::NATIVE,
            home: std::env::home_dir()?,
            root: Some("/".into()),
            variables,
        })
    }

    /// This machine, where a command only reads the files that it is given.
    pub fn current_or_bare() -> Self {
        Self::current().unwrap_or_else(|| Self::of_home(".", Layout::NATIVE))
    }

    /// A home folder alone, such as one on a mounted disk.
    pub fn of_home(home: impl Into<PathBuf>, layout: Layout) -> Self {
        Self { layout, home: home.into(), root: None, variables: BTreeMap::new() }
    }

    pub fn variable(&self, name: &str) -> Option<&str> {
        let name =
            if self.layout == Layout::Windows { name.to_uppercase() } else { name.to_owned() };
        self.variables.get(&name).map(String::as_str)
    }

    /// The existing paths that a pattern names, in order.
    ///
    /// A pattern is `[linux:|macos:|windows:|unix:]BASE/rest`, where `rest` may hold wildcards.
    /// `BASE` is `~`, empty for the root, `APP` for the folder of application settings, `LOCAL` for
    /// Windows' local one, or `{VARIABLE|fallback}`.
    pub(crate) fn find(&self, pattern: &str) -> Vec<PathBuf> {
        let pattern = match (pattern.split_once(':'), self.layout) {
            (Some(("linux", rest)), Layout::Linux) | (Some(("macos", rest)), Layout::MacOs) => rest,
            (Some(("windows", rest)), Layout::Windows)
            | (Some(("unix", rest)), Layout::Linux | Layout::MacOs) => rest,
            (Some(("linux" | "macos" | "windows" | "unix", _)), _) => return Vec::new(),
            _ => pattern,
        };
        self.resolve(pattern).map_or_else(Vec::new, |(base, rest)| find_below(&base, rest))
    }

    /// The same for a path that a user wrote, which may start with `~`, `$NAME`, `${NAME}` or
    /// `%NAME%`.
    pub(crate) fn find_custom(&self, path: &str) -> Vec<PathBuf> {
        let path =
            if self.layout == Layout::Windows { path.replace('\\', "/") } else { path.to_owned() };
        let (first, rest) = path.split_once('/').unwrap_or((&path, ""));
        let base = match first {
            "~" => Some(self.home.clone()),
            _ if first.starts_with(['$', '%']) => {
                self.variable(first.trim_matches(['$', '%', '{', '}'])).map(Into::into)
            }
            _ if Path::new(&path).is_absolute() => Some(format!("{first}/").into()),
            _ => return find_below(Path::new(""), &path),
        };
        base.map_or_else(Vec::new, |base| find_below(&base, rest))
    }

    fn resolve<'a>(&self, pattern: &'a str) -> Option<(PathBuf, &'a str)> {
        let folder = |pattern: &str| self.resolve(pattern).map(|(base, rest)| below(&base, rest));
        if let Some((choice, rest)) =
            pattern.strip_prefix('{').and_then(|inner| inner.split_once('}'))
        {
            let (name, fallback) = choice
                .split_once('|')
                .map_or((choice, None), |(name, fallback)| (name, Some(fallback)));
            let moved = self.variable(name).filter(|value| !value.is_empty()).map(PathBuf::from);
            return Some((moved.or_else(|| folder(fallback?))?, rest.trim_start_matches('/')));
        }
        let (base, rest) = pattern.split_once('/').unwrap_or((pattern, ""));
        let base = match (base, self.layout) {
            ("~", _) => self.home.clone(),
            ("APP", Layout::Linux) => folder("{XDG_CONFIG_HOME|~/.config}")?,
            ("APP", Layout::MacOs) => folder("~/Library/Application Support")?,
            ("APP", Layout::Windows) => folder("{APPDATA|~/AppData/Roaming}")?,
            ("LOCAL", _) => folder("{LOCALAPPDATA|~/AppData/Local}")?,
            ("", _) => self.root.clone()?,
            _ => return Some((PathBuf::new(), pattern)),
        };
        Some((base, rest))
    }

    /// Where this program keeps its own keys.
    pub fn own_folder(&self) -> PathBuf {
        self.resolve("APP")
            .map_or_else(|| self.home.clone(), |(folder, _)| folder)
            .join("mcp-passport")
    }

    /// A path fit to show: the home folder is `~`, and a folder below it that looks like a
    /// credential is withheld.
    pub fn shown(&self, path: &Path) -> String {
        match path.strip_prefix(&self.home) {
            Ok(rest) if self.home.parent().is_some() => {
                rest.iter().fold("~".to_owned(), |shown, part| {
                    format!("{shown}/{}", redact::file_name(&part.to_string_lossy()))
                })
            }
            _ => path.display().to_string(),
        }
    }
}

fn below(base: &Path, rest: &str) -> PathBuf {
    if rest.is_empty() { base.to_owned() } else { base.join(rest) }
}

/// The existing paths below `base` that a pattern names, in order. A path that cannot be looked at
/// is returned too, so that reading it reports why.
pub(crate) fn find_below(base: &Path, pattern: &str) -> Vec<PathBuf> {
    let mut found = Vec::new();
    descend(
        base,
        &Vec::from_iter(pattern.split('/').filter(|part| !part.is_empty())),
        MOST_LEVELS,
        &mut found,
    );
    found
}

fn descend(path: &Path, parts: &[&str], levels: usize, found: &mut Vec<PathBuf>) {
    let is_denied = |error: &io::Error| error.kind() == io::ErrorKind::PermissionDenied;
    let Some((&part, rest)) = parts.split_first() else {
        return found.extend(
            path.symlink_metadata()
                .err()
                .is_none_or(|error| is_denied(&error))
                .then(|| path.into()),
        );
    };
    if !part.contains('*') {
        return descend(&path.join(part), rest, levels, found);
    }
    let mut children = match fs::read_dir(Path::new(".").join(path)) {
        Ok(children) => Vec::from_iter(children.flatten().map(|child| child.file_name())),
        Err(error) => return found.extend(is_denied(&error).then(|| path.into())),
    };
    children.sort();
    if part == "**" {
        descend(path, rest, levels, found);
        // Links could lead in a circle.
        let folders =
            children.iter().filter(|name| levels > 0 && *name != "node_modules" && *name != ".git");
        for folder in folders
            .map(|name| path.join(name))
            .filter(|folder| folder.is_dir() && !folder.is_symlink())
        {
            descend(&folder, parts, levels - 1, found);
        }
    } else if let Ok(wildcard) = glob::Pattern::new(part) {
        for name in children.iter().filter(|name| wildcard.matches(&name.to_string_lossy())) {
            descend(&path.join(name), rest, levels, found);
        }
    }
}
