use nd4j_core::Reduction;
use nd4j_tensor::reduce_into;

use super::*;

fn folded(how: Reduction, values: &[f64]) -> f64 {
    let (least, greatest) = values.iter().fold((f64::MAX, f64::MIN), |(low, high), &x| (low.min(x), high.max(x)));
    match how {
        Reduction::Sum => values.iter().sum(),
        Reduction::Mean => values.iter().sum::<f64>() / values.len() as f64,
        Reduction::Product => values.iter().product(),
        Reduction::Min => least,
        Reduction::Max => greatest,
        Reduction::ArgMin => values.iter().position(|&x| x == least).unwrap() as f64,
        Reduction::ArgMax => values.iter().position(|&x| x == greatest).unwrap() as f64,
    }
}

#[test]
fn each_reduction_over_each_set_of_axes_matches_a_loop() {
    use Reduction::*;
    for shape in SHAPES {
        let data = values(shape.iter().product(), 4);
        let signs: Vec<_> = data.iter().map(|value| value.signum()).collect();
        for mask in 0..1usize << shape.len() {
            let axes: Vec<_> = (0..shape.len()).filter(|axis| mask >> axis & 1 == 1).collect();
            for (how, data) in
                [Sum, Mean, Min, Max, ArgMin, ArgMax].map(|how| (how, &data)).into_iter().chain([(Product, &signs)])
            {
                let mut groups = vec![Vec::new(); nd4j_tensor::kept_shape(shape, &axes).iter().product()];
                for (position, &value) in data.iter().enumerate() {
                    let index = |axis: usize| position / shape[axis + 1..].iter().product::<usize>() % shape[axis];
                    let kept = (0..shape.len()).filter(|axis| !axes.contains(axis));
                    groups[kept.fold(0, |group, axis| group * shape[axis] + index(axis))].push(value);
                }
                let expected: Vec<_> = groups.iter().map(|group| folded(how, group)).collect();
                for x in arranged(DType::F64, shape, data) {
                    assert_eq!(read(&x.reduce(how, &axes).unwrap()), expected, "{how:?} of {x:?} over {axes:?}");
                }
            }
        }
    }
}

#[test]
fn several_results_are_reduced_in_one_pass() {
    let data = values(300 * 400, 5);
    let x = &arranged(DType::F32, &[300, 400], &data)[0];
    let (sums, squares) = (x.scratch(&[400]).unwrap(), x.scratch(&[400]).unwrap());
    reduce_into(Reduction::Sum, [&sums, &squares], [x], |[x]| [x, x * x]).unwrap();
    let expected = |power| {
        lanes(&[300, 400], 0).iter().map(|lane| lane.iter().map(|&k| data[k].powi(power)).sum()).collect::<Vec<f64>>()
    };
    assert_eq!((read(&sums), read(&squares)), (expected(1), expected(2)));
}

#[test]
fn nan_wins_and_nothing_sums_to_zero() {
    let mut data = vec![1.0f32; 100];
    (data[40], data[70]) = (f32::NAN, f32::NAN);
    for (extreme, position) in [(Reduction::Min, Reduction::ArgMin), (Reduction::Max, Reduction::ArgMax)] {
        assert!(read(&vector(&data).reduce(extreme, &[0]).unwrap())[0].is_nan());
        assert_eq!(read(&vector(&data).reduce(position, &[0]).unwrap()), [40.0]);
    }
    let empty = vector(&data).scratch(&[0, 3]).unwrap();
    assert_eq!(read(&empty.reduce(Reduction::Sum, &[0]).unwrap()), [0.0; 3]);
    assert!(empty.reduce(Reduction::ArgMax, &[0]).is_err());
}

#[test]
fn moments_survive_a_large_offset_and_any_thread_count() {
    let x = vector(&(0..1_000_000).map(|k| 1e6 + (k % 2) as f32).collect::<Vec<_>>());
    let (mean, variance) = x.moments(&[0]).unwrap();
    assert_eq!((read(&mean), read(&variance)), (vec![1e6 + 0.5], vec![0.25]));

    let thirds = vector(&values(500_000, 6).iter().map(|value| value / 3.0).collect::<Vec<_>>());
    let sums = [1, usize::MAX].map(|threads| {
        nd4j_cpu::set_threads(threads);
        read(&thirds.reduce(Reduction::Sum, &[0]).unwrap())
    });
    assert_eq!(sums[0], sums[1]);
}
