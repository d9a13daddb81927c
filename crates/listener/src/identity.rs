//! Reads a certificate chain and its key from PEM.

use rustls::{
    crypto::aws_lc_rs,
    pki_types::{CertificateDer, PrivateKeyDer, pem, pem::PemObject},
    server::ParsedCertificate,
    sign::CertifiedKey,
};
use std::{
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
};
use toolgate_model::limits::MIB;

#[derive(Debug, thiserror::Error)]
#[error("Can't use {} for TLS: {problem}", file.display())]
pub struct TlsError {
    file: PathBuf,
    problem: Problem,
}

#[derive(Debug, thiserror::Error)]
enum Problem {
    #[error("{0}. Check the path, and that Toolgate's user may read it.")]
    Unreadable(io::Error),
    #[error("it is over the limit of 1 MiB. Check the path.")]
    TooLarge,
    #[error(
        "it is not PEM text in UTF-8. Save it as that, or convert DER or PKCS#12 with openssl."
    )]
    NotText,
    #[error("it is cut off or damaged. Copy it again, with its BEGIN and END lines.")]
    Damaged,
    #[error("it has no `BEGIN CERTIFICATE` line. Give the certificate with --tls-cert.")]
    NoCertificate,
    #[error("its certificate can't be read ({0}). Have an X.509 version 3 certificate issued.")]
    BadCertificate(rustls::Error),
    #[error("it holds no private key. Give the key with --tls-key.")]
    NoKey,
    #[error("the key is encrypted. Decrypt it with `openssl pkey -in FILE -out NEW_FILE`.")]
    EncryptedKey,
    #[error("the key is damaged, or is not RSA of 2,048 bits or more, ECDSA or Ed25519.")]
    UnsupportedKey,
    #[error("the key does not belong to the certificate in {}. Give a matching pair.", .0.display())]
    Mismatch(PathBuf),
}

/// The two may be one file.
pub(crate) fn read(chain_file: &Path, key_file: &Path) -> Result<CertifiedKey, TlsError> {
    let of = |file: &Path| {
        let file = file.to_owned();
        move |problem| TlsError { file, problem }
    };
    let key_text = read_text(key_file).map_err(of(key_file))?;
    if key_text.contains("BEGIN ENCRYPTED PRIVATE KEY") || key_text.contains("4,ENCRYPTED") {
        return Err(of(key_file)(Problem::EncryptedKey));
    }
    let chain = read_text(chain_file).and_then(|text| chain(&text)).map_err(of(chain_file))?;
    let key = PrivateKeyDer::from_pem_slice(key_text.as_bytes()).map_err(|error| match error {
        pem::Error::NoItemsFound => Problem::NoKey,
        _ => Problem::Damaged,
    });
    let key = key.and_then(|key| {
        aws_lc_rs::sign::any_supported_type(&key).map_err(|_| Problem::UnsupportedKey)
    });
    let mut identity = CertifiedKey::new(chain, key.map_err(of(key_file))?);
    // The server's own certificate must be sent first, wherever it was pasted.
    let is_own = |certificate: &CertificateDer<'static>| {
        CertifiedKey::new(vec![certificate.clone()], identity.key.clone()).keys_match().is_ok()
    };
    let Some(own) = identity.cert.iter().position(is_own) else {
        return Err(match ParsedCertificate::try_from(&identity.cert[0]) {
            Ok(_) => of(key_file)(Problem::Mismatch(chain_file.to_owned())),
            Err(error) => of(chain_file)(Problem::BadCertificate(error)),
        });
    };
    identity.cert[..=own].reverse();
    Ok(identity)
}

fn chain(text: &str) -> Result<Vec<CertificateDer<'static>>, Problem> {
    let chain: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(text.as_bytes()).collect();
    let chain = chain.map_err(|_| Problem::Damaged)?;
    if chain.is_empty() { Err(Problem::NoCertificate) } else { Ok(chain) }
}

fn read_text(file: &Path) -> Result<String, Problem> {
    let mut bytes = Vec::new();
    let read = File::open(file).and_then(|file| file.take(MIB as u64 + 1).read_to_end(&mut bytes));
    if read.map_err(Problem::Unreadable)? > MIB {
        return Err(Problem::TooLarge);
    }
    let text = String::from_utf8(bytes).map_err(|_| Problem::NotText)?;
    // The parser skips a section that follows a BOM, an indent or a file without a last newline.
    let text = text.replace("-----BEGIN ", "\n-----BEGIN ");
    Ok(text.split(['\r', '\n']).flat_map(|line| [line.trim(), "\n"]).collect())
}
