//! From the declarations of the laws that are on to their order, and to what is wrong with them.

use super::error::Cause;
use super::law::{Declaration, Write};
use super::{Every, LawKind};

/// Laws and values are given by their indices.
#[derive(Default)]
pub(super) struct Graph {
    /// The laws that can run, in the order that they do.
    pub order: Vec<usize>,
    /// For each law, why it is left out although it is on.
    pub faults: Vec<Option<Cause>>,
    /// For each law, whether its results depend on real time.
    pub display: Vec<bool>,
    /// For each law, those that read what it writes.
    pub feeds: Vec<Vec<usize>>,
    /// For each law, those that override it.
    pub winners: Vec<Vec<usize>>,
    /// For each value, the laws that must hear of its changes, with its place among their inputs.
    pub listeners: Vec<Vec<(usize, usize)>>,
    /// For each value, whether a law writes it.
    pub written: Vec<bool>,
}

struct Builder<'a> {
    laws: &'a [&'a Declaration],
    values: &'a [&'a str],
    /// The laws that are on and not found at fault so far.
    live: Vec<usize>,
    faults: Vec<Option<Cause>>,
}

impl Graph {
    pub fn is_heard(&self, value: usize) -> bool {
        self.listeners.get(value).is_some_and(|laws| !laws.is_empty())
    }

    /// `on` lists the laws that are switched on, in the order that they were added.
    pub fn new(laws: &[&Declaration], on: Vec<usize>, values: &[&str]) -> Self {
        let mut builder = Builder { laws, values, live: on, faults: vec![None; laws.len()] };
        builder.refuse(Builder::check_declaration);
        builder.refuse(Builder::check_rivals);
        let shut = builder.shut_barriers();
        builder.refuse(|builder, law| {
            let value = builder.hopeless_input(law, &shut).filter(|_| shut[law])?;
            Some(Cause::ShutBarrier(values[value].into()))
        });
        let display = builder.display_laws();
        builder.refuse(|builder, law| {
            let (value, other) = builder.display_input(law, &display).filter(|_| !display[law])?;
            let (value, other) = (values[value].into(), laws[other].name.to_string());
            Some(Cause::FedByDisplay { value, other })
        });

        let feeds = builder.links(|from, to| from.outputs.iter().any(|output| to.reads(output.0)));
        let winners = builder.links(|from, to| to.overrides.contains(&from.name));
        let mut listeners = vec![Vec::new(); values.len()];
        for &law in &builder.live {
            for (slot, &(value, sampler)) in laws[law].inputs.iter().enumerate() {
                if laws[law].every == Every::Change || laws[law].waits_for_all || sampler.is_some()
                {
                    listeners[value].push((law, slot));
                }
            }
        }
        let written = (0..values.len()).map(|v| builder.writers(v).next().is_some()).collect();
        let order = builder.order(&feeds);
        Self { order, faults: builder.faults, display, feeds, winners, listeners, written }
    }
}

/// For each law, how many lead to it along the links, counting itself.
fn count_ancestors(links: &[&[Vec<usize>]], laws: usize) -> Vec<usize> {
    let (mut counts, mut reached_from) = (vec![0; laws], vec![usize::MAX; laws]);
    for start in 0..laws {
        let mut stack = vec![start];
        while let Some(law) = stack.pop() {
            if core::mem::replace(&mut reached_from[law], start) != start {
                counts[law] += 1;
                stack.extend(links.iter().flat_map(|links| &links[law]));
            }
        }
    }
    counts
}

