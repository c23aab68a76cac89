//! Panels, which are rectangles of world-space UI, and the widgets on them.

use truecast::{Panel, Shape, Widget};

use crate::camera::tc_camera;
use crate::prelude::*;
use crate::shape::{SHAPES, output_shape, tc_shape};

/// A named rectangle on a panel, in pixels from the panel's top left.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct tc_widget {
    pub(crate) name: *const c_char,
    pub(crate) corner: tc_vec2,
    pub(crate) size: tc_vec2,
    /// Where widgets overlap the higher priority wins, and then the later one.
    pub(crate) priority: i32,
    pub(crate) reserved: u32,
}

/// A rectangle of UI, centred in the XY plane and facing +Z, with X to the right and Y up.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct tc_panel {
    /// The size of this struct, which its `_init` function sets.
    pub(crate) struct_size: u32,
    /// If set, pointers pass through the panel from behind.
    pub(crate) one_sided: tc_bool,
    /// The width and height in local units.
    pub(crate) size: tc_vec2,
    /// The width and height in pixels.
    pub(crate) pixels: tc_vec2,
    /// The radius to which the panel curves around the viewer, or away if negative. The default, 0, is flat.
    pub(crate) radius: f64,
    /// The widgets, which are copied and numbered from 0.
    pub(crate) widgets: *const tc_widget,
    pub(crate) widget_count: usize,
}

/// Sets the defaults: flat, two-sided, and 1 by 1 in both units.
#[unsafe(no_mangle)]
pub extern "C" fn tc_panel_init(panel: Option<&mut MaybeUninit<tc_panel>>, struct_size: usize) -> tc_status {
    catch_errors(|| {
        let one = tc_vec2 { x: 1.0, y: 1.0 };
        init(
            panel,
            struct_size,
            tc_panel { struct_size: struct_size as u32, size: one, pixels: one, ..Default::default() },
        )
    })
}

impl tc_widget {
    fn get(&self) -> Result<Widget> {
        // SAFETY: the header requires the caller to pass valid pointers and lengths.
        let name = unsafe { text("name", self.name) };
        Ok(Widget::new(name?, self.corner, self.size)?.with_priority(self.priority))
    }
}

impl tc_panel {
    fn get(&self) -> Result<Panel> {
        let mut panel = Panel::new(self.size, self.pixels)?.with_one_sided(self.one_sided != 0);
        // SAFETY: the header requires the caller to pass valid pointers and lengths.
        let widgets = unsafe { input("widgets", self.widgets, self.widget_count) };
        for (index, widget) in widgets?.iter().enumerate() {
            panel = panel.with_widget(widget.get().map_err(|error| error.in_item(index))?);
        }
        Ok(if self.radius == 0.0 { panel } else { panel.with_radius(self.radius)? })
    }
}

/// Makes a shape from a panel, which every query can hit.
#[unsafe(no_mangle)]
pub extern "C" fn tc_shape_panel(
    panel: Option<&tc_panel>,
    shape: Option<&mut MaybeUninit<tc_shape>>,
) -> tc_status {
    catch_errors(|| output_shape(shape, settings!(panel).get()?))
}

fn panel_of(shape: &Shape) -> Result<&Panel> {
    shape.as_panel().ok_or_else(|| CallError::value("the shape is not a panel"))
}

/// Gets the name of a panel's widget.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tc_panel_widget_name(
    shape: tc_shape,
    widget: u32,
    text: *mut c_char,
    capacity: usize,
    length: Option<&mut MaybeUninit<usize>>,
) -> tc_status {
    catch_errors(|| {
        // SAFETY: the header requires the caller to pass valid pointers and lengths.
        let text = unsafe { OutputText::new(text, capacity, length) };
        let shape = SHAPES.read(shape)?;
        text?.fill(
            panel_of(&shape)?
                .widgets()
                .get(widget as usize)
                .ok_or_else(|| CallError::missing("widget", widget))?
                .name(),
        )
    })
}

/// Finds where a pixel is in a panel's own space.
#[unsafe(no_mangle)]
pub extern "C" fn tc_panel_local_point(
    shape: tc_shape,
    pixel: Option<&tc_vec2>,
    point: Option<&mut MaybeUninit<tc_vec3>>,
) -> tc_status {
    catch_errors(|| {
        write_output(required!(point), panel_of(&*SHAPES.read(shape)?)?.local_point(*required!(pixel)))
    })
}

/// Finds the transform that lays a flat panel over a screen at some depth, pixel for pixel, with its top left at
/// `corner`.
#[unsafe(no_mangle)]
pub extern "C" fn tc_panel_overlay(
    shape: tc_shape,
    camera: Option<&tc_camera>,
    corner: Option<&tc_vec2>,
    depth: f64,
    transform: Option<&mut MaybeUninit<tc_transform>>,
) -> tc_status {
    catch_errors(|| {
        let camera = settings!(camera).get()?;
        write_output(
            required!(transform),
            panel_of(&*SHAPES.read(shape)?)?.overlay(&camera, *required!(corner), depth),
        )
    })
}
