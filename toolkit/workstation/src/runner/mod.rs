//! Reading the package out of a runner's command line. After a flag that is not known, nothing is
//! named: the next word may be that flag's secret value.

mod address;
mod grammar;
mod pin;

use mcp_passport_model::version::satisfies;
use serde::{Deserialize, Serialize};

use crate::redact;
pub(crate) use address::fetches_unpinned_code;
use grammar::{
    BUN_X, DENO, DLX, DNX, DOCKER, GO, Grammar, JBANG, MCP_REMOTE, NPM_EXEC, NPX, PIPX, UVX, WSL,
};
pub(crate) use pin::respelling;

const MOST_WRAPPERS: usize = 4;
/// How Deno names a package of npm.
const DENO_PREFIX: &str = "npm:";
/// Programs that supply variables or tools to the command after their `--`, each with its verb.
const SUPPLIERS: [(&str, &[&str]); 8] = [
    ("op", &["run"]),
    ("doppler", &["run"]),
    ("infisical", &["run"]),
    ("dotenvx", &["run"]),
    ("dotenv", &["-e", "-f", "run", "--"]),
    ("aws-vault", &["exec"]),
    ("mise", &["exec", "x"]),
    ("fnm", &["exec"]),
];
/// Windows and macOS find these in any case.
pub(crate) const RUNNERS: &[&str] = &[
    "npx", "npm", "pnpm", "pnpx", "yarn", "bun", "bunx", "node", "deno", "uv", "uvx", "pipx",
    "python", "docker", "podman", "java", "jbang", "dotnet", "dnx", "go", "pwsh",
];

/// A package as a registry names it. Every field has passed the allow-list.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Package {
    /// The purl type.
    pub ecosystem: String,
    pub name: String,
    /// A version, tag, range or digest, as written.
    pub version: Option<String>,
    /// Whether the version names one release for good.
    pub pinned: bool,
    /// False when it comes from an index of the user's, where the name may mean another package.
    pub public: bool,
}

impl Package {
    /// Whether a runner could choose this release. A tag other than `latest` could mean any, so it
    /// allows none.
    pub fn allows(&self, release: &str) -> bool {
        match self.version.as_deref() {
            None => true,
            Some(exact) if self.pinned && self.ecosystem == "pypi" => {
                satisfies("pypi", release, &format!("=={exact}"))
            }
            Some(wanted) => wanted == release || satisfies(&self.ecosystem, release, wanted),
        }
    }
}

impl std::fmt::Display for Package {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let version =
            self.version.as_ref().map(|version| format!("@{version}")).unwrap_or_default();
        write!(
            f,
            "{}:{}{version}{}",
            self.ecosystem,
            self.name,
            if self.public { "" } else { " (own index)" }
        )
    }
}

#[derive(Clone, Default, PartialEq, Eq)]
pub enum Runs {
    Package(Package),
    /// A bridge to the server at this URL, which is not fit to show.
    Bridge(String),
    #[default]
    Unknown,
}

/// A program's name without its folder and Windows ending.
pub fn base_name(program: &str) -> String {
    let name = program.rsplit(['/', '\\']).next().unwrap_or(program);
    let lower = name.to_lowercase();
    let usual = if RUNNERS.contains(&lower.as_str()) { &lower } else { name };
    [".exe", ".cmd", ".bat"]
        .iter()
        .find_map(|ending| lower.strip_suffix(ending))
        .unwrap_or(usual)
        .to_owned()
}

/// Whether a word is the name or a subcommand of a runner, or of a wrapper around one.
pub(crate) fn is_own_word(word: &str) -> bool {
    const OTHERS: [&str; 9] =
        ["run", "exec", "x", "dlx", "tool", "container", "cmd", "/c", "stdio"];
    RUNNERS.contains(&word) || OTHERS.contains(&word)
}

