//! Many rays at once, on rayon's threads, with the same bits as one at a time.
//!
//! Only the culling differs: the trees on the direct list see a tile as a packet, or many tiles as a stream.
//! Triangles are decided by the code that decides them for one ray.

use std::ops::Range;

use rayon::prelude::*;

use super::first::{Any, Nearest, Question};
use super::grove::Grove;
use super::probe::Probe;
use super::resolve::Resolver;
use super::{Crossing, Hit, HitList, RayArrays};
use crate::accel::{Goal, Packet, Slot, Stream, TILE, TILES, Tile};
use crate::scene::{Filter, Scene};

/// The rays of one thread's job.
const CHUNK: usize = TILES * TILE;

impl Scene {
    /// [`cast`](Self::cast) for many rays. `hits` gets an answer for each, in order.
    ///
    /// Any order is right. The fastest has each 64 rays close together, as the ray generators give them.
    pub fn cast_batch<'a>(
        &self,
        rays: impl Into<RayArrays<'a>>,
        filter: &Filter<'_>,
        hits: &mut Vec<Option<Hit>>,
    ) {
        self.first_hits(rays.into(), filter, hits);
    }

    /// [`cast_any`](Self::cast_any) for many rays. `hits` gets an answer for each, in order.
    pub fn cast_any_batch<'a>(
        &self,
        rays: impl Into<RayArrays<'a>>,
        filter: &Filter<'_>,
        hits: &mut Vec<bool>,
    ) {
        self.any_hits(rays.into(), filter, hits);
    }

    /// [`cast_all`](Self::cast_all) for many rays, keeping the contacts that `keep` would. `hits` gets each
    /// contact with its ray's index, in order.
    pub fn cast_all_batch<'a>(
        &self,
        rays: impl Into<RayArrays<'a>>,
        filter: &Filter<'_>,
        keep: &HitList,
        hits: &mut Vec<(usize, Crossing)>,
    ) {
        self.all_hits(rays.into(), filter, keep, hits);
    }

    // These three are not generic, so that the work is compiled once, here, whoever calls it.

    fn first_hits(&self, rays: RayArrays<'_>, filter: &Filter<'_>, hits: &mut Vec<Option<Hit>>) {
        Batch { scene: self, rays, filter }.answer::<Nearest>(hits);
    }

    fn any_hits(&self, rays: RayArrays<'_>, filter: &Filter<'_>, hits: &mut Vec<bool>) {
        Batch { scene: self, rays, filter }.answer::<Any>(hits);
    }

    fn all_hits(
        &self,
        rays: RayArrays<'_>,
        filter: &Filter<'_>,
        keep: &HitList,
        hits: &mut Vec<(usize, Crossing)>,
    ) {
        hits.clear();
        hits.par_extend((0..rays.len().div_ceil(4 * TILE)).into_par_iter().flat_map_iter(|job| {
            let (mut list, mut found) = (keep.emptied(), Vec::new());
            for index in job * 4 * TILE..rays.len().min((job + 1) * 4 * TILE) {
                self.cast_all(&rays.ray(index), filter, &mut list);
                found.extend(list.iter().map(|&crossing| (index, crossing)));
            }
            found
        }));
    }
}

pub(super) struct Batch<'a> {
    pub(super) scene: &'a Scene,
    pub(super) rays: RayArrays<'a>,
    pub(super) filter: &'a Filter<'a>,
}

/// One thread's working memory.
struct Workspace<Q> {
    tiles: Vec<Tile>,
    /// Only a ray that needed more than its held hit has one.
    questions: Vec<Option<Q>>,
    packet: Box<Packet>,
    resolver: Box<Resolver>,
    /// Made when first needed, as it is large.
    stream: Option<Stream>,
}

