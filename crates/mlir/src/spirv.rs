//! The SPIR-V dialect's attributes, types and serializer, none of which the C API reaches.

use crate::availability::capability_name;
use crate::bridge::addresses;
use crate::handles::{Attribute, Context, Operation, Type};
use ::spirv::{self as spec, Capability, StorageClass};
use spirvify_target::{Api, ResourceLimits, Result, Target, Version, refuse};

pub use bridge::EntryPointAbi;

/// Every enumerant crosses as its number in the specification.
#[cxx::bridge(namespace = "spirvify")]
mod bridge {
    enum SpirvKind {
        AddressingModel,
        CooperativeMatrixLayout,
        CooperativeMatrixOperands,
        Decoration,
        ExecutionMode,
        ExecutionModel,
        FunctionControl,
        GroupOperation,
        LoopControl,
        MemoryAccess,
        MemoryModel,
        MemorySemantics,
        PackedVectorFormat,
        Scope,
        SelectionControl,
        StorageClass,
    }

    struct Layout {
        members: Vec<usize>,
        offsets: Vec<u64>,
        stride: u32,
        length: u32,
        is_struct: bool,
        is_pointer: bool,
        storage_class: u32,
    }

    #[derive(Default)]
    struct EntryPointAbi {
        /// Empty when it is not stated.
        workgroup_size: Vec<i32>,
        /// Zero when it is not stated.
        subgroup_size: i32,
    }

    #[derive(Default)]
    struct RawInterfaceAbi {
        set: u32,
        binding: u32,
        has_storage_class: bool,
        storage_class: u32,
    }

    #[derive(Default)]
    struct Triple {
        minor_version: u32,
        capabilities: Vec<u32>,
        extensions: Vec<String>,
    }

    #[derive(Default)]
    struct RawLimits {
        max_workgroup_bytes: u32,
        max_workgroup_invocations: u32,
        max_workgroup_size: [u32; 3],
        subgroup_size: u32,
        /// Zeros when it is not stated.
        subgroup_size_range: [u32; 2],
    }

    unsafe extern "C++" {
        include!("Spirv.h");

        unsafe fn spirv_enum_attribute(context: usize, kind: SpirvKind, number: u32) -> usize;
        unsafe fn read_spirv_enum(attribute: usize, kind: SpirvKind, number: &mut u32) -> bool;
        unsafe fn entry_point_abi_attribute(context: usize, workgroup_size: &[i32]) -> usize;
        unsafe fn read_entry_point_abi(attribute: usize, abi: &mut EntryPointAbi) -> bool;
        unsafe fn interface_abi_attribute(context: usize, abi: &RawInterfaceAbi) -> usize;
        unsafe fn read_interface_abi(attribute: usize, abi: &mut RawInterfaceAbi) -> bool;
        unsafe fn triple_attribute(context: usize, triple: &Triple) -> usize;
        unsafe fn read_triple(attribute: usize, triple: &mut Triple) -> bool;
        unsafe fn target_env_attribute(triple: usize, limits: &RawLimits, is_opencl: bool)
        -> usize;
        unsafe fn read_target_env(
            attribute: usize,
            triple: &mut Triple,
            limits: &mut RawLimits,
        ) -> bool;
        fn is_extension(name: &str) -> bool;

        unsafe fn pointer_type(pointee: usize, storage_class: u32) -> usize;
        unsafe fn array_type(element: usize, length: u32, stride: u32) -> usize;
        unsafe fn struct_type(members: &[usize], offsets: &[u32]) -> usize;
        unsafe fn image_type(texel: usize, dimensions: u32) -> usize;
        unsafe fn sampled_image_type(image: usize) -> usize;
        unsafe fn matrix_type(element: usize, rows: u32, columns: u32, role: u32) -> usize;
        unsafe fn layout_of(ty: usize) -> Layout;
        unsafe fn llvm_type_of(ty: usize, client_api: &str) -> usize;

        unsafe fn serialize(module: usize, with_locations: bool, words: &mut Vec<u32>) -> bool;
    }
}

