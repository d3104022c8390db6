//! The language and its primitives, as users meet them. Each connector here runs on one thread
//! unless its test says otherwise, so none of these tests can hang.

mod definitions;
