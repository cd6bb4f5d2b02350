//! Words in any script. Chinese and Japanese have no spaces, so a run counts a word for every two
//! characters and is compared by its overlapping pairs.

use std::collections::BTreeSet;

const STOP_WORDS: [&str; 26] = [
    "a",
    "an",
    "and",
    "are",
    "as",
    "at",
    "be",
    "by",
    "for",
    "from",
    "given",
    "in",
    "is",
    "it",
    "its",
    "of",
    "on",
    "or",
    "specified",
    "that",
    "the",
    "this",
    "to",
    "tool",
    "tools",
    "with",
];
const USAGE_CUES: [&str; 10] =
    ["use", "when", "call", "prefer", "instead", "only", "before", "after", "if", "useful"];
const CJK_USAGE_CUES: [&str; 27] = [
    "使用",
    "用于",
    "用於",
    "适用",
    "適用",
    "调用",
    "調用",
    "优先",
    "優先",
    "如果",
    "仅",
    "僅",
    "之前",
    "之后",
    "之後",
    "时，",
    "時，",
    "場合",
    "とき",
    "代わり",
    "のみ",
    "前に",
    "後に",
    "사용",
    "경우",
    "때",
    "대신",
];

fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{323af}')
}

/// A text's lower-cased words.
#[derive(Default)]
pub struct Words {
    pub terms: Vec<String>,
    pub count: usize,
}

impl Words {
    pub fn of(text: &str) -> Self {
        let mut words = Self::default();
        let lower = text.to_lowercase();
        for run in lower.split(|c: char| !c.is_alphanumeric()).filter(|run| !run.is_empty()) {
            if run.is_ascii() {
                words.push(run.to_owned());
                continue;
            }
            let characters: Vec<char> = run.chars().collect();
            for part in characters.chunk_by(|&a, &b| is_unspaced(a) == is_unspaced(b)) {
                if is_unspaced(part[0]) && part.len() > 1 {
                    words.terms.extend(part.windows(2).map(String::from_iter));
                    words.count += part.len().div_ceil(2);
                } else {
                    words.push(String::from_iter(part));
                }
            }
        }
        words
    }

    /// Like [`Words::of`], but `camelCase` is split too.
    pub fn of_name(name: &str) -> Self {
        let mut spaced = String::new();
        for c in name.chars() {
            if c.is_ascii_uppercase()
                && spaced.ends_with(|last: char| last.is_ascii_lowercase() || last.is_ascii_digit())
            {
                spaced.push(' ');
            }
            spaced.push(c);
        }
        Self::of(&spaced)
    }

    fn push(&mut self, word: String) {
        self.terms.push(word);
        self.count += 1;
    }

    /// The distinct words, less stop words and single characters.
    pub fn content(&self) -> BTreeSet<&str> {
        let terms = self.terms.iter().map(String::as_str);
        terms.filter(|term| term.chars().nth(1).is_some() && !STOP_WORDS.contains(term)).collect()
    }
}

pub fn says_when_to_use(description: &str) -> bool {
    Words::of(description).terms.iter().any(|term| USAGE_CUES.contains(&term.as_str()))
        || CJK_USAGE_CUES.iter().any(|cue| description.contains(cue))
}
