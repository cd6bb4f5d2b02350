//! What is unsafe in an entry as it is written. A message names a place, never a value.

mod inline_secret;
mod shell_download;

use mcp_passport_model::Json;
use url::Host;

use crate::finding::{Finding, Severity};
use crate::{Entry, Scope, Shown};

impl Entry {
    pub fn hazards(&self, shown: &Shown) -> Vec<Finding> {
        let mut findings = Vec::new();
        let mut note = |check, severity, message: String| {
            findings.push(Finding::new(check, severity, &shown.id, message, &Json::Null));
        };
        if shell_download::is_in(&self.settings) {
            let message = "its command downloads a script and runs it, whatever that then holds";
            note("shell-download", Severity::High, message.into());
        }
        if self.url().is_some_and(|url| is_plain_http(&url)) {
            let message = "it is reached without TLS, so others can read and change what is sent";
            note("plain-http", Severity::Medium, message.into());
        }
        // A target on the command line is written in no file.
        let is_stored = self.client != crate::TARGET_CLIENT && self.scope != Scope::Installed;
        for place in inline_secret::places(&self.settings).into_iter().filter(|_| is_stored) {
            let message = format!("{place} holds a credential as a literal; refer to a variable");
            note("inline-secret", Severity::Medium, message);
        }
        findings
    }
}

fn is_plain_http(url: &str) -> bool {
    let is_plain = |scheme: &str| ["http", "ws"].iter().any(|it| scheme.eq_ignore_ascii_case(it));
    url.trim().split_once("://").is_some_and(|(scheme, _)| is_plain(scheme))
        && host_of(url).is_some_and(|host| !is_this_machine(&host))
}

/// The host of a URL in lower case, unless a variable decides it. One may stand anywhere else.
pub fn host_of(url: &str) -> Option<String> {
    let authority = url.trim().split_once("://")?.1.split(['/', '\\', '?', '#']).next()?;
    let address = authority.rsplit('@').next()?;
    let end = match address.starts_with('[') {
        true => address.find(']')? + 1,
        false => address.find(':').unwrap_or(address.len()),
    };
    let host = Some(&address[..end]).filter(|host| !host.contains(['$', '{', '%']))?;
    Some(Host::parse(host).ok()?.to_string().trim_end_matches('.').to_owned())
}

pub fn is_this_machine(host: &str) -> bool {
    match Host::parse(host) {
        Ok(Host::Ipv4(address)) => address.is_loopback() || address.is_unspecified(),
        Ok(Host::Ipv6(address)) => address.to_canonical().is_loopback() || address.is_unspecified(),
        Ok(Host::Domain(name)) => {
            let names = ["localhost", "host.docker.internal", "host.containers.internal"];
            names.contains(&name.as_str()) || name.ends_with(".localhost")
        }
        Err(_) => false,
    }
}
