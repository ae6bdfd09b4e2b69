import type { KeyboardEvent } from "react";

/** Presses the form's submit button, so that a blocked one gets to say why. */
export function submitOnModEnter(event: KeyboardEvent<HTMLFormElement>) {
  if (event.key !== "Enter" || !(event.metaKey || event.ctrlKey)) return;
  event.preventDefault();
  event.stopPropagation();
  event.currentTarget.querySelector<HTMLElement>("button[type=submit]")?.click();
}
