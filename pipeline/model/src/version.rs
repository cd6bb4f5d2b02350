//! Each ecosystem's order of versions, and its requirements.

use std::str::FromStr;

/// The version of a source tree or script that states none.
pub const UNVERSIONED: &str = "unversioned";

/// Orders the versions of one package. Those that do not parse come first; equal ones go by
/// spelling.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SortKey(Parsed, String);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Parsed {
    Loose(Vec<Piece>),
    Semver(nodejs_semver::Version),
    Pep440(pep440_rs::Version),
}

/// In Maven's order, which also suits NuGet and tags: `1.0-rc1`, `1.0`, `1.0-sp1`, `1.0.1`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Piece {
    Prerelease(String),
    End,
    Postrelease,
    Number(u64),
}

impl SortKey {
    pub fn is_prerelease(&self) -> bool {
        match &self.0 {
            Parsed::Loose(pieces) => {
                pieces.iter().any(|piece| matches!(piece, Piece::Prerelease(_)))
            }
            Parsed::Semver(version) => version.is_prerelease(),
            Parsed::Pep440(version) => version.any_prerelease(),
        }
    }
}

pub fn sort_key(ecosystem: &str, version: &str) -> SortKey {
    let parsed = match ecosystem.to_ascii_lowercase().as_str() {
        "pypi" => pep440_rs::Version::from_str(version).ok().map(Parsed::Pep440),
        "npm" | "cargo" | "golang" | "go" => {
            nodejs_semver::Version::parse(version).ok().map(Parsed::Semver)
        }
        _ => None,
    };
    SortKey(parsed.unwrap_or_else(|| Parsed::Loose(pieces(version))), version.to_owned())
}

fn pieces(version: &str) -> Vec<Piece> {
    let version =
        version.split('+').next().unwrap_or_default().trim_start_matches('v').to_ascii_lowercase();
    let runs = version.as_bytes().chunk_by(|a, b| {
        (a.is_ascii_digit(), a.is_ascii_alphabetic())
            == (b.is_ascii_digit(), b.is_ascii_alphabetic())
    });
    let mut pieces = Vec::new();
    let mut push = |piece: Piece| {
        while !matches!(piece, Piece::Number(_))
            && pieces.len() > 1
            && pieces.last() == Some(&Piece::Number(0))
        {
            pieces.pop();
        }
        pieces.push(piece);
    };
    for run in runs.filter(|run| run[0].is_ascii_alphanumeric()).map(String::from_utf8_lossy) {
        match &*run {
            "final" | "ga" | "release" => {}
            "sp" | "post" => push(Piece::Postrelease),
            word => push(
                word.parse().map_or_else(|_| Piece::Prerelease(word.to_owned()), Piece::Number),
            ),
        }
    }
    push(Piece::End);
    pieces
}

/// Whether a version meets a requirement as the ecosystem writes it. One that cannot be read is not
/// met.
pub fn satisfies(ecosystem: &str, version: &str, requirement: &str) -> bool {
    let in_range = |range: &str| match (
        nodejs_semver::Range::parse(range),
        nodejs_semver::Version::parse(version),
    ) {
        (Ok(range), Ok(version)) => range.satisfies(&version),
        _ => false,
    };
    match (ecosystem, requirement.trim()) {
        (_, "" | "*" | "latest") => true,
        ("npm", range) => in_range(range),
        ("cargo", clauses) => clauses.split(',').map(str::trim).all(|clause| {
            let is_bare = clause.starts_with(|c: char| c.is_ascii_digit()) && !clause.contains('*');
            in_range(&format!("{}{clause}", if is_bare { "^" } else { "" }))
        }),
        ("pypi", specifiers) => {
            match (
                pep440_rs::VersionSpecifiers::from_str(specifiers),
                pep440_rs::Version::from_str(version),
            ) {
                (Ok(specifiers), Ok(version)) => specifiers.contains(&version),
                _ => false,
            }
        }
        ("nuget", exact) => are_equal(ecosystem, exact, version),
        (_, exact) => exact == version,
    }
}

/// Whether two spellings mean one version, as `1.0`, `1.0.0` and `v1.0.0` do. An image's tags are
/// only names.
pub fn are_equal(ecosystem: &str, one: &str, other: &str) -> bool {
    fn build(version: &str) -> Option<&str> {
        Some(version.split_once('+')?.1)
    }
    let is_numbered = |version: &str| matches!(pieces(version).first(), Some(Piece::Number(_)));
    match (sort_key(ecosystem, one).0, sort_key(ecosystem, other).0) {
        _ if one == other => true,
        _ if ecosystem == "docker" => false,
        (Parsed::Pep440(one), Parsed::Pep440(other)) => one == other,
        _ => is_numbered(one) && pieces(one) == pieces(other) && build(one) == build(other),
    }
}

/// The release of that version: spelt the same, or else the only one that is equal to it.
pub fn position<'a>(
    ecosystem: &str,
    versions: impl Iterator<Item = &'a str> + Clone,
    wanted: &str,
) -> Option<usize> {
    versions.clone().position(|version| version == wanted).or_else(|| {
        let mut equal = versions.enumerate().filter(|(_, it)| are_equal(ecosystem, it, wanted));
        equal.next().filter(|_| equal.next().is_none()).map(|(at, _)| at)
    })
}

/// Whether two versions have the same major and minor numbers.
pub fn is_patch_step(old: &str, new: &str) -> bool {
    let line = |version: &str| -> Option<(u64, u64)> {
        let mut numbers = version.trim_start_matches('v').split(['.', '-', '+']).map(str::parse);
        Some((numbers.next()?.ok()?, numbers.next()?.ok()?))
    };
    old != new && line(old).is_some() && line(old) == line(new)
}
