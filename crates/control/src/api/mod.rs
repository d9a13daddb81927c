//! The REST API.

mod access;
mod accounts;
mod activity;
mod agents;
mod applications;
mod approvals;
mod auth;
mod authorizations;
mod backup;
mod catalog;
mod checkup;
mod clients;
mod configuration;
mod consents;
mod deployments;
mod email;
mod events;
mod extract;
mod import;
mod keys;
mod layers;
mod logins;
mod logs;
mod me;
mod members;
mod openapi;
mod pages;
mod people;
mod secrets;
mod servers;
mod settings;
mod sign_in;
mod signed_in_clients;
mod sso;
mod teams;
mod templates;
mod threads;
mod toolkits;
mod usage;
mod webhooks;

pub(crate) use backup::Installation;

use crate::{error::ApiError, publisher::Publisher, scope::Services};
use axum::{
    Router,
    extract::{Request, State},
    middleware::{self, Next},
    response::{IntoResponse, Response},
    routing::{MethodFilter, get, on},
};
use http::{HeaderValue, StatusCode, header};
use std::{sync::Arc, time::Duration};
use toolgate_model::{Secret, api::SampleServer};
use utoipa::{OpenApi, Path, openapi::HttpMethod};

/// After that a request goes ahead, since most read only the database.
const CATCH_UP_WAIT: Duration = Duration::from_secs(2);

/// One list makes both the router and the document, which is built only when it is asked for.
macro_rules! operations {
    ($($module:ident: $($handler:ident)*;)*) => {
        #[derive(OpenApi)]
        #[openapi(paths($($($module::$handler,)*)*))]
        struct Operations;

        fn operations() -> Router {
            pastey::paste! {
                Router::new()$($(.route(
                    &$module::[<__path_ $handler>]::path(),
                    on(filter(&$module::[<__path_ $handler>]::methods()[0]), $module::$handler),
                ))*)*
            }
        }
    };
}

operations! {
    sign_in: start_session sign_in_for_token inspect_link accept_link show_setup;
    me: show_me change_password sign_out list_own_tokens create_own_token revoke_own_token;
    logins: allow_login finish_login;
    people: list_people show_person edit_person remove_person create_reset_link;
    members: list_members set_member remove_member leave_team list_invitations
        create_invitation revoke_invitation;
    teams: create_team show_team rename_team remove_team list_teams list_calls;
    servers: list_servers add_server show_server edit_server remove_server enable_server
        disable_server sync_server accept_snapshot reject_snapshot waive_findings
        revoke_waiver;
    import: import_configuration import_server;
    authorizations: probe_server probe_edit
        start_authorization show_authorization complete_authorization;
    catalog: search_catalog show_catalog_sources show_catalog_entry probe_catalog_entry
        add_catalog_entry show_registry update_registry;
    logs: list_audit export_audit export_calls list_all_audit export_all_audit show_audit_head
        verify_audit list_all_calls export_all_calls;
    layers: list_available_servers show_available_server list_all_servers update_publication;
    webhooks: list_webhooks create_webhook show_webhook edit_webhook remove_webhook
        rotate_webhook test_webhook list_deliveries;
    email: list_email_configurations show_email_configuration save_email_configuration
        remove_email_configuration send_test_email list_email_templates show_email_template
        save_email_template remove_email_template;
    settings: show_settings update_settings show_semantic_search update_semantic_search;
    sso: show_sign_in_methods show_sso update_sso remove_sso unlink_person accept_invitation;
    secrets: list_secrets create_secret show_secret update_secret remove_secret;
    agents: list_agents create_agent show_agent edit_agent remove_agent attach_server
        detach_server turn_attachment_off turn_attachment_on set_tools set_agent_access;
    keys: list_keys create_key rotate_key revoke_key;
    applications: list_applications create_application show_application remove_application
        list_application_tokens create_application_token revoke_application_token mint_key
        list_application_users remove_application_user list_minted_keys edit_application;
    accounts: list_own_connections list_connections store_token end_connection
        list_user_connections store_user_token end_user_connection create_connect_url;
    approvals: show_approval_inbox list_approvals show_approval approve_call deny_call
        revoke_standing_approval find_approval;
    threads: list_threads open_thread show_thread end_thread attach_thread_server
        detach_thread_server;
    deployments: list_agent_versions diff_agent_versions upgrade_agent roll_back_agent fork_agent
        upgrade_agents roll_back_agents;
    templates: list_templates list_template_catalog create_template show_template edit_template
        remove_template list_versions publish_version show_version edit_version diff_versions;
    configuration: export_installation apply_to_installation export_team apply_to_team
        show_configuration_schema;
    checkup: show_checkup show_installation;
    usage: show_server_usage show_secret_usage;
    activity: show_call_stats list_unused_tools;
    clients: show_client_configs test_tool search_tools;
    consents: show_consent list_open_agents list_agent_accounts allow_client deny_client;
    signed_in_clients: list_own_clients revoke_own_client list_clients revoke_client;
    toolkits: list_toolkits add_toolkit attach_toolkit show_toolkit_account;
    backup: create_backup show_master_key rotate_master_key;
    events: follow_events;
}

