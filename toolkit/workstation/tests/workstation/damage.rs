use fastrand::Rng;

use crate::scan_files;

const CONFIGS: [(&str, &str); 3] = [
    (
        ".cursor/mcp.json",
        r#"{"mcpServers": {"a": {"command": "cmd", "args": ["/c", "npx -y @é/a@1"], "env": {"KEY": "canary-value"}}}}"#,
    ),
    (
        ".codex/config.toml",
        "[mcp_servers.a]\ncommand = 'uvx'\nargs = ['--from', 'a[é]==1']\nenv.KEY = 'canary-value'",
    ),
    (
        ".config/goose/config.yaml",
        "extensions:\n  a:\n    cmd: docker\n    args: [run, -e, é, 'h:1/a:2@sha256:0']\n    \
         envs: {KEY: canary-value}",
    ),
];

#[test]
fn a_config_that_loses_a_piece_does_not_panic_or_show_its_secret() {
    for (path, config) in CONFIGS {
        assert_eq!(scan_files(&[(path, config)]).0.len(), 1, "{path}");
        for seed in 0..100 {
            let random = &mut Rng::with_seed(seed);
            let mut characters = Vec::from_iter(config.chars());
            let start = random.usize(..characters.len());
            characters.drain(start..characters.len().min(start + random.usize(1..6)));
            let (shown, found) = scan_files(&[(path, &String::from_iter(characters))]);
            let problems = Vec::from_iter(found.problems.iter().map(ToString::to_string));
            assert!(
                !serde_json::json!([shown, problems]).to_string().contains("canary-value"),
                "{path}, seed {seed}"
            );
        }
    }
}
