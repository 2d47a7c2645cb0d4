//! The layers of `docs/architecture.md`, read from the source.

use std::fs;
use std::path::{Path, PathBuf};

/// A module uses only its own row and those below it.
const ROWS: [&[&str]; 10] = [
    &["bridge"],
    &["tez"],
    &["mapreduce"],
    &["sorter", "merger"],
    &["runs"],
    &["sort", "merge", "combine"],
    &["buffer", "spill", "order"],
    &["stream", "codec", "record", "file"],
    &["task"],
    &["memory", "error"],
];

/// Each file below `folder`, with its path from `src` and its lines that are not comments.
fn sources(folder: &Path) -> Vec<(PathBuf, String)> {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let read = |path: PathBuf| {
        let name = path.strip_prefix(&source).unwrap().to_owned();
        if path.is_dir() {
            return sources(&name);
        }
        let text = fs::read_to_string(path).unwrap();
        vec![(name, text.lines().filter(|line| !line.trim_start().starts_with("//")).collect())]
    };
    let entries = fs::read_dir(source.join(folder)).unwrap();
    entries.flat_map(|entry| read(entry.unwrap().path())).collect()
}

fn row_of(module: &str) -> usize {
    ROWS.iter().position(|row| row.contains(&module)).unwrap_or_else(|| panic!("{module}"))
}

/// The files whose code has any of `words`.
fn files_with(words: &[&str]) -> Vec<PathBuf> {
    let has_any = |(_, code): &(_, String)| words.iter().any(|word| code.contains(word));
    sources(Path::new("")).into_iter().filter(has_any).map(|(path, _)| path).collect()
}

#[test]
fn no_module_uses_one_above_it() {
    for (path, code) in sources(Path::new("")) {
        let module = path.with_extension("");
        let module = module.iter().next().unwrap().to_str().unwrap();
        for path_in_crate in code.split("crate::").skip(1).filter(|_| module != "lib") {
            let used = path_in_crate.split(|c: char| !c.is_alphanumeric()).next().unwrap();
            assert!(row_of(used) >= row_of(module), "{path:?} uses {used}");
        }
    }
}

#[test]
fn only_the_workers_pass_work_between_threads() {
    let files = files_with(&["std::thread", "thread::", "Condvar", "mpsc", "Barrier", "channel"]);
    assert!(
        !files.is_empty() && files.iter().all(|path| path.starts_with("task/workers")),
        "{files:?}"
    );
}

#[test]
fn only_the_bridge_knows_jni() {
    let files = files_with(&["jni::"]);
    assert!(!files.is_empty() && files.iter().all(|path| path.starts_with("bridge")), "{files:?}");
}
