//! One statement at one size, and its contenders.

use std::hint::black_box;

use stridewise_bench::names::LOOP;
use stridewise_bench::{Effort, Race, Stopwatch, Times};

pub const OURS: &str = "ours";
pub const FORTRAN: &str = "gfortran";

/// An element. The data are small integers, so that every sum is exact in any order.
pub trait Value: Copy + PartialEq + 'static {
    fn random(random: &mut fastrand::Rng) -> Self;
}

macro_rules! values {
    ($($type:ty: $range:expr;)*) => {$(
        impl Value for $type {
            fn random(random: &mut fastrand::Rng) -> Self {
                random.i16($range) as Self
            }
        }
    )*};
}
values! { u8: 0..256; i16: -9999..9999; i32: -99..99; usize: 0..9; f32: -40..=40; f64: -99..=99; }

struct Arrays<I, O> {
    input: Vec<I>,
    output: Vec<O>,
}

/// Every contender reads the input, and writes or updates the output.
pub struct Row<I, O, const N: usize> {
    pub name: String,
    shape: [usize; N],
    lens: (usize, usize),
    /// The plain loop, which is also the model that the others are checked against.
    model: fn(&[I], &mut [O], [usize; N]),
    race: Race<'static, Arrays<I, O>>,
}

impl<I: Value, O: Value, const N: usize> Row<I, O, N> {
    /// `lens` are those of the input and the output.
    pub fn new(
        name: &str,
        shape: [usize; N],
        lens: (usize, usize),
        model: fn(&[I], &mut [O], [usize; N]),
    ) -> Self {
        let mut row = Self { name: name.to_owned(), shape, lens, model, race: Race::new() };
        row.enter(LOOP, move |input, output, shape, watch| {
            watch.time(|| black_box(model)(input, output, shape))
        });
        #[cfg(feature = "gfortran")]
        if let Some(routine) = fortran::routine(name) {
            row.enter(FORTRAN, move |input, output, shape, watch| {
                // SAFETY: `rival.f90` gives each routine the arrays and the shape of the row that it is named for.
                watch.time(|| unsafe {
                    routine(input.as_ptr().cast(), output.as_mut_ptr().cast(), shape.as_ptr())
                });
            });
        }
        row
    }

    pub fn elements(&self) -> usize {
        self.shape.iter().product()
    }

    pub fn enter(
        &mut self,
        name: &'static str,
        run: impl Fn(&[I], &mut [O], [usize; N], &mut Stopwatch) + 'static,
    ) {
        let shape = self.shape;
        self.race.enter(name, move |arrays, watch| {
            run(&arrays.input, &mut arrays.output, black_box(shape), watch)
        });
    }

    pub fn run(mut self, effort: Effort) -> Times {
        let mut random = fastrand::Rng::with_seed(1);
        let input: Vec<I> = (0..self.lens.0).map(|_| I::random(&mut random)).collect();
        let before: Vec<O> = (0..self.lens.1).map(|_| O::random(&mut random)).collect();
        let mut expected = before.clone();
        (self.model)(&input, &mut expected, self.shape);

        let mut arrays = Arrays { input, output: before.clone() };
        let reset = |arrays: &mut Arrays<I, O>| arrays.output.copy_from_slice(&before);
        self.race.check(&self.name, &mut arrays, reset, |arrays, _| arrays.output == expected);
        self.race.time(&mut arrays, effort)
    }
}

/// Enters a contender, which makes its views of the two arrays untimed, and then works on them.
macro_rules! enter {
    ($row:ident, strided, $($rest:tt)*) => {
        #[cfg(feature = "strided-kernel")]
        {
            #[allow(unused_imports, reason = "each contender uses some")]
            use {crate::row::strided::*, strided_kernel::*};
            enter!($row, stridewise_bench::names::STRIDED, $($rest)*);
        }
    };
    ($row:ident, $name:expr, |$input:pat_param, $output:pat_param, $shape:pat_param| $views:expr => |$from:pat_param, $to:pat_param| $work:expr) => {
        $row.enter($name, |$input, $output, $shape, watch| {
            let (mut from, mut to) = $views;
            watch.call(&mut from, &mut to, |&mut $from, $to| { $work; });
        });
    };
}
pub(crate) use enter;

#[cfg(feature = "strided-kernel")]
pub mod strided {
    use strided_kernel::{Exec, StridedView, StridedViewMut};

    pub fn view<'a, T: Copy>(
        data: &'a [T],
        shape: &[usize],
        strides: &[isize],
        origin: usize,
    ) -> StridedView<'a, T> {
        StridedView::new(data, shape, strides, origin as isize).unwrap()
    }

    pub fn view_mut<'a, T: Copy>(
        data: &'a mut [T],
        shape: &[usize],
        strides: &[isize],
    ) -> StridedViewMut<'a, T> {
        StridedViewMut::new(data, shape, strides, 0).unwrap()
    }

    pub fn serial() -> Exec<'static> {
        Exec::serial()
    }
}

#[cfg(feature = "gfortran")]
mod fortran {
    use std::sync::LazyLock;

    use libloading::Library;

    type Routine = unsafe extern "C" fn(*const (), *mut (), *const usize);

    pub fn routine(name: &str) -> Option<Routine> {
        // SAFETY: the build script made the library from `rival.f90`, which runs nothing when loaded.
        static LIBRARY: LazyLock<Library> = LazyLock::new(|| {
            unsafe { Library::new(concat!(env!("OUT_DIR"), "/rival.so")) }.unwrap()
        });
        // SAFETY: each routine there has that type, and the library stays loaded.
        unsafe { LIBRARY.get::<Routine>(format!("row_{name}").as_bytes()) }
            .ok()
            .map(|symbol| *symbol)
    }
}
