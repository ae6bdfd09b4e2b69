import { type LucideIcon, X } from "lucide-react";
import styles from "./Chips.module.css";

interface Props {
  label: string;
  icon: LucideIcon;
  names: string[];
  onRemove?: (name: string) => void;
}

export function Chips({ label, icon: Icon, names, onRemove }: Props) {
  if (names.length === 0) return null;
  return (
    <ul className={styles.chips} aria-label={label}>
      {[...new Set(names)].map((name) => (
        <li key={name} className={styles.chip}>
          <Icon />
          <span className="truncate">{name}</span>
          {onRemove && (
            <button type="button" aria-label={`Remove ${name}`} onClick={() => onRemove(name)}>
              <X />
            </button>
          )}
        </li>
      ))}
    </ul>
  );
}
