//! Running a module of the LLVM dialect in this process.

use crate::raw::string_ref;
use crate::root::Module;
use mlir_sys::*;
use std::ffi::c_void;

pub struct Jit(MlirExecutionEngine);

impl Jit {
    /// `libraries` are the paths of shared objects in which to look for external functions.
    /// `None` after a diagnostic.
    pub fn new(module: &Module<'_>, libraries: &[String]) -> Option<Self> {
        assert!(module.operation().name() == "builtin.module");
        // Unoptimized code is the quickest to make, and the least changed by undefined behaviour.
        const OPTIMIZATION: i32 = 0;
        // The engine ignores the lengths of the paths, and reads up to a NUL.
        let terminated: Vec<_> = libraries.iter().map(|path| format!("{path}\0")).collect();
        let paths: Vec<_> = terminated.iter().map(|path| string_ref(path)).collect();
        // SAFETY: the op is a module, and the engine keeps neither it nor the paths.
        let engine = unsafe {
            let module = mlirModuleFromOperation(module.operation().raw());
            mlirExecutionEngineCreate(
                module,
                OPTIMIZATION,
                paths.len() as i32,
                paths.as_ptr(),
                false,
                true,
            )
        };
        (!engine.ptr.is_null()).then(|| Self(engine))
    }

    /// Gives an external symbol its address, before the first call.
    pub fn define(&self, name: &str, address: *mut u8) {
        // SAFETY: the engine is live, and only stores the address.
        unsafe { mlirExecutionEngineRegisterSymbol(self.0, string_ref(name), address.cast()) }
    }

    /// Calls a function without results. False if it cannot be compiled and linked.
    ///
    /// # Safety
    /// `arguments` point to values of exactly the function's types, and it is sound to run with them.
    #[must_use]
    pub unsafe fn call(&self, name: &str, arguments: &mut [*mut u8]) -> bool {
        // SAFETY: a packed function takes an array of pointers to its arguments; the rest is the
        // caller's promise.
        unsafe {
            let address = mlirExecutionEngineLookupPacked(self.0, string_ref(name));
            let function = std::mem::transmute::<
                *mut c_void,
                Option<unsafe extern "C" fn(*mut *mut u8)>,
            >(address);
            function
                .map(|function| function(arguments.as_mut_ptr()))
                .is_some()
        }
    }
}

impl Drop for Jit {
    fn drop(&mut self) {
        // SAFETY: the engine is ours, and none of its code is running.
        unsafe { mlirExecutionEngineDestroy(self.0) }
    }
}
