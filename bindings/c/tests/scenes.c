// Tests shapes, objects and files.
#include "check.h"

static const float square[] = {-1, 0, -1, -1, 0, 1, 1, 0, 1, 1, 0, -1}, uvs[] = {0, 0, 0, 1, 1, 1, 1, 0};
static const uint32_t corners[] = {0, 1, 2, 0, 2, 3};

static tc_hit cast_down(tc_scene scene, const tc_filter *filter) {
    tc_hit hit;
    OK(tc_cast(scene, DOWN, filter, &hit));
    return hit;
}

static void shapes_of_every_kind(void) {
    const double points[] = {0, 1, 0, 1, -1, 1, -1, -1, 1, 0, -1, -1}, heights[] = {2, 2, 2, 2};
    const uint32_t kinds[] = {TC_KIND_BOX, TC_KIND_CAPSULE, TC_KIND_CYLINDER, TC_KIND_HULL, TC_KIND_HEIGHT_FIELD, TC_KIND_RECTANGLE};
    const double tops[] = {3, 1.5, 2.5, 1, 2, 0.5};
    tc_shape shapes[6];
    OK(tc_shape_box(AT(1, 6, 1), &shapes[0]));
    OK(tc_shape_capsule(1, 3, &shapes[1]));
    OK(tc_shape_cylinder(1, 5, &shapes[2]));
    OK(tc_shape_hull(points, 4, TC_SCALAR_DOUBLE, &shapes[3]));
    OK(tc_shape_height_field(heights, 4, TC_SCALAR_DOUBLE, 2, &(tc_vec2){1, 1}, &shapes[4]));
    OK(tc_shape_rectangle(2, 1, &shapes[5]));
    for (uint32_t n = 0; n < 6; n++) {
        tc_scene scene = 0;
        tc_shape_info info;
        OK(tc_shape_describe(shapes[n], &info));
        CHECK(info.kind == kinds[n] && info.bounds.max.y == tops[n]);
        OK(tc_scene_create(n % 3, &scene));
        add(scene, NULL, shapes[n], PLACE(0, 0, 0));
        if (kinds[n] != TC_KIND_RECTANGLE) NEAR(cast_down(scene, NULL).point.y, tops[n]);
        OK(tc_scene_destroy(scene));
    }
}

static void a_mesh_keeps_its_arrays_and_can_deform(void) {
    const float normals[] = {1, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0}, raised[] = {-1, 4, -1, -1, 4, 1, 1, 4, 1, 1, 4, -1};
    const fixture it = make_fixture();
    tc_mesh mesh;
    tc_shape shape = 0;
    tc_mesh_check faults;
    tc_surface surface;
    tc_vec3 vertices[4];
    uint32_t indices[6];
    size_t count = 0;
    OK(tc_mesh_init(&mesh, sizeof mesh));
    mesh.vertices = square, mesh.vertex_count = 3, mesh.indices = corners, mesh.triangle_count = 2;
    FAILS(tc_shape_mesh(&mesh, &shape), TC_ERROR_VALUE, "triangle 1");
    mesh.vertex_count = 4, mesh.uvs = uvs, mesh.normals = normals, mesh.quality = TC_QUALITY_HIGH;
    OK(tc_shape_mesh(&mesh, &shape));
    OK(tc_shape_check(shape, &faults));
    CHECK(!faults.closed && faults.open_edges == 4);
    OK(tc_shape_vertices(shape, vertices, 4, &count));
    OK(tc_shape_indices(shape, indices, 6, &count));
    CHECK(vertices[3].x == 1 && count == 6 && same_bits(indices, corners, sizeof corners));
    const tc_id id = add(it.scene, "sheet", shape, PLACE(0, 0, 0));
    OK(tc_object_set_vertices(it.scene, id, raised, 4, TC_SCALAR_FLOAT));
    const tc_hit hit = cast_down(it.scene, NULL);
    OK(tc_hit_surface(it.scene, &hit, &surface));
    CHECK(hit.distance == 1 && surface.has_uv && surface.uv.x == 0.5 && surface.smooth_normal.x == 1 && !surface.is_panel);
    OK(tc_scene_destroy(it.scene));
}

static void each_change_is_seen_and_read_back(void) {
    const fixture it = make_fixture();
    tc_scene copy = 0;
    tc_object_info info;
    tc_material material;
    tc_filter filter;
    tc_shape shape = 0;
    tc_transform place;
    tc_quat turn;
    OK(tc_scene_clone(it.scene, &copy));
    OK(tc_quat_from_axis_angle(AT(0, 1, 0), 1, &turn));
    OK(tc_transform_from_parts(AT(0, 1, 0), &turn, AT(2, 2, 2), &place));
    OK(tc_object_set_transforms(it.scene, &it.ball, &place, 1));
    NEAR(cast_down(it.scene, NULL).distance, 2);
    OK(tc_shape_sphere(1.5, &shape));
    OK(tc_object_set_simple_shape(it.scene, it.ball, shape));
    OK(tc_filter_init(&filter, sizeof filter));
    filter.simple = 1;
    NEAR(cast_down(it.scene, &filter).distance, 1);
    OK(tc_object_set_shape(it.scene, it.ball, shape));
    OK(tc_shape_destroy(shape));
    NEAR(cast_down(it.scene, NULL).distance, 1);
    OK(tc_object_shape(it.scene, it.floor, 1, &shape));
    CHECK(shape == 0);

    OK(tc_material_init(&material, sizeof material));
    material.drag = 3;
    OK(tc_object_set_material(it.scene, it.ball, &material));
    OK(tc_object_set_layers(it.scene, it.ball, 6));
    OK(tc_object_set_priority(it.scene, it.ball, -4));
    OK(tc_object_set_response(it.scene, it.ball, 31, TC_RESPONSE_IGNORE));
    OK(tc_object_set_enabled(it.scene, it.ball, 0));
    OK(tc_object_describe(it.scene, it.ball, &info));
    CHECK(info.layers == 6 && info.priority == -4 && info.ignored_channels == 1U << 31 && !info.enabled);
    CHECK(info.has_material && info.previous_transform.translation.y == 2 && same_bits(&info.transform, &place, sizeof place));
    material.drag = 0;
    OK(tc_object_material(it.scene, it.ball, &material, sizeof material));
    CHECK(material.drag == 3 && cast_down(it.scene, NULL).object == it.floor);
    OK(tc_scene_remove(it.scene, it.ball));
    FAILS(tc_object_describe(it.scene, it.ball, &info), TC_ERROR_NOT_FOUND, "");
    CHECK(cast_down(copy, NULL).object == it.ball);
    OK(tc_scene_destroy(it.scene));
    OK(tc_scene_destroy(copy));
}

