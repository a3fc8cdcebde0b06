//! A device that finds out what an op does.
//!
//! An array whose values will be known only at run time is a *phantom*: its address names its block, and is never
//! read. Work on real arrays alone is passed to the real device. A `copy`, `map`, `reduce` or `gemm` into a phantom is
//! noted as a step. All else fails, and the op must then be called as it stands.

use std::cell::{Cell, RefCell};

use nd4j_core::expr::{Instruction, Program};
use nd4j_core::fast::{NetworkPaths, SpatialPaths};
use nd4j_core::operands::without_repeats;
use nd4j_core::{
    Combine, Device, Dims, Error, Reduction, Result, ScanOrder, Scanned, View, WindowAxis, ensure, invalid,
};
use nd4j_tensor::Tensor;

use crate::step::{Block, Operand, Step, Work};

/// Phantoms lie above any real memory, each block in a range of its own.
const FIRST_PHANTOM: usize = 1 << 63;
const PHANTOM_BYTES: usize = 1 << 40;
const MOST_BLOCKS: usize = FIRST_PHANTOM / PHANTOM_BYTES - 1;

/// Room for an op to convert its small arguments. One that needs more has temporaries, and is called as it stands.
const MOST_ALLOCATED_BYTES: usize = 1 << 10;

thread_local! {
    static REAL: Cell<Option<&'static dyn Device>> = const { Cell::new(None) };
    static NOTES: RefCell<Notes> = RefCell::default();
}

/// What an op did to phantoms.
#[derive(Default)]
pub(crate) struct Notes {
    pub(crate) steps: Vec<Step>,
    /// The real arrays that the steps read, as blocks to append to the plan's.
    pub(crate) constants: Vec<Block>,
    first_constant: usize,
}

pub(crate) struct Probe;

/// Runs `work`, which uses [`Probe`], for a plan on `device` that has `blocks` blocks so far.
pub(crate) fn observe(device: &'static dyn Device, blocks: usize, work: impl FnOnce() -> Result) -> Result<Notes> {
    REAL.set(Some(device));
    NOTES.set(Notes { first_constant: blocks, ..Notes::default() });
    let outcome = work();
    let notes = NOTES.take();
    outcome.map(|()| notes)
}

/// The phantom that stands for `operand`.
pub(crate) fn phantom(operand: &Operand) -> Result<Tensor> {
    ensure!(operand.block < MOST_BLOCKS, "a graph of more than {MOST_BLOCKS} arrays cannot be planned");
    let address = FIRST_PHANTOM + operand.block * PHANTOM_BYTES;
    // SAFETY: the view stays on the probe, which neither reads a phantom nor passes one to the real device.
    let view = unsafe { View::borrowed(address, PHANTOM_BYTES, operand.dtype, operand.layout.clone()) }?;
    Ok(Tensor::new(&Probe, view))
}

fn real_device() -> &'static dyn Device {
    REAL.get().expect("the probe is used only inside `observe`")
}

/// The block of a phantom. A generated array has no address, and fails: its draws may differ from run to run.
fn phantom_block(view: &View) -> Result<Option<usize>> {
    Ok(view.address()?.checked_sub(FIRST_PHANTOM).map(|offset| offset / PHANTOM_BYTES))
}

fn all_real(views: &[&View]) -> Result<bool> {
    views.iter().try_fold(true, |real, view| Ok(real && phantom_block(view)?.is_none()))
}

/// The real device, if it can work on these views.
fn device_for(views: &[&View]) -> Result<&'static dyn Device> {
    ensure!(all_real(views)?, "the values are not known while planning");
    Ok(real_device())
}

fn note(work: Work, inputs: &[&View], outputs: &[&View]) -> Result {
    let written = |view: &&View| match phantom_block(view)? {
        Some(block) => Ok(Operand::like(view, block)),
        None => Err(invalid!("a temporary cannot be planned")),
    };
    let outputs = outputs.iter().map(written).collect::<Result<_>>()?;
    let inputs = inputs.iter().map(|view| read(view)).collect::<Result<_>>()?;
    NOTES.with_borrow_mut(|notes| notes.steps.push(Step { name: "", work, inputs, outputs }));
    Ok(())
}

