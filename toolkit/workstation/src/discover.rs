//! Walking the clients' files. Nothing is started, expanded or sent.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Result, anyhow, bail};
use mcp_passport_model::Json;
use serde::Serialize;

use crate::clients::{CLAUDE_DESKTOP_LOGS, CLIENTS, owner};
use crate::entry::{Entry, Scope};
use crate::formats::{self, Fault, Format};
use crate::machine::find_below;
use crate::{Machine, redact, shapes};

/// The client of a file that was named on the command line, and lies where no client looks.
pub const GIVEN_CLIENT: &str = "config";

/// The client of a command or URL that was named on the command line.
pub const TARGET_CLIENT: &str = "target";

/// What to look at.
#[derive(Clone, Default)]
pub struct Search {
    /// Client ids; none means all.
    pub clients: Vec<String>,
    pub user_files: bool,
    pub projects: Vec<PathBuf>,
    pub files: Vec<PathBuf>,
    /// More clients, each with its paths.
    pub custom_clients: BTreeMap<String, Vec<String>>,
}

/// A file or an entry that could not be read. It quotes nothing from the file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Problem {
    pub client: Option<String>,
    pub file: String,
    pub line: Option<usize>,
    pub message: String,
}

impl std::fmt::Display for Problem {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            f,
            "{}{}: {}",
            self.file,
            self.line.map(|line| format!(":{line}")).unwrap_or_default(),
            self.message
        )
    }
}

#[derive(Default)]
pub struct Discovery {
    pub entries: Vec<Entry>,
    pub problems: Vec<Problem>,
    /// Every file that was read, fit to show.
    pub files: Vec<String>,
    /// The same as they lie on disk, with those that could not be read.
    pub paths: Vec<PathBuf>,
    /// The client and the name of each file that was named on the command line.
    pub named_files: Vec<(String, String)>,
    /// When Claude Desktop last tried to start each server, by name.
    pub launches: BTreeMap<String, SystemTime>,
}

impl Search {
    pub fn wants(&self, client: &str) -> bool {
        self.clients.is_empty() || self.clients.iter().any(|wanted| wanted == client)
    }

    pub fn run(&self, machine: &Machine) -> Result<Discovery> {
        let known = || {
            CLIENTS
                .iter()
                .map(|client| client.id)
                .chain(self.custom_clients.keys().map(String::as_str))
        };
        if let Some(unknown) = self.clients.iter().find(|wanted| !known().any(|id| id == *wanted)) {
            bail!(
                "no client is called `{unknown}`; the clients are {}",
                Vec::from_iter(known()).join(", ")
            );
        }
        let projects = self.projects.iter().map(|folder| resolved(folder)).collect();
        let mut walk =
            Walk { machine, projects, seen: HashSet::new(), found: Discovery::default() };
        for file in &self.files {
            let (client, scope) = place_of(file, machine).unwrap_or((GIVEN_CLIENT, Scope::Given));
            walk.found.named_files.push((client.into(), file_name(file)));
            walk.file(Source { client, path: file, scope: &scope, is_named: true });
        }
        let clients = || CLIENTS.iter().filter(|client| self.wants(client.id));
        for client in clients().filter(|_| self.user_files) {
            walk.files(
                client.id,
                client.user.iter().flat_map(|pattern| machine.find(pattern)),
                &Scope::User,
            );
        }
        for folder in &self.projects {
            let scope = Scope::Project(resolved(folder));
            for (client, pattern) in
                clients().flat_map(|client| client.project.iter().map(move |it| (client, it)))
            {
                walk.files(
                    owner(pattern).unwrap_or(client.id),
                    find_below(folder, pattern),
                    &scope,
                );
            }
        }
        for (client, paths) in self.custom_clients.iter().filter(|(id, _)| self.wants(id)) {
            walk.files(
                client,
                paths.iter().flat_map(|path| machine.find_custom(path)),
                &Scope::User,
            );
        }
        if self.user_files && self.wants("claude-desktop") {
            let logs = CLAUDE_DESKTOP_LOGS.iter().flat_map(|pattern| machine.find(pattern));
            walk.found.launches = logs.filter_map(launch).collect();
        }
        apply_switch_entries(&mut walk.found.entries);
        Ok(Discovery { paths: walk.seen.into_iter().collect(), ..walk.found })
    }
}

