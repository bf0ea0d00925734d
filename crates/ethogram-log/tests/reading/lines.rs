use ethogram_log::{Format, Options};

use crate::{refused, shown, shown_with};

#[test]
fn commas_semicolons_or_spaces_separate_actions() {
    for separator in [",", "; ", " ", "\t"] {
        assert_eq!(shown("a,b,a\n\nb\nb,a,\n".replace(',', separator)), "1: a b a; 2: b; 3: b a");
    }
    assert_eq!(shown("log in,log out\nlog in\n"), "1: log in log out; 2: log in");
}

#[test]
fn start_and_end_are_markers_only_on_every_line() {
    assert_eq!(shown("start1, walk, end\nstart2 ,attack, end, end\n"), "1: walk; 2: attack end");
    assert_eq!(shown("start,a,end\na,end\na\n"), "1: start a end; 2: a end; 3: a");
    assert_eq!(shown("startup,a,end\nstartup,end\n"), "1: startup a end; 2: startup end");
    refused("start1,a,end\nstart2,a,end\nstart2,a\n", &["line 3", "marker"]);
}

#[test]
fn titles_and_ids_are_not_taken_for_actions() {
    let titled = "% Sequences:\n\n1 2\n1\n2 2 1\n";
    refused(titled, &["skip_lines=2"]);
    assert_eq!(
        shown_with(&Options { skip_lines: Some(2), ..Options::default() }, titled),
        "1: 1 2; 2: 1; 3: 2 2 1"
    );
    assert_eq!(shown("a -> b -> a\na -> b\n"), "1: a b a; 2: a b");
    assert_eq!(shown("in,user,page\nin,user\nin\n"), "1: in user page; 2: in user; 3: in");
    refused("u1,a\nu2,a,b\nu3,b,a,a\nu4,b\nu5,a,a\n", &["case id"]);
    assert_eq!(
        shown_with(&Options { format: Some(Format::Lines), ..Options::default() }, "a,b\nb,a\n"),
        "1: a b; 2: b a"
    );
}
