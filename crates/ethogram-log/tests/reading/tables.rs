use std::io::Write;

use ethogram_log::{Lifecycle, Options, Reader};

use crate::{left_out, read_with, refused, shown, shown_with, text};

#[test]
fn ids_and_names_are_text() {
    assert_eq!(shown("case,action\nNA,NA\nNA,null\n"), "NA: NA null");
    assert_eq!(shown("case,action\n007,open\n7,close\n"), "007: open; 7: close");
    assert_eq!(shown("case,action\n1,Start\n1,End\n1,start\n"), "1: Start End start");
    assert_eq!(
        shown("case,action\n1,24\" screen\n2,27\" screen\n"),
        "1: 24\" screen; 2: 27\" screen"
    );
    assert_eq!(shown("case,action\n1\u{a0},a\n1,\u{a0}a\n"), "1: a a");
}

#[test]
fn integer_ids_and_nested_keys_are_read_from_json_lines() {
    let line = |id: u64, action, time| {
        format!(
            "{{\"event\": \"{action}\", \"properties\": {{\"distinct_id\": {id}, \"time\": {time}}}}}\n"
        )
    };
    let log = line(9007199254740993, "b", 2)
        + "\n"
        + &line(9007199254740992, "\\u00e9", 1)
        + &line(9007199254740993, "a", 1);
    assert_eq!(shown(&log), "9007199254740993: a b; 9007199254740992: é");
    refused(log.clone() + "{\"event\": ", &["line 5", "JSON object"]);
    refused(format!("```\n{log}"), &["line 1", "JSON object"]);
}

#[test]
fn the_columns_of_other_tools_are_recognized() {
    for header in [
        "case:concept:name,concept:name,time:timestamp",
        "Case ID,Activity,Complete Timestamp",
        "_CASE_KEY,ACTIVITY_EN,EVENTTIME",
        "case_id,activity_id,timestamp",
        "user_pseudo_id,event_name,event_timestamp",
        "SESSION_ID,Event Type,whenever",
    ] {
        assert_eq!(
            shown(format!("{header}\n1,b,2024-01-02\n1,a,2024-01-01\n")),
            "1: a b",
            "{header}"
        );
    }
    assert_eq!(shown("amplitude_id,session_id,event_type\n1,9,a\n2,9,b\n"), "1/9: a; 2/9: b");
}

#[test]
fn separators_line_ends_titles_and_encodings_change_nothing() {
    for separator in [",", ";", "\t", "|"] {
        for end in ["\n", "\r\n", "\r"] {
            let log = "Ward 3 export\n\nCASE ID,Activity\n1,wäsche\n,\n1, prüfen \n"
                .replace(',', separator)
                .replace('\n', end);
            let utf16: Vec<u8> = "\u{feff}"
                .encode_utf16()
                .chain(log.encode_utf16())
                .flat_map(u16::to_le_bytes)
                .collect();
            for bytes in [
                log.as_bytes(),
                format!("\u{feff}{log}").as_bytes(),
                &utf16,
                &encoding_rs::WINDOWS_1252.encode(&log).0,
            ] {
                assert_eq!(shown(bytes), "1: wäsche prüfen");
            }
        }
    }
    let late_accent = format!("case,action\n{}2,café crème\n", "1,a\n".repeat(200_000));
    assert!(shown(encoding_rs::WINDOWS_1252.encode(&late_accent).0).ends_with("2: café crème"));
}

#[test]
fn what_is_left_out_is_counted_with_its_line() {
    let log = "Title\ncase,action\n1,\"a\nb\"\n\n1,c\n2,\n,x\ncase,action\n3,\n";
    let expected = [
        "1 row above the header (line 1)",
        "1 blank row (line 5)",
        "2 events with no action (first at line 7)",
        "1 event with no case (line 8)",
        "1 repeated header (line 9)",
    ];
    assert_eq!(left_out(log), expected);
}

#[test]
fn a_real_choice_is_refused_with_the_setting_to_give() {
    refused("zug,schritt\n1,a\n1,b\n2,a\n", &["\"zug\", \"schritt\"", "case=", "action="]);
    refused("wer,was,notiz\n1,a,\n1,b,x\n2,a,\n", &["case="]);
    refused("1,a\n1,b\n2,a\n", &["input=lines"]);
    refused("case,action,activity\n1,a,b\n", &["\"action\", \"activity\"", "action="]);
    refused(
        "case,action,opened,closed\n1,a,2024-01-01,2024-01-04\n1,b,2024-01-02,2024-01-03\n",
        &["time="],
    );
    let named = Options { case: vec!["ZUG".into()], action: text("schritt"), ..Options::default() };
    assert_eq!(shown_with(&named, "Titel\nzug;schritt\n1;a\n"), "1: a");
    assert!(shown_with(&named, "zug,was\n1,a\n").contains("no column \"schritt\""));
}