/// Whether a variable of this name points a runner at another index.
pub(crate) fn names_an_index(variable: &str) -> bool {
    let name = variable.to_lowercase();
    let is_runners = ["npm_config_", "yarn_", "bun_config_", "uv_", "pip_"]
        .iter()
        .any(|prefix| name.starts_with(prefix));
    is_runners
        && ["registry", "userconfig", "index", "find_links", "config_file"]
            .iter()
            .any(|word| name.contains(word))
}

/// `moves_index` says whether the entry's variables point its runner at another index.
pub fn read(command: &str, args: &[String], moves_index: bool) -> Runs {
    let (words, is_moved) = innermost(command, args);
    run(&words, moves_index || is_moved).unwrap_or_default()
}

/// The words inside any wrappers, and whether a variable on the way moves the index.
fn innermost(command: &str, args: &[String]) -> (Vec<String>, bool) {
    let mut moves_index = false;
    let mut words = [&[command.to_owned()], args].concat();
    let is_whole_line = args.is_empty()
        && command.split_once(' ').is_some_and(|(first, _)| !first.contains(['/', '\\']));
    if is_whole_line {
        words = split(command).unwrap_or_default();
    }
    for _ in 0..MOST_WRAPPERS {
        let assignments =
            words.iter().take_while(|word| word.contains('=') && !word.starts_with('-')).count();
        moves_index |= words
            .drain(..assignments)
            .any(|word| word.split('=').next().is_some_and(names_an_index));
        match unwrap(&words) {
            Some(inner) => words = inner,
            None => break,
        }
    }
    (words, moves_index)
}

fn split(line: &str) -> Option<Vec<String>> {
    shell_words::split(line)
        .ok()
        .filter(|_| !line.contains([';', '&', '|', '<', '>', '`', '(', '\n']))
}

/// The command inside a shell or another wrapper. An inner command that cannot be read is empty.
fn unwrap(words: &[String]) -> Option<Vec<String>> {
    let (program, args) = words.split_first()?;
    let inner = match base_name(program).to_lowercase().as_str() {
        "cmd" => match &args[args.iter().position(|word| word.eq_ignore_ascii_case("/c"))? + 1..] {
            [line] => split(&line.replace('\\', "/")),
            words => {
                (!words.iter().any(|word| word.starts_with(['&', '|']))).then(|| words.to_vec())
            }
        },
        "sh" | "bash" | "zsh" => match args {
            [flag, line, ..] | [_, flag, line, ..]
                if flag.starts_with('-') && flag.ends_with('c') =>
            {
                split(line)
            }
            _ => None,
        },
        "wsl" => operand(&WSL, args).map(|found| args[found.position..].to_vec()),
        "exec" | "env" => Some(args.to_vec()),
        name => {
            let (_, verbs) = SUPPLIERS.iter().find(|(supplier, _)| *supplier == name)?;
            let end = args.iter().position(|word| word == "--")?;
            let has_verb = args[..=end].iter().any(|word| verbs.contains(&word.as_str()));
            Some(has_verb.then(|| args[end + 1..].to_vec())?)
        }
    };
    Some(inner.unwrap_or_default())
}

