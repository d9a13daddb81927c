//! HTTP requests to one remote server, with its credentials.

mod pool;
mod response;

pub(crate) use response::{Events, Response};

use crate::{Failure, Fault, Node, RopeBody};
use base64::{Engine, prelude::BASE64_STANDARD};
use http::{HeaderMap, HeaderName, HeaderValue, Method, Request, StatusCode, Uri, header};
use parking_lot::RwLock;
use percent_encoding::percent_decode_str;
use pool::{Lease, Pool};
use std::sync::Arc;
use toolgate_egress::{Asker, Origin, USER_AGENT};
use toolgate_mcp::Rope;
use url::{Position, Url};

const MOST_REDIRECTS: usize = 3;

pub(crate) struct Remote {
    node: Arc<Node>,
    asker: Asker,
    pub origin: Origin,
    address: RwLock<Arc<Address>>,
    /// What was configured. It goes to `origin` only.
    headers: Vec<(HeaderName, HeaderValue)>,
    pool: Arc<Pool>,
}

/// A URL, taken apart once.
pub(crate) struct Address {
    url: Url,
    origin: Origin,
    host: HeaderValue,
    path: Uri,
    /// Whether this is on the origin that the server was registered with.
    is_home: bool,
}

/// Builds a request. It runs again for a redirect.
pub(crate) trait Compose: Fn(&mut HeaderMap) -> Rope + Sync {}
impl<F: Fn(&mut HeaderMap) -> Rope + Sync> Compose for F {}

