//! Segment intersections by geo's robust test, on the candidate pairs from a bulk-loaded rstar R-tree.

use geo::Line;
use geo::line_intersection::{LineIntersection, line_intersection};
use interface::{IntersectionDigest, Segment, Slice};
use rstar::primitives::GeomWithData;
use rstar::{RTree, RTreeObject};

type Numbered = GeomWithData<Line, usize>;

/// Joins the tree with itself, or queries it with each segment in the tree's own order, which suits the cache.
pub extern "C" fn crossings(by_join: bool, segments: Slice<Segment>) -> IntersectionDigest {
    let numbered = |(number, &[from, to]): (usize, &Segment)| Numbered::new(Line::new(from, to), number);
    let tree = RTree::bulk_load(segments.get().iter().enumerate().map(numbered).collect());
    let mut found = Vec::new();
    let mut test = |a: &Numbered, b: &Numbered| {
        if a.data < b.data
            && let Some(intersection) = line_intersection(*a.geom(), *b.geom())
        {
            let point = match intersection {
                LineIntersection::SinglePoint { intersection, .. } => intersection,
                LineIntersection::Collinear { intersection } => intersection.start,
            };
            found.push(([a.data, b.data], point.into()));
        }
    };
    if by_join {
        tree.intersection_candidates_with_other_tree(&tree).for_each(|(a, b)| test(a, b));
    } else {
        for a in tree.iter() {
            let _ = tree.locate_in_envelope_intersecting_int(a.envelope(), |b| {
                test(a, b);
                std::ops::ControlFlow::<()>::Continue(())
            });
        }
    }
    IntersectionDigest::of(found.into_iter())
}
