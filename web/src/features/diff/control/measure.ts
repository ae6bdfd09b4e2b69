import type { Frame } from "../model/frame";
import { HEAD, HEADER_PX, type Sheet } from "../model/sheet";

const heightOf = (element: Element | null | undefined) =>
  Math.ceil((element?.getBoundingClientRect().height ?? 0) - 0.25) || 0;

/** The drawn heights that differ from the ones that the frame was laid out with. */
export function misfits(root: HTMLElement, frame: Frame, insetHeights: Map<string, number>) {
  const rows: [sheet: Sheet, row: number, height: number][] = [];
  root.querySelectorAll("[data-path]").forEach((section, index) => {
    const sheet = frame.sheets[index]?.sheet;
    if (!sheet || sheet.folded) return;
    const preface = heightOf(section.querySelector("[data-preface]"));
    if (HEADER_PX + preface !== sheet.heightOf(HEAD)) rows.push([sheet, HEAD, preface]);
    for (const element of section.querySelectorAll<HTMLElement>("[data-measured]")) {
      const [row, height] = [Number(element.dataset.measured), element.offsetHeight];
      if (height !== sheet.heightOf(row)) rows.push([sheet, row, height]);
    }
  });
  const insets = [...root.querySelectorAll<HTMLElement>("[data-inset]")]
    .map((element) => [element.dataset.inset ?? "", heightOf(element)] as const)
    .filter(([key, height]) => insetHeights.get(key) !== height);
  return { rows, insets };
}
