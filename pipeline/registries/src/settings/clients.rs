//! Asks each ecosystem's own client which registry it uses. None of these commands touches the
//! network.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use serde_json::Value as Json;

use crate::text::{child_text, children};

pub(crate) type Environment = BTreeMap<String, String>;
/// An endpoint's name, its address, and where that was found.
pub(crate) type Found = (String, String, String);

const PATIENCE: Duration = Duration::from_secs(20);

fn found(name: &str, url: Option<String>, found_in: &str) -> Vec<Found> {
    url.map(|url| (name.to_owned(), url, found_in.to_owned())).into_iter().collect()
}

fn output(program: &str, arguments: &[&str], environment: &Environment) -> Option<String> {
    let spawn = |program: &str| {
        let mut command = Command::new(program);
        command.args(arguments).env_clear().envs(environment);
        // Wide help text keeps a URL on one line; a fixed toolchain keeps Go from downloading
        // another.
        command
            .env("COLUMNS", "1000")
            .env("GOTOOLCHAIN", "local")
            .env("npm_config_update_notifier", "false");
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()
    };
    let mut child = spawn(program).or_else(|_| spawn(&format!("{program}.cmd"))).ok()?;
    let mut stdout = child.stdout.take()?;
    let (sender, receiver) = std::sync::mpsc::channel();
    std::thread::spawn(move || {
        let mut text = String::new();
        sender.send(stdout.read_to_string(&mut text).map(|_| text))
    });
    let text = receiver.recv_timeout(PATIENCE).ok().and_then(Result::ok);
    if text.is_none() {
        child.kill().ok();
    }
    child.wait().ok().filter(|status| status.success()).and(text)
}

fn home(environment: &Environment) -> Option<PathBuf> {
    environment.get("HOME").or_else(|| environment.get("USERPROFILE")).map(PathBuf::from)
}

pub(crate) fn npm(environment: &Environment) -> Vec<Found> {
    let config = output("npm", &["config", "list", "--json"], environment);
    let config: BTreeMap<String, Json> =
        config.and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default();
    let registry = |(key, url): (&String, &Json)| {
        let name = if key == "registry" {
            "npm".to_owned()
        } else {
            format!("npm:{}", key.strip_suffix(":registry")?)
        };
        Some((name, url.as_str()?.to_owned(), "npm config".to_owned()))
    };
    config.iter().filter_map(registry).collect()
}

pub(crate) fn pip(environment: &Environment) -> Vec<Found> {
    if let Some(url) = environment.get("PIP_INDEX_URL") {
        return found("pypi", Some(url.clone()), "PIP_INDEX_URL");
    }
    let ask = |program| {
        let configured = pip_configured_index(&output(program, &["config", "list"], environment)?);
        // Only its help text shows pip's default.
        configured
            .or_else(|| pip_default_index(&output(program, &["download", "--help"], environment)?))
    };
    found("pypi", ["pip", "pip3"].into_iter().find_map(ask), "pip")
}

fn pip_configured_index(list: &str) -> Option<String> {
    ["install.index-url=", "global.index-url="].iter().find_map(|key| {
        list.lines()
            .find_map(|line| line.strip_prefix(key))
            .map(|url| url.trim().trim_matches('\'').to_owned())
    })
}

fn pip_default_index(help: &str) -> Option<String> {
    let (_, option) = help.split_once("--index-url <url>")?;
    let (_, default) = option.split_once("(default")?;
    Some(
        default
            .split_once(')')?
            .0
            .split_whitespace()
            .collect::<String>()
            .trim_start_matches(':')
            .to_owned(),
    )
}

pub(crate) fn cargo(environment: &Environment) -> Vec<Found> {
    let here = std::env::current_dir().unwrap_or_default();
    let cargo_home = environment
        .get("CARGO_HOME")
        .map(PathBuf::from)
        .or_else(|| Some(home(environment)?.join(".cargo")));
    let configs: Vec<toml::Table> =
        (here.ancestors().map(|folder| folder.join(".cargo")).chain(cargo_home.clone()))
            .flat_map(|folder| [folder.join("config"), folder.join("config.toml")])
            .filter_map(|path| super::read_toml(&path).ok())
            .collect();
    found("cargo", cargo_index(&configs, || cargo_default_index(&cargo_home?)), "cargo")
}

/// Cargo has no command that prints its default registry. Its cache has a folder for it, named by
/// its host and by an id that changed once, in Cargo 1.85.
fn cargo_default_index(cargo_home: &Path) -> Option<String> {
    std::fs::read_dir(cargo_home.join("registry/index")).ok()?.flatten().find_map(|folder| {
        let name = folder.file_name().into_string().ok()?;
        let host = ["-1949cf8c6b5b557f", "-6f17d22bba15001f"]
            .iter()
            .find_map(|id| name.strip_suffix(id))?;
        Some(format!("https://{host}"))
    })
}

/// Follows source replacement through the config files, nearest first. Only a sparse index can be
/// read.
fn cargo_index(
    configs: &[toml::Table],
    default: impl FnOnce() -> Option<String>,
) -> Option<String> {
    let setting = |table: &str, name: &str, key: &str| {
        configs.iter().find_map(|config| config.get(table)?.get(name)?.get(key)?.as_str())
    };
    let first = setting("source", "crates-io", "replace-with");
    let Some(name) = std::iter::successors(first, |name| setting("source", name, "replace-with"))
        .take(16)
        .last()
    else {
        return default();
    };
    let index =
        setting("source", name, "registry").or_else(|| setting("registries", name, "index"))?;
    index.strip_prefix("sparse+").map(str::to_owned)
}

