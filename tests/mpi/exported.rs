//! Exported datatypes, under the library's own calls.

// Safe code must not be able to make a buffer.
#![deny(unused_unsafe)]

use mpi::ffi;
use mpi::point_to_point::send_receive_into;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{
    AsDatatype, AsRaw, Buffer, BufferMut, Collection, Communicator, CommunicatorCollectives,
    Pointer, Root,
};
use stridewise::mpi::{Exported, ExportedMut, MpiType, PackedSource};
use stridewise::{Datatype, Error, Layout, Pack, Section, SectionMut, Unpack, section};
use stridewise_tests::corpus::{SENTINEL, cases, filled, hash};
use stridewise_tests::tree::{self, Typemap};

use crate::launch::{in_jobs, on_ranks, ring};
use crate::particle;

fn export<T: Datatype, const N: usize>(section: Section<T, N>) -> Result<Exported, Error> {
    // SAFETY: in this file both sides of each call have the same scalars, wholes divide among the
    // ranks, and nothing is reduced or partitioned.
    unsafe { stridewise::mpi::export(section) }
}

fn export_mut<T: Datatype, const N: usize>(
    section: SectionMut<T, N>,
) -> Result<ExportedMut, Error> {
    // SAFETY: as for `export`.
    unsafe { stridewise::mpi::export_mut(section) }
}

fn over<'a>(
    of: &MpiType,
    buffer: &'a [impl Datatype],
    origin: usize,
    count: usize,
) -> Result<Exported<'a>, Error> {
    // SAFETY: as for `export`.
    unsafe { of.over(buffer, origin, count) }
}

fn over_mut<'a>(
    of: &MpiType,
    buffer: &'a mut [u8],
    origin: usize,
    count: usize,
) -> Result<ExportedMut<'a>, Error> {
    // SAFETY: as for `export`.
    unsafe { of.over_mut(buffer, origin, count) }
}

/// The size, lb and extent that MPI reports.
fn bounds(datatype: &MpiType) -> [i128; 3] {
    let (mut size, mut lb, mut extent) = (0, 0, 0);
    // SAFETY: the datatype is alive.
    unsafe {
        ffi::MPI_Type_size_x(datatype.as_raw(), &mut size);
        ffi::MPI_Type_get_extent_x(datatype.as_raw(), &mut lb, &mut extent);
    }
    [size, lb, extent].map(i128::from)
}

/// `MPI_Pack`. rsmpi's `pack` would give it a dangling pointer for no bytes.
fn library_pack(world: &SimpleCommunicator, data: &impl Buffer) -> Vec<u8> {
    let mut out = vec![0; world.pack_size(data.count(), &data.as_datatype()) as usize + 1];
    let len = world.pack_into(data, &mut out, 0);
    out.truncate(len as usize);
    out
}

fn library_unpack(world: &SimpleCommunicator, bytes: &[u8], target: &mut impl BufferMut) {
    if !bytes.is_empty() {
        // SAFETY: any bytes are valid for an `ExportedMut`.
        unsafe { world.unpack_into(bytes, target, 0) };
    }
}

/// Checks MPI's bounds, pack and unpack against ours, and returns the packed bytes.
fn compare(world: &SimpleCommunicator, layout: &Layout, place: [usize; 3], name: &str) -> Vec<u8> {
    let [len, origin, count] = place;
    let (datatype, plan, data) = (MpiType::new(layout).unwrap(), layout.commit(), filled(len));
    assert_eq!(bounds(&datatype), tree::bounds(layout)[..3], "{name}");
    let packed = library_pack(world, &over(&datatype, &data, origin, count).unwrap());
    let ours = plan.over(&data, origin, count).unwrap().pack_to_vec();
    assert!(packed == ours, "{count} of {name} pack wrongly");

    let (mut ours, mut theirs) = (vec![SENTINEL; len], vec![SENTINEL; len]);
    match (plan.over_mut(&mut ours, origin, count), over_mut(&datatype, &mut theirs, origin, count))
    {
        (Ok(mut ours), Ok(mut theirs)) => {
            ours.unpack(&packed).unwrap();
            library_unpack(world, &packed, &mut theirs);
        }
        (ours, theirs) => assert_eq!(ours.err(), theirs.err(), "{name}"),
    }
    assert!(ours == theirs, "{count} of {name} unpack wrongly");
    packed
}

#[test]
fn the_corpus_gives_our_bytes_under_mpi_pack() {
    on_ranks(&[1], |world| {
        for case in [cases("datatypes.jsonl"), cases("disputed.jsonl")].concat() {
            let place =
                ["buffer_len", "origin", "count"].map(|k| case[k].as_u64().unwrap() as usize);
            let name = case["name"].as_str().unwrap();
            let packed = tree::with_layout(&case["layout"], |it| compare(world, it, place, name));
            let expected = &case.get("standard").unwrap_or(&case)["packed_hash"];
            assert_eq!(hash(&packed.unwrap()), *expected, "{name}");
        }
    });
}

