/**
 * Deleting with undo. The server can't bring a capture back, so the investigation is only hidden
 * until the offer to undo has passed, the page closes, or the user signs out.
 */
import { notifyFailure, notifyUndoable } from "@/ui/notify";
import { createStore } from "@/ui/store";
import { deleteInvestigation } from "./api/deleteInvestigation";
import type { Investigation } from "./investigation";

const hidden = createStore<string[]>([]);
export const useHiddenInvestigations = hidden.useValue;

/** For each deletion that can still be undone, the way to carry it out now. */
const waiting = new Map<string, () => Promise<void>>();

export function deleteWithUndo({ id, name }: Investigation): void {
  if (hidden.get().includes(id)) return;
  const show = () => hidden.update((ids) => ids.filter((other) => other !== id));
  const carryOut = async () => {
    if (!waiting.delete(id)) return;
    withdrawOffer();
    await deleteInvestigation(id).catch((error: unknown) =>
      notifyFailure(`${name} was not deleted`, error),
    );
    show();
  };
  const undo = () => {
    waiting.delete(id);
    show();
  };
  hidden.update((ids) => [...ids, id]);
  waiting.set(id, carryOut);
  const withdrawOffer = notifyUndoable(`Deleted ${name}`, undo, () => void carryOut());
}

export async function finishDeletions(): Promise<void> {
  await Promise.all([...waiting.values()].map((carryOut) => carryOut()));
}
