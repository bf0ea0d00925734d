//! Walks the structs, lists and maps of an Arrow column.

use std::ops::Range;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, OffsetSizeTrait};
use arrow_schema::{DataType, Field};

use super::cells::Cells;
use crate::Cause;
use crate::nested::Record;

/// A column, with the text of its values made when they are first needed.
pub(super) struct Tree {
    array: ArrayRef,
    field: Field,
    shape: Shape,
}

enum Shape {
    Leaf(std::cell::OnceCell<Option<Cells>>),
    Struct(Vec<Tree>),
    /// Each row's items.
    List(Vec<Range<usize>>, Box<Tree>),
}

impl Tree {
    pub(super) fn new(array: &ArrayRef, field: &Field) -> Self {
        let shape = match array.data_type() {
            DataType::Struct(fields) => {
                let columns = array.as_struct().columns().iter().zip(fields);
                Shape::Struct(columns.map(|(column, field)| Self::new(column, field)).collect())
            }
            DataType::List(item) => {
                list(array.as_list::<i32>().value_offsets(), array.as_list::<i32>().values(), item)
            }
            DataType::LargeList(item) => {
                list(array.as_list::<i64>().value_offsets(), array.as_list::<i64>().values(), item)
            }
            DataType::FixedSizeList(item, size) => {
                let offsets: Vec<i64> =
                    (0..=array.len() as i64).map(|row| row * i64::from(*size)).collect();
                list(&offsets, array.as_fixed_size_list().values(), item)
            }
            DataType::Map(item, _) => {
                let entries: ArrayRef = std::sync::Arc::new(array.as_map().entries().clone());
                list(array.as_map().value_offsets(), &entries, item)
            }
            _ => Shape::Leaf(Default::default()),
        };
        Self { array: array.clone(), field: field.clone(), shape }
    }

    /// Adds a row's values under `node`. In a sample, a value that has no text stands as its type
    /// and row, so that a column of such times is chosen and then refused, not passed over.
    pub(super) fn walk(
        &self,
        row: usize,
        node: usize,
        record: &mut Record,
        sampling: bool,
    ) -> Result<(), Cause> {
        match &self.shape {
            Shape::Leaf(_) => match self.text(row) {
                Some(text) => record.value(node, text),
                None if sampling => {
                    record.value(node, format!("{} {row}", self.field.data_type()).as_bytes())
                }
                None => return Err(unusable(&self.field)),
            },
            _ if self.array.is_null(row) => {}
            Shape::Struct(fields) => {
                for (place, field) in fields.iter().enumerate() {
                    if let Some(child) = record.child(node, field.field.name().as_bytes(), place) {
                        field.walk(row, child, record, sampling)?;
                    }
                }
            }
            Shape::List(spans, items) => {
                for (place, item) in spans[row].clone().enumerate() {
                    match self.pair() {
                        Some([key, value]) => {
                            if let Some(child) =
                                record.child(node, key.text(item).unwrap_or(&[]), place)
                            {
                                value.walk_unwrapped(item, child, record, sampling)?;
                            }
                        }
                        None => {
                            if !matches!(items.shape, Shape::List(..)) {
                                record.item(node);
                            }
                            items.walk(item, node, record, sampling)?;
                        }
                    }
                }
            }
        }
        Ok(())
    }

    /// BigQuery wraps the value of a pair in a struct with a field for each type.
    fn walk_unwrapped(
        &self,
        row: usize,
        node: usize,
        record: &mut Record,
        sampling: bool,
    ) -> Result<(), Cause> {
        match &self.shape {
            Shape::Struct(fields) if self.array.is_valid(row) => {
                fields.iter().try_for_each(|field| field.walk(row, node, record, sampling))
            }
            _ => self.walk(row, node, record, sampling),
        }
    }

    /// The keys and values of a map, or of a list that stands for one.
    fn pair(&self) -> Option<&[Tree; 2]> {
        let Shape::List(_, items) = &self.shape else { return None };
        let Shape::Struct(fields) = &items.shape else { return None };
        let pair: &[Tree; 2] = fields[..].try_into().ok()?;
        let named = pair[0].field.name() == "key" && pair[1].field.name() == "value";
        (named || matches!(self.array.data_type(), DataType::Map(..))).then_some(pair)
    }

    fn text(&self, row: usize) -> Option<&[u8]> {
        let Shape::Leaf(cells) = &self.shape else { return None };
        Some(cells.get_or_init(|| Cells::of(&self.array, &self.field)).as_ref()?.get(row))
    }
}

/// A slice of a list still carries all the items, so only its own are kept.
fn list<O: OffsetSizeTrait>(offsets: &[O], items: &ArrayRef, field: &Field) -> Shape {
    let (first, last) = (offsets[0].as_usize(), offsets[offsets.len() - 1].as_usize());
    let spans =
        offsets.windows(2).map(|pair| pair[0].as_usize() - first..pair[1].as_usize() - first);
    Shape::List(spans.collect(), Box::new(Tree::new(&items.slice(first, last - first), field)))
}

pub(super) fn unusable(field: &Field) -> Cause {
    Cause::NestedColumn { name: field.name().clone(), data_type: field.data_type().to_string() }
}
