/** Control characters, and those that reorder or hide what is around them. */
const INVISIBLE = /[^\P{Cc}\n\t]|[\p{Default_Ignorable_Code_Point}\u2028\u2029]/u;
/** The selector and the joiner that ordinary emoji are made with. */
const IN_EMOJI =
  /(?<=\p{ExtPict})\uFE0F|\uFE0F\u20E3|(?<=\p{ExtPict}[\uFE0F\p{EMod}]?)\u200D\p{ExtPict}/u;
export const HIDDEN = new RegExp(`(?=${INVISIBLE.source})(?!${IN_EMOJI.source})[^]`, "gu");

/** For text that a person is asked to judge, which must not read differently from how it acts. */
export function revealHidden(text: string): string {
  return text.replace(
    HIDDEN,
    (character) => `<U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}>`,
  );
}
