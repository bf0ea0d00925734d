//! A later log is read as an earlier one was, as far as that suits it.

use ethogram_log::{Format, Lifecycle, Options, Order, Reading, SessionGap, Warning};
use serde_json::json;

use crate::{read_with, shown_with, text};

/// The options for later logs, after this one was read with `options`.
pub(crate) fn after(options: Options, log: impl AsRef<[u8]>) -> Options {
    let observations = read_with(&options, &log).unwrap().observations;
    let later = Options {
        remembered: Some(Reading::from_json(observations.reading().unwrap()).unwrap()),
        spellings: observations.actions().names().map(str::to_owned).collect(),
        ..Options::default()
    };
    assert_eq!(read_with(&later, log).unwrap().observations, observations, "the same log again");
    later
}

const CLICKS: &str =
    "who,what,at\nann,a,01/02/2024 09:00\nann,b,01/02/2024 09:10\nann,a,02/02/2024 09:00\n";

fn after_clicks() -> Options {
    let options = Options {
        case: vec!["WHO".into()],
        action: text("what"),
        time_format: text("%d/%m/%Y %H:%M"),
        session_gap: "90m".parse().ok(),
        ..Options::default()
    };
    after(options, CLICKS)
}

#[test]
fn the_reading_names_columns_whether_given_or_guessed() {
    assert_eq!(
        after_clicks().remembered.unwrap().to_json(),
        json!({"case": ["who"], "action": "what", "time": ["at"], "time_format": "%d/%m/%Y %H:%M", "session_gap": "1h 30m"})
    );
    let later = after(Options::default(), "user_id,event\n1,a\n");
    assert_eq!(shown_with(&later, "session_id,user_id,event\n8,1,a\n9,1,a\n"), "1: a a");
}

#[test]
fn the_summary_says_that_a_gap_is_remembered() {
    let summary = read_with(&after_clicks(), CLICKS).unwrap().summary;
    assert_eq!(summary.files[0].case, "\"who\", cut at pauses over 1h 30m as in the model");
}

#[test]
fn other_columns_and_another_spelling_are_guessed() {
    let later = after_clicks();
    let iso = "who,what,at\nbob,b,2024-02-01T12:00\nbob,a,2024-02-01T09:00\n";
    assert_eq!(shown_with(&later, iso), "bob#1: a; bob#2: b");
    let month_first =
        "who,what,at\nbob,b,02/13/2024 09:00\nbob,a,02/12/2024 09:00\nbob,a,03/01/2024 09:00\n";
    assert_eq!(shown_with(&later, month_first), "bob#1: a; bob#2: b; bob#3: a");
    let simulated =
        "case,action,type,time\n1,a,x,2000-01-01T00:00:00Z\n1,b,x,2000-01-01T02:00:00Z\n";
    assert_eq!(shown_with(&later, simulated), "1: a b");
}

#[test]
fn simulated_cases_are_cut_only_if_the_fitted_log_had_their_columns() {
    let cutting = Options { session_gap: "1d".parse().ok(), ..Options::default() };
    let simulated = "case,action,type,time\n1,a,x,2000-01-01\n1,b,x,2000-01-05\n";
    let later = after(cutting.clone(), "case,action,time\n1,a,2024-01-01\n");
    assert_eq!(shown_with(&later, simulated), "1: a b");
    assert_eq!(shown_with(&later, simulated.replace("\n1,", "\nann,")), "ann#1: a; ann#2: b");
    assert_eq!(shown_with(&after(cutting, simulated), simulated), "1#1: a; 1#2: b");
}

#[test]
fn a_gap_gives_way_with_a_warning_where_there_are_no_times() {
    for log in ["who,what\n1,a\n1,b\n", "who,what,at\n1,a,\n1,b,\n", "a,b\n\n"] {
        let later =
            Options { format: log.starts_with('a').then_some(Format::Lines), ..after_clicks() };
        assert_eq!(shown_with(&later, log), "1: a b");
        assert_eq!(read_with(&later, log).unwrap().summary.warnings, [Warning::GapUnused]);
    }
}

#[test]
fn a_column_of_the_same_name_with_other_values_is_not_the_action() {
    let later =
        after(Options { action: text("type"), ..Options::default() }, "case,type\n1,a\n1,b\n");
    assert_eq!(shown_with(&later, "case,action,type\n1,b,mostly a\n"), "1: b");
    assert_eq!(shown_with(&later, "case,action,type\n1,b,a\n"), "1: b");
    assert_eq!(shown_with(&later, "case,action,type\n1,click,a\n"), "1: a");
}

