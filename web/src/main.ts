// Kept tiny, so that a review's requests are under way before any bundle has run.

import "./styles/tokens.css";
import "./styles/base.css";
import { askEarly } from "./features/review/early";

async function start() {
  const asked = askEarly();
  const firstScreen = asked && (await (await import("./app/FirstScreen")).showFirstScreen(asked));
  await (await import("./app/App")).showApp(firstScreen);
}

void start();
