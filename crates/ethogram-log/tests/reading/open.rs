//! Which cases were still running at the export.

use ethogram_graph::Status::{self, Finished, Silent};
use ethogram_log::{Open, Options, Reader, Reason, Survey, Warning};

use crate::remembered::after;
use crate::{read_with, shown_with, text};

const DAY: f64 = 86_400.0;

fn statuses(options: &Options, log: &str) -> Vec<Status> {
    let observations = read_with(options, log).unwrap().observations;
    (0..observations.case_count()).map(|case| observations.status(case)).collect()
}

fn by_column() -> Options {
    Options { open: Some(Open::Column("live".into())), ..Options::default() }
}

fn as_of(time: &str) -> Options {
    Options { as_of: text(time), ..Options::default() }
}

#[test]
fn a_cases_last_value_says_whether_it_is_open() {
    let log = "case,action,live\n1,a,open\n1,b,Closed\n2,a,TRUE\n2,b,\n3,a,\n4,a,1\n";
    assert_eq!(
        statuses(&by_column(), log),
        [Finished, Status::Open(None), Finished, Status::Open(None)]
    );
    assert_eq!(read_with(&by_column(), log).unwrap().summary.warnings, [Warning::OpenUnstated(1)]);
    assert!(shown_with(&by_column(), log.replace("TRUE", "maybe")).contains("line 4: \"maybe\""));
    assert!(shown_with(&by_column(), "case,action\n1,a\n").contains("no column \"live\""));
}

#[test]
fn only_a_streams_last_session_is_open() {
    let log = "case,action,time,live\n1,b,2024-01-05,yes\n1,a,2024-01-01,yes\n2,a,2024-01-06,no\n";
    let options = Options { session_gap: "1d".parse().ok(), ..by_column() };
    assert_eq!(statuses(&options, log), [Finished, Status::Open(Some(DAY)), Finished]);
}

#[test]
fn a_trace_or_its_events_say_it_in_xes() {
    let event = "<event><string key='concept:name' value='a'/></event>";
    let live = |value| format!("<boolean key='live' value='{value}'/>");
    let closing = event.replace("</event>", &(live("false") + "</event>"));
    let log = format!(
        "<log><trace>{}{event}</trace>\n<trace>{0}{event}{closing}</trace></log>",
        live("true")
    );
    assert_eq!(statuses(&by_column(), &log), [Status::Open(None), Finished]);
    assert!(shown_with(&by_column(), log.replace("false", "soon")).contains("line 2: \"soon\""));
}

#[test]
fn the_column_is_remembered_where_the_log_has_it() {
    let later = after(by_column(), "case,action,live\n1,a,yes\n");
    assert_eq!(statuses(&later, "case,action\n1,a\n"), [Finished]);
    assert_eq!(statuses(&later, "case,action,live\n1,a,Paris\n"), [Finished]);
    let finished = Options { open: Some(Open::Finished), ..later };
    assert_eq!(statuses(&finished, "case,action,live\n1,a,yes\n"), [Finished]);
}

#[test]
fn the_export_is_spelled_like_the_log_or_year_first() {
    let log = "case,action,time\n1,a,01/31/2024\n2,a,02/01/2024\n";
    assert_eq!(statuses(&Options::default(), log), [Silent(DAY), Silent(0.0)]);
    for time in ["02/03/2024", "2024-02-03", "1706918400"] {
        assert_eq!(statuses(&as_of(time), log), [Silent(3.0 * DAY), Silent(2.0 * DAY)], "{time}");
    }
    let seconds = Options { time_format: text("%s"), ..as_of("100") };
    assert_eq!(statuses(&seconds, "case,action,time\n1,a,40\n"), [Silent(60.0)]);
    let finished = Options { open: Some(Open::Finished), ..Options::default() };
    assert_eq!(statuses(&finished, log), [Finished, Finished]);
}

#[test]
fn an_export_that_does_not_fit_the_log_is_refused() {
    let log = "case,action,time\n1,a,2024-01-05\n";
    for (time, log, part) in [
        ("2024-01-04", log, "before the last event, at 2024-01-05"),
        ("02/03/2024", log, "cannot tell what time"),
        ("2024-03-06", "case,action,time\n1,a,03/05/2024\n", "time_format="),
        ("2024-01-04", "case,action\n1,a\n", "no times"),
        ("10:00", "case,action,time\n1,a,09:00\n", "no times with dates"),
    ] {
        for order_only in [false, true] {
            let error = shown_with(&Options { order_only, ..as_of(time) }, log);
            assert!(error.contains(part), "{error}");
        }
    }
}

#[test]
fn clock_times_count_as_finished() {
    let log = "case,action,time\n1,a,09:00\n2,a,10:00\n";
    for time_format in [None, text("%H:%M")] {
        assert_eq!(
            statuses(&Options { time_format, ..Options::default() }, log),
            [Finished, Finished]
        );
    }
}

#[test]
fn a_part_takes_its_export_from_the_events_that_count_in_the_whole() {
    let parts = ["1,a,2024-01-01,complete\n", "2,b,2024-01-03,\n2,a,2024-01-09,start\n"]
        .map(|rows| format!("case,action,time,lifecycle\n{rows}"));
    let mut whole = Survey::default();
    for part in &parts {
        whole.add(
            Reader::new(&Options::default())
                .stream("part", part.as_bytes())
                .unwrap()
                .survey()
                .unwrap(),
        );
    }
    assert_eq!(whole.left_out(), [(Reason::Lifecycle, 1)].into());
    let options = Options { whole: Some(whole), ..Options::default() };
    assert_eq!(statuses(&options, &parts[0]), [Silent(2.0 * DAY)]);
    assert_eq!(shown_with(&options, &parts[1]), "2: b");
}
