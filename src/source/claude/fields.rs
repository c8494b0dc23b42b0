//! Locates the fields of one line in a single pass, without decoding them.

use crate::session::{RecordId, Tokens};
use crate::source::json::{Cursor, Json, Parsed};

/// Declares a struct of [`Json`] spans and the method that fills its fields by key.
macro_rules! json_fields {
    ($name:ident { $($field:ident: $key:literal),* $(,)? }) => {
        #[derive(Default)]
        pub struct $name<'a> {
            $(pub $field: Json<'a>,)*
        }

        impl<'a> $name<'a> {
            #[inline]
            fn read_field(&mut self, key: &[u8], cursor: &mut Cursor<'a>) -> Parsed {
                let value = cursor.value()?;
                match key {
                    $($key => self.$field = value,)*
                    _ => {}
                }
                Ok(())
            }
        }
    };
}

json_fields!(RecordFields {
    kind: b"type",
    subtype: b"subtype",
    uuid: b"uuid",
    parent: b"parentUuid",
    timestamp: b"timestamp",
    session_id: b"sessionId",
    stream_session_id: b"session_id",
    cwd: b"cwd",
    branch: b"gitBranch",
    entrypoint: b"entrypoint",
    prompt_id: b"promptId",
    turn_position: b"turnPosition",
    origin: b"origin",
    turn_origin: b"turnOrigin",
    scheduled_task: b"scheduledTaskId",
    is_sidechain: b"isSidechain",
    is_meta: b"isMeta",
    is_compact_summary: b"isCompactSummary",
    is_api_error: b"isApiErrorMessage",
    user_feedback: b"userFeedback",
    denial: b"toolDenialKind",
    call_ended: b"toolCallEnded",
    attachment: b"attachment",
    operation: b"operation",
    content: b"content",
    custom_title: b"customTitle",
    ai_title: b"aiTitle",
    summary: b"summary",
    leaf: b"leafUuid",
    worktree: b"worktreeSession",
    pull_request: b"prUrl",
    forked_from: b"forkedFrom",
    request_session_id: b"requestSessionId",
    session_kind: b"sessionKind",
    parent_call: b"parentToolUseID",
});

json_fields!(MessageFields {
    id: b"id",
    model: b"model",
    stop_reason: b"stop_reason",
    text: b"content"
});

json_fields!(ContentBlock {
    kind: b"type",
    text: b"text",
    id: b"id",
    name: b"name",
    input: b"input",
    call_id: b"tool_use_id",
    content: b"content",
    is_error: b"is_error",
    source: b"source",
    title: b"title",
});

json_fields!(ResultFields {
    content: b"content",
    file: b"file",
    patch: b"structuredPatch",
    questions: b"questions",
    answers: b"answers",
    response: b"response",
    annotations: b"annotations",
    plan: b"plan",
    status: b"status",
    shell_edits: b"bashEditDiff",
    git: b"gitOperation",
    agent: b"agentId",
    background_task: b"backgroundTaskId",
    old_cell: b"old_source",
    new_cell: b"new_source",
    resumed_agent: b"resumedAgentId",
});

/// One line of a transcript.
#[derive(Default)]
pub struct RawRecord<'a> {
    pub fields: RecordFields<'a>,
    pub message: MessageFields<'a>,
    pub blocks: Vec<ContentBlock<'a>>,
    pub tokens: Tokens,
    /// The structured form of a tool result, which the client records beside its text.
    pub result: ResultFields<'a>,
    /// The subagent's record that a `progress` record carries.
    pub nested: Option<Box<RawRecord<'a>>>,
}

impl<'a> RawRecord<'a> {
    pub fn read(&mut self, cursor: &mut Cursor<'a>) -> Parsed {
        cursor.object(|key, cursor| match key {
            b"message" => cursor.object(|key, cursor| self.read_message_field(key, cursor)),
            b"toolUseResult" => cursor.object(|key, cursor| self.result.read_field(key, cursor)),
            b"data" => cursor.object(|key, cursor| match key {
                b"message" => self.nested.insert(Box::default()).read(cursor),
                _ => cursor.skip(),
            }),
            _ => self.fields.read_field(key, cursor),
        })?;
        self.blocks.extend(ContentBlock::of_text(self.message.text));
        Ok(())
    }

    fn read_message_field(&mut self, key: &[u8], cursor: &mut Cursor<'a>) -> Parsed {
        match key {
            b"content" if cursor.peek() == b'[' => read_blocks(cursor, &mut self.blocks),
            b"usage" => {
                self.tokens = read_usage(cursor)?;
                Ok(())
            }
            _ => self.message.read_field(key, cursor),
        }
    }
}

impl<'a> ContentBlock<'a> {
    /// Returns the blocks of a value that is either a string or a list of blocks.
    pub fn list(content: Json<'a>) -> Vec<Self> {
        let mut blocks = Vec::from_iter(Self::of_text(content));
        // The record's structure has been checked already, so this fails only for an absent value.
        let _ = read_blocks(&mut Cursor::new(content.raw()), &mut blocks);
        blocks
    }

    fn of_text(text: Json<'a>) -> Option<Self> {
        if text.is_string() { Some(Self { text, ..Self::default() }) } else { None }
    }
}

fn read_blocks<'a>(cursor: &mut Cursor<'a>, blocks: &mut Vec<ContentBlock<'a>>) -> Parsed {
    cursor.array(|cursor| {
        let mut block = ContentBlock::default();
        if cursor.peek() == b'"' {
            block.text = cursor.value()?;
        } else {
            cursor.object(|key, cursor| block.read_field(key, cursor))?;
        }
        blocks.push(block);
        Ok(())
    })
}

fn read_usage(cursor: &mut Cursor<'_>) -> Parsed<Tokens> {
    let [output, inputs @ ..] = cursor.pick([
        "output_tokens",
        "input_tokens",
        "cache_creation_input_tokens",
        "cache_read_input_tokens",
    ])?;
    let input = inputs.iter().filter_map(|count| count.number()).fold(0, u64::saturating_add);
    Ok(Tokens { input, output: output.number().unwrap_or(0) })
}

pub fn record_id(uuid: Json<'_>) -> Option<RecordId> {
    let uuid = uuid.bytes();
    if uuid.is_empty() { None } else { Some(RecordId::of(&uuid)) }
}
