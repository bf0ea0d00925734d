//! Flattens nested records, from JSON or Arrow, into the rows of a table.
//!
//! A value's column is the dotted path to it. The lists on the way to the action are unnested, so
//! that each of their items is a row. Any other list gives its first value.

use std::borrow::Cow;
use std::ops::Range;

use ethogram_graph::Interner;

use crate::table::{Layout, Row, Rows, SAMPLE_ROWS, Settled, Top, action_column};
use crate::{Cause, Error, MAX_FIELD_BYTES, Options};

/// Keys past these limits are passed over. Data that uses ids as keys would make a column of each.
const DEEPEST: u8 = 8;
const MOST_NESTED_COLUMNS: usize = 4096;

/// The paths that occur in the records, as a tree. The record itself is node 0.
#[derive(Clone)]
pub(crate) struct Paths {
    nodes: Vec<Node>,
    /// The node of each column.
    columns: Vec<usize>,
}

#[derive(Clone, Default)]
struct Node {
    name: Vec<u8>,
    parent: usize,
    level: u8,
    keys: Interner,
    children: Vec<usize>,
    column: Option<usize>,
    is_list: bool,
    /// A digest of how many items each record has here, to find lists that run side by side.
    lengths: u64,
    unread: bool,
    unnested: bool,
    /// The number of unnested lists that hold its values.
    depth: u8,
}

/// One record as it is walked.
pub(crate) struct Record<'a> {
    /// Owned while new paths are still taken in.
    paths: Cow<'a, Paths>,
    number: u64,
    text: Vec<u8>,
    cells: Vec<Range<usize>>,
    /// The depth of each item of the unnested lists, in the order of the walk.
    items: Vec<u8>,
    /// The values inside those: their item, column and text.
    inner: Vec<(usize, usize, Range<usize>)>,
    /// The item that is open at each depth from 1.
    open: [usize; DEEPEST as usize + 2],
    last_list: Option<usize>,
    deepest: u8,
}

impl Paths {
    /// Finds the paths and the layout in the first records. `walk` walks the one at a position and
    /// gives its line, or `None` past the last.
    pub(crate) fn lay_out(
        mut walk: impl FnMut(usize, &mut Record) -> Result<Option<u64>, Error>,
        file: &str,
        earlier: Option<&Settled>,
        options: &Options,
    ) -> Result<(Self, Layout), Error> {
        let mut sample = |paths: Cow<Self>| {
            let (mut record, mut rows) = (Record::on(paths), Vec::new());
            while rows.len() < SAMPLE_ROWS
                && let Some(line) = walk(record.number as usize, &mut record)?
            {
                record.flush(|text, cells| {
                    let cells = cells.iter().map(|cell| text[cell.clone()].to_vec());
                    rows.extend(
                        (rows.len() < SAMPLE_ROWS).then(|| Row { line, cells: cells.collect() }),
                    );
                    Ok(())
                })?;
            }
            let paths = record.paths.into_owned();
            let top = paths.top(rows);
            Ok::<_, Error>((paths, top))
        };
        let empty = Self { nodes: vec![Node::default()], columns: Vec::new() };
        let (mut paths, mut top) = sample(Cow::Owned(empty))?;
        if top.in_list.contains(&true)
            && let Some(action) = action_column(&top, options)?
        {
            paths.unnest(action);
            (_, top) = sample(Cow::Borrowed(&paths))?;
            top.bare_items = Some(paths.nodes[paths.columns[action]].is_list);
        }
        let layout = Layout::new(&top, file, earlier, options)?;
        paths.keep(&layout.used());
        Ok((paths, layout))
    }

    fn top(&self, rows: Vec<Row>) -> Top {
        let cells = self.columns.iter().map(|&node| self.nodes[node].name.clone()).collect();
        let in_list = |&node: &usize| self.lineage(node).any(|node| self.nodes[node].is_list);
        Top {
            header: Row { line: rows.first().map_or(1, |row| row.line), cells },
            whole: rows.len() < SAMPLE_ROWS,
            rows,
            in_list: self.columns.iter().map(in_list).collect(),
            ..Top::default()
        }
    }

