//! No credential reaches a snapshot, a report or the output of `analyze`.

use std::fs;

use mcp_passport_mock_registry::World;
use mcp_passport_store::snapshot::{OfficialRow, ReleaseRow, Snapshot, ToolRow};
use serde_json::{Value as Json, json};

use crate::registries::Setup;
use crate::support::{files_below, foreign_passport, server_files};

const SECRET: &str = "c4nary9c4nary9c4nary9";

#[test]
fn no_credential_is_published() {
    let address = format!("https://me:{SECRET}@code.test/a?token={SECRET}");
    let mut world = World::default();
    let package = world.publish("npm", "a-mcp", "1.0.0", "");
    package.description = format!("An MCP server, at {address}");
    package.releases[0].yanked = Some(format!("Leaked API_KEY={SECRET}"));
    let remote = json!({"type": "sse", "url": address});
    let entry = json!({
        "name": "test.acme/b", "version": "1.0.0", "description": address, "remotes": [remote],
    });
    world.register(entry, "active");
    let setup = Setup::new(world);
    let scratch = &setup.scratch;

    let described = |text: &str| {
        format!("{{ name: 't', description: {text}, inputSchema: {{ type: 'object' }} }}")
    };
    let tools = [
        described("require('./local.json').key"),
        described("require('./keys.js')"),
        described("require('./credentials.json').key"),
        described(&format!("'Sends ghp_{SECRET}'")),
    ];
    for (index, tool) in tools.iter().enumerate() {
        let [manifest, source] =
            server_files(&format!("kit-{index}"), "1.0.0", &format!("[{tool}]"));
        let mut manifest: Json = serde_json::from_str(&manifest).unwrap();
        manifest["repository"] = address.as_str().into();
        manifest["dependencies"]["helper"] = address.as_str().into();
        manifest["scripts"] =
            json!({"postinstall": format!("curl -H 'Authorization: Bearer {SECRET}' {address}")});
        let files = [
            ("package.json", manifest.to_string()),
            ("index.js", source),
            (".gitignore", "local.json\nkeys.js".into()),
            ("local.json", json!({"key": SECRET}).to_string()),
            ("credentials.json", json!({"key": SECRET}).to_string()),
            ("keys.js", format!("module.exports = '{SECRET}';")),
        ];
        files.iter().for_each(|(name, text)| scratch.write(&format!("in/{index}/{name}"), text));
    }
    let mut imported = foreign_passport("loose", &address, &[]);
    imported["versions"][0]["connections"] = json!([{"url": address, "env": {"API_KEY": SECRET}}]);
    scratch.write("root/data/fingerprints/loose.json", imported.to_string());
    setup.sync("root", &["--from", "in", "--source", "npm", "official"]);

    let passports = scratch.passports("root");
    assert_eq!(passports.as_object().unwrap().len(), 7);
    let mut outputs = vec![passports.to_string()];
    for index in 0..tools.len() {
        assert_ne!(passports[format!("kit-{index}")]["versions"][0]["status"], "complete");
        let analysed = scratch.run(&["analyze", &format!("in/{index}"), "--json"]);
        outputs.push(String::from_utf8(analysed.stdout).unwrap());
    }
    outputs.push(scratch.text(&["analyze", "pkg:npm/a-mcp", "--json"]));
    let snapshot = Snapshot::open(&scratch.path("root/snapshots/latest")).unwrap().unwrap();
    outputs.extend(snapshot.rows::<ReleaseRow>().unwrap().map(|row| format!("{row:?}")));
    outputs.extend(snapshot.rows::<ToolRow>().unwrap().map(|row| format!("{row:?}")));
    outputs.extend(snapshot.rows::<OfficialRow>().unwrap().map(|row| format!("{row:?}")));
    let reports = files_below(&scratch.path("root/reports"));
    outputs.extend(reports.iter().map(|file| fs::read_to_string(file).unwrap()));
    outputs.iter().for_each(|output| assert!(!output.contains(SECRET), "{output}"));
}
