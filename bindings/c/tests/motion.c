// Tests walkers, bodies and limbs, and their gizmos.
#include "check.h"

static tc_gizmos gizmos;

// Returns whether anything has been drawn since the last call.
static int has_drawn(void) {
    size_t count = 0;
    OK(tc_gizmos_lines(gizmos, NULL, 0, &count));
    OK(tc_gizmos_clear(gizmos));
    return count > 0;
}
#define DRAWS(call) CHECK((call) == TC_OK && has_drawn())

static void a_walker_rides_jumps_and_rolls_back(fixture it) {
    tc_walker walker;
    tc_walker_state state;
    tc_contact contact;
    size_t count = 0;
    const tc_walk_input stand = {.jump = 0}, jump = {.jump = 3, .height = 1};
    OK(tc_walker_init(&walker, sizeof walker, 0.25, 1.75));
    OK(tc_walker_state_at(&walker, AT(5, 0, 0), &state));
    OK(tc_walker_step(it.scene, &walker, NULL, &state, &stand, 0.1, &contact, 1, &count));
    CHECK(state.ground.object == it.floor && count == 1 && contact.normal.y == 1);
    DRAWS(tc_draw_walker(gizmos, &walker, &state, &contact, 1));
    OK(tc_object_move_to(it.scene, it.floor, PLACE(1, 0, 0), 0.1));
    OK(tc_walker_step(it.scene, &walker, NULL, &state, &stand, 0.1, NULL, 0, NULL));
    NEAR(state.position.x, 6);
    OK(tc_walker_step(it.scene, &walker, NULL, &state, &stand, 0.1, NULL, 0, NULL));
    NEAR(state.position.x, 6);
    CHECK((state.history & TC_CUT_SHORT) == 0);
    OK(tc_object_set_motion(it.scene, it.floor, NULL, NULL, 0));

    tc_walker_state saved = state;
    OK(tc_walker_step(it.scene, &walker, NULL, &state, &jump, 0.1, NULL, 0, NULL));
    FAILS(tc_walker_step(it.scene, &walker, NULL, &saved, &jump, NAN, NULL, 0, NULL), TC_ERROR_VALUE, "NaN");
    OK(tc_walker_step(it.scene, &walker, NULL, &saved, &jump, 0.1, NULL, 0, NULL));
    CHECK(state.ground.object == 0 && state.height == 1 && same_bits(&state, &saved, sizeof state));
}

static void bodies_bounce_alone_as_in_a_batch(fixture it) {
    static tc_body_state states[100];
    tc_body body;
    tc_material rubber;
    tc_body_state alone = {.position = {5, 1, 0}, .velocity = {1, -10, 0}};
    OK(tc_material_init(&rubber, sizeof rubber));
    rubber.restitution = 1;
    OK(tc_body_init(&body, sizeof body, 0.5));
    body.default_material = &rubber, body.gravity.y = 0;
    for (int n = 0; n < 100; n++) states[n] = alone;
    states[80].position.x = NAN;
    OK(tc_body_step(it.scene, &body, NULL, &alone, 0.1, NULL, 0, NULL));
    CHECK(alone.strike.object == it.floor && alone.angular_velocity.z < 0);
    NEAR(alone.velocity.y, 10);
    FAILS(tc_body_step_batch(it.scene, &body, NULL, states, 100, 0.1), TC_ERROR_VALUE, "item 80");
    CHECK(same_bits(&states[99], &alone, sizeof alone) && states[80].position.y == 1);
    DRAWS(tc_draw_body(gizmos, &body, &alone, NULL, 0));
}

static void a_limb_is_blended_in(void) {
    const tc_joints joints = {.elbow = {1, 0, 0}, .hand = {1, 1, 0}};
    tc_limb_settings bones;
    tc_ik_weight_settings fade;
    tc_limb limb = 0;
    tc_ik_weight weight = 0;
    tc_solution solution;
    tc_weighting weighting;
    tc_limb_pose pose;
    OK(tc_limb_settings_init(&bones, sizeof bones, 1, 1));
    OK(tc_limb_create(&bones, &limb));
    FAILS(tc_limb_blend(limb, &joints, 1, &pose), TC_ERROR_VALUE, "not been solved");
    OK(tc_limb_solve(limb, AT(0, 0, 0), AT(0, 1, 1), AT(1, 0, 0), 0, &solution));
    OK(tc_limb_blend(limb, &joints, 1, &pose));
    NEAR(pose.hand.z, 1);
    OK(tc_limb_pose_from_joints(&joints, &pose));
    NEAR(pose.bend, acos(0));
    OK(tc_limb_set_cone(limb, AT(1, 0, 0), 0));
    OK(tc_limb_solve(limb, AT(0, 0, 0), AT(0, 1, 1), AT(1, 0, 0), INFINITY, &solution));
    NEAR(solution.pose.elbow.x, 1);
    OK(tc_ik_weight_settings_init(&fade, sizeof fade, 0, 2, 10));
    OK(tc_ik_weight_create(&fade, &weight));
    OK(tc_ik_weight_update(weight, &joints, AT(0, 1, 1), 0, &weighting));
    CHECK(weighting.weight == 0.5 && weighting.plane_distance == 1);
    DRAWS(tc_draw_limb(gizmos, &joints, AT(0, 1, 1), 0));
    OK(tc_ik_weight_destroy(weight));
    OK(tc_limb_destroy(limb));
}

static void marks_are_drawn(fixture it) {
    tc_line line;
    tc_point point;
    tc_shape shape = 0;
    size_t count = 0;
    OK(tc_draw_ray(gizmos, DOWN, 2, 0x123456));
    OK(tc_gizmos_lines(gizmos, &line, 1, &count));
    OK(tc_gizmos_points(gizmos, &point, 1, &count));
    CHECK(line.to.y == 3 && line.color == 0x123456 && point.position.y == 5 && has_drawn() && !has_drawn());
    DRAWS(tc_draw_arrow(gizmos, AT(0, 0, 0), AT(1, 0, 0), 0));
    DRAWS(tc_draw_vector(gizmos, AT(0, 0, 0), AT(1, 2, 3), 0));
    DRAWS(tc_draw_axes(gizmos, PLACE(0, 0, 0), 1));
    DRAWS(tc_draw_hit(gizmos, AT(0, 0, 0), AT(0, 1, 0), 1));
    DRAWS(tc_draw_sweep(gizmos, DROP, 1, 0));
    DRAWS(tc_draw_object(gizmos, it.scene, it.ball, 0));
    OK(tc_shape_height_field((float[]){0, 1, 2, 3}, 4, TC_SCALAR_FLOAT, 2, &(tc_vec2){1, 1}, &shape));
    DRAWS(tc_draw_shape(gizmos, shape, PLACE(0, 0, 0), 0));
    DRAWS(tc_draw_tree(gizmos, shape, PLACE(0, 0, 0), 0, 0));
    OK(tc_shape_destroy(shape));
}

void test_motion(void) {
    const fixture it = make_fixture();
    OK(tc_gizmos_create(&gizmos));
    a_walker_rides_jumps_and_rolls_back(it);
    bodies_bounce_alone_as_in_a_batch(it);
    a_limb_is_blended_in();
    marks_are_drawn(it);
    OK(tc_gizmos_destroy(gizmos));
    OK(tc_scene_destroy(it.scene));
}