/// A runner's grammar, and the words that it applies to.
fn runner(words: &[String]) -> Option<(&'static Grammar, &[String])> {
    let (program, args) = words.split_first()?;
    let head: Vec<&str> = args.iter().take(2).map(String::as_str).collect();
    let has_verb = |grammar| operand(grammar, args).is_some_and(|found| found.follows_verb);
    let (grammar, skipped) = match (base_name(program).as_str(), &head[..]) {
        ("npx" | "bunx" | "pnpx", _) => (&NPX, 0),
        ("npm", _) if has_verb(&NPM_EXEC) => (&NPM_EXEC, 0),
        ("bun", _) if has_verb(&BUN_X) => (&BUN_X, 0),
        ("pnpm" | "yarn", _) if has_verb(&DLX) => (&DLX, 0),
        ("deno", _) if args[operand(&DENO, args)?.position].starts_with(DENO_PREFIX) => (&DENO, 0),
        ("uvx", _) => (&UVX, 0),
        ("uv", ["tool", "run"]) => (&UVX, 2),
        ("pipx", ["run", ..]) => (&PIPX, 1),
        ("docker" | "podman", ["run", ..]) => (&DOCKER, 1),
        ("docker" | "podman", ["container", "run"]) => (&DOCKER, 2),
        ("dnx", _) => (&DNX, 0),
        ("dotnet", ["dnx", ..]) => (&DNX, 1),
        ("dotnet", ["tool", "exec"]) => (&DNX, 2),
        ("jbang", ["run", ..]) => (&JBANG, 1),
        ("jbang", _) => (&JBANG, 0),
        ("go", ["run", ..]) => (&GO, 1),
        _ => return None,
    };
    Some((grammar, &args[skipped..]))
}

fn run(words: &[String], moves_index: bool) -> Option<Runs> {
    let program = words.first()?;
    if base_name(program) == "mcp-remote" {
        return bridge(&words[1..]);
    }
    let (grammar, args) = runner(words)?;
    let mut found = operand(grammar, args)?;
    let rest = &args[found.position + 1..];
    // These two read their own flags after the operand too.
    let trailing = || {
        rest.iter()
            .take_while(|word| *word != "--")
            .map(|word| word.split('=').next().unwrap_or(word))
    };
    let reads_on = grammar.ecosystem == "nuget" || base_name(program) == "npm";
    if reads_on && trailing().any(|flag| grammar.naming.contains(&flag)) {
        return None;
    }
    found.is_moved |=
        moves_index || reads_on && trailing().any(|flag| grammar.moving.contains(&flag));
    let mut spec = found.spec(args).to_owned();
    spec.extend(version_flag(grammar, args).map(|version| format!("@{version}")));
    let package = package(grammar.ecosystem, &spec, !found.is_moved)?;
    if package.ecosystem == "npm" && package.name == "mcp-remote" {
        return bridge(rest);
    }
    Some(Runs::Package(package))
}

/// .NET's runner also takes the version as a flag.
fn version_flag<'a>(grammar: &Grammar, args: &'a [String]) -> Option<&'a str> {
    let own = args.iter().take_while(|word| *word != "--").flat_map(|word| word.splitn(2, '='));
    own.skip_while(|word| *word != "--version").nth(1).filter(|_| grammar.ecosystem == "nuget")
}

fn bridge(args: &[String]) -> Option<Runs> {
    let url = &args[operand(&MCP_REMOTE, args)?.position];
    url.contains("://").then(|| Runs::Bridge(url.clone()))
}

struct Operand<'a> {
    position: usize,
    named: Option<&'a str>,
    is_moved: bool,
    follows_verb: bool,
}

impl<'a> Operand<'a> {
    /// The package and its version, as they are written.
    fn spec(&self, args: &'a [String]) -> &'a str {
        let spec = self.named.unwrap_or(&args[self.position]);
        spec.strip_prefix(DENO_PREFIX).unwrap_or(spec)
    }
}

fn operand<'a>(grammar: &Grammar, args: &'a [String]) -> Option<Operand<'a>> {
    let mut named = None;
    let mut is_moved = false;
    let mut follows_verb = false;
    let mut words = args.iter().enumerate();
    while let Some((position, word)) = words.next() {
        if !follows_verb && grammar.verbs.contains(&word.as_str()) {
            follows_verb = true;
            continue;
        }
        if !word.starts_with('-') {
            return Some(Operand { position, named, is_moved, follows_verb });
        }
        let (flag, attached) =
            word.split_once('=').map_or((word.as_str(), None), |(flag, value)| (flag, Some(value)));
        if flag == "--" || grammar.is_switch(flag) {
            continue;
        }
        let value = attached.or_else(|| words.next().map(|(_, value)| value.as_str()))?;
        is_moved |= grammar.moving.contains(&flag);
        // With several packages, the command could belong to any of them.
        if grammar.naming.contains(&flag) && named.replace(value).is_some() {
            return None;
        }
        if ![grammar.naming, grammar.moving, grammar.valued]
            .iter()
            .any(|flags| flags.contains(&flag))
        {
            return None;
        }
    }
    None
}

