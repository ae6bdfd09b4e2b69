// Puts real changes through `muster verify`, one at a time, and counts the verdicts.
//
//   node measure.mjs CLONES PROJECTS.json REPORTS
//
// PROJECTS.json is a list of { "name", "range", "arguments" }: a clone's folder in CLONES, a range
// of commits such as "v1.0..v1.1", and optionally more arguments for `muster verify`. Each commit
// on the range's first-parent line is compared with its parent. The reports are kept in REPORTS,
// and one that is already there is not made again. MUSTER_BIN names the binary.

import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";

const VERDICTS = ["verified", "passed", "flagged", "failed", "unknown"];

const [clones, projects, reports] = process.argv.slice(2);
if (!reports) {
  console.error("Usage: node measure.mjs CLONES PROJECTS.json REPORTS");
  process.exit(2);
}
const muster = process.env.MUSTER_BIN ? resolve(process.env.MUSTER_BIN) : "muster";

function verify(project, commit) {
  const saved = join(reports, `${project.name}-${commit}.json`);
  if (!existsSync(saved)) {
    const change = ["--base", `${commit}^`, "--head", commit];
    const run = spawnSync(muster, ["verify", ...change, "--json", ...(project.arguments ?? [])], {
      cwd: join(clones, project.name),
      encoding: "utf8",
      maxBuffer: 1 << 28,
    });
    if (!run.stdout) {
      throw new Error(`No report for ${project.name} ${commit}: ${run.error ?? run.stderr}`);
    }
    writeFileSync(saved, run.stdout);
  }
  return JSON.parse(readFileSync(saved, "utf8"));
}

mkdirSync(reports, { recursive: true });
const noVerdicts = () => Object.fromEntries(VERDICTS.map((verdict) => [verdict, 0]));
const rows = {};
const all = noVerdicts();
for (const project of JSON.parse(readFileSync(projects, "utf8"))) {
  const list = ["rev-list", "--first-parent", "--reverse", "--abbrev-commit", project.range];
  const commits = execFileSync("git", list, { cwd: join(clones, project.name), encoding: "utf8" });
  rows[project.name] ??= noVerdicts();
  for (const commit of commits.split("\n").filter(Boolean)) {
    const { verdict, integrity } = verify(project, commit);
    rows[project.name][verdict] += 1;
    all[verdict] += 1;
    console.log(project.name, commit, verdict, ...integrity.map((finding) => finding.kind));
  }
}
console.table({ ...rows, all });
