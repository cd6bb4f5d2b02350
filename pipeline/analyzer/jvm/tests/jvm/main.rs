//! The tests are data: packages in, reports out.

use std::fs;
use std::path::{Path, PathBuf};

use mcp_passport_analyzer_engine::{Outcome, Package, Report};
use mcp_passport_analyzer_jvm::READER;
use mcp_passport_analyzer_testkit::folder::read_package;
use mcp_passport_analyzer_testkit::{cases, conformance, idioms, oracle};
use serde_json::Value as Json;

fn analyze(package: &Package, dependencies: &[Package]) -> Report {
    mcp_passport_analyzer_engine::analyze(&[READER], package, dependencies)
}

fn data(folder: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join(folder)
}

fn json(path: PathBuf) -> Option<Json> {
    Some(serde_json::from_slice(&fs::read(path).ok()?).unwrap())
}

/// Each conformance server's name, source and recording.
fn servers() -> Vec<(String, Package, Json)> {
    let folders = fs::read_dir(data("conformance")).unwrap().flatten();
    let server = |folder: fs::DirEntry| {
        let recording = json(folder.path().join("recording.json"))?;
        Some((
            folder.file_name().to_string_lossy().into_owned(),
            read_package(&folder.path()),
            recording,
        ))
    };
    folders.filter_map(server).collect()
}

fn compiled(name: &str, source: &Package) -> Package {
    let mut package =
        Package { files: read_package(&data("compiled").join(name)).files, ..source.clone() };
    package.files.insert(
        "META-INF/maven/org.conformance/server/pom.xml".into(),
        source.files["pom.xml"].clone(),
    );
    package
}

fn assert_none(faults: Vec<String>) {
    assert!(faults.is_empty(), "{} differences:\n{}", faults.len(), faults.join("\n"));
}

#[test]
fn java_idioms_give_what_the_toolchain_gives() {
    idioms::check_file(analyze, &data("idioms/java.txt"));
}

#[test]
fn kotlin_idioms_give_what_the_toolchain_gives() {
    idioms::check_file(analyze, &data("idioms/kotlin.txt"));
}

#[test]
fn what_is_certain_in_java_holds_in_every_run() {
    oracle::check_file(analyze, &data("oracle/java.txt"));
}

#[test]
fn what_is_certain_in_kotlin_holds_in_every_run() {
    oracle::check_file(analyze, &data("oracle/kotlin.txt"));
}

#[test]
fn reports_say_what_the_cases_expect() {
    cases::check_folder(analyze, &data("cases"));
}

#[test]
fn servers_match_their_recordings() {
    let servers = servers();
    assert!(!servers.is_empty());
    assert_none(
        servers
            .iter()
            .flat_map(|(name, source, recording)| {
                conformance::compare(analyze, name, source, recording)
            })
            .collect(),
    );
}

#[test]
fn compiled_servers_match_their_recordings() {
    let mut servers = servers();
    servers.retain(|(name, ..)| data("compiled").join(name).exists());
    assert!(!servers.is_empty());
    let compare = |(name, source, recording): &(String, Package, Json)| {
        conformance::compare(analyze, name, &compiled(name, source), recording)
    };
    assert_none(servers.iter().flat_map(compare).collect());
}

#[test]
fn other_releases_match_their_recordings() {
    let mut faults = Vec::new();
    let mut count = 0;
    for (name, source, recording) in servers() {
        let Some(Json::Object(releases)) =
            json(data("conformance").join(&name).join("releases.json"))
        else {
            continue;
        };
        for (settings, changes) in releases {
            let mut package = source.clone();
            let mut expected = recording.clone();
            let properties = settings.split(' ').filter_map(|setting| setting.split_once('='));
            let properties: String =
                properties.map(|(key, value)| format!("<{key}>{value}</{key}>")).collect();
            let pom = source
                .text("pom.xml")
                .unwrap()
                .replace("<properties>", &format!("<properties>{properties}"));
            package.files.insert("pom.xml".into(), pom.as_bytes().into());
            for change in changes.as_array().unwrap() {
                let (parent, key) = change[0].as_str().unwrap().rsplit_once('/').unwrap();
                match (expected.pointer_mut(parent).unwrap(), change.get(1)) {
                    (Json::Array(items), Some(value)) => {
                        items[key.parse::<usize>().unwrap()] = value.clone()
                    }
                    (parent, Some(value)) => parent[key] = value.clone(),
                    (parent, None) => {
                        parent.as_object_mut().unwrap().remove(key);
                    }
                }
            }
            faults.extend(conformance::compare(
                analyze,
                &format!("{name} with {settings}"),
                &package,
                &expected,
            ));
            count += 1;
        }
    }
    assert!(count > 0);
    assert_none(faults);
}