pub(crate) fn go(environment: &Environment) -> Vec<Found> {
    let Some(text) = output("go", &["env", "GOPROXY", "GOSUMDB", "GONOSUMDB"], environment) else {
        return Vec::new();
    };
    let mut lines = text.lines();
    let proxy = lines
        .next()
        .and_then(|list| list.split([',', '|']).find(|entry| entry.starts_with("http")));
    let database = lines.next().filter(|database| !matches!(*database, "" | "off"));
    // With private modules on the machine, their names must not reach a public database.
    let has_private_modules = lines.next().is_some_and(|patterns| !patterns.is_empty());
    let database =
        database.filter(|_| !has_private_modules).map(|database| match database.split_once(' ') {
            Some((_, url)) => url.to_owned(),
            None => format!("https://{}", database.split('+').next().unwrap_or(database)),
        });
    [found("go", proxy.map(str::to_owned), "go env"), found("go-sumdb", database, "go env")]
        .concat()
}

pub(crate) fn maven(environment: &Environment) -> Vec<Found> {
    let mirror_in = |path: PathBuf| maven_mirror(&std::fs::read_to_string(path).ok()?);
    if let Some(url) = home(environment).and_then(|home| mirror_in(home.join(".m2/settings.xml"))) {
        return found("maven", Some(url), "Maven's settings.xml");
    }
    let version = output("mvn", &["--batch-mode", "--version"], environment).unwrap_or_default();
    let installation =
        version.lines().find_map(|line| line.strip_prefix("Maven home: ")).map(Path::new);
    let url = installation
        .and_then(|home| mirror_in(home.join("conf/settings.xml")).or_else(|| maven_central(home)));
    found("maven", url, "mvn")
}

/// The mirror that Maven would use for Central: an exact match, else the first pattern that covers
/// it.
fn maven_mirror(settings: &str) -> Option<String> {
    let document = roxmltree::Document::parse(settings).ok()?;
    let mirrors: Vec<(&str, &str)> = children(document.root_element(), "mirrors")
        .flat_map(|mirrors| children(mirrors, "mirror"))
        .filter_map(|mirror| Some((child_text(mirror, "mirrorOf")?, child_text(mirror, "url")?)))
        .collect();
    let covers = |patterns: &str| {
        let has = |wanted: &str| patterns.split(',').any(|pattern| pattern.trim() == wanted);
        !has("!central") && ["central", "*", "external:*"].into_iter().any(has)
    };
    let exact = mirrors.iter().find(|(of, _)| *of == "central");
    exact.or_else(|| mirrors.iter().find(|(of, _)| covers(of))).map(|(_, url)| (*url).to_owned())
}

/// Central's address, from the POM that every project inherits.
fn maven_central(installation: &Path) -> Option<String> {
    let is_builder = |path: &PathBuf| {
        path.file_name().is_some_and(|name| name.to_string_lossy().contains("model-builder"))
    };
    let jar = std::fs::read_dir(installation.join("lib"))
        .ok()?
        .flatten()
        .map(|entry| entry.path())
        .find(is_builder)?;
    let mut jar = zip::ZipArchive::new(std::fs::File::open(jar).ok()?).ok()?;
    let pom =
        std::io::read_to_string(jar.by_name("org/apache/maven/model/pom-4.0.0.xml").ok()?).ok()?;
    let document = roxmltree::Document::parse(&pom).ok()?;
    let central = document.descendants().find(|node| child_text(*node, "id") == Some("central"))?;
    child_text(central, "url").map(str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pip_prefers_the_install_section_and_falls_back_to_its_help() {
        let list =
            "global.index-url='http://a.test/simple'\ninstall.index-url='http://b.test/simple'\n";
        assert_eq!(pip_configured_index(list).as_deref(), Some("http://b.test/simple"));
        let help = "  -i, --index-url <url>  Base URL of the index (default\n      \
            https://c.test/simple). More";
        assert_eq!(pip_default_index(help).as_deref(), Some("https://c.test/simple"));
    }

    #[test]
    fn cargo_follows_replacements_across_files() {
        let configs = |texts: &[&str]| {
            texts.iter().map(|text| text.parse().unwrap()).collect::<Vec<toml::Table>>()
        };
        let replace = "[source.crates-io]\nreplace-with = 'mine'";
        let sparse = configs(&[replace, "[registries.mine]\nindex = 'sparse+http://a.test/'"]);
        assert_eq!(cargo_index(&sparse, || None).as_deref(), Some("http://a.test/"));
        assert_eq!(
            cargo_index(&configs(&[replace, "[source.mine]\ndirectory = 'vendor'"]), || Some(
                String::new()
            )),
            None
        );
    }

    #[test]
    fn maven_takes_an_exact_mirror_before_a_pattern() {
        let settings = |mirrors: &[(&str, &str)]| {
            let mirror = |(of, url): &(&str, &str)| {
                format!("<mirror><mirrorOf>{of}</mirrorOf><url>{url}</url></mirror>")
            };
            format!(
                "<settings><mirrors>{}</mirrors></settings>",
                mirrors.iter().map(mirror).collect::<String>()
            )
        };
        assert_eq!(maven_mirror(&settings(&[("*", "a"), ("central", "b")])).as_deref(), Some("b"));
        assert_eq!(maven_mirror(&settings(&[("*,!central", "a"), ("external:http:*", "b")])), None);
    }
}
