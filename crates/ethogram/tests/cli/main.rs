//! Runs the real binary.

mod clock;
mod damage;
mod docs;
mod edit;
mod findings;
mod fit;
mod forecasts;
mod formats;
mod groups;
mod logs;
mod models;
mod one_model;
mod puzzle;
mod reading;
mod report;
#[cfg(unix)]
mod writing;

use std::path::{Path, PathBuf};

use assert_cmd::Command;
use tempfile::TempDir;

const PROGRAM: &str = env!("CARGO_BIN_EXE_ethogram");

fn workspace() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// An empty folder to run commands in.
struct Desk(TempDir);

struct Ran {
    code: i32,
    out: String,
    err: String,
}

impl Desk {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn with_fixture(name: &str) -> Self {
        let desk = Self::new();
        std::fs::copy(workspace().join("fixtures").join(name), desk.path(name)).unwrap();
        desk
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        std::fs::write(self.path(name), content).unwrap();
        self
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    fn names(&self) -> Vec<String> {
        let entries = std::fs::read_dir(self.0.path()).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    fn command(&self, program: &str) -> std::process::Command {
        let mut command = std::process::Command::new(program);
        command.current_dir(self.0.path()).env("ETHOGRAM_CACHE", self.path("cache"));
        command
    }

    /// Runs a command line, split as a shell would.
    fn pipe(&self, line: &str, input: &str) -> Ran {
        let mut command = Command::from_std(self.command(PROGRAM));
        let output = command.args(shlex::split(line).unwrap()).write_stdin(input).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Ran {
            code: output.status.code().unwrap(),
            out: text(output.stdout),
            err: text(output.stderr),
        }
    }

    #[track_caller]
    fn ok(&self, line: &str) -> String {
        let ran = self.pipe(line, "");
        assert_eq!(ran.code, 0, "{line}: {}", ran.err);
        ran.out
    }

    #[track_caller]
    fn json(&self, line: &str) -> serde_json::Value {
        serde_json::from_str(&self.ok(&format!("{line} --json"))).unwrap()
    }

    #[track_caller]
    fn refuses(&self, line: &str, code: i32, cause: &str) {
        let ran = self.pipe(line, "");
        assert!(
            ran.code == code && ran.err.contains(cause),
            "{line}: exit {}: {}",
            ran.code,
            ran.err
        );
    }
}
