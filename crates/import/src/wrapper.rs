//! Turns a command that runs `mcp-remote` into the remote server that it wraps.

use crate::{
    Need, Server, Unusable, bad,
    entry::{at_url, oauth_app},
    fields::Fields,
    slugs::last_part,
    variables::{Expander, Place},
};
use serde_json::Value;
use std::collections::BTreeMap;
use toolgate_model::Transport;

const RUNNERS: [&str; 7] = ["npx", "bunx", "pnpx", "pnpm", "yarn", "npm", "bun"];
const OTHER_LAUNCHERS: [&str; 9] =
    ["deno", "docker", "env", "node", "pipx", "python", "python3", "uv", "uvx"];
/// A runner's flags whose value is the next word.
const RUNNER_OPTIONS: [&str; 7] =
    ["-p", "--package", "--cache", "--loglevel", "--prefix", "--registry", "--userconfig"];
/// Flags that take no value, apart from those in `UNSUPPORTED`.
const SWITCHES: &str = "-- -y --allow-http --debug --device-code --disable-cookies \
    --disable-resource-parameter --enable-proxy --ipv4 --keep-alive --no-oauth --silent \
    --skip-issuer-metadata-validation";
/// Without these, the gateway would sign in as something else.
const UNSUPPORTED: [&str; 3] = ["--header-command", "--client-credentials", "--use-id-token"];
const LEFT_OUT: [&str; 5] = [
    "--authorization-server",
    "--authorize-param",
    "--disable-resource-parameter",
    "--resource",
    "--token-endpoint",
];

fn program(word: &str) -> &str {
    last_part(word).trim_end_matches(".cmd").trim_end_matches(".exe")
}

/// Whether `path` ends in a program that is always given something to run.
pub(crate) fn is_launcher(path: &str) -> bool {
    RUNNERS.contains(&program(path)) || OTHER_LAUNCHERS.contains(&program(path))
}

/// What follows `mcp-remote`, if that is what the command runs.
pub(crate) fn arguments(words: &[String]) -> Option<&[String]> {
    let is_wrapper = |word: &str| word == "mcp-remote" || word.starts_with("mcp-remote@");
    let (first, mut rest) = words.split_first()?;
    if program(first) == "mcp-remote" {
        return Some(rest);
    }
    RUNNERS.contains(&program(first)).then_some(())?;
    loop {
        let (word, after) = rest.split_first()?;
        rest = match word.as_str() {
            word if is_wrapper(word) => return Some(after),
            option if RUNNER_OPTIONS.contains(&option) => after.get(1..)?,
            "dlx" | "exec" | "x" => after,
            flag if flag.starts_with('-') => after,
            _ => return None,
        };
    }
}

pub(crate) fn unwrapped(
    arguments: &[String],
    env: &BTreeMap<String, String>,
    expander: &mut Expander<'_>,
) -> Result<Server, Unusable> {
    let (mut url, mut flags, mut words) = (None, Vec::new(), arguments.iter().map(String::as_str));
    while let Some(word) = words.next() {
        if UNSUPPORTED.contains(&word) {
            return bad(format!(
                "The gateway has no counterpart of mcp-remote's {word}. Add this server by hand."
            ));
        } else if SWITCHES.split(' ').any(|switch| switch == word) {
            flags.push((word, ""));
        } else if word.starts_with("--") {
            flags.push(word.split_once('=').unwrap_or_else(|| (word, words.next().unwrap_or(""))));
        } else {
            url = url.or(Some(word));
        }
    }
    let Some(url) = url else { return bad("It runs mcp-remote without a URL. Add the URL.") };
    let mut server = at_url(url, expander)?;
    for (flag, value) in flags {
        match (flag, value) {
            ("--header", line) => header(&mut server, line, env, expander)?,
            ("--header-file", path) => {
                let text = file(path, expander)?.unwrap_or_default();
                for line in text.lines().map(str::trim) {
                    if !line.is_empty() && !line.starts_with('#') {
                        header(&mut server, line, env, expander)?;
                    }
                }
            }
            ("--transport", "sse-only") => server.require_sse(),
            ("--transport", "sse-first") => server.transport = Transport::Sse,
            ("--transport", "http-only") => server.transport = Transport::Http,
            ("--ignore-tool", pattern) => server.exclude_tools.push(pattern.to_owned()),
            ("--static-oauth-client-info" | "--static-oauth-client-metadata", _) => {
                let text = match value.strip_prefix('@') {
                    Some(path) => file(path, expander)?.unwrap_or_else(|| "{}".to_owned()),
                    None => expander.expand(value, Place::Wrapped(env))?,
                };
                let Ok(json) = serde_json::from_str::<Value>(&text) else {
                    return bad(format!("The value of {flag} is not JSON. Correct it."));
                };
                let (new, app) = (oauth_app(Fields(&json), expander)?, &mut server.app);
                app.client_id = new.client_id.or(app.client_id.take());
                app.client_secret = new.client_secret.or(app.client_secret.take());
                app.scopes = new.scopes.or(app.scopes.take());
            }
            _ if LEFT_OUT.contains(&flag) => server.warnings.push(format!(
                "mcp-remote's {flag} is left out. If the sign-in fails, edit the server's sign-in."
            )),
            _ => {}
        }
    }
    Ok(server)
}

fn file(path: &str, expander: &mut Expander<'_>) -> Result<Option<String>, Unusable> {
    let path = expander.expand(path, Place::Address)?;
    expander.take(Need::File(&path), None)
}

fn header(
    server: &mut Server,
    line: &str,
    env: &BTreeMap<String, String>,
    expander: &mut Expander<'_>,
) -> Result<(), Unusable> {
    let line = expander.expand(line, Place::Wrapped(env))?;
    match line.split_once(':') {
        // The whole header is a variable that is not set, and is reported as that.
        _ if line.starts_with("${") => {}
        Some((name, value)) => drop(server.values.insert(name.trim().into(), value.trim().into())),
        None => return bad("A header for mcp-remote has no colon. Write it as `Name: value`."),
    }
    Ok(())
}
