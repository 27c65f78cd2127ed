//! Validates a YAML tree against a schema, and gives each scalar the type that its key requires.

use indexmap::IndexMap;
use serde_json::{Map, Value};

use super::schema::has_type;
use super::yaml::{Content, Node, Place};
use crate::message::sentences;
use crate::metrics;
use crate::text::{counted, name, one_line};

pub(super) struct Mismatch {
    pub place: Place,
    pub cause: String,
}

const GATE: &str = "`{metric: f1, min: 0.8}`";

type CheckedValue = Result<Value, Mismatch>;

pub(super) fn check(root: &Node, schema: &Value) -> CheckedValue {
    let checker = Checker { root: schema };
    match &root.content {
        Content::Map(map) => checker.map(root, map, schema, "the file"),
        Content::Scalar { value: Value::Null, .. } => checker.map(root, &IndexMap::new(), schema, "the file"),
        _ => mismatch(root.place, "the file must hold lines of `key: value`, with a space after the colon".into()),
    }
}

/// The choice that is most similar to `typed`, and whether it is close enough for `typed` to be a typo.
pub(super) fn nearest<'a>(typed: &str, choices: impl IntoIterator<Item = &'a str>) -> Option<(&'a str, bool)> {
    let typed = name(typed).to_lowercase().replace(['-', ' '], "_");
    let likeness = |choice: &str| {
        let shared = typed.len().min(choice.len()) > 2 && (typed.contains(choice) || choice.contains(&typed));
        strsim::normalized_damerau_levenshtein(&typed, choice) + if shared { 0.25 } else { 0.0 }
    };
    let scored = choices.into_iter().map(|choice| (choice, likeness(choice)));
    scored.reduce(|best, next| if next.1 > best.1 { next } else { best }).map(|(choice, score)| (choice, score >= 0.6))
}

struct Checker<'a> {
    root: &'a Value,
}

impl Checker<'_> {
    /// `subject` is what error messages call the value.
    fn value(&self, node: &Node, schema: &Value, subject: &str) -> CheckedValue {
        if schema == true {
            return Ok(as_written(node));
        }
        let forms = forms(schema);
        let form = |wanted: &str| forms.iter().copied().find(|form| has_type(form, wanted));
        let is_null = matches!(node.content, Content::Scalar { value: Value::Null, ref text } if !is_number(text));
        match (&node.content, form("array"), form("object")) {
            _ if is_null && form("null").is_some() => return Ok(Value::Null),
            (Content::List(items), Some(form), _) => return self.list(node, items, form, subject),
            (Content::Map(map), _, Some(form)) => return self.map(node, map, form, subject),
            (Content::Scalar { .. }, Some(_), _) if form("string").is_some() => {}
            (Content::Scalar { text, .. }, Some(_), _) if text.contains(',') => {
                let cause = format!("{subject} is a list: put it in brackets, as [{}]", name(text));
                return mismatch(node.place, cause);
            }
            (_, Some(form), _) if !is_null => return self.list(node, std::slice::from_ref(node), form, subject),
            _ => {}
        }
        let found = match &node.content {
            Content::Scalar { value, .. } if value == "" && forms.iter().any(|form| form["minLength"] == 0) => {
                return Ok(value.clone());
            }
            Content::Scalar { text, .. } if text.is_empty() => {
                return mismatch(node.place, format!("{subject} is empty; give it a value or remove it"));
            }
            Content::Scalar { text, .. } => match forms.iter().find_map(|form| scalar(text, form)) {
                Some(value) => return Ok(value),
                None => format!("`{}`", name(text)),
            },
            Content::List(_) => "a list".into(),
            Content::Map(_) => "a map".into(),
        };
        let expected: Vec<String> = forms.iter().filter_map(|form| describe(form)).collect();
        mismatch(node.place, format!("{subject} cannot be {found}; it must be {}", expected.join(" or ")))
    }

    fn list(&self, node: &Node, items: &[Node], schema: &Value, subject: &str) -> CheckedValue {
        let length = items.len() as u64;
        if let Some(least) = schema["minItems"].as_u64().filter(|&least| length < least) {
            return mismatch(node.place, format!("{subject} needs at least {}", counted(least, "item")));
        }
        if let Some(most) = schema["maxItems"].as_u64().filter(|&most| length > most) {
            return mismatch(node.place, format!("{subject} can hold at most {}", counted(most, "item")));
        }
        let subject = format!("an item of {subject}");
        items.iter().map(|item| self.value(item, &schema["items"], &subject)).collect()
    }

    fn map(&self, node: &Node, map: &IndexMap<String, (Place, Node)>, schema: &Value, subject: &str) -> CheckedValue {
        let mut checked = Map::new();
        for (key, (place, value)) in map {
            let rule = schema["properties"].get(key).unwrap_or(&schema["additionalProperties"]);
            if rule == false {
                return mismatch(*place, self.unknown(key, schema, subject));
            }
            checked.insert(key.clone(), self.value(value, rule, &format!("`{}`", name(key)))?);
        }
        match texts(&schema["required"]).find(|key| !map.contains_key(*key)) {
            Some(missing) => {
                let meaning = schema["properties"][missing]["description"].as_str().unwrap_or_default();
                mismatch(
                    node.place,
                    sentences([&*format!("{subject} needs `{missing}`; add that key"), &one_line(meaning)]),
                )
            }
            None => Ok(checked.into()),
        }
    }

    fn unknown(&self, key: &str, schema: &Value, subject: &str) -> String {
        let is_root = std::ptr::eq(schema, self.root);
        let within = if is_root { String::new() } else { format!(" in {subject}") };
        let start = format!("unknown key `{}`{within}", name(key));
        if key.contains(':') {
            return format!("{start}; put a space after the colon");
        }
        if let Some((outer, inner)) = key.split_once('.').filter(|(outer, _)| schema["properties"].get(outer).is_some())
        {
            return format!("{start}; nest it, for example `{outer}: {{{}: …}}`", name(inner));
        }
        let mut homes = keys(self.root).filter(|home| {
            let rule = &self.root["properties"][home];
            forms(rule).into_iter().chain(forms(&rule["items"])).any(|form| form["properties"].get(key).is_some())
        });
        let owner = homes.next();
        let home = match owner {
            _ if self.root["properties"].get(key).is_some() => " (it is a key of the top level)".into(),
            Some(home) => format!(" (it is a key of `{home}`)"),
            None => String::new(),
        };
        match nearest(key, keys(schema)) {
            Some((near, true)) => format!("{start}{home}; did you mean `{near}`?"),
            Some((_, false)) if owner == Some("experiments") && is_root => {
                format!("{start}{home}; move it into an entry, for example `experiments: [{{path: runs, {key}: …}}]`")
            }
            // In a gate, `threshold` means a limit. At the top level it would change the predictions.
            Some((_, false))
                if schema["properties"].get("metric").is_some()
                    && (key == "threshold" || metrics::find(key).is_some()) =>
            {
                format!("{start}; write each gate in the form {GATE}")
            }
            Some((_, false)) if !home.is_empty() => format!("{start}{home}; move it there"),
            Some((_, false)) if keys(schema).count() <= 20 => {
                format!("{start}; the valid keys are {}", crate::text::list(keys(schema), 20))
            }
            Some(_) if schema["properties"].get("params").is_some() => {
                format!("{start}; if it is a parameter of the model, put it under `params`")
            }
            Some(_) => format!("{start}; remove it, or look up the valid keys in docs/configuration.md"),
            None => start,
        }
    }
}

