//! Reductions along the axes where the output has length 1.

use super::arithmetic::check_broadcast;
use crate::prelude::*;
use crate::space::retyped;

choices!(
    pub(crate) enum Reducer {
        Sum = 0,
        Product = 1,
        Min = 2,
        Max = 3,
        AbsoluteMax = 4,
        Mean = 5,
        Norm1 = 6,
        Norm2 = 7,
        ProductOfNonZeros = 8,
    }

    enum Indices {
        None = 0,
        Flattened = 1,
    }

    enum IndexType {
        Bits32 = 0,
        Bits64 = 1,
        Bits16 = 2,
        Bits8 = 3,
    }
);

impl Reducer {
    /// How the [`Reducer::term`]s are folded.
    fn fold(self) -> Reduction {
        match self {
            Reducer::Sum | Reducer::Norm1 | Reducer::Norm2 => Reduction::Sum,
            Reducer::Product | Reducer::ProductOfNonZeros => Reduction::Product,
            Reducer::Min => Reduction::Min,
            Reducer::Max | Reducer::AbsoluteMax => Reduction::Max,
            Reducer::Mean => Reduction::Mean,
        }
    }

    fn term(self, nan: NanPropagation, x: Expr<'_>) -> Expr<'_> {
        match self {
            Reducer::Sum | Reducer::Product | Reducer::Mean => x,
            Reducer::Min => nan.screen(x, f64::INFINITY),
            Reducer::Max => nan.screen(x, f64::NEG_INFINITY),
            Reducer::AbsoluteMax => nan.screen(x, 0.0).abs(),
            Reducer::Norm1 => x.abs(),
            Reducer::Norm2 => x.square(),
            Reducer::ProductOfNonZeros => x.eq(0.0).select(1.0, x),
        }
    }

    /// Reduces `x` to the shape of the output.
    pub(crate) fn reduce(self, nan: NanPropagation, x: &Tensor, blend: Blend) -> Result {
        check_broadcast(("the output", blend.output), ("the input", x))?;
        let fold_into = |result: &Tensor| reduce_into(self.fold(), [result], [x], |[x]| [self.term(nan, x)]);
        if self != Reducer::Norm2 {
            return blend.write(fold_into);
        }
        let squares = blend.output.like(DType::F64)?;
        fold_into(&squares)?;
        blend.compute([&squares], |[sum]| sum.sqrt())
    }
}

#[derive(Clone)]
struct ReduceTensor {
    op: Reducer,
    compute_type: DType,
    nan: NanPropagation,
    indices: Indices,
    index_type: IndexType,
}

impl Descriptor for ReduceTensor {
    const NAME: &str = "a reduction descriptor";
}

impl ReduceTensor {
    /// How to find the indices, and their type, if there are to be any.
    fn search(&self) -> Option<(Reduction, DType)> {
        let search = match self.op.fold() {
            Reduction::Min => Reduction::ArgMin,
            Reduction::Max => Reduction::ArgMax,
            _ => return None,
        };
        let dtype = [DType::U32, DType::U64, DType::U16, DType::U8][self.index_type as usize];
        (self.indices == Indices::Flattened).then_some((search, dtype))
    }
}

calls!(
    fn cudnnCreateReduceTensorDescriptor(descriptor: New<ReduceTensor>) -> Result {
        descriptor.create()
    }

    fn cudnnDestroyReduceTensorDescriptor(descriptor: Slot<ReduceTensor>) -> Result {
        descriptor.destroy()
    }

    fn cudnnSetReduceTensorDescriptor(
        descriptor: Slot<ReduceTensor>,
        op: Reducer,
        compute_type: DType,
        nan: NanPropagation,
        indices: Indices,
        index_type: IndexType,
    ) -> Result {
        descriptor.set(ReduceTensor { op, compute_type, nan, indices, index_type })
    }

    fn cudnnGetReduceTensorDescriptor(
        descriptor: ReduceTensor,
        op: Get,
        compute_type: Get,
        nan: Get,
        indices: Get,
        index_type: Get,
    ) -> Result {
        op.set(descriptor.op)?;
        compute_type.set(descriptor.compute_type)?;
        nan.set(descriptor.nan)?;
        indices.set(descriptor.indices)?;
        index_type.set(descriptor.index_type)
    }

    fn cudnnGetReductionIndicesSize(
        _handle: Handle,
        descriptor: ReduceTensor,
        _a: TensorDescriptor,
        c: TensorDescriptor,
        size: Out,
    ) -> Result {
        size.set(descriptor.search().map_or(0, |(_, dtype)| c.layout.len() * dtype.size()))
    }

    fn cudnnGetReductionWorkspaceSize(
        _handle: Handle,
        _descriptor: ReduceTensor,
        _a: TensorDescriptor,
        _c: TensorDescriptor,
        size: Out,
    ) -> Result {
        size.set(0)
    }

    /// An index is the row-major position among the reduced axes.
    fn cudnnReduceTensor(
        _handle: Handle,
        descriptor: ReduceTensor,
        indices: Space,
        _workspace: Space,
        alpha: Scale,
        a: Input,
        beta: Scale,
        c: Output,
    ) -> Result {
        let (ReduceTensor { op, nan, .. }, blend) = (descriptor.clone(), Blend::new(alpha, beta, &c)?);
        check_broadcast(c.named(), a.named())?;
        if let Some((search, dtype)) = descriptor.search() {
            let indices = retyped(&indices.bytes("indices", c.len() * dtype.size())?, 0, dtype, c.shape())?;
            indices.write_as(DType::I64, |indices| reduce_into(search, [indices], [&a], |[a]| [op.term(nan, a)]))?;
        }
        op.reduce(nan, &a, blend)
    }
);
