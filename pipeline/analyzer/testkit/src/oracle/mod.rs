//! Seeded programs with unknown inputs. Whatever the analyzer gives as certain must hold in the
//! concrete run for every value of them.
//!
//! `ORACLE_SEEDS=5000` or `ORACLE_SEEDS=100..200` asks for other programs than the quick run's.

mod concrete;
mod program;
mod template;

use std::fs;
use std::ops::Range;
use std::path::Path;

use fastrand::Rng;

use crate::Analyze;
use program::{Block, Generator};
use template::Template;

const QUICK_RUN: Range<u64> = 0..100;
/// An analyzer that knew nothing would never be wrong.
const LEAST_CERTAIN_SHARE: f64 = 0.5;
const MOST_REPORTED: usize = 3;

#[derive(Default)]
struct Verdict {
    /// Texts that are the same in every run.
    constant: usize,
    certain: usize,
    fault: Option<String>,
}

/// Checks programs in the language of a [template](template).
pub fn check_file(analyze: Analyze, path: &Path) {
    let text = fs::read_to_string(path).expect("a template");
    let template = Template::parse(&text);
    let jumps_out_of_try = !template.has("try is a function");
    let mut total = Verdict::default();
    let mut faults = Vec::new();
    for seed in seeds() {
        let has = &|section: &str| template.has(section);
        let program = Generator { random: Rng::with_seed(seed), has, jumps_out_of_try }.program();
        let verdict = judge(analyze, &template, &program);
        total.constant += verdict.constant;
        total.certain += verdict.certain;
        if verdict.fault.is_some() && faults.len() < MOST_REPORTED {
            let smallest = shrink(program, &|it| judge(analyze, &template, it).fault.is_some());
            let fault = judge(analyze, &template, &smallest).fault.unwrap_or_default();
            faults.push(format!("seed {seed}: {fault}\n{}", template.block(&smallest)));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
    let Verdict { constant, certain, .. } = total;
    assert!(certain as f64 > LEAST_CERTAIN_SHARE * constant as f64, "{certain} of {constant}");
}

fn seeds() -> Range<u64> {
    let Ok(asked) = std::env::var("ORACLE_SEEDS") else { return QUICK_RUN };
    let (start, end) = asked.split_once("..").unwrap_or(("0", &asked));
    start.parse().expect("a number")..end.parse().expect("a number")
}

fn judge(analyze: Analyze, template: &Template, program: &Block) -> Verdict {
    let mut verdict = Verdict::default();
    let outcomes = concrete::outcomes(program).unwrap_or_default();
    let Some(first) = outcomes.first() else { return verdict };
    let report = analyze(&template.package(&template.block(program)), &[]);
    for (at, text) in first.iter().enumerate() {
        verdict.constant += usize::from(outcomes.iter().all(|outcome| outcome[at] == *text));
        let tool = report.tools.iter().find(|tool| tool.definition["name"] == format!("o{at}"));
        let Some(tool) = tool.filter(|tool| tool.gaps.is_empty() && tool.conditional.is_none())
        else {
            continue;
        };
        verdict.certain += 1;
        let given = &tool.definition["description"];
        if let Some(other) = outcomes.iter().find(|outcome| *given != outcome[at]) {
            verdict.fault = Some(format!("o{at} is given as {given}, and can be {:?}", other[at]));
        }
    }
    verdict
}

/// Takes out one statement after another, while the program stays wrong.
fn shrink(mut program: Block, is_wrong: &dyn Fn(&Block) -> bool) -> Block {
    let mut position = 0;
    loop {
        let mut smaller = program.clone();
        if !remove(&mut smaller, &mut { position }) {
            return program;
        }
        if is_wrong(&smaller) {
            program = smaller;
        } else {
            position += 1;
        }
    }
}

/// Removes the statement after so many, in the order of the source. False if there is none.
fn remove(block: &mut Block, before: &mut usize) -> bool {
    for at in 0..block.len() {
        if *before == 0 {
            block.remove(at);
            return true;
        }
        *before -= 1;
        if block[at].blocks().into_iter().any(|inner| remove(inner, before)) {
            return true;
        }
    }
    false
}
