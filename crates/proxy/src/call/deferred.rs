//! The two tools of a deferred list. `tool_call` only rewrites a request, which then goes its way.

use super::{Call, Record};
use crate::{
    problem::{Problem, shortened},
    response::Turn,
    search,
};
use http::StatusCode;
use toolgate_mcp::{Answer, Json, Object, method, translate};
use toolgate_model::{Outcome, api::ToolQuery};
use toolgate_policy::{CALL_TOOL, Misfit, SEARCH_TOOL, View};

const INVALID: &str = "invalid_arguments";
const NOTHING_FOUND: &str = "No tool matches. Try other words, or name the service.";

impl Call {
    pub(super) fn is_deferred(&self) -> bool {
        self.method == method::CALL_TOOL && self.visit.view().is_deferred()
    }

    pub(super) fn is_unwrapped(&self) -> bool {
        self.wrapped.is_some()
    }

    pub(super) fn take_out_real_call(&mut self, record: &mut Record) -> Result<(), Problem> {
        let (name, arguments) =
            real_call(&self.params).inspect_err(|_| record.concerns_own(CALL_TOOL))?;
        let tool = name.as_str().unwrap_or_default();
        if let Some(Misfit { refusal, reason, schema }) =
            self.visit.view().misfit(&tool, &arguments)
        {
            record.concerns_refused(refusal);
            let message = format!(
                "The call of `{tool}` did not run: {reason}. Repeat it with arguments that fit its \
                 input schema: {schema}"
            );
            return Err(Problem::of_call(INVALID, message));
        }
        self.wrapped = Some(self.params.clone().into());
        self.params.set("name", name);
        self.params.set("arguments", arguments);
        Ok(())
    }

    /// What was not granted gets the same answer as what does not exist.
    pub(super) async fn suggest_names(self, mut record: Record) -> Turn {
        let name = shortened(&self.params.get_str("name").unwrap_or_default()).to_owned();
        let cause = format!("This agent has no tool `{name}`.");
        let nearest = move |view: &View| view.nearest_names(&name).join(", ");
        let (searches, agent) = (&self.visit.gateway.searches, &self.visit.agent);
        let nearest = async { searches.turn(&agent.spec.team).await?.run(agent, nearest).await };
        let nearest = nearest.await;
        let message = match &*nearest.unwrap_or_default() {
            "" => format!("{cause} Find one with `{SEARCH_TOOL}`."),
            names => format!("{cause} The nearest names: {names}. Or use `{SEARCH_TOOL}`."),
        };
        self.turn_down(&mut record, Problem::of_call("unknown_tool", message)).await
    }

    pub(super) async fn search(self, mut record: Record) -> Turn {
        record.concerns_own(SEARCH_TOOL);
        let mut answer = match self.search_result(&mut record).await {
            Ok(result) => Answer::Result(result),
            Err(problem) => return self.turn_down(&mut record, problem).await,
        };
        translate::answer(&mut answer, self.method, self.client.revision, self.client.revision);
        if let Err(problem) = record.finish(Outcome::Ok, "", answer.object().size()).await {
            answer = self.failed(problem);
        }
        Turn::Whole(StatusCode::OK, answer.encode(&self.id))
    }

    async fn search_result(&self, record: &mut Record) -> Result<Object, Problem> {
        record.announce().await?;
        let found =
            search::find(&self.visit.gateway, &self.visit.agent, &query(&self.params)?).await?;
        let structured = found.for_a_model();
        let text = if found.tools.is_empty() { NOTHING_FOUND } else { structured.text() };
        let content = Json::array([translate::text_block(text).into()]);
        Ok(Object::default().with("content", content).with("structuredContent", structured))
    }
}

/// The tool's name as a JSON string, and its arguments.
fn real_call(params: &Object) -> Result<(Json, Json), Problem> {
    let misuse = |cause: &str| {
        let form = r#"{"name":"THE_TOOL","arguments":{...}}"#;
        Problem::of_call(INVALID, format!("Nothing ran: {cause}. Call `{CALL_TOOL}` with {form}."))
    };
    let outer = params.get("arguments").unwrap_or(&Json::NULL).object();
    let outer = outer.map_err(|error| misuse(&error.to_string()))?;
    let name = outer.get("name").filter(|name| name.as_str().is_some());
    let name = name.ok_or_else(|| misuse("`name` must be a string"))?;
    // To drop an argument that was put beside the others, such as `dry_run`, would change the call.
    if let Some((stray, _)) = outer.iter().find(|(key, _)| !matches!(&**key, "name" | "arguments"))
    {
        return Err(misuse(&format!("`{}` belongs inside `arguments`", shortened(&stray))));
    }
    let arguments = match outer.get("arguments").filter(|given| !given.is_null()) {
        // Models often write an object of unknown shape as text.
        Some(given) => given
            .as_str()
            .and_then(|text| Json::parse(text.into_owned()).ok())
            .unwrap_or_else(|| given.clone()),
        None => Json::EMPTY_OBJECT,
    };
    Ok((name.clone(), arguments))
}

fn query(params: &Object) -> Result<ToolQuery, Problem> {
    let arguments = params.get_object("arguments").unwrap_or_default();
    let given = |key| arguments.get(key).filter(|value| !value.is_null());
    let wrong = |key, kind| Problem::of_call(INVALID, format!("Give `{key}` as {kind}."));
    let text = |key| {
        let read =
            |value: &Json| value.as_str().map(String::from).ok_or_else(|| wrong(key, "a string"));
        given(key).map(read).transpose()
    };
    let count = |value: &Json| {
        let number = value.text().trim_matches('"').parse::<f64>();
        number.map(|number| number as u32).map_err(|_| wrong("limit", "a number"))
    };
    Ok(ToolQuery {
        query: text("query")?.unwrap_or_default(),
        server: text("server")?,
        limit: given("limit").map(count).transpose()?,
    })
}
