import { ActionIcon, Group, Text, Tooltip, VisuallyHidden } from "@mantine/core";
import { IconAlertCircle, IconAlertTriangle, IconRefresh, IconX } from "@tabler/icons-react";
import { Link } from "@tanstack/react-router";
import { counted, formatBytes, formatCount } from "@/format/numbers";
import { formatDuration, formatSeconds, parseTime } from "@/format/time";
import { visible } from "@/format/wireText";
import { Actions } from "./Actions";
import { eventTotal, hasResults, type Investigation } from "./investigation";
import classes from "./InvestigationTable.module.css";
import { StateLabel, Working } from "./StateLabel";
import { startUpload, type CaptureUpload } from "./uploads";

interface Props {
  uploads: CaptureUpload[];
  investigations: Investigation[];
}

export function InvestigationTable({ uploads, investigations }: Props) {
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
        {investigations.map((investigation) => (
          <InvestigationRow key={investigation.id} investigation={investigation} />
        ))}
      </tbody>
    </table>
  );
}

function UploadRow({ upload: { file, sent, error, dismiss } }: { upload: CaptureUpload }) {
  const retry = () => {
    dismiss();
    void startUpload(file);
  };
  const dismissal = error ? "Dismiss" : "Cancel the upload";
  return (
    <tr>
      <td>
        <Text fw={500} truncate>
          {visible(file.name)}
        </Text>
        <small data-failed={!!error}>
          {error?.message ??
            `${formatBytes(Math.round(sent * file.size))} of ${formatBytes(file.size)}`}
        </small>
      </td>
      <td colSpan={5}>
        {error ? (
          <Group gap={5} fz="xs">
            <IconAlertCircle size={15} color="var(--danger)" /> Not uploaded
          </Group>
        ) : (
          <Working label="Uploading" share={sent} />
        )}
      </td>
      <td>
        <Group gap={2} justify="flex-end">
          {error && (
            <Tooltip label="Try again">
              <ActionIcon aria-label="Try again" onClick={retry}>
                <IconRefresh size={15} />
              </ActionIcon>
            </Tooltip>
          )}
          <Tooltip label={dismissal}>
            <ActionIcon aria-label={dismissal} onClick={dismiss}>
              <IconX size={15} />
            </ActionIcon>
          </Tooltip>
        </Group>
      </td>
    </tr>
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
      <td data-numeric className={alerts > 0 ? classes.alerts : "dimmed"}>
        {known && formatCount(alerts)}
      </td>
      <td data-numeric>{known && formatCount(eventTotal(investigation))}</td>
      <td style={{ paddingLeft: 28 }}>
        {first && last && (
          <>
            {formatSeconds(first).slice(0, -3)}
            <small>for {formatDuration(parseTime(last) - parseTime(first))}</small>
          </>
        )}
      </td>
      <td>
        {formatSeconds(investigation.created_at).slice(0, -3)}
        <small>by {investigation.created_by}</small>
      </td>
      <td>
        <Actions investigation={investigation} compact />
      </td>
    </tr>
  );
}
