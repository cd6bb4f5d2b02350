use std::collections::BTreeSet;

use mcp_passport_workstation::{CLIENTS, Layout, Machine, installed};
use serde_json::json;

use crate::{scan, scan_files, write};

const USUAL: &str = r#"{"mcpServers": {"s": {"command": "npx", "args": ["-y", "demo-mcp"]}}}"#;
const SERVERS: &str =
    r#"{/* note */ "servers": {"s": {"type": "stdio", "command": "npx", "args": ["demo-mcp",],}}}"#;
const OPENCODE: &str = r#"{"mcp":{"s":{"type":"local","command":["pnpx","-y","demo-mcp"],},},}"#;

/// A client, its file on Linux and macOS, its file on Windows if that differs, and the content.
#[rustfmt::skip]
const HOME: &[(&str, &str, &str, &str)] = &[
    ("claude-desktop", "APP/Claude/claude_desktop_config.json", "AppData/Local/Packages/Claude_x/LocalCache/Roaming/Claude/claude_desktop_config.json", USUAL),
    ("claude-code", "work/.mcp.json", "", USUAL),
    ("cursor", ".cursor/mcp.json", "", USUAL),
    ("windsurf", ".codeium/windsurf/mcp_config.json", "", USUAL),
    ("zed", ".config/zed/settings.json", "APP/Zed/settings.json", r#"{"context_servers": {"s": {"command": {"path": "npx", "args": ["demo-mcp"]}}}}"#),
    ("cline", ".cline/data/settings/cline_mcp_settings.json", "", r#"{"mcpServers": {"s": {"transport": {"type": "stdio", "command": "npx", "args": ["demo-mcp"]}}}}"#),
    ("roo", "APP/Code/User/globalStorage/rooveterinaryinc.roo-cline/settings/mcp_settings.json", "", USUAL),
    ("goose", ".config/goose/config.yaml", "APP/Block/goose/config/config.yaml", "extensions:\n  own: {type: builtin}\n  s: {type: stdio, cmd: npx, args: [demo-mcp]}"),
    ("continue", ".continue/config.yaml", "", "mcpServers:\n- name: s\n  command: npx\n  args: \
        [demo-mcp]"),
    ("junie", ".junie/mcp/mcp.json", "", USUAL),
    ("vscode", "APP/Code/User/profiles/-5a/mcp.json", "", SERVERS),
    ("vscode-insiders", "APP/Code - Insiders/User/settings.json", "", r#"{"mcp.servers": {"s": {"command": "npx demo-mcp"}}}"#),
    ("copilot-cli", ".copilot/mcp-config.json", "", USUAL),
    ("gemini-cli", ".gemini/settings.json", "", r#"{"mcp": {"allowed": ["s"]}, "mcpServers": {"s": {"command": "npx", "args": ["demo-mcp"]}}}"#),
    ("antigravity", ".gemini/antigravity/mcp_config.json", "", USUAL),
    ("openhands", "work/config.toml", "", "[mcp]\nstdio_servers = [{name = 's', command = \
        'npx', args = ['demo-mcp']}]"),
    ("trae", "APP/Trae/User/mcp.json", "", USUAL),
    ("codex", ".codex/config.toml", "", "[mcp_servers.s]\ncommand = 'npx'\nargs = ['demo-mcp']"),
    ("amp", ".config/amp/settings.json", "APP/amp/settings.json", r#"{"amp.mcpServers": {"s": {"command": "npx", "args": ["demo-mcp"]}}}"#),
    ("opencode", "work/.opencode/opencode.jsonc", "", OPENCODE),
    ("ibm-bob", ".bob/mcp_settings.json", "", USUAL),
    ("pi", ".pi/agent/mcp.json", "", USUAL),
    ("hermes", ".hermes/config.yaml", "AppData/Local/hermes/config.yaml", "mcp_servers:\n  s: {command: npx, args: [demo-mcp]}"),
    ("deepseek", ".dsh/cordis.patch.yml", "", "- insert:\n  - name: \
        '@deepseek-ai/dsh-mcp-client'\n    config: {serverName: s, transport: stdio, command: \
        npx, args: [demo-mcp], cwd: !!js process.cwd()}"),
    ("kiro", ".kiro/settings/mcp.json", "", r#"{"powers": {"mcpServers": {"s": {"command": "npx", "args": ["demo-mcp"]}}}}"#),
    ("amazon-q", ".aws/amazonq/mcp.json", "", USUAL),
    ("qwen-code", ".qwen/settings.json", "", USUAL),
    ("kilo", ".config/kilo/kilo.jsonc", "", OPENCODE),
    ("devin", ".config/devin/mcp_config.json", "", USUAL),
    ("warp", ".warp/.mcp.json", "", USUAL),
    ("lm-studio", ".lmstudio/mcp.json", "", USUAL),
    ("factory", ".factory/mcp.json", "", USUAL),
    ("kimi", ".kimi/mcp.json", "", USUAL),
    ("mistral-vibe", ".vibe/config.toml", "", "[[mcp_servers]]\nname = 's'\ntransport = \
        'stdio'\ncommand = 'npx'\nargs = ['demo-mcp']"),
    ("project", "work/mcp.json", "", r#"{"s": {"command": "npx", "args": ["demo-mcp"]}}"#),
];

#[test]
fn every_client_yields_its_server_once_on_every_layout_and_in_every_encoding() {
    let encodings: [fn(&str) -> Vec<u8>; 3] = [
        |text| text.into(),
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    let layouts = [
        (Layout::Linux, ".config"),
        (Layout::MacOs, "Library/Application Support"),
        (Layout::Windows, "AppData/Roaming"),
    ];
    for ((layout, settings), encode) in
        layouts.into_iter().flat_map(|layout| encodings.map(|encode| (layout, encode)))
    {
        let home = tempfile::tempdir().unwrap();
        for (_, usual, windows, content) in HOME {
            let path =
                if layout == Layout::Windows && !windows.is_empty() { windows } else { usual };
            write(home.path(), &path.replace("APP", settings), encode(content));
        }
        let (servers, found) = scan(&Machine::of_home(home.path(), layout));
        assert_eq!(found.problems, []);
        let clients = BTreeSet::from_iter(CLIENTS.iter().map(|client| client.id));
        let ids = clients.iter().map(|client| format!("{client}:s"));
        assert_eq!(
            Vec::from_iter(servers.iter().map(|server| server.id.clone())),
            Vec::from_iter(ids),
            "{layout:?}"
        );
        for server in servers {
            assert_eq!(
                (server.package.unwrap().name.as_str(), server.transport.as_str(), server.enabled),
                ("demo-mcp", "stdio", true)
            );
        }
    }
}

#[test]
fn variables_move_a_clients_folder_and_system_files_are_read() {
    let root = tempfile::tempdir().unwrap();
    write(
        root.path(),
        "moved/config.toml",
        "[mcp_servers.moved]\nurl = 'https://host.invalid/mcp'\nenabled = false",
    );
    write(root.path(), "home/.codex/config.toml", "[mcp_servers.left]\ncommand = 'x'");
    write(root.path(), "etc/claude-code/managed-mcp.json", USUAL);
    let mut machine = Machine {
        root: Some(root.path().into()),
        ..Machine::of_home(root.path().join("home"), Layout::Linux)
    };
    machine.variables.insert("CODEX_HOME".into(), root.path().join("moved").display().to_string());
    let (servers, _) = scan(&machine);
    assert_eq!(
        Vec::from_iter(servers.iter().map(|server| (server.id.as_str(), server.enabled))),
        [("claude-code:s", true), ("codex:moved", false)]
    );
}

#[test]
fn each_server_of_a_users_file_has_its_scope() {
    let home = tempfile::tempdir().unwrap();
    let servers = |name: &str| json!({"mcpServers": {name: {"command": "x"}}});
    let mut file = servers("a");
    file["projects"] = json!({home.path().join("work").display().to_string(): servers("a"), "/elsewhere": servers("b")});
    write(home.path(), ".claude.json", file.to_string());
    let (servers, _) = scan(&Machine::of_home(home.path(), Layout::Linux));
    let scopes =
        Vec::from_iter(servers.iter().map(|server| (server.id.as_str(), server.scope.as_str())));
    assert_eq!(
        scopes,
        [
            ("claude-code:a", "project"),
            ("claude-code:a#2", "user"),
            ("claude-code:b", "other-project")
        ]
    );
}

#[test]
fn a_broken_file_or_entry_is_named_and_the_rest_are_listed() {
    let (servers, found) = scan_files(&[
        (".config/Code/User/settings.json", "{\n\"a\": 1\n}\n/*"),
        (
            ".cursor/mcp.json",
            r#"{"mcpServers": {"bad": {"command": "x", "args": "y"}, "good": {"command": "x"}}}"#,
        ),
        (".codex/config.toml", "a = 1\nb = canary"),
        (".hermes/config.yaml", "a: 1\nb: [canary\n"),
        (".kimi/mcp.json", ""),
        (".factory/mcp.json", r#"{"mcpServers": {"lost": {"args": ["x"]}}}"#),
        (".warp/.mcp.json", &"[".repeat(100_000)),
    ]);
    assert_eq!(Vec::from_iter(servers.iter().map(|server| server.id.as_str())), ["cursor:good"]);
    let expected = [
        "~/.cursor/mcp.json: `bad` is left out: its arguments are not a list",
        "~/.config/Code/User/settings.json:4: not valid JSON",
        "~/.codex/config.toml:2: not valid TOML",
        "~/.hermes/config.yaml:3: not valid YAML",
        "~/.warp/.mcp.json:1: not valid JSON",
        "~/.factory/mcp.json: `lost` is left out: it has arguments, but no command",
    ];
    assert_eq!(Vec::from_iter(found.problems.iter().map(ToString::to_string)), expected);
}

#[test]
fn installed_servers_are_found_without_their_dependencies() {
    let home = tempfile::tempdir().unwrap();
    let manifest = |name: &str| json!({"name": name, "version": "1.0.0"}).to_string();
    write(home.path(), ".npm/_npx/a/package.json", r#"{"dependencies": {"@demo/mcp": "*"}}"#);
    write(home.path(), ".npm/_npx/a/node_modules/@demo/mcp/package.json", manifest("@demo/mcp"));
    write(home.path(), ".npm/_npx/a/node_modules/mcp-helper/package.json", manifest("mcp-helper"));
    write(
        home.path(),
        ".npm-global/lib/node_modules/formatter/package.json",
        manifest("formatter"),
    );
    write(
        home.path(),
        ".local/share/uv/tools/my-tides/lib/python3.12/site-packages/my_tides-2.dist-info/METADATA",
        "Name: my_tides\nVersion: 2\nRequires-Dist: mcp>=1",
    );
    let found = installed::find(&Machine::of_home(home.path(), Layout::Linux));
    let found = Vec::from_iter(
        found
            .iter()
            .map(|package| (package.installer, package.name.as_str(), package.mentions_mcp)),
    );
    assert_eq!(
        found,
        [
            ("npm-global", "formatter", false),
            ("npx-cache", "@demo/mcp", true),
            ("uv-tool", "my-tides", true)
        ]
    );
}

#[test]
fn each_way_of_switching_a_server_off_is_seen() {
    let two = r#"{"mcp": {"excluded": ["b"]}, "mcpServers": {"a": {"command": "x"}, "b": {"command": "x"}, "c": {"command": "x"}}}"#;
    let (servers, found) = scan_files(&[
        (".gemini/settings.json", two),
        (".gemini/mcp-server-enablement.json", r#"{"a": {"enabled": false}}"#),
        (".claude.json", USUAL),
        ("work/.mcp.json", USUAL),
        ("work/.claude/settings.local.json", r#"{"disabledMcpjsonServers": ["s"]}"#),
        (".config/mcp/mcp.json", USUAL),
        (".pi/agent/mcp.json", r#"{"mcpServers": {"s": {"disabled": true}}}"#),
    ]);
    assert_eq!(found.problems, []);
    let states =
        Vec::from_iter(servers.iter().map(|server| format!("{} {}", server.id, server.enabled)));
    let expected = [
        "claude-code:s false",
        "claude-code:s#2 true",
        "gemini-cli:a false",
        "gemini-cli:b false",
        "gemini-cli:c true",
        "pi:s false",
    ];
    assert_eq!(states, expected);
}

#[test]
fn plugins_are_read_once_and_their_dependencies_never() {
    let (servers, found) = scan_files(&[
        (
            ".claude/plugins/cache/m/p/1/.claude-plugin/plugin.json",
            r#"{"mcpServers": "./servers.json"}"#,
        ),
        (".claude/plugins/cache/m/p/1/servers.json", r#"{"named": {"command": "x"}}"#),
        (
            ".claude/plugins/cache/m/q/1/.claude-plugin/plugin.json",
            r#"{"mcpServers": "./.mcp.json"}"#,
        ),
        (".claude/plugins/cache/m/q/1/.mcp.json", r#"{"usual": {"command": "x"}}"#),
        (".claude/plugins/cache/m/q/1/node_modules/other/.mcp.json", USUAL),
    ]);
    assert_eq!(found.problems, []);
    assert_eq!(
        Vec::from_iter(servers.iter().map(|server| server.name.as_str())),
        ["named", "usual"]
    );
}

#[test]
fn a_package_from_another_index_is_not_the_public_one() {
    let moved = r#"{"mcpServers": {"s": {"command": "uvx", "args": ["demo"], "env": {"UV_INDEX_URL": "x"}}}}"#;
    let (servers, _) = scan_files(&[
        ("work/.mcp.json", USUAL),
        ("work/.npmrc", "registry = x"),
        (".cursor/mcp.json", moved),
        (".kimi/mcp.json", USUAL),
    ]);
    assert_eq!(
        Vec::from_iter(servers.iter().map(|server| server.package.as_ref().unwrap().public)),
        [false, false, true]
    );
}

#[test]
fn deep_nesting_is_refused_in_every_format() {
    let deep = "[".repeat(100_000);
    let (_, found) = scan_files(&[
        (".codex/config.toml", &format!("a = {deep}")),
        (".hermes/config.yaml", &deep),
        (".kimi/mcp.json", &deep),
    ]);
    assert_eq!(found.problems.len(), 3);
}
