//! Reading and writing the file, and finding the line of a mistake.

use super::format::{Document, FORMAT};
use crate::error::{ApiError, Result};
use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::Value;
use serde_path_to_error::Segment;
use serde_saphyr::{Options, SerializerOptions, Spanned};
use std::{collections::BTreeMap, fmt, sync::Mutex};

const MAX_DEPTH: usize = 24;
const MAX_ALIASES: usize = 10_000;
const MAX_NODES: usize = 500_000;
const MAX_NODES_THROUGH_ALIASES: usize = 100_000;
const MAX_QUOTED_CHARACTERS: usize = 400;
const PLACED: &str = "Line ";

pub(super) fn write(document: &Document) -> Result<String> {
    let mut options = SerializerOptions::default();
    (options.prefer_block_scalars, options.compact_list_indent) = (false, false);
    let tree = serde_json::to_value(document).map_err(ApiError::internal)?;
    serde_saphyr::to_string_with_options(&tree, options).map_err(ApiError::internal)
}

fn options() -> Options {
    let mut options = Options::default();
    // `on` and `off` are modes. A snippet would repeat a secret that was typed by mistake.
    (options.strict_booleans, options.with_snippet) = (true, false);
    let budget = options.budget.get_or_insert_default();
    (budget.max_depth, budget.max_aliases, budget.max_nodes) = (MAX_DEPTH, MAX_ALIASES, MAX_NODES);
    (budget.max_events, budget.enforce_alias_anchor_ratio) = (2 * MAX_NODES, false);
    budget.max_total_scalar_bytes = 2 * toolgate_model::limits::CONFIGURATION_BYTES;
    options.alias_limits.max_total_replayed_events = MAX_NODES_THROUGH_ALIASES;
    options
}

pub(super) fn read(text: &str) -> Result<(Document, Lines)> {
    // A node takes some 200 bytes while it is read, far more than its text.
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _turn = ONE_AT_A_TIME.lock();
    let tree: Value = serde_saphyr::from_str_with_options(text, options()).map_err(|error| {
        let line = error.location().map_or(1, |it| it.line());
        let message = format!("{PLACED}{line}: This can't be read as YAML: {}.", in_words(&error));
        ApiError::invalid("bad_yaml", message)
    })?;
    let lines: Lines = serde_saphyr::from_str_with_options(text, options()).unwrap_or_default();
    if tree["version"] != FORMAT {
        let message = format!(
            "A configuration has `version: {FORMAT}` at its top level. `toolgate export` prints one."
        );
        return Err(lines.root().at("version").mistake("bad_configuration", message));
    }
    match serde_path_to_error::deserialize(tree) {
        Ok(document) => Ok((document, lines)),
        Err(error) => {
            let place = error.path().iter().fold(lines.root(), |place, segment| match segment {
                Segment::Seq { index } => place.at(index),
                Segment::Map { key } | Segment::Enum { variant: key } => place.at(key),
                Segment::Unknown => place,
            });
            Err(place.mistake("bad_configuration", without_value(&error.inner().to_string())))
        }
    }
}

/// Without the library's advice to programmers.
fn in_words(error: &serde_saphyr::Error) -> String {
    let cause = error.without_snippet().to_string();
    if error.budget_breach().is_some() || cause.contains("budget") || cause.contains("limit") {
        return format!(
            "it is past the limits of {MAX_DEPTH} levels, {MAX_ALIASES} aliases, {MAX_NODES} \
             nodes or {MAX_NODES_THROUGH_ALIASES} through aliases. Use fewer, or a file for each team"
        );
    }
    let ends = [" at line ", ", set ", "; use "].into_iter().filter_map(|it| cause.find(it));
    format!("{}. Correct it", printable(&cause[..ends.min().unwrap_or(cause.len())]))
}

/// Serde's message may quote the value, which may be a secret.
fn without_value(cause: &str) -> String {
    if cause.starts_with("unknown field") || cause.starts_with("missing field") {
        return format!("There is a mistake: {}.", printable(cause));
    }
    let expected = cause.rsplit_once("expected ").map_or("another", |(_, expected)| expected);
    let expected =
        if expected.starts_with("struct ") { "fields, or `{}` for none" } else { expected };
    format!("The value is not valid: expected {}.", printable(expected))
}

fn printable(text: &str) -> String {
    text.chars().filter(|letter| !letter.is_control()).take(MAX_QUOTED_CHARACTERS).collect()
}

/// By key or index, the line of each part of a value, and the lines within that part.
#[derive(Default)]
pub(super) struct Lines(BTreeMap<String, (u64, Lines)>);

/// A part of the file. One that the file lacks has the line of what would hold it.
#[derive(Clone)]
pub(super) struct Place<'a> {
    pub(super) line: u64,
    path: String,
    within: Option<&'a Lines>,
}

