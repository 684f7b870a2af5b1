pub(super) const ROWS: &[super::table::Row] = &[];
