//! What is read from each agent's transcripts.

mod codex_apps;
mod copilot;
mod speakers;
mod work_done;
