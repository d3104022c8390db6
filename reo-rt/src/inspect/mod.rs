//! Looks into a running connector.
