//! Chooses by score the columns that order a table's events.

use std::cmp::Ordering;
use std::ops::Range;

use super::Row;
use super::choice::Score;
use super::moment::Moment;
use super::names::Timely;
use super::sample::Sample;
use crate::time::{self, Spelling, YEAR};
use crate::{Cause, Error, Role};

/// Numbers under a name that says nothing are epoch times only in the years 2001 to 2040.
const RECENT: Range<i64> = 31 * YEAR..71 * YEAR;

/// The events of a sample, and the columns that have no role yet.
pub(super) struct Events<'a> {
    pub(super) sample: &'a Sample<'a>,
    pub(super) cases: &'a [Vec<&'a Row>],
    pub(super) free: &'a [usize],
}

/// How much a column's values say of the time.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Precision {
    Exact,
    Day,
    Number,
    Unreadable,
}

/// What speaks for a column, best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Claim {
    /// It has a usual name and exact times.
    Named(Timely),
    /// It has a usual name, and days or numbers.
    NamedCoarse(Timely),
    /// It holds dates, and its name has a word of time.
    Hinted(Precision),
    /// It holds dates.
    Dated(Precision),
    /// It numbers each case's events one by one.
    Counts,
    /// It holds numbers that may be times or steps, or something else.
    Doubtful,
}

/// A column that might order the events.
struct Rival {
    column: usize,
    moment: Moment,
    precision: Precision,
    claim: Claim,
    /// What each event of each case sorts by.
    keys: Vec<Vec<Option<i64>>>,
    varies: bool,
}

impl Rival {
    /// How each event compares with the next in the file.
    fn steps(&self) -> impl Iterator<Item = Option<Ordering>> {
        self.keys.iter().flat_map(|keys| keys.windows(2)).map(|pair| Some(pair[0]?.cmp(&pair[1]?)))
    }

    fn ever(&self, step: Ordering) -> bool {
        self.steps().any(|own| own == Some(step))
    }

    /// Whether it never puts two events in the opposite order to the other.
    fn agrees_with(&self, other: &Self) -> bool {
        self.keys.iter().zip(&other.keys).all(|(own, theirs)| {
            let mut both: Vec<_> = theirs.iter().zip(own).filter_map(|(a, b)| a.zip(*b)).collect();
            both.sort_unstable();
            both.is_sorted_by_key(|&(_, own)| own)
        })
    }
}

