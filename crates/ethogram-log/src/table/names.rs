//! What a column's name suggests. The values decide whether it is believed.

use crate::text;
use crate::time::SECOND;

/// A column's name in lower case.
pub(super) struct Name {
    /// Parted at punctuation and at the humps of `camelCase`.
    words: Vec<String>,
    /// The words run together.
    pub(super) key: String,
    /// The last part of a dotted path.
    leaf: Option<Box<Name>>,
}

/// What an id stands for, from the likeliest to be the case to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Entity {
    Case,
    Session,
    /// An analytics tool's own id for a person.
    Visitor,
    /// A user beside an order may be who did the work, so neither wins.
    Subject,
    Device,
    /// Only the word `id` says that it is one.
    Other,
}

/// The nouns for each entity: those that are sure alone, likely alone, and only with `id`.
const ENTITIES: [(Entity, [&str; 3]); 5] = [
    (Entity::Case, ["case trace", "", "processinstance"]),
    (
        Entity::Session,
        ["session", "episode trial", "visit observation recording conversation journey"],
    ),
    (Entity::Visitor, ["", "", "amplitude distinct userpseudo"]),
    (
        Entity::Subject,
        [
            "user player patient",
            "subject participant animal individual person customer student",
            "order ticket match game sequence",
        ],
    ),
    (Entity::Device, ["", "visitor", "anonymous device client agent"]),
];

/// Groups of names, best first.
const ACTIONS: [&str; 4] = [
    "conceptname",
    "action actionname activity activityname activityen eventname behavior behaviour",
    "event eventtype eventaction activityde activityid actiontype task taskname behaviorcode",
    "page pagepath screen screenname",
];

/// What a name says of a column of times, from the likeliest to order the events to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Timely {
    Start,
    XesTimestamp,
    Timestamp,
    Time,
    End,
    Date,
    /// One of those, inside a nested object.
    Nested,
    Step,
    /// It has a word of time among others.
    Loose,
    /// It may count the events, or something else.
    Index,
}

const TIMES: [(Timely, &str); 7] = [
    (
        Timely::Start,
        "start begin onset started starttime starttimestamp startdatetime startdate startedat timestart timestampstart",
    ),
    (Timely::XesTimestamp, "timetimestamp"),
    (
        Timely::Timestamp,
        "timestamp eventtimestamp eventtime datetime eventdatetime activitytime occurredat",
    ),
    (Timely::Time, "time ts"),
    (
        Timely::End,
        "end stop finish ended complete endtime stoptime finishtime completetime endtimestamp completetimestamp enddatetime enddate endedat finishedat completedat timeend timestampend",
    ),
    (Timely::Date, "date eventdate day"),
    (Timely::Step, STEPS),
];
/// Where several of these break ties, the earlier comes first. The `batch` three are GA4's.
const STEPS: &str = "batchpageid batchorderingid batcheventindex step stepnumber stepindex seq seqno sequence sequencenumber eventindex eventorder eventnumber turn tick frame sorting";
const CLOCK_PARTS: &str = "time clock hour zeit heure hora tijd";
const TIME_WORDS: &str = "t ts tm at when created epoch elapsed stamp date datum fecha";
const SPAN_WORDS: &str = "duration wait waiting spent dwell latency delay length taken response reaction load total zone timezone offset on since left remaining lifetime runtime cycle lead processing service engagement timeout";
const UNITS: [(&str, i64); 5] = [
    ("us micros microseconds", 1000),
    ("ms msec millis milliseconds", 1_000_000),
    ("s sec secs seconds", SECOND),
    ("mins minutes", 60 * SECOND),
    ("hours", 3600 * SECOND),
];

fn among(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|known| known == word)
}

impl Name {
    pub(super) fn new(name: &str) -> Self {
        let mut words = vec![String::new()];
        let mut before = ' ';
        for letter in text::composed(name).chars() {
            if !letter.is_alphanumeric() || (before.is_lowercase() && letter.is_uppercase()) {
                words.push(String::new());
            }
            if let Some(word) = words.last_mut().filter(|_| letter.is_alphanumeric()) {
                word.extend(letter.to_lowercase());
            }
            before = letter;
        }
        words.retain(|word| !word.is_empty());
        let leaf = name.rsplit_once('.').map(|(_, leaf)| Box::new(Self::new(leaf)));
        Self { key: words.concat(), words, leaf }
    }

    fn has_word(&self, list: &str) -> bool {
        self.words.iter().any(|word| among(list, word))
    }

    pub(super) fn ends_with(&self, list: &str) -> bool {
        self.words.last().is_some_and(|word| among(list, word))
    }

    pub(super) fn is(&self, list: &str) -> bool {
        among(list, &self.key)
    }

