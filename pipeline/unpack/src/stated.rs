//! The variables that a package's own files say it reads. Their example values are never taken.

use mcp_passport_manifest::{Folder, entries};
use mcp_passport_model::text::{excerpt, names_a_secret};
use mcp_passport_model::{Json, StatedVariable};

const SERVER_JSON: &str = "server.json";
const BUNDLE_MANIFEST: &str = "manifest.json";
const EXAMPLES: [&str; 6] =
    [".env.example", ".env.sample", ".env.template", "env.example", "example.env", ".env-example"];
const MOST_VARIABLES: usize = 200;
const DESCRIPTION_WIDTH: usize = 200;

/// Each name once, from the file that says most.
pub fn variables(folder: Folder) -> Vec<StatedVariable> {
    let examples = EXAMPLES.iter().filter_map(|file| Some(of_example(file, &folder.text(file)?)));
    let all = of_server_json(&folder.json(SERVER_JSON))
        .into_iter()
        .chain(of_bundle(&folder.json(BUNDLE_MANIFEST)))
        .chain(examples.flatten());
    let mut found: Vec<StatedVariable> = Vec::new();
    for variable in all.filter(|variable| is_name(&variable.name)) {
        if found.len() < MOST_VARIABLES && found.iter().all(|it| it.name != variable.name) {
            found.push(variable);
        }
    }
    found
}

fn is_name(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_alphabetic())
        && word.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        && word.len() <= 100
}

fn stated(name: &str, source: &str, description: Option<&str>) -> StatedVariable {
    // A token that is cut short would no longer be seen for one.
    let shown = |text: &str| excerpt(&mcp_passport_model::secret::redact(text), DESCRIPTION_WIDTH);
    StatedVariable {
        name: name.to_owned(),
        source: source.to_owned(),
        description: description.map(shown).filter(|text| !text.is_empty()),
        required: false,
        secret: names_a_secret(name),
    }
}

/// The official registry's format. Before September 2025 its keys were in snake case.
fn of_server_json(manifest: &Json) -> Vec<StatedVariable> {
    let packages = manifest["packages"].as_array().into_iter().flatten();
    let lists = packages.flat_map(|it| [&it["environmentVariables"], &it["environment_variables"]]);
    let read = |variable: &Json| {
        let is = |keys: [&str; 2]| keys.iter().any(|key| variable[key] == true);
        let own = stated(variable["name"].as_str()?, SERVER_JSON, variable["description"].as_str());
        let secret = own.secret || is(["isSecret", "is_secret"]);
        Some(StatedVariable { required: is(["isRequired", "is_required"]), secret, ..own })
    };
    lists.filter_map(Json::as_array).flatten().filter_map(read).collect()
}

/// An `.mcpb` bundle fills variables from the settings that it asks its user for.
fn of_bundle(manifest: &Json) -> Vec<StatedVariable> {
    let read = |(name, value): (&String, &Json)| {
        let key = value.as_str()?.split_once("${user_config.")?.1.split_once('}')?.0;
        let setting = &manifest["user_config"][key];
        let own = stated(name, BUNDLE_MANIFEST, setting["description"].as_str());
        let required = setting["required"] == true && setting["default"].is_null();
        Some(StatedVariable { required, secret: own.secret || setting["sensitive"] == true, ..own })
    };
    entries(&manifest["server"]["mcp_config"]["env"]).filter_map(read).collect()
}

/// Lines `NAME=VALUE`, also in comments, each described by the comment just above it.
fn of_example(file: &str, text: &str) -> Vec<StatedVariable> {
    let mut found = Vec::new();
    let mut comment = None;
    for line in text.lines().map(str::trim) {
        let content = line.trim_start_matches(['#', ' ']);
        let name =
            content.trim_start_matches("export ").split_once('=').map(|(name, _)| name.trim());
        match name.filter(|name| is_name(name) && !name.contains(char::is_lowercase)) {
            Some(name) => found.push(stated(name, file, comment.take())),
            None => comment = line.starts_with('#').then_some(content),
        }
    }
    found
}
