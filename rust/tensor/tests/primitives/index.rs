use nd4j_core::{Combine, Error};

use super::*;

fn picks(count: usize, length: usize) -> Vec<i64> {
    values(count, 9).iter().zip(0..).map(|(value, k)| (*value as i64 + 100) * k % length as i64).collect()
}

#[test]
fn take_and_put_follow_their_indices() {
    for (shape, axis) in shapes_and_axes() {
        let (data, indices) = (values(shape.iter().product(), 1), picks(shape[axis], shape[axis]));
        let (mut taken, mut added, mut assigned) = (data.clone(), data.clone(), data.clone());
        for lane in lanes(shape, axis) {
            for (&position, &index) in lane.iter().zip(&indices) {
                taken[position] = data[lane[index as usize]];
                added[lane[index as usize]] += data[position];
                assigned[lane[index as usize]] = data[position];
            }
        }
        for dtype in [DType::F32, DType::I32] {
            for x in arranged(dtype, shape, &data) {
                assert_eq!(read(&x.take(&vector(&indices), axis).unwrap()), taken, "{x:?} along {axis}");
                for (how, expected) in [(Combine::Add, &added), (Combine::Assign, &assigned)] {
                    let target = x.duplicate().unwrap();
                    target.put(how, &x, &vector(&indices), axis).unwrap();
                    assert_eq!(&read(&target), expected, "{how:?} of {x:?} along {axis}");
                }
            }
        }
    }
}

#[test]
fn a_bad_index_is_an_error_before_anything_is_written() {
    let x = vector(&[1.0, 2.0, 3.0]);
    for bad in [-1i64, 3] {
        let outcome = x.put(Combine::Assign, &vector(&[7.0, 8.0]), &vector(&[0, bad]), 0);
        assert!(matches!(outcome, Err(Error::IndexOutOfRange { index, length: 3 }) if index == bad));
        assert!(x.take(&vector(&[bad]), 0).is_err());
    }
    assert_eq!(read(&x), [1.0, 2.0, 3.0]);
}
