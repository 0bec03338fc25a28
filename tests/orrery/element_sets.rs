//! The element sets of two made-up satellites.

/// Without their checksums.
pub const LOW: &str = "\
1 90001U 24001A   24100.50000000  .00001000  00000-0  25000-3 0  999
2 90001  51.6000 120.0000 0012000  80.0000 200.0000 15.50000000   10";
pub const HIGH: &str = "\
1 90002U 24002B   24099.12345678 -.00000100  00000-0 -11000-4 0  999
2 90002  63.4000  10.0000 7200000 270.0000  15.0000  2.00600000   20";

pub fn with_checksum(line: &str) -> String {
    let sum: u32 = line.chars().map(|c| c.to_digit(10).unwrap_or((c == '-').into())).sum();
    format!("{line}{}", sum % 10)
}

pub fn lines(set: &str) -> [String; 2] {
    let (first, second) = set.split_once('\n').unwrap();
    [first, second].map(with_checksum)
}