impl Events<'_> {
    /// The time, and the columns that break its ties. `None` keeps the order of the file.
    pub(super) fn guess(&self) -> Result<Option<(Moment, Vec<usize>)>, Error> {
        let Self { sample, .. } = self;
        let rivals = self.rivals()?;
        let any_varies = rivals.iter().any(|rival| rival.varies);
        let paired = self.cases.iter().any(|rows| rows.len() > 1);
        let score = |rival: &Rival| -> Score<(Claim, bool)> {
            let named = rival.claim < Claim::NamedCoarse(Timely::Step);
            if !rival.varies && paired && (any_varies || !named) {
                Err("it never changes within a case")
            } else if rival.claim == Claim::Doubtful {
                Err("it is not plainly a time or a step")
            } else {
                Ok((rival.claim, sample.name(rival.column).is_end()))
            }
        };
        let scores: Vec<_> = rivals.iter().map(|rival| (rival.column, score(rival))).collect();
        let rival = |column: usize| rivals.iter().find(|rival| rival.column == column);
        let alike = |a, b| {
            rival(a).zip(rival(b)).is_some_and(|(a, b)| {
                a.precision == Precision::Number
                    && b.precision == Precision::Number
                    && a.claim >= Claim::NamedCoarse(Timely::Step)
                    && a.agrees_with(b)
            })
        };
        let best = sample.choices.best(sample.header, Role::Time, &scores, alike)?.and_then(rival);
        let Some(mut best) = best else {
            let rising = self.doubted(&rivals, None)?;
            return Ok(rising.map(|rival| (rival.moment.clone(), Vec::new())));
        };

        let refines = |rival: &&Rival| {
            let exact = rival.precision == Precision::Exact
                && rival.claim <= Claim::Hinted(Precision::Exact);
            exact && rival.varies && rival.agrees_with(best)
        };
        if best.precision > Precision::Exact
            && !matches!(best.moment.spelling, Spelling::Elapsed { .. })
            && let Some(finer) = rivals.iter().filter(refines).min_by_key(|rival| rival.claim)
        {
            self.note(best.column, false, "a finer column gives the same order");
            self.note(finer.column, true, "it has exact times");
            best = finer;
        }
        // Numbers beside dates may start anew each day.
        let is_day = |rival: &&Rival| {
            rival.claim == Claim::NamedCoarse(Timely::Date) && (rival.varies || !sample.whole)
        };
        let mut ties = Vec::new();
        if best.precision == Precision::Number
            && best.claim < Claim::NamedCoarse(Timely::Date)
            && let Some(day) = rivals.iter().find(is_day)
        {
            self.note(day.column, true, "it gives the day");
            ties.push(best.column);
            best = day;
        }
        ties.extend(self.ties(&rivals, best));
        if best.precision == Precision::Day && ties.is_empty() {
            ties.extend(self.doubted(&rivals, Some(best))?.map(|rival| rival.column));
        }
        ties.iter().for_each(|&tie| self.note(tie, true, "it breaks ties"));
        Ok(Some((best.moment.clone(), ties)))
    }

    fn note(&self, column: usize, taken: bool, reason: &'static str) {
        self.sample.choices.note(self.sample.header, Role::Time, column, taken, reason);
    }

    /// The columns named for steps, or else one that rises with the time.
    fn ties(&self, rivals: &[Rival], time: &Rival) -> Vec<usize> {
        let numbers = || {
            let others = rivals.iter().filter(|rival| rival.column != time.column);
            others.filter(|rival| rival.precision == Precision::Number)
        };
        let shown = |rival: &Rival| rival.varies || !self.sample.whole;
        let mut steps: Vec<&Rival> = numbers()
            .filter(|rival| rival.claim == Claim::NamedCoarse(Timely::Step) && shown(rival))
            .collect();
        // One that goes up and down counts within one that does not.
        let restarts = |rival: &Rival| rival.ever(Ordering::Less) && rival.ever(Ordering::Greater);
        steps.sort_by_key(|rival| (restarts(rival), self.sample.name(rival.column).step_rank()));
        let mut named: Vec<usize> = steps.iter().map(|rival| rival.column).collect();
        let rises = |rival: &&Rival| {
            let proven = rival.claim == Claim::Counts || time.varies;
            rival.varies && proven && !rival.ever(Ordering::Equal) && rival.agrees_with(time)
        };
        if named.is_empty() && time.precision != Precision::Number {
            named.extend(numbers().find(rises).map(|rival| rival.column));
        }
        named
    }

    /// A doubtful column that rises with the file is used. One that would reorder the events of a
    /// case, or of one `day`, is a choice for the user.
    fn doubted<'r>(
        &self,
        rivals: &'r [Rival],
        day: Option<&Rival>,
    ) -> Result<Option<&'r Rival>, Error> {
        const ENOUGH_PAIRS: usize = 10;
        let header = self.sample.header;
        let mut rising = None;
        for rival in rivals.iter().filter(|rival| rival.claim == Claim::Doubtful && rival.varies) {
            let falls = match day {
                Some(day) => day
                    .steps()
                    .zip(rival.steps())
                    .any(|pair| pair == (Some(Ordering::Equal), Some(Ordering::Greater))),
                None => rival.ever(Ordering::Greater),
            };
            // Ids are often in no order, but fall throughout in a file that runs newest first.
            let is_id = self.sample.name(rival.column).timely().is_none();
            if falls && !(is_id && (day.is_some() || rival.ever(Ordering::Less))) {
                let day = day.map(|day| header.names[day.column].clone());
                return Err(header
                    .fault(Cause::MayOrder { column: header.names[rival.column].clone(), day }));
            }
            if !falls && !is_id && (self.sample.whole || rival.steps().count() >= ENOUGH_PAIRS) {
                rising = rising.or(Some(rival));
            }
        }
        rising.inspect(|rival| self.note(rival.column, true, "it rises within each case"));
        Ok(rising)
    }

    fn rivals(&self) -> Result<Vec<Rival>, Error> {
        self.free.iter().filter_map(|&column| self.rival(column).transpose()).collect()
    }

    fn rival(&self, column: usize) -> Result<Option<Rival>, Error> {
        let (sample, name) = (self.sample, self.sample.name(column));
        let timely = name.timely();
        let named = timely.filter(|&timely| timely < Timely::Step);
        let mostly = |test: fn(&[u8]) -> bool| sample.mostly(column, test);
        let (dates, clocks, numbers) =
            (mostly(time::is_date), mostly(time::is_clock), mostly(time::is_number));
        let has_digits = || sample.values(column).flatten().any(u8::is_ascii_digit);
        let possible =
            dates || numbers || (clocks && timely.is_some()) || (named.is_some() && has_digits());
        if !possible
            || (named.is_none() && sample.is_mostly_empty(column))
            || (name.is_span() && !dates)
        {
            return Ok(None);
        }
        let moment =
            self.dated(column, Role::Time)?.unwrap_or_else(|| Moment::of(sample, &[column], None));
        let keys = moment.keys(self.cases);
        let precision = match &moment.spelling {
            _ if moment.clock.is_some() => Precision::Exact,
            _ if !dates && !clocks && !numbers => Precision::Unreadable,
            Spelling::Dates if mostly(time::is_day) => Precision::Day,
            spelling if spelling.is_numbers() => Precision::Number,
            _ => Precision::Exact,
        };
        let is_id = name.entity().is_some() || name.ends_with("number no nr code");
        let is_recent = || keys.iter().flatten().flatten().all(|time| RECENT.contains(time));
        let mostly_new = || 2 * sample.distinct(column) > sample.rows.len();
        let claim = match (named, precision) {
            (Some(timely), Precision::Exact) => Claim::Named(timely),
            (Some(timely), _) => Claim::NamedCoarse(timely),
            _ if timely == Some(Timely::Step) && numbers => Claim::NamedCoarse(Timely::Step),
            (_, Precision::Exact | Precision::Day) if timely == Some(Timely::Loose) && !is_id => {
                Claim::Hinted(precision)
            }
            _ if dates
                || (moment.spelling.has_dates() && !is_id && is_recent() && mostly_new()) =>
            {
                Claim::Dated(precision)
            }
            _ if !numbers || name.key.is_empty() => return Ok(None),
            _ if self.counts_events(column) => Claim::Counts,
            _ if timely == Some(Timely::Loose) && !is_id => Claim::Doubtful,
            _ if (timely == Some(Timely::Index) || name.is("id eventid rowid logid"))
                && !repeats_in_a_case(&keys) =>
            {
                Claim::Doubtful
            }
            _ => return Ok(None),
        };
        let precision = if claim >= Claim::Counts { Precision::Number } else { precision };
        let columns = moment.columns();
        let differ =
            |pair: &[&Row]| columns.iter().any(|&part| pair[0].cell(part) != pair[1].cell(part));
        let varies = self.cases.iter().any(|rows| rows.windows(2).any(differ));
        Ok(Some(Rival { column, moment, precision, claim, keys, varies }))
    }

    /// Whether a column numbers the events of the cases one by one from 0 or 1, in any order, and
    /// in too many of them for that to be chance. The sample may cut the last case short.
    fn counts_events(&self, column: usize) -> bool {
        let whole = &self.cases[..self.cases.len().saturating_sub(usize::from(!self.sample.whole))];
        let counts = |rows: &Vec<&Row>| {
            let number = |row: &&Row| str::from_utf8(row.cell(column)).ok()?.parse::<usize>().ok();
            let mut numbers: Vec<_> = rows.iter().map(number).collect();
            numbers.sort_unstable();
            [0, 1].into_iter().any(|first| {
                (first..).zip(&numbers).all(|(wanted, &number)| number == Some(wanted))
            })
        };
        let pairs: usize = whole.iter().map(|rows| rows.len() - 1).sum();
        let hinted = self.sample.name(column).timely().is_some();
        whole.iter().all(counts) && pairs >= if hinted { 1 } else { 4 }
    }

    /// A column of times of day with the dates that go with it, if it is one and there are any.
    /// `role` says whether the times are those of starts or of ends.
    pub(super) fn dated(&self, clock: usize, role: Role) -> Result<Option<Moment>, Error> {
        let (sample, name) = (self.sample, self.sample.name(clock));
        let named = name.timely().is_some_and(|timely| timely < Timely::Date);
        if !named && !name.is_clock() && !sample.mostly(clock, time::is_clock) {
            return Ok(None);
        }
        let varies = |column: usize| {
            self.cases
                .iter()
                .any(|rows| rows.iter().any(|row| row.cell(column) != rows[0].cell(column)))
        };
        let mut days = Vec::new();
        for &day in self.free.iter().filter(|&&day| day != clock && !sample.is_mostly_empty(day)) {
            let timely = sample.name(day).timely();
            let whole_days = sample.mostly(day, |cell| {
                time::is_day(cell) && (timely.is_some() || time::is_date(cell))
            });
            let ends = role == Role::End || name.is_end();
            let rank = match timely {
                Some(Timely::End) if whole_days => {
                    if ends {
                        0
                    } else {
                        4
                    }
                }
                Some(Timely::Start | Timely::Date) if whole_days => 1,
                Some(Timely::Date) if sample.mostly(day, time::is_date) => 2,
                Some(Timely::Date)
                    if varies(day) && named && sample.mostly(clock, time::is_clock) =>
                {
                    let [days, clock] =
                        [day, clock].map(|column| sample.header.names[column].clone());
                    return Err(sample.header.fault(Cause::DaysWithoutDates { days, clock }));
                }
                _ if whole_days => 3,
                _ => continue,
            };
            let numbers = name.is_clock() && (rank < 3 || timely.is_some());
            days.extend(
                Moment::on_day(sample, day, clock, numbers)
                    .map(|moment| ((rank, !varies(day)), moment)),
            );
        }
        days.sort_by_key(|&(rank, _)| rank);
        match &days[..] {
            [(first, a), (second, b), ..] if first == second && named => {
                let columns = sample.header.names_of(&[a.parts[0], b.parts[0]]);
                Err(sample.header.fault(Cause::SeveralColumns { role, columns }))
            }
            _ => Ok(days.into_iter().next().map(|(_, moment)| moment)),
        }
    }
}

fn repeats_in_a_case(keys: &[Vec<Option<i64>>]) -> bool {
    keys.iter().any(|keys| keys.iter().collect::<foldhash::HashSet<_>>().len() < keys.len())
}
