mod clients;
mod damage;
mod hazards;
mod runners;
mod secrets;

use std::fs;
use std::path::Path;

use mcp_passport_workstation::redact::Published;
use mcp_passport_workstation::{Discovery, Layout, Machine, Search, Shown, show_all};

fn write(root: &Path, path: &str, content: impl AsRef<[u8]>) {
    fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
    fs::write(root.join(path), content).unwrap();
}

/// Scans `home` and the project in its `work` folder.
fn scan(machine: &Machine) -> (Vec<Shown>, Discovery) {
    fs::create_dir_all(machine.home.join("work")).unwrap();
    let search =
        Search { user_files: true, projects: vec![machine.home.join("work")], ..Search::default() };
    let mut found = search.run(machine).unwrap();
    let shown = show_all(std::mem::take(&mut found.entries), machine, &|_| Published::Nothing);
    (shown.into_iter().map(|(_, shown)| shown).collect(), found)
}

fn scan_files(files: &[(&str, &str)]) -> (Vec<Shown>, Discovery) {
    let home = tempfile::tempdir().unwrap();
    files.iter().for_each(|(path, content)| write(home.path(), path, content));
    scan(&Machine::of_home(home.path(), Layout::Linux))
}
