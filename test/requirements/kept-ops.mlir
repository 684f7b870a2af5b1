// RUN: mlir-opt --convert-to-spirv --split-input-file --verify-diagnostics %s

func.func @other_flavour(%x: f32) -> f32 {
  // expected-error @+1 {{'spirv.CL.erf' needs Kernel, which the target lacks}}
  %y = spirv.CL.erf %x : f32
  return %y : f32
}

// -----

module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [Shader, GroupNonUniform], []>, #spirv.resource_limits<>>} {
  func.func @too_new() -> i1 {
    // expected-error @+1 {{'spirv.GroupNonUniformElect' needs SPIR-V 1.3, which the target lacks}}
    %first = spirv.GroupNonUniformElect <Subgroup> : i1
    return %first : i1
  }
}

// -----

func.func @decorated(%x: i32) -> i32 {
  // expected-error @+1 {{the decoration NoSignedWrap needs SPV_KHR_no_integer_wrap_decoration, which the target lacks}}
  %y = spirv.IAdd %x, %x {no_signed_wrap} : i32
  return %y : i32
}
