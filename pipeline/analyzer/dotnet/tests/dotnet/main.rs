//! The tests are data: packages in, reports out.

use std::fs;
use std::path::{Path, PathBuf};

use mcp_passport_analyzer_dotnet::READER;
use mcp_passport_analyzer_engine::{Outcome, Package, Report, needs_content};
use mcp_passport_analyzer_testkit::{cases, conformance, folder, idioms, oracle};

fn analyze(package: &Package, dependencies: &[Package]) -> Report {
    mcp_passport_analyzer_engine::analyze(&[READER], package, dependencies)
}

fn data(folder: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join(folder)
}

fn unpack(folder: &str) -> Vec<Package> {
    let options =
        mcp_passport_unpack::Options { needs_content, should_stop: &|| false, exclude: &[] };
    let unpacked = mcp_passport_unpack::path(&data(folder), options).unwrap().into_iter();
    unpacked
        .map(|found| Package {
            ecosystem: found.ecosystem,
            name: found.name,
            version: found.version,
            files: found.files,
        })
        .collect()
}

fn program(source: String) -> Package {
    let files = [("Program.cs".to_owned(), source.into_bytes().into())].into();
    Package {
        ecosystem: "nuget".to_owned(),
        name: "case-mcp".to_owned(),
        files,
        ..Package::default()
    }
}

#[test]
fn idioms_give_what_the_toolchain_gives() {
    idioms::check_file(analyze, &data("idioms/csharp.txt"));
}

#[test]
fn what_is_certain_holds_in_every_run() {
    oracle::check_file(analyze, &data("oracle.txt"));
}

#[test]
fn reports_say_what_the_cases_expect() {
    cases::check_folder(analyze, &data("cases"));
}

#[test]
fn servers_match_their_recordings() {
    conformance::check_folder(analyze, &data("conformance"));
}

#[test]
fn compiled_servers_match_the_same_recordings() {
    let mut faults = Vec::new();
    for server in fs::read_dir(data("conformance")).unwrap().flatten() {
        let name = server.file_name().into_string().unwrap();
        let recording =
            serde_json::from_slice(&fs::read(server.path().join("recording.json")).unwrap())
                .unwrap();
        faults.extend(conformance::compare(
            analyze,
            &name,
            &unpack(&format!("compiled/{name}"))[0],
            &recording,
        ));
    }
    assert!(faults.is_empty(), "{} differences:\n{}", faults.len(), faults.join("\n"));
}

#[test]
fn damaged_assemblies_never_crash_the_analyzer() {
    let intact = folder::read_package(&data("compiled/startup"));
    let (path, bytes) = intact.files.iter().find(|(path, _)| path.ends_with(".dll")).unwrap();
    let mut seed: usize = 1;
    for round in 0..24 {
        let mut damaged = bytes.to_vec();
        for _ in 0..20 {
            seed = seed * 48_271 % 2_147_483_647;
            damaged[seed % bytes.len()] = (seed >> 16) as u8;
        }
        damaged.truncate(if round % 8 == 0 { seed % bytes.len() } else { bytes.len() });
        let mut package = intact.clone();
        package.files.insert(path.clone(), damaged.into());
        let reason = analyze(&package, &[]).reason.unwrap_or_default();
        assert!(!reason.contains("crashed"), "round {round}: {reason}");
    }
}

#[test]
fn deep_nesting_leaves_the_list_open() {
    let deep = format!("{}1{}", "(".repeat(3_000), ")".repeat(3_000));
    let source = format!(
        "var host = Host.CreateApplicationBuilder(); var x = {deep};
         host.Services.AddMcpServer().WithStdioServerTransport(); host.Build().Run();"
    );
    let report = analyze(&program(source), &[]);
    assert_eq!((report.outcome, report.gaps[0].cause.as_str()), (Outcome::Partial, "limit"));
}

#[test]
fn a_solutions_projects_find_each_other_and_their_versions() {
    let packages = unpack("solution");
    assert_eq!(analyze(&packages[0], &[]).needs[0].name, packages[1].name);

    let report = analyze(&packages[0], &packages[1..]);
    let names: Vec<_> = report.tools.iter().map(|tool| &tool.definition["name"]).collect();
    assert_eq!(names, ["grind"]);
    assert_eq!(
        (report.outcome, report.libraries[0].version.as_deref()),
        (Outcome::Complete, Some("1.2.0"))
    );
}
