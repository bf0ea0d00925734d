use ethogram_graph::Column;
use ethogram_report::{Attribute, AttributeRow, Interval};

/// `kinds` is the type of each case.
pub(crate) fn describe(column: &Column, kinds: &[u32], type_count: usize) -> Attribute {
    const MOST_VALUES: usize = 8;
    let mut codes_by_type = vec![Vec::new(); type_count];
    kinds
        .iter()
        .zip(column.codes())
        .for_each(|(&kind, &code)| codes_by_type[kind as usize].push(code as usize));
    // Larger numbers would overflow when squared.
    let number = |text| Column::number(text).filter(|value| value.abs() < 1e100);
    let numbers: Vec<Option<f64>> = column.values().iter().map(number).collect();
    let numeric = column
        .values()
        .iter()
        .zip(&numbers)
        .all(|(value, number)| number.is_some() || Column::is_missing(value));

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
