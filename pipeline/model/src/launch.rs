//! How a client starts, or connects to, one exact release.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::precedence::{Authority, Standing};
use crate::version::UNVERSIONED;
use crate::{Release, Status};

/// An entry of a release's `connections`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(untagged)]
pub enum Connection {
    Command {
        #[serde(rename = "type")]
        transport: String,
        command: String,
        args: Vec<String>,
        /// A variable that the user must supply holds its own name in angle brackets.
        env: BTreeMap<String, String>,
    },
    Remote {
        #[serde(rename = "type")]
        transport: String,
        url: String,
    },
}

/// The ways to reach a release, the local one first.
pub fn connections(ecosystem: &str, name: &str, release: &Release) -> Vec<Connection> {
    let transport =
        if release.transport == "stdio" { "streamable-http" } else { &release.transport };
    let listed = release.info.remotes.iter().map(|remote| (&*remote.transport, &remote.url));
    let single = release.info.remote_endpoint.iter().filter(|_| release.info.remotes.is_empty());
    let remotes = listed.chain(single.map(|url| (transport, url)));
    let remotes = remotes.map(|(transport, url)| Connection::Remote {
        transport: transport.into(),
        url: url.clone(),
    });
    command(ecosystem, name, release).into_iter().chain(remotes).collect()
}

/// Fills in a release's `connections`.
pub fn set_connections(ecosystem: &str, name: &str, release: &mut Release) {
    if let (Status::RemoteOnly, Some(remote)) = (release.status, release.info.remotes.first()) {
        release.transport.clone_from(&remote.transport);
    }
    release.connections =
        connections(ecosystem, name, release).iter().map(|way| serde_json::json!(way)).collect();
}

/// Whether a runner that fetches the name may get this release, and not a stranger's package.
pub fn may_be_published(release: &Release) -> bool {
    let info = &release.info;
    let Standing { was_read, authority, .. } = Standing::of(release);
    // An archive that could not be read is named after its file.
    let is_a_claim = info.private || !was_read || release.version == UNVERSIONED;
    !info.is_source_tree() && (authority == Authority::Registry || !is_a_claim)
}

fn command(ecosystem: &str, name: &str, release: &Release) -> Option<Connection> {
    let launch = release.server.launch.clone().unwrap_or_default();
    let version = &release.version;
    let words = [name, version].into_iter().chain(launch.command.as_deref());
    if !may_be_published(release)
        || release.status == Status::NotAServer
        || !words.into_iter().all(is_plain_word)
    {
        return None;
    }
    let env = environment(release);
    let pinned = format!("{name}@{version}");
    let own_command =
        launch.command.as_deref().filter(|command| Some(*command) != name.rsplit('/').next());
    let owned = |words: &[&str]| Vec::from_iter(words.iter().map(|word| word.to_string()));
    let (command, mut args) = match (&*ecosystem.to_ascii_lowercase(), own_command) {
        ("npm", Some(command)) if release.info.commands.len() != 1 => {
            ("npx", owned(&["-y", "--package", &pinned, command]))
        }
        ("npm", _) => ("npx", owned(&["-y", &pinned])),
        ("pypi", Some(command)) => {
            ("uvx", owned(&["--from", &format!("{name}=={version}"), command]))
        }
        ("pypi", None) => ("uvx", vec![pinned]),
        ("golang" | "go", None) if !launch.file.contains('/') => ("go", owned(&["run", &pinned])),
        ("nuget", _) => ("dnx", owned(&[&pinned, "--yes"])),
        ("docker", _) => {
            let mut args = owned(&["run", "-i", "--rm"]);
            for key in env.keys().filter(|key| is_plain_word(key)) {
                args.extend(owned(&["-e", key]));
            }
            args.push(if version.contains(':') { pinned } else { format!("{name}:{version}") });
            ("docker", args)
        }
        _ => return None,
    };
    args.extend(launch.args);
    Some(Connection::Command {
        transport: release.transport.clone(),
        command: command.into(),
        args,
        env,
    })
}

/// How to start a release that no runner fetches by name, from a copy whose path the user fills in.
pub fn from_a_copy(ecosystem: &str, name: &str, release: &Release) -> Connection {
    let launch = release.server.launch.clone().unwrap_or_default();
    let place = format!("<path to {name}@{}>", release.version);
    let (command, args) = match (ecosystem, release.server.language.as_deref(), launch.command) {
        ("npm", ..) => ("npx".into(), vec!["-y".into(), place]),
        ("pypi", _, Some(script)) if is_plain_word(&script) => {
            ("uvx".into(), vec!["--from".into(), place, script])
        }
        (_, Some("python"), _) => ("uv".into(), vec!["run".into(), place]),
        (_, Some("javascript" | "typescript"), _) => ("node".into(), vec![place]),
        _ => (place, Vec::new()),
    };
    let args = args.into_iter().chain(launch.args).collect();
    Connection::Command {
        transport: release.transport.clone(),
        command,
        args,
        env: environment(release),
    }
}

fn environment(release: &Release) -> BTreeMap<String, String> {
    let placeholders = release
        .required_env_vars
        .iter()
        .map(|variable| (variable.clone(), format!("<{variable}>")));
    placeholders.chain(release.server.launch.iter().flat_map(|launch| launch.env.clone())).collect()
}

/// Whether a runner can take the text only as a name or a version: never as an option, a path or a
/// URL.
fn is_plain_word(text: &str) -> bool {
    let text = text.strip_prefix("sha256:").unwrap_or(text);
    text.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '@')
        && text.chars().skip(1).all(|c| c.is_ascii_alphanumeric() || "._-/+!".contains(c))
        && !text.contains("..")
}
