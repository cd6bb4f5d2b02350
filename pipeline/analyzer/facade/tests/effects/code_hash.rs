use mcp_passport_analyzer::Report;

use crate::{javascript, python};

fn hashes(report: &Report) -> [String; 2] {
    ["add", "drop"].map(|tool| report.behaviours[tool].code_hash.clone().expect("a hash"))
}

/// Of the original, a reformatted copy, and a copy in which only `drop` does something else.
#[track_caller]
fn assert_only_the_edit_counts([original, reformatted, edited]: [Report; 3]) {
    let [add, drop] = hashes(&original);
    assert_ne!(add, drop);
    assert_eq!(hashes(&reformatted), hashes(&original));
    assert_eq!(hashes(&edited)[0], add);
    assert_ne!(hashes(&edited)[1], drop);
}

#[test]
fn in_javascript() {
    let original = r#"
        function act(name, x) { switch (name) { case "add": return f({ a: x }); case "drop": return f((x + 1) * 2); } }
        const f = x => x;
        for (const name of ["add", "drop"]) server.tool(name, () => act(name, 1));"#;
    let reformatted = original.replace('"', "'").replace("{ a: x }", "{\n 'a': (x), // a note\n}");
    let edited = original.replace("(x + 1) * 2", "x + 1 * 2");
    assert_only_the_edit_counts([original, &reformatted, &edited].map(javascript::server));
}

#[test]
fn in_python() {
    let original = r#"
def act(name, x):
    if name == "add":
        return str([x, "ab"])
    elif name == "drop":
        return str((x + 1) * 2)
@mcp.tool()
def add(): return act("add", 1)
@mcp.tool()
def drop(): return act("drop", 1)
"#;
    let reformatted = original.replace("[x, \"ab\"]", "[\n x,  # a note\n 'a' 'b',\n]");
    let edited = original.replace("(x + 1) * 2", "x + 1 * 2");
    assert_only_the_edit_counts([original, &reformatted, &edited].map(python::server));
}
