//! What the commands for live servers share: naming a target, and a session that always cleans up.

pub mod fuzz;
pub mod show;

use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use mcp_passport_model::text::{count, visible};
use mcp_passport_model::{Json, Release, listing};
use mcp_passport_probe::{Client, Command, Error, Inventory, Kind, Options, Secrets, Target};
use mcp_passport_report_card::Lists;
use mcp_passport_store::say;

use crate::{input, overwrite};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(clap::Args)]
pub struct TargetArgs {
    /// A URL, npx:PACKAGE, a quoted command line, or a saved tool list (- is standard input)
    #[arg(value_name = "TARGET")]
    words: Vec<String>,
    /// The server's command and its arguments, taken as they are
    #[arg(last = true, value_name = "COMMAND")]
    command: Vec<String>,
    /// The server's URL, as an alternative to TARGET
    #[arg(long, conflicts_with_all = ["words", "command"])]
    url: Option<String>,
    /// An HTTP header, sent to the URL's origin only; repeats [env: MCP_PASSPORT_HEADERS, one a
    /// line]
    #[arg(long = "header", value_name = "NAME: VALUE", allow_hyphen_values = true)]
    headers: Vec<String>,
    /// A bearer token, sent to the URL's origin only [env: MCP_PASSPORT_BEARER]
    #[arg(long, value_name = "TOKEN", allow_hyphen_values = true)]
    bearer: Option<String>,
    /// A variable for a started server; NAME alone passes on its present value; repeats
    #[arg(long = "env", value_name = "NAME[=VALUE]")]
    variables: Vec<String>,
    /// The time for starting the server and reading it [default: 10; detect: 3]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
    /// Show the end of what the server wrote beside its messages
    #[arg(long)]
    server_logs: bool,
}

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("expected a number of seconds above 0")
}

pub enum Source {
    Saved(PathBuf),
    Live(Box<Live>),
}

/// A server to connect to.
pub struct Live {
    pub target: Target,
    pub options: Options,
    secrets: Secrets,
    shows_logs: bool,
}

impl TargetArgs {
    pub fn or_timeout(self, default: Duration) -> Self {
        Self { timeout: self.timeout.or(Some(default)), ..self }
    }

    /// The target, when it is one word that was not marked as a command with `--`.
    pub fn lone_word(&self) -> Option<&str> {
        if let ([word], []) = (&self.words[..], &self.command[..]) { Some(word) } else { None }
    }

    /// The files that it names, and the folder or standard input if that is all that it names.
    pub fn paths(&self) -> Vec<PathBuf> {
        let mut paths = overwrite::named_in(self.words.iter().chain(&self.command));
        paths.extend(
            self.lone_word().map(|word| if word == "-" { "/dev/stdin" } else { word }.into()),
        );
        paths
    }

    /// Takes `WORD` out of `WORD -- COMMAND`.
    pub fn take_word_before_command(&mut self) -> Option<String> {
        if self.words.len() == 1 && !self.command.is_empty() { self.words.pop() } else { None }
    }

    pub fn source(&self) -> Result<Source> {
        match self.lone_word().map(Path::new) {
            Some(path) if is_saved_list(path) => Ok(Source::Saved(path.to_owned())),
            _ => Ok(Source::Live(Box::new(self.connection()?))),
        }
    }

    pub fn live(&self) -> Result<Live> {
        match self.source()? {
            Source::Live(live) => Ok(*live),
            Source::Saved(path) => {
                bail!("{} is a saved list; this needs a live server", input::name(&path))
            }
        }
    }

    fn connection(&self) -> Result<Live> {
        let target = match (self.url.as_deref(), self.lone_word()) {
            (Some(url), _) => Target::Http(mcp_passport_probe::Remote::parse(url)?),
            (_, Some(word)) if !Path::new(word).is_file() => Target::parse(word)?,
            _ if self.words.is_empty() && self.command.is_empty() => {
                bail!(
                    "name a server: a URL, npx:PACKAGE, a quoted command line, or its command \
                     after --"
                )
            }
            _ => Target::Stdio(Command::from_words(self.words.iter().chain(&self.command))?),
        };
        let target = self.configure(target)?;
        let options = Options::within(self.timeout.unwrap_or(DEFAULT_TIMEOUT));
        Ok(Live { secrets: target.secrets(), target, options, shows_logs: self.server_logs })
    }

    fn configure(&self, target: Target) -> Result<Target> {
        match target {
            Target::Http(mut remote) => {
                ensure!(
                    self.variables.is_empty(),
                    "--env is for a server that is started, not for a URL"
                );
                if let Some(token) =
                    self.bearer.clone().or_else(|| std::env::var("MCP_PASSPORT_BEARER").ok())
                {
                    remote = remote.bearer(&token)?;
                }
                let from_environment = std::env::var("MCP_PASSPORT_HEADERS").unwrap_or_default();
                for header in
                    from_environment.lines().chain(self.headers.iter().map(String::as_str))
                {
                    let (name, value) =
                        header.split_once(':').context("write --header as 'Name: value'")?;
                    remote = remote.header(name, value)?;
                }
                Ok(Target::Http(remote))
            }
            Target::Stdio(mut command) => {
                ensure!(
                    self.headers.is_empty() && self.bearer.is_none(),
                    "--header and --bearer need a URL; use --env for a command"
                );
                for variable in &self.variables {
                    command = match variable.split_once('=') {
                        Some((name, value)) => command.env(name, value),
                        None => command.env(
                            variable,
                            std::env::var(variable)
                                .ok()
                                .context("--env names a variable that is not set")?,
                        ),
                    };
                }
                Ok(Target::Stdio(command))
            }
        }
    }
}

