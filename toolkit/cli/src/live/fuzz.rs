//! Making the report card's bad calls.

use anyhow::Result;
use mcp_passport_model::Json;
use mcp_passport_probe::{Client, Error};
use mcp_passport_report_card::fuzz::{CaseResult, Run, Status, cases, is_safe};

use super::Live;

/// Each call gets the whole timeout. A crash or a hang costs a new session, so that the next call
/// is judged alone.
pub fn run(live: &Live, tools: &[Json], allow_unsafe: bool) -> Result<Run> {
    let (chosen, skipped): (Vec<_>, Vec<_>) =
        tools.iter().partition(|tool| allow_unsafe || is_safe(tool));
    let outcomes = live.run(async {
        let mut session = None;
        let mut outcomes = Vec::new();
        for (tool, case) in
            chosen.iter().flat_map(|tool| cases(tool).into_iter().map(move |case| (tool, case)))
        {
            let mut client = match session.take() {
                Some(client) => client,
                None => Client::connect(&live.target, &live.options).await?,
            };
            client.renew_timeout();
            let shown = |reply: Json| live.masked(&reply).unwrap_or_default();
            let outcome = match client.call_tool(tool, &case.arguments).await {
                Ok(result) => case.judge(&shown(result.clone()), result["isError"] == true),
                Err(Error::Rpc(error)) => case.judge(&shown(serde_json::json!(error)), true),
                Err(error @ Error::Http(400..=499)) => {
                    case.judge(&serde_json::json!({"message": error.to_string()}), true)
                }
                Err(error @ (Error::NeedsAuthorization { .. } | Error::Invalid(_))) => {
                    return Err(error);
                }
                Err(error @ Error::Timeout { .. }) => {
                    CaseResult { case, status: Status::Timeout, detail: live.describe(&error) }
                }
                Err(error) => {
                    CaseResult { case, status: Status::Crashed, detail: live.describe(&error) }
                }
            };
            match outcome.status {
                Status::Crashed | Status::Timeout => client.close().await,
                _ => session = Some(client),
            }
            outcomes.push(outcome);
        }
        if let Some(client) = session {
            client.close().await;
        }
        Ok(outcomes)
    })?;
    let skipped_tools =
        skipped.iter().filter_map(|tool| tool["name"].as_str()).map(str::to_owned).collect();
    Ok(Run { outcomes, skipped_tools })
}
