//! Holds the words that sessnote itself puts into notes. Commands such as `sessnote show` print
//! some of the same words.
//!
//! A constant whose name ends in `_CALLOUT` is what comes before the title of an Obsidian callout
//! (a titled quote box): its type, a `-` if it starts collapsed, and usually an emoji.

use crate::config::Language;
use crate::text;

// These constants are the same in every language, because the parsers recognise a note's parts by
// them.
pub const USER_HEADING: &str = "## 🧑 User";
pub const ASSISTANT_HEADING: &str = "## 🤖 Assistant";
/// Opens the list of facts below a note's title, such as the project and the branch.
pub const INFO_CALLOUT: &str = "[!info] ";
/// Opens the summary of the session, above the conversation.
pub const OVERVIEW_CALLOUT: &str = "[!summary] 🧭 ";
/// Starts the line for a tool call.
pub const TOOL: &str = "🔧";
/// Ends the line for a tool call that the user refused. In the session's summary, it starts the
/// line for a refused call or a rejected plan.
pub const REFUSED: &str = "🚫";
pub const DOCUMENT: &str = "📄";
pub const IMAGE: &str = "🖼️";
pub const QUESTION_CALLOUT: &str = "[!question] ❓ ";
/// Marks the place where the user undid turns by going back to an earlier prompt.
pub const REWOUND: &str = "⏪";
/// Opens the turns that the user undid.
pub const REWOUND_CALLOUT: &str = "[!quote]- ⏪ ";
/// Opens a long run of tool calls.
pub const WORK_CALLOUT: &str = "[!example]- 🔧 ";
/// Opens pasted text, or the collapsed middle of a long prompt that the user typed.
pub const PASTE_CALLOUT: &str = "[!note]- 📎 ";
/// Opens a subagent's report.
pub const REPORT_CALLOUT: &str = "[!quote]- 📨 ";
pub const PLAN_CALLOUT: &str = "[!abstract]- 📋 ";

/// The words of a note in one language. A function field formats a count, as in "3 files".
pub struct Labels {
    /// The title of the info callout.
    pub session: &'static str,
    pub project: &'static str,
    pub branch: &'static str,
    pub started: &'static str,
    /// Labels the link to the session that this one forks or copies, or whose plan it implements.
    pub continues: &'static str,
    /// The title of the callout that `OVERVIEW_CALLOUT` opens.
    pub overview: &'static str,
    /// Labels the session's outcome, which is one line on what came of it.
    pub ended: &'static str,
    /// In a session's outcome, labels the subject of a commit.
    pub committed: &'static str,
    /// In a session's outcome, labels work that was done after the session's main commit.
    pub later: &'static str,
    /// Labels a list of changed files.
    pub changed: &'static str,
    pub stopped_on_question: &'static str,
    pub stopped_on_plan: &'static str,
    pub stopped_by_interruption: &'static str,
    pub stopped_by_error: &'static str,
    /// Labels the link to the previous session on the same branch.
    pub follows: &'static str,
    /// Labels the command that resumes the session.
    pub resume: &'static str,
    pub untitled: &'static str,
    /// Names the speaker where `USER_HEADING` is not used: inside a callout, as `**User:**`, and
    /// when a turn is shown in the terminal.
    pub user: &'static str,
    /// Stands in for `ASSISTANT_HEADING`, in the same places as `user`.
    pub assistant: &'static str,
    pub compacted: &'static str,
    /// Marks an interruption within the conversation. A session's outcome uses
    /// `stopped_by_interruption` instead.
    pub interrupted: &'static str,
    /// Labels an API error within the conversation. A session's outcome uses `stopped_by_error`
    /// instead.
    pub api_error: &'static str,
    /// Labels a slash command that the user ran, such as `/model`.
    pub ran: &'static str,
    pub image: &'static str,
    pub document: &'static str,
    /// Labels a prompt that another agent sent.
    pub from_agent: &'static str,
    /// Labels a prompt that the agent's program sent, on a timer or to keep the model working.
    pub scheduled: &'static str,
    /// Labels the notice that background work has finished.
    pub background: &'static str,
    /// Follows the `REWOUND` mark, and is the title of the callout with the undone turns.
    pub rewound: &'static str,
    /// The title of a subagent's report.
    pub report: &'static str,
    /// Starts the title of a plan that the user has neither approved nor rejected.
    pub plan: &'static str,
    pub plan_approved: &'static str,
    pub plan_rejected: &'static str,
    /// Labels the options of a question that the user did not choose.
    pub not_chosen: &'static str,
    pub not_answered: &'static str,
    pub tool_calls: fn(usize) -> String,
    pub files: fn(usize) -> String,
    /// Formats the title of the collapsed end of the overview's list of turns.
    pub more_turns: fn(usize) -> String,
    /// Formats the number of tool calls that failed.
    pub failed: fn(usize) -> String,
    pub pasted_lines: fn(usize) -> String,
    /// Formats the title of the collapsed middle of a long prompt.
    pub more_lines: fn(usize) -> String,
    /// The labels for a project's note.
    pub summary: SummaryLabels,
}