/// How the last step of a batch can answer a tile's plain rays together.
pub(super) trait Wholesale: Question {
    /// Answers as many of the rays as it can from their held hits alone, and returns a bit for each other one.
    fn answer_tile(
        batch: &Batch<'_>,
        grove: &Grove<'_>,
        tile: &Tile,
        resolver: &mut Resolver,
        answers: &mut [Self::Answer],
    ) -> u64;
}

impl Wholesale for Any {
    fn answer_tile(_: &Batch<'_>, _: &Grove<'_>, tile: &Tile, _: &mut Resolver, answers: &mut [bool]) -> u64 {
        answers
            .iter_mut()
            .take(TILE)
            .enumerate()
            .for_each(|(lane, answer)| *answer = tile.held(lane).is_some());
        0
    }
}

impl Wholesale for Nearest {
    fn answer_tile(
        batch: &Batch<'_>,
        grove: &Grove<'_>,
        tile: &Tile,
        resolver: &mut Resolver,
        answers: &mut [Option<Hit>],
    ) -> u64 {
        resolver.resolve(batch, grove, tile, answers)
    }
}

/// One tile of a chunk, on its way through one tree.
#[derive(Clone, Copy, Default)]
struct Job {
    /// Its first ray's place in the chunk.
    offset: usize,
    /// Its beams are the world's rays as they are.
    is_plain: bool,
    /// A bit for each ray that had a triangle judged.
    judged: u64,
}

