//! An image is read as viewers show it. A damaged one is measured or refused, and never panics.

use image::metadata::Orientation;
use image::{DynamicImage, RgbaImage};
use truecast::Vec2;
use truecast::planar::measure::Calipers;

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
                let (image, guide) = (truecast_io::image::load(path)?.image, [[15.0, 13.0], [47.0, 11.0]]);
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
        let image = truecast_io::image::load(folder.path().join("image")).unwrap().image;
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
