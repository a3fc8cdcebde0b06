//! npy and npz files.

use std::io::Cursor;

use nd4j_core::{DType, Result};
use nd4j_host::npy::{self, Archive, Array};

/// An npy file that opens has all its elements, and reads the same once it has been written again.
pub fn npy(bytes: &[u8]) {
    let Ok(array) = Array::open(bytes, bytes.len() as u64) else { return };
    let (dtype, shape) = (array.dtype, array.shape.clone());
    let original = elements(array).expect("the file was long enough");
    assert!(dtype != DType::Bool || original.iter().all(|&byte| byte <= 1));

    let written = [npy::header(dtype, &shape).expect("what is read can be written"), original.clone()].concat();
    let again = Array::open(&written[..], written.len() as u64).expect("what is written can be read");
    assert_eq!((again.dtype, &again.shape), (dtype, &shape));
    assert_eq!(elements(again).expect("the elements were written"), original);
}

/// An archive never asks for more memory than its stated expansion.
pub fn npz(bytes: &[u8]) {
    let Ok(mut archive) = Archive::open(Cursor::new(bytes)) else { return };
    let count = (0..).take_while(|&index| archive.name(index).is_some()).count();
    let expanded: usize =
        (0..count).flat_map(|index| archive.array(index).and_then(elements)).map(|all| all.len()).sum();
    assert!(expanded / 1032 <= bytes.len());
}

fn elements(array: Array) -> Result<Vec<u8>> {
    let mut elements = vec![0; array.shape.iter().product::<usize>() * array.dtype.size()];
    array.read_into(&mut elements).map(|()| elements)
}
