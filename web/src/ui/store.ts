import { useSyncExternalStore } from "react";

/** A value that outlives the page showing it, as an upload does when the user moves on. */
export function createStore<Value>(initial: Value) {
  let value = initial;
  const listeners = new Set<() => void>();
  const subscribe = (listener: () => void) => {
    listeners.add(listener);
    return () => listeners.delete(listener);
  };
  return {
    get: () => value,
    update: (change: (current: Value) => Value) => {
      value = change(value);
      for (const listener of listeners) listener();
    },
    useValue: () => useSyncExternalStore(subscribe, () => value),
  };
}
