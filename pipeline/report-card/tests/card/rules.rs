use std::collections::BTreeSet;

use mcp_passport_model::Grades;
use mcp_passport_report_card::fuzz::{self, CaseResult, Run, Status};
use mcp_passport_report_card::{Card, RULES, Scope, Subject, grade};
use serde_json::{Value, json};

use crate::{card, tool};

fn one(changes: Value) -> Card {
    card(&[tool(changes)])
}

fn described(text: &str) -> Card {
    one(json!({"description": text}))
}

fn named(names: &[&str]) -> Card {
    card(&Vec::from_iter(names.iter().map(|name| tool(json!({"name": name})))))
}

fn parameter(name: &str, schema: Value) -> Card {
    one(json!({"inputSchema": {"type": "object", "properties": {name: schema}}}))
}

fn nested(levels: usize) -> Card {
    parameter(
        "a",
        (1..levels).fold(json!({}), |inner, _| json!({"items": {"properties": {"a": inner}}})),
    )
}

fn wide(count: usize) -> Card {
    let properties: serde_json::Map<_, _> =
        (0..count).map(|index| (format!("p{index}"), json!({}))).collect();
    one(json!({"inputSchema": {"type": "object", "properties": properties}}))
}

fn many(count: usize, description: &str) -> Card {
    card(&Vec::from_iter(
        (0..count)
            .map(|index| tool(json!({"name": format!("t{index}"), "description": description}))),
    ))
}

fn pair(first: &str, second: &str) -> Card {
    card(&[
        tool(json!({"name": "a", "description": first})),
        tool(json!({"name": "b", "description": second})),
    ])
}

fn prompts(prompts: Value) -> Card {
    grade(&Subject { prompts: prompts.as_array().unwrap(), ..Subject::default() })
}

fn resource(resource: Value) -> Card {
    grade(&Subject { resources: &[resource], ..Subject::default() })
}

fn template(uri: &str) -> Card {
    grade(&Subject { resource_templates: &[json!({"uriTemplate": uri})], ..Subject::default() })
}

fn port_tool() -> Value {
    let properties =
        json!({"port": {"type": "string"}, "unit": {"type": "string", "enum": ["m", "ft"]}});
    tool(json!({"inputSchema": {"type": "object", "properties": properties, "required": ["port"]}}))
}

fn fuzzed(judge: impl Fn(fuzz::Case) -> CaseResult) -> Card {
    let run = Run {
        outcomes: fuzz::cases(&port_tool()).into_iter().map(judge).collect(),
        skipped_tools: Vec::new(),
    };
    grade(&Subject { tools: &[port_tool()], fuzz: Some(&run), ..Subject::default() })
}

fn answered(text: &str, is_error: bool) -> Card {
    fuzzed(|case| case.judge(&json!({"content": [{"type": "text", "text": text}]}), is_error))
}

fn times(card: &Card, rule: &str) -> usize {
    card.scored_issues().chain(&card.advisories).filter(|issue| issue.rule == rule).count()
}

#[test]
fn every_rule_fires_past_its_limit_and_not_before() {
    let list = "List open orders placed today";
    let similar = "List open orders shipped yesterday";
    let arguments = |arguments: Value| prompts(json!([{"name": "p", "arguments": arguments}]));
    let requiring = |name| {
        one(json!({"inputSchema": {"type": "object", "properties": {"a": {}}, "required": [name]}}))
    };
    let hints = |read_only| {
        one(json!({"annotations": {"readOnlyHint": read_only, "destructiveHint": true}}))
    };
    let cases = [
        ("N001", named(&[""]), named(&["a"])),
        ("N002", named(&["a", "a"]), named(&["a", "A"])),
        ("N003", named(&["get tide"]), named(&["Get.tide-2_b"])),
        ("N003", named(&[&"n".repeat(129)]), named(&[&"n".repeat(128)])),
        ("N004", named(&["get_tide", "listPorts"]), named(&["getTide", "search"])),
        ("N005", named(&[&"n".repeat(65)]), named(&[&"n".repeat(64)])),
        ("D001", described(" \n"), described("x")),
        ("D002", described(&"é".repeat(19)), described(&"é".repeat(20))),
        ("D003", described(&"é".repeat(1025)), described(&"é".repeat(1024))),
        ("D004", described("Get the tide."), described("Get the tide height.")),
        (
            "D004",
            one(json!({"name": "查询潮汐", "description": "查询潮汐。"})),
            described("查询港口下一次 tide 的时间和高度"),
        ),
        (
            "D005",
            pair(list, similar),
            pair(&format!("{list}. Prefer it."), &format!("{similar}. Prefer it.")),
        ),
        ("S001", one(json!({"inputSchema": {}})), one(json!({}))),
        ("S002", parameter("a", json!(true)), parameter("a", json!({"$ref": "#"}))),
        (
            "S003",
            parameter("a", json!({"title": "A"})),
            parameter("a", json!({"description": "A port"})),
        ),
        ("S004", requiring("b"), requiring("a")),
        (
            "S005",
            parameter("a", json!({"type": ["object", "null"]})),
            parameter("a", json!({"type": "object", "additionalProperties": false})),
        ),
        ("S006", nested(4), nested(3)),
        (
            "S007",
            parameter("sortBy", json!({"type": "string"})),
            parameter("sortBy", json!({"type": "string", "enum": ["a"]})),
        ),
        ("S008", wide(11), wide(10)),
        (
            "A001",
            one(json!({"annotations": {"title": "T"}})),
            one(json!({"annotations": {"destructiveHint": false}})),
        ),
        ("A002", hints(true), hints(false)),
        ("T001", described(&"tide ".repeat(800)), described(&"tide ".repeat(300))),
        ("X001", pair(list, "List open orders placed yesterday"), pair(list, similar)),
        (
            "X001",
            pair("查询指定港口今天的潮汐时间", "查询指定港口明天的潮汐时间"),
            pair("查询指定港口今天的潮汐时间", "删除一条已经保存的航线记录"),
        ),
        ("X002", many(2, &"water ".repeat(5000)), many(2, &"water ".repeat(4900))),
        ("X003", many(41, ""), many(40, "")),
        ("X004", many(0, ""), many(1, "")),
        ("F001", answered("fine", false), answered("port must be a string", true)),
        (
            "F002",
            answered("Error: x\n    at run (/srv/index.js:3:9)", true),
            answered("/srv/data is outside the root", true),
        ),
        (
            "F003",
            fuzzed(|case| CaseResult { case, status: Status::Timeout, detail: String::new() }),
            answered("no", true),
        ),
        (
            "P001",
            prompts(json!([{"name": "p"}, {"name": "p"}])),
            prompts(json!([{"name": "p"}, {"name": "q"}])),
        ),
        (
            "P002",
            prompts(json!([{"name": "p"}])),
            prompts(json!([{"name": "p", "description": "Plans a trip"}])),
        ),
        (
            "P003",
            arguments(json!([{"name": "a"}])),
            arguments(json!([{"name": "a", "description": "A port"}])),
        ),
        ("P004", arguments(json!([{}])), arguments(json!([{"name": "a"}]))),
        ("R001", resource(json!({"uri": "guide.md"})), resource(json!({"uri": "docs://guide"}))),
        ("R002", resource(json!({})), resource(json!({"name": "guide"}))),
        ("R003", resource(json!({})), resource(json!({"description": "The guide"}))),
        ("R004", resource(json!({})), resource(json!({"mimeType": "text/plain"}))),
        ("R005", template("docs://{a/{b}"), template("docs://{a}/{+b}")),
    ];
    for (rule, fires, quiet) in &cases {
        assert!(times(fires, rule) > 0, "{rule} did not fire: {fires:#?}");
        assert_eq!(times(quiet, rule), 0, "{rule} fired: {quiet:#?}");
    }
    let tested: BTreeSet<_> = cases.iter().map(|case| case.0).collect();
    assert_eq!(
        tested,
        RULES.iter().filter(|rule| rule.scope != Scope::Poisoning).map(|rule| rule.id).collect()
    );
}

