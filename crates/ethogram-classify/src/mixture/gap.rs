//! Tells two groups from the two sides of a cut through one.

/// The weighted moments of some values.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Spread {
    count: f64,
    weight: f64,
    sum: f64,
    squares: f64,
}

impl Spread {
    pub(super) fn add(&mut self, value: f64, weight: f64) {
        self.count += 1.0;
        self.weight += weight;
        self.sum += weight * value;
        self.squares += weight * value * value;
    }

    /// The same with the sign of every value changed.
    pub(super) fn mirrored(self) -> Self {
        Self { sum: -self.sum, ..self }
    }

    pub(super) fn weight(self) -> f64 {
        self.weight
    }

    pub(super) fn mean(self) -> f64 {
        self.sum / self.weight
    }

    pub(super) fn variance(self) -> f64 {
        (self.squares / self.weight - self.mean().powi(2)).max(0.0)
    }
}

/// How far apart the means are, in standard deviations (Ashman's D).
pub(super) fn separation(a: Spread, b: Spread) -> f64 {
    if a.count.min(b.count) == 0.0 {
        return 0.0;
    }
    (a.mean() - b.mean()).abs() / ((a.variance() + b.variance()) / 2.0 + 1e-12).sqrt()
}

/// Whether they are further apart than a cut through one hump can put them. A cut through a bell
/// gives 2.6, and one through a flat spread √12.
pub(super) fn has_gap(a: Spread, b: Spread) -> bool {
    let fewest = a.count.min(b.count);
    fewest >= 2.0 && separation(a, b) > 12f64.sqrt() * (1.2 + fewest.sqrt().recip())
}

/// The value at which two groups, each with its own spread, best explain these values (Kittler and
/// Illingworth, 1986). Unlike the midpoint of two means, it also finds a small group.
pub(super) fn threshold(values: &[f64]) -> Option<f64> {
    let mut sorted = values.to_vec();
    sorted.sort_unstable_by(f64::total_cmp);
    let mut all = Spread::default();
    for &value in &sorted {
        all.add(value, 1.0);
    }
    // Keeps a few equal values from passing for a perfect group.
    let least_variance = 0.05 * all.variance();
    let cost = |side: Spread| {
        side.count * (0.5 * (side.variance() + least_variance).ln() - side.count.ln())
    };
    let (mut below, mut above) = (Spread::default(), all);
    let mut best = (f64::MAX, None);
    for pair in sorted.windows(2) {
        below.add(pair[0], 1.0);
        above.add(pair[0], -1.0);
        above.count = all.count - below.count;
        if pair[0] < pair[1] && cost(below) + cost(above) < best.0 {
            best = (cost(below) + cost(above), Some((pair[0] + pair[1]) / 2.0));
        }
    }
    best.1
}
