//! The pass `lower-spirv-to-llvm`: upstream's conversion, and the ops that it lacks.
//!
//! ```text
//! spirv.SNegate %a    ->    spirv.ISub %zero, %a    ->    llvm.sub %zero, %a
//! spirv.CL.acos %a    ->    llvm.intr.acos(%a)
//! ```
//!
//! One walk rewrites those ops into SPIR-V ops that upstream has, or into LLVM ops behind casts.
//! Upstream's pass then converts the rest, and the casts cancel.

mod arithmetic;
mod control;
mod memory;
mod symbols;

use rustc_hash::{FxHashMap, FxHashSet};
use spirvify_mlir::{Attribute, Editor, Inserter, InsertionPoint, Operation, OptionInfo, PassInfo, PassOptions, Root, Type, TypeKind, Value};
use spirvify_types::Element;
use std::cell::{Cell, RefCell};

const CLIENT_API: OptionInfo =
    OptionInfo::new("client-api", "Unknown", "The API whose address spaces stand for the storage classes");

pub const PASS: PassInfo = PassInfo {
    name: "lower-spirv-to-llvm",
    description: "Convert SPIR-V to the LLVM dialect, with the ops that convert-spirv-to-llvm lacks",
    options: &[CLIENT_API],
    dependent_dialects: &["llvm", "spirv"],
    run,
};

fn run(root: &mut Root<'_>, options: &PassOptions) -> bool {
    let client_api = options.text(&CLIENT_API);
    let has_casts = root.edit(|editor, root| {
        let shared = Shared { editor, client_api, types: RefCell::default(), has_casts: Cell::new(false) };
        symbols::rewrite(&shared, root);
        drop_repeated_modes(editor, root);
        // These stand directly in modules, so finding them takes no walk through the code.
        let in_modules = root.modules().into_iter().flat_map(Operation::children);
        for function in in_modules.chain([root]).filter(|op| op.name() == "spirv.func") {
            control::flatten(editor, function);
        }
        root.walk(|op| Rewriter::before(&shared, op).rewrite());
        shared.has_casts.get()
    });
    let clean_up = if has_casts { ",reconcile-unrealized-casts" } else { "" };
    root.run_unverified(&format!("convert-spirv-to-llvm{{client-api={client_api}}}{clean_up}"))
}

/// A float mode comes once for each width, but upstream makes a global that is named after the mode alone.
fn drop_repeated_modes<'c>(editor: &Editor<'c>, root: Operation<'c>) {
    let mut seen = FxHashSet::default();
    for mode in root.modules().into_iter().flat_map(|module| module.children_named("spirv.ExecutionMode")) {
        if !seen.insert((mode.parent(), mode.required("fn"), mode.required("execution_mode"))) {
            editor.retire(mode);
        }
    }
}

struct Shared<'a, 'c> {
    editor: &'a Editor<'c>,
    client_api: &'a str,
    types: RefCell<FxHashMap<Type<'c>, Option<Type<'c>>>>,
    has_casts: Cell<bool>,
}

impl<'c> Shared<'_, 'c> {
    fn llvm_type(&self, ty: Type<'c>) -> Option<Type<'c>> {
        *self.types.borrow_mut().entry(ty).or_insert_with(|| ty.in_llvm(self.client_api))
    }
}

type Attributes<'a, 'c> = &'a [(&'a str, Attribute<'c>)];

/// Makes ops before the one that they replace. All values have SPIR-V's types.
struct Rewriter<'a, 'c> {
    shared: &'a Shared<'a, 'c>,
    inserter: Inserter<'a, 'c>,
    op: Operation<'c>,
}

impl<'a, 'c> Rewriter<'a, 'c> {
    fn before(shared: &'a Shared<'a, 'c>, op: Operation<'c>) -> Self {
        let inserter = Inserter { editor: shared.editor, location: op.location(), at: InsertionPoint::Before(op) };
        Self { shared, inserter, op }
    }

    fn rewrite(&self) {
        let name = self.op.name();
        let Some(name) = name.strip_prefix("spirv.") else { return };
        if self.op.result_count() == 0 {
            if self.effect(name).is_some() {
                self.shared.editor.retire(self.op);
            }
        } else if let Some(value) = self.arithmetic(name).or_else(|| self.memory(name)) {
            self.shared.editor.replace_op(self.op, &[value]);
        }
    }

    fn result_type(&self) -> Type<'c> {
        self.op.result(0).ty()
    }

    fn number_type(&self, element: Element) -> Type<'c> {
        Type::number(self.op.context(), element)
    }

    fn bytes_type(&self, count: u32) -> Type<'c> {
        Type::llvm_array(count, self.number_type(Element::Int(8)))
    }

    fn integer(&self, width: u32, value: i64) -> Attribute<'c> {
        Attribute::integer(self.op.context(), width, value)
    }

    fn cast(&self, value: Value<'c>, ty: Type<'c>) -> Value<'c> {
        if value.ty() == ty {
            return value;
        }
        self.shared.has_casts.set(true);
        self.inserter.value("builtin.unrealized_conversion_cast", &[value], ty, &[])
    }

    /// A type that upstream cannot convert stays, and its pass reports where it came from.
    fn converted(&self, ty: Type<'c>) -> Type<'c> {
        self.shared.llvm_type(ty).unwrap_or(ty)
    }

    fn llvm(&self, name: &str, operands: &[Value<'c>], ty: Type<'c>, attributes: Attributes<'_, 'c>) -> Value<'c> {
        let operands: Vec<_> = operands.iter().map(|&value| self.cast(value, self.converted(value.ty()))).collect();
        self.cast(self.inserter.value(&format!("llvm.{name}"), &operands, self.converted(ty), attributes), ty)
    }

    fn spirv(&self, name: &str, operands: &[Value<'c>], ty: Type<'c>) -> Value<'c> {
        self.inserter.value(&format!("spirv.{name}"), operands, ty, &[])
    }

    /// A number in every lane.
    fn literal(&self, ty: Type<'c>, number: f64) -> Value<'c> {
        let whole_number = || number as i64 as u64 & u64::MAX >> (64 - width_of(ty));
        let bits = ty.element().float_format().map_or_else(whole_number, |format| format.encode(number));
        self.llvm("mlir.constant", &[], ty, &[("value", Attribute::from_words(self.converted(ty), &[bits]))])
    }
}

/// `None` for a scalar.
fn lanes_of(ty: Type<'_>) -> Option<i64> {
    if let TypeKind::Vector { shape, .. } = ty.kind() { shape[0] } else { None }
}

/// The shape of `model` with another element.
fn shaped_like<'c>(model: Type<'c>, element: Type<'c>) -> Type<'c> {
    lanes_of(model).map_or(element, |lanes| Type::vector(&[lanes], element))
}

/// Of one lane.
fn width_of(ty: Type<'_>) -> u32 {
    match ty.element().kind() {
        TypeKind::Integer { width, .. } => width,
        _ => ty.element().float_width().expect("a number"),
    }
}
