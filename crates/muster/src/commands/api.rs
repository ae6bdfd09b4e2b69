//! `muster api`. Standard output gets the answer's body, whether it succeeded or failed.

use std::io::{self, IsTerminal};

use muster_protocol::{Error, limit};
use reqwest::{Method, header::CONTENT_TYPE};
use serde_json::Value;

use crate::{
    cli::ApiArgs,
    exit::Exit,
    input,
    output::{Output, reveal, write_stdout},
    session::Context,
};

pub async fn api(context: &Context, args: ApiArgs) -> Result<Exit, Error> {
    let methods = [Method::GET, Method::POST, Method::PUT, Method::PATCH, Method::DELETE];
    let method = methods.into_iter().find(|it| it.as_str().eq_ignore_ascii_case(&args.method));
    let method = method.ok_or_else(|| {
        Error::invalid(format!("{:?} is not a method of the API.", args.method))
            .with_hint("Use GET, POST, PUT, PATCH or DELETE.")
    })?;
    if !args.path.starts_with("W/") && !args.path.trim_start_matches('/').starts_with("api/") {
        return Err(Error::invalid(format!("{:?} is not a path of the API.", args.path))
            .with_hint("Paths start with /api/v1/ or W/. /api/v1/openapi.json lists them."));
    }
    let piped =
        matches!(method, Method::POST | Method::PUT | Method::PATCH) && !io::stdin().is_terminal();
    let body = match args.data {
        Some(data) if data != "-" => data,
        None if !piped => String::new(),
        _ => context.signals.during(input::stdin_text(limit::MESSAGE_BYTES)).await?,
    };
    context
        .briefly(async |client| {
            let mut request = client.request(method, &args.path);
            if !body.trim().is_empty() {
                request = request.header(CONTENT_TYPE, "application/json").body(body);
            }
            Ok(match client.bytes(request).await {
                Ok(answer) => print(context.output, &answer),
                Err(error) => Output { json: true }.fail(&error),
            })
        })
        .await
}

fn print(output: Output, body: &[u8]) -> Exit {
    let json = serde_json::from_slice::<Value>(body).ok();
    let text = || String::from_utf8_lossy(body).into_owned();
    if output.json {
        output.data(&json.or_else(|| (!body.is_empty()).then(|| text().into())));
    } else if io::stdout().is_terminal() {
        write_stdout(reveal(&json.map_or_else(text, |json| format!("{json:#}\n"))).as_bytes());
    } else {
        write_stdout(body);
        write_stdout(if json.is_some() { b"\n" } else { b"" });
    }
    Exit::Success
}
