//! The operator's HTTP proxy: which connections take it, and what it is told.

mod tunnel;

pub use tunnel::ProxyFailure;
pub(crate) use tunnel::open_tunnel;

use crate::Origin;
use http::{HeaderValue, Uri};
use hyper_util::client::proxy::matcher::Matcher;
use url::{Host, Url};

/// Has no `Debug`, because it may hold a password.
pub struct Proxy {
    matcher: Matcher,
    by_name: bool,
}

/// The proxy for one connection.
pub(crate) struct Hop {
    pub proxy: Origin,
    pub credentials: Option<HeaderValue>,
    pub by_name: bool,
}

/// No text repeats the URL, which may hold a password.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadProxy {
    #[error(
        "must look like http://proxy.example.com:3128 or http://USER:PASSWORD@proxy.example.com:3128, \
         with characters such as # / ? \\ in the user and password percent-encoded"
    )]
    Malformed,
    #[error(
        "must start with http://, which carries https traffic too. SOCKS, and TLS to the proxy \
         itself, are not supported"
    )]
    Scheme,
}

/// The URL of a proxy that can be used.
#[derive(Clone)]
pub struct ProxyUrl(Url);

impl std::str::FromStr for ProxyUrl {
    type Err = BadProxy;

    fn from_str(text: &str) -> Result<Self, BadProxy> {
        let scheme = if text.contains("://") { "" } else { "http://" };
        let url = Url::parse(&format!("{scheme}{}", text.trim())).or(Err(BadProxy::Malformed))?;
        if url.scheme() != "http" {
            return Err(BadProxy::Scheme);
        }
        // After an unencoded `/`, `?` or `#` in a password, the user would be taken for the host.
        let ends_at_port = url.path() == "/" && url.query().is_none() && url.fragment().is_none();
        let is_usable = ends_at_port && Matcher::builder().all(url.as_str()).build_strict().is_ok();
        if is_usable { Ok(Self(url)) } else { Err(BadProxy::Malformed) }
    }
}

impl ProxyUrl {
    pub fn has_password(&self) -> bool {
        self.0.password().is_some()
    }

    /// With the password, for programs that must use the proxy too.
    pub fn whole(&self) -> &str {
        self.0.as_str().trim_end_matches('/')
    }

    pub fn shown(&self) -> String {
        self.0.origin().ascii_serialization()
    }
}

impl Proxy {
    /// `exceptions` are as in `NO_PROXY`. With `by_name`, the proxy chooses each host's address.
    pub fn new(
        for_https: Option<&ProxyUrl>,
        for_http: Option<&ProxyUrl>,
        exceptions: &str,
        by_name: bool,
    ) -> Self {
        let entries = exceptions.split([',', ' ', '\t', '\n']);
        let entries = entries.map(|entry| entry.strip_prefix("*.").unwrap_or(entry));
        let matcher = Matcher::builder()
            .https(for_https.map_or("", ProxyUrl::whole))
            .http(for_http.map_or("", ProxyUrl::whole))
            .no(entries.collect::<Vec<_>>().join(","));
        Self { matcher: matcher.build_lossy(), by_name }
    }

    /// `None` for a connection that is made directly.
    pub(crate) fn hop_to(&self, origin: &Origin) -> Option<Hop> {
        // Few proxies open mail ports, and `localhost` would be the proxy's own machine.
        if origin.is_mail() || matches!(origin.host(), Host::Domain(name) if is_localhost(name)) {
            return None;
        }
        // A host that is too odd for a URI is on no list of exceptions.
        let odd = Uri::from_static(if origin.is_tls() { "https://_" } else { "http://_" });
        let found = self.matcher.intercept(&origin.to_string().parse().unwrap_or(odd))?;
        let proxy = Origin::of(&found.uri().to_string().parse().ok()?).ok()?;
        Some(Hop { proxy, credentials: found.basic_auth().cloned(), by_name: self.by_name })
    }
}

fn is_localhost(name: &str) -> bool {
    name.trim_end_matches('.').rsplit('.').next() == Some("localhost")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::origin::origin;

    fn hop(proxy: &str, exceptions: &str, target: &Origin) -> Option<Hop> {
        Proxy::new(Some(&proxy.parse().unwrap()), None, exceptions, false).hop_to(target)
    }

    #[test]
    fn a_proxy_is_read_as_people_write_it() {
        for (text, place, credentials) in [
            ("proxy.corp:3128", "http://proxy.corp:3128", None),
            (" HTTP://Proxy.corp/\n", "http://proxy.corp", None),
            ("http://[fd00::1]:8080", "http://[fd00::1]:8080", None),
            ("me:p@ss@10.0.0.1:81", "http://10.0.0.1:81", Some("Basic bWU6cEBzcw==")),
            ("http://D%5Cme:a%23@proxy:81", "http://proxy:81", Some("Basic RFxtZTphIw==")),
        ] {
            let hop = hop(text, "", &origin("https://a.example")).unwrap();
            assert_eq!(hop.proxy.to_string(), place);
            assert_eq!(hop.credentials.as_ref().map(|it| it.to_str().unwrap()), credentials);
        }
        for text in ["", "http://", "p:99999", "me:12#34@p", "me:1/2@p", "D\\me:pw@p", "p/a.pac"] {
            assert_eq!(text.parse::<ProxyUrl>().err(), Some(BadProxy::Malformed), "{text}");
        }
        for text in ["socks5://proxy:1080", "https://proxy"] {
            assert_eq!(text.parse::<ProxyUrl>().err(), Some(BadProxy::Scheme), "{text}");
        }
    }

    #[test]
    fn a_proxy_that_is_accepted_is_never_skipped_and_never_shown_with_its_password() {
        let (mut random, mut accepted) = (fastrand::Rng::with_seed(11), 0);
        for _ in 0..5000 {
            let noise: String = (0..3).map(|_| random.char(' '..='~')).collect();
            let text = format!("http://me:{noise}hunter2@proxy:3128");
            if let Ok(url) = text.parse::<ProxyUrl>() {
                let hop = hop(&text, "", &origin("https://a.example")).expect(&text);
                assert_eq!(
                    [hop.proxy.to_string(), url.shown()],
                    ["http://proxy:3128"; 2],
                    "{text}"
                );
                accepted += 1;
            }
        }
        assert!(accepted > 2500, "{accepted}");
    }

    #[test]
    fn exceptions_localhost_and_mail_go_directly() {
        let exceptions = "corp.example, .lab.example *.dev.example,10.1.0.0/16,fd00::1,";
        let direct = "corp.example A.Corp.example.:8443 lab.example a.dev.example 10.1.2.3 \
                      [fd00::1] localhost a.localhost.";
        for (hosts, is_direct) in [(direct, true), ("notcorp.example 10.2.0.1 a{b}.example", false)]
        {
            for host in hosts.split(' ') {
                let target = origin(&format!("https://{host}"));
                assert_eq!(hop("proxy", exceptions, &target).is_none(), is_direct, "{host}");
                assert!(hop("proxy", "*", &target).is_none(), "{host}");
            }
        }
        assert!(hop("proxy", "", &origin("http://a.example")).is_none());
        let mail = Origin::for_mail(Host::Domain("a.example".into()), 465, true);
        assert!(hop("proxy", "", &mail).is_none());
    }
}
