//! The settings that the short examples share.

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
    (log: Log, $code:expr) => {
        example!(@ "use stridewise::printf::{Log, formats, printf};

formats! { const STEP = \"step %d\\n\"; }

// Two work items, each with room for one record. Only the second prints.
let mut log = Log::new(&[STEP], [2], 1)?;
let mut second = log.items().last().unwrap();
printf!(second, STEP, 7);", $code)
    };
    (buffer: Buffer, $code:expr) => {
        concat!("```
# use opencl3::{command_queue::CommandQueue, context::Context, memory::{Buffer, CL_MEM_READ_WRITE}};
# use stridewise::offload::{DeviceSection, Offload, opencl};
# use stridewise::section;
# let context = Context::from_device(&opencl::probe()?)?;
# let queue = CommandQueue::create_default(&context, 0)?;
# // SAFETY: no host pointer is passed.
# let buffer = unsafe { Buffer::<i32>::create(&context, CL_MEM_READ_WRITE, 6, std::ptr::null_mut())? };
// `buffer` is a `Buffer<i32>` of 6 elements.
", $code, "\n# Ok::<(), Box<dyn std::error::Error>>(())\n```")
    };
    (grid: DeviceSection, $code:expr) => {
        example!(buffer: Buffer, concat!("let mut offload = Offload::opencl(&queue)?;
let mut grid = DeviceSection::new(&buffer, [2, 3])?;
offload.upload(&[0, 1, 2, 3, 4, 5], &mut grid)?;\n", $code))
    };
    // Starting MPI is slow, and `tests/mpi` makes each call on several ranks, so these only compile.
    (world: $($import:ident)&+, $code:expr) => {
        concat!("```no_run
# use mpi::traits::Communicator;
# use stridewise::section;
", $("use stridewise::mpi::", stringify!($import), ";\n",)+ "
# let universe = mpi::initialize().unwrap();
# let world = universe.world();
", $code, "\n# Ok::<(), stridewise::Error>(())\n```")
    };
    (me: Process, $code:expr) => {
        example!(world: PackedDestination & PackedSource, concat!("let me = world.this_process();\n", $code))
    };
    (root: Process, $code:expr) => {
        example!(world: PackedRoot, concat!("let root = world.process_at_rank(0);\n", $code))
    };
    (@ $setting:expr, $code:expr) => {
        concat!("```\n", $setting, "\n", $code, "\n# Ok::<(), stridewise::Error>(())\n```")
    };
}
