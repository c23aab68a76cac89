//! An image is read as viewers show it. A damaged one is measured or refused, and never panics.

use image::metadata::Orientation;
use image::{DynamicImage, RgbaImage};
use truecast::Vec2;
use truecast::planar::measure::Calipers;
use truecast_io::image::{Transfer, load, load_with_transfer};

use crate::mutants::{damaged, fixture, read_mutants};

/// Mends the checksum of each chunk of a PNG file, so that damage gets past them.
fn with_checksums(mut bytes: Vec<u8>) -> Vec<u8> {
    let mut at = 8;
    while let Some(length) = bytes[at..].first_chunk().filter(|_| bytes.starts_with(b"\x89PNG")) {
        let end = at + 8 + u32::from_be_bytes(*length) as usize;
        let Some((covered, sum)) = bytes.get_mut(at + 4..end + 4).and_then(<[u8]>::split_last_chunk_mut)
        else {
            break;
        };
        let shift = |crc: u32, _| (crc >> 1) ^ (0xedb8_8320 * (crc & 1));
        *sum =
            (!covered.iter().fold(!0, |crc, &byte| (0..8).fold(crc ^ u32::from(byte), shift))).to_be_bytes();
        at = end + 4;
    }
    bytes
}

#[test]
fn a_mutated_image_never_panics() {
    for name in ["corner-16.png", "corner-16.tif", "corner-palette.tif", "corner.bmp", "corner.jpg"] {
        let original = fixture(name);
        read_mutants(
            100,
            |random| with_checksums(damaged(&original, random)),
            |path| {
                let (image, guide) = (load(path)?.image, [[15.0, 13.0], [47.0, 11.0]]);
                let edge = Calipers::default().edge(&image, guide.map(Vec2::from));
                assert!(edge.ok().is_none_or(|edge| edge.line.point.is_finite()));
                Ok(())
            },
        );
    }
}

