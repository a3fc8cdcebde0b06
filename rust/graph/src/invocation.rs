//! An op that a plan calls as it stands.

use nd4j_core::{DType, Dims, RandomState, Result, ensure};
use nd4j_ops::{Call, Context, Op};

use crate::Generator;

/// An op with all its arguments but the arrays.
pub(crate) struct Invocation {
    op: &'static Op,
    ints: Vec<i64>,
    reals: Vec<f64>,
    bools: Vec<bool>,
    dtypes: Vec<DType>,
    shapeless_inputs: Vec<usize>,
    /// The root word of the op's own generator, unless it draws from the caller's.
    own_root: Option<u64>,
    /// The shapes that the op gave its outputs, if it reads its inputs to find them.
    varying_shapes: Option<Vec<Dims>>,
}

impl Invocation {
    pub(crate) fn new(op: &'static Op, call: &Call, generator: Generator, shapes_vary: bool) -> Result<Invocation> {
        Ok(Invocation {
            op,
            ints: call.ints.to_vec(),
            reals: call.reals.to_vec(),
            bools: call.bools.to_vec(),
            dtypes: call.dtypes.to_vec(),
            shapeless_inputs: call.shapeless_inputs.to_vec(),
            own_root: (generator == Generator::Own).then(|| call.context.random.get().root),
            varying_shapes: shapes_vary.then(|| output_shapes(op, call)).transpose()?,
        })
    }

    /// Runs the op on the arrays of `arrays`. The ops that have their own generators all advance `own_node`.
    pub(crate) fn run(&self, arrays: &Call, own_node: &mut u64) -> Result {
        let own = Context::default();
        let mut call = *arrays;
        call.ints = &self.ints;
        call.reals = &self.reals;
        call.bools = &self.bools;
        call.dtypes = &self.dtypes;
        call.shapeless_inputs = &self.shapeless_inputs;
        if let Some(planned) = &self.varying_shapes {
            let shapes = output_shapes(self.op, &call)?;
            ensure!(shapes == *planned, "{} was planned for shapes {planned:?}, not {shapes:?}", self.op.name);
        }
        let Some(root) = self.own_root else { return self.op.execute(&call) };
        own.random.set(RandomState { root, node: *own_node });
        call.context = &own;
        self.op.execute(&call)?;
        *own_node = own.random.get().node;
        Ok(())
    }
}

fn output_shapes(op: &Op, call: &Call) -> Result<Vec<Dims>> {
    let mut query = *call;
    query.outputs = &[];
    Ok(op.output_specs(&query)?.into_iter().map(|spec| spec.shape).collect())
}
