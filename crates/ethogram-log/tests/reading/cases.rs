//! What tells the cases apart.

use ethogram_log::Options;

use crate::{left_out, read_with, refused, shown, shown_together};

#[test]
fn a_column_that_never_repeats_is_not_the_case() {
    assert_eq!(shown("order_id,user_id,action\n1,u,a\n2,u,b\n3,v,a\n"), "u: a b; v: a");
    refused("id,action\n1,a\n2,b\n3,a\n", &["case="]);
}

#[test]
fn a_session_wins_over_its_user() {
    assert_eq!(
        shown("event_type,user_id,user_session\na,7,s-one\nb,7,s-one\nc,7,s-two\n"),
        "s-one: a b; s-two: c"
    );
}

#[test]
fn a_session_of_minus_one_is_none() {
    let csv =
        "amplitude_id,session_id,event_type\n7,1600000000000,a\n7,-1,push\n7,1600000000000,b\n";
    assert_eq!(shown(csv), "7/1600000000000: a b");
    assert_eq!(left_out(csv), ["1 event with no case (line 3)"]);
}

#[test]
fn ids_that_a_spreadsheet_rounded_are_refused() {
    refused("case,action\n9.87654E+13,a\n9.87654E+13,b\n", &["line 2", "9.87654E+13"]);
}

#[test]
fn a_wide_table_keeps_its_ids() {
    let options = Options { steps: Some("t1:t2".parse().unwrap()), ..Options::default() };
    let log = read_with(&options, "age,participant_id,t1,t2\n30,p7,a,b\n30,p9,b,\n").unwrap();
    assert_eq!(log.observations.case(1).id, "p9");
}

#[test]
fn files_that_share_ids_and_have_no_times_are_a_choice() {
    let files = [("x.csv", "case,action\n0,a\n0,b\n"), ("y.csv", "case,action\n0,c\n0,d\n")];
    let read = |way: Option<&str>| {
        shown_together(
            &Options { files: way.map(|way| way.parse().unwrap()), ..Options::default() },
            &files,
        )
    };
    assert!(read(None).contains("files=apart"), "{}", read(None));
    assert_eq!(read(Some("joined")), "0: a b c d");
    assert_eq!(read(Some("apart")), "x/0: a b; y/0: c d");
}

#[test]
fn several_files_get_one_reading() {
    let files = [
        ("x.csv", "order_id,user_id,action\n1,u,a\n2,u,b\n3,u,c\n"),
        ("y.csv", "order_id,user_id,action\n4,v,a\n4,v,b\n"),
    ];
    assert_eq!(shown_together(&Options::default(), &files), "u: a b c; v: a b");
}

#[test]
fn a_file_with_no_case_column_is_one_case() {
    let files = [
        ("rat1.csv", "time,behavior\n0.5,sniff\n2.5,rear\n3.5,groom\n"),
        ("rat2.csv", "time,behavior\n1.5,rear\n"),
    ];
    assert_eq!(shown_together(&Options::default(), &files), "rat1: sniff rear groom; rat2: rear");
}

#[test]
fn a_folder_of_parts_is_one_log() {
    let folder = tempfile::tempdir().unwrap();
    let parts = [
        ("part-0.csv", ""),
        ("part-1.csv", "case,action\n"),
        ("part-2.csv", "case,action\n1,a\n1,b\n"),
        ("_SUCCESS", ""),
        (".part-2.csv.crc", "?"),
    ];
    for (name, text) in parts {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let log = ethogram_log::read(folder.path());
    assert_eq!(crate::listed(log.map_err(crate::advised)), "1: a b");
}

#[test]
fn subjects_who_share_a_sessions_name_stay_apart() {
    let log = |rows: usize| {
        let cases = ["m1,before", "m1,after", "m2,before", "m2,after"];
        format!(
            "subject,session,behavior\n{}",
            cases.map(|case| format!("{case},a\n").repeat(rows)).concat()
        )
    };
    for rows in [2, 700] {
        assert_eq!(read_with(&Options::default(), log(rows)).unwrap().observations.case_count(), 4);
    }
}

#[test]
fn a_needed_column_in_a_folders_name_is_refused() {
    let read = |name, csv| shown_together(&Options::default(), &[(name, csv)]);
    assert!(
        read("date=2021-03-04/0.csv", "user,action,time\n1,a,10:00:00\n")
            .contains("\"date\" is only")
    );
    assert_eq!(read("date=2021-03-04/0.csv", "user,action,time\n1,a,2021-03-04 10:00\n"), "1: a");
}
