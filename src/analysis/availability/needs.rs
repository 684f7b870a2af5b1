//! What each SPIR-V op needs: for itself, for its types and for its decorations.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use spirv::Decoration;
use spirvify_mlir::{Attribute, Availability, OpName, Operation, Type, TypeKind, Value};
use spirvify_target::{Capability, Version};

/// Attributes that the serializer turns into decorations, where those ask for something.
const DECORATIONS: [(&str, Decoration); 10] = [
    ("binding", Decoration::Binding),
    ("descriptor_set", Decoration::DescriptorSet),
    ("fp_fast_math_mode", Decoration::FPFastMathMode),
    ("linkage_attributes", Decoration::LinkageAttributes),
    ("location", Decoration::Location),
    ("no_contraction", Decoration::NoContraction),
    ("no_signed_wrap", Decoration::NoSignedWrap),
    ("no_unsigned_wrap", Decoration::NoUnsignedWrap),
    ("relaxed_precision", Decoration::RelaxedPrecision),
    ("spec_id", Decoration::SpecId),
];

pub struct Need<'c> {
    pub op: Operation<'c>,
    /// The op, or the part of it that has this need.
    pub subject: String,
    pub availability: Availability,
}

/// Ops that agree in these have the same needs.
type Form<'c> = (OpName<'c>, SmallVec<Type<'c>, 4>, Option<Attribute<'c>>);

impl<'c> Need<'c> {
    /// Those of `root` and of all ops in it. Of ops that are alike, only the first counts.
    pub fn of_all_in(root: Operation<'c>) -> Vec<Self> {
        let (mut seen, mut needs) = (FxHashSet::<Form>::default(), Self::of(root));
        root.walk(|op| {
            // The values of constants are many, and make no difference.
            let attributes = (op.name() != "spirv.Constant").then(|| op.attributes());
            if seen.insert((op.op_name(), types_of(op), attributes)) {
                needs.extend(Self::of(op));
            }
        });
        needs
    }

    /// None for an op of another dialect.
    pub fn of(op: Operation<'c>) -> Vec<Self> {
        let (name, mut needs) = (op.name(), Vec::new());
        if !name.starts_with("spirv.") {
            return needs;
        }
        let mut add = |subject: &dyn Fn() -> String, all: Vec<Availability>| {
            needs.extend(all.into_iter().map(|availability| Self {
                op,
                subject: subject(),
                availability,
            }));
        };
        add(&|| format!("'{name}'"), op.availability());
        for ty in types_of(op) {
            add(&|| format!("the type {ty}"), ty.availability());
        }
        for &(_, decoration) in DECORATIONS
            .iter()
            .filter(|(attribute, _)| op.attribute(attribute).is_some())
        {
            add(
                &|| format!("the decoration {decoration:?}"),
                vec![Availability::of_decoration(decoration)],
            );
        }
        if let Some((subject, availability)) = unstated(op) {
            add(&|| subject.clone(), vec![availability]);
        }
        needs
    }
}

fn types_of(op: Operation<'_>) -> SmallVec<Type<'_>, 4> {
    let (stated, (inputs, results)) = (
        op.attribute("type").and_then(Attribute::as_type),
        op.signature(),
    );
    op.operands()
        .chain(op.results())
        .map(Value::ty)
        .chain(stated)
        .chain(inputs)
        .chain(results)
        .collect()
}

/// What the specification asks for, and the op's interfaces do not tell.
fn unstated(op: Operation<'_>) -> Option<(String, Availability)> {
    let is_i64 =
        |value: Value<'_>| matches!(value.ty().kind(), TypeKind::Integer { width: 64, .. });
    match &*op.name() {
        "spirv.GlobalVariable" => {
            let name = op.attribute("built_in")?.as_string()?;
            Some((
                format!("the built-in {name}"),
                Availability::of_built_in(name.parse().ok()?),
            ))
        }
        "spirv.Select" if selects_whole_composite(op) => {
            let needs = Availability {
                version: Version::V1_4,
                ..Default::default()
            };
            Some(("a select of a composite by one condition".into(), needs))
        }
        name if name.starts_with("spirv.Atomic")
            && op.results().chain(op.operands()).any(is_i64) =>
        {
            let needs = Availability {
                capabilities: vec![Capability::Int64Atomics],
                ..Default::default()
            };
            Some((format!("'{name}' on 64 bits"), needs))
        }
        _ => None,
    }
}

fn selects_whole_composite(select: Operation<'_>) -> bool {
    let result = select.result(0).ty();
    match result.kind() {
        TypeKind::Vector { .. } => {
            matches!(select.operand(0).ty().kind(), TypeKind::Integer { .. })
        }
        TypeKind::Other => result.contents().storage_class.is_none(),
        _ => false,
    }
}