#[test]
fn an_orientation_tag_is_applied() {
    let folder = tempfile::tempdir().unwrap();
    let shown = |bytes: &[u8]| {
        std::fs::write(folder.path().join("image"), bytes).unwrap();
        let image = load(folder.path().join("image")).unwrap().image;
        (image.pixels(), image.levels().to_vec())
    };
    for tag in 1..=8 {
        let turned = |([width, height], levels): ([usize; 2], Vec<f32>)| {
            let bits = levels.into_iter().flat_map(f32::to_le_bytes).collect();
            let mut image =
                DynamicImage::from(RgbaImage::from_raw(width as u32, height as u32, bits).unwrap());
            image.apply_orientation(Orientation::from_exif(tag).unwrap());
            let levels = image.as_bytes().as_chunks().0.iter().map(|&bits| f32::from_le_bytes(bits));
            ([image.width() as usize, image.height() as usize], levels.collect::<Vec<_>>())
        };
        let exif =
            [b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0", &[tag, 0, 0, 0, 0, 0, 0, 0][..]].concat();
        let png = fixture("corner-16.png");
        let tagged = [&png[..33], &26_u32.to_be_bytes(), b"eXIf", &exif, &[0; 4], &png[33..]].concat();
        assert_eq!(shown(&with_checksums(tagged)), turned(shown(&png)), "PNG {tag}");
        #[cfg(feature = "images")]
        {
            let jpeg = fixture("corner.jpg");
            let tagged = [&jpeg[..2], b"\xff\xe1\0\x22Exif\0\0", &exif, &jpeg[2..]].concat();
            assert_eq!(shown(&tagged), turned(shown(&jpeg)), "JPEG {tag}");

            let (mut tagged, levels) = (std::io::Cursor::new(Vec::new()), [1, 2, 3, 4, 5, 6]);
            let mut encoder = tiff::encoder::TiffEncoder::new(&mut tagged).unwrap();
            let mut page = encoder.new_image::<tiff::encoder::colortype::Gray8>(3, 2).unwrap();
            page.encoder().write_tag(tiff::tags::Tag::Orientation, u16::from(tag)).unwrap();
            page.write_data(&levels).unwrap();
            assert_eq!(shown(tagged.get_ref()), turned(([3, 2], levels.map(f32::from).into())), "TIFF {tag}");
        }
    }
}

const SIDE: u32 = 64;

fn srgb(light: f64) -> f64 {
    if light <= 0.003_130_8 { 12.92 * light } else { 1.055 * light.powf(1.0 / 2.4) - 0.055 }
}

/// A point of the edge that `edge_pixels` draws.
fn on_edge(x: f64) -> Vec2 {
    Vec2::new(x, 30.3 + 0.07 * (x - 32.0))
}

/// The 8-bit pixels of an edge that is blurred in light, and then encoded.
fn edge_pixels(encode: &dyn Fn(f64) -> f64) -> Vec<u8> {
    let level = |index: u32| {
        let below = f64::from(index / SIDE) - on_edge(f64::from(index % SIDE)).y;
        (255.0 * encode(0.1 + 0.6 / (1.0 + (-1.5 * below).exp()))).round() as u8
    };
    (0..SIDE * SIDE).map(level).collect()
}

fn png_with(pixels: &[u8], describe: &dyn Fn(&mut png::Info<'_>)) -> Vec<u8> {
    let (mut bytes, mut info) = (Vec::new(), png::Info::with_size(SIDE, SIDE));
    describe(&mut info);
    png::Encoder::with_info(&mut bytes, info)
        .unwrap()
        .write_header()
        .unwrap()
        .write_image_data(pixels)
        .unwrap();
    bytes
}

/// An ICC profile that has only a tone curve for grey.
fn icc_profile(kind: &[u8; 4], count: u32, values: &[u8]) -> Vec<u8> {
    let words = |words: &[u32]| Vec::from_iter(words.iter().flat_map(|word| word.to_be_bytes()));
    let table = [&words(&[1]), &b"kTRC"[..], &words(&[144, 12 + values.len() as u32])].concat();
    [&[0; 128], &table[..], kind, &words(&[0, count]), values].concat()
}

fn srgb_profile() -> Vec<u8> {
    let parameters = [2.4, 1.0 / 1.055, 0.055 / 1.055, 1.0 / 12.92, 0.040_45];
    icc_profile(b"para", 3 << 16, &parameters.map(|value| ((value * 65_536.0) as i32).to_be_bytes()).concat())
}

/// How far the edge that is found in a file is from the true one, and the stated uncertainty.
fn edge_error(bytes: &[u8], transfer: Option<Transfer>) -> [f64; 2] {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    let loaded =
        transfer.map_or_else(|| load(&file), |transfer| load_with_transfer(&file, transfer)).unwrap();
    let line = Calipers::default().edge(&loaded.image, [4.0, 60.0].map(on_edge)).unwrap().line;
    [line.offset(on_edge(32.0)).abs(), line.offset_uncertainty]
}

#[test]
fn an_edge_is_measured_in_light_if_the_file_states_its_transfer_curve() {
    let (in_srgb, squared) = (edge_pixels(&srgb), edge_pixels(&f64::sqrt));
    let with_profile =
        |pixels, profile: Vec<u8>| png_with(pixels, &|info| info.icc_profile = Some(profile.clone().into()));
    let with_gamma =
        |pixels, gamma| png_with(pixels, &|info| info.source_gamma = Some(png::ScaledFloat::new(gamma)));
    let (linear, table) =
        (edge_pixels(&|light| light), (0..=255_u16).flat_map(|level| (level * level).to_be_bytes()));
    let plain = png_with(&in_srgb, &|_| {});
    let files = [
        png_with(&in_srgb, &|info| info.srgb = Some(png::SrgbRenderingIntent::Perceptual)),
        with_checksums([&plain[..33], b"\0\0\0\x04cICP\x01\x0d\0\x01\0\0\0\0", &plain[33..]].concat()),
        with_gamma(&squared, 0.5),
        with_gamma(&linear, 1.0),
        with_profile(&in_srgb, srgb_profile()),
        with_profile(&squared, icc_profile(b"curv", 1, &[2, 0])),
        with_profile(&squared, icc_profile(b"curv", 256, &table.collect::<Vec<_>>())),
    ];
    for (number, file) in files.iter().enumerate() {
        let [error, stated] = edge_error(file, None);
        assert!(error < 0.02 && stated < 0.02, "file {number}: {error} ± {stated}");
    }
}

#[cfg(feature = "images")]
#[test]
fn the_icc_profile_of_a_tiff_or_a_jpeg_is_applied() {
    let mut tiff = std::io::Cursor::new(Vec::new());
    let mut encoder = tiff::encoder::TiffEncoder::new(&mut tiff).unwrap();
    let mut page = encoder.new_image::<tiff::encoder::colortype::Gray8>(SIDE, SIDE).unwrap();
    page.encoder().write_tag(tiff::tags::Tag::IccProfile, &srgb_profile()[..]).unwrap();
    page.write_data(&edge_pixels(&srgb)).unwrap();
    assert!(edge_error(tiff.get_ref(), None).iter().all(|pixels| *pixels < 0.02));

    let (jpeg, profile, file) =
        (fixture("corner.jpg"), srgb_profile(), tempfile::NamedTempFile::new().unwrap());
    let length = (profile.len() as u16 + 16).to_be_bytes();
    std::fs::write(
        &file,
        [&jpeg[..2], b"\xff\xe2", &length, b"ICC_PROFILE\0\x01\x01", &profile, &jpeg[2..]].concat(),
    )
    .unwrap();
    let [stated, given] =
        [load(&file), load_with_transfer(&file, Transfer::Srgb)].map(|loaded| loaded.unwrap().image);
    assert!(stated.levels().iter().zip(given.levels()).all(|(a, b)| (a - b).abs() < 0.05));
}

#[test]
fn the_uncertainty_covers_srgb_if_the_file_states_no_usable_curve_until_the_user_does() {
    let pixels = edge_pixels(&srgb);
    let damaged = [Some(srgb_profile()[..150].to_vec()), Some(icc_profile(b"curv", 1, &[0, 0]))];
    for profile in damaged.into_iter().chain([None]) {
        let file = png_with(&pixels, &|info| info.icc_profile = profile.clone().map(Into::into));
        let [error, stated] = edge_error(&file, None);
        assert!(error > 0.2 && error < 1.5 * stated, "{error} ± {stated}");
        assert!(edge_error(&file, Some(Transfer::Srgb)).iter().all(|pixels| *pixels < 0.02));
    }
    let mislabelled = png_with(&edge_pixels(&|light| light), &|info| {
        info.srgb = Some(png::SrgbRenderingIntent::Perceptual)
    });
    assert!(edge_error(&mislabelled, Some(Transfer::Linear)).iter().all(|pixels| *pixels < 0.02));
}
