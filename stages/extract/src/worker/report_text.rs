//! A report as the worker wrote it. `extract` stores it unparsed.

use anyhow::Result;
use mcp_passport_analyzer::{Need, Outcome, Report};
use mcp_passport_store::JsonText;
use serde::{Deserialize, Serialize};

/// Beside the text, the few fields that `extract` acts on.
#[derive(Debug, Serialize, Deserialize)]
pub struct ReportText {
    pub outcome: Outcome,
    pub needs: Vec<Need>,
    pub analyzer_version: Option<u32>,
    text: JsonText,
}

impl ReportText {
    pub fn of(report: &Report) -> Self {
        Self {
            outcome: report.outcome,
            needs: report.needs.clone(),
            analyzer_version: report.analyzer_version,
            text: JsonText::of(report),
        }
    }

    pub fn bytes(&self) -> usize {
        self.text.0.len()
    }

    pub fn parse(&self) -> Result<Report> {
        Ok(self.text.parse()?)
    }

    /// One object with the report's fields, and then those of `more`. Neither is empty.
    pub fn with_fields(self, more: &impl Serialize) -> JsonText {
        let JsonText(mut text) = self.text;
        text.pop();
        text.push(',');
        text.push_str(&JsonText::of(more).0[1..]);
        JsonText(text)
    }
}
