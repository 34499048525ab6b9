import { useEffect, useRef } from "preact/hooks";

/** By the name of the key, with `Shift+` before a named one. They rest while the user types. */
export function useKeys(actions: Readonly<Record<string, () => void>>): void {
  const latest = useRef(actions);
  latest.current = actions;
  useEffect(() => {
    const act = (event: KeyboardEvent): void => {
      const { key, shiftKey, ctrlKey, metaKey, altKey, target } = event;
      const isTyping = target instanceof HTMLInputElement && target.type === "search";
      if (ctrlKey || metaKey || altKey || isTyping || document.querySelector(":popover-open")) return;
      const action = latest.current[shiftKey && key.length > 1 ? `Shift+${key}` : key];
      if (!action) return;
      event.preventDefault();
      action();
    };
    addEventListener("keydown", act);
    return () => removeEventListener("keydown", act);
  }, []);
}
