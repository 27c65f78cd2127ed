//! The JSON Schemas of the written keys: a strict one for checking, and one for editors.

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde_json::{Value, json};

use super::written::Config;

/// The config's schema for editors. It allows what `check` converts: a number as text, and one item as a list.
pub(crate) fn json_schema() -> Value {
    generate::<Config>(settings().with_transform(RecursiveTransform(tolerate)))
}

pub(super) fn strict<T: JsonSchema>() -> Value {
    generate::<T>(settings())
}

pub(super) fn has_type(schema: &Value, wanted: &str) -> bool {
    schema["type"] == wanted || schema["type"].as_array().is_some_and(|types| types.iter().any(|name| name == wanted))
}

fn settings() -> SchemaSettings {
    SchemaSettings::draft07()
        .with(|settings| settings.inline_subschemas = true)
        .with_transform(RecursiveTransform(close))
}

fn generate<T: JsonSchema>(settings: SchemaSettings) -> Value {
    settings.into_generator().into_root_schema_for::<T>().to_value()
}

/// serde cannot deny unknown fields beside `flatten`, so the schema does.
fn close(schema: &mut Schema) {
    if schema.get("properties").is_some() {
        schema.insert("additionalProperties".into(), false.into());
    }
    schema.remove("format");
}

fn tolerate(schema: &mut Schema) {
    let own = schema.as_value();
    let also: &[&str] = if has_type(own, "string") && own.get("enum").is_none() {
        &["number", "boolean"]
    } else if has_type(own, "array") {
        &["string", "number", "boolean", "object"]
    } else {
        return;
    };
    let mut types = own["type"].as_array().cloned().unwrap_or_else(|| vec![own["type"].clone()]);
    types.extend(also.iter().map(|name| json!(name)));
    schema.insert("type".into(), types.into());
}
