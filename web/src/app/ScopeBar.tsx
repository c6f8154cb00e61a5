import { IconFolderSearch } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { Link, useLocation } from "@tanstack/react-router";
import { investigationQuery } from "@/features/investigations/api/getInvestigation";
import { visible } from "@/format/wireText";
import { parseScope } from "@/url/scope";
import classes from "./Shell.module.css";

/** Says so whenever a page shows an investigation's events in place of live data. */
export function ScopeBar() {
  const id = useLocation({ select: ({ search }) => parseScope(search).investigation });
  return id ? <Inside id={id} /> : null;
}

function Inside({ id }: { id: string }) {
  const { data } = useQuery(investigationQuery(id));
  return (
    <div className={classes.scope} role="region" aria-label="Scope">
      <IconFolderSearch size={14} />
      Inside the investigation
      <Link to="/investigations/$id" params={{ id }}>
        {visible(data?.name ?? id)}
      </Link>
      <Link to="/">Back to live data</Link>
    </div>
  );
}
