//! The hub: a stack of screens in the terminal. Whatever starts a server or writes a file is one of
//! the program's own commands, run as a child, so the hub can do nothing that the command line
//! cannot.

mod job;
mod passports;
mod screen;
mod storage;
mod view;
mod workstation;

use std::io::IsTerminal;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use mcp_passport_catalog::Catalog;
use ratatui::DefaultTerminal;
use ratatui::crossterm::event::{self, Event, KeyEvent, KeyEventKind};

use crate::catalog::CatalogArgs;
use screen::{Action, Item, Reply, Screen, Task};

pub fn has_terminal() -> bool {
    std::io::stdin().is_terminal() && std::io::stdout().is_terminal()
}

pub struct Hub {
    /// Or why there is none.
    catalog: Result<Catalog>,
    location: Option<PathBuf>,
    screens: Vec<Screen>,
}

impl Hub {
    pub fn new(catalog: CatalogArgs) -> Result<Self> {
        ensure!(
            has_terminal(),
            "this needs a terminal; in a script, use `scan`, `search` and `show`"
        );
        let location = catalog.dir.clone().or(catalog.catalog.clone());
        let catalog = if location.is_some() { Ok(catalog.open()?) } else { catalog.open() };
        Ok(Self { catalog, location, screens: Vec::new() })
    }

    /// Opens the menu, or with a query the search.
    pub fn run(mut self, query: Option<String>) -> Result<()> {
        self.screens.push(match query {
            Some(query) => passports::search(self.catalog()?, query)?,
            None => self.menu(),
        });
        let mut terminal = ratatui::try_init().context("cannot use the terminal")?;
        let outcome = self.serve(&mut terminal);
        ratatui::restore();
        outcome
    }

    fn catalog(&self) -> Result<&Catalog> {
        self.catalog.as_ref().map_err(|why| anyhow::anyhow!("{why:#}"))
    }

    fn menu(&self) -> Screen {
        let item = |label: &str, detail: &str, action| Item::new(label, detail, action);
        let ask = |task: Task| item(task.title(), task.explanation(), Action::Ask(task));
        let items = vec![
            item(
                "Scan all clients",
                "Lists every configured server and its tools. Starts nothing.",
                Action::Scan(None),
            ),
            item("Scan one client", "The same for one client.", Action::ChooseClient),
            ask(Task::SaveBaseline),
            ask(Task::CompareBaseline),
            item(
                "Search and browse passports",
                "Each server's tools, with their parameters.",
                Action::Search,
            ),
            ask(Task::AddServer),
            ask(Task::Detect),
            ask(Task::Probe),
            item(
                "Cache and checkpoints",
                "What is stored, and how far a build has come.",
                Action::Storage,
            ),
        ];
        let catalog = match &self.catalog {
            Ok(catalog) => passports::summary(catalog),
            Err(_) => "none; `mcp-passport update` or `sync` gets one".into(),
        };
        Screen::list(
            "Workstation",
            format!("{}\nCatalog   {catalog}", workstation::status()),
            items,
        )
    }

    fn serve(&mut self, terminal: &mut DefaultTerminal) -> Result<()> {
        while let Some(screen) = self.screens.last_mut() {
            terminal.draw(|frame| view::draw(frame, screen))?;
            match read_key()?.map_or(Reply::Stay, |key| screen.press(key)) {
                Reply::Stay => {}
                Reply::Back => {
                    self.screens.pop();
                }
                Reply::Quit => break,
                Reply::Do(action) => {
                    let next = self.perform(action, terminal);
                    self.screens.push(next.unwrap_or_else(|error| {
                        Screen::page("That did not work", format!("{error:#}"))
                    }));
                }
            }
        }
        Ok(())
    }

    /// The screen that an action leads to. One that has served its purpose is taken off first.
    fn perform(&mut self, action: Action, terminal: &mut DefaultTerminal) -> Result<Screen> {
        Ok(match action {
            Action::Show { title, text } => Screen::page(title, text),
            Action::Ask(task) => Screen::prompt(task),
            Action::ChooseClient => workstation::clients()?,
            Action::Scan(client) => {
                terminal.draw(|frame| view::notice(frame, "Scan", "Reading the configs…", ""))?;
                let screen = workstation::scan(client.as_deref(), self.location.clone());
                // The analyzer's workers share this terminal's error stream.
                terminal.clear()?;
                screen?
            }
            Action::Search => passports::search(self.catalog()?, String::new())?,
            Action::Refine(query) => {
                let screen = passports::search(self.catalog()?, query)?;
                self.screens.pop();
                screen
            }
            Action::Open(purl) => passports::passport(self.catalog()?, &purl)?,
            Action::Storage => storage::status(None),
            Action::ConfirmClearing => storage::confirmation(),
            Action::ClearCache => {
                self.screens.truncate(1);
                storage::status(Some(storage::clear()?))
            }
            Action::Run(task, input) => {
                let text = job::run(task, &input, self.location.as_deref(), terminal)?;
                if self.location.is_none() && task == Task::AddServer {
                    self.catalog = mcp_passport_catalog::default_location()
                        .context("there is no catalog")
                        .and_then(|it| Catalog::open(&it));
                }
                self.screens = vec![self.menu()];
                Screen::page(task.title(), text)
            }
        })
    }
}

/// `None` for any other event, such as a new size, after which the screen is drawn again.
fn read_key() -> Result<Option<KeyEvent>> {
    Ok(match event::read()? {
        Event::Key(key) if key.kind != KeyEventKind::Release => Some(key),
        _ => None,
    })
}
