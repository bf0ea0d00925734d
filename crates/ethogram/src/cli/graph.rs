use anyhow::Result;
use clap::ValueEnum;
use ethogram::log::CsvWriter;
use serde::Serialize;

use crate::files;
use crate::input::Input;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// How to print it. Start and end are empty in CSV, and null in JSON
    #[arg(long, default_value = "csv")]
    format: Format,
    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
    #[command(flatten)]
    input: Input<crate::input::ForCounts>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Csv,
    Json,
    /// The main actions and edges, for Graphviz
    Dot,
    /// The main actions and edges, drawn
    Svg,
}

#[derive(Serialize)]
struct Edges<'a> {
    edges: Vec<Edge<'a>>,
}

#[derive(Serialize)]
struct Edge<'a> {
    from: Option<&'a str>,
    to: Option<&'a str>,
    count: u64,
    probability: f64,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let format = if args.json { Format::Json } else { args.format };
    let drawn = matches!(format, Format::Dot | Format::Svg);
    let observations = args
        .input
        .read(&ethogram::log::Options { order_only: !drawn, ..args.input.options() })?
        .observations;
    if drawn {
        let average = ethogram::magic::average_population(&observations)?;
        let drawing = if matches!(format, Format::Dot) {
            ethogram::to_dot(&average, |_| true)
        } else {
            ethogram::to_svg(&average, |_| true)
        };
        return files::print(|out| out.write_all(drawing.as_bytes()));
    }
    let (graph, actions) = (ethogram::magic::average_graph(&observations), observations.actions());
    let edges = graph.probabilities().map(|(edge, probability)| Edge {
        from: actions.node_name(edge.from),
        to: actions.node_name(edge.to),
        count: edge.weight as u64,
        probability,
    });
    files::print(|out| match format {
        Format::Json => files::json(out, &Edges { edges: edges.collect() }),
        _ => {
            let mut csv = CsvWriter::new(out);
            csv.row(["from", "to", "count", "probability"])?;
            for edge in edges {
                [edge.from, edge.to]
                    .into_iter()
                    .try_for_each(|name| csv.text(name.unwrap_or("")))?;
                csv.value(edge.count)?;
                csv.value(edge.probability)?;
                csv.end_row()?;
            }
            csv.finish()
        }
    })
}
