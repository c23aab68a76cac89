//! Formats a shrunk query as a `truecast why` command. Numbers have enough digits to be read back exactly.

use truecast::capture::Shrunk;
use truecast::{Cull, Geometry, Object, ObjectId, Quat, Query, Ray, Sweep, Vec3};

/// A description of something in the query that no option can express.
type Inexpressible = &'static str;

pub(super) const SPAWNED: Inexpressible = "a ray that leaves a hit";

pub(super) fn of(shrunk: &Shrunk, scene_file: &str) -> Result<String, Inexpressible> {
    let scene_file = if scene_file.starts_with('-') { &format!("./{scene_file}") } else { scene_file };
    let mut words = vec![format!("truecast why {}", quoted(scene_file)?)];
    match shrunk.query() {
        query if query.is_spawned() => return Err(SPAWNED),
        Query::Ray(ray) => words.extend(self::ray(&ray)),
        Query::Sweep(sweep) => words.extend(self::sweep(&sweep)?),
        _ => return Err("this kind of query"),
    }
    let named = |option: &str, id: ObjectId| {
        let name = shrunk.scene().get(id).map_or("", Object::name);
        Ok(format!("--{option}{}{}", if name.starts_with('-') { '=' } else { ' ' }, quoted(name)?))
    };
    let filter = shrunk.filter();
    let settings = filter.settings();
    if settings.has_predicate {
        return Err("a predicate");
    }
    if settings.layers == Some(0) {
        return Err("a mask of no layers");
    }
    let layers = |mask: u32| {
        let layers: Vec<_> =
            (0..32).filter(|layer| mask >> layer & 1 == 1).map(|it| it.to_string()).collect();
        format!("--layers {}", layers.join(","))
    };
    let options = [
        (settings.cull == Cull::Back).then(|| "--cull back".to_owned()),
        (settings.cull == Cull::Front).then(|| "--cull front".to_owned()),
        settings.layers.map(layers),
        settings.channel.map(|channel| format!("--channel {}", channel.number())),
        settings.simple.then(|| "--simple".to_owned()),
        settings.solid.then(|| "--solid".to_owned()),
    ];
    words.extend(options.into_iter().flatten());
    for &id in settings.ignore {
        words.push(named("ignore", id)?);
    }
    words.extend(shrunk.explanation().findings.first().map(|main| named("expect", main.object)).transpose()?);
    Ok(words.join(" "))
}

fn ray(ray: &Ray) -> impl Iterator<Item = String> {
    let ((min, max), (option, aim)) =
        (ray.range(), ray.end().map_or(("dir", ray.direction()), |end| ("to", end)));
    let words = [
        Some(format!("--from {} --{option} {}", vector(ray.origin()), vector(aim))),
        (min != 0.0).then(|| format!("--min {}", number(min))),
        max.is_finite().then(|| format!("--max {}", number(max))),
    ];
    words.into_iter().flatten()
}

fn sweep(sweep: &Sweep<'_>) -> Result<impl Iterator<Item = String>, Inexpressible> {
    let (mover, direction) = (sweep.mover(), sweep.direction());
    let (from, is_turned) = (vector(mover.position()), mover.rotation() != Quat::IDENTITY);
    let shape = match mover.shape().geometry() {
        Geometry::Sphere { radius, .. } => format!("--sphere {}", number(radius)),
        Geometry::Capsule { radius, height, .. } => {
            // Round the axis, so that a direction such as `--up z` is printed as it was given.
            let up = (mover.rotation() * Vec3::Y).to_array().map(|part| (part * 1e14).round() / 1e14);
            let up = if is_turned { format!(" --up {}", vector(up.into())) } else { String::new() };
            format!("--capsule {},{}{up}", number(radius), number(height))
        }
        Geometry::Cuboid { size, .. } if !is_turned => format!("--box {}", vector(size)),
        _ => return Err("a sweep of other than a sphere, a capsule or a box along the axes"),
    };
    // The command will normalise the direction, which may change the last bit even of a unit vector. Look for
    // a multiple that normalises to exactly this direction; about one in three does.
    let mut multiples = (1..=1000).map(|factor| direction * f64::from(factor));
    let way = match multiples.find(|it| it.try_normalize() == Some(direction)).unwrap_or(direction) {
        Vec3::ZERO => format!("--to {from}"),
        direction if sweep.length().is_finite() => {
            format!("--dir {} --max {}", vector(direction), number(sweep.length()))
        }
        direction => format!("--dir {}", vector(direction)),
    };
    let tolerance = (sweep.tolerance() != 0.0).then(|| format!("--tolerance {}", number(sweep.tolerance())));
    Ok([format!("--from {from}"), way, shape].into_iter().chain(tolerance))
}

fn number(value: f64) -> String {
    let text = format!("{:?}", value + 0.0);
    text.strip_suffix(".0").unwrap_or(&text).to_owned()
}

fn vector(vector: Vec3) -> String {
    vector.to_array().map(number).join(",")
}

/// Quotes `text` as a single word for a POSIX shell.
fn quoted(text: &str) -> Result<String, Inexpressible> {
    if text.chars().any(char::is_control) {
        return Err("a command with a control character in a name");
    }
    let is_plain = text.chars().all(|letter| letter.is_ascii_alphanumeric() || "_-./".contains(letter));
    Ok(if is_plain { text.to_owned() } else { format!("'{}'", text.replace('\'', r"'\''")) })
}
