//! Memory for code that runs in this process.

/// Enough for the natural alignment of a vector element of a thousand lanes.
const ALIGNMENT: usize = 8192;

/// A copy of some bytes, at an address that suits any element.
pub struct Aligned(Vec<u8>);

impl Aligned {
    pub fn new(bytes: &[u8]) -> Self {
        let mut aligned = Self(vec![0; bytes.len() + ALIGNMENT]);
        aligned.bytes()[..bytes.len()].copy_from_slice(bytes);
        aligned
    }

    pub fn bytes(&mut self) -> &mut [u8] {
        let start = self.0.as_ptr().align_offset(ALIGNMENT);
        &mut self.0[start..]
    }
}
