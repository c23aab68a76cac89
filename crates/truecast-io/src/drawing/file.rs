//! The parts of a DXF file that matter here: its header, layers, blocks and entities.

use std::collections::HashMap;
use std::ops::Range;

use encoding_rs::{Encoding, WINDOWS_1252};
use truecast::Vec3;

use super::encoding;
use super::tags::{Tag, Tags, quoted};
use crate::{Error, Result};

pub(super) struct File {
    pub(super) tags: Tags,
    encoding: &'static Encoding,
    /// The number in `$ACADVER`: 1009 for R12.
    pub(super) version: u32,
    pub(super) layer_table: Vec<String>,
    /// The tags of each entity, with those of its vertices or attributes.
    pub(super) entities: Vec<Range<usize>>,
    /// Where each entity's own record ends. A light polyline's holds all of its vertices, and is slow to walk.
    head_ends: Vec<usize>,
    /// By name in capitals.
    pub(super) blocks: HashMap<String, Block>,
    /// The flags of each style, by name in capitals.
    pub(super) multiline_styles: HashMap<String, i64>,
    /// The entities of model space and of the current layout.
    pub(super) top_level: Vec<usize>,
}

pub(super) struct Block {
    /// In capitals.
    pub(super) name: String,
    pub(super) base: Vec3,
    pub(super) is_external: bool,
    pub(super) entities: Range<usize>,
}

/// A tag of code 0 and those up to the next.
#[derive(Clone, Copy)]
pub(super) struct Record<'a> {
    pub(super) file: &'a File,
    pub(super) tags: &'a [Tag],
}

impl File {
    pub(super) fn parse(bytes: Vec<u8>, encoding: Option<&'static Encoding>) -> Result<Self> {
        let (layer_table, entities, head_ends, blocks, multiline_styles, top_level) = Default::default();
        let tags = Tags::parse(bytes)?;
        let mut file = Self {
            tags,
            encoding: WINDOWS_1252,
            version: 0,
            layer_table,
            entities,
            head_ends,
            blocks,
            multiline_styles,
            top_level,
        };
        let text = |name| file.variable(name).map(|tag| file.text(tag));
        let (version, page) = (text("$ACADVER"), text("$DWGCODEPAGE"));
        file.version =
            version.and_then(|version| version.trim().strip_prefix("AC")?.parse().ok()).unwrap_or(1009);
        file.encoding =
            encoding.unwrap_or_else(|| encoding::declared(&file.tags.bytes, file.version, page.as_deref()));
        file.index()?;
        Ok(file)
    }

    /// The value of a variable of the header.
    pub(super) fn variable(&self, name: &str) -> Option<&Tag> {
        let is_name = |tag: &Tag| tag.code == 9 && self.tags.raw(tag).trim_ascii() == name.as_bytes();
        self.tags.list.windows(2).find(|pair| is_name(&pair[0])).map(|pair| &pair[1])
    }

    fn index(&mut self) -> Result<()> {
        let (mut layers, mut blocks, mut top_level) = (Vec::new(), HashMap::new(), Vec::new());
        let (mut entities, mut section, mut block) = (Vec::<Range<usize>>::new(), None::<String>, None);
        let (mut at, mut has_entities, mut head_ends) = (0, false, Vec::new());
        let mut styles = HashMap::new();
        for record in self.records(0..self.tags.list.len()) {
            self.check_name(&record, 8)?;
            let range = at..at + record.tags.len();
            at = range.end;
            let name = || record.text(2).unwrap_or_default();
            match (section.as_deref(), record.kind().as_str()) {
                _ if record.tags[0].code != 0 => {}
                (_, "SECTION") => section = Some(name().trim().to_uppercase()),
                (name, "ENDSEC") => {
                    (has_entities, section) = (has_entities || name == Some("ENTITIES"), None)
                }
                (Some("TABLES"), "LAYER") => {
                    self.check_name(&record, 2)?;
                    layers.push(name());
                }
                (Some("OBJECTS"), "MLINESTYLE") => {
                    _ = styles.insert(name().to_uppercase(), record.flags(70)?)
                }
                (Some("BLOCKS"), "BLOCK") => {
                    self.check_name(&record, 2)?;
                    let (base, is_external) = (record.point(10, Vec3::ZERO)?, record.flags(70)? & 4 != 0);
                    block = Some((name().to_uppercase(), base, is_external, entities.len()));
                }
                (Some("BLOCKS"), "ENDBLK") => {
                    if let Some((name, base, is_external, first)) = block.take() {
                        blocks.insert(
                            name.clone(),
                            Block { name, base, is_external, entities: first..entities.len() },
                        );
                    }
                }
                (Some("BLOCKS" | "ENTITIES"), "VERTEX" | "ATTRIB" | "SEQEND") => {
                    if let Some(owner) = entities.last_mut().filter(|owner| owner.end == range.start) {
                        owner.end = range.end;
                    }
                }
                (Some(name @ ("BLOCKS" | "ENTITIES")), kind) if kind != "EOF" => {
                    top_level.extend((name == "ENTITIES").then_some(entities.len()));
                    head_ends.push(range.end);
                    entities.push(range);
                }
                _ => {}
            }
        }
        let end = || self.tags.place_of(self.tags.bytes.len());
        if let Some(section) = section {
            return Err(Error::new(format_args!(
                "the file is cut short: it ends within the {section} section"
            ))
            .at(end()));
        }
        if !has_entities {
            return Err(Error::new("the file has no ENTITIES section: it is cut short, or is not a drawing")
                .at(end()));
        }
        (self.layer_table, self.entities, self.head_ends, self.blocks, self.top_level) =
            (layers, entities, head_ends, blocks, top_level);
        self.multiline_styles = styles;
        Ok(())
    }

