//! The driver's commands, on the user's queue.

use alloc::vec::Vec;
use core::cell::RefCell;
use core::ptr::{null, null_mut};

use opencl3::command_queue::{self as cl, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, CommandQueue};
use opencl3::context::{Context, context::retain_context};
use opencl3::device::Device;
use opencl3::event::{CL_COMPLETE, Event};
use opencl3::memory::{Buffer, CL_MEM_READ_WRITE};
use opencl3::types::{CL_BLOCKING, cl_command_queue, cl_event, cl_int};

use super::buffer::Handle;
use super::failed;
use super::probe::is_cpu;
use super::program::Kernels;
use crate::Error;
use crate::copy::Direction;
use crate::offload::Offload;
use crate::offload::driver::{Backend, Driver, Launch, Tuning, WIDEST_UNIT};
use crate::offload::rectangle::{Placement, Rectangle};

/// A core takes a long stretch on its own, and copies a row of a rectangle for the cost of a call.
const FOR_CPU: Tuning = Tuning { wide_row: 1, share: 16 << 10, group: 1 };
/// Neighbours in a group touch neighbouring packed bytes, and each row is a job for a copy engine.
const FOR_OTHERS: Tuning = Tuning { wide_row: 128, share: WIDEST_UNIT, group: 128 };

/// The [`Backend`] for OpenCL devices. [`Offload::opencl`] makes one.
pub struct OpenCl {
    kernels: Kernels,
    queue: CommandQueue,
    /// Lists only the queue's device.
    context: Context,
    /// Our commands whose outcome has not been asked for yet, each with the name of its call.
    pending: RefCell<Vec<(&'static str, Event)>>,
    is_out_of_order: bool,
    tuning: Tuning,
    allows_host_memory: bool,
}

impl Offload<OpenCl> {
    /// Moves data through `queue`, of which it keeps a counted reference. No kernel is built until
    /// a move needs it.
    ///
    #[doc = example!(buffer: Buffer, "let mut offload = Offload::opencl(&queue)?;
let route = offload.upload(&[7; 6], &mut DeviceSection::new(&buffer, [6])?)?;
assert_eq!(route, stridewise::offload::Route::Plain);")]
    ///
    /// # Errors
    /// [`Error::Foreign`] if the driver fails, and [`Error::NoDevice`] if the device's byte order
    /// is not the host's.
    pub fn opencl(queue: &CommandQueue) -> Result<Self, Error> {
        let asked = || Ok((queue.context()?, Device::new(queue.device()?), queue.properties()?));
        let asked: opencl3::Result<_> = asked();
        let (context, device, properties) = asked.map_err(failed("clGetCommandQueueInfo"))?;
        let is_little = device.endian_little().map_err(failed("clGetDeviceInfo"))?;
        if is_little != cfg!(target_endian = "little") {
            return Err(Error::NoDevice { advice: "choose one that has the host's byte order" });
        }
        // SAFETY: the queue is borrowed and keeps its context alive. Each wrapper is made straight
        // after the count that it will give back is taken.
        let (context, queue) = unsafe {
            retain_context(context).map_err(failed("clRetainContext"))?;
            let context = Context::new(context, &[device.id()]);
            cl::retain_command_queue(queue.get()).map_err(failed("clRetainCommandQueue"))?;
            (context, CommandQueue::new(queue.get(), queue.max_work_item_dimensions()))
        };
        let tuning = if is_cpu(&device) { FOR_CPU } else { FOR_OTHERS };
        Ok(Self::with_driver(OpenCl {
            kernels: Kernels::new(tuning.group),
            queue,
            context,
            pending: RefCell::default(),
            is_out_of_order: properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE != 0,
            tuning,
            allows_host_memory: false,
        }))
    }

