// Runs `sessnote hook` after each turn, which keeps the session's note in your Obsidian vault.
// A turn never waits for the note, and nothing that goes wrong here reaches Pi as an error.

import { spawn } from "node:child_process";

const PROGRAM = "{program}";
// Pi waits this long for the digest before a first prompt, and for each export when it quits.
const LONGEST_WAIT_MS = 1000;
// A hook that still runs after this long is stopped. The next one makes up for it.
const LONGEST_RUN_MS = 30000;
const RECALL = "sessnote-recall";

// Resolves to what the hook printed. It rejects if sessnote cannot be started.
function runHook(payload) {
  return new Promise((resolve, reject) => {
    // A detached hook finishes the note even if Pi quits first.
    const options = { detached: true, windowsHide: true, stdio: ["pipe", "pipe", "ignore"] };
    const child = spawn(PROGRAM, ["hook"], options);
    child.on("error", reject);
    let output = "";
    child.on("close", () => resolve(output));
    child.stdout.setEncoding("utf8").on("data", (text) => (output += text));
    child.stdin.on("error", () => {}).end(JSON.stringify(payload));

    // None of these may keep Pi alive.
    setTimeout(() => child.kill("SIGKILL"), LONGEST_RUN_MS).unref();
    child.unref();
    child.stdout.unref?.();
  });
}

// Resolves as `promise` does, or to nothing once the wait is over.
function briefly(promise) {
  let timer;
  const timeout = new Promise((resolve) => (timer = setTimeout(resolve, LONGEST_WAIT_MS)));
  return Promise.race([promise, timeout]).finally(() => clearTimeout(timer));
}

export default function (pi) {
  const warnings = new Set();
  let latestExport;
  let hasAskedForDigest = false;

  function warnOnce(ctx, message) {
    if (warnings.has(message)) return;
    warnings.add(message);
    try {
      if (ctx.hasUI) ctx.ui.notify(message, "warning");
      else console.error(message);
    } catch {
      // The session has been closed meanwhile.
    }
  }

  // Resolves to what the hook printed for the model, if anything. It never rejects.
  async function send(event, ctx) {
    try {
      const transcript = ctx.sessionManager.getSessionFile();
      if (!transcript) return;
      const output = await runHook({
        hook_event_name: event,
        session_id: ctx.sessionManager.getSessionId(),
        transcript_path: transcript,
        cwd: ctx.cwd,
      });
      if (!output.startsWith('{"systemMessage":')) return output;
      warnOnce(ctx, JSON.parse(output).systemMessage);
    } catch (error) {
      const cause = error?.code ?? error?.message;
      warnOnce(ctx, `sessnote: cannot run ${PROGRAM} (${cause}); run \`sessnote install\` again`);
    }
  }

  // The hook prints a digest of earlier sessions only if the user has turned recall on.
  pi.on("before_agent_start", async (_event, ctx) => {
    if (hasAskedForDigest) return;
    hasAskedForDigest = true;
    if (ctx.sessionManager.getEntries().some((entry) => entry.customType === RECALL)) return;
    const digest = await briefly(send("SessionStart", ctx));
    if (digest?.startsWith(`<${RECALL}>`)) {
      return { message: { customType: RECALL, content: digest, display: false } };
    }
  });

  pi.on("agent_settled", (event, ctx) => {
    latestExport = send(event.aborted ? "Interrupt" : "Stop", ctx);
  });

  pi.on("session_shutdown", async (_event, ctx) => {
    await briefly(latestExport);
    await briefly(send("SessionEnd", ctx));
  });
}
