use std::process::ExitCode;

use anyhow::Result;
use mcp_passport_catalog::Hit;
use mcp_passport_model::text::{excerpt, markdown_cell};
use mcp_passport_store::say;

use crate::catalog::CatalogArgs;
use crate::output;
use crate::table::Columns;

const SHOWN_TOOLS: usize = 3;

#[derive(clap::Args)]
pub struct Args {
    /// Words to look for in names, keywords, descriptions and tools
    #[arg(required = true)]
    query: Vec<String>,
    /// How many packages to list
    #[arg(long, value_name = "N", default_value_t = 10)]
    limit: usize,
    /// Accepted for compatibility: ranking is lexical
    #[arg(long)]
    semantic: bool,
    #[command(flatten)]
    catalog: CatalogArgs,
    /// Print the results as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    if args.semantic {
        say!("note: ranking is lexical, so --semantic changes nothing");
    }
    let hits = args.catalog.open()?.search(&args.query.join(" "), args.limit)?;
    if args.json { output::json(&hits) } else { output::text(&table(&hits)) }?;
    Ok(ExitCode::SUCCESS)
}

fn table(hits: &[Hit]) -> String {
    if hits.is_empty() {
        return "No results found.".into();
    }
    let row = |hit: &Hit| {
        let more = hit.matched_tools.len().saturating_sub(SHOWN_TOOLS);
        let tools = hit
            .matched_tools
            .iter()
            .take(SHOWN_TOOLS)
            .cloned()
            .chain((more > 0).then(|| format!("+{more}")));
        let description = excerpt(hit.description.as_deref().unwrap_or_default(), 60);
        [
            &hit.package_name,
            &hit.ecosystem,
            &format!("{:.1}", hit.score),
            &tools.collect::<Vec<_>>().join(", "),
            &description,
        ]
        .map(|cell| markdown_cell(cell))
    };
    let heading =
        ["Package Name", "Ecosystem", "Score", "Matched Tools", "Description"].map(String::from);
    let mut rows: Vec<_> = [heading].into_iter().chain(hits.iter().map(row)).collect();
    let columns = Columns::fitting(&rows);
    rows.insert(1, columns.0.map(|width| "-".repeat(width)));
    rows.iter().map(|row| columns.markdown_line(row)).collect()
}