    /// Admits buffers made with `CL_MEM_USE_HOST_PTR`. They are refused otherwise, because to write
    /// one is to write host memory that Rust may have lent to somebody else.
    ///
    /// ```
    /// use opencl3::memory::{Buffer, CL_MEM_USE_HOST_PTR};
    /// use opencl3::{command_queue::CommandQueue, context::Context};
    /// use stridewise::offload::{DeviceSection, Offload, opencl};
    ///
    /// let context = Context::from_device(&opencl::probe()?)?;
    /// let mut offload = Offload::opencl(&CommandQueue::create_default(&context, 0)?)?;
    /// let (mut host, mut copy) = ([1, 2, 3], [0; 3]);
    /// // SAFETY: `host` has 3 elements, and outlives the buffer.
    /// let buffer = unsafe {
    ///     Buffer::<i32>::create(&context, CL_MEM_USE_HOST_PTR, 3, host.as_mut_ptr().cast())?
    /// };
    /// let line = DeviceSection::new(&buffer, [3])?;
    /// assert!(offload.download(&line, &mut copy).is_err());
    ///
    /// // SAFETY: nothing else uses `host` from here on.
    /// unsafe { offload.allow_host_memory() };
    /// offload.download(&line, &mut copy)?;
    /// assert_eq!(copy, [1, 2, 3]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Safety
    /// During each later call on such a buffer, its host memory is allocated and nothing else
    /// borrows it or uses it, the host side of that call included. Any bytes are valid there.
    pub unsafe fn allow_host_memory(&mut self) {
        self.router.driver.allows_host_memory = true;
    }
}

impl OpenCl {
    /// Runs `command`, which is the driver's `call`, after all that the queue holds.
    fn enqueue(
        &self,
        call: &'static str,
        command: impl FnOnce(cl_command_queue) -> Result<cl_event, cl_int>,
    ) -> Result<(), Error> {
        if self.is_out_of_order {
            // SAFETY: a barrier with no list takes nothing but the queue, which we keep alive.
            unsafe { self.queue.enqueue_barrier_with_wait_list(&[]) }
                .map_err(failed("clEnqueueBarrierWithWaitList"))?;
        }
        let event = Event::new(command(self.queue.get()).map_err(failed(call))?);
        self.pending.borrow_mut().push((call, event));
        Ok(())
    }

    /// Waits for the pending commands, and fails if one did not complete. A driver may abandon a
    /// command that it accepted, as when an earlier one fails. Only its event tells: a blocking
    /// call and `clFinish` may both still succeed.
    fn confirm(&self) -> Result<(), Error> {
        self.pending.borrow_mut().drain(..).try_for_each(|(call, event)| {
            let status = || event.command_execution_status().map_err(failed("clGetEventInfo"));
            if status()?.0 == CL_COMPLETE {
                return Ok(());
            }
            let waited = event.wait().map_err(failed("clWaitForEvents"));
            match status()?.0 {
                code if code < CL_COMPLETE => Err(failed(call)(code)),
                _ => waited,
            }
        })
    }
}

/// The byte, row and slice at which `region` starts, if `side` counts from byte `start` of a
/// buffer, and the slice pitch that goes with them.
fn origin(start: usize, side: Placement, region: [usize; 3]) -> ([usize; 3], usize) {
    let Placement { offset, row_pitch, mut slice_pitch } = side;
    let offset = start + offset as usize;
    if region[2] == 1 {
        // OpenCL wants a flat rectangle in slice 0, so that slice takes in the rows before it.
        slice_pitch += offset - offset % row_pitch;
    }
    ([offset % row_pitch, offset % slice_pitch / row_pitch, offset / slice_pitch], slice_pitch)
}

impl Backend for OpenCl {}

impl Driver for OpenCl {
    type Handle = Handle;
    type Owned = Buffer<u8>;

    fn tuning(&self) -> Tuning {
        self.tuning
    }

    fn admit(&self, buffer: Handle) -> Result<(), &'static str> {
        // A driver need not notice that a kernel's argument belongs to another context.
        if buffer.context != self.context.get() {
            return Err("belongs to another context than the queue; create it in the context of \
                        the queue that `Offload::opencl` was given");
        }
        if buffer.uses_host_memory && !self.allows_host_memory {
            return Err(
                "is host memory (CL_MEM_USE_HOST_PTR), which Rust may have lent elsewhere; \
                        create it with CL_MEM_COPY_HOST_PTR, or vouch for it with the unsafe \
                        `Offload::allow_host_memory`",
            );
        }
        Ok(())
    }

    fn allocate(&self, size: usize) -> Result<Buffer<u8>, Error> {
        // SAFETY: no host pointer is passed.
        unsafe { Buffer::create(&self.context, CL_MEM_READ_WRITE, size, null_mut()) }
            .map_err(failed("clCreateBuffer"))
    }

