//! Reads the spans that were posted to a receiver, by the field numbers of OTLP's `trace.proto`.

use bytes::{Buf, Bytes};
use serde_json::{Value, json};
use toolgate_testkit::Receiver;

/// Each is one object, of its fields, its attributes and those of its resource.
pub fn spans(receiver: &Receiver) -> Vec<Value> {
    let mut all = Vec::new();
    for group in receiver.posts().iter().flat_map(|post| fields(&post.bytes, 1)) {
        for span in fields(&first(&group, 2), 2) {
            let id = |number| hex::encode(first(&span, number));
            let time = |number| first(&span, number).get_u64_le();
            let mut read = json!({
                "trace": id(1), "id": id(2), "state": text(&span, 3), "parent": id(4),
                "name": text(&span, 5), "kind": first(&span, 6).get_u64(),
                "start": time(7), "end": time(8), "failed": !first(&span, 15).is_empty(),
                "link": hex::encode(first(&first(&span, 13), 2)),
            });
            for pair in fields(&span, 9).into_iter().chain(fields(&first(&group, 1), 1)) {
                read[text(&pair, 1)] = text(&first(&pair, 2), 1).into();
            }
            all.push(read);
        }
    }
    all
}

fn text(message: &Bytes, number: u64) -> String {
    String::from_utf8(first(message, number).into()).unwrap()
}

fn first(message: &Bytes, number: u64) -> Bytes {
    fields(message, number).into_iter().next().unwrap_or_default()
}

fn fields(message: &Bytes, number: u64) -> Vec<Bytes> {
    let (mut rest, mut found) = (message.clone(), Vec::new());
    while !rest.is_empty() {
        let key = varint(&mut rest);
        let value = match key & 7 {
            0 => varint(&mut rest).to_be_bytes().to_vec().into(),
            1 => rest.split_to(8),
            2 => {
                let length = varint(&mut rest);
                rest.split_to(length as usize)
            }
            5 => rest.split_to(4),
            other => panic!("the wire type {other}"),
        };
        found.extend((key >> 3 == number).then_some(value));
    }
    found
}

fn varint(rest: &mut Bytes) -> u64 {
    let byte = u64::from(rest.get_u8());
    if byte < 0x80 { byte } else { (byte & 0x7f) | (varint(rest) << 7) }
}
