//! Names the models and datasets of evaluation logs, and checks the logs of one task against each other.

use super::candidate::Candidate;
use super::verdict::FileVerdict;
use crate::input::formats::{LogFacts, ModelName, stem};
use crate::message::Message;

pub(super) fn name_and_check(candidates: &mut [Candidate], verdicts: &mut [FileVerdict]) {
    let facts = |(candidate, verdict): (&Candidate, &FileVerdict)| match verdict {
        FileVerdict::Models(contents, _) => {
            Some((contents.dataset.clone(), contents.log.clone()?, candidate.unit.clone()))
        }
        _ => None,
    };
    let logs: Vec<(Option<String>, LogFacts, String)> = candidates.iter().zip(&*verdicts).filter_map(facts).collect();
    for (candidate, verdict) in candidates.iter_mut().zip(verdicts) {
        let FileVerdict::Models(contents, _) = verdict else { continue };
        let (identity, mut dataset) = (&mut candidate.identity, contents.dataset.clone());
        let Some(own) = &contents.log else { continue };
        let mut of_task = logs.iter().filter(|(task, ..)| *task == contents.dataset);
        // Arguments that change the questions define a separate dataset. Any other arguments define a separate model.
        if !own.arguments.is_empty()
            && of_task.clone().any(|(_, other, _)| other.arguments != own.arguments && other.questions != own.questions)
        {
            dataset = dataset.map(|task| format!("{task} ({})", own.arguments));
        }
        identity.learn_from_log(contents.model.as_ref(), dataset.as_ref());
        identity.is_log = true;
        if matches!(contents.model, Some(ModelName::Stated(_))) {
            let arguments = if own.arguments.is_empty() { "default arguments" } else { &own.arguments };
            identity.variants = vec![arguments.to_owned(), stem(&identity.long_name).to_owned()];
        }
        if let Some((.., first)) = of_task
            .find(|(_, other, _)| other.questions == own.questions)
            .filter(|(_, other, _)| other.targets != own.targets)
        {
            let message = Message::new(format!(
                "its multiple-choice options are in another order than those of {first}, so the same answer letter \
                 means different options"
            ))
            .with_advice("Run every model with the same seed, for example `shuffle_choices=42`.");
            *verdict = FileVerdict::Refused(message.about(&candidate.unit));
        }
    }
}
