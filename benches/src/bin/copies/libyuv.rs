//! libyuv's call for each pixel move that it has one for.

use std::ffi::c_int;

use stridewise_bench::{Buffers, Race};

use crate::pixels::{BGRA, HEIGHT, LIBYUV, PIXELS, WIDTH};

/// Declares functions that take planes, each as a pointer and a pitch, and then other arguments.
macro_rules! functions {
    ($($name:ident($($plane:ident)*; $($other:ty),*);)*) => {
        #[link(name = "yuv")]
        unsafe extern "C" {
            $(fn $name($($plane: *mut u8, _: c_int,)* $(_: $other),*);)*
        }
    };
}

// Those that return a status fail only on a null pointer, and every result is checked.
functions! {
    SplitUVPlane(from u v; c_int, c_int);
    SplitRGBPlane(from r g b; c_int, c_int);
    SplitARGBPlane(from r g b a; c_int, c_int);
    SplitUVPlane_16(from u v; c_int, c_int, c_int);
    MergeUVPlane(u v to; c_int, c_int);
    MergeRGBPlane(r g b to; c_int, c_int);
    MergeARGBPlane(r g b a to; c_int, c_int);
    MergeUVPlane_16(u v to; c_int, c_int, c_int);
    SwapUVPlane(from to; c_int, c_int);
    RAWToRGB24(from to; c_int, c_int);
    ARGBShuffle(from to; *const [u8; 16], c_int, c_int);
    MirrorPlane(from to; c_int, c_int);
    MirrorUVPlane(from to; c_int, c_int);
    RGB24Mirror(from to; c_int, c_int);
    ARGBMirror(from to; c_int, c_int);
    RotatePlane90(from to; c_int, c_int);
    RotatePlane_16(from to; c_int, c_int, c_int);
    ARGBRotate(from to; c_int, c_int, c_int);
    ARGBExtractAlpha(from to; c_int, c_int);
}

const W: c_int = WIDTH as c_int;
const H: c_int = HEIGHT as c_int;

/// The table of `ARGBShuffle` that takes each pixel's channels in this `order`.
fn shuffler(order: [u8; 4]) -> [u8; 16] {
    std::array::from_fn(|byte| byte as u8 / 4 * 4 + order[byte % 4])
}

/// Adds libyuv to the race of the row `name`, if it can do that row.
pub fn enter(race: &mut Race<Buffers>, name: &str) {
    fn plane(first: *mut u8, index: usize) -> *mut u8 {
        first.wrapping_add(index * PIXELS)
    }
    // SAFETY: the race gives each call the buffers of its own row, whose sizes the arguments state.
    let call: fn(*mut u8, *mut u8) = unsafe {
        match name {
            "split 2x1" => |a, b| SplitUVPlane(a, 2 * W, b, W, plane(b, 1), W, W, H),
            "split 3x1" => {
                |a, b| SplitRGBPlane(a, 3 * W, b, W, plane(b, 1), W, plane(b, 2), W, W, H)
            }
            // In memory, libyuv's ARGB is blue, green, red and alpha.
            "split 4x1" => |a, b| {
                SplitARGBPlane(a, 4 * W, plane(b, 2), W, plane(b, 1), W, b, W, plane(b, 3), W, W, H)
            },
            "split 2x2" => |a, b| SplitUVPlane_16(a, 2 * W, b, W, plane(b, 2), W, W, H, 16),
            "merge 2x1" => |a, b| MergeUVPlane(a, W, plane(a, 1), W, b, 2 * W, W, H),
            "merge 3x1" => {
                |a, b| MergeRGBPlane(a, W, plane(a, 1), W, plane(a, 2), W, b, 3 * W, W, H)
            }
            "merge 4x1" => |a, b| {
                MergeARGBPlane(plane(a, 2), W, plane(a, 1), W, a, W, plane(a, 3), W, b, 4 * W, W, H)
            },
            "merge 2x2" => |a, b| MergeUVPlane_16(a, W, plane(a, 2), W, b, 2 * W, W, H, 16),
            "reverse 2x1" => |a, b| SwapUVPlane(a, 2 * W, b, 2 * W, W, H),
            "reverse 3x1" => |a, b| RAWToRGB24(a, 3 * W, b, 3 * W, W, H),
            "reverse 4x1" => |a, b| ARGBShuffle(a, 4 * W, b, 4 * W, &shuffler([3, 2, 1, 0]), W, H),
            "reorder 4x1" => |a, b| ARGBShuffle(a, 4 * W, b, 4 * W, &shuffler(BGRA), W, H),
            "mirror 1x1" => |a, b| MirrorPlane(a, W, b, W, W, H),
            "mirror 2x1" => |a, b| MirrorUVPlane(a, 2 * W, b, 2 * W, W, H),
            "mirror 3x1" => |a, b| RGB24Mirror(a, 3 * W, b, 3 * W, W, H),
            "mirror 4x1" => |a, b| ARGBMirror(a, 4 * W, b, 4 * W, W, H),
            "rotate 1x1" => |a, b| RotatePlane90(a, W, b, H, W, H),
            "rotate 2x1" => |a, b| RotatePlane_16(a, W, b, H, W, H, 90),
            "rotate 4x1" => |a, b| ARGBRotate(a, 4 * W, b, 4 * H, W, H, 90),
            "alpha 4x1" => |a, b| ARGBExtractAlpha(a, 4 * W, b, W, W, H),
            _ => return,
        }
    };
    race.enter(LIBYUV, move |buffers, watch| {
        let (_, array, packed) = buffers.sides();
        watch.call(array, packed, |from, to| call(from.as_mut_ptr(), to.as_mut_ptr()));
    });
}
