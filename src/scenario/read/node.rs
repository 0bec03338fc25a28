//! The values that a scenario is built from: slices of a file, or the typed values of a record.
//!
//! `ron` checks the syntax and cuts a file into values, one level at a time. Derived
//! deserialisers would lose each value's place and a number's digits, and would meet quantities
//! before the units that they are in.

use core::fmt;
use std::{borrow::Cow, collections::BTreeSet};

use bevy::math::DVec3;
use hifitime::TimeScale;
use ron::value::RawValue;
use serde::{Deserialize, Deserializer, de};

use super::{limits, syntax::syntax_error};
use crate::engine::{Edit, Engine};
use crate::orbit::StateVector;
use crate::scenario::error::Fault;
use crate::scenario::{ScenarioError, Value, advice};
use crate::units::{Epoch, Quantity, Units, WorldTime};

pub(crate) type Read<'a, T> = Result<T, Fault<'a>>;

/// One value.
#[derive(Clone, Copy)]
pub(crate) struct Node<'a> {
    /// Its slice of the file, which also gives a fault its place. Empty if it is typed.
    text: &'a str,
    typed: Option<&'a Value>,
    /// The field that holds it.
    field: &'a str,
}

/// The named values in a pair of brackets.
pub(crate) struct Fields<'a> {
    node: Node<'a>,
    values: Vec<Node<'a>>,
}

impl<'a> Node<'a> {
    fn new(raw: &'a RawValue, field: &'a str) -> Self {
        let text = if raw.get_ron().contains('/') { raw.trim() } else { raw }.get_ron().trim();
        let node = Self { text, typed: None, field };
        match node.variant() {
            ("Some", inner) => inner.tuple().map_or(node, |[value]| value),
            _ => node,
        }
    }

    pub fn of_value(value: &'a Value, field: &'a str) -> Self {
        match value {
            Value::Ron(text) => Self { text, typed: None, field },
            _ => Self { text: "", typed: Some(value), field },
        }
    }

