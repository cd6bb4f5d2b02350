//! Tool names from a README's tables: the weakest evidence there is.

use crate::Package;
use crate::evaluator::limits;

pub struct Row {
    pub name: String,
    pub description: Option<String>,
    pub file: String,
    pub line: u32,
}

/// The rows of every table whose first column is headed "Tool" or "Tool name".
pub fn tool_rows(package: &Package) -> Vec<Row> {
    let is_readme = |path: &&String| {
        path.eq_ignore_ascii_case("readme.md") || path.ends_with(".dist-info/METADATA")
    };
    let Some((file, text)) =
        package.files.keys().filter(is_readme).find_map(|path| Some((path, package.text(path)?)))
    else {
        return Vec::new();
    };
    let mut rows = Vec::new();
    // Inside a table of tools: which column describes them, if one does.
    let mut table: Option<Option<usize>> = None;
    for (line, number) in text.lines().zip(1..) {
        let Some(row) = line.trim().strip_prefix('|') else {
            table = None;
            continue;
        };
        let cells: Vec<&str> =
            row.split('|').map(|cell| cell.trim().trim_matches(['`', '*'])).collect();
        match table {
            None if ["tool", "tools", "tool name"]
                .iter()
                .any(|heading| cells[0].eq_ignore_ascii_case(heading)) =>
            {
                table =
                    Some(cells.iter().position(|cell| cell.eq_ignore_ascii_case("description")));
            }
            Some(column) if is_tool_name(cells[0]) && rows.len() < limits::LISTED_ITEMS => {
                let description =
                    column.and_then(|column| cells.get(column)).map(|cell| (*cell).to_owned());
                rows.push(Row {
                    name: cells[0].to_owned(),
                    description,
                    file: file.clone(),
                    line: number,
                });
            }
            _ => {}
        }
    }
    rows
}

fn is_tool_name(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphabetic())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "_-.".contains(c))
}
