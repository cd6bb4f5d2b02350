//! The first page of help, with the commands in groups by what one wants to do.

use clap::Command;

const GROUPS: [(&str, &str); 8] = [
    ("Find and compare servers", "update search show diff match browse serve"),
    ("Look into one package, without running it", "analyze check rules hash"),
    ("Check what a machine or a repository uses", "scan pin init-policy detect-drift interactive"),
    ("Write files for other programs", "export-config export-allowed export-sbom"),
    (
        "Talk to a running server",
        "verify probe detect inspect tools resources prompts call dump validate-protocol",
    ),
    ("Build and publish the dataset", "sync init queue merge prune export-snapshot"),
    ("Work on a folder of passports", "validate snapshot build-index"),
    ("Set up the shell", "completions"),
];

const WAY_IN: &str = "Start with one of these:
  mcp-passport scan                  the servers that this machine's clients use
  mcp-passport analyze server.tgz    what one package offers, and what it can do
  mcp-passport help COMMAND          a command's options, with examples";

/// clap has no headings for subcommands, so they are written into its template.
pub fn grouped(command: Command) -> Command {
    let styles = command.get_styles();
    let (heading, literal) = (styles.get_header(), styles.get_literal());
    let width = command.get_subcommands().map(|it| it.get_name().len()).max().unwrap_or(0);
    let mut template = String::from("{about}\n\n{usage-heading} {usage}\n");
    for (title, names) in GROUPS {
        template += &format!("\n{heading}{title}:{heading:#}\n");
        for member in names.split(' ').filter_map(|name| command.find_subcommand(name)) {
            let name = member.get_name();
            template += &format!("  {literal}{name:width$}{literal:#}  {}\n", summary(member));
        }
    }
    template += &format!("\n{heading}Options:{heading:#}\n{{options}}\n\n{WAY_IN}");
    command.help_template(template)
}

fn summary(command: &Command) -> String {
    let about = command.get_about().map(ToString::to_string).unwrap_or_default();
    match Vec::from_iter(command.get_visible_aliases()).join(", ") {
        aliases if aliases.is_empty() => about,
        aliases => format!("{about} [also: {aliases}]"),
    }
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::GROUPS;

    #[test]
    fn every_command_is_in_one_group() {
        let command = crate::Cli::command();
        let mut names = Vec::from_iter(command.get_subcommands().map(|it| it.get_name()));
        let mut grouped = Vec::from_iter(GROUPS.iter().flat_map(|(_, names)| names.split(' ')));
        names.sort_unstable();
        grouped.sort_unstable();
        assert_eq!(grouped, names);
    }
}
