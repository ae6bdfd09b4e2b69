// What needs the person.

import { queryOptions } from "@tanstack/react-query";
import { answer, client } from "./client";
import { at, W } from "./hub";
import { reread, UNTIL_ANNOUNCED } from "./queries";

export const inboxQuery = queryOptions({
  queryKey: ["inbox"],
  queryFn: async () => (await answer(client.GET(`${W}/inbox`, at({})))).items,
  ...UNTIL_ANNOUNCED,
});

export const inbox = {
  async dismiss(ids: string[]) {
    await answer(client.POST(`${W}/inbox/dismissals`, { ...at({}), body: { ids } }));
    await reread(inboxQuery.queryKey);
  },
  answerSummons: (summonsId: string, allow: boolean) =>
    answer(
      client.POST(`${W}/summonses/{summonsId}/answer`, { ...at({ summonsId }), body: { allow } }),
    ),
};
