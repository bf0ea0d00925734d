//! How well found clusters agree with known labels.

use std::collections::BTreeMap;

use pathfinding::kuhn_munkres::kuhn_munkres;
use pathfinding::matrix::Matrix;

/// The share of items placed correctly under the best one-to-one naming of the clusters.
///
/// The slices are read in pairs, as far as both go. With no items it is 1.
pub fn accuracy(labels: &[u32], clusters: &[u32]) -> f64 {
    let table = Contingency::new(labels, clusters);
    if table.total == 0 {
        return 1.0;
    }
    let mut counts = Matrix::new(table.rows.len(), table.columns.len(), 0);
    table.cells.iter().for_each(|(&cell, &count)| counts[cell] = count as i64);
    let counts = if counts.rows > counts.columns { counts.transposed() } else { counts };
    kuhn_munkres(&counts).0 as f64 / table.total as f64
}

/// Mutual information adjusted for chance (Vinh, Epps and Bailey, 2010), against the mean of the
/// two entropies: 1 for the same grouping, and about 0 for an unrelated one.
///
/// The slices are read in pairs, as far as both go.
pub fn adjusted_mutual_information(labels: &[u32], clusters: &[u32]) -> f64 {
    let table = Contingency::new(labels, clusters);
    if table.cells.len() == table.rows.len() && table.cells.len() == table.columns.len() {
        return 1.0;
    }
    let total = table.total as f64;
    let information = |both: u64, a: u64, b: u64| {
        both as f64 / total * (total * both as f64 / (a as f64 * b as f64)).ln()
    };
    let entropy =
        |sizes: &[u64]| sizes.iter().map(|&size| information(size, size, size)).sum::<f64>();
    let mutual: f64 = table
        .cells
        .iter()
        .map(|(&(i, j), &both)| information(both, table.rows[i], table.columns[j]))
        .sum();

    let ln_choose = |n: u64, k: u64| {
        libm::lgamma(n as f64 + 1.0)
            - libm::lgamma(k as f64 + 1.0)
            - libm::lgamma((n - k) as f64 + 1.0)
    };
    let by_chance = |(a, b): (u64, u64)| {
        // The overlap is hypergeometric, and has no mass to speak of far from its mean.
        let mean = a as f64 * b as f64 / total;
        let reach = 10.0 * mean.sqrt() + 10.0;
        let least = (a + b).saturating_sub(table.total).max(1).max((mean - reach) as u64);
        let chance = |both| {
            (ln_choose(a, both) + ln_choose(table.total - a, b - both) - ln_choose(table.total, b))
                .exp()
        };
        (least..=a.min(b).min((mean + reach) as u64))
            .map(|both| chance(both) * information(both, a, b))
            .sum::<f64>()
    };
    let expected: f64 = table
        .rows
        .iter()
        .flat_map(|&a| table.columns.iter().map(move |&b| (a, b)))
        .map(by_chance)
        .sum();
    (mutual - expected)
        / ((entropy(&table.rows) + entropy(&table.columns)) / 2.0 - expected).max(f64::EPSILON)
}

/// How many items have each pair of label and cluster.
struct Contingency {
    cells: BTreeMap<(usize, usize), u64>,
    rows: Vec<u64>,
    columns: Vec<u64>,
    total: u64,
}

impl Contingency {
    fn new(labels: &[u32], clusters: &[u32]) -> Self {
        fn tally(positions: &mut BTreeMap<u32, usize>, sizes: &mut Vec<u64>, value: u32) -> usize {
            let position = *positions.entry(value).or_insert(sizes.len());
            sizes.resize(positions.len(), 0);
            sizes[position] += 1;
            position
        }
        let mut table =
            Self { cells: BTreeMap::new(), rows: Vec::new(), columns: Vec::new(), total: 0 };
        let (mut row_of, mut column_of) = (BTreeMap::new(), BTreeMap::new());
        for (&label, &cluster) in labels.iter().zip(clusters) {
            let cell = (
                tally(&mut row_of, &mut table.rows, label),
                tally(&mut column_of, &mut table.columns, cluster),
            );
            *table.cells.entry(cell).or_default() += 1;
            table.total += 1;
        }
        table
    }
}
