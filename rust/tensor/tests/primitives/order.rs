use nd4j_core::{ScanOrder, Scanned};

use super::*;

#[test]
fn scans_match_a_loop_in_place_too() {
    for (shape, axis) in shapes_and_axes() {
        let data = values(shape.iter().product(), 2);
        let mut before = data.clone();
        for lane in lanes(shape, axis) {
            lane.iter().fold(0.0, |total, &k| total + std::mem::replace(&mut before[k], total));
        }
        let through: Vec<_> = before.iter().zip(&data).map(|(before, own)| before + own).collect();
        for x in [DType::F32, DType::I64].iter().flat_map(|&dtype| arranged(dtype, shape, &data)) {
            let output = x.scratch(shape).unwrap();
            x.scan_into(Scanned::Sum, ScanOrder::Exclusive, axis, &output).unwrap();
            x.scan_into(Scanned::Sum, ScanOrder::Inclusive, axis, &x).unwrap();
            assert!(read(&output) == before && read(&x) == through, "{x:?} along {axis}");
        }
    }
}

#[test]
fn sorts_are_stable_in_both_directions() {
    for ((shape, axis), descending) in shapes_and_axes().flat_map(|case| [(case, false), (case, true)]) {
        let data = values(shape.iter().product(), 3);
        let (mut sorted, mut origins) = (data.clone(), data.clone());
        for lane in lanes(shape, axis) {
            let mut order: Vec<_> = (0..lane.len()).collect();
            order.sort_by_key(|&k| data[lane[k]] as i64 * if descending { -1 } else { 1 });
            for (&position, origin) in lane.iter().zip(order) {
                (sorted[position], origins[position]) = (data[lane[origin]], origin as f64);
            }
        }
        for (layout, dtype) in [DType::F32, DType::F64, DType::I16, DType::F16].into_iter().enumerate() {
            let x = &arranged(dtype, shape, &data)[layout];
            let (values, indices) = x.sort_with_indices(axis, descending).unwrap();
            x.sort_into(axis, descending, x).unwrap();
            assert!(read(&values) == sorted && read(&indices) == origins && read(x) == sorted, "{x:?} along {axis}");
        }
    }
}

#[test]
fn nan_sorts_last_whatever_its_sign() {
    let x = vector(&[-f32::NAN, f32::INFINITY, -1.0, f32::NEG_INFINITY]);
    x.sort_into(0, false, &x).unwrap();
    assert_eq!(read(&x)[..3], [f64::NEG_INFINITY, -1.0, f64::INFINITY]);
    assert!(read(&x)[3].is_nan());
}
