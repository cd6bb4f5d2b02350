//! Where each client keeps its servers. [`crate::Machine`] explains the patterns.

pub struct Client {
    pub id: &'static str,
    /// User and system files.
    pub user: &'static [&'static str],
    /// Files relative to a project's root.
    pub project: &'static [&'static str],
}

const fn client(
    id: &'static str,
    user: &'static [&'static str],
    project: &'static [&'static str],
) -> Client {
    Client { id, user, project }
}

const VSCODE_PROJECT: &[&str] = &[
    ".vscode/mcp.json",
    ".vscode/settings.json",
    ".mcp.json",
    "*.code-workspace",
    ".devcontainer/devcontainer.json",
    ".devcontainer.json",
];

/// A file that several clients read is listed once, under the first of them.
pub const CLIENTS: &[Client] = &[
    client(
        "claude-desktop",
        &[
            "APP/Claude/claude_desktop_config.json",
            "windows:LOCAL/Packages/Claude_*/LocalCache/Roaming/Claude/claude_desktop_config.json",
            "APP/Claude/Claude Extensions/*/manifest.json",
            "windows:LOCAL/Packages/Claude_*/LocalCache/Roaming/Claude/Claude \
         Extensions/*/manifest.json",
        ],
        &[],
    ),
    client(
        "claude-code",
        &[
            "{CLAUDE_CONFIG_DIR|~}/.claude.json",
            "linux:/etc/claude-code/managed-mcp.json",
            "macos:/Library/Application Support/ClaudeCode/managed-mcp.json",
            "windows:{ProgramFiles|/Program Files}/ClaudeCode/managed-mcp.json",
            "{CLAUDE_CONFIG_DIR|~/.claude}/plugins/cache/**/.mcp.json",
            "{CLAUDE_CONFIG_DIR|~/.claude}/plugins/cache/**/plugin.json",
            "{CLAUDE_CONFIG_DIR|~/.claude}/plugins/repos/**/.mcp.json",
            "{CLAUDE_CONFIG_DIR|~/.claude}/plugins/repos/**/plugin.json",
            "{CLAUDE_CODE_PLUGIN_CACHE_DIR}/**/.mcp.json",
            "{CLAUDE_CODE_PLUGIN_CACHE_DIR}/**/plugin.json",
        ],
        &[".mcp.json"],
    ),
    client(
        "cursor",
        &[
            "~/.cursor/mcp.json",
            "~/.cursor/plugins/**/mcp.json",
            "~/.cursor/plugins/**/.mcp.json",
            "~/.cursor/plugins/**/plugin.json",
        ],
        &[".cursor/mcp.json", ".mcp.json"],
    ),
    client(
        "windsurf",
        &["~/.codeium/windsurf/mcp_config.json", "~/.codeium/mcp_config.json"],
        &[".mcp.json"],
    ),
    client(
        "zed",
        &["unix:{XDG_CONFIG_HOME|~/.config}/zed/settings.json", "windows:APP/Zed/settings.json"],
        &[".zed/settings.json"],
    ),
    client(
        "cline",
        &[
            "{CLINE_MCP_SETTINGS_PATH}",
            "{CLINE_DATA_DIR}/settings/cline_mcp_settings.json",
            "{CLINE_DIR|~/.cline}/data/settings/cline_mcp_settings.json",
            "{CLINE_DIR|~/.cline}/mcp.json",
            "APP/Code*/User/globalStorage/saoudrizwan.claude-dev/settings/cline_mcp_settings.json",
        ],
        &[".cline/mcp.json"],
    ),
    client(
        "roo",
        &["APP/Code*/User/globalStorage/rooveterinaryinc.roo-cline/settings/mcp_settings.json"],
        &[".roo/mcp.json"],
    ),
    client(
        "goose",
        &[
            "{GOOSE_PATH_ROOT}/config/config.yaml",
            "unix:{XDG_CONFIG_HOME|~/.config}/goose/config.yaml",
            "windows:APP/Block/goose/config/config.yaml",
        ],
        &[".agents/plugins/*/.mcp.json"],
    ),
    client(
        "continue",
        &[
            "{CONTINUE_GLOBAL_DIR|~/.continue}/config.yaml",
            "{CONTINUE_GLOBAL_DIR|~/.continue}/mcpServers/*.yaml",
            "{CONTINUE_GLOBAL_DIR|~/.continue}/mcpServers/*.yml",
            "{CONTINUE_GLOBAL_DIR|~/.continue}/mcpServers/*.json",
        ],
        &[
            ".continue/mcpServers/*.yaml",
            ".continue/mcpServers/*.yml",
            ".continue/mcpServers/*.json",
        ],
    ),
    client(
        "junie",
        &["~/.junie/mcp/mcp.json", "~/.ai/mcp/mcp.json"],
        &[".junie/mcp/mcp.json", ".ai/mcp/mcp.json"],
    ),
    client(
        "vscode",
        &[
            "APP/Code/User/mcp.json",
            "APP/Code/User/settings.json",
            "APP/Code/User/profiles/*/mcp.json",
            "APP/Code/User/profiles/*/settings.json",
            "~/.vscode-server/data/User/mcp.json",
            "{VSCODE_PORTABLE}/user-data/User/mcp.json",
            "{VSCODE_PORTABLE}/user-data/User/settings.json",
            "{VSCODE_PORTABLE}/user-data/User/profiles/*/mcp.json",
        ],
        VSCODE_PROJECT,
    ),
    client(
        "vscode-insiders",
        &[
            "APP/Code - Insiders/User/mcp.json",
            "APP/Code - Insiders/User/settings.json",
            "APP/Code - Insiders/User/profiles/*/mcp.json",
            "APP/Code - Insiders/User/profiles/*/settings.json",
            "~/.vscode-server-insiders/data/User/mcp.json",
        ],
        VSCODE_PROJECT,
    ),
    client(
        "copilot-cli",
        &["{COPILOT_HOME|~/.copilot}/mcp-config.json"],
        &[".mcp.json", ".github/mcp.json"],
    ),
    client(
        "gemini-cli",
        &[
            "{GEMINI_CLI_HOME|~}/.gemini/settings.json",
            "{GEMINI_CLI_HOME|~}/.gemini/extensions/*/gemini-extension.json",
            "linux:{GEMINI_CLI_SYSTEM_SETTINGS_PATH|/etc/gemini-cli/settings.json}",
            "macos:{GEMINI_CLI_SYSTEM_SETTINGS_PATH|/Library/Application \
         Support/GeminiCli/settings.json}",
            "windows:{GEMINI_CLI_SYSTEM_SETTINGS_PATH}",
            "windows:{ProgramData|/ProgramData}/gemini-cli/settings.json",
        ],
        &[".gemini/settings.json"],
    ),
    client(
        "antigravity",
        &["~/.gemini/config/mcp_config.json", "~/.gemini/antigravity/mcp_config.json"],
        &[".agents/mcp_config.json"],
    ),
    client(
        "openhands",
        &["~/.openhands/mcp.json", "{OH_PERSISTENCE_DIR}/mcp.json"],
        &["config.toml"],
    ),
    client("trae", &["APP/Trae/User/mcp.json", "APP/Trae CN/User/mcp.json"], &[".trae/mcp.json"]),
    client(
        "codex",
        &[
            "{CODEX_HOME|~/.codex}/config.toml",
            "{CODEX_HOME|~/.codex}/*.config.toml",
            "{CODEX_HOME|~/.codex}/plugins/**/.mcp.json",
            "unix:/etc/codex/config.toml",
            "windows:{ProgramData|/ProgramData}/OpenAI/Codex/config.toml",
        ],
        &[".codex/config.toml"],
    ),
    client(
        "amp",
        &[
            "{AMP_SETTINGS_FILE}",
            "~/.config/amp/settings.json",
            "~/.config/amp/settings.jsonc",
            "windows:APP/amp/settings.json",
            "windows:APP/amp/settings.jsonc",
        ],
        &[".amp/settings.json", ".amp/settings.jsonc"],
    ),
    client(
        "opencode",
        &[
            "{OPENCODE_CONFIG}",
            "{OPENCODE_CONFIG_DIR}/opencode.json",
            "{OPENCODE_CONFIG_DIR}/opencode.jsonc",
            "{XDG_CONFIG_HOME|~/.config}/opencode*/opencode.json",
            "{XDG_CONFIG_HOME|~/.config}/opencode*/opencode.jsonc",
            "~/.opencode/opencode.json",
            "~/.opencode/opencode.jsonc",
            "linux:/etc/opencode/opencode.json",
            "linux:/etc/opencode/opencode.jsonc",
            "macos:/Library/Application Support/opencode/opencode.json",
            "macos:/Library/Application Support/opencode/opencode.jsonc",
            "windows:{ProgramData|/ProgramData}/opencode/opencode.json",
            "windows:{ProgramData|/ProgramData}/opencode/opencode.jsonc",
        ],
        &["opencode.json", "opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc"],
    ),
    client(
        "ibm-bob",
        &["~/.bob/mcp_settings.json", "~/.bob/settings/mcp_settings.json", "~/.bob/mcp.json"],
        &[".bob/mcp.json"],
    ),
    client(
        "pi",
        &[
            "~/.config/mcp/mcp.json",
            "~/.agents/mcp.json",
            "~/.agents/mcp/mcp.json",
            "{PI_CODING_AGENT_DIR|~/.pi/agent}/mcp.json",
        ],
        &[".mcp.json", ".pi/mcp.json"],
    ),
    client(
        "hermes",
        &[
            "unix:{HERMES_HOME|~/.hermes}/config.yaml",
            "windows:{HERMES_HOME|LOCAL/hermes}/config.yaml",
        ],
        &[],
    ),
    client(
        "deepseek",
        &["{DSH_HOME|~/.dsh}/cordis.patch.yml", "{DSH_HOME|~/.dsh}/profiles/*/cordis.patch.yml"],
        &[],
    ),
    client(
        "kiro",
        &["~/.kiro/settings/mcp.json", "~/.kiro/agents/*.json"],
        &[".kiro/settings/mcp.json", ".kiro/agents/*.json"],
    ),
    client(
        "amazon-q",
        &["~/.aws/amazonq/mcp.json", "~/.aws/amazonq/agents/*.json"],
        &[".amazonq/mcp.json"],
    ),
    client("qwen-code", &["~/.qwen/settings.json"], &[".qwen/settings.json"]),
    client("kilo", &["~/.config/kilo/kilo.jsonc"], &["kilo.jsonc"]),
    client(
        "devin",
        &["~/.config/devin/mcp_config.json"],
        &[".devin/mcp_config.json", ".devin/mcp_config.local.json"],
    ),
    client("warp", &["~/.warp/.mcp.json"], &[".warp/.mcp.json"]),
    client("lm-studio", &["~/.lmstudio/mcp.json"], &[]),
    client("factory", &["~/.factory/mcp.json"], &[".factory/mcp.json"]),
    client("kimi", &["~/.kimi/mcp.json", "~/.kimi-code/mcp.json"], &[".kimi-code/mcp.json"]),
    client("mistral-vibe", &["~/.vibe/config.toml"], &[]),
    client("project", &[], &["mcp.json"]),
];

/// The first client that reads a project's file. Its servers go by that client whichever one was
/// asked for, so that their ids do not depend on the scan.
pub(crate) fn owner(pattern: &str) -> Option<&'static str> {
    CLIENTS.iter().find(|client| client.project.contains(&pattern)).map(|client| client.id)
}

/// Claude Desktop writes one log for each server that it tried to start.
pub(crate) const CLAUDE_DESKTOP_LOGS: [&str; 3] = [
    "macos:~/Library/Logs/Claude/mcp-server-*.log",
    "APP/Claude/logs/mcp-server-*.log",
    "windows:LOCAL/Packages/Claude_*/LocalCache/Roaming/Claude/logs/mcp-server-*.log",
];