fn mismatch(place: Place, cause: String) -> CheckedValue {
    Err(Mismatch { place, cause })
}

/// The alternatives that a schema allows.
fn forms(schema: &Value) -> Vec<&Value> {
    schema["anyOf"].as_array().map_or_else(|| vec![schema], |choices| choices.iter().flat_map(forms).collect())
}

fn keys(schema: &Value) -> impl Iterator<Item = &str> {
    schema["properties"].as_object().into_iter().flat_map(Map::keys).map(String::as_str)
}

fn texts(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str)
}

/// JSON has no infinity or NaN, so these arrive as null. They must not be mistaken for an omitted value.
fn is_number(text: &str) -> bool {
    text.contains('.')
}

fn scalar(typed: &str, schema: &Value) -> Option<Value> {
    let text = typed.trim();
    if schema.get("enum").is_some() {
        texts(&schema["enum"]).find(|choice| choice.eq_ignore_ascii_case(text)).map(Value::from)
    } else if has_type(schema, "string") {
        Some(typed.into())
    } else if has_type(schema, "boolean") {
        match text.to_ascii_lowercase().as_str() {
            "true" | "yes" | "on" => Some(true.into()),
            "false" | "no" | "off" => Some(false.into()),
            _ => None,
        }
    } else {
        let number = text.parse::<f64>().ok().filter(|&number| number.is_finite() && within(number, schema))?;
        if has_type(schema, "integer") {
            let whole = (number.fract() == 0.0 && number < 2f64.powi(53)).then_some(number as u64);
            text.parse::<u64>().ok().or(whole).map(Value::from)
        } else {
            has_type(schema, "number").then(|| number.into())
        }
    }
}

fn within(number: f64, schema: &Value) -> bool {
    schema["minimum"].as_f64().is_none_or(|least| number >= least)
        && schema["exclusiveMinimum"].as_f64().is_none_or(|bound| number > bound)
        && schema["maximum"].as_f64().is_none_or(|most| number <= most)
}

fn describe(schema: &Value) -> Option<String> {
    if schema.get("enum").is_some() {
        let choices: Vec<&str> = texts(&schema["enum"]).collect();
        return Some(if let [only] = choices[..] {
            format!("`{only}`")
        } else {
            format!("one of {}", choices.join(", "))
        });
    }
    if has_type(schema, "array") && has_type(&schema["items"], "number") {
        return Some("a list of numbers, for example [30, 50]".into());
    }
    let kinds = [
        ("string", "text"),
        ("boolean", "true or false"),
        ("integer", "a whole number"),
        ("number", "a number"),
        ("array", "a list"),
        ("object", "a map of `key: value`"),
    ];
    let (_, kind) = kinds.iter().find(|(name, _)| has_type(schema, name))?;
    if schema["properties"].get("metric").is_some() {
        return Some(format!("a gate such as {GATE}"));
    }
    if let Some(keys) = schema["properties"].as_object().filter(|keys| !keys.is_empty()) {
        return Some(format!("{kind}. Its possible keys are {}", crate::text::list(keys.keys(), 6)));
    }
    Some(match (schema.get("minimum"), schema.get("exclusiveMinimum"), schema.get("maximum")) {
        (Some(least), _, Some(most)) => format!("{kind} from {least} to {most}"),
        (_, Some(bound), Some(most)) => format!("{kind} above {bound}, up to {most}"),
        (Some(least), _, None) => format!("{kind} of {least} or more"),
        _ => (*kind).into(),
    })
}

fn as_written(node: &Node) -> Value {
    match &node.content {
        Content::Scalar { text, value: Value::Null } if is_number(text) => text.as_str().into(),
        Content::Scalar { value, .. } => value.clone(),
        Content::List(items) => items.iter().map(as_written).collect(),
        Content::Map(map) => map.iter().map(|(key, (_, value))| (key.clone(), as_written(value))).collect(),
    }
}
