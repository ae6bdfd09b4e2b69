import "./styles/tokens.css";
import "./styles/base.css";
import { showFirstScreen } from "./app/FirstScreen";
import { opening } from "./features/review/early";

async function start() {
  const firstScreen = opening && (await showFirstScreen(opening));
  const { showApp } = await import("./app/App");
  await showApp(firstScreen);
}

void start();
