//! Reads one entry. The clients' keys don't clash, so each is understood in any file.

use crate::{
    Address, Need, OAuthApp, Server, Unusable, bad,
    dialect::{Listed, URL_KEYS},
    fields::Fields,
    server::path_ends_in,
    slugs::last_part,
    variables::{Expander, Place},
    wrapper,
};
use std::collections::BTreeMap;
use toolgate_model::{Transport, api::Client, limits::MAX_CALL_TIMEOUT};

const MAX_ENTRY_BYTES: usize = 64 * 1024;
/// Vendors' snippets often spell these out. The gateway sets them itself, and refuses them.
const PROTOCOL_HEADERS: [&str; 3] = ["connection", "content-type", "mcp-protocol-version"];

pub(crate) fn read(listed: &Listed<'_>, mut expander: Expander<'_>) -> Result<Server, Unusable> {
    let (settings, fields) = (listed.settings, Fields(listed.settings));
    if listed.is_turned_off || settings["disabled"] == true || settings["enabled"] == false {
        return Err(Unusable::Skipped("It is turned off in the client."));
    }
    if settings.to_string().len() > MAX_ENTRY_BYTES {
        return bad("The entry is over the limit of 64 KiB. Shorten it.");
    }
    // The entry that an earlier import printed.
    if listed.name == "toolgate" {
        return Err(Unusable::Skipped("It leads to a Toolgate gateway."));
    }
    let kind = fields.text(&["type", "transport", "transportType"])?.unwrap_or_default();
    let transport = match kind.trim().to_ascii_lowercase().replace(['-', '_'], "").as_str() {
        "" => None,
        "stdio" | "local" => Some(Transport::Stdio),
        "http" | "streamablehttp" | "remote" => Some(Transport::Http),
        "sse" => Some(Transport::Sse),
        _ => return bad("Its `type` is not one that the gateway speaks. Use stdio, http or sse."),
    };
    let mut server = match (fields.text(&URL_KEYS)?, fields.first(&["command"]), transport) {
        (Some(_), Some(_), None) => {
            return bad("It has both a command and a URL. Remove one, or set its `type`.");
        }
        (_, Some(_), None | Some(Transport::Stdio)) => local(fields, &mut expander)?,
        (Some(url), _, None | Some(Transport::Http | Transport::Sse)) => {
            remote(fields, &url, transport, &mut expander)?
        }
        (None, None, _)
            if settings["source"] == "extension" || settings["settings"].is_object() =>
        {
            return Err(Unusable::Skipped("An extension of the editor runs it."));
        }
        (None, None, _) => return bad("It has neither a `command` nor a `url`. Give it one."),
        _ => {
            return bad(
                "Its `type` does not fit: stdio takes a `command`, and the others a `url`.",
            );
        }
    };
    if matches!(server.address, Address::Url(_)) {
        server
            .values
            .retain(|name, _| !PROTOCOL_HEADERS.iter().any(|own| name.eq_ignore_ascii_case(own)));
    }
    server.timeout_seconds = timeout_seconds(fields, expander.client);
    server.include_tools = fields.list(&["includeTools", "enabled_tools"])?;
    let excluded = fields.list(&["excludeTools", "disabled_tools", "disabledTools"])?;
    server.exclude_tools.extend(excluded.unwrap_or_default());
    Ok(expander.finish(server))
}

fn timeout_seconds(fields: Fields<'_>, client: Option<Client>) -> Option<u64> {
    let (key, value) = fields.first(&["tool_timeout_sec", "timeout"])?;
    let number = value.as_f64().filter(|number| *number > 0.0)?;
    // Less than a second is nobody's time-out, so a small number is in seconds for any client.
    let is_seconds = key != "timeout" || client == Some(Client::Zed) || number < 1000.0;
    let seconds = if is_seconds { number } else { number / 1000.0 };
    Some((seconds.ceil() as u64).min(MAX_CALL_TIMEOUT.as_secs()))
}

pub(crate) fn at_url(url: &str, expander: &mut Expander<'_>) -> Result<Server, Unusable> {
    let expanded = expander.expand(url.trim(), Place::Address)?;
    let lower = expanded.to_ascii_lowercase();
    let is_pending = expanded == url.trim() && url.trim().starts_with('$');
    let is_web = lower.starts_with("http://") || lower.starts_with("https://");
    if !(is_web || is_pending || expanded.starts_with("${")) {
        return bad("Its URL must start with https:// or http://. Correct it.");
    }
    Ok(Server::at(Address::Url(expanded)))
}

fn remote(
    fields: Fields<'_>,
    url: &str,
    transport: Option<Transport>,
    expander: &mut Expander<'_>,
) -> Result<Server, Unusable> {
    let mut server = at_url(url, expander)?;
    let is_http = transport.is_some() || fields.first(&["httpUrl"]).is_some();
    if transport == Some(Transport::Sse) {
        server.require_sse();
    } else if is_http {
        server.transport = Transport::Http;
    } else if expander.client == Some(Client::GeminiCli) && !path_ends_in(url, "/mcp") {
        server.transport = Transport::Sse;
    }
    for (name, value) in fields.pairs(&["headers", "http_headers"])? {
        server.values.insert(name, expander.expand(&value, Place::Value)?);
    }
    for (name, variable) in fields.pairs(&["env_http_headers"])? {
        let value = expander.take(Need::Variable(&variable), None)?;
        server.values.insert(name, value.unwrap_or_default());
    }
    let token = match fields.text(&["bearer_token_env_var"])? {
        Some(variable) => Some(expander.take(Need::Variable(&variable), None)?.unwrap_or_default()),
        None => fields.text(&["bearer_token"])?,
    };
    server.values.extend(token.map(|token| ("Authorization".into(), format!("Bearer {token}"))));
    if fields.first(&["headersHelper"]).is_some() {
        server
            .warnings
            .push("Its `headersHelper` is not run, so those headers are left out.".into());
    }
    let app = fields.first(&["oauth", "auth"]).map_or(fields, |(_, app)| Fields(app));
    server.app = oauth_app(app, expander)?;
    Ok(server)
}

