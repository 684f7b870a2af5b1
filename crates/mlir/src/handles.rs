//! The handles: each is a pointer to an MLIR object that lives for `'c`. None is `Send` or `Sync`.

use mlir_sys::*;
use std::ffi::c_void;
use std::marker::PhantomData;
use std::ptr::NonNull;

/// Tells an object from all others that are alive, and gives no access to it. So it may outlive the handle
/// that it came from, and go to another thread.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Id(usize);

macro_rules! handles {
    ($($name:ident($raw:ident)),* $(,)?) => {$(
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        #[repr(transparent)]
        pub struct $name<'c>(NonNull<c_void>, PhantomData<&'c ()>);

        // Not every handle needs every conversion.
        #[allow(dead_code)]
        impl $name<'_> {
            /// # Safety
            /// `raw` is null, or points to an object that outlives the handle.
            pub(crate) unsafe fn try_from_raw(raw: $raw) -> Option<Self> {
                // SAFETY: the caller's promise.
                unsafe { Self::from_address(raw.ptr as usize) }
            }

            /// # Safety
            /// As for `try_from_raw`.
            pub(crate) unsafe fn from_raw(raw: $raw) -> Self {
                // SAFETY: the caller's promise.
                unsafe { Self::try_from_raw(raw) }.expect(concat!("null ", stringify!($name)))
            }

            /// # Safety
            /// As for `try_from_raw`.
            pub(crate) unsafe fn from_address(address: usize) -> Option<Self> {
                NonNull::new(address as *mut _).map(|pointer| Self(pointer, PhantomData))
            }

            pub(crate) fn raw(self) -> $raw {
                $raw { ptr: self.0.as_ptr() as _ }
            }

            pub(crate) fn address(self) -> usize {
                self.0.as_ptr() as usize
            }

            pub fn id(self) -> Id {
                Id(self.address())
            }
        }
    )*};
}

handles! {
    AffineExpr(MlirAffineExpr),
    AffineMap(MlirAffineMap),
    Attribute(MlirAttribute),
    Block(MlirBlock),
    Context(MlirContext),
    IntegerSet(MlirIntegerSet),
    Location(MlirLocation),
    Operation(MlirOperation),
    Region(MlirRegion),
    Type(MlirType),
    Value(MlirValue),
}

/// An interned op name: cheap to compare, and no lookup when an op is created.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct OpName<'c>(pub(crate) usize, pub(crate) PhantomData<Context<'c>>);

/// Types, attributes and locations live as long as their context, and not only as long as the op or the edit
/// through which they were reached. These give such a handle the lifetime of a handle to its context.
impl<'c> Context<'c> {
    pub fn adopt_type(self, ty: Type<'_>) -> Type<'c> {
        assert_eq!(ty.context().id(), self.id());
        Type(ty.0, PhantomData)
    }

    pub fn adopt_attribute(self, attribute: Attribute<'_>) -> Attribute<'c> {
        assert_eq!(attribute.context().id(), self.id());
        Attribute(attribute.0, PhantomData)
    }

    pub fn adopt_location(self, location: Location<'_>) -> Location<'c> {
        assert_eq!(location.context().id(), self.id());
        Location(location.0, PhantomData)
    }
}

impl<'c> Type<'c> {
    pub fn context(self) -> Context<'c> {
        // SAFETY: a context outlives its types.
        unsafe { Context::from_raw(mlirTypeGetContext(self.raw())) }
    }
}

impl<'c> Attribute<'c> {
    pub fn context(self) -> Context<'c> {
        // SAFETY: a context outlives its attributes.
        unsafe { Context::from_raw(mlirAttributeGetContext(self.raw())) }
    }
}

impl<'c> Location<'c> {
    pub fn context(self) -> Context<'c> {
        // SAFETY: a context outlives its locations.
        unsafe { Context::from_raw(mlirLocationGetContext(self.raw())) }
    }
}