#[test]
fn random_trees_give_our_bytes_under_mpi_pack() {
    on_ranks(&[1], |world| {
        let mut rng = fastrand::Rng::with_seed(6);
        for _ in 0..3000 {
            let (tree, count) = (tree::random(&mut rng, 3), rng.usize(0..4));
            let (start, end) = Typemap::of(&tree).repeated(count).span();
            let origin = (-start).max(0);
            let place = [(origin + end.max(0)) as usize, origin as usize, count];
            tree::with_layout(&tree, |it| compare(world, it, place, &tree.to_string())).unwrap();
        }
    });
}

#[test]
fn byte_sections_of_every_small_stride_go_through_mpi() {
    on_ranks(&[1], |world| {
        let data = filled(200);
        let axes = || (0..=5).flat_map(|len| [-7, -2, -1, 0, 1, 2, 5].map(|stride| (len, stride)));
        for ((rows, down), (columns, across)) in axes().flat_map(|a| axes().map(move |b| (a, b))) {
            let section =
                Section::with_strides(&data, 100, [rows, columns], [down, across]).unwrap();
            let packed = library_pack(world, &export(section).unwrap());
            assert_eq!(packed, section.to_vec(), "{}", section.descriptor());
        }
        let records = [particle(1, "a"), particle(2, "b"), particle(3, "c")];
        let (backwards, one) = (section![records[::-1]], section![records[1]]);
        assert_eq!(library_pack(world, &export(backwards).unwrap()), backwards.pack_to_vec());
        assert_eq!(library_pack(world, &export(one).unwrap()), one.pack_to_vec());
    });
}

#[test]
fn wide_integers_are_native_in_messages_and_big_endian_in_external32() {
    on_ranks(&[2], |world| {
        let mut rng = fastrand::Rng::with_seed(12);
        let values = Vec::from_iter((0..3000).map(|_| [rng.u128(..), rng.u128(..), rng.u128(..)]));
        let (next, previous) = ring(world);
        for part in
            [section![values[..][..]], section![values[..][1:2]], section![values[::2][::-2]]]
        {
            let buffer = export(part).unwrap();
            let (mut external, mut len) = (vec![0u8; part.packed_size()], 0);
            // SAFETY: the output has room for the buffer, whose scalars keep their width.
            unsafe {
                ffi::MPI_Pack_external(
                    c"external32".as_ptr(),
                    buffer.pointer(),
                    buffer.count(),
                    buffer.as_datatype().as_raw(),
                    external.as_mut_ptr().cast(),
                    external.len() as _,
                    &mut len,
                );
            }
            let mut ours = vec![0; part.packed_size()];
            part.packer().big_endian().read(&mut ours);
            assert!(external == ours);

            assert!(library_pack(world, &buffer) == part.pack_to_vec());
            let mut out = vec![[0u128; 2]; part.len()];
            let mut target = export_mut(section![mut out[..][1]]).unwrap();
            send_receive_into(&buffer, &next, &mut target, &previous);
            assert!(section![out[..][1]].to_vec() == part.to_vec());
        }
    });
}

#[test]
fn exported_sections_serve_rsmpis_messages_and_collectives() {
    on_ranks(&[2, 4], |world| {
        let ((next, previous), me) = (ring(world), world.rank());
        // Long enough to go in several fragments.
        let (data, mut out) = (filled(100_001), vec![SENTINEL; 100_001]);
        let reversed = export(section![data[::-1]]).unwrap();
        let mut target = export_mut(section![mut out[::-1]]).unwrap();
        send_receive_into(&reversed, &next, &mut target, &previous);
        assert!(out == data);

        mpi::request::scope(|scope| {
            let send = mpi::traits::Destination::immediate_send(&next, scope, &reversed);
            previous.receive_packed(&mut out).unwrap();
            send.wait();
        });
        assert!(out.iter().eq(data.iter().rev()));

        let mut records = vec![particle(1, "kept"); world.size() as usize];
        let mine = [f64::from(me), 0.0, 8.0];
        let mut target = export_mut(section![mut records[..].pos[1:]]).unwrap();
        world.all_gather_into(&export(section![mine[::2]]).unwrap(), &mut target);
        for (rank, record) in records.iter().enumerate() {
            assert_eq!(
                *record,
                crate::Particle { pos: [1.0, rank as f64, 8.0], ..particle(1, "kept") }
            );
        }
    });
}

#[test]
fn collectives_send_sections_whose_rows_descend_or_interleave() {
    on_ranks(&[3, 4], |world| {
        let (me, ranks) = (world.rank() as usize, world.size() as usize);
        let data = |rank: usize| Vec::from_iter((0..60).map(|index| (100 * rank + index) as u32));
        let cases = [([-2, 1], 2), ([-1, 20], 2), ([1, 2], 2), ([0, 1], 2), ([5, 2], 1)];
        for (strides, len) in cases {
            let everyones = Vec::from_iter((0..ranks).map(data));
            let rows = |data, len| Section::with_strides(data, 20, [len, 2], strides).unwrap();
            let share = export(rows(&everyones[me], len)).unwrap();
            for root in [0, 1].map(|rank| world.process_at_rank(rank)) {
                let (mut all, mut mine) = (vec![0u32; 2 * len * ranks], [0u32; 2]);
                let whole = rows(&everyones[0], ranks);
                if root.is_self() {
                    root.gather_into_root(&share, &mut all);
                    let expected = everyones.iter().flat_map(|data| rows(data, len).to_vec());
                    assert_eq!(all, Vec::from_iter(expected), "{strides:?}");
                    root.scatter_into_root(&export(whole).unwrap(), &mut mine);
                } else {
                    root.gather_into(&share);
                    root.scatter_into(&mut mine);
                }
                assert_eq!(mine, whole.to_vec()[2 * me..][..2], "{strides:?}");
            }
        }
    });
}

