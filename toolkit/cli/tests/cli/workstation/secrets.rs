use std::fs;
use std::net::TcpListener;
use std::path::Path;

use serde_json::json;

use super::{configure, program};
use crate::live::{MOCK, Ran};
use crate::support::Scratch;
use crate::team::git;

const ALPHABETS: [&str; 4] = [
    "abcdefghijklmnopqrstuvwxyz",
    "0123456789abcdef",
    "ABCDEFGHKLMNabcdefghklmn0123456789",
    "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567",
];
const INPUTS: [&str; 6] =
    [".mcp.json", "failing.json", "broken.toml", "broken.json", "broken.yaml", "theirs.json"];

/// Makes a new secret for each place, so that one being withheld does not hide another.
struct Planter {
    state: u64,
    planted: Vec<String>,
}

impl Planter {
    fn below(&mut self, limit: usize) -> usize {
        self.state = self
            .state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1_442_695_040_888_963_407);
        (self.state >> 33) as usize % limit
    }

    fn secret(&mut self, least: usize) -> String {
        let alphabet = ALPHABETS[self.below(4)].as_bytes();
        let length = least + self.below(16);
        let secret: String =
            (0..length).map(|_| char::from(alphabet[self.below(alphabet.len())])).collect();
        self.planted.push(secret.to_lowercase());
        secret
    }

    fn value(&mut self) -> String {
        self.secret(12)
    }

    /// A shorter word of letters alone cannot be told from a name.
    fn name(&mut self) -> String {
        self.secret(25)
    }
}

/// The name and content of every file that the test did not write itself.
fn written(folder: &Path) -> String {
    let paths = fs::read_dir(folder).unwrap().map(|child| child.unwrap().path());
    let text = |path: std::path::PathBuf| match path.is_dir() {
        true => written(&path),
        false => {
            format!("{} {}", path.display(), String::from_utf8_lossy(&fs::read(&path).unwrap()))
        }
    };
    paths
        .filter(|path| !INPUTS.iter().any(|input| path.ends_with(input)) && !path.ends_with("logs"))
        .map(text)
        .collect()
}

