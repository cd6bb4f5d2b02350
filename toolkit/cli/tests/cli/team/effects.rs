//! Effects and findings wherever a release is shown.

use serde_json::json;

use super::{publish, release, run, steered, with_lead};
use crate::support::Scratch;

fn catalog() -> Scratch {
    let scratch = Scratch::new();
    let tools = json!({"run": [steered("process")], "think": [], "use": []});
    let mut releases = ["1.0.0", "1.1.0", "1.2.0"].map(|version| release(version, tools.clone()));
    releases.iter_mut().for_each(|release| release.tools[2].behaviour.effects_complete = false);
    let [first, second, third] = releases;
    publish(&scratch, "shell", json!({}), vec![with_lead(first), with_lead(second), third]);
    scratch
}

#[test]
fn no_effects_are_claimed_only_where_that_is_known() {
    let page = run(&catalog(), "show shell").stdout;
    for line in
        ["tool run: process (not known)", "tool think: no effects", "tool use: effects not known"]
    {
        assert!(page.contains(line), "{page}");
    }
    assert!(!page.contains("warning"), "{page}");
}

#[test]
fn a_high_finding_is_warned_of_with_the_nearest_release_without_it() {
    let scratch = catalog();
    for said in [
        run(&scratch, "show shell@1.0.0").stdout,
        run(&scratch, "export-config shell@1.0.0").stderr,
    ] {
        assert!(said.contains("high finding in tool run: command_injection"), "{said}");
        assert!(said.contains("the nearest release without these is 1.2.0"), "{said}");
    }
}

#[test]
fn check_takes_a_release_from_the_catalog_and_leads_with_its_finding() {
    let scratch = catalog();
    for format in ["terminal", "markdown"] {
        let page = run(&scratch, &format!("check pkg:npm/shell@1.0.0 -f {format}")).stdout;
        assert!(page.lines().next().unwrap().contains("with 1 high finding"), "{page}");
    }
    let card = |version| {
        run(&scratch, &format!("check pkg:npm/shell@{version} --json --fail-on-findings"))
    };
    assert_eq!(card("1.0.0").json(1)["score"], card("1.2.0").json(0)["score"]);

    let log = run(&scratch, "check pkg:npm/shell@1.0.0 -f sarif").json(0);
    let results = log["runs"][0]["results"].as_array().unwrap();
    let result = results.iter().find(|result| result["ruleId"] == "command_injection").unwrap();
    let last = json!({"artifactLocation": {"uri": "run.js"}, "region": {"startLine": 9}});
    assert_eq!(result["locations"][0]["physicalLocation"], last);
    assert_eq!(
        result["codeFlows"][0]["threadFlows"][0]["locations"][1]["location"]["physicalLocation"],
        last
    );
    assert!(log["runs"][0]["tool"]["driver"]["rules"].to_string().contains("command_injection"));
}
