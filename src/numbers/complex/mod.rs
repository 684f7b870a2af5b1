use super::Num;
use crate::types::Element;
pub(super) const ROWS: &[super::table::Row] = &[];
impl Num<'_> {
    pub fn real(self) -> Self {
        Self { val: self.val.operand(0), element: Element::Float(self.format()) }
    }
    pub fn imaginary(self) -> Self {
        Self { val: self.val.operand(1), element: Element::Float(self.format()) }
    }
}
