use ethogram_log::Options;

use crate::{read_with, refused, shown, shown_with, text};

fn timed(times: &[&str]) -> String {
    times.iter().zip('a'..).fold("case;action;time\n".to_owned(), |log, (time, action)| {
        log + &format!("1;{action};{time}\n")
    })
}

#[test]
fn every_usual_spelling_is_the_same_instant() {
    for spelling in [
        "2024-01-13T15:04:00",
        "2024-01-13 15:04",
        "2024-01-13T15:04:00.000Z",
        "2024-01-13T20:34:00+05:30",
        "2024-01-13 10:04:00 -0500",
        "2024-01-13T16:04+01:00[Europe/Paris]",
        "2024-01-13 15:04:00 UTC",
        "2024/1/13 15:04",
        "13.01.2024 15:04",
        "13.1.24 15:04",
        "1/13/2024 3:04 PM",
        "13-Jan-24 15:04",
        "January 13th, 2024 at 3:04\u{202f}pm",
        "Sat, 13 Jan 2024 15:04:00 GMT",
        "Sat Jan 13 16:04:00 CET 2024",
        "13/Jan/2024:15:04:00 +0000",
        "13-01-2024:15.04",
        "2024年1月13日 15:04",
        "20240113T150400Z",
        "20240113150400",
        "1705158240",
        "1705158240000",
        "1705158240000000",
        "1705158240.0",
    ] {
        let log = read_with(&Options::default(), timed(&[spelling])).unwrap();
        assert_eq!(log.observations.times(), Some(&[1_705_158_240_000_000_000][..]), "{spelling}");
    }
}

#[test]
fn rows_are_sorted_and_ties_keep_their_order() {
    assert_eq!(
        shown(timed(&["2024-01-01 09:00", "2024-01-01 09:00", "2024-01-01 08:00"])),
        "1: c a b"
    );
    assert_eq!(shown(timed(&["10", "9", "10.5", "-1", "9,5"])), "1: d b e a c");
    assert_eq!(
        shown(timed(&["1/13/24 12:30 PM", "1/13/24 12:30 AM", "1/13/24 1:30 AM"])),
        "1: b c a"
    );
}

#[test]
fn an_offset_is_converted_not_relabelled() {
    assert_eq!(shown(timed(&["2024-01-01T09:00+00:00", "2024-01-01T12:00+05:00"])), "1: b a");
    refused(timed(&["2024-01-01T09:00", "2024-01-01T12:00+05:00"]), &["line 3", "offset"]);
}

#[test]
fn day_and_month_are_settled_once_for_the_column() {
    assert_eq!(shown(timed(&["01/03/2024", "02/01/2024", "13/02/2024"])), "1: b c a");
    assert_eq!(shown(timed(&["01/03/2024", "02/01/2024", "02/13/2024"])), "1: a b c");
    assert_eq!(shown(timed(&["01/03/2024 10:00", "01/03/2024 09:00"])), "1: b a");
    refused(timed(&["01/03/2024", "02/01/2024"]), &["line 2", "time_format="]);
    refused(timed(&["13/01/2024", "01/13/2024"]), &["line 3", "month first"]);

    let same_order = timed(&["01/02/2024", "01/03/2024"]);
    refused(&same_order, &["time_format="]);
    assert_eq!(
        shown_with(&Options { order_only: true, ..Options::default() }, &same_order),
        "1: a b"
    );
    let given = Options { time_format: text("%d/%m/%Y"), ..Options::default() };
    assert_eq!(shown_with(&given, timed(&["01/03/2024", "02/01/2024"])), "1: b a");
}

#[test]
fn an_unreadable_time_is_an_error_with_its_line() {
    for bad in ["soon", "", "2024-02-30", "17", "0001-01-01"] {
        refused(timed(&["2024-01-01", bad, "2024-01-03"]), &["line 3"]);
    }
    assert_eq!(
        shown_with(
            &Options { time: "none".parse().ok(), ..Options::default() },
            timed(&["2", "soon"])
        ),
        "1: a b"
    );
}

