//! The tallies of one request, to which block after block is added.

use super::{
    span::Span,
    tally::{Packed, Tally},
};
use crate::calls::format::{Block, Damaged, Label, Number};
use foldhash::HashMap;
use jiff::Timestamp;
use std::cmp::Reverse;
use toolgate_model::api::{AgentTally, BucketTally, CallStats, CallTally, ServerTally, ToolTally};

/// Of each kind. Calls with yet other names count in the totals and buckets only.
const MOST_GROUPS: usize = 20_000;
const LISTED: usize = 100;

pub struct Sums {
    span: Span,
    filters: Vec<(Label, String)>,
    buckets: Vec<Tally>,
    agents: Groups,
    servers: Groups,
    /// Named by their server's slug, a space and their own name.
    tools: Groups,
    /// Numbers for the tools' own names, so that a row finds its group without any text.
    tool_names: Names,
    tool_of: HashMap<(usize, usize), usize>,
}

/// Finished sums, in little space.
pub struct Summary {
    /// By their start, in microseconds.
    buckets: Vec<(i64, Packed)>,
    /// Agents, servers and tools.
    groups: [Vec<(String, Packed)>; 3],
    pub bytes: usize,
}

#[derive(Default)]
struct Names(HashMap<String, usize>);

#[derive(Default)]
struct Groups {
    places: Names,
    tallies: Vec<Tally>,
}

impl Names {
    /// `MOST_GROUPS` if there is no room.
    fn place(&mut self, name: &str) -> usize {
        if let Some(&place) = self.0.get(name) {
            return place;
        }
        let place = self.0.len();
        if place < MOST_GROUPS {
            self.0.insert(name.to_owned(), place);
        }
        place
    }
}

impl Groups {
    /// Past the end of `tallies` if there is no room.
    fn place(&mut self, name: &str) -> usize {
        let place = self.places.place(name);
        if self.tallies.len() < self.places.0.len() {
            self.tallies.push(Tally::default());
        }
        place
    }

    fn called(&self) -> impl Iterator<Item = (&String, &Tally)> {
        let all = self.places.0.iter().map(|(name, &place)| (name, &self.tallies[place]));
        all.filter(|(_, tally)| tally.calls > 0)
    }

    fn busiest<T>(&self, row: impl Fn(&str, CallTally) -> T) -> Vec<T> {
        let mut called = Vec::from_iter(self.called());
        called.sort_unstable_by_key(|(name, tally)| (Reverse(tally.calls), *name));
        called.into_iter().take(LISTED).map(|(name, tally)| row(name, tally.view())).collect()
    }
}

impl Sums {
    pub fn new(span: Span, filters: Vec<(Label, String)>) -> Self {
        let buckets = vec![Tally::default(); span.buckets()];
        let (agents, servers, tools, tool_names, tool_of) = Default::default();
        Self { span, filters, buckets, agents, servers, tools, tool_names, tool_of }
    }