    /// What the column identifies, and how far the name is from a plain one, from 0.
    pub(super) fn entity(&self) -> Option<(Entity, u8)> {
        let without = |endings: &str| endings.split(' ').find_map(|end| self.key.strip_suffix(end));
        let identified = without("identifier uuid guid id key");
        let labeled = without("fullname name number no nr code");
        let has_tail = |stem: &str, noun: &str| {
            let at_word = |skipped| self.words[skipped..].concat().starts_with(noun);
            stem.ends_with(noun) && (noun == "session" || (1..self.words.len()).any(at_word))
        };
        let distance = |[sure, likely, with_id]: [&str; 3]| {
            let nouns = || [sure, likely, with_id].into_iter().flat_map(str::split_whitespace);
            if self.is(sure) || identified.is_some_and(|stem| nouns().any(|noun| noun == stem)) {
                Some(1)
            } else if self.is(likely)
                || labeled.is_some_and(|stem| among(sure, stem) || among(likely, stem))
            {
                Some(2)
            } else {
                let qualified =
                    identified.is_some_and(|stem| nouns().any(|noun| has_tail(stem, noun)));
                let nested = self.leaf.as_ref().is_some_and(|leaf| leaf.is(sure));
                (qualified || nested).then_some(3)
            }
        };
        match &self.words[..] {
            _ if self.is("caseconceptname") => Some((Entity::Case, 0)),
            _ if self.is("id") => Some((Entity::Other, 0)),
            [owner, last] if last == "session" && Self::new(owner).entity().is_some() => {
                Some((Entity::Session, 2))
            }
            _ => ENTITIES
                .into_iter()
                .find_map(|(entity, nouns)| Some((entity, distance(nouns)?)))
                .or(self.ends_with("id uuid key").then_some((Entity::Other, 1))),
        }
    }

    /// How well the name fits a column of actions, from 0. Plurals count only `in_list`.
    pub(super) fn action(&self, in_list: bool) -> Option<u8> {
        let singular = |word: &String| match word.strip_suffix("ies") {
            Some(stem) => format!("{stem}y"),
            None => word.trim_end_matches('s').to_owned(),
        };
        let key =
            if in_list { self.words.iter().map(singular).collect() } else { self.key.clone() };
        let group = ACTIONS.iter().position(|names| among(names, &key));
        let nested = || Some(self.leaf.as_ref()?.action(in_list)? + Self::PLAIN_ACTIONS);
        let qualified = self.ends_with("action activity behavior behaviour event");
        group
            .map(|group| group as u8)
            .or_else(nested)
            .or(qualified.then_some(3 * Self::PLAIN_ACTIONS))
    }

    /// Ranks of actions below this are whole names, not parts of one.
    pub(super) const PLAIN_ACTIONS: u8 = ACTIONS.len() as u8;

    /// Whether the column may hold a whole sequence in each cell.
    pub(super) fn is_path(&self) -> bool {
        self.ends_with(
            "path paths sequence seq journey trace variant actions activities events states steps",
        )
    }

    /// The nanoseconds in the unit that the name ends with.
    pub(super) fn unit(&self) -> Option<i64> {
        UNITS.iter().find(|(words, _)| self.ends_with(words)).map(|&(_, unit)| unit)
    }

    pub(super) fn timely(&self) -> Option<Timely> {
        let suffix = self.unit().is_some() || self.ends_with("utc");
        let stem = self.words[..self.words.len() - usize::from(suffix)].concat();
        if let Some(&(timely, _)) = TIMES.iter().find(|(_, names)| among(names, &stem)) {
            return Some(timely);
        }
        match self.leaf.as_ref().and_then(|leaf| leaf.timely()) {
            Some(timely) if timely < Timely::Nested => Some(Timely::Nested),
            Some(Timely::Step) => Some(Timely::Step),
            _ if self.is_clock() || self.has_word(TIME_WORDS) || (suffix && stem.is_empty()) => {
                Some(Timely::Loose)
            }
            _ => self
                .ends_with("index idx order position pos rank seq sequence step")
                .then_some(Timely::Index),
        }
    }

    /// Its place among the names of step numbers.
    pub(super) fn step_rank(&self) -> Option<usize> {
        STEPS.split(' ').position(|name| name == self.key)
    }

    /// Whether the column may hold times of day.
    pub(super) fn is_clock(&self) -> bool {
        CLOCK_PARTS.split(' ').any(|part| self.key.contains(part))
    }

    /// Whether the column says how long something took, and not when it happened.
    pub(super) fn is_span(&self) -> bool {
        self.leaf
            .as_deref()
            .filter(|leaf| !leaf.words.is_empty())
            .unwrap_or(self)
            .has_word(SPAN_WORDS)
    }

    /// Whether the column may say when an event ended.
    pub(super) fn is_end(&self) -> bool {
        let leaf = self.leaf.as_ref().is_some_and(|leaf| leaf.is_end());
        leaf || self.timely() == Some(Timely::End)
            || self.is("outtime dischtime")
            || self.words.first().is_some_and(|word| among("end stop finish offset", word))
    }
}
