//! What differs between Vulkan's SPIR-V and OpenCL's, as data. The lowering asks for the fact that it
//! needs and never for the API, so another flavour is one more constant here.

use spirv::{BuiltIn, Capability, ExecutionModel, MemoryModel, MemorySemantics, StorageClass};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Api {
    Vulkan,
    OpenCl,
}

/// The extended instruction set that has `sin`, `min` and the like.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum MathSet {
    /// `GLSL.std.450`. Most of it is accurate on a part of its domain only, and takes no f64.
    Glsl,
    /// `OpenCL.std`, which is accurate everywhere.
    OpenCl,
}

#[derive(PartialEq, Debug)]
pub struct Flavor {
    pub api: Api,
    pub execution_model: ExecutionModel,
    pub memory_model: MemoryModel,

    // Numbers.
    pub math: MathSet,
    /// A driver may fuse, reorder and simplify the float operations that lack `NoContraction`.
    pub rewrites_floats: bool,
    /// Conversions round to nearest even and keep subnormals, and `FDiv` takes every divisor.
    pub has_careful_floats: bool,
    /// `Fma` rounds once.
    pub has_fused_fma: bool,
    /// Of a number and a NaN, `FMin` and `FMax` give the number.
    pub min_and_max_ignore_nan: bool,
    /// `SRem` is defined for negative operands.
    pub has_signed_remainder: bool,
    /// `UMulExtended` and `SMulExtended` can be used. PoCL cannot link them.
    pub has_extended_multiply: bool,

    // Memory.
    /// Pointers are addresses: they can be offset, cast and returned, and there are no run-time arrays.
    pub has_addresses: bool,
    /// A kernel's arguments come through descriptors and push constants, in blocks with explicit layouts.
    pub has_descriptors: bool,
    /// The device's main memory.
    pub global_memory: StorageClass,
    /// What makes a barrier or an atomic order that memory.
    pub global_semantics: MemorySemantics,
    /// Where a `memref.global` that is not constant lives.
    pub mutable_globals: StorageClass,
    /// The storage classes that the API lacks, each with the one that stands in for it.
    pub substitutes: &'static [(StorageClass, StorageClass)],

    // The grid.
    /// The ids of invocations and workgroups are as wide as `index`; else they have 32 bits.
    pub has_wide_ids: bool,
    /// A kernel can read its workgroup's size; else it knows it only as a constant.
    pub has_workgroup_size_built_in: bool,
    /// The size of a full subgroup. In OpenCL, `SubgroupSize` is smaller in a last one that is not full.
    pub subgroup_size: BuiltIn,
    /// What the built-ins of subgroups need.
    pub subgroup_capability: Option<Capability>,
    /// Group instructions take every type. Vulkan needs a feature for that, which no capability stands for.
    pub groups_take_any_type: bool,
    pub has_printf: bool,
}

impl Flavor {
    pub const VULKAN: Self = Self {
        api: Api::Vulkan,
        execution_model: ExecutionModel::GLCompute,
        memory_model: MemoryModel::GLSL450,
        math: MathSet::Glsl,
        rewrites_floats: true,
        has_careful_floats: false,
        has_fused_fma: false,
        min_and_max_ignore_nan: false,
        has_signed_remainder: false,
        has_extended_multiply: true,
        has_addresses: false,
        has_descriptors: true,
        global_memory: StorageClass::StorageBuffer,
        global_semantics: MemorySemantics::UNIFORM_MEMORY,
        mutable_globals: StorageClass::Private,
        // GPU pipelines use space 1, which is `Generic`, for global memory.
        substitutes: &[(StorageClass::Generic, StorageClass::StorageBuffer)],
        has_wide_ids: false,
        has_workgroup_size_built_in: false,
        subgroup_size: BuiltIn::SubgroupSize,
        subgroup_capability: Some(Capability::GroupNonUniform),
        groups_take_any_type: false,
        has_printf: false,
    };

    pub const OPENCL: Self = Self {
        api: Api::OpenCl,
        execution_model: ExecutionModel::Kernel,
        memory_model: MemoryModel::OpenCL,
        math: MathSet::OpenCl,
        rewrites_floats: false,
        has_careful_floats: true,
        has_fused_fma: true,
        min_and_max_ignore_nan: true,
        has_signed_remainder: true,
        has_extended_multiply: false,
        has_addresses: true,
        has_descriptors: false,
        global_memory: StorageClass::CrossWorkgroup,
        global_semantics: MemorySemantics::CROSS_WORKGROUP_MEMORY,
        mutable_globals: StorageClass::CrossWorkgroup,
        substitutes: &[
            (StorageClass::Uniform, StorageClass::UniformConstant),
            (StorageClass::Private, StorageClass::Function),
        ],
        has_wide_ids: true,
        has_workgroup_size_built_in: true,
        subgroup_size: BuiltIn::SubgroupMaxSize,
        subgroup_capability: None,
        groups_take_any_type: true,
        has_printf: true,
    };

    /// The flavour of a target or a binary with these capabilities.
    pub fn of(capabilities: &[Capability]) -> &'static Self {
        if capabilities.contains(&Capability::Kernel) {
            &Self::OPENCL
        } else {
            &Self::VULKAN
        }
    }

    /// The storage class that this flavour uses for `class`.
    pub fn storage_class(&self, class: StorageClass) -> StorageClass {
        let row = self
            .substitutes
            .iter()
            .find(|&&(lacking, _)| lacking == class);
        row.map_or(class, |&(_, substitute)| substitute)
    }
}

impl std::fmt::Display for Api {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Vulkan => "Vulkan",
            Self::OpenCl => "OpenCL",
        })
    }
}
