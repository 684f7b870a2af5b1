//! What a float operation may assume.

bitflags::bitflags! {
    /// The names and the bits are those of `arith`'s `fastmath` flags.
    #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
    pub struct FastMath: u8 {
        const REASSOC = 1;
        const NNAN = 1 << 1;
        const NINF = 1 << 2;
        const NSZ = 1 << 3;
        const ARCP = 1 << 4;
        const CONTRACT = 1 << 5;
        const AFN = 1 << 6;
    }
}

impl FastMath {
    pub const NONE: Self = Self::empty();
}
