/// Clusters are handled this many at a time, as one vector instruction.
pub(crate) const LANES: usize = 8;

pub(crate) type Lanes = [f32; LANES];

/// A number for each feature and cluster. Each group of [`LANES`] clusters is contiguous.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Table {
    pub(super) cells: Vec<Lanes>,
    features: usize,
    clusters: usize,
}

impl Table {
    pub(crate) fn zeros(features: usize, clusters: usize) -> Self {
        Self { cells: vec![[0.0; LANES]; features * clusters.div_ceil(LANES)], features, clusters }
    }

    /// A table whose column `cluster` is `column(cluster)`.
    pub(crate) fn from_columns<I: IntoIterator<Item = f32>>(
        features: usize,
        clusters: usize,
        mut column: impl FnMut(usize) -> I,
    ) -> Self {
        let mut table = Self::zeros(features, clusters);
        for cluster in 0..clusters {
            table.column_mut(cluster).zip(column(cluster)).for_each(|(cell, value)| *cell = value);
        }
        table
    }

    /// A row for each label, with a 1 in that label's column.
    pub(crate) fn one_hot(labels: &[u32]) -> Self {
        let clusters = labels.iter().max().map_or(0, |&last| last as usize + 1);
        let mut table = Self::zeros(labels.len(), clusters);
        for (row, &label) in labels.iter().enumerate() {
            table.set(row, label as usize, 1.0);
        }
        table
    }

    pub(crate) fn groups(&self) -> usize {
        self.clusters.div_ceil(LANES)
    }

    pub(crate) fn row(&self, feature: usize) -> impl Iterator<Item = f32> {
        (0..self.groups()).flat_map(move |group| self.group(group)[feature]).take(self.clusters)
    }

    pub(crate) fn features(&self) -> usize {
        self.features
    }

    pub(crate) fn clusters(&self) -> usize {
        self.clusters
    }

    /// The cells of clusters `LANES * group` and on, by feature.
    #[inline]
    pub(crate) fn group(&self, group: usize) -> &[Lanes] {
        &self.cells[group * self.features..][..self.features]
    }

    #[inline]
    pub(crate) fn group_mut(&mut self, group: usize) -> &mut [Lanes] {
        &mut self.cells[group * self.features..][..self.features]
    }

    pub(crate) fn column(&self, cluster: usize) -> impl Iterator<Item = f32> + Clone {
        self.group(cluster / LANES).iter().map(move |lanes| lanes[cluster % LANES])
    }

    pub(crate) fn column_mut(&mut self, cluster: usize) -> impl Iterator<Item = &mut f32> {
        self.group_mut(cluster / LANES).iter_mut().map(move |lanes| &mut lanes[cluster % LANES])
    }

    #[inline]
    pub(crate) fn get(&self, feature: usize, cluster: usize) -> f32 {
        self.group(cluster / LANES)[feature][cluster % LANES]
    }

    pub(crate) fn set(&mut self, feature: usize, cluster: usize, value: f32) {
        self.group_mut(cluster / LANES)[feature][cluster % LANES] = value;
    }

    /// The same clusters over `features` features, where this table's feature `i` is `ids[i]`.
    pub(crate) fn spread(&self, ids: &[u32], features: usize) -> Self {
        let mut wide = Self::zeros(features, self.clusters);
        for group in 0..self.clusters.div_ceil(LANES) {
            for (&id, &lanes) in ids.iter().zip(self.group(group)) {
                wide.group_mut(group)[id as usize] = lanes;
            }
        }
        wide
    }
}
