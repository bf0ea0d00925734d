//! Standard error: notes, the progress line, and Ctrl-C.

use std::fmt::Display;
use std::io::Write;
use std::ops::ControlFlow;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

pub(crate) use ethogram::text::{figures, printable};
use ethogram::{Progress, Warning};
use indicatif::{ProgressBar, ProgressStyle};

/// It draws only on a terminal.
static SPINNER: LazyLock<ProgressBar> = LazyLock::new(|| {
    let style =
        ProgressStyle::with_template("{spinner} {msg} ({elapsed})").expect("the template is valid");
    ProgressBar::new_spinner().with_style(style)
});

pub(crate) fn set_up(verbose: bool) -> anyhow::Result<()> {
    let level = if verbose { tracing::Level::DEBUG } else { tracing::Level::WARN };
    tracing_subscriber::fmt()
        .with_max_level(level)
        .with_writer(std::io::stderr)
        .with_target(false)
        .init();
    ctrlc::set_handler(|| {
        ethogram::output::between_commits(|| {
            SPINNER.finish_and_clear();
            note("stopped");
            std::process::exit(130)
        });
    })?;
    Ok(())
}

/// Runs long work with a progress line, which appears once the work has proved long.
pub(crate) fn with_progress<T>(work: impl FnOnce(Progress) -> T) -> T {
    const PATIENCE: Duration = Duration::from_millis(300);
    let began = Instant::now();
    SPINNER.reset();
    let show = |stage: &str| {
        if !SPINNER.is_hidden() && began.elapsed() > PATIENCE {
            SPINNER.set_message(stage.to_owned());
            SPINNER.tick();
        }
        ControlFlow::Continue(())
    };
    let result = work(Progress::new(&show));
    SPINNER.finish_and_clear();
    result
}

/// One line on standard error.
pub(crate) fn note(message: impl Display) {
    let _ = writeln!(std::io::stderr(), "{}", printable(&message.to_string()));
}

/// A result's warnings, with the flags that bear on them.
pub(crate) fn warn(warnings: &[Warning]) {
    for warning in warnings {
        note(format_args!("note: {}", crate::advice::result_warning(warning)));
    }
}

/// Progress for a log file, where the progress line is not drawn.
#[cfg(feature = "puzzle")]
pub(crate) fn note_unless_terminal(message: impl Display) {
    if SPINNER.is_hidden() {
        note(message);
    }
}

/// `1 case`, `1,200 cases`.
pub(crate) fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    let count = count.try_into().unwrap_or(u64::MAX);
    format!("{} {noun}{}", indicatif::HumanCount(count), if count == 1 { "" } else { "s" })
}

/// The command that does this run again, quoted so that a POSIX shell takes each argument as text.
pub(crate) fn command_line() -> String {
    let mut arguments: Vec<String> = std::env::args_os()
        .skip(1)
        .map(|argument| argument.to_string_lossy().into_owned())
        .collect();
    let has = |flag: &str| arguments.iter().any(|own| own.split('=').next() == Some(flag));
    // By then, the files of this run are in the way.
    if (has("--out") || has("--vectors")) && !has("--force") {
        let flags_end = arguments.iter().position(|own| own == "--").unwrap_or(arguments.len());
        arguments.insert(flags_end, "--force".into());
    }
    let quoted = shlex::try_join(arguments.iter().map(String::as_str));
    format!("ethogram {}", quoted.unwrap_or_default())
}
