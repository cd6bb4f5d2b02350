//! Starting a server, and leaving nothing of it behind.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use tokio::process::Child;
use tokio::time::timeout;

use super::container::Container;
use crate::{Command, Error};

/// What a program needs to find its files, runtime and certificates. None of it is a credential.
const INHERITED: &[&str] = &[
    "PATH",
    "HOME",
    "USER",
    "LOGNAME",
    "SHELL",
    "TERM",
    "TMPDIR",
    "TZ",
    "LANG",
    "LC_ALL",
    "LC_CTYPE",
    "XDG_RUNTIME_DIR",
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
    "NODE_EXTRA_CA_CERTS",
    "DOCKER_HOST",
    "DOCKER_CONTEXT",
    "APPDATA",
    "LOCALAPPDATA",
    "COMSPEC",
    "HOMEDRIVE",
    "HOMEPATH",
    "PATHEXT",
    "PROCESSOR_ARCHITECTURE",
    "PROGRAMFILES",
    "SYSTEMDRIVE",
    "SYSTEMROOT",
    "TEMP",
    "TMP",
    "USERNAME",
    "USERPROFILE",
];

pub struct Process {
    pub child: Child,
    family: family::Family,
    /// Dropped after the client that started it is dead.
    _container: Option<Container>,
}

impl Process {
    pub fn spawn(command: &Command) -> Result<Self, Error> {
        let failed =
            |error| Error::Unreachable(format!("could not start `{}`: {error}", command.program));
        let mut args: Vec<OsString> = command.args.iter().map(OsString::from).collect();
        let container = Container::track(prepare(command), &mut args).map_err(failed)?;
        let mut server = tokio::process::Command::from(prepare(command));
        server.args(args).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        #[cfg(unix)]
        server.process_group(0);
        let child = server.spawn().map_err(failed)?;
        Ok(Self { family: family::Family::of(child.id()), child, _container: container })
    }

    /// Remembers the children that left the process group, while their parents can still name them.
    pub fn note_descendants(&mut self) {
        if let Some(id) = self.child.id() {
            self.family.note_descendants(id);
        }
    }

    /// Waits, terminates, then kills. The caller has closed stdin.
    pub async fn stop(mut self, grace: Duration) {
        if timeout(grace, self.child.wait()).await.is_err() {
            self.family.terminate();
            let _ = timeout(grace, self.child.wait()).await;
        }
        self.family.kill();
        let _ = timeout(grace, self.child.wait()).await;
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.note_descendants();
        self.family.kill();
    }
}

/// The program with its environment and folder, and no arguments yet.
fn prepare(command: &Command) -> std::process::Command {
    let shim = || {
        resolve_shim(&command.program, &std::env::var_os("PATH")?, &std::env::var("PATHEXT").ok()?)
    };
    let program = if cfg!(windows) { shim() } else { None };
    let mut prepared =
        std::process::Command::new(program.unwrap_or_else(|| command.program.clone().into()));
    prepared
        .env_clear()
        .envs(INHERITED.iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
    prepared.envs(command.env.iter().cloned());
    if let Some(folder) = &command.cwd {
        prepared.current_dir(folder);
    }
    prepared
}

/// Finds `npx.cmd` for `npx`, given the values of `PATH` and `PATHEXT`. Windows itself tries only
/// `.exe`.
pub fn resolve_shim(program: &str, path: &OsStr, extensions: &str) -> Option<PathBuf> {
    if Path::new(program).extension().is_some() {
        return None;
    }
    let names: Vec<_> = extensions
        .split_terminator(';')
        .map(|ending| program.to_owned() + &ending.to_lowercase())
        .collect();
    std::env::split_paths(path)
        .find_map(|folder| names.iter().map(|name| folder.join(name)).find(|file| file.is_file()))
}

#[cfg(unix)]
mod family {
    use rustix::process::{Pid, Signal, kill_process_group};

    /// A process group, and on Linux the descendants outside it.
    pub struct Family {
        group: Option<Pid>,
        /// Handles, not numbers, so that a reused number is never signalled.
        #[cfg(target_os = "linux")]
        descendants: Vec<std::os::fd::OwnedFd>,
    }

    impl Family {
        pub fn of(leader: Option<u32>) -> Self {
            Self {
                group: leader.and_then(|id| Pid::from_raw(id.try_into().ok()?)),
                #[cfg(target_os = "linux")]
                descendants: Vec::new(),
            }
        }

        #[cfg(target_os = "linux")]
        pub fn note_descendants(&mut self, leader: u32) {
            use rustix::process::{PidfdFlags, pidfd_open};
            let mut parents = vec![leader.to_string()];
            while let Some(parent) = parents.pop() {
                for thread in std::fs::read_dir(format!("/proc/{parent}/task"))
                    .into_iter()
                    .flatten()
                    .flatten()
                {
                    for child in std::fs::read_to_string(thread.path().join("children"))
                        .unwrap_or_default()
                        .split_whitespace()
                    {
                        let id = child.parse().ok().and_then(Pid::from_raw);
                        self.descendants
                            .extend(id.and_then(|id| pidfd_open(id, PidfdFlags::empty()).ok()));
                        parents.push(child.to_owned());
                    }
                }
            }
        }

        #[cfg(not(target_os = "linux"))]
        pub fn note_descendants(&mut self, _leader: u32) {}

        pub fn terminate(&self) {
            self.signal(Signal::TERM);
        }

        pub fn kill(&mut self) {
            self.signal(Signal::KILL);
            self.group = None;
        }

        fn signal(&self, signal: Signal) {
            if let Some(group) = self.group {
                let _ = kill_process_group(group, signal);
            }
            #[cfg(target_os = "linux")]
            for descendant in &self.descendants {
                let _ = rustix::process::pidfd_send_signal(descendant, signal);
            }
        }
    }
}

#[cfg(not(unix))]
mod family {
    /// The process tree below a server.
    pub struct Family(Option<u32>);

    impl Family {
        pub fn of(leader: Option<u32>) -> Self {
            Self(leader)
        }

        /// A tree can be found only while its root lives, so it is ended here.
        pub fn note_descendants(&mut self, _leader: u32) {
            if let Some(leader) = self.0.take() {
                let _ = std::process::Command::new("taskkill")
                    .args(["/T", "/F", "/PID", &leader.to_string()])
                    .output();
            }
        }

        pub fn terminate(&self) {}

        pub fn kill(&mut self) {}
    }
}
