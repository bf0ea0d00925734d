use std::ops::Range;

use fearless_simd::{Level, Simd, dispatch, f32x8, i32x8, prelude::*};
use rayon::prelude::*;

use super::table::Lanes;
use super::{LANES, Sparse, Table, first_max};

/// How a row's scores become its membership of the clusters.
#[derive(Clone, Copy)]
pub(crate) enum Rule<'a> {
    /// All of it to the highest score.
    Hard,
    /// `exp(score + offset)` for each cluster on its own, with an offset for each row.
    Kernel(&'a [f32]),
}

/// The weighted rows, added up by membership.
#[derive(Clone, Debug)]
pub(crate) struct Sums {
    pub(crate) features: Table,
    /// The weight in each cluster.
    pub(crate) mass: Vec<f64>,
    /// The weighted sum of each row's highest score.
    pub(crate) objective: f64,
}

/// Scores every row as `bias + row · table`, and sums the rows by the membership that follows.
pub(crate) fn sweep(rows: &Sparse, table: &Table, bias: &[f32], rule: Rule) -> Sums {
    let (level, bias) = (Level::new(), padded(bias));
    let shard =
        |range| dispatch!(level, simd => sweep_shard(simd, rows, range, table, &bias, rule));
    let shards: Vec<Sums> = rows.shards().into_par_iter().map(shard).collect();
    let add = |mut total: Sums, shard: Sums| {
        let cells = total.features.cells.as_flattened_mut().iter_mut();
        cells.zip(shard.features.cells.as_flattened()).for_each(|(sum, more)| *sum += more);
        total.mass.iter_mut().zip(shard.mass).for_each(|(sum, more)| *sum += more);
        Sums { objective: total.objective + shard.objective, ..total }
    };
    shards.into_iter().reduce(add).expect("there is at least one shard")
}

/// A row's best cluster.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Winner {
    pub(crate) cluster: u32,
    pub(crate) score: f32,
    /// Its posterior, if the scores are log probabilities.
    pub(crate) probability: f32,
}

/// The cluster with the highest `bias + row · table` for each row; the first, in a tie.
pub(crate) fn winners(rows: &Sparse, table: &Table, bias: &[f32]) -> Vec<Winner> {
    let (level, bias) = (Level::new(), padded(bias));
    let shard = |range| dispatch!(level, simd => winners_shard(simd, rows, range, table, &bias));
    rows.shards().into_par_iter().flat_map_iter(shard).collect()
}

/// For each row of log-likelihoods, the clusters' posterior. Also the mean log-likelihood of the mixture.
pub(crate) fn posteriors(scores: &Table, priors: &[f32]) -> (Table, f64) {
    dispatch!(Level::new(), simd => vector_posteriors(simd, scores, &padded(priors)))
}

#[inline(always)]
fn vector_posteriors<S: Simd>(simd: S, scores: &Table, priors: &[Lanes]) -> (Table, f64) {
    let mut shares = Table::zeros(scores.features(), scores.clusters());
    let mut own = priors.to_vec();
    let mut sum = 0.0;
    for row in 0..scores.features() {
        let mut top = f32::MIN;
        for (group, (own, &prior)) in own.iter_mut().zip(priors).enumerate() {
            let score =
                f32x8::simd_from(simd, scores.group(group)[row]) + f32x8::simd_from(simd, prior);
            (*own, top) = (score.to_array(), top.max(score.reduce_max()));
        }
        let total = exponentiate(simd, &mut own, -top);
        sum += f64::from(top) + f64::from(total.ln());
        for (group, &own) in own.iter().enumerate() {
            shares.group_mut(group)[row] = (f32x8::simd_from(simd, own) / total).to_array();
        }
    }
    (shares, sum / scores.features() as f64)
}

/// The rows times their transpose, times a vector in each lane.
pub(crate) fn gram_product(rows: &Sparse, vectors: &[Lanes]) -> Vec<Lanes> {
    dispatch!(Level::new(), simd => vector_gram_product(simd, rows, vectors))
}