impl Lines {
    pub(super) fn root(&self) -> Place<'_> {
        Place { line: 1, path: String::new(), within: Some(self) }
    }
}

impl Place<'_> {
    pub(super) fn at(&self, key: impl fmt::Display) -> Self {
        let key = key.to_string();
        let found = self.within.and_then(|lines| lines.0.get(&key));
        Self {
            line: found.map_or(self.line, |(line, _)| *line),
            path: if self.path.is_empty() { key } else { format!("{}.{key}", self.path) },
            within: found.map(|(_, lines)| lines),
        }
    }

    /// An error that names its line already keeps it.
    pub(super) fn locate(&self, error: ApiError) -> ApiError {
        if error.message.starts_with(PLACED) {
            return error;
        }
        ApiError { message: self.remark(&error.message), ..error }
    }

    pub(super) fn mistake(&self, code: &'static str, message: impl Into<String>) -> ApiError {
        self.locate(ApiError::invalid(code, message))
    }

    pub(super) fn remark(&self, text: &str) -> String {
        format!("{PLACED}{}, at {}: {text}", self.line, printable(&self.path))
    }
}

impl<'de> Deserialize<'de> for Lines {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        deserializer.deserialize_any(Self::default())
    }
}

macro_rules! without_parts {
    ($($visit:ident($($kind:ty)?))*) => {
        $(fn $visit<E: de::Error>(self $(, _: $kind)?) -> std::result::Result<Self, E> {
            Ok(self)
        })*
    };
}

impl<'de> Visitor<'de> for Lines {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("any value")
    }

    without_parts! {
        visit_bool(bool) visit_i64(i64) visit_u64(u64) visit_f64(f64) visit_str(&str)
        visit_unit() visit_none()
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> std::result::Result<Self, A::Error> {
        while let Some(item) = items.next_element::<Spanned<Self>>()? {
            self.0.insert(self.0.len().to_string(), (item.referenced.line(), item.value));
        }
        Ok(self)
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> std::result::Result<Self, A::Error> {
        while let Some((key, value)) = map.next_entry::<Spanned<String>, Self>()? {
            self.0.insert(key.value, (key.referenced.line(), value));
        }
        Ok(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::service::configuration::format::{SecretEntry, TeamEntry};

    #[test]
    fn any_text_survives_as_a_key_and_as_a_value() {
        let pieces = [
            "<<", "on", "null", "~", "1e3", "0x1F", "007", "true", " ", ":", "#", "- ", "\n", "\r",
            "\t", "'", "\"", "\\", "&a", "*a", "!", "@", "---", "é", "\u{2028}", "\u{feff}",
            "\u{1b}", "\u{85}", "{", "]", ",", "word", ".inf", "%", "|", "?", "1_0",
        ];
        let mut random = fastrand::Rng::with_seed(1);
        let mixed = (0..500).map(|_| {
            (0..random.usize(..5)).map(|_| pieces[random.usize(..pieces.len())]).collect::<String>()
        });
        for text in mixed.chain(pieces.map(String::from)).chain(["long name ".repeat(200)]) {
            let secret = SecretEntry { env: Some(text.clone()), ..SecretEntry::default() };
            let team = TeamEntry { secrets: Some([(text, secret)].into()), ..TeamEntry::default() };
            let document =
                Document { version: 1, teams: [("a".into(), team)].into(), ..Document::default() };
            let yaml = write(&document).unwrap();
            assert_eq!(read(&yaml).expect(&yaml).0.teams, document.teams, "{yaml}");
        }
    }

    #[test]
    fn a_mistake_gets_its_line_but_not_its_value_back() {
        let servers = "version: 1\nteams:\n  a:\n    servers:\n      crm:\n        name: x\n";
        for (rest, cause) in [
            ("        ulr: marker", "unknown field `ulr`"),
            ("        name: marker", "duplicate"),
            ("        stateless: marker", "expected a boolean"),
            ("        transport: marker", "`http`"),
            ("        url: {value: marker}", "one of `secret`"),
            ("        url: marker: marker", "YAML"),
            ("        command: [a, {marker: marker}]", "command.1"),
        ] {
            let message = read(&format!("{servers}{rest}\n")).err().unwrap().message;
            assert!(message.starts_with("Line 7") && message.contains(cause), "{message}");
            assert!(!message.contains("marker"), "{message}");
        }
    }

    #[test]
    fn nesting_and_aliases_have_limits() {
        let mut bomb = String::from("a0: &a0 [x, x]\n");
        for level in 1..9 {
            let copies = vec![format!("*a{}", level - 1); 20].join(", ");
            bomb += &format!("a{level}: &a{level} [{copies}]\n");
        }
        for text in [bomb, "[".repeat(100_000), "version: 1\n---\nversion: 1\n".into()] {
            assert_eq!(read(&text).err().unwrap().code, "bad_yaml");
        }
    }
}
