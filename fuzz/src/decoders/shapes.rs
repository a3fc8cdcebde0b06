//! The shape information that callers of `NativeOps` pass.

use nd4j_host::shape_info::decode;

/// Shape information that decodes puts every element inside the extent, by which its caller checks the buffer.
pub fn shape_information(bytes: &[u8]) {
    let words: Vec<i64> = bytes.as_chunks().0.iter().map(|&word| i64::from_le_bytes(word)).collect();
    let Ok(info) = decode(&words) else { return };
    if info.extent == 0 {
        return;
    }
    let axes = info.layout.shape().iter().zip(info.layout.strides());
    let reaches: Vec<i128> = axes.map(|(&length, &stride)| (length as i128 - 1) * stride as i128).collect();
    assert!(reaches.iter().all(|&reach| reach >= 0));
    assert_eq!(reaches.iter().sum::<i128>() + 1, info.extent as i128);
    assert!(isize::try_from(info.extent as i128 * info.dtype.size() as i128).is_ok());
}
