//! Turns a server's reply into the answer that its client gets.

use super::{Call, Unanswered};
use crate::problem::Problem;
use toolgate_mcp::{Answer, Json, Object, code, method, translate};
use toolgate_model::Outcome;
use toolgate_policy::Permit;
use toolgate_upstream::Reply;

const NO_RESULT: &str = "The tool completed without a result.";

impl Call {
    pub(super) fn shape(
        &self,
        Reply { mut answer, revision }: Reply,
        permit: &Permit,
    ) -> Result<Answer, Unanswered> {
        if revision.is_modern() && answer.error_code() == Some(code::HEADER_MISMATCH) {
            let message = "The server expects other headers than this tool's accepted definition gives. \
                           The call did not run. Ask the gateway's admin to sync the server.";
            return Err(Unanswered::Gateway(
                Outcome::Failed,
                Problem::of_call("definition_outdated", message),
            ));
        }
        self.explain_withheld_sampling(&answer, permit)?;
        if self.client.revision.is_modern() {
            self.pass_on_input_requests(&mut answer, permit)?;
        }
        if let Answer::Result(result) = &mut answer {
            self.seal_task(result, permit);
            self.expose_uris(result, permit);
            if self.method == method::CALL_TOOL && self.visit.view().renames() && is_empty(result) {
                result.set("content", Json::array([translate::text_block(NO_RESULT).into()]));
            }
        }
        translate::answer(&mut answer, self.method, revision, self.client.revision);
        Ok(answer)
    }
}

/// A model takes an empty result for a failure, and repeats the call.
fn is_empty(result: &Object) -> bool {
    let is_blank = |block: Json| {
        block.object().is_ok_and(|block| block.get("text").is_some_and(|text| text.is("")))
    };
    let says_nothing = |content: &Json| {
        content.is_null()
            || (content.is_array() && content.bytes().len() < 64 && content.items().all(is_blank))
    };
    result.get("content").is_none_or(says_nothing)
        && result.get("structuredContent").is_none_or(Json::is_null)
        && result.get(translate::RESULT_TYPE).is_none_or(|kind| kind.is("complete"))
        && !result.is_true("isError")
}
