//! W3C Trace Context.

use http::{HeaderMap, HeaderName, HeaderValue};
use toolgate_model::random_bytes;

/// The names of the headers, and of the keys in `_meta`.
pub const TRACEPARENT: &str = "traceparent";
pub const TRACESTATE: &str = "tracestate";
static PARENT_HEADER: HeaderName = HeaderName::from_static(TRACEPARENT);
const MOST_STATE_BYTES: usize = 512;
const SAMPLED: u8 = 1;

/// Names one span of one trace.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Context {
    pub(super) trace_id: [u8; 16],
    pub(super) span_id: [u8; 8],
    pub(super) flags: u8,
    /// Printable ASCII, or empty.
    pub state: String,
}

/// What a request says of its trace, in each of the two places for that.
#[derive(Clone, Debug, Default)]
pub struct Contexts {
    pub in_meta: Option<Context>,
    pub in_header: Option<Context>,
}

impl Context {
    /// `None` if `parent` is malformed. A malformed or oversized `state` is left out.
    pub fn parse(parent: &str, state: &str) -> Option<Self> {
        let mut fields = parent.split('-');
        let [version] = from_hex(fields.next()?)?;
        let (trace_id, span_id) = (from_hex(fields.next()?)?, from_hex(fields.next()?)?);
        let [flags] = from_hex(fields.next()?)?;
        // A later version may have more fields.
        let is_known = version != 0xff && (version != 0 || fields.next().is_none());
        let is_fit =
            state.len() <= MOST_STATE_BYTES && state.bytes().all(|it| matches!(it, b' '..=b'~'));
        let state = if is_fit { state.to_owned() } else { String::new() };
        (is_known && trace_id != [0; 16] && span_id != [0; 8]).then_some(Self {
            trace_id,
            span_id,
            flags,
            state,
        })
    }

    #[inline]
    pub fn in_headers(headers: &HeaderMap) -> Option<Self> {
        let parent = headers.get(&PARENT_HEADER)?.to_str().ok()?;
        let states = headers.get_all(TRACESTATE).iter().filter_map(|state| state.to_str().ok());
        Self::parse(parent, &states.collect::<Vec<_>>().join(","))
    }

    /// Headers that were configured for a server stay.
    pub fn add_to(&self, headers: &mut HeaderMap) {
        for (name, text) in [(TRACEPARENT, &self.traceparent()), (TRACESTATE, &self.state)] {
            if let Some(value) = HeaderValue::from_str(text).ok().filter(|it| !it.is_empty()) {
                headers.entry(name).or_insert(value);
            }
        }
    }

    pub fn traceparent(&self) -> String {
        format!("00-{}-{}-{:02x}", self.trace(), hex::encode(self.span_id), self.flags)
    }

    /// The id of the trace.
    pub fn trace(&self) -> String {
        hex::encode(self.trace_id)
    }

    pub fn child(&self) -> Self {
        Self { span_id: random_bytes(), ..self.clone() }
    }

    pub fn is_sampled(&self) -> bool {
        self.flags & SAMPLED != 0
    }

    pub(super) fn root() -> Self {
        Self { trace_id: random_bytes(), span_id: random_bytes(), flags: 0, state: String::new() }
    }

    pub(super) fn sampled_if(self, is_sampled: bool) -> Self {
        Self { flags: (self.flags & !SAMPLED) | u8::from(is_sampled), ..self }
    }
}

impl Contexts {
    /// The header is about the HTTP request, which may hold several messages.
    pub fn parent(&self) -> Option<&Context> {
        self.in_meta.as_ref().or(self.in_header.as_ref())
    }
}

fn from_hex<const N: usize>(text: &str) -> Option<[u8; N]> {
    let mut bytes = [0; N];
    hex::decode_to_slice(text, &mut bytes).ok()?;
    (!text.bytes().any(|digit| digit.is_ascii_uppercase())).then_some(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    const PARENT: &str = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01";

    #[test]
    fn only_well_formed_contexts_are_read() {
        let later = format!("cc{}-more", &PARENT[2..]);
        assert_eq!(Context::parse(&later, "").unwrap().traceparent(), PARENT);
        for bad in [
            format!("{PARENT}-more"),
            format!("ff{}", &PARENT[2..]),
            PARENT.to_uppercase(),
            PARENT.replace("b7ad6b7169203331", &"0".repeat(16)),
            PARENT.replace("0af7651916cd43dd8448eb211c80319c", &"0".repeat(32)),
        ] {
            assert_eq!(Context::parse(&bad, ""), None, "{bad}");
        }
        for (state, kept) in [("a=1, b=2", "a=1, b=2"), ("a=\r\nb", ""), (&"a".repeat(513), "")] {
            assert_eq!(Context::parse(PARENT, state).unwrap().state, kept);
        }
    }

    #[test]
    fn whatever_is_read_of_damaged_text_is_written_back_alike() {
        let mut rng = fastrand::Rng::with_seed(11);
        for _ in 0..5000 {
            let mut text: Vec<char> = PARENT.chars().collect();
            let at = rng.usize(2..text.len());
            let new = (0..rng.u8(..3)).map(|_| rng.choice(['-', '0', 'f', 'G', 'é', ' ']).unwrap());
            text.splice(at..=at, new.collect::<Vec<_>>());
            let text = String::from_iter(text);
            assert!(Context::parse(&text, "").is_none_or(|read| read.traceparent() == text));
        }
    }
}
