// How the review is drawn. Each option is in the menu and in the palette.

import { Menu } from "@base-ui/react/menu";
import {
  Check,
  ChevronDown,
  Columns2,
  FileCode,
  Focus,
  type LucideIcon,
  Maximize,
  Minimize,
  Rows2,
  Space,
  WrapText,
} from "lucide-react";
import { useCommands } from "@/features/commands/commands";
import type { DiffLayout } from "@/features/diff/types";
import { Button, buttonLook } from "@/ui/Button";
import { Keys } from "@/ui/Keys";
import popup from "@/ui/popup.module.css";
import type { Settings } from "./address";
import styles from "./Bar.module.css";
import type { Preferences } from "./preferences";
import type { Steering } from "./steering";

const LAYOUTS: Record<DiffLayout, { name: string; icon: LucideIcon }> = {
  split: { name: "Split", icon: Columns2 },
  inline: { name: "Inline", icon: Rows2 },
  patch: { name: "Patch", icon: FileCode },
};

interface Props {
  steering: Steering;
  settings: Settings;
  look: Preferences;
  /** For plain files, which have no layouts and no whitespace to ignore. */
  plain?: boolean;
}

export function ViewMenu({ steering, settings, look, plain }: Props) {
  const flag = (name: "ignoreWhitespace" | "focus" | "fullscreen") => ({
    on: Boolean(settings[name]),
    perform: () => steering.change({ [name]: !settings[name] || undefined }),
  });
  const switches = [
    {
      name: "Wrap long lines",
      icon: WrapText,
      on: look.wrap,
      perform: () => steering.prefer({ wrap: !look.wrap }),
    },
    !plain && { name: "Ignore whitespace", icon: Space, ...flag("ignoreWhitespace") },
    { name: "Focus mode", icon: Focus, ...flag("focus") },
    { name: "Fullscreen", icon: Maximize, keys: "Shift+f", ...flag("fullscreen") },
  ].filter((option) => option !== false);
  const layouts = (plain ? [] : (["split", "inline", "patch"] as const)).map((layout) => ({
    ...LAYOUTS[layout],
    layout,
    perform: () => steering.prefer({ layout }),
  }));

  useCommands([
    ...layouts.map((one) => ({ ...one, label: `Use the ${one.layout} layout` })),
    ...switches.map((one) => ({ ...one, label: `${one.name}: turn ${one.on ? "off" : "on"}` })),
  ]);

  const { name, icon: Icon } = plain ? { name: "View", icon: WrapText } : LAYOUTS[look.layout];
  return (
    <>
      <Menu.Root>
        <Menu.Trigger
          aria-label={plain ? "View options" : `View options: ${name}`}
          {...buttonLook("quiet")}
        >
          <Icon />
          <span className={styles.roomy}>{name}</span>
          <ChevronDown />
        </Menu.Trigger>
        <Menu.Portal>
          <Menu.Positioner className={popup.positioner} align="end" sideOffset={4}>
            <Menu.Popup className={`${popup.list} ${styles.menu}`}>
              {!plain && (
                <Menu.RadioGroup value={look.layout} aria-label="Layout" className={styles.layouts}>
                  {layouts.map(({ layout, name, icon: Icon, perform }) => (
                    <Menu.RadioItem
                      key={layout}
                      value={layout}
                      className={popup.item}
                      closeOnClick
                      onClick={perform}
                    >
                      <Icon />
                      <span className="grow">{name}</span>
                      <Menu.RadioItemIndicator render={<Check />} />
                    </Menu.RadioItem>
                  ))}
                </Menu.RadioGroup>
              )}
              {switches.map(({ name, icon: Icon, on, perform, ...option }) => (
                <Menu.CheckboxItem
                  key={name}
                  checked={on}
                  className={popup.item}
                  closeOnClick
                  onClick={perform}
                >
                  <Icon />
                  <span className="grow">{name}</span>
                  {"keys" in option && option.keys && !on && <Keys keys={option.keys} />}
                  <Menu.CheckboxItemIndicator render={<Check />} />
                </Menu.CheckboxItem>
              ))}
            </Menu.Popup>
          </Menu.Positioner>
        </Menu.Portal>
      </Menu.Root>
      {settings.fullscreen && (
        <Button
          variant="quiet"
          icon={Minimize}
          label="Leave fullscreen"
          shortcut="Escape"
          onClick={flag("fullscreen").perform}
        />
      )}
    </>
  );
}
