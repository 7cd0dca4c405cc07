//! Handshakes in memory, as in apps/lab/measure.cpp.

use crate::endpoint::{Endpoint, Side};
use crate::Outcome;
use std::ffi::{c_long, c_void};

const MAX_TURNS: usize = 8;

pub type Step<'a> = &'a mut dyn FnMut();

pub struct Handshake {
    pub suite: &'static str,
    pub flights: Vec<Vec<u8>>,
}

fn probed<'a, T>(
    probe: &mut impl FnMut(Side, Step),
    end: &mut Endpoint<'a>,
    step: fn(&mut Endpoint<'a>) -> Outcome<T>,
) -> Outcome<T> {
    let mut result = None;
    probe(end.side, &mut || result = Some(step(end)));
    result.ok_or("the probe skipped its step")?
}

/// `probe` runs one step of one side's work, and measures it.
pub fn run(ends: &mut [Endpoint; 2], mut probe: impl FnMut(Side, Step)) -> Outcome<Handshake> {
    let mut flights = Vec::new();
    let mut done = [false; 2];
    for end in ends.iter_mut() {
        probed(&mut probe, end, Endpoint::create)?;
    }
    for side in (0..MAX_TURNS).map(|turn| turn % 2) {
        if !done[side] {
            done[side] = probed(&mut probe, &mut ends[side], Endpoint::advance)?;
        }
        let flight: Vec<u8> = ends[side].outgoing.drain(..).collect();
        if !flight.is_empty() {
            ends[1 - side].incoming.extend(&flight);
            flights.push(flight);
        }
    }
    if done != [true; 2] {
        return Err("the handshake is stuck".into());
    }
    let mut suite = "";
    for end in ends {
        suite = end.conclude()?;
        probed(&mut probe, end, Endpoint::destroy)?;
    }
    Ok(Handshake { suite, flights })
}

fn thread_cpu_us() -> f64 {
    let mut now = libc::timespec {
        tv_sec: 0,
        tv_nsec: 0,
    };
    // SAFETY: `now` is valid for writing.
    assert!(unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut now) } == 0);
    now.tv_sec as f64 * 1e6 + now.tv_nsec as f64 / 1e3
}

/// Each side's thread CPU time for each handshake, in microseconds.
pub fn time(ends: &mut [Endpoint; 2], count: usize) -> Outcome<[Vec<f64>; 2]> {
    let mut us = [vec![0.0; count], vec![0.0; count]];
    for i in 0..count {
        run(ends, |side, step| {
            let start = thread_cpu_us();
            step();
            us[side as usize][i] += thread_cpu_us() - start;
        })?;
    }
    Ok(us)
}

/// As in ../../memory_meter.h.
#[repr(C)]
#[derive(Clone, Copy, Default)]
struct MemoryUsage {
    heap: c_long,
    peak_heap: c_long,
    peak_stack: c_long,
}

type Meter = extern "C" fn(&mut MemoryUsage, extern "C" fn(&mut Step), &mut Step);

/// Each side's peak heap and peak stack, in bytes.
pub fn weigh(ends: &mut [Endpoint; 2]) -> Outcome<[[c_long; 2]; 2]> {
    extern "C" fn call(step: &mut Step) {
        step()
    }
    // SAFETY: the symbol is null or the function of memory_meter.h, whose pointers may be any type.
    let meter = unsafe {
        let symbol = libc::dlsym(libc::RTLD_DEFAULT, c"memory_meter_run".as_ptr());
        std::mem::transmute::<*mut c_void, Option<Meter>>(symbol)
    };
    let meter = meter.ok_or("the memory meter is not preloaded")?;
    let mut usage = [MemoryUsage::default(); 2];
    run(ends, |side, mut step| {
        meter(&mut usage[side as usize], call, &mut step)
    })?;
    Ok(usage.map(|side| [side.peak_heap, side.peak_stack]))
}
