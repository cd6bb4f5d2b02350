//! How a client starts, or connects to, one exact release.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::precedence::{Authority, Standing};
use crate::version::UNVERSIONED;
use crate::{Launch, Purl, Release, Status};

/// What stands in a launch for an argument that the user chooses.
const VALUE: &str = "<value>";
/// The libraries that a constraint may name. A passport from elsewhere must not get another
/// package installed.
const CONSTRAINED: [&str; 3] = ["fastmcp", "mcp", "pydantic"];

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
    let local = starts(release).filter_map(|start| command(ecosystem, name, release, start));
    local.chain(remotes).collect()
}

/// A way to start a release.
struct Start {
    transport: String,
    /// With each placeholder under its name.
    launch: Launch,
}

/// The default way and, if that does not speak stdio, the one that does.
fn starts(release: &Release) -> impl Iterator<Item = Start> {
    let default = release.server.launch.clone().unwrap_or_default();
    let switch = release.server.transport_switches.iter().find(|it| it.transport == "stdio");
    let switched = switch.cloned().map(|switch| {
        let command = switch.command.or(default.command.clone());
        let launch = Launch { command, args: switch.args, env: switch.env, ..default.clone() };
        Start { transport: switch.transport, launch }
    });
    let default = Start { transport: release.transport.clone(), launch: default };
    std::iter::once(default).chain(switched).map(|mut start| {
        let Launch { args, placeholders, .. } = &mut start.launch;
        for (word, name) in args.iter_mut().filter(|word| *word == VALUE).zip(placeholders) {
            *word = format!("<{name}>");
        }
        start
    })
}

/// The options that make uv install what the release needs beyond its own requirements.
fn constraints(name: &str, release: &Release) -> Vec<String> {
    let is_plain = |constraint: &&String| {
        let at = constraint.find(['<', '>', '=', '!', '[']).unwrap_or(constraint.len());
        let (package, rest) = constraint.split_at(at);
        (CONSTRAINED.contains(&package) || package == Purl::new("pypi", name).name)
            && rest.chars().all(|c| c.is_ascii_alphanumeric() || "<>=!,.*[]_-".contains(c))
    };
    let stated = release.server.fresh_install.iter().flat_map(|install| &install.constraints);
    stated.filter(is_plain).flat_map(|it| ["--with".to_owned(), it.clone()]).collect()
}

