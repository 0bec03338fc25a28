use std::collections::BTreeMap;

/// A sum of finite numbers from which terms can be taken out again. Its bits depend on the terms
/// that are in it, and not on the order in which they came and went.
#[derive(Clone, Default)]
pub struct ExactSum {
    /// For each power of two, the sum of the terms' integer significands.
    bins: BTreeMap<i32, i128>,
}

impl ExactSum {
    /// Adds a term. Adding its negative takes it out.
    pub fn add(&mut self, term: f64) {
        let (fraction, exponent) = libm::frexp(term);
        let bin = self.bins.entry(exponent).or_default();
        *bin += libm::ldexp(fraction, 53) as i128;
        if *bin == 0 {
            self.bins.remove(&exponent);
        }
    }

    pub fn value(&self) -> f64 {
        let part = |(&exponent, &bin): (&i32, &i128)| libm::ldexp(bin as f64, exponent - 53);
        self.bins.iter().map(part).fold(0.0, |sum, part| sum + part)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_term_that_is_taken_out_leaves_no_trace() {
        let mut sum = ExactSum::default();
        [0.1, 1e30, 0.0, 0.7, -1e30, -0.7].into_iter().for_each(|term| sum.add(term));
        assert_eq!(sum.value(), 0.1);
    }
}
