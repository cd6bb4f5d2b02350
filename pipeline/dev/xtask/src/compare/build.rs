//! Builds the program as it was at a git revision, away from the working tree.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::process::{Run, cargo, command, executable};

fn git(repository: &Path, arguments: &[&str]) -> Command {
    let mut git = command("git");
    git.current_dir(repository).args(arguments);
    git
}

/// Gives the binary, which `cache` keeps for the next time.
pub fn revision(repository: &Path, revision: &str, cache: &Path) -> Result<PathBuf> {
    let commit = git(repository, &["rev-parse", "--quiet", "--verify", "--end-of-options"])
        .arg(format!("{revision}^{{commit}}"))
        .read()
        .ok()
        .with_context(|| format!("{revision} is neither a file nor a git revision"))?;
    let binary = executable(cache, &format!("mcp-passport-{commit}"));
    if binary.exists() {
        return Ok(binary);
    }
    // One checkout serves every revision, so cargo rebuilds only what differs between them.
    let source = cache.join("source");
    if !source.exists() {
        git(repository, &["clone", "--quiet", "--shared", "--no-checkout", "."])
            .arg(&source)
            .run()?;
    }
    git(&source, &["checkout", "--quiet", "--force", "--detach", &commit]).run()?;
    let built = cache.join("target");
    cargo(&["build", "--quiet", "--release", "--bin", "mcp-passport"])
        .current_dir(&source)
        .env("CARGO_TARGET_DIR", &built)
        .run()?;
    fs::rename(executable(&built.join("release"), "mcp-passport"), &binary)?;
    Ok(binary)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_revision_gives_its_own_binary() {
        let scratch = tempfile::tempdir().unwrap();
        let repository = scratch.path();
        fs::create_dir(repository.join("src")).unwrap();
        let manifest = "[package]\nname = 'mcp-passport'\nedition = '2024'\n[workspace]";
        fs::write(repository.join("Cargo.toml"), manifest).unwrap();
        git(repository, &["init", "--quiet"]).run().unwrap();
        for word in ["first", "second"] {
            let program = format!("fn main() {{ print!({word:?}) }}");
            fs::write(repository.join("src/main.rs"), program).unwrap();
            git(repository, &["add", "."]).run().unwrap();
            git(repository, &["-c", "user.name=test", "-c", "user.email=test@example.test"])
                .args(["commit", "--quiet", "--no-gpg-sign", "--message", word])
                .run()
                .unwrap();
        }

        let build = |name| revision(repository, name, &repository.join("cache"));
        for (name, word) in [("HEAD", "second"), ("HEAD~", "first"), ("HEAD", "second")] {
            assert_eq!(command(build(name).unwrap()).read().unwrap(), word);
        }
        assert!(build("nowhere").unwrap_err().to_string().contains("nor a git revision"));
    }
}
