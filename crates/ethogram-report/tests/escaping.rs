//! Names stay text in the drawings.

use ethogram_graph::{Observations, Population};
use quick_xml::events::Event;

fn hostile() -> Population {
    let observations =
        Observations::from_sequences([["</script><b>", "a\"]-->b", "\\N&lt;\u{1}"]]).unwrap();
    ethogram_magic::average_population(&observations)
        .unwrap()
        .edited(|types| types[0].name = "<i>\"".to_owned())
        .unwrap()
}

#[test]
fn the_svg_is_well_formed_and_has_only_its_own_elements() {
    let svg = ethogram_report::to_svg(&hostile(), |_| true);
    assert!(svg.contains(">&lt;/script&gt;&lt;b&gt;</text>") && !svg.contains('\u{1}'));
    let mut reader = quick_xml::Reader::from_str(&svg);
    loop {
        match reader.read_event().unwrap() {
            Event::Start(element) => assert!(
                ["svg", "g", "rect", "path", "text", "title"].contains(&element.name().as_ref())
            ),
            Event::Eof => break,
            _ => {}
        }
    }
}

#[test]
fn dot_labels_are_quoted() {
    let dot = ethogram_report::to_dot(&hostile(), |_| true);
    assert!(
        dot.contains(r#"[label="a\"]-->b""#)
            && dot.contains(r#"tooltip="\\\\N&amp;lt;"#)
            && dot.contains(r#"[label="\\N&amp;lt;""#),
        "{dot}"
    );
}
