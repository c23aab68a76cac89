//! Selects the animation, and the time in it, at which glTF models are posed on loading.

use crate::{Error, Result};

/// The animation and time that the user asked for, and the animations found in the models read so far.
#[derive(Clone, Debug, Default)]
pub(crate) struct Moment {
    pub(crate) animation: Option<String>,
    pub(crate) time: Option<f64>,
    is_found: bool,
    available: Vec<String>,
}

impl Moment {
    pub(crate) fn is_set(&self) -> bool {
        self.animation.is_some() || self.time.is_some()
    }

    pub(crate) fn seconds(&self) -> f64 {
        self.time.unwrap_or(0.0)
    }

    /// Returns the index of the requested animation among one model's `names`. If only a time was given, that
    /// is the first animation.
    pub(crate) fn choose(&mut self, names: &[&str]) -> Option<usize> {
        let chosen = match &self.animation {
            Some(wanted) => find(names, wanted),
            None => (self.time.is_some() && !names.is_empty()).then_some(0),
        };
        self.is_found |= chosen.is_some();
        self.available.extend(listed(names));
        chosen
    }

    /// Call this after all models are read. It fails if none had the requested animation, and returns a
    /// warning if a time was given but there are no animations.
    pub(crate) fn finish(&self) -> Result<Option<&'static str>> {
        match &self.animation {
            _ if self.is_found => Ok(None),
            Some(wanted) => Err(missing(wanted, &self.available)),
            None => Ok(self.time.map(|_| "there are no animations, so the time changes nothing")),
        }
    }
}

/// Finds an animation by its name, or else by its number.
pub(crate) fn find(names: &[&str], wanted: &str) -> Option<usize> {
    let by_number = || wanted.parse().ok().filter(|&number: &usize| number < names.len());
    names.iter().position(|name| *name == wanted).or_else(by_number)
}

pub(crate) fn listed(names: &[&str]) -> Vec<String> {
    names.iter().enumerate().map(|(number, name)| format!("{number} {name:?}")).collect()
}

pub(crate) fn missing(wanted: &str, available: &[String]) -> Error {
    let available = if available.is_empty() { "none".to_owned() } else { available.join(", ") };
    Error::new(format!("there is no animation {wanted:?}: it has {available}"))
}

pub(crate) fn check_time(seconds: f64) -> Result<()> {
    if seconds.is_finite() {
        Ok(())
    } else {
        Err(Error::new(format!("the time is {seconds}, and must be finite")))
    }
}
