//! One connector across processes and machines.