pub(crate) fn resolved(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

pub(crate) fn file_name(path: impl AsRef<Path>) -> String {
    path.as_ref().file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// The client that would read this file, so that its servers have the same ids as in a scan of
/// everything.
pub(crate) fn place_of(file: &Path, machine: &Machine) -> Option<(&'static str, Scope)> {
    let absolute = std::path::absolute(file).ok()?;
    let real = file.canonicalize().ok()?;
    let holds_it = |files: Vec<PathBuf>| files.iter().any(|file| resolved(file) == real);
    if let Some(client) =
        CLIENTS.iter().find(|client| client.user.iter().any(|it| holds_it(machine.find(it))))
    {
        return Some((client.id, Scope::User));
    }
    let patterns = CLIENTS
        .iter()
        .flat_map(|client| client.project.iter().map(|&pattern| (client.id, pattern)));
    let places = patterns.filter(|&(client, _)| client != "openhands" || is_openhands_file(file));
    let roots = places.filter_map(|(client, pattern)| {
        let root = absolute.ancestors().nth(pattern.split('/').count())?;
        holds_it(find_below(root, pattern)).then_some((client, root))
    });
    // `.cursor/mcp.json` is also an `mcp.json`; the longer pattern is the one that was meant.
    let (client, root) = roots.min_by_key(|(_, root)| root.as_os_str().len())?;
    Some((client, Scope::Project(resolved(root))))
}

/// Whether a file lies where a client looks, or holds servers as a client's does.
pub fn is_config(file: &Path, machine: &Machine) -> bool {
    let holds_servers = |content: Json| {
        let contents = shapes::read(&content, false);
        !contents.entries.is_empty() || !contents.maps.is_empty()
    };
    [file, &resolved(file)].iter().any(|path| place_of(path, machine).is_some())
        || formats::read(file).is_ok_and(holds_servers)
}

/// Whether a scan of a project may read the file at this path below it.
pub fn is_project_file(path: &str) -> bool {
    let by_folder = glob::MatchOptions { require_literal_separator: true, ..Default::default() };
    let patterns = CLIENTS.iter().flat_map(|client| client.project.iter().copied());
    patterns.chain([".npmrc", ".claude/settings*.json"]).any(|pattern| {
        glob::Pattern::new(pattern).is_ok_and(|pattern| pattern.matches_with(path, by_folder))
    })
}

/// Many programs have a `config.toml`, and it is not this scan's business if theirs is broken.
fn is_openhands_file(path: &Path) -> bool {
    let is_mcp_table = |line: &str| {
        ["[mcp]", "[mcp.", "[[mcp."].iter().any(|it| line.trim_start().starts_with(it))
    };
    formats::read_text(path).is_ok_and(|text| text.lines().any(is_mcp_table))
}

/// A log's name and time. Its content can hold secrets, and is never opened.
fn launch(log: PathBuf) -> Option<(String, SystemTime)> {
    Some((
        log.file_stem()?.to_str()?.strip_prefix("mcp-server-")?.to_owned(),
        log.metadata().ok()?.modified().ok()?,
    ))
}

/// In these clients an entry may be only a switch for the entry of that name in a file that is read
/// earlier.
fn apply_switch_entries(entries: &mut Vec<Entry>) {
    for entry in std::mem::take(entries) {
        let is_switch =
            matches!(entry.client.as_str(), "pi" | "kilo" | "opencode") && entry.settings.is_bare();
        let is_meant =
            |other: &&mut Entry| other.client == entry.client && other.name == entry.name;
        match is_switch.then(|| entries.iter_mut().rfind(is_meant)).flatten() {
            Some(earlier) => earlier.settings.is_disabled = entry.settings.is_disabled,
            None => entries.push(entry),
        }
    }
}

#[derive(Clone, Copy)]
struct Source<'a> {
    client: &'a str,
    path: &'a Path,
    scope: &'a Scope,
    /// A user said that it holds servers.
    is_named: bool,
}

struct Walk<'a> {
    machine: &'a Machine,
    projects: Vec<PathBuf>,
    seen: HashSet<PathBuf>,
    found: Discovery,
}

