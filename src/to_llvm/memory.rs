//! Pointers, atomics and the ops that have only an effect.
//!
//! ```text
//! spirv.AtomicIAdd %p, %x                      ->    llvm.atomicrmw add %p, %x seq_cst
//! spirv.AccessChain %p[%i], with stride=16     ->    llvm.getelementptr %p[%i] over !llvm.array<16 x i8>
//! spirv.CopyMemory %to, %from                  ->    spirv.Store %to, (spirv.Load %from)
//! ```

use super::rewriter::{Rewriter, pointee};
use spirvify_mlir::{Attribute, Type, Value};
use spirvify_types::Element;

/// LLVM's strongest ordering, which serves for all of SPIR-V's.
const SEQUENTIALLY_CONSISTENT: i64 = 7;

/// The number of each atomic's `LLVM::AtomicBinOp`.
const ATOMICS: [(&str, i64); 13] = [
    ("AtomicExchange", 0),
    ("AtomicIAdd", 1),
    ("AtomicIIncrement", 1),
    ("AtomicISub", 2),
    ("AtomicIDecrement", 2),
    ("AtomicAnd", 3),
    ("AtomicOr", 5),
    ("AtomicXor", 6),
    ("AtomicSMax", 7),
    ("AtomicSMin", 8),
    ("AtomicUMax", 9),
    ("AtomicUMin", 10),
    ("EXT.AtomicFAdd", 11),
];

/// An index of `llvm.getelementptr` that is an operand.
const DYNAMIC_INDEX: i32 = i32::MIN;

/// Upstream's access chains ignore offsets and strides, or refuse them.
fn has_stated_layout(ty: Type<'_>) -> bool {
    let contents = ty.contents();
    let is_pointer = |ty: &Type| ty.contents().storage_class.is_some();
    contents.stride.is_some()
        || !contents.offsets.is_empty()
        || contents
            .members
            .into_iter()
            .filter(|member| !is_pointer(member))
            .any(has_stated_layout)
}

fn constant_index(index: Value<'_>) -> Option<usize> {
    let mut words = Vec::new();
    index
        .defining_op()?
        .attribute("value")?
        .read_words(&mut words)
        .then(|| words[0] as usize)
}

impl<'c> Rewriter<'_, 'c> {
    /// For an op without a result. `None` leaves it to upstream.
    pub(super) fn effect(&self, name: &str) -> Option<()> {
        match name {
            "CopyMemory" => {
                let (target, source) = (self.op.operand(0), self.op.operand(1));
                self.inserter.op(
                    "spirv.Store",
                    &[target, self.spirv("Load", &[source], pointee(source.ty()))],
                    &[],
                )
            }
            "MemoryBarrier" => {
                self.inserter
                    .op("llvm.fence", &[], &[("ordering", self.ordering())])
            }
            "Unreachable" => self.inserter.op("llvm.unreachable", &[], &[]),
            _ => return None,
        };
        Some(())
    }

    /// The new result; `None` leaves the op to upstream.
    pub(super) fn memory(&self, name: &str) -> Option<Value<'c>> {
        let (x, ty): (Vec<_>, _) = (self.op.operands().collect(), self.result_type());
        if let Some(&(_, kind)) = ATOMICS.iter().find(|(atomic, _)| *atomic == name) {
            // An increment or decrement has no such operand.
            let operand = x.get(1).copied().unwrap_or_else(|| self.literal(ty, 1.0));
            let attributes = [
                ("bin_op", self.integer(64, kind)),
                ("ordering", self.ordering()),
            ];
            return Some(self.llvm("atomicrmw", &[x[0], operand], ty, &attributes));
        }
        Some(match name {
            "AtomicCompareExchange" | "AtomicCompareExchangeWeak" => {
                self.compare_exchange(x[0], x[2], x[1])
            }
            "AccessChain" if has_stated_layout(pointee(x[0].ty())) => self.access(x[0], &x[1..])?,
            "PtrAccessChain" | "InBoundsPtrAccessChain" => {
                let element = self.shared.llvm_type(pointee(x[0].ty()))?;
                self.access(
                    self.offset(x[0], element, &[DYNAMIC_INDEX], &x[1..2]),
                    &x[2..],
                )?
            }
            "ConvertUToPtr" => self.llvm("inttoptr", &x, ty, &[]),
            "ConvertPtrToU" => self.llvm("ptrtoint", &x, ty, &[]),
            // The initial value of an array or struct becomes a store.
            "Variable" if !x.is_empty() && !x[0].ty().contents().members.is_empty() => {
                let variable =
                    self.inserter
                        .value("spirv.Variable", &[], ty, &self.op.attributes().entries());
                self.inserter.op("spirv.Store", &[variable, x[0]], &[]);
                variable
            }
            _ => return None,
        })
    }

    fn ordering(&self) -> Attribute<'c> {
        self.integer(64, SEQUENTIALLY_CONSISTENT)
    }

    fn compare_exchange(
        &self,
        pointer: Value<'c>,
        expected: Value<'c>,
        new: Value<'c>,
    ) -> Value<'c> {
        let pair = Type::llvm_pair(self.converted(new.ty()), self.number_type(Element::BOOL));
        let orderings = [
            ("success_ordering", self.ordering()),
            ("failure_ordering", self.ordering()),
        ];
        let outcome = self.llvm("cmpxchg", &[pointer, expected, new], pair, &orderings);
        let first = [(
            "position",
            Attribute::dense_i64_array(self.op.context(), &[0]),
        )];
        self.llvm("extractvalue", &[outcome], new.ty(), &first)
    }

    /// The result keeps the type of `base`.
    fn offset(
        &self,
        base: Value<'c>,
        element: Type<'c>,
        indices: &[i32],
        dynamic: &[Value<'c>],
    ) -> Value<'c> {
        let indices = Attribute::dense_i32_array(self.op.context(), indices);
        let attributes = [
            ("elem_type", Attribute::of_type(element)),
            ("rawConstantIndices", indices),
        ];
        self.llvm(
            "getelementptr",
            &[&[base], dynamic].concat(),
            base.ty(),
            &attributes,
        )
    }

    /// One step for each index, in bytes where the type states them.
    fn access(&self, base: Value<'c>, indices: &[Value<'c>]) -> Option<Value<'c>> {
        let (mut pointer, mut ty) = (base, pointee(base.ty()));
        for &index in indices {
            let contents = ty.contents();
            (pointer, ty) = if contents.is_struct {
                let member = constant_index(index)?;
                let address = match contents.offsets.get(member) {
                    Some(&bytes) => self.offset(
                        pointer,
                        self.number_type(Element::Int(8)),
                        &[bytes as i32],
                        &[],
                    ),
                    None => self.offset(
                        pointer,
                        self.shared.llvm_type(ty)?,
                        &[0, member as i32],
                        &[],
                    ),
                };
                (address, contents.members[member])
            } else {
                let element = contents
                    .members
                    .first()
                    .copied()
                    .unwrap_or_else(|| ty.element());
                let padded = contents.stride.map(|stride| self.bytes_type(stride));
                let step = padded.or_else(|| self.shared.llvm_type(element))?;
                (
                    self.offset(pointer, step, &[DYNAMIC_INDEX], &[index]),
                    element,
                )
            };
        }
        Some(self.cast(
            self.cast(pointer, self.converted(pointer.ty())),
            self.result_type(),
        ))
    }
}
