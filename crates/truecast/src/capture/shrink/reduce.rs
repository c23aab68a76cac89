//! The search for a small part of a list that still has some property.

/// The items that are tried in all, after which a search settles for what it has. It keeps a closed mesh of a
/// million triangles, none of which can go, from being rebuilt a million times.
const EFFORT: usize = 1 << 19;

/// Few of `items`, which `holds` for as a whole, and which are ordered from the likeliest to matter.
///
/// It takes the shortest prefix among the powers of two, and then drops ever smaller runs of that, as in
/// Zeller and Hildebrandt's delta debugging (2002). Unless the effort runs out, no single item can then go.
pub(super) fn reduce<T: Copy>(mut items: Vec<T>, mut holds: impl FnMut(&[T]) -> bool) -> Vec<T> {
    let mut lengths = (0..usize::BITS).map(|power| 1 << power).take_while(|&length| length < items.len());
    if let Some(length) = lengths.find(|&length| holds(&items[..length])) {
        items.truncate(length);
    }
    let (mut run, mut effort) = (items.len().div_ceil(2), 0);
    while run > 0 {
        let (before, mut end) = (items.len(), items.len());
        while end > 0 && effort < EFFORT {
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
