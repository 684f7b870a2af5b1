//! Reading affine maps, sets and expressions.

use crate::handles::{AffineExpr, AffineMap, IntegerSet};
use mlir_sys::*;

pub enum AffineNode<'c> {
    Dimension(usize),
    Symbol(usize),
    Constant(i64),
    Binary(AffineOperator, AffineExpr<'c>, AffineExpr<'c>),
}

#[derive(Clone, Copy)]
pub enum AffineOperator {
    Add,
    Mul,
    Mod,
    FloorDiv,
    CeilDiv,
}

impl<'c> AffineMap<'c> {
    pub fn dimension_count(self) -> usize {
        // SAFETY: the map is live.
        unsafe { mlirAffineMapGetNumDims(self.raw()) as usize }
    }

    /// Dimensions and symbols together.
    pub fn input_count(self) -> usize {
        // SAFETY: the map is live.
        unsafe { mlirAffineMapGetNumInputs(self.raw()) as usize }
    }

    pub fn results(self) -> impl ExactSizeIterator<Item = AffineExpr<'c>> {
        // SAFETY: the map is live.
        let count = unsafe { mlirAffineMapGetNumResults(self.raw()) };
        // SAFETY: each position is in range; the context owns expressions.
        (0..count)
            .map(move |i| unsafe { AffineExpr::from_raw(mlirAffineMapGetResult(self.raw(), i)) })
    }

    /// For each result, the dimension that it is, if it is a bare dimension.
    pub fn result_dimensions(self) -> Vec<Option<usize>> {
        let dimension = |expr: AffineExpr| match expr.node() {
            AffineNode::Dimension(position) => Some(position),
            _ => None,
        };
        self.results().map(dimension).collect()
    }
}

impl<'c> IntegerSet<'c> {
    pub fn dimension_count(self) -> usize {
        // SAFETY: the set is live.
        unsafe { mlirIntegerSetGetNumDims(self.raw()) as usize }
    }

    /// Each expression, and whether it must equal zero rather than be at least zero.
    pub fn constraints(self) -> impl Iterator<Item = (AffineExpr<'c>, bool)> {
        // SAFETY: the set is live.
        let count = unsafe { mlirIntegerSetGetNumConstraints(self.raw()) };
        // SAFETY: each position is in range; the context owns expressions.
        (0..count).map(move |i| unsafe {
            (
                AffineExpr::from_raw(mlirIntegerSetGetConstraint(self.raw(), i)),
                mlirIntegerSetIsConstraintEq(self.raw(), i),
            )
        })
    }
}

impl<'c> AffineExpr<'c> {
    pub fn node(self) -> AffineNode<'c> {
        let raw = self.raw();
        // SAFETY: each expression is read as what it was just found to be.
        unsafe {
            let binary = |operator| {
                AffineNode::Binary(
                    operator,
                    Self::from_raw(mlirAffineBinaryOpExprGetLHS(raw)),
                    Self::from_raw(mlirAffineBinaryOpExprGetRHS(raw)),
                )
            };
            if mlirAffineExprIsADim(raw) {
                AffineNode::Dimension(mlirAffineDimExprGetPosition(raw) as usize)
            } else if mlirAffineExprIsASymbol(raw) {
                AffineNode::Symbol(mlirAffineSymbolExprGetPosition(raw) as usize)
            } else if mlirAffineExprIsAConstant(raw) {
                AffineNode::Constant(mlirAffineConstantExprGetValue(raw))
            } else if mlirAffineExprIsAAdd(raw) {
                binary(AffineOperator::Add)
            } else if mlirAffineExprIsAMul(raw) {
                binary(AffineOperator::Mul)
            } else if mlirAffineExprIsAMod(raw) {
                binary(AffineOperator::Mod)
            } else if mlirAffineExprIsAFloorDiv(raw) {
                binary(AffineOperator::FloorDiv)
            } else {
                binary(AffineOperator::CeilDiv)
            }
        }
    }
}
