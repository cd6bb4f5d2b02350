//! Packs a release: the version, the archive and the wheel.

use std::fs;
use std::path::{PathBuf, absolute};

use anyhow::{Result, ensure};
use regex_lite::Regex;

use crate::process::{Run, bash, root};

const VERSION: &str = env!("CARGO_PKG_VERSION");

#[derive(clap::Subcommand)]
pub enum Step {
    /// Check that the workspace, the wheel and the tag name one version
    Version {
        /// Such as v1.2.0
        #[arg(long, default_value = "", hide_default_value = true)]
        tag: String,
        /// Add this to the wheel's version in pyproject.toml, such as .dev3 or rc1
        #[arg(long, default_value = "", hide_default_value = true)]
        suffix: String,
    },
    /// Build the binaries, pack them with the manual and completions, and try the archive
    Archive {
        /// The folder for the archive
        output: PathBuf,
        /// Pack the binaries in this folder, and build none
        #[arg(long, value_name = "DIR")]
        binaries: Option<PathBuf>,
    },
    /// Build the wheel, and test it in a clean environment; needs maturin
    Wheel {
        /// The folder for the wheel
        output: PathBuf,
        /// The Cargo profile
        #[arg(long, default_value = "release")]
        profile: String,
    },
}

pub fn run(step: Step) -> Result<()> {
    match step {
        Step::Version { tag, suffix } => {
            let path = root().join("pyproject.toml");
            let project = versioned(&fs::read_to_string(&path)?, &tag, &suffix)?;
            if !suffix.is_empty() {
                fs::write(path, project)?;
            }
            Ok(())
        }
        Step::Archive { output, binaries } => {
            let binaries = binaries.map(absolute).transpose()?;
            bash("release/archive.sh").arg(absolute(output)?).args(binaries).run()
        }
        Step::Wheel { output, profile } => {
            bash("release/wheel.sh").arg(absolute(output)?).arg(profile).run()
        }
    }
}

/// The text of pyproject.toml with the suffix, provided that all versions agree.
fn versioned(project: &str, tag: &str, suffix: &str) -> Result<String> {
    let line = |suffix: &str| format!("\nversion = \"{VERSION}{suffix}\"\n");
    ensure!(
        project.contains(&line("")),
        "pyproject.toml does not have the workspace's version, {VERSION}"
    );
    ensure!(
        tag.is_empty() || tag.strip_prefix('v') == Some(VERSION),
        "the tag {tag:?} is not the workspace's version, v{VERSION}"
    );
    ensure!(
        Regex::new(r"^((a|b|rc)\d+)?(\.post\d+)?(\.dev\d+)?$")?.is_match(suffix),
        "{suffix:?} is not a version suffix, such as .dev3 or rc1"
    );
    Ok(project.replacen(&line(""), &line(suffix), 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_wheel_and_the_tag_must_have_the_workspace_s_version() {
        let project = fs::read_to_string(root().join("pyproject.toml")).unwrap();
        let error = |project, tag, suffix| versioned(project, tag, suffix).unwrap_err().to_string();
        assert_eq!(versioned(&project, &format!("v{VERSION}"), "").unwrap(), project);
        assert!(versioned(&project, "", "rc1").unwrap().contains(&format!("\"{VERSION}rc1\"")));
        assert!(error(&project, "v0.0.0", "").contains("the tag"));
        assert!(error(&project, "", "\"").contains("not a version suffix"));
        assert!(error("\nversion = \"0.0.0\"\n", "", "").contains("pyproject.toml"));
    }
}
