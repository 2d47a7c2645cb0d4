//! The shortcut for flat keys builds the same sort keys as the general encoder, or declines.

use fastrand::Rng;
use spillway::testing::{Field, FlatKey};

/// A kind's code and arguments, and the size of a string's length or a number's width.
const STRINGS: [(&[i32], usize); 3] = [(&[5], 1), (&[7], 2), (&[6], 4)];
const NUMBERS: [(&[i32], usize); 5] =
    [(&[1, 1], 1), (&[1, 4], 4), (&[1, 8], 8), (&[0, 0], 0), (&[0, 7], 7)];
const RECORD: i32 = 14;
const UTF16: i32 = 16;

/// Appends a field's description, and a value of it to `key`.
fn draw_field(random: &mut Rng, description: &mut Vec<i32>, key: &mut Vec<u8>) {
    let (is_string, mut flags) = (random.bool(), random.i32(0..2));
    let (kind, size) =
        if is_string { random.choice(STRINGS) } else { random.choice(NUMBERS) }.unwrap();
    if is_string {
        let len = random.u32(..18);
        flags |= UTF16 * random.i32(0..2);
        key.extend(&len.to_be_bytes()[4 - size..]);
        key.extend((0..len).map(|_| match random.usize(..200) {
            odd @ ..6 => [0, 1, 0x80, 0xc0, 0xee, 0xff][odd],
            _ => random.u8(2..0x80),
        }));
    } else {
        key.extend((0..size).map(|_| random.u8(..)));
    }
    description.extend([kind[0], flags].iter().chain(&kind[1..]));
}

#[test]
fn both_encoders_agree() {
    let (mut random, mut taken, mut declined) = (Rng::with_seed(6), 0, 0);
    for _ in 0..50_000 {
        let count = random.i32(1..5);
        let (mut description, mut bytes) = (vec![RECORD, 0, count], Vec::new());
        (0..count).for_each(|_| draw_field(&mut random, &mut description, &mut bytes));
        // Some keys are cut short, and some have bytes after their last field.
        let len = (bytes.len() + 1).saturating_sub(random.choice([0, 1, 1, 1, 2]).unwrap());
        bytes.extend((0..random.usize(1..60)).map(|_| random.u8(..)));

        let field = Field::parse(&description).unwrap();
        let (mut flat, mut general) = (vec![7], vec![7]);
        if FlatKey::of(&field).unwrap().encode(&bytes, len, &mut flat) {
            assert!(field.encode(&bytes[..len], &mut general).unwrap());
            taken += 1;
        } else {
            declined += 1;
        }
        assert_eq!(flat, general, "{description:?} {bytes:?} {len}");
    }
    assert!(taken > 10_000 && declined > 10_000, "{taken} and {declined}");
}

#[test]
fn both_encoders_agree_on_a_skipped_number_and_a_tail() {
    // `int:skip,bytes,tail`
    let field = Field::parse(&[RECORD, 0, 3, 1, 2, 4, 6, 0, 8, 0, 0]).unwrap();
    let (shortcut, mut random, mut taken) = (FlatKey::of(&field).unwrap(), Rng::with_seed(7), 0);
    for _ in 0..5000 {
        let mut bytes = [random.u32(..), random.u32(..18)].map(u32::to_be_bytes).concat();
        bytes.extend((0..60).map(|_| random.u8(..60)));
        let (len, mut flat, mut general) = (random.usize(..50), vec![7], vec![7]);
        if shortcut.encode(&bytes, len, &mut flat) {
            assert!(field.encode(&bytes[..len], &mut general).unwrap());
            taken += 1;
        }
        assert_eq!(flat, general, "{bytes:?} {len}");
    }
    assert!(taken > 1000, "{taken}");
}
