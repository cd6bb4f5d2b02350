//! Starts cargo and the helper scripts.

use std::env;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

/// The helper scripts' folder, from the root.
pub const SCRIPTS: &str = "pipeline/dev/xtask";

/// Arguments that a script parses itself, `--help` included.
#[derive(clap::Args)]
#[command(disable_help_flag = true)]
pub struct ScriptArgs {
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    pub words: Vec<OsString>,
}

impl ScriptArgs {
    pub fn asks_for_help(&self) -> bool {
        self.words.iter().any(|word| word == "--help" || word == "-h")
    }
}

/// The checkout. `cargo run` names it at run time, which stays right if target/ was copied.
pub fn root() -> PathBuf {
    let mut folder: PathBuf =
        env::var_os("CARGO_MANIFEST_DIR").unwrap_or(env!("CARGO_MANIFEST_DIR").into()).into();
    for _ in Path::new(SCRIPTS) {
        folder.pop();
    }
    folder
}

pub fn target_folder() -> PathBuf {
    root().join(env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()))
}

pub fn executable(folder: &Path, name: &str) -> PathBuf {
    folder.join(format!("{name}{}", env::consts::EXE_SUFFIX))
}

pub fn command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    // Build scripts watch the variables that `cargo run` sets, and would rebuild at every switch
    // between `cargo` and `cargo xtask`.
    let describes_xtask =
        |name: &str| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_");
    for (name, _) in env::vars_os() {
        if name.to_str().is_some_and(describes_xtask) {
            command.env_remove(name);
        }
    }
    command
}

pub fn cargo(arguments: &[&str]) -> Command {
    let mut cargo = command("cargo");
    cargo.args(arguments).current_dir(root());
    cargo
}

/// A shell script, run from the root.
pub fn bash(script: &str) -> Command {
    let mut bash = command("bash");
    bash.arg(format!("{SCRIPTS}/{script}")).current_dir(root());
    // Windows looks in its own folders first, and finds WSL's bash, unless PATH is set.
    bash.env("PATH", env::var_os("PATH").unwrap_or_default());
    bash
}

/// A Python script, run from the caller's folder by the interpreter that `PYTHON` names.
pub fn python(script: &str) -> Command {
    let mut python = command(env::var_os("PYTHON").unwrap_or("python3".into()));
    python.arg("-B").arg(root().join(SCRIPTS).join(script));
    python
}

pub trait Run {
    /// Fails unless the command succeeds.
    fn run(&mut self) -> Result<()>;

    /// The same, and gives its standard output, trimmed.
    fn read(&mut self) -> Result<String>;
}

impl Run for Command {
    fn run(&mut self) -> Result<()> {
        self.stdout(Stdio::inherit()).read().map(drop)
    }

    fn read(&mut self) -> Result<String> {
        let output = self.stdin(Stdio::inherit()).stderr(Stdio::inherit()).output();
        let program = self.get_program().display();
        let output = output.with_context(|| format!("cannot start {program}"))?;
        let arguments = self.get_args().collect::<Vec<_>>().join(OsStr::new(" "));
        let status = output.status;
        ensure!(status.success(), "`{program} {}` failed ({status})", arguments.display());
        Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
    }
}
