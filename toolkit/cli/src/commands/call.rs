use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use mcp_passport_model::Json;
use mcp_passport_probe::{Error, Kind};

use crate::live::TargetArgs;
use crate::live::show::{self, BAD, DIM};
use crate::output;

#[derive(clap::Args)]
pub struct Args {
    /// The tool's name
    #[arg(long)]
    tool: String,
    /// Its arguments, as a JSON object
    #[arg(long, value_name = "JSON", default_value = "{}")]
    args: String,
    #[command(flatten)]
    target: TargetArgs,
    /// Print the result as it was sent
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let arguments: Json = serde_json::from_str(&args.args).context("--args is not JSON")?;
    ensure!(
        arguments.is_object(),
        "--args must be a JSON object, such as '{{\"name\": \"value\"}}'"
    );
    let live = args.target.live()?;
    let result = live.session(async |client| {
        let list = client.list(Kind::Tools).await;
        let tools = list.complete()?;
        let Some(tool) = tools.iter().find(|tool| tool["name"] == *args.tool) else {
            let names: Vec<_> = tools.iter().filter_map(|tool| tool["name"].as_str()).collect();
            return Err(Error::Invalid(format!(
                "the server has no tool `{}`; it has: {}",
                args.tool,
                names.join(", ")
            )));
        };
        client.renew_timeout();
        client.call_tool(tool, &arguments).await
    })?;
    let result = live.masked(&result)?;
    if args.json {
        output::json(&result)?;
    } else {
        show::print(&for_people(&result))?;
    }
    ensure!(
        result["resultType"] != "input_required",
        "the tool asks for more input, which this command cannot give"
    );
    Ok(ExitCode::from(u8::from(result["isError"] == true)))
}

fn for_people(result: &Json) -> String {
    let block = |block: &Json| match (&block["text"], &block["resource"]["text"]) {
        (text @ Json::String(_), _) | (_, text @ Json::String(_)) => show::paragraph(text, ""),
        _ => {
            let facts =
                [&block["type"], &block["mimeType"], &block["uri"], &block["resource"]["uri"]];
            let facts: Vec<_> =
                facts.into_iter().filter(|fact| !fact.is_null()).map(show::plain).collect();
            format!("{DIM}[{}; --json gives the content]{DIM:#}\n", facts.join(" "))
        }
    };
    let mut shown: String = result["content"].as_array().into_iter().flatten().map(block).collect();
    if shown.is_empty() && !result["structuredContent"].is_null() {
        shown = show::paragraph(&format!("{:#}", result["structuredContent"]).into(), "");
    }
    if result["isError"] == true {
        format!("{BAD}The tool reported an error:{BAD:#}\n{shown}")
    } else {
        shown
    }
}
