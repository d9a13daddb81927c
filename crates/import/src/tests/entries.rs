use super::{lines, try_read};
use serde_json::{Value, json};

fn one(entry: &Value) -> String {
    lines(&json!({"mcpServers": {"a": entry}}).to_string()).remove(0)
}

#[test]
fn mcp_remote_is_unwrapped_however_it_is_started() {
    for (line, expected) in [
        ("npx mcp-remote https://a.example/mcp 3334 --debug", "Http https://a.example/mcp"),
        ("/usr/bin/mcp-remote https://a.example --transport sse-only", "Sse https://a.example"),
        (
            "npx -p mcp-remote@1 mcp-remote --header K:v https://a.example",
            "Http https://a.example [K=v]",
        ),
        ("cmd /c npx.cmd -y mcp-remote https://a.example", "Http https://a.example"),
        (
            "pnpm dlx mcp-remote https://a.example --header K:${NONE}",
            "Http https://a.example [K=${NONE}] ?NONE",
        ),
        ("npx --registry https://b.example mcp-remote https://a.example", "Http https://a.example"),
        ("npx -p mcp-remote other", "Stdio npx|-p|mcp-remote|other"),
        ("npx other mcp-remote", "Stdio npx|other|mcp-remote"),
    ] {
        let words: Vec<_> = line.split(' ').collect();
        assert_eq!(one(&json!({"command": words[0], "args": words[1..]})), format!("a {expected}"));
    }
    assert_eq!(one(&json!({"command": "cmd", "args": ["/c", "npx -y a"]})), "a Stdio npx|-y|a");
}

#[test]
fn a_whole_line_is_split_and_a_path_with_spaces_is_not() {
    for (command, expected) in [
        ("npx -y a", "npx|-y|a"),
        ("/usr/bin/npx a", "/usr/bin/npx|a"),
        ("/opt/bin/uv run 'my server'", "/opt/bin/uv|run|my server"),
        ("/opt/My Tools/server", "/opt/My Tools/server"),
    ] {
        assert_eq!(one(&json!({"command": command})), format!("a Stdio {expected}"));
    }
}

#[test]
fn only_the_hosts_values_are_put_in_and_only_once() {
    for (value, expected) in [
        ("${NESTED}", "[K=${TOKEN}]"),
        ("${PATH}", "[K=${PATH}] ?PATH"),
        ("${file:Cargo.toml}", "[K=${file:Cargo.toml}] ?file:Cargo.toml"),
        ("${NONE:-}x", "[K=x]"),
        ("Bearer $TOKEN", "[K=Bearer t0k]"),
        ("a$TOKEN 50% ${ $", "[K=a$TOKEN 50% ${ $]"),
    ] {
        assert_eq!(
            one(&json!({"command": "c", "env": {"K": value}})),
            format!("a Stdio c {expected}")
        );
    }
    let shell = json!({"command": "sh", "args": ["-c", "run ${OWN}"], "env": {"OWN": "1"}});
    assert_eq!(one(&shell), "a Stdio sh|-c|run ${OWN} [OWN=1]");
}

#[test]
fn a_bad_entry_says_why_and_repeats_no_value() {
    for (entry, cause) in [
        (json!("s3cret"), "neither"),
        (json!({"url": "s3cret"}), "https://"),
        (json!({"url": "https://a.example", "command": "c"}), "both"),
        (json!({"type": "s3cret", "url": "https://a.example"}), "`type`"),
        (json!({"type": "sse", "command": "c"}), "does not fit"),
        (json!({"command": "c", "args": "s3cret"}), "`args`"),
        (json!({"command": "c", "env": {"K": ["s3cret"]}}), "`env`"),
        (json!({"command": "npx", "args": ["mcp-remote"]}), "without a URL"),
        (json!({"command": "c", "args": ["${TOKEN}".repeat(300)]}), "256"),
        (json!({"command": "c".repeat(70_000)}), "64 KiB"),
    ] {
        let line = one(&entry);
        assert!(
            line.starts_with("a bad") && line.contains(cause) && !line.contains("s3cret"),
            "{line}"
        );
    }
}

#[test]
fn an_unreadable_file_names_the_place_and_repeats_no_value() {
    let deep = format!("{{\"a\":{}", "[".repeat(100_000));
    for (text, cause) in [
        ("{\n\"mcpServers\": {\"a\": s3cret}}", "line 2"),
        ("{\"a\": \"C:\\Users\\s3cret\"}", "line 1"),
        ("[mcp_servers.a]\r\nurl = s3cret", "line 2, column 7"),
        ("{\"theme\": \"s3cret\"}", "no MCP servers"),
        ("", "no MCP servers"),
        (&deep, "depth"),
    ] {
        let message = try_read(text).err().unwrap().message;
        assert!(message.contains(cause) && !message.contains("s3cret"), "{message}");
    }
}

#[test]
fn the_gateways_own_entry_is_skipped() {
    assert_eq!(
        lines("[mcp_servers.toolgate]\nurl = 'https://a.example/mcp'"),
        ["toolgate skipped"]
    );
}

#[test]
fn copied_parts_and_other_places_are_read() {
    for text in [
        r#""mcpServers": {"a": {"command": "c"}},"#,
        r#"{"a": {"command": "c"}}"#,
        "```json\n{\"a\": {\"command\": \"c\", \"type\": \"Stdio \"}}\n```\n",
        r#"{"x": "\\ud83d \ud83d\ude00 \ude00", "servers": {"a": {"command": "c"}}}"#,
        r#"{"mcp": {"servers": {"a": {"command": "c"}}}}"#,
        r#"{"mcpServers": {"//": "remark", "a": {"command": "c"}}}"#,
        r#"{"history": ["cut in a pair \ud83d"], "mcpServers": {"a": {"command": "c"}}}"#,
    ] {
        assert_eq!(lines(text), ["a Stdio c"], "{text}");
    }
}

#[test]
fn headers_that_the_gateway_sets_itself_are_left_out() {
    let headers =
        json!({"Content-Type": "application/json", "MCP-Protocol-Version": "1", "K": "v"});
    let remote = json!({"url": "https://a.example", "headers": headers});
    assert_eq!(one(&remote), "a Http https://a.example [K=v]");
    let wrapped = "mcp-remote https://a.example --header content-type:application/json";
    assert_eq!(one(&json!({"command": wrapped})), "a Http https://a.example");
    assert_eq!(
        one(&json!({"command": "c", "env": {"CONNECTION": "v"}})),
        "a Stdio c [CONNECTION=v]"
    );
}
