use nd4j_core::{Error, RandomState};
use nd4j_tensor::{map, map_into, map_slices};

use super::*;

#[test]
fn a_transposed_copy_moves_each_element_for_every_width() {
    for dtype in [DType::I8, DType::F16, DType::F32, DType::I64] {
        for (rows, columns) in [(3, 5), (8, 8), (37, 301), (300, 2), (130, 67)] {
            let data = values(rows * columns, 1);
            let turned = arranged(dtype, &[rows, columns], &data)[0].transpose().unwrap().row_major().unwrap();
            let expected: Vec<_> = (0..data.len()).map(|k| data[k % rows * columns + k / rows]).collect();
            assert_eq!(read(&turned), expected, "{turned:?}");
        }
    }
}

#[test]
fn a_formula_is_the_same_on_all_layouts() {
    for (dtype, shape) in
        [DType::F32, DType::I32].into_iter().flat_map(|dtype| SHAPES.iter().map(move |shape| (dtype, shape)))
    {
        let count = shape.iter().product();
        let row = shape.last().copied().unwrap_or(1);
        let (x, y, z) = (values(count, 1), values(count, 2), values(row, 3));
        let expected: Vec<_> = (0..count).map(|k| (x[k] * y[k] - 3.0).max(x[k] + z[k % row])).collect();
        let z = Tensor::from_slice(device(), &shape[shape.len().saturating_sub(1)..], &z).unwrap().cast(dtype).unwrap();
        for (x, y) in arranged(dtype, shape, &x).iter().zip(arranged(dtype, shape, &y).iter().cycle().skip(1)) {
            for output in layouts(dtype, shape) {
                output.compute([x, y, &z], |[x, y, z]| (x * y - 3.0).max(x + z)).unwrap();
                assert_eq!(read(&output), expected, "{output:?}");
            }
        }
    }
}

#[test]
fn single_instructions_work_in_place_with_every_kind_of_operand() {
    for (rows, columns) in [(1, 5), (3, 37), (70, 700)] {
        let data = values(rows * columns, 1);
        for shape in [[rows, columns], [1, columns], [rows, 1], [1, 1]] {
            let others = values(shape[0] * shape[1], 2);
            let other = |k: usize| others[k / columns % shape[0] * shape[1] + k % shape[1]];
            let expected: Vec<_> =
                (0..data.len()).map(|k| (other(k) - data[k] * other(k)).max(0.0) / 4.0 + 1.0).collect();
            for dtype in [DType::F32, DType::F64] {
                let y = &arranged(dtype, &shape, &others)[0];
                for x in arranged(dtype, &[rows, columns], &data) {
                    x.compute([&x, y], |[x, y]| x * y).unwrap();
                    x.compute([&x, y], |[x, y]| y - x).unwrap();
                    x.compute([&x], |[x]| x.max(0.0)).unwrap();
                    x.compute([&x], |[x]| x / 4.0).unwrap();
                    x.compute([&x], |[x]| 1.0 + x).unwrap();
                    assert_eq!(read(&x), expected, "{x:?} and {y:?}");
                }
            }
        }
    }
}

#[test]
fn every_cast_keeps_small_numbers() {
    let data: Vec<f64> = values(300, 1).iter().map(|value| value.abs()).collect();
    for from in DType::NUMERIC {
        for to in DType::NUMERIC {
            let truth = from == DType::Bool || to == DType::Bool;
            let expected: Vec<_> = data.iter().map(|&value| if truth { value.min(1.0) } else { value }).collect();
            for source in arranged(from, &[20, 15], &data) {
                assert_eq!(read(&source.row_major_as(to).unwrap()), expected, "{from} to {to}");
            }
        }
    }
}

