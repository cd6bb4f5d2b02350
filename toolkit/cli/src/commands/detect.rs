use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Result, ensure};
use mcp_passport_probe::{Client, Error, Target, Transport};
use serde_json::json;

use crate::live::TargetArgs;
use crate::output;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Expected {
    Stdio,
    Http,
}

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    target: TargetArgs,
    /// Refuse a target of the other kind
    #[arg(long)]
    transport: Option<Expected>,
    /// Accepted for uniformity: the output is always JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let live = args.target.or_timeout(Duration::from_secs(3)).live()?;
    let is_url = matches!(live.target, Target::Http(_));
    ensure!(
        args.transport.is_none_or(|expected| is_url == (expected == Expected::Http)),
        "--transport does not fit the target"
    );
    let outcome = live.run(async {
        let client = match Client::connect(&live.target, &live.options).await {
            Ok(client) => client,
            Err(error) => return Ok(Err(error)),
        };
        let server = client.server().clone();
        client.close().await;
        Ok(Ok(server))
    })?;
    let server = outcome.as_ref().ok();
    let error = outcome.as_ref().err();
    let transport = server.map(|server| server.transport);
    output::json(&live.masked(&json!({
        "is_mcp": server.is_some(),
        // mcp-fingerprints' spelling; `mcp_transport` has the protocol's.
        "transport": if transport == Some(Transport::Sse) { "sse" } else if is_url { "http" } else { "stdio" },
        "mcp_transport": transport,
        "protocol_version": server.map(|server| server.protocol_version),
        "server_info": server.map(|server| &server.server_info),
        "capabilities": server.map(|server| &server.capabilities),
        "needs_authorization": matches!(error, Some(Error::NeedsAuthorization { .. })),
        "error": error.map(|error| live.describe(error)),
    }))?)?;
    Ok(ExitCode::from(u8::from(error.is_some())))
}
