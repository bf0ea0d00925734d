//! Ends, and rows that start and stop an action.

use ethogram_log::Options;

use crate::{refused, shown, shown_with, spans, text};

const ROWS: &str = "case,action,status,time\n\
    1,walk,START,2021-03-04 10:00:00\n1,call,START,2021-03-04 10:00:02\n1,peck,POINT,2021-03-04 10:00:03\n\
    1,call,STOP,2021-03-04 10:00:04\n1,walk,STOP,2021-03-04 10:00:09\n";

#[test]
fn a_start_and_its_stop_are_one_event() {
    for (start, stop) in [("START", "STOP"), ("started", "completed"), ("begin", "end")] {
        let csv = ROWS.replace("START", start).replace("STOP", stop);
        assert_eq!(shown(&csv), "1: walk call peck");
        assert_eq!(spans(&Options::default(), &csv), [(0.0, 9.0), (2.0, 2.0), (3.0, 0.0)]);
    }
    let all = Options { lifecycle: Some("all".parse().unwrap()), ..Options::default() };
    assert_eq!(shown_with(&all, ROWS), "1: walk call peck call walk");
}

#[test]
fn a_cases_own_status_pairs_nothing() {
    assert_eq!(
        shown("case,action,status\n1,a,completed\n1,a,completed\n2,a,started\n2,b,started\n"),
        "1: a a; 2: a b"
    );
}

#[test]
fn a_column_of_ends_gives_durations() {
    let csv = |name: &str| {
        format!(
            "case,action,start,{name}\n1,b,2021-03-04 10:01,\n1,a,2021-03-04 10:00,2021-03-04 10:05\n"
        )
    };
    let expected = [(0.0, 300.0), (60.0, 0.0)];
    assert_eq!(spans(&Options::default(), csv("end")), expected);
    assert_eq!(spans(&Options { end: text("bis"), ..Options::default() }, csv("bis")), expected);
    assert_eq!(
        spans(&Options { end: text("none"), ..Options::default() }, csv("end"))[0],
        (0.0, 0.0)
    );
    refused(
        csv("end") + "1,c,2021-03-04 10:07,2021-03-04 10:08\n1,c,2021-03-04 10:09,soon\n",
        &["line 5", "\"soon\""],
    );
}

#[test]
fn boris_exports_need_no_options() {
    let tabular = "Observation id,nest 4\n\nMedia file(s)\n\nObservation date,2021-03-04 10:00:00\n\n\
        Time,Media file path,Subject,Behavior,Status\n\
        1.5,a.mp4,hen,sit,START\n2.0,a.mp4,chick,beg,POINT\n4.0,a.mp4,hen,sit,STOP\n6.0,a.mp4,hen,feed,POINT\n";
    assert_eq!(shown(tabular), "nest 4/hen: sit feed; nest 4/chick: beg");
    assert_eq!(spans(&Options::default(), tabular)[..2], [(0.0, 2.5), (4.5, 0.0)]);
    let aggregated = "Observation id,Observation date,Subject,Behavior,Behavior type,Start (s),Stop (s)\n\
        n,2021-03-04 10:00:00,hen,feed,STATE,7.0,8.5\nn,2021-03-04 10:00:00,hen,sit,STATE,1.0,7.0\n";
    assert_eq!(spans(&Options::default(), aggregated), [(0.0, 6.0), (6.0, 1.5)]);
}