#[test]
fn seconds_are_remembered_only_for_their_column() {
    let later = after(
        Options { time_format: text("%s"), ..Options::default() },
        "case,action,time\n1,a,5\n",
    );
    let steps = read_with(&later, "case,action,step\n1,a,1\n").unwrap();
    assert_eq!(steps.observations.times(), None);
}

#[test]
fn skipped_lines_never_take_real_rows() {
    let skipping = Options { skip_lines: Some(2), ..Options::default() };
    let later = after(skipping.clone(), "% From 1 March\n\n1 2\n1\n2 2 1\n");
    assert_eq!(shown_with(&later, "% From 8 March\n\n2 1\n1\n"), "1: 2 1; 2: 1");
    assert_eq!(shown_with(&later, "2 1\n1\n1 2 2\n"), "1: 2 1; 2: 1; 3: 1 2 2");
    assert_eq!(shown_with(&later, "case,action\n7,x\n7,y\n"), "7: x y");
    assert_eq!(shown_with(&later, "{\"case\":7,\"action\":\"x\"}\n".repeat(3)), "7: x x x");

    let later = after(skipping, "case,action\nthe id,the step\ncase,action\n1,a\n");
    assert_eq!(shown_with(&later, "case,action\n1,a\ncase,action\n2,a\n"), "1: a; 2: a");
}

#[test]
fn lines_and_steps_give_way_to_an_event_table() {
    let lines = Options { format: Some(Format::Lines), ..Options::default() };
    let later = after(lines, "user,page\npage,user\n");
    assert_eq!(shown_with(&later, "page,page\nuser,page\n"), "1: page page; 2: user page");
    assert_eq!(shown_with(&later, "case,action,type\n1,user,x\n"), "1: user");

    let later =
        after(Options { steps: "s1:s2".parse().ok(), ..Options::default() }, "id,s1,s2\n7,a,b\n");
    assert_eq!(shown_with(&later, "id,s1,s2\n8,b,a\n"), "8: b a");
    assert_eq!(shown_with(&later, "case,action\n1,a\n"), "1: a");
}

#[test]
fn each_choice_can_be_overridden() {
    let log = "case,action,time,lifecycle\n1,a,2024-01-02,start\n1,A,2024-01-01,\n1,a,2024-01-09,complete\n";
    let options = Options {
        session_gap: "2d".parse().ok(),
        ignore_case: Some(true),
        lifecycle: Some(Lifecycle::All),
        ..Options::default()
    };
    let later = after(options, log);
    for (options, expected) in [
        (later.clone(), "1#1: a a; 1#2: a"),
        (Options { session_gap: Some(SessionGap::Never), ..later.clone() }, "1: a a a"),
        (Options { ignore_case: Some(false), ..later.clone() }, "1#1: A a; 1#2: a"),
        (Options { lifecycle: Some(Lifecycle::Complete), ..later.clone() }, "1#1: a a"),
        (Options { forget_reading: true, ..later }, "1: A a"),
    ] {
        assert_eq!(shown_with(&options, log), expected);
    }

    let log = "case,action,time\n1,b,2\n1,a,1\n";
    let later = after(Options { time: Some(Order::AsWritten), ..Options::default() }, log);
    assert_eq!(shown_with(&later, "user,event,time\n1,b,2\n1,a,1\n"), "1: a b");
    assert_eq!(shown_with(&Options { time: "time".parse().ok(), ..later }, log), "1: a b");
}

#[test]
fn an_xes_key_is_remembered_where_the_file_has_it() {
    let xes = |key: &str| {
        format!(
            "<log><trace><event><string key='concept:name' value='n'/><string key='{key}' value='a'/></event></trace></log>"
        )
    };
    let later = after(Options { action: text("who"), ..Options::default() }, xes("who"));
    assert_eq!(shown_with(&later, xes("other")), "1: n");
    assert_eq!(shown_with(&after_clicks(), xes("what")), "1: a");
}

#[test]
fn a_damaged_reading_names_its_field() {
    for (stored, part) in [
        (json!({"session_gap": "soon"}), "in \"session_gap\", \"soon\" is not a length of time"),
        (json!({"case": 7}), "in \"case\", invalid type"),
        (json!({"gap": "1h"}), "unknown field `gap`"),
        (json!([]), "must be an object"),
    ] {
        let error = Reading::from_json(&stored).unwrap_err().to_string();
        assert!(error.contains(part), "{error}");
    }
}
