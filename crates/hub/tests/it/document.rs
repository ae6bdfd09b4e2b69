use std::{collections::BTreeSet, path::Path};

use serde_json::Value;

/// Each operation as its method, its path and its description.
pub fn operations() -> Vec<(String, String, Value)> {
    let document: Value = serde_json::from_str(&muster_hub::openapi()).unwrap();
    let mut all = Vec::new();
    for (path, item) in document["paths"].as_object().unwrap() {
        for (method, operation) in item.as_object().unwrap() {
            all.push((method.to_uppercase(), path.clone(), operation.clone()));
        }
    }
    all
}

#[test]
fn the_committed_document_is_current() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/openapi.json");
    if std::env::var("UPDATE_GENERATED").is_ok_and(|value| value == "1") {
        std::fs::write(&path, muster_hub::openapi()).unwrap();
    }
    let committed = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    assert!(
        committed == muster_hub::openapi(),
        "docs/openapi.json is out of date: run this test with UPDATE_GENERATED=1"
    );
}

#[test]
fn every_reference_resolves() {
    let text = muster_hub::openapi();
    let document: Value = serde_json::from_str(&text).unwrap();
    let references: Vec<_> = text.split("\"$ref\": \"#").skip(1).collect();
    assert!(!references.is_empty());
    for reference in references {
        let pointer = reference.split('"').next().unwrap();
        assert!(document.pointer(pointer).is_some(), "{pointer}");
    }
}

#[test]
fn every_operation_has_its_own_id_a_summary_and_its_errors() {
    let mut ids = BTreeSet::new();
    for (method, path, operation) in operations() {
        assert!(
            ids.insert(operation["operationId"].as_str().unwrap().to_owned()),
            "{method} {path}"
        );
        assert!(operation["summary"].is_string(), "{method} {path}");
        assert!(operation["responses"]["403"].is_object(), "{method} {path}");
    }
}