#[inline(always)]
fn vector_gram_product<S: Simd>(simd: S, rows: &Sparse, vectors: &[Lanes]) -> Vec<Lanes> {
    let mut sums = Table::zeros(rows.features, LANES);
    for (row, &lanes) in vectors.iter().enumerate() {
        add_row(simd, rows.row(row), f32x8::simd_from(simd, lanes), sums.group_mut(0));
    }
    let mut product = vec![[0.0; LANES]; rows.len()];
    for (row, lanes) in product.iter_mut().enumerate() {
        score_row(simd, rows.row(row), &sums, &[[0.0; LANES]], std::slice::from_mut(lanes));
    }
    product
}

#[inline(always)]
fn add_row<S: Simd>(simd: S, entries: &[(u32, f32)], share: f32x8<S>, cells: &mut [Lanes]) {
    for &(feature, value) in entries {
        let cell = &mut cells[feature as usize];
        *cell = share.mul_add(value, f32x8::simd_from(simd, *cell)).to_array();
    }
}

/// Lanes past the last cluster can never win.
fn padded(bias: &[f32]) -> Vec<Lanes> {
    let lanes = |group: &[f32]| {
        std::array::from_fn(|lane| group.get(lane).map_or(-1e30, |&bias| bias.max(-1e29)))
    };
    bias.chunks(LANES).map(lanes).collect()
}

#[inline(always)]
fn winners_shard<S: Simd>(
    simd: S,
    rows: &Sparse,
    range: Range<usize>,
    table: &Table,
    bias: &[Lanes],
) -> Vec<Winner> {
    let (mut scores, mut found) = (bias.to_vec(), Vec::with_capacity(range.len()));
    for row in range {
        let score = score_row(simd, rows.row(row), table, bias, &mut scores);
        let cluster = first_max(scores.as_flattened()) as u32;
        found.push(Winner {
            cluster,
            score,
            probability: exponentiate(simd, &mut scores, -score).recip(),
        });
    }
    found
}

#[inline(always)]
fn sweep_shard<S: Simd>(
    simd: S,
    rows: &Sparse,
    range: Range<usize>,
    table: &Table,
    bias: &[Lanes],
    rule: Rule,
) -> Sums {
    let mut features = Table::zeros(table.features(), table.clusters());
    let (mut mass, mut objective) = (vec![[0.0f64; LANES]; bias.len()], 0.0);
    let mut scores = bias.to_vec();
    for row in range {
        let (entries, weight) = (rows.row(row), rows.weights[row]);
        let top = score_row(simd, entries, table, bias, &mut scores);
        objective += f64::from(weight) * f64::from(top);
        match rule {
            Rule::Hard => {
                let best = first_max(scores.as_flattened());
                scores.fill([0.0; LANES]);
                scores.as_flattened_mut()[best] = 1.0;
            }
            Rule::Kernel(offsets) => _ = exponentiate(simd, &mut scores, offsets[row]),
        }
        for (group, membership) in scores.iter().enumerate() {
            let membership = f32x8::simd_from(simd, *membership);
            if bias.len() > 1 && membership.reduce_max() == 0.0 {
                continue;
            }
            let share = membership * weight;
            for (sum, more) in mass[group].iter_mut().zip(share.to_array()) {
                *sum += f64::from(more);
            }
            add_row(simd, entries, share, features.group_mut(group));
        }
    }
    Sums { features, mass: mass.as_flattened()[..table.clusters()].to_vec(), objective }
}

