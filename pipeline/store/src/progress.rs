//! Progress on stderr: a bar on a terminal, a line now and then anywhere else.

use std::io::IsTerminal;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

const LINE_INTERVAL: Duration = Duration::from_secs(10);

pub struct Progress {
    bar: ProgressBar,
    /// When the last plain line was printed; absent on a terminal.
    last_line: Option<Mutex<Instant>>,
}

impl Progress {
    pub fn new(label: &str, total: u64) -> Self {
        let style =
            ProgressStyle::with_template("{prefix:>12} [{wide_bar}] {pos}/{len}, {eta} left");
        let style = style.expect("the template is fixed").progress_chars("=> ");
        let bar = ProgressBar::new(total).with_style(style).with_prefix(label.to_owned());
        Self { bar, last_line: (!std::io::stderr().is_terminal()).then(|| Instant::now().into()) }
    }

    pub fn advance(&self) {
        self.bar.inc(1);
        if let Some(mut last) = self.last_line.as_ref().and_then(|last| last.try_lock().ok())
            && last.elapsed() >= LINE_INTERVAL
        {
            *last = Instant::now();
            crate::say!(
                "{}: {} of {}",
                self.bar.prefix(),
                self.bar.position(),
                self.bar.length().unwrap_or_default()
            );
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
