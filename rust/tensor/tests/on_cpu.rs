//! The suite of primitives, on the CPU.

mod primitives;

use nd4j_cpu::device;
