//! The commands that the help and the manual show must be ones that the program takes.

use std::path::Path;

use clap::{CommandFactory, Parser};

use crate::Cli;

fn assert_parses(line: &str) {
    let words = shell_words::split(line)
        .unwrap()
        .into_iter()
        .take_while(|word| !["|", ">", "&&"].contains(&word.as_str()));
    if let Err(error) = Cli::try_parse_from(words.map(|word| word.replace("$i", "1"))) {
        panic!("{line}\n{error}");
    }
}

fn commands(text: &str) -> impl Iterator<Item = &str> {
    text.lines()
        .map(|line| line.trim_start_matches([' ', '$']))
        .filter(|line| line.starts_with("mcp-passport "))
}

#[test]
fn every_command_s_help_has_an_example() {
    for command in Cli::command().get_subcommands() {
        let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
        let start = format!("mcp-passport {}", command.get_name());
        assert!(
            commands(&help).any(|line| line.starts_with(&start)),
            "{start} --help has no example"
        );
        commands(&help).for_each(assert_parses);
    }
}

#[test]
fn every_command_in_the_manual_parses() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let pages = root
        .join("docs")
        .read_dir()
        .unwrap()
        .map(|page| page.unwrap().path())
        .chain([root.join("README.md")]);
    let mut count = 0;
    for page in pages.filter(|page| page.extension().is_some_and(|ending| ending == "md")) {
        let text = std::fs::read_to_string(page).unwrap();
        let blocks = text
            .split("```")
            .filter(|block| block.starts_with("sh\n") || block.starts_with("console\n"));
        count += blocks.flat_map(commands).map(assert_parses).count();
    }
    assert!(count > 30);
}
