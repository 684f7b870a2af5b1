//! The functions with which tests for `mlir-runner` fill their memrefs.

/// A memref, as MLIR's C interface passes it.
#[repr(C)]
struct Descriptor<T, const RANK: usize> {
    allocated: *mut T,
    aligned: *mut T,
    offset: isize,
    sizes: [isize; RANK],
    strides: [isize; RANK],
}

/// # Safety
/// Every element that the sizes and strides reach from `first` may be written.
unsafe fn fill<T: Copy>(first: *mut T, sizes: &[isize], strides: &[isize], value: T) {
    // SAFETY: the caller's promise.
    unsafe {
        let Some((&size, inner)) = sizes.split_first() else {
            return first.write(value);
        };
        (0..size).for_each(|index| {
            fill(
                first.offset(index * strides[0]),
                inner,
                &strides[1..],
                value,
            )
        });
    }
}

macro_rules! fillers {
    ($($name:literal: $ty:ty, $rank:literal;)*) => {$(
        const _: () = {
            /// # Safety
            /// The descriptor is that of a live memref.
            #[unsafe(export_name = concat!("_mlir_ciface_fillResource", $name))]
            unsafe extern "C" fn filler(memref: &Descriptor<$ty, $rank>, value: $ty) {
                // SAFETY: the caller's promise.
                unsafe { fill(memref.aligned.offset(memref.offset), &memref.sizes, &memref.strides, value) }
            }
        };
    )*};
}

fillers! {
    "1DFloat": f32, 1; "2DFloat": f32, 2; "3DFloat": f32, 3;
    "1DInt": i32, 1; "2DInt": i32, 2; "3DInt": i32, 3;
    "1DInt8": i8, 1; "2DInt8": i8, 2; "3DInt8": i8, 3;
}
