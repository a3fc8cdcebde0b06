use nd4j_core::{Generator, RandomState};

use super::*;

#[test]
fn every_cast_of_every_edge_agrees() {
    let integers = [i64::MIN, i64::MAX, -1, 1 << 31, (1 << 53) + 1, 0x1234_5678_9abc_def1, -129];
    for from in DType::NUMERIC {
        for to in DType::NUMERIC {
            agree((from, to), 0.0, |on| {
                let wrapped = Tensor::from_slice(on, &[integers.len()], &integers)?.cast(from)?;
                Ok([vector(on, from, EDGES)?.cast(to)?, wrapped.flip(0)?.cast(to)?])
            });
        }
    }
}

#[test]
fn copies_agree_between_all_layouts() {
    for dtype in [DType::U8, DType::BF16, DType::F32, DType::I64] {
        for shape in [&[4099][..], &[48, 64], &[3, 33, 2, 41], &[131, 70]] {
            for (from, to) in LIES.into_iter().flat_map(|from| LIES.map(|to| (from, to))) {
                agree((from, to), 0.0, |on| {
                    let (copy, repeated) = (laid(on, dtype, shape, to)?, laid(on, dtype, shape, to)?);
                    let source = sample(on, dtype, shape, from, [0, 250])?;
                    copy.assign(&source)?;
                    repeated.assign(&source.narrow(0, 1, 1)?)?;
                    Ok([copy, repeated])
                });
            }
        }
    }
}

#[test]
fn thirty_two_axes_that_cannot_be_merged_are_walked() {
    agree("rank 32", 0.0, |on| {
        let shape: Vec<_> = (0..32).map(|axis| 2 - axis % 2).collect();
        let x = sample(on, DType::F32, &shape, Lie::Columns, [-9, 9])?;
        let sum = laid(on, DType::F32, &shape, Lie::Rows)?;
        sum.compute([&x, &x.flip(4)?], |[x, y]| x + y)?;
        Ok([x.row_major()?, sum, x.reduce(nd4j_core::Reduction::ArgMax, &[0, 4, 8, 30])?])
    });
}

#[test]
fn random_numbers_are_those_of_the_cpu() {
    let state = RandomState { root: 0x1234_5678_9abc_def0, node: 0xfedc_ba98_7654_3210 };
    for generator in [Generator::Counter, Generator::Uniform(state), Generator::Bits(state)] {
        agree(generator, 0.0, |on| {
            // The positions pass 2³².
            let generated = Tensor::generated(on, generator, Layout::new(&[37, 130], &[-3, 1 << 26], 200)?);
            Ok([generated.row_major()?, generated.row_major_as(DType::F64)?])
        });
    }
}

#[test]
fn uploads_longer_than_the_staging_ring_arrive_whole() {
    let values: Vec<i32> = (0..5_000_003).collect();
    let large = Tensor::from_slice(device(), &[values.len()], &values).unwrap();
    let small: Vec<_> = (0..40).map(|k| Tensor::from_slice(device(), &[150_001], &values[k..][..150_001])).collect();
    assert!(large.to_vec::<i32>().unwrap() == values);
    for (k, tensor) in small.into_iter().enumerate() {
        assert!(tensor.unwrap().to_vec::<i32>().unwrap() == values[k..][..150_001]);
    }
}
