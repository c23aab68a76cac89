//! Looks up the energies of characteristic X-ray emission lines by their Siegbahn names.

use crate::error::{Error, not_tabulated};
use crate::tables::tables;

/// Returns the energy in keV of an emission line such as `Mo-Ka`, `Cu Kα1` or `W-Lb`.
///
/// An alpha line with no number gives the intensity-weighted mean of its doublet. Any other line with no number gives
/// its first member, so `W-Lb` is `W-Lb1`.
pub fn line_energy(name: &str) -> Result<f64, Error> {
    let mut plain = name.to_lowercase().replace(['-', '_', ' '], "");
    for (long, short) in [("alpha", "a"), ("beta", "b"), ("gamma", "g"), ("α", "a"), ("β", "b"), ("γ", "g")]
    {
        plain = plain.replace(long, short);
    }
    let tables = tables()?;
    for symbol_length in [2, 1] {
        let Some((symbol, line)) = plain.split_at_checked(symbol_length) else { continue };
        let Ok(lines) = tables.xray_lines(symbol, None, None) else { continue };
        let find = |label: String| {
            lines.iter().find(|(known, _)| known.eq_ignore_ascii_case(&label)).map(|found| found.1)
        };
        let members: &[&str] = if line.ends_with('a') { &["", "1", "2"] } else { &["", "1"] };
        let found: Vec<_> = members.iter().filter_map(|member| find(format!("{line}{member}"))).collect();
        let weight: f64 = found.iter().map(|line| line.intensity).sum();
        if weight > 0.0 {
            return Ok(found.iter().map(|line| line.energy * (line.intensity / weight)).sum::<f64>() / 1000.0);
        }
    }
    Err(not_tabulated(format_args!(
        "`{name}` is no emission line; give one such as Mo-Ka, Cu-Ka1 or W-Lb, or keV"
    )))
}
