use stridewise::section;

struct Point {
    x: f32,
}

struct Wrapper(Point);

impl std::ops::Deref for Wrapper {
    type Target = Point;

    fn deref(&self) -> &Point {
        &self.0
    }
}

fn main() {
    let points = [Wrapper(Point { x: 1.0 })];
    section![points[..].x];
}