fn filter(method: &HttpMethod) -> MethodFilter {
    match method {
        HttpMethod::Get => MethodFilter::GET,
        HttpMethod::Post => MethodFilter::POST,
        HttpMethod::Put => MethodFilter::PUT,
        HttpMethod::Patch => MethodFilter::PATCH,
        HttpMethod::Delete => MethodFilter::DELETE,
        _ => unreachable!("no operation has another method"),
    }
}

pub(crate) fn router(
    services: Arc<Services>,
    publisher: Publisher,
    operator_token: &Secret,
    proxies: &[crate::TrustedProxy],
    sample_server: Option<SampleServer>,
) -> Router {
    let gate = auth::Gate::new(services, operator_token, proxies);
    operations()
        .merge(pages::routes())
        .fallback(async || no_route(StatusCode::NOT_FOUND, "unknown_route", "has no such path"))
        .method_not_allowed_fallback(wrong_method)
        .layer(middleware::from_fn_with_state(Arc::new(publisher), run_to_the_end))
        .layer((axum::Extension(gate), axum::Extension(sample_server)))
        // It describes the program, and holds nothing about this installation.
        .route(openapi::PATH, get(openapi::document).fallback(wrong_method))
}

async fn wrong_method() -> ApiError {
    let cause = "does not take this method on this path";
    no_route(StatusCode::METHOD_NOT_ALLOWED, "method_not_allowed", cause)
}

fn no_route(status: StatusCode, code: &'static str, cause: &str) -> ApiError {
    ApiError::new(status, code, format!("The API {cause}. {} lists its routes.", openapi::PATH))
}

/// A client that hangs up must not stop a change between its commit and its publication,
/// or a failed add before it has cleaned up.
async fn run_to_the_end(
    State(publisher): State<Arc<Publisher>>,
    request: Request,
    next: Next,
) -> Response {
    let finished = tokio::spawn(async move {
        if let Some(progress) = &publisher.progress {
            let _ = progress.catch_up(CATCH_UP_WAIT).await;
        }
        let response = publisher.silences.unless_stuck(next.run(request)).await;
        response.unwrap_or_else(|| {
            let message = "The database went silent during this request. If it was a change, \
                           check whether it was made before you repeat it.";
            ApiError::new(StatusCode::SERVICE_UNAVAILABLE, "database_failed", message)
                .into_response()
        })
    });
    let finished = finished.await;
    let mut response = finished.unwrap_or_else(|error| ApiError::internal(error).into_response());
    response.headers_mut().insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    if response.status() == StatusCode::UNAUTHORIZED {
        let challenge = response.headers_mut().entry(header::WWW_AUTHENTICATE);
        challenge.or_insert(HeaderValue::from_static("Bearer"));
    }
    response
}
