//! Building the kernel.

use alloc::format;

use opencl3::context::Context;
use opencl3::kernel::Kernel;
use opencl3::program::Program;

use super::failed;
use crate::Error;
use crate::offload::driver::{KERNEL_NAME, KERNEL_SOURCE, WIDEST_UNIT};

const DIALECT: &str = "#define SW_KERNEL kernel\n#define SW_GLOBAL global\n\
    #define SW_ITEM get_global_id(0)\n#define SW_WORD ulong\n";

/// The type of each unit, by the logarithm of its size.
const UNITS: [&str; WIDEST_UNIT.ilog2() as usize + 1] =
    ["uchar", "ushort", "uint", "uint2", "uint4"];

/// The kernel for one unit.
pub(super) struct Built {
    pub(super) kernel: Kernel,
    /// The work items in a group. It never varies, since some drivers compile again for each size.
    pub(super) group: usize,
}

/// The kernels built so far. The dataloop is an argument, so these few serve every layout.
pub(super) struct Kernels {
    built: [Option<Built>; UNITS.len()],
    wanted_group: usize,
}

impl Kernels {
    pub(super) fn new(wanted_group: usize) -> Self {
        Self { built: Default::default(), wanted_group }
    }

    /// The kernel that moves `unit` bytes at a time, for the one device of `context`.
    pub(super) fn get(&mut self, context: &Context, unit: usize) -> Result<&Built, Error> {
        let index = unit.ilog2() as usize;
        let slot = match &mut self.built[index] {
            Some(built) => return Ok(built),
            empty => empty,
        };
        let source = format!("{DIALECT}#define SW_UNIT {}\n{KERNEL_SOURCE}", UNITS[index]);
        let mut program = Program::create_from_source(context, &source)
            .map_err(failed("clCreateProgramWithSource"))?;
        program.build(context.devices(), "").map_err(failed("clBuildProgram"))?;
        let kernel = Kernel::create(&program, KERNEL_NAME).map_err(failed("clCreateKernel"))?;
        let largest = (kernel.get_work_group_size(context.default_device()))
            .map_err(failed("clGetKernelWorkGroupInfo"))?;
        Ok(slot.insert(Built { kernel, group: self.wanted_group.min(largest) }))
    }
}
