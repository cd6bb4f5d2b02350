//! Which files a plain `go build` for linux/amd64 takes.

const SYSTEMS: &[&str] = &[
    "aix",
    "android",
    "darwin",
    "dragonfly",
    "freebsd",
    "hurd",
    "illumos",
    "ios",
    "js",
    "netbsd",
    "openbsd",
    "plan9",
    "solaris",
    "wasip1",
    "windows",
    "zos",
];
const PROCESSORS: &[&str] = &[
    "386", "arm", "arm64", "loong64", "mips", "mips64", "mips64le", "mipsle", "ppc64", "ppc64le",
    "riscv64", "s390x", "wasm",
];
const MOST_NESTING: u32 = 100;

pub fn is_built(path: &str, text: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    let Some(stem) = name.strip_suffix(".go").filter(|_| !name.starts_with(['_', '.'])) else {
        return false;
    };
    let is_for_other_target = match stem.split('_').skip(1).collect::<Vec<_>>()[..] {
        [.., "test"] => true,
        [.., system, "amd64"] => SYSTEMS.contains(&system),
        [.., last] => SYSTEMS.contains(&last) || PROCESSORS.contains(&last),
        [] => false,
    };
    let mut header = text.lines().take_while(|line| !line.starts_with("package "));
    let constraint = header.find_map(|line| line.strip_prefix("//go:build "));
    !is_for_other_target && constraint.is_none_or(|constraint| any_of(&mut &*constraint, 0))
}

fn take(rest: &mut &str, token: &str) -> bool {
    rest.trim_start().strip_prefix(token).map(|after| *rest = after).is_some()
}

fn any_of(rest: &mut &str, depth: u32) -> bool {
    let mut any = false;
    let mut all = term(rest, depth);
    loop {
        if take(rest, "&&") {
            all &= term(rest, depth);
        } else if take(rest, "||") {
            any = any || all;
            all = term(rest, depth);
        } else {
            return any || all;
        }
    }
}

fn term(rest: &mut &str, depth: u32) -> bool {
    if depth > MOST_NESTING {
        return false;
    }
    if take(rest, "!") {
        return !term(rest, depth + 1);
    }
    if take(rest, "(") {
        return any_of(rest, depth + 1) & take(rest, ")");
    }
    let text = rest.trim_start();
    let tag;
    (tag, *rest) = text.split_at(text.find([' ', ')', '&', '|']).unwrap_or(text.len()));
    matches!(tag, "linux" | "unix" | "amd64" | "gc" | "cgo") || tag.starts_with("go1.")
}
