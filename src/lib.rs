//! Holds the tests, examples and benchmarks of the workspace, and doc-tests the README and the manual.

macro_rules! pages {
    ($($(#[$only:meta])? $page:ident)*) => {
        $(
            #[cfg(doctest)]
            $(#[$only])?
            #[doc = include_str!(concat!("../docs/", stringify!($page), ".md"))]
            mod $page {}
        )*

        #[test]
        fn every_page_of_the_manual_is_doc_tested() {
            for entry in std::fs::read_dir("docs").unwrap() {
                let name = entry.unwrap().file_name().into_string().unwrap();
                if let Some(page) = name.strip_suffix(".md") {
                    assert!([$(stringify!($page)),*].contains(&page), "add `{page}` to src/lib.rs");
                }
            }
        }
    };
}

pages! {
    algebra
    architecture
    automata
    checks
    connectors
    dataflow
    debugging
    errors
    guarantees
    language
    performance
    pictures
    ports
    primitives
    #[cfg(feature = "remote")]
    remote
    semantics
    sizes
}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
mod readme {}
