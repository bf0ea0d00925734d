//! Tells from the head of a text file its separator, and whether it is a table or lines.

use foldhash::{HashMap, HashSet};

use super::records::{Records, Separator};
use crate::chunks::lines;
use crate::events::start_label;
use crate::recall::Known;
use crate::table::{
    Row, SAMPLE_ROWS, Top, arrow_in, find_header, first_full_row, has_header, names_paths,
};
use crate::{Cause, Error, Format, Options, time};

/// A space comes last: it separates only where nothing else does.
const SEPARATORS: [u8; 5] = *b",;\t| ";

pub(super) enum Shape {
    /// `first_line` is the one after the header.
    Table {
        top: Top,
        first_line: u64,
    },
    Lines,
    /// Lines whose actions are parted by this text.
    Paths(String),
    Spmf,
}

/// The separator that a first line such as `sep=;` gives for Excel.
pub(super) fn declared_separator(front: &[u8]) -> Option<Separator> {
    let first = front.split(|byte| b"\r\n".contains(byte)).next()?;
    let first = first.strip_prefix(b"\"").unwrap_or(first);
    let (key, [mark, padding @ ..]) = first.split_at_checked(4)? else { return None };
    let bare = padding.iter().all(|byte| byte == mark || b"\" ".contains(byte));
    (key.eq_ignore_ascii_case(b"sep=") && bare && mark.is_ascii() && *mark != b'"')
        .then_some(Separator(*mark))
}

pub(super) fn sniff(
    head: &[u8],
    line: u64,
    declared: Option<Separator>,
    format: Option<Format>,
    options: &Options,
) -> Result<(Separator, Shape), Error> {
    let samples =
        SEPARATORS.map(|byte| Sample::new(head, line, declared.unwrap_or(Separator(byte))));
    if format != Some(Format::Lines) {
        if samples.iter().all(|sample| !has_header(&sample.rows, options)) {
            let sample = likeliest(&samples);
            return Ok((
                sample.separator,
                Shape::Table { top: Top::new(sample.rows.clone(), None), first_line: line },
            ));
        }
        let headed = samples.iter().filter_map(|s| Some((s, find_header(&s.rows, options)?)));
        let spaced = |sample: &Sample| sample.separator.0 == b' ';
        // Words in a title or in "Case ID" are no columns, if another separator makes some.
        let rank = |&(sample, header): &(&Sample, usize)| (spaced(sample), header);
        let found = headed.filter(|&(sample, header)| sample.is_header(header)).min_by_key(rank);
        if let Some((sample, header)) = found {
            return Ok(sample.table(header));
        }
    }
    let sample = likeliest(&samples);
    if let Some(split) = path_separator(head, &samples, options) {
        let single = &samples[0];
        return Ok(match single.rows.first() {
            Some(top)
                if format != Some(Format::Lines)
                    && (names_paths(top) || options.action.is_some()) =>
            {
                single.table(0)
            }
            _ => (single.separator, Shape::Paths(split)),
        });
    }
    let named = !options.case.is_empty()
        || options.action.is_some()
        || options.time.is_some()
        || options.steps.is_some();
    let table = match format {
        Some(format) => format == Format::Table,
        None if named => true,
        None => {
            sample.could_be_table()
                && !(sample.separator.0 == b' '
                    && sample.rows.first().is_some_and(is_comment)
                    && sample.check_lines().is_err())
        }
    };
    if table {
        return Ok(sample.table(first_full_row(&sample.rows)));
    }
    if format.is_none() {
        sample.check_lines()?;
    }
    Ok((sample.separator, Shape::Lines))
}

