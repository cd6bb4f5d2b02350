//! The flags that each runner takes before its package.

/// A runner's flags.
pub struct Grammar {
    pub ecosystem: &'static str,
    /// Their value is the package.
    pub naming: &'static [&'static str],
    /// Their value moves the index.
    pub moving: &'static [&'static str],
    pub valued: &'static [&'static str],
    pub switches: &'static [&'static str],
}

pub const NPX: Grammar = Grammar {
    ecosystem: "npm",
    naming: &["--package", "-p"],
    moving: &["--registry", "--userconfig"],
    valued: &["--cache", "--prefix", "-w", "--workspace", "--loglevel"],
    switches: &[
        "-y",
        "--yes",
        "--no",
        "--no-install",
        "-q",
        "--quiet",
        "-s",
        "--silent",
        "--bun",
        "--prefer-offline",
        "--prefer-online",
        "--offline",
        "--ignore-scripts",
    ],
};
pub const NPM_EXEC: Grammar = Grammar { naming: &["--package"], ..NPX };
pub const UVX: Grammar = Grammar {
    ecosystem: "pypi",
    naming: &["--from"],
    moving: &[
        "--index",
        "--index-url",
        "-i",
        "--default-index",
        "--extra-index-url",
        "--find-links",
        "-f",
    ],
    valued: &[
        "--with",
        "-w",
        "--python",
        "-p",
        "--env-file",
        "--directory",
        "--prerelease",
        "--refresh-package",
        "--cache-dir",
    ],
    switches: &[
        "-q",
        "--quiet",
        "--refresh",
        "--isolated",
        "--no-cache",
        "-n",
        "--native-tls",
        "--no-progress",
        "--offline",
    ],
};
pub const PIPX: Grammar = Grammar {
    ecosystem: "pypi",
    naming: &["--spec"],
    moving: &["--index-url", "-i", "--pip-args"],
    valued: &["--python"],
    switches: &["--no-cache", "-q", "--quiet"],
};
pub const DOCKER: Grammar = Grammar {
    ecosystem: "docker",
    naming: &[],
    moving: &[],
    valued: &[
        "-e",
        "--env",
        "--env-file",
        "-v",
        "--volume",
        "--mount",
        "-p",
        "--publish",
        "--name",
        "--network",
        "--net",
        "-u",
        "--user",
        "-w",
        "--workdir",
        "--entrypoint",
        "-l",
        "--label",
        "--add-host",
        "--platform",
        "--pull",
        "-m",
        "--memory",
        "--cpus",
        "--cap-add",
        "--cap-drop",
        "--security-opt",
        "--tmpfs",
    ],
    switches: &[
        "-i",
        "-t",
        "-it",
        "-ti",
        "-d",
        "--detach",
        "--interactive",
        "--tty",
        "--rm",
        "--init",
        "--read-only",
        "--privileged",
        "-q",
        "--quiet",
    ],
};
pub const DNX: Grammar = Grammar {
    ecosystem: "nuget",
    naming: &[],
    moving: &["--source", "--add-source", "--configfile"],
    valued: &["--framework", "-a", "-v", "--version"],
    switches: &["-y", "--yes", "--prerelease"],
};
pub const JBANG: Grammar = Grammar {
    ecosystem: "maven",
    naming: &[],
    moving: &["--repos"],
    valued: &["--java", "--deps"],
    switches: &["--quiet"],
};
pub const GO: Grammar = Grammar {
    ecosystem: "golang",
    naming: &[],
    moving: &[],
    valued: &["-C", "-tags", "-ldflags", "-mod"],
    switches: &[],
};
pub const MCP_REMOTE: Grammar = Grammar {
    ecosystem: "",
    naming: &[],
    moving: &[],
    valued: &["--header", "--transport", "--host", "--resource", "--static-oauth-client-info"],
    switches: &["--allow-http", "--debug"],
};
pub const WSL: Grammar = Grammar {
    valued: &["-d", "--distribution", "-u", "--user", "--cd"],
    switches: &["-e", "--exec"],
    ..MCP_REMOTE
};