/// Fills `scores` and returns the highest.
#[inline(always)]
fn score_row<S: Simd>(
    simd: S,
    entries: &[(u32, f32)],
    table: &Table,
    bias: &[Lanes],
    scores: &mut [Lanes],
) -> f32 {
    let mut top = f32x8::splat(simd, f32::MIN);
    for (group, (score, bias)) in scores.iter_mut().zip(bias).enumerate() {
        let cells = table.group(group);
        // Two sums, so that each addition need not wait for the one before.
        let mut sums = [f32x8::simd_from(simd, *bias), f32x8::splat(simd, 0.0)];
        let (pairs, odd) = entries.as_chunks::<2>();
        for pair in pairs {
            for (sum, &(feature, value)) in sums.iter_mut().zip(pair) {
                *sum = f32x8::simd_from(simd, cells[feature as usize]).mul_add(value, *sum);
            }
        }
        for &(feature, value) in odd {
            sums[0] = f32x8::simd_from(simd, cells[feature as usize]).mul_add(value, sums[0]);
        }
        let sum = sums[0] + sums[1];
        (*score, top) = (sum.to_array(), top.max(sum));
    }
    top.reduce_max()
}

/// Replaces each score by `exp(score + offset)`, and returns their sum. Results under e⁻³⁰
/// become 0, which keeps slow subnormal numbers out of the sums.
#[inline(always)]
fn exponentiate<S: Simd>(simd: S, scores: &mut [Lanes], offset: f32) -> f32 {
    // Taylor's series for 2ˣ on [−½, ½], highest power first.
    const SERIES: [f32; 7] = [
        1.540_353e-4,
        1.333_355_8e-3,
        9.618_129e-3,
        5.550_411e-2,
        0.240_226_5,
        std::f32::consts::LN_2,
        1.0,
    ];
    let zero = f32x8::splat(simd, 0.0);
    let mut total = zero;
    for score in scores {
        let exponent = f32x8::simd_from(simd, *score) + offset;
        let power = exponent.max(-31.0).min(30.0) * std::f32::consts::LOG2_E;
        let whole = power.round_ties_even();
        let mut fraction = zero;
        for term in SERIES {
            fraction = fraction.mul_add(power - whole, term);
        }
        let scale: f32x8<S> = ((whole.to_int::<i32x8<S>>() + 127) << 23).bitcast();
        let value = exponent.simd_lt(-30.0).select(zero, fraction * scale);
        (*score, total) = (value.to_array(), total + value);
    }
    total.reduce_sum()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use rand::RngExt;

    use super::*;

    proptest! {
        #[test]
        fn the_vector_sweep_agrees_with_plain_arithmetic(clusters in 1..20usize, seed: u64) {
            let mut rng = crate::linear::stream(seed, 0);
            let mut draw = |count: usize| (0..count).map(|_| rng.random_range(0.0..3.0)).collect::<Vec<f32>>();
            let (dense, bias): (Vec<_>, _) = ((0..30).map(|_| draw(5)).collect(), draw(clusters));
            let rows = Sparse::build(5, draw(30), |row, out| (0..5).for_each(|f| out.add(f, dense[row][f as usize])));
            let table = Table::from_columns(5, clusters, |_| draw(5));

            let (mut objective, mut first_feature) = (0.0, vec![0.0; clusters]);
            for ((row, &weight), winner) in dense.iter().zip(&rows.weights).zip(winners(&rows, &table, &bias)) {
                let score = |k: usize| f64::from(bias[k]) + table.column(k).zip(row).map(|(a, b)| f64::from(a * b)).sum::<f64>();
                let total: f64 = (0..clusters).map(|k| score(k).exp()).sum();
                objective += f64::from(weight * winner.score);
                (0..clusters).for_each(|k| first_feature[k] += f64::from(weight * row[0]) * (score(k) - 40.0).exp());
                prop_assert!((0..clusters).all(|k| score(k) <= score(winner.cluster as usize) + 1e-4));
                prop_assert!((f64::from(winner.probability) - score(winner.cluster as usize).exp() / total).abs() < 1e-4);
            }
            let sums = sweep(&rows, &table, &bias, Rule::Kernel(&[-40.0; 30]));
            prop_assert!((sums.objective - objective).abs() < 1e-5 * objective);
            prop_assert!((0..clusters).all(|k| (f64::from(sums.features.get(0, k)) - first_feature[k]).abs() < 1e-3 * (1.0 + first_feature[k])));
        }
    }
}
