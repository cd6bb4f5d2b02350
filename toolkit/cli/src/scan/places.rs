//! Where a scan looks, from the command line.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use mcp_passport_probe::{Command, Target};
use mcp_passport_workstation::skills::{self, Skills};
use mcp_passport_workstation::{Entry, Layout, Machine, Search, Settings, read_custom_clients};

use crate::live::seconds;
use crate::overwrite;

const CONFIG_ENDINGS: [&str; 6] = ["json", "jsonc", "toml", "yaml", "yml", "code-workspace"];

/// Where to look. `scan` and `pin` share it.
#[derive(Clone, Default, clap::Args)]
pub struct Places {
    /// A config file; or a URL, npx:PACKAGE or a quoted command line, which is then probed
    target: Option<String>,
    /// A server's command and its arguments, which is then probed
    #[arg(last = true, conflicts_with = "target")]
    command: Vec<String>,
    /// Only this client; repeats
    #[arg(long = "client", value_name = "ID")]
    pub clients: Vec<String>,
    /// Every client's user files, also beside a target or --config
    #[arg(long)]
    all_clients: bool,
    /// Only this config file, in any client's shape; repeats
    #[arg(long = "config", alias = "config-file", value_name = "FILE")]
    configs: Vec<PathBuf>,
    /// A project folder [default: the current one]; a file counts as --config; repeats
    #[arg(long = "path", visible_alias = "dir", value_name = "FOLDER")]
    paths: Vec<PathBuf>,
    /// Leave the clients' user files out
    #[arg(long)]
    no_auto: bool,
    #[arg(long, hide = true)]
    auto: bool,
    /// More clients, as {"CLIENT": {"paths": [...]}}
    #[arg(long, value_name = "FILE")]
    custom_clients: Option<PathBuf>,
    /// Also ask the skillroute program where clients keep their configs
    #[arg(long)]
    pub use_skillroute: bool,
    /// Skill bundles instead of servers, in this folder or the usual ones
    #[arg(long, value_name = "FOLDER", num_args = 0..=1)]
    skills: Option<Option<PathBuf>>,
    /// Scan this home folder, and no system folder or variable
    #[arg(long, value_name = "FOLDER")]
    home: Option<PathBuf>,
    /// With --home: the system that it belongs to
    #[arg(long, requires = "home", value_parser = ["linux", "macos", "windows"])]
    layout: Option<String>,
    /// An HTTP header for a URL given as the target; repeats
    #[arg(long = "header", value_name = "NAME: VALUE", allow_hyphen_values = true)]
    headers: Vec<String>,
    /// A bearer token for a URL given as the target [env: MCP_PASSPORT_BEARER]
    #[arg(long, value_name = "TOKEN", allow_hyphen_values = true)]
    bearer: Option<String>,
    /// The time for probing each server [default: 30]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub timeout: Option<Duration>,
}

impl Places {
    /// One client's files, or with `None` those of all.
    pub fn of_client(client: Option<&str>) -> Self {
        Self { clients: Vec::from_iter(client.map(str::to_owned)), ..Self::default() }
    }

    pub fn machine(&self) -> Result<Machine> {
        let Some(home) = &self.home else {
            return Machine::current().context("there is no home folder; name one with --home");
        };
        ensure!(home.is_dir(), "{} is not a folder", home.display());
        let layout = match self.layout.as_deref() {
            Some("linux") => Layout::Linux,
            Some("macos") => Layout::MacOs,
            Some(_) => Layout::Windows,
            None => Layout::NATIVE,
        };
        Ok(Machine::of_home(home, layout))
    }

    /// The machine whose keys are used: a home folder that is only scanned is never written to.
    pub fn own_machine(&self) -> Result<Machine> {
        Machine::current().map_or_else(|| self.machine(), Ok)
    }

    /// The folder that the lock and the ignore file are looked for in.
    pub fn project(&self) -> PathBuf {
        self.paths
            .iter()
            .cloned()
            .chain(self.target_path())
            .find(|path| path.is_dir())
            .unwrap_or(".".into())
    }

    /// The target, if it is a config or a project. In doubt it is, since reading a file starts
    /// nothing.
    fn target_path(&self) -> Option<PathBuf> {
        let path = Path::new(self.target.as_deref()?);
        let has_ending = path
            .extension()
            .is_some_and(|ending| CONFIG_ENDINGS.iter().any(|it| ending.eq_ignore_ascii_case(it)));
        let is_config = match path.exists() {
            true => has_ending || !is_program(path),
            false => has_ending && !path.to_string_lossy().contains([' ', ':']),
        };
        is_config.then(|| path.to_owned())
    }

