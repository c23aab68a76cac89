//! The tiled, Morton-ordered sequence in which ray generators visit their pixels. It keeps the rays of a batch
//! coherent.

const SIDE: u32 = 8;
const AREA: u64 = (SIDE * SIDE) as u64;

/// Lists every pixel of an image once, as `[column, row]`, so that neighbours in the list are neighbours in the
/// image.
///
/// Whole 8 by 8 tiles come first, one row of tiles at a time, so each tile starts at a multiple of 64 in the list.
/// Within a tile the order is Morton's Z-curve, so each 8 pixels form a 4 by 2 block and each 16 form a square. The
/// strips left over at the right and at the bottom come last, and each is walked across its short side.
pub(super) fn tile_order([width, height]: [u32; 2]) -> impl ExactSizeIterator<Item = [u32; 2]> + Clone {
    let [width, height] = [width, height].map(u64::from);
    let [tiled_width, tiled_height] = [width, height].map(|length| length - length % u64::from(SIDE));
    let (tiles_end, right_end) = (tiled_width * tiled_height, width * tiled_height);
    (0..(width * height) as usize).map(move |index| {
        let index = index as u64;
        let pixel = if index < tiles_end {
            let (tile, across) = (index / AREA, tiled_width / u64::from(SIDE));
            let corner = [tile % across, tile / across].map(|tiles| tiles * u64::from(SIDE));
            [corner[0] + even_bits(index), corner[1] + even_bits(index >> 1)]
        } else if index < right_end {
            let (index, across) = (index - tiles_end, width - tiled_width);
            [tiled_width + index % across, index / across]
        } else {
            let (index, across) = (index - right_end, height - tiled_height);
            [index / across, tiled_height + index % across]
        };
        pixel.map(|coordinate| coordinate as u32)
    })
}

/// Packs bits 0, 2 and 4 of `code` into bits 0, 1 and 2, which decodes one coordinate of a Morton code.
fn even_bits(code: u64) -> u64 {
    (code & 1) | (code >> 1 & 2) | (code >> 2 & 4)
}

/// Refuses an image without pixels, or with more than a 32-bit machine can count.
pub(super) fn check_pixels([width, height]: [u32; 2]) -> Result<[u32; 2], crate::Error> {
    match width.checked_mul(height) {
        Some(0) => {
            Err(crate::Error::Invalid { what: "the number of pixels", rule: "at least 1", value: 0.0 })
        }
        Some(_) => Ok([width, height]),
        None => Err(crate::Error::TooMany { what: "pixels", limit: u32::MAX as usize }),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pixel_of_any_size_comes_once() {
        for (width, height) in (1..27).flat_map(|width| (1..27).map(move |height| (width, height))) {
            let mut pixels: Vec<_> = tile_order([width, height]).collect();
            pixels.sort_unstable();
            let all: Vec<_> = (0..width).flat_map(|x| (0..height).map(move |y| [x, y])).collect();
            assert_eq!(pixels, all);
        }
    }

    #[test]
    fn runs_are_compact_although_the_image_is_ragged() {
        let pixels: Vec<_> = tile_order([29, 19]).take(24 * 16).collect();
        for (run, block) in [(8, [4, 2]), (16, [4, 4]), (64, [8, 8])] {
            for run in pixels.chunks(run) {
                let offset = |pixel: &[u32; 2], axis: usize| pixel[axis] - run[0][axis];
                assert!(run.iter().all(|pixel| offset(pixel, 0) < block[0] && offset(pixel, 1) < block[1]));
            }
        }
    }
}
