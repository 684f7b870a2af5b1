// Calls the kernel of extern_kernel.mlir, and adds %a to its result in a dispatch that IREE forms.
#vulkan = #hal.executable.target<"vulkan-spirv", "vulkan-spirv-fb">
#input = #hal.pipeline.binding<storage_buffer, ReadOnly>
#output = #hal.pipeline.binding<storage_buffer>

func.func @main(%a: tensor<?xf32>, %b: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %length = tensor.dim %a, %c0 : tensor<?xf32>
  %size = arith.index_cast %length : index to i32
  %squares = hal.dispatch.extern "larger_squared"[%length](%size, %size, %size, %a, %b)
      : (i32, i32, i32, tensor<?xf32>{%length}, tensor<?xf32>{%length}) -> tensor<?xf32>{%length}
    count(%device: !hal.device, %elements: index) -> (index, index, index) {
      %c1 = arith.constant 1 : index
      %c64 = arith.constant 64 : index
      %workgroups = arith.ceildivui %elements, %c64 : index
      hal.return %workgroups, %c1, %c1 : index, index, index
    }
    layout(#hal.pipeline.layout<constants = 3, bindings = [#input, #input, #output]>)
    objects({#vulkan ordinal(0) = [#hal.executable.object<{path = "extern_kernel.spv"}>]})
  %sum = arith.addf %squares, %a : tensor<?xf32>
  return %sum : tensor<?xf32>
}