    unsafe fn cross(
        &self,
        direction: Direction,
        Handle { mem, .. }: Handle,
        host: *mut u8,
        rectangle: &Rectangle,
    ) -> Result<(), Error> {
        let Rectangle { region, sides: [device, on_host] } = *rectangle;
        let (host, at) = (host.wrapping_offset(on_host.offset).cast(), device.offset as usize);
        let ((origin, slice_pitch), zero) = (origin(0, device, region), [0; 3]);
        macro_rules! transfer {
            ($call:literal, $function:ident, $($place:expr),*) => {
                // SAFETY: the caller vouches for both sides, and the call blocks.
                self.enqueue($call, |queue| unsafe {
                    cl::$function(queue, mem, CL_BLOCKING, $($place,)* host, 0, null())
                })
            };
            ($call:literal, $function:ident) => {
                transfer!(
                    $call, $function, origin.as_ptr(), zero.as_ptr(), region.as_ptr(),
                    device.row_pitch, slice_pitch, on_host.row_pitch, on_host.slice_pitch
                )
            };
        }
        let transferred = match (direction, rectangle.rows()) {
            (Direction::Pack, 1) => {
                transfer!("clEnqueueReadBuffer", enqueue_read_buffer, at, region[0])
            }
            (Direction::Unpack, 1) => {
                transfer!("clEnqueueWriteBuffer", enqueue_write_buffer, at, region[0])
            }
            (Direction::Pack, _) => transfer!("clEnqueueReadBufferRect", enqueue_read_buffer_rect),
            (Direction::Unpack, _) => {
                transfer!("clEnqueueWriteBufferRect", enqueue_write_buffer_rect)
            }
        };
        // A blocking call that fails may have failed to wait.
        transferred.and_then(|()| self.confirm()).inspect_err(|_| _ = self.finish())
    }

    unsafe fn copy(&self, buffers: [Handle; 2], rectangle: &Rectangle) -> Result<(), Error> {
        let Rectangle { region, sides: [from, to] } = *rectangle;
        if rectangle.rows() == 1 {
            let [source, destination] = buffers.map(|buffer| buffer.mem);
            let (from, to) = (from.offset as usize, to.offset as usize);
            // SAFETY: the caller vouches for both sides.
            return self.enqueue("clEnqueueCopyBuffer", |queue| unsafe {
                cl::enqueue_copy_buffer(queue, source, destination, from, to, region[0], 0, null())
            });
        }
        // PoCL 3.1 crashes if this call is given a sub-buffer.
        let [source, destination] = buffers;
        let (from_origin, from_slice_pitch) = origin(source.start, from, region);
        let (to_origin, to_slice_pitch) = origin(destination.start, to, region);
        // SAFETY: the caller vouches for both sides, which are these bytes of two different roots,
        // and the driver copies the arrays at once.
        self.enqueue("clEnqueueCopyBufferRect", |queue| unsafe {
            cl::enqueue_copy_buffer_rect(
                queue,
                source.root,
                destination.root,
                from_origin.as_ptr(),
                to_origin.as_ptr(),
                region.as_ptr(),
                from.row_pitch,
                from_slice_pitch,
                to.row_pitch,
                to_slice_pitch,
                0,
                null(),
            )
        })
    }

    unsafe fn launch(&mut self, launch: &Launch<Handle>) -> Result<(), Error> {
        let built = self.kernels.get(&self.context, launch.unit)?;
        let (kernel, group) = (&built.kernel, built.group);
        let mut index = 0..;
        // SAFETY: the kernel takes three buffers and then five words of 64 bits.
        unsafe {
            (launch.buffers.iter().zip(&mut index))
                .try_for_each(|(buffer, index)| kernel.set_arg(index, &buffer.mem))
                .and_then(|()| {
                    let mut words = launch.words.iter().zip(index);
                    words.try_for_each(|(word, index)| kernel.set_arg(index, word))
                })
                .map_err(failed("clSetKernelArg"))?;
        }
        let (kernel, items) = (kernel.get(), launch.items.next_multiple_of(group));
        // SAFETY: the caller vouches for the arguments, and the work items added here do nothing.
        self.enqueue("clEnqueueNDRangeKernel", |queue| unsafe {
            cl::enqueue_nd_range_kernel(queue, kernel, 1, null(), &items, &group, 0, null())
        })
    }

    fn finish(&self) -> Result<(), Error> {
        let finished = self.queue.finish().map_err(failed("clFinish"));
        self.confirm().and(finished)
    }
}
