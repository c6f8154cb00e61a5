import { valueAt, type EveRecord } from "../record";
import { Value } from "./Value";

interface Props {
  record: EveRecord;
  side: "src" | "dest";
  inRow?: boolean;
}

/** An address and its port, each a value of its own. */
export function Endpoint({ record, side, inRow }: Props) {
  const address = valueAt(record, `${side}_ip`);
  const port = valueAt(record, `${side}_port`);
  if (address === undefined) return null;
  const bracketed = port !== undefined && String(address).includes(":");
  return (
    <span className="mono">
      {bracketed && <span className="dimmed">[</span>}
      <Value field={`${side}_ip`} value={address} kind="address" inRow={inRow} />
      {port !== undefined && (
        <span className="dimmed">
          {bracketed ? "]:" : ":"}
          <Value field={`${side}_port`} value={port} inRow={inRow} />
        </span>
      )}
    </span>
  );
}
