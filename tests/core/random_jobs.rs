//! Random jobs against the model. `scripts/soak` runs many more of them.

use std::env;
use std::panic::catch_unwind;

use crate::support::draw::random_job;

fn setting(name: &str, usual: u64) -> u64 {
    env::var(name).map_or(usual, |text| text.parse().expect(name))
}

#[test]
fn agree_with_the_model() {
    let (first, count) = (setting("SPILLWAY_SOAK_SEED", 0), setting("SPILLWAY_SOAK_JOBS", 1000));
    let mut with_spills = 0;
    for seed in first..first + count {
        let spills = catch_unwind(|| {
            let job = random_job(seed);
            job.check();
            job.spills()
        });
        let Ok(spills) = spills else {
            panic!("seed {seed} fails; repeat it with scripts/soak --seed {seed} --core 1")
        };
        with_spills += u64::from(spills > 0);
    }
    println!("{count} jobs agree with the model; {with_spills} of them spilled");
    assert!(with_spills >= count / 8);
}
