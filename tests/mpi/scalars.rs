//! The types that data travels as, seen through MPI's profiling interface.

use std::cell::RefCell;
use std::ffi::{c_int, c_void};

use mpi::ffi::{self, MPI_Comm, MPI_Datatype, MPI_Message, MPI_Request, MPI_Status};
use mpi::request::scope;
use mpi::traits::{AsRaw, Communicator, Equivalence};
use stridewise::mpi::{PackedCollectives, PackedDestination, PackedRoot, PackedSource};
use stridewise::{Datatype, Pack, Unpack, section};

use crate::launch::{on_ranks, ring};

thread_local! {
    /// The predefined datatypes in this thread's calls, while it watches them.
    static SEEN: RefCell<Option<Vec<MPI_Datatype>>> = const { RefCell::new(None) };
}

/// # Safety
/// The datatype is alive.
unsafe fn leaves(datatype: MPI_Datatype, found: &mut Vec<MPI_Datatype>) -> bool {
    let [mut ints, mut addresses, mut types, mut combiner] = [0; 4];
    // SAFETY: the caller's. The lists have the lengths that MPI gives, and derived children are ours.
    unsafe {
        ffi::MPI_Type_get_envelope(datatype, &mut ints, &mut addresses, &mut types, &mut combiner);
        if types == 0 {
            found.push(datatype);
            return false;
        }
        let (mut i, mut a) = (vec![0; ints as usize], vec![0; addresses as usize]);
        let mut children = vec![datatype; types as usize];
        let (i, a, t) = (i.as_mut_ptr(), a.as_mut_ptr(), children.as_mut_ptr());
        ffi::MPI_Type_get_contents(datatype, ints, addresses, types, i, a, t);
        for mut child in children {
            if leaves(child, found) {
                ffi::MPI_Type_free(&mut child);
            }
        }
    }
    true
}

macro_rules! watch {
    ($($call:ident, $real:ident, $datatype:ident, ($($name:ident: $type:ty),*);)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $call($($name: $type),*) -> c_int {
            // SAFETY: the arguments are the caller's, for this call.
            unsafe {
                SEEN.with_borrow_mut(|seen| seen.as_mut().map(|seen| leaves($datatype, seen)));
                ffi::$real($($name),*)
            }
        }
    )*};
}
watch! {
    MPI_Send, PMPI_Send, of,
        (from: *const c_void, n: c_int, of: MPI_Datatype, rank: c_int, tag: c_int, comm: MPI_Comm);
    MPI_Isend, PMPI_Isend, of,
        (from: *const c_void, n: c_int, of: MPI_Datatype, rank: c_int, tag: c_int, comm: MPI_Comm,
         request: *mut MPI_Request);
    MPI_Irecv, PMPI_Irecv, of,
        (to: *mut c_void, n: c_int, of: MPI_Datatype, rank: c_int, tag: c_int, comm: MPI_Comm,
         request: *mut MPI_Request);
    MPI_Mrecv, PMPI_Mrecv, of,
        (to: *mut c_void, n: c_int, of: MPI_Datatype, message: *mut MPI_Message,
         status: *mut MPI_Status);
    MPI_Bcast, PMPI_Bcast, of,
        (data: *mut c_void, n: c_int, of: MPI_Datatype, root: c_int, comm: MPI_Comm);
    MPI_Allgather, PMPI_Allgather, of,
        (from: *const c_void, n: c_int, of: MPI_Datatype, to: *mut c_void, m: c_int,
         into: MPI_Datatype, comm: MPI_Comm);
}

fn assert_travels_as<T: Equivalence>(work: impl FnOnce()) {
    SEEN.set(Some(Vec::new()));
    work();
    let mut seen = SEEN.take().unwrap();
    seen.dedup();
    assert_eq!(seen, [T::equivalent_datatype().as_raw()], "{}", std::any::type_name::<T>());
}

/// Sends `data` between two ranks by each call, and checks that it all goes as `T`s.
fn check<T: Equivalence>(world: &impl Communicator, data: &mut (impl Unpack + ?Sized)) {
    let (peer, before) = (world.process_at_rank(1 - world.rank()), data.pack_to_vec());
    assert_travels_as::<T>(|| {
        if world.rank() == 0 {
            peer.send_packed(data).unwrap();
            scope(|scope| peer.immediate_send_packed(scope, data)?.wait()).unwrap();
        } else {
            peer.receive_packed(data).unwrap();
            scope(|scope| peer.immediate_receive_packed(scope, data)?.wait()).unwrap();
        }
        world.process_at_rank(0).broadcast_packed(data).unwrap();
    });
    assert!(data.pack_to_vec() == before);
}

#[derive(Datatype, Clone, Default)]
struct Body {
    pos: [f64; 3],
    #[datatype(skip)]
    _id: u8,
    mass: f64,
}

#[test]
fn data_of_one_scalar_type_travels_as_that_type() {
    fn in_every_shape<T: Datatype + Equivalence>(world: &impl Communicator, value: fn(usize) -> T) {
        for len in [3, 1100, 20_000] {
            let row = |row| std::array::from_fn::<T, 80, _>(|column| value(row + column));
            let mut rows = Vec::from_iter((0..len).map(row));
            check::<T>(world, &mut section![mut rows[:len / 3][..]]);
            check::<T>(world, &mut section![mut rows[:len / 3][::2]]);
            for width in [1, 3, 8, 16] {
                check::<T>(world, &mut section![mut rows[..][:width]]);
            }
        }
    }
    on_ranks(&[2], |world| {
        in_every_shape(world, |n| n as f64);
        in_every_shape(world, |n| n as f32);
        in_every_shape(world, |n| n as i16);
        in_every_shape(world, |n| n % 3 == 0);
        let mut bodies = vec![Body { mass: 2.5, ..Body::default() }; 5];
        check::<f64>(world, &mut bodies);
        check::<f64>(world, &mut stridewise::chain_mut(&mut 1.5f64, &mut bodies));
        check::<u8>(world, &mut (1f32, 2i32));
        assert_travels_as::<f64>(|| match world.rank() {
            0 => ring(world).0.send_packed(&bodies).unwrap(),
            _ => _ = ring(world).0.receive_packed_extend(&mut bodies).unwrap(),
        });
        assert_travels_as::<i32>(|| world.all_gather_packed(&1, &mut [0; 2]).unwrap());
        assert_eq!(bodies.packed_size(), 160 << world.rank());
    });
}
