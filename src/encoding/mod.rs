//! A value of one of the game's own types as bytes, and back. `docs/replay-format.md` describes
//! the bytes under "A game's values".

mod fingerprint;

use bevy::prelude::{Resource, World};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use self::fingerprint::{of_contents, of_shape};

/// Starts each value that has a [`Header`]. Read as bare postcard it would be a NaN that no
/// arithmetic gives, and it is no `bool`, option, variant or length.
const MARK: [u8; 8] = [0xff, 0xfe, 0xfd, 0xfc, 0xfb, 0xfa, 0xf9, 0xff];
/// The most lists and maps inside each other, so that a file cannot exhaust the stack with them.
const DEEPEST: usize = 128;

/// What follows the mark. The index of a variant is stored, so none may move.
#[derive(Serialize, Deserialize)]
enum Header {
    /// MessagePack follows, of a value whose shape has this fingerprint.
    Named([u8; 4]),
    /// Postcard follows, of a value whose contents have this fingerprint. It is for what
    /// MessagePack cannot tell apart, such as `Some(None)` and `None`.
    Ordered([u8; 4]),
    /// The value could not be stored, for this reason.
    Refused(String),
}

/// How values are written. Any can be read. As a resource, it is what laws write their inputs in.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Encoding {
    /// With the names of fields and variants, and a fingerprint that shows a change of type.
    #[default]
    Described,
    /// As format version 1 has them, for comparing with its files: bare postcard. A value that
    /// does not come back from that is described.
    Bare,
}

impl Encoding {
    pub fn of(world: &World) -> Self {
        world.get_resource().copied().unwrap_or_default()
    }

    /// The bytes of a value. They have been read back, so a value that would be lost is an error.
    pub fn write<T: Serialize + DeserializeOwned>(self, value: &T) -> Result<Vec<u8>, String> {
        if self == Self::Bare
            && let Ok(bytes) = postcard::to_allocvec(value)
            && read::<T>(&bytes).is_ok_and(|copy| of_shape(&copy) == of_shape(value))
        {
            return Ok(bytes);
        }
        let tried = |bytes: Vec<u8>| match read::<T>(&bytes) {
            Ok(_) => Ok(bytes),
            Err(cause) => Err(format!("it does not read back as it was written ({cause})")),
        };
        named(value).and_then(tried).or_else(|cause| ordered(value).and_then(tried).or(Err(cause)))
    }
}

fn start(header: &Header) -> Vec<u8> {
    postcard::to_extend(header, MARK.to_vec()).unwrap_or_default()
}

fn named(value: &impl Serialize) -> Result<Vec<u8>, String> {
    let mut bytes = start(&Header::Named(of_shape(value)?));
    // Serde reads the inside of a tagged or flattened type as human-readable in any format.
    let mut writer = rmp_serde::Serializer::new(&mut bytes).with_struct_map().with_human_readable();
    value.serialize(&mut writer).map_err(|error| error.to_string())?;
    Ok(bytes)
}

fn ordered(value: &impl Serialize) -> Result<Vec<u8>, String> {
    postcard::to_extend(value, start(&Header::Ordered(of_contents(value)?)))
        .map_err(|error| error.to_string())
}

/// Bytes that stand for a value which could not be written. Reading them gives `cause`.
pub(crate) fn refusal(cause: String) -> Vec<u8> {
    start(&Header::Refused(cause))
}

/// Whether the bytes of a value are in a form that format version 1 lacks.
pub(crate) fn is_described(value: &[u8]) -> bool {
    value.starts_with(&MARK)
}

/// Whether there is such a value anywhere in these bytes.
pub(crate) fn holds_described(bytes: &[u8]) -> bool {
    bytes.array_windows().any(|window| *window == MARK)
}

/// Reads a value, and refuses one that was written from a type of another shape.
pub(crate) fn read<T: Serialize + DeserializeOwned>(bytes: &[u8]) -> Result<T, String> {
    let (header, value) = decode(bytes)?;
    let fits = match header {
        Some(Header::Named(stored)) => of_shape(&value)? == stored,
        Some(Header::Ordered(stored)) => of_contents(&value)? == stored,
        _ => true,
    };
    fits.then_some(value).ok_or_else(|| "the stored value has other fields or types".into())
}

/// Reads a value as a migration does, which needs only the fields that it has a use for.
pub(crate) fn read_old<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, String> {
    decode(bytes).map(|(_, value)| value)
}

fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<(Option<Header>, T), String> {
    let (header, mut rest) = match bytes.strip_prefix(&MARK) {
        Some(marked) => take(marked).map(|(header, rest)| (Some(header), rest))?,
        None => (None, bytes),
    };
    let value;
    match header {
        Some(Header::Refused(cause)) => return Err(cause),
        Some(Header::Named(_)) => {
            let mut reader = rmp_serde::Deserializer::new(&mut rest).with_human_readable();
            reader.set_max_depth(DEEPEST);
            value = T::deserialize(&mut reader).map_err(|error| error.to_string())?;
        }
        Some(Header::Ordered(_)) | None => (value, rest) = take(rest)?,
    }
    let too_long = || "the stored value is longer than the type".into();
    rest.is_empty().then_some((header, value)).ok_or_else(too_long)
}

fn take<T: DeserializeOwned>(bytes: &[u8]) -> Result<(T, &[u8]), String> {
    postcard::take_from_bytes(bytes).map_err(|error| error.to_string())
}

/// Whether a value is one `f64` with no field name, which leaves nothing to describe.
pub(crate) fn is_lone_float(value: &impl Serialize) -> bool {
    // The length rules out another shape that happens to have the same fingerprint.
    of_shape(value) == of_shape(&0.0_f64)
        && postcard::to_allocvec(value).is_ok_and(|bytes| bytes.len() == size_of::<f64>())
}
