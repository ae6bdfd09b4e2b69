import { Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button } from "@/ui/Button";
import { ConfirmDialog } from "@/ui/ConfirmDialog";

export function SettingRow({
  title,
  detail,
  children,
}: {
  title: ReactNode;
  detail?: ReactNode;
  children: ReactNode;
}) {
  return (
    <div className="row">
      <div className="grow">
        <strong>{title}</strong>
        {detail && <p className="muted">{detail}</p>}
      </div>
      {children}
    </div>
  );
}

interface RemoveProps {
  name: string;
  /** What removing it does and does not do. */
  consequence: string;
  remove: () => Promise<unknown>;
}

export function RemoveButton({ name, consequence, remove }: RemoveProps) {
  const [asking, setAsking] = useState(false);
  return (
    <>
      <Button
        variant="quiet"
        icon={Trash2}
        label={`Remove ${name}`}
        onClick={() => setAsking(true)}
      />
      {asking && (
        <ConfirmDialog
          title={`Remove ${name}?`}
          description={consequence}
          confirm="Remove"
          act={remove}
          onClose={() => setAsking(false)}
        />
      )}
    </>
  );
}
