import { VisuallyHidden } from "@mantine/core";
import { IconAlertTriangle } from "@tabler/icons-react";
import { Link } from "@tanstack/react-router";
import { counted, formatBytes, formatCount } from "@/format/numbers";
import { formatDuration, formatMinutes, parseTime } from "@/format/time";
import { visible } from "@/format/wireText";
import classes from "@/ui/Table.module.css";
import { Actions } from "./Actions";
import type { Unfinished } from "./api/listUploads";
import { eventTotal, hasResults, type Investigation } from "./investigation";
import { StateLabel } from "./StateLabel";
import { UnfinishedRow, UploadRow } from "./UploadRows";
import type { CaptureUpload } from "./uploads";

interface Props {
  uploads: CaptureUpload[];
  unfinished: Unfinished[];
  investigations: Investigation[];
}

export function InvestigationTable({ uploads, unfinished, investigations }: Props) {
  return (
    <table className={classes.table} aria-label="Investigations">
      <thead>
        <tr>
          <th>Capture</th>
          <th style={{ width: 140 }}>State</th>
          <th style={{ width: 84 }} data-numeric>
            Alerts
          </th>
          <th style={{ width: 96 }} data-numeric>
            Events
          </th>
          <th style={{ width: 170, paddingLeft: 28 }}>Traffic (UTC)</th>
          <th style={{ width: 142 }}>Uploaded (UTC)</th>
          <th style={{ width: 84 }}>
            <VisuallyHidden>Actions</VisuallyHidden>
          </th>
        </tr>
      </thead>
      <tbody>
        {uploads.map((upload) => (
          <UploadRow key={upload.id} upload={upload} />
        ))}
        {unfinished.map((upload) => (
          <UnfinishedRow key={upload.id} upload={upload} />
        ))}
        {investigations.map((investigation) => (
          <InvestigationRow key={investigation.id} investigation={investigation} />
        ))}
      </tbody>
    </table>
  );
}

function InvestigationRow({ investigation }: { investigation: Investigation }) {
  const { id, name, size, packets, error, warnings, counts } = investigation;
  const { first_packet: first, last_packet: last } = investigation;
  const known = hasResults(investigation);
  const alerts = counts.alert ?? 0;
  return (
    <tr>
      <td>
        <Link to="/investigations/$id" params={{ id }}>
          {visible(name)}
        </Link>
        <small data-failed={!!error}>
          {error ?? formatBytes(size)}
          {!error && packets !== null && ` · ${counted(packets, "packet")}`}
          {!error && warnings.length > 0 && (
            <>
              {" · "}
              <IconAlertTriangle
                size={12}
                color="var(--warning)"
                style={{ verticalAlign: -1 }}
              />{" "}
              {counted(warnings.length, "warning")}
            </>
          )}
        </small>
      </td>
      <td>
        <StateLabel investigation={investigation} />
      </td>
      <td data-numeric style={alerts > 0 ? { fontWeight: 650 } : { color: "var(--text-dimmed)" }}>
        {known && formatCount(alerts)}
      </td>
      <td data-numeric>{known && formatCount(eventTotal(investigation))}</td>
      <td style={{ paddingLeft: 28 }}>
        {first && last && (
          <>
            {formatMinutes(first)}
            <small>for {formatDuration(parseTime(last) - parseTime(first))}</small>
          </>
        )}
      </td>
      <td>
        {formatMinutes(investigation.created_at)}
        <small>by {investigation.created_by}</small>
      </td>
      <td>
        <Actions investigation={investigation} compact />
      </td>
    </tr>
  );
}
