//! Corners measured in rendered images.

use truecast::Vec2;
use truecast::planar::measure::{Calipers, Corner, GrayImage, Pick, Polarity, Refusal};

use super::{assert_about, assert_at, heading, noise, point};
use crate::support::Dice;

const SIDE: usize = 128;

/// A step from 0 to 1, seen through a Gaussian blur.
fn step(distance: f64, blur: f64) -> f64 {
    (1.0 + libm::erf(distance / blur / 2_f64.sqrt())) / 2.0
}

/// 8-bit pixels of contrast 160, with noise and uneven lighting.
fn render(dice: &mut Dice, deviation: f64, shade: &dyn Fn(Vec2) -> f64) -> GrayImage {
    let level = |index: usize| {
        let at = Vec2::new((index % SIDE) as f64, (index / SIDE) as f64);
        (40.0 + 160.0 * shade(at) + 0.1 * at.x + deviation * noise(dice)).round() as f32
    };
    GrayImage::new([SIDE; 2], (0..SIDE * SIDE).map(level).collect()).unwrap()
}

fn side(ray: Vec2, offset: Vec2) -> f64 {
    ray.x * offset.y - ray.y * offset.x
}

#[test]
fn blurred_noisy_corners_are_within_a_twentieth_of_a_pixel_and_scatter_as_stated() {
    let (mut seen, mut stated, count, dice) = (0.0, 0.0, 60, &mut Dice::new(0));
    // The count is fixed: noise has no bound, and among thousands of corners one is a little further off.
    for _ in 0..count {
        let (start, opening) = (dice.between(0.0, 6.3), dice.between(1.2, 2.0));
        let (rays, blur) = ([heading(start), heading(start + opening)], dice.between(0.7, 1.6));
        let apex = Vec2::splat(64.0) - (rays[0] + rays[1]) * 36.0 + point(dice, 0.5);
        let shade = |at: Vec2| step(side(rays[0], at - apex), blur) * step(-side(rays[1], at - apex), blur);
        let image = render(dice, 2.0, &shade);
        // The guides are several pixels off, and run past the corner and out of the image.
        let guides = rays
            .map(|ray| (Calipers::default(), [-8.0, 130.0].map(|far| apex + ray * far + point(dice, 3.0))));
        let [a, b] = Calipers::edges(&image, guides).unwrap();
        let corner = Corner::of(&a.line, &b.line, 0.01, 0.5).unwrap();
        assert_at(corner.point, apex, 0.05);
        assert_about(corner.opening, opening, 0.002);
        assert_about(a.blur, blur, 0.15);
        assert_about(a.contrast, 160.0, 5.0);
        let error = (corner.point - apex).length();
        (seen, stated) = (seen + error * error, stated + corner.uncertainty * corner.uncertainty);
    }
    println!(
        "scatter {} px, stated {} px",
        (seen / f64::from(count)).sqrt(),
        (stated / f64::from(count)).sqrt()
    );
    assert_about((seen / stated).sqrt(), 1.0, 0.25);
}

#[test]
fn polarity_and_pick_choose_among_the_edges_of_a_bar() {
    let dice = &mut Dice::new(1);
    for axis in 0..2 {
        let image =
            render(dice, 1.0, &|at| step(at[1 - axis] - 58.3, 1.0) - 0.8 * step(at[1 - axis] - 68.6, 1.0));
        // On the screen, the right of a guide that runs right is below it, and that of one that runs up is to the right.
        let guide = if axis == 0 { [[10.0, 65.0], [110.0, 65.0]] } else { [[65.0, 110.0], [65.0, 10.0]] };
        for (polarity, pick, expected) in [
            (Polarity::DarkToLight, Pick::Nearest, 58.3),
            (Polarity::LightToDark, Pick::Strongest, 68.6),
            (Polarity::Any, Pick::Nearest, 68.6),
            (Polarity::Any, Pick::Strongest, 58.3),
            (Polarity::Any, Pick::First, 58.3),
            (Polarity::Any, Pick::Last, 68.6),
        ] {
            let mut calipers = Calipers::default();
            (calipers.polarity, calipers.pick) = (polarity, pick);
            assert_about(
                calipers.edge(&image, guide.map(Vec2::from)).unwrap().line.point[1 - axis],
                expected,
                0.03,
            );
        }
    }
}

#[test]
fn a_burr_does_not_move_an_edge() {
    let burr = |at: Vec2| if (40.0..60.0).contains(&at.x) { 1.5 } else { 0.0 };
    let image = render(&mut Dice::new(2), 2.0, &|at| step(at.y - 60.25 - burr(at), 1.0));
    let edge = Calipers::default().edge(&image, [[0.0, 62.0], [127.0, 57.0]].map(Vec2::from)).unwrap();
    assert_about(edge.line.point.y, 60.25, 0.02);
    assert_eq!(edge.line.outliers.len(), 4);
}

#[test]
fn noise_alone_and_guides_outside_the_image_give_no_edge() {
    let image = render(&mut Dice::new(3), 8.0, &|_| 0.5);
    for guide in [[[5.0, 60.0], [120.0, 70.0]], [[-50.0, -60.0], [1e20, -70.0]], [[3.0, 3.0], [4.0, 4.0]]] {
        assert!(matches!(
            Calipers::default().edge(&image, guide.map(Vec2::from)),
            Err(Refusal::NoEdge { .. })
        ));
    }
}
