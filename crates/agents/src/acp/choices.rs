//! The models and efforts that a session offers: as config options, or in the older `models`.

use muster_protocol::Model;
use serde_json::{Value, json};

use crate::{Failure, json::Lenient};

#[derive(Clone, Copy, Debug)]
pub(super) enum Setting {
    Model,
    Effort,
}

#[derive(Debug, Default)]
pub(super) struct Choices {
    model: Option<Selector>,
    effort: Option<Selector>,
}

#[derive(Debug)]
struct Selector {
    /// Absent for the older `models`.
    config_id: Option<String>,
    options: Vec<Model>,
}

/// What it takes to have a setting as it was asked for.
pub(super) enum Change {
    None,
    NotOffered,
    Call(&'static str, Value),
}

impl Setting {
    pub fn name(self) -> &'static str {
        match self {
            Self::Model => "model",
            Self::Effort => "effort",
        }
    }
}

impl Choices {
    pub fn of(session: &Value) -> Self {
        let config = session["configOptions"].list();
        let by = |key: &str, name: &str| config.iter().find(|option| option[key] == name);
        // Cline also files its choice of provider under the category `model`.
        let model = by("id", "model").or_else(|| by("category", "model")).map(Selector::of_config);
        Self {
            model: model.or_else(|| Selector::of_models(&session["models"])),
            effort: by("category", "thought_level").map(Selector::of_config),
        }
    }

    /// An agent lists efforts only for its current model, so every model is given those.
    pub fn models(self) -> Vec<Model> {
        let efforts: Vec<_> =
            self.effort.into_iter().flat_map(|s| s.options).map(|o| o.id).collect();
        let models = self.model.into_iter().flat_map(|selector| selector.options);
        models.map(|model| Model { efforts: efforts.clone(), ..model }).collect()
    }

    pub fn change(&self, setting: Setting, value: &str) -> Result<Change, Failure> {
        let selector = match setting {
            Setting::Model => &self.model,
            Setting::Effort => &self.effort,
        };
        let Some(Selector { config_id, options }) = selector else { return Ok(Change::NotOffered) };
        let Some(option) = options.iter().find(|option| option.id == value) else {
            let offered: Vec<_> = options.iter().take(20).map(|option| &*option.id).collect();
            let message = format!("The agent offers no {} named `{value}`.", setting.name());
            let hint = format!("Choose one that it lists, such as {}.", offered.join(", "));
            return Err(Failure::other(message).with_hint(hint));
        };
        Ok(match config_id {
            _ if option.is_default => Change::None,
            Some(id) => {
                Change::Call("session/set_config_option", json!({"configId": id, "value": value}))
            }
            None => Change::Call("session/set_model", json!({"modelId": value})),
        })
    }
}

impl Selector {
    fn of_config(config: &Value) -> Self {
        let groups = config["options"].list();
        let options = groups.iter().chain(groups.iter().flat_map(|group| group["options"].list()));
        Self {
            config_id: Some(config["id"].text().to_owned()),
            options: options.filter_map(|o| option(o, "value", &config["currentValue"])).collect(),
        }
    }

    fn of_models(models: &Value) -> Option<Self> {
        let options = models["availableModels"].as_array()?.iter();
        let options = options.filter_map(|o| option(o, "modelId", &models["currentModelId"]));
        Some(Self { config_id: None, options: options.collect() })
    }
}

fn option(option: &Value, id_key: &str, current: &Value) -> Option<Model> {
    let id = option[id_key].filled()?;
    Some(Model {
        id: id.to_owned(),
        name: option["name"].filled().unwrap_or(id).to_owned(),
        description: option["description"].filled().map(str::to_owned),
        is_default: current == id,
        efforts: Vec::new(),
    })
}
