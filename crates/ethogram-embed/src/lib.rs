//! The C interface of Ethogram's agents, which also builds as WebAssembly. It converts, and
//! `ethogram-graph` decides. The rules for pointers are at the top of `include/ethogram.h`.

// C callers hand over raw pointers. `boundary` makes references of them.
#![allow(unsafe_code, clippy::missing_safety_doc)]

pub mod agent;
pub mod boundary;
#[cfg(target_arch = "wasm32")]
mod memory;
pub mod population;
