// A project in shell whose runner prints TAP, so that a check takes milliseconds.

import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Muster } from "./muster";

/** Each file in `tests/` is a test. */
const RUNNER = `. ./sum.sh
echo "TAP version 13"
n=0 code=0
for file in tests/*; do
  n=$((n + 1))
  if (. "./$file"); then echo "ok $n - \${file#tests/}"; else echo "not ok $n - \${file#tests/}"; code=1; fi
done
echo "1..$n"
exit $code
`;

const SUM = `sum() {
  result=$(($1 - $2))
  echo $result
}

greet() {
  echo hello
  echo there
}

part() {
  echo obsolete
  echo bye
}
`;

export const SUMS = {
  ".muster/config.json": '{ "check": "sh test.sh" }\n',
  "test.sh": RUNNER,
  "sum.sh": SUM,
  "tests/zero": "[ $(sum 2 0) = 2 ]\n",
};

/** Three hunks, at lines 2 and 7 and the old line 12. The new test needs only the first. */
const FIXED_SUM = SUM.replace("-", "+").replace("hello", "hi").replace("  echo obsolete\n", "");

export const FIX_SUM = [
  { write: { path: "sum.sh", text: FIXED_SUM } },
  { write: { path: "tests/adds", text: "[ $(sum 2 3) = 5 ]\n" } },
];

/** A command that waits between `close` and `open`. */
export function latch(muster: Muster, name: string) {
  const path = join(muster.folder, name);
  return {
    command: `while [ -e ${path} ]; do /bin/sleep 0.1; done`,
    close: () => writeFileSync(path, ""),
    open: () => rmSync(path),
  };
}
