//! Crops, flips and rotates a picture, drops its alpha, splits it into planes, and turns it into the
//! normalised `[3, h, w]` tensor that a neural network takes.
//!
//! Each edit is one section of the pixels, copied out, and the tensor is one statement. Each is
//! checked against the `image` crate and timed beside it, and the pictures are saved as PNGs. Any PNG
//! or JPEG will do, and is first converted to 8-bit RGBA; without one, a test card is drawn.
//!
//! ```text
//! cargo run --release --example image [PICTURE [OUTPUT_FOLDER]]
//! ```

use std::error::Error;
use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use image::buffer::ConvertBuffer;
use image::{
    ColorType, DynamicImage, ImageDecoder, ImageReader, RgbImage, Rgba, RgbaImage, imageops,
};
use stridewise::{Section, SectionMut, section};

const USAGE: &str = "usage: image [PICTURE [OUTPUT_FOLDER]], where PICTURE is a PNG or JPEG file";

/// The mean and the standard deviation of each channel over ImageNet, as many networks expect.
const MEAN: [f32; 3] = [0.485, 0.456, 0.406];
const SD: [f32; 3] = [0.229, 0.224, 0.225];

/// Drops the alpha, moves the channel to the front, converts and normalises, in one pass.
fn normalise(mut tensor: SectionMut<f32, 3>, pixels: Section<u8, 3>) {
    section![tensor[#c][#y][#x] = (pixels[#y][#x][#c] as f32 / 255.0 - MEAN[#c]) / SD[#c] for #c in 0:3];
}

/// The image crate has no tensors, so its side is a loop over its pixels for each plane.
fn normalise_by_hand(tensor: &mut [f32], picture: &RgbaImage) {
    for (channel, plane) in tensor.chunks_mut(picture.len() / 4).enumerate() {
        for (value, pixel) in plane.iter_mut().zip(picture.pixels()) {
            *value = (pixel[channel] as f32 / 255.0 - MEAN[channel]) / SD[channel];
        }
    }
}

fn run(picture: &RgbaImage, folder: &Path) -> Result<(), Box<dyn Error>> {
    let (width, height) = picture.dimensions();
    let pixels = Section::new(picture.as_raw(), [height as usize, width as usize, 4])?;
    println!("{width} by {height} pixels\n");
    println!("{:<16}{:>12}{:>13}{:>10}", "", "stridewise", "image crate", "speed-up");

    let compare = |name: &str, section: Section<u8, 3>, rival: &dyn Fn() -> Vec<u8>| {
        race(name, || section.to_vec(), rival);
        let ours = section.to_vec();
        assert!(ours == rival(), "{name}: the result differs from the image crate's");
        ours
    };
    let save = |name: &str, bytes: &[u8], [height, width]: [usize; 2], color: ColorType| {
        let path = folder.join(name).with_extension("png");
        image::save_buffer(&path, bytes, width as u32, height as u32, color)
            .map_err(|error| format!("cannot write {}: {error}", path.display()))
    };
    let edit = |name: &str, section: Section<u8, 3>, rival: &dyn Fn() -> Vec<u8>| {
        let [height, width, channels] = section.shape();
        let color = if channels == 4 { ColorType::Rgba8 } else { ColorType::Rgb8 };
        save(name, &compare(name, section, rival), [height, width], color)
    };

    let (x, y, w, h) = (width / 4, height / 4, width.div_ceil(2), height.div_ceil(2));
    edit("crop", section![pixels[y:+h][x:+w][..]], &|| {
        imageops::crop_imm(picture, x, y, w, h).to_image().into_raw()
    })?;
    edit("flip-vertical", section![pixels[::-1][..][..]], &|| {
        imageops::flip_vertical(picture).into_raw()
    })?;
    edit("flip-horizontal", section![pixels[..][::-1][..]], &|| {
        imageops::flip_horizontal(picture).into_raw()
    })?;
    edit("rotate-90", section![pixels[::-1][..][..]].permuted([1, 0, 2])?, &|| {
        imageops::rotate90(picture).into_raw()
    })?;
    edit("rotate-180", section![pixels[::-1][::-1][..]], &|| {
        imageops::rotate180(picture).into_raw()
    })?;
    edit("drop-alpha", section![pixels[..][..][:3]], &|| RgbImage::into_raw(picture.convert()))?;

    // With the channel as the slowest axis, the copy is four grey pictures, one after another.
    // The image crate has no such operation, so its side is a loop over its pixels.
    let planes = compare("planes", pixels.permuted([2, 0, 1])?, &|| {
        let mut planes = Vec::with_capacity(picture.len());
        (0..4).for_each(|channel| planes.extend(picture.pixels().map(|pixel| pixel[channel])));
        planes
    });
    let names = ["plane-red", "plane-green", "plane-blue", "plane-alpha"];
    for (name, plane) in names.into_iter().zip(planes.chunks(planes.len() / 4)) {
        save(name, plane, [height as usize, width as usize], ColorType::L8)?;
    }

    let shape = [3, height as usize, width as usize];
    let mut ours = vec![0.0; shape.iter().product()];
    let mut theirs = ours.clone();
    let mut tensor = SectionMut::new(&mut ours, shape)?;
    race(
        "tensor",
        || normalise(tensor.reborrow(), pixels),
        || normalise_by_hand(&mut theirs, picture),
    );
    assert!(tensor.iter().eq(&theirs), "tensor: the result differs from the loop's");
    let mut means = [0.0; 3];
    section![means[#c] = #sum(tensor[#c][:][:]) / (width as f32 * height as f32)];
    println!("\nThe tensor has shape {shape:?}, and its channels have means {means:.3?}.");

    println!("Every result equals the image crate's. The pictures are in {}", folder.display());
    Ok(())
}

/// Prints the best time of each side.
fn race<R>(name: &str, ours: impl FnMut() -> R, theirs: impl FnMut() -> R) {
    let (our_time, their_time) = (best_time(ours), best_time(theirs));
    let speed_up = their_time.div_duration_f64(our_time);
    println!("{name:<16}{our_time:>12.1?}{their_time:>13.1?}{speed_up:>9.1}x");
}

fn best_time<R>(mut operation: impl FnMut() -> R) -> Duration {
    let once = |_| {
        let start = Instant::now();
        black_box(operation());
        start.elapsed()
    };
    (0..7).map(once).fold(Duration::MAX, Duration::min)
}

/// Colour bars that darken downwards, with a half-clear disc near the top left corner.
fn test_card() -> RgbaImage {
    RgbaImage::from_fn(1280, 720, |x, y| {
        let (bar, light) = (7 - x / 160, (255 - y / 4) as u8);
        let lit = |bit: u32| if bar & bit == 0 { 0 } else { light };
        let in_disc = x.abs_diff(400).pow(2) + y.abs_diff(240).pow(2) < 150 * 150;
        if in_disc { Rgba([255, 128, 0, 128]) } else { Rgba([lit(2), lit(4), lit(1), 255]) }
    })
}

/// Goes by the file's contents, since its extension may be wrong, and turns a photograph upright.
fn load(path: &Path) -> image::ImageResult<RgbaImage> {
    let mut decoder = ImageReader::open(path)?.with_guessed_format()?.into_decoder()?;
    image::Limits::default().reserve(decoder.total_bytes())?;
    let orientation = decoder.orientation()?;
    let mut picture = DynamicImage::from_decoder(decoder)?;
    picture.apply_orientation(orientation);
    Ok(picture.into_rgba8())
}

fn run_with(arguments: &[PathBuf]) -> Result<(), Box<dyn Error>> {
    if arguments.len() > 2 || arguments.iter().any(|path| path.to_string_lossy().starts_with('-')) {
        return Err(USAGE.into());
    }
    let picture = match arguments.first() {
        Some(path) => load(path)
            .map_err(|error| format!("cannot read {}: {error}\n{USAGE}", path.display()))?,
        None => test_card(),
    };
    let folder = match arguments.get(1) {
        Some(folder) => folder.clone(),
        None => std::env::current_exe()?.with_file_name("image-output"),
    };
    std::fs::create_dir_all(&folder)
        .map_err(|error| format!("cannot make the folder {}: {error}", folder.display()))?;
    run(&picture, &folder)
}

fn main() -> ExitCode {
    let arguments: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    if let Err(error) = run_with(&arguments) {
        eprintln!("{error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}
