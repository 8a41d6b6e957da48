//! A periodic grid of two cubes, whose ghosts are filled without stridewise.
//!
//! Each rank wraps the two whole axes itself. The layers that it then sends across the cut take in
//! those ghosts, which fills the edges and corners with two layers for each field.

use mpi::ffi::{self, MPI_Datatype, MPI_Request};
use mpi::traits::{AsRaw, Equivalence};

/// Cubes of `side` cells, of which `WIDTH` at each end are ghosts.
pub struct ByHand<const WIDTH: usize> {
    side: usize,
    cut: usize,
    peer: i32,
    /// The low and the high layer of every field, to send and to receive.
    buffers: [Vec<f64>; 2],
    /// The low and the high owned layer, then the ghosts that those fill on the other rank.
    subarrays: [MPI_Datatype; 4],
    requests: Vec<MPI_Request>,
}

fn double() -> MPI_Datatype {
    f64::equivalent_datatype().as_raw()
}

impl<const WIDTH: usize> ByHand<WIDTH> {
    pub fn new(side: usize, cut: usize, fields: usize, peer: i32) -> Self {
        let subarrays = Self::starts(side).map(|start| {
            let (sizes, mut subsizes, mut starts) = ([side as i32; 3], [side as i32; 3], [0; 3]);
            (subsizes[cut], starts[cut]) = (WIDTH as i32, start as i32);
            let [sizes, subsizes, starts] = [&sizes, &subsizes, &starts].map(|list| list.as_ptr());
            let (order, mut made) = (ffi::MPI_ORDER_C as i32, double());
            // SAFETY: each list has three entries.
            unsafe {
                ffi::MPI_Type_create_subarray(
                    3,
                    sizes,
                    subsizes,
                    starts,
                    order,
                    double(),
                    &mut made,
                );
                ffi::MPI_Type_commit(&mut made);
            }
            made
        });
        let buffers = [(); 2].map(|()| vec![0.0; 2 * fields * WIDTH * side * side]);
        Self { side, cut, peer, buffers, subarrays, requests: Vec::new() }
    }

    /// Where the layers of `subarrays` start on the cut axis.
    fn starts(side: usize) -> [usize; 4] {
        [WIDTH, side - 2 * WIDTH, side - WIDTH, 0]
    }

    /// Packs the layers of all the fields into one message.
    pub fn packed(&mut self, fields: &mut [Vec<f64>]) {
        let (side, layer) = (self.side, WIDTH * self.side * self.side);
        let [low, high, above, below] = Self::starts(side);
        let [out, into] = self.buffers.each_mut().map(|buffer| buffer.as_mut_ptr());
        let count = (2 * layer * fields.len()) as i32;
        // SAFETY: the buffer has that many values, and is left alone until the wait.
        unsafe { self.receive(into, count, double(), 0) };
        for (number, field) in fields.iter_mut().enumerate() {
            self.wrap(field);
            let (lows, highs) = self.buffers[0][2 * layer * number..].split_at_mut(layer);
            if self.cut == 2 {
                let (lows, highs) =
                    (lows.as_chunks_mut::<WIDTH>().0, highs.as_chunks_mut::<WIDTH>().0);
                for ((row, first), last) in field.chunks_exact(side).zip(lows).zip(highs) {
                    first.copy_from_slice(&row[low..][..WIDTH]);
                    last.copy_from_slice(&row[high..][..WIDTH]);
                }
            } else {
                let step = side.pow(2 - self.cut as u32);
                let runs =
                    lows.chunks_exact_mut(WIDTH * step).zip(highs.chunks_exact_mut(WIDTH * step));
                for (slab, (first, last)) in field.chunks_exact(side * step).zip(runs) {
                    first.copy_from_slice(&slab[low * step..][..WIDTH * step]);
                    last.copy_from_slice(&slab[high * step..][..WIDTH * step]);
                }
            }
        }
        // SAFETY: as for the receive.
        unsafe { self.send(out, count, double(), 0) };
        self.wait();
        for (field, layers) in fields.iter_mut().zip(self.buffers[1].chunks_exact(2 * layer)) {
            let (lows, highs) = layers.split_at(layer);
            if self.cut == 2 {
                let (lows, highs) = (lows.as_chunks::<WIDTH>().0, highs.as_chunks::<WIDTH>().0);
                for ((row, first), last) in field.chunks_exact_mut(side).zip(lows).zip(highs) {
                    row[below..][..WIDTH].copy_from_slice(last);
                    row[above..][..WIDTH].copy_from_slice(first);
                }
            } else {
                let step = side.pow(2 - self.cut as u32);
                let runs = lows.chunks_exact(WIDTH * step).zip(highs.chunks_exact(WIDTH * step));
                for (slab, (first, last)) in field.chunks_exact_mut(side * step).zip(runs) {
                    slab[below * step..][..WIDTH * step].copy_from_slice(last);
                    slab[above * step..][..WIDTH * step].copy_from_slice(first);
                }
            }
        }
    }

