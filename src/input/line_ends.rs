//! Finding where lines end. Most of a log's lines are so short that a call of `memchr` costs more than its search.

use wide::u8x16;

/// One for each bit of a mask.
const WINDOW_BYTES: usize = 64;
const VECTOR_BYTES: usize = 16;

/// The places of a block's line feeds, and of one other byte that ends lines.
///
/// It looks at a window at a time, and hands out all its ends. A window with none is part of a long line, whose end
/// `memchr` finds faster. That also serves for the block's last bytes.
pub struct LineEnds<'a> {
    block: &'a [u8],
    other_end: u8,
    /// How many of the block's bytes have been looked at.
    searched: usize,
    /// The ends that are left in the window just before `searched`. Bit `i` stands for its byte `i`.
    mask: u64,
}

impl<'a> LineEnds<'a> {
    pub fn new(block: &'a [u8], other_end: u8) -> Self {
        Self {
            block,
            other_end,
            searched: 0,
            mask: 0,
        }
    }

    #[inline]
    fn mask_of(&self, window: &[u8; WINDOW_BYTES]) -> u64 {
        let (vectors, _) = window.as_chunks::<VECTOR_BYTES>();
        let mut mask = 0;
        for (nth, &vector) in vectors.iter().enumerate() {
            let equal_to = |byte| u8x16::from(vector).cmp_eq(u8x16::splat(byte));
            let ends = equal_to(b'\n') | equal_to(self.other_end);
            mask |= u64::from(ends.move_mask() as u16) << (VECTOR_BYTES * nth);
        }
        mask
    }
}

impl Iterator for LineEnds<'_> {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        if self.mask == 0 {
            let rest = &self.block[self.searched..];
            self.mask = rest.first_chunk().map_or(0, |window| self.mask_of(window));
            if self.mask == 0 {
                let end = self.searched + memchr::memchr2(b'\n', self.other_end, rest)?;
                self.searched = end + 1;
                return Some(end);
            }
            self.searched += WINDOW_BYTES;
        }
        let end = self.searched - WINDOW_BYTES + self.mask.trailing_zeros() as usize;
        // Clears the lowest bit.
        self.mask &= self.mask - 1;
        Some(end)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(200))]

        #[test]
        fn the_ends_are_those_that_memchr_finds(text in "(x{0,150}[\n\r]{1,3}){0,8}x{0,70}") {
            let block = text.as_bytes();
            for other_end in [b'\n', b'\r'] {
                let expected = memchr::memchr2_iter(b'\n', other_end, block);
                prop_assert!(LineEnds::new(block, other_end).eq(expected));
            }
        }
    }
}
