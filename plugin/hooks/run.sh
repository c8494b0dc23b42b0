#!/bin/sh
# Runs the hook, or says once per session how to get it. Never exits 2, which would start a turn.

# A desktop app's PATH often lacks Cargo's folder.
for program in sessnote "${CARGO_HOME:-$HOME/.cargo}/bin/sessnote"; do
  if command -v "$program" >/dev/null 2>&1; then
    "$program" hook
    exit 0
  fi
done

if [ -n "${CLAUDE_PLUGIN_DATA:-}" ] && [ -n "${CLAUDE_CODE_SESSION_ID:-}" ]; then
  told=$CLAUDE_PLUGIN_DATA/told
  [ "$(cat "$told" 2>/dev/null)" = "$CLAUDE_CODE_SESSION_ID" ] && exit 0
  { echo "$CLAUDE_CODE_SESSION_ID" >"$told"; } 2>/dev/null
fi
message='sessnote is not installed, so no notes are saved. In a clone of its repository run: cargo install --locked --path . && sessnote install --no-hooks'
if [ -n "${COPILOT_PLUGIN_ROOT:-}" ]; then
  # Copilot drops a systemMessage, and Codex rejects this form.
  echo "{\"type\": \"progress\", \"message\": \"$message\"}"
else
  echo "{\"systemMessage\": \"$message\"}"
fi
exit 0