#[test]
fn the_score_is_the_mean_less_server_issues_rounded_half_to_even() {
    assert_eq!((one(json!({})).score, one(json!({})).grade), (Some(100), Some('A')));
    let beside_perfect = |changes| {
        card(&[
            tool(json!({"name": "other", "description": "Lists every port we know."})),
            tool(changes),
        ])
    };
    assert_eq!(beside_perfect(json!({"description": null})).score, Some(88), "87.5 goes up");
    assert_eq!(
        beside_perfect(json!({"description": null, "annotations": null})).score,
        Some(82),
        "82.5 goes down"
    );
    assert_eq!(wide(10).tools[0].score, 0);
    let alike = many(10, "Use for the next high water at a harbour.");
    assert_eq!((alike.server_issues.len(), alike.score, alike.grade), (45, Some(60), Some('D')));
    assert_eq!((card(&[]).score, card(&[]).grade), (Some(0), Some('F')));
}

#[test]
fn a_list_that_is_not_wholly_known_has_no_score() {
    let card = grade(&Subject { unknown: &["no server was found".into()], ..Subject::default() });
    assert_eq!((card.score, card.grade, card.counts.error), (None, None, 0));
}

#[test]
fn definitions_of_any_shape_are_graded() {
    let card = card(&[
        json!(null),
        json!([1]),
        json!({"name": 3, "inputSchema": {"type": "object", "required": [1], "properties": 2}}),
    ]);
    assert_eq!((times(&card, "N001"), card.tools[2].name.as_str()), (3, "<unnamed #3>"));
}

#[test]
fn fuzzing_changes_one_argument_and_reports_a_rule_once() {
    let cases = fuzz::cases(&port_tool());
    assert_eq!(
        Vec::from_iter(cases.iter().map(|case| case.is_invalid)),
        [true, true, false, false, true, true]
    );
    assert_eq!(cases[5].arguments, json!({"port": "a", "unit": "not one of the choices"}));
    assert_eq!(times(&answered("fine", false), "F001"), 1);
    assert!(fuzz::is_safe(&port_tool()));
    assert!(!fuzz::is_safe(
        &json!({"annotations": {"readOnlyHint": true, "destructiveHint": true}})
    ));
    assert!(!fuzz::is_safe(&json!({"annotations": {"destructiveHint": false}})));
}

#[test]
fn the_deductions_add_up_to_what_the_score_lacks_also_past_the_limits() {
    let bare: Value = (0..20).map(|number| (format!("p{number}"), json!({}))).collect();
    let alike = (0..50).map(|number| tool(json!({"name": format!("get_tide_{number}")})));
    let worst = tool(json!({"inputSchema": {"type": "object", "properties": bare}}));
    let grades = Grades::from(card(&Vec::from_iter(alike.chain([worst]))));
    let lost: usize = grades.deductions.iter().map(|deduction| deduction.points).sum();
    assert!((100 - lost).abs_diff(grades.score.unwrap().into()) <= 2, "{grades:?}");
    assert_eq!(grades.deductions[0].rule, "X001");
    let untyped = grades.deductions.iter().find(|deduction| deduction.rule == "S002").unwrap();
    assert_eq!((untyped.tools, &untyped.examples[..]), (1, &["get_tide".to_owned()][..]));
}
