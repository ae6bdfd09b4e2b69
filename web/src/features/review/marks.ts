// What the reader has viewed, and so what is folded. A tick shows at once, and is taken back if the
// hub refuses it.

import { useMutation, useQuery } from "@tanstack/react-query";
import { useMemo, useState } from "react";
import { queryClient } from "@/api/queries";
import { type Reading, reviews } from "@/api/reviews";
import type { ChangedFile } from "@/api/schema.gen";
import { toastFailure } from "@/ui/Toasts";
import { startsFolded } from "./files";
import type { Watch } from "./live";
import type { ReviewState } from "./state";

interface Tick {
  reading: Reading;
  path: string;
  viewed: boolean;
}

const keyOf = (reading: Reading) => ["viewed", reading.reviewId, reading];

export function useMarks({ reading, marks: first }: ReviewState, watch: Watch) {
  const [unsent, setUnsent] = useState<Tick[]>([]);
  const [folds, setFolds] = useState<Record<string, boolean | undefined>>({});
  const fold = (path: string, folded: boolean | undefined) =>
    // The slash keeps a file named `constructor` apart from what every object has.
    setFolds((now) => ({ ...now, [`/${path}`]: folded }));

  const { data: marks } = useQuery({
    queryKey: keyOf(reading),
    queryFn: () => watch(reviews.marks(reading)),
    initialData: first,
    gcTime: 0,
  });

  const { mutate } = useMutation({
    mutationFn: ({ reading, path, viewed }: Tick) =>
      watch(reviews.mark(reading, { paths: [path], viewed })),
    scope: { id: `viewed:${reading.reviewId}` },
    onSuccess: (answer, tick) => queryClient.setQueryData(keyOf(tick.reading), answer),
    onError: toastFailure,
    onSettled: (_answer, _error, tick) => setUnsent((now) => now.filter((one) => one !== tick)),
  });

  const { viewed, changed } = useMemo(() => {
    const sets = { viewed: new Set(marks.viewed), changed: new Set(marks.changed) };
    for (const tick of unsent) {
      sets.viewed[tick.viewed ? "add" : "delete"](tick.path);
      sets.changed.delete(tick.path);
    }
    return sets;
  }, [marks, unsent]);

  return {
    viewed,
    /** Viewed, and edited since. */
    changed,
    total: marks.files,
    mark(path: string, viewed: boolean) {
      const tick = { reading, path, viewed };
      setUnsent((now) => [...now, tick]);
      fold(path, undefined);
      mutate(tick);
    },
    isFolded: (file: ChangedFile) => folds[`/${file.path}`] ?? startsFolded(file, viewed),
    fold: (file: ChangedFile, folded: boolean) => fold(file.path, folded),
  };
}

export type Marks = ReturnType<typeof useMarks>;
