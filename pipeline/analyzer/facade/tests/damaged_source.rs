//! Seeded damage to the samples' source, in every language.

use std::fs;
use std::path::Path;

use fastrand::Rng;
use mcp_passport_analyzer::analyze;
use mcp_passport_analyzer_testkit::folder::read_package;

const ENDINGS: [&str; 8] = [".js", ".ts", ".py", ".go", ".rs", ".java", ".kt", ".cs"];
const ROUNDS: usize = 12;

fn damaged(source: &[u8], random: &mut Rng) -> Vec<u8> {
    let mut bytes = source.to_vec();
    let start = random.usize(..bytes.len());
    let span = start..bytes.len().min(start + random.usize(1..40));
    match random.u8(..4) {
        0 => bytes.truncate(start),
        1 => {
            bytes.drain(span);
        }
        2 => bytes[start] = random.u8(..),
        _ => {
            let at = random.usize(..bytes.len());
            bytes.splice(at..at, source[span].iter().copied());
        }
    }
    bytes
}

#[test]
fn no_damage_to_source_panics_or_gives_a_tool_without_a_name() {
    let samples = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../data/samples");
    let folders = fs::read_dir(samples)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.is_dir());
    let mut untried = ENDINGS.to_vec();
    for sample in folders.map(|folder| read_package(&folder)) {
        let is_source = |path: &str| ENDINGS.iter().any(|ending| path.ends_with(ending));
        let sources = sample.files.iter().filter(|(path, _)| is_source(path));
        let Some((path, source)) = sources.max_by_key(|(_, source)| source.len()) else { continue };
        untried.retain(|ending| !path.ends_with(ending));
        let mut random = Rng::with_seed(source.len() as u64);
        for round in 0..ROUNDS {
            let mut package = sample.clone();
            package.files.insert(path.clone(), damaged(source, &mut random).into());
            let report = analyze(&package, &[]);
            assert!(
                report.tools.iter().all(|tool| tool.definition["name"].is_string()),
                "{path}, round {round}"
            );
        }
    }
    assert_eq!(untried, [""; 0]);
}