    /// A node and all above it.
    fn lineage(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |&node| (node > 0).then(|| self.nodes[node].parent))
    }

    fn unnest(&mut self, action: usize) {
        let leaf = self.columns[action];
        for node in self.lineage(leaf).collect::<Vec<_>>() {
            self.nodes[node].unnested = self.nodes[node].is_list;
        }
        // A list of times beside a list of actions goes with it item by item.
        let Node { parent, lengths, is_list, .. } = self.nodes[leaf];
        let alone = self.nodes.iter().filter(|node| node.unnested).count() == 1;
        for node in self.nodes.iter_mut().skip(1).filter(|_| is_list && alone) {
            node.unnested |= node.is_list && (node.parent, node.lengths) == (parent, lengths);
        }
        for node in 0..self.nodes.len() {
            self.nodes[node].depth =
                self.lineage(node).filter(|&above| self.nodes[above].unnested).count() as u8;
        }
    }

    /// From now on, walks pass over all that leads to none of these columns.
    fn keep(&mut self, columns: &[usize]) {
        self.nodes.iter_mut().for_each(|node| node.unread = true);
        for &column in columns {
            for node in self.lineage(self.columns[column]).collect::<Vec<_>>() {
                self.nodes[node].unread = false;
            }
        }
    }

    /// Whether a column is more than a plain key of the record.
    #[cfg(feature = "arrow")]
    pub(crate) fn is_nested(&self, column: usize) -> bool {
        let node = &self.nodes[self.columns[column]];
        node.level > 1 || node.is_list
    }

    /// The position among the record's own keys of the one that holds a column.
    #[cfg(feature = "arrow")]
    pub(crate) fn root(&self, column: usize) -> usize {
        let root = self.lineage(self.columns[column]).find(|&node| self.nodes[node].level == 1);
        self.nodes[0].children.binary_search(&root.unwrap_or(0)).unwrap_or(0)
    }

    /// Those of several columns, in order and once each.
    #[cfg(feature = "arrow")]
    pub(crate) fn roots(&self, columns: &[usize]) -> Vec<usize> {
        let roots: std::collections::BTreeSet<_> =
            columns.iter().map(|&column| self.root(column)).collect();
        roots.into_iter().collect()
    }

    /// The node of the record's own key at a position.
    #[cfg(feature = "arrow")]
    pub(crate) fn node_of_root(&self, root: usize) -> usize {
        self.nodes[0].children[root]
    }

    fn add(&mut self, parent: usize, key: &[u8]) -> usize {
        let (child, above) = (self.nodes.len(), &mut self.nodes[parent]);
        above.keys.intern(key);
        above.children.push(child);
        let name =
            if above.name.is_empty() { key.to_vec() } else { [&above.name, key].join(&b'.') };
        let level = above.level + 1;
        self.nodes.push(Node { name, parent, level, ..Node::default() });
        child
    }
}

impl<'a> Record<'a> {
    pub(crate) fn new(paths: &'a Paths) -> Self {
        Self::on(Cow::Borrowed(paths))
    }

    fn on(paths: Cow<'a, Paths>) -> Self {
        Self {
            cells: vec![0..0; paths.columns.len()],
            deepest: paths.nodes.iter().map(|node| node.depth).max().unwrap_or(0),
            paths,
            number: 0,
            text: Vec::new(),
            items: Vec::new(),
            inner: Vec::new(),
            open: Default::default(),
            last_list: None,
        }
    }

    /// The node under a key, unless it is to be passed over. `place` is the key's position, at which
    /// it mostly stands in every record.
    #[inline(always)]
    pub(crate) fn child(&mut self, node: usize, key: &[u8], place: usize) -> Option<usize> {
        let Node { keys, children, .. } = &self.paths.nodes[node];
        match children.get(place).filter(|_| keys.bytes(place as u32) == key) {
            Some(&child) => (!self.paths.nodes[child].unread).then_some(child),
            None => self.child_elsewhere(node, key),
        }
    }

    fn child_elsewhere(&mut self, node: usize, key: &[u8]) -> Option<usize> {
        let Node { keys, children, level, .. } = &self.paths.nodes[node];
        if let Some(found) = keys.find(key) {
            return Some(children[found as usize]).filter(|&child| !self.paths.nodes[child].unread);
        }
        let has_room = *level < DEEPEST && self.paths.nodes.len() < MOST_NESTED_COLUMNS;
        match &mut self.paths {
            Cow::Owned(paths) if has_room => Some(paths.add(node, key)),
            _ => None,
        }
    }

