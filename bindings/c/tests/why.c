// Tests explanations and captures.
#include "check.h"

static tc_finding first_finding(tc_explanation why) {
    tc_finding finding;
    size_t count = 0;
    OK(tc_explanation_findings(why, &finding, 1, &count));
    CHECK(count > 0);
    return finding;
}

static void expect(fixture it, const tc_ray *ray, const tc_filter *filter, uint32_t reason, uint32_t remedy) {
    tc_question question;
    tc_explanation why = 0;
    OK(tc_question_init(&question, sizeof question));
    question.expected = &it.ball, question.expected_count = 1;
    OK(tc_explain_ray(it.scene, ray, filter, &question, &why));
    const tc_finding finding = first_finding(why);
    CHECK(finding.object == it.ball && finding.reason == reason && finding.remedy == remedy);
    OK(tc_explanation_destroy(why));
}

static void reasons_have_their_codes(void) {
    const fixture it = make_fixture();
    tc_filter filter;
    OK(tc_filter_init(&filter, sizeof filter));
    expect(it, DOWN, NULL, TC_REASON_HIT, TC_REMEDY_NONE);
    expect(it, RAY(0, -1, 0, 0, 1, 0), NULL, TC_REASON_BLOCKED, TC_REMEDY_IGNORE);
    expect(it, RAY(0, 5, 0, 0, 1, 0), NULL, TC_REASON_BEHIND, TC_REMEDY_REVERSE);
    expect(it, RAY(-5, 3.1, 0, 1, 0, 0), NULL, TC_REASON_NEAR_MISS, TC_REMEDY_AIM_AT);
    filter.layers = 2;
    expect(it, DOWN, &filter, TC_REASON_FILTERED, TC_REMEDY_ADD_LAYERS);
    OK(tc_object_set_drawn_transform(it.scene, it.ball, PLACE(0, 3, 0)));
    expect(it, RAY(-5, 3.1, 0, 1, 0, 0), NULL, TC_REASON_MOVED, TC_REMEDY_MOVE_TO_DRAWN);
    OK(tc_object_set_enabled(it.scene, it.ball, 0));
    expect(it, DOWN, NULL, TC_REASON_DISABLED, TC_REMEDY_ENABLE);
    OK(tc_scene_destroy(it.scene));
}

static void an_explanation_outlives_its_scene(void) {
    const fixture it = make_fixture();
    tc_question question;
    tc_explanation why = 0;
    tc_gizmos gizmos = 0;
    tc_id hit = 0, blocker = 0;
    char text[512];
    size_t count = 0;
    OK(tc_question_init(&question, sizeof question));
    question.expected = &it.floor, question.expected_count = 1, question.unit = "mm", question.per_world_unit = 1000;
    OK(tc_explain_sweep(it.scene, DROP, NULL, &question, &why));
    OK(tc_scene_destroy(it.scene));
    OK(tc_explanation_hit(why, &hit));
    OK(tc_finding_blockers(why, 0, &blocker, 1, &count));
    CHECK(hit == it.ball && blocker == it.ball && first_finding(why).by == 3);
    OK(tc_explanation_text(why, text, sizeof text, NULL));
    CHECK(strstr(text, "3000 mm") != NULL);
    OK(tc_finding_text(why, 0, TC_FINDING_PART_REASON, text, sizeof text, NULL));
    CHECK(strcmp(text, "blocked") == 0);
    FAILS(tc_finding_text(why, 99, TC_FINDING_PART_SENTENCE, NULL, 0, NULL), TC_ERROR_NOT_FOUND, "finding 99");
    OK(tc_gizmos_create(&gizmos));
    OK(tc_draw_explanation(gizmos, why));
    OK(tc_gizmos_lines(gizmos, NULL, 0, &count));
    CHECK(count > 10);
    OK(tc_gizmos_destroy(gizmos));
    OK(tc_explanation_destroy(why));
}

static void a_capture_replays(const char *folder) {
    static uint8_t bytes[4096];
    const fixture it = make_fixture();
    tc_capture capture = 0, shrunk = 0;
    tc_explanation why = 0;
    tc_scene then = 0;
    tc_hit hit;
    tc_sweep_hit stop;
    tc_call calls[2];
    char path[4096];
    size_t count = 0;
    FAILS(tc_scene_capture(it.scene, &capture), TC_ERROR_VALUE, "not recording");
    OK(tc_scene_record(it.scene, 1 << 20));
    OK(tc_cast(it.scene, DOWN, NULL, &hit));
    OK(tc_object_set_transform(it.scene, it.ball, PLACE(9, 2, 0)));
    OK(tc_sweep_first(it.scene, DROP, NULL, &stop));
    OK(tc_scene_capture(it.scene, &capture));
    OK(tc_scene_destroy(it.scene));
    snprintf(path, sizeof path, "%s/yard.tcap", folder);
    OK(tc_capture_save(capture, path));
    OK(tc_capture_destroy(capture));

    OK(tc_capture_load(path, &capture));
    OK(tc_capture_replay(capture, calls, 2, &count));
    CHECK(count == 2 && calls[0].is_identical && calls[0].recorded.object == it.ball);
    CHECK(calls[1].is_identical && calls[1].is_sweep && calls[1].replayed.object == it.floor);
    OK(tc_capture_scene(capture, 0, &then));
    OK(tc_cast(then, DOWN, NULL, &hit));
    CHECK(hit.object == it.ball);
    OK(tc_scene_destroy(then));
    OK(tc_capture_explain(capture, 1, NULL, &why));
    CHECK(first_finding(why).object == it.floor);
    OK(tc_explanation_destroy(why));
    FAILS(tc_capture_explain(capture, 2, NULL, &why), TC_ERROR_NOT_FOUND, "query 2");
    OK(tc_capture_shrink(capture, 0, NULL, &shrunk));
    OK(tc_capture_destroy(capture));

    OK(tc_capture_to_bytes(shrunk, bytes, sizeof bytes, &count));
    OK(tc_capture_destroy(shrunk));
    FAILS(tc_capture_from_bytes(bytes, count - 1, &capture), TC_ERROR_FILE, "");
    OK(tc_capture_from_bytes(bytes, count, &capture));
    OK(tc_capture_replay(capture, calls, 2, &count));
    CHECK(count == 1 && calls[0].replayed.distance == 2);
    OK(tc_capture_destroy(capture));
}

void test_why(const char *folder) {
    reasons_have_their_codes();
    an_explanation_outlives_its_scene();
    a_capture_replays(folder);
}