    /// A typed value is printed only if it is not what its field takes, to word the fault.
    fn ron(self) -> Cow<'a, str> {
        self.typed.map_or(self.text.into(), |value| value.to_string().into())
    }

    pub fn text(self) -> &'a str {
        self.text
    }

    pub fn field(self) -> &'a str {
        self.field
    }

    /// A fault at this value.
    pub fn fault(self, predicate: impl Into<String>) -> Fault<'a> {
        Fault::new(self.text, predicate)
    }

    /// The fault of a value that is wrong for this cause.
    pub fn bad(self, cause: impl fmt::Display) -> Fault<'a> {
        self.fault(format!("has a bad `{}`: {cause}", self.field))
    }

    pub fn expected(self, what: impl fmt::Display) -> Fault<'a> {
        let ron = self.ron();
        let shown: String = ron.lines().next().unwrap_or("()").chars().take(40).collect();
        let more = if shown.len() < ron.len() { "…" } else { "" };
        self.bad(format_args!("expected {what}, found {shown}{more}"))
    }

    /// Applies the edit that this value stands for, and reports a refusal at this value.
    pub fn apply(self, engine: &mut Engine, edit: &Edit) -> Read<'a, ()> {
        engine.apply(edit).map_err(|error| self.bad(error))
    }

    pub fn string(self) -> Read<'a, String> {
        match self.typed {
            Some(Value::Text(text)) => Ok(text.clone()),
            _ => ron::from_str(&self.ron()).map_err(|_| self.expected("a text in double quotes")),
        }
    }

    pub fn date(self) -> Read<'a, Epoch> {
        match self.typed {
            Some(Value::Date(date)) if let Some(date) = date.read_on(TimeScale::TDB) => Ok(date),
            _ => self.string()?.parse().map_err(|error| self.bad(error)),
        }
    }

    pub fn flag(self) -> Read<'a, bool> {
        self.word(&[("true", true), ("false", false)])
    }

    /// A bare number, or a string with a unit, in the file's units.
    pub fn quantity(self, kind: Quantity, units: Units) -> Read<'a, f64> {
        match (self.typed, kind) {
            (Some(&Value::Angle(radians)), Quantity::Angle) => Ok(radians),
            (Some(&Value::Number(degrees)), Quantity::Angle) => Ok(degrees.to_radians()),
            (Some(&Value::Number(number)), _) if number.is_finite() => Ok(number),
            _ => self.parse(kind, |text| kind.parse(text, units)),
        }
    }

    /// A time from the start or a span, as the exact decimal.
    pub fn time(self) -> Read<'a, WorldTime> {
        let time = self.parse(Quantity::Time, str::parse::<WorldTime>)?;
        (time >= WorldTime::ZERO).then_some(time).ok_or_else(|| self.expected("a time from 0 up"))
    }

    fn parse<T, E: fmt::Display>(
        self,
        kind: Quantity,
        parse: impl FnOnce(&str) -> Result<T, E>,
    ) -> Read<'a, T> {
        let ron = self.ron();
        if ron.starts_with(['(', '[', '{']) {
            return Err(self.expected(kind));
        }
        let quoted = ron.ends_with(['"', '#']).then(|| self.string()).transpose()?;
        parse(quoted.as_deref().unwrap_or(&ron)).map_err(|error| self.bad(error))
    }

    pub fn number(self) -> Read<'a, f64> {
        self.quantity(Quantity::Number, Units::Dimensionless)
    }

    pub fn vector(self, kind: Quantity, units: Units) -> Read<'a, DVec3> {
        let [x, y, z] = self.tuple().ok_or_else(|| self.expected("(x, y, z)"))?;
        // `(7,000, 0)` has three parts, but was meant to have two.
        if [y, z].iter().any(|part| matches!(part.text.as_bytes(), [b'0', b'0'..=b'9', ..])) {
            return Err(self.expected("numbers with no comma in them and no leading zero"));
        }
        Ok(DVec3::new(x.quantity(kind, units)?, y.quantity(kind, units)?, z.quantity(kind, units)?))
    }

    /// The values of `[a, b]` or `(a, b)`.
    fn list(self) -> Option<Vec<Self>> {
        if let Some(Value::List(items) | Value::Tuple(items)) = self.typed {
            return Some(items.iter().map(|item| Self::of_value(item, self.field)).collect());
        }
        let mut reader = ron::Deserializer::from_str(self.text).ok()?;
        let items = if self.text.starts_with('[') {
            reader.deserialize_seq(RawItems)
        } else {
            reader.deserialize_tuple(0, RawItems)
        };
        Some(items.ok()?.into_iter().map(|raw| Self::new(raw, self.field)).collect())
    }

    pub fn items(self) -> Read<'a, Vec<Self>> {
        self.list().ok_or_else(|| self.expected("a list in square brackets"))
    }

    pub fn tuple<const N: usize>(self) -> Option<[Self; N]> {
        self.list()?.try_into().ok()
    }

    /// The values of `(a: 1, b: 2)` or of `(1, 2)`, all of which are required.
    pub fn arguments<const N: usize>(self, names: [&str; N]) -> Read<'a, [Self; N]> {
        Ok(self.arguments_and(names, [])?.0)
    }

    /// As [`Self::arguments`], with more that may be left out.
    pub fn arguments_and<const N: usize, const M: usize>(
        self,
        required: [&str; N],
        optional: [&str; M],
    ) -> Read<'a, ([Self; N], [Option<Self>; M])> {
        if let Some(values) = self.list().filter(|values| (N..=N + M).contains(&values.len())) {
            return Ok((
                core::array::from_fn(|at| values[at]),
                core::array::from_fn(|at| values.get(N + at).copied()),
            ));
        }
        let form = || self.expected(format!("({}: …)", required.join(": …, ")));
        let fields = self.fields().map_err(|_| form())?;
        fields.allow(&[&required[..], &optional[..]].concat())?;
        let mut values = [self; N];
        for (value, name) in values.iter_mut().zip(required) {
            *value = fields.require(name)?;
        }
        Ok((values, optional.map(|name| fields.get(name))))
    }

    /// The name in `World(60)`, and the brackets after it, which are empty in `Km`.
    pub fn variant(self) -> (&'a str, Self) {
        if let Some(Value::Variant(name, brackets)) = self.typed {
            return (name, Self::of_value(brackets, self.field));
        }
        let end = self.text.find(|c: char| !c.is_alphanumeric() && c != '_');
        let (name, rest) = self.text.split_at(end.unwrap_or(self.text.len()));
        (name, Self { text: rest.trim_start(), ..self })
    }

    /// The entry of `choices` that this value's [variant](Self::variant) names, and its brackets.
    pub fn choose<T: Copy>(self, choices: &[(&str, T)]) -> Read<'a, (T, Self)> {
        let (name, rest) = self.variant();
        let found = choices.iter().find(|(known, _)| *known == name);
        found.map(|&(_, choice)| (choice, rest)).ok_or_else(|| {
            let names = choices.iter().map(|&(known, _)| known);
            match self.string() {
                Ok(word) => self.bad(format!("it takes no quotes; {}", advice(&word, names))),
                Err(_) if name.is_empty() => self.bad(advice(name, names)),
                Err(_) => self.bad(format!("{name} is unknown; {}", advice(name, names))),
            }
        })
    }

    /// The entry of `choices` that this bare word names.
    pub fn word<T: Copy>(self, choices: &[(&str, T)]) -> Read<'a, T> {
        let (choice, rest) = self.choose(choices)?;
        rest.text.is_empty().then_some(choice).ok_or_else(|| self.expected("a bare word"))
    }

    /// The fields of `(a: 1, b: 2)`, which have yet to be [checked](Fields::allow).
    pub fn fields(self) -> Read<'a, Fields<'a>> {
        if let Some(Value::Inline(record) | Value::Block(record)) = self.typed {
            let values = record.0.iter().map(|(field, value)| Self::of_value(value, field));
            return Ok(Fields { node: self, values: values.collect() });
        }
        let RawFields(entries) =
            ron::from_str(self.text).map_err(|_| self.expected("(field: value, …)"))?;
        Ok(Fields::new(self, entries))
    }
}