impl Batch<'_> {
    fn answer<Q: Wholesale>(&self, answers: &mut Vec<Q::Answer>) {
        answers.resize(self.rays.len(), Q::MISS);
        if answers.len() < TILE {
            // Too few to repay setting up.
            return answers
                .iter_mut()
                .enumerate()
                .for_each(|(index, answer)| *answer = self.probe(index, Q::ask).answer());
        }
        let size = self.rays.len().min(CHUNK);
        let workspace = || Workspace::<Q> {
            tiles: vec![Tile::EMPTY; size.div_ceil(TILE)],
            questions: std::iter::repeat_with(|| None).take(size).collect(),
            resolver: Box::new(Resolver::NEW),
            packet: Box::new(Packet::BLANK),
            stream: None,
        };
        let chunks = answers.par_chunks_mut(CHUNK).enumerate();
        chunks.for_each_init(workspace, |workspace, (chunk, answers)| {
            self.answer_chunk(chunk * CHUNK, workspace, answers)
        });
    }

    #[inline(always)]
    fn probe<R>(&self, index: usize, work: impl FnOnce(&Probe<'_>) -> R) -> R {
        Probe::with(self.scene, &self.rays.ray(index), self.filter, work)
    }

    fn answer_chunk<Q: Wholesale>(
        &self,
        start: usize,
        workspace: &mut Workspace<Q>,
        answers: &mut [Q::Answer],
    ) {
        let Self { scene, filter, .. } = *self;
        let grove_of = |&entry| Grove::of(scene, entry, filter);
        if let Some(grove) = scene.sole_grove(filter) {
            return self.pass(&grove, start, answers.len(), workspace, Some(answers));
        }
        for grove in scene.direct.iter().filter_map(grove_of) {
            self.pass(&grove, start, answers.len(), workspace, None);
        }
        for (offset, (answer, question)) in answers.iter_mut().zip(&mut workspace.questions).enumerate() {
            *answer = self.probe(start + offset, |probe| {
                let mut question = question.take().unwrap_or_else(|| Q::new(probe));
                probe.starts_inside(|found| question.take_found(probe, found));
                for entry in scene.direct.iter().filter(|entry| grove_of(entry).is_none()) {
                    probe.visit(*entry, &mut question);
                }
                probe.search_index(&mut question);
                question.answer()
            });
        }
    }

    /// Takes a chunk through one tree. With `answers`, that tree is all that the scene has.
    fn pass<Q: Wholesale>(
        &self,
        grove: &Grove<'_>,
        start: usize,
        len: usize,
        workspace: &mut Workspace<Q>,
        mut answers: Option<&mut [Q::Answer]>,
    ) {
        let Workspace { tiles, questions, resolver, packet, stream } = workspace;
        let judge = |job: &mut Job, questions: &mut [Option<Q>], lane: usize, slot: Slot| {
            job.judged |= 1 << lane;
            let question = &mut questions[job.offset + lane];
            self.probe(start + job.offset + lane, |probe| {
                grove.judge(probe, slot, question.get_or_insert_with(|| Q::new(probe)))
            })
        };
        let mut finish = |job: &Job, tile: &Tile, questions: &mut [Option<Q>]| {
            let mut answers = answers.as_deref_mut().map(|answers| &mut answers[job.offset..][..tile.len]);
            let mut remaining = u64::MAX >> (TILE - tile.len);
            if let Some(answers) = answers.as_deref_mut().filter(|_| job.is_plain) {
                remaining &= Q::answer_tile(self, grove, tile, resolver, answers) | job.judged;
            }
            while remaining != 0 {
                let lane = remaining.trailing_zeros() as usize;
                remaining &= remaining - 1;
                let (held, question) = (tile.held(lane), &mut questions[job.offset + lane]);
                if held.is_some() {
                    self.probe(start + job.offset + lane, |probe| {
                        grove.release(probe, held, question.get_or_insert_with(|| Q::new(probe)))
                    });
                }
                if let Some(answers) = &mut answers {
                    answers[lane] = question.take().map_or(Q::MISS, |question| question.answer());
                }
            }
        };

        let (mut waiting, mut count, mut stream_goal) = ([Job::default(); TILES], 0, grove.goal::<Q>(false));
        for offset in (0..len).step_by(TILE) {
            let (tile, range) = (&mut tiles[count], start + offset..start + len.min(offset + TILE));
            let (is_plain, goal) = self.load(grove, range, &questions[offset..], tile);
            let mut job = Job { offset, is_plain, judged: 0 };
            if grove
                .tree
                .trace_packet(packet, tile, goal, &mut |lane, slot| judge(&mut job, questions, lane, slot))
            {
                finish(&job, tile, questions);
            } else {
                stream_goal = if goal == Goal::Each { goal } else { stream_goal };
                waiting[count] = job;
                count += 1;
            }
        }
        if count > 0 {
            let judge =
                &mut |beam: usize, slot| judge(&mut waiting[beam / TILE], questions, beam % TILE, slot);
            grove.tree.trace_stream(
                stream.get_or_insert_with(Stream::new),
                &mut tiles[..count],
                stream_goal,
                judge,
            );
            waiting.iter().zip(&tiles[..count]).for_each(|(job, tile)| finish(job, tile, questions));
        }
    }

    /// Loads a tile in a tree's space. Returns whether its beams are the world's rays, and the goal to trace for.
    fn load<Q: Question>(
        &self,
        grove: &Grove<'_>,
        range: Range<usize>,
        questions: &[Option<Q>],
        tile: &mut Tile,
    ) -> (bool, Goal) {
        let len = range.len();
        if grove.takes_world_beams() && self.rays.load(range.clone(), tile) {
            if self.scene.direct.len() > 1 {
                for (far, question) in tile.far[..len].iter_mut().zip(questions) {
                    *far = question.as_ref().map_or(*far, Q::far);
                }
            }
            return (true, grove.goal::<Q>(false));
        }
        let mut leaves_a_run = false;
        tile.blur = 0.0;
        for ((lane, index), question) in range.enumerate().zip(questions) {
            let beam = self.probe(index, |probe| {
                leaves_a_run |= probe.spawn.is_some_and(|spawn| spawn.leaves_a_run());
                grove.beam(probe, &Q::reaching(question.as_ref().map_or(probe.window.far(), Q::far)))
            });
            tile.set(lane, &beam);
        }
        tile.close(len);
        (false, grove.goal::<Q>(leaves_a_run))
    }
}
