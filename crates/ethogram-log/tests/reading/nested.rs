//! JSON with lists and objects in its records.

use ethogram_log::Options;

use crate::{refused, shown, shown_with, text};

fn by(action: &str) -> Options {
    Options { action: text(action), ..Options::default() }
}

#[test]
fn records_may_stand_in_an_array_or_over_several_lines() {
    let records = ["{\n \"case\": 1,\n \"action\": \"a]\"\n}", "{\"case\": 1, \"action\": \"b\"}"];
    assert_eq!(shown(format!("[{}]", records.join(","))), "1: a] b");
    assert_eq!(shown(records.join("\n")), "1: a] b");
    refused(format!("[{},", records.join(",")), &["cut off"]);
}

#[test]
fn a_list_gives_a_records_events() {
    assert_eq!(shown("[\"a\", \"b\"]\n[\"b\"]\n"), "1: a b; 2: b");
    assert_eq!(shown(r#"{"session_id": "s", "actions": ["a", "b"]}"#), "s: a b");
    let events = r#"{"session": 4, "events": [{"ts": 1600000009, "type": "cart"}, {"ts": 1600000001, "type": "click"}]}"#;
    assert_eq!(shown_with(&by("events.type"), events), "4: click cart");
}

#[test]
fn a_dotted_path_reaches_through_lists() {
    let chat = r#"{"conversation_id": "c", "messages": [{"role": "user"}, {"tool_calls": [{"function": {"name": "find"}}, {"function": {"name": "read"}}]}]}"#;
    assert_eq!(shown_with(&by("messages.tool_calls.function.name"), chat), "c: find read");
}

#[test]
fn keys_and_values_in_a_list_are_columns() {
    let event = |name: &str, session: u32| {
        format!(
            r#"{{"event_name": "{name}", "user_pseudo_id": "u", "event_params": [{{"key": "ga_session_id", "value": {{"string_value": null, "int_value": {session}}}}}]}}"#
        ) + "\n"
    };
    assert_eq!(shown(event("a", 5) + &event("b", 5) + &event("c", 6)), "u/5: a b; u/6: c");
}

#[test]
fn half_a_surrogate_pair_does_no_harm() {
    assert_eq!(
        shown(r#"{"case": 1, "action": "\ud83c\udf75\\ud83c", "note": "\ud83c"}"#),
        "1: 🍵\\ud83c"
    );
}
