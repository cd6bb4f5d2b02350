//! Running one of the program's own commands, while the hub stays able to stop it.

use std::io::{Read, Seek};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use ratatui::DefaultTerminal;
use ratatui::crossterm::event::{self, KeyCode};

use super::screen::{Task, is_interrupt};
use super::{read_key, view};

/// Everything that the command printed. It has withheld the secrets itself.
pub fn run(
    task: Task,
    input: &str,
    catalog: Option<&Path>,
    terminal: &mut DefaultTerminal,
) -> Result<String> {
    ensure!(!input.starts_with('-'), "a file or target cannot start with `-`");
    ensure!(
        task != Task::SaveBaseline || !Path::new(input).exists(),
        "{input} exists, and is left as it is; choose another name"
    );
    let words: &[&str] = match task {
        Task::SaveBaseline => &["scan", "--format=summary", "--save-baseline"],
        Task::CompareBaseline => &["scan", "--format=summary", "--diff"],
        Task::AddServer => &["scan", "--format=detailed", "--auto-passport"],
        Task::Detect => &["detect", "--timeout=30"],
        Task::Probe => &["probe", "--timeout=30"],
    };
    let mut printed = tempfile::tempfile().context("cannot make a temporary file")?;
    let mut command = Command::new(std::env::current_exe()?);
    command.args(words).arg(input).envs(catalog.map(|catalog| ("MCP_PASSPORT_CATALOG", catalog)));
    command
        .env("NO_COLOR", "1")
        .stdin(Stdio::null())
        .stdout(printed.try_clone()?)
        .stderr(printed.try_clone()?);
    let mut child = command.spawn().context("cannot start the command")?;
    let finished = watch(&mut child, task, terminal);
    if !matches!(finished, Ok(true)) {
        stop(&mut child)?;
    }
    let mut text = String::new();
    printed.rewind()?;
    printed.read_to_string(&mut text)?;
    Ok(if finished? { text } else { text + "Stopped." })
}

/// Waits for the command's end, or until the user has had enough.
fn watch(child: &mut Child, task: Task, terminal: &mut DefaultTerminal) -> Result<bool> {
    while child.try_wait()?.is_none() {
        terminal.draw(|frame| view::notice(frame, task.title(), "Working…", "Esc stop"))?;
        if event::poll(Duration::from_millis(50))?
            && read_key()?.is_some_and(|key| key.code == KeyCode::Esc || is_interrupt(key))
        {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Where there are signals, the command gets the chance to end the server that it started.
fn stop(child: &mut Child) -> Result<()> {
    #[cfg(unix)]
    rustix::process::kill_process(
        rustix::process::Pid::from_child(child),
        rustix::process::Signal::TERM,
    )?;
    #[cfg(not(unix))]
    child.kill()?;
    Ok(child.wait().map(drop)?)
}
