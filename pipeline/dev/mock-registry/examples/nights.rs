//! usage: nights PLAN
//!
//! Serves every registry under its quotas, for the simulation of the scheduled build. PLAN is JSON:
//! `speed`, `github_requests`, `docker_pulls`, the folder of `releases`, and for each of `sources`
//! its `packages`, the `releases` of each, and `others`, which only screening can rule out.
//!
//! It prints the endpoints on one line. Each line of standard input then ends a day, and is answered
//! with how many of each source's `others` have been screened, as JSON.

#![allow(clippy::print_stdout, reason = "a tool for developers")]

use std::collections::{BTreeMap, BTreeSet};

use mcp_passport_mock_registry::{Mock, Quotas, World};
use serde_json::{Value as Json, json};

/// So few are servers because a simulated night is too short to analyse more.
const SERVERS_PER_SOURCE: u64 = 2;
/// The most starred repositories hold a Go module or a Maven artifact, in turns.
const NAMING_REPOSITORIES: u64 = 8;

fn name_of(source: &str, index: u64) -> String {
    match source {
        "maven" => format!("test.acme:bean-{index}-mcp"),
        "go" => format!("github.com/acme/tree-{}-mcp", 2 * index),
        "github" if index % 100 == 50 => format!("blocked/tree-{index}-mcp"),
        "github" if index % 100 == 99 => format!("walled/tree-{index}-mcp"),
        "github" | "docker" => format!("acme/tree-{index}-mcp"),
        _ => format!("kit-{index}-mcp"),
    }
}

/// What a package holds that costs nothing to analyse.
fn plain_files(source: &str, index: u64, version: &str) -> Vec<(String, String)> {
    let name = name_of(source, index);
    let (path, text) = match source {
        "github" if index < NAMING_REPOSITORIES && index.is_multiple_of(2) => {
            ("go.mod".into(), format!("module {}\n", name_of("go", index / 2)))
        }
        "github" if index < NAMING_REPOSITORIES => {
            let artifact = format!("<artifactId>bean-{}-mcp</artifactId>", index / 2);
            ("pom.xml".into(), format!("<project><groupId>test.acme</groupId>{artifact}</project>"))
        }
        "npm" | "github" => {
            let name = name.rsplit('/').next();
            ("package.json".into(), json!({ "name": name, "version": version }).to_string())
        }
        "pypi" => (
            format!("kit-{version}.dist-info/METADATA"),
            format!("Name: {name}\nVersion: {version}\n"),
        ),
        "cargo" => {
            ("Cargo.toml".into(), format!("[package]\nname = {name:?}\nversion = {version:?}\n"))
        }
        "go" => ("go.mod".into(), format!("module {name}\n")),
        _ => ("README".into(), String::new()),
    };
    vec![(path, text)]
}

fn fill(world: &mut World, source: &str, plan: &Json) {
    let number = |key: &str| plan[key].as_u64().unwrap_or_default();
    for index in 0..number("packages") {
        let name = name_of(source, index);
        if source == "official" {
            let remote =
                json!({ "type": "streamable-http", "url": format!("https://{name}.test/mcp") });
            let name = format!("test.acme/{name}");
            world.register(
                json!({ "name": name, "version": "1.0.0", "remotes": [remote] }),
                "active",
            );
            continue;
        }
        for minor in 0..number("releases") {
            let version = format!("{}1.{minor}.0", if source == "go" { "v" } else { "" });
            let is_server = matches!(source, "npm" | "pypi")
                && index < SERVERS_PER_SOURCE
                && minor + 1 == number("releases");
            let package = match is_server {
                true => world.publish(source, &name, &version, "Greets."),
                false => world.publish_files(
                    source,
                    &name,
                    &version,
                    &plain_files(source, index, &version),
                ),
            };
            package.downloads = 1_000_000 / (index + 1);
            let is_go = index < NAMING_REPOSITORIES && index.is_multiple_of(2);
            package.language = is_go.then_some("Go");
        }
    }
    for index in 0..number("others") {
        world.publish_files(source, &format!("other-{index}"), "1.0.0", &[]).uses_sdk = false;
    }
}

fn main() {
    let plan: Json =
        std::env::args().nth(1).and_then(|plan| plan.parse().ok()).expect("usage: nights PLAN");
    let mut world = World::default();
    for (source, plan) in plan["sources"].as_object().into_iter().flatten() {
        fill(&mut world, source, plan);
    }
    world.publish_files(
        "github",
        "docker/mcp-registry",
        "main",
        &[("README".into(), String::new())],
    );
    world.published = plan["releases"].as_str().map(Into::into);
    world.hub_search_cap = Some(200);
    world.maven_counts_pages = true;
    let mock = Mock::start(world);
    let mut quotas = Quotas::new(plan["speed"].as_f64().unwrap_or(1.0));
    quotas.github_requests = plan["github_requests"].as_u64().unwrap_or(1000) as u32;
    quotas.docker_pulls = plan["docker_pulls"].as_u64().unwrap_or(100) as u32;
    *mock.quotas() = Some(quotas);
    println!("{}", mock.endpoints().join(" "));
    let mut screened = BTreeMap::<_, BTreeSet<_>>::new();
    for _ in std::io::stdin().lines() {
        for request in mock.take_log().into_iter().filter(|request| request.status == 200) {
            let parts = Vec::from_iter(request.path.split('/').map(String::from));
            let name = parts.iter().find(|part| part.starts_with("other-"));
            screened.entry(parts[1].clone()).or_default().extend(name.cloned());
        }
        println!(
            "{}",
            Json::from_iter(screened.iter().map(|(source, names)| (source, names.len())))
        );
        mock.quotas().iter_mut().for_each(|quotas| quotas.skip(18.0 * 3600.0));
    }
}
