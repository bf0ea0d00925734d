//! How an outside input varies in a log: its values, when they are known, and what they say of
//! the types.

use std::collections::BTreeMap;

use ethogram_graph::{ActionId, Column, Input, Observations};

use crate::decisions::evidence;

/// Rarer values than this many are listed as one, which no rule asks about.
pub(crate) const MOST_VALUES: usize = 63;
/// A column of more distinct numbers than this is compared by size.
const MOST_NAMED_NUMBERS: usize = 12;
/// It is cut into about this many ranges.
const RANGES: usize = 60;

/// A column whose values are put into a few bins.
pub(crate) struct Binned<'a> {
    column: &'a Column,
    observations: &'a Observations,
    numeric: bool,
    /// Whether it belongs to the case, and not to its events.
    lasting: bool,
    /// The value that stands for each bin: for numbers, the lowest.
    names: Vec<String>,
    /// For each of the column's values.
    bins: Vec<u8>,
    missing: Vec<bool>,
    /// For each type.
    shifts: Vec<Vec<(String, f64)>>,
}

impl<'a> Binned<'a> {
    /// `types` has the cases of each type.
    pub(crate) fn new(
        column: &'a Column,
        observations: &'a Observations,
        types: &[Vec<u32>],
    ) -> Self {
        let texts = column.values();
        let numeric = texts.len() > MOST_NAMED_NUMBERS
            && texts.iter().all(|text| Column::number(text).is_some() || Column::is_missing(text));
        let is_missing = |text: &str| text.is_empty() || (numeric && Column::is_missing(text));
        let mut binned = Self {
            column,
            observations,
            numeric,
            lasting: false,
            names: Vec::new(),
            bins: vec![0; texts.len()],
            missing: texts.iter().map(is_missing).collect(),
            shifts: vec![Vec::new(); types.len()],
        };
        binned.lasting = binned.is_lasting();
        binned.fill_bins();
        if binned.lasting {
            binned.shifts = binned.find_shifts(types);
        }
        binned
    }

