//! Filling, scaling, adding and combining tensors.

use crate::prelude::*;

choices!(
    pub(crate) enum Arithmetic {
        Add = 0,
        Multiply = 1,
        Min = 2,
        Max = 3,
        SquareRoot = 4,
        Not = 5,
    }
);

impl Arithmetic {
    pub(crate) fn is_binary(self) -> bool {
        !matches!(self, Arithmetic::SquareRoot | Arithmetic::Not)
    }

    pub(crate) fn of<'a>(self, nan: NanPropagation, a: Expr<'a>, b: Expr<'a>) -> Expr<'a> {
        let extreme = |extreme: Expr<'a>| match nan {
            NanPropagation::Ignore => a.is_nan().select(b, b.is_nan().select(a, extreme)),
            NanPropagation::Propagate => extreme,
        };
        match self {
            Arithmetic::Add => a + b,
            Arithmetic::Multiply => a * b,
            Arithmetic::Min => extreme(a.min(b)),
            Arithmetic::Max => extreme(a.max(b)),
            Arithmetic::SquareRoot => a.sqrt(),
            Arithmetic::Not => 1.0 - a,
        }
    }
}

#[derive(Clone)]
struct OpTensor {
    op: Arithmetic,
    compute_type: DType,
    nan: NanPropagation,
}

impl Descriptor for OpTensor {
    const NAME: &str = "an op-tensor descriptor";
}

/// Fails unless each axis of `part` is that of `whole`, or has length 1.
pub(crate) fn check_broadcast((name, part): (&str, &Tensor), (whole_name, whole): (&str, &Tensor)) -> Result {
    let fits = part.rank() == whole.rank() && part.check_broadcast(whole.shape()).is_ok();
    ensure!(
        fits,
        "{name} has shape {:?}, which does not broadcast to {whole_name}'s {:?}",
        part.shape(),
        whole.shape()
    );
    Ok(())
}

calls!(
    fn cudnnSetTensor(_handle: Handle, y: Output, value: Scale) -> Result {
        y.fill(value.stored_as(y.dtype())?)
    }

    fn cudnnScaleTensor(_handle: Handle, y: Output, alpha: Scale) -> Result {
        Blend { alpha: alpha.for_type(y.dtype())?, ..Blend::overwriting(&y) }.assign(&y)
    }

    fn cudnnAddTensor(_handle: Handle, alpha: Scale, a: Input, beta: Scale, c: Output) -> Result {
        ensure!(a.dtype() == c.dtype(), "a holds {}, but c holds {}", a.dtype(), c.dtype());
        check_broadcast(a.named(), c.named())?;
        Blend::new(alpha, beta, &c)?.assign(&a)
    }

    fn cudnnCreateOpTensorDescriptor(descriptor: New<OpTensor>) -> Result {
        descriptor.create()
    }

    fn cudnnDestroyOpTensorDescriptor(descriptor: Slot<OpTensor>) -> Result {
        descriptor.destroy()
    }

    fn cudnnSetOpTensorDescriptor(
        descriptor: Slot<OpTensor>,
        op: Arithmetic,
        compute_type: DType,
        nan: NanPropagation,
    ) -> Result {
        descriptor.set(OpTensor { op, compute_type, nan })
    }

    fn cudnnGetOpTensorDescriptor(descriptor: OpTensor, op: Get, compute_type: Get, nan: Get) -> Result {
        op.set(descriptor.op)?;
        compute_type.set(descriptor.compute_type)?;
        nan.set(descriptor.nan)
    }

    fn cudnnOpTensor(
        _handle: Handle,
        descriptor: OpTensor,
        alpha1: Scale,
        a: Input,
        alpha2: Scale,
        b: Option<Input>,
        beta: Scale,
        c: Output,
    ) -> Result {
        let (OpTensor { op, nan, .. }, dtype) = (descriptor, c.dtype());
        let alpha1 = alpha1.for_type(dtype)?;
        let (b, alpha2) = match &b {
            _ if !op.is_binary() => (&a, alpha1),
            Some(b) => (b, alpha2.for_type(dtype)?),
            None => bail!("b is null, but {op:?} takes two operands"),
        };
        check_broadcast(a.named(), c.named())?;
        check_broadcast(b.named(), c.named())?;
        let blend = Blend { alpha: 1.0, beta: beta.for_type(dtype)?, output: &c };
        blend.compute([&a, b], |[a, b]| op.of(nan, a * alpha1, b * alpha2))
    }
);
