//! Which object each OBJ face belongs to, and what the objects are called.

use std::collections::HashMap;

use crate::model::faces::Faces;

/// The names of the latest `o` and of the latest `g` after it. Either may be empty.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Names {
    object: String,
    group: String,
}

#[derive(Default)]
pub(super) struct Groups {
    names: Names,
    /// The piece for `names`, found when the first face comes.
    current: Option<usize>,
    pieces: Vec<(Names, Faces)>,
    by_names: HashMap<Names, usize>,
}

impl Groups {
    pub(super) fn start_object(&mut self, object: String) {
        (self.names, self.current) = (Names { object, group: String::new() }, None);
    }

    pub(super) fn start_group(&mut self, group: String) {
        // Exporters write these to leave a group, and they should not hide the object's name.
        let is_none = !self.names.object.is_empty() && matches!(group.as_str(), "default" | "(null)" | "off");
        (self.names.group, self.current) = (if is_none { String::new() } else { group }, None);
    }

    /// Where the next face goes. A group that is entered again carries on where it left off.
    pub(super) fn faces(&mut self) -> &mut Faces {
        let piece = *self.current.get_or_insert_with(|| {
            *self.by_names.entry(self.names.clone()).or_insert_with(|| {
                self.pieces.push((self.names.clone(), Faces::default()));
                self.pieces.len() - 1
            })
        });
        &mut self.pieces[piece].1
    }

    /// A piece is named for its group, or else its object. Where objects share a group name, it gets both.
    pub(super) fn into_named(self, default_name: &str) -> Vec<(String, Faces)> {
        let mut uses = HashMap::<&str, usize>::new();
        self.by_names.keys().for_each(|names| *uses.entry(&names.group).or_default() += 1);
        let name = |names: Names| match (names.object.as_str(), names.group.as_str()) {
            ("", "") => default_name.to_owned(),
            (name, "") | ("", name) => name.to_owned(),
            (object, group) if object != group && uses[group] > 1 => format!("{object}/{group}"),
            (_, group) => group.to_owned(),
        };
        self.pieces.into_iter().map(|(names, faces)| (name(names), faces)).collect()
    }
}
