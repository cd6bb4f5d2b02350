//! A container belongs to its engine, not to the `docker` client, so killing the client does not
//! stop it.

use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use tempfile::TempDir;

const ENGINES: [&str; 3] = ["docker", "podman", "nerdctl"];
const ID_FILE: &str = "id";
const LONGEST_WAIT: Duration = Duration::from_secs(2);

/// Kills the one container that was started, when dropped.
pub struct Container {
    client: Command,
    folder: TempDir,
}

impl Container {
    /// For `docker run`, adds the flag that makes the client write the container's id down.
    pub fn track(mut client: Command, args: &mut Vec<OsString>) -> io::Result<Option<Self>> {
        let is_engine = Path::new(client.get_program())
            .file_stem()
            .is_some_and(|name| ENGINES.iter().any(|engine| name == *engine));
        let Some(run) = args.iter().position(|word| word == "run").filter(|_| is_engine) else {
            return Ok(None);
        };
        let is_own_business =
            |word: &OsString| word == "compose" || word == "exec" || word == "mcp";
        if args[..run].iter().any(is_own_business)
            || args.iter().any(|word| word.to_string_lossy().starts_with("--cidfile"))
        {
            return Ok(None);
        }
        let folder = TempDir::new()?;
        // What precedes `run` chooses the engine, as in `--context remote`.
        client
            .args(&args[..run])
            .arg("kill")
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        args.splice(run + 1..run + 1, ["--cidfile".into(), folder.path().join(ID_FILE).into()]);
        Ok(Some(Self { client, folder }))
    }
}

impl Drop for Container {
    fn drop(&mut self) {
        let id = std::fs::read_to_string(self.folder.path().join(ID_FILE)).unwrap_or_default();
        let id = id.trim();
        if id.is_empty() || !id.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return;
        }
        let Ok(mut killing) = self.client.arg(id).spawn() else { return };
        let started = Instant::now();
        while matches!(killing.try_wait(), Ok(None)) && started.elapsed() < LONGEST_WAIT {
            std::thread::sleep(Duration::from_millis(10));
        }
        let _ = killing.kill().and_then(|()| killing.wait());
    }
}
