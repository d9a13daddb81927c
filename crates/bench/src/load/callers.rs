//! Many agents, some of them far busier than the rest.

use anyhow::Result;
use fastrand::Rng;
use hyper::header::HeaderValue;
use serde::Deserialize;
use std::path::Path;

#[derive(Deserialize)]
struct Listed {
    key: String,
    tools: Vec<String>,
}

pub struct Callers(Vec<(HeaderValue, Vec<String>)>);

impl Callers {
    pub fn read(path: &Path) -> Result<Self> {
        let listed: Vec<Listed> = serde_json::from_slice(&std::fs::read(path)?)?;
        let caller = |Listed { key, tools }| Ok((format!("Bearer {key}").parse()?, tools));
        listed.into_iter().map(caller).collect::<Result<_>>().map(Self)
    }

    /// An `Authorization` header and a tool. Those that are listed first are picked most.
    pub fn pick(&self, rng: &mut Rng) -> (&HeaderValue, &str) {
        let mut skewed = |count: usize| (rng.f64().powi(2) * count as f64) as usize;
        let (key, tools) = &self.0[skewed(self.0.len())];
        (key, &tools[skewed(tools.len())])
    }
}
