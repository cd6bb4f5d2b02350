//! The `analyzer_version` of a result: nine digits, made when the program is built.
//!
//! The first names the front end. The rest come from a digest of the engine, that front end and its
//! models, so an edit redoes the stored results that it could change, and no others.

const SPAN: u32 = 100_000_000;

const fn version(first_digit: u32, digest: &str) -> u32 {
    match u32::from_str_radix(digest, 10) {
        Ok(digest) => first_digit * SPAN + digest % SPAN,
        Err(_) => panic!("the build script gives a number"),
    }
}

/// By the ecosystem that each front end reads.
const VERSIONS: [(&str, u32); 6] = [
    ("npm", version(1, env!("DIGEST_JAVASCRIPT"))),
    ("pypi", version(2, env!("DIGEST_PYTHON"))),
    ("golang", version(3, env!("DIGEST_GO"))),
    ("cargo", version(4, env!("DIGEST_RUST"))),
    ("maven", version(5, env!("DIGEST_JVM"))),
    ("nuget", version(6, env!("DIGEST_DOTNET"))),
];

/// Of a result that several front ends gave together, or none. Any edit changes it.
pub const OF_ALL: u32 = version(9, env!("DIGEST_ALL"));

/// Of the front end that reads an ecosystem's packages.
pub fn of_ecosystem(ecosystem: &str) -> u32 {
    let found = VERSIONS.iter().find(|(name, _)| *name == ecosystem);
    found.map_or(OF_ALL, |(_, version)| *version)
}

/// Whether this build would give a stored result again.
pub fn is_current(stored: i64) -> bool {
    let mut current = VERSIONS.iter().map(|(_, version)| *version).chain([OF_ALL]);
    current.any(|version| i64::from(version) == stored)
}
