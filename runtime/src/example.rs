//! The setting that the short examples of views and descriptors share.

/// A doc example that runs `$code` after making the variable that it names.
macro_rules! example {
    (table: Section, $code:expr) => {
        example!(@ "let table = stridewise::Section::new(&[0, 1, 2, 3, 4, 5], [2, 3])?;", $code)
    };
    (table: SectionMut, $code:expr) => {
        example!(@ "let mut data = [0, 1, 2, 3, 4, 5];
let mut table = stridewise::SectionMut::new(&mut data, [2, 3])?;", $code)
    };
    (table: DynSection, $code:expr) => {
        example!(@ "let table = stridewise::DynSection::new(&[0, 1, 2, 3, 4, 5], &[2, 3])?;", $code)
    };
    (table: DynSectionMut, $code:expr) => {
        example!(@ "let mut data = [0, 1, 2, 3, 4, 5];
let mut table = stridewise::DynSectionMut::new(&mut data, &[2, 3])?;", $code)
    };
    (table: Descriptor, $code:expr) => {
        example!(@ "let table = stridewise::Descriptor::new(8, [2, 3])?;", $code)
    };
    (table: DynDescriptor, $code:expr) => {
        example!(@ "let table = stridewise::DynDescriptor::new(8, &[2, 3])?;", $code)
    };
    (picked: Gather, $code:expr) => {
        example!(@ "let (data, list) = ([10, 11, 12], [2, 0, 2]);
let picked = stridewise::section![data[list[:]]];", $code)
    };
    (picked: Scatter, $code:expr) => {
        example!(@ "let (mut data, list) = ([10, 11, 12], [2, 0, 2]);
let mut picked = stridewise::section![mut data[list[:]]];", $code)
    };
    (u: Section, $code:expr) => {
        example!(table: Section, concat!("let u = table.with_lower_bounds([1, -1]);\n", $code))
    };
    (u: SectionMut, $code:expr) => {
        example!(table: SectionMut, concat!("let mut u = table.with_lower_bounds([1, -1]);\n", $code))
    };
    (@ $setting:expr, $code:expr) => {
        concat!("```\n", $setting, "\n", $code, "\n# Ok::<(), stridewise::Error>(())\n```")
    };
}
