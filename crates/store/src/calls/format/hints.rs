//! A Bloom filter of a block's values, so that a search reads only the blocks that may match.

use super::Label;

const VERSION: u8 = 1;
/// With four bits set for a value, about one block in 150 is read in vain.
const BITS_PER_VALUE: usize = 12;
const BITS_SET: u64 = 4;

/// The labels that queries filter by.
pub(super) const HINTED: [Label; 7] = [
    Label::Outcome,
    Label::AgentId,
    Label::Agent,
    Label::ServerId,
    Label::Server,
    Label::User,
    Label::Tool,
];

/// Each as its byte and its mask.
fn bits_of(label: Label, value: &[u8], bytes: usize) -> impl Iterator<Item = (usize, u8)> {
    let mut checksum = crc32fast::Hasher::new_with_initial(label as u32);
    checksum.update(value);
    let hash = u64::from(checksum.finalize()).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (1..=BITS_SET).map(move |turn| {
        let spread = hash.wrapping_mul(2 * turn - 1).rotate_left(turn as u32 * 8) >> 32;
        let bit = ((spread * bytes as u64 * 8) >> 32) as usize;
        (bit / 8, 1 << (bit % 8))
    })
}

pub(super) fn write_hints(values: &[(Label, &[u8])]) -> Vec<u8> {
    let bytes = (values.len() * BITS_PER_VALUE).div_ceil(8).max(32);
    let mut hints = vec![0; 1 + bytes];
    hints[0] = VERSION;
    for (at, mask) in values.iter().flat_map(|&(label, value)| bits_of(label, value, bytes)) {
        hints[1 + at] |= mask;
    }
    hints
}

/// False only if the block lacks one of these values. Hints that can't be read rule nothing out.
pub fn may_have(hints: &[u8], wanted: &[(Label, &str)]) -> bool {
    let [VERSION, bits @ ..] = hints else { return true };
    let is_set = |(at, mask): (usize, u8)| bits.get(at).is_none_or(|byte| byte & mask != 0);
    let mut hinted = wanted.iter().filter(|(label, _)| HINTED.contains(label));
    hinted.all(|&(label, value)| bits_of(label, value.as_bytes(), bits.len()).all(is_set))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_value_is_found_and_few_others() {
        for count in [1, 40, 3000] {
            let names = Vec::from_iter((0..count + 5000).map(|number| format!("agent-{number}")));
            let (own, others) = names.split_at(count);
            let hints =
                write_hints(&Vec::from_iter(own.iter().map(|it| (Label::Agent, it.as_bytes()))));
            let has = |name: &&String| may_have(&hints, &[(Label::Agent, name)]);
            assert_eq!(own.iter().filter(has).count(), count);
            assert!(others.iter().filter(has).count() < 100, "{count}");
        }
        assert!(may_have(&[], &[(Label::Agent, "any")]));
    }
}