fn is_saved_list(path: &Path) -> bool {
    let has_ending = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("json"));
    let is_one_name = path.exists() || !path.to_string_lossy().contains([' ', ':']);
    let is_pipe = path.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir());
    let opens_as_one = || {
        let mut head = Vec::new();
        let _ = std::fs::File::open(path).and_then(|file| file.take(4096).read_to_end(&mut head));
        // This leaves out a byte order mark, and the zeros of UTF-16.
        head.retain(|byte| byte.is_ascii() && *byte != 0);
        listing::opens_as_one(&String::from_utf8_lossy(&head))
    };
    path == "-" || has_ending && is_one_name || is_pipe || opens_as_one()
}

impl Source {
    /// What to call it, with no credential.
    pub fn name(&self) -> String {
        match self {
            Self::Saved(path) => input::name(path),
            Self::Live(live) => live.target.to_string(),
        }
    }

    /// All four lists as they were sent. One that failed is an error, so none is ever taken for
    /// empty.
    pub fn lists(&self) -> Result<Lists> {
        match self {
            Self::Saved(path) => read_saved(path),
            Self::Live(live) => {
                live.lists(&live.session(async |client| Ok(client.inventory().await))?)
            }
        }
    }

    /// A copy that is fit to show.
    pub fn masked(&self, value: &impl serde::Serialize) -> Result<Json> {
        match self {
            Self::Saved(_) => Ok(serde_json::to_value(value)?),
            Self::Live(live) => live.masked(value),
        }
    }

    /// As a release that is fit to show. A list that a saved file lacks is unknown, not empty.
    pub fn release(&self) -> Result<Release> {
        match self {
            Self::Saved(path) => input::listing(path),
            Self::Live(_) => Ok(self.masked_lists(&self.lists()?)?.to_release()),
        }
    }

    pub fn masked_lists(&self, lists: &Lists) -> Result<Lists> {
        Lists::from_json(self.masked(lists)?).map_err(anyhow::Error::msg)
    }
}

pub fn read_saved(path: &Path) -> Result<Lists> {
    Lists::parse(&input::read_text(path)?)
        .map_err(|fault| anyhow!("cannot read {}: {fault}", input::name(path)))
}

impl Live {
    /// Connects, does the work and closes.
    pub fn session<T>(&self, work: impl AsyncFnOnce(&mut Client) -> Result<T, Error>) -> Result<T> {
        self.run(async {
            let mut client = Client::connect(&self.target, &self.options).await?;
            let outcome = work(&mut client).await;
            client.close().await;
            outcome
        })
    }

    /// Runs work on the server. A signal drops the work, which kills a server that was started.
    pub fn run<T>(&self, work: impl Future<Output = Result<T, Error>>) -> Result<T> {
        let outcome = block_on(work)?;
        if self.shows_logs {
            self.secrets
                .mask(&self.options.logs.text())
                .lines()
                .for_each(|line| say!("server: {}", visible(line)));
        }
        outcome.map_err(|error| anyhow!(self.describe(&error)))
    }

    pub fn describe(&self, error: &Error) -> String {
        self.mask(&error.to_string())
    }

    pub fn mask(&self, message: &str) -> String {
        self.secrets.mask(message)
    }

    pub fn list_failure(&self, kind: Kind, error: &Error) -> String {
        format!("`{}` failed: {}", kind.method(), self.describe(error))
    }

    pub fn masked(&self, value: &impl serde::Serialize) -> Result<Json> {
        let mut value = serde_json::to_value(value)?;
        if self.secrets.mask_json(&mut value) {
            say!("note: the server repeated a credential, which is shown as [withheld]");
        }
        Ok(value)
    }

    pub fn list<'a>(&self, inventory: &'a Inventory, kind: Kind) -> Result<&'a [Json]> {
        inventory.list(kind).complete().map_err(|error| anyhow!(self.list_failure(kind, &error)))
    }

    pub fn lists(&self, inventory: &Inventory) -> Result<Lists> {
        note_noise(inventory.stray_lines);
        let list = |kind| self.list(inventory, kind).map(<[Json]>::to_vec);
        Ok(Lists {
            tools: list(Kind::Tools)?,
            prompts: list(Kind::Prompts)?,
            resources: list(Kind::Resources)?,
            resource_templates: list(Kind::ResourceTemplates)?,
            instructions: inventory.server.instructions.clone(),
            unknown: Vec::new(),
        })
    }
}

pub fn note_noise(stray_lines: usize) {
    if stray_lines > 0 {
        say!(
            "warning: skipped {} of other output on the server's stdout",
            count(stray_lines, "line")
        );
    }
}

/// Runs a future to its end. On an interrupt it is dropped first, and the process then exits with
/// 130.
pub fn block_on<T>(work: impl Future<Output = T>) -> Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let outcome = runtime.block_on(async {
        tokio::select! {
            biased;
            () = interrupted() => None,
            outcome = work => Some(outcome),
        }
    });
    // A name look-up that hangs must not hold the exit back.
    runtime.shutdown_background();
    Ok(outcome.unwrap_or_else(|| std::process::exit(130)))
}

#[cfg(unix)]
async fn interrupted() {
    use tokio::signal::unix::{SignalKind, signal};
    let kinds = [SignalKind::interrupt(), SignalKind::terminate(), SignalKind::hangup()];
    let mut signals: Vec<_> = kinds.into_iter().flat_map(signal).collect();
    std::future::poll_fn(|context| {
        match signals.iter_mut().any(|signal| signal.poll_recv(context).is_ready()) {
            true => std::task::Poll::Ready(()),
            false => std::task::Poll::Pending,
        }
    })
    .await;
}

#[cfg(not(unix))]
async fn interrupted() {
    let _ = tokio::signal::ctrl_c().await;
}
