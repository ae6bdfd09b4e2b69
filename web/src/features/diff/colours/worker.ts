// Takes its jobs in turns, a slice each, so that a long file keeps no other waiting.

import { init } from "@pierre/highlights/core";
import lexers from "@pierre/highlights/highlights.wasm?url";
import type { ColourAnswer, ColourJob } from "./palette";
import { tokenise } from "./tokenise";

const ready = WebAssembly.compileStreaming(fetch(lexers)).then(init);
const queue: { id: number; slices: ReturnType<typeof tokenise> }[] = [];
// A message, unlike a timer, lets new jobs in without a delay.
const turns = new MessageChannel();

turns.port1.onmessage = () => {
  const job = queue.shift();
  if (!job) return;
  const { value: stretch, done = false } = job.slices.next();
  postMessage({ id: job.id, stretch, done } satisfies ColourAnswer);
  if (done) return;
  queue.push(job);
  turns.port2.postMessage(null);
};

addEventListener("message", async ({ data: { id, path, text } }: MessageEvent<ColourJob>) => {
  await ready;
  queue.unshift({ id, slices: tokenise(path, text) });
  turns.port2.postMessage(null);
});