    pub fn target_entry(&self) -> Result<Option<Entry>> {
        let target = match self.target.as_deref().filter(|_| self.target_path().is_none()) {
            Some(program) if Path::new(program).is_file() => {
                Some(Target::Stdio(Command::from_words([program])?))
            }
            Some(text) => Some(Target::parse(text)?),
            None if self.command.is_empty() => None,
            None => Some(Target::Stdio(Command::from_words(&self.command)?)),
        };
        let has_credentials = !self.headers.is_empty() || self.bearer.is_some();
        ensure!(
            !has_credentials || matches!(target, Some(Target::Http(_))),
            "--header and --bearer need a URL as the target"
        );
        let settings = match target {
            None => return Ok(None),
            Some(Target::Stdio(Command { program, args, env, .. })) => Settings {
                command: Some(program),
                args,
                env: env.into_iter().collect(),
                transport: "stdio",
                ..Settings::default()
            },
            Some(Target::Http(_)) => {
                let token =
                    self.bearer.clone().or_else(|| std::env::var("MCP_PASSPORT_BEARER").ok());
                let bearer = token.map(|token| {
                    format!("Authorization: Bearer {}", token.trim_start_matches("Bearer "))
                });
                let pair = |header: &String| {
                    header.split_once(':').map(|(name, value)| (name.into(), value.trim().into()))
                };
                let headers = bearer.iter().chain(&self.headers).map(pair).collect::<Option<_>>();
                let headers = headers.context("write --header as 'Name: value'")?;
                Settings {
                    url: self.target.clone(),
                    headers,
                    transport: "http",
                    ..Settings::default()
                }
            }
        };
        Ok(Some(Entry::target(settings)))
    }

    /// `user_files` says whether they are read when nothing else is named.
    pub fn search(&self, user_files: bool) -> Result<Search> {
        let paths = self.paths.iter().cloned().chain(self.target_path());
        let (mut projects, mut files): (Vec<_>, Vec<_>) = paths.partition(|path| path.is_dir());
        files.extend(self.configs.iter().cloned());
        let names_clients = self.all_clients || !self.clients.is_empty();
        let is_bare = self.target_entry()?.is_none() && files.is_empty() && self.skills.is_none();
        if projects.is_empty() && (is_bare || names_clients) {
            projects.push(".".into());
        }
        Ok(Search {
            clients: self.clients.clone(),
            user_files: !self.no_auto && (names_clients || is_bare && user_files),
            projects,
            files,
            custom_clients: self
                .custom_clients
                .as_deref()
                .map(read_custom_clients)
                .transpose()?
                .unwrap_or_default(),
        })
    }

    /// The files and folders that a scan may read, and the files that its entries name. What
    /// cannot be found out here fails the scan itself.
    pub fn paths(&self) -> Vec<PathBuf> {
        let mut paths = overwrite::named_in(self.target.iter().chain(&self.command));
        paths.extend(self.custom_clients.clone());
        paths.extend(self.own_machine().map(|own| own.own_folder()));
        let Ok(machine) = self.machine() else { return paths };
        paths.extend(self.skill_folders(&machine, true).into_iter().flatten().flatten());
        let found = self.search(true).and_then(|search| search.run(&machine)).unwrap_or_default();
        paths.extend(found.entries.iter().flat_map(Entry::named_files));
        paths.extend(found.paths);
        paths
    }

    pub fn skills(&self, machine: &Machine, user_files: bool) -> Result<Option<Skills>> {
        Ok(self.skill_folders(machine, user_files)?.map(|folders| skills::find(machine, &folders)))
    }

    fn skill_folders(&self, machine: &Machine, user_files: bool) -> Result<Option<Vec<PathBuf>>> {
        let folders = match &self.skills {
            None => return Ok(None),
            Some(None) => {
                skills::usual_folders(machine, !self.no_auto && (user_files || self.all_clients))
            }
            Some(Some(folder)) => {
                ensure!(folder.is_dir(), "{} is not a folder", folder.display());
                vec![folder.clone()]
            }
        };
        Ok(Some(folders))
    }
}

/// Whether a file opens as a script or an ELF, Mach-O or Windows program does.
fn is_program(path: &Path) -> bool {
    let mut head = [0; 2];
    let is_read = path.is_file()
        && std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut head)).is_ok();
    is_read && matches!(&head, b"#!" | b"\x7fE" | b"\xcf\xfa" | b"\xca\xfe" | b"MZ")
}
