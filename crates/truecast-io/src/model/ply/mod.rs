//! Stanford PLY, text and binary: vertices with normals and UVs, polygon faces and triangle strips.
//!
//! Written here because `ply-rs-bw` 4.0 rounds text to the type that the header declares, so survey
//! coordinates under `float` lose their centimetres.

mod body;
mod header;

use super::Model;
use super::faces::{Faces, NONE};
use super::mesh_data::{Attribute, MeshData, check_position};
use super::words::Lines;
use crate::source::Source;
use crate::{Error, Result, limits, text};
use body::{BinaryBody, Body, TextBody};
use header::{Element, Encoding, Header};

const UV_NAMES: [[&str; 2]; 4] =
    [["s", "t"], ["u", "v"], ["texture_u", "texture_v"], ["texture_s", "texture_t"]];

pub(super) fn read(bytes: Vec<u8>, source: &mut Source) -> Result<Model> {
    let body_start = header::body_offset(&bytes).unwrap_or(bytes.len());
    let header = Header::read(&mut Lines::new(&text::decode(&bytes[..body_start]))?)?;
    let contents = if header.encoding == Encoding::Text {
        let text = text::decode(&bytes);
        let mut lines = Lines::new(&text)?;
        Header::read(&mut lines)?;
        read_body(&header, TextBody::new(lines), source)?
    } else {
        let big_endian = header.encoding == Encoding::BigEndian;
        read_body(&header, BinaryBody::new(&bytes, body_start, big_endian), source)?
    };
    drop(bytes);
    let mut model = Model::default();
    model.push(source.stem(), contents.into_mesh()?);
    Ok(model)
}

/// What an element is to us, with the numbers of the properties that we read.
enum Role {
    Vertex { position: [usize; 3], normal: Option<[usize; 3]>, uv: Option<[usize; 2]> },
    Face { corners: usize, uvs: Option<usize> },
    Strips { corners: usize },
    Other,
}

impl Role {
    fn of(element: &Element) -> Result<Self> {
        let find = |name: &str, is_list: bool| {
            element.properties.iter().position(|p| p.name == name && p.length.is_some() == is_list)
        };
        let triple = |[x, y, z]: [&str; 3]| Some([find(x, false)?, find(y, false)?, find(z, false)?]);
        let lacks = |what: &str| Error::new(format!("the header gives `{}` no {what}", element.name));
        let corners = || {
            let list = find("vertex_indices", true).or_else(|| find("vertex_index", true));
            list.ok_or_else(|| lacks("list called `vertex_indices`"))
        };
        Ok(match element.name.as_str() {
            _ if element.count == 0 => Self::Other,
            "vertex" => Self::Vertex {
                position: triple(["x", "y", "z"]).ok_or_else(|| lacks("`x`, `y` and `z`"))?,
                normal: triple(["nx", "ny", "nz"]),
                uv: UV_NAMES.iter().find_map(|[u, v]| Some([find(u, false)?, find(v, false)?])),
            },
            "face" => Self::Face { corners: corners()?, uvs: find("texcoord", true) },
            "tristrips" => Self::Strips { corners: corners()? },
            _ => Self::Other,
        })
    }
}

fn read_body(header: &Header, mut body: impl Body, source: &mut Source) -> Result<Contents> {
    let named = |name: &'static str| header.elements.iter().filter(move |element| element.name == name);
    if named("face").chain(named("tristrips")).next().is_none() {
        return Err(Error::new("the header lists no faces: a point cloud has no surface to hit"));
    }
    if named("vertex").count() > 1 {
        return Err(Error::new("the header lists `vertex` twice"));
    }
    let vertex_count = limits::vertex_number(named("vertex").map(|element| element.count).sum())?;
    let mut contents = Contents { vertex_count, ..Contents::default() };
    let mut record = Record::default();
    for element in &header.elements {
        let role = Role::of(element)?;
        // An element with no properties takes no room in the file, so nothing would bound its count.
        let count = if element.properties.is_empty() { 0 } else { element.count };
        for number in 0..count {
            let read = match body.next_element() {
                true => record.read(element, &mut body),
                false => Err(Error::new("the file is cut off")),
            };
            read.and_then(|()| contents.add(&role, &record)).map_err(|error| {
                Error::new(format!("{} {number} of {count}: {}", element.name, error.cause()))
                    .at(body.place())
            })?;
        }
    }
    if body.next_element() {
        source.warn(Some(body.place()), "skipped what follows the elements that the header counts");
    }
    if let Some(place) = body.surplus() {
        source.warn(Some(place), "skipped values that the header does not list, here and on any later line");
    }
    Ok(contents)
}

