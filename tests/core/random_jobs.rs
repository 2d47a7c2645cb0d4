//! Random jobs against the model. `scripts/soak` runs many more of them.

use std::panic::catch_unwind;
use std::sync::atomic::Ordering::SeqCst;
use std::{env, fs};

use fastrand::Rng;
use spillway::testing::{Cipher, Combine};

use crate::support::draw::random_job;
use crate::support::java::FileKind;
use crate::support::job::Job;
use crate::support::model;
use crate::support::reduce::Reduce;

const WORKERS: [usize; 3] = [0, 1, 3];

fn assert_same_bytes(job: &Job, other: &Job) {
    if let Cipher::Aes { .. } = job.config.cipher {
        // Each segment begins with a random vector.
        return model::assert_same(&job.output(), &other.output());
    }
    for file in [FileKind::Index, FileKind::Output] {
        let [bytes, others] = [job, other].map(|job| fs::read(job.java.path(file)).unwrap());
        assert!(bytes == others, "{file:?} differs with {} workers", job.config.workers);
    }
}

fn setting(name: &str, usual: u64) -> u64 {
    env::var(name).map_or(usual, |text| text.parse().expect(name))
}

#[test]
fn reducers_agree_with_the_model() {
    let (first, count) =
        (setting("SPILLWAY_SOAK_SEED", 0), setting("SPILLWAY_SOAK_JOBS", 1000).div_ceil(4));
    for seed in first..first + count {
        let checked = catch_unwind(|| {
            let (mut job, mut random) = (random_job(seed), Rng::with_seed(!seed));
            let combines = job.config.combine == Combine::Java;
            job.java_mut().combine = |_, records| records;
            let mut reduce = Reduce::of(job, [1, 2, 5, 17, 60][random.usize(..5)]);
            reduce.stock.heap = [0, 20_000, 300_000, 1 << 30][random.usize(..4)];
            reduce.stock.kept_share = [0.0, 0.0, 0.1, 1.0][random.usize(..4)];
            reduce.config.combine = if combines { Combine::Java } else { Combine::None };
            reduce.config.workers = WORKERS[random.usize(..3)];
            reduce.check(reduce.run().unwrap());
        });
        assert!(
            checked.is_ok(),
            "seed {seed} fails; repeat it with scripts/soak --seed {seed} --core 1"
        );
    }
}

#[test]
fn agree_with_the_model_in_the_same_bytes_with_any_number_of_workers() {
    let (first, count) = (setting("SPILLWAY_SOAK_SEED", 0), setting("SPILLWAY_SOAK_JOBS", 1000));
    let mut with_spills = 0;
    for seed in first..first + count {
        let spills = catch_unwind(|| {
            let [alone, rest @ ..] = WORKERS.map(|workers| {
                let mut job = random_job(seed);
                job.config.workers = workers;
                job.check();
                job
            });
            assert_eq!(alone.java.workers_started.load(SeqCst), 0);
            rest.iter().for_each(|job| assert_same_bytes(job, &alone));
            alone.spills()
        });
        let Ok(spills) = spills else {
            panic!("seed {seed} fails; repeat it with scripts/soak --seed {seed} --core 1")
        };
        with_spills += u64::from(spills > 0);
    }
    println!("{count} jobs agree with the model; {with_spills} of them spilled");
    assert!(with_spills >= count / 8);
}
