//! Locates the JSON fields in one line (one record) of a Claude Code transcript. It does so in a
//! single pass, without decoding the values.

use crate::session::{RecordId, Tokens};
use crate::source::json::{Cursor, Json, Parsed};

/// Declares a struct of undecoded [`Json`] values, and a method `read_field` that stores a value in
/// the field for its key. Each entry has the form `field_name: b"jsonKey"`.
macro_rules! json_fields {
    (
        $(#[$struct_doc:meta])*
        $name:ident { $($(#[$field_doc:meta])* $field:ident: $key:literal),* $(,)? }
    ) => {
        $(#[$struct_doc])*
        #[derive(Default)]
        pub struct $name<'a> {
            $($(#[$field_doc])* pub $field: Json<'a>,)*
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

json_fields! {
    /// The top-level fields of a record. Each kind of record has only some of them.
    RecordFields {
        kind: b"type",
        subtype: b"subtype",
        uuid: b"uuid",
        parent: b"parentUuid",
        timestamp: b"timestamp",
        session_id: b"sessionId",
        /// The session's id, as Claude Code's `stream-json` output spells the key.
        stream_session_id: b"session_id",
        cwd: b"cwd",
        branch: b"gitBranch",
        /// How Claude Code was started, such as `cli` or `sdk-cli`.
        entrypoint: b"entrypoint",
        /// The id of the record's turn.
        prompt_id: b"promptId",
        /// An object with the ordinal numbers of the prompt and of the turn in the session.
        turn_position: b"turnPosition",
        /// An object that says who sent a message.
        origin: b"origin",
        /// What started the turn, such as `scheduled`. Only a record that starts a turn has it.
        turn_origin: b"turnOrigin",
        scheduled_task: b"scheduledTaskId",
        /// The record is a subagent's.
        is_sidechain: b"isSidechain",
        /// The message is for the model only, and is hidden from the user.
        is_meta: b"isMeta",
        /// The message is the summary that replaces the earlier conversation, to free up context.
        is_compact_summary: b"isCompactSummary",
        is_api_error: b"isApiErrorMessage",
        /// What the user typed when refusing a tool call.
        user_feedback: b"userFeedback",
        /// Why a tool call was not allowed to run.
        denial: b"toolDenialKind",
        /// How a tool call ended, such as `stopped_during_run`.
        call_ended: b"toolCallEnded",
        attachment: b"attachment",
        /// A change to the queue of messages that wait for the model, such as `enqueue`.
        operation: b"operation",
        content: b"content",
        custom_title: b"customTitle",
        ai_title: b"aiTitle",
        summary: b"summary",
        /// The id of the last record of the conversation that `summary` sums up.
        leaf: b"leafUuid",
        worktree: b"worktreeSession",
        pull_request: b"prUrl",
        forked_from: b"forkedFrom",
        /// The session that made the API request. In a copied record it differs from `session_id`.
        request_session_id: b"requestSessionId",
        /// This is `bg` for a session that runs in the background.
        session_kind: b"sessionKind",
        /// In a subagent's record, the id of the tool call that started the subagent.
        parent_call: b"parentToolUseID",
    }
}

json_fields! {
    /// The fields of a record's `message`.
    MessageFields {
        id: b"id",
        model: b"model",
        stop_reason: b"stop_reason",
        /// The message's content, unless that is a list of blocks.
        text: b"content"
    }
}

json_fields! {
    /// One item of a message's content: a text, a tool call, a tool's result or an attachment.
    ContentBlock {
        kind: b"type",
        text: b"text",
        id: b"id",
        name: b"name",
        input: b"input",
        /// In a tool's result, the id of the call that it answers.
        call_id: b"tool_use_id",
        content: b"content",
        is_error: b"is_error",
        /// An image's media type and data.
        source: b"source",
        title: b"title",
    }
}

json_fields! {
    /// The fields of a record's `toolUseResult`. Each tool's result has only some of them.
    ResultFields {
        content: b"content",
        /// The path and the content of a file that the call read.
        file: b"file",
        patch: b"structuredPatch",
        questions: b"questions",
        answers: b"answers",
        /// What the user typed in place of answering `questions`.
        response: b"response",
        /// The user's notes on each answer, by the text of its question.
        annotations: b"annotations",
        plan: b"plan",
        status: b"status",
        /// The files that a shell command changed.
        shell_edits: b"bashEditDiff",
        /// The commit or pull request that a shell command made.
        git: b"gitOperation",
        /// The id of the subagent that the call started.
        agent: b"agentId",
        background_task: b"backgroundTaskId",
        /// The text of a Jupyter notebook's cell before an edit. `new_cell` has the text after it.
        old_cell: b"old_source",
        new_cell: b"new_source",
        resumed_agent: b"resumedAgentId",
    }
}

/// One line of a transcript.
#[derive(Default)]
pub struct RawRecord<'a> {
    pub fields: RecordFields<'a>,
    pub message: MessageFields<'a>,
    /// The blocks of the message's content. A content that is a plain string becomes one text
    /// block.
    pub blocks: Vec<ContentBlock<'a>>,
    pub tokens: Tokens,
    /// The structured form of a tool's result, which Claude Code records beside the result's text.
    pub result: ResultFields<'a>,
    /// The subagent's record that is wrapped in this one, if this is a record of type `progress`.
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
        // This skips a value that is not a list. The record's JSON has been checked already, so it
        // fails only for an absent value.
        let _ = read_blocks(&mut Cursor::new(content.raw()), &mut blocks);
        blocks
    }

    /// Returns a block that holds only `text`, or `None` if `text` is not a string.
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

/// Reads a message's token counts. The input count includes tokens written to or read from the
/// cache.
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
