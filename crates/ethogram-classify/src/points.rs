use ndarray::{Array2, ArrayView2, Axis};

use crate::Error;
use crate::linear::{Sparse, Table, winners};

/// Weighted points for [`KMeans`](crate::KMeans) and [`MeanShift`](crate::MeanShift): the rows of
/// a dense matrix, or the sparse [MAGIC CLASS vectors](crate::magic_points) of a log.
#[derive(Clone, Debug, PartialEq)]
pub struct Points {
    pub(crate) rows: Sparse,
    /// Rows hold `(point - origin) / unit`, so that single precision loses nothing that matters.
    origin: Option<Vec<f64>>,
    pub(crate) unit: f64,
}

impl Points {
    /// One point for each row, each of weight 1.
    pub fn from_dense(matrix: ArrayView2<f64>) -> Result<Self, Error> {
        if let Some(((row, column), value)) =
            matrix.indexed_iter().find(|(_, value)| !(-1e150..1e150).contains(*value))
        {
            return Err(Error::Cell { row, column, value: *value });
        }
        let origin = matrix.mean_axis(Axis(0)).ok_or(Error::Empty)?.to_vec();
        let reach = matrix
            .indexed_iter()
            .map(|((_, column), value)| (value - origin[column]).abs())
            .fold(0.0, f64::max);
        let unit = if reach > 0.0 { reach } else { 1.0 };
        let rows = Sparse::build(matrix.ncols(), vec![1.0; matrix.nrows()], |row, out| {
            for ((column, value), origin) in (0..).zip(matrix.row(row)).zip(&origin) {
                out.add(column, ((value - origin) / unit) as f32);
            }
        });
        Ok(Self { rows, origin: Some(origin), unit })
    }

    pub(crate) fn from_sparse(rows: Sparse) -> Self {
        Self { rows, origin: None, unit: 1.0 }
    }

    /// Gives each point a positive weight. A weight of 3 counts like three copies.
    pub fn with_weights(mut self, weights: &[f64]) -> Result<Self, Error> {
        if weights.len() != self.len() {
            return Err(Error::Length { given: weights.len(), needed: self.len() });
        }
        if let Some(bad) = weights.iter().find(|weight| !(1e-15..1e15).contains(*weight)) {
            return Err(Error::Weight(*bad));
        }
        self.rows.weights = weights.iter().map(|&weight| weight as f32).collect();
        Ok(self)
    }

    /// The number of points.
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Puts each point with its nearest center.
    pub(crate) fn clusters(&self, table: Table) -> Clusters {
        let found = winners(&self.rows, &table, &nearness_bias(&table));
        let distances = found
            .iter()
            .zip(self.rows.squared_norms())
            .map(|(won, norm)| (norm - 2.0 * won.score).max(0.0));
        let inertia: f64 = distances
            .zip(&self.rows.weights)
            .map(|(distance, weight)| f64::from(distance * weight))
            .sum();
        Clusters {
            labels: found.iter().map(|winner| winner.cluster).collect(),
            inertia: inertia * self.unit * self.unit,
            table,
            origin: self.origin.clone(),
            unit: self.unit,
        }
    }
}

/// With this bias, the center with the highest score is the nearest.
pub(crate) fn nearness_bias(centers: &Table) -> Vec<f32> {
    (0..centers.clusters())
        .map(|k| -0.5 * centers.column(k).map(|value| value * value).sum::<f32>())
        .collect()
}

/// Points grouped around centers.
#[derive(Clone, Debug, PartialEq)]
pub struct Clusters {
    labels: Vec<u32>,
    inertia: f64,
    pub(crate) table: Table,
    origin: Option<Vec<f64>>,
    unit: f64,
}

impl Clusters {
    /// For each point, its nearest center.
    pub fn labels(&self) -> &[u32] {
        &self.labels
    }

    /// The number of clusters.
    pub fn count(&self) -> usize {
        self.table.clusters()
    }

    /// The centers, one a row.
    pub fn centers(&self) -> Array2<f64> {
        Array2::from_shape_fn((self.count(), self.table.features()), |(cluster, feature)| {
            let origin = self.origin.as_ref().map_or(0.0, |origin| origin[feature]);
            origin + self.unit * f64::from(self.table.get(feature, cluster))
        })
    }

    /// The weighted sum of squared distances to the nearest center.
    pub fn inertia(&self) -> f64 {
        self.inertia
    }
}
