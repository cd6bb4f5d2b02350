//! The entry points of frameworks and platforms that start a package by their own rules.

use crate::engine::Package;

/// xmcp builds its server from its settings and some folders. `drivers/drive.ts` hands over to it.
const XMCP_SETTINGS: &str = "xmcp.config.ts";
const WORKER_SETTINGS: [&str; 3] = ["wrangler.jsonc", "wrangler.json", "wrangler.toml"];

/// For each entry point, the paths that it may have.
pub fn entries(package: &Package) -> Vec<Vec<String>> {
    let xmcp = package.files.contains_key(XMCP_SETTINGS).then_some(XMCP_SETTINGS);
    let workers = WORKER_SETTINGS.iter().filter_map(|path| worker(package.text(path)?));
    xmcp.into_iter().chain(workers).map(|path| vec![path.to_owned()]).collect()
}

/// The value of `main`, which is written alike in JSON and TOML.
fn worker(settings: &str) -> Option<&str> {
    settings.match_indices("main").find_map(|(at, key)| {
        let rest = settings[at + key.len()..].trim_start_matches(['"', ' ']);
        let quoted = rest.strip_prefix([':', '='])?.trim_start().strip_prefix(['"', '\''])?;
        quoted.split(['"', '\'']).next().filter(|path| path.ends_with("ts") || path.ends_with("js"))
    })
}
