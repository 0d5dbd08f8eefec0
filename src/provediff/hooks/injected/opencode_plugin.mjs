// Written by `provediff init opencode`, which also updates and removes it.
// Tells provediff when a turn starts and ends, and passes on its answer. provediff counts the retries.
import { spawn } from "node:child_process";

const COMMAND = ["provediff", "hook", "opencode"];

/** Never rejects. provediff keeps its own time limit. */
function ask(event) {
  return new Promise((resolve) => {
    const fail = (error) => resolve({ systemMessage: `provediff could not verify: ${error.message}` });
    try {
      const child = spawn(COMMAND[0], COMMAND.slice(1), { stdio: ["pipe", "pipe", "ignore"], windowsHide: true });
      let output = "";
      child.on("error", fail);
      child.stdout.on("data", (chunk) => (output += chunk));
      child.on("close", () => {
        try {
          resolve(JSON.parse(output) ?? {});
        } catch {
          fail(new Error("it ended without an answer."));
        }
      });
      child.stdin.on("error", () => {});
      child.stdin.end(JSON.stringify(event));
    } catch (error) {
      fail(error);
    }
  });
}

/** `host` has `isChild(id)`, `prompt(id, text)` and `tell(line)`, and may have `lastMessage(id)`. */
function follow(cwd, host) {
  const turns = new Set(); // the sessions in a turn: OpenCode may say twice that one has ended
  return {
    async start(id, prompt) {
      if (await host.isChild(id)) return; // a subagent's work is checked with its parent's
      turns.add(id);
      await ask({ hook_event_name: "UserPromptSubmit", session_id: id, cwd, prompt });
    },
    abandon: (id) => turns.delete(id),
    async end(id) {
      if (!turns.delete(id)) return;
      const last_assistant_message = await host.lastMessage?.(id).catch(() => undefined);
      const answer = await ask({ hook_event_name: "Stop", session_id: id, cwd, last_assistant_message });
      if (answer.decision === "block") {
        turns.add(id);
        await host.prompt(id, answer.reason);
      } else if (answer.systemMessage) {
        await host.tell(answer.systemMessage);
      }
    },
  };
}

const report = (error) => console.error(`provediff could not verify: ${error?.message ?? error}`);

/** OpenCode 1. */
async function server({ client, directory }) {
  const voices = new Map(); // a retry keeps the agent and model that the user chose
  const turn = follow(directory, {
    isChild: async (id) => Boolean((await client.session.get({ path: { id } })).data?.parentID),
    prompt: (id, text) =>
      client.session.promptAsync({ path: { id }, body: { ...voices.get(id), parts: [{ type: "text", text }] } }),
    async lastMessage(id) {
      const last = (await client.session.messages({ path: { id }, query: { limit: 1 } })).data?.at(-1);
      const parts = last?.info?.role === "assistant" ? last.parts : [];
      return parts.findLast((part) => part.type === "text")?.text;
    },
    tell(message) {
      const variant = message.startsWith("provediff PASS") ? "success" : "warning";
      return client.tui.showToast({ body: { message, variant, duration: 15000 } });
    },
  });
  return {
    async "chat.message"({ sessionID, agent, model }, { parts }) {
      voices.set(sessionID, { agent, model });
      await turn.start(sessionID, parts?.find((part) => part.type === "text")?.text ?? "").catch(report);
    },
    async event({ event }) {
      const id = event.properties?.sessionID;
      const isFatal = event.type === "session.error" && event.properties?.error?.name !== "ContextOverflowError";
      if (isFatal) turn.abandon(id);
      if (event.type === "session.idle") await turn.end(id).catch(report);
    },
  };
}

/** OpenCode 2. */
async function setup(context) {
  if (!context.session?.hook || !context.event?.subscribe) return undefined; // version 1 may call this too
  const children = new Set();
  const turn = follow(context.location?.directory ?? process.cwd(), {
    isChild: (id) => children.has(id),
    prompt: (sessionID, text) => context.session.prompt({ sessionID, text }),
    tell: (line) => console.error(line),
  });
  await context.session.hook("prompt", (input) => turn.start(input.sessionID, input.prompt?.text ?? "").catch(report));
  const stopped = new AbortController();
  (async () => {
    for await (const { type, data } of context.event.subscribe({ signal: stopped.signal })) {
      if (type === "session.created" && data.parentID) children.add(data.sessionID);
      if (type === "session.execution.interrupted" || type === "session.execution.failed") turn.abandon(data.sessionID);
      if (type === "session.execution.succeeded") turn.end(data.sessionID).catch(report);
    }
  })().catch((error) => stopped.signal.aborted || report(error));
  return () => stopped.abort();
}

export default { id: "provediff", server, setup };
