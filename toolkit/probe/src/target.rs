//! What to connect to. `Display` and `Debug` withhold credentials.

use std::fmt;
use std::path::PathBuf;

use reqwest::Url;
use reqwest::header::{AUTHORIZATION, HeaderMap, HeaderName, HeaderValue};

use crate::{Error, Secrets};

#[derive(Clone, Debug)]
pub enum Target {
    Stdio(Command),
    Http(Remote),
}

/// A server to start. It inherits only the variables that locate programs and set the locale.
#[derive(Clone, Default)]
pub struct Command {
    pub program: String,
    pub args: Vec<String>,
    pub env: Vec<(String, String)>,
    pub cwd: Option<PathBuf>,
}

/// A server at a URL. The headers go to that origin only.
#[derive(Clone)]
pub struct Remote {
    pub(crate) url: Url,
    pub(crate) headers: HeaderMap,
}

impl Target {
    /// Reads a URL, `npx:PACKAGE [ARGS]` or a command line.
    pub fn parse(text: &str) -> Result<Self, Error> {
        let text = text.trim();
        if let Some(package) = text.strip_prefix("npx:") {
            if package.is_empty() || package.starts_with(['-', ' ']) {
                return Err(Error::Invalid("`npx:` must be followed by a package name".into()));
            }
            return Command::parse(&format!("npx -y {package}")).map(Self::Stdio);
        }
        if text
            .split_once("://")
            .is_some_and(|(scheme, _)| scheme.chars().all(|c| c.is_ascii_alphabetic()))
        {
            return Remote::parse(text).map(Self::Http);
        }
        Command::parse(text).map(Self::Stdio)
    }

    /// The values that must not be shown.
    pub fn secrets(&self) -> Secrets {
        match self {
            Self::Stdio(command) => Secrets::of_command(command),
            Self::Http(remote) => Secrets::of_remote(remote),
        }
    }
}

impl Command {
    /// A program and its arguments, taken as they are.
    pub fn from_words(words: impl IntoIterator<Item = impl Into<String>>) -> Result<Self, Error> {
        let mut words = words.into_iter().map(Into::into);
        let program = words.next().filter(|word: &String| !word.is_empty());
        let program = program.ok_or_else(|| Error::Invalid("the command is empty".into()))?;
        Ok(Self { program, args: words.collect(), ..Self::default() })
    }

    /// Splits a command line as a shell would, expanding nothing. Leading `NAME=value` words set
    /// variables.
    pub fn parse(line: &str) -> Result<Self, Error> {
        // On Windows a backslash separates folders.
        let line = if cfg!(windows) { line.replace('\\', r"\\") } else { line.to_owned() };
        let words = shell_words::split(&line)
            .map_err(|_| Error::Invalid("the command line has an unclosed quote".into()))?;
        let env: Vec<_> = words.iter().map_while(|word| assignment(word)).collect();
        let command = Self::from_words(&words[env.len()..])?;
        Ok(Self { env, ..command })
    }

    pub fn env(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.env.push((name.into(), value.into()));
        self
    }

    /// The program and its arguments, with credentials withheld.
    pub fn shown_words(&self) -> Vec<String> {
        let secrets = Secrets::of_command(self);
        std::iter::once(&self.program).chain(&self.args).map(|word| secrets.mask(word)).collect()
    }
}

fn assignment(word: &str) -> Option<(String, String)> {
    let (name, value) = word.split_once('=')?;
    (!name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'))
        .then(|| (name.into(), value.into()))
}

impl Remote {
    pub fn parse(url: &str) -> Result<Self, Error> {
        let url = Url::parse(url)
            .map_err(|error| Error::Invalid(format!("the URL is not valid: {error}")))?;
        if !matches!(url.scheme(), "http" | "https") {
            return Err(Error::Invalid(format!(
                "`{}:` is no MCP transport; use an http or https URL",
                url.scheme()
            )));
        }
        Ok(Self { url, headers: HeaderMap::new() })
    }

    pub fn header(mut self, name: &str, value: &str) -> Result<Self, Error> {
        let name = HeaderName::try_from(name.trim()).map_err(|_| {
            Error::Invalid("a header's name is not valid; write it as 'Name: value'".into())
        })?;
        let mut value = HeaderValue::try_from(value.trim()).map_err(|_| {
            Error::Invalid(format!("the value of header `{name}` holds a control character"))
        })?;
        value.set_sensitive(true);
        self.headers.insert(name, value);
        Ok(self)
    }

    pub fn bearer(self, token: &str) -> Result<Self, Error> {
        let token = token.trim();
        self.header(
            AUTHORIZATION.as_str(),
            &format!("Bearer {}", token.strip_prefix("Bearer ").unwrap_or(token)),
        )
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Stdio(command) => fmt::Debug::fmt(command, f),
            Self::Http(remote) => fmt::Debug::fmt(remote, f),
        }
    }
}

impl fmt::Debug for Command {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&shell_words::join(self.shown_words()))
    }
}

impl fmt::Debug for Remote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&Secrets::of_remote(self).mask(&bare(&self.url)))
    }
}

/// A URL's origin and path: no user, query or fragment.
pub(crate) fn bare(url: &Url) -> String {
    url.origin().ascii_serialization() + url.path()
}
