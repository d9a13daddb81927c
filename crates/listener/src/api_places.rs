//! Bounds the requests that the control plane works on. Nobody is authenticated yet, so shares go
//! by source address, and within that by the credential that is presented.

use http::{HeaderMap, Request, header};
use hyper::body::Body;
use parking_lot::Mutex;
use std::{
    hash::{BuildHasher, RandomState},
    net::{IpAddr, Ipv6Addr},
    sync::{Arc, Weak},
};
use toolgate_model::limits::{MIB, is_within_share};

const PLACES: usize = 1024;
/// A request takes one place, and one more for each such part of its body's first MiB.
const BYTES_FOR_A_PLACE: usize = 128 << 10;

/// Finds the client's address, given the peer's.
pub type SourceOf = Box<dyn Fn(IpAddr, &HeaderMap) -> IpAddr + Send + Sync>;

pub(crate) struct ApiPlaces {
    source_of: SourceOf,
    keys: RandomState,
    taken: Mutex<Vec<Weak<Place>>>,
}

pub(crate) struct Place {
    source: IpAddr,
    credential: u64,
    size: usize,
}

impl ApiPlaces {
    pub fn new(source_of: SourceOf) -> Self {
        Self { source_of, keys: RandomState::new(), taken: Mutex::default() }
    }

    pub fn take(&self, request: &Request<impl Body>, peer: IpAddr) -> Option<Arc<Place>> {
        let headers = request.headers();
        let source = match (self.source_of)(peer, headers) {
            // One machine usually has a whole /64.
            IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
            address => address,
        };
        let credential =
            self.keys.hash_one(headers.get(header::AUTHORIZATION).or(headers.get(header::COOKIE)));
        let bytes = request.body().size_hint().upper().unwrap_or(u64::MAX).min(MIB as u64);
        let size = 1 + bytes as usize / BYTES_FOR_A_PLACE;

        let mut taken = self.taken.lock();
        let (mut free, mut of_source, mut of_credential) = (PLACES, 0, 0);
        taken.retain(|other| {
            let Some(other) = other.upgrade() else { return false };
            free -= other.size;
            if other.source == source {
                of_source += other.size;
                of_credential += if other.credential == credential { other.size } else { 0 };
            }
            true
        });
        (size <= free && is_within_share(of_source, free) && of_credential < free).then(|| {
            let place = Arc::new(Place { source, credential, size });
            taken.push(Arc::downgrade(&place));
            place
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neither_one_credential_nor_one_source_takes_every_place() {
        let places = ApiPlaces::new(Box::new(|peer, _| peer));
        let take = |source: &str, token: usize| {
            let request = Request::builder().header("authorization", token).body(String::new());
            places.take(&request.unwrap(), source.parse().unwrap())
        };
        let mut held: Vec<_> = std::iter::from_fn(|| take("2001:db8::1", 0)).collect();
        assert_eq!(held.len(), PLACES / 2);
        held.extend((1..).map_while(|token| take("2001:db8::2", token)));
        assert_eq!(held.len(), PLACES / 4 * 3);
        assert!(take("192.0.2.1", 0).is_some());
        held.clear();
        assert!(take("2001:db8::1", 0).is_some());
    }
}
