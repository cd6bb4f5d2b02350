//! Spelling another version into a runner's command line.

use super::{base_name, innermost, operand, runner, version_flag};

/// The text in a command line that names the release, and the text that names `version` in its
/// place, with the name, extras and notation that the line has.
pub fn respelling(command: &str, args: &[String], version: &str) -> Option<(String, String)> {
    let (words, _) = innermost(command, args);
    let (grammar, args) = runner(&words)?;
    if let Some(old) = version_flag(grammar, args) {
        return Some((old.to_owned(), version.to_owned()));
    }
    let found = operand(grammar, args)?;
    let spec = found.spec(args);
    let before_version = spec.rfind('@').filter(|&at| at > 0).map_or(spec, |at| &spec[..at]);
    let pinned = match grammar.ecosystem {
        "pypi" => {
            let name = spec.split(['@', '=', '<', '>', '~', '!']).next()?.trim_end();
            // Only uv's operand takes `NAME@VERSION`; everywhere else stands a requirement.
            let takes_at = found.named.is_none() && base_name(&words[0]) != "pipx";
            let uses_at = spec.contains('@') || takes_at && name == spec;
            format!("{name}{}{version}", if uses_at { "@" } else { "==" })
        }
        "docker" if version.contains(':') => {
            format!("{}@{version}", without_tag(before_version))
        }
        "docker" => format!("{}:{version}", without_tag(before_version)),
        _ => format!("{before_version}@{version}"),
    };
    Some((spec.to_owned(), pinned))
}

/// A colon before the last slash is a registry's port.
fn without_tag(image: &str) -> &str {
    image.rsplit_once(':').filter(|(_, tag)| !tag.contains('/')).map_or(image, |(name, _)| name)
}
