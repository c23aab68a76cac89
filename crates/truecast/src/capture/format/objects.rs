//! The record of an object, and those of its properties. A new property needs only a row in [`PROPERTIES`].

use super::field::{Field, Input, Read, put, refuse, write_list};
use super::shapes::{self, Written};
use super::{kind, write_record};
use crate::scene::{Channel, Material, Object, Response, Snapshot};
use crate::shape::Shape;

/// Each has a mask of channels. The other channels are blocked.
const RESPONSES: [Response; 2] = [Response::Overlap, Response::Ignore];

/// Gives a shape's number, and writes its record first if it is new.
type NumberShape<'a> = &'a mut dyn FnMut(&Shape) -> u32;

/// Something that an object may have. Its record follows the object's, and is left out for the default.
pub(super) struct Property {
    /// From [`kind::FIRST_REMARK`] on if no recorded query can depend on it, so that older readers pass over it.
    kind: u8,
    /// The record's contents.
    write: fn(&Object, NumberShape<'_>) -> Option<Vec<u8>>,
    pub(super) read: fn(Object, &mut Input<'_>, &[Shape]) -> Read<Object>,
}

const PROPERTIES: &[Property] = &[
    Property {
        kind: 128,
        write: |object, number| object.simple_shape().map(number).map(bytes),
        read: |object, input, shapes| Ok(object.with_simple_shape(shapes::numbered(shapes, input.get()?)?)),
    },
    Property {
        kind: 129,
        write: |object, _| (!object.is_enabled()).then(Vec::new),
        read: |object, _, _| Ok(object.with_enabled(false)),
    },
    Property {
        kind: 130,
        write: |object, _| unless(1, object.layers()),
        read: |object, input, _| Ok(object.with_layers(input.get()?)),
    },
    Property {
        kind: 131,
        write: |object, _| unless(0, object.priority()),
        read: |object, input, _| Ok(object.with_priority(input.get()?)),
    },
    Property {
        kind: 132,
        write: |object, _| unless([0; 2], RESPONSES.map(|response| channels_with(object, response))),
        read: |object, input, _| {
            Ok(RESPONSES.into_iter().zip(input.get::<[u32; 2]>()?).fold(object, respond))
        },
    },
    Property {
        kind: 192,
        write: |object, _| object.previous_transform().copied().map(bytes),
        read: |object, input, _| Ok(object.with_previous_transform(input.get()?)),
    },
    Property {
        kind: 193,
        write: |object, _| object.drawn_transform().copied().map(bytes),
        read: |object, input, _| Ok(object.with_drawn_transform(input.get()?)),
    },
    Property {
        kind: 194,
        write: |object, _| {
            let numbers =
                |it: &Material| [it.friction(), it.restitution(), it.drag(), it.rolling_resistance()];
            object.material().map(numbers).map(bytes)
        },
        read: |object, input, _| {
            let [friction, restitution, drag, resistance] = input.get::<[f64; 4]>()?;
            let material = Material::new().with_friction(friction)?.with_restitution(restitution)?;
            Ok(object.with_material(material.with_drag(drag)?.with_rolling_resistance(resistance)?))
        },
    },
];

pub(super) fn property(kind: u8) -> Option<&'static Property> {
    PROPERTIES.iter().find(|property| property.kind == kind)
}

pub(super) fn write(snapshot: &Snapshot, shapes: &mut Written, file: &mut Vec<u8>) {
    let Snapshot { id, stamp, ref object } = *snapshot;
    let shape = shapes.number(object.shape(), file);
    write_record(file, kind::OBJECT, |out| {
        put!(out, id, stamp);
        write_list(out, object.name().bytes());
        put!(out, shape, *object.transform());
    });
    for property in PROPERTIES {
        if let Some(contents) = (property.write)(object, &mut |shape| shapes.number(shape, file)) {
            write_record(file, property.kind, |out| out.extend(contents));
        }
    }
}

pub(super) fn read(input: &mut Input<'_>, shapes: &[Shape]) -> Read<Snapshot> {
    let (id, stamp) = (input.get()?, input.get()?);
    let name = String::from_utf8(input.get()?).or_else(|_| refuse("an object's name is not UTF-8"))?;
    let object = Object::new(name, shapes::numbered(shapes, input.get()?)?).with_transform(input.get()?);
    Ok(Snapshot { id, stamp, object })
}

fn bytes(value: impl Field) -> Vec<u8> {
    let mut out = Vec::new();
    value.write(&mut out);
    out
}

fn unless<T: Field + PartialEq>(default: T, value: T) -> Option<Vec<u8>> {
    (value != default).then(|| bytes(value))
}

fn channels_with(object: &Object, response: Response) -> u32 {
    let chosen = Channel::all().filter(|&channel| object.response(channel) == response);
    chosen.fold(0, |mask, channel| mask | 1 << channel.number())
}

fn respond(object: Object, (response, mask): (Response, u32)) -> Object {
    let chosen = Channel::all().filter(|channel| mask >> channel.number() & 1 == 1);
    chosen.fold(object, |object, channel| object.with_response(channel, response))
}
