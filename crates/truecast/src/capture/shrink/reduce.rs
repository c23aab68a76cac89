//! Delta debugging: finds a small sublist that still has some property.

/// The search stops after it has tested this many items in total. Otherwise a closed mesh of a million
/// triangles, none of which can be removed, would be rebuilt a million times.
const MAX_EFFORT: usize = 1 << 19;

/// Returns a small sublist of `items` for which `holds` is true. It must be true for the whole list, and the
/// items that are likeliest to matter should come first.
///
/// It takes the shortest prefix whose length is a power of two, and then removes ever smaller runs from that,
/// as in Zeller and Hildebrandt's delta debugging (2002). Unless [`MAX_EFFORT`] is reached, no single item
/// can be removed from the result.
pub(super) fn reduce<T: Copy>(mut items: Vec<T>, mut holds: impl FnMut(&[T]) -> bool) -> Vec<T> {
    let mut lengths = (0..usize::BITS).map(|power| 1 << power).take_while(|&length| length < items.len());
    if let Some(length) = lengths.find(|&length| holds(&items[..length])) {
        items.truncate(length);
    }
    let (mut run, mut effort) = (items.len().div_ceil(2), 0);
    while run > 0 {
        let (before, mut end) = (items.len(), items.len());
        while end > 0 && effort < MAX_EFFORT {
            let start = end.saturating_sub(run);
            let rest = [&items[..start], &items[end..]].concat();
            effort += rest.len();
            if holds(&rest) {
                items = rest;
            }
            end = start;
        }
        run = if run == 1 && items.len() < before { 1 } else { run / 2 };
    }
    items
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_needed_is_left_wherever_it_stands() {
        for needed in [vec![], vec![0], vec![999], vec![3, 4, 500, 998]] {
            let kept = reduce((0..1000).collect(), |items| needed.iter().all(|item| items.contains(item)));
            assert_eq!(kept, needed);
        }
    }
}
