//! The quick checks, which need only Rust, and the named ones, each a script in `checks/`.

use std::time::Instant;

use anyhow::{Result, ensure};
use clap::builder::PossibleValuesParser;

use crate::process::{Run, bash, cargo};

const QUICK: &[&[&str]] = &[
    &["fmt", "--check"],
    &["clippy", "--all-targets", "--", "-D", "warnings"],
    &["test", "--workspace"],
];

/// Each check's name and job, the cheapest first.
const NAMED: &[(&str, &str)] = &[
    ("rust-models", "The Rust models' syntax and layout"),
    ("go-models", "gofmt and go vet on the Go models"),
    ("python-models", "ruff and mypy on the Python models"),
    ("javascript-models", "tsc, eslint and prettier on the JavaScript models"),
    ("python", "ruff and mypy on the Python module and the helper scripts"),
    ("workflows", "actionlint on the workflows, and shellcheck on the shell scripts"),
    ("deny", "The dependencies' licences, bans and sources"),
    ("quiet-scan", "A default scan opens no socket and starts no program"),
    ("hub", "The hub, driven in tmux"),
    ("dataset", "The stage binaries one by one, and other programs reading the snapshot"),
    ("nights", "The scheduled build's steps, for two nights against the mock registry"),
    ("tutorials", "The tutorials' commands print what the pages show"),
    ("web-catalog", "The web catalog, linted and driven in Chromium"),
    ("semantic", "Search by meaning with a real model, beside the reference implementation"),
    ("bundles", "Bundled and minified servers still match their recordings"),
    ("real-registries", "Syncing from real registry software on loopback"),
    ("live", "Probing servers on the official SDKs, and the GitHub Action's scripts"),
    ("configs", "Exported configs are installed with uv, and start"),
    ("grader", "The grading page that `sync` writes gives the command line's card"),
    ("release", "The archive, the wheel, the limits and the manual's commands"),
];

#[derive(clap::Args)]
pub struct Args {
    /// Named checks to run
    #[arg(value_name = "NAME", hide_possible_values = true)]
    #[arg(value_parser = PossibleValuesParser::new(NAMED.iter().map(|(name, _)| name)))]
    names: Vec<String>,
    /// Run rustfmt, clippy and the tests, which need only Rust
    #[arg(long)]
    quick: bool,
    /// Run every named check
    #[arg(long, conflicts_with = "names")]
    named: bool,
    /// List the named checks
    #[arg(long, exclusive = true)]
    list: bool,
}

pub fn run(args: &Args) -> Result<()> {
    if args.list {
        NAMED.iter().for_each(|(name, job)| println!("{name:18} {job}"));
        return Ok(());
    }
    let wants_all = !args.quick && !args.named && args.names.is_empty();
    if args.quick || wants_all {
        for arguments in QUICK {
            println!("== cargo {}", arguments.join(" "));
            cargo(arguments).run()?;
        }
    }
    let is_chosen =
        |name: &&str| args.named || wants_all || args.names.iter().any(|chosen| chosen == name);
    let chosen = NAMED.iter().map(|(name, _)| *name).filter(is_chosen);
    let failed: Vec<_> = chosen.filter(|name| !passes(name)).collect();
    ensure!(failed.is_empty(), "these checks failed: {}", failed.join(", "));
    Ok(())
}

fn passes(name: &str) -> bool {
    println!("== {name}");
    let started = Instant::now();
    let result = bash(&format!("checks/{name}.sh")).run();
    match &result {
        Ok(()) => println!("== {name} passed in {} s", started.elapsed().as_secs()),
        Err(error) => println!("== {name}: {error:#}"),
    }
    result.is_ok()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;
    use std::fs;

    use super::NAMED;
    use crate::process::{SCRIPTS, root};

    #[test]
    fn every_script_is_a_named_check() {
        let files = fs::read_dir(root().join(SCRIPTS).join("checks")).unwrap();
        let scripts: BTreeSet<_> = files
            .map(|file| file.unwrap().file_name().into_string().unwrap())
            .filter(|name| name.ends_with(".sh"))
            .collect();
        assert_eq!(scripts, NAMED.iter().map(|(name, _)| format!("{name}.sh")).collect());
    }

    #[test]
    fn every_named_check_is_a_job_on_github() {
        let workflow = fs::read_to_string(root().join(".github/workflows/ci.yml")).unwrap();
        for (name, _) in NAMED {
            assert!(workflow.contains(&format!("- {name}\n")), "ci.yml does not run {name}");
        }
    }
}