/// The module that `python -m` runs for a file of a wheel or an sdist.
fn module(file: &str) -> Option<String> {
    let path = file.strip_suffix(".py")?.trim_start_matches("src/").trim_end_matches("/__main__");
    is_plain_word(path).then(|| path.replace('/', "."))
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

fn command(ecosystem: &str, name: &str, release: &Release, start: Start) -> Option<Connection> {
    let Start { transport, launch } = start;
    let version = &release.version;
    let words = [name, version].into_iter().chain(launch.command.as_deref());
    if !may_be_published(release)
        || release.status == Status::NotAServer
        || !words.into_iter().all(is_plain_word)
    {
        return None;
    }
    let env = environment(release, &launch);
    let pinned = format!("{name}@{version}");
    let own_command =
        launch.command.as_deref().filter(|command| Some(*command) != name.rsplit('/').next());
    let owned = |words: &[&str]| Vec::from_iter(words.iter().map(|word| word.to_string()));
    let (command, mut args) = match (&*ecosystem.to_ascii_lowercase(), own_command) {
        ("npm", Some(command)) if release.info.commands.len() != 1 => {
            ("npx", owned(&["-y", "--package", &pinned, command]))
        }
        ("npm", _) => ("npx", owned(&["-y", &pinned])),
        ("pypi", own_command) => {
            let from = format!("{name}=={version}");
            let program = match (own_command, module(&launch.file)) {
                (Some(command), _) => owned(&["--from", &from, command]),
                (_, Some(module)) if launch.command.is_none() => {
                    owned(&["--from", &from, "python", "-m", &module])
                }
                _ => vec![pinned],
            };
            ("uvx", [constraints(name, release), program].concat())
        }
        ("golang" | "go", None) if !launch.file.contains('/') => ("go", owned(&["run", &pinned])),
        ("nuget", _) if launch.args.is_empty() => ("dnx", owned(&[&pinned, "--yes"])),
        ("nuget", _) => ("dnx", owned(&[&pinned, "--yes", "--"])),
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
    Some(Connection::Command { transport, command: command.into(), args, env })
}

/// How to start a release that no runner fetches by name, from a copy whose path the user fills in.
pub fn from_a_copy(ecosystem: &str, name: &str, release: &Release) -> Connection {
    let start = starts(release).last();
    let Start { transport, launch } = start.expect("there is always the default way");
    let place = format!("<path to {name}@{}>", release.version);
    let is_script = release.info.artifact_kind.as_deref() == Some("script");
    let file = Some(&launch.file).filter(|file| !is_script && is_plain_word(file));
    let with = constraints(name, release);
    // Without `--from`, uv would look for a package of this name in the index.
    let extra_of = |it: &str| Some(it.split_once('[')?.1.trim_end_matches(']').to_owned());
    let in_project = with.chunks(2).flat_map(|option| match extra_of(&option[1]) {
        Some(extra) => vec!["--extra".to_owned(), extra],
        None => option.to_vec(),
    });
    let in_project: Vec<String> = in_project.collect();
    let language = release.server.language.as_deref();
    let (command, args) = match (ecosystem, language, &launch.command, file) {
        ("npm", _, None, Some(file)) if file.ends_with("js") => {
            ("node".into(), vec![format!("{place}/{file}")])
        }
        ("npm", ..) => ("npx".into(), vec!["-y".into(), place]),
        ("pypi", _, Some(script), _) if is_plain_word(script) => {
            ("uvx".into(), [with, vec!["--from".into(), place, script.clone()]].concat())
        }
        (_, Some("python"), _, Some(file)) => {
            let mut args = vec!["run".into(), "--directory".into(), place];
            let has_requirements = ecosystem == "generic" && !release.info.dependencies.is_empty();
            args.extend(requirements(release).filter(|_| has_requirements));
            ("uv".into(), [args, in_project, vec![file.clone()]].concat())
        }
        (_, Some("python"), ..) => {
            ("uv".into(), [vec!["run".into()], in_project, vec![place]].concat())
        }
        (_, Some("javascript" | "typescript"), _, file) => {
            ("node".into(), vec![file.iter().fold(place, |place, file| format!("{place}/{file}"))])
        }
        _ => (place, Vec::new()),
    };
    let env = environment(release, &launch);
    Connection::Command { transport, command, args: [args, launch.args].concat(), env }
}

/// The options that make uv install a folder's requirements from the index.
fn requirements(release: &Release) -> impl Iterator<Item = String> {
    let is_range = |range: &str| range.is_empty() || range.starts_with(['<', '>', '=', '!', '~']);
    let listed = release.info.dependencies.iter();
    let listed = listed.map(|(name, range)| (name, range.trim_start_matches('*')));
    let listed = listed.filter(move |(name, range)| is_plain_word(name) && is_range(range));
    listed.flat_map(|(name, range)| ["--with".to_owned(), format!("{name}{range}")])
}

fn environment(release: &Release, launch: &Launch) -> BTreeMap<String, String> {
    let placeholders = release
        .required_env_vars
        .iter()
        .map(|variable| (variable.clone(), format!("<{variable}>")));
    placeholders.chain(launch.env.clone()).collect()
}

/// Whether a runner can take the text only as a name or a version: never as an option, a path or a
/// URL.
fn is_plain_word(text: &str) -> bool {
    let text = text.strip_prefix("sha256:").unwrap_or(text);
    text.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '@')
        && text.chars().skip(1).all(|c| c.is_ascii_alphanumeric() || "._-/+!".contains(c))
        && !text.contains("..")
}
