//! The audit's blocks as Markdown, and as a page that needs no other file and runs no script.

use mcp_passport_model::text::{count, markdown_cell, visible};

use super::blocks::{Bar, Block, Span, percent};
use crate::site::address;

pub const TITLE: &str = "MCP ecosystem audit";
const STYLE: &str = include_str!("../../site/style.css");

fn omitted_note(omitted: usize) -> Option<String> {
    (omitted > 0).then(|| format!("Not shown: {}.", count(omitted, "smaller one")))
}

pub fn markdown(blocks: &[Block]) -> String {
    let blocks = Vec::from_iter(blocks.iter().map(markdown_block));
    format!("# {TITLE}\n\n{}", blocks.join("\n"))
}

fn markdown_block(block: &Block) -> String {
    let line = |spans: &Vec<Span>| spans.iter().map(markdown_span).collect::<String>() + "\n";
    match block {
        Block::Heading(heading) => format!("## {heading}\n"),
        Block::Text(spans) => line(spans),
        Block::List(items) => items.iter().map(|item| format!("- {}", line(item))).collect(),
        Block::Table { title, note, columns, rows } => markdown_table(title, note, columns, rows),
        Block::Chart { title, note, bars, total, noun, omitted } => {
            let row = |Bar { label, number }: &Bar| {
                vec![label.clone(), number.to_string().into(), percent(*number, *total).into()]
            };
            let columns = ["", "Count", &format!("Share of {}", count(*total, noun))];
            let table =
                markdown_table(title, note, &columns, &Vec::from_iter(bars.iter().map(row)));
            table + &omitted_note(*omitted).map(|note| format!("\n{note}\n")).unwrap_or_default()
        }
    }
}

fn markdown_span(span: &Span) -> String {
    let text = markdown_cell(&span.text);
    span.address().map_or(text.clone(), |address| format!("[{text}]({address})"))
}

fn markdown_table(title: &str, note: &str, columns: &[&str], rows: &[Vec<Span>]) -> String {
    let line = |cells: &Vec<Span>| {
        cells.iter().map(|cell| format!("| {} ", markdown_span(cell))).collect::<String>() + "|\n"
    };
    let head = format!("| {} |\n{}|\n", columns.join(" | "), "|---".repeat(columns.len()));
    let body: String = rows.iter().map(line).collect();
    let table = if rows.is_empty() { "None.\n".into() } else { head + &body };
    let note = if note.is_empty() { String::new() } else { format!("{note}\n\n") };
    format!("### {title}\n\n{note}{table}")
}

pub fn html(blocks: &[Block], has_grader: bool) -> String {
    let grader = Span::from("Grade a tool list").to(address::GRADER.into());
    let grader = if has_grader { html_span(&grader) } else { String::new() };
    let contents = blocks.iter().filter_map(|block| match block {
        Block::Heading(heading) => Some(format!("<a href=\"#{}\">{heading}</a>", anchor(heading))),
        _ => None,
    });
    let contents: String = contents.collect();
    let body: String = blocks.iter().map(html_block).collect();
    let catalog = address::CATALOG;
    format!(
        r#"<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{TITLE}</title><style>
{STYLE}</style>
<header><a class="brand" href="{catalog}">MCP passports</a>{grader}</header>
<main class="grid"><h1 class="wide">{TITLE}</h1>
<nav class="wide jumps" aria-label="Sections">{contents}</nav>
{body}</main></html>
"#
    )
}

fn html_block(block: &Block) -> String {
    let line = |spans: &Vec<Span>| spans.iter().map(html_span).collect::<String>();
    match block {
        Block::Heading(heading) => {
            format!("<h2 class=\"wide\" id=\"{}\">{heading}</h2>\n", anchor(heading))
        }
        Block::Text(spans) => format!("<p class=\"wide prose\">{}</p>\n", line(spans)),
        Block::List(items) => {
            let items: String =
                items.iter().map(|item| format!("<li>{}</li>", line(item))).collect();
            format!("<ul class=\"wide prose\">{items}</ul>\n")
        }
        Block::Table { title, note, columns, rows } => {
            let table = (!rows.is_empty()).then(|| html_table(title, columns, rows));
            html_card("wide", title, note, table)
        }
        Block::Chart { title, note, bars, total, noun, omitted } => {
            let rows: String = bars.iter().map(|bar| html_bar(bar, *total)).collect();
            let caption = format!("<caption>Shares of {}</caption>", count(*total, noun));
            let rest = muted(&omitted_note(*omitted).unwrap_or_default());
            let chart = format!("<table class=\"chart\">{caption}{rows}</table>{rest}");
            html_card("", title, note, (!bars.is_empty()).then_some(chart))
        }
    }
}

fn html_card(class: &str, title: &str, note: &str, content: Option<String>) -> String {
    let content = content.unwrap_or_else(|| "<p>None.</p>".into());
    format!("<section class=\"card {class}\"><h3>{title}</h3>{}{content}</section>\n", muted(note))
}

fn html_table(title: &str, columns: &[&str], rows: &[Vec<Span>]) -> String {
    let head: String =
        columns.iter().map(|name| format!("<th scope=\"col\">{name}</th>")).collect();

    let cell = |cell: &Span| format!("<td>{}</td>", html_span(cell));
    let row = |row: &[Span]| format!("<tr>{}</tr>", row.iter().map(cell).collect::<String>());
    let body: String = rows.iter().map(|cells| row(cells)).collect();
    let frame = format!("class=\"scroll\" tabindex=\"0\" role=\"group\" aria-label=\"{title}\"");
    format!("<div {frame}><table><tr>{head}</tr>{body}</table></div>")
}

fn html_bar(Bar { label, number }: &Bar, total: u64) -> String {
    let share = percent(*number, total);
    let bar = format!("<td class=\"bar\"><div style=\"width:{share}\"></div></td>");
    let numbers = format!("<td>{number}</td><td class=\"muted\">{share}</td>");
    format!("<tr><th scope=\"row\">{}</th>{bar}{numbers}</tr>", html_span(label))
}

fn html_span(span: &Span) -> String {
    let text = escaped(&span.text);
    span.address().map_or(text.clone(), |it| format!("<a href=\"{}\">{text}</a>", escaped(&it)))
}

fn muted(note: &str) -> String {
    if note.is_empty() {
        String::new()
    } else {
        format!("<p class=\"muted\">{}</p>", escaped(note))
    }
}

fn escaped(text: &str) -> String {
    visible(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

/// As Markdown readers name a heading.
pub fn anchor(heading: &str) -> String {
    heading.to_lowercase().replace(' ', "-")
}
