/**
 * Turns a burst of calls into few runs of `work`: one at once, and one more after each run during
 * which a call came. Runs never overlap, and the last call is always followed by a run.
 */
export function coalesce(work: () => Promise<unknown>, pauseMs: number): () => void {
  let running = false;
  let wanted = false;

  async function drain() {
    running = true;
    try {
      while (wanted) {
        wanted = false;
        await work();
        await new Promise((resolve) => setTimeout(resolve, pauseMs));
      }
    } finally {
      running = false;
    }
  }

  return () => {
    wanted = true;
    if (!running) void drain();
  };
}
