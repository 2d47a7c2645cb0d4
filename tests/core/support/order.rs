//! Key types, each with its description for the core, a plain comparator, and awkward keys.

use std::cmp::Ordering;

use byteorder::{BE, ByteOrder};
use fastrand::Rng;
use spillway::testing::OrderSource;

use super::wire::{push_vlong, take_text, take_vlong, text};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Order {
    Text,
    Bytes,
    Int,
    LongDescending,
    Double,
    Vlong,
    Null,
    /// `text,long:desc`, and then a byte that does not count.
    Declared,
    /// `-k1,1 -k2,2nr`. A number with a leading zero hands the task to Java.
    Delimited,
    IgnoringCase,
    /// Inferred as `text`, but the rare key `WILDCARD` comes first.
    WildcardFirst,
    /// Declared as `tail`, but `WILDCARD` equals the empty text.
    RareTie,
    /// As `Declared`, but inferred: as the first of `REVISIONS` that the evidence leaves.
    Revised,
}

pub const WILDCARD: &[u8] = b"\x01~";

type Guess = (&'static [i32], fn(&[u8], &[u8]) -> Ordering);

/// `text`, which leaves ties open; `text,fixed(8):desc`, which misplaces negative numbers; and the truth.
pub const REVISIONS: [Guess; 3] = [
    (&[14, 0, 1, 5, 0], |a, b| Order::Text.compare(a, b)),
    (&[14, 0, 2, 5, 0, 0, 1, 8], |mut a, mut b| {
        take_text(&mut a).cmp(take_text(&mut b)).then(b[..8].cmp(&a[..8]))
    }),
    (&[14, 0, 2, 5, 0, 1, 1, 8], |a, b| Order::Declared.compare(a, b)),
];

impl Order {
    pub const ALL: [Self; 13] = [
        Self::Text,
        Self::Bytes,
        Self::Int,
        Self::LongDescending,
        Self::Double,
        Self::Vlong,
        Self::Null,
        Self::Declared,
        Self::Delimited,
        Self::IgnoringCase,
        Self::WildcardFirst,
        Self::RareTie,
        Self::Revised,
    ];

    pub fn description(self) -> (OrderSource, Vec<i32>) {
        use OrderSource::{Declared, Exact, Inferred, Java, Partial};
        match self {
            Self::Text => (Exact, vec![9, 0]),
            Self::Bytes => (Exact, vec![8, 0, 4]),
            Self::Int => (Exact, vec![1, 0, 4]),
            Self::LongDescending => (Exact, vec![1, 1, 8]),
            Self::Double => (Exact, vec![3, 0]),
            Self::Vlong => (Exact, vec![4, 0]),
            Self::Null => (Exact, vec![0, 0, 0]),
            Self::Declared => (Declared, vec![14, 0, 2, 5, 0, 1, 1, 8]),
            Self::Delimited => (Partial, vec![17, 0, 1, 9, 2, 1, 1, 1, 0, 0, 0, 2, 1, 2, 0, 1, 1]),
            Self::IgnoringCase => (Java, vec![]),
            Self::WildcardFirst => (Inferred, vec![14, 0, 1, 5, 0]),
            Self::RareTie => (Declared, vec![14, 0, 1, 8, 0, 0]),
            Self::Revised => (Inferred, REVISIONS[0].0.to_vec()),
        }
    }

    pub fn compare(self, mut a: &[u8], mut b: &[u8]) -> Ordering {
        match self {
            Self::Text => take_text(&mut a).cmp(take_text(&mut b)),
            Self::Bytes => a[4..].cmp(&b[4..]),
            Self::Int => BE::read_i32(a).cmp(&BE::read_i32(b)),
            Self::LongDescending => BE::read_i64(b).cmp(&BE::read_i64(a)),
            Self::Double => match (BE::read_f64(a), BE::read_f64(b)) {
                (a, b) if a.is_nan() || b.is_nan() => a.is_nan().cmp(&b.is_nan()),
                (a, b) => a.total_cmp(&b),
            },
            Self::Vlong => take_vlong(&mut a).cmp(&take_vlong(&mut b)),
            Self::Null => Ordering::Equal,
            Self::Declared | Self::Revised => {
                let by_name = take_text(&mut a).cmp(take_text(&mut b));
                by_name.then(BE::read_i64(b).cmp(&BE::read_i64(a)))
            }
            Self::Delimited => {
                let [(a_name, a_number), (b_name, b_number)] = [a, b].map(name_and_number);
                a_name.cmp(b_name).then(b_number.total_cmp(&a_number))
            }
            Self::WildcardFirst => {
                (a != WILDCARD).cmp(&(b != WILDCARD)).then_with(|| Self::Text.compare(a, b))
            }
            Self::RareTie => {
                let [a, b] = [a, b].map(|key| if key == WILDCARD { b"\0" } else { key });
                a.cmp(b)
            }
            Self::IgnoringCase => {
                let (a, b) = (take_text(&mut a).iter(), take_text(&mut b).iter());
                a.map(u8::to_ascii_lowercase).cmp(b.map(u8::to_ascii_lowercase))
            }
        }
    }

    /// `shared` is the length of a prefix that most string keys have in common.
    pub fn draw_key(self, random: &mut Rng, shared: usize) -> Vec<u8> {
        let number = awkward_number(random);
        let mut string = vec![b'/'; if random.u8(..8) == 0 { 0 } else { shared }];
        let len = [random.usize(..4), random.usize(..14), random.usize(..40)][random.usize(..3)];
        string.extend((0..len).map(|_| b"\0\x01\x02aAbB\x7f\x80\xff"[random.usize(..10)]));
        match self {
            Self::WildcardFirst | Self::RareTie if random.u32(..5000) == 0 => WILDCARD.to_vec(),
            Self::Text | Self::IgnoringCase | Self::WildcardFirst | Self::RareTie => text(&string),
            Self::Bytes => [&(string.len() as u32).to_be_bytes()[..], &string].concat(),
            Self::Int => (number as i32).to_be_bytes().to_vec(),
            Self::LongDescending => number.to_be_bytes().to_vec(),
            Self::Double => {
                let odd = [0.0, -0.0, f64::NAN, f64::INFINITY, f64::NEG_INFINITY, number as f64];
                let value = *odd.get(random.usize(..24)).unwrap_or(&f64::from_bits(number as u64));
                if value.is_nan() { f64::NAN } else { value }.to_be_bytes().to_vec()
            }
            Self::Vlong => {
                let mut key = Vec::new();
                push_vlong(&mut key, number);
                key
            }
            Self::Null => Vec::new(),
            Self::Declared | Self::Revised => {
                [&text(&string)[..], &number.to_be_bytes(), &[random.u8(..2)]].concat()
            }
            Self::Delimited => {
                let zero = if random.u32(..5000) == 0 { "0" } else { "" };
                let (sign, fraction) = (["", "-"], ["", ".0", ".5", ".50", ".25"]);
                let (sign, fraction) = (sign[random.usize(..2)], fraction[random.usize(..5)]);
                string.extend(format!("\t{sign}{zero}{}{fraction}", number as u16).bytes());
                text(&string)
            }
        }
    }
}

fn awkward_number(random: &mut Rng) -> i64 {
    match random.u8(..8) {
        0 => [i64::MIN, i64::MAX, -1, 0][random.usize(..4)],
        1 => random.i64(-130..130),
        _ => random.i64(..) >> random.u32(..64),
    }
}

fn name_and_number(mut key: &[u8]) -> (&[u8], f64) {
    let line = take_text(&mut key);
    let tab = line.iter().position(|&byte| byte == b'\t').unwrap();
    // Adding zero makes -0 into 0.
    (&line[..tab], str::from_utf8(&line[tab + 1..]).unwrap().parse::<f64>().unwrap() + 0.0)
}
