//! An entry's exact command line or address, for allow-lists. It is given only if every part of it
//! is known to be no secret.

use std::path::Path;

use url::Url;

use crate::hazards::host_of;
use crate::redact::{self, Published};
use crate::{Entry, Shown, runner};

impl Entry {
    /// `known` are words that the package's own passport has. `is_named` says whether a host is
    /// public anyway.
    pub fn plain_command(
        &self,
        known: &[String],
        is_named: impl Fn(&str) -> bool,
    ) -> Option<Vec<String>> {
        let settings = &self.settings;
        let command = settings.command.as_ref().filter(|_| !settings.is_remote())?;
        let spec = runner::respelling(command, &settings.args, "").map(|(spec, _)| spec);
        let spec = spec.filter(|_| self.runs() != runner::Runs::Unknown);
        let is_plain_url = |word: &str| {
            host_of(word).is_some_and(|host| redact::is_plain_host(&host) || is_named(&host))
                && redact::url(word, Published::Host) == word
        };
        let folder = self.folder().unwrap_or(Path::new(""));
        let is_plain = |word: &str| {
            is_flag(word)
                || is_reference(word)
                || is_plain_url(word)
                || runner::is_own_word(word)
                || spec.as_deref().is_some_and(|spec| word.trim_start_matches("npm:") == spec)
                || known.iter().any(|known| known == word)
                || settings.env.contains_key(word) && redact::is_variable_name(word)
                || !word.is_empty() && !redact::looks_secret(word) && folder.join(word).exists()
        };
        let is_plain_pair = |word: &str| {
            word.split_once('=').is_some_and(|(flag, value)| is_flag(flag) && is_plain(value))
        };
        let is_whole = (redact::command(command) == *command || is_plain(command))
            && settings.args.iter().all(|word| is_plain(word) || is_plain_pair(word));
        is_whole.then(|| [std::slice::from_ref(command), &settings.args].concat())
    }

    /// The URL with `*` for what is withheld after its host.
    pub fn plain_url(&self, shown: &Shown, is_named: impl Fn(&str) -> bool) -> Option<String> {
        let text = self.settings.url.as_ref().filter(|_| self.settings.is_remote())?;
        let url = Url::parse(text).ok().filter(|url| url.authority().find('@').is_none())?;
        let host = url.host_str()?;
        let shown = shown.url.clone().filter(|shown| host_of(shown).as_deref() == Some(host));
        let is_public = redact::is_plain_host(host) || is_named(host);
        let pattern = shown.or_else(|| is_public.then(|| redact::url(text, Published::Host)))?;
        let query = if url.query().is_some() { "?*" } else { "" };
        let has_path = url.path() != "/" || text.split('?').next()?.ends_with('/');
        let pattern = if has_path { &pattern } else { pattern.trim_end_matches('/') };
        (pattern != redact::WITHHELD).then(|| format!("{pattern}{query}"))
    }
}

fn is_flag(word: &str) -> bool {
    let is_word = |part: &str| part.len() < 12 && part.bytes().all(|it| it.is_ascii_alphabetic());
    word.starts_with('-') && word.split('-').all(is_word) && !redact::looks_secret(word)
}

fn is_reference(word: &str) -> bool {
    let name = word.strip_prefix("${").and_then(|rest| rest.strip_suffix('}'));
    name.is_some_and(|name| redact::is_variable_name(name) || name == "workspaceFolder")
}