    /// Names that cannot be decoded would all look alike, and so would mix up their layers or blocks.
    fn check_name(&self, record: &Record<'_>, code: u16) -> Result<()> {
        let Some(tag) = record.find(code) else { return Ok(()) };
        let (name, encoding) = (self.tags.raw(tag), self.encoding);
        if encoding.decode_without_bom_handling_and_without_replacement(name).is_some() {
            return Ok(());
        }
        let advice = "name the file's encoding with --encoding, such as utf-8, gbk or ansi_1252";
        let cause = format!("the name {} is not {} text; {advice}", quoted(name), encoding.name());
        Err(Error::new(cause).at(self.tags.place_of(tag.whole().start)))
    }

    fn records(&self, tags: Range<usize>) -> impl Iterator<Item = Record<'_>> {
        self.tags.list[tags].chunk_by(|_, next| next.code != 0).map(|tags| Record { file: self, tags })
    }

    /// The entity's own record, without its vertices or attributes.
    pub(super) fn head(&self, entity: usize) -> Record<'_> {
        Record { file: self, tags: &self.tags.list[self.entities[entity].start..self.head_ends[entity]] }
    }

    /// The entities of model space, and those of all layouts. Each may be listed by itself, or in the block of its space.
    pub(super) fn spaces(&self) -> [Vec<usize>; 2] {
        let is_on_layout = |entity: &usize| self.head(*entity).flags(67).is_ok_and(|space| space != 0);
        let (mut layouts, mut model): (Vec<_>, Vec<_>) =
            self.top_level.iter().copied().partition(is_on_layout);
        for block in self.blocks.values() {
            // R12 has a dollar sign for the star.
            match block.name.strip_prefix(['*', '$']) {
                Some("MODEL_SPACE") => model.extend(block.entities.clone()),
                Some(name) if name.starts_with("PAPER_SPACE") => layouts.extend(block.entities.clone()),
                _ => {}
            }
        }
        model.sort_unstable();
        [model, layouts]
    }

    pub(super) fn vertices(&self, entity: usize) -> impl Iterator<Item = Record<'_>> {
        self.records(self.entities[entity].clone()).filter(|record| record.kind() == "VERTEX")
    }

    /// The entity's bytes.
    pub(super) fn extent(&self, entity: usize) -> Range<usize> {
        let tags = &self.entities[entity];
        self.tags.list[tags.start].whole().start..self.tags.list[tags.end - 1].whole().end
    }

    pub(super) fn handle(&self, entity: usize) -> String {
        self.head(entity)
            .text(5)
            .map_or_else(|| format!("#{}", entity + 1), |handle| handle.trim().to_owned())
    }

    /// A name. Some programs pad their lines with blanks.
    pub(super) fn text(&self, tag: &Tag) -> String {
        encoding::decode(self.tags.raw(tag).trim_ascii_end(), self.encoding)
    }
}

impl<'a> Record<'a> {
    pub(super) fn kind(&self) -> String {
        self.file.text(&self.tags[0]).trim().to_ascii_uppercase()
    }

    pub(super) fn find(&self, code: u16) -> Option<&'a Tag> {
        self.tags.iter().find(|tag| tag.code == code)
    }

    pub(super) fn text(&self, code: u16) -> Option<String> {
        self.find(code).map(|tag| self.file.text(tag))
    }

    pub(super) fn number(&self, code: u16, default: f64) -> Result<f64> {
        self.find(code).map_or(Ok(default), |tag| self.file.tags.number(tag))
    }

    pub(super) fn numbers(&self, code: u16) -> Result<Vec<f64>> {
        self.tags.iter().filter(|tag| tag.code == code).map(|tag| self.file.tags.number(tag)).collect()
    }

    /// Whether an entity is hidden, as the other states of a dynamic block are.
    pub(super) fn is_invisible(&self) -> Result<bool> {
        Ok(self.flags(60)? == 1)
    }

    pub(super) fn flags(&self, code: u16) -> Result<i64> {
        Ok(self.number(code, 0.0)? as i64)
    }

    /// The point whose X has this code.
    pub(super) fn point(&self, code: u16, default: Vec3) -> Result<Vec3> {
        let [x, y, z] = [0, 1, 2].map(|axis| self.number(code + 10 * axis, default[axis.into()]));
        Ok(Vec3::new(x?, y?, z?))
    }

    /// Each point whose X has this code.
    pub(super) fn points(&self, code: u16) -> Result<Vec<Vec3>> {
        self.groups(code).map(|group| group.point(code, Vec3::ZERO)).collect()
    }

    /// The stretches of tags that each begin with this code.
    pub(super) fn groups(&self, code: u16) -> impl Iterator<Item = Record<'a>> + use<'a> {
        let (file, groups) = (self.file, self.tags.chunk_by(move |_, next| next.code != code));
        groups.filter(move |tags| tags[0].code == code).map(move |tags| Record { file, tags })
    }

    pub(super) fn error(&self, cause: impl std::fmt::Display) -> Error {
        Error::new(format_args!("{}: {cause}", self.kind()))
            .at(self.file.tags.place_of(self.tags[0].whole().start))
    }
}
