// Plays what a CLI once printed: node replay.mjs TRANSCRIPT.jsonl
// A recorded JSON-RPC response waits for the next request and takes its id. After a recorded
// request, nothing is played until it is answered.

import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";

const recorded = readFileSync(process.argv[2], "utf8").trim().split("\n").map(JSON.parse);
const isResponse = (message) => "id" in message && !("method" in message);
const print = (message) => console.log(JSON.stringify(message));
const unanswered = [];
let isAsking = false;

function playUntilInputIsNeeded() {
  while (!isAsking && recorded.length > 0 && (unanswered.length > 0 || !isResponse(recorded[0]))) {
    const message = recorded.shift();
    print(isResponse(message) ? { ...message, id: unanswered.shift() } : message);
    isAsking = "id" in message && "method" in message;
  }
}

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method } = JSON.parse(line);
  if (method === "account/read") {
    // The recorded turns did not ask for this.
    print({ id, result: { account: null, requiresOpenaiAuth: false } });
    continue;
  }
  if (id !== undefined && method !== undefined) {
    unanswered.push(id);
  }
  isAsking &&= method !== undefined;
  playUntilInputIsNeeded();
}
