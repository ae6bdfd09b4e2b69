import { useLayoutEffect } from "react";
import { useStored } from "./stored";

export type Theme = "system" | "light" | "dark";

export const useTheme = () => useStored<Theme>("theme", "system");

export function useAppliedTheme() {
  const [theme] = useTheme();
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme;
  }, [theme]);
}
