//! What the page says and holds. Its looks and controls are tested in browsers.

use crate::Desk;

/// One case in four is checked, and half of those are approved. No other case is.
fn applications(cases: usize) -> Desk {
    let mut log = "case,action\n".to_owned();
    for case in 0..cases {
        let actions: &[&str] = match case % 8 {
            0 => &["apply", "check", "call", "check", "approve"],
            4 => &["apply", "check", "call", "check", "call"],
            _ => &["apply", "decline"],
        };
        log.extend(actions.iter().map(|action| format!("person{case},{action}\n")));
    }
    let desk = Desk::new();
    desk.write("log.csv", log);
    desk
}

/// Without its markup.
fn words(page: &str) -> String {
    page.split('<').filter_map(|part| Some(part.split_once('>')?.1)).collect()
}

#[test]
fn a_page_holds_a_sample_or_all_cases_or_none() {
    let desk = applications(3000);
    desk.ok("fit log.csv --out m --cases none");
    assert!(!desk.read("m/report.html").contains("person"));
    let held = |cases: &str| {
        desk.ok(&format!("report m log.csv {cases} --out page.html --force"));
        desk.read("page.html").matches("person").count()
    };
    let sampled = held("");
    assert!((1000..1020).contains(&sampled), "{sampled}");
    assert!(
        desk.read("page.html")
            .contains(&format!("holds 1,{:03} of the log's 3,000", sampled - 1000))
    );
    assert_eq!(held("--cases ALL"), 3000);
    desk.refuses(
        "report m log.csv --cases some --out no.html",
        2,
        "\"sample\", \"all\" or \"none\"",
    );
}

#[test]
fn a_card_names_what_only_its_type_does() {
    let desk = applications(400);
    desk.ok("fit log.csv --types 2 --out m");
    let page = words(&desk.read("m/report.html"));
    assert!(
        page.contains("Every case that does call, check or approve is of this type."),
        "{page}"
    );
    assert!(page.contains("100% of those finished end with decline."));
}

#[test]
fn an_edited_model_is_shown_as_it_now_behaves() {
    let desk = Desk::with_fixture("ward.csv");
    desk.ok("fit ward.csv --out ward");
    assert!(!desk.read("ward/report.html").contains("was edited"));
    desk.ok("edit ward --scale 'check dose=2' --out new.json");
    desk.ok("report new.json ward.csv --describe case --cases none --out new.html");
    let page = words(&desk.read("new.html"));
    let rate: f64 =
        page.split("check doseDone ").nth(1).unwrap().split(' ').next().unwrap().parse().unwrap();
    assert!((rate - 4.95).abs() < 0.2, "{rate}");
    assert!(page.contains("was edited") && !page.contains("round-0"));
}

#[test]
fn one_type_is_called_unsupported_only_if_more_were_sought() {
    let desk = Desk::new();
    desk.write("log.txt", "a b c\n".repeat(50));
    for (flags, says_so) in [("", true), ("--types 1", false)] {
        desk.ok(&format!("fit log.txt --input lines {flags} --out m --force"));
        assert_eq!(desk.read("m/report.html").contains("No split"), says_so);
    }
}

#[test]
fn a_log_with_open_cases_is_known_for_the_fitted_one() {
    let desk = Desk::with_fixture("ward.csv");
    desk.write("cut.csv", desk.read("ward.csv").lines().take(2990).collect::<Vec<_>>().join("\n"));
    desk.ok("fit cut.csv --out m");
    let page = desk.read("m/report.html");
    assert!(page.contains("still open") && !page.contains("another log"));
}