static void files_load_and_say_what_is_wrong(const char *folder) {
    const fixture it = make_fixture();
    char path[4096], text[512];
    tc_scene scene = 0;
    tc_summary summary;
    tc_load_options options;
    snprintf(path, sizeof path, "%s/yard.toml", folder);
    OK(tc_scene_save(it.scene, path));
    OK(tc_scene_destroy(it.scene));
    OK(tc_scene_load(path, NULL, &scene));
    CHECK(cast_down(scene, NULL).distance == 2);
    OK(tc_scene_destroy(scene));

    snprintf(path, sizeof path, "%s/odd.obj", folder);
    FILE *file = fopen(path, "w");
    CHECK(file != NULL && fputs("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\ncurv 0 1 1 2\n", file) >= 0 && fclose(file) == 0);
    OK(tc_load_options_init(&options, sizeof options));
    options.weld = 0.01;
    OK(tc_scene_load(path, &options, &scene));
    OK(tc_scene_warnings(scene, text, sizeof text, NULL));
    OK(tc_scene_summary(scene, &summary));
    CHECK(strstr(text, "odd.obj") != NULL && summary.triangles == 1 && summary.area == 0.5);
    OK(tc_scene_destroy(scene));
    FAILS(tc_scene_load("samples/absent.obj", NULL, &scene), TC_ERROR_FILE, "absent.obj");
}

static void a_file_in_a_legacy_encoding_loads_when_the_encoding_is_named(const char *folder) {
    char path[4096];
    tc_scene scene = 0;
    tc_id id = 0;
    tc_load_options options;
    snprintf(path, sizeof path, "%s/legacy.obj", folder);
    FILE *file = fopen(path, "w");
    CHECK(file != NULL && fputs("o T\xfcr\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n", file) >= 0 && fclose(file) == 0);
    OK(tc_load_options_init(&options, sizeof options));
    FAILS(tc_scene_load(path, &options, &scene), TC_ERROR_FILE, "encoding");
    options.encoding = "windows-1252";
    OK(tc_scene_load(path, &options, &scene));
    OK(tc_scene_find(scene, "T\xc3\xbcr", &id));
    CHECK(id != 0);
    OK(tc_scene_destroy(scene));
}

// The struct is on the heap at its old size, so that valgrind reports any access beyond its end.
static void load_options_of_the_first_release_still_work(void) {
    const size_t old_size = offsetof(tc_load_options, reserved);
    void *options = malloc(old_size);
    tc_scene scene = 0;
    CHECK(old_size == 32);
    FAILS(tc_load_options_init(options, old_size - 8), TC_ERROR_SIZE, "size");
    OK(tc_load_options_init(options, old_size));
    OK(tc_scene_load("samples/courtyard.toml", options, &scene));
    OK(tc_scene_destroy(scene));
    free(options);
}

static void a_model_is_posed(void) {
    tc_model model = 0;
    tc_model_info info;
    tc_scene scene = 0;
    tc_summary rest, posed;
    tc_id ids[8];
    double seconds = 0;
    size_t length = 1;
    OK(tc_model_load("samples/flag.gltf", NULL, &model));
    OK(tc_model_warnings(model, NULL, 0, &length));
    OK(tc_model_describe(model, &info));
    CHECK(length == 0 && info.object_count <= 8);
    OK(tc_model_animation(model, 0, &seconds, NULL, 0, NULL));
    FAILS(tc_model_animation(model, info.animation_count, &seconds, NULL, 0, NULL), TC_ERROR_NOT_FOUND, "animation");
    OK(tc_scene_create(TC_INDEX_TREE, &scene));
    OK(tc_model_add(model, scene, ids, info.object_count));
    OK(tc_scene_summary(scene, &rest));
    OK(tc_model_pose(model, scene, ids, info.object_count, NULL, 0, seconds / 3));
    OK(tc_scene_summary(scene, &posed));
    CHECK(!same_bits(&rest.bounds, &posed.bounds, sizeof rest.bounds));
    OK(tc_model_destroy(model));
    OK(tc_scene_destroy(scene));
}

void test_scenes(const char *folder) {
    shapes_of_every_kind();
    a_mesh_keeps_its_arrays_and_can_deform();
    each_change_is_seen_and_read_back();
    files_load_and_say_what_is_wrong(folder);
    a_file_in_a_legacy_encoding_loads_when_the_encoding_is_named(folder);
    load_options_of_the_first_release_still_work();
    a_model_is_posed();
}
