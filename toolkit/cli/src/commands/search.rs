use std::process::ExitCode;

use anyhow::Result;
use mcp_passport_catalog::search::{FILTERS, Filters, Hit, Query};
use mcp_passport_model::text::{excerpt, markdown_cell};

use crate::catalog::CatalogArgs;
use crate::model::ModelArgs;
use crate::output;
use crate::table::Columns;

const SHOWN_TOOLS: usize = 3;

#[derive(clap::Args)]
pub struct Args {
    /// What the server should do, or its name. With a filter, it may be left out
    #[arg(required_unless_present_any = FILTERS.map(|filter| filter.name))]
    query: Vec<String>,
    /// How many packages to list
    #[arg(long, value_name = "N", default_value_t = 10)]
    limit: usize,
    #[command(flatten)]
    model: ModelArgs,
    #[command(flatten)]
    catalog: CatalogArgs,
    /// Print the results as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    filters: Filters,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let catalog = args.catalog.open()?;
    let model = args.model.open_or_do_without()?;
    let query = Query { text: &args.query.join(" "), filters: args.filters, model: model.as_ref() };
    let hits = catalog.query(&query, args.limit)?;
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
            &format!("{:.2}", hit.score),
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
