use crate::{Interner, Texts};

/// A named column of text with one row for each case or each event. A missing value is empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Column {
    name: String,
    values: Texts,
    codes: Vec<u32>,
}

impl Column {
    /// A column with these rows.
    pub fn new<S: AsRef<str>>(name: &str, rows: impl IntoIterator<Item = S>) -> Self {
        let (mut seen, mut values) = (Interner::default(), Texts::default());
        let mut code = |text: &str| {
            let code = seen.intern(text.as_bytes());
            if code as usize == values.len() {
                values.push(text);
            }
            code
        };
        let codes = rows.into_iter().map(|row| code(row.as_ref())).collect();
        Self { name: name.to_owned(), values, codes }
    }

    /// Whether a value in a column of numbers says that there is none.
    pub fn is_missing(value: &str) -> bool {
        ["", "NA", "N/A", "NaN", "null"].iter().any(|mark| mark.eq_ignore_ascii_case(value))
    }

    /// A value as a finite number, if it is one.
    pub fn number(value: &str) -> Option<f64> {
        value.parse().ok().filter(|number: &f64| number.is_finite())
    }

    /// The column's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The distinct values, in order of first appearance.
    pub fn values(&self) -> &Texts {
        &self.values
    }

    /// For each row, the position of its value in [`values`](Self::values).
    pub fn codes(&self) -> &[u32] {
        &self.codes
    }

    /// The value in a row. Panics past the last row.
    pub fn value(&self, row: usize) -> &str {
        &self.values[self.codes[row] as usize]
    }
}
