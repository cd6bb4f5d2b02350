//! One docstring, two texts: from 3.13 on, Python's compiler removes its indentation.

const TAB_STOP: usize = 8;

/// Whether two descriptions are equal, or one is what Python 3.13 makes of the other.
pub fn are_the_same(one: &str, other: &str) -> bool {
    one == other || cleaned(one) == other || cleaned(other) == one
}

fn cleaned(docstring: &str) -> String {
    let text = with_tabs_expanded(docstring);
    let mut lines = text.split_inclusive('\n');
    let first = lines.next().unwrap_or_default().trim_start_matches(' ');
    let indentation = |line: &str| line.len() - line.trim_start_matches(' ').len();
    let has_text = |line: &&str| !matches!(line.trim_start_matches(' '), "" | "\n");
    let margin = lines.clone().filter(has_text).map(indentation).min().unwrap_or(0);
    let rest = lines.map(|line| &line[margin.min(indentation(line))..]);
    [first].into_iter().chain(rest).collect()
}

fn with_tabs_expanded(text: &str) -> String {
    let mut expanded = String::new();
    let mut column = 0;
    for c in text.chars() {
        let width = if c == '\t' { TAB_STOP - column % TAB_STOP } else { 1 };
        expanded.extend(std::iter::repeat_n(if c == '\t' { ' ' } else { c }, width));
        column = if matches!(c, '\n' | '\r') { 0 } else { column + width };
    }
    expanded
}
