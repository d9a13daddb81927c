use super::*;
use std::collections::HashSet;
use toolgate_model::{Secret, SecretId, TeamId};

const VALUE: &str = "marker-value-0123456789";
const SLOT: Slot<'_> = Slot::SsoClient("issuer", "client");

fn key() -> MasterKey {
    MasterKey::new(&MasterKey::generate()).unwrap()
}

fn seal(keyring: &Keyring) -> Sealed {
    keyring.seal(SLOT, &Secret::new(VALUE))
}

fn open(keyring: &Keyring, bytes: &[u8]) -> Result<Secret, VaultError> {
    keyring.open(SLOT, &Sealed::from_stored(bytes.to_vec()))
}

#[test]
fn any_text_comes_back_and_is_absent_from_its_ciphertext() {
    let keyring = Keyring::generate(&key());
    let mut random = fastrand::Rng::with_seed(1);
    for length in 0..100 {
        let tail: String = (0..length).map(|_| random.char(..)).collect();
        let value = Secret::new(format!("{VALUE}{tail}"));
        let sealed = keyring.seal(SLOT, &value);
        assert!(!sealed.as_bytes().windows(8).any(|bytes| bytes == &VALUE.as_bytes()[..8]));
        assert_eq!(open(&keyring, sealed.as_bytes()), Ok(value));
    }
}

#[test]
fn every_altered_bit_is_noticed() {
    let keyring = Keyring::generate(&key());
    let sealed = seal(&keyring);
    for bit in 0..sealed.as_bytes().len() * 8 {
        let mut bytes = sealed.as_bytes().to_vec();
        bytes[bit / 8] ^= 1 << (bit % 8);
        let expected = match bit / 8 {
            0 => VaultError::UnknownFormat,
            1..=8 => VaultError::UnknownKey,
            _ => VaultError::Damaged,
        };
        assert_eq!(open(&keyring, &bytes), Err(expected));
    }
}

#[test]
fn a_value_moved_to_another_row_does_not_open() {
    let keyring = Keyring::generate(&key());
    let (team, id) = (TeamId::from("ab"), SecretId::from("c"));
    let sealed = keyring.seal(Slot::Secret(&team, &id), &Secret::new(VALUE));
    assert_eq!(keyring.open(Slot::Secret(&team, &id), &sealed), Ok(Secret::new(VALUE)));
    for (team, id) in [("other", "c"), ("ab", "other"), ("a", "bc")] {
        let opened = keyring.open(Slot::Secret(&team.into(), &id.into()), &sealed);
        assert_eq!(opened, Err(VaultError::Damaged));
    }
    assert_eq!(open(&keyring, sealed.as_bytes()), Err(VaultError::Damaged));
}

#[test]
fn one_value_never_seals_to_the_same_bytes() {
    let keyring = Keyring::generate(&key());
    let sealed: HashSet<_> = (0..200).map(|_| seal(&keyring).as_bytes().to_vec()).collect();
    assert_eq!(sealed.len(), 200);
}

#[test]
fn a_rotation_keeps_old_values_and_hides_new_ones_from_a_leaked_keyring() {
    let masters = [key(), key()];
    let (keyring, [old, new]) = (Keyring::generate(&masters[0]), &masters);
    let (earlier, token) = (seal(&keyring), keyring.derive("session").seal(b"state", b""));
    let leaked = Keyring::unwrapped(&keyring.wrapped(old), &masters[..1]).unwrap();
    let prepared = Keyring::unwrapped(&keyring.wrapped(old), &masters).unwrap();
    keyring.rotate(new);
    let (later, wrapped) = (seal(&keyring), keyring.wrapped(new));

    assert!(Keyring::unwrapped(&wrapped, &masters[..1]).is_none());
    let reopened = Keyring::unwrapped(&wrapped, &masters[1..]).unwrap();
    assert!(reopened.is_under(new) && prepared.is_under(old));
    for node in [&reopened, &prepared] {
        for sealed in [&earlier, &later] {
            assert_eq!(open(node, sealed.as_bytes()), Ok(Secret::new(VALUE)));
        }
        assert_eq!(node.derive("session").open(&token, b"").unwrap(), b"state");
        assert_eq!(node.signer().sign(&["x"]), leaked.signer().sign(&["x"]));
    }
    assert_eq!(open(&leaked, later.as_bytes()), Err(VaultError::UnknownKey));
    assert_eq!(open(&Keyring::generate(old), earlier.as_bytes()), Err(VaultError::UnknownKey));
}

#[test]
fn short_input_is_an_error() {
    let keyring = Keyring::generate(&key());
    let sealed = seal(&keyring);
    for length in 0..sealed.as_bytes().len() {
        assert_eq!(open(&keyring, &sealed.as_bytes()[..length]), Err(VaultError::Damaged));
    }
    assert_eq!(MasterKey::new(&Secret::new("short")).err(), Some(VaultError::KeyTooShort));
}

#[test]
fn a_token_opens_only_for_its_key_purpose_and_context() {
    let keyring = Keyring::generate(&key());
    let sealer = keyring.derive("session");
    let token = sealer.seal(b"state", b"agent-1");
    assert_eq!(sealer.open(&token, b"agent-1").unwrap(), b"state");
    assert_eq!(sealer.open(&token, b"agent-2"), None);
    assert_eq!(keyring.derive("request").open(&token, b"agent-1"), None);
    assert_eq!(Keyring::generate(&key()).derive("session").open(&token, b"agent-1"), None);
    for broken in ["", "not base64!", &token[..token.len() - 2]] {
        assert_eq!(sealer.open(broken, b"agent-1"), None);
    }
}
