use stridewise::section;

fn main() {
    use stridewise::Pack;
    
    let times = [std::time::Duration::ZERO; 2];
    section![times[..]].pack_to_vec();
}
