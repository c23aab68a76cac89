//! The optics against reference tables. `TRUECAST_DATA` names the folder that holds `xray`.

use std::collections::HashMap;
use std::path::Path;

use truecast_xray::{Material, Optics, line_energy};

/// The greatest relative differences that the manual claims: for critical angles against the same tables and against
/// Henke's, and for the other optical quantities.
const SAME_TABLES: f64 = 0.000_004;
const OTHER_TABLES: f64 = 0.0042;
const OPTICS: f64 = 0.0024;

struct Row(HashMap<String, String>);

impl Row {
    fn number(&self, column: &str) -> f64 {
        self.0[column].parse().unwrap()
    }

    /// Checks a value against a column, and gives the relative difference.
    fn difference(&self, ours: f64, column: &str, tolerance: f64) -> f64 {
        let difference = (ours / self.number(column) - 1.0).abs();
        assert!(difference <= tolerance, "{column} is {ours} in {:?}", self.0);
        difference
    }

    fn optics(&self) -> Optics {
        Optics::new(
            &Material::named(&self.0["material"], None).unwrap(),
            line_energy(&self.0["line"]).unwrap(),
        )
        .unwrap()
    }
}

fn table(name: &str) -> Vec<Row> {
    let folder = std::env::var_os("TRUECAST_DATA").expect("set TRUECAST_DATA");
    let text = std::fs::read_to_string(Path::new(&folder).join("xray").join(name)).unwrap();
    let mut lines = text.lines().map(|line| line.split(',').map(str::to_owned).collect::<Vec<_>>());
    let header = lines.next().unwrap();
    let rows: Vec<_> = lines.map(|cells| Row(header.iter().cloned().zip(cells).collect())).collect();
    assert!(!rows.is_empty());
    rows
}

#[test]
#[ignore = "needs the reference data"]
fn critical_angles_agree_with_two_tables_and_with_published_ones() {
    let mut worst = [0.0_f64; 3];
    for row in table("optical_constants.csv") {
        let ours = row.optics().critical_angle().to_degrees();
        worst[0] = worst[0].max(row.difference(ours, "critical_angle_deg", SAME_TABLES));
        worst[1] = worst[1].max(row.difference(ours, "henke_critical_angle_deg", OTHER_TABLES));
    }
    for row in table("published_check.csv") {
        let material = Material::named(&row.0["material"], Some(row.number("density_g_cm3"))).unwrap();
        let ours =
            Optics::new(&material, row.number("energy_eV") / 1000.0).unwrap().critical_angle().to_degrees();
        worst[0] = worst[0].max(row.difference(ours, "xraydb_critical_angle_deg", SAME_TABLES));
        // They were published to three decimals.
        let tolerance = 0.005 + 0.0005 / ours;
        worst[2] = worst[2].max(row.difference(ours, "published_critical_angle_deg", tolerance));
    }
    println!("the worst differences from Chantler, Henke and the published angles are {worst:?}");
}

#[test]
#[ignore = "needs the reference data"]
fn angle_scans_agree() {
    let mut worst = 0.0_f64;
    for row in table("angle_scans.csv") {
        let (optics, angle) = (row.optics(), row.number("angle_deg").to_radians());
        worst = worst.max(row.difference(optics.reflectivity(angle), "reflectivity", OPTICS));
        worst = worst.max(row.difference(optics.depth_nm(angle), "depth_nm", OPTICS));
        worst = worst.max(row.difference(optics.surface_intensity(angle), "surface_intensity", OPTICS));
    }
    println!("the worst difference is {worst}");
}
