//! Visits every piece of text in a session, so that redaction misses none.
//!
//! Each type is taken apart without `..`, so a new field does not compile until it is listed here.
//! A field that is bound to `_` either holds no free text from the transcript or is emptied before
//! the visit.

use crate::session::{
    Edit, Event, Image, Kind, Mark, Origin, Part, Plan, Project, Question, RecordedGit, Session,
    SessionCommit, SlashCommand, Subject, ToolCall,
};

/// A callback that gets each text, which it may change, and what the text is used for.
pub type Visit<'a> = dyn FnMut(&mut String, Purpose) + 'a;

/// What a note does with a text.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// The note shows the text.
    Shown,
    /// Only a hash of each line is stored, by which `sessnote why` recognises the line later.
    Hashed,
}

/// A part of the session model that holds texts.
pub trait Texts {
    fn visit_texts(&mut self, visit: &mut Visit<'_>);
}

/// Calls `visit` with each text of the session and the project, and with a running number that
/// starts at 1. The events' texts come first, so they keep their numbers when events are added.
pub fn numbered(
    session: &mut Session,
    project: &mut Project,
    mut visit: impl FnMut(usize, &mut String, Purpose),
) {
    let mut number = 0;
    let parts: [&mut dyn Texts; 2] = [session, project];
    for part in parts {
        part.visit_texts(&mut |text, purpose| {
            number += 1;
            visit(number, text, purpose);
        });
    }
}

/// `visit!(callback: a, b)` calls `a.visit_texts(callback)` and then `b.visit_texts(callback)`.
macro_rules! visit {
    ($visit:ident: $($field:ident),+) => {{ $($field.visit_texts($visit);)+ }};
}

impl Texts for String {
    fn visit_texts(&mut self, visit: &mut Visit<'_>) {
        visit(self, Purpose::Shown);
    }
}

impl<T: Texts> Texts for Option<T> {
    fn visit_texts(&mut self, visit: &mut Visit<'_>) {
        if let Some(item) = self {
            item.visit_texts(visit);
        }
    }
}

impl<T: Texts> Texts for Vec<T> {
    fn visit_texts(&mut self, visit: &mut Visit<'_>) {
        for item in self {
            item.visit_texts(visit);
        }
    }
}

impl Texts for Session {
    fn visit_texts(&mut self, visit: &mut Visit<'_>) {
        let Self {
            id: _,
            title,
            cwd,
            later_cwds,
            git: RecordedGit { checkout, remote, commit },
            main_checkout,
            branches,
            continues: _,
            headless: _,
            models,
            tool_calls: _,
            tokens: _,
            pull_requests,
            records: _,
            records_by_copy: _,
            events,
            pending_reply,
        } = self;
        visit!(visit: events, later_cwds, checkout, remote, commit);
        visit!(visit: title, cwd, main_checkout, branches, models, pull_requests, pending_reply);
    }
}

impl Texts for Project {
    fn visit_texts(&mut self, visit: &mut Visit<'_>) {
        let Self { name, cwd, repository, checkout, remote, known_commit } = self;
        visit!(visit: name, cwd, repository, checkout, remote, known_commit);
    }
}

impl Texts for Event {
    fn visit_texts(&mut self, visit: &mut Visit<'_>) {
        let Self { position: _, time: _, rewound: _, kind } = self;
        visit!(visit: kind);
    }
}

impl Texts for Kind {
    fn visit_texts(&mut self, visit: &mut Visit<'_>) {
        match self {
            Self::Prompt(origin, parts) => visit!(visit: origin, parts),
            Self::Reply(text) | Self::Plan(Plan { text, verdict: _ }) => visit!(visit: text),
            Self::Tool(call) => visit!(visit: call),
            Self::Questions(questions) => visit!(visit: questions),
            Self::Mark(Mark::ApiError(text)) => visit!(visit: text),
            Self::Mark(Mark::Command(command)) => visit!(visit: command),
            Self::Mark(Mark::Compacted | Mark::Interrupted | Mark::Rewound) => {}
        }
    }
}

impl Texts for Origin {
    fn visit_texts(&mut self, visit: &mut Visit<'_>) {
        match self {
            Self::User => {}
            Self::Agent(name) | Self::Schedule(name) | Self::Background(name) => {
                visit!(visit: name)
            }
        }
    }
}

impl Texts for Part {
    fn visit_texts(&mut self, visit: &mut Visit<'_>) {
        match self {
            Self::Text(text)
            | Self::Paste(text)
            | Self::Plan(text)
            | Self::Shell(text)
            | Self::Document(text) => {
                visit!(visit: text);
            }
            Self::Command(command) => visit!(visit: command),
            Self::Image(None | Some(Image { file_name: _, bytes: _ })) => {}
        }
    }
}

impl Texts for SlashCommand {
    fn visit_texts(&mut self, visit: &mut Visit<'_>) {
        let Self { name, arguments } = self;
        visit!(visit: name, arguments);
    }
}

impl Texts for Question {
    fn visit_texts(&mut self, visit: &mut Visit<'_>) {
        let Self { text, options, answer, remark } = self;
        visit!(visit: text, options, answer, remark);
    }
}

impl Texts for ToolCall {
    fn visit_texts(&mut self, visit: &mut Visit<'_>) {
        let Self {
            name,
            subject,
            status: _,
            side_effects,
            commits,
            pull_requests,
            credentials: _,
            report,
        } = self;
        visit!(visit: name, subject, side_effects, commits, pull_requests, report);
    }
}

impl Texts for Subject {
    fn visit_texts(&mut self, visit: &mut Visit<'_>) {
        match self {
            Self::None => {}
            Self::Words(text) | Self::Code(text) | Self::Path(text) => visit!(visit: text),
            Self::Described { description, command } => visit!(visit: description, command),
            Self::Edits(edits) => visit!(visit: edits),
        }
    }
}

impl Texts for Edit {
    fn visit_texts(&mut self, visit: &mut Visit<'_>) {
        let Self { path, lines: _, added, repeated, time: _, is_draft: _ } = self;
        visit!(visit: path);
        visit(added, Purpose::Hashed);
        visit(repeated, Purpose::Hashed);
    }
}

impl Texts for SessionCommit {
    fn visit_texts(&mut self, visit: &mut Visit<'_>) {
        let Self { hash: _, subject } = self;
        visit!(visit: subject);
    }
}
