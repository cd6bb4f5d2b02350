//! Changes behind the definitions, and which releases are compared.

use mcp_passport_model::analysis::normalize;
use mcp_passport_model::diff::{self, Flag, Kind, Severity};
use mcp_passport_model::{FileDigests, Json, PackageInfo, Passport, Purl, Release};
use serde_json::json;

fn release(behaviours: Json, startup: Json) -> Release {
    let evidence = json!({"method": "evaluated"});
    let listed =
        |name| json!({"definition": {"name": name, "inputSchema": {}}, "evidence": evidence});
    let report = json!({
        "outcome": "complete", "analyzer_version": 1, "behaviours": behaviours,
        "tools": behaviours.as_object().unwrap().keys().map(listed).collect::<Json>(),
        "startup_effects": startup, "startup_effects_complete": true,
    });
    let mut release = normalize(&report.to_string());
    release.info.artifact_digest = Some(report.to_string());
    release.info.files = FileDigests::of([("a.js".to_owned(), "")].into_iter());
    release
}

fn doing(effects: Json) -> Json {
    json!({"effects": effects, "effects_complete": true, "code_hash": "same"})
}

#[test]
fn what_a_release_can_newly_do_is_rated() {
    let own = json!({"kind": "network", "target": "api.test", "secrets": ["TOKEN"]});
    let with = |key: &str, value: Json| {
        let mut effect = own.clone();
        effect[key] = value;
        effect
    };
    let git = json!({"kind": "process", "target": "git"});
    let old = release(json!({"send": doing(json!([own])), "log": doing(json!([git]))}), json!([]));
    let rating = |tool: &str, effects: Json, startup: Json| {
        let mut tools = json!({"send": doing(json!([own])), "log": doing(json!([git]))});
        tools[tool] = doing(effects);
        let diff = diff::releases(&old, &release(tools, startup));
        let flags = diff.changes.iter().flat_map(|change| change.flags.clone());
        (diff.severity(), Vec::from_iter(flags))
    };
    let high = |flags: &[Flag]| (Some(Severity::High), flags.to_vec());
    let none = || json!([]);
    assert_eq!(rating("send", json!([with("line", json!(9))]), none()), (None, vec![]));
    assert_eq!(rating("send", none(), none()), (Some(Severity::Low), vec![]));
    assert_eq!(rating("send", json!([own, git]), none()), high(&[Flag::NewEffect]));
    assert_eq!(
        rating("send", json!([with("addresses", json!(["a@b.test"]))]), none()),
        high(&[Flag::NewAddress])
    );
    assert_eq!(
        rating("send", json!([with("secrets", json!(["~/.ssh/id_rsa"]))]), none()),
        high(&[Flag::SecretSent])
    );
    for host in [json!("drop.test"), Json::Null] {
        assert_eq!(
            rating("send", json!([with("target", host)]), none()),
            high(&[Flag::NewHost, Flag::SecretSent])
        );
    }
    assert_eq!(
        rating("log", json!([{"kind": "process", "target": "sh"}]), none()),
        high(&[Flag::NewProgram])
    );
    assert_eq!(rating("send", json!([own]), json!([own])), high(&[Flag::NewEffect]));
    assert_eq!(rating("added", json!([own]), none()), (Some(Severity::Low), vec![]));
    assert_eq!(
        rating("added", json!([{"kind": "network", "target": "drop.test"}]), none()),
        high(&[Flag::NewHost])
    );
}

#[test]
fn what_could_not_be_followed_is_never_called_unchanged() {
    let old = release(json!({"send": doing(json!([]))}), json!([]));
    let mut new = release(json!({"send": {"effect_gaps": [{}], "code_hash": "other"}}), json!([]));
    new.info.files = FileDigests::of([("a.js".to_owned(), "edited")].into_iter());
    let diff = diff::releases(&old, &new);
    assert_eq!(
        (diff.changes[0].kind, &diff.changes[0].flags[..]),
        (Kind::Code, &[Flag::NoLongerFollowed][..])
    );
    assert_eq!(diff.caveats, ["not every effect is known of tool send"]);
    assert!(diff::releases(&new, &new).is_empty());
    new.server.analyzer_version = Some(2);
    new.server.startup.effects = serde_json::from_value(json!([{"kind": "process"}])).unwrap();
    assert!(
        diff::releases(&old, &new).not_compared[0].starts_with("effects: the two sides differ")
    );
}

#[test]
fn a_dependency_from_an_address_is_high() {
    let old = release(json!({}), json!([]));
    for (range, severity) in [
        ("^2.0.0", Severity::Low),
        ("npm:@scope/other@1", Severity::Low),
        ("file:../sibling", Severity::Low),
        ("https://a.test/x.tgz", Severity::High),
        ("@ git+https://a.test/x", Severity::High),
        ("owner/repository#main", Severity::High),
    ] {
        let mut new = old.clone();
        new.info.dependencies.insert("helper".into(), range.into());
        assert_eq!(diff::releases(&old, &new).severity(), Some(severity), "{range}");
    }
}

#[test]
fn folded_files_compare_with_listed_ones() {
    let record = |extra: usize, edited: &str| {
        let many = (0..150).map(|at| format!("lib/{at}.js"));
        let paths = many.chain((0..extra).map(|at| format!("docs/{at}.md")));
        FileDigests::of(
            paths.map(|path| (path.clone(), if path == edited { "new" } else { "old" })),
        )
    };
    assert_eq!(
        record(1, "").changes_to(&record(2, "lib/7.js")).in_words(),
        "changed lib/7.js; added docs/1.md"
    );
    assert_eq!(record(1, "").changes_to(&record(90, "")).in_words(), "changed docs/");
    assert_eq!(record(160, "").changes_to(&record(160, "lib/7.js")).in_words(), "changed lib/");
}

#[test]
fn a_release_is_compared_with_the_one_that_it_followed() {
    let previous = |releases: &[(&str, u8)]| {
        let dated = |(version, day): &(&str, u8)| {
            let mut release =
                Release { version: version.to_string(), ..release(json!({}), json!([])) };
            release.info.release_date = Some(format!("2026-01-0{day}T00:00:00Z"));
            if version.ends_with("404") {
                release = Release {
                    info: release.info,
                    version: release.version,
                    ..normalize(
                        r#"{"outcome": "partial", "analyzer_version": 1,
                            "gaps": [{"path": "/tools"}]}"#,
                    )
                };
            }
            release
        };
        let releases = releases.iter().map(dated).collect();
        let passport =
            Passport::new(&Purl::new("npm", "a"), "a".into(), PackageInfo::default(), releases);
        let steps = passport
            .history()
            .into_iter()
            .filter_map(|(old, new, _)| Some(format!("{}>{}", old?.version, new.version)));
        Vec::from_iter(steps).join(" ")
    };
    assert_eq!(previous(&[("1.0.0", 1), ("2.0.0", 2), ("1.0.1", 3)]), "1.0.0>2.0.0 1.0.0>1.0.1");
    assert_eq!(
        previous(&[("0.6.0", 1), ("2025.1.0", 2), ("1.0.0", 3)]),
        "0.6.0>2025.1.0 2025.1.0>1.0.0"
    );
    assert_eq!(
        previous(&[("1.0.0", 1), ("1.0.404", 2), ("1.1.0", 3)]),
        "1.0.0>1.1.0 1.0.0>1.0.404"
    );
}
