//! A gas of soft spheres. Sorting them into the cells of a grid lets each find its neighbours.

use cl_kernel::algorithms::{
    exclusive_scan, fill_normal, fill_uniform, histogram, max, select, sort_by_key, sum,
};
use cl_kernel::{Buffer, Device, Float3, Result, cl_kernel};
use std::time::Instant;

const SIDE: i32 = 16;
const CELLS: u32 = SIDE.pow(3) as u32;
const STIFFNESS: f32 = 25.0;
const DT: f32 = 0.005;
const SEED: u64 = 1;
const FAST: f32 = 3.0;

cl_kernel! {
    #![cl(file = "examples/particles/step.cl")]
    #![cl(consts(SIDE: i32 = SIDE, STIFFNESS: f32 = STIFFNESS, DT: f32 = DT))]
}

struct Gas {
    device: Device,
    particles: Buffer<Particle>,
    forces: Buffer<Float3>,
    energies: Buffer<f32>,
    /// The particles in each cell.
    counts: Buffer<u32>,
}

impl Gas {
    fn random(device: &Device, count: usize) -> Result<Self> {
        let mut uniform = device.zeros(3 * count)?;
        let mut normal = device.zeros(3 * count)?;
        fill_uniform(&mut uniform, SEED)?;
        fill_normal(&mut normal, SEED)?;
        let mut particles = device.zeros(count)?;
        device.launch(count, place(&uniform, &normal, &mut particles))?;

        let mut gas = Self {
            device: device.clone(),
            particles,
            forces: device.zeros(count)?,
            energies: device.zeros(count)?,
            counts: device.zeros(0)?,
        };
        gas.interact()?;
        Ok(gas)
    }

    fn interact(&mut self) -> Result<()> {
        let device = &self.device;
        let count = self.particles.len();
        let mut cells = device.zeros(count)?;
        device.launch(count, find_cells(&self.particles, &mut cells))?;
        sort_by_key(&mut cells, &mut self.particles)?;

        // One more cell, which stays empty, starts where the last one ends.
        self.counts = histogram(&cells, 0..=CELLS, CELLS as usize + 1)?;
        let mut starts = device.zeros(self.counts.len())?;
        exclusive_scan(&self.counts, &mut starts)?;

        let launch = find_forces(
            &self.particles,
            &starts,
            &mut self.forces,
            &mut self.energies,
        );
        device.launch(count, launch)
    }

    fn step(&mut self) -> Result<()> {
        let count = self.particles.len();
        self.device
            .launch(count, advance(&mut self.particles, &self.forces))?;
        self.interact()
    }

    fn fast_particles(&self) -> Result<Vec<Particle>> {
        let count = self.particles.len();
        let mut flags = self.device.zeros(count)?;
        self.device
            .launch(count, flag_fast(&self.particles, FAST, &mut flags))?;
        select(&self.particles, &flags)?.to_vec()
    }
}

fn main() -> Result<()> {
    run(8192, 100)
}

pub(crate) fn run(count: usize, steps: usize) -> Result<()> {
    let device = Device::best()?;
    println!("device: {}", device.name());

    let mut gas = Gas::random(&device, count)?;
    let energy_before = sum(&gas.energies)?;
    let started = Instant::now();
    for _ in 0..steps {
        gas.step()?;
    }
    let energy = sum(&gas.energies)?;
    println!(
        "time:   {:.1?} for {steps} steps of {count} particles",
        started.elapsed()
    );
    println!("energy: {energy_before:.1} at first, {energy:.1} at last");
    assert!(
        (energy / energy_before - 1.0).abs() < 1e-3,
        "energy was not conserved"
    );

    let fullest = max(&gas.counts)?.unwrap_or(0);
    let fast = gas.fast_particles()?.len();
    println!("state:  {fullest} particles in the fullest cell, {fast} faster than {FAST}");

    let error = force_error(&gas.particles.to_vec()?, &gas.forces.to_vec()?);
    println!("error:  {error:.1e} at most in a force, against all pairs on the CPU");
    assert!(error < 1e-3, "the device and the CPU disagree");
    Ok(())
}

/// The worst among some hundreds of the particles, each of which meets all others.
fn force_error(particles: &[Particle], forces: &[Float3]) -> f32 {
    let mut worst = 0.0;
    for i in (0..particles.len()).step_by(particles.len() / 256 + 1) {
        let expected = force_on(&particles[i], particles);
        for (found, expected) in forces[i].iter().zip(expected) {
            worst = std::cmp::max_by(worst, (found - expected).abs(), f32::total_cmp);
        }
    }
    worst
}

fn force_on(own: &Particle, all: &[Particle]) -> [f32; 3] {
    let side = SIDE as f32;
    let mut force = [0.0; 3];
    for other in all {
        let gap = [0, 1, 2].map(|axis| {
            let direct = own.position[axis] - other.position[axis];
            direct - side * (direct / side).round()
        });
        let apart = gap[0].hypot(gap[1]).hypot(gap[2]);
        if apart > 0.0 && apart < 1.0 {
            for (total, along) in force.iter_mut().zip(gap) {
                *total += along * STIFFNESS * (1.0 - apart) / apart;
            }
        }
    }
    force
}
