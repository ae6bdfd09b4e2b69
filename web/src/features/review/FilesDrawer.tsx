// The list of files stands beside the content where there is room, and is otherwise a drawer.

import { FolderTree } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { Button } from "@/ui/Button";
import { Modal } from "@/ui/Dialog";
import styles from "./Frame.module.css";

export function useFilesDrawer(list: (close: () => void) => ReactNode) {
  const [open, setOpen] = useState(false);
  const pane = useRef<HTMLElement>(null);
  const close = () => setOpen(false);

  return {
    pane: (
      <section ref={pane} aria-label="Files" className={styles.pane}>
        {list(close)}
      </section>
    ),
    button: (
      <span className={styles.drawerButton}>
        <Button variant="quiet" icon={FolderTree} label="Files" onClick={() => setOpen(true)} />
        {open && (
          <Modal shape="drawer" aria-label="Files" onClose={close}>
            {list(close)}
          </Modal>
        )}
      </span>
    ),
    /** For an empty state, when the list is out of sight. */
    offer: (
      <span className={styles.drawerButton}>
        <Button icon={FolderTree} onClick={() => setOpen(true)}>
          Browse the files
        </Button>
      </span>
    ),
    focusFilter() {
      const filter = pane.current?.querySelector("input");
      if (filter?.offsetParent) filter.select();
      else setOpen(true);
    },
  };
}
