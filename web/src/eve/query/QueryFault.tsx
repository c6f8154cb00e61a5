import type { ApiError } from "@/api/problem";
import { Notice } from "@/ui/Notice";
import { splitAtColumn } from "@/format/columns";
import classes from "./QueryFault.module.css";

/** What the server found wrong with a query, with the faulty word marked. */
export function QueryFault({ query, error }: { query: string; error: ApiError }) {
  const { column } = error.problem;
  const parts = typeof column === "number" ? splitAtColumn(query, column) : undefined;
  return (
    <Notice tone="danger">
      {error.message}
      {parts && (
        <div className={`${classes.query} mono`}>
          {parts.before}
          <mark>{parts.word || " "}</mark>
          {parts.after}
        </div>
      )}
    </Notice>
  );
}
