use super::*;
use crate::calls::stats::Reach;
use jiff::Timestamp;
use toolgate_model::api::{CallTally, StatsQuery};

const HOUR_US: i64 = 3_600_000_000;

fn hour(number: i64) -> Option<Timestamp> {
    Timestamp::from_microsecond(PLAIN.started_us + number * HOUR_US).ok()
}

fn check(tally: &CallTally, calls: Vec<&CallEntry<'_>>) {
    let count = |is: fn(Outcome) -> bool| calls.iter().filter(|it| is(it.outcome)).count() as u64;
    assert_eq!(tally.calls, calls.len() as u64);
    assert_eq!(tally.errors, count(|it| it == Outcome::Error));
    assert_eq!(tally.refused, count(|it| it == Outcome::Refused));
    let sent = calls.iter().filter(|call| call.outcome != Outcome::Refused);
    let mut durations: Vec<_> = sent.map(|call| call.duration_us).collect();
    durations.sort_unstable();
    for (percent, found) in [(50, tally.p50_us), (95, tally.p95_us)] {
        let exact = durations.get((durations.len() * percent).div_ceil(100).wrapping_sub(1));
        assert_eq!(exact.is_some(), found.is_some());
        assert!(exact.zip(found).is_none_or(|(exact, found)| exact.abs_diff(found) <= exact / 15));
    }
}

#[tokio::test]
async fn statistics_agree_with_counting_each_call() {
    let (world, mut rng, mut all) = (World::new().await, Rng::with_seed(1), Vec::new());
    let (log, team) = (world.open().await, PLAIN.team_id.into());
    for round in 0..40 {
        all.extend((0..50).map(|number| CallEntry {
            started_us: PLAIN.started_us + round * 25 * HOUR_US + rng.i64(0..HOUR_US),
            agent: ["ann", "bob"][rng.usize(..2)],
            server: ["crm", "wiki"][rng.usize(..2)],
            tool: ["find it", "send"][rng.usize(..2)],
            outcome: [Outcome::Ok, Outcome::Error, Outcome::Refused][rng.usize(..3)],
            duration_us: 1 + (rng.u64(..100_000_000) >> rng.u32(..24)),
            ..call(round as u64 * 50 + number)
        }));
        write(&log, all[all.len() - 50..].iter().copied()).await;
        log.0.folder.fold().await.unwrap();
    }
    let whole = StatsQuery { since: hour(0), until: hour(1000), ..StatsQuery::default() };
    let query = StatsQuery { since: hour(30), agent: Some("ann".into()), ..whole.clone() };
    let stats = log.stats(&team, &query).await.unwrap();
    let since_us = stats.since.as_microsecond();
    let wanted = || all.iter().filter(|it| it.agent == "ann" && it.started_us >= since_us);

    check(&stats.total, wanted().collect());
    assert_eq!((stats.agents.len(), stats.tools.len(), stats.counted_since), (1, 4, None));
    for row in &stats.tools {
        let names = (row.server.as_deref().unwrap(), row.tool.as_deref().unwrap());
        check(&row.tally, wanted().filter(|it| (it.server, it.tool) == names).collect());
    }
    for bucket in &stats.buckets {
        let start = bucket.start.as_microsecond();
        let times = start..start + i64::from(stats.step_seconds) * 1_000_000;
        check(&bucket.tally, wanted().filter(|it| times.contains(&it.started_us)).collect());
    }

    // Each query comes twice, so that its second answer is made of what the first has kept.
    let in_runs = Reach { most_records: usize::MAX, run_records: 200 };
    let by_day = StatsQuery { step_seconds: Some(86_400), since: hour(126), ..whole.clone() };
    for query in [&whole, &query, &by_day].repeat(2) {
        let summed = log.stats_within(in_runs, &team, query).await.unwrap();
        assert_eq!(format!("{summed:?}"), format!("{:?}", log.stats(&team, query).await.unwrap()));
    }

    let cut = log.stats_within(Reach { most_records: 1, ..in_runs }, &team, &whole).await.unwrap();
    let since_us = cut.counted_since.unwrap().as_microsecond();
    check(&cut.total, all.iter().filter(|it| it.started_us >= since_us).collect());
}

#[tokio::test]
async fn a_tools_last_use_outlasts_its_records_and_a_refusal_is_none() {
    let world = World::new().await;
    let (log, team, agent) = (world.open().await, PLAIN.team_id.into(), [PLAIN.agent_id.into()]);
    let last = async |tool| {
        let uses = log.tool_uses(&team, &agent).await.unwrap();
        let last = uses.last(&agent[0], &PLAIN.server_id.into(), tool);
        last.map(|at| at.as_microsecond() - PLAIN.started_us)
    };
    let of = |tool, number, outcome| CallEntry { tool, outcome, ..call(number) };
    write(&log, [of("a \0b", 5, Outcome::Ok), of("off", 6, Outcome::Refused)]).await;
    let out_of_time = log.note_uses_of(PLAIN.team_id, tokio::time::Instant::now()).await;
    assert!(matches!(out_of_time, Err(crate::StoreError::CatchingUp)));
    assert_eq!((last("a \0b").await, last("off").await), (Some(5), None));

    write(&log, [of("a \0b", 2, Outcome::Ok), of("off", 7, Outcome::Error)]).await;
    assert_eq!((last("a \0b").await, last("off").await), (Some(5), Some(7)));
    assert!(log.drop_before(Timestamp::MAX).await.unwrap() > 0);
    assert_eq!(last("off").await, Some(7));
}
