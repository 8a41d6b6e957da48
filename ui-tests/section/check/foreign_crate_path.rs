#![forbid(unsafe_code)]

mod forged {
    pub mod __private {
        pub use stridewise::__private::*;
    }
}

fn main() {
    let v = vec![1, 2];
    stridewise::__private::expand_section!(forged panics v[0:9]);
    stridewise::__private::expand_section!(forged unsafe panics v[0:9]);
}
