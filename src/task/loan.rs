//! Memory that a task borrows from Java's heap, a piece at a time.
//!
//! Stock keeps its records in the heap, and a container is sized for that. So whatever a task holds
//! beyond a few megabytes lies in pieces of the heap too, where it needs neither resident memory nor
//! address space that stock would not need.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::{Arc, Mutex, Weak};

use super::{Heap, Piece, lock};
use crate::error::Result;

/// Less native memory than this is not worth covering.
const LEAST_COVER: usize = 1 << 20;

pub struct Loan {
    heap: Arc<dyn Heap>,
    pool: Mutex<Pool>,
}

#[derive(Default)]
struct Pool {
    /// The size of all pieces, in use or spare.
    borrowed: usize,
    /// A piece that falls out of use stays while no more than this is borrowed. Returning it would
    /// make garbage, which the heap cannot tell from the job's data until it has collected it.
    kept: usize,
    spare: Vec<Box<dyn Piece>>,
    /// What the last lease has left of its last piece.
    rest: Option<Span>,
}

/// A piece in use, which goes back to its pool with the last span in it.
struct UsedPiece {
    piece: Option<Box<dyn Piece>>,
    loan: Weak<Loan>,
}

pub struct Span {
    piece: Arc<UsedPiece>,
    pub bytes: Range<usize>,
}

/// Pieces whose pages have gone back to the system, so that as much native memory may be resident.
#[derive(Default)]
pub struct Cover {
    pieces: Vec<Span>,
    size: usize,
}

impl Loan {
    pub fn new(heap: Arc<dyn Heap>, kept: usize) -> Arc<Self> {
        Arc::new(Self { heap, pool: Mutex::new(Pool { kept, ..Pool::default() }) })
    }

    /// Room for `size` bytes, or `None` if the heap cannot spare it.
    pub fn lease(self: &Arc<Self>, mut size: usize) -> Result<Option<VecDeque<Span>>> {
        let (mut room, mut rest) = (VecDeque::new(), lock(&self.pool).rest.take());
        while size > 0 {
            let span = if rest.is_some() { rest.take() } else { self.take_piece(size)? };
            let Some(mut span) = span else { return Ok(None) };
            let taken = span.take_front(size);
            size -= taken.bytes.len();
            room.push_back(taken);
            rest = Some(span).filter(|span| !span.bytes.is_empty());
        }
        let mut pool = lock(&self.pool);
        if pool.rest.is_none() && pool.kept > 0 {
            pool.rest = rest.take();
        }
        drop(pool);
        Ok(Some(room))
    }

    /// Grows `cover` to `size`, for native memory that a large record is about to take. Nothing can be
    /// spilled in its place, so the record goes on even if the heap covers less.
    pub fn cover(self: &Arc<Self>, size: usize, cover: &mut Cover) -> Result<()> {
        let before = cover.pieces.len();
        while cover.size + LEAST_COVER <= size {
            // The job's code may be about to need as much for its own copies of the record.
            let Some(span) = self.take_piece(size)? else { break };
            cover.size += span.bytes.len();
            cover.pieces.push(span);
        }
        // Taking a piece may have moved the others, which makes them resident.
        cover.pieces[before..].iter().try_for_each(|span| span.piece().vacate())
    }

    /// From here on, each piece goes back to the heap as soon as it is out of use.
    pub fn stop_keeping(&self) {
        let mut pool = lock(&self.pool);
        pool.kept = 0;
        pool.borrowed -= pool.spare.drain(..).map(|piece| piece.size()).sum::<usize>();
        let rest = pool.rest.take();
        drop(pool);
        drop(rest);
    }

    /// A whole piece, if one is spare or the heap has `headroom` free.
    fn take_piece(self: &Arc<Self>, headroom: usize) -> Result<Option<Span>> {
        let mut piece = lock(&self.pool).spare.pop();
        if piece.is_none() {
            piece = self.heap.lend(headroom)?;
            lock(&self.pool).borrowed += piece.as_ref().map_or(0, |piece| piece.size());
        }
        Ok(piece.map(|piece| Span {
            bytes: 0..piece.size(),
            piece: Arc::new(UsedPiece { piece: Some(piece), loan: Arc::downgrade(self) }),
        }))
    }
}

impl Cover {
    /// Lets go of the pieces that `size` does not need.
    pub fn shrink_to(&mut self, size: usize) {
        while let Some(span) =
            self.pieces.pop_if(|last| self.size - last.bytes.len() + LEAST_COVER > size)
        {
            self.size -= span.bytes.len();
        }
    }
}

impl Drop for UsedPiece {
    fn drop(&mut self) {
        let (Some(loan), Some(piece)) = (self.loan.upgrade(), self.piece.take()) else { return };
        let mut pool = lock(&loan.pool);
        if pool.borrowed <= pool.kept {
            pool.spare.push(piece);
        } else {
            pool.borrowed -= piece.size();
        }
    }
}

impl Span {
    /// Whether it starts where `other` ends.
    pub fn follows(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.piece, &other.piece) && self.bytes.start == other.bytes.end
    }

    pub fn piece(&self) -> &dyn Piece {
        self.piece.piece.as_deref().expect("a piece, until it is dropped")
    }

    /// Splits off up to `len` bytes.
    pub fn take_front(&mut self, len: usize) -> Self {
        let start = self.bytes.start;
        self.bytes.start += len.min(self.bytes.len());
        Self { piece: self.piece.clone(), bytes: start..self.bytes.start }
    }
}
