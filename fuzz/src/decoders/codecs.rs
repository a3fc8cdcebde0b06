//! The messages of the threshold and bitmap codecs.

use nd4j_host::codec::{decode_bitmap, decode_threshold, encode_bitmap, encode_threshold};

/// Takes the bytes as a message, which must decode within its array; and as steps, which must survive encoding.
pub fn codecs(bytes: &[u8]) {
    let message: Vec<i32> = bytes.as_chunks().0.iter().map(|&word| i32::from_le_bytes(word)).collect();
    let claimed = message.get(1).map_or(0, |&length| length as usize);
    for length in [claimed, bytes.len()] {
        if let Ok((positions, steps)) = decode_threshold(&message, length) {
            assert_eq!(positions.len(), steps.len());
            assert!(positions.iter().all(|&position| (0..length as i64).contains(&position)));
        }
        if let Ok((half_steps, _)) = decode_bitmap(&message, length) {
            assert_eq!(half_steps.len(), length);
        }
    }

    let steps: Vec<i8> = bytes.iter().map(|&byte| [0, 2, -1, -2][usize::from(byte % 4)]).collect();
    let bitmap = encode_bitmap(&steps, 0.5).expect("the array is short");
    assert_eq!(decode_bitmap(&bitmap, steps.len()).expect("the message is ours"), (steps.clone(), 0.5));

    let room = bytes.first().map_or(0, |&byte| usize::from(byte));
    let sparse = encode_threshold(&steps, 0.5, room).expect("the array is short");
    let taken = (0i64..).zip(&steps).filter(|(_, step)| **step != 0).take(room);
    let expected = taken.map(|(position, step)| (position, 0.5 * f32::from(step.signum()))).unzip();
    assert_eq!(decode_threshold(&sparse, steps.len()).expect("the message is ours"), expected);
}
