//! Input rounds and tasks of a call that needs approval.

use super::{
    tasks::{EXTENSION, task_client, with_tasks},
    *,
};
use crate::trust::held::{approval_in, approve, decide, held, state_of};
use toolgate_testkit::{ERAS, eventually};

async fn asking<'a>(
    world: &'a World,
    kinds: &[(Wire, &'static str)],
    script: impl Fn(Script) -> Script,
) -> Vec<Served<'a>> {
    let all = serve(world, kinds, script).await;
    for crm in &all {
        world.set_tool(&crm.agent, "*", "ask").await;
    }
    all
}

/// The parameters that name the new task, and its approval.
pub(super) async fn create(client: &Client, params: Value) -> (Value, String) {
    let task = client.request("tools/call", params).await.result();
    assert_eq!((&task["resultType"], &task["status"]), (&json!("task"), &json!("working")));
    (json!({"taskId": task["taskId"]}), approval_in(task["statusMessage"].as_str().unwrap()))
}

async fn once_not_working(client: &Client, task: &Value) -> Value {
    eventually("the task to move on", || async {
        Some(client.request("tasks/get", task).await.result())
            .filter(|now| now["status"] != "working")
    })
    .await
}

#[tokio::test]
async fn rounds_of_input_need_no_second_approval() {
    let world = World::start().await;
    for crm in asking(&world, &SERVERS, |script| script.tool(asking_tool())).await {
        for (era, resumes) in ERAS.into_iter().flat_map(|era| [(era, false), (era, true)]) {
            let client = crm.client(era).await;
            let call = crm.call("ask", form(&format!("{era} {resumes}")));
            let id = held(&client.request("tools/call", &call).await);
            approve(&world, &id).await;

            let resume = json!({"name": "tool_resume", "arguments": {"id": id}});
            let params = if resumes { resume } else { call };
            let (answer, heard) = converse(&client, "tools/call", params, &accepted()).await;

            assert_eq!((reported(&answer), heard.len()), (accepted(), 1));
        }
        let rounds = if crm.revision == MODERN { 2 } else { 1 };
        assert_eq!(crm.server.tool_calls().len(), 4 * rounds);
    }
}

#[tokio::test]
async fn the_state_of_an_approved_call_works_once() {
    let world = World::start().await;
    let crm = asking(&world, &[(Wire::Json, MODERN)], |script| script.tool(asking_tool()))
        .await
        .remove(0);
    let (client, call) = (crm.client(MODERN).await, crm.call("ask", form("Who?")));
    approve(&world, &held(&client.request("tools/call", &call).await)).await;
    let again = retry(&call, &client.request("tools/call", &call).await.result(), &accepted());
    assert_eq!(reported(&client.request("tools/call", &again).await), accepted());

    let replayed = client.request("tools/call", &again).await;

    assert_eq!(replayed.error()["data"]["code"], "invalid_request_state");
    assert_eq!(crm.server.tool_calls().len(), 2);
}