#[test]
fn integers_stay_exact_and_divide_as_defined() {
    let big = vector(&[(1i64 << 53) + 1, i64::MIN]);
    assert_eq!(map([&big], |[x]| x + 2i64).unwrap().to_vec::<i64>().unwrap(), [(1 << 53) + 3, i64::MIN + 2]);
    let (x, y) = (vector(&[-7, 7, -7, 6]), vector(&[2, -2, -2, -2]));
    assert_eq!(read(&map([&x, &y], |[x, y]| x / y).unwrap()), [-3.0, -3.0, 3.0, -3.0]);
    assert_eq!(read(&map([&x, &y], |[x, y]| x.floor_div(y)).unwrap()), [-4.0, -4.0, 3.0, -3.0]);
    assert_eq!(read(&map([&x, &y], |[x, y]| x.floor_mod(y)).unwrap()), [1.0, -1.0, -1.0, 0.0]);
    assert!(matches!(map([&x], |[x]| x / (x - 7i64)), Err(Error::DivisionByZero)));
    assert_eq!(vector(&[1e30f32, -1e30, f32::NAN, -1.9]).to_vec::<i32>().unwrap(), [i32::MAX, i32::MIN, 0, -1]);
}

#[test]
fn overlapping_operands_give_what_copies_would() {
    let data = values(5000, 1);
    let x = vector(&data);
    let (head, tail) = (x.narrow(0, 0, 4999).unwrap(), x.narrow(0, 1, 4999).unwrap());
    tail.compute([&tail, &head], |[tail, head]| tail + head).unwrap();
    assert_eq!(read(&tail), data.windows(2).map(|pair| pair[0] + pair[1]).collect::<Vec<_>>());

    let (x, y) = (vector(&[1.0, 2.0]), vector(&[3.0, 4.0]));
    map_into([&x, &y], [&x, &y], |[x, y]| [y, x]).unwrap();
    assert_eq!((read(&x), read(&y)), (vec![3.0, 4.0], vec![1.0, 2.0]));
}

#[test]
fn a_formula_may_have_hundreds_of_inputs() {
    let inputs: Vec<_> = (0..700).map(|k| vector(&[f64::from(k); 200]).flip(0).unwrap()).collect();
    let sum = vector(&[0.0; 200]);
    map_slices(&sum, &inputs.iter().collect::<Vec<_>>(), |all| all[1..].iter().fold(all[0], |sum, &x| sum + x))
        .unwrap();
    assert_eq!(read(&sum), [699.0 * 350.0; 200]);
}

#[test]
fn generated_tensors_follow_their_views() {
    let turned = Tensor::counter(device(), &[2, 3]).unwrap().transpose().unwrap();
    assert_eq!(read(&turned), [0.0, 3.0, 1.0, 4.0, 2.0, 5.0]);
    assert_eq!(read(&turned.coordinate(0).unwrap()), [0.0, 0.0, 1.0, 1.0, 2.0, 2.0]);
    let state = RandomState { root: 119, node: 5 };
    let draws = Tensor::uniform(device(), state, &[70_000]).unwrap().to_vec::<f32>().unwrap();
    assert!(draws.iter().zip(0..).all(|(&draw, index)| draw == state.uniform(index)));
}

#[test]
fn bad_operands_are_refused() {
    let x = vector(&[1.0, 2.0, 3.0]);
    assert!(x.assign(&vector(&[1.0, 2.0])).is_err());
    assert!(x.broadcast_to(&[2, 3]).unwrap().fill(0.0).is_err());
    assert!(Tensor::counter(device(), &[3]).unwrap().fill(0.0).is_err());
}

#[test]
fn formulas_of_truth_values_hold_on_long_arrays() {
    let truths = |seed| values(5003, seed).iter().map(|&value| f64::from(value > 0.0)).collect::<Vec<_>>();
    let (first, second) = (truths(1), truths(2));
    let [x, y] = [&first, &second].map(|data| arranged(DType::Bool, &[5003], data).remove(0));
    x.compute([&x, &y], |[x, y]| x.and(!y)).unwrap();
    assert_eq!(read(&x), first.iter().zip(&second).map(|(x, y)| x * (1.0 - y)).collect::<Vec<_>>());
    x.compute([&y], |[y]| !y).unwrap();
    assert_eq!(read(&x), second.iter().map(|y| 1.0 - y).collect::<Vec<_>>());
}
