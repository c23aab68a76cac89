// Tests that misuse gives an error status and a message.
#include <pthread.h>
#include <sched.h>

#include "check.h"

static void bad_handles(void) {
    const fixture it = make_fixture();
    tc_shape shape = 0;
    tc_scene next = 0;
    tc_hit hit;
    OK(tc_shape_plane(&shape));
    FAILS(tc_cast(0, DOWN, NULL, &hit), TC_ERROR_HANDLE, "is null");
    FAILS(tc_cast(shape, DOWN, NULL, &hit), TC_ERROR_HANDLE, "another kind: shape");
    FAILS(tc_shape_destroy(it.scene), TC_ERROR_HANDLE, "another kind: scene");
    OK(tc_shape_destroy(shape));
    for (int bit = 0; bit < 64; bit++) FAILS(tc_cast(it.scene ^ (1ULL << bit), DOWN, NULL, &hit), TC_ERROR_HANDLE, "scene");
    OK(tc_scene_destroy(it.scene));
    OK(tc_scene_create(TC_INDEX_TREE, &next));
    FAILS(tc_cast(it.scene, DOWN, NULL, &hit), TC_ERROR_HANDLE, "destroyed");
    FAILS(tc_scene_destroy(it.scene), TC_ERROR_HANDLE, "destroyed");
    OK(tc_scene_destroy(next));
}

static void bad_arguments(fixture it) {
    tc_filter filter = {0};
    tc_object objects[2];
    tc_hit hit = {0};
    tc_ray ray;
    tc_id ids[2];
    size_t count = 0;
    char name[4];
    FAILS(tc_cast(it.scene, NULL, NULL, &hit), TC_ERROR_NULL, "`ray`");
    FAILS(tc_cast(it.scene, DOWN, NULL, NULL), TC_ERROR_NULL, "`hit`");
    FAILS(tc_cast_all(it.scene, DOWN, NULL, 0, NULL, 1, &count), TC_ERROR_NULL, "buffer");
    FAILS(tc_cast_all(it.scene, DOWN, NULL, 0, &hit, 1, NULL), TC_ERROR_NULL, "count");
    FAILS(tc_cast_all(it.scene, DOWN, NULL, 0, &hit, SIZE_MAX, &count), TC_ERROR_VALUE, "cannot hold");
    FAILS(tc_cast(it.scene, RAY(0, 0, 0, 0, 0, 0), NULL, &hit), TC_ERROR_VALUE, "direction");
    FAILS(tc_hit_spawn(&hit, AT(0, 1, 0), &ray), TC_ERROR_VALUE, "miss");
    FAILS(tc_cast(it.scene, DOWN, &filter, &hit), TC_ERROR_SIZE, "_init");
    FAILS(tc_filter_init(&filter, sizeof filter - 8), TC_ERROR_SIZE, "size");
    OK(tc_filter_init(&filter, sizeof filter));
    filter.cull = 3;
    FAILS(tc_cast(it.scene, DOWN, &filter, &hit), TC_ERROR_VALUE, "tc_cull");
    FAILS(tc_scene_find(it.scene, "\xff", ids), TC_ERROR_VALUE, "UTF-8");

    OK(tc_object_init(objects, sizeof *objects));
    objects[1] = objects[0];
    objects[0].name = "\xc3\xa9t\xc3\xa9";
    OK(tc_shape_sphere(1, &objects[0].shape));
    FAILS(tc_scene_add_all(it.scene, objects, 2, ids), TC_ERROR_HANDLE, "item 1");
    OK(tc_scene_objects(it.scene, NULL, 0, &count));
    CHECK(count == 2);
    OK(tc_scene_add_all(it.scene, objects, 1, ids));
    OK(tc_object_name(it.scene, ids[0], name, 2, &count));
    CHECK(name[0] == 0 && count == 5);
    OK(tc_object_name(it.scene, ids[0], name, 4, NULL));
    CHECK(strcmp(name, "\xc3\xa9t") == 0);
    OK(tc_shape_destroy(objects[0].shape));
}

static void *try_to_change(void *context) {
    const fixture *it = context;
    FAILS(tc_object_set_enabled(it->scene, it->ball, 0), TC_ERROR_BUSY, "during a query");
    FAILS(tc_scene_destroy(it->scene), TC_ERROR_BUSY, "during a query");
    return NULL;
}

static void *has_no_message(void *unused) {
    CHECK(*tc_last_error() == 0);
    return unused;
}

static tc_bool edit_from_predicate(void *context, const tc_candidate *candidate) {
    fixture *it = context;
    pthread_t thread;
    size_t count = 0;
    try_to_change(it);
    CHECK(pthread_create(&thread, NULL, try_to_change, it) == 0 && pthread_join(thread, NULL) == 0);
    CHECK(pthread_create(&thread, NULL, has_no_message, NULL) == 0 && pthread_join(thread, NULL) == 0);
    OK(tc_cast_all(it->scene, RAY(9, 1, 0, 0, -1, 0), NULL, 0, NULL, 0, &count));
    return count == 1 && candidate->object == it->ball;
}

static void edits_during_a_query(fixture it) {
    tc_filter filter;
    size_t count = 0;
    OK(tc_filter_init(&filter, sizeof filter));
    filter.predicate = edit_from_predicate, filter.context = &it;
    OK(tc_cast_all(it.scene, DOWN, &filter, 0, NULL, 0, &count));
    CHECK(count == 2);
    OK(tc_object_set_enabled(it.scene, it.ball, 0));
}

static void *cast_until_destroyed(void *context) {
    const fixture *it = context;
    for (unsigned n = 0;; n++) {
        tc_hit hit;
        const tc_status status = tc_cast(it->scene, DOWN, NULL, &hit);
        if (status == TC_ERROR_HANDLE) return NULL;
        CHECK(status == TC_OK ? hit.distance == 2 || hit.distance == 1 : status == TC_ERROR_BUSY);
        if (n % 8 == 0) sched_yield();
    }
}

static void a_race_ends_in_an_answer_or_an_error(void) {
    fixture it = make_fixture();
    pthread_t threads[3];
    tc_status status = TC_OK;
    for (int n = 0; n < 3; n++) CHECK(pthread_create(&threads[n], NULL, cast_until_destroyed, &it) == 0);
    for (int n = 0; n < 200; n++) {
        status = tc_object_set_transform(it.scene, it.ball, PLACE(0, 2 + n % 2, 0));
        CHECK(status == TC_OK || status == TC_ERROR_BUSY);
        if (n % 20 == 0) sched_yield();
    }
    while ((status = tc_scene_destroy(it.scene)) == TC_ERROR_BUSY) sched_yield();
    OK(status);
    for (int n = 0; n < 3; n++) CHECK(pthread_join(threads[n], NULL) == 0);
}

void test_faults(void) {
    bad_handles();
    fixture it = make_fixture();
    edits_during_a_query(it);
    bad_arguments(it);
    OK(tc_scene_destroy(it.scene));
    for (int round = 0; round < 20; round++) a_race_ends_in_an_answer_or_an_error();
}
