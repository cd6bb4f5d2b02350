//! What a screen holds, and what a key does to it.

use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use ratatui::widgets::ListState;

const PAGE: usize = 10;

/// A command that needs one line from the user.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Task {
    SaveBaseline,
    CompareBaseline,
    AddServer,
    Detect,
    Probe,
}

impl Task {
    pub fn title(self) -> &'static str {
        match self {
            Self::SaveBaseline => "Save a baseline",
            Self::CompareBaseline => "Compare with a baseline",
            Self::AddServer => "Add an unknown server",
            Self::Detect => "Detect a server",
            Self::Probe => "Probe a server",
        }
    }

    pub fn explanation(self) -> &'static str {
        match self {
            Self::SaveBaseline => {
                "Records every configured server in a file, without its secrets. Starts nothing."
            }
            Self::CompareBaseline => {
                "Shows what has changed since a baseline was saved. Starts nothing."
            }
            Self::AddServer => {
                "Starts or reaches a server, and writes its passport into data/fingerprints."
            }
            Self::Detect => "Starts or reaches a target, and says whether it speaks MCP.",
            Self::Probe => "Starts or reaches a server, and identifies it in the catalog.",
        }
    }

    pub fn takes_a_file(self) -> bool {
        matches!(self, Self::SaveBaseline | Self::CompareBaseline)
    }
}

#[derive(Clone)]
pub enum Action {
    Show {
        title: String,
        text: String,
    },
    Ask(Task),
    Run(Task, String),
    ChooseClient,
    /// One client, or all.
    Scan(Option<String>),
    Search,
    Refine(String),
    /// A passport, by its purl.
    Open(String),
    Storage,
    ConfirmClearing,
    ClearCache,
}

pub enum Reply {
    Stay,
    Back,
    Quit,
    Do(Action),
}

pub struct Item {
    pub label: String,
    /// Shown below the list while the item is selected.
    pub detail: String,
    /// With none, choosing the item goes back.
    pub action: Option<Action>,
}

impl Item {
    pub fn new(label: impl Into<String>, detail: impl Into<String>, action: Action) -> Self {
        Self { label: label.into(), detail: detail.into(), action: Some(action) }
    }

    /// An item whose detail opens as a page.
    pub fn page(label: impl Into<String>, title: impl Into<String>, text: String) -> Self {
        Self::new(label, text.clone(), Action::Show { title: title.into(), text })
    }
}

/// Its texts are as they came. The view escapes them.
pub struct Screen {
    pub title: String,
    pub body: Body,
}

pub enum Body {
    /// With a `query`, typing searches.
    List {
        heading: String,
        query: Option<String>,
        items: Vec<Item>,
        state: ListState,
    },
    Page {
        text: String,
        top: usize,
    },
    Prompt {
        task: Task,
        input: String,
    },
}

impl Screen {
    pub fn list(title: impl Into<String>, heading: String, items: Vec<Item>) -> Self {
        let state = ListState::default().with_selected(Some(0));
        Self { title: title.into(), body: Body::List { heading, query: None, items, state } }
    }

    pub fn searchable(mut self, text: String) -> Self {
        if let Body::List { query, .. } = &mut self.body {
            *query = Some(text);
        }
        self
    }

    pub fn page(title: impl Into<String>, text: String) -> Self {
        Self { title: title.into(), body: Body::Page { text, top: 0 } }
    }

    pub fn prompt(task: Task) -> Self {
        let input = if task.takes_a_file() { "mcp-baseline.json" } else { "" }.into();
        Self { title: task.title().into(), body: Body::Prompt { task, input } }
    }

    pub fn press(&mut self, key: KeyEvent) -> Reply {
        if is_interrupt(key) {
            return Reply::Quit;
        }
        if let Body::List { query: Some(query), .. } = &mut self.body
            && edit(query, key)
        {
            return Reply::Do(Action::Refine(query.clone()));
        }
        match (&mut self.body, key.code) {
            (_, KeyCode::Esc) => return Reply::Back,
            (Body::Prompt { task, input }, KeyCode::Enter) if !input.trim().is_empty() => {
                return Reply::Do(Action::Run(*task, input.trim().to_owned()));
            }
            (Body::Prompt { input, .. }, _) => _ = edit(input, key),
            (_, KeyCode::Char('q')) => return Reply::Quit,
            (Body::List { items, state, .. }, KeyCode::Enter) => {
                if let Some(item) = state.selected().and_then(|at| items.get(at)) {
                    return item.action.clone().map_or(Reply::Back, Reply::Do);
                }
            }
            (Body::List { items, state, .. }, code) => {
                state.select(Some(
                    moved(state.selected().unwrap_or(0), code).min(items.len().saturating_sub(1)),
                ));
            }
            (Body::Page { .. }, KeyCode::Enter) => return Reply::Back,
            (Body::Page { top, .. }, code) => *top = moved(*top, code),
        }
        Reply::Stay
    }
}

pub fn is_interrupt(key: KeyEvent) -> bool {
    key.code == KeyCode::Char('c') && key.modifiers == KeyModifiers::CONTROL
}

fn moved(at: usize, code: KeyCode) -> usize {
    match code {
        KeyCode::Up | KeyCode::Char('k') => at.saturating_sub(1),
        KeyCode::Down | KeyCode::Char('j') => at.saturating_add(1),
        KeyCode::PageUp => at.saturating_sub(PAGE),
        KeyCode::PageDown | KeyCode::Char(' ') => at.saturating_add(PAGE),
        KeyCode::Home => 0,
        KeyCode::End => usize::MAX,
        _ => at,
    }
}

/// Says whether the key is one that edits.
fn edit(text: &mut String, key: KeyEvent) -> bool {
    // AltGr arrives as Control with Alt.
    match (key.code, key.modifiers == KeyModifiers::CONTROL) {
        (KeyCode::Char('u'), true) => text.clear(),
        (KeyCode::Backspace, _) | (KeyCode::Char('h'), true) => _ = text.pop(),
        (KeyCode::Char(typed), false) => text.push(typed),
        _ => return false,
    }
    true
}
