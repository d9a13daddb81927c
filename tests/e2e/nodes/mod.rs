//! Several nodes on one database: `.ci/with-postgres cargo test --test e2e -- --ignored nodes::`.

mod changes;
mod relay;
mod starting;
