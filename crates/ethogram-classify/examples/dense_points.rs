//! Clusters an `ndarray` matrix with both of the paper's methods.

use ethogram_classify::{Error, KMeans, MeanShift, Points};
use ndarray::array;

fn main() -> Result<(), Error> {
    let matrix = array![[0.0, 0.1], [0.2, 0.0], [5.0, 5.1], [5.2, 4.9], [9.0, 0.0]];
    let points = Points::from_dense(matrix.view())?.with_weights(&[3.0, 1.0, 1.0, 1.0, 2.0])?;

    let means = KMeans::new(3).fit(&points, Default::default())?;
    println!("k-means: {:?}\n{:.2}", means.labels(), means.centers());
    let peaks = MeanShift { bandwidth: Some(1.0), seed: 0 }.fit(&points, Default::default())?;
    println!("mean shift: {:?}\n{:.2}", peaks.labels(), peaks.centers());
    Ok(())
}
