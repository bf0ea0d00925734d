use ethogram_log::Options;

use crate::{left_out, read_with, refused, shown, shown_with, text};

const LOG: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<log xmlns="http://www.xes-standard.org/">
  <global scope="event"><string key="concept:name" value="default"/></global>
  <trace>
    <event>
      <string key="org:resource" value="Ann"><string key="concept:name" value="nested"/></string>
      <string value="End &amp; pay" key="concept:name"/>
      <date key="time:timestamp" value="2024-01-02T00:00:00+01:00"/>
    </event>
    <!-- </trace> -->
    <event><list key="notes"><string key="concept:name" value="nested"/></list></event>
    <event><string key="concept:name" value="café"/><date key="time:timestamp" value="2024-01-01T00:00:00"/></event>
    <string key="concept:name" value="007"/><string key="ward" value="3"/>
  </trace>
  <trace/>
  <event><string key="concept:name" value="stray"/></event>
  <trace><event><string key="concept:name" value="Start"/><date key="time:timestamp" value="2024-01-01T00:00:00Z"/></event></trace>
</log>
"#;

#[test]
fn events_keep_their_own_names_and_the_files_order() {
    assert_eq!(shown(LOG), "007: End & pay café; 2: Start");
    assert_eq!(
        shown(encoding_rs::WINDOWS_1252.encode(&LOG.replace("UTF-8", "ISO-8859-1")).0),
        shown(LOG)
    );
    let expected = [
        "1 event with no action (line 11)",
        "1 case with no events (line 15)",
        "1 event with no case (line 16)",
    ];
    assert_eq!(left_out(LOG), expected);
}

#[test]
fn other_keys_can_be_asked_for() {
    assert_eq!(
        shown_with(&Options { action: text("org:resource"), ..Options::default() }, LOG),
        "007: Ann"
    );
    assert!(
        shown_with(&Options { action: text("who"), ..Options::default() }, LOG)
            .contains("\"org:resource\"")
    );
    let observations =
        read_with(&Options { attributes: vec!["ward".into()], ..Options::default() }, LOG)
            .unwrap()
            .observations;
    assert_eq!([0, 1].map(|case| observations.attributes()[0].value(case)), ["3", ""]);
    assert_eq!(observations.times().unwrap()[0], 1_704_150_000_000_000_000);
}

#[test]
fn damage_is_an_error_with_its_line() {
    refused(&LOG[..LOG.find("<trace/>").unwrap()], &["line 15", "cut off"]);
    refused(&LOG[..LOG.find("stray").unwrap()], &["line 16", "cut off"]);
    refused(LOG.replace("</list>", ""), &["line 11"]);
    refused(LOG.replace("2024-01-02T", "soon"), &["line 8", "date"]);
    refused(format!("<log>{}", "<a>".repeat(64)), &["64 deep"]);
    refused("<html></html>", &["not XES"]);
}

#[test]
fn keys_that_are_asked_for_must_exist() {
    let case = Options { case: vec!["patient".into()], ..Options::default() };
    let time = Options { time: Some("when".parse().unwrap()), ..Options::default() };
    for (options, key) in [(case, "\"patient\""), (time, "\"when\"")] {
        assert!(read_with(&options, LOG).unwrap_err().contains(key));
    }
}

#[test]
fn a_classifier_joins_its_keys() {
    let log = LOG.replace(
        "<global",
        r#"<classifier name="Who does what" keys="org:resource concept:name"/><global"#,
    );
    let options = Options { action: text("Who does what"), ..Options::default() };
    assert_eq!(shown_with(&options, log), "007: Ann+End & pay café; 2: Start");
}

#[test]
fn a_long_file_is_cut_only_between_traces() {
    let trace = format!(
        "<x:trace><!-- </x:trace>{}--><x:event><string key=\"concept:name\" value=\"a\"/></x:event></x:trace>\n",
        " ".repeat(999)
    );
    let log = format!("<x:log>\n{}</x:log>", trace.repeat(3000));
    assert_eq!(read_with(&Options::default(), &log).unwrap().observations.case_count(), 3000);
    refused(log.replace("</x:log>", ""), &["line 3002", "cut off"]);
    refused(log.replace("</x:log>", "</event>"), &["line 3002", "closes nothing"]);
}
