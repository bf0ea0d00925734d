//! What `fit` prints.

use std::io::{self, Write};

use ethogram::{Attribute, Fit, Overview, TypeOverview, stability_in_words};

use crate::terminal::{counted, figures, printable};

pub(crate) fn print_types(
    out: &mut dyn Write,
    fit: &Fit,
    overview: &Overview,
    files: &[String],
) -> io::Result<()> {
    write!(out, "{}", counted(overview.types.len(), "type"))?;
    if let Some(bandwidth) = fit.bandwidth {
        write!(out, " at bandwidth {}", bandwidth as f32)?;
    }
    let several = overview.types.len() > 1;
    let evidence = fit.evidence.clone().unwrap_or_default();
    match evidence.distinct.filter(|_| several) {
        Some(true) => write!(out, ": distinct groups")?,
        Some(false) => write!(out, ": cuts through a gradient")?,
        None => {}
    }
    if let Some(bits) = evidence.bits.filter(|_| several) {
        write!(out, ", with {bits:.2} bits a case of evidence over one type")?;
    }
    writeln!(out)?;
    if evidence.capped {
        writeln!(out, "That is the most that fit chooses by itself; ask for more with --types.")?;
    } else if evidence.finer_splits {
        writeln!(out, "Finer splits exist; ask for them with --types.")?;
    }
    fit.budget.iter().try_for_each(|budget| writeln!(out, "{budget}"))?;
    for (index, kind) in overview.types.iter().enumerate() {
        print_type(out, index + 1, kind, fit.stability.get(index).copied().filter(|_| several))?;
    }
    overview
        .attributes
        .iter()
        .try_for_each(|attribute| print_attribute(out, attribute, &overview.types))?;
    if let Some(labels) = overview.labels {
        let (accuracy, information) = (100.0 * labels.accuracy, labels.adjusted_mutual_information);
        writeln!(
            out,
            "\nAgainst the log's labels: accuracy {accuracy:.2}%, adjusted mutual information {information:.3}"
        )?;
    }
    writeln!(out, "\nWrote {}", files.join(", "))
}

fn print_type(
    out: &mut dyn Write,
    number: usize,
    kind: &TypeOverview,
    stability: Option<f64>,
) -> io::Result<()> {
    const SHOWN_ACTIONS: usize = 14;
    writeln!(out, "\n{number}. {}", printable(&kind.name))?;
    write!(
        out,
        "   {:.1}% ({}), {:.1} events on average",
        100.0 * kind.share,
        counted(kind.cases, "case"),
        kind.mean_length
    )?;
    if let Some(score) = stability {
        write!(out, "; {} ({score:.2})", stability_in_words(score))?;
    }
    writeln!(out)?;
    let run = |run: &[String]| {
        if run.len() > 1 { format!("{} ×{}", run[0], run.len()) } else { run[0].clone() }
    };
    let mut typical: Vec<String> =
        kind.typical.chunk_by(|a, b| a == b).take(SHOWN_ACTIONS + 1).map(run).collect();
    if let Some(last) = typical.get_mut(SHOWN_ACTIONS) {
        *last = format!("… ({} in all)", kind.typical.len());
    }
    writeln!(out, "   typical: {}", printable(&typical.join(", ")))?;
    for (index, difference) in kind.differences.iter().enumerate() {
        let (from, to) = (
            difference.from.as_deref().unwrap_or("(start)"),
            difference.to.as_deref().unwrap_or("(end)"),
        );
        let (label, inside, outside) =
            (if index == 0 { "more of:" } else { "" }, difference.inside.value, difference.outside);
        writeln!(
            out,
            "   {label:8} {} → {}: {inside:.2} a case, others {outside:.2}",
            printable(from),
            printable(to)
        )?;
    }
    Ok(())
}

fn print_attribute(
    out: &mut dyn Write,
    attribute: &Attribute,
    types: &[TypeOverview],
) -> io::Result<()> {
    let heading = |value: &Option<String>| {
        value.as_deref().map_or("mean".into(), |value| {
            if value.is_empty() { "(missing)".into() } else { printable(value) }
        })
    };
    let headings = attribute.rows.iter().map(|row| heading(&row.value));
    let mut rows = vec![[printable(&attribute.name)].into_iter().chain(headings).collect()];
    for kind in 0..=types.len() {
        let cells = attribute.rows.iter().map(|row| {
            match row
                .types
                .get(kind)
                .map_or(Some(row.overall), |figure| figure.map(|figure| figure.value))
            {
                None => "-".into(),
                Some(share) if row.value.is_some() => format!("{:.1}%", 100.0 * share),
                Some(mean) => format!("{mean:.*}", if mean.abs() < 1.0 { 4 } else { 2 }),
            }
        });
        rows.push(
            [types.get(kind).map_or("all cases".into(), |own| {
                format!("{}. {}", kind + 1, printable(&own.name))
            })]
            .into_iter()
            .chain(cells)
            .collect(),
        );
    }
    writeln!(out, "\n{}", figures(rows))
}
