//! Whether an entered endpoint is one that is stored, without confirming a guess at a password.

use super::{Address, Draft, shown_url};
use crate::credentials::{MASK, in_command, in_url, inside, is_plain, is_token_like, masked};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Likeness {
    Same,
    /// The same address, with another token, folder, header or variable.
    OtherValues,
    Unrelated,
}

/// A random token stays, as nobody can guess it.
fn unguessable(text: &str, mut tokens: Vec<&str>) -> String {
    tokens.retain(|token| !token.rsplit(' ').next().is_some_and(is_token_like));
    masked(text, &tokens)
}

impl Draft {
    /// Values that were added to `self` since, such as a token, make no difference.
    pub(crate) fn likeness(&self, entered: &Self) -> Likeness {
        if self.shown_address() != entered.shown_address() {
            return Likeness::Unrelated;
        }
        let is_stored =
            |name: &String| self.comparable_value(name) == entered.comparable_value(name);
        let is_same = self.comparable_address() == entered.comparable_address()
            && entered.values.keys().all(is_stored);
        if is_same { Likeness::Same } else { Likeness::OtherValues }
    }

    /// Whether they are the same in every part, and no part had to be left uncompared.
    pub(crate) fn is_surely(&self, entered: &Self) -> bool {
        let values = self.values.keys().filter_map(|name| self.comparable_value(name));
        self.likeness(entered) == Likeness::Same
            && self.values.len() == entered.values.len()
            && !values.chain(self.comparable_address()).any(|text| text.contains(MASK))
    }

    fn shown_address(&self) -> Vec<String> {
        match &self.address {
            Address::Url(url) => vec![shown_url(url)],
            Address::Command(command) => command.shown(),
        }
    }

    fn comparable_address(&self) -> Vec<String> {
        match &self.address {
            Address::Url(url) => vec![unguessable(url.expose(), in_url(url.expose()))],
            Address::Command(command) => {
                let words = command.exposed();
                let pairs = words.iter().zip(in_command(&words));
                let words = pairs.map(|(word, tokens)| unguessable(word, tokens));
                words.chain(command.cwd.clone()).collect()
            }
        }
    }

    fn comparable_value(&self, name: &str) -> Option<String> {
        let value = self.values.get(name)?;
        let whole = value.whole();
        let mut tokens = inside(&whole);
        if tokens.is_empty() && (value.by_name || !is_plain(name, &whole)) {
            tokens.push(&whole);
        }
        Some(unguessable(&whole, tokens))
    }
}
