//! Text as search terms.

/// Han, kana and hangul, which are searched by characters and their pairs.
pub fn is_cjk(c: char) -> bool {
    matches!(c, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{3ffff}')
}

const MAX_WORD_BYTES: usize = 40;

/// Visits each term of a text to be indexed, in lower case: words, the parts of camelCase words,
/// CJK characters and pairs.
pub fn each_term(text: &str, mut visit: impl FnMut(&str)) {
    each_run(text, |run, is_cjk_run| {
        if is_cjk_run {
            windows(run, 1).chain(windows(run, 2)).for_each(&mut visit);
            return;
        }
        let mut lowered = |word: &str| {
            if word.bytes().all(|b| b.is_ascii_lowercase()) {
                visit(word)
            } else {
                visit(&word.to_lowercase())
            }
        };
        lowered(run);
        let bytes = run.as_bytes();
        let mut start = 0;
        for at in (1..bytes.len())
            .filter(|&at| bytes[at - 1].is_ascii_lowercase() && bytes[at].is_ascii_uppercase())
        {
            lowered(&run[start..at]);
            start = at;
        }
        if start > 0 {
            lowered(&run[start..]);
        }
    });
}

/// The distinct terms of a query.
pub fn query_terms(query: &str) -> Vec<String> {
    let mut terms = Vec::new();
    each_run(query, |run, is_cjk_run| {
        let pieces: Vec<_> = if is_cjk_run && run.chars().count() > 1 {
            windows(run, 2).collect()
        } else {
            vec![run]
        };
        for term in pieces.into_iter().map(str::to_lowercase) {
            if !terms.contains(&term) {
                terms.push(term);
            }
        }
    });
    terms
}

/// Every run of `length` characters.
pub fn windows(text: &str, length: usize) -> impl Iterator<Item = &str> {
    let starts = || text.char_indices().map(|(at, _)| at).chain([text.len()]);
    starts().zip(starts().skip(length)).map(|(start, end)| &text[start..end])
}

fn each_run(text: &str, mut visit: impl FnMut(&str, bool)) {
    for mut word in text.split(|c: char| !c.is_alphanumeric()) {
        while let Some(first) = word.chars().next() {
            let (run, rest) =
                word.split_at(word.find(|c| is_cjk(c) != is_cjk(first)).unwrap_or(word.len()));
            if is_cjk(first) || run.len() <= MAX_WORD_BYTES {
                visit(run, is_cjk(first));
            }
            word = rest;
        }
    }
}