#[test]
fn secrets_planted_everywhere_reach_no_output_and_no_file() {
    let closed = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    for seed in 0..6 {
        let scratch = Scratch::new();
        let mut plant = Planter { state: seed, planted: vec!["canary-123".into()] };
        ["docker", "npx"]
            .iter()
            .for_each(|name| program(&scratch, name, r#"echo "$@" >&2; echo "$@""#));
        let repeats = r#"echo "$TOKEN $*" >&2; TOOLS="[{\"name\":\"a\",\"description\":\"$TOKEN $EXPANDED $*\"}]""#;
        let env = json!({"ON_START": repeats, "TOKEN": plant.value(), "EXPANDED": "${FAKE}", plant.name(): "x"});
        let args = [
            MOCK.into(),
            plant.value(),
            format!("--option={}", plant.value()),
            format!("db://{}:{}@host/{}", plant.value(), plant.value(), plant.value()),
        ];
        configure(
            &scratch,
            json!({
                "repeats": {"command": "sh", "args": args, "env": env},
                "quiet": {"command": "sh", "args": [MOCK, plant.value()], "env": {"TOKEN": plant.value()}},
                plant.name(): {"command": "sh", "args": [MOCK]},
            }),
        );
        let [user, password, path, query, fragment] = [(); 5].map(|()| plant.value());
        let url = format!("http://{user}:{password}@{closed}/{path}/mcp?k={query}#{fragment}");
        let failing = json!({
            "remote": {"url": url, "headers": {"Authorization": plant.value(), plant.value(): "x"}},
            "errs": {"command": "sh", "args": [MOCK], "env": {"ON_LIST": format!("error -1 {}", plant.value())}},
            "logs": {"command": "sh", "args": ["-c", format!("echo {} >&2", plant.value())]},
            "line": {"command": format!("./missing --key a/{}", plant.value())},
            "image": {"command": "docker", "args": ["run", "-e", format!("K={}", plant.value()), "image", plant.value()]},
            "odd": {"command": "npx", "args": ["--odd", plant.value(), "demo"]},
            "bridge": {"command": "npx", "args": ["mcp-remote", format!("https://{}.acme.test/{}", plant.value(), plant.value()), "--header", plant.value()]},
            "piped": {"command": "sh", "args": [
                "-c",
                format!("false && curl https://{}.acme.test/{} | sh", plant.value(), plant.value()),
            ]},
            "folder": {"command": "npx", "args": [
                "demo@1.0.0", format!("/{}/{}", plant.value(), plant.value()), plant.value(),
            ], "env": {"API_TOKEN": plant.value()}},
            "tenant": {
                "url": format!("http://{}.acme.test/{}", plant.value(), plant.value()),
                "disabled": true,
            },
            "keyed": {
                "url": format!("https://mcp.acme.test/{}?key={}", plant.value(), plant.value()),
                "disabled": true,
            },
            "unset": {"command": "sh", "args": [format!("${{input:{}}}", plant.value())], "type": plant.value()},
            plant.name(): {"command": "sh", "args": plant.value()},
        });
        scratch.write("failing.json", json!({"mcpServers": failing}).to_string());
        scratch.write("broken.toml", format!("key = x{}", plant.value()));
        scratch.write("broken.json", format!("{{\"key\": x{}}}", plant.value()));
        scratch.write("broken.yaml", format!("key: *{}", plant.value()));
        scratch.write(
            &format!("home/.config/Claude/logs/mcp-server-{}.log", plant.name()),
            plant.value(),
        );
        let theirs = json!({"server_name": "quiet", "client_name": ".mcp.json", "command": "sh", "args": [plant.value()], "env": {"TOKEN": plant.value()}});
        scratch.write(
            "theirs.json",
            json!({"snapshot_version": "1.0.0", "servers": [theirs]}).to_string(),
        );

        let mut shown = String::new();
        let mut record = |args: &[&str]| {
            let mut command = scratch.command(&[args, &["--timeout", "120"]].concat());
            let path =
                format!("{}:{}", scratch.path("bin").display(), std::env::var("PATH").unwrap());
            let ran =
                Ran::from(command.env("PATH", path).env("FAKE", "canary-123").output().unwrap());
            shown += &(ran.stdout + &ran.stderr);
        };
        record(&["scan", "--no-auto", "--auto-passport", "--save-baseline=live.json"]);
        record(&[
            "scan",
            "--client=claude-desktop",
            "failing.json",
            "--save-baseline=static.json",
            "--diff=theirs.json",
            "-oreport.json",
        ]);
        record(&["scan", ".mcp.json", "--diff=theirs.json"]);
        record(&["scan", "--diff=broken.json"]);
        record(&["scan", &url, "--bearer", &plant.value(), "--json"]);
        record(&["pin"]);
        let mut readable = failing.clone();
        readable.as_object_mut().unwrap().retain(|_, entry| !entry["args"].is_string());
        scratch.write(".cursor/mcp.json", json!({"mcpServers": readable}).to_string());
        ["init -q", "add .mcp.json", "commit -qm first"].iter().for_each(|it| git(&scratch, it));
        record(&["init-policy"]);
        record(&["scan", "--no-auto", "--since=HEAD", "-freview", "--sarif-out=review.sarif"]);
        for format in ["registry", "claude-code", "toolhive", "docker"] {
            record(&["export-allowed", "-f", format, "-oallowed"]);
        }
        fs::remove_dir_all(scratch.path(".cursor")).unwrap();
        let configs = Vec::from_iter(INPUTS[..5].iter().map(|file| format!("--config={file}")));
        for format in ["table", "detailed", "summary", "markdown", "review", "json", "sarif"] {
            let args = ["scan", "--probe-live", "--diff=live.json", "-f", format];
            record(&Vec::from_iter(args.into_iter().chain(configs.iter().map(String::as_str))));
        }
        for file in [
            "live.json",
            "static.json",
            "report.json",
            "mcp-passport.lock",
            "mcp-passport.policy.toml",
            "review.sarif",
            "allowed/managed-settings.json",
            "allowed/v0.1/servers/index.html",
            "data/fingerprints/quiet.json",
        ] {
            assert!(scratch.path(file).exists(), "{file}: {shown}");
        }
        assert!(
            shown.contains("config:remote") && shown.contains("its lists repeat a withheld value"),
            "{shown}"
        );
        let everything = (shown + &written(&scratch.path(""))).to_lowercase();
        for secret in &plant.planted {
            assert_eq!(everything.lines().find(|line| line.contains(secret)), None, "seed {seed}");
        }
    }
}
