use ethogram_graph::{Observations, PlacedBy, Population, Progress, Provenance};
use ethogram_magic::OpenCases;
use serde::{Deserialize, Serialize};
use serde_json::value::to_raw_value;

use crate::error::check_types;
use crate::mixture::Mixture;
use crate::open::with_open_cases;
use crate::vectors::magic_rows;
use crate::{Classifier, Clusters, Error, Evidence, KMeans, MeanShift, Points, View, magic_points};

/// How to find the types.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    /// The method, with its own settings.
    pub method: Method,
    /// The seed of all randomness. One seed gives one result on any number of threads.
    pub seed: u64,
}

/// A way to cluster observations.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Method {
    /// A mixture of chains, or of profiles where chains do not describe the log. The default.
    Mixture {
        /// The number of types. By default it is chosen by the evidence.
        types: Option<usize>,
    },
    /// MAGIC CLASS vectors, clustered by [`KMeans`].
    KMeans {
        /// The number of types. By default it is the number that the mixture chooses.
        types: Option<usize>,
    },
    /// MAGIC CLASS vectors, clustered by [`MeanShift`].
    MeanShift {
        /// The kernel's standard deviation. By default it is estimated.
        bandwidth: Option<f64>,
    },
}

impl Method {
    /// The method called `mixture`, `kmeans` or `mean-shift`, unless a setting is not its own.
    pub fn named(name: &str, types: Option<usize>, bandwidth: Option<f64>) -> Result<Self, Error> {
        match (&*name.to_lowercase().replace(['-', '_', ' '], ""), types, bandwidth) {
            ("mixture", _, None) => Ok(Self::Mixture { types }),
            ("kmeans", _, None) => Ok(Self::KMeans { types }),
            ("meanshift", None, _) => Ok(Self::MeanShift { bandwidth }),
            ("meanshift", ..) => Err(Error::TypesForMeanShift),
            ("mixture" | "kmeans", ..) => Err(Error::BandwidthWithoutMeanShift),
            _ => Err(Error::UnknownMethod(name.to_owned())),
        }
    }

    /// The number of types, if it is given.
    pub fn types(self) -> Option<usize> {
        match self {
            Self::Mixture { types } | Self::KMeans { types } => types,
            Self::MeanShift { .. } => None,
        }
    }
}

impl Default for Method {
    fn default() -> Self {
        Self::Mixture { types: None }
    }
}

/// The types that were found, largest first.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Classification {
    /// For each case, the type whose model it is to be counted in. No type is empty.
    pub clusters: Vec<u32>,
    /// How they were found.
    pub origin: Origin,
    /// The bandwidth that mean shift used.
    pub bandwidth: Option<f64>,
    /// Whether so few cases were seen to end that all were taken as finished.
    pub ends_unseen: bool,
    /// The centers of k-means and mean shift.
    classifier: Option<Classifier>,
}

/// How a population's types were found. It is stored in the model file, for reports.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Origin {
    /// What was asked for.
    pub settings: Settings,
    /// The number of types that were found.
    pub types: usize,
    /// How the mixture compared observations.
    pub view: Option<View>,
    /// Why there are this many types, if the mixture chose the number.
    pub evidence: Option<Evidence>,
}

impl Origin {
    /// How a population's types were found, if it says, even if they were edited since.
    pub fn of(population: &Population) -> Option<Self> {
        serde_json::from_str(population.provenance().origin.as_ref()?.get()).ok()
    }
}

impl Classification {
    /// Records in a population that was built from these clusters how they were found, and by
    /// which rule further cases are placed.
    pub fn attach(&self, population: Population) -> Result<Population, ethogram_graph::Error> {
        let by_centers = self.classifier.is_some();
        let origin = Origin { types: population.types().len(), ..self.origin.clone() };
        let provenance = Provenance {
            placed_by: if by_centers { PlacedBy::NearestCenter } else { PlacedBy::Models },
            reading: population.reading().cloned(),
            origin: to_raw_value(&origin).ok(),
            classifier: self.classifier.as_ref().and_then(|own| to_raw_value(own).ok()),
        };
        population.with_provenance(provenance).edited(|types| {
            for (cluster, kind) in (0..).zip(types) {
                kind.cluster = by_centers.then_some(cluster);
            }
        })
    }
}

/// Finds the behavior types among observations. It never reads their labels.
///
/// The mixture returns fewer types than were asked for if it finds no case for some of them.
pub fn classify(
    observations: &Observations,
    settings: &Settings,
    progress: Progress,
) -> Result<Classification, Error> {
    find(observations, settings, None, progress)
}

