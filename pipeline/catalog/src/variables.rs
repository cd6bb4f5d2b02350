//! The variables that a client's entry should set.

use std::collections::BTreeMap;

use mcp_passport_model::Release;
use mcp_passport_model::text::names_a_secret;

/// Libraries and platforms read these for their own ends, or they guard a web transport.
const PLUMBING_WORDS: [&str; 11] = [
    "dotenv",
    "node",
    "npm",
    "otel",
    "proxy",
    "sentry",
    "sse",
    "ssl",
    "streamable",
    "tls",
    "telemetry",
];
/// After the first words of a secret's name, these say where and as whom it is used.
const COMPANIONS: [&str; 14] = [
    "ACCOUNT",
    "ACCOUNT_ID",
    "ACCOUNT_SID",
    "ACCESS_KEY_ID",
    "BASE_URL",
    "CLIENT_ID",
    "DOMAIN",
    "EMAIL",
    "HOST",
    "SERVER",
    "TENANT_ID",
    "URL",
    "USER",
    "USERNAME",
];

#[derive(Clone, Debug)]
pub struct Variable {
    /// The server is known, or said by its author, not to work without it.
    pub is_required: bool,
    pub is_secret: bool,
    pub description: Option<String>,
    /// The file that names it, if evaluation did not see it read.
    pub stated_in: Option<String>,
}

/// By name: the required ones, the credentials, and what a credential is used with.
pub fn wanted(release: &Release) -> BTreeMap<String, Variable> {
    let mut all: BTreeMap<String, Variable> = BTreeMap::new();
    for (name, is_required) in release.variables() {
        let is_secret = names_a_secret(name);
        all.insert(
            name.into(),
            Variable { is_required, is_secret, description: None, stated_in: None },
        );
    }
    for stated in &release.info.stated_variables {
        let unseen = Variable {
            is_required: false,
            is_secret: false,
            description: None,
            stated_in: Some(stated.source.clone()),
        };
        let variable = all.entry(stated.name.clone()).or_insert(unseen);
        variable.is_required |= stated.required;
        variable.is_secret |= stated.secret;
        variable.description.clone_from(&stated.description);
    }
    let is_credential =
        |name: &str, variable: &Variable| variable.is_secret && is_the_servers(name);
    let secrets = all.iter().filter(|(name, variable)| is_credential(name, variable));
    let secrets: Vec<String> = secrets.map(|(name, _)| name.clone()).collect();
    all.retain(|name, variable| {
        variable.is_required
            || secrets.iter().any(|secret| secret == name || is_companion(name, secret))
    });
    all
}

/// Whether it is neither a library's, nor that of one more account, as `IMAP_2_PASSWORD` is.
fn is_the_servers(name: &str) -> bool {
    !name.split('_').any(|word| {
        word.parse::<u8>().is_ok() || PLUMBING_WORDS.iter().any(|it| it.eq_ignore_ascii_case(word))
    })
}

fn is_companion(name: &str, secret: &str) -> bool {
    let prefixes = secret.match_indices('_').map(|(at, _)| &secret[..=at]);
    // These are the server's own address, and one that overrides a service's usual address.
    let mut prefixes = prefixes.filter(|it| !it.ends_with("MCP_") && !it.ends_with("API_"));
    prefixes.any(|prefix| name.strip_prefix(prefix).is_some_and(|rest| COMPANIONS.contains(&rest)))
}
