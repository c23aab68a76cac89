//! Explanations: each reason with its remedy, and properties over random scenes.

mod holes;
mod properties;
mod ranking;
mod reasons;

use truecast::{
    Candidate, Channel, Cull, Explanation, Filter, Finding, Mover, ObjectId, Query, Ray, Reason, Remedy,
    Scene, Shape, Sweep, Vec3, weld,
};

/// A scene and a query as plain values, so that a remedy can be applied as a user would apply it.
#[derive(Clone)]
struct Setup {
    scene: Scene,
    /// If this is set, the query is a sweep of this shape.
    mover: Option<Shape>,
    from: Vec3,
    direction: Vec3,
    range: (f64, f64),
    cull: Cull,
    layers: u32,
    channel: Option<Channel>,
    ignored: Vec<ObjectId>,
    /// The predicate rejects this object.
    rejected: Option<ObjectId>,
    simple: bool,
    solid: bool,
}

impl Setup {
    /// An endless ray along Z from the origin.
    fn new(scene: Scene) -> Self {
        Self {
            scene,
            mover: None,
            from: Vec3::ZERO,
            direction: Vec3::Z,
            range: (0.0, f64::INFINITY),
            cull: Cull::None,
            layers: u32::MAX,
            channel: None,
            ignored: Vec::new(),
            rejected: None,
            simple: false,
            solid: false,
        }
    }

    fn id(&self, index: usize) -> ObjectId {
        self.scene.iter().nth(index).unwrap().0
    }

    fn ask<T>(&self, ask: impl FnOnce(Query<'_>, &Filter<'_>) -> T) -> T {
        let keep = |candidate: &Candidate| Some(candidate.object) != self.rejected;
        let mut filter = Filter::new().cull(self.cull).layers(self.layers).ignore(&self.ignored);
        filter = self.channel.into_iter().fold(filter.simple(self.simple).solid(self.solid), Filter::channel);
        if self.rejected.is_some() {
            filter = filter.predicate(&keep);
        }
        let (min, max) = self.range;
        let query = match &self.mover {
            None => Ray::new(self.from, self.direction).unwrap().with_range(min, max).unwrap().into(),
            Some(shape) => {
                let sweep = Sweep::along(Mover::new(shape, self.from).unwrap(), self.direction).unwrap();
                sweep.with_max(max).unwrap().into()
            }
        };
        ask(query, &filter)
    }

    fn hit(&self) -> Option<ObjectId> {
        self.ask(|query, filter| match query {
            Query::Ray(ray) => self.scene.cast(&ray, filter).map(|hit| hit.object),
            Query::Sweep(sweep) => self.scene.sweep(&sweep, filter).map(|hit| hit.object),
            _ => unreachable!(),
        })
    }

    fn explain(&self, expected: Option<ObjectId>) -> Explanation {
        self.ask(|query, filter| self.scene.explain(query, filter, expected).unwrap())
    }

    fn findings_on(&self, id: ObjectId) -> Vec<Finding> {
        self.explain(Some(id)).findings.into_iter().take_while(|finding| finding.object == id).collect()
    }

    fn apply(&mut self, finding: &Finding) {
        let (id, scene) = (finding.object, &mut self.scene);
        match finding.remedy.clone().unwrap_or_else(|| panic!("no remedy: {finding}")) {
            Remedy::Ignore(blockers) => self.ignored.extend(blockers),
            Remedy::RaiseMax(max) => self.range.1 = max,
            Remedy::LowerMin(min) => self.range.0 = min,
            Remedy::Reverse => self.direction = -self.direction,
            Remedy::StopCulling => self.cull = Cull::None,
            Remedy::AddLayers(layers) => self.layers |= layers,
            Remedy::BlockChannel(channel) => scene.set_response(id, channel, Default::default()).unwrap(),
            Remedy::StopIgnoring => self.ignored.retain(|&other| other != id),
            Remedy::RelaxPredicate => self.rejected = None,
            Remedy::Enable => scene.set_enabled(id, true).unwrap(),
            Remedy::Solid => self.solid = true,
            Remedy::AimAt(target) => self.direction = target - self.from,
            Remedy::UseSimple(simple) => self.simple = simple,
            Remedy::AskBeforeMove | Remedy::MoveToDrawn => {
                scene.set_transform(id, finding.pose.unwrap()).unwrap()
            }
            Remedy::MapToWorld => {
                let transform = scene.get(id).unwrap().transform();
                (self.from, self.direction) = (transform.point(self.from), transform.vector(self.direction));
            }
            Remedy::Weld(distance) => {
                let mut objects: Vec<_> = scene.iter().map(|(_, object)| object.clone()).collect();
                weld(&mut objects, distance).unwrap();
                *scene = Scene::new();
                scene.add_all(objects).unwrap();
            }
            other => panic!("{other:?} is not a setting"),
        }
    }

    /// Checks the findings on the first object. It then applies the remedies of the first `remedies`
    /// findings, and checks that each is needed and that together they make the query hit.
    #[track_caller]
    fn assert_remedied(mut self, expected: &[(Reason, Option<f64>)], remedies: usize) -> Vec<Finding> {
        let (id, findings) = (self.id(0), self.findings_on(self.id(0)));
        let agrees = |(found, &(reason, by)): (&Finding, &(Reason, Option<f64>))| {
            found.reason == reason && by.is_none_or(|by| (found.by.unwrap() - by).abs() < 1e-7)
        };
        assert!(
            findings.len() == expected.len() && findings.iter().zip(expected).all(agrees),
            "{findings:#?}"
        );
        for finding in &findings[..remedies] {
            assert_ne!(self.hit(), Some(id), "it hits without: {finding}");
            self.apply(finding);
        }
        assert_eq!(self.hit(), Some(id), "{findings:#?}");
        findings
    }
}