impl Remote {
    #[expect(
        clippy::disallowed_methods,
        reason = "the one place where credentials enter a request"
    )]
    pub fn new(
        node: Arc<Node>,
        asker: Asker,
        remote: &toolgate_model::Remote,
    ) -> Result<Self, Failure> {
        let url = Url::parse(remote.url.expose()).map_err(bad_url)?;
        let mut headers = Vec::new();
        for (name, value) in &remote.headers {
            headers.push(credential_header(name, value.expose())?);
        }
        let has_user = !url.username().is_empty() || url.password().is_some();
        if has_user && headers.iter().all(|(name, _)| name != header::AUTHORIZATION) {
            let pair = format!("{}:{}", url.username(), url.password().unwrap_or_default());
            let encoded = BASE64_STANDARD.encode(percent_decode_str(&pair).collect::<Vec<u8>>());
            headers.push(credential_header("authorization", &format!("Basic {encoded}"))?);
        }
        let origin = Origin::of(&url).map_err(bad_url)?;
        let address = RwLock::new(Address::new(url, &origin)?);
        Ok(Self { node, asker, pool: Pool::new(&origin), origin, address, headers })
    }

    /// The same headers and connections, for another URL on the same origin.
    #[expect(clippy::disallowed_methods, reason = "an account's URL enters its requests")]
    pub fn at(&self, url: &toolgate_model::Secret) -> Result<Self, Failure> {
        let address = Address::new(Url::parse(url.expose()).map_err(bad_url)?, &self.origin)?;
        if !address.is_home {
            let detail = format!("its credentials are only sent to {}", self.origin);
            return Err(Failure::new(Fault::AddressRefused, detail));
        }
        Ok(Self {
            node: self.node.clone(),
            asker: self.asker.clone(),
            origin: self.origin.clone(),
            address: RwLock::new(address),
            headers: self.headers.clone(),
            pool: self.pool.clone(),
        })
    }

    /// The URL that the server was registered with.
    pub fn address(&self) -> Arc<Address> {
        self.address.read().clone()
    }

    /// Where `reference`, which the server sent, leads from `base`.
    pub fn resolve(&self, base: &Address, reference: &[u8]) -> Result<Arc<Address>, Failure> {
        let url = base.url.join(&String::from_utf8_lossy(reference));
        Address::new(url.map_err(|_| Failure::bad_reply("it names an invalid URL"))?, &self.origin)
    }

    pub fn close_idle(&self) {
        self.pool.close_idle();
    }

    pub async fn send(
        &self,
        method: Method,
        mut address: Arc<Address>,
        token: Option<&(HeaderName, HeaderValue)>,
        compose: impl Compose,
    ) -> Result<Response, Failure> {
        for _ in 0..=MOST_REDIRECTS {
            let mut request = Request::new(());
            let mut headers = HeaderMap::with_capacity(8 + self.headers.len());
            headers.insert(header::HOST, address.host.clone());
            for (name, value) in &self.headers {
                headers.append(name, value.clone());
            }
            if let Some((name, value)) = token {
                headers.insert(name, value.clone());
            }
            headers
                .entry(header::USER_AGENT)
                .or_insert(const { HeaderValue::from_static(USER_AGENT) });
            let body = RopeBody::from(compose(&mut headers));
            (*request.method_mut(), *request.uri_mut()) = (method.clone(), address.path.clone());
            *request.headers_mut() = headers;

            let response = self.dispatch(&address, request.map(|()| body)).await?;
            // Only these two redirects promise that a POST was not acted on.
            let repeatable = [StatusCode::TEMPORARY_REDIRECT, StatusCode::PERMANENT_REDIRECT];
            let follow = repeatable.contains(&response.status)
                || (method == Method::GET && response.status.is_redirection());
            match response.headers.get(header::LOCATION).filter(|_| follow) {
                Some(location) => address = self.redirect(&address, location, token.is_some())?,
                None => return Ok(response),
            }
        }
        let detail = format!("the server redirected more than {MOST_REDIRECTS} times");
        Err(Failure::new(Fault::Rejected, detail))
    }

    fn redirect(
        &self,
        from: &Address,
        location: &HeaderValue,
        has_token: bool,
    ) -> Result<Arc<Address>, Failure> {
        let to = self.resolve(from, location.as_bytes()).map_err(Failure::before_sending)?;
        if !to.is_home && (has_token || !self.headers.is_empty()) {
            let detail = format!(
                "the server redirects to {}, and its credentials are only sent to {}. \
                 If you trust that address, register it instead",
                to.origin, self.origin
            );
            return Err(Failure::new(Fault::AddressRefused, detail));
        }
        // Many frameworks redirect `/mcp` to `/mcp/`, which would double every call.
        let mut registered = self.address.write();
        let same_path =
            to.url.path().trim_end_matches('/') == registered.url.path().trim_end_matches('/');
        if to.is_home && same_path && to.url.query() == registered.url.query() {
            *registered = to.clone();
        }
        Ok(to)
    }

    async fn dispatch(
        &self,
        address: &Address,
        mut request: Request<RopeBody>,
    ) -> Result<Response, Failure> {
        let pool = address.is_home.then(|| self.pool.clone());
        loop {
            let idle = pool.as_ref().and_then(|pool| pool.take());
            let reused = idle.is_some();
            let mut sender = match idle {
                Some(sender) => sender,
                None => Box::pin(self.connect(&address.origin)).await?,
            };
            // A connection that closed while idle hands the request back unsent.
            let _ = sender.ready().await;
            match sender.try_send_request(request).await {
                Ok(response) => return Ok(Response::new(response, Lease { sender, pool })),
                Err(mut error) => match error.take_message() {
                    Some(unsent) if reused => request = unsent,
                    Some(_) => {
                        let detail = format!("{} closed the connection at once", address.origin);
                        return Err(Failure::new(Fault::Unreachable, detail));
                    }
                    None => return Err(error.into_error().into()),
                },
            }
        }
    }

    async fn connect(&self, origin: &Origin) -> Result<pool::Sender, Failure> {
        pool::handshake(self.node.egress.connect(self.asker.clone(), origin).await?).await
    }
}

impl Address {
    fn new(url: Url, home: &Origin) -> Result<Arc<Self>, Failure> {
        let origin = Origin::of(&url)?;
        let host = url[Position::BeforeHost..Position::AfterPort].parse().map_err(bad_url)?;
        let path = url[Position::BeforePath..Position::AfterQuery].parse().map_err(bad_url)?;
        Ok(Arc::new(Self { is_home: origin == *home, url, origin, host, path }))
    }

    pub fn is_home(&self) -> bool {
        self.is_home
    }
}

fn bad_url(cause: impl std::fmt::Display) -> Failure {
    let detail = format!("the URL can't be used: {cause}. Give one like https://example.com/mcp");
    Failure::new(Fault::Settings("bad_url"), detail)
}

pub(crate) fn credential_header(
    name: &str,
    value: &str,
) -> Result<(HeaderName, HeaderValue), Failure> {
    let (Ok(parsed), Ok(mut value)) = (HeaderName::try_from(name), HeaderValue::try_from(value))
    else {
        let detail = format!("the header `{name}` holds a character that HTTP does not allow");
        return Err(Failure::new(Fault::Settings("bad_header"), detail));
    };
    value.set_sensitive(true);
    Ok((parsed, value))
}
