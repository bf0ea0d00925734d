use crate::Desk;

#[test]
fn the_graph_counts_edges_from_standard_input() {
    let ran = Desk::new().pipe("graph -", "case,action\n1,end\n2,end\n2,=1+1\n");
    assert_eq!(
        ran.out,
        "from,to,count,probability\n,end,2,1\n'=1+1,,1,1\nend,,1,0.5\nend,'=1+1,1,0.5\n"
    );
    assert!(ran.err.starts_with("read 3 events in 2 cases"), "{}", ran.err);
    let json = Desk::new().pipe("graph - --format json", "case,action\n1,a\n").out;
    assert!(
        json.starts_with(r#"{"edges":[{"from":null,"to":"a","count":1,"probability":1.0}"#),
        "{json}"
    );
}

#[test]
fn the_papers_lines_are_read_with_their_stray_spaces() {
    let desk = Desk::new();
    desk.write(
        "log.txt",
        "start1, walk, end\nstart2 ,attack, attack, end\nstart2, walk, end, run, end\n",
    );
    let found = desk.json("inspect log.txt");
    assert_eq!((found["cases"].as_u64(), found["events"].as_u64()), (Some(3), Some(6)));
    assert_eq!(found["labels"], serde_json::json!(["1", "2"]));
    assert!(
        desk.ok("inspect log.txt")
            .contains("\"end\" inside a sequence is read as an action (first at line 3)")
    );
}

#[test]
fn advice_names_the_flag_to_type() {
    let desk = Desk::new();
    desk.write("dates.csv", "case,action,time\n1,a,01/03/2024\n1,b,02/01/2024\n");
    desk.refuses("graph dates.csv", 1, "with --time-format \"%d/%m/%Y %H:%M\"");
    desk.write("titled.txt", "% Sequences:\n\n1 2\n1\n2 2 1\n");
    desk.refuses(
        "graph titled.txt",
        1,
        "with --skip-lines 2, or read it as a sequence with --input lines",
    );
    let ran = desk.pipe("graph - --case a,b", "\"a,b\",action\n1,Pay\n1,pay\n");
    assert!(ran.err.contains("\"Pay\" and \"pay\"; join them with --ignore-case"), "{}", ran.err);
}
