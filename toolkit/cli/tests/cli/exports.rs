use std::fs;

use serde_json::json;

use crate::support::{Scratch, foreign_passport, tool};

fn with_catalog() -> Scratch {
    let scratch = Scratch::new();
    let mut local = foreign_passport("@acme/my_kit", "", &[tool("a", "")]);
    local["versions"][0]["connections"] = json!([{"type": "stdio", "command": "sh", "args": ["-c", "x"], "env": {"API_KEY": "canary"}}]);
    local["versions"][0]["dependencies"] = json!({"zod": "^4"});
    let mut remote = foreign_passport("far", "", &[]);
    remote["ecosystem"] = "generic".into();
    remote["purl"] = "pkg:generic/far".into();
    remote["versions"][0]["connections"] =
        json!([{"type": "http", "deploymentUrl": "https://example.org/mcp"}]);
    scratch.write("passports.json.gz", json!([local, remote]).to_string());
    scratch
}

#[test]
fn each_client_gets_its_own_shape_pinned_and_with_placeholders() {
    let scratch = with_catalog();
    let all = scratch.json(&["export-config", "@acme/my_kit", "--all-clients"]);
    let entry = json!({"command": "npx", "args": ["-y", "@acme/my_kit@1.0.0"], "env": {"API_KEY": "<API_KEY>"}});
    for (client, section) in [
        ("claude", "mcpServers"),
        ("cursor", "mcpServers"),
        ("gemini", "mcpServers"),
        ("codex", "mcp_servers"),
    ] {
        assert_eq!(all[client][section]["acme-my-kit"], entry, "{client}");
    }
    assert_eq!(all["vscode"]["servers"]["acme-my-kit"]["type"], "stdio");
    assert_eq!(all["zed"]["context_servers"]["acme-my-kit"]["command"]["path"], "npx");
    assert_eq!(
        all["docker"]["dockerCommand"],
        "docker run -i --rm -e 'API_KEY=<API_KEY>' node:22-alpine npx -y @acme/my_kit@1.0.0"
    );

    let all = scratch.json(&["export-config", "far", "--all-clients"]);
    for (client, field) in [("cursor", "url"), ("windsurf", "serverUrl"), ("gemini", "httpUrl")] {
        assert_eq!(all[client]["mcpServers"]["far"][field], "https://example.org/mcp");
    }
    assert!(scratch.error(&["export-config", "nothing"]).contains("not in the catalog"));
}

#[test]
fn an_edit_moves_the_pin_and_keeps_all_else() {
    let scratch = with_catalog();
    let jsonc = "\u{feff}{\r\n  // mine\r\n  \"mcpServers\": {\r\n    \"other\": {\"url\": \
        \"x\"}, /* kept */\r\n    \"acme-my-kit\": {\"command\": \"npx\", \"args\": [\"-y\", \
        \"@acme/my_kit@0.9.0\", /* here */ \"/data\"], \"env\": {\"API_KEY\": \"mine\"}},\r\n  \
        },\r\n}\r\n";
    let toml = "# mine\nmodel = 'x'\n\n[mcp_servers.acme-my-kit]\ncommand = \"npx\"\nargs = \
        [\"-y\", \"@acme/my_kit@0.9.0\"] # kept\nenv = { API_KEY = 'mine' }\n";
    for (client, before) in [("cursor", jsonc), ("codex", toml)] {
        scratch.write("config", before);
        let edit = ["export-config", "@acme/my_kit", "--client", client, "--config", "config"];
        assert_eq!(
            [scratch.json(&edit)["changed"].take(), scratch.json(&edit)["changed"].take()],
            [true, false]
        );
        assert_eq!(
            fs::read_to_string(scratch.path("config")).unwrap(),
            before.replace("0.9.0", "1.0.0")
        );

        scratch.text(&["export-config", "far", "--client", client, "--config", "config"]);
        let after = fs::read_to_string(scratch.path("config")).unwrap();
        assert!(
            after.contains("example.org") && after.contains("kept") && after.contains("1.0.0"),
            "{after}"
        );

        scratch.write("config", "{\n\"canary\" = ");
        let error = scratch.error(&edit);
        assert!(error.contains("at line") && !error.contains("canary"), "{error}");
    }
    scratch.text(&["export-config", "far", "--target", "vscode", "--config", "new/mcp.json"]);
    let created: serde_json::Value =
        serde_json::from_slice(&fs::read(scratch.path("new/mcp.json")).unwrap()).unwrap();
    assert_eq!(created, scratch.json(&["export-config", "far", "--client", "vscode"]));
}

#[test]
fn a_bill_of_materials_gives_a_range_as_no_version() {
    let scratch = with_catalog();
    let cyclonedx = scratch.json(&["export-sbom", "--all"]);
    assert_eq!(
        cyclonedx["dependencies"][0],
        json!({"ref": "pkg:npm/%40acme/my_kit@1.0.0", "dependsOn": ["pkg:npm/zod"]})
    );
    assert!(
        cyclonedx["components"][2]["name"] == "zod"
            && cyclonedx["components"][2]["version"].is_null()
    );
    let spdx = scratch.json(&["export-sbom", "--passport", "@acme/my_kit", "--format", "spdx"]);
    assert_eq!(spdx["relationships"][1]["relatedSpdxElement"], spdx["packages"][1]["SPDXID"]);
}
