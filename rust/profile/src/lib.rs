//! What listens behind [`nd4j_core::watch`]: recordings with their op table and timeline, the list of recent calls,
//! the op log and a Kokkos tool. The hook is off unless one of them is on. Each keeps a bounded amount.
//!
//! Which arrays are alive, and which line made each, only Java knows. It comes here for the flame graph.

pub mod calls;
mod flame;
pub mod kokkos;
mod listeners;
pub mod log;
mod recording;
pub mod regions;
mod signature;
mod table;
mod threads;
mod timeline;

pub use flame::flame_graph;
pub use recording::Recording;
pub use threads::set_thread_namer;
