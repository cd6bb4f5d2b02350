//! No output replaces a file that the command reads, a client's config, or another output.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use mcp_passport_workstation::{Machine, is_config};

/// Each stands in one kind of result that may be written again where the last one lies.
const RESULT_MARKS: [&str; 7] = [
    "## MCP servers: ",
    "\"lock_format\": ",
    "\"baseline_format\": ",
    "\"logs_without_entry\": ",
    "\"token_method\": ",
    " (o200k_base); ",
    "\"executionSuccessful\": ",
];
const MOST_BYTES: u64 = 64 << 20;

/// Call it before anything is written or started. A folder among the inputs stands for every file
/// below it but our own results. `inputs` is only called if there is an output.
pub fn guard<'a>(
    outputs: impl IntoIterator<Item = &'a PathBuf>,
    inputs: impl FnOnce() -> Vec<PathBuf>,
) -> Result<()> {
    // A device or a pipe has no content to lose.
    let holds_content = |path: &&PathBuf| path.metadata().map_or(true, |about| about.is_file());
    let outputs = Vec::from_iter(outputs.into_iter().filter(holds_content));
    if outputs.is_empty() {
        return Ok(());
    }
    let inputs = inputs();
    for (at, output) in outputs.iter().enumerate() {
        let is_below = |input: &PathBuf| input.is_dir() && real(output).starts_with(real(input));
        let is_foreign = || output.metadata().is_ok_and(|it| it.len() > 0) && !is_result(output);
        let why = if outputs[..at].iter().any(|other| is_same_file(other, output)) {
            "another output goes there"
        } else if inputs.iter().any(|input| is_same_file(input, output))
            || inputs.iter().any(is_below) && is_foreign()
        {
            "this command reads it"
        } else if is_config(output, &Machine::current_or_bare()) && is_foreign() {
            "it is a client's config"
        } else {
            continue;
        };
        bail!("{} is not overwritten: {why}; name another file", output.display());
    }
    Ok(())
}

/// The files that a command line may name: its words, and the values in `--flag=FILE`.
pub fn named_in<'a>(words: impl IntoIterator<Item = &'a String>) -> Vec<PathBuf> {
    let mut words = Vec::from_iter(words.into_iter().cloned());
    words.extend(words.clone().iter().flat_map(|word| shell_words::split(word)).flatten());
    let values = words.iter().filter_map(|word| Some(word.split_once('=')?.1));
    let paths = words.iter().map(String::as_str).chain(values).map(PathBuf::from);
    paths.filter(|path| path.is_file()).collect()
}

/// Through links of both kinds, and also before the file exists.
fn is_same_file(one: &Path, other: &Path) -> bool {
    if one.is_file() && other.is_file() {
        same_file::is_same_file(one, other).unwrap_or(false)
    } else {
        one.file_name() == other.file_name() && real(one) == real(other)
    }
}

fn real(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let beside = || Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize().ok().or_else(beside).unwrap_or_else(|| path.clone())
}

fn is_result(path: &Path) -> bool {
    let mut text = String::new();
    let read =
        std::fs::File::open(path).and_then(|it| it.take(MOST_BYTES).read_to_string(&mut text));
    read.is_ok() && RESULT_MARKS.iter().any(|mark| text.contains(mark))
}