impl<'a> Fields<'a> {
    fn new(node: Node<'a>, entries: Vec<(&'a str, &'a RawValue)>) -> Self {
        Self { node, values: entries.into_iter().map(|(name, raw)| Node::new(raw, name)).collect() }
    }

    /// The outermost fields of a file. Every syntax error shows here.
    pub fn of_file(text: &'a str) -> Result<Self, ScenarioError> {
        let read = limits::check(text).and_then(|()| ron::from_str(text));
        let RawFields(entries) = read.map_err(|error| syntax_error(text, &error))?;
        let start = entries.first().map_or(text, |&(name, _)| name);
        Ok(Self::new(Node { text: start, typed: None, field: "scenario" }, entries))
    }

    /// Refuses a field that is not one of `known`, or that is given twice.
    pub fn allow(&self, known: &[&str]) -> Read<'a, ()> {
        for (index, &Node { field, .. }) in self.values.iter().enumerate() {
            if !known.contains(&field) {
                let advice = advice(field, known.iter().copied());
                return Err(Fault::new(field, format!("has an unknown field {field:?}; {advice}")));
            }
            if self.values[..index].iter().any(|earlier| earlier.field == field) {
                return Err(twice(field));
            }
        }
        Ok(())
    }

    /// Every field, whatever its name, if none is given twice.
    pub fn all(self) -> Read<'a, Vec<Node<'a>>> {
        let mut seen = BTreeSet::new();
        match self.values.iter().find(|node| !seen.insert(node.field)) {
            Some(node) => Err(twice(node.field)),
            None => Ok(self.values),
        }
    }

    pub fn get(&self, field: &str) -> Option<Node<'a>> {
        self.values.iter().find(|node| node.field == field && node.text != "None").copied()
    }

    /// A field, or the brackets if it is absent: the best place to point at.
    pub fn at(&self, field: &str) -> Node<'a> {
        self.get(field).unwrap_or(self.node)
    }

    pub fn require(&self, field: &str) -> Read<'a, Node<'a>> {
        self.get(field).ok_or_else(|| self.node.fault(format!("needs `{field}` here")))
    }

    pub fn quantity(&self, field: &str, kind: Quantity, units: Units) -> Read<'a, Option<f64>> {
        self.get(field).map(|node| node.quantity(kind, units)).transpose()
    }

    pub fn vector(&self, field: &str, kind: Quantity, units: Units) -> Read<'a, Option<DVec3>> {
        self.get(field).map(|node| node.vector(kind, units)).transpose()
    }

    /// The items of a list, which is empty if it is absent.
    pub fn list(&self, field: &str) -> Read<'a, Vec<Node<'a>>> {
        self.get(field).map_or(Ok(Vec::new()), Node::items)
    }

    /// The `position` and the `velocity`, which are zero if absent.
    pub fn state(&self, units: Units) -> Read<'a, StateVector> {
        Ok(StateVector::new(
            self.vector("position", Quantity::Length, units)?.unwrap_or_default(),
            self.vector("velocity", Quantity::Speed, units)?.unwrap_or_default(),
        ))
    }

    /// The name of a body or a swarm. If it has none, a misspelt field is the likelier fault.
    pub fn name(&self, of: &str, known: &[&str]) -> Read<'a, String> {
        let name = self.get("name").map(Node::string).transpose()?.unwrap_or_default();
        if name.trim().is_empty() {
            self.allow(known)?;
            return Err(self.at("name").fault(format!("has a {of} with no `name`")));
        }
        Ok(name)
    }

    /// Refuses two fields that say the same thing.
    pub fn either(&self, one: &str, other: &str) -> Read<'a, ()> {
        match self.get(one).and(self.get(other)) {
            Some(node) => Err(node.fault(format!("has both `{one}` and `{other}`; keep one"))),
            None => Ok(()),
        }
    }
}

fn twice(field: &str) -> Fault<'_> {
    Fault::new(field, format!("has `{field}` twice; keep one"))
}

struct RawItems;

impl<'a> de::Visitor<'a> for RawItems {
    type Value = Vec<&'a RawValue>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list")
    }

    fn visit_seq<A: de::SeqAccess<'a>>(self, mut list: A) -> Result<Self::Value, A::Error> {
        core::iter::from_fn(|| list.next_element().transpose()).collect()
    }
}

struct RawFields<'a>(Vec<(&'a str, &'a RawValue)>);

impl<'a> Deserialize<'a> for RawFields<'a> {
    fn deserialize<D: Deserializer<'a>>(reader: D) -> Result<Self, D::Error> {
        reader.deserialize_any(Self(Vec::new()))
    }
}

impl<'a> de::Visitor<'a> for RawFields<'a> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("(field: value, …)")
    }

    fn visit_map<A: de::MapAccess<'a>>(self, mut map: A) -> Result<Self, A::Error> {
        core::iter::from_fn(|| map.next_entry().transpose()).collect::<Result<_, _>>().map(Self)
    }
}
