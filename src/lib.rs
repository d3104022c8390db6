//! Holds the tests, examples and benchmarks of the workspace.
