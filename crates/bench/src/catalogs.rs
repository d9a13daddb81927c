//! As many servers as are asked for, no two with the same tools.

use fastrand::Rng;
use serde_json::{Map, Value, json};

const TOOLS: usize = 50;
const READS: [&str; 5] = ["get", "list", "search", "count", "describe"];
const WRITES: [&str; 3] = ["create", "update", "delete"];
const THINGS: &str = "account alert asset badge board branch budget campaign channel cluster \
    comment contact contract coupon course dashboard deal device document domain event expense \
    folder forecast incident invoice issue lead ledger meeting metric milestone order page payment \
    pipeline policy product project queue receipt release report review room route shipment \
    sprint survey task ticket vendor warehouse";
const KINDS: &str = "active archived billing draft external featured internal linked monthly \
    nested overdue pending public recent regional scheduled shared starred weekly";
const FIELDS: &str = "owner status label region priority source category title summary currency \
    language cursor parent version reference";

fn pick(rng: &mut Rng, words: &'static str) -> &'static str {
    rng.choice(Vec::from_iter(words.split(' '))).unwrap_or_default()
}

/// Five in eight only read. Each tool answers with its argument `text`.
pub fn tools(number: u64) -> Value {
    let (mut rng, mut tools) = (Rng::with_seed(number), Map::new());
    while tools.len() < TOOLS {
        let verb = rng.choice([&READS[..], &WRITES].concat()).unwrap_or_default();
        let (kind, thing) = (pick(&mut rng, KINDS), pick(&mut rng, THINGS));
        let name = format!("{verb}_{kind}_{thing}");
        tools.insert(name.clone(), tool(&mut rng, &name, READS.contains(&verb)));
    }
    tools.into_values().collect()
}

fn tool(rng: &mut Rng, name: &str, reads: bool) -> Value {
    let mut properties = Map::from_iter([("text".into(), json!({"type": "string"}))]);
    for _ in 0..rng.usize(1..12) {
        let (field, thing) = (pick(rng, FIELDS), pick(rng, THINGS));
        let description =
            format!("The {field} of the {thing}, as its {} has it.", pick(rng, THINGS));
        let kind = rng.choice(["string", "string", "integer", "boolean"]);
        properties.insert(field.into(), json!({"type": kind, "description": description}));
    }
    let mut description = format!("{}.", name.replace('_', " "));
    for _ in 0..rng.usize(1..6) {
        let (field, kind, thing) = (pick(rng, FIELDS), pick(rng, KINDS), pick(rng, THINGS));
        description += &format!(" The answer has the {field} of each {kind} {thing}.");
    }
    json!({
        "name": name,
        "description": description,
        "annotations": {"readOnlyHint": reads},
        "inputSchema": {"type": "object", "properties": properties},
    })
}
