module attributes {
  hal.executable.target = #hal.executable.target<"vulkan-spirv", "vulkan-spirv-fb">,
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader, GroupNonUniformArithmetic], []>,
    #spirv.resource_limits<subgroup_size = 32, min_subgroup_size = 32, max_subgroup_size = 32>>
} {
  func.func @total() {
    %c0 = arith.constant 0 : index
    %buffer = "hal.interface.binding.subspan"() {binding = 0 : index} : () -> memref<64xf32>
    %i = "gpu.thread_id"() <{dimension = #gpu.dim<x>}> : () -> index
    %value = memref.load %buffer[%i] : memref<64xf32>
    %sum = "gpu.subgroup_reduce"(%value) <{op = #gpu.all_reduce_op<add>}> : (f32) -> f32
    memref.store %sum, %buffer[%i] : memref<64xf32> // last
    return
  }
  "iree_codegen.dispatch_config"()
    <{function_ref = @total, subgroup_size = 32 : i64, workgroup_size = array<i64: 64, 1, 1>}> : () -> ()
}
