//! A log that was exported while cases were running gives the models of the whole cases.

use ethogram_graph::{Observations, Population, Target, seeded};
use ethogram_magic::{OpenCases, Tally, build_population, score_cases};
use rand::RngExt;

const DAY: f64 = 86_400e9;

type Case = Vec<(&'static str, f64)>;

/// Claims of one to three questions, filed over 30 days, with two days on average between events.
fn claims() -> Vec<Case> {
    let mut rng = seeded(1);
    let mut claim = || {
        let questions = ["ask", "answer"].repeat(rng.random_range(1..=3));
        let paid = rng.random_bool(0.5).then_some("pay");
        let actions = ["file"].into_iter().chain(questions).chain(["decide"]).chain(paid);
        let mut day = rng.random_range(0.0..30.0);
        let event = |action| (action, std::mem::replace(&mut day, 0.0));
        let mut events: Case = actions.map(event).collect();
        for index in 1..events.len() {
            events[index].1 = events[index - 1].1 + rng.random_range(0.0..4.0);
        }
        events
    };
    (0..4000).map(|_| claim()).collect()
}

fn exported(cases: &[Case], day: f64) -> Observations {
    let seen = || cases.iter().map(|case| case.iter().filter(move |event| event.1 <= day));
    let observations = Observations::from_sequences(seen().map(|case| case.map(|event| event.0)));
    let times = seen().flatten().map(|event| (event.1 * DAY) as i64).collect();
    observations.unwrap().with_times(times).unwrap()
}

fn one_type(observations: &Observations) -> Population {
    build_population(observations, &vec![0; observations.case_count()], Default::default()).unwrap()
}

/// The mean events and days of simulated cases.
fn means(population: &Population) -> [f64; 2] {
    let mut agent = population.types()[0].model.agent();
    let mut rng = seeded(2);
    let mut sums = [0.0; 2];
    for _ in 0..10_000 {
        while agent.step(&mut rng).unwrap().is_some() {
            sums = [sums[0] + 1.0, sums[1] + agent.wait() / 86_400.0];
        }
    }
    sums.map(|sum| sum / 10_000.0)
}

#[track_caller]
fn assert_whole(population: &Population) {
    let [events, days] = means(population);
    assert!(
        (events - 6.5).abs() < 0.1 && (days - 11.0).abs() < 0.35,
        "{events} events, {days} days"
    );
}

#[test]
fn open_cases_need_no_flag_and_finished_logs_come_to_no_harm() {
    let claims = claims();
    assert_whole(&one_type(&exported(&claims, 30.0)));
    assert_whole(&one_type(&exported(&claims, 100.0)));
    assert!(means(&one_type(&exported(&claims, 30.0).finished()))[0] < 5.6);
    let late = exported(&claims, 30.0).with_as_of((90.0 * DAY) as i64).unwrap();
    assert!(!OpenCases::of(&late).open.contains(&true));
}

#[test]
fn a_flag_serves_where_there_are_no_times() {
    let claims = claims();
    let seen =
        claims.iter().map(|case| case.iter().filter(|event| event.1 <= 30.0).map(|event| event.0));
    let open = claims.iter().map(|case| case[case.len() - 1].1 > 30.0).collect();
    let population =
        one_type(&Observations::from_sequences(seen).unwrap().with_open(open).unwrap());
    assert_eq!(
        population.types()[0].model.graph().weight(population.actions().id("ask"), Target::End),
        0.0
    );
    assert!((means(&population)[0] - 6.5).abs() < 0.1);
}

#[test]
fn the_chance_of_being_open_is_calibrated() {
    let claims = claims();
    let log = exported(&claims, 30.0);
    let chances =
        score_cases(&one_type(&log), &log, Default::default(), |_, score| score.open).unwrap();
    for band in [0.0..0.05, 0.05..0.95, 0.95..1.1] {
        let cases = || claims.iter().zip(&chances).filter(|(_, chance)| band.contains(*chance));
        let open = cases().filter(|(case, _)| case[case.len() - 1].1 > 30.0).count() as f64;
        let claimed: f64 = cases().map(|(_, chance)| chance).sum();
        assert!(
            (open - claimed).abs() < 0.06 * cases().count() as f64,
            "{band:?}: {open}, {claimed}"
        );
    }
}

#[test]
fn tallies_of_parts_give_the_counts_of_the_whole() {
    let log = exported(&claims(), 30.0);
    let population = one_type(&log);
    let mut total = Tally::default();
    for part in [0..1000, 1000..4000] {
        let part = log.select(&part.collect::<Vec<_>>());
        for (key, count) in
            Tally::of(&population, &part, &vec![0; part.case_count()]).unwrap().entries()
        {
            total.add(&key, count).unwrap();
        }
    }
    assert_eq!(total.apply(&population).unwrap().types(), population.types());
}

#[test]
fn a_log_that_shows_no_end_still_gives_agents_that_end() {
    let month = |case: usize| {
        (0..12).map(move |month| (["work", "rest"][(case + month / 3) % 2], 30.0 * month as f64))
    };
    let panel = exported(&(0..100).map(|case| month(case).collect()).collect::<Vec<_>>(), 400.0);
    assert!(OpenCases::of(&panel).ends_unseen);
    assert!((means(&one_type(&panel))[0] - 12.0).abs() < 0.2);
    assert!((means(&one_type(&panel.with_open(vec![true; 100]).unwrap()))[0] - 12.0).abs() < 0.2);
}

#[test]
fn pace_places_cases_that_have_the_same_actions() {
    let mut rng = seeded(3);
    let mut case = |number: usize| -> Case {
        let pace = [1.0, 8.0][number % 2] * rng.random_range(0.7..1.4);
        let days = (0..6).scan(0.0, |day, _| {
            Some(std::mem::replace(day, *day + pace * rng.random_range(0.8..1.2)))
        });
        days.map(|day| ("play", day)).collect()
    };
    let log = exported(&(0..400).map(&mut case).collect::<Vec<_>>(), 100.0).finished();
    let truth: Vec<u32> = (0..400).map(|case| case % 2).collect();
    let population = build_population(&log, &truth, Default::default()).unwrap();
    assert!(
        population
            .types()
            .iter()
            .all(|kind| kind.model.details().individuals.overall_pace > Some(0.5))
    );
    let placed = score_cases(&population, &log, Default::default(), |_, score| {
        score.likeliest().index() as u32
    });
    assert_eq!(placed.unwrap(), truth);
}

#[test]
fn one_outlying_wait_reopens_next_to_nothing() {
    let order = |day: f64| vec![("order", day), ("ship", day + 0.04)];
    let mut orders: Vec<Case> = (0..1000).map(|number| order(f64::from(number) * 0.4)).collect();
    orders[0].push(("return", 390.0));
    let open = OpenCases::of(&exported(&orders, 400.0)).open;
    assert!(open.iter().filter(|&&open| open).count() < 8);
}

#[test]
fn cases_that_are_all_said_to_be_open_cannot_tell_their_length() {
    let all_open = exported(&claims(), 100.0).with_open(vec![true; 4000]).unwrap();
    assert!(OpenCases::of(&all_open).ends_unseen);
    assert_whole(&one_type(&all_open));
}
