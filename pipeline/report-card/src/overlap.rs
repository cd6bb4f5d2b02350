//! Rules that compare tools with each other.

use std::collections::HashMap;

use serde_json::Value;

use crate::card::Issue;
use crate::lint::SHORTEST_DESCRIPTION;
use crate::rules::{D005, X001};
use crate::text::{description_of, name_of};
use crate::words::{Words, says_when_to_use};

const MOST_COMPARED: usize = 300;
const FEWEST_WORDS: usize = 3;
const SIMILAR: f64 = 0.35;
const NEAR_DUPLICATE: f64 = 0.6;

pub struct Overlap<'a> {
    tools: &'a [Value],
    /// For each compared tool, its highest overlap and the tool it has it with.
    nearest: Vec<(f64, usize)>,
    pub near_duplicates: Vec<Issue>,
}

pub fn compare(tools: &[Value]) -> Overlap<'_> {
    let tools = &tools[..tools.len().min(MOST_COMPARED)];
    let mut numbering = HashMap::new();
    let vocabularies: Vec<_> = tools.iter().map(|tool| vocabulary(tool, &mut numbering)).collect();
    let mut overlap =
        Overlap { tools, nearest: vec![(0.0, 0); tools.len()], near_duplicates: Vec::new() };
    let mut last_user = vec![usize::MAX; numbering.len()];
    let comparable =
        || vocabularies.iter().enumerate().filter(|(_, words)| words.len() >= FEWEST_WORDS);
    for (first, ours) in comparable() {
        ours.iter().for_each(|&word| last_user[word] = first);
        for (second, theirs) in comparable().filter(|&(second, _)| second > first) {
            let shared = theirs.iter().filter(|&&word| last_user[word] == first).count();
            overlap.record(
                first,
                second,
                shared as f64 / (ours.len() + theirs.len() - shared) as f64,
            );
        }
    }
    overlap
}

fn vocabulary(tool: &Value, numbering: &mut HashMap<String, usize>) -> Vec<usize> {
    let mut words = Words::of_name(name_of(tool).unwrap_or_default());
    words.terms.extend(Words::of(description_of(tool)).terms);
    let number = |word: &str| {
        let next = numbering.len();
        *numbering.entry(word.to_owned()).or_insert(next)
    };
    words.content().into_iter().map(number).collect()
}

impl Overlap<'_> {
    fn name(&self, index: usize) -> &str {
        name_of(&self.tools[index]).unwrap_or("?")
    }

    fn record(&mut self, first: usize, second: usize, jaccard: f64) {
        for (tool, other) in [(first, second), (second, first)] {
            if jaccard > self.nearest[tool].0 {
                self.nearest[tool] = (jaccard, other);
            }
        }
        if jaccard >= NEAR_DUPLICATE {
            let first = self.name(first);
            let second = self.name(second);
            let percent = jaccard * 100.0;
            let issue =
                X001.issue(format!("`{first}` and `{second}` share {percent:.0}% of their words."));
            self.near_duplicates.push(issue);
        }
    }

    pub fn guidance_issue(&self, index: usize) -> Option<Issue> {
        let &(jaccard, other) = self.nearest.get(index)?;
        let description = description_of(&self.tools[index]);
        (jaccard >= SIMILAR
            && description.chars().count() >= SHORTEST_DESCRIPTION
            && !says_when_to_use(description))
        .then(|| {
            D005.issue(format!(
                "It reads like `{}`, and does not say when to choose it.",
                self.name(other)
            ))
        })
    }
}