/// An enumeration of the specification that the dialect has an attribute for.
pub trait SpirvEnum: Copy {
    #[doc(hidden)]
    const KIND: bridge::SpirvKind;
    fn number(self) -> u32;
    fn from_number(number: u32) -> Option<Self>;
}

macro_rules! spirv_enums {
    ($number:expr, $from_number:ident: $($name:ident),*) => {$(
        impl SpirvEnum for spec::$name {
            const KIND: bridge::SpirvKind = bridge::SpirvKind::$name;

            fn number(self) -> u32 {
                let number: fn(Self) -> u32 = $number;
                number(self)
            }

            fn from_number(number: u32) -> Option<Self> {
                Self::$from_number(number)
            }
        }
    )*};
}

spirv_enums!(|case| case as u32, from_u32: AddressingModel, CooperativeMatrixLayout, Decoration, ExecutionMode,
    ExecutionModel, GroupOperation, MemoryModel, PackedVectorFormat, Scope, StorageClass);
spirv_enums!(|flags| flags.bits(), from_bits: CooperativeMatrixOperands, FunctionControl, LoopControl, MemoryAccess,
    MemorySemantics, SelectionControl);

/// What a `spirv.interface_var_abi` says.
#[derive(Clone, Copy)]
pub struct InterfaceAbi {
    pub set: u32,
    pub binding: u32,
    /// Stated for scalars only: a pointer has its own.
    pub storage_class: Option<StorageClass>,
}

/// In each of these the shim loads the dialect first, and the context owns the result.
impl<'c> Attribute<'c> {
    /// Panics if the dialect lacks the case.
    pub fn spirv_enum<E: SpirvEnum>(context: Context<'c>, case: E) -> Self {
        // SAFETY: see above.
        let attribute = unsafe {
            Self::from_address(bridge::spirv_enum_attribute(
                context.address(),
                E::KIND,
                case.number(),
            ))
        };
        attribute.expect("a case that the dialect has")
    }

    pub fn as_spirv_enum<E: SpirvEnum>(self) -> Option<E> {
        let mut number = 0;
        // SAFETY: the attribute is live.
        unsafe { bridge::read_spirv_enum(self.address(), E::KIND, &mut number) }
            .then(|| E::from_number(number))?
    }

    pub fn entry_point_abi(context: Context<'c>, workgroup_size: &[i32]) -> Self {
        // SAFETY: see above.
        unsafe {
            Self::from_address(bridge::entry_point_abi_attribute(
                context.address(),
                workgroup_size,
            ))
        }
        .expect("an ABI")
    }

    pub(crate) fn as_entry_point_abi(self) -> Option<EntryPointAbi> {
        let mut abi = EntryPointAbi::default();
        // SAFETY: the attribute is live.
        unsafe { bridge::read_entry_point_abi(self.address(), &mut abi) }.then_some(abi)
    }

    pub fn interface_abi(
        context: Context<'c>,
        InterfaceAbi {
            set,
            binding,
            storage_class,
        }: InterfaceAbi,
    ) -> Self {
        let number = storage_class.map_or(0, SpirvEnum::number);
        let raw = bridge::RawInterfaceAbi {
            set,
            binding,
            has_storage_class: storage_class.is_some(),
            storage_class: number,
        };
        // SAFETY: see above.
        unsafe { Self::from_address(bridge::interface_abi_attribute(context.address(), &raw)) }
            .expect("an ABI")
    }

    pub(crate) fn as_interface_abi(self) -> Option<InterfaceAbi> {
        let mut raw = bridge::RawInterfaceAbi::default();
        // SAFETY: the attribute is live.
        unsafe { bridge::read_interface_abi(self.address(), &mut raw) }.then(|| InterfaceAbi {
            set: raw.set,
            binding: raw.binding,
            storage_class: StorageClass::from_u32(raw.storage_class)
                .filter(|_| raw.has_storage_class),
        })
    }