    pub fn add(&mut self, block: &Block) -> Result<(), Damaged> {
        let filters: Vec<_> = self.filters.iter().map(|(label, it)| (*label, &**it)).collect();
        let matching = block.matching(&filters)?;
        if matching.is_empty() {
            return Ok(());
        }
        let (rows, times) = (block.read()?, self.span.times());
        let [outcomes, agents, servers, tools] =
            [Label::Outcome, Label::Agent, Label::Server, Label::Tool].map(|it| rows.labels(it));
        let outcome_of = outcomes.table(Label::outcome_named)?;
        let agent_of = agents.table(|name| self.agents.place(name))?;
        let server_of = servers.table(|slug| self.servers.place(slug))?;
        let is_named = servers.table(|slug| !slug.is_empty())?;
        let mut name_of = vec![None; tools.distinct()];
        for row in matching {
            let started_us = rows.number(Number::StartedUs, row).cast_signed();
            if !times.contains(&started_us) {
                continue;
            }
            let outcome = outcome_of.get(outcomes.code(row)).copied().flatten().ok_or(Damaged)?;
            let duration_us = rows.number(Number::DurationUs, row);
            let (server_code, tool_code) = (servers.code(row), tools.code(row));
            let server = *server_of.get(server_code).ok_or(Damaged)?;
            // Callers make up the names that match no server, so those are one group.
            let own_name = || if is_named[server_code] { tools.value(tool_code) } else { Ok("") };
            let name = match name_of.get_mut(tool_code).ok_or(Damaged)? {
                _ if !is_named[server_code] => 0,
                Some(name) => *name,
                unknown => *unknown.insert(self.tool_names.place(own_name()?)),
            };
            let tool = match self.tool_of.get(&(server, name)) {
                Some(&place) => place,
                None if server.max(name).max(self.tool_of.len()) >= MOST_GROUPS => MOST_GROUPS,
                None => {
                    let whole = [servers.value(server_code)?, own_name()?].join(" ");
                    *self.tool_of.entry((server, name)).or_insert(self.tools.place(&whole))
                }
            };
            let tallies = [
                self.buckets.get_mut(self.span.bucket_of(started_us)),
                self.agents.tallies.get_mut(*agent_of.get(agents.code(row)).ok_or(Damaged)?),
                self.servers.tallies.get_mut(server),
                self.tools.tallies.get_mut(tool),
            ];
            for tally in tallies.into_iter().flatten() {
                tally.add(outcome, duration_us);
            }
        }
        Ok(())
    }

    pub fn summary(&self) -> Summary {
        let buckets = self.buckets.iter().enumerate().filter(|(_, tally)| tally.calls > 0);
        let start = |at| self.span.start_of(at).as_microsecond();
        let buckets = Vec::from_iter(buckets.map(|(at, tally)| (start(at), tally.pack())));
        let groups = [&self.agents, &self.servers, &self.tools].map(|groups| {
            Vec::from_iter(groups.called().map(|(name, tally)| (name.clone(), tally.pack())))
        });
        let named = groups.iter().flatten().map(|(name, it)| 48 + name.len() + it.bytes());
        let bytes = named.chain(buckets.iter().map(|(_, it)| it.bytes())).sum();
        Summary { buckets, groups, bytes }
    }

    /// For one with the same step and filters, whose calls are all within the span.
    pub fn include(&mut self, summary: &Summary) {
        for (start_us, packed) in &summary.buckets {
            self.buckets[self.span.bucket_of(*start_us)].include(packed);
        }
        let own = [&mut self.agents, &mut self.servers, &mut self.tools];
        for (own, groups) in own.into_iter().zip(&summary.groups) {
            for (name, packed) in groups {
                let place = own.place(name);
                own.tallies.get_mut(place).into_iter().for_each(|tally| tally.include(packed));
            }
        }
    }

    pub fn finish(self, counted_since: Option<Timestamp>) -> CallStats {
        let Span { since, until, step_seconds, .. } = self.span;
        let named = |name: &str| (!name.is_empty()).then(|| name.to_owned());
        let bucket = |(at, tally): (usize, &Tally)| BucketTally {
            start: self.span.start_of(at),
            tally: tally.view(),
        };
        let mut total = Tally::default();
        self.buckets.iter().for_each(|bucket| total.include(&bucket.pack()));
        CallStats {
            since,
            until,
            step_seconds,
            counted_since,
            total: total.view(),
            buckets: self.buckets.iter().enumerate().map(bucket).collect(),
            agents: self.agents.busiest(|name, tally| AgentTally { agent: name.into(), tally }),
            servers: self.servers.busiest(|slug, tally| ServerTally { server: named(slug), tally }),
            tools: self.tools.busiest(|name, tally| {
                let (server, tool) = name.split_once(' ').unwrap_or_default();
                ToolTally { server: named(server), tool: named(tool), tally }
            }),
        }
    }
}