/// What parts the actions, if each line is one path such as `a > b > c` and has no other fields.
fn path_separator(head: &[u8], samples: &[Sample; 5], options: &Options) -> Option<String> {
    let [marks @ .., _] = samples;
    let split = options.split.clone().or(options.recalled().split).filter(|split| split != "none");
    let is_split = |sample: &Sample| {
        split.as_ref().is_some_and(|split| split.as_bytes() == [sample.separator.0])
    };
    let has_fields = |sample: &Sample| {
        2 * sample.rows.iter().filter(|row| row.cells.len() > 1).count() > sample.rows.len()
    };
    if marks.iter().any(|sample| has_fields(sample) && !is_split(sample)) {
        return None;
    }
    let texts = || lines(head, 1).map(|(_, text)| text).take(SAMPLE_ROWS);
    let occurs = |split: &String| {
        options.split.is_some()
            || texts().any(|text| memchr::memmem::find(text, split.as_bytes()).is_some())
    };
    let arrows = texts().filter_map(arrow_in).count();
    let arrow = texts()
        .find_map(arrow_in)
        .filter(|_| options.split.is_none() && 4 * arrows >= marks[0].rows.len());
    split.clone().filter(occurs).or(arrow.map(str::to_owned))
}

/// Whether the first row is made of the earlier log's actions, and so is no header.
pub(crate) fn begins_with_sequence(head: &[u8], options: &Options) -> bool {
    let samples = SEPARATORS.map(|byte| Sample::new(head, 1, Separator(byte)));
    let Some(top) = likeliest(&samples).rows.get(..1) else { return false };
    let known = Known::new(options);
    match find_header(top, options) {
        Some(_) => top[0].cells.iter().all(|cell| cell.is_empty() || known.has(cell)),
        None => known.is_sequence(&top[0]),
    }
}

/// Whether the log itself begins within the first lines, under any separator.
pub(crate) fn begins_within(head: &[u8], lines: u64, options: &Options) -> bool {
    let known = Known::new(options);
    let rows = |byte| Sample::new(head, 1, Separator(byte)).rows;
    SEPARATORS.into_iter().any(|byte| known.begins_within(lines, &rows(byte), options))
}

/// The separator that splits the most rows.
fn likeliest(samples: &[Sample; 5]) -> &Sample {
    let split = |sample: &Sample| sample.rows.iter().filter(|row| row.cells.len() > 1).count();
    let [marks @ .., spaces] = samples;
    let best = marks.iter().rev().max_by_key(|sample| split(sample)).unwrap_or(spaces);
    // A few commas among many spaces are in a title or in a name.
    if 10 * split(best) >= split(spaces) { best } else { spaces }
}

/// The first rows that are not blank, under one separator.
struct Sample {
    separator: Separator,
    rows: Vec<Row>,
    /// The line after each row.
    next_lines: Vec<u64>,
    /// Whether the rows stop at a fault, which is reported when the file is parsed.
    damaged: bool,
}

impl Sample {
    fn new(head: &[u8], line: u64, separator: Separator) -> Self {
        let mut sample =
            Self { separator, rows: Vec::new(), next_lines: Vec::new(), damaged: false };
        let mut records = Records::new(head, line, separator);
        while sample.rows.len() < SAMPLE_ROWS
            && let Ok(Some(record)) = records.next().inspect_err(|_| sample.damaged = true)
        {
            let cells = (0..record.len()).map(|index| record.field(index).to_vec()).collect();
            let row = Row { line: record.line, cells };
            if row.width() > 0 {
                sample.rows.push(row);
                sample.next_lines.push(records.line());
            }
        }
        // R writes row names with no heading above them.
        if let [top, rows @ ..] = &mut sample.rows[..]
            && rows.len() > 1
            && rows
                .iter()
                .all(|row| row.cells.len() == top.cells.len() + 1 && time::is_number(&row.cells[0]))
        {
            top.cells.insert(0, Vec::new());
        }
        sample
    }

    fn table(&self, header: usize) -> (Separator, Shape) {
        let first_line = self.next_lines.get(header).copied().unwrap_or(1);
        let top = Top::new(self.rows.clone(), Some(header));
        let top = Top { whole: top.whole && !self.damaged, ..top };
        (self.separator, Shape::Table { top, first_line })
    }

    /// A line of actions such as `user, task, user` can hold column names by chance. Under a real
    /// header, rows are about as wide as it is.
    fn is_header(&self, header: usize) -> bool {
        let (width, rows) = (self.rows[header].cells.len(), &self.rows[header + 1..]);
        let matching = rows.iter().filter(|row| row.cells.len() == width).count();
        let chance = !self.is_foreign(&self.rows[header], header + 1);
        2 * matching >= rows.len() || (self.separator.0 != b' ' && !chance)
    }