pub(crate) fn find(
    observations: &Observations,
    settings: &Settings,
    view: Option<View>,
    progress: Progress,
) -> Result<Classification, Error> {
    let Settings { method, seed } = *settings;
    check_types(method.types().unwrap_or(1), observations.variant_count())?;
    let OpenCases { open, ends_unseen, .. } = OpenCases::of(observations);
    let finished: Vec<usize> = (0..open.len()).filter(|&case| !open[case]).collect();
    let selected = (finished.len() < open.len())
        .then(|| observations.select(&finished))
        .filter(|selected| selected.variant_count() >= method.types().unwrap_or(1));
    let searched = selected.as_ref().unwrap_or(observations);
    let mixture = |types| Mixture::fit(searched, types, view, seed, progress);

    let mut origin = Origin { settings: *settings, types: 0, view: None, evidence: None };
    let mut bandwidth = None;
    let (clusters, classifier) = match method {
        Method::Mixture { types } => {
            let found = mixture(types)?;
            let mut clusters = of_cases(&found.labels, searched);
            if types.is_none() {
                crate::context::join(searched, &mut clusters, seed, progress)?;
            }
            origin.view = Some(found.view);
            origin.evidence = found.evidence;
            number_by_size(&mut clusters);
            if selected.is_some() {
                let mut found = clusters.into_iter();
                let known = open.iter().map(|&open| if open { None } else { found.next() });
                clusters = with_open_cases(observations, known.collect(), seed, progress)?;
                number_by_size(&mut clusters);
            }
            (clusters, None)
        }
        Method::KMeans { types } => {
            let count = match types {
                Some(types) => types,
                None => {
                    let found = mixture(None)?;
                    origin.evidence = found.evidence;
                    found.types
                }
            };
            let points = magic_points(searched);
            let fit = |count| KMeans { seed, ..KMeans::new(count) }.fit(&points, progress);
            let centers = match fit(count) {
                Err(Error::TooFewDistinct { distinct, .. }) if types.is_none() => fit(distinct),
                Err(Error::TooFewDistinct { types, .. }) => Err(Error::SameVectors { types }),
                other => other,
            };
            by_nearest_center(&centers?, searched, observations)
        }
        Method::MeanShift { bandwidth: given } => {
            let points = magic_points(searched);
            bandwidth = Some(MeanShift { bandwidth: given, seed }.bandwidth_for(&points)?);
            let peaks = MeanShift { bandwidth, seed }.fit(&points, progress)?;
            by_nearest_center(&peaks, searched, observations)
        }
    };
    origin.types = clusters.iter().max().map_or(0, |&last| last as usize + 1);
    Ok(Classification { clusters, origin, bandwidth, ends_unseen, classifier })
}

/// The centers were found in `searched`, which is all or some of `observations`.
fn by_nearest_center(
    centers: &Clusters,
    searched: &Observations,
    observations: &Observations,
) -> (Vec<u32>, Option<Classifier>) {
    let mut clusters = if searched.case_count() == observations.case_count() {
        of_cases(centers.labels(), observations)
    } else {
        let ids = searched.actions().translate(observations.actions());
        let rows = magic_rows(observations, searched.actions().len(), |action| ids[action.index()]);
        of_cases(Points::from_sparse(rows).clusters(centers.table.clone()).labels(), observations)
    };
    let order = number_by_size(&mut clusters);
    (clusters, Some(Classifier::of_centers(&centers.table, &order, searched.actions())))
}

fn of_cases(of_variants: &[u32], observations: &Observations) -> Vec<u32> {
    observations.case_variants().iter().map(|&variant| of_variants[variant as usize]).collect()
}

/// Numbers the clusters from the largest down, with none empty. Returns their old numbers.
pub fn number_by_size(clusters: &mut [u32]) -> Vec<usize> {
    let mut sizes = std::collections::BTreeMap::<u32, usize>::new();
    for &cluster in &*clusters {
        *sizes.entry(cluster).or_default() += 1;
    }
    let mut order: Vec<u32> = sizes.keys().copied().collect();
    order.sort_by_key(|cluster| std::cmp::Reverse(sizes[cluster]));
    let numbers: foldhash::HashMap<u32, u32> = order.iter().copied().zip(0..).collect();
    for cluster in clusters {
        *cluster = numbers[cluster];
    }
    order.into_iter().map(|cluster| cluster as usize).collect()
}
