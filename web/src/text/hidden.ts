/** Control characters, and those that reorder or hide what is around them. */
const HIDDEN = /[^\P{Cc}\n\t]|[\u200B\u202A-\u202E\u2066-\u2069]/gu;

/** For text that a person is asked to judge, which must not read differently from how it acts. */
export function revealHidden(text: string): string {
  return text.replace(
    HIDDEN,
    (character) => `<U+${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}>`,
  );
}
