//! Which columns order the events.

use ethogram_log::Options;

use crate::{refused, shown, shown_with, spans, text};

fn by(columns: &str) -> Options {
    Options { time: Some(columns.parse().unwrap()), ..Options::default() }
}

#[test]
fn epoch_times_are_known_by_their_values() {
    for name in ["timestamp_ms", "timecreated", "logged", "x"] {
        let csv = format!(
            "case,action,{name}\n1,c,1600000090000\n1,b,1600000030000\n1,a,1600000000000\n"
        );
        assert_eq!(shown(csv), "1: a b c", "{name}");
    }
    assert_eq!(
        shown("case,action,order_id\n1,a,1600000090\n1,b,1600000030\n1,c,1600000060\n"),
        "1: a b c"
    );
}

#[test]
fn a_date_that_is_the_cases_own_does_not_order_it() {
    assert_eq!(
        shown(
            "case,date,action,at\n1,2021-03-04,b,2021-03-09 10:00\n1,2021-03-04,a,2021-03-08 10:00\n"
        ),
        "1: a b"
    );
    let csv = "case,action,timeframe,date\n1,b,70000,2021-03-04\n1,a,2990,2021-03-04\n";
    refused(csv, &["\"timeframe\"", "time="]);
    assert_eq!(shown_with(&by("timeframe"), csv), "1: a b");
}

#[test]
fn a_file_that_runs_newest_first_is_read_from_the_bottom() {
    let csv = "case,action,time\n1,d,2021-03-04 10:09\n1,c,2021-03-04 10:05\n1,b,2021-03-04 10:05\n1,a,2021-03-04 10:01\n";
    assert_eq!(shown(csv), "1: a b c d");
}

#[test]
fn other_columns_break_ties() {
    let csv = |name: &str| {
        format!(
            "case,action,time,{name}\n1,a,2021-03-04 10:01,9\n1,c,2021-03-04 10:05,4\n1,b,2021-03-04 10:05,3\n"
        )
    };
    for name in ["_SORTING", "batch_event_index", "seq"] {
        assert_eq!(shown(csv(name)), "1: a b c", "{name}");
    }
    assert_eq!(shown(csv("price")), "1: a c b");
    assert_eq!(shown_with(&by("time,price"), csv("price")), "1: a b c");
}

#[test]
fn a_clock_in_any_spelling_takes_its_day() {
    let clocks = [
        ("223000", "80000"),
        ("2230", "0800"),
        ("22.30", "8.00"),
        ("12/30/1899 22:30:00", "12/30/1899 08:00:00"),
    ];
    for (late, early) in clocks {
        for midnight in ["", " 0:00"] {
            let csv = format!(
                "case,action,date,time\n1,b,3/15/2021{midnight},{early}\n1,a,3/14/2021{midnight},{late}\n"
            );
            assert_eq!(
                spans(&Options::default(), &csv),
                [(0.0, 0.0), (9.5 * 3600.0, 0.0)],
                "{csv}"
            );
        }
    }
}

#[test]
fn a_span_of_time_orders_nothing() {
    assert_eq!(shown("case,action,time_spent\n1,a,00:09:00\n1,b,00:02:00\n"), "1: a b");
}

#[test]
fn years_of_two_digits_and_long_steps_keep_their_order() {
    assert_eq!(shown("case,action,date\n1,b,20/02/72\n1,a,19/02/61\n1,c,21/02/03\n"), "1: a b c");
    assert_eq!(
        shown("case,action,step\n1,b,92233720368547758081\n1,a,92233720368547758080\n"),
        "1: a b"
    );
}

#[test]
fn named_zones_and_decimal_commas_are_read() {
    let zones = "case,action,time\n1,b,2021-07-01 09:00:00 America/Chicago\n1,a,2021-07-01 15:00:00 Europe/Berlin\n";
    assert_eq!(spans(&Options::default(), zones), [(0.0, 0.0), (3600.0, 0.0)]);
    let seconds = Options { time_format: text("%s"), ..Options::default() };
    assert_eq!(
        spans(&seconds, "case;action;time\n1;b;10,75\n1;a;2,5\n"),
        [(0.0, 0.0), (8.25, 0.0)]
    );
    assert_eq!(
        spans(&Options::default(), "case,action,time\n1,a,23:30:00\n1,b,25:00:00\n")[1].0,
        5400.0
    );
}

#[test]
fn a_time_over_several_columns_is_read_whole() {
    assert_eq!(shown("case,action,year,month,day\n1,b,2021,4,2\n1,a,2021,3,30\n"), "1: a b");
    assert_eq!(
        shown("case,action,date,hour,minute\n1,b,2021-03-04,9,50\n1,a,2021-03-04,9,5\n"),
        "1: a b"
    );
    assert_eq!(
        shown("case,action,date,time,half\n1,a,2021-03-04,10:00,AM\n1,b,2021-03-04,2:00,PM\n"),
        "1: a b"
    );
}

#[test]
fn a_clock_that_starts_again_is_a_choice() {
    let csv = "match_id,half,time_s,event\n1,1,2,a\n1,1,900,b\n1,2,1,c\n1,2,700,d\n";
    refused(csv, &["starts again", "time=half,time_s"]);
    assert_eq!(shown_with(&by("half,time_s"), csv), "1: a b c d");
}

#[test]
fn a_step_counts_within_its_turn() {
    let rows = [(1, 1, 'a'), (1, 2, 'b'), (2, 1, 'c'), (2, 2, 'd')];
    let rows =
        rows.map(|(turn, step, action)| format!("1,2021-03-04 10:00,{turn},{step},{action}\n"));
    assert_eq!(
        shown(format!("case,time,turn,step,action\n{}1,2021-03-04 10:01,3,1,e\n", rows.concat())),
        "1: a b c d e"
    );
}

#[test]
fn cases_of_one_moment_follow_the_files_direction() {
    let rows = [9, 6, 3].map(|minute| {
        format!("{minute},b,2021-03-04 10:0{minute}\n{minute},a,2021-03-04 10:0{minute}\n")
    });
    assert_eq!(shown(format!("case,action,time\n{}", rows.concat())), "9: a b; 6: a b; 3: a b");
}
