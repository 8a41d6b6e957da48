//! The `image` crate's pixels as datatypes. They convert from arrays but not back, so `as` cannot pack them.

use crate::Datatype;
use crate::pack::datatype::impls::laid_out_as;

macro_rules! pixels {
    ($($Pixel:ident $channels:literal)*) => {$(
        #[diagnostic::do_not_recommend]
        // SAFETY: the type is `repr(transparent)` over a public array of its channels.
        unsafe impl<T: Datatype> Datatype for image::$Pixel<T> {
            laid_out_as!([T; $channels]);
        }
    )*};
}
pixels!(Luma 1 LumaA 2 Rgb 3 Rgba 4);
