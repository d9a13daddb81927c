//! Reads the `OTEL_*` variables. No message quotes an endpoint or a header: they hold secrets.

use super::tracer::Sampler;
use http::{HeaderMap, HeaderName, HeaderValue, header::CONTENT_TYPE};
use percent_encoding::percent_decode_str;
use std::{collections::BTreeMap, ops::RangeInclusive, str::FromStr, time::Duration};
use toolgate_egress::Origin;
use toolgate_model::random_text;
use url::Url;

const MOST_QUEUED: usize = 1 << 20;
const MOST_MILLISECONDS: u64 = i32::MAX as u64;

pub(super) struct Settings {
    pub url: Url,
    pub headers: HeaderMap,
    pub resource: Vec<(String, String)>,
    pub sampler: Sampler,
    pub time_limit: Duration,
    pub delay: Duration,
    pub queue_size: usize,
    pub batch_size: usize,
}

pub(super) struct Variables<'a>(pub &'a dyn Fn(&str) -> Option<String>);

impl Variables<'_> {
    /// `None` if no traces are wanted. The error says why those that are wanted can't be sent.
    pub fn settings(&self) -> Result<Option<Settings>, String> {
        let exporters = self.word("OTEL_TRACES_EXPORTER");
        if self.word("OTEL_SDK_DISABLED") == "true" || exporters == "none" {
            return Ok(None);
        }
        let Some(url) = self.url()? else { return Ok(None) };
        if !exporters.is_empty() && exporters != "otlp" {
            tracing::warn!("OTEL_TRACES_EXPORTER is ignored: Toolgate only has `otlp` and `none`");
        }
        self.check_transport()?;
        let time_limit = self.number(&self.of_exporter("TIMEOUT"), 0..=MOST_MILLISECONDS);
        let time_limit = time_limit.map(|ms| if ms == 0 { MOST_MILLISECONDS } else { ms });
        let delay = self.number("OTEL_BSP_SCHEDULE_DELAY", 0..=MOST_MILLISECONDS);
        let queue_size = self.number("OTEL_BSP_MAX_QUEUE_SIZE", 1..=MOST_QUEUED).unwrap_or(2048);
        let batch_size = self.number("OTEL_BSP_MAX_EXPORT_BATCH_SIZE", 1..=queue_size);
        Ok(Some(Settings {
            url,
            headers: self.headers()?,
            resource: self.resource(),
            sampler: self.sampler(),
            time_limit: Duration::from_millis(time_limit.unwrap_or(10_000)),
            delay: Duration::from_millis(delay.unwrap_or(5000).max(1)),
            queue_size,
            batch_size: batch_size.unwrap_or(queue_size.min(512)),
        }))
    }

    fn get(&self, name: &str) -> Option<String> {
        self.0(name).map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
    }

    fn word(&self, name: &str) -> String {
        self.get(name).unwrap_or_default().to_ascii_lowercase()
    }

    fn number<T: FromStr + PartialOrd>(&self, name: &str, range: RangeInclusive<T>) -> Option<T> {
        let number = self.get(name)?.parse().ok().filter(|number| range.contains(number));
        if number.is_none() {
            tracing::warn!("{name} is ignored: it is not a number, or is out of range");
        }
        number
    }

    /// The name of the variable for traces if that is set, or else of the one for all signals.
    fn of_exporter(&self, option: &str) -> String {
        let own = format!("OTEL_EXPORTER_OTLP_TRACES_{option}");
        if self.get(&own).is_some() { own } else { format!("OTEL_EXPORTER_OTLP_{option}") }
    }

    fn url(&self) -> Result<Option<Url>, String> {
        let name = self.of_exporter("ENDPOINT");
        let Some(text) = self.get(&name) else { return Ok(None) };
        let url = Url::parse(&text).ok().filter(|url| Origin::of(url).is_ok());
        let mut url = url.ok_or(format!("{name} must look like http://collector:4318"))?;
        if !url.username().is_empty() || url.password().is_some() {
            return Err(format!("{name} has a user. Put it in OTEL_EXPORTER_OTLP_HEADERS"));
        }
        if !name.contains("TRACES") {
            url.set_path(&format!("{}/v1/traces", url.path().trim_end_matches('/')));
        }
        Ok(Some(url))
    }

    fn check_transport(&self) -> Result<(), String> {
        let name = self.of_exporter("PROTOCOL");
        match &*self.word(&name) {
            "" | "http/protobuf" => {}
            "grpc" => {
                return Err(format!(
                    "{name} asks for gRPC, and Toolgate only sends OTLP over HTTP. Set it to \
                     http/protobuf, and use the collector's HTTP port, which is usually 4318"
                ));
            }
            _ => tracing::warn!("{name} is ignored: Toolgate only sends http/protobuf"),
        }
        for (option, advice) in [
            ("CERTIFICATE", "name the collector's CA with --ca-file"),
            ("CLIENT_CERTIFICATE", "Toolgate presents no certificate"),
        ] {
            let name = self.of_exporter(option);
            if self.get(&name).is_some() {
                tracing::warn!("{name} is ignored: {advice}");
            }
        }
        Ok(())
    }

    fn headers(&self) -> Result<HeaderMap, String> {
        let header = |(name, value): (String, String)| {
            let mut value = HeaderValue::try_from(value).ok()?;
            value.set_sensitive(true);
            Some((HeaderName::try_from(name).ok()?, value))
        };
        let name = self.of_exporter("HEADERS");
        let headers = self.pairs(&name).and_then(|pairs| pairs.into_iter().map(header).collect());
        let mut headers: HeaderMap =
            headers.ok_or(format!("{name} must look like name=value,other=value"))?;
        headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/x-protobuf"));
        Ok(headers)
    }

    /// `None` if any of them is malformed.
    fn pairs(&self, name: &str) -> Option<Vec<(String, String)>> {
        let decoded = |text: &str| Some(percent_decode_str(text.trim()).decode_utf8().ok()?.into());
        let pair = |text: &str| {
            let (key, value) = text.split_once('=').filter(|(key, _)| !key.trim().is_empty())?;
            decoded(key).zip(decoded(value))
        };
        let text = self.get(name).unwrap_or_default();
        text.split(',').filter(|each| !each.trim().is_empty()).map(pair).collect()
    }

    fn resource(&self) -> Vec<(String, String)> {
        let mut all = BTreeMap::from([
            ("service.name".to_owned(), "toolgate".to_owned()),
            ("service.version".to_owned(), env!("CARGO_PKG_VERSION").to_owned()),
            ("service.instance.id".to_owned(), random_text::<20>()),
        ]);
        match self.pairs("OTEL_RESOURCE_ATTRIBUTES") {
            Some(given) => all.extend(given),
            None => tracing::warn!("OTEL_RESOURCE_ATTRIBUTES is ignored: write it as a=1,b=2"),
        }
        all.extend(self.get("OTEL_SERVICE_NAME").map(|name| ("service.name".to_owned(), name)));
        all.into_iter().collect()
    }

    fn sampler(&self) -> Sampler {
        let (name, default) =
            (self.word("OTEL_TRACES_SAMPLER"), Sampler { follows_parent: true, ratio: 1.0 });
        let for_roots = name.strip_prefix("parentbased_");
        let ratio = match for_roots.unwrap_or(&name) {
            "" => return default,
            "always_on" => 1.0,
            "always_off" => 0.0,
            "traceidratio" => self.number("OTEL_TRACES_SAMPLER_ARG", 0.0..=1.0).unwrap_or(1.0),
            _ => {
                tracing::warn!("OTEL_TRACES_SAMPLER is ignored: Toolgate has no sampler {name:?}");
                return default;
            }
        };
        Sampler { follows_parent: for_roots.is_some(), ratio }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `OTEL_EXPORTER_OTLP_` is written `*`. The first of a name counts.
    fn read(variables: &str) -> Result<Option<Settings>, String> {
        let variables = format!("{variables};*ENDPOINT=http://c:4318/base/");
        let variables = variables.replace('*', "OTEL_EXPORTER_OTLP_");
        let get = |name: &str| {
            variables.split(';').find_map(|each| each.strip_prefix(name)?.strip_prefix('='))
        };
        Variables(&|name| get(name).map(Into::into)).settings()
    }

    #[test]
    fn the_variables_mean_what_the_specification_says() {
        for off in ["*ENDPOINT=", "OTEL_SDK_DISABLED=TRUE", "OTEL_TRACES_EXPORTER=none"] {
            assert!(matches!(read(off), Ok(None)), "{off}");
        }
        for bad in
            ["*PROTOCOL=grpc", "*ENDPOINT=c:4317", "*HEADERS=shh", "*ENDPOINT=http://a:shh@c"]
        {
            assert!(read(bad).is_err_and(|cause| !cause.contains("shh")), "{bad}");
        }

        let plain = read("OTEL_TRACES_SAMPLER=xray;OTEL_BSP_MAX_QUEUE_SIZE=-1").unwrap().unwrap();
        assert_eq!((plain.url.as_str(), plain.queue_size), ("http://c:4318/base/v1/traces", 2048));
        assert_eq!(plain.sampler, Sampler { follows_parent: true, ratio: 1.0 });

        let own = "*TRACES_ENDPOINT=https://t;*PROTOCOL=grpc;*TRACES_PROTOCOL=http/protobuf;\
                   *HEADERS=a=1;*TRACES_HEADERS=Authorization = Basic%20YQ==, b=2,;\
                   OTEL_TRACES_SAMPLER=TraceIdRatio;OTEL_TRACES_SAMPLER_ARG=0.25;\
                   OTEL_RESOURCE_ATTRIBUTES=service.name=x,zone=a%2Cb;OTEL_SERVICE_NAME=y";
        let own = read(own).unwrap().unwrap();
        assert_eq!(own.url.as_str(), "https://t/");
        assert!(own.headers["authorization"] == "Basic YQ==" && !own.headers.contains_key("a"));
        assert_eq!(own.sampler, Sampler { follows_parent: false, ratio: 0.25 });
        let resource = BTreeMap::from_iter(own.resource);
        assert_eq!([&resource["service.name"], &resource["zone"]], ["y", "a,b"]);
    }
}
