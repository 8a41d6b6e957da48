//! `par_section!` against `section!`.

use std::collections::HashSet;
use std::sync::Mutex;

use stridewise::{Section, SectionMut, par_section, section};

fn on_threads(count: usize, work: impl FnOnce() + Send) {
    rayon::ThreadPoolBuilder::new().num_threads(count).build().unwrap().install(work);
}

fn noise(len: usize) -> Vec<f32> {
    let mut random = fastrand::Rng::with_seed(5);
    (0..len).map(|_| random.f32() - 0.4).collect()
}

#[test]
fn sums_have_the_same_bits_with_any_threads_and_instructions() {
    let data = noise(240_000);
    for shape @ [rows, columns] in [[80_000, 3], [3, 80_000], [600, 400], [6000, 40]] {
        let a = Section::new(&data, shape).unwrap();
        macro_rules! sums {
            ($macro:ident) => {{
                let (mut across, mut down) = (vec![0.0; rows], vec![0.0; columns]);
                $macro![across[#r] = #sum(a[#r][..])];
                $macro![down[#c] = #sum(a[::-1][#c] * a[..][#c])];
                let mut windows = vec![0.0; rows / 3 * (columns / 5)];
                let mut each = SectionMut::new(&mut windows, [rows / 3, columns / 5]).unwrap();
                $macro![each[#y][#x] = #sum(a[3 * #y + #i][5 * #x + #j]) for #i in 0:3, #j in 0:5];
                (across, down, windows, $macro![#sum(a[1:][..])], $macro![#argmax(a[..][..])])
            }};
        }
        let expected = sums!(section);
        for threads in [1, 2, 3, 7] {
            stridewise::__private::use_portable_kernels(threads == 3);
            on_threads(threads, || {
                assert!(sums!(par_section) == expected, "{shape:?} on {threads}")
            });
        }
    }
}

#[test]
fn assignments_overlap_and_scatter_as_on_one_thread() {
    let (before, list) = (noise(600_000), (0..300).map(|i| i * 7 % 50).collect::<Vec<_>>());
    macro_rules! run {
        ($macro:ident) => {{
            let mut data = before.clone();
            $macro![data[1:^1] = data[:^2] - data[2:]];
            $macro![data[..] = data[::-1]];
            let mut a = SectionMut::column_major(&mut data, [300, 2000]).unwrap();
            let b = Section::new(&before, [300, 2000]).unwrap();
            $macro![a[list[..]][..] += b[..][..]];
            $macro![a[1:][..] += a[:^1][..] * #max(b[..][..])];
            $macro![if a[..][..] < 0.0 { a[..][..] = before.len() as f32 + before.iter().sum::<f32>() }];
            $macro![a[::2][..] = b[1::2][..]];
            data
        }};
    }
    let expected = run!(section);
    on_threads(3, || assert!(run!(par_section) == expected));
}

#[test]
fn the_work_is_shared() {
    let (data, seen, mut out) = (noise(100_000), Mutex::new(HashSet::new()), vec![0.0; 100_000]);
    let note = |x: f32| {
        seen.lock().unwrap().insert(std::thread::current().id());
        // The first thread waits for a second, which can come only if there is a share for it.
        for _ in (0..5_000).take_while(|_| x == data[0] && seen.lock().unwrap().len() < 2) {
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
        x
    };
    on_threads(2, || par_section![out[..] = note(data[..])]);
    assert_eq!(std::mem::take(&mut *seen.lock().unwrap()).len(), 2);
    on_threads(2, || assert_eq!(par_section![#sum(note(data[..]))], section![#sum(out[..])]));
    assert_eq!(seen.lock().unwrap().len(), 2);
}
