//! The names in a table of summaries, where braces list alternatives as they do in a shell.

/// `"{a, b}.{c, d}"` gives `a.c`, `a.d`, `b.c` and `b.d`.
pub(super) fn expanded(names: Vec<String>) -> Vec<String> {
    let mut all = Vec::with_capacity(names.len());
    names.into_iter().for_each(|name| expand(name, &mut all));
    all
}

fn expand(name: String, all: &mut Vec<String>) {
    let Some((start, rest)) = name.split_once('{') else { return all.push(name) };
    let (choices, end) = rest.split_once('}').expect("a closing brace");
    for choice in choices.split(',') {
        expand([start, choice.trim(), end].concat(), all);
    }
}