#[test]
fn damage_is_an_error_with_its_line() {
    refused("case,action\n1,a\n1,\"b\n2,a\n", &["line 3", "quote"]);
    refused("case,action\n1,\"a\n2,b\n3,\"c\"\n", &["line 2", "quote"]);
    refused("case,action\r1,a\r1\r", &["line 3", "1 field"]);
    refused("case,action\n1,a\n1,b,c\n", &["line 3", "3 fields"]);
    refused("case,action\n1,a\n,b\n2,a\n,c\n", &["line 3", "merged cells"]);
    refused(
        format!("case,action\n1,{}\n", "a".repeat(ethogram_log::MAX_FIELD_BYTES + 1)),
        &["line 2", "limit"],
    );
}

#[test]
fn gzip_is_read_to_its_last_member_or_refused() {
    let packed = |text: &str| {
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        encoder.write_all(text.as_bytes()).unwrap();
        encoder.finish().unwrap()
    };
    assert_eq!(shown([packed("case,action\n1,a\n"), packed("1,b\n")].concat()), "1: a b");
    let whole = packed(
        &(0..5000).fold("case,action\n".to_owned(), |log, case| log + &format!("{case},a\n")),
    );
    refused(&whole[..whole.len() / 2], &["line ", "cut off"]);
}

#[test]
fn only_complete_events_count_where_there_are_any() {
    let log = "case,action,lifecycle\n1,a,start\n1,b,START\n1,a,COMPLETE\n1,a,\n";
    assert_eq!(shown(log), "1: b a a");
    assert_eq!(
        shown_with(&Options { lifecycle: Some(Lifecycle::All), ..Options::default() }, log),
        "1: a b a a"
    );
}

#[test]
fn letter_case_is_kept_apart_and_named_or_joined() {
    let log = "case,action\n1,Bxc3\n1,bxc3\n1,bxc3\n";
    assert!(
        read_with(&Options::default(), log).unwrap().summary.warnings[0]
            .to_string()
            .contains("\"bxc3\" and \"Bxc3\"")
    );
    assert_eq!(shown(log), "1: Bxc3 bxc3 bxc3");
    assert_eq!(
        shown_with(&Options { ignore_case: Some(true), ..Options::default() }, log),
        "1: bxc3 bxc3 bxc3"
    );
}

#[test]
fn a_wide_table_has_one_case_a_row() {
    let options = Options { steps: "t:1:t:3".parse().ok(), ..Options::default() };
    assert_eq!(
        shown_with(&options, "id,age,t:1,t:2,t:3\n7,30,a,b,c\n8,40,a\n7,50,,b,\n"),
        "7: a b c; 8: a; 7 (2): b"
    );
}

#[test]
fn several_files_are_one_log() {
    let options = Options::default();
    let first = || Reader::new(&options).stream("one", &b"case,action,time\n1,b,2\n"[..]).unwrap();
    let log = first().stream("two", &b"Time;Activity;Case\n1;a;1\n"[..]).unwrap().finish().unwrap();
    assert_eq!(log.observations.actions().name(log.observations.case(0).actions[0]), "a");
    assert!(first().stream("two", &b"case,action\n1,a\n"[..]).is_err());
}

#[test]
fn labels_context_and_attributes_follow_their_events() {
    let options = Options {
        context: vec!["level".into()],
        attributes: vec!["level".into()],
        ..Options::default()
    };
    let log = "case,action,time,level,type\n1,c,3,high,x\n2,a,1,,y\n1,a,1,low,x\n1,b,2,,x\n";
    let observations = read_with(&options, log).unwrap().observations;
    let rows = |column: &ethogram_graph::Column| {
        (0..column.codes().len()).map(|row| column.value(row)).collect::<Vec<_>>().join(",")
    };
    assert_eq!(rows(&observations.context()[0]), "low,low,high,");
    assert_eq!(rows(&observations.attributes()[0]), "high,");
    assert_eq!(rows(observations.labels().unwrap()), "x,y");
    assert!(
        read_with(&options, log.replace("2,,x", "2,,y")).unwrap().observations.labels().is_none()
    );
}

#[test]
fn a_column_that_only_looks_like_the_case_or_action_is_not_taken() {
    refused(
        "Order ID,Activity,User\no1,Create,ann\no1,Ship,bob\n",
        &["\"Order ID\", \"User\"", "case="],
    );
    refused("id,action\n1,a\n2,b\n3,a\n", &["case="]);
    assert_eq!(shown("user_id,session_id,event,action\n1,,a,\n1,9,b,x\n1,,c,\n"), "1: a b c");
    refused("activity,case\nA,1\ncase,activity\n2,A\n", &["line 3", "another order"]);
}

#[test]
fn tables_from_r_and_markdown_are_read() {
    assert_eq!(shown("\"case\" \"action\"\n\"1\" \"c\" \"a\"\n\"2\" \"c\" \"b\"\n"), "c: a b");
    assert_eq!(shown("| case | action |\n|---|---|\n| c | a |\n"), "c: a");
}
