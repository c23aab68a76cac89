//! Which animation to show on loading, and when.

use crate::{Error, Result};

/// What was asked for, and what the models read so far had to offer.
#[derive(Clone, Debug, Default)]
pub(crate) struct Moment {
    pub(crate) animation: Option<String>,
    pub(crate) time: Option<f64>,
    is_found: bool,
    offered: Vec<String>,
}

impl Moment {
    pub(crate) fn is_set(&self) -> bool {
        self.animation.is_some() || self.time.is_some()
    }

    pub(crate) fn seconds(&self) -> f64 {
        self.time.unwrap_or(0.0)
    }

    /// Which of one model's animations is meant. A time alone means the first.
    pub(crate) fn choose(&mut self, names: &[&str]) -> Option<usize> {
        let chosen = match &self.animation {
            Some(wanted) => find(names, wanted),
            None => (self.time.is_some() && !names.is_empty()).then_some(0),
        };
        self.is_found |= chosen.is_some();
        self.offered.extend(listed(names));
        chosen
    }

    /// Once all is read: an error if no model had the animation, or a warning if a time meant nothing.
    pub(crate) fn verdict(&self) -> Result<Option<&'static str>> {
        match &self.animation {
            _ if self.is_found => Ok(None),
            Some(wanted) => Err(missing(wanted, &self.offered)),
            None => Ok(self.time.map(|_| "there are no animations, so the time changes nothing")),
        }
    }
}

/// A name wins over a number.
pub(crate) fn find(names: &[&str], wanted: &str) -> Option<usize> {
    let by_number = || wanted.parse().ok().filter(|&number: &usize| number < names.len());
    names.iter().position(|name| *name == wanted).or_else(by_number)
}

pub(crate) fn listed(names: &[&str]) -> Vec<String> {
    names.iter().enumerate().map(|(number, name)| format!("{number} {name:?}")).collect()
}

pub(crate) fn missing(wanted: &str, offered: &[String]) -> Error {
    let offered = if offered.is_empty() { "none".to_owned() } else { offered.join(", ") };
    Error::new(format!("there is no animation {wanted:?}: it has {offered}"))
}

pub(crate) fn check_time(seconds: f64) -> Result<()> {
    if seconds.is_finite() {
        Ok(())
    } else {
        Err(Error::new(format!("the time is {seconds}, and must be finite")))
    }
}