fn assert_no_crash(report: &Report) {
    assert!(
        !report.reason.as_ref().is_some_and(|reason| reason.contains("crashed")),
        "{:?}",
        report.reason
    );
}

#[test]
fn a_truncated_file_never_gives_a_complete_but_shorter_list() {
    for (name, source, recording) in servers() {
        let forms = [
            Some(source.clone()),
            data("compiled").join(&name).exists().then(|| compiled(&name, &source)),
        ];
        for whole in forms.into_iter().flatten() {
            let is_code = |path: &&String| {
                [".java", ".kt", ".class"].iter().any(|ending| path.ends_with(ending))
            };
            for path in whole.files.keys().filter(is_code) {
                let mut package = whole.clone();
                let contents = &whole.files[path];
                package.files.insert(path.clone(), contents[..contents.len() * 3 / 4].into());
                let report = analyze(&package, &[]);
                assert_no_crash(&report);
                if report.outcome == Outcome::Complete {
                    assert_none(conformance::compare(
                        analyze,
                        &format!("{name}/{path}"),
                        &package,
                        &recording,
                    ));
                }
            }
        }
    }
}

#[test]
fn altered_class_files_do_not_crash() {
    let (name, source, _) = servers().into_iter().find(|(name, ..)| name == "java-sdk").unwrap();
    let whole = compiled(&name, &source);
    let mut seed = 7_usize;
    for path in whole.files.keys().filter(|path| path.ends_with(".class")).cycle().take(120) {
        seed = seed.wrapping_mul(1_103_515_245).wrapping_add(12_345) % (1 << 31);
        let mut package = whole.clone();
        let mut bytes = whole.files[path].to_vec();
        let at = (seed >> 8) % bytes.len();
        bytes[at] = seed as u8;
        package.files.insert(path.clone(), bytes.into());
        assert_no_crash(&analyze(&package, &[]));
    }
}

#[test]
fn code_that_doubles_or_circles_ends() {
    let aliases: String =
        (1..60).map(|n| format!("typealias T{n} = Pair<T{0}, T{0}>\n", n - 1)).collect();
    let programs = [
        format!("{aliases}fun main() {{ val x = 1 is T59 }}"),
        format!("fun main() {{ var x = 1; {}x }}", "++ ".repeat(200)),
        "inline fun <reified T> f() { f<Pair<T, T>>() }\nfun main() = f<Int>()".to_owned(),
        "class A : Runnable by this\nfun main() { A().missing() }".to_owned(),
    ];
    for program in programs {
        let files = [("Main.kt".to_owned(), program.as_bytes().into())].into();
        let report =
            analyze(&Package { ecosystem: "maven".into(), files, ..Package::default() }, &[]);
        assert_no_crash(&report);
        assert!(report.tools.is_empty());
    }
}

#[test]
fn deep_nesting_is_a_gap() {
    let deep = format!("{}1{}", "(".repeat(20_000), ")".repeat(20_000));
    for (name, path, marker) in [
        ("java-sdk", "src/main/java/garden/Garden.java", "String schema;"),
        ("kotlin-sdk", "src/main/kotlin/kitchen/Kitchen.kt", "    runBlocking {"),
    ] {
        let mut package = read_package(&data("conformance").join(name));
        let text = package.text(path).unwrap().replace(marker, &format!("f({deep});\n{marker}"));
        package.files.insert(path.into(), text.as_bytes().into());
        let report = analyze(&package, &[]);
        assert_eq!(report.outcome, Outcome::Partial, "{name}: {:?}", report.reason);
        assert!(report.tools.len() >= 4);
    }
}
