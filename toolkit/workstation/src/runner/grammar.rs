//! The flags that each runner takes before its package.

/// A runner's flags.
pub struct Grammar {
    pub ecosystem: &'static str,
    /// A subcommand, which flags may come before.
    pub verbs: &'static [&'static str],
    /// Their value is the package.
    pub naming: &'static [&'static str],
    /// Their value moves the index.
    pub moving: &'static [&'static str],
    pub valued: &'static [&'static str],
    /// A last `*` stands for any ending.
    pub switches: &'static [&'static str],
}

impl Grammar {
    pub fn is_switch(&self, flag: &str) -> bool {
        self.switches.iter().any(|switch| match switch.strip_suffix('*') {
            Some(start) => flag.starts_with(start),
            None => flag == *switch,
        })
    }
}

pub const NPX: Grammar = Grammar {
    ecosystem: "npm",
    verbs: &[],
    naming: &["--package", "-p"],
    moving: &["--registry", "--userconfig"],
    valued: &["--cache", "--prefix", "-w", "--workspace", "--loglevel", "--reporter"],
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
pub const NPM_EXEC: Grammar = Grammar { verbs: &["exec", "x"], naming: &["--package"], ..NPX };
pub const DLX: Grammar = Grammar { verbs: &["dlx"], ..NPX };
pub const BUN_X: Grammar = Grammar { verbs: &["x"], ..NPX };
pub const DENO: Grammar = Grammar {
    ecosystem: "npm",
    verbs: &["run", "x"],
    naming: &[],
    moving: &[],
    valued: &["-c", "--config", "--import-map", "--cert", "-L", "--log-level"],
    switches: &[
        "-A",
        "-E",
        "-I",
        "-N",
        "-R",
        "-S",
        "-W",
        "-q",
        "-r",
        "-y",
        "--allow-*",
        "--deny-*",
        "--no-*",
        "--unstable*",
        "--cached-only",
        "--env-file",
        "--frozen",
        "--lock",
        "--node-modules-dir",
        "--quiet",
        "--reload",
        "--yes",
    ],
};
pub const UVX: Grammar = Grammar {
    ecosystem: "pypi",
    verbs: &[],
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
    verbs: &[],
    naming: &["--spec"],
    moving: &["--index-url", "-i", "--pip-args"],
    valued: &["--python"],
    switches: &["--no-cache", "-q", "--quiet"],
};
pub const DOCKER: Grammar = Grammar {
    ecosystem: "docker",
    verbs: &[],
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
    verbs: &[],
    naming: &[],
    moving: &["--source", "--add-source", "--configfile"],
    valued: &["--framework", "-a", "-v", "--version"],
    switches: &["-y", "--yes", "--prerelease"],
};
pub const JBANG: Grammar = Grammar {
    ecosystem: "maven",
    verbs: &[],
    naming: &[],
    moving: &["--repos"],
    valued: &["--java", "--deps"],
    switches: &["--quiet"],
};
pub const GO: Grammar = Grammar {
    ecosystem: "golang",
    verbs: &[],
    naming: &[],
    moving: &[],
    valued: &["-C", "-tags", "-ldflags", "-mod"],
    switches: &[],
};
pub const MCP_REMOTE: Grammar = Grammar {
    ecosystem: "",
    verbs: &[],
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
