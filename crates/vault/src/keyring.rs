//! An installation's keys, and the format of a sealed value:
//! version (1 byte), key id (8), nonce (24), ciphertext, tag (16).

use crate::{
    MasterKey, Signer, Slot, TokenSealer,
    cipher::{Cipher, NONCE_BYTES},
    master::MIN_MASTER_KEY_BYTES,
};
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};
use toolgate_model::{Secret, random_bytes};

const VERSION: u8 = 1;
const KEY_ID_BYTES: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum VaultError {
    #[error("a master key is at least {MIN_MASTER_KEY_BYTES} random characters")]
    KeyTooShort,
    #[error("the value was sealed in a format that this version of Toolgate does not know")]
    UnknownFormat,
    #[error("the value was sealed under another master key")]
    UnknownKey,
    #[error("the value was altered, or belongs to another row")]
    Damaged,
}

/// The only form of a secret that the store accepts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sealed(Vec<u8>);

impl Sealed {
    pub fn from_stored(bytes: Vec<u8>) -> Self {
        Self(bytes)
    }

    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    /// Tells values apart, under whichever key they are: sealing one again keeps it.
    pub fn nonce(&self) -> Option<&[u8; NONCE_BYTES]> {
        self.0.get(1 + KEY_ID_BYTES..)?.first_chunk()
    }
}

#[derive(Clone, Copy, PartialEq)]
struct DataKey {
    id: [u8; KEY_ID_BYTES],
    bytes: [u8; 32],
}

impl DataKey {
    fn new(bytes: [u8; 32]) -> Self {
        let id = Signer::new(&bytes).sign(&["key id"]);
        Self { id: std::array::from_fn(|index| id[index]), bytes }
    }

    fn header(&self) -> Vec<u8> {
        [&[VERSION][..], &self.id].concat()
    }

    fn seal(&self, nonce: [u8; NONCE_BYTES], slot: Slot<'_>, plain: &[u8]) -> Sealed {
        let header = self.header();
        let encrypted = Cipher::new(self.bytes).encrypt_with(nonce, plain, &slot.context(&header));
        Sealed([header, encrypted].concat())
    }
}

/// Seals under the current data key, and opens under whichever one a value names. Each master key
/// brings a data key of its own. Clones share their keys.
#[derive(Clone)]
pub struct Keyring {
    /// It never changes, so signatures and clients' tokens outlive a rotation.
    seed: [u8; 32],
    /// The current key first.
    keys: Arc<RwLock<Vec<DataKey>>>,
}

impl Keyring {
    /// For a new installation.
    pub fn generate(master: &MasterKey) -> Self {
        let seed = random_bytes();
        Self::of(seed, vec![DataKey::new(master.data_key(&seed))])
    }

    fn of(seed: [u8; 32], keys: Vec<DataKey>) -> Self {
        Self { seed, keys: Arc::new(RwLock::new(keys)) }
    }

    /// The form in which the database holds it.
    pub fn wrapped(&self, master: &MasterKey) -> Sealed {
        let mut plain = self.seed.to_vec();
        plain.extend(self.keys().iter().flat_map(|key| key.bytes));
        let header = [&[VERSION], master.id().as_bytes()].concat();
        let encrypted = master.wrapper().encrypt(&plain, &header);
        Sealed([header, encrypted].concat())
    }

    /// Of the master key that wrapped it.
    pub fn master_id(wrapped: &Sealed) -> String {
        String::from_utf8_lossy(wrapped.0.get(1..=MasterKey::ID_LENGTH).unwrap_or_default()).into()
    }

