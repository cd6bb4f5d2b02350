use std::collections::BTreeSet;

use mcp_passport_analyzer_survey::{Sign, Survey};

fn survey<'a>(path: &'a str, text: &'a str) -> Survey<'a> {
    Survey::new([(path, text.as_bytes())])
}

fn in_words(sign: &Sign) -> String {
    let name = sign.name.iter().map(|name| format!(" {name}"));
    let description = sign.description.iter().map(|text| format!(" {text:?}"));
    format!("{} {:?}{}\n", sign.line, sign.kind, name.chain(description).collect::<String>())
}

#[test]
fn each_query_finds_the_signs_of_its_language() {
    let mut faults = Vec::new();
    for case in include_str!("signs.txt").split("=== ").skip(1) {
        let (path, rest) = case.split_once('\n').unwrap();
        let (source, expected) = rest.split_once("--- signs\n").unwrap();
        let mut sources = vec![source.to_owned(), source.replace('\n', "\r\n")];
        if path.ends_with(".js") && !expected.contains("Rewriter") {
            let bundle = format!("{source}{}", "function unused(a) { return [a] }".repeat(9000));
            sources.push(bundle);
        }
        for source in sources {
            let found: String = survey(path, &source).signs().map(|it| in_words(it.1)).collect();
            if found != expected {
                faults.push(format!("{path} gives\n{found}"));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn a_clue_is_explained_by_the_name_that_follows_it() {
    let survey =
        survey("a.py", "@app.tool()\nasync def boil(): pass\n@app.tool\ndef steep(): boil");
    let unexplained = |names: &[&str]| {
        let names: BTreeSet<String> = names.iter().map(|name| name.to_string()).collect();
        survey.files[0].unexplained_clue(&names)
    };
    assert_eq!(unexplained(&["boil"]), Some(3));
    assert_eq!(unexplained(&["boil", "steep"]), None);
}

#[test]
fn a_mark_is_explained_by_its_function_unless_it_gives_another_name() {
    let names = BTreeSet::from(["boil".to_owned()]);
    let unexplained = |path, text| survey(path, text).files[0].unexplained_clue(&names);
    assert_eq!(unexplained("a.py", "@app.tool(title='Boil')\ndef boil(): pass"), None);
    assert_eq!(unexplained("a.rs", "#[tool(description = \"Boils\")]\nfn boil() {}"), None);
    assert_eq!(unexplained("a.py", "@app.tool(title='A', name='b')\ndef boil(): pass"), Some(1));
    assert_eq!(unexplained("a.py", "app.add_tool(steep)\ndef boil(): pass"), Some(1));
}

#[test]
fn obfuscated_code_is_told_from_code_that_looks_for_it() {
    let is_obfuscated = |path, text: &str| survey(path, text).obfuscated().is_some();
    assert!(is_obfuscated("a.js", &"var _0x3fa2=1;".repeat(60)));
    assert!(is_obfuscated("a.py", "import zlib\nexec(zlib.decompress(b'x'))"));
    assert!(!is_obfuscated("a.js", "const sample = '_0x3fa2';"));
    assert!(!is_obfuscated("a.py", "MARKS = ['exec(zlib.decompress(']"));
}
