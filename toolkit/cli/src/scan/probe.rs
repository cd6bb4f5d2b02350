//! Probing configured servers. Nothing that a server wrote beside its lists is passed on: it may
//! quote a secret.

use std::time::Duration;

use anyhow::Result;
use mcp_passport_catalog::{Catalog, MatchOptions};
use mcp_passport_model::Json;
use mcp_passport_model::json::rfc8785;
use mcp_passport_probe::{Error, Inventory, Kind, Options, Secrets, identify};
use mcp_passport_report_card::{Lists, grade};
use mcp_passport_workstation::{Machine, Scope};
use serde::Serialize;
use serde_json::json;
use tokio::task::JoinSet;

use super::Server;
use crate::commands::probe::Report;
use crate::live::block_on;

const AT_ONCE: usize = 4;

#[derive(Default, Serialize)]
pub struct Probed {
    #[serde(flatten)]
    pub report: Report,
    pub grade: Option<char>,
    /// It was meant to be probed, and was not read in full.
    #[serde(skip)]
    pub has_failed: bool,
    /// In a fixed order, with the config's values withheld.
    #[serde(skip)]
    pub lists: Option<Lists>,
    /// The lists repeated one of the config's values, so they are no longer as they were sent.
    #[serde(skip)]
    pub was_masked: bool,
    #[serde(skip)]
    pub secrets: Secrets,
}

pub fn all(
    mut servers: Vec<&mut Server>,
    machine: &Machine,
    catalog: Option<&Catalog>,
    timeout: Duration,
) -> Result<()> {
    let mut launches = Vec::new();
    for (index, server) in servers.iter_mut().enumerate() {
        match server.entry.launch(machine) {
            Ok(launch) => {
                server.live_probe = Some(failure("the probe did not finish".into(), true));
                launches.push((index, launch));
            }
            Err(why) => {
                let is_meant = server.shown.enabled
                    && !matches!(server.entry.scope, Scope::OtherProject(_) | Scope::Installed);
                server.live_probe = Some(failure(format!("not probed: {why}"), is_meant));
            }
        }
    }
    if launches.is_empty() {
        return Ok(());
    }
    let outcomes = block_on(async {
        let mut running = JoinSet::new();
        let mut outcomes = Vec::new();
        for (index, launch) in launches {
            if running.len() >= AT_ONCE {
                outcomes.extend(running.join_next().await.and_then(Result::ok));
            }
            running.spawn(async move {
                (index, identify(&launch.target, &Options::within(timeout)).await, launch.secrets)
            });
        }
        outcomes.extend(running.join_all().await);
        outcomes
    })?;
    for (index, outcome, secrets) in outcomes {
        let mut probed = match outcome.and_then(|inventory| read(&inventory, &secrets)) {
            Ok(probed) => probed,
            Err(error) => failure(cause(&error), true),
        };
        if let Some((lists, catalog)) = probed.lists.as_ref().zip(catalog) {
            probed.report.identify(lists, catalog, MatchOptions::default())?;
        }
        let server = &mut servers[index];
        probed.report.server_command =
            Vec::from_iter(server.shown.command.clone().or(server.shown.url.clone()));
        server.live_probe = Some(probed);
    }
    Ok(())
}

fn failure(error: String, has_failed: bool) -> Probed {
    Probed {
        report: Report { error: Some(error), ..Report::default() },
        has_failed,
        ..Probed::default()
    }
}

fn read(inventory: &Inventory, secrets: &Secrets) -> Result<Probed, Error> {
    let mut listing = json!({"instructions": inventory.server.instructions});
    for kind in Kind::ALL {
        let mut items = inventory.list(kind).complete()?.to_vec();
        items.sort_by_cached_key(|item| (item[kind.identifier()].to_string(), rfc8785(item)));
        listing[kind.key()] = Json::Array(items);
    }
    listing.sort_all_objects();
    let was_masked = secrets.mask_json(&mut listing);
    let lists = Lists::from_json(listing).map_err(Error::Protocol)?;
    let mut server = inventory.server.clone();
    server.server_info =
        json!({"name": server.server_info["name"], "version": server.server_info["version"]});
    secrets.mask_json(&mut server.server_info);
    server.capabilities = Json::Null;
    server.instructions = None;
    let mut report = Report { server: Some(server), ..Report::of(&lists) };
    // The hashes of a masked list are not the server's.
    report.hashes.take_if(|_| was_masked);
    Ok(Probed {
        report,
        grade: grade(&lists.subject("")).grade,
        has_failed: false,
        lists: Some(lists),
        was_masked,
        secrets: secrets.clone(),
    })
}

fn cause(error: &Error) -> String {
    match error {
        Error::Timeout { limit, .. } => {
            format!(
                "timed out after {} s; raise --timeout if the server is slow",
                limit.as_secs_f64()
            )
        }
        Error::Http(_) | Error::Limit(_) | Error::SessionLost => error.to_string(),
        Error::NeedsAuthorization { status, .. } => format!(
            "needs authorization (HTTP {status}); give its entry a header, or a URL target \
             --header or --bearer"
        ),
        Error::Unreachable(_) => "it could not be started or reached".into(),
        Error::Closed(_) => "it ended before it answered; `inspect --server-logs` shows why".into(),
        Error::Rpc(error) => format!("it answered with error {}", error.code),
        _ => "its answer broke the protocol; `validate-protocol` shows how".into(),
    }
}
