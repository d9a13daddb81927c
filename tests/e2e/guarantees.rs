//! The guarantees page names only tests that exist.

use std::{fs, path::Path};

#[test]
fn every_promise_names_a_test_that_exists() {
    let docs = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs");
    let page = fs::read_to_string(docs.join("guarantees.md")).unwrap();
    let (promises, _) = page.split_once("\n## Out of scope\n").unwrap();
    let promises: Vec<_> = promises.split("\n- ").skip(1).collect();
    assert!(!promises.is_empty());
    for promise in promises {
        let links: Vec<_> = promise.split("\n  - [`").skip(1).collect();
        assert!(!links.is_empty(), "this promise names no test: {promise}");
        for link in links {
            let (name, rest) = link.split_once("`](").unwrap();
            let (file, _) = rest.split_once(')').unwrap();
            let source = fs::read_to_string(docs.join(file)).unwrap_or_default();
            let exists = match file.ends_with(".rs") {
                true => has_test(&source, name),
                false => source.contains(&format!("def {name}(")),
            };
            assert!(exists, "docs/guarantees.md names `{name}`, which is not in {file}");
        }
    }
}

fn has_test(source: &str, name: &str) -> bool {
    source.split_once(&format!("fn {name}(")).is_some_and(|(before, _)| {
        let attributes = before.rsplit("\n\n").next().unwrap_or_default();
        attributes.contains("#[test]") || attributes.contains("#[tokio::test")
    })
}
