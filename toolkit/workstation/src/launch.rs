//! Turning an entry into something to connect to. This is the only place that expands variables.

use std::path::{Path, PathBuf};

use mcp_passport_probe::{Command, Remote, Secrets, Target};

use crate::discover::plugin_root;
use crate::entry::{Entry, Pairs, Scope};
use crate::runner::Runs;
use crate::{Layout, Machine, formats, redact};

/// A target, and everything about it that a server's answers must not repeat.
pub struct Launch {
    pub target: Target,
    pub secrets: Secrets,
}

struct Expander<'a> {
    entry: &'a Entry,
    machine: &'a Machine,
    /// The values that were put in.
    used: Vec<String>,
    /// Those that came from a variable, by its name.
    expanded: Pairs,
    /// The entry's own variables, which bridges and shells expand in their arguments.
    own: Pairs,
}

impl Entry {
    /// The error says why the entry is not to be probed, and is fit to show.
    pub fn launch(&self, machine: &Machine) -> Result<Launch, String> {
        let settings = &self.settings;
        let refusal = match &self.scope {
            _ if settings.is_disabled => Some("it is disabled"),
            _ if settings.is_computed => Some("a value in its config is code"),
            _ if matches!(settings.transport, "ws" | "other") => {
                Some("it has no command or URL of a known transport")
            }
            Scope::OtherProject(_) => Some("it belongs to another project"),
            Scope::Installed => Some("it is installed, not configured"),
            _ => None,
        };
        if let Some(reason) = refusal {
            return Err(reason.to_owned());
        }
        let mut expander = Expander {
            entry: self,
            machine,
            used: Vec::new(),
            expanded: Pairs::new(),
            own: Pairs::new(),
        };
        let target = if settings.is_remote() { expander.remote()? } else { expander.command()? };
        let mut secrets = target.secrets();
        expander.used.iter().for_each(|value| secrets.add(value));
        expander.expanded.iter().for_each(|(name, value)| secrets.add_named(name, value));
        Ok(Launch { target, secrets })
    }

    /// The existing files that it names: its script, its `envFile`, a file among its arguments.
    pub fn named_files(&self) -> Vec<PathBuf> {
        let settings = &self.settings;
        let folder = self.folder().unwrap_or(Path::new(""));
        let words = settings.command.iter().chain(&settings.args).chain(&settings.env_file);
        let paths = words.map(|word| folder.join(word.trim_start_matches("${workspaceFolder}/")));
        paths.filter(|path| path.is_file()).collect()
    }

    /// The folder that its relative paths start from, where that is known.
    pub fn folder(&self) -> Option<&Path> {
        if let Scope::Project(folder) | Scope::OtherProject(folder) = &self.scope {
            Some(folder)
        } else {
            None
        }
    }
}

/// The parts of an argument or URL that a server's lists must not repeat. Short words are left out:
/// descriptions use them too.
fn telling_parts(text: &str) -> Vec<String> {
    let is_telling = |part: &&str| {
        !part.starts_with('-')
            && part.len() >= if part.contains(|c: char| c.is_ascii_digit()) { 8 } else { 12 }
    };
    if text.contains("://") {
        return text
            .split(['/', ':', '@', '?', '&', '=', '#', '.'])
            .filter(is_telling)
            .map(str::to_owned)
            .collect();
    }
    [text]
        .into_iter()
        .chain(text.split_once('=').map(|(_, value)| value))
        .filter(is_telling)
        .map(str::to_owned)
        .collect()
}

