//! Claude Code's managed allow-list. It matches a command word for word, and a URL by a pattern.

use mcp_passport_model::Json;
use mcp_passport_workstation::policy::Policy;
use serde_json::json;

use super::Export;
use crate::scan::Server;

pub fn export(servers: &[&Server], policy: &Policy) -> Export {
    let mut export = Export::default();
    let mut allowed = Vec::new();
    for (_, entry) in export.each(servers, |server| entry(server, policy)) {
        if !allowed.contains(&entry) {
            allowed.push(entry);
        }
    }
    let settings = json!({ "allowManagedMcpServersOnly": true, "allowedMcpServers": allowed });
    export.files.insert("managed-settings.json".into(), settings);
    export
}

/// Never by `serverName`, which any server can take.
fn entry(server: &Server, policy: &Policy) -> Result<Json, String> {
    let Server { entry, shown, known, .. } = server;
    if entry.settings.is_remote() {
        let url = entry.plain_url(shown, |host| policy.names_remote(host));
        let url = url.ok_or("its host may be a secret; name it under allow.remotes")?;
        return Ok(json!({ "serverUrl": url }));
    }
    let launch = known.release.as_ref().and_then(|release| release.server.launch.as_ref());
    let words = launch.iter().flat_map(|it| it.args.iter().chain(&it.command)).cloned();
    let command = entry.plain_command(&Vec::from_iter(words), |host| policy.names_remote(host));
    let command = command.ok_or("an argument may be a secret; pass it as ${VARIABLE}")?;
    Ok(json!({ "serverCommand": command }))
}