/// The values of one element, end to end.
#[derive(Default)]
struct Record {
    values: Vec<f64>,
    /// Where each property starts in `values`, and where the last ends.
    starts: Vec<usize>,
}

impl Record {
    fn read(&mut self, element: &Element, body: &mut impl Body) -> Result<()> {
        self.values.clear();
        self.starts.clear();
        for property in &element.properties {
            self.starts.push(self.values.len());
            let length = property.length.map_or(Ok(1.0), |scalar| body.value(scalar))?;
            if f64::from(length as u32) != length {
                return Err(Error::new(format!("{length} is not the length of a list")));
            }
            for _ in 0..length as u32 {
                self.values.push(body.value(property.scalar)?);
            }
        }
        self.starts.push(self.values.len());
        Ok(())
    }

    fn scalars<const N: usize>(&self, properties: [usize; N]) -> [f64; N] {
        properties.map(|property| self.values[self.starts[property]])
    }

    fn list(&self, property: usize) -> &[f64] {
        &self.values[self.starts[property]..self.starts[property + 1]]
    }
}

#[derive(Default)]
struct Contents {
    /// As the header claims, since faces may come first.
    vertex_count: u32,
    positions: Vec<[f64; 3]>,
    normals: Vec<[f32; 3]>,
    vertex_uvs: Vec<[f32; 2]>,
    corner_uvs: Vec<[f32; 2]>,
    faces: Faces,
}

impl Contents {
    fn add(&mut self, role: &Role, record: &Record) -> Result<()> {
        match *role {
            Role::Vertex { position, normal, uv } => {
                self.positions.push(check_position(record.scalars(position))?);
                self.normals.extend(normal.map(|normal| record.scalars(normal).map(|x| x as f32)));
                self.vertex_uvs.extend(uv.map(|uv| record.scalars(uv).map(|x| x as f32)));
            }
            Role::Face { corners, uvs } => {
                self.add_face(record.list(corners), uvs.map_or(&[], |uvs| record.list(uvs).as_chunks().0))?;
            }
            Role::Strips { corners } => {
                for strip in record.list(corners).split(|&index| index == -1.0) {
                    for (step, w) in strip.windows(3).enumerate() {
                        self.add_face(&[w[step % 2], w[1 - step % 2], w[2]], &[])?;
                    }
                }
            }
            Role::Other => {}
        }
        Ok(())
    }

    fn add_face(&mut self, corners: &[f64], uvs: &[[f64; 2]]) -> Result<()> {
        if corners.len() < 3 {
            return Err(Error::new(format!("a face needs 3 corners, and this one has {}", corners.len())));
        }
        for (corner, &index) in corners.iter().enumerate() {
            if f64::from(index as u32) != index || index as u32 >= self.vertex_count {
                let count = self.vertex_count;
                return Err(Error::new(format!(
                    "vertex index {index} is out of range: the file has {count} vertices, counted from 0"
                )));
            }
            let mut uv = NONE;
            if let Some(value) = uvs.get(corner) {
                uv = limits::vertex_number(self.corner_uvs.len())?;
                self.corner_uvs.push(value.map(|x| x as f32));
            }
            self.faces.push_corner(index as u32, uv, NONE);
        }
        self.faces.sizes.push(corners.len() as u32);
        Ok(())
    }

    fn into_mesh(mut self) -> Result<MeshData> {
        let mut triangles = self.faces.triangulate(&self.positions)?;
        let uvs = if self.corner_uvs.is_empty() {
            (!self.vertex_uvs.is_empty()).then(|| Attribute::new(self.vertex_uvs, None))
        } else {
            let missing = self.corner_uvs.len() as u32;
            self.corner_uvs.push([0.0; 2]);
            triangles.uvs.as_flattened_mut().iter_mut().for_each(|index| *index = missing.min(*index));
            Some(Attribute::new(self.corner_uvs, Some(triangles.uvs)))
        };
        let normals = (!self.normals.is_empty()).then(|| Attribute::new(self.normals, None));
        Ok(MeshData { positions: self.positions, triangles: triangles.vertices, normals, uvs })
    }
}
