//! Makes every Rust block of the README and `docs` a doctest.

macro_rules! pages {
    ($($(#[$only:meta])? $page:ident: $path:literal,)*) => {$(
        $(#[$only])?
        #[doc = include_str!(concat!("../../", $path))]
        mod $page {}
    )*};
}

pages! {
    readme: "README.md",
    architecture: "docs/architecture.md",
    axes: "docs/axes.md",
    datatypes: "docs/datatypes.md",
    dynamic: "docs/dynamic.md",
    errors: "docs/errors.md",
    format: "docs/format.md",
    halo: "docs/halo.md",
    layouts: "docs/layouts.md",
    notation: "docs/notation.md",
    performance: "docs/performance.md",
    reductions: "docs/reductions.md",
    sections: "docs/sections.md",
    statements: "docs/statements.md",
    #[cfg(not(feature = "mpi"))]
    tutorial: "docs/tutorial.md",
    // `.ci/mpi` runs the doctests that have `mpi` in their names.
    #[cfg(feature = "mpi")]
    tutorial_with_mpi: "docs/tutorial.md",
    #[cfg(feature = "mpi")]
    mpi: "docs/mpi.md",
    #[cfg(all(feature = "image", feature = "nalgebra", feature = "ndarray"))]
    containers: "docs/containers.md",
    #[cfg(feature = "opencl")]
    offload: "docs/offload.md",
    #[cfg(feature = "printf")]
    printf: "docs/printf.md",
}
