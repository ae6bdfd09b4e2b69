import { useEffect, useEffectEvent, useState } from "react";
import { useSettled } from "./time";

/** A field's text, which goes into the URL when typing pauses, and follows the URL otherwise. */
export function useTypedSearch(inUrl: string | undefined, write: (text?: string) => unknown) {
  const [typed, setTyped] = useState(inUrl ?? "");
  const settled = useSettled(typed);
  const toUrl = useEffectEvent(
    (text: string) => text !== (inUrl ?? "") && write(text || undefined),
  );
  const fromUrl = useEffectEvent((text: string) => text !== settled && setTyped(text));
  useEffect(() => void toUrl(settled), [settled]);
  useEffect(() => void fromUrl(inUrl ?? ""), [inUrl]);
  return [typed, setTyped] as const;
}
