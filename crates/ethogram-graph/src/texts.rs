use std::hash::{BuildHasher, Hasher};

use foldhash::fast::RandomState;
use hashbrown::HashTable;

/// A list of strings in one allocation, such as a log's case ids.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Texts {
    joined: String,
    ends: Vec<usize>,
}

impl Texts {
    /// Numbers as text: the ids of cases that have none.
    pub fn numbered(numbers: std::ops::RangeInclusive<usize>) -> Self {
        use std::fmt::Write;
        let mut texts = Self::default();
        for number in numbers {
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
    /// Numbers with their short hashes, so that growing reads no string again.
    table: HashTable<(u32, u32)>,
    hasher: RandomState,
}

impl Interner {
    /// The number of `bytes`, which is new if they were not seen before.
    #[inline]
    pub fn intern(&mut self, bytes: &[u8]) -> u32 {
        let hash = self.hash(bytes);
        self.find_hashed(bytes, hash).unwrap_or_else(|| self.insert(bytes, hash))
    }

    fn insert(&mut self, bytes: &[u8], hash: u32) -> u32 {
        let number = self.ends.len() as u32;
        self.joined.extend_from_slice(bytes);
        self.ends.push(self.joined.len());
        self.table.insert_unique(widened(hash), (number, hash), |&(_, known)| widened(known));
        number
    }

    /// The number of `bytes`, if they were seen.
    #[inline]
    pub fn find(&self, bytes: &[u8]) -> Option<u32> {
        self.find_hashed(bytes, self.hash(bytes))
    }

    #[inline(always)]
    fn find_hashed(&self, bytes: &[u8], hash: u32) -> Option<u32> {
        let matches =
            |&(number, known): &(u32, u32)| known == hash && same(self.bytes(number), bytes);
        self.table.find(widened(hash), matches).map(|&(number, _)| number)
    }

    #[inline(always)]
    fn hash(&self, bytes: &[u8]) -> u32 {
        let mut hasher = self.hasher.build_hasher();
        hasher.write(bytes);
        hasher.finish() as u32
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

/// The table takes some bits from either end of a hash.
#[inline]
pub(crate) fn widened(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

/// Equality without a call to `memcmp`, which would cost more than comparing a short name does.
#[inline(always)]
fn same(a: &[u8], b: &[u8]) -> bool {
    fn ends<const N: usize>(a: &[u8], b: &[u8]) -> bool {
        (a.first_chunk::<N>() == b.first_chunk()) & (a.last_chunk::<N>() == b.last_chunk())
    }
    a.len() == b.len()
        && match a.len() {
            4..8 => ends::<4>(a, b),
            8..=16 => ends::<8>(a, b),
            _ => a == b,
        }
}

#[test]
fn one_byte_anywhere_makes_names_differ() {
    for length in 1..20 {
        let name = vec![b'a'; length];
        assert!(same(&name, &name) && !same(&name, &name[1..]));
        for place in 0..length {
            let mut other = name.clone();
            other[place] = b'b';
            assert!(!same(&name, &other));
        }
    }
}
