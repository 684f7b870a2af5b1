//! A hash map from handles that stays in the cache while a walk goes through a huge function.

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};

pub type HandleMap<K, V> = HashMap<K, V, BuildHasherDefault<AddressHasher>>;

/// Ops that follow one another mostly lie close together, so this keeps their buckets close too. The table takes
/// the bucket from the low bits, and tells the entries in it apart by the top seven.
#[derive(Default)]
pub struct AddressHasher(u64);

impl Hasher for AddressHasher {
    fn write_usize(&mut self, address: usize) {
        const TAG: u64 = 0x7f << 57;
        const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
        self.0 = (address as u64 >> 5) | ((address as u64).wrapping_mul(GOLDEN_RATIO) & TAG);
    }

    fn write(&mut self, _: &[u8]) {
        unreachable!("a handle is one address");
    }

    fn finish(&self) -> u64 {
        self.0
    }
}