/// The labels for a project's note, which lists all the sessions of that project.
pub struct SummaryLabels {
    /// The heading of the list of sessions.
    pub sessions: &'static str,
    /// Replaces the title of a session that continues an earlier session of the same title.
    pub continued: &'static str,
    /// The heading of the list of the files that were changed most.
    pub files: &'static str,
    /// The heading of a table of the sessions that Obsidian fills from a query.
    pub live_table: &'static str,
    /// Labels a tool call that the user refused, in a project's note and also in the output of
    /// commands such as `sessnote show` and `sessnote why`.
    pub refused: &'static str,
    pub session_count: fn(usize) -> String,
    pub prompt_count: fn(usize) -> String,
    /// Formats the number of older sessions in a collapsed list.
    pub older: fn(usize) -> String,
}

pub const ENGLISH: Labels = Labels {
    session: "Session",
    project: "Project",
    branch: "Branch",
    started: "Started",
    continues: "Continues",
    overview: "At a glance",
    ended: "Ended",
    committed: "Committed",
    later: "Later",
    changed: "Changed",
    stopped_on_question: "Stopped on a question",
    stopped_on_plan: "Stopped on a plan",
    stopped_by_interruption: "Interrupted",
    stopped_by_error: "Stopped on an API error",
    follows: "Earlier on this branch",
    resume: "Resume",
    untitled: "Untitled session",
    user: "User",
    assistant: "Assistant",
    compacted: "Context compacted",
    interrupted: "Interrupted",
    api_error: "API error",
    ran: "Ran",
    image: "Image",
    document: "Document",
    from_agent: "From another agent",
    scheduled: "Scheduled",
    background: "In the background",
    rewound: "Rewound",
    report: "Report",
    plan: "Plan",
    plan_approved: "Plan, approved",
    plan_rejected: "Plan, rejected",
    not_chosen: "not",
    not_answered: "Not answered",
    tool_calls: |n| text::count(n, "tool call"),
    files: |n| text::count(n, "file"),
    more_turns: |n| text::count(n, "more turn"),
    failed: |n| format!("{n} failed"),
    pasted_lines: |n| format!("Pasted text, {}", text::count(n, "line")),
    more_lines: |n| text::count(n, "more line"),
    summary: SummaryLabels {
        sessions: "Sessions",
        continued: "Continued",
        files: "Most-changed files",
        live_table: "Live table",
        refused: "Refused",
        session_count: |n| text::count(n, "session"),
        prompt_count: |n| text::count(n, "prompt"),
        older: |n| format!("{n} older"),
    },
};

pub const JAPANESE: Labels = Labels {
    session: "セッション",
    project: "プロジェクト",
    branch: "ブランチ",
    started: "開始",
    continues: "前のセッション",
    overview: "概要",
    ended: "結果",
    committed: "コミット",
    later: "その後",
    changed: "変更",
    stopped_on_question: "質問で停止",
    stopped_on_plan: "計画で停止",
    stopped_by_interruption: "中断",
    stopped_by_error: "APIエラーで停止",
    follows: "同じブランチの前回",
    resume: "再開",
    untitled: "無題のセッション",
    user: "ユーザー",
    assistant: "アシスタント",
    compacted: "コンテキストを圧縮",
    interrupted: "中断",
    api_error: "APIエラー",
    ran: "実行",
    image: "画像",
    document: "文書",
    from_agent: "別のエージェントから",
    scheduled: "定期実行",
    background: "バックグラウンド",
    rewound: "巻き戻し",
    report: "報告",
    plan: "計画",
    plan_approved: "計画（承認）",
    plan_rejected: "計画（却下）",
    not_chosen: "不採用",
    not_answered: "未回答",
    tool_calls: |n| format!("ツール呼び出し{n}件"),
    files: |n| format!("ファイル{n}件"),
    more_turns: |n| format!("残り{n}ターン"),
    failed: |n| format!("失敗{n}件"),
    pasted_lines: |n| format!("貼り付けたテキスト（{n}行）"),
    more_lines: |n| format!("続き（{n}行）"),
    summary: SummaryLabels {
        sessions: "セッション",
        continued: "続き",
        files: "変更の多いファイル",
        live_table: "ライブテーブル",
        refused: "拒否",
        session_count: |n| format!("セッション{n}件"),
        prompt_count: |n| format!("プロンプト{n}件"),
        older: |n| format!("それ以前の{n}件"),
    },
};

/// Returns the labels in a language.
pub fn of(language: Language) -> &'static Labels {
    match language {
        Language::English => &ENGLISH,
        Language::Japanese => &JAPANESE,
    }
}

/// The labels of every language. A parser tries each, since a note may be in any of them.
pub const ALL: [&Labels; 2] = [&ENGLISH, &JAPANESE];
