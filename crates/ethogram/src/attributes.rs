use ethogram_graph::Column;
use serde::Serialize;

/// How the types differ in one column of case attributes.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Attribute {
    /// The column's name.
    pub name: String,
    /// One row for the mean of a column of numbers, or else one for each of the commonest values.
    pub rows: Vec<AttributeRow>,
}

/// One figure for each type.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct AttributeRow {
    /// The value whose share is given, or `None` for the mean. A missing value is empty.
    pub value: Option<String>,
    /// The figure in each type; `None` where no case has a number.
    pub types: Vec<Option<Interval>>,
    /// The figure among all cases.
    pub overall: f64,
}

/// An estimate with its 95% interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Interval {
    /// The estimate.
    pub value: f64,
    /// The lower end.
    pub low: f64,
    /// The upper end.
    pub high: f64,
}

impl Interval {
    const Z: f64 = 1.96;

    /// Wilson's interval, which stays within 0 and 1.
    pub(crate) fn of_share(count: f64, total: f64) -> Option<Self> {
        let (value, square) = (count / total, Self::Z * Self::Z);
        let (center, reach) =
            (count + square / 2.0, Self::Z * (count * (1.0 - value) + square / 4.0).sqrt());
        (total > 0.0).then(|| Self {
            value,
            low: (center - reach) / (total + square),
            high: (center + reach) / (total + square),
        })
    }

    /// From values and how often each occurs.
    pub(crate) fn of_mean(values: impl Iterator<Item = (f64, f64)> + Clone) -> Option<Self> {
        let total: f64 = values.clone().map(|(_, count)| count).sum();
        let value = values.clone().map(|(value, count)| value * count).sum::<f64>() / total;
        let squares: f64 = values.map(|(each, count)| count * (each - value).powi(2)).sum();
        let reach = Self::Z * (squares / (total - 1.0).max(1.0) / total).sqrt();
        (total > 0.0).then_some(Self { value, low: value - reach, high: value + reach })
    }
}

/// `kinds` is the type of each case.
pub(crate) fn describe(column: &Column, kinds: &[u32], type_count: usize) -> Attribute {
    const MOST_VALUES: usize = 8;
    let mut codes_by_type = vec![Vec::new(); type_count];
    kinds
        .iter()
        .zip(column.codes())
        .for_each(|(&kind, &code)| codes_by_type[kind as usize].push(code as usize));
    let is_missing = |value: &str| ["", "NA", "N/A", "NaN", "nan", "null", "NULL"].contains(&value);
    let numbers: Vec<Option<f64>> = column.values().iter().map(number).collect();
    let numeric = column
        .values()
        .iter()
        .zip(&numbers)
        .all(|(value, number)| number.is_some() || is_missing(value));

    // A few distinct numbers, such as 0 and 1 or three wards, are better read as names.
    let rows = if numeric && numbers.iter().flatten().count() > MOST_VALUES {
        let mean = |codes: &[usize]| {
            Interval::of_mean(codes.iter().filter_map(|&code| Some((numbers[code]?, 1.0))))
        };
        let overall = mean(&codes_by_type.concat()).map_or(0.0, |mean| mean.value);
        vec![AttributeRow {
            value: None,
            types: codes_by_type.iter().map(|codes| mean(codes)).collect(),
            overall,
        }]
    } else {
        let mut counts: Vec<(usize, usize)> = (0..numbers.len()).map(|code| (code, 0)).collect();
        column.codes().iter().for_each(|&code| counts[code as usize].1 += 1);
        counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        let row = |&(code, count): &(usize, usize)| {
            let share = |codes: &Vec<usize>| {
                Interval::of_share(
                    codes.iter().filter(|&&other| other == code).count() as f64,
                    codes.len() as f64,
                )
            };
            let (value, overall) =
                (Some(column.values()[code].to_owned()), count as f64 / kinds.len() as f64);
            AttributeRow { value, types: codes_by_type.iter().map(share).collect(), overall }
        };
        counts.iter().take(MOST_VALUES).map(row).collect()
    };
    Attribute { name: column.name().to_owned(), rows }
}

/// A comma is a decimal comma, unless three digits after it could make it a thousands separator.
fn number(text: &str) -> Option<f64> {
    let decimal = text.split_once(',').is_none_or(|(_, fraction)| fraction.len() != 3);
    text.replace(',', ".").parse().ok().filter(|value: &f64| decimal && value.abs() < 1e100)
}
