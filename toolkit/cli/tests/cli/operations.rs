//! The runbook's steps: exporting a snapshot, and getting the last one back from GitHub.

use std::fs;

use mcp_passport_mock_registry::{Fault, Mock, Response, World};
use mcp_passport_model::hash::sha256;
use serde_json::{Value as Json, json};

use crate::support::{Scratch, files_below, tool};

const TOKEN: &str = "canary-123";
const UPDATE: &[&str] = &["update", "--github", "acme/data", "--if-published", "--root", "copy"];

fn exported() -> Scratch {
    let scratch = Scratch::new();
    scratch.npm_server("kit.tgz", "kit", "1.0.0", &json!([tool("a", "")]));
    scratch.text(&["sync", "--from", "kit.tgz"]);
    scratch.text(&["export-snapshot", "assets"]);
    scratch
}

fn release(tag: &str, day: u32, assets: Json) -> Json {
    let published_at = format!("2026-01-{day:02}T00:00:00Z");
    json!({ "tag_name": tag, "draft": false, "published_at": published_at, "assets": assets })
}

/// GitHub's API, and the other host that it sends downloads to.
struct Github {
    api: Mock,
    storage: Mock,
}

impl Github {
    /// Answers every request of the API alike.
    fn answering(scratch: &Scratch, answer: Response) -> Self {
        let api = Mock::start(World::default());
        let config = format!("[http]\nbackoff = 0.001\n[endpoints]\ngithub = '{}'\n", api.url());
        scratch.write("home/.config/mcp-passport/mcp-passport.toml", config);
        api.sabotage(move |_| Some(Fault::Answer(answer.clone())));
        Self { api, storage: Mock::start(World::default()) }
    }

    /// Has the files of assets/ as its last dataset, on the second page of its releases.
    fn publishing(scratch: &Scratch) -> Self {
        let github = Self::answering(scratch, Response::status(404));
        let files = files_below(&scratch.path("assets"));
        let names = files.iter().map(|file| file.file_name().unwrap().to_str().unwrap());
        let assets =
            names.enumerate().map(|(id, name)| json!({ "id": id, "name": name })).collect();
        let mut draft = release("dataset-c", 9, json!([]));
        draft["draft"] = true.into();
        let first =
            json!([draft, release("v1.0.0", 8, json!([])), release("dataset-z", 1, json!([]))]);
        let second = json!([release("dataset-b", 2, assets)]);
        let storage = github.storage.url().to_string();
        github.api.sabotage(move |request| {
            let path = request.path.strip_prefix("/repos/acme/data/releases")?;
            Some(Fault::Answer(match path.strip_prefix("/assets/") {
                Some(_) if request.header("accept") != "application/octet-stream" => return None,
                Some(id) => Response::redirect(&format!("{storage}/{id}")),
                None if request.query.contains_key("page") => Response::json(second.clone()),
                None => Response::json(first.clone()).header("Link", "<?page=2>; rel=\"next\""),
            }))
        });
        github.storage.sabotage(move |request| {
            let id: usize = request.path[1..].parse().ok()?;
            Some(Fault::Answer(Response::ok(fs::read(&files[id]).ok()?)))
        });
        github
    }
}

#[test]
fn an_export_has_every_file_with_its_sum() {
    let scratch = exported();
    let version = scratch.text(&["export-snapshot", "again"]);
    assert!(scratch.path("snapshots").join(version.trim()).is_dir());
    let sums = fs::read_to_string(scratch.path("again/SHA256SUMS")).unwrap();
    let snapshot = scratch.snapshot(".");
    assert_eq!(sums.lines().count(), snapshot.len());
    for (name, digest) in snapshot {
        assert_eq!(sha256(fs::read(scratch.path("again").join(&name)).unwrap()), digest);
        assert!(sums.contains(&format!("{}  {name}\n", &digest["sha256:".len()..])));
    }
}

#[test]
fn an_export_refuses_a_used_folder_and_a_damaged_snapshot() {
    let scratch = exported();
    assert!(scratch.error(&["export-snapshot", "assets"]).contains("is not empty"));
    assert!(scratch.error(&["export-snapshot", "new", "--root", "none"]).contains("no snapshot"));
    scratch.write("snapshots/latest/tools.parquet", "damaged");
    assert!(scratch.error(&["export-snapshot", "new"]).contains("does not match its manifest"));
    assert!(!scratch.path("new").exists());
}

#[test]
fn update_gets_the_last_dataset_and_gives_the_token_to_the_api_alone() {
    let scratch = exported();
    let github = Github::publishing(&scratch);
    let output = scratch.command(UPDATE).env("MCP_PASSPORT_TOKEN_GITHUB", TOKEN).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    assert_eq!(scratch.snapshot("copy"), scratch.snapshot("."));
    assert!(github.api.take_log().iter().all(|sent| sent.header("authorization").contains(TOKEN)));
    assert!(github.storage.take_log().iter().all(|sent| sent.header("authorization").is_empty()));
    assert_eq!(scratch.json(UPDATE)["is_new"], false);
}

#[test]
fn update_installs_nothing_of_a_damaged_or_partial_release() {
    let scratch = exported();
    scratch.write("assets/tools.parquet", "damaged");
    let _github = Github::publishing(&scratch);
    assert!(scratch.error(UPDATE).contains("tools.parquet does not match"));
    fs::remove_file(scratch.path("assets/tools.parquet")).unwrap();
    let _github = Github::publishing(&scratch);
    assert!(scratch.error(UPDATE).contains("the release has no tools.parquet"));
    assert!(!scratch.path("copy/snapshots/latest").exists());
}

#[test]
fn only_a_whole_list_without_a_dataset_means_that_none_is_published() {
    let scratch = Scratch::new();
    let _github = Github::answering(&scratch, Response::json(json!([release("v1", 1, json!([]))])));
    assert_eq!(scratch.json(UPDATE)["dataset_version"], Json::Null);
    assert!(scratch.error(&UPDATE[..3]).contains("has published no snapshot"));
    for answer in [Response::status(404), Response::status(500), Response::ok("{}")] {
        let _github = Github::answering(&scratch, answer);
        assert!(scratch.error(UPDATE).contains("cannot list the releases"));
    }
    assert!(scratch.error(&["update", "--github", "acme"]).contains("OWNER/NAME"));
}

#[test]
fn only_endpoints_holds_for_redirects() {
    let scratch = exported();
    let github = Github::publishing(&scratch);
    let output = scratch.command(UPDATE).arg("--only-endpoints").output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("outside the given endpoints"));
    assert!(github.storage.take_log().is_empty());
}

#[test]
fn sync_leaves_the_readmes_of_a_checkout_alone() {
    let scratch = Scratch::new();
    let readmes = ["snapshots/README.md", "reports/README.md"];
    readmes.iter().for_each(|readme| scratch.write(readme, "kept"));
    for version in ["1.0.0", "1.0.1"] {
        scratch.npm_server("kit.tgz", "kit", version, &json!([tool("a", "")]));
        scratch.text(&["sync", "--from", "kit.tgz"]);
    }
    for readme in readmes {
        assert_eq!(fs::read_to_string(scratch.path(readme)).unwrap(), "kept");
    }
}
