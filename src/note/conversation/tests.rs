use proptest::prelude::*;

use super::*;
use crate::note::Style;
use crate::redact::Redactor;
use crate::session::{Part, Project, Session};

/// An event's kind, its time in quarter hours, and whether it was rewound.
type Shape = (u8, Option<u8>, bool);

fn session_of(shapes: Vec<Shape>) -> Session {
    let mut session = Session { late: Some(Kind::Reply("Late.".into())), ..Session::default() };
    for (kind, quarters, rewound) in shapes {
        let kind = match kind % 4 {
            0 => Kind::Prompt(vec![Part::Text("Ask.".into())]),
            1 => Kind::Reply("Answer.".into()),
            2 => Kind::Tool(Box::default()),
            _ => Kind::Mark(Mark::Compacted),
        };
        let time = quarters.and_then(|count| Time::from_timestamp(i64::from(count) * 900, 0));
        let index = session.push(time, kind);
        session.events[index].rewound = rewound;
    }
    session
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn parts_give_the_text_of_one_pass(shapes in prop::collection::vec(any::<Shape>(), 1..30)) {
        let redacted = Redactor::default().session(session_of(shapes), Project::default());
        let style = Style::in_utc();
        let renderer = Renderer::new(&redacted, &style);
        let [parts, one] = [1, usize::MAX].map(|size| Conversation::in_parts(&renderer, size));
        prop_assert_eq!(parts, one);
    }
}
