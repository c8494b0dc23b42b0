//! Plays the records in file order into a [`Session`].

mod mid_turn;
mod results;

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use self::mid_turn::Shown;
use super::about::About;
use super::copies;
use super::queue::Waiting;
use super::record::{Assistant, Body, Message, Record, Records, Said, User};
use super::subagents::{Credit, EventIndex, Steps};
use super::tools::Effect;
use super::typed::Typed;
use crate::session::{
    Command, Kind, Mark, Origin, Part, RecordId, Session, SessionId, Time, Tokens,
};
use crate::source::git::Repositories;
use crate::source::{Found, Transcript};

/// Built-in commands whose words go to the model, although the client prints something too.
const STARTS_TURN: [&str; 2] = ["/goal", "/plan"];

pub fn fold(mut parts: Vec<Records>, found: &Found) -> Transcript {
    let (mut about, mut steps) = (About::default(), Steps::default());
    for part in &mut parts {
        about.extend(std::mem::take(&mut part.about));
        steps.extend(std::mem::take(&mut part.steps));
    }
    let cwd = about.cwds.first().map_or("", String::as_str);
    let repositories = Repositories::new(cwd, !about.branches.is_empty());
    let mut fold = Fold { repositories, ..Fold::default() };
    parts.into_iter().flat_map(|part| part.records).for_each(|record| fold.record(record));
    about.reports.drain(..).for_each(|(call, report)| fold.report(call, report));

    let Fold { mut session, usage, index, mut repositories, turn_ended, .. } = fold;
    session.tokens = usage.into_values().fold(session.tokens, Tokens::plus);
    let first_record = session.records.first().map_or(0, |record| record.0);
    session.id = (found.id.clone())
        .or_else(|| about.session_id.as_deref().map(SessionId::new))
        .unwrap_or_else(|| SessionId::new(&format!("{first_record:012x}")));
    about.describe(&mut session);

    let first = about.uuids.first().filter(|_| about.in_background);
    let copied = first.and_then(|first| copies::find_original(&mut session, &found.path, *first));
    if let Some(last) = copied.or(about.last_copied) {
        copies::disown_edits(&mut session, last);
    }
    about.origins.retain(|id| *id != session.id.as_str());
    let (events, repositories) = (&mut session.events, &mut repositories);
    let credit = Credit { events, index: &index, repositories, copied_from: &about.origins };
    let damage = credit.all(&found.path, steps);
    let mut files = vec![found.path.clone()];
    files.extend(super::subagents::files(&found.path));
    Transcript {
        damage,
        files,
        is_subagent: about.sidechain && !session.has_conversation(),
        session,
        turn_ids: about.turn_ids,
        turn_ended,
        ..Transcript::default()
    }
}

#[derive(Default)]
struct Fold {
    session: Session,
    time: Option<Time>,
    seen: HashSet<RecordId>,
    meta: HashSet<RecordId>,
    /// Every record of a message repeats its usage, so the largest counts.
    usage: HashMap<u64, Tokens>,
    index: EventIndex,
    /// What the calls that have no result yet set out to do.
    effects: HashMap<u64, Box<Effect>>,
    repositories: Repositories,
    /// The latest prompt under each parent record. A second one there is a rewind.
    prompts: HashMap<RecordId, usize>,
    first_prompt: Option<usize>,
    /// A built-in command that becomes a prompt if the model answers it, and the index of its mark.
    command: Option<(Command, Option<usize>)>,
    /// The mark of a schedule whose prompt is yet to come.
    fired: Option<usize>,
    queue: Waiting,
    /// Mid-turn messages that are shown and may be recorded once more, in the other way.
    shown: Vec<Shown>,
    turn_ended: bool,
}

impl Fold {
    fn record(&mut self, record: Record) {
        if record.uuid.is_some_and(|uuid| !self.seen.insert(uuid)) {
            return;
        }
        self.time = record.time;
        self.session.records.push(record.uuid.unwrap_or_else(|| {
            let millis =
                record.time.map_or(self.session.records.len() as i64, |t| t.timestamp_millis());
            RecordId::of(&millis.to_le_bytes())
        }));
        match record.body {
            Body::User(user) => {
                self.meta.extend(record.uuid.filter(|_| user.is_meta));
                self.user(user);
            }
            Body::Aside(typed) => {
                self.typed(typed);
                self.command.take_if(|(command, _)| !STARTS_TURN.contains(&&*command.name));
            }
            Body::Fired => {
                self.command = None;
                self.fired = Some(self.push(Kind::Prompt(Origin::Schedule(String::new()), vec![])));
            }
            Body::Recap => {}
            Body::Assistant(assistant) => self.assistant(assistant),
            Body::Queue(operation) => self.queue(operation),
            Body::Compacted => {
                self.first_prompt = None;
                self.push(Kind::Mark(Mark::Compacted));
            }
        }
    }

