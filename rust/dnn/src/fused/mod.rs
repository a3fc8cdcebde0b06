//! Fused ops: a pack of descriptors, a pack of pointers, and a plan that runs the one on the other.
//!
//! A descriptor is given by its handle, or by a pointer to that. cuDNN's labels number what each pack holds.

pub(crate) mod plans;

use std::collections::BTreeMap;

use crate::activation::ActivationDescriptor;
use crate::convolution::descriptor::ConvolutionDescriptor;
use crate::prelude::*;

choices!(
    enum Ops {
        ConvolutionWithStatistics = 0,
        FilterGradient = 1,
        FinaliseTraining = 2,
        FinaliseInference = 3,
        // cuDNN itself keeps these for a later use.
        ConvolutionThenScale = 4,
        ActivationWithBitmask = 5,
        ForkedBatchNormGradient = 6,
    }
);

/// The labels of the constants. The rest say whether a pointer will be given, and how it is aligned.
mod constant {
    pub(super) const X: usize = 0;
    pub(super) const NORM_MODE: usize = 2;
    pub(super) const AFFINE: usize = 3;
    pub(super) const ACTIVATION: usize = 6;
    pub(super) const CONVOLUTION: usize = 7;
    pub(super) const W: usize = 8;
    pub(super) const DW: usize = 10;
    pub(super) const Y: usize = 12;
    pub(super) const DY: usize = 14;
    pub(super) const SUMS: usize = 16;
    pub(super) const PARAMETERS: usize = 19;
    /// The tensors of the ops that cuDNN has not released.
    pub(super) const OTHER_TENSORS: [usize; 5] = [26, 28, 31, 33, 35];
    pub(super) const COUNT: usize = 39;
}

/// The number of labels for pointers, which start at 0.
const POINTERS: usize = 24;

/// The labels of the 64-bit scalars: the workspace's size, and then these three.
const SCALARS: std::ops::RangeInclusive<usize> = 100..=103;
const ACCUMULATION_COUNT: usize = 101;
const AVERAGE_FACTOR: usize = 102;
const EPSILON: usize = 103;

#[derive(Clone)]
enum Constant {
    Tensor(TensorDescriptor),
    Filter(FilterDescriptor),
    Convolution(ConvolutionDescriptor),
    Activation(ActivationDescriptor),
    Code(i32),
}

#[derive(Clone)]
struct Constants {
    ops: Ops,
    values: BTreeMap<usize, Constant>,
}

impl Descriptor for Constants {
    const NAME: &str = "a pack of constants";
}

/// Addresses, and the bits of scalars.
#[derive(Clone)]
struct Variants {
    ops: Ops,
    values: BTreeMap<usize, i64>,
}

impl Descriptor for Variants {
    const NAME: &str = "a pack of variants";
}

#[derive(Clone)]
struct Plan {
    ops: Ops,
    constants: Option<Constants>,
}

impl Descriptor for Plan {
    const NAME: &str = "a plan of fused ops";
}

fn slot<T: Descriptor>(value: Memory) -> Result<Slot<T>> {
    Ok(Slot::new(value.name, if value.is_on_host() { value.item()? } else { value.address()? as u64 }))
}

fn check_variant_label(label: usize) -> Result {
    ensure!(label < POINTERS || SCALARS.contains(&label), "label is {label}, which names nothing");
    Ok(())
}

impl Constant {
    fn read(label: usize, value: Memory) -> Result<Constant> {
        use constant::*;
        Ok(match label {
            W | DW => Constant::Filter(slot(value)?.get()?),
            CONVOLUTION => Constant::Convolution(slot(value)?.get()?),
            ACTIVATION => Constant::Activation(slot(value)?.get()?),
            X | AFFINE | Y | DY | SUMS | PARAMETERS => Constant::Tensor(slot(value)?.get()?),
            _ if OTHER_TENSORS.contains(&label) => Constant::Tensor(slot(value)?.get()?),
            _ => {
                let code = value.item()?;
                ensure!((0..3).contains(&code), "value is {code}, which names nothing");
                Constant::Code(code)
            }
        })
    }

