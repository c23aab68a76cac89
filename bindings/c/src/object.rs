//! The description of an object to add, and the calls that read an object's present state.

use truecast::{Channel, Error, Material, Object, ObjectId, Response, Scene, Shape, Transform};

use crate::prelude::*;
use crate::shape::{SHAPES, optional_shape, output_shape, tc_shape};

/// Identifies an object in one scene and in its copies. 0 means no object. Ids sort in the order in which objects
/// were added.
pub type tc_id = u64;

pub(crate) fn object_id(id: tc_id) -> Result<ObjectId> {
    Ok(ObjectId::from_bits(id).ok_or(Error::NoSuchObject)?)
}

pub(crate) fn object_in(scene: &Scene, id: tc_id) -> Result<&Object> {
    Ok(scene.get(object_id(id)?).ok_or(Error::NoSuchObject)?)
}

/// The physical material of a surface, which affects sliding bodies and rolling balls. No query reads it.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct tc_material {
    /// The size of this struct, which its `_init` function sets.
    pub(crate) struct_size: u32,
    pub(crate) reserved: u32,
    /// The coefficient of Coulomb friction. Its default is 0.5, and that of the other fields is 0.
    pub(crate) friction: f64,
    /// The coefficient of restitution: the fraction of its speed into the surface with which a body rebounds.
    pub(crate) restitution: f64,
    /// The rate per second at which speed along the surface decays.
    pub(crate) drag: f64,
    /// The steepest gradient on which a ball stays at rest.
    pub(crate) rolling_resistance: f64,
}

impl From<Material> for tc_material {
    fn from(it: Material) -> Self {
        Self {
            struct_size: size_of::<Self>() as u32,
            reserved: 0,
            friction: it.friction(),
            restitution: it.restitution(),
            drag: it.drag(),
            rolling_resistance: it.rolling_resistance(),
        }
    }
}

pub(crate) fn optional_material(material: Option<&tc_material>) -> Result<Option<Material>> {
    if material.is_none() {
        return Ok(None);
    }
    let it = settings!(material);
    let material = Material::new().with_friction(it.friction)?.with_restitution(it.restitution)?;
    Ok(Some(material.with_drag(it.drag)?.with_rolling_resistance(it.rolling_resistance)?))
}

/// Sets the defaults.
#[unsafe(no_mangle)]
pub extern "C" fn tc_material_init(
    material: Option<&mut MaybeUninit<tc_material>>,
    struct_size: usize,
) -> tc_status {
    catch_errors(|| init(material, struct_size, Material::new().into()))
}

/// The description of an object to add. Everything that it points to is copied.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct tc_object {
    /// The size of this struct, which its `_init` function sets.
    pub(crate) struct_size: u32,
    /// Whether queries see the object. The default is true.
    pub(crate) enabled: tc_bool,
    pub(crate) shape: tc_shape,
    /// A simplified shape for the queries whose filter sets `simple`, or 0 for none.
    pub(crate) simple_shape: tc_shape,
    /// From the object's local space to the world. The default is the identity. An object with a scale of zero is
    /// never hit.
    pub(crate) transform: tc_transform,
    /// The name that explanations use. It may be null.
    pub(crate) name: *const c_char,
    /// The object's material, or null for none.
    pub(crate) material: *const tc_material,
    /// A bit for each layer that the object is on. The default is 1.
    pub(crate) layers: u32,
    /// Of hits at the same distance, the higher priority wins.
    pub(crate) priority: i32,
    /// A bit for each channel that the object overlaps.
    pub(crate) overlapped_channels: u32,
    /// A bit for each channel that the object ignores. It blocks the channels that are in neither mask.
    pub(crate) ignored_channels: u32,
}

/// The present state of an object. Fields that `tc_object` also has mean the same here.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct tc_object_info {
    pub(crate) transform: tc_transform,
    /// The transform before its last change. It is valid if `has_previous_transform` is set.
    pub(crate) previous_transform: tc_transform,
    /// Where the object is said to be drawn. It is valid if `has_drawn_transform` is set.
    pub(crate) drawn_transform: tc_transform,
    pub(crate) velocity: tc_vec3,
    pub(crate) angular_velocity: tc_vec3,
    /// The duration of the object's motion, or 0 if it has none.
    pub(crate) motion_duration: f64,
    pub(crate) layers: u32,
    pub(crate) priority: i32,
    pub(crate) overlapped_channels: u32,
    pub(crate) ignored_channels: u32,
    pub(crate) enabled: tc_bool,
    pub(crate) has_previous_transform: tc_bool,
    pub(crate) has_drawn_transform: tc_bool,
    pub(crate) has_material: tc_bool,
}

