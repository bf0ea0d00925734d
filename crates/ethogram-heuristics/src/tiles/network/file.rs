//! The weight file: a header, the numbers in little-endian order, and a checksum of all that.

use ethogram_puzzle::Size;
use twox_hash::XxHash64;

use super::{HIDDEN, Head, SUMS, TileNetwork};
use crate::Error;
use crate::error::FileKind;

const MAGIC: &[u8] = b"ethogram weights";
const FORMAT_VERSION: u16 = 1;

impl TileNetwork {
    /// Whether these bytes begin as a weight file does.
    pub fn is_weight_file(bytes: &[u8]) -> bool {
        bytes.starts_with(MAGIC)
    }

    /// The bytes of a weight file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = MAGIC.to_vec();
        let header = [FORMAT_VERSION.into(), self.size.width(), self.size.height(), SUMS, HIDDEN];
        bytes.extend(header.iter().flat_map(|&number| (number as u16).to_le_bytes()));
        bytes.extend(self.rows.iter().flat_map(|row| row.0).flat_map(i16::to_le_bytes));
        bytes.extend(self.head.second.as_flattened().iter().map(|&weight| weight as u8));
        bytes.extend(self.head.clone().floats().flat_map(|float| float.to_le_bytes()));
        bytes.extend(XxHash64::oneshot(0, &bytes).to_le_bytes());
        bytes
    }

    /// Reads and checks what [`to_bytes`](Self::to_bytes) wrote.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let damaged = |cause: &str| FileKind::Weights.damaged(cause);
        let (checked, checksum) =
            bytes.split_last_chunk().ok_or_else(|| damaged("it is too short"))?;
        let (header, body) =
            (checked.strip_prefix(MAGIC).and_then(<[u8]>::split_first_chunk::<10>))
                .ok_or_else(|| damaged("it has no header"))?;
        let [version, width, height, sums, hidden] = std::array::from_fn(|field| {
            usize::from(u16::from_le_bytes(header.as_chunks().0[field]))
        });
        crate::error::check_version(version as u64, FORMAT_VERSION.into())?;
        if XxHash64::oneshot(0, checked) != u64::from_le_bytes(*checksum) {
            return Err(damaged("its checksum is wrong"));
        }
        let mut network = Self::zeroed(Size::new(width, height)?);
        let (first, second) = (size_of_val(&network.rows[..]), size_of_val(&network.head.second));
        if [sums, hidden, body.len()]
            != [SUMS, HIDDEN, first + second + 4 * network.head.floats().count()]
        {
            return Err(damaged("its layers have another shape"));
        }
        let weights = network.rows.iter_mut().flat_map(|row| &mut row.0);
        weights
            .zip(body.as_chunks().0)
            .for_each(|(weight, &bytes)| *weight = i16::from_le_bytes(bytes));
        let weights = network.head.second.as_flattened_mut().iter_mut();
        weights.zip(&body[first..]).for_each(|(weight, &byte)| *weight = byte as i8);
        for (float, &bytes) in network.head.floats().zip(body[first + second..].as_chunks().0) {
            *float = f32::from_le_bytes(bytes);
        }
        if network.head.floats().all(|float| float.abs() < 1e6) {
            Ok(network)
        } else {
            Err(damaged("a weight is out of range"))
        }
    }
}

impl Head {
    fn floats(&mut self) -> impl Iterator<Item = &mut f32> {
        let Self { scales, second_biases, third, third_biases, last, last_bias, .. } = self;
        let rows = [scales, second_biases].into_iter().chain(third).chain([third_biases, last]);
        rows.flatten().chain([last_bias])
    }
}
