use std::fs;

use serde_json::{Value as Json, json};

use crate::support::{Scratch, foreign_passport, tool};

fn passport(name: &str) -> Json {
    foreign_passport(name, "spaces  stay \" \\", &[tool("a", "潮 {\n}")])
}

#[test]
fn validate_names_each_fault_and_reuses_its_verdicts() {
    let scratch = Scratch::new();
    scratch.write("data/fingerprints/good.json", format!("\u{feff}{:#}", passport("good")));
    scratch.write("data/fingerprints/index.json", "not a passport");
    let cached = |flags: &[&str]| scratch.json(&[&["validate"], flags].concat())["cached"].take();
    assert_eq!(
        [cached(&["--no-cache"]), cached(&[]), cached(&[]), cached(&["--force"])],
        [0, 0, 1, 0]
    );
    fs::File::options()
        .append(true)
        .open(scratch.path("data/fingerprints/good.json"))
        .unwrap()
        .set_modified(std::time::UNIX_EPOCH)
        .unwrap();
    assert_eq!(cached(&[]), 1);

    let faults = [
        ("/purl", json!("npm/x"), "not a package URL"),
        ("/ecosystem", json!("gem"), "unknown"),
        ("/versions", json!([]), "versions is missing"),
        ("/versions/0/toolset_canonical_hash", json!("sha256:AB"), "toolset_canonical_hash"),
        ("/versions/0/tool_signatures", json!({}), "expected a sequence"),
        ("/versions/0/tool_signatures/0/name", json!(""), "tool_signatures[0] has no name"),
        ("", json!([]), "not a JSON object"),
    ];
    for (at, (pointer, value, cause)) in faults.into_iter().enumerate() {
        let mut bad = passport("bad");
        *bad.pointer_mut(pointer).unwrap() = value;
        scratch.write(&format!("{at}/bad.json"), bad.to_string());
        for output in [(); 2].map(|()| scratch.run(&["validate", "--dir", &at.to_string()])) {
            assert!(
                output.status.code() == Some(1)
                    && String::from_utf8_lossy(&output.stdout).contains(cause),
                "{cause}"
            );
        }
    }
    assert!(scratch.error(&["validate", "--dir", "missing"]).contains("no folder"));
}

#[test]
fn a_snapshot_holds_each_file_as_it_is_whatever_the_cache() {
    let scratch = Scratch::new();
    let mut twin = passport("b");
    twin["purl"] = "pkg:pypi/b".into();
    twin["ecosystem"] = "PyPI".into();
    for (file, passport) in
        [("0", &twin), ("a", &passport("a")), ("b", &passport("b")), ("copy/b", &passport("b"))]
    {
        scratch.write(&format!("data/fingerprints/{file}.json"), format!("{passport:#}"));
    }
    scratch.text(&["snapshot"]);
    scratch.write("data/fingerprints/a.json", passport("aa").to_string());
    assert_eq!(scratch.json(&["snapshot", "--output-json", "all.json"])["cached"], 2);
    let all: Json = serde_json::from_slice(&fs::read(scratch.path("all.json")).unwrap()).unwrap();
    let passports = json!({ "aa": passport("aa"), "b": passport("b"), "pkg:pypi/b": twin });
    assert_eq!(all, json!({ "version": "1.0.0", "total_passports": 3, "passports": passports }));
    scratch.text(&["snapshot", "--no-cache", "--workers", "1", "--output-gz", "cold.gz"]);
    assert_eq!(
        fs::read(scratch.path("cold.gz")).unwrap(),
        fs::read(scratch.path("passports.json.gz")).unwrap()
    );

    scratch.write("data/fingerprints/torn.json", "{");
    assert!(scratch.error(&["snapshot"]).contains("torn.json"));
}

#[test]
fn a_snapshot_drops_any_indentation_and_no_other_space() {
    let scratch = Scratch::new();
    let mut random = fastrand::Rng::with_seed(1);
    let mut spaced = passport("spaced");
    spaced["keywords"] = (0..300).map(|count| format!("{}.", " ".repeat(count % 90))).collect();
    let pretty = format!("{spaced:#}");
    let lines = Vec::from_iter(pretty.lines().map(str::trim_start));
    let mut blank = || {
        let count = random.usize(..100);
        String::from_iter((0..count).map(|_| char::from(*random.choice(b"      \t\r\n").unwrap())))
    };
    let text = String::from_iter(lines.iter().map(|line| format!("{}{line}\n", blank())));
    scratch.write("data/fingerprints/spaced.json", text);
    scratch.text(&["snapshot", "--output-json", "all.json"]);
    let joined = fs::read_to_string(scratch.path("all.json")).unwrap();
    assert_eq!(joined.lines().nth(1).unwrap(), format!(r#""spaced":{}"#, lines.concat()));
}

#[test]
fn a_snapshot_keeps_text_that_deflates_badly_and_gives_each_passport_one_line() {
    let scratch = Scratch::new();
    let mut random = fastrand::Rng::with_seed(1);
    let noise = String::from_iter((0..100_000).map(|_| random.char('¡'..='\u{7ff}')));
    let mut noisy = passport("noisy");
    noisy["description"] = format!("  two\r\n  lines {noise}").into();
    for ending in ["\n", "\r\n", "\r"] {
        scratch.write("data/fingerprints/noisy.json", format!("{noisy:#}\n").replace('\n', ending));
        scratch.text(&["snapshot", "--force", "--output-json", "all.json"]);
        let text = fs::read_to_string(scratch.path("all.json")).unwrap();
        assert_eq!(serde_json::from_str::<Json>(&text).unwrap()["passports"]["noisy"], noisy);
        assert_eq!(text.matches(['\n', '\r']).count(), 3);
    }
}