#[test]
fn the_start_orders_unless_it_is_the_cases() {
    assert_eq!(
        shown("case,action,end,start\n1,b,2024-01-03,2024-01-02\n1,a,2024-01-04,2024-01-01\n"),
        "1: a b"
    );
    assert_eq!(
        shown(
            "case,action,timestamp,start_date\n1,b,2024-01-03,2020-01-01\n1,a,2024-01-02,2020-01-01\n"
        ),
        "1: a b"
    );
}

#[test]
fn a_clock_takes_its_date_from_the_column_beside_it() {
    for header in ["date,time", "Datum,Uhrzeit"] {
        assert_eq!(
            shown(format!("case,action,{header}\n1,b,2024-01-02,01:00\n1,a,2024-01-01,23:00\n")),
            "1: a b"
        );
    }
    assert_eq!(shown(timed(&["10:00", "9:00"])), "1: b a");
    refused(timed(&["23:50", "00:10"]), &["midnight"]);
}

#[test]
fn a_gap_cuts_a_stream_into_sessions() {
    let options = Options { session_gap: "30m".parse().ok(), ..Options::default() };
    assert_eq!(
        shown_with(&options, timed(&["2024-01-01 10:01", "2024-01-01 09:00", "2024-01-01 09:30"])),
        "1#1: b c; 1#2: a"
    );
    assert!(shown_with(&options, timed(&["1", "2"])).contains("time_format=%s"));
    assert_eq!(
        shown_with(&Options { time_format: text("%s"), ..options }, timed(&["1", "2000"])),
        "1#1: a; 1#2: b"
    );
}

#[test]
fn other_dates_do_not_reorder_the_events() {
    for (header, first, second) in [
        ("time,start_date", "1700000000,2024-02-02", "1700000001,2024-01-01"),
        ("start,timestamp", "5,2024-01-01 09:00", "2,2024-01-01 10:00"),
        ("date,wait", "2024-01-01,00:30:00", "2024-01-01,00:10:00"),
        ("due,step", "2024-02-02,1", "2024-01-01,2"),
        ("date,time", "2024-01-01T00:00:00.000,11:05:00", "2024-01-02 00:00:00,10:00:00"),
    ] {
        assert_eq!(
            shown(format!("case,action,{header}\n1,a,{first}\n1,b,{second}\n")),
            "1: a b",
            "{header}"
        );
    }
    refused("case,action,day,time\n1,a,1,12:00\n1,b,2,09:00\n", &["\"day\"", "time=none"]);
    refused(timed(&["1.70410E+15", "1.70410E+15"]), &["lost its last digits"]);
    refused(timed(&["31012024", "01022024"]), &["time_format="]);
}

#[test]
fn days_do_not_overrule_steps_that_disagree_with_the_file() {
    let log = |steps: [u8; 2]| {
        format!("case,action,date,step\n1,a,2024-01-13,{}\n1,b,2024-01-13,{}\n", steps[0], steps[1])
    };
    assert_eq!(crate::shown(log([1, 2])), "1: a b");
    assert_eq!(crate::shown(log([2, 1])), "1: b a");
}

#[test]
fn a_creation_time_in_epoch_seconds_orders_the_events() {
    assert_eq!(crate::shown("case,action,created_at\n1,b,1700000060\n1,a,1700000000\n"), "1: a b");
}

#[test]
fn ties_in_a_log_that_runs_backward_are_pointed_out() {
    let log =
        "case,action,time\n1,c,2024-01-13 10:01\n1,b,2024-01-13 10:00\n1,a,2024-01-13 10:00\n";
    let notes = crate::read_with(&Default::default(), log).unwrap().summary.warnings;
    assert!(notes[0].to_string().contains("the newest events come first"), "{notes:?}");
}

#[test]
fn a_row_that_never_ends_is_refused() {
    let endless = std::io::Read::chain(&b"case,action\n1,a\n"[..], std::io::repeat(b','));
    let error =
        ethogram_log::Reader::new(&Default::default()).stream("log", endless).err().unwrap();
    assert!(error.to_string().contains("line 3: the line is longer than 128 MiB"), "{error}");
}
