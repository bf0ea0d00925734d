use fearless_simd::{Level, Simd, dispatch, f32x8, i32x8, prelude::*};

use super::{LANES, Table};

/// For each cluster, the logarithm of each feature's share of its group, after adding the
/// feature's `pseudo` count, which must be positive. Groups are numbered below `group_count`.
pub(crate) fn log_shares(
    counts: &Table,
    pseudo: &[f32],
    groups: &[u32],
    group_count: usize,
) -> Table {
    dispatch!(Level::new(), simd => vector_log_shares(simd, counts, pseudo, groups, group_count))
}

#[inline(always)]
fn vector_log_shares<S: Simd>(
    simd: S,
    counts: &Table,
    pseudo: &[f32],
    groups: &[u32],
    group_count: usize,
) -> Table {
    let mut logs = Table::zeros(counts.features(), counts.clusters());
    for lanes in 0..counts.clusters().div_ceil(LANES) {
        let cells = || counts.group(lanes).iter().zip(pseudo).zip(groups);
        let mut totals = vec![f32x8::splat(simd, 0.0); group_count];
        for ((count, &pseudo), &group) in cells() {
            totals[group as usize] += f32x8::simd_from(simd, *count) + pseudo;
        }
        for (((count, &pseudo), &group), log) in cells().zip(logs.group_mut(lanes)) {
            *log =
                ln((f32x8::simd_from(simd, *count) + pseudo) / totals[group as usize]).to_array();
        }
    }
    logs
}

/// Splits off the power of two that leaves a factor near 1, whose logarithm is 2·atanh of a
/// small number.
#[inline(always)]
pub(crate) fn ln<S: Simd>(value: f32x8<S>) -> f32x8<S> {
    let bits: i32x8<S> = value.max(f32::MIN_POSITIVE).bitcast();
    let exponent = (bits - std::f32::consts::FRAC_1_SQRT_2.to_bits() as i32) >> 23;
    let factor: f32x8<S> = (bits - (exponent << 23)).bitcast();
    let small = (factor - 1.0) / (factor + 1.0);
    let square = small * small;
    let series =
        square.mul_add(2.0 / 7.0, 2.0 / 5.0).mul_add(square, 2.0 / 3.0).mul_add(square, 2.0);
    exponent.to_float::<f32x8<S>>().mul_add(std::f32::consts::LN_2, small * series)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn vector_logarithms_agree_with_plain_ones(a in 0.0..1e6f32, b in 0.0..10f32, pseudo in 1e-9..1f32) {
            let counts = Table::from_columns(3, 1, |_| [a, b, 7.0]);
            let logs = log_shares(&counts, &[pseudo; 3], &[0, 0, 1], 2);
            let expected = [a, b].map(|count| ((count + pseudo) / (a + b + 2.0 * pseudo)).ln());
            for (found, expected) in logs.column(0).zip([expected[0], expected[1], 0.0]) {
                prop_assert!((found - expected).abs() < 1e-5);
            }
        }
    }
}
