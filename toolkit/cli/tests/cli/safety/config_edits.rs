//! `export-config --config` changes the pin and nothing else, or refuses.

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};

use serde_json::{Value, json};

use super::{read, run};
use crate::support::{Scratch, foreign_passport, tool};

/// Every client's shape. `COMMAND` and `ARGS` stand for JSON, which TOML and YAML read too, and
/// `LINE` for both in one list. `SPEC` is a decoy.
const SHAPES: &[(&str, &str)] = &[
    (
        "claude.json",
        r#"{"mcpServers": {"kit": {"command": COMMAND, "args": ARGS, "env": {"A": "SPEC"}}}}"#,
    ),
    (
        "claude-code.json",
        r#"{"projects": {"/p": {"mcpServers": {"kit": {"command": COMMAND, "args": ["SPEC"]}}}},
        "half": "\ud83c", "mcpServers": {"kit": {"type": "stdio", "command": COMMAND, "args": ARGS}}}"#,
    ),
    ("plugin.json", r#"{"kit": {"command": COMMAND, "args": ARGS}}"#),
    (
        "vscode.json",
        "{\n\t// SPEC\n\t\"servers\": {\"kit\": {\"command\": COMMAND, \"args\": ARGS,},},\n}\n",
    ),
    (
        "vscode-settings.json",
        r#"{"mcp": {"servers": {"kit": {"command": COMMAND, "args": ARGS}}}}"#,
    ),
    ("vscode-dotted.json", r#"{"mcp.servers": {"kit": {"command": COMMAND, "args": ARGS}}}"#),
    (
        "devcontainer.json",
        r#"{"customizations": {"vscode": {"mcp": {"servers":
        {"kit": {"command": COMMAND, "args": ARGS}}}}}}"#,
    ),
    ("zed.json", r#"{"context_servers": {"kit": {"command": COMMAND, "args": ARGS}}}"#),
    (
        "zed-nested.json",
        r#"{"context_servers": {"kit": {"command": {"path": COMMAND, "args": ARGS}}}}"#,
    ),
    (
        "cline.json",
        r#"{"mcpServers": {"kit": {"transport": {"type": "stdio", "command": COMMAND, "args": ARGS},
        "disabled": true}}}"#,
    ),
    ("amp.json", r#"{"amp.mcpServers": {"kit": {"command": COMMAND, "args": ARGS}}}"#),
    ("kiro.json", r#"{"powers": {"mcpServers": {"kit": {"command": COMMAND, "args": ARGS}}}}"#),
    ("opencode.jsonc", r#"{"mcp": {"kit": {"type": "local", "command": LINE}}}"#),
    ("codex.toml", "# SPEC\n[mcp_servers.kit]\ncommand   = COMMAND\nargs = ARGS # mine\n"),
    ("vibe.toml", "[[mcp_servers]]\nname = 'kit'\ncommand = COMMAND\nargs = ARGS\n"),
    ("openhands.toml", "[mcp]\nstdio_servers = [{name = 'kit', command = COMMAND, args = ARGS}]"),
    ("goose.yaml", "extensions:\n  kit:\n    type: stdio\n    cmd: COMMAND\n    args: ARGS\n"),
    ("continue.yaml", "mcpServers:\n- name: kit # SPEC\n  command: COMMAND\n  args: ARGS\n"),
    ("hermes.yaml", "mcp_servers:\n  kit: {command: COMMAND, args: ARGS}\n"),
    (
        "deepseek.yml",
        "- insert:\n  - name: '@deepseek-ai/dsh-mcp-client'\n    \
         config: {serverName: kit, command: COMMAND, args: ARGS}\n",
    ),
];

/// An ecosystem, a command line, and its `PIN` before and after. Without an after, it is refused.
const LINES: &[(&str, &str, &str, Option<&str>)] = &[
    ("npm", "npx -y PIN --read-only kit", "kit@0.9.0", Some("kit@1.0.0")),
    ("npm", "npx PIN kit", "kit", Some("kit@1.0.0")),
    ("npm", "npx --package=PIN kit --read-only", "kit@latest", Some("kit@1.0.0")),
    ("npm", "cmd /c npx.cmd -p PIN kit", "kit@^0.9", Some("kit@1.0.0")),
    ("npm", "sh -c 'pnpm dlx PIN kit@0.9.0'", "kit@0.9.0", Some("kit@1.0.0")),
    ("pypi", "uvx --with kit-extra PIN", "kit", Some("kit@1.0.0")),
    ("pypi", "uvx --from PIN kit", "Kit[cli]>=0.5", Some("Kit[cli]==1.0.0")),
    ("pypi", "pipx run PIN", "kit", Some("kit==1.0.0")),
    ("docker", "docker run -i --name kit -v kit:/data PIN kit", "kit:0.9", Some("kit:1.0.0")),
    ("nuget", "dnx kit --version PIN --yes", "0.9.0", Some("1.0.0")),
    ("npm", "npx -y PIN", "@acme/kit@0.9.0", None),
    ("npm", "npx -y PIN kit", "kit-two@0.9.0", None),
    ("npm", "uvx PIN", "kit@0.9.0", None),
    ("npm", "npx --registry https://own.invalid PIN", "kit@0.9.0", None),
    ("npm", "npx --token canary PIN", "kit@0.9.0", None),
    ("npm", "npx PIN", "github:acme/kit", None),
    ("npm", "node server.js PIN", "kit@0.9.0", None),
    ("npm", "npx mcp-remote https://host.invalid/canary PIN", "kit", None),
];

fn with_catalog() -> Scratch {
    let scratch = Scratch::new();
    let passports = ["npm", "pypi", "docker", "nuget"].map(|ecosystem| {
        let mut passport = foreign_passport("kit", "", &[tool("a", "")]);
        passport["ecosystem"] = ecosystem.into();
        passport["purl"] = format!("pkg:{ecosystem}/kit").into();
        passport
    });
    scratch.write("passports.json.gz", json!(passports).to_string());
    scratch
}

fn filled(shape: &str, line: &str, pin: &str, decoy: &str) -> String {
    let words = shell_words::split(line).unwrap();
    let words = Vec::from_iter(words.iter().map(|word| word.replace("PIN", pin)));
    shape
        .replace("COMMAND", &json!(words[0]).to_string())
        .replace("ARGS", &json!(words[1..]).to_string())
        .replace("LINE", &json!(words).to_string())
        .replace("SPEC", decoy)
}

const ENCODINGS: [fn(&str) -> Vec<u8>; 4] = [
    |text| text.into(),
    |text| text.replace('\n', "\r\n").into(),
    |text| format!("\u{feff}{text}").into(),
    |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
];

#[test]
fn in_every_shape_only_the_pin_moves_or_the_edit_is_refused() {
    let scratch = with_catalog();
    let mut random = fastrand::Rng::with_seed(1);
    for ((file, shape), (ecosystem, line, old, new)) in
        SHAPES.iter().flat_map(|shape| LINES.iter().map(move |line| (shape, line)))
    {
        let encode = random.choice(ENCODINGS).unwrap();
        let clients = ["", "--client cursor", "--client zed", "--client vscode", "--client codex"];
        let client = random.choice(clients).unwrap();
        scratch.write(file, encode(&filled(shape, line, old, old)));
        let ran =
            run(&scratch, &format!("export-config pkg:{ecosystem}/kit {client} --config {file}"));
        let context = format!("{file}, {line}, {client}: {}", ran.stderr);
        assert_eq!(ran.status, i32::from(new.is_none()), "{context}");
        assert!(!ran.stderr.contains("canary"), "{context}");
        let expected = encode(&filled(shape, line, new.unwrap_or(old), old));
        assert!(fs::read(scratch.path(file)).unwrap() == expected, "{context}");
    }
}

#[test]
fn in_every_shape_a_new_entry_joins_the_others_or_is_refused() {
    let scratch = with_catalog();
    let mut refused = Vec::new();
    for (file, shape) in SHAPES {
        let before = filled(shape, "npx PIN", "other@2.0.0", "");
        scratch.write(file, &before);
        let ran = run(&scratch, &format!("export-config pkg:npm/kit --server new --config {file}"));
        if ran.status != 0 {
            assert_eq!(read(&scratch, file), before);
            refused.push(*file);
            continue;
        }
        let report = run(&scratch, &format!("scan --json --config {file}")).json(0);
        let servers = report["servers"].as_array().unwrap().iter();
        let packages = servers.filter_map(|server| server["package"]["name"].as_str());
        assert_eq!(Vec::from_iter(packages), ["other", "kit"], "{file}");
    }
    let lists = ["opencode.jsonc", "vibe.toml", "openhands.toml"];
    let yaml = ["goose.yaml", "continue.yaml", "hermes.yaml", "deepseek.yml"];
    assert_eq!(refused, [&lists[..], &yaml].concat());
    assert!(read(&scratch, "claude-code.json").contains(r"\ud83c"));
    let parsed = |file| serde_json::from_str::<Value>(&read(&scratch, file)).unwrap();
    assert_eq!(parsed("plugin.json")["new"]["command"], "npx");
    assert_eq!(parsed("zed.json")["context_servers"]["new"]["command"], "npx");
    assert_eq!(parsed("cline.json")["mcpServers"]["new"]["transport"]["command"], "npx");
}

#[test]
fn an_entry_of_another_name_is_updated_and_not_doubled() {
    let scratch = with_catalog();
    let before = r#"{"mcpServers": {"mine": {"command": "npx", "args": ["kit@0.9.0", "--ro"]}}}"#;
    scratch.write("c.json", before);
    assert_eq!(
        run(&scratch, "export-config pkg:npm/kit --config c.json --json").json(0)["server"],
        "mine"
    );
    assert_eq!(read(&scratch, "c.json"), before.replace("0.9.0", "1.0.0"));
}

#[test]
fn an_edit_keeps_the_owner_the_mode_and_the_links() {
    for is_hard in [false, true] {
        let scratch = with_catalog();
        let real = scratch.path("real.json");
        scratch.write("real.json", "{}");
        fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
        // Only root may give a file away.
        _ = chown(&real, Some(1234), Some(1234));
        let link = scratch.path("link.json");
        if is_hard { fs::hard_link(&real, link) } else { symlink(&real, link) }.unwrap();
        let about =
            || real.metadata().map(|it| (it.uid(), it.gid(), it.mode(), it.nlink())).unwrap();
        let before = about();
        assert_eq!(run(&scratch, "export-config pkg:npm/kit --config link.json").status, 0);
        assert!(read(&scratch, "real.json").contains("kit@1.0.0"));
        assert_eq!(about(), before);
    }
}
