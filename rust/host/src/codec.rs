//! The messages in which DL4J sends gradients as whole steps of a threshold.
//!
//! A message is 32-bit words: a count, the array's length, the threshold's bits, the format, and then the body.

use nd4j_core::{Error, Result, bail, ensure, host, invalid};

/// The number of words before the body.
pub const HEADER_LENGTH: usize = 4;

const THRESHOLD_FORMAT: i32 = 0;
const BITMAP_FORMAT: i32 = 1;
const ELEMENTS_PER_WORD: usize = 16;

/// A message whose body holds the positions, from 1, of the first `room` steps that are not zero, each with the
/// step's sign. Room that is left over holds zeros.
pub fn encode_threshold(steps: &[i8], threshold: f32, room: usize) -> Result<Vec<i32>> {
    let length = word(steps.len())?;
    let mut message = host::with_capacity(HEADER_LENGTH.saturating_add(room))?;
    message.extend([0, length, threshold.to_bits() as i32, THRESHOLD_FORMAT]);
    let taken = steps.iter().enumerate().filter(|&(_, &step)| step != 0).take(room);
    message.extend(taken.map(|(position, &step)| (position as i32 + 1) * i32::from(step.signum())));
    message[0] = (message.len() - HEADER_LENGTH) as i32;
    message.resize(HEADER_LENGTH + room, 0);
    Ok(message)
}

/// The positions in an array of `length` elements that a threshold message changes, and the amounts.
pub fn decode_threshold(message: &[i32], length: usize) -> Result<(Vec<i64>, Vec<f32>)> {
    let (count, threshold, body) = open(message, length, THRESHOLD_FORMAT)?;
    let Some(entries) = usize::try_from(count).ok().and_then(|count| body.get(..count)) else {
        bail!("the message says that it has {count} entries, but has room for {}", body.len());
    };
    if let Some(entry) = entries.iter().find(|entry| entry.unsigned_abs() as usize > length) {
        return Err(Error::IndexOutOfRange { index: i64::from(*entry).abs() - 1, length });
    }
    let mut changes = (host::with_capacity(entries.len())?, host::with_capacity(entries.len())?);
    // nd4j-native counts the room that it leaves over.
    let entries = entries.iter().filter(|&&entry| entry != 0);
    changes.extend(entries.map(|&entry| (i64::from(entry).abs() - 1, threshold * entry.signum() as f32)));
    Ok(changes)
}

/// The number of words in the bitmap message for `length` elements.
pub fn bitmap_length(length: usize) -> usize {
    HEADER_LENGTH + length / ELEMENTS_PER_WORD + 1
}

/// A message with two bits for each element: in a word's low half, whether it is a whole step; in the high half,
/// whether it is negative. `half_steps` are 2, 0, -1 or -2.
pub fn encode_bitmap(half_steps: &[i8], threshold: f32) -> Result<Vec<i32>> {
    let length = word(half_steps.len())?;
    let mut message = host::with_capacity(bitmap_length(half_steps.len()))?;
    message.extend([length, length, threshold.to_bits() as i32, BITMAP_FORMAT]);
    let bits = |half_step: i8| i32::from(half_step.abs() == 2) | (i32::from(half_step < 0) << ELEMENTS_PER_WORD);
    let pack = |group: &[i8]| group.iter().enumerate().fold(0, |word, (place, &step)| word | (bits(step) << place));
    message.extend(half_steps.chunks(ELEMENTS_PER_WORD).map(pack));
    message.resize(bitmap_length(half_steps.len()), 0);
    Ok(message)
}

/// The half steps of a bitmap message for `length` elements, and its threshold.
pub fn decode_bitmap(message: &[i32], length: usize) -> Result<(Vec<i8>, f32)> {
    let (_, threshold, body) = open(message, length, BITMAP_FORMAT)?;
    ensure!(body.len() >= length.div_ceil(ELEMENTS_PER_WORD), "{} words cannot hold {length} elements", body.len());
    let half_step = |position: usize| {
        let bits = body[position / ELEMENTS_PER_WORD] >> (position % ELEMENTS_PER_WORD);
        let (whole, negative) = ((bits & 1) as i8, ((bits >> ELEMENTS_PER_WORD) & 1) as i8);
        if negative == 1 { -1 - whole } else { 2 * whole }
    };
    Ok((host::collected((0..length).map(half_step))?, threshold))
}

/// Checks a header, and gives its count, its threshold and the body.
fn open(message: &[i32], length: usize, expected_format: i32) -> Result<(i32, f32, &[i32])> {
    let Some((&[count, encoded_length, threshold, format], body)) = message.split_first_chunk() else {
        bail!("the message has {} words, too few for its header", message.len());
    };
    ensure!(format == expected_format, "the message must have format {expected_format}, but has format {format}");
    ensure!(
        encoded_length == word(length)?,
        "the message is for {encoded_length} elements, but the array has {length}"
    );
    Ok((count, f32::from_bits(threshold as u32), body))
}

fn word(length: usize) -> Result<i32> {
    i32::try_from(length).map_err(|_| invalid!("a message cannot describe an array of {length} elements"))
}

#[cfg(test)]
mod tests {
    use super::*;

    const HALF: i32 = 0x3f00_0000;

    #[test]
    fn a_threshold_message_holds_what_fits() {
        let steps = [0, 1, -1, 0, 1];
        assert_eq!(encode_threshold(&steps, 0.5, 2).unwrap(), [2, 5, HALF, 0, 2, -3]);
        let roomy = encode_threshold(&steps, 0.5, 4).unwrap();
        assert_eq!(roomy, [3, 5, HALF, 0, 2, -3, 5, 0]);
        assert_eq!(decode_threshold(&roomy, 5).unwrap(), (vec![1, 2, 4], vec![0.5, -0.5, 0.5]));
    }

    #[test]
    fn a_bitmap_has_two_bits_for_each_element() {
        assert_eq!(encode_bitmap(&[2, -2, -1, 0], 0.5).unwrap(), [4, 4, HALF, 1, 0x0006_0003]);
        let steps: Vec<i8> = [2, -1, 0, -2, -2].into_iter().cycle().take(37).collect();
        assert_eq!(decode_bitmap(&encode_bitmap(&steps, 0.5).unwrap(), 37).unwrap(), (steps, 0.5));
    }

    #[test]
    fn a_corrupt_message_is_refused() {
        for message in [&[1, 5, HALF][..], &[2, 5, HALF, 0, 1], &[-1, 5, HALF, 0], &[0, 6, HALF, 0], &[0, 5, HALF, 1]] {
            assert!(decode_threshold(message, 5).is_err(), "{message:?}");
        }
        assert!(decode_threshold(&[1, 5, HALF, 0, -6], 5).is_err());
        assert!(decode_bitmap(&[17, 17, HALF, 1, 0], 17).is_err());
    }
}
