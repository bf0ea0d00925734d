use ethogram_graph::{Column, Observations};
use ethogram_log::{Options, write_lines, write_table};
use proptest::prelude::*;

use crate::read_with;

/// Trimmed text that spreadsheets, CSV or our own guard might take for something else.
const NAME: &str = "'{0,2}[-=+@a1\"é]([a1,;\"\n\t ']{0,3}[a1'])?";

proptest! {
    #[test]
    fn what_is_written_reads_back_the_same(
        cases in prop::collection::btree_map(NAME, (prop::collection::vec(NAME, 1..5), NAME), 1..8), first_time: i32,
    ) {
        let actions = Column::new("action", cases.values().flat_map(|(actions, _)| actions));
        let lengths: Vec<u32> = cases.values().map(|(actions, _)| actions.len() as u32).collect();
        let plain = Observations::from_events(actions.values(), actions.codes().to_vec(), &lengths, cases.keys().collect()).unwrap();
        let times = (0..plain.event_count() as i64).map(|event| i64::from(first_time) * 1_000_000_007 + event / 2).collect();
        let labels = Column::new("label", cases.values().map(|(_, label)| label));
        let observations = plain.clone().with_times(times).unwrap().with_labels(labels).unwrap();

        let mut table = Vec::new();
        write_table(&observations, &mut table).unwrap();
        let read = read_with(&Options::default(), &table).unwrap().observations;
        prop_assert_eq!(&read, &observations.clone().with_reading(read.reading().unwrap().clone()));
        for cell in csv::Reader::from_reader(&table[..]).records().flat_map(|row| row.unwrap().iter().map(str::to_owned).collect::<Vec<_>>()) {
            prop_assert!(!cell.starts_with(['=', '+', '-', '@']) || cell.parse::<f64>().is_ok(), "{cell}");
        }

        let mut lines = Vec::new();
        write_lines(&plain, &mut lines).unwrap();
        let read = read_with(&Options::default(), lines).unwrap().observations;
        prop_assert!(read.actions() == plain.actions() && read.variants().eq(plain.variants()));
    }

    #[test]
    fn a_mangled_log_is_read_or_refused_in_one_line(
        log in prop::sample::select(&[
            "case,action,time\n1,\"a\",2024-01-01T09:00:00.5+01:00\n1,b,Jan 2nd, 2024 3:04 PM CET\n",
            "start1, a, end\nstart2, b, end\n",
            "{\"case\":1,\"action\":\"a\",\"time\":1700000000.5}\n",
            "<log><trace><event><string key=\"concept:name\" value=\"a&amp;\"/></event></trace></log>",
        ][..]),
        edits in prop::collection::vec((0..200usize, 0..4usize, prop::string::bytes_regex("(?-u)[,;\"\r\n<>{}9: \\xff]{0,3}").unwrap()), 1..4),
    ) {
        let mut bytes = log.as_bytes().to_vec();
        for (at, removed, inserted) in edits {
            let at = at % (bytes.len() + 1);
            bytes.splice(at..bytes.len().min(at + removed), inserted);
        }
        match read_with(&Options::default(), &bytes) {
            Ok(log) => prop_assert!(log.observations.case_count() > 0 && log.observations.actions().names().all(|name| !name.is_empty())),
            Err(error) => prop_assert!(error.starts_with("log: ") && !error.contains('\n'), "{error}"),
        }
    }
}