    /// Has MPI take each layer where it lies. Across the first axis it is one run, with no gaps.
    pub fn subarray(&mut self, fields: &mut [Vec<f64>]) {
        let [low, high, above, below] = self.subarrays;
        for (field, tag) in fields.iter_mut().zip((0..).step_by(2)) {
            self.wrap(field);
            let cells = field.as_mut_ptr();
            // SAFETY: the layers lie apart in the field, which is left alone until the wait.
            unsafe {
                self.receive(cells, 1, above, tag);
                self.receive(cells, 1, below, tag + 1);
                self.send(cells, 1, low, tag);
                self.send(cells, 1, high, tag + 1);
            }
        }
        self.wait();
    }

    /// Fills the ghosts of the axes that are not cut, a plane at a time.
    fn wrap(&self, field: &mut [f64]) {
        let (side, plane) = (self.side, self.side * self.side);
        let (owned, [low, high, above, below]) = (WIDTH..side - WIDTH, Self::starts(side));
        for cells in field[WIDTH * plane..above * plane].chunks_exact_mut(plane) {
            if self.cut != 2 {
                for row in cells[owned.start * side..owned.end * side].chunks_exact_mut(side) {
                    row.copy_within(high..high + WIDTH, below);
                    row.copy_within(low..low + WIDTH, above);
                }
            }
            if self.cut != 1 {
                cells.copy_within(high * side..above * side, below);
                cells.copy_within(low * side..(low + WIDTH) * side, above * side);
            }
        }
        if self.cut != 0 {
            field.copy_within(high * plane..above * plane, below);
            field.copy_within(low * plane..(low + WIDTH) * plane, above * plane);
        }
    }

    /// # Safety
    /// The items may be read until the next `wait`.
    unsafe fn send(&mut self, from: *const f64, count: i32, of: MPI_Datatype, tag: i32) {
        // SAFETY: the caller's.
        unsafe {
            let (mut request, world) = (ffi::RSMPI_REQUEST_NULL, ffi::RSMPI_COMM_WORLD);
            ffi::MPI_Isend(from.cast(), count, of, self.peer, tag, world, &mut request);
            self.requests.push(request);
        }
    }

    /// # Safety
    /// The items may be written until the next `wait`.
    unsafe fn receive(&mut self, into: *mut f64, count: i32, of: MPI_Datatype, tag: i32) {
        // SAFETY: the caller's.
        unsafe {
            let (mut request, world) = (ffi::RSMPI_REQUEST_NULL, ffi::RSMPI_COMM_WORLD);
            ffi::MPI_Irecv(into.cast(), count, of, self.peer, tag, world, &mut request);
            self.requests.push(request);
        }
    }

    fn wait(&mut self) {
        let (count, requests) = (self.requests.len() as i32, self.requests.as_mut_ptr());
        // SAFETY: those are all pending.
        unsafe { ffi::MPI_Waitall(count, requests, ffi::RSMPI_STATUSES_IGNORE) };
        self.requests.clear();
    }
}

impl<const WIDTH: usize> Drop for ByHand<WIDTH> {
    fn drop(&mut self) {
        // SAFETY: each is freed once, and no request uses it.
        self.subarrays.iter_mut().for_each(|subarray| _ = unsafe { ffi::MPI_Type_free(subarray) });
    }
}
