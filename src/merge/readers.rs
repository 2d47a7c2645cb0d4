//! Opens runs for a merge, and answers for the memory that their large keys take.

use std::sync::Arc;

use super::Merger;
use crate::error::Result;
use crate::loan::Cover;
use crate::spill::Run;
use crate::stream::{Chunk, Source};

/// The merged chunk, and the key that the merge keeps while it reads on.
const COPIES_BEYOND_READERS: usize = 2;

struct CoveredSource {
    source: Box<dyn Source>,
    _cover: Arc<Cover>,
}

impl Merger {
    /// What the merge needs beyond `readers_memory` is covered until the last of the sources is dropped.
    pub fn open<'a>(&self, runs: Vec<Run>) -> Result<Vec<Box<dyn Source + 'a>>> {
        let largest_chunk = runs.iter().map(Run::largest_chunk).max().unwrap_or(0);
        let needed =
            self.reader_memory(&runs).iter().sum::<usize>() + COPIES_BEYOND_READERS * largest_chunk;
        let mut cover = Cover::default();
        self.spills.loan.cover(needed.saturating_sub(self.readers_memory), &mut cover)?;
        let cover = Arc::new(cover);
        let open = |run: Run| {
            Box::new(CoveredSource { source: run.into_source(), _cover: cover.clone() }) as _
        };
        Ok(runs.into_iter().map(open).collect())
    }
}

impl Source for CoveredSource {
    fn fill(&mut self, chunk: &mut Chunk) -> Result<()> {
        self.source.fill(chunk)
    }
}
