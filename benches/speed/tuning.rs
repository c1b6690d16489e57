//! The tuner's choice for the matmul example, against an exhaustive timing, the fixed tile and
//! CLBlast.

use crate::Outcome;
use crate::clblast::Clblast;
use crate::matmul::{Method, Product, methods};
use crate::measure::{compare, median, print};
use cl_kernel::{Device, DeviceKind};
use std::time::{Instant, SystemTime};

const CAREFUL_ROUNDS: usize = 101;

pub fn run(device: &Device) -> Outcome {
    let clblast = Clblast::load()?;
    let sides: &[usize] = match device.kind() {
        DeviceKind::Cpu => &[512],
        _ => &[1024, 4096],
    };
    // CLBlast gets the queue, which the other parts should not find shared.
    let device = device.new_queue()?;
    sides
        .iter()
        .try_for_each(|&n| run_one(&device, &clblast, n))
}

fn run_one(device: &Device, clblast: &Clblast, n: usize) -> Outcome {
    let mut product = Product::new(device, n)?;
    let unremembered = format!("matmul {n} at {:?}", SystemTime::now());
    let started = Instant::now();
    let tuned = device.tune(&unremembered, methods(device), |method| {
        product.multiply(device, method)
    })?;
    eprintln!("{tuned}\nin {:.1?}", started.elapsed());
    let best = tuned.best();

    let working = tuned.results().filter(|(_, result)| result.is_ok());
    let working: Vec<&Method> = working.map(|(method, _)| method).collect();
    let times = time_carefully(device, &mut product, &working)?;
    let chosen = working
        .iter()
        .position(|&method| std::ptr::eq(method, best));
    print(
        &format!(
            "matmul {n}: the choice against the best of {}",
            working.len()
        ),
        times[chosen.ok_or("the choice has no time")?],
        times.iter().copied().fold(f64::INFINITY, f64::min),
    );

    let work = format!("matmul {n}: the choice against the 16x16 tile");
    compare(device, &work, |is_tuned| {
        let method = if is_tuned { best } else { &Method::Tiled(16) };
        Ok(product.multiply(device, method)?)
    })?;

    let mut theirs = Product::new(device, n)?;
    let work = format!("matmul {n}: the choice against CLBlast");
    compare(device, &work, |is_ours| match is_ours {
        true => Ok(product.multiply(device, best)?),
        false => clblast.multiply(device, &theirs),
    })?;
    product.c.fill(f32::NAN)?;
    product.multiply(device, best)?;
    if *theirs.c.map()? != *product.c.map()? {
        return Err("CLBlast has another product".into());
    }
    Ok(())
}

/// The median seconds of each by the device's clock. They run in turns, and none is dropped.
fn time_carefully(
    device: &Device,
    product: &mut Product,
    methods: &[&Method],
) -> Outcome<Vec<f64>> {
    let mut samples = vec![Vec::new(); methods.len()];
    for _ in 0..CAREFUL_ROUNDS {
        for (method, samples) in methods.iter().zip(&mut samples) {
            let profiler = device.profile()?;
            product.multiply(device, method)?;
            samples.push(profiler.finish()?.rows()[0].total.as_secs_f64());
        }
    }
    Ok(samples.into_iter().map(median).collect())
}