    /// Copies a descriptor into the caller's, or stores a code.
    fn report(self, value: Memory) -> Result {
        match self {
            Constant::Tensor(tensor) => slot(value)?.set(tensor),
            Constant::Filter(filter) => slot(value)?.set(filter),
            Constant::Convolution(convolution) => slot(value)?.set(convolution),
            Constant::Activation(activation) => slot(value)?.set(activation),
            Constant::Code(code) => value.write(&[code]),
        }
    }
}

calls!(
    fn cudnnCreateFusedOpsConstParamPack(pack: New<Constants>, ops: Ops) -> Result {
        pack.create_with(Constants { ops, values: BTreeMap::new() })
    }

    fn cudnnDestroyFusedOpsConstParamPack(pack: Slot<Constants>) -> Result {
        pack.destroy()
    }

    fn cudnnSetFusedOpsConstParamPackAttribute(pack: Slot<Constants>, label: usize, value: Option<Memory>) -> Result {
        let mut constants = pack.get()?;
        ensure!(label < constant::COUNT, "label is {label}, which names nothing");
        match value {
            Some(value) => constants.values.insert(label, Constant::read(label, value)?),
            None => constants.values.remove(&label),
        };
        pack.set(constants)
    }

    fn cudnnGetFusedOpsConstParamPackAttribute(pack: Constants, label: usize, value: Memory, is_null: Get) -> Result {
        ensure!(label < constant::COUNT, "label is {label}, which names nothing");
        is_null.set(i32::from(!pack.values.contains_key(&label)))?;
        pack.values.get(&label).map_or(Ok(()), |constant| constant.clone().report(value))
    }

    fn cudnnCreateFusedOpsVariantParamPack(pack: New<Variants>, ops: Ops) -> Result {
        pack.create_with(Variants { ops, values: BTreeMap::new() })
    }

    fn cudnnDestroyFusedOpsVariantParamPack(pack: Slot<Variants>) -> Result {
        pack.destroy()
    }

    fn cudnnSetFusedOpsVariantParamPackAttribute(pack: Slot<Variants>, label: usize, value: Option<Memory>) -> Result {
        let mut variants = pack.get()?;
        check_variant_label(label)?;
        match value {
            Some(value) if label < POINTERS => variants.values.insert(label, value.address()? as i64),
            Some(value) => variants.values.insert(label, value.item()?),
            None => variants.values.remove(&label),
        };
        pack.set(variants)
    }

    fn cudnnGetFusedOpsVariantParamPackAttribute(pack: Variants, label: usize, value: Memory) -> Result {
        check_variant_label(label)?;
        value.write(&[pack.values.get(&label).copied().unwrap_or(0)])
    }

    fn cudnnCreateFusedOpsPlan(plan: New<Plan>, ops: Ops) -> Result {
        plan.create_with(Plan { ops, constants: None })
    }

    fn cudnnDestroyFusedOpsPlan(plan: Slot<Plan>) -> Result {
        plan.destroy()
    }

    fn cudnnMakeFusedOpsPlan(_handle: Handle, plan: Slot<Plan>, pack: Constants, workspace_size: Out) -> Result {
        let ops = plan.get()?.ops;
        ensure!(pack.ops == ops, "the pack is for {:?}, but the plan for {ops:?}", pack.ops);
        pack.check()?;
        workspace_size.set(0)?;
        plan.set(Plan { ops, constants: Some(pack) })
    }

    fn cudnnFusedOpsExecute(handle: Handle, plan: Plan, pack: Variants) -> Result {
        ensure!(pack.ops == plan.ops, "the pack is for {:?}, but the plan for {:?}", pack.ops, plan.ops);
        plan.constants.ok_or_else(|| invalid!("the plan has not been made"))?.execute(handle, &pack)
    }
);