impl Walk<'_> {
    fn problem(&mut self, source: Source, Fault { line, message }: Fault) {
        let client = Some(source.client.to_owned());
        let file = self.machine.shown(source.path);
        self.found.problems.push(Problem { client, file, line, message });
    }

    fn files(&mut self, client: &str, paths: impl IntoIterator<Item = PathBuf>, scope: &Scope) {
        for path in paths {
            if client != "openhands" || !path.ends_with("config.toml") || is_openhands_file(&path) {
                self.file(Source {
                    client,
                    path: path.strip_prefix(".").unwrap_or(&path),
                    scope,
                    is_named: false,
                });
            }
        }
    }

    fn file(&mut self, source: Source) {
        if self.seen.insert(resolved(source.path))
            && let Err(fault) = self.read(source)
        {
            self.problem(source, fault);
        }
    }

    fn read(&mut self, source: Source) -> Result<(), Fault> {
        let Source { client, path, .. } = source;
        let text = formats::read_text(path)?;
        let file = Format::of(path, &text).parse(&text)?;
        let is_for_servers = source.is_named || file_name(path).contains("mcp");
        let is_custom = !CLIENTS.iter().any(|known| known.id == client);
        let mut contents = shapes::read(&file, !is_for_servers && !is_custom);
        let is_general = ["settings.json", "settings.jsonc"].iter().any(|it| path.ends_with(it));
        if is_for_servers && !is_general && !contents.is_recognised {
            if shapes::is_manifest(&file) && !path.ends_with("plugin.json") {
                return Err(Fault::new("describes a package, and is no client's config"));
            }
            if shapes::has_stray_servers(&file) {
                return Err(Fault::new("has no list of servers in any client's shape"));
            }
        }
        self.found.files.push(self.machine.shown(path));
        let switches = self.switch_files(source);
        contents.disable(0, |name| {
            let is_off = |file: &Json| {
                file[name.to_lowercase()]["enabled"] == false || file[name]["enabled"] == false
            };
            switches
                .iter()
                .any(|file| is_off(file) || shapes::holds(&file["disabledMcpjsonServers"], name))
        });
        let has_code_tags =
            text.contains("!!js") && path.extension().is_some_and(|it| it == "yml" || it == "yaml");
        for found in contents.entries {
            match found.settings {
                Ok(settings) => {
                    let scope = match found.project.map(|folder| resolved(&folder)) {
                        Some(folder) if self.projects.contains(&folder) => Scope::Project(folder),
                        Some(folder) => Scope::OtherProject(folder),
                        None => source.scope.clone(),
                    };
                    let mut entry = Entry {
                        client: client.into(),
                        scope,
                        source: path.into(),
                        name: found.name,
                        settings,
                    };
                    let mut values =
                        entry.settings.env.values().chain(entry.settings.headers.values());
                    entry.settings.is_computed =
                        has_code_tags || client == "pi" && values.any(|it| it.starts_with('!'));
                    entry.settings.has_own_npm_registry =
                        entry.folder().is_some_and(sets_npm_registry);
                    self.found.entries.push(entry);
                }
                Err(why) => self.problem(
                    source,
                    Fault::new(format!("`{}` is left out: {why}", redact::name(&found.name))),
                ),
            }
        }
        for include in contents.includes {
            let included =
                plugin_root(path).join(include.trim_start_matches("${CLAUDE_PLUGIN_ROOT}/"));
            match (path.ends_with("plugin.json"), included.is_file()) {
                (true, true) => self.file(Source { path: &included, is_named: true, ..source }),
                (true, false) => {
                    self.problem(source, Fault::new("names a file of servers that is not there"))
                }
                (false, _) => {
                    self.problem(source, Fault::new("has text where a server's entry belongs"))
                }
            }
        }
        Ok(())
    }

    /// The files in which a client records this config's servers as switched off.
    fn switch_files(&self, source: Source) -> Vec<Json> {
        let files = match (source.client, source.scope) {
            ("gemini-cli", _) => {
                self.machine.find("{GEMINI_CLI_HOME|~}/.gemini/mcp-server-enablement.json")
            }
            ("claude-code", Scope::Project(folder)) => find_below(folder, ".claude/settings*.json"),
            _ => Vec::new(),
        };
        files.iter().filter_map(|file| formats::read(file).ok()).collect()
    }
}

/// Whether a project's `.npmrc` moves the registry, for all packages or for a scope.
fn sets_npm_registry(project: &Path) -> bool {
    let settings = formats::read_text(&project.join(".npmrc")).unwrap_or_default();
    let mut keys = settings.lines().filter_map(|line| Some(line.split_once('=')?.0.trim()));
    keys.any(|key| key == "registry" || key.starts_with('@') && key.ends_with(":registry"))
}

pub(crate) fn plugin_root(manifest: &Path) -> &Path {
    let folder = manifest.parent().unwrap_or(manifest);
    let is_inner = file_name(folder).starts_with('.') && file_name(folder).ends_with("-plugin");
    if is_inner { folder.parent().unwrap_or(folder) } else { folder }
}

/// Reads `{"CLIENT": {"paths": [...]}}`.
pub fn read_custom_clients(path: &Path) -> Result<BTreeMap<String, Vec<String>>> {
    #[derive(serde::Deserialize)]
    struct Custom {
        paths: Vec<String>,
    }
    let file = formats::read(path).map_err(|Fault { line, message }| {
        anyhow!("{}", Problem { client: None, file: path.display().to_string(), line, message })
    })?;
    let Ok(clients) = serde_json::from_value::<BTreeMap<String, Custom>>(file) else {
        bail!("{} must have the form {{\"CLIENT\": {{\"paths\": [\"FILE\"]}}}}", path.display());
    };
    Ok(clients.into_iter().map(|(id, client)| (id, client.paths)).collect())
}
