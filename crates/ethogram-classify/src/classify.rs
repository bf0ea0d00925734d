use std::collections::BTreeMap;

use ethogram_graph::{Observations, PlacedBy, Population, Progress, Provenance};
use ethogram_magic::OpenCases;
use serde::{Deserialize, Serialize};
use serde_json::value::to_raw_value;

use crate::error::check_types;
use crate::mixture::{Mixture, Request};
use crate::rest::type_the_rest;
use crate::vectors::magic_rows;
use crate::{Classifier, Clusters, Error, Evidence, KMeans, MeanShift, Points, magic_points};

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
    /// A mixture of chains, whose types may also differ in memory, rounds, phases and pace. The default.
    Mixture {
        /// The number of types. By default it is chosen by the evidence.
        types: Option<usize>,
    },
    /// The same from the actions alone. Times neither make a type nor place a case in one.
    UntimedMixture {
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

    /// The same method with timing left out of the types. The paper's methods never use it.
    #[must_use]
    pub fn without_timing(self) -> Self {
        match self {
            Self::Mixture { types } => Self::UntimedMixture { types },
            other => other,
        }
    }

    /// The number of types, if it is given.
    pub fn types(self) -> Option<usize> {
        match self {
            Self::Mixture { types } | Self::UntimedMixture { types } | Self::KMeans { types } => {
                types
            }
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
    /// What speaks for them, if the mixture found them or chose their number.
    pub evidence: Option<Evidence>,
    /// Each type's [stability](crate::stability), by its name, once that is measured.
    #[serde(default)]
    pub stability: BTreeMap<String, f64>,
    /// What the types were made by, if they are groups that the user gave.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub by: Option<String>,
}

impl Origin {
    /// For types that were given, and not found.
    pub fn of_groups(by: String, types: usize, settings: &Settings) -> Self {
        Self {
            settings: *settings,
            types,
            evidence: None,
            stability: BTreeMap::new(),
            by: Some(by),
        }
    }

    /// How a population's types were found, if it says, even if they were edited since.
    pub fn of(population: &Population) -> Option<Self> {
        serde_json::from_str(population.provenance().origin.as_ref()?.get()).ok()
    }

    /// Stores this in a population, in place of what it said.
    pub fn record_in(&self, population: Population) -> Population {
        let origin = to_raw_value(self).ok();
        let provenance = Provenance { origin, ..population.provenance().clone() };
        population.with_provenance(provenance)
    }
}

impl Classification {
    /// Records in a population that was built from these clusters how they were found, and by
    /// which rule further cases are placed.
    pub fn attach(&self, population: Population) -> Result<Population, ethogram_graph::Error> {
        let by_centers = self.classifier.is_some();
        let provenance = Provenance {
            placed_by: match self.origin.settings.method {
                Method::Mixture { .. } => PlacedBy::Models,
                Method::UntimedMixture { .. } => PlacedBy::ModelsWithoutPace,
                Method::KMeans { .. } | Method::MeanShift { .. } => PlacedBy::NearestCenter,
            },
            reading: population.reading().cloned(),
            origin: to_raw_value(&self.origin).ok(),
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
    let Settings { method, seed } = *settings;
    let timed = matches!(method, Method::Mixture { .. });
    let distinct = match observations.times() {
        Some(_) if timed => observations.case_count(),
        _ => observations.variant_count(),
    };
    check_types(method.types().unwrap_or(1), distinct)?;
    let OpenCases { open, ends_unseen, .. } = OpenCases::of(observations);
    let finished = finished_cases(observations, &open, method.types().unwrap_or(1));
    let request = Request { types: method.types(), timed, seed };
    let mixture = || Mixture::fit(observations, &finished, request, progress);
    let by_centers = matches!(method, Method::KMeans { .. } | Method::MeanShift { .. });
    let selected =
        (by_centers && finished.len() < open.len()).then(|| observations.select(&finished));
    let searched = selected.as_ref().unwrap_or(observations);

    let mut origin = Origin {
        settings: *settings,
        types: 0,
        evidence: None,
        stability: BTreeMap::new(),
        by: None,
    };
    let mut bandwidth = None;
    let (clusters, classifier) = match method {
        Method::Mixture { types } | Method::UntimedMixture { types } => {
            let mut found = mixture()?;
            if types.is_none() {
                crate::context::join(observations, &mut found, request, progress)?;
            }
            let mut clusters = type_the_rest(observations, &found, &open, request, progress)?;
            number_by_size(&mut clusters);
            origin.evidence = Some(found.evidence);
            (clusters, None)
        }
        Method::KMeans { types } => {
            let count = match types {
                Some(types) => types,
                None => {
                    let found = mixture()?;
                    origin.evidence =
                        Some(Evidence { bits: None, distinct: None, ..found.evidence });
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

/// The cases that are not open, or all cases if those are too few to fill the types.
fn finished_cases(observations: &Observations, open: &[bool], types: usize) -> Vec<usize> {
    let finished: Vec<usize> = (0..open.len()).filter(|&case| !open[case]).collect();
    let mut variants = foldhash::HashSet::default();
    let enough = finished.iter().any(|&case| {
        variants.insert(observations.case_variants()[case]);
        variants.len() >= types
    });
    if enough { finished } else { (0..open.len()).collect() }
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
    let mut sizes = BTreeMap::<u32, usize>::new();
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
