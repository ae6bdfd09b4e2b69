// The scrolling part of a conversation. It opens at one message or at the end, and a new `key`
// opens it anew.

import { ArrowDown } from "lucide-react";
import {
  Fragment,
  type ReactNode,
  type Ref,
  useEffect,
  useImperativeHandle,
  useLayoutEffect,
  useRef,
  useState,
} from "react";
import type { Channel, Post } from "@/api/schema.gen";
import { distanceToEnd, useFollowEnd } from "@/browser/follow";
import { plural } from "@/text/format";
import { Button } from "@/ui/Button";
import { FailureNotice } from "@/ui/Notice";
import { Awaiting } from "@/ui/Placeholder";
import styles from "./Conversation.module.css";
import { useHistory } from "./history";
import { KeepPlace, topMessage } from "./KeepPlace";
import { unreadIn } from "./looks";
import { Message } from "./Message";
import { continues, lastAboutEachRun } from "./order";
import { useMarkSeen } from "./seen";

/** What shows above the message at which a conversation opens. */
const HEADROOM_PX = 96;

/** Where the reader left each conversation, unless that was its end. */
export const leftAt = new Map<string, number>();

/** Asks for more as it comes near the screen. */
function More({ load, busy, children }: { load: () => void; busy: boolean; children: string }) {
  const edge = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (busy || !edge.current) return;
    const observer = new IntersectionObserver(([entry]) => entry?.isIntersecting && load(), {
      root: edge.current.closest("[role=log]"),
      rootMargin: "400px",
    });
    observer.observe(edge.current);
    return () => observer.disconnect();
  }, [load, busy]);
  return (
    <div ref={edge} className={styles.more}>
      <Button variant="quiet" busy={busy} onClick={load}>
        {children}
      </Button>
    </div>
  );
}

export interface MessagesHandle {
  toLatest: () => void;
}

interface Props {
  ref: Ref<MessagesHandle>;
  channel: Channel;
  /** What a thread hangs off. */
  root: Post | undefined;
  /** Stands above the first message. */
  intro: ReactNode;
  start: number | undefined;
  /** The message that a link led to. */
  linked: number | undefined;
  covered: boolean;
  onReopen: () => void;
  onPosts: (posts: Post[]) => void;
}

export function Messages(props: Props) {
  const { channel, root, start, covered, onPosts } = props;
  const { id, lastSeq, readSeq } = channel;
  const history = useHistory(channel, start);
  const { posts, ready, complete, earlier, later } = history;
  const { area, following, atEnd, toEnd } = useFollowEnd<HTMLDivElement>();
  useMarkSeen(channel, area, ready ? posts : [], covered);
  useEffect(() => onPosts(posts), [onPosts, posts]);

  // The divider stays while the reader reads on, and moves when more comes while they are away.
  const [news, setNews] = useState({ lastSeq, from: readSeq < lastSeq ? readSeq + 1 : undefined });
  if (news.lastSeq !== lastSeq) {
    const missed = (document.hidden || covered || !atEnd) && readSeq === news.lastSeq;
    setNews({ lastSeq, from: missed ? readSeq + 1 : news.from });
  }

  function toLatest() {
    if (later) props.onReopen();
    else toEnd();
  }
  useImperativeHandle(props.ref, () => ({
    toLatest() {
      setNews({ lastSeq, from: undefined });
      toLatest();
    },
  }));

  useLayoutEffect(() => {
    const scroller = area.current;
    if (!ready || !scroller) return;
    const message = scroller.querySelector<HTMLElement>(`[data-seq="${start}"]`);
    if (message) scroller.scrollTop = message.offsetTop - HEADROOM_PX;
    else scroller.scrollTop = scroller.scrollHeight;
    following.current = distanceToEnd(scroller) < 1;
    return () => {
      const top = !following.current && topMessage(scroller, HEADROOM_PX);
      if (top) leftAt.set(id, Number(top.dataset.seq));
      else leftAt.delete(id);
    };
  }, [area, following, id, ready, start]);

  const runs = lastAboutEachRun(root ? [root, ...posts] : posts);
  const unread = unreadIn(channel);

  return (
    <div className={styles.history}>
      <div
        ref={area}
        className={styles.area}
        role="log"
        aria-label="Messages"
        aria-live={ready && atEnd ? "polite" : "off"}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
        tabIndex={0}
      >
        <div className={styles.posts} aria-busy={!complete}>
          {ready ? (
            <KeepPlace
              area={area}
              following={following}
              firstSeq={posts[0]?.seq ?? 0}
              lastSeq={posts.at(-1)?.seq ?? 0}
            >
              {history.atStart && props.intro}
              {history.atStart && root && (
                <>
                  <Message post={root} channel={channel} runs={runs.get(root.id)} />
                  <p className={styles.divider}>{plural(lastSeq, "reply", "replies")}</p>
                </>
              )}
              {earlier && (
                <More load={earlier} busy={!complete}>
                  Show earlier messages
                </More>
              )}
              {posts.map((post, at) => (
                <Fragment key={post.id}>
                  {post.seq === news.from && (
                    <p className={styles.divider} data-new>
                      New
                    </p>
                  )}
                  <Message
                    post={post}
                    channel={channel}
                    runs={runs.get(post.id)}
                    continued={post.seq !== news.from && continues(posts[at - 1], post)}
                    linked={post.seq === props.linked}
                  />
                </Fragment>
              ))}
              {later && (
                <More load={later} busy={!complete}>
                  Show later messages
                </More>
              )}
            </KeepPlace>
          ) : (
            <Awaiting query={history} />
          )}
        </div>
      </div>
      <div className={styles.floating}>
        {ready && history.error && <FailureNotice error={history.error} retry={history.refetch} />}
        {ready && (!atEnd || later) && (
          <Button icon={ArrowDown} onClick={toLatest}>
            {unread > 0 ? plural(unread, "new message") : "Jump to the latest"}
          </Button>
        )}
      </div>
    </div>
  );
}
