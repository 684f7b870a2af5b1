//! For tests: a backend that computes with integers at once, where the real ones make ops.
//!
//! It panics on a fragment of an illegal length, and on a lane that a fragment does not have.

use super::vector::natural_width;
use super::{Backend, Vector};
use spirvify_emulate::numbers::{Combiner, IntPredicate};
use spirvify_mlir::{Operation, Value};
use spirvify_target::Result;
use spirvify_types::{Element, Shape, VectorType};
use std::cell::RefCell;
use std::rc::Rc;

pub const LENGTHS: &[usize] = &[4, 3, 2, 1];
pub const LONG_LENGTHS: &[usize] = &[16, 8, 4, 3, 2, 1];

pub fn vector_type(shape: &[usize]) -> VectorType {
    VectorType::new(Element::Index, shape)
}

/// Of rank 0 to 3.
pub fn random_shape(random: &mut fastrand::Rng) -> Vec<usize> {
    (0..random.usize(..=3))
        .map(|_| random.usize(1..10))
        .collect()
}

/// A fragment is a position in this list of the words of each.
#[derive(Default)]
pub struct Interpreter(RefCell<Vec<Vec<u64>>>);

impl Interpreter {
    fn fragment(&self, words: Vec<u64>) -> usize {
        assert!(
            LENGTHS.contains(&words.len()),
            "a fragment has {} lanes",
            words.len()
        );
        let mut fragments = self.0.borrow_mut();
        fragments.push(words);
        fragments.len() - 1
    }

    pub fn words(&self, fragment: usize) -> Vec<u64> {
        self.0.borrow()[fragment].clone()
    }

    pub fn lanes(&self, vector: &Vector<usize>) -> Vec<u64> {
        let lengths = vector
            .fragments
            .iter()
            .map(|&fragment| self.words(fragment).len());
        assert!(
            lengths.eq(vector.spans().map(|span| span.len())),
            "the fragments do not fit the width"
        );
        vector
            .fragments
            .iter()
            .flat_map(|&fragment| self.words(fragment))
            .collect()
    }

    /// The vector whose lanes count up from `first`.
    pub fn counting(&self, shape: &[usize], first: usize) -> Vector<usize> {
        let ty = vector_type(shape);
        let width = natural_width(&ty, LENGTHS);
        Vector::build(ty, width, |span| {
            self.integers(Element::Index, span.map(|lane| first + lane))
        })
    }

    /// A scalar operand goes to every lane.
    fn lane_by_lane(&self, operands: &[usize], compute: impl Fn(&[u64]) -> u64) -> usize {
        let operands: Vec<_> = operands
            .iter()
            .map(|&operand| self.words(operand))
            .collect();
        let lanes = operands.iter().map(Vec::len).max().expect("an operand");
        let at = |lane| {
            operands
                .iter()
                .map(|words| words[if words.len() == 1 { 0 } else { lane }])
                .collect::<Vec<_>>()
        };
        self.fragment((0..lanes).map(|lane| compute(&at(lane))).collect())
    }
}

impl<'c> Backend<'c> for Interpreter {
    type Fragment = usize;
    type Buffer = ();

    fn lengths(&self) -> &'static [usize] {
        LENGTHS
    }

    fn index_width(&self) -> u32 {
        32
    }

    fn constant(&self, _: Element, words: &[u64]) -> usize {
        self.fragment(words.to_vec())
    }

    fn undefined(&self, _: Element, lanes: usize) -> usize {
        self.fragment(vec![0xdead; lanes])
    }

    /// No value is given away, so that the code for values at run time is what runs.
    fn is_constant(&self, _: usize) -> bool {
        false
    }

    fn as_integer(&self, _: usize) -> Option<i64> {
        None
    }

    fn assemble(&self, picks: &[(usize, usize)]) -> usize {
        self.fragment(
            picks
                .iter()
                .map(|&(fragment, lane)| self.words(fragment)[lane])
                .collect(),
        )
    }

    fn with_lane(&self, fragment: usize, lane: usize, scalar: usize) -> usize {
        let mut words = self.words(fragment);
        words[lane] = self.words(scalar)[0];
        self.fragment(words)
    }

    fn lane_at(&self, fragment: usize, position: usize) -> usize {
        self.assemble(&[(fragment, self.words(position)[0] as usize)])
    }

    fn with_lane_at(&self, fragment: usize, position: usize, scalar: usize) -> usize {
        self.with_lane(fragment, self.words(position)[0] as usize, scalar)
    }

    fn compute(&self, name: &str, operands: &[usize], result: Element) -> usize {
        self.lane_by_lane(operands, |x| match name {
            "arith.addi" => x[0] + x[1],
            "arith.muli" => x[0] * x[1],
            "arith.divui" => x[0] / x[1],
            "arith.remui" => x[0] % x[1],
            "arith.andi" => x[0] & x[1],
            "arith.ori" => x[0] | x[1],
            "arith.shli" => x[0] << x[1],
            "arith.shrui" => x[0] >> x[1],
            "arith.extui" => x[0],
            "arith.trunci" => x[0] % (1 << result.width()),
            "arith.select" => x[if x[0] == 1 { 1 } else { 2 }],
            _ => panic!("no test needs {name}"),
        })
    }

    fn compare(&self, predicate: IntPredicate, left: usize, right: usize) -> usize {
        self.lane_by_lane(&[left, right], |x| match predicate {
            IntPredicate::Eq => (x[0] == x[1]).into(),
            IntPredicate::Slt => (x[0].cast_signed() < x[1].cast_signed()).into(),
            _ => panic!("no test needs this predicate"),
        })
    }

    fn reinterpret(&self, _: usize, _: Element, _: usize) -> Option<usize> {
        None
    }

    fn reduce(&self, how: Combiner, fragment: usize, start: Option<usize>) -> usize {
        let scalars = start
            .into_iter()
            .chain(self.scalars(fragment, self.words(fragment).len()));
        scalars
            .reduce(|left, right| self.combine(how, Element::Index, left, right))
            .expect("a lane")
    }

    fn reduce_at_once(&self, _: Combiner, _: usize) -> Option<usize> {
        None
    }

    fn may_reorder(&self) -> bool {
        false
    }

    // The interpreter has no source ops and no buffers.

    fn vector(&self, _: Value<'c>) -> Result<Rc<Vector<usize>>> {
        unreachable!()
    }

    fn vector_to_update(&self, _: Value<'c>, _: Operation<'c>) -> Result<Rc<Vector<usize>>> {
        unreachable!()
    }

    fn type_of(&self, _: Value<'c>) -> Result<VectorType> {
        unreachable!()
    }

    fn buffer(&self, _: Value<'c>) -> Result<()> {
        unreachable!()
    }

    fn choose(&self, _: usize, _: &dyn Fn() -> usize, _: usize) -> usize {
        unreachable!()
    }

    fn when(&self, _: usize, _: &dyn Fn()) {
        unreachable!()
    }

    fn element_shape(&self, _: &()) -> Shape {
        unreachable!()
    }

    fn size(&self, _: &(), _: usize) -> usize {
        unreachable!()
    }

    fn load(&self, _: &(), _: &[usize], _: usize) -> usize {
        unreachable!()
    }

    fn store(&self, _: &(), _: &[usize], _: usize) {
        unreachable!()
    }

    fn advance(&self, _: usize, _: usize) -> usize {
        unreachable!()
    }
}
