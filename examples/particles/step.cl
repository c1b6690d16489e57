// Soft spheres of diameter 1 in a periodic cube, which has SIDE cells of that size along each edge.

typedef struct {
    float3 position;
    float3 velocity;
} Particle;

uint cell_number(int3 cell) {
    int3 inside = (cell + SIDE) % SIDE;
    return (inside.z * SIDE + inside.y) * SIDE + inside.x;
}

/// Takes three numbers of each kind for a particle.
kernel void place(global const float* uniforms, global const float* normals,
                  global Particle* particles) {
    size_t i = get_global_id(0);
    Particle particle = {SIDE * vload3(i, uniforms), vload3(i, normals)};
    particles[i] = particle;
}

kernel void find_cells(global const Particle* particles, global uint* cells) {
    size_t i = get_global_id(0);
    cells[i] = cell_number(convert_int3(particles[i].position));
}

/// The particles of cell `c` are those from `starts[c]` up to `starts[c + 1]`.
kernel void find_forces(global const Particle* particles, global const uint* starts,
                        global float3* forces, global float* energies) {
    size_t i = get_global_id(0);
    Particle own = particles[i];
    int3 home = convert_int3(own.position);
    float3 force = 0;
    float potential = 0;
    for (int near = 0; near < 27; near++) {
        uint cell = cell_number(home + (int3)(near % 3, near / 3 % 3, near / 9) - 1);
        for (uint j = starts[cell]; j < starts[cell + 1]; j++) {
            float3 gap = own.position - particles[j].position;
            gap -= SIDE * rint(gap / SIDE);
            float apart = length(gap);
            if (apart > 0 && apart < 1) {
                force += gap * (STIFFNESS * (1 - apart) / apart);
                potential += STIFFNESS * (1 - apart) * (1 - apart) / 4;
            }
        }
    }
    forces[i] = force;

    // The velocities lag half a step behind the positions.
    float3 velocity = own.velocity + force * (DT / 2);
    energies[i] = potential + dot(velocity, velocity) / 2;
}

/// A leapfrog step.
kernel void advance(global Particle* particles, global const float3* forces) {
    size_t i = get_global_id(0);
    Particle particle = particles[i];
    particle.velocity += forces[i] * DT;
    particle.position += particle.velocity * DT;
    particle.position -= SIDE * floor(particle.position / SIDE);
    particles[i] = particle;
}

kernel void flag_fast(global const Particle* particles, float speed, global uchar* flags) {
    size_t i = get_global_id(0);
    flags[i] = length(particles[i].velocity) > speed;
}