    /// A `#spirv.vce`. The error names what the dialect does not know.
    pub fn triple(
        context: Context<'c>,
        version: Version,
        capabilities: &[Capability],
        extensions: &[String],
    ) -> Result<Self> {
        if let Some(unknown) = capabilities
            .iter()
            .find(|&&capability| capability_name(capability).is_empty())
        {
            refuse!("MLIR does not know the capability {unknown:?}");
        }
        if let Some(unknown) = extensions.iter().find(|name| !bridge::is_extension(name)) {
            refuse!("'{unknown}' is neither a capability nor an extension");
        }
        assert!(version <= Version::LATEST);
        let capabilities = capabilities
            .iter()
            .map(|&capability| capability as u32)
            .collect();
        let triple = bridge::Triple {
            minor_version: version.minor,
            capabilities,
            extensions: extensions.into(),
        };
        // SAFETY: the dialect knows each part; see above.
        Ok(
            unsafe { Self::from_address(bridge::triple_attribute(context.address(), &triple)) }
                .expect("a triple"),
        )
    }

    /// The least target that has what a `#spirv.vce` lists.
    pub fn as_triple(self) -> Option<Target> {
        let mut triple = bridge::Triple::default();
        // SAFETY: the attribute is live.
        unsafe { bridge::read_triple(self.address(), &mut triple) }
            .then(|| target_of(triple, ResourceLimits::default()))
    }

    pub fn target_env(context: Context<'c>, target: &Target) -> Result<Self> {
        let triple = Self::triple(
            context,
            target.version(),
            target.capabilities(),
            target.extensions(),
        )?;
        let limits = bridge::RawLimits {
            max_workgroup_bytes: target.limits.max_workgroup_bytes,
            max_workgroup_invocations: target.limits.max_workgroup_invocations,
            max_workgroup_size: target.limits.max_workgroup_size,
            subgroup_size: target.limits.subgroup_size,
            subgroup_size_range: target.limits.subgroup_size_range.unwrap_or_default(),
        };
        let is_opencl = target.flavor().api == Api::OpenCl;
        // SAFETY: `triple` is a triple; see above.
        Ok(unsafe {
            Self::from_address(bridge::target_env_attribute(
                triple.address(),
                &limits,
                is_opencl,
            ))
        }
        .expect("a target"))
    }

    pub fn as_target_env(self) -> Option<Target> {
        let (mut triple, mut raw) = <(bridge::Triple, bridge::RawLimits)>::default();
        // SAFETY: the attribute is live.
        unsafe { bridge::read_target_env(self.address(), &mut triple, &mut raw) }.then(|| {
            let limits = ResourceLimits {
                max_workgroup_bytes: raw.max_workgroup_bytes,
                max_workgroup_invocations: raw.max_workgroup_invocations,
                max_workgroup_size: raw.max_workgroup_size,
                subgroup_size: raw.subgroup_size,
                subgroup_size_range: Some(raw.subgroup_size_range)
                    .filter(|range| !range.contains(&0)),
            };
            target_of(triple, limits)
        })
    }
}

fn target_of(triple: bridge::Triple, limits: ResourceLimits) -> Target {
    let capabilities = triple
        .capabilities
        .into_iter()
        .filter_map(Capability::from_u32)
        .collect();
    Target::new(
        Version {
            minor: triple.minor_version,
        },
        capabilities,
        triple.extensions,
        limits,
    )
}

/// What a pointer, an array or a struct holds.
pub struct Contents<'c> {
    /// One, unless this is a struct; none for another type.
    pub members: Vec<Type<'c>>,
    /// In bytes; none unless they are stated.
    pub offsets: Vec<u64>,
    pub stride: Option<u32>,
    /// That of an array, unless only the host knows it.
    pub length: Option<u32>,
    pub is_struct: bool,
    /// That of a pointer.
    pub storage_class: Option<StorageClass>,
}

