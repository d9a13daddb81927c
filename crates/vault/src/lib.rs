//! The keyring that seals and opens secrets. No I/O.

mod access;
mod cipher;
mod keyring;
mod master;
mod signer;
mod slot;
mod token;

pub use access::{Access, AccessTokens};
pub use keyring::{Keyring, Sealed, VaultError};
pub use master::MasterKey;
pub use signer::Signer;
pub use slot::Slot;
pub use token::TokenSealer;

#[cfg(test)]
mod tests;
