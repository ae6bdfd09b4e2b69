import type { ChangedFile } from "@/api/schema.gen";

/** Keeps the files whose path, or former path, holds every word. */
export function filterFiles(files: ChangedFile[], filter: string | undefined): ChangedFile[] {
  const words = filter?.toLowerCase().split(/\s+/).filter(Boolean) ?? [];
  if (words.length === 0) return files;
  return files.filter(({ path, oldPath }) => {
    const names = `${path}\n${oldPath ?? ""}`.toLowerCase();
    return words.every((word) => names.includes(word));
  });
}

/** The paths that came, went or have other content. */
export function changedPaths(before: ChangedFile[], after: ChangedFile[]): Set<string> {
  const earlier = new Map(before.map(({ path, contentId }) => [path, contentId]));
  const changed = new Set<string>();
  for (const { path, contentId } of after) {
    if (earlier.get(path) !== contentId) changed.add(path);
    earlier.delete(path);
  }
  for (const path of earlier.keys()) changed.add(path);
  return changed;
}

export const startsFolded = (file: ChangedFile, viewed: ReadonlySet<string>) =>
  Boolean(file.generated) || viewed.has(file.path);

/** Where a change that is not committed stands. */
export function stageOf({ staged, unstaged, status }: ChangedFile) {
  if (status === "untracked" || status === "conflicted") return undefined;
  if (staged) return unstaged ? "Partly staged" : "Staged";
  return unstaged ? "Unstaged" : undefined;
}