fn read(view: &View) -> Result<Operand> {
    if let Some(block) = phantom_block(view)? {
        return Ok(Operand::like(view, block));
    }
    let distinct = Tensor::new(real_device(), view.with_layout(without_repeats(view)?)?).duplicate()?;
    let constant = distinct.broadcast_to(view.shape())?;
    Ok(NOTES.with_borrow_mut(|notes| {
        let operand = Operand::like(&constant, notes.first_constant + notes.constants.len());
        notes.constants.push(Block::Constant(distinct));
        operand
    }))
}

/// The input that a program only hands on to its one output, of the same type.
fn copied_input<'a>(program: &Program, inputs: &[&'a View], outputs: &[&View]) -> Option<&'a View> {
    let (&[result], &[output]) = (program.results(), outputs) else { return None };
    let Instruction::Input(input) = program.instructions()[result as usize] else { return None };
    inputs.get(input as usize).copied().filter(|input| input.dtype() == output.dtype())
}

fn unplanned() -> Result {
    Err(Error::Unsupported("this primitive is not planned".into()))
}

impl SpatialPaths for Probe {}

impl NetworkPaths for Probe {}

impl Device for Probe {
    fn describe(&self) -> String {
        real_device().describe()
    }

    /// No GPU has this number. It keeps a phantom from being taken for the host's memory.
    fn gpu(&self) -> Option<usize> {
        Some(usize::MAX)
    }

    fn allocate(&self, bytes: usize) -> Result<usize> {
        ensure!(bytes <= MOST_ALLOCATED_BYTES, "a temporary cannot be planned");
        real_device().allocate(bytes)
    }

    unsafe fn free(&self, address: usize, bytes: usize) {
        // SAFETY: the block came from `allocate` during this `observe`, since steps keep only copies: so it is the real
        // device's.
        unsafe { real_device().free(address, bytes) }
    }

    fn upload_at(&self, bytes: &[u8], to: &View, first: usize) -> Result {
        device_for(&[to])?.upload_at(bytes, to, first)
    }

    fn download_at(&self, from: &View, first: usize, bytes: &mut [u8]) -> Result {
        device_for(&[from])?.download_at(from, first, bytes)
    }

    fn synchronise(&self) -> Result {
        unplanned()
    }

    fn copy(&self, from: &View, to: &View) -> Result {
        if all_real(&[from, to])? { real_device().copy(from, to) } else { note(Work::Copy, &[from], &[to]) }
    }

    fn map(&self, program: &Program, inputs: &[&View], outputs: &[&View]) -> Result {
        if all_real(inputs)? && all_real(outputs)? {
            return real_device().map(program, inputs, outputs);
        }
        match copied_input(program, inputs, outputs) {
            Some(input) => note(Work::Copy, &[input], outputs),
            None => note(Work::Map(program.clone()), inputs, outputs),
        }
    }

    fn reduce(
        &self,
        how: Reduction,
        program: &Program,
        shape: &[usize],
        inputs: &[&View],
        outputs: &[&View],
    ) -> Result {
        if all_real(inputs)? && all_real(outputs)? {
            return real_device().reduce(how, program, shape, inputs, outputs);
        }
        note(Work::Reduce { how, program: program.clone(), shape: Dims::from_slice(shape) }, inputs, outputs)
    }

    fn gather(&self, source: &View, indices: &View, axis: usize, output: &View) -> Result {
        device_for(&[source, indices, output])?.gather(source, indices, axis, output)
    }

    fn scatter(&self, _: Combine, _: &View, _: &View, _: usize, _: &View) -> Result {
        unplanned()
    }

    fn gemm(&self, alpha: f64, a: &View, b: &View, beta: f64, output: &View) -> Result {
        note(Work::Gemm { alpha, beta }, &[a, b], &[output])
    }

    fn unfold(&self, _: &View, _: &[WindowAxis], _: f64, _: &View) -> Result {
        unplanned()
    }

    fn fold(&self, _: &View, _: &[WindowAxis], _: &View) -> Result {
        unplanned()
    }

    fn scan(&self, _: Scanned, _: ScanOrder, _: &View, _: usize, _: &View) -> Result {
        unplanned()
    }

    fn sort(&self, _: &View, _: usize, _: bool, _: Option<&View>, _: Option<&View>) -> Result {
        unplanned()
    }
}
