//! What may be shown of an entry.

use super::exposure;
use crate::{
    credentials::{MASK, in_command, in_url, is_plain, masked},
    error::listed,
    input::is_name_byte,
};
use toolgate_import::{Address, Entry, Server, Unusable};
use toolgate_model::api::{ImportEntry, ImportStatus, Problem};

/// Shorter text turns up in an address by chance.
pub(super) const MIN_HIDDEN_BYTES: usize = 4;

pub fn preview_entry(entry: &Entry) -> ImportEntry {
    let problem =
        |code: &str, message: &str| Problem { code: code.into(), message: message.into() };
    let (status, problem) = match &entry.server {
        Ok(server) if server.missing.is_empty() => match exposure::refusal(server) {
            None => (ImportStatus::Ready, None),
            refusal => (ImportStatus::Failed, refusal),
        },
        Ok(server) => {
            let names = listed(&Vec::from_iter(&server.missing));
            let message = format!("It needs a value for {names}. Supply that, and import again.");
            (ImportStatus::Incomplete, Some(problem("missing_value", &message)))
        }
        Err(Unusable::Skipped(why)) => (ImportStatus::Skipped, Some(problem("skipped", why))),
        Err(Unusable::Bad(why)) => (ImportStatus::Failed, Some(problem("bad_entry", why))),
    };
    let server = entry.server.as_ref().ok();
    let (url, command) = server.map(address).unwrap_or_default();
    // A value may have ended up in a name.
    let name =
        |name: &String| if name.bytes().all(is_name_byte) { name.clone() } else { MASK.into() };
    ImportEntry {
        name: entry.name.clone(),
        project: entry.project.clone(),
        slug: entry.slug.clone(),
        status,
        transport: server.map(|server| server.transport),
        url,
        command,
        values: server.iter().flat_map(|server| server.values.keys()).map(name).collect(),
        missing: server.iter().flat_map(|server| server.missing.clone()).collect(),
        problem,
        warnings: server.iter().flat_map(|server| server.warnings.clone()).collect(),
        server: None,
    }
}

/// Besides what looks like a token, this hides what a variable or header shows to be a secret.
fn address(server: &Server) -> (Option<String>, Option<Vec<String>>) {
    let named = server.inserted.iter().map(|(name, value)| (name, value)).chain(&server.values);
    let is_secret = |name: &str, value: &str| {
        value.len() >= MIN_HIDDEN_BYTES
            && !value.contains("://")
            && (name.starts_with("file:") || !is_plain(name, value))
    };
    let secrets = named.filter(|(name, value)| is_secret(name, value)).map(|(_, value)| value);
    let secrets: Vec<_> = secrets.map(String::as_str).collect();
    match &server.address {
        Address::Url(url) => (Some(hidden(url, in_url(url), &secrets)), None),
        Address::Command(words) => {
            let words = Vec::from_iter(words.iter().map(String::as_str));
            let pairs = words.iter().zip(in_command(&words));
            (None, Some(pairs.map(|(word, tokens)| hidden(word, tokens, &secrets)).collect()))
        }
    }
}

/// Both kinds are found in the whole text, as masking one first could disguise the other.
fn hidden<'a>(text: &'a str, mut tokens: Vec<&'a str>, secrets: &[&str]) -> String {
    tokens.extend(secrets.iter().flat_map(|secret| text.matches(*secret)));
    tokens.sort_by_key(|token| token.as_ptr());
    masked(text, &tokens)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_that_overlap_a_token_or_its_flag_are_all_hidden() {
        let text = r#"{"a": {"command": "run", "env": {"AUTH": "token", "PASSWORD": "one&two"},
            "args": ["--token", "weak", "https://a.example?key=one&two&page=2"]}}"#;
        let read = toolgate_import::read(text, "", None, &std::collections::BTreeMap::new());
        let shown = preview_entry(&read.unwrap().entries[0]).command.unwrap();
        assert_eq!(shown, ["run", "--****", "****", "https://a.example?key=****&page=2"]);
    }
}
