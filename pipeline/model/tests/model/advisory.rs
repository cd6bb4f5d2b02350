use mcp_passport_model::advisory::{Advisory, compare};
use serde_json::{Value, json};

#[test]
fn versions_are_in_each_ecosystem_s_own_order() {
    for (ecosystem, rising) in [
        ("npm", "1.0.0-2 1.0.0-10 1.0.0-a 1.0.0-a.1 1.0.0-a.b 1.0.0=1.0.0+build 1.9.0 1.10.0"),
        ("golang", "v0.0.0-20200101000000-abc v0.1.0=0.1.0 v2.0.0+incompatible=2.0.0"),
        ("pypi", "1.0.dev1 1.0a1 1.0rc1 1.0=1.0.0 1.0.post1 2025.7.1 1!0.1"),
        ("nuget", "1.0.0-Alpha=1.0.0-alpha 1.0.0-beta 1.0=1.0.0.0 1.0.0.1"),
        (
            "maven",
            "1-a1=1-alpha-1 1-m1 1-cr1=1-RC1 1-SNAPSHOT 1=1.0.Final=1.0.0 1-sp 1-jre 1-1 1.0.1",
        ),
    ] {
        let steps = Vec::from_iter(rising.split(' ').enumerate());
        let versions =
            Vec::from_iter(steps.iter().flat_map(|(at, it)| it.split('=').map(move |it| (at, it))));
        for ((one_at, one), (other_at, other)) in
            versions.iter().flat_map(|a| versions.iter().map(move |b| (a, b)))
        {
            assert_eq!(compare(ecosystem, one, other), one_at.cmp(other_at), "{one} {other}");
        }
    }
}

#[test]
fn a_range_is_a_timeline_of_events_in_any_order() {
    let affected = |events: Value| {
        let advisory: Advisory = serde_json::from_value(json!({"ranges": [events]})).unwrap();
        let versions = ["0.0.0-a", "1.0.0", "2.0.0", "3.0.0", "4.0.0"];
        String::from_iter(versions.map(|it| if advisory.affects("npm", it) { 'x' } else { '.' }))
    };
    let [first, from_two] = [json!({"introduced": "0"}), json!({"introduced": "2.0.0"})];
    assert_eq!(affected(json!([first])), "xxxxx");
    assert_eq!(affected(json!([first, {"fixed": "2.0.0"}])), "xx...");
    assert_eq!(affected(json!([first, {"last_affected": "2.0.0"}])), "xxx..");
    assert_eq!(affected(json!([{"last_affected": "2.0.0"}, from_two])), "..x..");
    assert_eq!(affected(json!([{"fixed": "4.0.0"}, from_two, {"fixed": "1.0.0"}, first])), "x.xx.");
    assert_eq!(affected(json!([first, from_two, {"fixed": "2.0.0"}, {"fixed": "3.0.0"}])), "xxx..");
    assert_eq!(affected(json!([from_two, {"limit": "3.0.0"}])), "..x..");
    assert_eq!(affected(json!([from_two, {"limit": "3.0.0"}, {"limit": "*"}])), "..xxx");
}