impl<'c> Type<'c> {
    /// # Safety
    /// `make` returns the address of a type of `model`'s context.
    unsafe fn spirv(model: Self, make: impl FnOnce() -> usize) -> Self {
        model.context().load_dialect("spirv");
        // SAFETY: the caller's promise.
        unsafe { Self::from_address(make()) }.expect("a type")
    }

    pub fn spirv_pointer(pointee: Self, class: StorageClass) -> Self {
        // SAFETY: the pointee is live.
        unsafe {
            Self::spirv(pointee, || {
                bridge::pointer_type(pointee.address(), class as u32)
            })
        }
    }

    /// A run-time array when it has no length. The stride is in bytes.
    pub fn spirv_array(element: Self, length: Option<u32>, stride: Option<u32>) -> Self {
        assert!(length != Some(0), "an array has an element");
        // SAFETY: the element is live.
        unsafe {
            Self::spirv(element, || {
                bridge::array_type(element.address(), length.unwrap_or(0), stride.unwrap_or(0))
            })
        }
    }

    /// With an offset in bytes for each member, or with none.
    pub fn spirv_struct(members: &[Self], offsets: &[u32]) -> Self {
        assert!(offsets.is_empty() || offsets.len() == members.len());
        // SAFETY: these are live handles, and there is at least one.
        unsafe {
            Self::spirv(members[0], || {
                bridge::struct_type(addresses(members), offsets)
            })
        }
    }

    /// An image of 1 to 3 dimensions that needs a sampler.
    pub fn spirv_image(texel: Self, dimensions: u8) -> Self {
        assert!((1..=3).contains(&dimensions));
        // SAFETY: the texel is live.
        unsafe {
            Self::spirv(texel, || {
                bridge::image_type(texel.address(), dimensions.into())
            })
        }
    }

    pub fn spirv_sampled_image(image: Self) -> Self {
        // SAFETY: the image is live.
        unsafe { Self::spirv(image, || bridge::sampled_image_type(image.address())) }
    }

    /// A cooperative matrix of a subgroup.
    pub fn spirv_matrix(
        element: Self,
        rows: u32,
        columns: u32,
        role: spec::CooperativeMatrixUse,
    ) -> Self {
        // SAFETY: the element is live.
        unsafe {
            Self::spirv(element, || {
                bridge::matrix_type(element.address(), rows, columns, role as u32)
            })
        }
    }

    pub fn contents(self) -> Contents<'c> {
        // SAFETY: the type is live.
        let layout = unsafe { bridge::layout_of(self.address()) };
        Contents {
            // SAFETY: the context owns the members.
            members: layout
                .members
                .into_iter()
                .filter_map(|member| unsafe { Self::from_address(member) })
                .collect(),
            offsets: layout.offsets,
            stride: (layout.stride != 0).then_some(layout.stride),
            length: (layout.length != 0).then_some(layout.length),
            is_struct: layout.is_struct,
            storage_class: StorageClass::from_u32(layout.storage_class)
                .filter(|_| layout.is_pointer),
        }
    }

    /// What upstream's conversion to LLVM makes of a SPIR-V type, if it can.
    pub fn in_llvm(self, client_api: &str) -> Option<Self> {
        self.context().load_dialect("llvm");
        // SAFETY: the type is live; the context owns the result.
        unsafe { Self::from_address(bridge::llvm_type_of(self.address(), client_api)) }
    }
}

impl Operation<'_> {
    /// The binary of a `spirv.module`; none after a diagnostic.
    pub fn serialize(self, with_locations: bool) -> Option<Vec<u32>> {
        let mut words = Vec::new();
        // SAFETY: the op is live, and is only read.
        unsafe { bridge::serialize(self.address(), with_locations, &mut words) }.then_some(words)
    }
}
