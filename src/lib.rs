//! Holds the tests, examples and benchmarks of the workspace, and doc-tests the README and the manual.

/// The name of a page's file: that of its module, unless another is given.
#[cfg(any(test, doctest))]
macro_rules! stem {
    ($page:ident) => {
        stringify!($page)
    };
    ($page:ident $stem:literal) => {
        $stem
    };
}

macro_rules! pages {
    ($($(#[$only:meta])? $page:ident $(= $stem:literal)?)*) => {
        $(
            #[cfg(doctest)]
            $(#[$only])?
            #[doc = include_str!(concat!("../docs/", stem!($page $($stem)?), ".md"))]
            mod $page {}
        )*

        #[test]
        fn every_page_of_the_manual_is_doc_tested() {
            for entry in std::fs::read_dir("docs").unwrap() {
                let name = entry.unwrap().file_name().into_string().unwrap();
                if let Some(page) = name.strip_suffix(".md") {
                    assert!([$(stem!($page $($stem)?)),*].contains(&page), "add `{page}` to src/lib.rs");
                }
            }
        }
    };
}

pages! {
    algebra
    architecture
    automata
    bridges
    checks
    coming_from = "coming-from"
    connectors
    cookbook
    dataflow
    debugging
    editor
    errors
    guarantees
    language
    parties
    performance
    pictures
    ports
    primitives
    #[cfg(feature = "remote")]
    remote
    #[cfg(feature = "remote")]
    remote_faults = "remote-faults"
    #[cfg(feature = "remote")]
    remote_security = "remote-security"
    #[cfg(feature = "remote")]
    remote_traffic = "remote-traffic"
    select
    semantics
    sizes
    tasks
    time
}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
mod readme {}
