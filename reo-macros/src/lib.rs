//! The `reo!` macro.