fn package(ecosystem: &str, spec: &str, public: bool) -> Option<Package> {
    let at = |spec: &str| match spec.rfind('@').filter(|&at| at > 0) {
        Some(at) => (spec[..at].to_owned(), Some(spec[at + 1..].to_owned())),
        None => (spec.to_owned(), None),
    };
    let (name, version, pinned) = match ecosystem {
        "npm" => {
            let (name, version) = at(spec);
            let is_archive =
                [".tgz", ".tar", ".tar.gz"].iter().any(|ending| spec.ends_with(ending));
            // `owner/repo` is a GitHub repository.
            if is_archive
                || name.matches('/').count() != usize::from(name.starts_with('@'))
                || name.contains(char::is_uppercase)
            {
                return None;
            }
            let pinned = version.as_deref().is_some_and(is_exact_semver);
            (name, version, pinned)
        }
        "pypi" => {
            let end = spec.find(['[', '@', '=', '<', '>', '~', '!', ' ']).unwrap_or(spec.len());
            if spec.contains(['/', '\\'])
                || [".py", ".whl", ".gz", ".zip"].iter().any(|ending| spec.ends_with(ending))
            {
                return None;
            }
            let constraint = spec[end..].rsplit(']').next()?.trim();
            let exact =
                constraint.strip_prefix("==").or(constraint.strip_prefix('@')).map(str::trim);
            let words: Vec<_> =
                spec[..end].split(['-', '_', '.']).filter(|word| !word.is_empty()).collect();
            if !redact::is_plain_package(&spec[..end]) {
                return None;
            }
            let version =
                Some(exact.unwrap_or(constraint).to_owned()).filter(|version| !version.is_empty());
            (words.join("-").to_lowercase(), version, exact.is_some_and(is_exact))
        }
        "docker" => {
            let (image, digest) = at(spec);
            let tag = image.rfind(':').filter(|&colon| !image[colon..].contains('/'));
            let name = tag
                .map_or(&*image, |colon| &image[..colon])
                .trim_start_matches("docker.io/")
                .to_owned();
            let pinned = digest.is_some();
            (name, digest.or_else(|| tag.map(|colon| image[colon + 1..].to_owned())), pinned)
        }
        "maven" => {
            let [group, artifact, version, ..] = spec.split(':').collect::<Vec<_>>()[..] else {
                return None;
            };
            (
                format!("{group}:{artifact}"),
                Some(version.to_owned()),
                is_exact(version) && !version.contains("SNAPSHOT"),
            )
        }
        _ => {
            let (name, version) = at(spec);
            if ecosystem == "golang" && version.is_none() {
                return None;
            }
            let pinned = version.as_deref().is_some_and(is_exact_semver);
            (name, version, pinned)
        }
    };
    let is_fit = redact::is_plain_package(&name)
        && (matches!(ecosystem, "docker" | "maven") || !name.contains(':'))
        && version.as_deref().is_none_or(redact::is_plain_version);
    is_fit.then(|| Package { ecosystem: ecosystem.to_owned(), name, version, pinned, public })
}

fn is_exact(version: &str) -> bool {
    version.starts_with(|c: char| c.is_ascii_digit())
        && !version.contains(['*', ' ', ',', '|'])
        && !version.contains(".x")
}

/// `1.2` is a range where versions have three parts.
fn is_exact_semver(version: &str) -> bool {
    is_exact(version.trim_start_matches(['v', '='])) && version.matches('.').count() >= 2
}
