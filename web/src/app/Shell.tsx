import { useMediaQuery } from "@base-ui/react/unstable-use-media-query";
import { Outlet, useNavigate } from "@tanstack/react-router";
import {
  FolderSearch,
  Keyboard,
  Monitor,
  Moon,
  Search,
  Settings,
  SquarePen,
  Sun,
  Unplug,
} from "lucide-react";
import { lazy, Suspense, useState } from "react";
import { useHubEvents } from "@/api/events";
import { useTheme } from "@/browser/theme";
import { useCommandKeys, useCommands } from "@/features/commands/commands";
import { useOwnMachine } from "@/features/machine/WithMachine";
import { Sidebar } from "@/features/sidebar/Sidebar";
import { Modal } from "@/ui/Dialog";
import { DrawerContext } from "@/ui/Page";
import { toast } from "@/ui/Toasts";
import styles from "./Shell.module.css";

const KeysDialog = lazy(() => import("@/features/commands/KeysDialog"));
const OpenDialog = lazy(() => import("@/features/review/OpenDialog"));
const Palette = lazy(() => import("@/features/commands/Palette"));

export function Shell() {
  const online = useHubEvents();
  const narrow = useMediaQuery("(max-width: 760px)", { noSsr: true });
  const navigate = useNavigate();
  const [, setTheme] = useTheme();
  const [layer, setLayer] = useState<"palette" | "keys" | "drawer" | "folder">();
  const { machineId } = useOwnMachine();
  const reviewFolder = () =>
    machineId
      ? setLayer("folder")
      : toast("No machine is linked, so there is no folder to review.");
  const close = () => setLayer(undefined);

  useCommandKeys();
  useCommands([
    {
      label: "Command palette",
      icon: Search,
      keys: "Mod+k",
      unlisted: true,
      perform: () => setLayer(layer === "palette" ? undefined : "palette"),
    },
    { label: "New run", icon: SquarePen, keys: "Shift+n", perform: () => navigate({ to: "/" }) },
    { label: "Review a folder…", icon: FolderSearch, perform: reviewFolder },
    { label: "Settings", icon: Settings, keys: ",", perform: () => navigate({ to: "/settings" }) },
    { label: "Keyboard shortcuts", icon: Keyboard, keys: "?", perform: () => setLayer("keys") },
    { label: "Use the light theme", icon: Sun, perform: () => setTheme("light") },
    { label: "Use the dark theme", icon: Moon, perform: () => setTheme("dark") },
    { label: "Use the system theme", icon: Monitor, perform: () => setTheme("system") },
  ]);

  const sidebar = (
    <Sidebar
      onOpenPalette={() => setLayer("palette")}
      onOpenKeys={() => setLayer("keys")}
      onReviewFolder={reviewFolder}
      onNavigate={close}
    />
  );

  return (
    <div className={styles.shell}>
      <a className={styles.skip} href="#page">
        Skip to the page
      </a>
      {!narrow && sidebar}
      <main id="page" tabIndex={-1} className={styles.page}>
        {!online && (
          <p className={styles.offline} role="alert">
            <Unplug />
            <span>
              <strong>Muster is not answering.</strong> Reconnecting… Your drafts are saved.
            </span>
          </p>
        )}
        <DrawerContext value={narrow ? () => setLayer("drawer") : null}>
          <Outlet />
        </DrawerContext>
      </main>
      {layer === "drawer" && narrow && (
        <Modal shape="drawer" aria-label="Sidebar" onClose={close}>
          {sidebar}
        </Modal>
      )}
      <Suspense>{layer === "keys" && <KeysDialog onClose={close} />}</Suspense>
      <Suspense>
        {layer === "folder" && machineId && <OpenDialog machineId={machineId} onClose={close} />}
      </Suspense>
      <Suspense>{layer === "palette" && <Palette onClose={close} />}</Suspense>
    </div>
  );
}
