//! The learners on plain arrays, and on a small puzzle.

use ethogram_heuristics::tiles::{
    Expert, Preset, Spread, TileMixture, auto_encoder_error, draw_samples, evaluate, read_samples,
    write_samples,
};
use ethogram_heuristics::{
    Activation, AutoEncoders, Error, KnnSettings, Metric, Mixture, NetworkSettings, Optimizer,
    Recipe, Weighting,
};
use ethogram_puzzle::{Board, Distances, Puzzle};
use ndarray::{Array1, Array2, array};
use proptest::prelude::*;
use rand::SeedableRng;

fn usual(size: &str) -> Puzzle {
    Puzzle::new(Board::blank_last(size.parse().unwrap()))
}

#[test]
fn both_optimizers_learn_exclusive_or() {
    let (inputs, targets) = (
        array![[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]],
        array![[0.0], [1.0], [1.0], [0.0]],
    );
    for (activation, optimizer) in [
        (Activation::LogSigmoid, Optimizer::PAPER),
        (Activation::Relu, Optimizer::Adam { rate: 0.03, weight_decay: 0.0 }),
    ] {
        let settings =
            NetworkSettings { hidden: vec![12], activation, optimizer, epochs: 5000, batch: None };
        let network = settings
            .train(
                inputs.view(),
                targets.view(),
                &mut rand_chacha::ChaCha8Rng::seed_from_u64(1),
                None,
            )
            .unwrap();
        for (input, target) in inputs.rows().into_iter().zip(&targets) {
            assert!((network.predict(&input.to_vec())[0] - target).abs() < 0.05, "{activation:?}");
        }
    }
}

proptest! {
    #[test]
    fn the_vector_scan_finds_the_neighbors_that_sorting_finds(
        rows in prop::collection::vec([-5.0..5.0f32, -5.0..5.0f32], 1..50), k in 1..8usize, straight: bool, printed: bool,
    ) {
        let metric = if straight { Metric::Euclidean } else { Metric::Manhattan };
        let weighting = if printed { Weighting::Distance } else { Weighting::InverseDistance };
        let targets = Array1::range(0.0, rows.len() as f32, 1.0);
        let knn = KnnSettings { k, metric, weighting }.fit(Array2::from(rows.clone()).view(), targets.view()).unwrap();

        let distance = |&[x, y]: &[f32; 2]| if straight { (x - 1.0).hypot(y) } else { (x - 1.0).abs() + y.abs() };
        let mut sorted: Vec<(f32, f32)> = rows.iter().map(distance).zip(targets).collect();
        sorted.sort_by(|a, b| a.0.total_cmp(&b.0));
        let weighted = sorted.iter().take(k).map(|&(distance, target)| (if printed { distance } else { 1.0 / distance }, target));
        let (total, sum) = weighted.fold((0.0, 0.0), |(total, sum), (weight, target)| (total + weight, sum + weight * target));
        prop_assert!((knn.predict(&[1.0, 0.0]).0 - sum / total).abs() < 1e-3);
    }
}

#[test]
fn bad_samples_are_refused() {
    let fit = |features: Array2<f32>, rows| {
        Mixture::fit(features.view(), Array1::ones(rows).view(), &Recipe::default(), 0, None)
    };
    assert_eq!(
        fit(Array2::zeros((20, 2)), 19),
        Err(Error::RowCounts { features: 20, targets: 19 })
    );
    std::assert_matches!(
        fit(Array2::zeros((3, 2)), 3),
        Err(Error::TooFew { given: 3, least: 10, .. })
    );
    let unknown = Array2::from_elem((20, 2), f32::NAN);
    std::assert_matches!(fit(unknown, 20), Err(Error::Value { row: 0, .. }));
    assert!(
        draw_samples(&usual("5x4"), 1, Spread::Uniform, 0, None)
            .unwrap_err()
            .to_string()
            .contains("too large to label")
    );
}

#[test]
fn samples_are_exact_and_survive_the_papers_format() {
    let puzzle = usual("3x3");
    let (exact, samples) = (
        Distances::new(&puzzle).unwrap(),
        draw_samples(&puzzle, 300, Spread::ByDepth, 1, None).unwrap(),
    );
    assert!(samples.iter().all(|sample| exact.get(&sample.board) == Some(sample.distance)));
    assert!(
        samples.iter().any(|sample| sample.distance < 6)
            && samples.iter().any(|sample| sample.distance > 24)
    );
    let mut text = Vec::new();
    write_samples(&samples, std::time::Duration::from_millis(20_970), &mut text).unwrap();
    let text = String::from_utf8(text).unwrap();
    assert!(text.ends_with("\n20.97 seconds elapsed.\n"));
    assert_eq!(read_samples(&text, &puzzle).unwrap(), samples);
    // The paper's second sample line has a misprint.
    let error = read_samples("6 4 2 7 0 8 3 1 5 18\n4 5 6 3 1 8 7 0 2 16\n", &puzzle)
        .unwrap_err()
        .to_string();
    assert!(error.starts_with("line 2: 16 moves cannot be right"), "{error}");
}

#[test]
fn a_trained_mixture_beats_manhattan_and_survives_its_file() {
    let puzzle = usual("3x2");
    for preset in [Preset::Default, Preset::Paper] {
        let train = || {
            TileMixture::train(
                &puzzle,
                draw_samples(&puzzle, 150, preset.spread(), 1, None).unwrap(),
                preset,
                1,
                None,
            )
            .unwrap()
        };
        let trained = train();
        let json = trained.to_json();
        assert_eq!(TileMixture::from_json(&json).unwrap(), trained);
        for (old, new, cause) in [
            ("\"format_version\":1", "\"format_version\":2", "upgrade"),
            ("\"3x2\"", "\"3x3\"", "not a whole"),
            ("\"k\":", "\"q\":", "not a whole"),
        ] {
            assert!(
                TileMixture::from_json(&json.replace(old, new))
                    .unwrap_err()
                    .to_string()
                    .contains(cause)
            );
        }
        let other_size = trained.guide(Expert::Mixture).predict(&usual("5x5").goal());
        assert_eq!((other_size.value, other_size.confidence), (0.0, 0.0));
        let scores = evaluate(&[&trained], 20, 1, None).unwrap().scores;
        assert!(scores[3].mean_error < scores[0].mean_error, "{scores:?}");
        if preset == Preset::Default {
            assert_eq!(
                rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap().install(train),
                trained
            );
            let known = trained.samples()[0];
            assert!(
                (trained.guide(Expert::Mixture).predict(&known.board).value
                    - f32::from(known.distance))
                .abs()
                    < 1e-3
            );
        }
    }
}

#[test]
fn an_auto_encoder_with_a_wider_middle_copies_better() {
    let puzzle = usual("3x2");
    let samples = draw_samples(&puzzle, 100, Spread::Uniform, 1, None).unwrap();
    let error = |hidden| {
        auto_encoder_error(
            &puzzle,
            &samples,
            &AutoEncoders { members: 2, ..AutoEncoders::paper(&[hidden]) },
            1,
        )
        .unwrap()
    };
    assert!(error(5) < 0.5 * error(1));
}
