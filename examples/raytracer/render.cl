// A ray tracer for spheres on a floor, with shadows and reflections.

#define SAMPLES 2       // Along each side of a pixel.
#define BOUNCES 2
#define STACK_DEPTH 32
#define AMBIENT 0.3f
#define SHININESS 80.0f
#define CLEARANCE 0.002f // Keeps a ray from hitting the surface that it leaves.

/// A box around spheres. A leaf holds `count` of them, from `first`. An inner node has a `count`
/// of 0, and its children are the nodes `first` and `first + 1`.
typedef struct { float3 low, high; int first, count; } Node;

/// `material` is an index. Material 0 is the floor's.
typedef struct { float3 centre; float radius; int material; } Sphere;

/// `mirror` is the share of the light that is reflected.
typedef struct { float3 colour; float mirror; } Material;

/// A light that is infinitely far away.
typedef struct { float3 direction, colour; } Light;

/// `right` and `up` span the picture, whose middle is at `eye + forward`.
typedef struct { float3 eye, forward, right, up; } Camera;

typedef struct {
    global const Node* nodes;
    global const Sphere* spheres;
    global const Material* materials;
    global const Light* lights;
    int light_count;
} Scene;

typedef struct { float3 origin, direction; } Ray;
typedef struct { float distance; int sphere; } Hit;

static bool meets_box(global const Node* node, const Ray* ray, float3 inverse, float limit) {
    float3 to_low = (node->low - ray->origin) * inverse;
    float3 to_high = (node->high - ray->origin) * inverse;
    float3 enters = fmin(to_low, to_high);
    float3 leaves = fmax(to_low, to_high);
    return fmax(fmax(enters.x, enters.y), fmax(enters.z, 0.0f))
        <= fmin(fmin(leaves.x, leaves.y), fmin(leaves.z, limit));
}

static float distance_to(global const Sphere* sphere, const Ray* ray) {
    float3 offset = sphere->centre - ray->origin;
    float along = dot(offset, ray->direction);
    float3 across = offset - along * ray->direction;
    float depth = sphere->radius * sphere->radius - dot(across, across);
    return along > 0.0f && depth > 0.0f ? along - sqrt(depth) : INFINITY;
}

// Looks for a sphere that is nearer than `hit`. A shadow ray is content with any.
static bool trace(const Scene* scene, const Ray* ray, Hit* hit, bool any) {
    float3 inverse = 1.0f / ray->direction;
    int stack[STACK_DEPTH];
    int top = 0;
    stack[top++] = 0;
    while (top > 0) {
        global const Node* node = &scene->nodes[stack[--top]];
        if (!meets_box(node, ray, inverse, hit->distance)) continue;
        if (node->count == 0) {
            stack[top++] = node->first;
            stack[top++] = node->first + 1;
            continue;
        }
        for (int i = node->first; i < node->first + node->count; i++) {
            float reach = distance_to(&scene->spheres[i], ray);
            if (reach < hit->distance) {
                hit->distance = reach;
                hit->sphere = i;
                if (any) return true;
            }
        }
    }
    return hit->sphere >= 0;
}

static float3 shade(const Scene* scene, float3 point, float3 normal, float3 mirrored,
                    float3 colour) {
    float3 sum = AMBIENT * colour;
    for (int i = 0; i < scene->light_count; i++) {
        global const Light* light = &scene->lights[i];
        float facing = dot(normal, light->direction);
        Ray ray = { point, light->direction };
        Hit hit = { INFINITY, -1 };
        if (facing <= 0.0f || trace(scene, &ray, &hit, true)) continue;
        float gleam = pow(fmax(dot(mirrored, light->direction), 0.0f), SHININESS);
        sum += light->colour * (facing * colour + gleam);
    }
    return sum;
}

static float3 sky(float3 direction) {
    return mix((float3)(0.9f, 0.9f, 0.95f), (float3)(0.15f, 0.35f, 0.85f), sqrt(fabs(direction.y)));
}

static float3 radiance(const Scene* scene, Ray ray) {
    float3 sum = 0.0f;
    float weight = 1.0f;
    for (int bounce = 0; bounce <= BOUNCES; bounce++) {
        // The floor is the plane y = 0.
        Hit hit = { ray.direction.y < 0.0f ? -ray.origin.y / ray.direction.y : INFINITY, -1 };
        bool on_sphere = trace(scene, &ray, &hit, false);
        if (isinf(hit.distance)) return sum + weight * sky(ray.direction);

        float3 point = ray.origin + hit.distance * ray.direction;
        float3 normal = (float3)(0.0f, 1.0f, 0.0f);
        global const Material* material = scene->materials;
        if (on_sphere) {
            global const Sphere* sphere = &scene->spheres[hit.sphere];
            normal = normalize(point - sphere->centre);
            material += sphere->material;
        }

        ray.origin = point + CLEARANCE * normal;
        ray.direction -= 2.0f * dot(ray.direction, normal) * normal;
        float3 lit = shade(scene, ray.origin, normal, ray.direction, material->colour);
        sum += weight * (1.0f - material->mirror) * lit;
        weight *= material->mirror;
    }
    return sum;
}

/// Draws one pixel for each work-item of a grid of the picture's size.
kernel void render(global const Node* nodes, global const Sphere* spheres,
                   global const Material* materials, global const Light* lights, int light_count,
                   Camera camera, global uchar4* pixels) {
    Scene scene = { nodes, spheres, materials, lights, light_count };
    int x = get_global_id(0), width = get_global_size(0);
    int y = get_global_id(1), height = get_global_size(1);

    float3 sum = 0.0f;
    for (int i = 0; i < SAMPLES * SAMPLES; i++) {
        float u = (x + (i % SAMPLES + 0.5f) / SAMPLES) / width - 0.5f;
        float v = 0.5f - (y + (i / SAMPLES + 0.5f) / SAMPLES) / height;
        Ray ray = { camera.eye, normalize(camera.forward + u * camera.right + v * camera.up) };
        sum += radiance(&scene, ray);
    }
    // The square root stands in for the display's gamma.
    float3 colour = sqrt(sum / (SAMPLES * SAMPLES));
    pixels[y * width + x] = convert_uchar4_sat_rte((float4)(255.0f * colour, 255.0f));
}