#[test]
fn collectives_never_see_a_negative_extent() {
    on_ranks(&[3, 4], |world| {
        let (me, ranks, root) = (world.rank(), world.size(), world.process_at_rank(1));
        let descending = MpiType::new(&Layout::resized(&Layout::I32, 0, -4)).unwrap();
        let (mine, mut all, mut back) = ([me, -me], vec![[0; 2]; ranks as usize], [0; 2]);
        let share = over(&descending, &mine, 4, 2).unwrap();
        let mut target = export_mut(section![mut back[::-1]]).unwrap();
        for datatype in [share.as_datatype(), target.as_datatype()] {
            assert_eq!(bounds(&datatype), [8, -4, 8]);
        }
        if root.is_self() {
            root.gather_into_root(&share, all.as_flattened_mut());
            assert_eq!(all, Vec::from_iter((0..ranks).map(|rank| [-rank, rank])));
            root.scatter_into_root(all.as_flattened(), &mut target);
        } else {
            root.gather_into(&share);
            root.scatter_into(&mut target);
        }
        assert_eq!(back, mine);
    });
}

#[test]
fn buffers_that_mpi_would_overrun_are_refused() {
    on_ranks(&[1], |_| {
        let pairs = MpiType::new(&Layout::vector(2, 1, -2, &Layout::U8)).unwrap();
        let mut buffer = [0u8; 6];
        assert!(over_mut(&pairs, &mut buffer, 2, 2).is_ok());
        for (origin, count) in [(1, 1), (6, 1), (3, 2), (2, 3)] {
            let (read, write) = (over(&pairs, &buffer, origin, count).err(), &mut buffer);
            assert!(matches!(read, Some(Error::OutsideBuffer { .. })), "{origin} {count}");
            assert_eq!(over_mut(&pairs, write, origin, count).err(), read);
        }
        let still = MpiType::new(&Layout::resized(&Layout::U8, 0, 0)).unwrap();
        assert!(matches!(over_mut(&still, &mut buffer, 0, 2), Err(Error::SelfOverlap { .. })));
        assert!(matches!(over(&still, &buffer, 0, 1 << 31), Err(Error::CountTooLarge { .. })));
    });
}

/// Lends `visit` the layout that `depth` structs make, each holding the last `copies` times.
fn nested(of: &Layout, depth: usize, copies: usize, visit: &dyn Fn(&Layout)) {
    let Some(depth) = depth.checked_sub(1) else { return visit(of) };
    let (lens, displs, types) = ([1, 1], [1, -1], [of, if copies == 2 { of } else { &Layout::U8 }]);
    nested(&Layout::structure(&lens, &displs, &types), depth, copies, visit);
}

#[test]
fn large_and_deep_layouts_work_or_are_refused() {
    on_ranks(&[1], |world| {
        let long = (3 << 31) + 7;
        for layout in [
            Layout::contiguous(long, &Layout::U8),
            Layout::vector(long, 1, 3, &Layout::F32),
            Layout::vector(2, long, -1, &Layout::U16),
        ] {
            assert_eq!(bounds(&MpiType::new(&layout).unwrap()), tree::bounds(&layout)[..3]);
        }
        nested(&Layout::U16, 64, 1, &|deep| drop(compare(world, deep, [300, 10, 2], "deep")));
        nested(&Layout::U16, 10, 2, &|shared| drop(compare(world, shared, [99, 20, 1], "shared")));
        nested(&Layout::U16, 50, 2, &|vast| {
            assert!(matches!(MpiType::new(vast), Err(Error::CountTooLarge { .. })));
        });
    });
}

#[test]
fn datatypes_need_a_running_mpi_but_may_outlive_it() {
    let refusal = || MpiType::new(f64::LAYOUT).unwrap_err().to_string();
    if !crate::launch::is_rank() {
        assert!(refusal().contains("call `mpi::initialize` first"));
        // Not `in_jobs`: MPICH lists this datatype as leaked.
        return assert!(crate::launch::mpirun(1, &[]).status.success());
    }
    in_jobs(&[], || {
        let universe = mpi::initialize().unwrap();
        let datatype = MpiType::new(<[f64; 2]>::LAYOUT).unwrap();
        assert!(std::thread::spawn(refusal).join().unwrap().contains("only the thread"));
        drop(universe);
        assert!(refusal().contains("finalized"));
        drop(datatype);
    });
}