    fn codes(&self, case: usize) -> &'a [u32] {
        &self.column.codes()[self.observations.case(case).events]
    }

    fn recorded(&self, case: usize) -> impl Iterator<Item = u32> {
        self.codes(case).iter().copied().filter(|&code| !self.missing[code as usize])
    }

    /// A case's first value, or its missing one if it has none.
    fn first_value(&self, case: usize) -> usize {
        self.recorded(case).next().unwrap_or(self.codes(case)[0]) as usize
    }

    /// A patient's age is there from the first event, whatever that is, and stays but for a few slips
    /// and birthdays. The result of a test comes with the test, or changes.
    fn is_lasting(&self) -> bool {
        let mut with_value = 0;
        let mut changing = 0;
        // For each first action, the cases without a value there, and those with one.
        let mut by_first = BTreeMap::<ActionId, [usize; 2]>::new();
        let cases = self.observations.case_count();
        for case in 0..cases {
            let has_one = !self.missing[self.codes(case)[0] as usize];
            let first_action = self.observations.case(case).actions[0];
            by_first.entry(first_action).or_default()[usize::from(has_one)] += 1;
            let mut recorded = self.recorded(case);
            let Some(first) = recorded.next() else { continue };
            with_value += 1;
            changing += usize::from(recorded.any(|code| code != first));
        }
        let from_first_event: usize = by_first.values().map(|[_, with]| with).sum();
        let never_record = by_first.values().filter(|&&[without, with]| 10 * with < without);
        let awaiting: usize = never_record.map(|[without, _]| without).sum();
        2 * from_first_event > with_value && 10 * changing <= with_value && 10 * awaiting <= cases
    }

    /// Bin 0 is for missing values, if there can be any.
    fn fill_bins(&mut self) {
        let texts = self.column.values();
        // A value is counted each time that it is set.
        let mut draws = vec![0.0; texts.len()];
        for case in 0..self.observations.case_count() {
            for run in self.codes(case).chunk_by(|a, b| a == b) {
                draws[run[0] as usize] += 1.0;
            }
        }
        if !self.lasting || self.missing.contains(&true) {
            self.names.push(String::new());
        }
        let mut present: Vec<usize> =
            (0..texts.len()).filter(|&code| !self.missing[code]).collect();
        let numbers: Vec<f64> = texts.iter().map(|t| Column::number(t).unwrap_or(0.0)).collect();
        let rank = |code: usize| if self.numeric { numbers[code] } else { -draws[code] };
        present.sort_by(|&a, &b| rank(a).total_cmp(&rank(b)).then(texts[a].cmp(&texts[b])));

        let all: f64 = present.iter().map(|&code| draws[code]).sum();
        let full = if present.len() > RANGES { all / RANGES as f64 } else { 0.0 };
        let mut filled = f64::MAX;
        for (place, &code) in present.iter().enumerate() {
            let same = place > 0 && numbers[present[place - 1]] == numbers[code];
            if self.numeric && (same || filled < full) {
                filled += draws[code];
            } else if self.names.len() < MOST_VALUES {
                self.names.push(texts[code].to_owned());
                filled = draws[code];
            } else if self.names.len() == MOST_VALUES {
                self.names.push("(other)".to_owned());
            }
            self.bins[code] = self.names.len() as u8 - 1;
        }
    }

    /// The input as it varies among one type's cases.
    pub(crate) fn input(&self, kind: usize, cases: &[u32]) -> Input {
        let cases = || cases.iter().map(|&case| case as usize);
        let bin = |code: u32| usize::from(self.bins[code as usize]);
        let is_constant =
            |case| self.recorded(case).all(|code| bin(code) == bin(self.first_value(case) as u32));
        let mut weights = vec![0.0; self.names.len()];
        let mut changes_at = Vec::new();
        if self.lasting && cases().all(is_constant) {
            for case in cases() {
                weights[usize::from(self.bins[self.first_value(case)])] += 1.0;
            }
        } else {
            changes_at = self.find_changes(cases(), &mut weights);
        }
        if weights.iter().all(|&weight| weight == 0.0) {
            weights[0] = 1.0;
        }
        Input {
            name: self.column.name().to_owned(),
            numeric: self.numeric,
            starts_missing: !self.lasting,
            values: self.names.iter().cloned().zip(weights).collect(),
            changes_at,
            shifts: self.shifts[kind].clone(),
        }
    }

    /// The actions at which the value is drawn again, each with its chance. `weights` gets the bins
    /// wherever a value may have been drawn.
    fn find_changes(
        &self,
        cases: impl Iterator<Item = usize> + Clone,
        weights: &mut [f64],
    ) -> Vec<(String, f64)> {
        /// How often an action changed the value, and how often it found none and found one.
        #[derive(Default)]
        struct Seen {
            changed: f64,
            missing: f64,
            present: f64,
        }
        let events = |case: usize| {
            let codes = self.codes(case).iter().map(|&code| code as usize);
            let recorded = self.observations.case(case).actions.iter().zip(codes);
            recorded.map(|(&action, code)| (action, self.bins[code], self.missing[code]))
        };
        let mut seen = BTreeMap::<ActionId, Seen>::new();
        for case in cases.clone() {
            let first = events(case).next().filter(|_| self.lasting);
            let mut before = first.map_or((0, true), |(_, bin, missing)| (bin, missing));
            for (action, bin, missing) in events(case).skip(usize::from(self.lasting)) {
                let own = seen.entry(action).or_default();
                own.changed += f64::from(bin != before.0);
                *if before.1 { &mut own.missing } else { &mut own.present } += 1.0;
                before = (bin, missing);
            }
        }
        seen.retain(|_, own| own.changed > 0.0);
        for (step, (action, bin, missing)) in cases.flat_map(|case| events(case).enumerate()) {
            if (step == 0 && self.lasting) || (!missing && seen.contains_key(&action)) {
                weights[usize::from(bin)] += 1.0;
            }
        }
        // A draw can give the same value again, which looks like no change.
        let total: f64 = weights.iter().sum();
        let visible = 1.0 - weights.iter().map(|weight| (weight / total).powi(2)).sum::<f64>();
        let chance = |(action, own): (ActionId, Seen)| {
            let chance = (own.changed / (own.missing + own.present * visible)).min(1.0);
            (self.observations.actions().name(action).to_owned(), (chance * 1e4).ceil() / 1e4)
        };
        seen.into_iter().map(chance).collect()
    }

    /// Parts the bins into groups in which the types have different shares, as a decision point
    /// would, and gives each type its share in each group over its share of all.
    fn find_shifts(&self, types: &[Vec<u32>]) -> Vec<Vec<(String, f64)>> {
        let mut counts = vec![vec![0f32; types.len()]; self.names.len()];
        for (kind, cases) in types.iter().enumerate() {
            for &case in cases {
                counts[usize::from(self.bins[self.first_value(case as usize)])][kind] += 1.0;
            }
        }
        let groups = self.groups((0..self.names.len()).collect(), &counts);
        let shifts = |kind: usize| {
            let share = types[kind].len() as f64 / self.observations.case_count() as f64;
            let mut shifts = Vec::new();
            for group in groups.iter().filter(|_| groups.len() > 1) {
                let sums = sum(group, &counts);
                // One more case, shared as all are, keeps the factor above 0.
                let own =
                    (f64::from(sums[kind]) + share) / (f64::from(sums.iter().sum::<f32>()) + 1.0);
                let factor = crate::decisions::three_digits(own / share).clamp(1e-6, 1e6);
                let begins_range =
                    |&&bin: &&usize| bin == group[0] || self.names[bin - 1].is_empty();
                let named = group.iter().filter(|bin| !self.numeric || begins_range(bin));
                shifts.extend(named.map(|&bin| (self.names[bin].clone(), factor)));
            }
            shifts.retain(|(value, _)| self.names.get(MOST_VALUES) != Some(value));
            shifts
        };
        (0..types.len()).map(shifts).collect()
    }

    fn groups(&self, bins: Vec<usize>, counts: &[Vec<f32>]) -> Vec<Vec<usize>> {
        // A number that has proved to matter mostly does so by degrees, so more cuts come cheaper.
        let is_proven = self.numeric && bins.len() < self.names.len();
        let price = crate::decisions::FURTHER_PRICE
            + if is_proven { 0.0 } else { (bins.len() as f64).ln() };
        let all = sum(&bins, counts);
        // Numbers are cut in two, and one name at a time is set against the others.
        let part = |place: usize| if self.numeric { 0..place } else { place..place + 1 };
        let gains =
            (0..bins.len()).map(|place| (evidence(&sum(&bins[part(place)], counts), &all), place));
        match gains.max_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((gain, place)) if gain > price => {
                let mut rest = bins;
                let parted = rest.drain(part(place)).collect();
                [self.groups(parted, counts), self.groups(rest, counts)].concat()
            }
            _ => vec![bins],
        }
    }
}

fn sum(bins: &[usize], counts: &[Vec<f32>]) -> Vec<f32> {
    (0..counts[0].len()).map(|kind| bins.iter().map(|&bin| counts[bin][kind]).sum()).collect()
}
