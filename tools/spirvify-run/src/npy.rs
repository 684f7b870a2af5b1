//! NumPy's `.npy` files.

use crate::array::Array;
use anyhow::{Result, bail, ensure};
use npyz::{DType, NpyFile, Order, WriteOptions, WriterBuilder};

pub fn decode(mut bytes: Vec<u8>) -> Result<Array> {
    let file = NpyFile::new(&bytes[..])?;
    let DType::Plain(ty) = file.dtype() else {
        bail!("its elements are records")
    };
    let shape = file.shape().to_vec();
    ensure!(
        file.order() == Order::C || shape.len() < 2,
        "it is in Fortran order; save numpy.ascontiguousarray of it"
    );
    let header = bytes.len() - file.into_inner().len();
    bytes.drain(..header);
    let array = Array { ty, shape, bytes };
    let (has, needs) = (array.bytes.len(), array.size_in_bytes()?);
    ensure!(
        has == needs,
        "it has {has} bytes of data, but its shape needs {needs}"
    );
    Ok(array)
}

pub fn encode(array: &Array) -> Result<Vec<u8>> {
    let mut file = Vec::new();
    let options = WriteOptions::new_header_only()
        .dtype(DType::Plain(array.ty.clone()))
        .shape(&array.shape);
    options.writer(&mut file).write_header_only()?;
    file.extend_from_slice(&array.bytes);

    Ok(file)
}
