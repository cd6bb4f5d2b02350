//! The audit's blocks as Markdown, and as a page that needs no other file and runs no script.

use mcp_passport_model::text::{markdown_cell, visible};

pub const TITLE: &str = "MCP ecosystem audit";
const STYLE: &str = include_str!("../../site/style.css");

pub enum Block {
    Heading(&'static str),
    Text(String),
    Chart { title: &'static str, bars: Vec<(String, u64)>, total: u64, omitted: usize },
    Table { title: &'static str, columns: &'static [&'static str], rows: Vec<Vec<String>> },
}

pub fn percent(part: u64, whole: u64) -> String {
    format!("{:.1}%", 100.0 * part as f64 / whole.max(1) as f64)
}

fn omitted_note(omitted: usize) -> Option<String> {
    (omitted > 0).then(|| format!("{omitted} smaller ones are not shown."))
}

pub fn markdown(blocks: &[Block]) -> String {
    let line = |cells: &[String]| {
        cells.iter().map(|cell| format!("| {} ", markdown_cell(cell))).collect::<String>() + "|\n"
    };
    let table = |title: &str, columns: &[&str], rows: &[Vec<String>]| match rows {
        [] => format!("### {title}\n\nNone.\n"),
        rows => {
            let body: String = rows.iter().map(|row| line(row)).collect();
            format!(
                "### {title}\n\n| {} |\n{}|\n{body}",
                columns.join(" | "),
                "|---".repeat(columns.len())
            )
        }
    };
    let block = |block: &Block| match block {
        Block::Heading(heading) => format!("## {heading}\n"),
        Block::Text(text) => format!("{}\n", markdown_cell(text)),
        Block::Table { title, columns, rows } => table(title, columns, rows),
        Block::Chart { title, bars, total, omitted } => {
            let rows: Vec<_> = bars
                .iter()
                .map(|(label, number)| {
                    vec![label.clone(), number.to_string(), percent(*number, *total)]
                })
                .collect();
            table(title, &["", "Count", "Share"], &rows)
                + &omitted_note(*omitted).map(|note| format!("\n{note}\n")).unwrap_or_default()
        }
    };
    format!("# {TITLE}\n\n{}", blocks.iter().map(block).collect::<Vec<_>>().join("\n"))
}

fn escaped(text: &str) -> String {
    visible(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

pub fn html(blocks: &[Block]) -> String {
    let figure = |class: &str, title: &str, body: String, is_empty: bool| {
        format!(
            "<section class=\"card {class}\"><h3>{title}</h3>{}</section>\n",
            if is_empty { "<p class=\"muted\">None.</p>" } else { &body }
        )
    };
    let block = |block: &Block| match block {
        Block::Heading(heading) => format!("<h2 class=\"wide\">{heading}</h2>\n"),
        Block::Text(text) => format!("<p class=\"wide\">{}</p>\n", escaped(text)),
        Block::Table { title, columns, rows } => {
            let head: String =
                columns.iter().map(|column| format!("<th scope=\"col\">{column}</th>")).collect();
            let row = |row: &Vec<String>| {
                format!(
                    "<tr>{}</tr>",
                    row.iter()
                        .map(|cell| format!("<td>{}</td>", escaped(cell)))
                        .collect::<String>()
                )
            };
            let body = format!(
                "<div class=\"scroll\" tabindex=\"0\"><table><tr>{head}</tr>{}</table></div>",
                rows.iter().map(row).collect::<String>()
            );
            figure("wide", title, body, rows.is_empty())
        }
        Block::Chart { title, bars, total, omitted } => {
            let bar = |(label, number): &(String, u64)| {
                let label = escaped(label);
                let share = percent(*number, *total);
                format!(
                    "<tr><th scope=\"row\">{label}</th><td class=\"bar\"><div style=\"width:{share}\"></div></td><td>{number}</td><td class=\"muted\">{share}</td></tr>"
                )
            };
            let note = omitted_note(*omitted)
                .map(|note| format!("<p class=\"muted\">{note}</p>"))
                .unwrap_or_default();
            figure(
                "",
                title,
                format!(
                    "<table class=\"chart\">{}</table>{note}",
                    bars.iter().map(bar).collect::<String>()
                ),
                bars.is_empty(),
            )
        }
    };
    format!(
        "<!doctype html>\n<html lang=\"en\"><meta charset=\"utf-8\"><meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
         <title>{TITLE}</title><style>\n{STYLE}</style>\n<main class=\"grid\"><h1 class=\"wide\">{TITLE}</h1>\n{}</main></html>\n",
        blocks.iter().map(block).collect::<String>()
    )
}
