//! Bytes that are written once and then read once, in the same order.

use std::collections::VecDeque;
use std::ops::Range;

use super::Reservation;
use super::loan::Span;
use crate::error::Result;
use crate::memory::ByteBuf;

/// They lie in the heap as far as their room there goes, and after that in native memory. A piece of
/// the heap is let go as soon as it has been read.
pub struct HeldBytes {
    room: VecDeque<Span>,
    lent: VecDeque<Span>,
    native: ByteBuf,
    native_read: usize,
    len: usize,
    reservation: Reservation,
}

impl HeldBytes {
    pub(super) fn in_heap(room: VecDeque<Span>, reservation: Reservation) -> Self {
        Self { room, ..Self::of(ByteBuf::default(), 0, reservation) }
    }

    pub(super) fn native(size: usize, reservation: Reservation) -> Result<Self> {
        Ok(Self::of(ByteBuf::with_capacity(size)?, 0, reservation))
    }

    /// The contents of `native` from `start` on, without a copy.
    pub fn of(native: ByteBuf, start: usize, reservation: Reservation) -> Self {
        let (room, lent) = Default::default();
        Self { room, lent, len: native.len() - start, native, native_read: start, reservation }
    }

    /// How many bytes have not been read.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Gives up to `size` of its room in the heap to other bytes.
    pub fn share_room(&mut self, size: usize) -> Self {
        let mut shared = Self::in_heap(VecDeque::new(), self.reservation.split_off(size));
        take(&mut self.room, size, |span, _| {
            shared.room.push_back(span);
            Ok(())
        })
        .expect("moving spans cannot fail");
        shared
    }

    pub fn push(&mut self, bytes: &[u8]) -> Result<()> {
        let lent = &mut self.lent;
        let written = take(&mut self.room, bytes.len(), |span, place| {
            span.piece().write(span.bytes.start, &bytes[place])?;
            match lent.back_mut() {
                Some(last) if span.follows(last) => last.bytes.end = span.bytes.end,
                _ => lent.push_back(span),
            }
            Ok(())
        })?;
        self.len += bytes.len();
        if written < bytes.len() { self.native.extend(&bytes[written..]) } else { Ok(()) }
    }

    /// Gives back the room that it has not used.
    pub fn shrink(&mut self) -> Result<()> {
        self.room = VecDeque::new();
        self.native.shrink()
    }

    /// Moves the next `len` bytes to the end of `out`.
    pub fn pop(&mut self, len: usize, out: &mut ByteBuf) -> Result<()> {
        let to = &mut out.spare(len)?[..len];
        let read = take(&mut self.lent, len, |span, place| {
            span.piece().read(span.bytes.start, &mut to[place])
        })?;
        to[read..].copy_from_slice(&self.native[self.native_read..][..len - read]);
        (self.native_read, self.len) = (self.native_read + len - read, self.len - len);
        self.reservation.shrink_to(self.reservation.size().saturating_sub(read));
        out.advance(len);
        Ok(())
    }
}

/// Takes up to `len` bytes from the front of `spans`, and returns how many. `visit` gets each part, and
/// its place among those bytes.
fn take(
    spans: &mut VecDeque<Span>,
    len: usize,
    mut visit: impl FnMut(Span, Range<usize>) -> Result<()>,
) -> Result<usize> {
    let mut taken = 0;
    while let Some(first) = spans.front_mut().filter(|_| taken < len) {
        let part = first.take_front(len - taken);
        spans.pop_front_if(|first| first.bytes.is_empty());
        let place = taken..taken + part.bytes.len();
        taken = place.end;
        visit(part, place)?;
    }
    Ok(taken)
}
