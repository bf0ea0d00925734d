use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

/// A list of strings in one allocation, such as a log's case ids.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Texts {
    joined: String,
    ends: Vec<usize>,
}

impl Texts {
    /// `"1"`, `"2"` and so on up to `count`: the ids of cases that have none.
    pub fn numbered(count: usize) -> Self {
        use std::fmt::Write;
        let mut texts = Self::default();
        for number in 1..=count {
            let _ = write!(texts.joined, "{number}");
            texts.ends.push(texts.joined.len());
        }
        texts
    }

    /// Appends a string.
    pub fn push(&mut self, text: &str) {
        self.joined.push_str(text);
        self.ends.push(self.joined.len());
    }

    /// The number of strings.
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// The strings in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> {
        (0..self.len()).map(|index| &self[index])
    }
}

impl std::ops::Index<usize> for Texts {
    type Output = str;

    fn index(&self, index: usize) -> &str {
        &self.joined[span(&self.ends, index)]
    }
}

impl<S: AsRef<str>> FromIterator<S> for Texts {
    fn from_iter<I: IntoIterator<Item = S>>(strings: I) -> Self {
        let mut texts = Self::default();
        strings.into_iter().for_each(|text| texts.push(text.as_ref()));
        texts
    }
}

#[inline]
fn span(ends: &[usize], index: usize) -> std::ops::Range<usize> {
    index.checked_sub(1).map_or(0, |before| ends[before])..ends[index]
}

/// Numbers distinct byte strings from 0, in order of first appearance.
#[derive(Clone, Debug, Default)]
pub struct Interner {
    joined: Vec<u8>,
    ends: Vec<usize>,
    table: HashTable<u32>,
    hasher: RandomState,
}

impl Interner {
    /// The number of `bytes`, which is new if they were not seen before.
    #[inline]
    pub fn intern(&mut self, bytes: &[u8]) -> u32 {
        self.find(bytes).unwrap_or_else(|| self.insert(bytes))
    }

    fn insert(&mut self, bytes: &[u8]) -> u32 {
        let Self { joined, ends, table, hasher } = self;
        let number = ends.len() as u32;
        joined.extend_from_slice(bytes);
        ends.push(joined.len());
        let rehash = |&known: &u32| hasher.hash_one(&joined[span(ends, known as usize)]);
        table.insert_unique(hasher.hash_one(bytes), number, rehash);
        number
    }

    /// The number of `bytes`, if they were seen.
    #[inline]
    pub fn find(&self, bytes: &[u8]) -> Option<u32> {
        self.table.find(self.hasher.hash_one(bytes), |&known| self.bytes(known) == bytes).copied()
    }

    /// The string with this number. Panics if it was never given out.
    #[inline]
    pub fn bytes(&self, number: u32) -> &[u8] {
        &self.joined[span(&self.ends, number as usize)]
    }

    /// The number of distinct strings.
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// The strings in the order of their numbers.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[u8]> + Clone {
        (0..self.len() as u32).map(|number| self.bytes(number))
    }
}
