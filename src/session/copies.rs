//! Joins two copies of one session, each of which has gained turns that the other lacks.
//!
//! An agent can store a session's transcript under two folders, such as those for a worktree and
//! for the main checkout. The joined session has the turns of both copies in order of time,
//! whichever copy is joined to which.
//!
//! A record is one line of a transcript, and its position is its number in `Session::records`,
//! counted from 1. An event is something that a note shows, and has the position of the record that
//! it comes from. A turn is a prompt and all that follows it up to the next prompt.

use foldhash::HashSet;

use super::{Event, Kind, RecordId, Session, Time};

/// The time of the prompt that began a record's or an event's turn. It is the key for sorting. It
/// never decreases within a copy: a prompt with an earlier time, or with none, keeps the previous
/// turn's time.
type TurnStartTime = Option<Time>;

impl Session {
    /// Adds the records and events of `copy` that this session lacks, along with its models,
    /// branches, working directories and pull requests. Does nothing if `copy` has no new record.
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

        // These tables map a record's position in `self` or in `copy` to its position in the joined
        // session. A record that both have maps to 0 in `copy_positions`, so that the copy's events
        // for it can be dropped.
        let mut own_positions = vec![0; self.records.len() + 1];
        let mut copy_positions = vec![0; copy.records.len() + 1];
        self.records.clear();
        for record in interleave(own_records, new_records) {
            self.records.push(record.id);
            let positions =
                if known.contains(&record.id) { &mut own_positions } else { &mut copy_positions };
            positions[record.position] = self.records.len();
        }

        let own_events = events_by_turn(std::mem::take(&mut self.events), &own_positions);
        let mut new_events = events_by_turn(copy.events, &copy_positions);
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
    /// The record's position in the copy that it comes from.
    position: usize,
}

/// Pairs each record with the start time of its turn.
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

/// Pairs each event with the start time of its turn, and changes the event's position `p` to
/// `positions[p]`.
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

/// Merges two lists in order of the start time of each item's turn. The sort is stable, so the
/// items of a turn stay in order.
fn interleave<T>(mut own: Vec<(TurnStartTime, T)>, new: Vec<(TurnStartTime, T)>) -> Vec<T> {
    own.extend(new);
    own.sort_by_key(|(turn_start, _)| *turn_start);
    own.into_iter().map(|(_, item)| item).collect()
}

/// Prepends the items of `others` that `list` lacks. They are not appended, because the last item
/// of such a list is the current value, such as the current branch.
fn put_missing_first(list: &mut Vec<String>, mut others: Vec<String>) {
    others.retain(|other| !list.contains(other));
    list.splice(..0, others);
}