pub(crate) fn oauth_app(
    fields: Fields<'_>,
    expander: &mut Expander<'_>,
) -> Result<OAuthApp, Unusable> {
    let mut text = |keys: &[&'static str]| -> Result<_, Unusable> {
        fields.text(keys)?.map(|text| expander.expand(&text, Place::Value)).transpose()
    };
    let client_id = text(&["clientId", "client_id", "CLIENT_ID"])?;
    let client_secret = text(&["clientSecret", "client_secret", "CLIENT_SECRET"])?;
    let keys = ["scopes", "scope"];
    let scopes = match fields.first(&keys).and_then(|(_, scopes)| scopes.as_str()) {
        Some(spaced) => Some(spaced.split_whitespace().map(str::to_owned).collect()),
        None => fields.list(&keys)?,
    };
    Ok(OAuthApp { client_id, client_secret, scopes })
}

fn local(entry: Fields<'_>, expander: &mut Expander<'_>) -> Result<Server, Unusable> {
    // Zed's older form nests these.
    let is_nested = entry.0["command"].is_object();
    let fields = if is_nested { Fields(&entry.0["command"]) } else { entry };
    let (words, env) = (words(fields)?, environment(fields, expander)?);
    if let Some(arguments) = wrapper::arguments(&words) {
        return wrapper::unwrapped(arguments, &env, expander);
    }
    let words = words.iter().map(|word| expander.expand(word, Place::Word(&env)));
    let mut words = words.collect::<Result<Vec<_>, _>>()?;
    let cwd = fields.text(&["cwd"])?;
    let mut cwd = cwd.map(|cwd| expander.expand(&cwd, Place::Address)).transpose()?;
    expander.host.anchor(&mut words, &mut cwd, expander.project);
    Ok(Server { values: env, cwd, ..Server::at(Address::Command(words)) })
}

/// The program and its arguments; never empty.
fn words(fields: Fields<'_>) -> Result<Vec<String>, Unusable> {
    let program = fields.text(&["command", "path"])?.unwrap_or_default();
    let arguments = fields.list(&["args"])?.unwrap_or_default();
    let program = program.trim();
    // Cursor takes a whole command line here. A path, though, may hold spaces.
    let is_line = program.split_once(' ').is_some_and(|(first, rest)| {
        let has_arguments = rest.starts_with(['-', '/']) || wrapper::is_launcher(first);
        !first.contains(['/', '\\']) || (arguments.is_empty() && has_arguments)
    });
    let mut words = match is_line {
        true => shlex::split(program).unwrap_or_default(),
        false => vec![program.to_owned()],
    };
    if words.first().is_none_or(String::is_empty) {
        return bad("Its `command` is empty, or has a quote that is not closed. Correct it.");
    }
    words.extend(arguments);
    // Windows needs this around `npx`, and the gateway's machine has no such program.
    let shell = last_part(&words[0]).to_ascii_lowercase();
    if matches!(&*shell, "cmd" | "cmd.exe")
        && words.len() > 2
        && words[1].eq_ignore_ascii_case("/c")
    {
        words.drain(..2);
        if let [line] = &words[..]
            && !line.contains('\\')
        {
            words = shlex::split(line).filter(|split| !split.is_empty()).unwrap_or(words);
        }
    }
    Ok(words)
}

fn environment(
    fields: Fields<'_>,
    expander: &mut Expander<'_>,
) -> Result<BTreeMap<String, String>, Unusable> {
    let mut env = BTreeMap::new();
    if let Some(path) = fields.text(&["envFile"])? {
        let path = expander.expand(&path, Place::Address)?;
        let text = expander.take(Need::File(&path), None)?.unwrap_or_default();
        env.extend(text.lines().filter_map(assignment));
    }
    for name in fields.list(&["env_vars"])?.unwrap_or_default() {
        let value = expander.take(Need::Variable(&name), None)?;
        env.insert(name, value.unwrap_or_default());
    }
    for (name, value) in fields.pairs(&["env"])? {
        env.insert(name, expander.expand(&value, Place::Value)?);
    }
    Ok(env)
}

/// A line of a `.env` file. Libraries for those also expand the running process's variables.
fn assignment(line: &str) -> Option<(String, String)> {
    let (name, value) = line.trim().split_once('=').filter(|(name, _)| !name.starts_with('#'))?;
    let (name, value) = (name.trim_start_matches("export ").trim(), value.trim());
    let quoted = |quote: char| Some(value.strip_prefix(quote)?.rsplit_once(quote)?.0);
    let value = (quoted('"').map(|text| text.replace("\\n", "\n")))
        .or_else(|| quoted('\'').map(str::to_owned))
        .or_else(|| value.split(" #").next().map(|text| text.trim_end().to_owned()))?;
    Some((name.to_owned(), value))
}
