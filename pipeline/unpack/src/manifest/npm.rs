//! `package.json`, or Deno's `deno.json`.

use mcp_passport_manifest::npm;
use mcp_passport_model::json::{is_truthy, without_lone_surrogates};
use mcp_passport_model::{Json, PackageInfo};

use super::{Folder, Reading, entries, named, person, string, string_or, strings};

pub fn read(folder: Folder) -> Reading {
    let parse = |file| {
        folder.parsed(file, |text| serde_json::from_str::<Json>(&without_lone_surrogates(text)))
    };
    let Some(manifest) = parse("package.json")?.or_else(|| parse("deno.json").ok()?) else {
        return Ok(None);
    };
    // A nameless one that only sets the module type or lists tooling marks no package.
    let runs_something =
        ["dependencies", "bin", "imports"].iter().any(|key| !manifest[key].is_null());
    let Some(name) = string(&manifest["name"]).or(runs_something.then(|| folder.name().into()))
    else {
        return Ok(None);
    };
    let mut unpacked = named("npm", &name);
    unpacked.version = string(&manifest["version"]).unwrap_or_default();
    unpacked.package = PackageInfo {
        description: string(&manifest["description"]),
        author: person(&manifest["author"]),
        repository_url: string_or(&manifest["repository"], "url").map(|url| web_address(&url)),
        homepage_url: string(&manifest["homepage"]),
        license: string_or(&manifest["license"], "type")
            .or_else(|| string(&manifest["licenses"][0]["type"])),
        keywords: strings(&manifest["keywords"]),
        ..PackageInfo::default()
    };
    // npm refuses to publish on any true value.
    unpacked.release.private =
        is_truthy(&manifest["private"]) || manifest["publishConfig"]["access"] == "restricted";
    let dependencies = folder.tree.npm.borrow_mut().dependencies(*folder, &manifest);
    unpacked.release.dependencies = npm::declared(&dependencies);
    unpacked.resolved = Some(dependencies);
    unpacked.release.commands = match &manifest["bin"] {
        Json::String(_) => name.rsplit('/').take(1).map(str::to_owned).collect(),
        commands => entries(commands).map(|(command, _)| command.clone()).collect(),
    };
    for hook in ["preinstall", "install", "postinstall"] {
        unpacked
            .release
            .install_scripts
            .extend(string(&manifest["scripts"][hook]).map(|command| (hook.into(), command)));
    }
    Ok(Some(unpacked))
}

/// The page of a repository that is given as a Git URL or as `owner/name`.
fn web_address(repository: &str) -> String {
    let address = repository.trim_start_matches("git+").trim_end_matches(".git");
    if let Some(rest) =
        ["git://", "ssh://git@", "git@"].iter().find_map(|prefix| address.strip_prefix(prefix))
    {
        return format!("https://{}", rest.replacen(':', "/", 1));
    }
    let shorthand = address.strip_prefix("github:").unwrap_or(address);
    match shorthand.split_once('/') {
        Some((owner, name)) if !owner.contains([':', '.']) && !name.contains('/') => {
            format!("https://github.com/{shorthand}")
        }
        _ => address.into(),
    }
}
