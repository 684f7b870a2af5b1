//! The `fastmath` flags of `arith`.

use crate::mlir::Attribute;

bitflags::bitflags! {
    /// The names are MLIR's, apart from case.
    #[derive(Clone, Copy, PartialEq, Eq, Hash)]
    pub struct FastMath: u8 {
        const REASSOC = 1;
        const NNAN = 1 << 1;
        const NINF = 1 << 2;
        const NSZ = 1 << 3;
        const ARCP = 1 << 4;
        const CONTRACT = 1 << 5;
        const AFN = 1 << 6;
        const FAST = (1 << 7) - 1;
    }
}

impl FastMath {
    pub const NONE: Self = Self::empty();

    /// Reads `#arith.fastmath<...>`. This prints the attribute, so callers keep the answer.
    pub fn of(attribute: Attribute<'_>) -> Self {
        attribute.keyword().split(',').filter_map(|name| Self::from_name(&name.trim().to_uppercase())).collect()
    }
}
