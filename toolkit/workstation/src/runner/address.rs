//! Code that a runner fetches from a repository or a URL. The address may hold a secret, so only
//! whether it is pinned is told.

use super::{RUNNERS, base_name, innermost, is_exact_semver, operand, runner};

const COMMIT_LENGTH: usize = 40;
const REPOSITORY_SCHEMES: [&str; 9] =
    ["git+", "git:", "git@", "github:", "gitlab:", "bitbucket:", "gist:", "hg+", "svn+"];
/// Their value is installed beside the package.
const ADDING_FLAGS: [&str; 6] = ["--with", "-w", "--from", "--spec", "--package", "-p"];

/// Whether a start may fetch other code than the last one did, from outside a registry's releases.
pub fn fetches_unpinned_code(command: &str, args: &[String]) -> bool {
    let (words, _) = innermost(command, args);
    let Some(program) = words.first().map(|program| base_name(program)) else {
        // A shell's script is not followed, but a repository in it is plain to see.
        let line = [command].into_iter().chain(args.iter().map(String::as_str));
        let words = line.flat_map(|word| word.split([' ', '"', '\'', ';', '\n']));
        return words.filter(|word| !word.starts_with("http")).any(floats);
    };
    let known = runner(&words)
        .and_then(|(grammar, args)| Some((grammar.ecosystem, args, operand(grammar, args)?)));
    match known {
        Some(("docker" | "golang" | "nuget", ..)) => false,
        Some((ecosystem, args, found)) => {
            let spec = found.named.unwrap_or(&args[found.position]);
            let is_shorthand = ecosystem == "npm" && is_github_shorthand(spec) && !is_fixed(spec);
            is_shorthand || floats(spec) || added(&args[..found.position]).any(floats)
        }
        None if RUNNERS.contains(&program.as_str()) || program == "nix" => {
            let fetches = runner(&words).is_some() || ["uv", "deno", "nix"].contains(&&*program);
            let is_script = |word: &str| [".py", ".ts", ".js"].iter().any(|it| word.ends_with(it));
            let is_code = |word: &&String| !word.starts_with("http") || is_script(word);
            let operands = words.iter().filter(is_code).map(String::as_str);
            fetches && program != "docker" && operands.chain(added(&words)).any(floats)
        }
        None => false,
    }
}

fn added(words: &[String]) -> impl Iterator<Item = &str> {
    words.iter().enumerate().filter_map(|(at, word)| {
        let (flag, attached) = word.split_once('=').unzip();
        let value = attached.or(words.get(at + 1).map(String::as_str));
        value.filter(|_| ADDING_FLAGS.contains(&flag.unwrap_or(word)))
    })
}

/// npm takes `owner/repository` from GitHub.
fn is_github_shorthand(spec: &str) -> bool {
    let repository = spec.split('#').next().unwrap_or(spec);
    repository.starts_with(|c: char| c.is_ascii_alphanumeric())
        && repository.matches('/').count() == 1
        && !repository.contains([':', '\\'])
        && ![".tgz", ".tar", ".gz", ".js"].iter().any(|ending| repository.ends_with(ending))
}

fn floats(spec: &str) -> bool {
    // `NAME@ADDRESS` and `NAME @ ADDRESS` give the package a name.
    let named = spec.match_indices('@').map(|(at, _)| spec[at + 1..].trim_start());
    [spec].into_iter().chain(named).any(|address| {
        let is_remote = REPOSITORY_SCHEMES.iter().chain(&["https://", "http://"]);
        match address.strip_prefix("npm:").or(address.strip_prefix("jsr:")) {
            Some(release) => !release.rsplit_once('@').is_some_and(|(_, it)| is_exact_semver(it)),
            None => is_remote.into_iter().any(|it| address.starts_with(it)) && !is_fixed(address),
        }
    })
}

/// A branch or a tag can be moved, and a file replaced. A commit or a digest cannot.
fn is_fixed(address: &str) -> bool {
    let is_digest = |part: &str| {
        part.len() >= COMMIT_LENGTH && part.bytes().all(|byte| byte.is_ascii_hexdigit())
    };
    let after_login = address
        .split_once("://")
        .map_or(address, |(_, rest)| rest.split_once('/').map_or("", |(_, path)| path));
    let (path, fragment) = after_login.split_once('#').unwrap_or((after_login, ""));
    let (path, query) = path.split_once('?').unwrap_or((path, ""));
    let revision = query.split('&').find_map(|pair| pair.strip_prefix("rev="));
    path.split(['/', '@', '.']).chain(fragment.split(['=', '&'])).chain(revision).any(is_digest)
}
