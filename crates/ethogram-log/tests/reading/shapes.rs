//! Tables and lines in the forms that other programs give them.

use ethogram_log::Options;

use crate::{read_with, refused, shown, shown_with, text};

#[test]
fn a_cell_can_hold_a_path() {
    assert_eq!(
        shown("path,conversions\nad > mail > shop,3\nad > shop,1\n"),
        "1: ad mail shop; 2: ad shop"
    );
    assert_eq!(shown("id,sequence\np,A-A-B\nq,B-A\n"), "p: A A B; q: B A");
    assert_eq!(shown("variant,count\na -> b,2\nb -> a,1\n"), "1: a b; 2: a b; 3: b a");
    assert_eq!(shown("id,sequence\np,\"(A,2)-(B,1)\"\nq,\"(B,2)\"\n"), "p: A A B; q: B B");
    assert_eq!(shown("case,action\n1,log-in\n1,log-out\n"), "1: log-in log-out");
    refused("variant,count\na > b,many\nb > a,1\n", &["line 2", "\"many\""]);
    refused("variant,count\na > b,1e15\nb > a,1\n", &["line 2", "count"]);
}

#[test]
fn the_marks_of_other_programs_are_no_actions() {
    assert_eq!(
        shown("@CONVERTED_FROM_TEXT\n@ITEM=1=tea\n@ITEM=2=milk\n1 -1 2 -1 -2\n2 -1 -2\n"),
        "1: tea milk; 2: milk"
    );
    assert_eq!(shown("sep=;\nx;y;z\nx;z\ny;z;x;x\n"), "1: x y z; 2: x z; 3: y z x x");
    assert_eq!(shown("sep=|\ncase|action\n1|a,b\n1|c\n"), "1: a,b c");
    assert_eq!(shown("case,action\n1,a\n1,#N/A\n1,#REF!\n1,b\n"), "1: a b");
}

#[test]
fn a_row_that_only_ends_like_the_header_is_kept() {
    assert_eq!(shown("user,event\npower-user,a\npower-user,event\n"), "power-user: a event");
}

#[test]
fn text_is_read_as_its_writer_meant_it() {
    assert_eq!(shown("case,action\n1,\"the \\\"big\\\" one\"\n1,b\n"), "1: the \"big\" one b");
    let log = read_with(&Options::default(), "case,action\n1,caf\u{e9}\n1,cafe\u{301}\n").unwrap();
    assert_eq!(log.observations.actions().len(), 1);
    let options = Options { context: vec!["dose".into()], ..Options::default() };
    let log = read_with(&options, "case;action;dose\n1;a;2,5\n1;b;10\n").unwrap();
    assert_eq!(log.observations.context()[0].value(0), "2.5");
}

#[test]
fn columns_with_no_header_are_numbered() {
    let options = Options {
        no_header: true,
        case: vec!["2".into()],
        action: text("1"),
        ..Options::default()
    };
    assert_eq!(shown_with(&options, "a\t7\nb\t7\na\t8\n"), "7: a b; 8: a");
}

#[test]
fn rows_can_be_chosen_and_actions_joined() {
    let csv = "case,action,kind\n1,a,x\n1,b,Y\n1,c,z\n";
    let with = |conditions: &[&str]| Options {
        filters: conditions.iter().map(|text| text.parse().unwrap()).collect(),
        ..Options::default()
    };
    assert_eq!(shown_with(&with(&["kind=y", "kind=z"]), csv), "1: b c");
    assert_eq!(shown_with(&with(&["kind!=y"]), csv), "1: a c");
    assert!(shown_with(&with(&["sort=y"]), csv).contains("\"sort\""));
    assert_eq!(
        shown_with(&Options { action: text("action,kind"), ..Options::default() }, csv),
        "1: a+x b+Y c+z"
    );
}

#[test]
fn a_header_may_be_longer_than_a_chunk() {
    let header: Vec<String> = (1..=90_000).map(|step| format!("step{step}")).collect();
    let csv = format!("{}\n{}\n", header.join(","), vec!["a"; header.len()].join(","));
    let options = Options { steps: Some("step1:step90000".parse().unwrap()), ..Options::default() };
    assert_eq!(read_with(&options, csv).unwrap().observations.case(0).actions.len(), header.len());
}
