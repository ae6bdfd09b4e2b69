import { createRoot } from "react-dom/client";

const container = document.getElementById("root");
if (!container) throw new Error("The page has no #root.");

export const root = createRoot(container);
