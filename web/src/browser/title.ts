import { useEffect } from "react";

const shown = { title: "Muster", count: 0 };

function show(change: Partial<typeof shown>) {
  const { title, count } = Object.assign(shown, change);
  document.title = count > 0 ? `(${count}) ${title}` : title;
}

export function useTitle(title: string) {
  useEffect(() => show({ title: `${title} · Muster` }), [title]);
}

/** Puts a number before every page's title. */
export function useTitleCount(count: number) {
  useEffect(() => {
    show({ count });
    return () => show({ count: 0 });
  }, [count]);
}
