//! A pointer's reach and tolerances.

use crate::Error;
use crate::math::{check_angle, check_not_negative};

/// A pointer's reach and tolerances. Angles are in radians, as seen from the ray's origin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PointerSettings {
    pub(super) reach: f64,
    pub(super) press_tolerance: f64,
    pub(super) hysteresis: f64,
    pub(super) drag_threshold: f64,
    pub(super) coplanar_tolerance: f64,
    pub(super) overlay_layers: u32,
}

impl PointerSettings {
    /// For a mouse: no press tolerance, no hysteresis, and a drag threshold of 0.2 degrees.
    pub const MOUSE: Self = Self::in_degrees(0.0, 0.0, 0.2);
    /// For a hand or a controller: a press tolerance of 1 degree, hysteresis of 0.5 and a drag threshold of
    /// 1.5.
    pub const HAND: Self = Self::in_degrees(1.0, 0.5, 1.5);
    /// For gaze: a press tolerance of 2 degrees, hysteresis of 1 and a drag threshold of 3.
    pub const GAZE: Self = Self::in_degrees(2.0, 1.0, 3.0);

    const fn in_degrees(press_tolerance: f64, hysteresis: f64, drag_threshold: f64) -> Self {
        Self {
            reach: f64::INFINITY,
            press_tolerance: press_tolerance.to_radians(),
            hysteresis: hysteresis.to_radians(),
            drag_threshold: drag_threshold.to_radians(),
            coplanar_tolerance: 1e-4,
            overlay_layers: 0,
        }
    }

    /// Sets the maximum distance at which the pointer picks. By default there is no limit.
    pub fn with_reach(self, distance: f64) -> Result<Self, Error> {
        Ok(Self { reach: check_not_negative("the pointer's reach", distance)?, ..self })
    }

    /// Sets the angle by which a press or a release may miss its target. If it is too small, pulling the
    /// trigger knocks the ray off the target.
    pub fn with_press_tolerance(self, radians: f64) -> Result<Self, Error> {
        Ok(Self { press_tolerance: check_angle("the press tolerance", radians)?, ..self })
    }

    /// Sets how far the ray may move past a target's edge while the target stays hovered. If it is less than
    /// the hand's tremor, the hover flickers.
    pub fn with_hysteresis(self, radians: f64) -> Result<Self, Error> {
        Ok(Self { hysteresis: check_angle("the hysteresis", radians)?, ..self })
    }

    /// Sets how far the ray must move during a press to start a drag.
    pub fn with_drag_threshold(self, radians: f64) -> Result<Self, Error> {
        Ok(Self { drag_threshold: check_angle("the drag threshold", radians)?, ..self })
    }

    /// Sets the gap within which surfaces count as coplanar, so that priority decides between them. The
    /// default is 1e-4.
    pub fn with_coplanar_tolerance(self, length: f64) -> Result<Self, Error> {
        Ok(Self { coplanar_tolerance: check_not_negative("the coplanar tolerance", length)?, ..self })
    }

    /// Sets the layers whose panels are drawn over the world. Objects on other layers do not block those
    /// panels.
    pub fn with_overlay_layers(self, overlay_layers: u32) -> Self {
        Self { overlay_layers, ..self }
    }
}
