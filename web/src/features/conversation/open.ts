import { useNavigate } from "@tanstack/react-router";
import { reread } from "@/api/queries";
import type { Channel } from "@/api/schema.gen";

/** Goes to a conversation that has just been made. */
export function useOpenChannel() {
  const navigate = useNavigate();
  return ({ id }: Channel) => {
    void reread(["channels"]);
    return navigate({ to: "/channels/$channelId", params: { channelId: id } });
  };
}