    /// Whether none of a row's cells occurs below `from`.
    fn is_foreign(&self, row: &Row, from: usize) -> bool {
        let cells: HashSet<&Vec<u8>> = row.cells.iter().filter(|cell| !cell.is_empty()).collect();
        !self.rows[from..].iter().flat_map(|row| &row.cells).any(|cell| cells.contains(cell))
    }

    fn could_be_table(&self) -> bool {
        let marked = self.rows.iter().filter(|row| is_marked(row)).count();
        if self.rows.is_empty() || 2 * marked > self.rows.len() {
            return self.rows.is_empty();
        }
        let first = first_full_row(&self.rows);
        let (top, rows) = (&self.rows[first], &self.rows[first..]);
        let as_wide = rows.iter().filter(|row| row.width() == top.width()).count();
        let widest = rows.iter().all(|row| row.width() <= top.width());
        let dated = rows.iter().filter(|row| row.cells.iter().any(|c| time::is_date(c))).count();
        let headed = (widest || 3 * as_wide >= 2 * rows.len())
            && self.is_foreign(top, first + 1)
            && (rows.len() > 1 || first == 0);
        (as_wide == rows.len() && first <= 3 && as_wide >= first)
            || headed
            || 2 * dated >= rows.len()
    }

    /// Refuses lines whose first rows or first fields are probably not actions.
    fn check_lines(&self) -> Result<(), Error> {
        let is_title = |index: &usize| {
            let row = &self.rows[*index];
            let apart = self.rows[index + 1].line > self.next_lines[*index];
            let prose = row.width() == 1 && row.cells[0].contains(&b' ');
            let above_markers = !is_marked(row) && self.rows[index + 1..].iter().all(is_marked);
            let spaceless =
                || !self.rows[index + 1..].iter().flat_map(|r| &r.cells).any(|c| c.contains(&b' '));
            (is_comment(row) || apart || above_markers || (prose && spaceless()))
                && self.is_foreign(row, index + 1)
        };
        let top = self.rows.len().saturating_sub(2).min(20);
        let from_top =
            |last: &usize| (0..*last).all(|index| self.is_foreign(&self.rows[index], last + 1));
        if let Some(last) = (0..top).rev().filter(is_title).find(from_top) {
            let skip = self.rows[last + 1].line - 1;
            return Err(Cause::Title(skip).at(self.rows[0].line));
        }
        let mut uses = HashMap::<&[u8], usize>::default();
        self.rows
            .iter()
            .flat_map(|row| &row.cells)
            .for_each(|cell| *uses.entry(cell).or_default() += 1);
        let is_arrow =
            |cell: &Vec<u8>| ["->", "=>", ">", "→"].iter().any(|arrow| cell == arrow.as_bytes());
        let decorated =
            |row: &&Row| row.cells.iter().any(is_arrow) || row.cells[0].starts_with(b"['");
        if let Some(row) = self.rows.iter().find(decorated) {
            return Err(Cause::Decorated.at(row.line));
        }
        let numbered = self
            .rows
            .iter()
            .all(|row| row.cells[0].last().is_some_and(u8::is_ascii_digit) && !is_marked(row));
        if self.rows.len() >= if numbered { 3 } else { 5 }
            && self.rows.iter().all(|row| uses[&row.cells[0][..]] == 1)
        {
            return Err(Cause::LinesWithIds.at(self.rows[0].line));
        }
        Ok(())
    }
}

fn is_marked(row: &Row) -> bool {
    let text = |index: usize| str::from_utf8(&row.cells[index]).unwrap_or("");
    start_label(text(0)).is_some() && text(row.width() - 1).eq_ignore_ascii_case("end")
}

fn is_comment(row: &Row) -> bool {
    [&b"#"[..], b"%", b"//"].iter().any(|mark| row.cells[0].starts_with(mark))
}
