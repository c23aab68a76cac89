// Tests filters, lists, batches, and the queries that the reference file leaves out.
#include "check.h"

enum { COUNT = 2500 };

static tc_bool is_below(void *height, const tc_candidate *candidate) { return candidate->point.y < *(double *)height; }

static void filters(fixture it) {
    tc_filter filter;
    tc_hit hit, hits[2] = {{0}};
    size_t count = 0;
    double height = 2;
    OK(tc_filter_init(&filter, sizeof filter));
    filter.predicate = is_below, filter.context = &height;
    OK(tc_cast(it.scene, DOWN, &filter, &hit));
    CHECK(hit.distance == 4 && !hit.front);
    filter.ignore = (tc_id[]){0, it.ball}, filter.ignore_count = 2;
    OK(tc_cast(it.scene, DOWN, &filter, &hit));
    CHECK(hit.object == it.floor);
    filter.layers = 2;
    OK(tc_cast(it.scene, DOWN, &filter, &hit));
    CHECK(same_bits(&hit, &hits[0], sizeof hit));

    OK(tc_filter_init(&filter, sizeof filter));
    filter.cull = TC_CULL_FRONT;
    OK(tc_cast_all(it.scene, DOWN, &filter, 0, hits, 1, &count));
    CHECK(count == 1 && hits[0].crossing == TC_CROSSING_EXIT);
    OK(tc_cast_all(it.scene, DOWN, NULL, 1, NULL, 0, &count));
    CHECK(count == 2);
    OK(tc_cast_all(it.scene, DOWN, NULL, 0, hits, 1, &count));
    CHECK(count == 3 && hits[0].crossing == TC_CROSSING_ENTER && hits[1].object == 0);
}

static void batches_equal_single_casts(fixture it) {
    static double origins[COUNT][3], aims[COUNT][3], maxima[COUNT];
    static tc_ray singles[COUNT];
    static tc_hit hits[COUNT], again[COUNT], all[3 * COUNT];
    static tc_bool flags[COUNT];
    static size_t starts[COUNT + 1];
    tc_rays rays, structs;
    size_t count = 0;
    for (int n = 0; n < COUNT; n++) {
        origins[n][1] = 5, aims[n][0] = 1e-3 * n, aims[n][1] = -6, maxima[n] = n % 7;
        singles[n] = (tc_ray){.origin = {0, 5, 0}, .aim = {aims[n][0], -6, 0}, .max = maxima[n], .is_segment = 1};
    }
    OK(tc_rays_init(&rays, sizeof rays));
    rays.count = COUNT, rays.scalar = TC_SCALAR_DOUBLE;
    structs = rays, structs.rays = singles;
    rays.origins = origins, rays.aims = aims, rays.maxima = maxima, rays.are_segments = 1;
    OK(tc_cast_batch(it.scene, &rays, NULL, hits));
    OK(tc_cast_batch(it.scene, &structs, NULL, again));
    OK(tc_cast_any_batch(it.scene, &rays, NULL, flags));
    OK(tc_cast_all_batch(it.scene, &rays, NULL, 0, starts, all, sizeof all / sizeof *all, &count));
    CHECK(same_bits(hits, again, sizeof hits) && count > COUNT && starts[COUNT] == count);
    for (int n = 0; n < COUNT; n++) {
        tc_hit hit;
        OK(tc_cast(it.scene, &singles[n], NULL, &hit));
        CHECK(same_bits(&hit, &hits[n], sizeof hit) && flags[n] == (hit.object != 0));
        CHECK(flags[n] ? all[starts[n]].distance == hit.distance : starts[n] == starts[n + 1]);
    }
    origins[2100][0] = origins[2400][0] = singles[2100].origin.x = NAN;
    FAILS(tc_cast_batch(it.scene, &rays, NULL, hits), TC_ERROR_VALUE, "2100");
    FAILS(tc_cast_batch(it.scene, &structs, NULL, hits), TC_ERROR_VALUE, "2100");
}

