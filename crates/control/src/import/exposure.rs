//! Refuses an entry whose server would show one of its secrets.

use super::preview::MIN_HIDDEN_BYTES;
use crate::credentials::{ends_in_credential, in_command, in_url, is_plain, masked};
use toolgate_import::{Address, Server};
use toolgate_model::api::Problem;

pub(super) fn refusal(server: &Server) -> Option<Problem> {
    let name = exposed_variable(server)?;
    let message = format!(
        "The value of `{name}` would be shown with the server's address, as nothing there marks it \
         as a secret. Pass it in a header, a variable or after a flag such as --password. If it \
         is no secret, write it in the file."
    );
    Some(Problem { code: "secret_in_address".into(), message })
}

/// A stored address is masked by its look alone, without the names of the variables in it.
fn exposed_variable(server: &Server) -> Option<&str> {
    let (words, tokens) = match &server.address {
        Address::Url(url) => (vec![url.as_str()], vec![in_url(url)]),
        Address::Command(words) => {
            let words = Vec::from_iter(words.iter().map(String::as_str));
            let tokens = in_command(&words);
            (words, tokens)
        }
    };
    // A password that is masked may also be the user's name.
    let is_shown = |value: &str| {
        !tokens.iter().flatten().any(|token| token.contains(value))
            && words.iter().zip(&tokens).any(|(word, tokens)| masked(word, tokens).contains(value))
    };
    let exposed = server.inserted.iter().find(|(name, value)| {
        value.len() >= MIN_HIDDEN_BYTES
            && server.in_address.contains(value)
            && ends_in_credential(name)
            && !is_plain(name, value)
            && is_shown(value.as_str())
    });
    exposed.map(|(name, _)| name.as_str())
}

#[cfg(test)]
mod tests {
    use crate::import::preview_entry;
    use std::collections::BTreeMap;
    use toolgate_model::api::Entered;

    #[test]
    fn a_password_is_refused_only_where_it_would_be_shown() {
        let given: BTreeMap<String, Entered> = [("DB_PASSWORD", "postgres"), ("SHOP", "north")]
            .map(|(name, value)| (name.into(), value.into()))
            .into();
        for (entry, is_refused) in [
            (r#"{"command": "db", "args": ["-p", "${DB_PASSWORD}"]}"#, true),
            (r#"{"url": "https://a.example/${DB_PASSWORD}/mcp"}"#, true),
            (r#"{"command": "db", "args": ["--password", "${DB_PASSWORD}"]}"#, false),
            (r#"{"command": "db", "args": ["postgres://postgres:${DB_PASSWORD}@db/a"]}"#, false),
            (r#"{"command": "postgres", "env": {"PGPASSWORD": "${DB_PASSWORD}"}}"#, false),
            (r#"{"url": "https://a.example/${SHOP}/mcp"}"#, false),
        ] {
            let text = format!(r#"{{"a": {entry}}}"#);
            let read = toolgate_import::read(&text, "", None, &given).unwrap();
            let problem = preview_entry(&read.entries[0]).problem.map(|problem| problem.code);
            assert_eq!(problem.as_deref(), is_refused.then_some("secret_in_address"), "{entry}");
        }
    }
}
