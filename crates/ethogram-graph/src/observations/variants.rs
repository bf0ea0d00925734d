use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use super::between;
use crate::texts::widened;

/// The distinct sequences among the cases.
pub(super) struct Distinct {
    pub(super) events: Vec<u32>,
    pub(super) offsets: Vec<u32>,
    pub(super) counts: Vec<u32>,
    pub(super) of_case: Vec<u32>,
}

impl Distinct {
    /// Moves each new sequence to the front of `events`, over the repeats before it.
    pub(super) fn find(mut events: Vec<u32>, case_offsets: &[u32]) -> Self {
        let (mut offsets, mut counts) = (vec![0], Vec::new());
        let (mut table, hasher) = (HashTable::<(u32, u32)>::new(), RandomState::default());
        // Keeping half of the hash spares reading every sequence again when the table grows.
        let mut variant_of = |case: usize| {
            let rows = between(case_offsets, case);
            let hash = hasher.hash_one(&events[rows.clone()]) as u32;
            let same = |&(variant, known): &(u32, u32)| {
                known == hash && events[between(&offsets, variant as usize)] == events[rows.clone()]
            };
            if let Some(&(variant, _)) = table.find(widened(hash), same) {
                counts[variant as usize] += 1;
                return variant;
            }
            let (variant, start) = (counts.len() as u32, offsets[counts.len()]);
            offsets.push(start + rows.len() as u32);
            events.copy_within(rows, start as usize);
            counts.push(1);
            table.insert_unique(widened(hash), (variant, hash), |&(_, known)| widened(known));
            variant
        };
        let of_case = (0..case_offsets.len() - 1).map(&mut variant_of).collect();
        events.truncate(offsets[counts.len()] as usize);
        events.shrink_to_fit();
        Self { events, offsets, counts, of_case }
    }
}
