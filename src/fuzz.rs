//! Entry points for the targets in `.ci/fuzz`. Each panics if a promise is broken.

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag};

use crate::note::escape::{Escaper, Headings};
use crate::note::page::Page;
use crate::note::{Existing, Rebuild, Renderer, Style, outline};
use crate::redact::{Redacted, Redactor};
use crate::session::{Project, Session, SessionId};
use crate::source;

const ID: &str = "b2d40f6e-91ac-4c57-8e13-6a0f5d7c2e84";
const TRANSCRIPT: &[u8] = include_bytes!("../testdata/format-v1/transcript.jsonl");

fn redact(session: Session) -> Redacted {
    let project = Project {
        name: "p".into(),
        cwd: session.cwd.clone().unwrap_or_default(),
        ..Project::default()
    };
    Redactor::default()
        .switched_on()
        .session(Session { id: SessionId::new(ID), ..session }, project)
}

/// Any bytes give a note that reads back as ours and unedited.
pub fn transcript(bytes: &[u8]) {
    for session in source::read_bytes(bytes).into_iter().filter(Session::has_conversation) {
        let (redacted, style) = (redact(session), Style::in_utc());
        let renderer = Renderer::new(&redacted, &style);
        let text = renderer.fresh().into_text();
        let Existing::Ours(note) = Existing::parse(&text, &SessionId::new(ID)) else {
            panic!("not ours: {text}")
        };
        assert!(renderer.could_regenerate(&note), "looks edited: {text}");
    }
}

/// No message opens a block that swallows the next turn, or holds HTML, an embed or a template.
pub fn escaper(message: &str, dataview: bool, demote: bool) {
    let (escaper, mut message) = (Escaper { dataview, quoted: false }, message.to_owned());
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

/// Any text can be read as a note, and merging into one keeps what stands below its marker.
pub fn note(text: &str) {
    let turns = outline::turns(text, Default::default());
    for (index, turn) in turns.iter().enumerate() {
        drop((
            outline::decisions(&turns, index),
            turn.conclusion(50),
            turn.speaker_at(turn.text.len()),
        ));
    }
    Page::parse(text).map(|page| page.render("# A\n\n- b"));
    let [session, _] = source::read_bytes(TRANSCRIPT);
    let (redacted, style) = (redact(session), Style::in_utc());
    let renderer = Renderer::new(&redacted, &style);
    match Existing::parse(text, &SessionId::new(ID)) {
        Existing::Ours(note) => {
            let merged = renderer.merge(*note, Rebuild::IfUnedited).note.into_text();
            let below = text.rsplit("-->").next().unwrap_or_default();
            assert!(merged.replace('\r', "").ends_with(&below.replace('\r', "")), "{merged}");
        }
        Existing::Legacy(legacy) => legacy.carry_into(&mut renderer.fresh()),
        _ => {}
    }
}
