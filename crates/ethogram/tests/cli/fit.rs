use crate::Desk;

#[test]
fn the_ward_has_exactly_its_two_habits() {
    let desk = Desk::with_fixture("ward.csv");
    let printed = desk.ok("fit ward.csv");
    assert!(
        printed.starts_with("2 types: distinct") && printed.contains("typical: handover"),
        "{printed}"
    );
    let (log, assignments) = (desk.read("ward.csv"), desk.read("ward/assignments.csv"));
    assert!(assignments.starts_with("case,type,probability,surprise,open\n"));
    let habits =
        log.lines().filter(|line| line.contains("handover")).map(|line| line.split(',').nth(3));
    let types = assignments.lines().skip(1).map(|line| line.split(',').nth(1));
    assert_eq!(habits.zip(types).collect::<std::collections::BTreeSet<_>>().len(), 2);
}

#[test]
fn labels_score_each_method() {
    let desk = Desk::with_fixture("paper.txt");
    for (flags, least) in [("mixture", 0.995), ("kmeans --types 2", 0.95), ("mean-shift", 0.9)] {
        let result = desk.json(&format!("fit paper.txt --method {flags}"));
        assert!(result["labels"]["accuracy"].as_f64().unwrap() > least, "{flags}");
    }
    assert_eq!(desk.names(), ["paper", "paper-2", "paper-3", "paper.txt"]);
}

#[test]
fn a_generated_log_gives_back_its_types() {
    let desk = Desk::new();
    desk.ok("synth --types 4 --actions 12 --length 25 -n 2000 --out log.csv");
    let result = desk.json("fit log.csv");
    assert_eq!(result["types"].as_array().unwrap().len(), 4);
    assert!(result["labels"]["adjusted_mutual_information"].as_f64().unwrap() > 0.7);
}

#[test]
fn vectors_are_the_average_less_each_observation() {
    let desk = Desk::new();
    desk.write("log.csv", "case,action\n1,a\n2,b\n").ok("fit log.csv --vectors vectors.csv");
    assert_eq!(desk.read("vectors.csv"), "case,to a,to b,end\n1,-0.5,0.5,1\n2,0.5,-0.5,1\n");
}

#[test]
fn nothing_is_replaced_without_force() {
    let desk = Desk::with_fixture("ward.csv");
    desk.ok("fit ward.csv --out types");
    desk.write("types/model.json", "edited").write("types/notes.txt", "mine");
    desk.refuses("fit ward.csv --out types", 1, "--force");
    desk.refuses("fit missing.csv --out types --force", 1, "missing.csv");
    assert_eq!(desk.read("types/model.json"), "edited");
    desk.ok("fit ward.csv --out types --force");
    assert!(desk.read("types/model.json").contains("format_version"));
    assert_eq!(desk.read("types/notes.txt"), "mine");
}

#[test]
fn one_observation_or_all_alike_is_one_type() {
    for log in ["case,action\n1,a\n", "case,action\n1,a\n1,b\n2,a\n2,b\n3,a\n3,b\n"] {
        let desk = Desk::new();
        desk.write("log.csv", log);
        for method in ["mixture", "kmeans", "mean-shift"] {
            let printed = desk.ok(&format!("fit log.csv --method {method}"));
            assert!(printed.starts_with("1 type") && !printed.contains("NaN"), "{printed}");
        }
        desk.refuses("fit log.csv --types 2", 1, "there is only 1; ask for fewer");
    }
}

#[test]
fn bad_input_gets_a_cause_and_leaves_nothing() {
    let desk = Desk::with_fixture("paper.txt");
    desk.write("empty.csv", "")
        .write("header.csv", "case,action\n")
        .write("cases.csv", "case,what\n1,a\n1,b\n");
    desk.refuses("fit empty.csv", 1, "empty.csv: no events");
    desk.refuses("fit header.csv", 1, "header.csv: no events");
    desk.refuses("fit cases.csv", 1, "--action");
    desk.refuses("fit paper.txt --method mean-shift --bandwidth 0", 2, "above 0");
    desk.refuses("fit paper.txt --method mean-shift --bandwidth 0.001", 1, "over 256 clusters");
    desk.refuses("fit paper.txt --method mean-shift --types 2", 2, "--bandwidth");
    desk.refuses("fit paper.txt --bandwidth 1", 2, "--method mean-shift");
    desk.refuses("fit paper.txt --vectors ./paper.txt --force", 2, "named twice");
    desk.refuses("fit paper.txt --out a --vectors a/model.json --force", 2, "named twice");
    desk.refuses("graph paper.txt paper.txt", 2, "named twice");
    desk.refuses("fit paper.txt --types 257", 2, "256");
    assert_eq!(desk.names(), ["cases.csv", "empty.csv", "header.csv", "paper.txt"]);
}

#[test]
fn attributes_describe_the_types_and_never_shape_them() {
    let desk = Desk::with_fixture("ward.csv");
    let result = desk.json("fit ward.csv --describe habit,shift");
    let row = &result["attributes"][0]["rows"][0];
    assert_eq!(
        (&row["value"], &row["types"][0]["value"], &row["types"][1]["value"]),
        (&"one visit".into(), &1.0.into(), &0.0.into())
    );
    desk.ok("fit ward.csv --out plain");
    assert_eq!(desk.read("ward/model.json"), desk.read("plain/model.json"));
    desk.refuses("fit ward.csv --describe outcome", 1, "no column \"outcome\"");

    desk.write(
        "ages.csv",
        (0..20).fold("case;action;age\n".to_owned(), |log, case| {
            log + &format!("{case};a;{case},5\n")
        }),
    );
    assert!(desk.ok("fit ages.csv --describe age").contains("10.00"));
}
