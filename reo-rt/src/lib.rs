//! Ports and run time of `reo!`.
