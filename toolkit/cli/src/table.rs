//! Aligning text in columns, by the room that it takes on a terminal.

use unicode_width::UnicodeWidthStr;

/// The widths of a table's columns.
pub struct Columns<const N: usize>(pub [usize; N]);

impl<const N: usize> Columns<N> {
    /// Columns as wide as their widest cells.
    pub fn fitting(rows: &[[String; N]]) -> Self {
        Self(std::array::from_fn(|at| rows.iter().map(|row| row[at].width()).max().unwrap_or(0)))
    }

    /// A longer cell sticks out, and does not widen the other rows.
    pub fn at_most(self, width: usize) -> Self {
        Self(self.0.map(|own| own.min(width)))
    }

    pub fn padded(&self, row: &[String; N]) -> [String; N] {
        std::array::from_fn(|at| {
            let room = self.0[at].saturating_sub(row[at].width());
            row[at].clone() + &" ".repeat(room)
        })
    }

    /// A row with two spaces between its cells.
    pub fn plain_line(&self, row: &[String; N]) -> String {
        format!("{}\n", self.padded(row).join("  ").trim_end())
    }

    pub fn markdown_line(&self, row: &[String; N]) -> String {
        format!("| {} |\n", self.padded(row).join(" | "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wide_characters_take_two_columns() {
        let rows = [["天气", "a"], ["map", "b"]].map(|row| row.map(String::from));
        let columns = Columns::fitting(&rows);
        assert_eq!(columns.plain_line(&rows[0]), "天气  a\n");
        assert_eq!(columns.markdown_line(&rows[1]), "| map  | b |\n");
    }
}
