//! Packing, streams, plans and transfers of sections and slices.

mod combining;
mod gathers;
mod large;
mod normal_form;
mod stored;
mod streams;
mod threads;
mod whole;
