//! Entry points for the fuzz targets in `.ci/fuzz`. Each public function panics if its input breaks
//! the property that its comment states.

use std::path::Path;

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag};

use crate::config::{Extras, Language, Style, Zone};
use crate::note::escape::{Escaper, Headings};
use crate::note::labels::ENGLISH;
use crate::note::{self, Existing, Key, Merger, Rebuild, Renderer, SessionNote, Summary};
use crate::note::{CallPosition, Exchange, NoteLink, SessionLinks};
use crate::project_note;
use crate::redact::{Redacted, Redactor};
use crate::session::{Agent, Project, Session, SessionId};
use crate::source::{self, Found};

const SESSION_ID: &str = "b2d40f6e-91ac-4c57-8e13-6a0f5d7c2e84";
const TRANSCRIPT: &[u8] = include_bytes!("../testdata/format-v1/transcript.jsonl");

/// Parses `bytes` as a transcript of any agent, and returns the redacted session and its agent.
/// Returns `None` if `bytes` cannot be parsed or hold no conversation.
fn load(bytes: &[u8]) -> Option<(Redacted, &'static Agent)> {
    // An agent's parser may also read the files beside a transcript, so the transcript gets a
    // folder of its own.
    let folder = tempfile::tempdir().expect("a temporary folder");
    let path = folder.path().join("transcript.jsonl");
    std::fs::write(&path, bytes).expect("room for a temporary file");
    let extras = Extras { images: true, subagent_reports: true };
    let loaded = source::load(&Found::at(path), extras).ok()??;
    let session = Some(loaded.transcript.session).filter(Session::has_conversation)?;
    let cwd = session.cwd.clone().unwrap_or_default();
    let project = Project { name: "p".into(), cwd, ..Project::default() };
    let session = Session { id: SessionId::new(SESSION_ID), ..session };
    Some((Redactor::default().switched_on().session(session, project), loaded.source.agent()))
}

fn style() -> Style {
    Style {
        folder: "Sessions".into(),
        zone: Zone::Named(chrono_tz::UTC),
        language: Language::English,
        dataview: false,
        tools: true,
        tags: Vec::new(),
    }
}

/// Checks that a note rendered from any transcript is recognised, when parsed again, as a note that
/// sessnote wrote and that nobody has edited.
pub fn transcript(bytes: &[u8]) {
    let Some((redacted, agent)) = load(bytes) else { return };
    let style = style();
    let renderer = Renderer::new(&redacted, agent, &style);
    let merger = Merger::new(&renderer);
    let text = merger.fresh().into_text();
    let Existing::Ours(note) = Existing::parse(&text, &SessionId::new(SESSION_ID)) else {
        panic!("not ours: {text}")
    };
    assert!(merger.could_regenerate(&note), "looks edited: {text}");
}

/// Checks that an escaped message holds no HTML, image or Templater tag (`<%`), adds no heading of
/// level 1 or 2, and leaves no block open that would hide the next heading.
///
/// `dataview` also escapes the syntax of Obsidian's Dataview plugin. `demote` keeps the message's
/// headings at a lower level, instead of turning them into plain text.
pub fn escaper(message: &str, dataview: bool, demote: bool) {
    let escaper = Escaper { dataview, quoted: false };
    let mut message = message.to_owned();
    Redactor::default().switched_on().clean(&mut message);
    let block = escaper.message(&message, if demote { Headings::Demote } else { Headings::Escape });
    let note = format!(
        "## A\n\n{block}\n\n## B\n\nx {} {}\n",
        escaper.inline(&message),
        escaper.span(&message)
    );
    assert!(!note.contains("<%"), "{note:?}");
    let mut headings = 0;
    for event in Parser::new_ext(&note, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH) {
        assert!(
            !matches!(
                event,
                Event::Html(_) | Event::InlineHtml(_) | Event::Start(Tag::Image { .. })
            ),
            "{note:?}"
        );
        headings += usize::from(
            matches!(event, Event::Start(Tag::Heading { level, .. }) if level <= HeadingLevel::H2),
        );
    }
    assert_eq!(headings, 2, "{note:?}");
}

/// Checks that reading any text as a note does not panic. If the text is a note of `SESSION_ID`,
/// also checks that updating it keeps the user's text after the last HTML comment, which marks the
/// end of the generated part.
pub fn note(text: &str) {
    drop((project_note::users_text(text), note::plain_text(text)));
    let (redacted, agent) = load(TRANSCRIPT).expect("a transcript with a conversation");
    if let Some(note) = SessionNote::parse(Path::new("note.md"), text.to_owned()) {
        let body = note.body();
        let summary = Summary::new(&body.exchanges, note.front.list(Key::Commits));
        drop((summary.turns(agent), summary.outcome(&ENGLISH)));
        drop((body.opening_request(50), body.annotations().count(), note.updated()));
        for exchange in &body.exchanges {
            read_exchange(exchange);
        }
    }
    let style = style();
    let renderer = Renderer::new(&redacted, agent, &style);
    if let Existing::Ours(mut note) = Existing::parse(text, &SessionId::new(SESSION_ID)) {
        let earlier = NoteLink { session: SessionId::new("earlier"), path: "p/Earlier.md".into() };
        note.set_links(&SessionLinks { continues: None, follows: Some(earlier.clone()) });
        note.relink(&earlier.session, Some("q/Moved.md"));
        note.relink(&earlier.session, None);
        let merged = Merger::new(&renderer).merge(*note, Rebuild::IfUnedited).note.into_text();
        let below = text.rsplit("-->").next().unwrap_or_default();
        assert!(merged.replace('\r', "").ends_with(&below.replace('\r', "")), "{merged}");
    }
}

/// Calls the accessors of an exchange (a prompt with its response), to check that none panics. The
/// arguments are arbitrary.
fn read_exchange(exchange: &Exchange<'_>) {
    let position = CallPosition { calls_before: 1, lines_before: 1 };
    drop(exchange.steps_around(position, "a.rs"));
    drop(exchange.rewound_request("a.rs", 50));
    drop(exchange.account_of("a.rs", 50));
    let _ = exchange.arrival();
    let _ = exchange.intent();
}
