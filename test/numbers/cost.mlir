// RUN: mlir-opt --convert-to-spirv %s | FileCheck %s

// What needs no emulation pays for none, and a long sequence is there once however often it is used.
module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader, Int8], []>, #spirv.resource_limits<>>} {
  // CHECK-LABEL: spirv.func @native
  // CHECK-NEXT: spirv.IAdd {{.*}} : i8
  // CHECK-NEXT: spirv.ReturnValue
  func.func @native(%a: i8, %b: i8) -> i8 {
    %sum = arith.addi %a, %b : i8
    return %sum : i8
  }

  // Wrapping is left until something reads the high bits.
  // CHECK-LABEL: spirv.func @emulated
  // CHECK-NEXT: spirv.IAdd {{.*}} : i32
  // CHECK-NEXT: spirv.IMul {{.*}} : i32
  func.func @emulated(%a: i16, %b: i16) -> i16 {
    %sum = arith.addi %a, %b : i16
    %product = arith.muli %sum, %b : i16
    return %product : i16
  }

  // CHECK-LABEL: spirv.func @accurate
  // CHECK-NEXT: spirv.FunctionCall @__spirvify_log{{.*}}(
  // CHECK-NEXT: spirv.FunctionCall @__spirvify_log{{.*}}(
  // CHECK-NEXT: spirv.GL.Sqrt
  // CHECK-NEXT: spirv.ReturnValue
  func.func @accurate(%x: f32) -> f32 {
    %once = math.log %x : f32
    %twice = math.log %once : f32
    %root = math.sqrt %twice : f32
    return %root : f32
  }

  // CHECK-LABEL: spirv.func @fast
  // CHECK-NEXT: spirv.GL.Log
  // CHECK-NEXT: spirv.GL.Sin
  // CHECK-NEXT: spirv.GL.Exp
  // CHECK-NEXT: spirv.GL.Fma
  // CHECK-NEXT: spirv.GL.FMax
  // CHECK-NEXT: spirv.ReturnValue
  func.func @fast(%x: f32) -> f32 {
    %log = math.log %x fastmath<afn> : f32
    %sin = math.sin %log fastmath<afn> : f32
    %exp = math.exp %sin fastmath<afn> : f32
    %fma = math.fma %exp, %x, %x fastmath<contract> : f32
    %max = arith.maximumf %fma, %x fastmath<nnan,nsz> : f32
    return %max : f32
  }

  // CHECK-LABEL: spirv.func @__spirvify_log{{.*}}(
  // CHECK-NOT: spirv.func @__spirvify_log
}