    /// The node of a table's own column, whose name need not be unique.
    #[cfg(feature = "arrow")]
    pub(crate) fn root(&mut self, place: usize, name: &[u8]) -> usize {
        match &mut self.paths {
            Cow::Owned(paths) if place == paths.nodes[0].children.len() => paths.add(0, name),
            paths => paths.node_of_root(place),
        }
    }

    /// Opens the next item of a list.
    #[inline]
    pub(crate) fn item(&mut self, node: usize) {
        if let Cow::Owned(paths) = &mut self.paths {
            let list = &mut paths.nodes[node];
            list.is_list = true;
            list.lengths = list.lengths.wrapping_mul(1_000_003).wrapping_add(self.number + 1);
        }
        let Node { unnested, depth, .. } = self.paths.nodes[node];
        if unnested {
            // A list beside the first starts again at the first item.
            let item = match self.last_list.replace(node) {
                Some(last) if self.deepest == 1 => {
                    if last == node {
                        self.open[1] + 1
                    } else {
                        0
                    }
                }
                _ => self.items.len(),
            };
            self.items.resize(self.items.len().max(item + 1), depth);
            self.open[usize::from(depth)] = item;
        }
    }

    /// Opens an item for a lone value that stands where other records have a list.
    #[inline]
    pub(crate) fn lone_item(&mut self, node: usize) {
        if self.paths.nodes[node].unnested {
            self.item(node);
        }
    }

    /// Takes a value, which is empty for null.
    #[inline(always)]
    pub(crate) fn value(&mut self, node: usize, text: &[u8]) {
        if let Cow::Owned(paths) = &mut self.paths
            && paths.nodes[node].column.is_none()
        {
            paths.nodes[node].column = Some(paths.columns.len());
            paths.columns.push(node);
            self.cells.push(0..0);
        }
        let Node { column: Some(column), depth, .. } = self.paths.nodes[node] else { return };
        let span = self.text.len()..self.text.len() + text.len();
        if depth > 0 {
            self.inner.push((self.open[usize::from(depth)], column, span));
        } else if self.cells[column].is_empty() {
            self.cells[column] = span;
        } else {
            return;
        }
        self.text.extend_from_slice(text);
    }

    /// Adds the record's rows to a table, and starts anew.
    #[inline]
    pub(crate) fn push_to(&mut self, rows: &mut Rows, line: u64) -> Result<(), Error> {
        rows.begin_record();
        self.flush(|text, cells| {
            if text.len() > MAX_FIELD_BYTES && cells.iter().any(|cell| cell.len() > MAX_FIELD_BYTES)
            {
                return Err(Cause::LongField.at(line));
            }
            rows.push(line, |column| &text[cells[column].clone()], [None; 2])
        })
    }

    /// Hands over the record's rows, each as a text and the cells' places in it, and starts anew.
    /// A record with no items is one row, so that it can be counted as left out.
    #[inline]
    fn flush(
        &mut self,
        mut row: impl FnMut(&[u8], &[Range<usize>]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        if !self.items.contains(&self.deepest) {
            row(&self.text, &self.cells)?;
        } else {
            self.inner.sort_by_key(|&(item, ..)| item);
            let mut values = self.inner.iter().peekable();
            let mut filled: Vec<(u8, usize)> = Vec::new();
            for (item, &depth) in self.items.iter().enumerate() {
                while let Some((_, column)) = filled.pop_if(|(at, _)| *at >= depth) {
                    self.cells[column] = 0..0;
                }
                while let Some((_, column, span)) = values.next_if(|value| value.0 == item) {
                    if self.cells[*column].is_empty() {
                        self.cells[*column] = span.clone();
                        filled.push((depth, *column));
                    }
                }
                if depth == self.deepest {
                    row(&self.text, &self.cells)?;
                }
            }
        }
        self.number += 1;
        self.last_list = None;
        self.text.clear();
        self.cells.fill(0..0);
        self.items.clear();
        self.inner.clear();
        Ok(())
    }
}