/// Sets the defaults. The caller must still set the shape.
#[unsafe(no_mangle)]
pub extern "C" fn tc_object_init(
    object: Option<&mut MaybeUninit<tc_object>>,
    struct_size: usize,
) -> tc_status {
    catch_errors(|| {
        let (transform, layers) = (Transform::IDENTITY.into(), Object::new("", Shape::plane()).layers());
        init(
            object,
            struct_size,
            tc_object {
                struct_size: struct_size as u32,
                enabled: 1,
                transform,
                layers,
                ..Default::default()
            },
        )
    })
}

/// Iterates over the channels whose bits are set in a mask.
fn channels(mask: u32) -> impl Iterator<Item = Channel> {
    (0..32).filter(move |number| mask >> number & 1 == 1).filter_map(|number| Channel::new(number).ok())
}

impl tc_object {
    pub(crate) fn get(&self) -> Result<Object> {
        // SAFETY: the header requires the caller to pass valid pointers and lengths.
        let (name, material) = unsafe {
            (if self.name.is_null() { "" } else { text("name", self.name)? }, self.material.as_ref())
        };
        let mut object = Object::new(name, SHAPES.read(self.shape)?.clone())
            .with_transform(self.transform.get())
            .with_enabled(self.enabled != 0)
            .with_layers(self.layers)
            .with_priority(self.priority);
        if let Some(shape) = optional_shape(self.simple_shape)? {
            object = object.with_simple_shape(shape);
        }
        if let Some(material) = optional_material(material)? {
            object = object.with_material(material);
        }
        if self.overlapped_channels & self.ignored_channels != 0 {
            return Err(CallError::value("an object cannot both overlap and ignore a channel"));
        }
        for (mask, response) in
            [(self.overlapped_channels, Response::Overlap), (self.ignored_channels, Response::Ignore)]
        {
            object = channels(mask).fold(object, |object, channel| object.with_response(channel, response));
        }
        Ok(object)
    }
}

/// Gets the present state of an object.
#[unsafe(no_mangle)]
pub extern "C" fn tc_object_describe(
    scene: tc_scene,
    id: tc_id,
    info: Option<&mut MaybeUninit<tc_object_info>>,
) -> tc_status {
    catch_errors(|| {
        let scene = &SCENES.read(scene)?.scene;
        let (object, motion) = (object_in(scene, id)?, scene.motion(object_id(id)?));
        let mask = |response| {
            channels(u32::MAX).filter(|&it| object.response(it) == response).map(|it| 1 << it.number()).sum()
        };
        write_output(
            required!(info),
            tc_object_info {
                transform: (*object.transform()).into(),
                previous_transform: (*object.previous_transform().unwrap_or(object.transform())).into(),
                drawn_transform: (*object.drawn_transform().unwrap_or(object.transform())).into(),
                velocity: motion.map(|it| it.velocity().into()).unwrap_or_default(),
                angular_velocity: motion.map(|it| it.angular_velocity().into()).unwrap_or_default(),
                motion_duration: motion.map_or(0.0, |it| it.duration()),
                layers: object.layers(),
                priority: object.priority(),
                overlapped_channels: mask(Response::Overlap),
                ignored_channels: mask(Response::Ignore),
                enabled: object.is_enabled().into(),
                has_previous_transform: object.previous_transform().is_some().into(),
                has_drawn_transform: object.drawn_transform().is_some().into(),
                has_material: object.material().is_some().into(),
            },
        )
    })
}

/// Gets an object's name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tc_object_name(
    scene: tc_scene,
    id: tc_id,
    text: *mut c_char,
    capacity: usize,
    length: Option<&mut MaybeUninit<usize>>,
) -> tc_status {
    catch_errors(|| {
        // SAFETY: the header requires the caller to pass valid pointers and lengths.
        let text = unsafe { OutputText::new(text, capacity, length) };
        text?.fill(object_in(&SCENES.read(scene)?.scene, id)?.name())
    })
}

/// Makes a new handle to an object's shape, or to its simple shape if `simple` is set. The handle is 0 if the object
/// has no simple shape.
#[unsafe(no_mangle)]
pub extern "C" fn tc_object_shape(
    scene: tc_scene,
    id: tc_id,
    simple: tc_bool,
    shape: Option<&mut MaybeUninit<tc_shape>>,
) -> tc_status {
    catch_errors(|| {
        let stored = SCENES.read(scene)?;
        let object = object_in(&stored.scene, id)?;
        match if simple == 0 { Some(object.shape()) } else { object.simple_shape() } {
            Some(found) => output_shape(shape, found.clone()),
            None => write_output(required!(shape), 0u64),
        }
    })
}

/// Gets an object's material, or the default one if it has none. `struct_size` is `sizeof *material`.
#[unsafe(no_mangle)]
pub extern "C" fn tc_object_material(
    scene: tc_scene,
    id: tc_id,
    material: Option<&mut MaybeUninit<tc_material>>,
    struct_size: usize,
) -> tc_status {
    catch_errors(|| {
        init(
            material,
            struct_size,
            object_in(&SCENES.read(scene)?.scene, id)?.material().copied().unwrap_or_default().into(),
        )
    })
}
