//! Assigns OBJ faces to objects by the `o` and `g` statements, and names those objects.

use std::collections::HashMap;

use crate::Result;
use crate::limits::SceneBudget;
use crate::model::faces::Faces;

/// The names of the latest `o` and of the latest `g` after it. Either may be empty.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Names {
    object: String,
    group: String,
}

/// The faces that will become one object.
pub(super) struct NamedFaces {
    pub(super) name: String,
    /// The name of the enclosing `o`, unless that is already part of `name`.
    pub(super) parent: Option<String>,
    pub(super) faces: Faces,
}

#[derive(Default)]
pub(super) struct Groups {
    names: Names,
    /// The index of the piece for `names`, which is looked up at the first face.
    current: Option<usize>,
    pieces: Vec<(Names, Faces)>,
    by_names: HashMap<Names, usize>,
    budget: SceneBudget,
}

impl Groups {
    pub(super) fn start_object(&mut self, object: String) {
        (self.names, self.current) = (Names { object, group: String::new() }, None);
    }

    pub(super) fn start_group(&mut self, group: String) {
        // Exporters write these names to end a group, so they must not replace the object's name.
        let is_none = !self.names.object.is_empty() && matches!(group.as_str(), "default" | "(null)" | "off");
        (self.names.group, self.current) = (if is_none { String::new() } else { group }, None);
    }

    /// Returns the face list of the current group. A group that is entered again continues its earlier list.
    pub(super) fn faces(&mut self) -> Result<&mut Faces> {
        let piece = match self.current.or_else(|| self.by_names.get(&self.names).copied()) {
            Some(piece) => piece,
            None => self.start_piece()?,
        };
        self.current = Some(piece);
        Ok(&mut self.pieces[piece].1)
    }

    fn start_piece(&mut self) -> Result<usize> {
        self.budget.add(1, 0)?;
        // Each group has a copy of its object's name.
        self.budget.add_name(&self.names.object)?;
        self.by_names.insert(self.names.clone(), self.pieces.len());
        self.pieces.push((self.names.clone(), Faces::default()));
        Ok(self.pieces.len() - 1)
    }

    /// Names each piece after its group, or else its object. If several objects have a group of that name,
    /// the name is `object/group`.
    pub(super) fn into_named(self, default_name: &str) -> Vec<NamedFaces> {
        let mut uses = HashMap::<&str, usize>::new();
        self.by_names.keys().for_each(|names| *uses.entry(&names.group).or_default() += 1);
        let named = |(names, faces): (Names, Faces)| {
            let (name, parent) = match (names.object.as_str(), names.group.as_str()) {
                ("", "") => (default_name.to_owned(), None),
                (name, "") | ("", name) => (name.to_owned(), None),
                (object, group) if object == group => (names.group, None),
                (object, group) if uses[group] > 1 => (format!("{object}/{group}"), None),
                _ => (names.group, Some(names.object)),
            };
            NamedFaces { name, parent, faces }
        };
        self.pieces.into_iter().map(named).collect()
    }
}