    /// `None` unless one of `masters` wrapped it. What is sealed after a rotation to any of the
    /// others opens too.
    pub fn unwrapped(wrapped: &Sealed, masters: &[MasterKey]) -> Option<Self> {
        let (header, encrypted) = wrapped.0.split_at_checked(1 + MasterKey::ID_LENGTH)?;
        let plain = masters.iter().find_map(|key| key.wrapper().decrypt(encrypted, header))?;
        let (seed, keys) = plain.as_chunks::<32>().0.split_first()?;
        let mut keys: Vec<_> = keys.iter().copied().map(DataKey::new).collect();
        for key in masters.iter().map(|master| DataKey::new(master.data_key(seed))) {
            if !keys.contains(&key) {
                keys.push(key);
            }
        }
        Some(Self::of(*seed, keys))
    }

    /// Seals under the data key of `master` from now on.
    pub fn rotate(&self, master: &MasterKey) {
        let (new, mut keys) = (DataKey::new(master.data_key(&self.seed)), self.keys_mut());
        keys.retain(|key| *key != new);
        keys.insert(0, new);
    }

    pub fn is_under(&self, master: &MasterKey) -> bool {
        self.keys()[0].bytes == master.data_key(&self.seed)
    }

    /// A copy that no later rotation reaches.
    pub fn as_it_is(&self) -> Self {
        Self::of(self.seed, self.keys().clone())
    }

    #[expect(clippy::disallowed_methods, reason = "the one place a secret is sealed")]
    pub fn seal(&self, slot: Slot<'_>, value: &Secret) -> Sealed {
        self.seal_bytes(slot, value.expose().as_bytes())
    }

    pub fn seal_bytes(&self, slot: Slot<'_>, plain: &[u8]) -> Sealed {
        let key = self.keys()[0];
        key.seal(random_bytes(), slot, plain)
    }

    /// The same value under the current key, if it opens. Its random nonce stays its own.
    pub fn reseal(&self, slot: Slot<'_>, sealed: &Sealed) -> Option<Sealed> {
        let (plain, nonce) = (self.decrypt(slot, sealed).ok()?, *sealed.nonce()?);
        let key = self.keys()[0];
        Some(key.seal(nonce, slot, &plain))
    }

    /// How every value under the current key begins.
    pub fn header(&self) -> Vec<u8> {
        self.keys()[0].header()
    }

    pub fn has_other_keys(&self) -> bool {
        self.keys().len() > 1
    }

    pub fn open(&self, slot: Slot<'_>, sealed: &Sealed) -> Result<Secret, VaultError> {
        let plain = self.decrypt(slot, sealed)?;
        String::from_utf8(plain).map(Secret::new).map_err(|_| VaultError::Damaged)
    }

    /// Only for a backup's parts: every other value opens as a `Secret`.
    pub fn open_backup(&self, header: &[u8], part: u64, sealed: &Sealed) -> Option<Vec<u8>> {
        self.decrypt(Slot::Backup(header, part), sealed).ok()
    }

    fn decrypt(&self, slot: Slot<'_>, sealed: &Sealed) -> Result<Vec<u8>, VaultError> {
        let (header, encrypted) =
            sealed.0.split_at_checked(1 + KEY_ID_BYTES).ok_or(VaultError::Damaged)?;
        if header[0] != VERSION {
            return Err(VaultError::UnknownFormat);
        }
        let key = self.keys().iter().find(|key| key.id == header[1..]).copied();
        let cipher = Cipher::new(key.ok_or(VaultError::UnknownKey)?.bytes);
        cipher.decrypt(encrypted, &slot.context(header)).ok_or(VaultError::Damaged)
    }

    /// A sealer whose tokens open for no other purpose.
    pub fn derive(&self, purpose: &str) -> TokenSealer {
        TokenSealer(Cipher::new(Signer::new(&self.seed).sign(&["token", purpose])))
    }

    pub fn signer(&self) -> Signer {
        Signer::new(&Signer::new(&self.seed).sign(&["signing key"]))
    }

    fn keys(&self) -> RwLockReadGuard<'_, Vec<DataKey>> {
        self.keys.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn keys_mut(&self) -> RwLockWriteGuard<'_, Vec<DataKey>> {
        self.keys.write().unwrap_or_else(PoisonError::into_inner)
    }
}