    fn push(&mut self, kind: Kind) -> usize {
        self.session.push(self.time, kind)
    }

    fn user(&mut self, user: User) {
        let turns = &mut self.index.turns;
        let turn = user.turn.filter(|turn| turns.last().is_none_or(|(last, _)| last != turn));
        turns.extend(turn.map(|turn| (turn, self.session.events.len())));
        let Message { text_hash, mut typed } = user.message;
        if let Some(mark) = self.fired.take().filter(|_| !user.is_human)
            && let Some((origin, _)) = typed.prompts.first_mut()
        {
            self.withdraw(mark..mark + 1);
            if *origin == Origin::User {
                *origin = Origin::Schedule(String::new());
            }
        }
        let is_prompt = user.results.is_empty() && !typed.prompts.is_empty();
        user.results.into_iter().for_each(|result| self.result(result));
        if is_prompt {
            // Then the message delivered within the turn was that notice, and not this one.
            if self.queue.prompt(text_hash)
                && let Some(duplicate) = self.take_duplicate(text_hash, true)
            {
                self.withdraw(duplicate);
            }
            self.shown.clear();
            if typed.is_the_users() && !user.is_meta {
                self.detect_rewind(user.parent, user.is_first);
            }
        }
        if typed.is_command_output && user.opens_turn && typed.prompts.is_empty() {
            self.promote_command();
        }
        self.typed(typed);
    }

    fn typed(&mut self, typed: Typed) {
        self.command.take_if(|(command, mark)| {
            let starts_turn = mark.is_some() && STARTS_TURN.contains(&&*command.name);
            !typed.prompts.is_empty() || (typed.is_command_output && !starts_turn)
        });
        self.session.continues = self.session.continues.take().or(typed.planned_in.map(|id| *id));
        if typed.interrupted
            && !matches!(self.session.last_kind(), Some(Kind::Mark(Mark::Interrupted)))
        {
            self.push(Kind::Mark(Mark::Interrupted));
        }
        if let Some(command) = typed.built_in {
            let has_words = !command.arguments.is_empty();
            let mark = has_words.then(|| self.push(Kind::Mark(Mark::Command((*command).clone()))));
            self.command = Some((*command, mark));
        }
        for (origin, parts) in typed.prompts {
            self.push(Kind::Prompt(origin, parts));
        }
    }

    fn withdraw(&mut self, events: Range<usize>) {
        self.session.events[events].iter_mut().for_each(|event| event.kind = Kind::WITHDRAWN);
    }

    /// Marks as rewound the turns that the coming prompt replaces.
    fn detect_rewind(&mut self, parent: Option<RecordId>, is_first: bool) {
        let events = &mut self.session.events;
        let next = events.len();
        let parent = parent.filter(|parent| !self.meta.contains(parent));
        let sibling = parent.and_then(|parent| self.prompts.insert(parent, next)).filter(|&at| {
            let is_prose = |part: &Part| !matches!(part, Part::Command(_) | Part::Shell(_));
            events.iter().skip(at).any(|event| match &event.kind {
                Kind::Prompt(_, parts) => parts.iter().any(is_prose),
                kind => !matches!(kind, Kind::Mark(_)),
            })
        });
        let restart = if is_first { self.first_prompt.replace(next) } else { None };
        if let Some(start) = restart.or(sibling) {
            events[start..].iter_mut().for_each(|event| event.rewound = true);
        }
    }

    fn assistant(&mut self, assistant: Assistant) {
        match assistant.message_id {
            Some(id) => {
                let most = self.usage.entry(id).or_default();
                most.input = most.input.max(assistant.tokens.input);
                most.output = most.output.max(assistant.tokens.output);
            }
            None => self.session.tokens = self.session.tokens.plus(assistant.tokens),
        }
        self.turn_ended = assistant.ends_turn;
        self.fired = None;
        for said in assistant.said {
            self.promote_command();
            match said {
                Said::Words(kind) => _ = self.push(kind),
                Said::Result(result) => self.result(result),
                Said::Call(call)
                    if call.id.is_some_and(|id| self.index.calls.contains_key(&id)) => {}
                Said::Call(call) => {
                    self.session.tool_calls += 1;
                    let event = self.push(call.kind);
                    self.index.calls.extend(call.id.zip(Some(event)));
                    self.effects.extend(call.id.zip(call.effect));
                }
            }
        }
    }

    /// Some clients record a custom command like a built-in one. Only the former gets an answer.
    fn promote_command(&mut self) {
        let Some((command, mark)) = self.command.take() else { return };
        let prompt = Kind::typed(vec![Part::Command(command)]);
        match mark {
            Some(event) => self.session.events[event].kind = prompt,
            None => _ = self.push(prompt),
        }
    }
}