static void sweeps_and_overlaps(fixture it) {
    static tc_sweep sweeps[100];
    static tc_sweep_hit hits[100];
    tc_bool flags[100];
    tc_mover mover;
    tc_id ids[2];
    size_t count = 0;
    OK(tc_sweep_all(it.scene, DROP, NULL, hits, 100, &count));
    CHECK(count == 2 && hits[0].distance == 1.5 && hits[1].distance == 4.5);
    for (int n = 0; n < 100; n++) sweeps[n] = *DROP, sweeps[n].is_direction = 1, sweeps[n].max = n;
    OK(tc_sweep_batch(it.scene, sweeps, 100, NULL, hits));
    OK(tc_sweep_any_batch(it.scene, sweeps, 100, NULL, flags));
    CHECK(hits[1].object == 0 && hits[99].distance == 1.5 && !flags[1] && flags[2]);
    OK(tc_sweep_any(it.scene, DROP, NULL, flags));
    CHECK(flags[0]);
    sweeps[70].mover.radius = -1;
    FAILS(tc_sweep_batch(it.scene, sweeps, 100, NULL, hits), TC_ERROR_VALUE, "item 70");

    OK(tc_mover_capsule(AT(3, 0, 0), AT(0, 2, 0), 0.1, &mover));
    OK(tc_overlap_all(it.scene, &mover, NULL, ids, 2, &count));
    CHECK(count == 2 && ids[0] == it.floor && ids[1] == it.ball);
    OK(tc_mover_capsule(AT(-3, 0.5, 0), AT(3, 0.5, 0), 0.4, &mover));
    OK(tc_overlap_any(it.scene, &mover, NULL, flags));
    CHECK(!flags[0]);
}

static void shapes_in_motion(fixture it) {
    tc_flight flight = {.mover = {.position = {-6, 2, 0}}, .velocity = {4, 0, 0}, .duration = 1};
    tc_impact impact;
    tc_separation apart;
    tc_vec2 span;
    size_t count = 0;
    OK(tc_object_shape(it.scene, it.ball, 0, &flight.mover.shape));
    OK(tc_object_set_velocity(it.scene, it.ball, AT(-4, 0, 0), AT(0, 0, 0), 1));
    OK(tc_first_impact(it.scene, &flight, NULL, &impact));
    CHECK(impact.object == it.ball && impact.time == 0.5);
    OK(tc_object_set_motion(it.scene, it.ball, NULL, NULL, 0));
    flight.duration = 0.9;
    OK(tc_first_impact(it.scene, &flight, NULL, &impact));
    CHECK(impact.object == 0);
    const tc_shape ball = flight.mover.shape;
    OK(tc_shape_separation(ball, PLACE(0, 0, 0), ball, PLACE(5, 0, 0), &apart));
    CHECK(apart.distance == 3 && apart.other_point.x == 4);
    OK(tc_shape_passage(ball, PLACE(-3, 0, 0), AT(1, 0, 0), AT(0, 0, -5), AT(0, 0, 5), 0, &span, 1, &count));
    CHECK(count == 1 && span.x == 2 && span.y == 4);
    OK(tc_shape_destroy(ball));
}

// This destroys the scene, to show that solids outlive it.
static void points(fixture it) {
    const float points[] = {0, 2.5F, 0, 0, 7, 0};
    tc_nearest_point nearest[2];
    tc_signed_point sides[2];
    tc_solids solids = 0;
    tc_bool is_inside = 0;
    double winding = 0;
    size_t open = 1;
    OK(tc_nearest_batch(it.scene, points, 2, TC_SCALAR_FLOAT, 1, NULL, nearest));
    CHECK(nearest[0].distance == 0.5 && nearest[1].object == 0);
    OK(tc_solids_create(it.scene, NULL, &solids));
    OK(tc_scene_destroy(it.scene));
    OK(tc_signed_distance_batch(solids, points, 2, TC_SCALAR_FLOAT, 1, sides));
    CHECK(sides[0].distance == -0.5 && sides[0].side == TC_SIDE_INSIDE);
    CHECK(isnan(sides[1].distance) && sides[1].side == TC_SIDE_OUTSIDE);
    OK(tc_contains(solids, AT(0, 2, 0), &is_inside));
    OK(tc_winding_number(solids, AT(0, 2, 0), &winding));
    OK(tc_solids_open_objects(solids, NULL, 0, &open));
    CHECK(is_inside && winding == 1 && open == 0);
    OK(tc_solids_destroy(solids));
}

void test_queries(void) {
    const fixture it = make_fixture();
    filters(it);
    batches_equal_single_casts(it);
    sweeps_and_overlaps(it);
    shapes_in_motion(it);
    points(it);
}
