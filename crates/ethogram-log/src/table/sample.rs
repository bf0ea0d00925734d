//! What the first rows show of each column.

use ethogram_graph::Column;
use foldhash::{HashMap, HashSet};

use super::Row;
use super::choice::Choices;
use super::header::{Header, repeats_header};
use super::names::Name;

/// The first rows of a table that are neither blank nor filtered out, and the choices made by them.
pub(super) struct Sample<'a> {
    pub(super) header: &'a Header,
    pub(super) rows: Vec<&'a Row>,
    /// Whether the table has no more rows.
    pub(super) whole: bool,
    pub(super) choices: Choices,
}

/// Whether a cell is empty, or says that it has no value.
pub(super) fn is_missing(cell: &[u8]) -> bool {
    cell.len() <= "null".len()
        && str::from_utf8(cell).is_ok_and(|text| text == "NaT" || Column::is_missing(text))
}

impl<'a> Sample<'a> {
    pub(super) fn new(
        header: &'a Header,
        rows: impl Iterator<Item = &'a Row>,
        whole: bool,
    ) -> Self {
        let is_header = |row: &Row| repeats_header(&header.cells, |column| row.cell(column));
        let rows = rows.filter(|row| row.width() > 0 && !is_header(row)).collect();
        Self { header, rows, whole, choices: Choices::default() }
    }

    pub(super) fn columns(&self) -> std::ops::Range<usize> {
        0..self.header.names.len()
    }

    pub(super) fn name(&self, column: usize) -> &'a Name {
        &self.header.meanings[column]
    }

    /// A column's values, without the missing ones.
    pub(super) fn values(&self, column: usize) -> impl Iterator<Item = &'a [u8]> + Clone {
        self.rows.iter().map(move |row| row.cell(column)).filter(|cell| !is_missing(cell))
    }

    /// Whether a column has values, and most pass the test. The rest are reported when they are read.
    pub(super) fn mostly(&self, column: usize, test: impl Fn(&[u8]) -> bool) -> bool {
        const ENOUGH: usize = 60;
        let values = self.values(column).take(ENOUGH);
        let passing = values.clone().filter(|cell| test(cell)).count();
        passing > 0 && 3 * passing >= 2 * values.count()
    }

    pub(super) fn is_mostly_empty(&self, column: usize) -> bool {
        2 * self.rows.iter().filter(|row| !row.cell(column).is_empty()).count() < self.rows.len()
    }

    pub(super) fn distinct(&self, column: usize) -> usize {
        self.values(column).collect::<HashSet<_>>().len()
    }

    /// Whether there are enough values to tell, and no two are the same.
    pub(super) fn never_repeats(&self, column: usize) -> bool {
        let count = self.values(column).count();
        count > 2 && self.distinct(column) == count
    }

    /// Whether the rows with one value always stand together.
    pub(super) fn is_grouped(&self, column: usize) -> bool {
        let values: Vec<_> = self.values(column).collect();
        values.chunk_by(|a, b| a == b).count() == self.distinct(column)
    }

    /// Whether each value of a column goes with only one of the `other`.
    pub(super) fn determines(&self, column: usize, other: usize) -> bool {
        let mut partners = HashMap::default();
        let pairs = self.rows.iter().map(|row| (row.cell(column), row.cell(other)));
        let mut filled = pairs.filter(|(own, other)| !is_missing(own) && !is_missing(other));
        filled.all(|(own, other)| *partners.entry(own).or_insert(other) == other)
    }

    /// The rows that came from each record of nested data.
    pub(super) fn records(&self) -> Vec<Vec<&'a Row>> {
        self.rows.chunk_by(|a, b| a.line == b.line).map(<[_]>::to_vec).collect()
    }

    /// The rows of each case, in the file's order.
    pub(super) fn cases(&self, case: &[usize]) -> Vec<Vec<&'a Row>> {
        let (mut numbers, mut cases) = (HashMap::default(), Vec::new());
        for &row in &self.rows {
            let id: Vec<_> = case.iter().map(|&part| row.cell(part)).collect();
            let number = *numbers.entry(id).or_insert(cases.len());
            if number == cases.len() {
                cases.push(Vec::new());
            }
            cases[number].push(row);
        }
        cases
    }
}
