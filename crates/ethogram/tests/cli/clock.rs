//! Simulated cases keep time as the fitted ones do.

use std::fmt::Write;

use ethogram::graph::{LocalTime, Week, seeded};
use ethogram::log::{Options, Reader};
use ethogram::synth::Simulation;
use ethogram::{Method, Observations, Population, Settings};
use rand::RngExt;

use crate::Desk;

const MINUTE: f64 = 60.0;
const HOUR: f64 = Week::HOUR;
const DAY: f64 = Week::DAY;
/// Midnight on Monday, 4 March 2024.
const MONDAY: f64 = 1_709_510_400.0;

/// An action, its start and its duration.
type Event = (&'static str, f64, f64);

/// A log whose case arrives at each time, with `zone` after each local time.
fn log(
    arrivals: impl IntoIterator<Item = f64>,
    zone: &str,
    mut case: impl FnMut(f64, &mut dyn FnMut() -> f64) -> Vec<Event>,
) -> String {
    let (mut rng, mut csv) = (seeded(1), String::new());
    let mut has_ends = false;
    for (id, arrival) in arrivals.into_iter().enumerate() {
        for (action, start, duration) in case(arrival, &mut || rng.random()) {
            let [start, end] = [start, start + duration].map(LocalTime::from_seconds);
            writeln!(csv, "{id},{action},{start}{zone},{end}{zone}").unwrap();
            has_ends |= duration > 0.0;
        }
    }
    format!("case,action,time,{}\n{csv}", if has_ends { "end" } else { "copy" })
}

/// Times at random over some weeks, at any hour.
fn any_time(cases: usize, weeks: f64) -> Vec<f64> {
    let mut rng = seeded(2);
    (0..cases).map(|_| MONDAY + rng.random::<f64>() * weeks * 7.0 * DAY).collect()
}

fn read(csv: &str) -> Observations {
    Reader::new(&Options::default())
        .stream("log", csv.as_bytes())
        .unwrap()
        .finish()
        .unwrap()
        .observations
        .finished()
}

/// By way of its file, so that all of it is seen to be stored.
fn fitted(csv: &str) -> Population {
    let settings = Settings { method: Method::Mixture { types: Some(1) }, seed: 0 };
    let population = ethogram::fit(&read(csv), &settings, Default::default()).unwrap().population;
    let loaded = Population::from_json(&population.to_json()).unwrap();
    assert_eq!(loaded, population);
    loaded
}

/// Each case's actions with their local starts and their durations.
fn run(mut simulation: Simulation, count: usize) -> Vec<Vec<(String, f64, f64)>> {
    let all = simulation.run(count, 3, Default::default()).unwrap();
    let event = |(&action, event): (_, usize)| {
        let duration = all.durations().map_or(0.0, |own| own[event] as f64 / 1e9);
        (all.actions().name(action).to_owned(), all.local_time(event).unwrap().seconds(), duration)
    };
    all.cases().map(|case| case.actions.iter().zip(case.events).map(event).collect()).collect()
}

fn simulated(population: &Population) -> Vec<Vec<(String, f64, f64)>> {
    run(Simulation::new(population), 2000)
}

fn is_working_time(time: f64) -> bool {
    let hour = Week::hour_of(time);
    hour < 5 * 24 && (9..17).contains(&(hour % 24))
}

/// After so many seconds of working time.
fn after_work(mut time: f64, mut seconds: f64) -> f64 {
    while seconds > 0.0 || !is_working_time(time) {
        seconds -= if is_working_time(time) { MINUTE } else { 0.0 };
        time += MINUTE;
    }
    time
}

#[test]
fn a_wait_depends_on_the_stage_of_its_case() {
    let csv = log(any_time(600, 10.0), "", |mut time, random| {
        let mut events = vec![("arrive", time, 0.0)];
        for (wait, last) in [(10.0 * MINUTE, "admit"), (DAY, "release")] {
            while events.last().is_some_and(|event| event.0 != last) {
                time += wait * (0.5 + random());
                events.push((
                    [last, "blood", "scan", "blood"][(4.0 * random()) as usize],
                    time,
                    0.0,
                ));
            }
        }
        events
    });
    for case in simulated(&fitted(&csv)) {
        let admitted = case.iter().position(|event| event.0 == "admit").unwrap();
        for (step, pair) in case.windows(2).enumerate() {
            assert_eq!(pair[1].1 - pair[0].1 > 2.0 * HOUR, step >= admitted, "{case:?}");
        }
    }
}

#[test]
fn a_rule_can_ask_how_long_the_case_has_run() {
    let csv = log(any_time(1500, 10.0), "", |arrival, random| {
        let called = arrival + 20.0 * MINUTE * random();
        let outcome = if called - arrival >= 10.0 * MINUTE { "hang up" } else { "talk" };
        vec![("dial", arrival, 0.0), ("answer", called, 0.0), (outcome, called + 5.0, 0.0)]
    });
    for case in simulated(&fitted(&csv)) {
        assert_eq!(case[2].0 == "hang up", case[1].1 - case[0].1 >= 10.0 * MINUTE, "{case:?}");
    }
}

#[test]
fn a_timer_stays_exact_among_other_waits() {
    let csv = log(any_time(800, 10.0), "", |time, random| {
        let wait = if random() < 0.6 { DAY } else { 3.0 * DAY * random() };
        vec![("send", time, 0.0), ("remind", time + wait, 0.0)]
    });
    let cases = simulated(&fitted(&csv));
    let exact = cases.iter().filter(|case| (case[1].1 - case[0].1 - DAY).abs() < 0.01).count();
    assert!((1100..1300).contains(&exact), "{exact}");
    let desk = Desk::new();
    desk.write("model.json", fitted(&csv).to_json());
    let shown = desk.ok("show model.json");
    assert!(shown.contains("remind 100% in 24 h") && shown.contains("% exactly 24 h"), "{shown}");
}

#[test]
fn durations_are_apart_from_waits_and_may_overlap() {
    let csv = log(any_time(500, 10.0), "", |time, random| {
        let [credit, risk] = [600.0 * (1.0 + random()), 2000.0 * (1.0 + random())];
        vec![("credit", time, credit), ("risk", time, risk), ("decide", time + risk + 30.0, 45.0)]
    });
    let population = fitted(&csv);
    for case in simulated(&population) {
        let [credit, risk, decide] = &case[..] else { panic!("{case:?}") };
        assert!(credit.1 == risk.1 && (500.0..1400.0).contains(&credit.2), "{case:?}");
        assert!((decide.1 - risk.1 - risk.2 - 30.0).abs() < 0.01 && decide.2 == 45.0, "{case:?}");
    }
    let model = &population.types()[0].model;
    let summary =
        ethogram::synth::ModelSummary::of(model, population.actions(), Default::default());
    let time = summary.unwrap().time.unwrap();
    assert!(
        (time.mean / 3075.0 - 1.0).abs() < 0.03 && (time.waiting - 0.01).abs() < 0.002,
        "{time:?}"
    );
    assert!(
        time.actions[0].action == "risk" && (time.actions[0].share_of_work - 0.76).abs() < 0.02,
        "{time:?}"
    );
}

#[test]
fn work_keeps_to_local_hours_and_a_batch_to_its_time() {
    let csv = log(any_time(1200, 12.0), "-08:00", |time, random| {
        let reviewed = after_work(time, 6.0 * HOUR * random());
        let posted = (reviewed / DAY).ceil() * DAY + 2.5 * HOUR + 20.0 * random();
        vec![("order", time, 0.0), ("review", reviewed, 0.0), ("post", posted, 0.0)]
    });
    let population = fitted(&csv);
    assert_eq!(population.arrivals().unwrap().utc_offset, -480);
    let cases = simulated(&population);
    let at_night = cases.iter().filter(|case| !is_working_time(case[1].1)).count();
    assert!(at_night < 10, "{at_night}");
    let in_batch = |case: &&Vec<(String, f64, f64)>| {
        (case[2].1 % DAY - 2.5 * HOUR).abs() < MINUTE && case[2].1 - case[1].1 < DAY
    };
    assert!(cases.iter().filter(in_batch).count() > 1980);
}

#[test]
fn a_batch_on_the_hour_takes_all_that_came_before_it() {
    let csv = log(any_time(1500, 8.0), "", |time, _| {
        vec![
            ("order", time, 0.0),
            ("invoice", ((time - 2.0 * HOUR) / DAY).ceil() * DAY + 2.0 * HOUR, 0.0),
        ]
    });
    let missed = |case: &&Vec<(String, f64, f64)>| {
        (case[1].1 % DAY - 2.0 * HOUR).abs() > 0.01 || case[1].1 - case[0].1 > DAY
    };
    assert!(simulated(&fitted(&csv)).iter().filter(missed).count() < 6);
}

#[test]
fn cases_that_began_at_once_do_so_again() {
    let cases = simulated(&fitted(&log([MONDAY + 9.0 * HOUR; 40], "", one_call)));
    assert!(cases.iter().all(|case| case[0].1 == MONDAY + 9.0 * HOUR));
}

#[test]
fn a_deadline_runs_from_the_arrival() {
    let csv = log(any_time(800, 20.0), "", |time, random| {
        vec![
            ("open", time, 0.0),
            ("work", time + 25.0 * DAY * random(), 0.0),
            ("close", time + (30.0 + random()) * DAY, 0.0),
        ]
    });
    let late = simulated(&fitted(&csv))
        .iter()
        .filter(|case| !(26.0..36.0).contains(&((case[2].1 - case[0].1) / DAY)))
        .count();
    assert!(late < 20, "{late}");
}

fn one_call(time: f64, _: &mut dyn FnMut() -> f64) -> Vec<Event> {
    vec![("ring", time, 0.0), ("answer", time + 5.0, 0.0)]
}

#[test]
fn arrivals_keep_their_regularity_or_their_bursts() {
    let variability =
        |times: Vec<f64>| fitted(&log(times, "", one_call)).arrivals().unwrap().variability;
    assert_eq!(variability((0..2000).map(|case| MONDAY + 977.0 * f64::from(case)).collect()), 0.0);
    assert!((0.8..=1.2).contains(&variability(any_time(2000, 8.0))));
    assert!(variability(any_time(400, 30.0).repeat(8)) > 2.0);
}

#[test]
fn cases_arrive_in_their_hours_at_the_rate_of_their_time() {
    let later = any_time(8400, 10.0).into_iter().map(|time| time + 70.0 * DAY);
    let times = any_time(4200, 10.0).into_iter().chain(later).filter(|&time| is_working_time(time));
    let population = fitted(&log(times, "", one_call));
    let a_day = |simulation: Simulation, until: &str, days: f64| {
        let cases = run(simulation.until(until).unwrap(), usize::MAX);
        assert!(cases.iter().all(|case| is_working_time(case[0].1)));
        cases.len() as f64 / days
    };
    let from_2030 = || Simulation::new(&population).start("2030-01-07").unwrap();
    let usual = 60.0 * 40.0 / 168.0;
    assert!((a_day(Simulation::new(&population), "2024-05-06", 63.0) / usual - 1.0).abs() < 0.15);
    assert!((a_day(from_2030(), "2030-03-18", 70.0) / usual - 2.0).abs() < 0.25);
    assert!((a_day(from_2030().rate(1.5).unwrap(), "2030-03-18", 70.0) / usual - 3.0).abs() < 0.35);
}

#[test]
fn times_with_no_dates_give_no_arrivals() {
    let csv: String = (0..50)
        .map(|case| format!("{case},a,{case}.5\n{case},b,{}.25\n", 9000 * (case + 1)))
        .collect();
    let population = fitted(&format!("case,action,time_s\n{csv}"));
    assert!(
        population.arrivals().is_none()
            && population.types()[0].model.details().calendars.is_empty()
    );
    assert!(
        Simulation::new(&population).rate(2.0).unwrap_err().to_string().contains("no arrivals")
    );
}

#[test]
fn each_case_has_its_own_habits() {
    let mut rng = seeded(4);
    let case = |_| {
        let liking: f64 = rng.random();
        (0..40)
            .map(|_| if rng.random::<f64>() < liking { "pass" } else { "shoot" })
            .collect::<Vec<_>>()
    };
    let real = Observations::from_sequences((0..400).map(case)).unwrap();
    let population =
        ethogram::magic::build_population(&real, &[0; 400], Default::default()).unwrap();
    let spread = |all: &Observations| {
        let share = |case: ethogram::graph::Case| {
            case.actions.iter().filter(|own| own.index() == 0).count() as f64
                / case.actions.len() as f64
        };
        (all.cases().map(share).map(|own| (own - 0.5).powi(2)).sum::<f64>()
            / all.case_count() as f64)
            .sqrt()
    };
    let made = ethogram::synth::sample(&population, 2000, 0).unwrap();
    assert!(
        (spread(&made) / spread(&real) - 1.0).abs() < 0.08,
        "{} {}",
        spread(&made),
        spread(&real)
    );
}

#[test]
fn the_parts_of_a_log_count_the_same_times_and_arrivals() {
    let csv = log(any_time(900, 9.0), "+01:00", |time, random| {
        let begun = after_work(time, 3.0 * HOUR * random());
        vec![("order", time, 60.0), ("pack", begun + 60.0, 900.0 * random())]
    });
    let (whole, population) = (read(&csv), fitted(&csv));
    let mut total = ethogram::magic::Tally::default();
    for part in [0..300, 300..900] {
        let tally = ethogram::tally(
            &population,
            &whole.select(&part.collect::<Vec<_>>()),
            Default::default(),
        );
        tally.unwrap().entries().try_for_each(|(key, count)| total.add(&key, count)).unwrap();
    }
    let recounted = ethogram::recount(&population, &total).unwrap();
    assert_eq!(recounted.types(), population.types());
    let rate = |own: &Population| own.arrivals().unwrap().rates.last().unwrap().1;
    assert!((rate(&recounted) / rate(&population) - 1.0).abs() < 0.05);
}

#[test]
fn an_edit_of_an_edges_waits_reaches_its_timing_rules() {
    let csv = log(any_time(100, 4.0), "", |time, _| {
        vec![("send", time, 0.0), ("remind", time + DAY, 0.0)]
    });
    let edited = fitted(&csv).to_json().replace(r#""waits": [[86400,"#, r#""waits": [[43200,"#);
    let case = &simulated(&Population::from_json(&edited).unwrap())[0];
    assert!((case[1].1 - case[0].1 - DAY / 2.0).abs() < 0.01);
}

#[test]
fn faults_in_times_are_named_with_their_line() {
    let model = |more: &str| {
        format!(
            "{{\"format_version\": 2, \"types\": [{{\"name\": \"t\", \"weight\": 1, \"actions\": [\"a\"], \"edges\": [{{\"from\": null, \"to\": \"a\", \"weight\": 1}}, {{\"from\": \"a\", \"to\": null, \"weight\": 1}}],\n{more}}}]}}"
        )
    };
    for (more, cause) in [
        (r#""timing": [{"of": {"duration": "b"}, "rules": []}]"#, "unknown action"),
        (r#""timing": [{"of": {"duration": "a"}, "rules": [{"exact": [[-1, 1]]}]}]"#, "rule 1"),
        (r#""timing": [{"of": {"duration": "a"}, "rules": [{"batch": [[1, 1]]}]}]"#, "batch_at"),
        (r#""calendars": [{"actions": ["a"], "hours": {}}]"#, "not all 0"),
        (r#""individuals": {"habits_of": {"a": 1e9}}"#, "a habit"),
    ] {
        let error = Population::from_json(&model(more)).unwrap_err().to_string();
        assert!(error.starts_with("line 2") && error.contains(cause), "{error}");
    }
}

#[test]
fn simulate_writes_ends_and_inputs_within_its_period() {
    let desk = Desk::new();
    let row = |case: usize| {
        let (time, urgent) = (
            |seconds: f64| LocalTime::from_seconds(MONDAY + 700.0 * case as f64 + seconds),
            case.is_multiple_of(2),
        );
        let rows = [("call", 0.0), (if urgent { "rush" } else { "queue" }, 100.0)];
        rows.map(|(action, at)| {
            format!("{case},{action},{}+02:00,{}+02:00,{urgent}\n", time(at), time(at + 50.0))
        })
        .concat()
    };
    let csv: String = (0..200).map(row).collect();
    desk.write("log.csv", format!("case,action,start,end,urgent\n{csv}"));
    desk.ok("fit log.csv --out m --context urgent --types 1 --no-report");
    let out = desk.ok("simulate m --start 2031-05-05T08:00 --until 2031-05-05T09:00 --out -");
    let rows: Vec<Vec<&str>> = out.lines().map(|line| line.split(',').collect()).collect();
    assert_eq!(rows[0], ["case", "action", "type", "time", "end", "urgent"]);
    assert_eq!(
        (rows[1][3], rows[1][4], rows.len()),
        ("2031-05-05T08:00:00+02:00", "2031-05-05T08:00:50+02:00", 1 + 2 * 6)
    );
    assert!(
        rows[1..].iter().all(|row| row[1] == "call" || (row[1] == "rush") == (row[5] == "true"))
    );
    assert!(desk.pipe("simulate m --until 2020-01-01 --out -", "").err.contains("none can by"));
}

#[test]
fn check_names_its_misses_and_unseen_actions() {
    let desk = Desk::new();
    let case = |hours: f64, last: &'static str| {
        move |time: f64, random: &mut dyn FnMut() -> f64| {
            let admitted = time + hours * HOUR * (1.0 + random());
            vec![("arrive", time, 0.0), ("admit", admitted, 0.0), (last, admitted + 60.0, 0.0)]
        }
    };
    desk.write("fast.csv", log(any_time(600, 9.0), "", case(0.2, "leave")));
    desk.write("slow.csv", log(any_time(600, 9.0), "", case(30.0, "transfer")));
    desk.ok("fit fast.csv --out m --no-report");
    let out = desk.ok("check m slow.csv --finished");
    assert!(
        out.contains("0% of simulated cases that reach \"admit\" take over")
            && out.contains("never takes, in 600 events: \"transfer\""),
        "{out}"
    );
    let out = desk.ok("check --holdout fast.csv");
    assert!(
        out.contains("was not fitted to")
            && out.contains("time of day")
            && out.contains("No miss was found"),
        "{out}"
    );
}