#[tokio::test]
async fn a_task_works_until_the_decision_and_then_carries_the_result() {
    let world = World::start().await;
    let crm = asking(&world, &[(Wire::Json, LEGACY)], |script| script.tool(Tool::new("pay")))
        .await
        .remove(0);
    let client = task_client(&world, &crm.agent);
    assert!(client.introduction().send().await.mentions(EXTENSION));
    let (task, id) = create(&client, crm.call("pay", json!({"a": 1}))).await;
    assert_eq!(client.request("tasks/get", &task).await.result()["status"], "working");
    let stranger = task_client(&world, &crm.another_agent("other", &[]).await);
    assert_eq!(stranger.request("tasks/get", &task).await.error()["data"]["code"], "unknown_task");

    approve(&world, &id).await;

    for _ in 0..2 {
        let done = once_not_working(&client, &task).await;
        assert_eq!((&done["status"], &done["taskId"]), (&json!("completed"), &task["taskId"]));
        assert_eq!(done["result"]["content"][0]["text"], r#"{"a":1}"#);
    }
    assert_eq!(crm.server.tool_calls().len(), 1);
    let calls = world.calls().await;
    let run = calls.iter().find(|call| call["outcome"] == "ok").unwrap();
    assert_eq!((&run["method"], &run["approval"]), (&json!("tools/call"), &json!(id)));
}

#[tokio::test]
async fn a_denied_task_has_the_reason_and_a_cancelled_one_withdraws_its_approval() {
    let world = World::start().await;
    let crm = asking(&world, &[(Wire::Json, MODERN)], |script| script.tool(Tool::new("pay")))
        .await
        .remove(0);
    let client = task_client(&world, &crm.agent);

    let (task, id) = create(&client, crm.call("pay", json!({"a": 1}))).await;
    decide(&world, &id, "deny", json!({"reason": "Too much"})).await;
    let denied = once_not_working(&client, &task).await;
    assert!(denied["result"]["isError"] == true && denied.to_string().contains("Too much"));

    let (task, id) = create(&client, crm.call("pay", json!({"a": 2}))).await;
    client.request("tasks/cancel", &task).await.result();
    assert_eq!(once_not_working(&client, &task).await["status"], "cancelled");
    assert_eq!(state_of(&world, &id).await, "withdrawn");
    assert!(crm.server.tool_calls().is_empty());
}

#[tokio::test]
async fn a_servers_task_and_its_question_go_on_inside_the_gateways_task() {
    let world = World::start().await;
    for crm in asking(&world, MODERN_SERVERS, with_tasks).await {
        let client = task_client(&world, &crm.agent);
        let (task, id) = create(&client, crm.call("start", json!({"fate": "ask"}))).await;
        approve(&world, &id).await;

        let waiting = once_not_working(&client, &task).await;
        assert_eq!(waiting["status"], "input_required");
        let mut update = retry(&task, &waiting, &accepted());
        update.as_object_mut().unwrap().remove("requestState");
        client.request("tasks/update", update).await.result();

        let done = once_not_working(&client, &task).await;
        assert_eq!(done["result"]["structuredContent"]["who"], accepted());
        assert!(!done.to_string().contains(TOKEN));
        assert_eq!(crm.server.tool_calls().len(), 1);
    }
}

#[tokio::test]
async fn an_approval_outlasts_a_servers_demand_to_open_a_link() {
    let world = World::start().await;
    let link = json!({"mode": "url", "elicitationId": "1", "url": "https://crm.example/in", "message": "Sign in"});
    let demand =
        json!({"code": -32042, "message": "Sign in first", "data": {"elicitations": [link]}});
    let locked = Tool::new("pay").replies(Reply::Error(demand));
    let crm = asking(&world, &[(Wire::Json, LEGACY)], |script| script.tool(locked.clone()))
        .await
        .remove(0);
    let client = crm.client(MODERN).await;
    let id = held(&client.call(&crm.name("pay"), "{}").await);
    approve(&world, &id).await;
    let resume = json!({"name": "tool_resume", "arguments": {"id": id}});

    let asked = client.request("tools/call", &resume).await.result();
    crm.server.set_tools([Tool::new("pay")]);

    for _ in 0..2 {
        let again = retry(&resume, &asked, &json!({"action": "accept"}));
        assert_eq!(client.request("tools/call", again).await.text(), "{}");
    }
    assert_eq!(crm.server.tool_calls().len(), 2);
}

#[tokio::test]
async fn an_approval_is_spent_once_the_server_has_begun_whatever_error_follows() {
    let world = World::start().await;
    let pay = Tool::new("pay").handler(|call| async move {
        let data = json!({"elicitations": []});
        match call.argument("late") == true && call.param("requestState").is_null() {
            true => Reply::result(json!({"resultType": "input_required", "requestState": "paid"})),
            false => {
                Reply::Error(json!({"code": call.argument("code"), "message": "No", "data": data}))
            }
        }
    });
    let crm =
        asking(&world, &[(Wire::Json, MODERN)], |script| script.tool(pay.clone())).await.remove(0);
    let client = crm.client(MODERN).await;

    for (code, late, state) in
        [(-32603, false, "ran"), (-32042, true, "ran"), (-32020, true, "outcome_unknown")]
    {
        let arguments = json!({"code": code, "late": late});
        let id = held(&client.call(&crm.name("pay"), &arguments).await);
        approve(&world, &id).await;
        let before = crm.server.tool_calls().len();

        for _ in 0..2 {
            client.call(&crm.name("pay"), &arguments).await;
        }

        assert_eq!(state_of(&world, &id).await, state, "{arguments}");
        assert_eq!(crm.server.tool_calls().len() - before, 1 + usize::from(late), "{arguments}");
    }
}

#[tokio::test]
async fn a_task_outlasts_its_servers_outage_and_carries_a_result_too_large_to_keep() {
    let world = World::start().await;
    let large = "x".repeat(2 << 20);
    let pay = Tool::new("pay").replies(Reply::text(&large));
    let crm =
        asking(&world, &[(Wire::Json, MODERN)], |script| script.tool(pay.clone())).await.remove(0);
    let client = task_client(&world, &crm.agent);
    let (task, id) = create(&client, crm.call("pay", json!({}))).await;
    approve(&world, &id).await;

    crm.server.stop().await;
    eventually("the task to report the outage", || async {
        let now = client.request("tasks/get", &task).await;
        assert_eq!(now.result()["status"], "working");
        now.mentions("server_unreachable").then_some(())
    })
    .await;
    crm.server.restart().await;

    assert!(once_not_working(&client, &task).await["result"]["content"][0]["text"] == large);
    assert_eq!(crm.server.tool_calls().len(), 1);
}
