//! The command lines that are known to leave a package's source as it is.

/// Programs that only look, set permissions, or write native binaries, browsers or Git's hooks.
const HARMLESS: &[&str] = &[
    "arch",
    "chmod",
    "echo",
    "exit",
    "getconf",
    "husky",
    "id",
    "ldd",
    "node-gyp-build",
    "only-allow",
    "playwright",
    "prebuild-install",
    "printf",
    "ps",
    "sw_vers",
    "test",
    "true",
    "uname",
    "where",
    "which",
    "whoami",
    "xattr",
];
/// With one of these, a line does more than start one program.
const SHELL_SYNTAX: &[char] = &['>', ';', '|', '&', '$', '`', '\n'];

pub fn leaves_source_alone(line: &str) -> bool {
    let mut words = line.split_whitespace().skip_while(|word| ["npx", "-y"].contains(word));
    let Some(program) = words.next().filter(|_| !line.contains(SHELL_SYNTAX)) else { return false };
    let asks_version = !program.contains(['/', '.']) && words.eq(["--version"]);
    asks_version || HARMLESS.contains(&program)
}
