//! What is read from each agent's transcripts.

mod codex_apps;
mod copilot;
mod pi;
mod speakers;
mod work_done;
