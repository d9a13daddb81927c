//! Finds poisoned definitions and tells reads from writes. No I/O.

mod effect;
mod encoded;
mod findings;
mod invisible;
mod letters;
mod markup;
mod names;
mod output_schema;
mod scan;
mod shape;
mod text;
mod walk;
mod wording;

pub use effect::effect;
pub use findings::whole_excerpt;
pub use scan::{RULES_VERSION, Report, Verdict, scan};

#[cfg(test)]
mod tests;
