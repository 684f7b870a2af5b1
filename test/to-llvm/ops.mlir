// Ops that upstream's conversion lacks, and that the execution cases do not reach.

// RUN: mlir-opt --lower-spirv-to-llvm %s -o %t.mlir
// DEFINE: %{i32} = mlir-runner %t.mlir --entry-point-result=i32 -e
// DEFINE: %{f32} = mlir-runner %t.mlir --entry-point-result=f32 -e

// RUN: %{i32} negate | grep -Fx -- -5
spirv.func @negate() -> i32 "None" {
  %0 = spirv.Constant 5 : i32
  %result = spirv.SNegate %0 : i32
  spirv.ReturnValue %result : i32
}

// RUN: %{i32} smod | grep -Fx -- 2
spirv.func @smod() -> i32 "None" {
  %0 = spirv.Constant -7 : i32
  %1 = spirv.Constant 3 : i32
  %result = spirv.SMod %0, %1 : i32
  spirv.ReturnValue %result : i32
}

// RUN: %{i32} smod_negative | grep -Fx -- -2
spirv.func @smod_negative() -> i32 "None" {
  %0 = spirv.Constant 7 : i32
  %1 = spirv.Constant -3 : i32
  %result = spirv.SMod %0, %1 : i32
  spirv.ReturnValue %result : i32
}

// RUN: %{i32} sabs | grep -Fx -- 7
spirv.func @sabs() -> i32 "None" {
  %0 = spirv.Constant -7 : i32
  %result = spirv.GL.SAbs %0 : i32
  spirv.ReturnValue %result : i32
}

// RUN: %{i32} ssign | grep -Fx -- -1
spirv.func @ssign() -> i32 "None" {
  %0 = spirv.Constant -7 : i32
  %result = spirv.GL.SSign %0 : i32
  spirv.ReturnValue %result : i32
}

// RUN: %{i32} umax | grep -Fx -- -7
spirv.func @umax() -> i32 "None" {
  %0 = spirv.Constant -7 : i32
  %1 = spirv.Constant 3 : i32
  %result = spirv.GL.UMax %0, %1 : i32
  spirv.ReturnValue %result : i32
}

// RUN: %{i32} sclamp | grep -Fx -- -3
spirv.func @sclamp() -> i32 "None" {
  %0 = spirv.Constant -7 : i32
  %1 = spirv.Constant -3 : i32
  %2 = spirv.Constant 4 : i32
  %result = spirv.GL.SClamp %0, %1, %2 : i32
  spirv.ReturnValue %result : i32
}

// RUN: %{i32} msb | grep -Fx -- 5
spirv.func @msb() -> i32 "None" {
  %0 = spirv.Constant 40 : i32
  %result = spirv.GL.FindUMsb %0 : i32
  spirv.ReturnValue %result : i32
}

// RUN: %{i32} packed_dot | grep -Fx -- 5
spirv.func @packed_dot() -> i32 "None" {
  %0 = spirv.Constant 0xff02 : i32
  %1 = spirv.Constant 0x0304 : i32
  %result = spirv.SDot %0, %1, <PackedVectorFormat4x8Bit> : i32 -> i32
  spirv.ReturnValue %result : i32
}

// RUN: %{i32} mixed_dot | grep -Fx -- -239
spirv.func @mixed_dot() -> i32 "None" {
  %0 = spirv.Constant dense<[-1, 2, 0, 0]> : vector<4xi8>
  %1 = spirv.Constant dense<[-1, 3, 0, 0]> : vector<4xi8>
  %2 = spirv.Constant 10 : i32
  %result = spirv.SUDotAccSat %0, %1, %2 : vector<4xi8> -> i32
  spirv.ReturnValue %result : i32
}

// RUN: %{f32} fmod | grep -Fx -- 5.000000e-01
spirv.func @fmod() -> f32 "None" {
  %0 = spirv.Constant -7.5 : f32
  %1 = spirv.Constant 2.0 : f32
  %result = spirv.FMod %0, %1 : f32
  spirv.ReturnValue %result : f32
}

// RUN: %{f32} fsign | grep -Fx -- -1.000000e+00
spirv.func @fsign() -> f32 "None" {
  %0 = spirv.Constant -7.5 : f32
  %result = spirv.GL.FSign %0 : f32
  spirv.ReturnValue %result : f32
}

// RUN: %{f32} acos_of | grep -Fx -- 3.141593e+00
spirv.func @acos_of() -> f32 "None" {
  %0 = spirv.Constant -1.0 : f32
  %result = spirv.GL.Acos %0 : f32
  spirv.ReturnValue %result : f32
}

// RUN: %{f32} rounded | grep -Fx -- 3.000000e+00
spirv.func @rounded() -> f32 "None" {
  %0 = spirv.Constant 2.6 : f32
  %result = spirv.GL.Round %0 : f32
  spirv.ReturnValue %result : f32
}

// RUN: %{f32} mixed | grep -Fx -- 3.000000e+00
spirv.func @mixed() -> f32 "None" {
  %0 = spirv.Constant 2.0 : f32
  %1 = spirv.Constant 6.0 : f32
  %2 = spirv.Constant 0.25 : f32
  %result = spirv.CL.mix %0, %1, %2 : f32
  spirv.ReturnValue %result : f32
}

// RUN: %{f32} erf_of | grep -Fx -- 8.427008e-01
spirv.func @erf_of() -> f32 "None" {
  %0 = spirv.Constant 1.0 : f32
  %result = spirv.CL.erf %0 : f32
  spirv.ReturnValue %result : f32
}

// RUN: %{i32} carries | grep -Fx 11
spirv.func @carries() -> si32 "None" {
  %big = spirv.Constant 4294967295 : ui32
  %one = spirv.Constant 1 : ui32
  %ten = spirv.Constant 10 : ui32
  %sum = spirv.IAddCarry %big, %one : !spirv.struct<(ui32, ui32)>
  %difference = spirv.ISubBorrow %one, %ten : !spirv.struct<(ui32, ui32)>
  %carry = spirv.CompositeExtract %sum[1 : i32] : !spirv.struct<(ui32, ui32)>
  %borrow = spirv.CompositeExtract %difference[1 : i32] : !spirv.struct<(ui32, ui32)>
  %tens = spirv.IMul %carry, %ten : ui32
  %both = spirv.IAdd %tens, %borrow : ui32
  %result = spirv.Bitcast %both : ui32 to si32
  spirv.ReturnValue %result : si32
}

// RUN: %{i32} memory | grep -Fx 21
spirv.func @memory() -> i32 "None" {
  %one = spirv.Constant 1 : i32
  %values = spirv.Constant [10 : i32, 20 : i32] : !spirv.array<2 x i32>
  %source = spirv.Variable init(%values) : !spirv.ptr<!spirv.array<2 x i32>, Function>
  %copy = spirv.Variable : !spirv.ptr<!spirv.array<2 x i32>, Function>
  spirv.CopyMemory "Function" %copy, "Function" %source : !spirv.array<2 x i32>
  spirv.MemoryBarrier <Device>, <AcquireRelease|UniformMemory>
  %second = spirv.AccessChain %copy[%one] : !spirv.ptr<!spirv.array<2 x i32>, Function>, i32 -> !spirv.ptr<i32, Function>
  %old = spirv.AtomicIIncrement <Device> <None> %second : !spirv.ptr<i32, Function>
  %new = spirv.Load "Function" %second : i32
  %grew = spirv.SLessThan %old, %new : i32
  spirv.BranchConditional %grew, ^done, ^never
^done:
  spirv.ReturnValue %new : i32
^never:
  spirv.Unreachable
}
