//! Joins two copies of one session, each of which has gained turns that the other lacks.
//!
//! An agent can file a session under two folders, such as a worktree and the main checkout. The
//! joined session has the turns of both in order of time, whichever copy it starts from.

use foldhash::HashSet;

use super::{Event, Kind, RecordId, Session, Time};

/// When the turn began that a record or an event belongs to.
type TurnStartTime = Option<Time>;

impl Session {
    /// Adds what only `copy` holds.
    pub fn join(&mut self, copy: Self) {
        let known: HashSet<RecordId> = self.records.iter().copied().collect();
        if copy.records.iter().all(|record| known.contains(record)) {
            return;
        }
        if self.records_by_copy.is_empty() {
            self.records_by_copy.push(self.records.clone());
        }
        self.records_by_copy.push(copy.records.clone());

        let own_records = records_by_turn(self);
        let mut new_records = records_by_turn(&copy);
        new_records.retain(|(_, record)| !known.contains(&record.id));

        // These two tables map a record's old position to its new one. A record that both sessions
        // have maps to 0 in `new_positions`.
        let mut own_positions = vec![0; self.records.len() + 1];
        let mut new_positions = vec![0; copy.records.len() + 1];
        self.records.clear();
        for record in interleave(own_records, new_records) {
            self.records.push(record.id);
            let positions =
                if known.contains(&record.id) { &mut own_positions } else { &mut new_positions };
            positions[record.position] = self.records.len();
        }

        let own_events = events_by_turn(std::mem::take(&mut self.events), &own_positions);
        let mut new_events = events_by_turn(copy.events, &new_positions);
        new_events.retain(|(_, event)| event.position > 0);
        let calls = new_events.iter().filter(|(_, event)| matches!(event.kind, Kind::Tool(_)));
        self.tool_calls += calls.count() as u64;
        self.events = interleave(own_events, new_events);

        for model in &copy.models {
            self.add_model(model);
        }
        put_missing_first(&mut self.branches, copy.branches);
        put_missing_first(&mut self.later_cwds, copy.later_cwds);
        put_missing_first(&mut self.pull_requests, copy.pull_requests);
    }
}

struct NumberedRecord {
    id: RecordId,
    /// Its position in its own copy, counted from 1.
    position: usize,
}

fn records_by_turn(session: &Session) -> Vec<(TurnStartTime, NumberedRecord)> {
    let mut prompts = session.events.iter().filter(|event| starts_turn(event)).peekable();
    let mut turn_start = None;
    let mut records = Vec::new();
    for (index, &id) in session.records.iter().enumerate() {
        let position = index + 1;
        while let Some(prompt) = prompts.next_if(|prompt| prompt.position <= position) {
            turn_start = turn_start.max(prompt.time);
        }
        records.push((turn_start, NumberedRecord { id, position }));
    }
    records
}

/// Pairs each event with the start of its turn, and moves the event to its new position.
fn events_by_turn(events: Vec<Event>, positions: &[usize]) -> Vec<(TurnStartTime, Event)> {
    let mut turn_start = None;
    let mut dated = Vec::new();
    for mut event in events {
        if starts_turn(&event) {
            turn_start = turn_start.max(event.time);
        }
        event.position = positions.get(event.position).copied().unwrap_or_default();
        dated.push((turn_start, event));
    }
    dated
}

fn starts_turn(event: &Event) -> bool {
    matches!(event.kind, Kind::Prompt(..))
}

/// Merges two lists by the start of each item's turn, so that no turn is split.
fn interleave<T>(mut own: Vec<(TurnStartTime, T)>, new: Vec<(TurnStartTime, T)>) -> Vec<T> {
    own.extend(new);
    own.sort_by_key(|(turn_start, _)| *turn_start);
    own.into_iter().map(|(_, item)| item).collect()
}

/// Prepends the items of `others` that `list` lacks. The list's last item stays last, since it is
/// the current one, such as the current branch.
fn put_missing_first(list: &mut Vec<String>, mut others: Vec<String>) {
    others.retain(|other| !list.contains(other));
    list.splice(..0, others);
}
