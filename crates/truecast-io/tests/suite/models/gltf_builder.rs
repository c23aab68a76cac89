//! Small glTF documents for tests to vary.

use base64::Engine;
use serde_json::{Value, json};

use super::TRIANGLE;

pub(super) const FLOAT: u32 = 5126;

pub(super) struct Gltf {
    pub(super) json: Value,
    pub(super) binary: Vec<u8>,
}

pub(super) fn floats(values: &[f64]) -> Vec<u8> {
    values.iter().flat_map(|&x| (x as f32).to_le_bytes()).collect()
}

impl Gltf {
    /// One node called `a`, with one primitive, whose positions are accessor 0 in view 0.
    pub(super) fn with_positions(positions: &[[f64; 3]]) -> Self {
        let json = json!({
            "asset": { "version": "2.0" },
            "scenes": [{ "nodes": [0] }],
            "nodes": [{ "name": "a", "mesh": 0 }],
            "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
            "images": [{ "uri": "absent.png" }],
            "accessors": [],
            "bufferViews": [],
        });
        let mut gltf = Self { json, binary: Vec::new() };
        gltf.accessor(&floats(positions.as_flattened()), FLOAT, "VEC3", positions.len());
        gltf
    }

    pub(super) fn triangle() -> Self {
        Self::with_positions(&TRIANGLE)
    }

    pub(super) fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({ "buffer": 0, "byteOffset": self.binary.len(), "byteLength": bytes.len() });
        self.binary.extend(bytes);
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.json["buffers"] = json!([{ "byteLength": self.binary.len() }]);
        self.push("bufferViews", view)
    }

    pub(super) fn accessor(&mut self, bytes: &[u8], component: u32, kind: &str, count: usize) -> usize {
        let view = self.view(bytes);
        self.push(
            "accessors",
            json!({ "bufferView": view, "componentType": component, "type": kind, "count": count }),
        )
    }

    pub(super) fn push(&mut self, list: &str, entry: Value) -> usize {
        let list = self.json[list].as_array_mut().unwrap();
        list.push(entry);
        list.len() - 1
    }

    pub(super) fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    pub(super) fn with_uri(&self, uri: &str) -> String {
        let mut json = self.json.clone();
        json["buffers"][0]["uri"] = uri.into();
        serde_json::to_string_pretty(&json).unwrap()
    }

    pub(super) fn embedded(&self) -> String {
        let data = base64::engine::general_purpose::STANDARD.encode(&self.binary);
        self.with_uri(&format!("data:application/octet-stream;base64,{data}"))
    }

    pub(super) fn glb(&self) -> Vec<u8> {
        let mut json = self.json.to_string().into_bytes();
        json.resize(json.len().next_multiple_of(4), b' ');
        let word = |value: usize| (value as u32).to_le_bytes();
        let total = 28 + json.len() + self.binary.len();
        let head = [*b"glTF", word(2), word(total), word(json.len()), *b"JSON"];
        [head.as_flattened(), &json, &word(self.binary.len()), b"BIN\0", &self.binary].concat()
    }
}
