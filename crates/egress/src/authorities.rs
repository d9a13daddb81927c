//! Certificate authorities that the operator adds to the system's.

use base64::prelude::{BASE64_STANDARD, Engine};
use rustls::{
    CertificateError, RootCertStore,
    client::verify_server_cert_signed_by_trust_anchor,
    pki_types::{CertificateDer, UnixTime},
    server::ParsedCertificate,
};
use std::{
    collections::BTreeSet,
    fs::File,
    io::{self, Read},
    path::Path,
    sync::Arc,
    time::Duration,
};

const FILE_LIMIT: usize = 4 << 20;
const BEGIN: &str = "-----BEGIN CERTIFICATE-----";
const END: &str = "-----END CERTIFICATE-----";

#[derive(Clone, Default)]
pub struct Authorities(pub(crate) Arc<[CertificateDer<'static>]>);

/// Each text follows the file's name.
#[derive(Debug, thiserror::Error)]
pub enum BadAuthorities {
    #[error("can't be read: {0}. Name a PEM file that the gateway's user may read")]
    Unreadable(#[from] io::Error),
    #[error("is over the limit of 4 MiB. Name a file with only the certificates that you need")]
    TooLarge,
    #[error("is DER, not PEM. Convert it: openssl x509 -inform der -in FILE -out ca.pem")]
    Der,
    #[error("is PKCS #7. Convert it: openssl pkcs7 -print_certs -in FILE -out ca.pem")]
    Pkcs7,
    #[error("is UTF-16 or binary. Save the certificates as PEM, in UTF-8")]
    NotText,
    #[error("holds no certificate. Name a PEM file, where each starts with {BEGIN}")]
    Empty,
    #[error("is damaged: certificate {0} in it can't be read. Export that one again as PEM")]
    Damaged(usize),
    #[error("is damaged: a certificate lacks its BEGIN line. Each must start with {BEGIN}")]
    Unpaired,
}

impl Authorities {
    pub fn read(file: &Path) -> Result<Self, BadAuthorities> {
        let mut bytes = Vec::new();
        File::open(file)?.take(FILE_LIMIT as u64 + 1).read_to_end(&mut bytes)?;
        if bytes.len() > FILE_LIMIT { Err(BadAuthorities::TooLarge) } else { Self::parse(&bytes) }
    }

    /// A PEM reader would silently skip a certificate that is indented or follows a byte-order mark.
    fn parse(bytes: &[u8]) -> Result<Self, BadAuthorities> {
        let text = String::from_utf8_lossy(bytes);
        let lines = text.split_inclusive('\n');
        let text: String = lines.filter(|it| !it.trim_start().starts_with('#')).collect();
        let numbered = text.split(BEGIN).enumerate().skip(1);
        let found = numbered.map(|(n, rest)| certificate(rest).ok_or(BadAuthorities::Damaged(n)));
        let found: Arc<[_]> = found.collect::<Result<_, _>>()?;
        match bytes {
            _ if text.matches(END).count() > found.len() => Err(BadAuthorities::Unpaired),
            _ if !found.is_empty() => Ok(Self(found)),
            [0x30, 0x81..=0x83, ..] => Err(BadAuthorities::Der),
            _ if bytes.contains(&0) => Err(BadAuthorities::NotText),
            _ if text.contains("BEGIN PKCS7") => Err(BadAuthorities::Pkcs7),
            _ => Err(BadAuthorities::Empty),
        }
    }

    pub fn first_expiry(&self) -> Option<u64> {
        self.0.iter().filter_map(|certificate| expiry_of(certificate)).min()
    }

    /// These, the system's and those in `others` as PEM, for programs that take one whole bundle.
    pub fn bundle_with(&self, others: &[&Path]) -> String {
        let others: Vec<Self> = others.iter().filter_map(|file| Self::read(file).ok()).collect();
        let system = rustls_native_certs::load_native_certs().certs;
        let all = others.iter().chain([self]).flat_map(|each| each.0.iter()).chain(&system);
        let distinct: BTreeSet<&[u8]> = all.map(|certificate| &certificate[..]).collect();
        distinct.into_iter().map(pem).collect()
    }
}

/// In seconds since the epoch. rustls gives the date only as its reason to refuse a certificate.
pub fn expiry_of(der: &[u8]) -> Option<u64> {
    let (der, roots) = (CertificateDer::from(der), RootCertStore::empty());
    let parsed = ParsedCertificate::try_from(&der).ok()?;
    let far_off = UnixTime::since_unix_epoch(Duration::from_secs(u64::MAX));
    match verify_server_cert_signed_by_trust_anchor(&parsed, &roots, &[], far_off, &[]) {
        Err(rustls::Error::InvalidCertificate(CertificateError::ExpiredContext {
            not_after,
            ..
        })) => Some(not_after.as_secs()),
        _ => None,
    }
}

fn certificate(after_begin: &str) -> Option<CertificateDer<'static>> {
    let encoded: String = after_begin.split_once(END)?.0.split_whitespace().collect();
    let certificate = CertificateDer::from(BASE64_STANDARD.decode(encoded).ok()?);
    RootCertStore::empty().add(certificate.clone()).ok().map(|()| certificate)
}

fn pem(der: &[u8]) -> String {
    let lines: Vec<String> = der.chunks(48).map(|line| BASE64_STANDARD.encode(line)).collect();
    format!("{BEGIN}\n{}\n{END}\n", lines.join("\n"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn generated() -> CertificateDer<'static> {
        rcgen::generate_simple_self_signed(["a.example".to_owned()]).unwrap().cert.der().clone()
    }

    #[test]
    fn a_bundle_reads_the_same_however_it_was_saved() {
        let both = [generated(), generated()];
        let (first, second) = (pem(&both[0]), pem(&both[1]));
        let clean = format!("{first}{second}");
        for saved in [
            clean.clone(),
            format!("\u{feff}{first}\u{feff}{second}").replace('\n', "\r\n"),
            format!("# Root\nsubject=CN = Café\n{first}\n\nBag Attributes\n{second}"),
            format!("{}{}", first.trim(), second.trim()),
            format!("{clean}# {}", pem(&generated()).replace('\n', "\n# ")),
            clean.replace('\n', " \n    "),
            clean.replace('\n', "\r"),
        ] {
            assert_eq!(*Authorities::parse(saved.as_bytes()).unwrap().0, both, "{saved}");
        }
    }

    #[test]
    fn a_certificate_tells_its_expiry() {
        let mut params = rcgen::CertificateParams::new(["a.example".to_owned()]).unwrap();
        params.not_after = rcgen::date_time_ymd(2020, 1, 1);
        let old = params.self_signed(&rcgen::KeyPair::generate().unwrap()).unwrap();
        let chain = Authorities::parse((pem(&generated()) + &old.pem()).as_bytes()).unwrap();
        assert_eq!(chain.first_expiry(), Some(1_577_836_800));
    }

    #[test]
    fn a_file_that_is_no_bundle_gets_its_cause() {
        let (der, good) = (generated(), pem(&generated()));
        let utf16: Vec<u8> = good.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for (bytes, cause) in [
            (&der[..], "is DER"),
            (&utf16[..], "UTF-16"),
            (&b"-----BEGIN PKCS7-----"[..], "PKCS #7"),
            (&b""[..], "no certificate"),
            (format!("{good}{}", &good[..200]).as_bytes(), "certificate 2"),
            (format!("{good}{}", &good[2..]).as_bytes(), "BEGIN line"),
            (pem(b"not a certificate").as_bytes(), "certificate 1"),
        ] {
            let error = Authorities::parse(bytes).err().unwrap().to_string();
            assert!(error.contains(cause), "{error}");
        }
    }
}