impl Builder<'_> {
    /// Leaves out each law at fault, before the next is judged.
    fn refuse(&mut self, check: impl Fn(&Self, usize) -> Option<Cause>) {
        for law in self.live.clone() {
            if let Some(cause) = check(self, law) {
                self.faults[law] = Some(cause);
                self.live.retain(|&other| other != law);
            }
        }
    }

    fn writers(&self, value: usize) -> impl Iterator<Item = usize> {
        self.live.iter().copied().filter(move |&law| self.laws[law].writes(value))
    }

    fn links(&self, linked: impl Fn(&Declaration, &Declaration) -> bool) -> Vec<Vec<usize>> {
        let mut links = vec![Vec::new(); self.laws.len()];
        for &from in &self.live {
            let is_linked = |&to: &usize| to != from && linked(self.laws[from], self.laws[to]);
            links[from].extend(self.live.iter().copied().filter(is_linked));
        }
        links
    }

    fn check_declaration(&self, law: usize) -> Option<Cause> {
        let declared = self.laws[law];
        let unknown =
            declared.overrides.iter().find(|&name| self.laws.iter().all(|law| law.name != *name));
        declared
            .check(declared.every)
            .err()
            .or(unknown.map(|name| Cause::UnknownRival(name.to_string())))
    }

    /// Of two laws that set one value with no winner, the later one is at fault.
    fn check_rivals(&self, law: usize) -> Option<Cause> {
        let own = self.laws[law];
        self.live.iter().take_while(|&&other| other != law).find_map(|&other| {
            let other = self.laws[other];
            let decided =
                own.overrides.contains(&other.name) != other.overrides.contains(&own.name);
            let shared = |output: &&_| !decided && other.outputs.contains(output);
            let (value, _) = own.outputs.iter().filter(shared).find(|o| o.1 == Write::Set)?;
            let (value, other) = (self.values[*value].into(), other.name.to_string());
            Some(Cause::Conflict { value, other })
        })
    }

    /// An input behind a law's barrier that some law writes, but none that can ever run.
    fn hopeless_input(&self, law: usize, shut: &[bool]) -> Option<usize> {
        self.laws[law].awaited().find(|&value| {
            // A law that is already left out still counts, so that the whole ring is reported.
            let writers = (0..self.laws.len()).filter(|&other| {
                self.laws[other].writes(value) && (shut[other] || self.live.contains(&other))
            });
            writers.map(|other| shut[other]).reduce(|a, b| a && b) == Some(true)
        })
    }

    fn shut_barriers(&self) -> Vec<bool> {
        let mut shut = vec![false; self.laws.len()];
        self.live.iter().for_each(|&law| shut[law] = true);
        loop {
            let mut opened = false;
            for &law in &self.live {
                if shut[law] && self.hopeless_input(law, &shut).is_none() {
                    (shut[law], opened) = (false, true);
                }
            }
            if !opened {
                return shut;
            }
        }
    }

    /// An input of a law that a display law writes, and that law.
    fn display_input(&self, law: usize, display: &[bool]) -> Option<(usize, usize)> {
        self.laws[law].inputs.iter().find_map(|&(value, _)| {
            Some((value, self.writers(value).find(|&other| other != law && display[other])?))
        })
    }

    /// Real-time and undersampled laws, and those that only follow their changes.
    fn display_laws(&self) -> Vec<bool> {
        let by_real_time = |law: &&Declaration| {
            matches!(law.every, Every::RealSeconds(_)) || law.kind == LawKind::Undersampled
        };
        let mut display: Vec<_> = self.laws.iter().map(by_real_time).collect();
        while let Some(&law) = self.live.iter().find(|&&law| {
            !display[law]
                && (self.laws[law].every, self.laws[law].kind)
                    == (Every::Change, LawKind::Immediate)
                && self.display_input(law, &display).is_some()
        }) {
            display[law] = true;
        }
        display
    }

    /// A law has more ancestors than any that leads to it, unless both are in one cycle. Inside a
    /// cycle, the order among the writers of a value still holds. Names settle the rest.
    fn order(&self, feeds: &[Vec<usize>]) -> Vec<usize> {
        let writes_after = self.links(|first, second| {
            let adds = |&(value, write): &(usize, Write)| {
                write == Write::Set && second.outputs.contains(&(value, Write::Add))
            };
            second.overrides.contains(&first.name) || first.outputs.iter().any(adds)
        });
        let all = count_ancestors(&[feeds, &writes_after], self.laws.len());
        let among_writers = count_ancestors(&[&writes_after], self.laws.len());
        let mut order = self.live.clone();
        order.sort_by_key(|&law| (all[law], among_writers[law], &self.laws[law].name));
        order
    }
}
