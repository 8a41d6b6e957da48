//! Finding a device, or saying why there is none.

use alloc::vec::Vec;

use opencl3::device::{CL_DEVICE_TYPE_ALL, CL_DEVICE_TYPE_CPU, Device};
use opencl3::error_codes::{
    CL_PLATFORM_NOT_FOUND_KHR, ClError, DLOPEN_FUNCTION_NOT_AVAILABLE, DLOPEN_RUNTIME_LOAD_FAILED,
};
use opencl3::platform::get_platforms;

use super::failed;
use crate::Error;

const NO_LOADER: &str = "the OpenCL loader (libOpenCL.so.1, OpenCL.dll) could not be loaded; \
    install it and a driver, on Debian or Ubuntu with \
    `apt-get install ocl-icd-libopencl1 pocl-opencl-icd`";
const NO_DRIVER: &str = "the OpenCL loader found no driver; install your GPU vendor's, or PoCL to \
    run on the CPU, on Debian or Ubuntu with `apt-get install pocl-opencl-icd`";
const NO_DEVICE: &str = "no OpenCL driver has an available device with a compiler; install your \
    GPU vendor's driver, or PoCL to run on the CPU, on Debian or Ubuntu with \
    `apt-get install pocl-opencl-icd`";

/// The first available device that can build kernels, preferring any other kind to a CPU.
///
/// ```
/// let device = stridewise::offload::opencl::probe()?;
/// assert!(device.compiler_available()?);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// [`Error::NoDevice`], which says what to install, or [`Error::Foreign`] if the loader fails.
pub fn probe() -> Result<Device, Error> {
    let platforms = match get_platforms() {
        Err(ClError(DLOPEN_RUNTIME_LOAD_FAILED | DLOPEN_FUNCTION_NOT_AVAILABLE)) => {
            return Err(Error::NoDevice { advice: NO_LOADER });
        }
        Err(ClError(CL_PLATFORM_NOT_FOUND_KHR)) => Vec::new(),
        found => found.map_err(failed("clGetPlatformIDs"))?,
    };
    let advice = if platforms.is_empty() { NO_DRIVER } else { NO_DEVICE };
    // One broken driver should not hide the devices of the others.
    let ids = platforms.iter().flat_map(|each| each.get_devices(CL_DEVICE_TYPE_ALL)).flatten();
    let usable = ids.map(Device::new).filter(|device| {
        device.available().unwrap_or(false) && device.compiler_available().unwrap_or(false)
    });
    usable.min_by_key(is_cpu).ok_or(Error::NoDevice { advice })
}

pub(super) fn is_cpu(device: &Device) -> bool {
    device.dev_type().is_ok_and(|kind| kind & CL_DEVICE_TYPE_CPU != 0)
}