impl Expander<'_> {
    fn remote(&mut self) -> Result<Target, String> {
        let settings = &self.entry.settings;
        let url = self.expand(settings.url.as_deref().unwrap_or_default())?;
        self.used.extend(telling_parts(&url));
        let mut remote =
            Remote::parse(&url).map_err(|_| "its URL is not a valid http or https URL")?;
        for (name, value) in &settings.headers {
            remote = remote
                .header(name, &self.expand(value)?)
                .map_err(|_| "one of its headers is not valid")?;
        }
        Ok(Target::Http(remote))
    }

    fn command(&mut self) -> Result<Target, String> {
        let settings = &self.entry.settings;
        let program = self.expand(settings.command.as_deref().unwrap_or_default())?;
        let is_whole_line =
            settings.args.is_empty() && program.contains(' ') && !Path::new(&program).exists();
        let mut command =
            if is_whole_line { Command::parse(&program) } else { Command::from_words([program]) }
                .map_err(|_| "its command cannot be read")?;
        let mut env = settings
            .env_file
            .as_deref()
            .map(|file| self.env_file(file))
            .transpose()?
            .unwrap_or_default();
        for (name, value) in &settings.env {
            env.insert(name.clone(), self.expand(value)?);
        }
        self.own = env;
        for argument in &settings.args {
            command.args.push(self.expand(argument)?);
        }
        command.env.extend(self.own.clone());
        let package =
            if let Runs::Package(package) = self.entry.runs() { Some(package.name) } else { None };
        let is_package = |word: &str| package.as_ref().is_some_and(|name| word.starts_with(name));
        let values = command.env.iter().map(|(_, value)| value);
        self.used.extend(
            command
                .args
                .iter()
                .filter(|word| !is_package(word))
                .chain(values.clone())
                .flat_map(|word| telling_parts(word)),
        );
        self.used.extend(values.cloned());
        command.cwd = match &settings.cwd {
            Some(folder) => Some(self.path(folder)?),
            None => self.entry.folder().map(Path::to_owned),
        };
        Ok(Target::Stdio(command))
    }

    fn path(&mut self, text: &str) -> Result<PathBuf, String> {
        Ok(self.entry.folder().unwrap_or(Path::new("")).join(self.expand(text)?))
    }

    fn env_file(&mut self, file: &str) -> Result<Pairs, String> {
        let text = formats::read_text(&self.path(file)?)
            .map_err(|fault| format!("its envFile {}", fault.message))?;
        let lines = text
            .lines()
            .map(|line| line.trim().trim_start_matches("export "))
            .filter(|line| !line.starts_with('#'));
        let pair = |(name, value): (&str, &str)| {
            (name.trim().to_owned(), value.trim().trim_matches(['"', '\'']).to_owned())
        };
        Ok(lines.filter_map(|line| line.split_once('=')).map(pair).collect())
    }

    fn expand(&mut self, mut text: &str) -> Result<String, String> {
        let has_bare_variables = matches!(self.entry.client.as_str(), "gemini-cli" | "qwen-code");
        let mut expanded = String::new();
        while let Some(next) = text.chars().next() {
            let braced = text
                .strip_prefix("${")
                .or_else(|| text.strip_prefix('{').filter(|rest| rest.starts_with("env:")));
            let bare = text
                .strip_prefix("$env:")
                .or(text.strip_prefix('$').filter(|_| has_bare_variables));
            let bare = bare.map(|rest| {
                rest.split_at(
                    rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '_')
                        .unwrap_or(rest.len()),
                )
            });
            let percent = text
                .strip_prefix('%')
                .filter(|_| has_bare_variables && self.machine.layout == Layout::Windows);
            let percent = percent
                .and_then(|rest| rest.split_once('%'))
                .filter(|(name, _)| redact::is_variable_name(name));
            text = match braced
                .and_then(|rest| rest.split_once('}'))
                .or(percent)
                .or(bare.filter(|(name, _)| !name.is_empty()))
            {
                Some((reference, rest)) => {
                    expanded += &self.value(reference)?;
                    rest
                }
                None => {
                    expanded.push(next);
                    &text[next.len_utf8()..]
                }
            };
        }
        Ok(expanded)
    }

    fn value(&mut self, reference: &str) -> Result<String, String> {
        let (name, fallback) = reference
            .split_once(":-")
            .map_or((reference, None), |(name, fallback)| (name, Some(fallback)));
        let name = name.strip_prefix("env:").unwrap_or(name);
        let folder = match name {
            "userHome" => Some(self.machine.home.as_path()),
            "/" | "pathSeparator" => Some(Path::new(std::path::MAIN_SEPARATOR_STR)),
            "workspaceFolder" => self.entry.folder(),
            "CLAUDE_PLUGIN_ROOT" | "extensionPath" | "__dirname" => {
                Some(plugin_root(&self.entry.source))
            }
            _ => None,
        };
        if let Some(folder) = folder {
            return Ok(folder.display().to_string());
        }
        let value = self.own.get(name).map(String::as_str).or(self.machine.variable(name));
        let value = value.filter(|value| !value.is_empty() || fallback.is_none()).or(fallback);
        let value = value.ok_or_else(|| match redact::is_variable_name(name) {
            true => format!("the variable {name} is not set"),
            false => "it refers to a value that only its client can fill in".to_owned(),
        })?;
        self.used.push(value.to_owned());
        self.expanded.insert(name.to_owned(), value.to_owned());
        Ok(value.to_owned())
    }
}
