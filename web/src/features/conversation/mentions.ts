// Mentions: found in a message, marked in its Markdown, and completed while it is typed.

/** As the hub reads them: not ada@host, a/@b or @scope/package, and without a closing full stop. */
const MENTION = /(?<![\p{L}\p{N}_./-])@(?![\p{L}\p{N}_.-]*\/)([\p{L}\p{N}_.-]*[\p{L}\p{N}_-])/gu;
const BEING_TYPED = /(?<![\p{L}\p{N}_./-])@([\p{L}\p{N}_.-]*)$/u;
const REST_OF_NAME = /^[\p{L}\p{N}_-]* ?/u;

export const mentions = (text: string, name: string) =>
  [...text.matchAll(MENTION)].some(([, found]) => found?.toLowerCase() === name.toLowerCase());

/** The text with a mention of `name` in front, or without the ones that it has. */
export const toggleMention = (text: string, name: string) =>
  mentions(text, name)
    ? text
        .replace(MENTION, (whole, found) => (mentions(`@${found}`, name) ? "" : whole))
        .trimStart()
    : `@${name} ${text}`;

/** The start of a name that ends at the caret. */
export const typedName = (text: string, caret: number) =>
  BEING_TYPED.exec(text.slice(0, caret))?.[1];

/** Puts `name` in place of the one that is being typed. */
export function complete(text: string, caret: number, name: string) {
  const before = text.slice(0, caret).replace(BEING_TYPED, () => `@${name} `);
  return { text: before + text.slice(caret).replace(REST_OF_NAME, ""), caret: before.length };
}

interface MarkdownNode {
  type: string;
  value?: string;
  children?: MarkdownNode[];
  data?: object;
}

/** A remark plugin that marks the mentions of `names`. Code is another kind of node, and stays. */
export function markMentions(names: string[], own: string) {
  const known = new Set(names.map((name) => name.toLowerCase()));

  function mark(value: string, name: string): MarkdownNode {
    const hProperties = { "data-own": name === own.toLowerCase() || undefined };
    return { type: "text", value, data: { hName: "mark", hProperties } };
  }
  // Splitting leaves each name, without its `@`, at an odd place.
  const split = (text: string) =>
    text.split(MENTION).map((part, place): MarkdownNode => {
      if (place % 2 === 0) return { type: "text", value: part };
      const name = part.toLowerCase();
      return known.has(name) ? mark(`@${part}`, name) : { type: "text", value: `@${part}` };
    });
  function visit(node: MarkdownNode): MarkdownNode[] {
    if (node.type === "text") return split(node.value ?? "");
    node.children &&= node.children.flatMap(visit);
    return [node];
  }
  return () => (tree: MarkdownNode) => void visit(tree);
}
