//! Two-bone inverse kinematics. A solver keeps state between frames, so the rows of a batch are run in order, as
//! consecutive frames.

use std::sync::atomic::Ordering::Relaxed;

use pyo3::prelude::*;
use truecast::ik::{IkWeight, Limb, LimbPose, Solution, Weighting};

use crate::error::{CallError, Result};
use crate::handle::Handle;
use crate::input::{Batch, Rows};
use crate::pool;
use crate::table::{Fields, columns, tabulate};

fn frames<T: Send>(
    py: Python<'_>,
    rows: &Rows,
    frame: &mut (dyn FnMut(usize) -> Result<T> + Send),
) -> Result<Vec<Option<T>>> {
    let interrupted = || CallError::Value("interrupted".into());
    pool::run(py, |stop| rows.each(|row| if stop.load(Relaxed) { Err(interrupted()) } else { frame(row) }))
}

fn pose_fields<'py>(py: Python<'py>, rows: &Rows, poses: Vec<Option<LimbPose>>) -> Result<Fields<'py>> {
    let columns = columns![it: LimbPose; root = it.root(), elbow = it.elbow(), hand = it.hand(), bend = it.bend(),
        upper_rotation = it.upper_rotation(), lower_rotation = it.lower_rotation()];
    let fields = tabulate(py, &rows.1, &columns, &poses)?;
    fields.set_item("_handle", Handle::new(poses.into_iter().flatten().collect::<Vec<_>>()))?;
    Ok(fields)
}

#[pyfunction]
pub(crate) fn new_limb(
    bones: [f64; 2],
    bend_limits: Option<[f64; 2]>,
    cone: Option<([f64; 3], f64)>,
    soft_reach: Option<f64>,
    turn_rate: Option<f64>,
) -> Result<Handle> {
    let limb = Limb::new(bones[0], bones[1])?;
    let limb =
        bend_limits.into_iter().try_fold(limb, |it, [least, most]| it.with_bend_limits(least, most))?;
    let limb = cone.into_iter().try_fold(limb, |it, (axis, radians)| it.with_cone(axis, radians))?;
    let limb = soft_reach.into_iter().try_fold(limb, Limb::with_soft_reach)?;
    Ok(Handle::new(turn_rate.into_iter().try_fold(limb, Limb::with_turn_rate)?))
}

/// Returns the limb's state after the last frame, the solutions, and their poses.
#[pyfunction]
pub(crate) fn solve_limb<'py>(
    py: Python<'py>,
    limb: &Handle,
    batch: Batch<'py>,
) -> Result<(Handle, Fields<'py>, Fields<'py>)> {
    let (mut limb, rows) = (*limb.to::<Limb>()?, &batch.rows);
    let (root, target, pole, dt) =
        (batch.get("root")?, batch.get("target")?, batch.get("pole")?, batch.get("dt")?);
    let solutions = frames(py, rows, &mut |row| {
        Ok(limb.solve(root.vector(row), target.vector(row), pole.vector(row), dt.number(row))?)
    })?;
    let fields =
        tabulate(py, &rows.1, &columns![it: Solution; shortfall, out_of_reach, kept_bend], &solutions)?;
    let poses = solutions.iter().map(|solution| solution.map(|it| it.pose)).collect();
    Ok((Handle::new(limb), fields, pose_fields(py, rows, poses)?))
}

#[pyfunction]
pub(crate) fn pose_from_joints<'py>(py: Python<'py>, batch: Batch<'py>) -> Result<Fields<'py>> {
    let joints = [batch.get("root")?, batch.get("elbow")?, batch.get("hand")?, batch.get("pole")?];
    let poses = frames(py, &batch.rows, &mut |row| {
        let [root, elbow, hand, pole] = joints.map(|it| it.vector(row));
        Ok(LimbPose::from_joints(root, elbow, hand, pole)?)
    })?;
    pose_fields(py, &batch.rows, poses)
}

/// Returns the limb's state after the last frame, and the blended poses.
#[pyfunction]
pub(crate) fn blend_limb<'py>(
    py: Python<'py>,
    limb: &Handle,
    animated: &Handle,
    solved: &Handle,
    batch: Batch<'py>,
) -> Result<(Handle, Fields<'py>)> {
    let (animated, solved) =
        (batch.native_items::<LimbPose>("animated", animated)?, batch.native_items("solved", solved)?);
    let (mut limb, weight, dt) = (*limb.to::<Limb>()?, batch.get("weight")?, batch.get("dt")?);
    let poses = frames(py, &batch.rows, &mut |row| {
        Ok(limb.blend(&animated(row)?, &solved(row)?, weight.number(row), dt.number(row)))
    })?;
    Ok((Handle::new(limb), pose_fields(py, &batch.rows, poses)?))
}

#[pyfunction]
pub(crate) fn new_ik_weight(near: f64, far: f64, rate: f64, reach_fade: Option<f64>) -> Result<Handle> {
    Ok(Handle::new(
        reach_fade.into_iter().try_fold(IkWeight::new(near, far, rate)?, IkWeight::with_reach_fade)?,
    ))
}

/// Returns the weight's state after the last frame, and the result for each frame.
#[pyfunction]
pub(crate) fn weigh_target<'py>(
    py: Python<'py>,
    weight: &Handle,
    batch: Batch<'py>,
) -> Result<(Handle, Fields<'py>)> {
    let (mut weight, joints) =
        (*weight.to::<IkWeight>()?, [batch.get("root")?, batch.get("elbow")?, batch.get("hand")?]);
    let (pole, target, dt) = (batch.optional("pole"), batch.get("target")?, batch.get("dt")?);
    let found = frames(py, &batch.rows, &mut |row| {
        let (joints, pole) = (joints.map(|it| it.vector(row)), pole.map(|it| it.vector(row)));
        Ok(weight.update(joints, target.vector(row), pole, dt.number(row))?)
    })?;
    let columns = columns![it: Weighting; weight, wanted, plane_distance, out_of_reach];
    Ok((Handle::new(weight), tabulate(py, &batch.rows.1, &columns, &found)?))
}
